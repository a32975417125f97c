package fit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/fit/optimise"
	"github.com/heed-models/heed/input"
)

// Settings say how much work a fit does. The zero value gives point estimates from one start.
type Settings struct {
	// Starts is the number of starting points: the first is the parameters' own values, and the rest lie in and around their
	// typical ranges. For each, further local searches follow as long as distinct maxima turn up; see [optimise.BasinHopping].
	Starts    int
	Folds     int    // for the held-out score, which needs 2 or more, and as many groups
	Intervals bool   // whether to profile each free parameter and ratio
	Seed      uint64 // for the starts
}

// Validate returns an error if the starts or the folds are out of range.
func (s Settings) Validate() error {
	const most = 1000
	switch {
	case s.Starts < 0 || s.Starts > most:
		return input.Errorf("%v is %d; expected 1 to %d", input.Field("Settings.Starts"), s.Starts, most)
	case s.Folds < 0 || s.Folds == 1 || s.Folds > most:
		return input.Errorf("%v is %d; expected 2 to %d, or 0 for no held-out scores", input.Field("Settings.Folds"), s.Folds, most)
	}
	return nil
}

// An Estimate is the fitted value of a parameter or a ratio.
type Estimate struct {
	Name      string
	Condition string // empty if shared; under a formula, the levels of its factors, as in "drug=saline, genotype=ko"
	About     Description
	Scale     Scale
	Value     float64
	// Low and High end the 95% profile-likelihood interval. They are NaN for a fixed quantity, if intervals were not
	// asked for, and on a side where the data set no limit inside the bounds.
	Low, High float64

	Fixed    bool
	Profiled bool // an interval was sought, so an end that is NaN is open
	OnBound  bool // the value lies on a bound, and a better one may lie beyond
	// Unidentified means that the data leave as much open as the typical range spans, so that Value is not to be
	// quoted. The interval decides where there is one, and otherwise the information at the maximum.
	Unidentified bool
	// DependsOnStart means that another start fitted about as well with a clearly different value.
	DependsOnStart bool
}

// Point returns the value to quote, which is NaN if the data do not identify it.
func (e Estimate) Point() float64 {
	if e.Unidentified {
		return math.NaN()
	}
	return e.Value
}

// Flagged reports whether the value is unidentified or on a bound.
func (e Estimate) Flagged() bool { return e.Unidentified || e.OnBound }

// A Result is a fitted model.
type Result struct {
	Model     string
	About     string // as in [Model]
	Values    Values
	Estimates []Estimate  // the parameters, fixed ones included, and then the ratios
	Flat      []Direction // what the data cannot separate, flattest first

	LogLikelihood float64
	Observations  int
	Free          int  // the number of values estimated
	Converged     bool // false if the search ran out of steps while the log-likelihood was still rising
	Bounded       bool // the estimates are ranges from [Model.Bounding]
	Starts, Agree int  // Agree counts the starts that ended within 0.5 of the best log-likelihood

	// HeldOut has each group's log-likelihood under the fit that left its fold out. It is nil without folds.
	HeldOut []float64
	// HeldOutValues has the values fitted without each fold. Group g belongs to fold g mod len(HeldOutValues).
	HeldOutValues []Values

	// Evidence is what the data say about each free parameter and ratio, to be pooled over subjects. [Study.Fit] finds it for
	// its first model.
	Evidence []effects.Evidence
	// Derived has the quantities of [Model.Derivations], which [Study.Fit] finds likewise. One that follows from a single parameter
	// has that one's interval. For the rest, Low and High span the fits at the ends of their parameters' intervals.
	Derived []Estimate

	extremes []extreme
}

// agreement is the difference in log-likelihood within which two starts count as having reached the same optimum.
const agreement = 0.5

// AIC returns Akaike's information criterion. Lower is better.
func (r Result) AIC() float64 { return 2*float64(r.Free) - 2*r.LogLikelihood }

// BIC returns the Bayesian information criterion. Lower is better.
func (r Result) BIC() float64 {
	return float64(r.Free)*math.Log(float64(r.Observations)) - 2*r.LogLikelihood
}

// HeldOutLogLikelihood returns the held-out log-likelihood summed over folds, or NaN if there were none.
func (r Result) HeldOutLogLikelihood() float64 {
	if r.HeldOut == nil {
		return math.NaN()
	}
	return floats.Sum(r.HeldOut)
}

