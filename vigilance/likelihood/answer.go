package likelihood

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/lab"
)

// The quantities that are derived from an agent's parameters; see [fit.Result.Derived].
const (
	Sensitivity    = "d_prime_per_step"
	ResponseBelief = "belief_at_response"
	Attending      = "share_attending"
)

// derivations returns what an agent's parameters imply for its sensitivity and its conduct.
func (m *Model) derivations() []fit.Derivation {
	sensitivity := fit.Derivation{
		From: []string{"p_high"},
		Quantities: []fit.Derived{{Name: Sensitivity, About: fit.Description{
			Label: "sensitivity", Unit: fmt.Sprintf("d′ per %.3g ms", 1000*m.step), Meaning: "How well one step of attention tells the signal from noise.",
		}}},
		Of: func(_ context.Context, values []float64) []float64 {
			return []float64{vigilance.Level{Accuracy: m.Row(values).Get("p_high")}.DPrime()}
		},
	}
	conduct := fit.Derivation{Of: m.conduct, Quantities: []fit.Derived{{Name: ResponseBelief, About: fit.Description{
		Label: "belief at a response", Unit: "probability", Meaning: "How sure the subject is, on average, that the signal has begun when it decides to respond. Guesses do not count.",
	}}}}
	if m.rule == Heed && m.task.Levels() > 1 {
		conduct.Quantities = append(conduct.Quantities, fit.Derived{Name: Attending, About: fit.Description{
			Label: "time spent attending", Unit: fit.Share, Meaning: "The share of its time in a trial that the subject spends attending, while it is engaged.",
		}})
	}
	for _, p := range m.Parameters[:m.own] {
		conduct.From = append(conduct.From, p.Name)
	}
	return []fit.Derivation{sensitivity, conduct}
}

// conduct returns an agent's belief at a response and its share of steps attended, to the two digits that they are read to.
func (m *Model) conduct(ctx context.Context, values []float64) []float64 {
	s := *m.solver
	s.tolerance = 5e-4
	agent, _, err := s.plan(ctx, m.Row(m.resolved(slices.Repeat(fit.Values{values}, len(m.Conditions)), nil)[0]))
	if err != nil {
		return []float64{math.NaN(), math.NaN()}
	}
	c := agent.Conduct(s.steps, s.tolerance)
	return []float64{c.ResponseBelief, c.Attending}
}

// statisticLabels describes the statistics of a [Prediction].
var statisticLabels = map[string]fit.Description{
	"hit_rate":          {Label: "hits", Unit: fit.Share},
	"false_alarm_rate":  {Label: "false alarms", Unit: fit.Share},
	"miss_rate":         {Label: "misses", Unit: fit.Share},
	"reaction_time":     {Label: "the mean reaction time", Unit: "s"},
	"reaction_time_p10": {Label: "the 10th percentile of reaction times", Unit: "s"},
	"reaction_time_p50": {Label: "the median reaction time", Unit: "s"},
	"reaction_time_p90": {Label: "the 90th percentile of reaction times", Unit: "s"},
	RespondedInNoise:    {Label: "false alarms within %.3g s of noise", Unit: fit.Share},
	RespondedInSignal:   {Label: "hits within %.3g s of the onset", Unit: fit.Share},
	StillSilent:         {Label: "runs without a response at a lag of %g", Unit: fit.Share},
}

// Assess says whether fitted models describe their data. Each single number among their predictions is a check, and so is each curve.
func Assess(subjects []Fitted, predictions []Prediction) fit.Adequacy {
	const margin = 0.02 // a gap in a curve of chances that is too small to tell of
	var checks, curve []fit.Check
	for i, p := range predictions {
		c := fit.Check{Name: p.Statistic, About: statisticLabels[p.Statistic], Condition: p.Condition, Observed: p.Observed, Predicted: p.Predicted}
		if p.Condition == AllConditions {
			c.Condition = ""
		}
		if math.IsNaN(p.X) {
			if p.Subject != AllSubjects {
				c.Subject = subjects[p.Subject].Subject
			}
			if p.Subject != AllSubjects || len(subjects) > 1 {
				checks = append(checks, c)
			}
			continue
		}
		c.About.Label = fmt.Sprintf(c.About.Label, p.X)
		curve = append(curve, c)
		if i+1 == len(predictions) || predictions[i+1].Statistic != p.Statistic {
			if worst, found := fit.CheckCurve(curve, margin); found {
				checks = append(checks, worst)
			}
			curve = nil
		}
	}
	return fit.Assess(checks)
}

// A Change is how a statistic of a typical subject's behaviour differs between the two conditions in which it differs most.
type Change struct {
	Statistic  string
	About      fit.Description
	Conditions [2]string // in their natural order
	Values     [2]float64
	Clear      bool // some condition differs from the first, at 5% over all the tests
}

// Changes compares hits, false alarms and reaction times between a cohort's conditions. It needs no model. It passes over what
// the trials cannot show.
func Changes(ctx context.Context, cohort *lab.Cohort) (changes []Change, err error) {
	if len(cohort.Conditions()) < 2 {
		return nil, nil
	}
	var formulas []effects.Formula
	for _, name := range []string{"hit_rate", "false_alarm_rate", "reaction_time"} {
		formulas = append(formulas, effects.Formula{Name: name}.With(effects.Term{{Name: "condition", Factor: true}}))
	}
	evidence, err := cohort.Evidence(ctx, formulas)
	if err != nil {
		return nil, err
	}
	for _, r := range effects.PoolWhatCan(evidence) {
		byValue := func(a, b effects.Level) int { return cmp.Compare(a.Group.Mean, b.Group.Mean) }
		least, most := slices.MinFunc(r.Levels, byValue), slices.MaxFunc(r.Levels, byValue)
		ends := slices.DeleteFunc(r.Levels, func(l effects.Level) bool { return l.Label != least.Label && l.Label != most.Label })
		first, last, tests := ends[0], ends[len(ends)-1], float64(len(formulas)*len(r.Effects))
		changes = append(changes, Change{
			r.Formula.Name, statisticLabels[r.Formula.Name], [2]string{first.Label, last.Label}, [2]float64{first.Group.Mean, last.Group.Mean},
			slices.ContainsFunc(r.Effects, func(e effects.Effect) bool { return e.P*tests < 0.05 }),
		})
	}
	return changes, nil
}

// AttentionCost is what some fits of [Heed] show of the cost of attention.
type AttentionCost struct {
	// OverFree is how the agent fared against [AlwaysAttending], for whom attention is free. Unless it is [fit.Favoured] or
	// [fit.Untested], the data do not show that there is any cost, and the shares have upper limits alone.
	OverFree fit.Outcome
	// Shares has the cost of one step, as a share of the reward, in each condition; see [fit.Cohort.Known].
	Shares []fit.Known
}

// CostOfAttention returns it for a cohort, given what [effects.Pool] made of its evidence.
func CostOfAttention(cohort fit.Cohort, pooled []effects.Result) AttentionCost {
	cost := AttentionCost{Shares: cohort.Known("attention_cost_to_reward", pooled)}
	for _, s := range cohort.Standings() {
		if s.Model == AlwaysAttending.Name() {
			cost.OverFree = s.Outcome
		}
	}
	for i := 0; i < len(cost.Shares) && (cost.OverFree == fit.Undecided || cost.OverFree == fit.Beaten); i++ {
		high := cost.Shares[i].Value.High
		cost.Shares[i].Value = estimate.Estimate{Mean: math.NaN(), Low: math.NaN(), High: high}
	}
	return cost
}
