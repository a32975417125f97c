package likelihood

import (
	"context"
	"slices"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/vigilance/lab"
)

// A Cause is an account of why conditions differ: some of [Heed]'s parameters vary between them, and the rest do not.
type Cause struct {
	Name       string
	Parameters []string
}

// The names of the [Cause] in which nothing varies, or nothing but the terms that follow the condition.
const (
	NoChange    = "no_change"
	NothingElse = "nothing_else"
)

// followers returns the parameters of the subject that vary by condition. They do so under every [Cause].
func (d Design) followers() []string {
	return slices.DeleteFunc(slices.Clone(d.ByCondition), func(name string) bool { return !ofSubject(name) })
}

// causes returns those that the design leaves open, less any parameters that it holds at a value. The first adds no change.
func (d Design) causes() []Cause {
	followers := d.followers()
	open := []Cause{{NoChange, followers}}
	if len(followers) > 0 {
		open[0].Name = NothingElse
	}
	for _, c := range []Cause{
		{"reward", []string{"reward"}},
		{"sensitivity", []string{"p_high"}},
		{"attention_cost", []string{"attention_cost"}},
		{"lapses", []string{guessRate, engagement}},
	} {
		own := slices.DeleteFunc(c.Parameters, func(name string) bool { return d.constraints().Holds(name) || slices.Contains(followers, name) })
		if len(own) > 0 {
			open = append(open, Cause{c.Name, append(own, followers...)})
		}
	}
	return open
}

// An Attribution says which parameter changed between conditions.
type Attribution struct {
	Causes []Cause // the first adds nothing to what varies under all of them
	// Cohort has the fit of each cause to each subject who has several conditions and data to hold out.
	Cohort fit.Cohort
	// Ranking has the causes, the best first. More than one remains if the data cannot tell.
	Ranking []fit.Candidate
	// Reported names the cause whose parameters vary in the fits that come with the attribution, if there is one.
	Reported string
}

// Cause returns the cause of some name.
func (a *Attribution) Cause(name string) Cause {
	for _, c := range a.Causes {
		if c.Name == name {
			return c
		}
	}
	return Cause{}
}

// Remaining names the causes that the data do not rule out, the best first.
func (a *Attribution) Remaining() (names []string) {
	for _, c := range a.Ranking {
		if c.Remains {
			names = append(names, c.Model)
		}
	}
	return names
}

// RunWithCauses is [Fitting.Run] followed by [Fitting.Attribute]. Estimates by condition mislead if something else changed,
// so if the data rule out the design's own cause in favour of another change, it returns the fits in which that one varies.
// A part of a cohort keeps its design, since all parts must have the same.
func (f Fitting) RunWithCauses(ctx context.Context, subjects []lab.Subject) ([]Fitted, *Attribution, error) {
	fitted, err := f.Run(ctx, subjects)
	if err != nil {
		return nil, nil, err
	}
	a, err := f.Attribute(ctx, fitted)
	if a == nil {
		return fitted, nil, err
	}
	best := a.Cause(a.Ranking[0].Model)
	if best.Name == a.Causes[0].Name || slices.Contains(a.Remaining(), a.Reported) || f.Effects.PartOfCohort {
		return fitted, a, nil
	}
	f.Design.ByCondition, a.Reported = best.Parameters, best.Name
	fitted, err = f.Run(ctx, subjects)
	return fitted, a, err
}

// Attribute compares reward, sensitivity, the cost of attention, lapses and no change as the cause of the differences between
// conditions, by a [fit.Refit] of each from the results of [Fitting.Run]. It returns nil if the model is not [Heed], the design
// holds every cause, or no subject has both several conditions and held-out scores.
func (f Fitting) Attribute(ctx context.Context, fitted []Fitted) (*Attribution, error) {
	fitted = slices.DeleteFunc(slices.Clone(fitted), func(s Fitted) bool { return len(s.Model.Conditions) < 2 || s.Results[0].HeldOut == nil })
	a := &Attribution{Causes: f.Design.causes()}
	if !f.Design.reports(Heed) || len(fitted) == 0 || len(a.Causes) < 2 {
		return nil, nil //nolint:nilnil // to have nothing to compare is no error
	}
	for _, s := range fitted {
		a.Cohort = append(a.Cohort, fit.Fitted{Subject: s.Subject, Models: make([]fit.Result, len(a.Causes))})
	}
	err := parallel.For(ctx, len(fitted)*len(a.Causes), func(i int) (err error) {
		s, c := i/len(a.Causes), i%len(a.Causes)
		a.Cohort[s].Models[c], err = f.refit(ctx, fitted[s], a.Causes[c])
		return err
	})
	a.Ranking = a.Cohort.Candidates()
	if err != nil || a.Ranking == nil {
		return nil, err
	}
	for _, c := range a.Causes {
		if slices.Equal(c.Parameters, f.Design.ByCondition) {
			a.Reported = c.Name
		}
	}
	return a, nil
}

func (f Fitting) refit(ctx context.Context, from Fitted, cause Cause) (fit.Result, error) {
	f.Design.ByCondition = cause.Parameters
	m, err := New(Heed, f.Design, from.Model.trials)
	if err != nil {
		return fit.Result{}, err
	}
	m.Name = cause.Name
	// What the other causes hold in every condition, this one holds in the first, so that it gains nothing but the change.
	for i, p := range from.Model.Parameters {
		m.Parameters[i].Anchored = m.Parameters[i].ByCondition && (p.Fixed || p.Anchored)
	}
	return fit.Refit(ctx, m.Model, from.Values, f.Settings.Folds)
}
