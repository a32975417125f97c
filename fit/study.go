package fit

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"sync"

	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/parallel"
)

// A Family is a model before it meets data. D is the data of one subject. Its methods are called from several goroutines.
type Family[D any] interface {
	// Bind returns the named parameters and the likelihood of the data.
	Bind(data D) (Model, error)
	// Simulator returns a source of new data from the same experiment as data, made by a subject with the given values.
	Simulator(data D, values Values) (Simulator[D], error)
}

// A Simulator draws one data set. Goroutines may share one.
type Simulator[D any] func(rng *rand.Rand) D

// A Subject is the data of one person or animal.
type Subject[D any] struct {
	Name string
	Data D
}

// A Study fits a model and its rivals in the same way to any data.
type Study[D any] struct {
	// Families has the model of interest and then its rivals, which get no intervals. All must divide the same data into
	// the same groups.
	Families []Family[D]
	Settings Settings
	// Effects name parameters of the first family, and need Covariates. Each rival's counterparts get the same terms; see [Rival].
	Effects    Effects
	Covariates Covariates[D]
	// Progress, if not nil, is told of each fit that ends.
	Progress func(done, total int)
}

// Fit fits every family to every subject, in parallel and each by itself. Under formulas, the results are of the data as
// [Study.Divide] gives them.
func (s Study[D]) Fit(ctx context.Context, subjects ...Subject[D]) (Cohort, error) {
	models, err := s.prepare(ctx, subjects)
	if err != nil {
		return nil, err
	}
	bound := func(i int) ([]Model, error) { return models[i], nil }
	finish := func(i int, r *Result) (err error) {
		r.Derived, r.extremes = models[i][0].derive(ctx, *r), nil
		r.Evidence, err = s.evidence(ctx, models[i][0], subjects[i].Name, *r, len(subjects) == 1)
		return err
	}
	results, err := fitAll(ctx, len(subjects), len(s.Families), bound, finish, s.Settings, s.Progress)
	if err != nil {
		return nil, err
	}
	cohort := make(Cohort, len(subjects))
	for i, subject := range subjects {
		cohort[i] = Fitted{subject.Name, results[i]}
	}
	return cohort, nil
}

// evidence returns what a subject's fit says about each parameter. The effects in a subject who is alone get their profiles,
// unless its terms are not independent.
func (s Study[D]) evidence(ctx context.Context, m Model, subject string, fitted Result, alone bool) ([]effects.Evidence, error) {
	m, err := m.withRegression(subject)
	if err != nil {
		return nil, err
	}
	evidence, err := m.evidence(ctx, fitted)
	for i, e := range evidence {
		if alone && e.Asked && !m.Sandwich && err == nil {
			evidence[i].Profile, err = newSpace(m).profileEffects(ctx, fitted, m.Index(e.Formula.Name), s.Settings)
		}
	}
	return evidence, err
}

// Check returns the error with which [Study.Fit] would refuse the subjects before fitting any. It evaluates no likelihood.
func (s Study[D]) Check(ctx context.Context, subjects ...Subject[D]) error {
	_, err := s.prepare(ctx, subjects)
	return err
}

// prepare binds every subject before any is fitted, so that faulty data are refused at once.
func (s Study[D]) prepare(ctx context.Context, subjects []Subject[D]) ([][]Model, error) {
	if err := s.validate(); err != nil {
		return nil, err
	}
	if len(subjects) == 0 {
		return nil, input.Errorf("there is no subject to fit")
	}
	if err := cmp.Or(s.checkFormulas(subjects[0]), checkCodes(subjects, s.Effects.Formulas, s.Covariates)); err != nil {
		return nil, err
	}
	models := make([][]Model, len(subjects))
	err := parallel.For(ctx, len(subjects), func(i int) (err error) {
		models[i], err = s.Bind(subjects[i])
		return err
	})
	if err != nil || s.Effects.PartOfCohort {
		return models, err
	}
	var designs []effects.Evidence
	for _, f := range s.Effects.Formulas {
		for _, own := range models {
			designs = append(designs, own[0].blankEvidence(own[0].Index(f.Name)))
		}
	}
	return models, effects.Check(designs)
}

// checkFormulas refuses formulas that do not suit the model, which is no fault of the subject on whom that shows.
func (s Study[D]) checkFormulas(subject Subject[D]) error {
	if len(s.Effects.Formulas) == 0 {
		return nil
	}
	m, err := s.Families[0].Bind(subject.Data)
	if err != nil {
		return ofSubject(subject.Name, err)
	}
	return m.validateFormulas(s.Effects.Formulas)
}

// ofSubject names the subject in an error, if there is one and the subject has a name.
func ofSubject(name string, err error) error {
	if err == nil || name == "" {
		return err
	}
	return fmt.Errorf("subject %s: %w", name, err)
}

func (s Study[D]) validate() error {
	if len(s.Families) == 0 {
		return input.Errorf("there is no model to fit")
	}
	if len(s.Effects.Formulas) > 0 && s.Covariates == nil {
		return input.Errorf("formulas need the covariates of the trials")
	}
	return s.Settings.Validate()
}

// Bind returns each family's model of a subject, under the formulas.
func (s Study[D]) Bind(subject Subject[D]) ([]Model, error) {
	divided, err := s.Divide(subject)
	models := make([]Model, len(s.Families))
	for i := 0; i < len(models) && err == nil; i++ {
		models[i], err = s.Families[i].Bind(divided.Data)
	}
	if err == nil && len(s.Effects.Formulas) > 0 {
		err = s.regress(divided, models)
	}
	return models, ofSubject(subject.Name, err)
}

// regress makes the parameters of each family's model follow the formulas.
func (s Study[D]) regress(divided Division[D], models []Model) (err error) {
	if err := models[0].validateFormulas(s.Effects.Formulas); err != nil {
		return err
	}
	models[0], err = divided.regress(models[0], s.Effects.Formulas)
	for i := 1; i < len(models) && err == nil; i++ {
		if models[i].Saturated {
			continue
		}
		var formulas []effects.Formula
		formulas, err = rivalFormulas(s.Families[i], divided.Data, models[0])
		if err == nil {
			models[i], err = divided.regress(models[i], formulas)
		}
	}
	return err
}

// fitAll returns results[set][m], the fit of model m to a data set. It asks bind for a set's models when their turn comes
// and then lets go of them, so memory does not grow with the number of sets. Finish, if not nil, adds to the first model's result.
func fitAll(ctx context.Context, sets, models int, bind func(set int) ([]Model, error), finish func(set int, r *Result) error,
	settings Settings, progress func(done, total int)) ([][]Result, error) {
	results, jobs := make([][]Result, sets), make([]func() ([]Model, error), sets*models)
	for set := range results {
		results[set] = make([]Result, models)
		once := sync.OnceValues(func() ([]Model, error) { return bind(set) })
		for m := range models {
			jobs[set*models+m] = once
		}
	}
	var mu sync.Mutex
	done := 0
	report := func(ended int) {
		mu.Lock()
		defer mu.Unlock()
		done += ended
		if progress != nil {
			progress(done, len(jobs))
		}
	}
	report(0)
	return results, parallel.For(ctx, len(jobs), func(i int) error {
		bound, err := jobs[i]()
		if err != nil {
			return err
		}
		jobs[i] = nil
		set, m, own := i/models, i%models, settings
		own.Intervals = own.Intervals && m == 0
		results[set][m], err = Fit(ctx, bound[m], own)
		if err == nil && m == 0 && finish != nil {
			err = finish(set, &results[set][m])
		}
		report(1)
		return err
	})
}
