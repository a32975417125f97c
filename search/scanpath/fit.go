package scanpath

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/internal/random"
)

// maxRecover bounds the simulated data sets of each subject.
const maxRecover = 1000

// predictedSearches is about how many searches are simulated to predict a subject's curves. The standard error of a
// predicted share is then under 0.005.
const predictedSearches = 10_000

// Settings say how much work a fit does. Intervals are found for the first model alone.
type Settings struct {
	fit.Settings
	// Recover is the number of data sets to simulate from each subject's fit of the first model, and to fit again.
	Recover int
	// Effects name the first model's parameters, and apply to any rival that has them. The answers are in each subject's [fit.Result.Evidence].
	Effects fit.Effects
	// Progress, if not nil, is told of each fit that ends.
	Progress func(done, total int)
}

// A Result is the fit of some models to one subject.
type Result struct {
	Subject  string
	Models   []fit.Result
	Observed Tally
	// Predicted has, for each model, simulated searches of the subject's displays. If there are folds, each display is
	// searched by a fit that has not seen it.
	Predicted []Tally
	// Surprise is -log2 of the probability of each fixation, in order, under the first model; held out likewise. It is NaN
	// in a trial that lacks a term of the formulas.
	Surprise []float64
	// Recovery says how well the first model and its parameters came back from data that its fit simulated.
	Recovery fit.Recovery
}

// Cohort returns the subjects' results, to be compared and summed up.
func Cohort(results []Result) fit.Cohort {
	cohort := make(fit.Cohort, len(results))
	for i, r := range results {
		cohort[i] = fit.Fitted{Subject: r.Subject, Models: r.Models}
	}
	return cohort
}

// searches are a subject's trials, with the record of them that every model shares.
type searches struct {
	Subject
	record func() *record
}

func (e *Experiment) searches(s Subject) searches {
	return searches{s, sync.OnceValue(func() *record { return e.record(s) })}
}

// A family is a model as a [fit.Family].
type family struct {
	*Experiment
	Model
}

func (f family) Bind(s searches) (fit.Model, error) { return f.bind(s.record()), nil }

func (f family) Simulator(s searches, values fit.Values) (fit.Simulator[searches], error) {
	subject := f.imitate(s.conditions(), f.gazes(values), s.Trials)
	return func(rng *rand.Rand) searches {
		simulated := Subject{Name: s.Name}
		for _, t := range s.Trials {
			simulated.Trials = append(simulated.Trials, subject.repeat(t, rng))
		}
		return f.searches(simulated)
	}, nil
}

// Fit fits each model to each subject. A subject's result does not depend on the other subjects.
func (e *Experiment) Fit(ctx context.Context, models []Model, subjects []Subject, settings Settings) ([]Result, error) {
	if err := e.validateFit(models, subjects, settings); err != nil {
		return nil, err
	}
	fits := len(subjects) * len(models)
	study := fit.Study[searches]{Settings: settings.Settings, Effects: settings.Effects, Covariates: covariates{e}, Progress: settings.progress(0, fits)}
	for _, m := range models {
		study.Families = append(study.Families, family{e, m})
	}
	data := make([]fit.Subject[searches], len(subjects))
	for i, s := range subjects {
		data[i] = fit.Subject[searches]{Name: s.Name, Data: e.searches(s)}
	}
	cohort, err := study.Fit(ctx, data...)
	if err != nil {
		return nil, err
	}
	results, truths := make([]Result, len(subjects)), make([]fit.Truth[searches], len(subjects))
	err = parallel.For(ctx, len(subjects), func(i int) error {
		divided, err := study.Divide(data[i])
		if err != nil {
			return err
		}
		results[i] = e.describe(models, divided.Data, cohort[i].Models, settings.Seed)
		if divided.Trials != nil {
			results[i].Surprise = subjects[i].spread(results[i].Surprise, divided.Trials)
		}
		data[i].Data = e.searches(subjects[i]) // lets go of the record, which is most of the memory
		truths[i] = fit.Truth[searches]{Subject: data[i], Values: cohort[i].Models[0].Values}
		return nil
	})
	if err != nil || settings.Recover == 0 {
		return results, err
	}
	study.Progress = settings.progress(fits, fits)
	recoveries, err := study.Recover(ctx, 0, settings.Recover, truths...)
	for i, r := range recoveries {
		results[i].Recovery = r
	}
	return results, err
}

// spread takes a value for each fixation of some of the subject's trials, and returns one for every fixation. The rest are NaN.
func (s Subject) spread(values []float64, trials []int) (all []float64) {
	for i, t := range s.Trials {
		if _, kept := slices.BinarySearch(trials, i); kept {
			all, values = append(all, values[:len(t.Fixations)]...), values[len(t.Fixations):]
		} else {
			all = append(all, slices.Repeat([]float64{math.NaN()}, len(t.Fixations))...)
		}
	}
	return all
}

// progress reports on a stage that comes after so many fits, where the real data take perSet of them.
func (s Settings) progress(before, perSet int) func(done, total int) {
	if s.Progress == nil {
		return nil
	}
	return func(done, _ int) { s.Progress(before+done, (1+s.Recover)*perSet) }
}

func (e *Experiment) validateFit(models []Model, subjects []Subject, settings Settings) error {
	if settings.Recover < 0 || settings.Recover > maxRecover {
		return input.Errorf("%v is %d; expected 0 to %d data sets", input.Field("Settings.Recover"), settings.Recover, maxRecover)
	}
	for _, s := range subjects {
		if err := e.validate(s); err != nil {
			return err
		}
	}
	byCondition := func(m Model) bool { return slices.ContainsFunc(m.terms, func(t term) bool { return t.ByCondition }) }
	labelled := func(s Subject) bool { return !slices.Equal(s.conditions(), []string{""}) }
	if slices.ContainsFunc(models, byCondition) && !slices.ContainsFunc(subjects, labelled) {
		return input.Errorf("%v is given, but the trials have no condition; name its column with %v",
			input.Field("Constraints.ByCondition"), input.Field("Reader.Columns").To("condition=NAME"))
	}
	return nil
}

func (e *Experiment) describe(models []Model, s searches, fits []fit.Result, seed uint64) Result {
	r := Result{Subject: s.Name, Models: fits}
	for _, term := range models[0].bind(s.record()).HeldOutTerms(fits[0]) {
		r.Surprise = append(r.Surprise, -term/math.Ln2)
	}
	for _, t := range s.Trials {
		e.tally(&r.Observed, t)
	}
	for i, m := range models {
		r.Predicted = append(r.Predicted, e.predict(m, fits[i], s.Subject, seed))
	}
	return r
}

// predict has each fold's displays searched by a subject who is imitated from the other folds.
func (e *Experiment) predict(m Model, r fit.Result, s Subject, seed uint64) (predicted Tally) {
	rng, groups, conditions := random.New(seed, "predictions of "+s.Name, 0), s.groups(), s.conditions()
	for _, fold := range r.Folds() {
		var training, test []Trial
		for i, t := range s.Trials {
			if fold.Contains(groups[i]) {
				test = append(test, t)
			} else {
				training = append(training, t)
			}
		}
		if training == nil {
			training = test
		}
		subject := e.imitate(conditions, m.gazes(fold.Values), training)
		for range 1 + predictedSearches/len(s.Trials) {
			for _, t := range test {
				e.tally(&predicted, subject.repeat(t, rng))
			}
		}
	}
	return predicted
}
