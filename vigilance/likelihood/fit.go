package likelihood

import (
	"cmp"
	"context"
	"slices"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/vigilance/lab"
)

// Family returns a rule under a design, as package fit takes it.
func Family(rule Rule, design Design) fit.Family[[]lab.Trial] { return family{rule, design} }

type family struct {
	rule   Rule
	design Design
}

func (f family) Bind(trials []lab.Trial) (fit.Model, error) {
	m, err := New(f.rule, f.design, trials)
	if err != nil {
		return fit.Model{}, err
	}
	return m.Model, nil
}

func (f family) Simulator(schedule []lab.Trial, values fit.Values) (fit.Simulator[[]lab.Trial], error) {
	m, err := New(f.rule, f.design, schedule)
	if err != nil {
		return nil, err
	}
	return m.Simulator(values).Trials, nil
}

// A Fitting estimates the parameters of its design's model for each of some subjects.
type Fitting struct {
	Design   Design
	Rivals   bool   // whether to fit the rest of [Rules] too
	GLMHMM   GLMHMM // the one among them
	Added    []Rule // rivals of the caller's own, which come after those
	Settings fit.Settings
	// Effects name parameters of the design's model, and columns of Covariates. A formula frees a parameter that is held by
	// default. Each rival's counterpart to the parameter gets the same terms.
	Effects    fit.Effects
	Covariates lab.Covariates
	Progress   func(done, total int)
}

func (f Fitting) rules() []Rule {
	var rivals []Rule
	if f.Rivals {
		rivals = slices.DeleteFunc(Rules(), f.Design.reports)
	}
	if i := slices.Index(rivals, Rule(GLMHMM{})); i >= 0 {
		rivals[i] = f.GLMHMM
	}
	return slices.Concat([]Rule{f.Design.model()}, rivals, f.Added)
}

// withAskedTerms returns the fitting with the terms whose parameters have formulas.
func (f Fitting) withAskedTerms() Fitting {
	for _, formula := range f.Effects.Formulas {
		if optional(formula.Name) && !f.Design.names(formula.Name) {
			f.Design = f.Design.with(Term{Parameter: formula.Name})
		}
	}
	return f
}

func (f Fitting) study() fit.Study[[]lab.Trial] {
	study := fit.Study[[]lab.Trial]{Settings: f.Settings, Effects: f.Effects, Covariates: f.Covariates, Progress: f.Progress}
	for _, rule := range f.rules() {
		study.Families = append(study.Families, Family(rule, f.underFormulas()))
	}
	return study
}

// Fitted is the outcome of a [Fitting] for one subject.
type Fitted struct {
	Subject string
	Results []fit.Result // the design's model, and then its rivals

	// The rest are of the design's model. Under formulas, its trials and conditions are those of a [fit.Division].
	Model        *Model
	Values       fit.Values
	Explanations []Explanation // by trial

	trials   []lab.Trial // all the subject's
	division fit.Division[[]lab.Trial]
}

// Run fits the subjects, in parallel and each by itself.
func (f Fitting) Run(ctx context.Context, subjects []lab.Subject) ([]Fitted, error) {
	if err := f.checkFormulas(ctx, subjects); err != nil {
		return nil, err
	}
	f = f.withAskedTerms()
	cohort, err := f.study().Fit(ctx, dataOf(subjects...)...)
	if err != nil {
		return nil, err
	}
	fitted := make([]Fitted, len(subjects))
	return fitted, parallel.For(ctx, len(subjects), func(s int) error {
		m, divided, err := f.bind(subjects[s])
		if err != nil {
			return err
		}
		best := cohort[s].Models[0]
		fitted[s] = Fitted{subjects[s].Name, cohort[s].Models, m, best.Values, m.Explain(best.Values), subjects[s].Trials, divided}
		return nil
	})
}

// Cohort returns the subjects' results, to be compared and summed up.
func Cohort(subjects []Fitted) fit.Cohort {
	cohort := make(fit.Cohort, len(subjects))
	for s, f := range subjects {
		cohort[s] = fit.Fitted{Subject: f.Subject, Models: f.Results}
	}
	return cohort
}

// A Surprise is a trial that the fitted model finds unlikely.
type Surprise struct {
	Subject       string
	Trial         lab.Trial
	LogLikelihood float64
}

// LeastLikely returns up to count trials with the lowest log-likelihood, the lowest first.
func LeastLikely(subjects []Fitted, count int) (worst []Surprise) {
	for _, s := range subjects {
		for i, e := range s.Explanations {
			if len(worst) < count || count > 0 && e.LogLikelihood < worst[count-1].LogLikelihood {
				worst = append(worst, Surprise{s.Subject, s.Model.trials[i], e.LogLikelihood})
				slices.SortStableFunc(worst, func(a, b Surprise) int { return cmp.Compare(a.LogLikelihood, b.LogLikelihood) })
				worst = worst[:min(len(worst), count)]
			}
		}
	}
	return worst
}

// MeanAttention returns the chance of attending at each step, from the first, in the engaged trials of one of the [Fitted.Levels] that are
// still running. It ends where fewer than ten such trials, or one in twenty, are left.
func (f Fitted) MeanAttention(level string) (means []float64) {
	const fewestTrials = 10
	var sums, weights []float64
	for i, e := range f.Explanations {
		if f.Level(f.Model.trials[i].Condition) != level {
			continue
		}
		for step := 1; step <= e.Steps(); step++ {
			if step > len(sums) {
				sums, weights = append(sums, 0), append(weights, 0)
			}
			sums[step-1] += e.Attention(step)
			weights[step-1] += e.Engaged
		}
	}
	for i := 0; i < len(sums) && weights[i] >= max(fewestTrials, weights[0]/20); i++ {
		means = append(means, sums[i]/weights[i])
	}
	return means
}
