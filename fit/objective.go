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
	for i, used := range f.use {
		if !used {
			terms[i] = 0
		}
	}
	if f.Dispersion > 1 {
		floats.Scale(1/f.Dispersion, terms)
	}
}

// logLikelihood returns the log-likelihood at x less the priors' penalty, and minus infinity where the model breaks down.
func (f *objective) logLikelihood(x []float64) float64 {
	if f.at == nil || !slices.Equal(x, f.at) {
		f.evaluate(x, f.terms)
		f.at = append(f.at[:0], x...)
	}
	if sum := sumUsed(f.terms, f.use); sum < math.Inf(1) {
		return sum - f.penalty(x)
	}
	return math.Inf(-1)
}

// score differentiates every term at x.
func (f *objective) score(x []float64) {
	if slices.Equal(x, f.scored) {
		return
	}
	if f.scored == nil {
		for range f.axes {
			f.scores = append(f.scores, make([]float64, len(f.use)))
		}
	}
	f.scored = append(f.scored[:0], x...)
	if f.Scores == nil {
		f.scoreByDifferences(x)
		return
	}
	f.Scores(f.fill(f.values, x), f.use, func(term, condition int, derivatives []float64) {
		for i := range f.axes {
			f.scores[i][term] = f.along(&f.axes[i], condition, derivatives)
		}
	})
}

// along turns derivatives with respect to one row of f.values into the derivative along an axis.
func (f *objective) along(a *axis, condition int, derivatives []float64) float64 {
	if !a.serves(condition) {
		return 0
	}
	return derivatives[a.index] * a.Scale.Derivative(f.values[condition][a.index]) * a.width
}

// scoreByDifferences takes a small step along each axis, staying inside the box.
func (f *objective) scoreByDifferences(x []float64) {
	f.logLikelihood(x)
	moved := slices.Clone(x)
	for i, score := range f.scores {
		if f.axes[i].low == f.axes[i].high { // held
			clear(score)
			continue
		}
		step := 2e-7
		if x[i]+step > f.axes[i].high {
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

// gradient returns the gradient of the objective at x.
func (f *objective) gradient(x []float64) []float64 {
	gradient := make([]float64, len(x))
	for _, row := range f.priorRows {
		floats.AddScaled(gradient, -floats.Dot(row, x), row)
	}
	if f.analytic == nil {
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

// information estimates the Fisher information at x as the outer product of the terms' gradients (Berndt, Hall, Hall &
// Hausman, 1974). Unlike the Hessian it needs no second differences and is never indefinite.
func (f *objective) information(x []float64) *mat.SymDense {
	f.score(x)
	information := mat.NewSymDense(len(x), nil)
	for i, a := range f.scores {
		for j, b := range f.scores[:i+1] {
			information.SetSym(i, j, max(1, f.Dispersion)*floats.Dot(a, b))
		}
	}
	for _, row := range f.priorRows {
		information.SymRankOne(information, 1, mat.NewVecDense(len(x), row))
	}
	return information
}
