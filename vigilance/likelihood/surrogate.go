package likelihood

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/vigilance/planner"
)

// useSurrogate makes the optimiser work with log odds that are linear in the agent's parameters, so that it solves only when
// those have moved, and never for the motor delay, guesses or engagement.
//
// The tolerance falls with the number of trials, which keeps the numerical error of the log-likelihood near constant.
func (m *Model) useSurrogate(rule agentRule, temperature temperatureRule) {
	// The divergences are those of all the trials together. Most is a steady bias, and only a share is random.
	const divergence, coarseDivergence, random = 0.14, 3.2, 0.18
	trials := float64(len(m.trials)) / max(1, m.Dispersion)
	s := solver{rule, m.task.Task(), m.longestNoise() + m.task.Ages(), min(max(divergence/trials, planner.Tolerance), 3e-4)}
	surrogate := func(s solver, leastNoise float64) *fit.Surrogate {
		return &fit.Surrogate{
			At:    func(ctx context.Context, values fit.Values) func() fit.Likelihood { return m.linearise(ctx, s, values) },
			Noise: max(leastNoise, math.Sqrt(2*random*s.tolerance*trials)),
		}
	}
	coarse, reported := s, s
	coarse.tolerance, reported.tolerance = min(max(coarseDivergence/trials, 8*planner.Tolerance), 1e-3), max(s.tolerance/4, planner.Tolerance)
	m.Surrogate = surrogate(s, 0.2)
	m.Surrogate.Coarse, m.Draw, m.Effort = surrogate(coarse, 0.5), m.drawInPay, m.effort(s.steps)
	m.decide, m.solver, m.temperature = reported.decide, &s, temperature
	for i := range m.own {
		m.Parameters[i].Costly = true
	}
}

// effort returns [fit.Model.Effort] when trials have up to so many steps. It is in inverse proportion to the work of a local search.
// That puts it where it is needed: an agent in a short trial has few beliefs to tell apart, so its policy changes in jumps, and the
// likelihood has a narrow maximum at each.
func (m *Model) effort(steps int) float64 {
	const budget, most = 12000, 5
	work := float64(len(m.Conditions)*steps*m.task.States() + 2*len(m.trials))
	return min(budget/work, most) / max(1, m.Dispersion) // which flattens the maxima
}

// drawInPay draws an agent's cost of a false alarm and its temperature in proportion to its pay. Drawn each by itself, they mostly
// make an agent that never responds or always does, or one so nearly greedy that its maxima are too narrow to be met.
func (m *Model) drawInPay(start fit.Values, rng *rand.Rand) {
	between := func(low, high float64) float64 { return low * math.Pow(high/low, rng.Float64()) }
	reward, cost, temperature := m.Index("reward"), between(0.3, hitsPerFalseAlarm), between(0.02, 2)
	for _, row := range start {
		pay := typicalPay(m.task, row[reward])
		row[m.Index("false_alarm_cost")], row[m.Index("temperature")] = cost*pay, temperature*pay
	}
}

// linearise returns likelihoods that are exact at the given values. Conditions with the same agent share a solve.
func (m *Model) linearise(ctx context.Context, s solver, values fit.Values) func() fit.Likelihood {
	tables := make([]*linearTable, len(values))
	tangents := make([]*tangent, len(values))
	for c, row := range m.resolved(values, nil) {
		centre := row[:m.own]
		if same := slices.IndexFunc(tangents[:c], func(t *tangent) bool { return m.serves(t, centre) }); same >= 0 {
			tangents[c] = tangents[same]
		} else {
			tangents[c] = newTangent(ctx, s, fit.Row{Parameters: m.Parameters[:m.own], Values: slices.Clone(centre)})
		}
		tables[c] = tangents[c].table(m.shapes[c], len(m.strengths))
	}
	return func() fit.Likelihood {
		e := m.newEvaluator()
		e.decide = func(condition int, v fit.Row, t *Table) { tables[condition].fill(v, t) }
		return e.terms
	}
}

// serves reports whether a tangent will do for an agent: its own or, among the many rows of a regression, one close by.
func (m *Model) serves(t *tangent, agent []float64) bool {
	reach := 0.0 // in typical ranges
	if m.inRows {
		reach = 0.06
	}
	for i, p := range t.centre.Parameters {
		on, centre := p.Scale.Forward, t.centre.Values[i]
		if agent[i] != centre && math.Abs(on(agent[i])-on(centre)) >= reach*(on(p.Typical.High)-on(p.Typical.Low)) {
			return false
		}
	}
	return true
}

// A tangent is an agent's response times at some values and, once asked for, their derivatives along each free parameter's scale.
type tangent struct {
	solution
	err         error
	centre      fit.Row
	derivatives func() [][]float64 // by parameter; nil for one that is fixed
}

