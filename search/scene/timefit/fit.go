package timefit

import (
	"cmp"
	"context"
	"slices"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/numeric"
	"github.com/heed-models/heed/search/scene"
	"github.com/heed-models/heed/search/scene/dataset"
)

// Settings say how subjects are fitted.
type Settings struct {
	fit.Settings
	Constraints fit.Constraints
	// Rivals adds the diffusion and, if every trial has a set size, serial search.
	Rivals  bool
	Effects fit.Effects // the trials need their [Reader.Terms]
	Recover int         // the data sets to simulate from each subject's fit, and to fit again
	// Looking, Fitting and Recovering, if not nil, are told of each display that has been seen and each model that has been fitted.
	Looking, Fitting, Recovering func(done, total int)
}

// Validate reports why the settings cannot be used with a searcher, if they cannot.
func (s Settings) Validate(start *scene.Searcher) error {
	const most = 1000
	if s.Recover < 0 || s.Recover > most {
		return input.Errorf("%v is %d; expected 0 to %d data sets", input.Field("Settings.Recover"), s.Recover, most)
	}
	var names []string
	parameters := family{own: parametersOf(start)}.parameters()
	for _, p := range parameters {
		names = append(names, p.Name)
	}
	return cmp.Or(s.Settings.Validate(), s.Constraints.Validate(parameters), effects.Validate(s.Effects.Formulas, names))
}

// Fitted is the fit of each subject.
type Fitted struct {
	Cohort     fit.Cohort
	Checks     [][]Check       // by subject
	Recoveries []fit.Recovery  // by subject; nil if none was asked for
	Typical    *scene.Searcher // has the median of each parameter, over subjects and conditions
	Warnings   []input.Message
}

// Fit estimates each subject's sensitivity, costs and timing. All else is as in the starting searcher.
func Fit(ctx context.Context, start *scene.Searcher, retina scene.Retina, displays *dataset.Dataset, subjects []Subject, settings Settings) (*Fitted, error) {
	all := samples{}
	heed := all.family(start, settings.Constraints)
	study := fit.Study[[]Trial]{Families: []fit.Family[[]Trial]{heed}, Settings: settings.Settings, Effects: settings.Effects, Covariates: labels, Progress: settings.Fitting}
	if settings.Rivals {
		study.Families = append(study.Families, rivals(subjects)...)
	}
	if err := settings.Validate(start); err != nil {
		return nil, err
	}
	if err := study.Check(ctx, subjects...); err != nil {
		return nil, err
	}
	warnings, err := all.fill(ctx, start, retina, newCatalogue(displays, nil), subjects, settings)
	if err != nil {
		return nil, err
	}
	cohort, err := study.Fit(ctx, subjects...)
	if err != nil {
		return nil, err
	}
	f, truths := &Fitted{Cohort: cohort, Warnings: warnings, Typical: withValues(*start, medians(cohort))}, []fit.Truth[[]Trial]{}
	for i, s := range subjects {
		divided, err := study.Divide(s)
		if err != nil {
			return nil, err
		}
		checks, err := heed.check(ctx, Subject{Name: s.Name, Data: divided.Data}, cohort[i].Models[0], settings.Seed)
		if err != nil {
			return nil, err
		}
		f.Checks, truths = append(f.Checks, checks), append(truths, fit.Truth[[]Trial]{Subject: s, Values: cohort[i].Models[0].Values})
	}
	if settings.Recover > 0 {
		study.Progress = settings.Recovering
		f.Recoveries, err = study.Recover(ctx, 0, settings.Recover, truths...)
	}
	return f, err
}

func rivals(subjects []Subject) []fit.Family[[]Trial] {
	for _, s := range subjects {
		if slices.ContainsFunc(s.Data, func(t Trial) bool { return t.SetSize < 1 }) {
			return []fit.Family[[]Trial]{diffusion()}
		}
	}
	return []fit.Family[[]Trial]{serial(), diffusion()}
}

func medians(cohort fit.Cohort) (typical []float64) {
	for p := range cohort[0].Models[0].Values[0] {
		var values []float64
		for _, r := range cohort.Model(0) {
			for _, row := range r.Values {
				values = append(values, row[p])
			}
		}
		typical = append(typical, numeric.Median(values))
	}
	return typical
}

var labels fit.Labels[Trial] = func(t *Trial) (*string, map[string]string) { return &t.Label, t.Columns }