// Bits returns the held-out surprise at the average observation. An even choice among n things scores log2(n).
func (r Result) Bits() float64 { return -r.HeldOutLogLikelihood() / float64(r.Observations) / math.Ln2 }

// Estimate returns the named parameter or ratio as it holds in a condition.
func (r Result) Estimate(name, condition string) (Estimate, bool) {
	for _, e := range r.Estimates {
		if e.Name == name && (e.Condition == "" || e.Condition == condition) {
			return e, true
		}
	}
	return Estimate{}, false
}

// Identifies reports whether the data identify the named parameter or ratio in any condition.
func (r Result) Identifies(name string) bool {
	return slices.ContainsFunc(r.Estimates, func(e Estimate) bool { return e.Name == name && !e.Fixed && !e.Unidentified })
}

// Fit finds the values under which a model's data are most likely.
func Fit(ctx context.Context, m Model, settings Settings) (Result, error) {
	return With(ctx, settings.method(m), m, settings)
}

// With is [Fit] with an optimiser of the caller's choice.
func With(ctx context.Context, method optimise.Method, m Model, settings Settings) (Result, error) {
	if err := cmp.Or(settings.Validate(), m.validate()); err != nil {
		return Result{}, err
	}
	s := newSpace(m)
	f := s.objective(s.all())
	optima, err := f.search(ctx, method, settings.Seed)
	if err != nil {
		return Result{}, err
	}
	optimum := optima[0]
	if math.IsInf(optimum.LogLikelihood, -1) {
		return Result{}, input.Errorf("model %q gives these data no chance at any start; free a parameter that allows for lapses", m.Name)
	}
	var bounding []Model
	if m.Bounding != nil {
		bounding = m.Bounding(s.fill(s.Start(), optimum.X))
	}
	var ends []endpoint
	if settings.Intervals && m.Sandwich {
		ends = f.sandwich(optimum.X)
	} else if settings.Intervals && bounding == nil {
		optimum, ends, err = s.profileAll(ctx, s.quantities(), optimum, optima)
		if err != nil {
			return Result{}, err
		}
	}
	if m.Bounding != nil && bounding == nil { // a profile may have moved the optimum
		bounding = m.Bounding(s.fill(s.Start(), optimum.X))
	}
	result := f.describe(optimum, optima, ends)
	// If only a profile reached the optimum, the start that it set out from has the credit.
	result.Starts, result.Agree = len(optima), max(1, s.agreeing(optima, optimum))
	if bounding != nil {
		if err := result.bound(ctx, s, bounding, settings); err != nil {
			return Result{}, err
		}
	}
	if err := f.holdOut(ctx, s.distinct(optimum, optima), settings.Folds, &result); err != nil {
		return Result{}, err
	}
	return result, ctx.Err()
}

// describe reports an optimum, with the ends of its intervals if there are any.
func (f *objective) describe(optimum optimise.Location, optima []optimise.Location, ends []endpoint) Result {
	s := f.space
	r := Result{
		Model: s.Name, About: s.About, Values: s.fill(s.Start(), optimum.X),
		LogLikelihood: optimum.LogLikelihood + s.penalty(optimum.X), Observations: s.Observations, Free: len(s.axes), Converged: optimum.Converged,
	}
	if s.Surrogate != nil {
		r.LogLikelihood = s.LogLikelihood(r.Values)
	}
	r.extremes = s.extremes(ends)
	optimum = s.problem(f.use).With(f).Differentiate(optimum)
	if r.Free > 0 {
		r.Flat = s.flatDirections(optimum.Hessian)
	}
	for i, q := range s.quantities() {
		e := Estimate{
			Name: q.name, Condition: q.condition, About: q.about, Scale: q.scale, Value: q.of(r.Values),
			Low: math.NaN(), High: math.NaN(), Fixed: q.fixed(), OnBound: s.onBound(q, optimum.X),
		}
		if !e.Fixed {
			var both []endpoint
			if ends != nil {
				both = ends[2*i : 2*i+2]
			}
			s.addInterval(&e, q, optimum, both)
			e.DependsOnStart = dependsOnStart(q, optimum, optima)
		}
		r.Estimates = append(r.Estimates, e)
	}
	return r
}
