package likelihood

import (
	"cmp"
	"maps"
	"slices"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/vigilance"
)

// A Design says what is known of an experiment and which parameters are to be estimated. It names them as
// [Parameters] does for its model. Those of the rivals' own rules are free, except that Values holds [Heed]'s in any case.
type Design struct {
	// Model is the rule whose parameters are reported, and the others are its rivals. Nil means [Heed].
	Model Rule
	// Task is the experiment. Its reward, false-alarm cost and highest accuracy are not used: they are parameters. If it
	// has no strengths, the trials give them.
	Task vigilance.Task
	// ScheduleStated says that the agent believes in the task's schedule. Otherwise it believes in the one that its trials
	// show (see [lab.EstimateSchedule]), with any mean_onset of Values as its mean.
	ScheduleStated bool
	// ExactTimes says that the clock is far finer than a step. Otherwise it is as fine as the trials' responses show.
	ExactTimes bool

	// Values holds parameters at the given values. Unless listed here, attention_cost, switch_cost and p_low are held as
	// the task has them, and mean_onset as the schedule has it.
	Values map[string]float64
	// Free lists parameters to estimate that would otherwise be held, or left out with their [Term]. An entry in
	// Values is then the first start.
	Free []string
	// ByCondition lists parameters to estimate for each condition. If it names any of the rule's own, each rival's
	// counterpart to the reward varies by condition too, and so does its counterpart to any sensitivity that it names.
	ByCondition []string

	// Folds is the number of folds that the fit will use, which decides whether sessions or blocks are held out.
	Folds int

	inRows bool // the conditions are those of a [fit.Division]
}

func (d Design) model() Rule {
	if d.Model == nil {
		return Heed
	}
	return d.Model
}

func (d Design) reports(rule Rule) bool { return rule.Name() == d.model().Name() }

// regressed returns the design for the trials of a [fit.Division] under some formulas.
func (d Design) regressed(formulas []effects.Formula) Design {
	d.inRows, d.ByCondition = true, slices.Clone(d.ByCondition)
	for _, f := range formulas {
		if Has(d.model(), f.Name) && !d.constraints().Holds(f.Name) {
			d.ByCondition = append(d.ByCondition, f.Name)
		}
	}
	return d
}

func (d Design) constraints() fit.Constraints {
	return fit.Constraints{Fixed: d.Values, Free: d.Free, ByCondition: d.ByCondition}
}

// names reports whether the design gives a parameter a value, frees it or lets it vary.
func (d Design) names(parameter string) bool {
	_, given := d.Values[parameter]
	return given || slices.Contains(d.Free, parameter) || slices.Contains(d.ByCondition, parameter)
}

// holdsAtZero reports whether the design keeps a parameter at 0.
func (d Design) holdsAtZero(parameter string) bool {
	return d.constraints().Holds(parameter) && d.Values[parameter] == 0
}

// has reports whether the design gives the subject the [Term] of a parameter.
func (d Design) has(parameter string) bool { return d.names(parameter) && !d.holdsAtZero(parameter) }

// Parameters returns a model's parameters as they stand before a [Design] changes them: the rule's own, and then the subject's,
// with those of all the [Terms]. Times are in seconds and rates are per second; the accuracies and the attention cost are per step.
func Parameters(rule Rule) []fit.Parameter {
	if switching, ok := rule.(switchingRule); ok {
		return slices.Concat(rule.Parameters(), switching.subject(subjectParameters()))
	}
	return slices.Concat(rule.Parameters(), subjectParameters())
}

// Has reports whether a rule's model has a parameter of some name.
func Has(rule Rule, name string) bool {
	return fit.Model{Parameters: Parameters(rule)}.Index(name) >= 0
}

// parameters returns those of a model that has its rule, task, clock and trials, under the design's constraints.
func (d Design) parameters(m *Model) ([]fit.Parameter, error) {
	var list []fit.Parameter
	rule := m.rule
	ruleVaries := slices.ContainsFunc(d.ByCondition, func(name string) bool { return !ofSubject(name) })
	sensitivityVaries := slices.ContainsFunc(AccountOf(d.model()).Sensitivity, func(name string) bool { return slices.Contains(d.ByCondition, name) })
	for _, p := range Parameters(rule) {
		p, missing := d.adapt(p, m)
		switch {
		case missing != "" && d.reports(rule) && (slices.Contains(d.Free, p.Name) || slices.Contains(d.ByCondition, p.Name)):
			return nil, input.Errorf("%s cannot be estimated, because %s", p.Name, missing)
		case missing != "":
			continue
		case d.reports(rule) || ofSubject(p.Name) || p.Name == "mean_onset":
			p.ByCondition = false
			p = d.constraints().Apply(p)
		case rule == Heed:
			p = fit.Constraints{Fixed: d.Values, Free: d.Free}.Apply(p)
			fallthrough
		default:
			p.ByCondition = !p.Fixed && (p.ByCondition && ruleVaries || sensitivityVaries && slices.Contains(AccountOf(rule).Sensitivity, p.Name))
		}
		if p.Name == "p_low" && !p.Fixed {
			p.Bounds.Low = 0.5001 // at 0.5 rest has no observations, and so no derivative
		}
		if p.Name == noGoStrength && !slices.ContainsFunc(m.trials, hasNoGo) { // as one subject of a cohort may not
			p.Value, p.Fixed = 0, true
		}
		list = append(list, p)
	}
	if rule == Heed && !slices.Contains(d.Free, "attention_cost") {
		anchorScale(list)
	}
	return list, nil
}

