package likelihood

import (
	"context"
	"slices"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/vigilance/lab"
)

// checkFormulas refuses those that the model or the subjects cannot answer, before anything is fitted.
func (f Fitting) checkFormulas(ctx context.Context, subjects []lab.Subject) error {
	names := effects.Names(f.Effects.Formulas...)
	if i := slices.IndexFunc(names, f.Covariates.OfSignal); i >= 0 {
		return input.Errorf("a parameter cannot depend on %s, which the subject does not know beforehand and the model already allows for; leave it out of the formula", names[i])
	}
	if len(f.Effects.Formulas) == 0 {
		return nil
	}
	f.Rivals, f.Added = false, nil
	return f.withAskedTerms().study().Check(ctx, dataOf(subjects...)...)
}

func dataOf(subjects ...lab.Subject) []fit.Subject[[]lab.Trial] {
	data := make([]fit.Subject[[]lab.Trial], len(subjects))
	for s, subject := range subjects {
		data[s] = fit.Subject[[]lab.Trial]{Name: subject.Name, Data: subject.Trials}
	}
	return data
}

// underFormulas returns the design for trials that are divided by the terms of the formulas, if there are any.
func (f Fitting) underFormulas() Design {
	if len(f.Effects.Formulas) == 0 {
		return f.Design
	}
	return f.Design.regressed(f.Effects.Formulas)
}

// bind returns the design's model of a subject, whose parameters follow the formulas.
func (f Fitting) bind(subject lab.Subject) (*Model, fit.Division[[]lab.Trial], error) {
	f.Rivals, f.Added = false, nil
	study, data := f.study(), dataOf(subject)[0]
	divided, err := study.Divide(data)
	if err != nil {
		return nil, divided, err
	}
	m, err := New(f.Design.model(), f.underFormulas(), divided.Data)
	if err != nil || divided.Trials == nil {
		return m, divided, err
	}
	regressed, err := study.Bind(data)
	m.Model = regressed[0]
	return m, divided, err
}

// Counterparts makes the family a [fit.Rival]. What follows a parameter's terms is what would vary by condition if that did.
func (f family) Counterparts(trials []lab.Trial, parameter string) (names []string, err error) {
	f.design.Free, f.design.ByCondition = slices.Concat(f.design.Free, f.design.ByCondition), []string{parameter}
	m, err := f.Bind(trials)
	for _, p := range m.Parameters {
		if p.ByCondition {
			names = append(names, p.Name)
		}
	}
	return names, err
}

var _ fit.Rival[[]lab.Trial] = family{}

// HasCovariates reports whether the model's parameters follow formulas.
func (f Fitted) HasCovariates() bool { return f.division.Trials != nil }

// Number returns the place, from 0, that one of the model's trials has among all the subject's. They differ once a formula has
// left out a trial that lacks a term.
func (f Fitted) Number(trial int) int {
	if !f.HasCovariates() {
		return trial
	}
	return f.division.Trials[trial]
}

// Level names one of the model's conditions for a reader. Under formulas, that is the trials' own condition and the level of each factor.
func (f Fitted) Level(condition string) string { return f.division.Level(condition) }

// Levels returns the names of the model's conditions, each once.
func (f Fitted) Levels() (levels []string) {
	for _, condition := range f.Model.Conditions {
		if level := f.Level(condition); !slices.Contains(levels, level) {
			levels = append(levels, level)
		}
	}
	return levels
}

// Levels returns those of all the subjects, in natural order.
func Levels(subjects []Fitted) []string {
	levels := map[string]bool{}
	for _, s := range subjects {
		for _, level := range s.Levels() {
			levels[level] = true
		}
	}
	return table.NaturalKeys(levels)
}
