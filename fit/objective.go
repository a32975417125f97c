package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// An objective is the penalised log-likelihood of some of a model's data, as a function of the free parameters.
type objective struct {
	space
	likelihood Likelihood
	analytic   Gradient // nil if finite differences serve
	use        []bool

	values Values
	at     []float64   // the point that terms belongs to
	terms  []float64   // zero where unused
	scores [][]float64 // the derivative of each term along each axis
	scored []float64   // the point that scores belongs to
}

func (s space) objective(use []bool) *objective {
	f := &objective{space: s, use: use, values: s.Start(), terms: make([]float64, len(use))}
	f.likelihood, f.analytic = s.New()
	return f
}

func (f *objective) evaluate(x, terms []float64) {
	f.likelihood(f.fill(f.values, x), f.use, terms)
	zeroUnused(terms, f.use)
	if f.Dispersion > 1 {
		floats.Scale(1/f.Dispersion, terms)
	}
}

// LogLikelihood returns the log-likelihood at x less the priors' penalty, and minus infinity where the model breaks down.
func (f *objective) LogLikelihood(x []float64) float64 {
	if f.at == nil || !slices.Equal(x, f.at) {
		if f.scoredTerms != nil {
			f.score(x)
		} else {
			f.evaluate(x, f.terms)
		}
		f.at = append(f.at[:0], x...)
	}
	if sum := sumUsed(f.terms, f.use); sum < math.Inf(1) {
		return sum - f.penalty(x)
	}
	return math.Inf(-1)
}

// Terms returns the log-likelihood of each piece of data at x, and 0 for those that are not used.
func (f *objective) Terms(x []float64) []float64 {
	f.LogLikelihood(x)
	return slices.Clone(f.terms)
}

// restricted returns the objective of some of the data. Where the model has scores its terms stand alone, and what is known of
// them carries over.
func (f *objective) restricted(use []bool) *objective {
	part := f.objective(use)
	if f.Scores != nil {
		part.at, part.terms, part.scored = slices.Clone(f.at), zeroUnused(slices.Clone(f.terms), use), slices.Clone(f.scored)
		for _, score := range f.scores {
			part.scores = append(part.scores, zeroUnused(slices.Clone(score), use))
		}
	}
	return part
}

func zeroUnused(terms []float64, use []bool) []float64 {
	for i, used := range use {
		if !used {
			terms[i] = 0
		}
	}
	return terms
}

// score differentiates every term at x.
func (f *objective) score(x []float64) {
	if f.scored != nil && slices.Equal(x, f.scored) {
		return
	}
	for len(f.scores) < len(f.axes) {
		f.scores = append(f.scores, make([]float64, len(f.use)))
	}
	f.scored = append(f.scored[:0], x...)
	record := func(term, condition int, derivatives []float64) {
		for i := range f.axes {
			f.scores[i][term] = f.along(&f.axes[i], condition, derivatives)
		}
	}
	switch {
	case f.scoredTerms != nil:
		f.at = append(f.at[:0], x...)
		f.scoredTerms(f.fill(f.values, x), f.use, func(term, condition int, logLikelihood float64, derivatives []float64) {
			f.terms[term] = logLikelihood
			record(term, condition, derivatives)
		})
	case f.Scores != nil:
		f.Scores(f.fill(f.values, x), f.use, record)
	default:
		f.scoreByDifferences(x)
	}
}

// along turns derivatives with respect to one row of f.values into the derivative along an axis.
func (f *objective) along(a *axis, condition int, derivatives []float64) float64 {
	weight := a.knot.weights[condition]
	if weight == 0 {
		return 0
	}
	return weight * derivatives[a.index] * a.Scale.Derivative(f.values[condition][a.index]) * a.width
}

// scoreByDifferences takes a small step along each axis, staying inside the box.
func (f *objective) scoreByDifferences(x []float64) {
	f.LogLikelihood(x)
	moved := slices.Clone(x)
	for i, score := range f.scores {
		if f.box[i].Min == f.box[i].Max { // held
			clear(score)
			continue
		}
		step := 2e-7
		if x[i]+step > f.box[i].Max {
			step = -step
		}
		moved[i] += step
		f.evaluate(moved, score)
		moved[i] = x[i]
		floats.Sub(score, f.terms)
		floats.Scale(1/step, score)
		if sum := floats.Sum(score); math.IsNaN(sum) || math.IsInf(sum, 0) {
			clear(score)
		}
	}
}

// Gradient returns the gradient of the objective at x.
func (f *objective) Gradient(x []float64) []float64 {
	gradient := make([]float64, len(x))
	for _, prior := range f.priors {
		floats.AddScaled(gradient, -prior.residual(x), prior.weights)
	}
	if f.analytic == nil || f.Scores != nil && slices.Equal(x, f.scored) {
		f.score(x)
		for i, score := range f.scores {
			gradient[i] += sumUsed(score, f.use)
		}
		return gradient
	}
	byValue := f.Start()
	for _, row := range byValue {
		clear(row)
	}
	f.analytic(f.fill(f.values, x), f.use, byValue)
	for i := range f.axes {
		for c, row := range byValue {
			gradient[i] += f.along(&f.axes[i], c, row)
		}
	}
	return gradient
}

// Information estimates the Fisher information at x as the outer product of the terms' gradients (Berndt, Hall, Hall &
// Hausman, 1974). Unlike the Hessian it needs no second differences and is never indefinite.
func (f *objective) Information(x []float64) *mat.SymDense {
	f.score(x)
	information := mat.NewSymDense(len(x), nil)
	for i, a := range f.scores {
		for j, b := range f.scores[:i+1] {
			information.SetSym(i, j, max(1, f.Dispersion)*floats.Dot(a, b))
		}
	}
	for _, prior := range f.priors {
		if !prior.oneSided || prior.residual(x) > 0 {
			information.SymRankOne(information, 1, mat.NewVecDense(len(x), prior.weights))
		}
	}
	return information
}
