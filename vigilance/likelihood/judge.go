package likelihood

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/lab"
)

// A judge fits one rule to some subjects with and without terms.
type judge struct {
	subjects []lab.Subject
	asking   Fitting // for its formulas, whose effects a term must not be taken to imitate
	// own makes the rule the design's own, and otherwise it is the [yardstick]. Its decisions may be costly, so they are found
	// once, and then held.
	own       bool
	decisions *judgement
	fits      []*judgement // so far
}

// A judgement is the fit of a design to every subject.
type judgement struct {
	design     Design
	parameters [][]fit.Parameter // by subject
	results    []fit.Result
}

// gain returns what a term adds to the held-out log-likelihood of a design. One odd trial can swing that either way, so it counts
// for no more than Akaike's estimate of it: the gain on all the trials, less 1 for each new parameter.
func (j *judge) gain(ctx context.Context, d Design, t Term) (_ float64, err error) {
	const folds = 5 // whatever the fit's own, so that the estimates do not depend on those
	d.Folds = folds
	if !j.own {
		d = d.ofYardstick()
	} else if j.decisions == nil {
		j.decisions, err = j.fit(ctx, d, nil, 0)
		if err != nil {
			return 0, err
		}
		j.fits = nil
	}
	without, err := j.fit(ctx, d, j.decisions, folds)
	if err != nil {
		return 0, err
	}
	with, err := j.fit(ctx, d.with(t), without, folds)
	if err != nil {
		return 0, err
	}
	var heldOut, akaike float64
	for s, r := range with.results {
		if r.HeldOut != nil && t.shows(j.subjects[s]) {
			heldOut += fit.Advantage(r, without.results[s]).Gain
			akaike += (without.results[s].AIC() - r.AIC()) / 2
		}
	}
	return min(heldOut, akaike), nil
}

// fit returns the judgement of a design, which starts from that of a simpler one, if there is one.
func (j *judge) fit(ctx context.Context, d Design, simpler *judgement, folds int) (*judgement, error) {
	same := func(a, b []string) bool {
		return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
	}
	for _, known := range j.fits {
		if same(known.design.Free, d.Free) && same(known.design.ByCondition, d.ByCondition) {
			return known, nil
		}
	}
	found := &judgement{d, make([][]fit.Parameter, len(j.subjects)), make([]fit.Result, len(j.subjects))}
	j.fits = append(j.fits, found)
	return found, parallel.For(ctx, len(j.subjects), func(s int) error {
		f := j.asking
		f.Design = d
		m, _, err := f.withAskedTerms().bind(j.subjects[s])
		if err != nil {
			return err
		}
		from, fitted := m.Start(), m.Model
		if simpler != nil {
			from = simpler.valuesFor(m, s)
		}
		if j.decisions != nil {
			fitted = m.holding(ctx, j.decisions.valuesFor(m, s))
		}
		found.parameters[s] = m.Parameters
		found.results[s], err = fit.Refit(ctx, fitted, from, folds)
		return err
	})
}

// valuesFor returns a subject's estimates as values of another model, whose further parameters keep their first starts.
func (j *judgement) valuesFor(m *Model, subject int) fit.Values {
	values := m.Start()
	for c, row := range j.results[subject].Values {
		for i, p := range m.Parameters {
			if value, known := (fit.Row{Parameters: j.parameters[subject], Values: row}).Lookup(p.Name); known {
				values[c][i] = value
			}
		}
	}
	return values
}

// holding returns the model with its rule's own parameters as some values have them in each condition. It needs no more solves.
func (m *Model) holding(ctx context.Context, values fit.Values) fit.Model {
	held, newLikelihood := m.Model, func() fit.Likelihood { return m.newEvaluator().terms }
	if m.Surrogate != nil {
		newLikelihood = m.Surrogate.Coarse.At(ctx, values)
	}
	held.Parameters, held.Surrogate = slices.Clone(m.Parameters), nil
	for i := range m.own {
		held.Parameters[i].Fixed = true
	}
	held.New = func() (fit.Likelihood, fit.Gradient) {
		likelihood, merged := newLikelihood(), m.Start()
		return func(given fit.Values, use []bool, terms []float64) {
			for c := range merged {
				copy(merged[c], given[c])
				copy(merged[c][:m.own], values[c])
			}
			likelihood(merged, use, terms)
		}, nil
	}
	return held
}

// ofYardstick returns the design of the [yardstick]. It keeps what the design says of the subject.
func (d Design) ofYardstick() Design {
	ofRule := func(name string) bool { return !ofSubject(name) }
	d.Model, d.Values, d.Free = yardstick{}, maps.Clone(d.Values), slices.DeleteFunc(slices.Clone(d.Free), ofRule)
	maps.DeleteFunc(d.Values, func(name string, _ float64) bool { return ofRule(name) })
	d.ByCondition = append(d.followers(), "noise_rate", "signal_rate")
	return d
}

// A yardstick is the [Rule] that judges terms. It is [ConstantRates] with a rate in the signal that fades, so that its responses
// can keep time with a stimulus. It is quick to fit, and has few maxima.
type yardstick struct{}

func (yardstick) Name() string { return "yardstick" }

func (yardstick) Parameters() []fit.Parameter {
	return append(ConstantRates.Parameters(), fit.Parameter{Name: "fading", Value: 0.2, Typical: fit.Range{High: 3}, Bounds: fit.Range{High: 20}})
}

func (yardstick) Decider(task *vigilance.Model) Decider {
	step := task.Seconds(1)
	return func(v fit.Row, t *Table) {
		inNoise, inSignal := vigilance.ChanceInStep(v.Get("noise_rate"), step), vigilance.ChanceInStep(v.Get("signal_rate"), step)
		added := make([]float64, task.Ages())
		for i := range min(len(added), t.SignalSteps) {
			added[i] = (inSignal - inNoise) * math.Exp(-v.Get("fading")*task.Seconds(i))
		}
		t.Noise.fill(1, func(int) float64 { return inNoise })
		for _, s := range t.Signals {
			s.fill(t.Noise.Later[s.Onset-1], func(i int) float64 { return inNoise + t.Strengths[s.Strength]*added[i] })
		}
	}
}