// adapt returns a parameter as an experiment has it or, if the experiment has no use for it, the reason.
func (d Design) adapt(p fit.Parameter, m *Model) (_ fit.Parameter, missing string) {
	t := m.Task()
	switch p.Name {
	case "reward":
		// What is paid for a typical hit is about the same under each timing.
		factor := map[vigilance.Timing]float64{vigilance.FromOnset: 1, vigilance.Flat: 1.0 / 8, vigilance.FromTrial: 5}[t.Timing]
		p.Value, p.Typical = p.Value*factor, fit.Range{Low: p.Typical.Low * factor, High: p.Typical.High * factor}
	case "attention_cost":
		p.Value = t.Levels[len(t.Levels)-1].Cost
	case "switch_cost":
		p.Value = t.SwitchCost
		if _, given := d.Values[p.Name]; !given && t.SwitchCost == 0 {
			missing = "the task has none; give it a value to start from"
		}
	case "p_low":
		p.Value = t.Levels[0].Accuracy
		if len(t.Levels) == 1 {
			missing = "the task has one level of attention"
		}
	case "mean_onset":
		p.Value = t.Schedule.Mean.Seconds()
		if t.Schedule.Kind != vigilance.Exponential && t.Schedule.Kind != vigilance.Truncated {
			missing = "the schedule is " + string(t.Schedule.Kind) + ", which has no such parameter"
		}
	case weakestStrength:
		if len(d.Task.Strengths) > 0 || len(t.Strengths) == 0 {
			missing = "the trials have one strength, or the task states them"
		}
	case delaySpread: // a clock as coarse as the step says little of it
		p.Fixed = p.Fixed || m.clock.ticks == 1 || d.holdsAtZero(motorDelay)
	case historyTime:
		if !d.has(guessAfterHit) && !d.has(guessAfterFalseAlarm) {
			missing = "there are no further guesses; estimate " + guessAfterHit + " or " + guessAfterFalseAlarm + " too"
		}
	case driftPersistence, driftSkew:
		if !d.has(delayDrift) {
			missing = "the delay does not drift; estimate " + delayDrift + " too"
		}
	}
	if optional(p.Name) && !d.names(p.Name) {
		missing = "the design leaves its term out"
	}
	if len(t.Strengths) < 2 && slices.Contains(AccountOf(m.rule).OfStrength, p.Name) {
		missing = "the trials have one strength"
	}
	return p, missing
}

// paymentNames are the parameters that are in units of pay.
var paymentNames = []string{"reward", "false_alarm_cost", "attention_cost", "switch_cost", "temperature"}

// anchorScale sees that some payment is known, since scaling them all with the temperature changes nothing. If none is held,
// the attention cost varies by condition, and it keeps its value in the first.
func anchorScale(list []fit.Parameter) {
	if !slices.ContainsFunc(list, func(p fit.Parameter) bool { return p.Fixed && p.Value > 0 && slices.Contains(paymentNames, p.Name) }) {
		cost := &list[fit.Model{Parameters: list}.Index("attention_cost")]
		cost.Anchored = !cost.Fixed
	}
}

// Validate returns an error if the task is impossible, or a parameter is unknown or out of range.
func (d Design) Validate() error {
	own, ofHeed := d.constraints(), fit.Constraints{Fixed: map[string]float64{}}
	own.Fixed = maps.Clone(own.Fixed)
	for name, value := range d.Values {
		if Has(Heed, name) {
			ofHeed.Fixed[name] = value
		}
		if Has(Heed, name) && !Has(d.model(), name) {
			delete(own.Fixed, name)
		}
	}
	return cmp.Or(d.Task.Validate(), own.Validate(Parameters(d.model())), ofHeed.Validate(Parameters(Heed)))
}
