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
	// Effects are asked of the first family, and need Covariates. Regressed, if not nil, stands in for that family there, as
	// one that frees the parameters in the formulas.
	Effects    Effects
	Covariates Covariates[D]
	Regressed  Family[D]
	// Progress, if not nil, is told of each fit that ends.
	Progress func(done, total int)
}

// Fit fits every family to every subject, in parallel and each by itself.
func (s Study[D]) Fit(ctx context.Context, subjects ...Subject[D]) (Cohort, error) {
	models, regressions, err := s.prepare(ctx, subjects)
	if err != nil {
		return nil, err
	}
	bound := func(i int) ([]Model, error) { return models[i], nil }
	addEvidence := func(i int, r *Result) (err error) {
		r.Evidence, err = regressions[i].Evidence(ctx, regressions[i].StartFrom(r.Values, models[i][0].Conditions), s.Settings)
		regressions[i] = nil
		return err
	}
	results, err := fitAll(ctx, len(subjects), len(s.Families), bound, addEvidence, s.Settings, s.Progress)
	if err != nil {
		return nil, err
	}
	cohort := make(Cohort, len(subjects))
	for i, subject := range subjects {
		cohort[i] = Fitted{subject.Name, results[i]}
	}
	return cohort, nil
}

// Check returns the error with which [Study.Fit] would refuse the subjects before fitting any. It evaluates no likelihood.
func (s Study[D]) Check(ctx context.Context, subjects ...Subject[D]) error {
	_, _, err := s.prepare(ctx, subjects)
	return err
}

// prepare binds every subject before any is fitted, so that faulty data are refused at once.
func (s Study[D]) prepare(ctx context.Context, subjects []Subject[D]) ([][]Model, []*Regression, error) {
	if err := s.validate(); err != nil {
		return nil, nil, err
	}
	if len(subjects) == 0 {
		return nil, nil, input.Errorf("there is no subject to fit")
	}
	if err := cmp.Or(s.checkFormulas(subjects[0]), checkCodes(subjects, s.Effects.Formulas, s.Covariates)); err != nil {
		return nil, nil, err
	}
	models, regressions := make([][]Model, len(subjects)), make([]*Regression, len(subjects))
	err := parallel.For(ctx, len(subjects), func(i int) (err error) {
		models[i], err = s.bind(subjects[i])
		if err != nil {
			return err
		}
		regressions[i], err = s.regression(subjects[i], models[i][0])
		return ofSubject(subjects[i].Name, err)
	})
	if err != nil {
		return nil, nil, err
	}
	return models, regressions, s.checkDesigns(regressions)
}

func (s Study[D]) regression(subject Subject[D], first Model) (*Regression, error) {
	if len(s.Effects.Formulas) == 0 {
		return regressOnConditions(first, subject.Name)
	}
	return NewRegression(s.regressed(), subject, s.Effects.Formulas, s.Covariates)
}

func (s Study[D]) regressed() Family[D] {
	if s.Regressed != nil {
		return s.Regressed
	}
	return s.Families[0]
}

// checkFormulas refuses formulas that do not suit the model, which is no fault of the subject on whom that shows.
func (s Study[D]) checkFormulas(subject Subject[D]) error {
	if len(s.Effects.Formulas) == 0 {
		return nil
	}
	m, err := s.regressed().Bind(subject.Data)
	if err != nil {
		return ofSubject(subject.Name, err)
	}
	return m.validateFormulas(s.Effects.Formulas)
}

// checkDesigns refuses formulas that the cohort cannot answer.
func (s Study[D]) checkDesigns(regressions []*Regression) error {
	if s.Effects.PartOfCohort {
		return nil
	}
	var designs []effects.Evidence
	for _, r := range regressions {
		designs = append(designs, r.designs()...)
	}
	return effects.Check(designs)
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

// bind returns each family's model of a subject.
func (s Study[D]) bind(subject Subject[D]) ([]Model, error) {
	models := make([]Model, len(s.Families))
	for i, family := range s.Families {
		m, err := family.Bind(subject.Data)
		if err != nil {
			return nil, ofSubject(subject.Name, err)
		}
		models[i] = m
	}
	return models, nil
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
