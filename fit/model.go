// Package fit estimates the parameters of any model by maximum likelihood, and says how far to trust them.
//
// A [Model] is named parameters and a log-likelihood of one subject's data. [Fit] maximises it from several starts, and on
// request adds profile-likelihood intervals and held-out scores. [Constraints] fix parameters or let them vary by condition.
//
// A [Family] makes such a model for any subject, and simulates data. A [Study] takes a family and its rivals from
// observations to a [Verdict]: [Study.Fit] fits them to a cohort, [Compare] says which is best, and [Study.Recover] checks on
// simulated data that the parameters and the winner can be found at all. [Predict] gives the bands of a predictive check,
// and [Assess] sums such checks up. [Effects] make the parameters of all a study's models follow formulas.
//
// A result depends on its model and settings alone, not on the number of threads or on what else is being fitted.
package fit

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/input"
)

// A Scale is the transformation under which a parameter is searched for. Choose the one that makes the
// log-likelihood most nearly quadratic.
type Scale = effects.Scale

// The scales.
const (
	Linear = effects.Identity
	Log    = effects.Log   // for positive quantities
	Logit  = effects.Logit // for probabilities
)

// A Range is the numbers from Low to High.
type Range struct{ Low, High float64 }

// A Description tells a reader what a quantity is. Any part may be empty.
type Description struct {
	Label   string // a few plain words, such as "accuracy when attending"
	Unit    string // such as "s" or "log odds"
	Meaning string // one sentence
}

// Share is the unit of a quantity that runs from 0 to 1, and that a sentence gives as a percentage.
const Share = "share"

// A Parameter is one quantity of a model.
type Parameter struct {
	Name  string
	Set   string  // if not empty, a name by which [Constraints] can refer to several parameters at once
	Value float64 // the first start, or the value if Fixed
	Scale Scale
	About Description

	// Bounds are never crossed. They must be finite on the parameter's scale: above 0 for Log, inside (0, 1) for Logit.
	Bounds Range
	// Typical holds the values that would surprise nobody. Further starts are drawn from it, and data that leave the
	// whole of it open count as not identifying the parameter. The zero value means Bounds.
	Typical Range
	// ZeroAllowed says that the model is sound with the parameter held at 0, though a Log scale cannot search down to it.
	ZeroAllowed bool

	Fixed       bool // not estimated
	ByCondition bool // estimated once for each of the model's conditions, not shared among them
	// Anchored keeps a parameter that varies by condition at its Value in the first, where it sets the scale of others.
	Anchored bool
	// Costly marks a parameter in which the model's [Surrogate] is only an approximation.
	Costly bool
}

// Described returns the parameter with a [Description].
func (p Parameter) Described(label, unit, meaning string) Parameter {
	p.About = Description{label, unit, meaning}
	return p
}

// A Ratio is a quotient of two parameters that gets an estimate and an interval of its own. Each of the two is
// either fixed or on the Log scale.
type Ratio struct {
	Name, Numerator, Denominator string
	About                        Description
}

// A Prior holds the sum of some parameters near 0, on their scales, by a normal distribution with the given standard
// deviation. It steadies parameters that the data say little about; a narrow one over several makes them sum to 0.
// Fixed parameters are left out of the sum. Estimates and intervals heed the priors, and log-likelihoods exclude them.
type Prior struct {
	Names     []string
	Deviation float64
}

// Values holds a value for every parameter, fixed ones included, as values[condition][parameter], both in the
// model's order. A model without conditions has one row.
type Values [][]float64

// A Row is the values of one condition, to be read by name.
type Row struct {
	Parameters []Parameter
	Values     []float64
}

// Lookup returns the value of a parameter, and whether the model has one of that name.
func (r Row) Lookup(name string) (float64, bool) {
	for i := range r.Parameters {
		if r.Parameters[i].Name == name {
			return r.Values[i], true
		}
	}
	return 0, false
}

// Get returns the value of a parameter. It panics if there is none of that name, which is a mistake in the model's code.
func (r Row) Get(name string) float64 {
	value, found := r.Lookup(name)
	if !found {
		panic("fit: no parameter is named " + name)
	}
	return value
}

// A Likelihood sets terms[i] to the natural log-likelihood of the i-th piece of data wherever use[i] is true. The
// other pieces must count as unseen, and their terms are ignored. It must be smooth in the values.
//
// Successive calls often differ in a single value, so it pays to remember the costly parts of a call.
type Likelihood func(values Values, use []bool, terms []float64)

// A Gradient adds to gradient[c][p] the derivative of the sum of the used terms with respect to values[c][p].
type Gradient func(values Values, use []bool, gradient Values)

// Scores is a [Gradient] term by term. It tells each, for every used term, the one row of values that the term depends
// on and its derivative with respect to each value there. It may be called from several goroutines at once.
type Scores func(values Values, use []bool, each func(term, condition int, derivatives []float64))