func newTangent(ctx context.Context, s solver, centre fit.Row) *tangent {
	found, err := s.solve(ctx, centre)
	derivatives := func() [][]float64 {
		all := make([][]float64, len(centre.Values))
		var payments [][]float64
		for i, p := range centre.Parameters {
			if !p.Fixed && p.Name != "temperature" {
				all[i] = differentiate(s, found, centre, i)
			}
			if slices.Contains(paymentNames, p.Name) && p.Name != "temperature" && centre.Values[i] > 0 {
				payments = append(payments, all[i])
			}
		}
		// The temperature may follow the pay, so it has a derivative even if it is fixed. Scaling it with all the payments changes
		// nothing, which gives that for free if theirs are known, and keeps numerical error from hiding the flat direction.
		temperature := fit.Model{Parameters: centre.Parameters}.Index("temperature")
		if slices.ContainsFunc(payments, func(d []float64) bool { return d == nil }) {
			all[temperature] = differentiate(s, found, centre, temperature)
			return all
		}
		all[temperature] = make([]float64, len(found.LogOdds))
		for _, d := range payments {
			floats.Sub(all[temperature], d)
		}
		return all
	}
	return &tangent{found, err, centre, sync.OnceValue(derivatives)}
}

// differentiate takes a finite difference with the plans and the cells held as they are. It is nil if no step can be taken.
func differentiate(s solver, found solution, centre fit.Row, parameter int) []float64 {
	const relativeStep = 2e-4 // of the typical range: small against the curvature, and large against float32's rounding
	p, value := centre.Parameters[parameter], centre.Values[parameter]
	step := relativeStep * (p.Scale.Forward(p.Typical.High) - p.Scale.Forward(p.Typical.Low))
	if p.Scale.Forward(value)+step > p.Scale.Forward(p.Bounds.High) {
		step = -step
	}
	moved := fit.Row{Parameters: centre.Parameters, Values: slices.Clone(centre.Values)}
	moved.Values[parameter] = p.Scale.Inverse(p.Scale.Forward(value) + step)
	model, err := s.model(moved)
	if err != nil {
		return nil
	}
	odds, err := found.Nearby(model, moved.Get("temperature"))
	if err != nil {
		return nil
	}
	for i := range odds {
		odds[i] = (odds[i] - found.LogOdds[i]) / step
	}
	return odds
}

// A linearTable is the part of a tangent that one condition's trials need.
type linearTable struct {
	centre      fit.Row
	odds        []float32 // nil if the values make no task
	derivatives func() [][]float32
}

func (t *tangent) table(s shape, strengths int) *linearTable {
	if t.err != nil {
		return &linearTable{centre: t.centre}
	}
	// OnceValue lets go of the plans and cells once it has run, and they are most of the memory.
	derivatives := sync.OnceValue(func() [][]float32 {
		at := gather(t.LogOdds, t.model, s.noiseSteps, s.signals, strengths)
		all := make([][]float32, len(t.centre.Values))
		for i, derivative := range t.derivatives() {
			if derivative != nil {
				all[i] = t.gatherDerivative(derivative, at, s, strengths)
			}
		}
		return all
	})
	return &linearTable{t.centre, gather(t.LogOdds, t.model, s.noiseSteps, s.signals, strengths), derivatives}
}

// gatherDerivative is gather for a derivative, given what it made of the log odds themselves. Only a mixture is not linear.
func (t *tangent) gatherDerivative(derivative []float64, at []float32, s shape, strengths int) []float32 {
	if strengths == t.model.Classes()-1 {
		return gather(derivative, t.model, s.noiseSteps, s.signals, strengths)
	}
	const step = 1e-3
	moved := make([]float64, len(derivative))
	for i := range moved {
		moved[i] = t.LogOdds[i] + step*derivative[i]
	}
	gathered := gather(moved, t.model, s.noiseSteps, s.signals, strengths)
	for i := range gathered {
		gathered[i] = (gathered[i] - at[i]) / step
	}
	return gathered
}

func (l *linearTable) fill(v fit.Row, t *Table) {
	if l.odds == nil {
		t.fillFromLogOdds(func(int) float64 { return math.NaN() })
		return
	}
	var moves []float64
	var derivatives [][]float32
	for i, p := range v.Parameters {
		if v.Values[i] != l.centre.Values[i] && l.derivatives()[i] != nil {
			moves = append(moves, p.Scale.Forward(v.Values[i])-p.Scale.Forward(l.centre.Values[i]))
			derivatives = append(derivatives, l.derivatives()[i])
		}
	}
	t.fillFromLogOdds(func(entry int) float64 {
		change := 0.0
		for k, move := range moves {
			change += move * float64(derivatives[k][entry])
		}
		// A tiny hazard rises steeply, but only until the few trials that hold its beliefs all respond.
		const largestRise = 1.2
		if change > 0 {
			change /= math.Sqrt(1 + change*change/(largestRise*largestRise))
		}
		return float64(l.odds[entry]) + change
	})
}
