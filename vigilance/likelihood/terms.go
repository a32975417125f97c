package likelihood

import (
	"context"
	"math"
	"slices"

	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/vigilance/lab"
)

// A Term is a part of the subject that a model has only if its [Design] names the parameter, as [Fitting.Choose] does where the
// trials call for it.
type Term struct {
	Name      string
	About     string // a few plain words
	Parameter string
	// ByCondition says that the term lets the parameter, which every model has, vary by condition.
	ByCondition bool

	// A formula for this parameter, or with this column, asks what the term would answer.
	target, column string
	// ofStimuli says that the term is a response to the task's stimuli. An agent imitates that by expecting the signal when they
	// come, and most rivals cannot, so it must not be left to the agent to refuse.
	ofStimuli bool
}

// Terms lists them in the order in which they are tried.
func Terms() []Term {
	return []Term{
		{Name: "no_go", About: "no-go stimuli that act as weak signals", Parameter: noGoStrength, ofStimuli: true},
		{Name: "history", About: "more guesses after a hit", Parameter: guessAfterHit, target: guessRate, column: effects.PreviousOutcome},
		{Name: "perseveration", About: "more guesses after a false alarm", Parameter: guessAfterFalseAlarm, target: guessRate, column: effects.PreviousOutcome},
		{Name: "drift", About: "a motor delay that drifts slowly", Parameter: delayDrift, target: motorDelay},
		{Name: "engagement", About: "engagement that follows the condition", Parameter: engagement, ByCondition: true, target: engagement},
		{Name: "delay", About: "a motor delay that follows the condition", Parameter: motorDelay, ByCondition: true, target: motorDelay},
	}
}

// optional reports whether a parameter is one that a model has only with its term.
func optional(name string) bool {
	return slices.ContainsFunc(Terms(), func(t Term) bool { return t.Parameter == name && !t.ByCondition })
}

// with returns the design with a term.
func (d Design) with(t Term) Design {
	if t.ByCondition {
		d.ByCondition = append(slices.Clone(d.ByCondition), t.Parameter)
	} else {
		d.Free = append(slices.Clone(d.Free), t.Parameter)
	}
	return d
}

// A Choice is a term that was tried.
type Choice struct {
	Term
	Gain  float64 // in held-out log-likelihood, over all subjects; if both models judged the term, the lesser
	Taken bool
}

// LeastGain is the gain in held-out log-likelihood for which a term is taken. One that does nothing reaches it for about one
// subject in a hundred, and more seldom for a cohort.
const LeastGain = 2

// Choose returns the fitting with those of some terms that held-out trials support, and what it found of each that it tried. It
// passes over a term that the design or a formula already speaks of, or that the trials cannot show.
//
// The judge is a simple rule that is none of the models to be compared, and all of those get the same terms. So the choice is
// cheap, and is not made for any one model's held-out score. But a term could make up for that rule's simplicity, and would then
// be a false claim about the subject. So the design's model can veto it, by gaining nothing from it.
func (f Fitting) Choose(ctx context.Context, subjects []lab.Subject, terms []Term) (Fitting, []Choice, error) {
	if err := f.checkFormulas(ctx, subjects); err != nil {
		return f, nil, err
	}
	var choices []Choice
	general, own := judge{subjects: subjects}, judge{subjects: subjects, asking: f, own: true}
	terms = slices.DeleteFunc(slices.Clone(terms), func(t Term) bool { return !f.leavesOpen(t) || !slices.ContainsFunc(subjects, t.shows) })
	progress := func() {
		if f.Progress != nil && len(terms) > 0 {
			f.Progress(len(choices), len(terms))
		}
	}
	progress()
	for _, term := range terms {
		judges, choice := []*judge{&general}, Choice{Term: term, Gain: math.Inf(1), Taken: true}
		if !term.ofStimuli {
			judges = append(judges, &own)
		}
		for i := 0; i < len(judges) && choice.Taken; i++ {
			gain, err := judges[i].gain(ctx, f.Design, term)
			if err != nil {
				return f, nil, err
			}
			choice.Gain, choice.Taken = min(choice.Gain, gain), gain > LeastGain
		}
		if choice.Taken {
			f.Design, own = f.Design.with(term), judge{subjects: subjects, asking: f, own: true} // whose decisions may now be others
		}
		choices = append(choices, choice)
		progress()
	}
	return f, choices, nil
}

func (f Fitting) leavesOpen(t Term) bool {
	d := f.Design
	asks := func(formula effects.Formula) bool {
		return formula.Name == t.Parameter || formula.Name == t.target || slices.Contains(effects.Names(formula), t.column)
	}
	switch {
	case !Has(d.model(), t.Parameter) || slices.ContainsFunc(f.Effects.Formulas, asks):
		return false
	case t.ByCondition: // all parts of a cohort must vary the same parameters
		return !f.Effects.PartOfCohort && !d.constraints().Holds(t.Parameter) && !slices.Contains(d.ByCondition, t.Parameter)
	}
	return !d.names(t.Parameter)
}

// shows reports whether a subject's trials can show the term.
func (t Term) shows(s lab.Subject) bool {
	if t.Parameter == noGoStrength {
		return slices.ContainsFunc(s.Trials, hasNoGo)
	}
	return !t.ByCondition || len(lab.Conditions(s.Trials)) > 1
}

func hasNoGo(t lab.Trial) bool { return t.NoGo || len(t.Stimuli()) > 1 }