// A Model is a likelihood bound to the data of one subject.
type Model struct {
	Name       string
	About      string // one sentence that tells a reader what the model is
	Parameters []Parameter
	Conditions []string // may be empty
	Ratios     []Ratio
	Priors     []Prior
	Limits     []Limit
	// Derivations give [Result.Derived].
	Derivations []Derivation

	// Groups has an entry for each term of the log-likelihood: the number, from 0, of the block, session or display
	// that it belongs to. A group is held out whole, group g in fold g mod Folds, and standard errors treat groups as
	// independent. A term may pool several observations, but the search learns the information from the spread of
	// the terms, so there should be many more terms than parameters.
	Groups []int
	// Observations is the number of trials or fixations, for BIC.
	Observations int

	// New returns the likelihood and, if it is known, its gradient; with nil, finite differences serve. Each pair
	// is used by one goroutine, so it may keep working memory.
	New func() (Likelihood, Gradient)
	// Scores, if not nil, gives the information in one pass over the data, in place of one for each free parameter.
	Scores Scores
	// Saturated marks a rival whose conditions divide the data's own, and whose parameters are free in each. No formula adds to it.
	Saturated bool
	// Sandwich takes intervals from the scatter of the groups, in place of profiles. That suits a model whose
	// log-likelihood is nearly quadratic, and whose terms are not independent within a group. It costs one pass.
	Sandwich bool
	// Starts, if not nil, are the only starting points of the search.
	Starts []Values
	// Effort is that of [optimise.BasinHopping]. It can be high where a local search is cheap.
	Effort float64
	// Draw, if not nil, changes a random start. It suits parameters whose likely values depend on each other.
	Draw func(start Values, rng *rand.Rand)
	// Tolerance is the gain in log-likelihood that is not worth another step. The zero value means 0.0005.
	Tolerance float64
	// Surrogate, if not nil, is what the optimiser works with. New then gives only the log-likelihoods that are reported.
	Surrogate *Surrogate
	// Dispersion, if above 1, divides the log-likelihood, as in quasi-likelihood, and so widens the intervals.
	Dispersion float64
	// Bounding, if not nil, is shown the best values. Where the likelihood there cannot be trusted to pin the costly
	// parameters, it returns models with the same parameters and ratios, whose intervals together give ranges.
	Bounding func(best Values) []Model

	regression  *regression // nil unless the parameters follow formulas
	scoredTerms ScoredTerms // nil unless [Model.SetScoredTerms] was called
}

// ScoredTerms is [Scores] that tells each term's log-likelihood too.
type ScoredTerms func(values Values, use []bool, each func(term, condition int, logLikelihood float64, derivatives []float64))

// SetScoredTerms sets New and Scores, for a model that finds its terms and their derivatives together. A fit then makes one
// pass over the data for each point that it tries.
func (m *Model) SetScoredTerms(pass ScoredTerms) {
	scores := func(values Values, use []bool, each func(term, condition int, derivatives []float64)) {
		pass(values, use, func(term, condition int, _ float64, derivatives []float64) { each(term, condition, derivatives) })
	}
	likelihood := func(values Values, use []bool, terms []float64) {
		pass(values, use, func(term, _ int, logLikelihood float64, _ []float64) { terms[term] = logLikelihood })
	}
	m.scoredTerms, m.Scores, m.New = pass, scores, func() (Likelihood, Gradient) { return likelihood, nil }
}

// Start returns each parameter's Value, for every condition.
func (m Model) Start() Values {
	values := make(Values, max(1, len(m.Conditions)))
	for c := range values {
		for _, p := range m.Parameters {
			values[c] = append(values[c], p.Value)
		}
	}
	return values
}

// Row returns the values of one condition, to be read by name.
func (m Model) Row(values []float64) Row { return Row{m.Parameters, values} }

// Index returns the position of the named parameter, or -1.
func (m Model) Index(name string) int {
	return slices.IndexFunc(m.Parameters, func(p Parameter) bool { return p.Name == name })
}

// LogLikelihood returns the log-likelihood of all the data at the given values.
func (m Model) LogLikelihood(values Values) float64 {
	likelihood, _ := m.New()
	use, terms := m.all(), make([]float64, len(m.Groups))
	likelihood(values, use, terms)
	return sumUsed(terms, use)
}

func (m Model) all() []bool { return slices.Repeat([]bool{true}, len(m.Groups)) }

func (m Model) validate() error {
	if len(m.Groups) == 0 || slices.Min(m.Groups) < 0 || m.New == nil {
		return input.Errorf("model %q has nothing to fit: it needs a likelihood and at least one term, in groups numbered from 0", m.Name)
	}
	for _, p := range m.Parameters {
		low, high := p.Scale.Forward(p.Bounds.Low), p.Scale.Forward(p.Bounds.High)
		if math.IsNaN(p.Value) || !p.Fixed && !(low < high && !math.IsInf(high-low, 0)) {
			return input.Errorf("parameter %q of model %q needs a value, and bounds that are in order and finite on its scale", p.Name, m.Name)
		}
	}
	for _, p := range m.Priors {
		if !(p.Deviation > 0) || slices.ContainsFunc(p.Names, func(name string) bool { return m.Index(name) < 0 }) {
			return input.Errorf("the prior on %q of model %q needs parameters of those names, and a deviation above 0", p.Names, m.Name)
		}
	}
	for _, r := range m.Ratios {
		if err := m.validateQuotient("ratio", r.Name, r.Numerator, r.Denominator); err != nil {
			return err
		}
	}
	for _, l := range m.Limits {
		if err := m.validateQuotient("the limit on", l.Name, l.Name, l.Per); err != nil {
			return err
		}
	}
	return nil
}

func (m Model) validateQuotient(kind, name string, parts ...string) error {
	for _, part := range parts {
		if i := m.Index(part); i < 0 || !m.Parameters[i].Fixed && m.Parameters[i].Scale != Log {
			return input.Errorf("%s %q of model %q needs a parameter %q that is fixed or on the Log scale", kind, name, m.Name, part)
		}
	}
	return nil
}

func sumUsed(terms []float64, use []bool) (sum float64) {
	for i, term := range terms {
		if use[i] {
			sum += term
		}
	}
	return sum
}
