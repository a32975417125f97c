// Package optimise finds the maximum of a log-likelihood in a box.
//
// [Problem.Maximise] is the local search. A [Method] is a global search, and [BasinHopping] is the one that package fit uses.
// Distances are in widths of each parameter's typical range.
package optimise

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A Method searches for the global maximum.
type Method interface {
	// Search returns local maxima, the best first. They depend on the seed, and not on the number of threads.
	Search(ctx context.Context, p Problem, seed uint64) ([]Point, error)
}

// An Objective is a smooth log-likelihood, less any penalty. Each is used by one goroutine.
type Objective interface {
	// LogLikelihood is minus infinity where the model breaks down.
	LogLikelihood(x []float64) float64
	// Terms returns the share of each piece of data in the log-likelihood.
	Terms(x []float64) []float64
	Gradient(x []float64) []float64
	// Information approximates the Hessian of the negative log-likelihood, and is positive semidefinite.
	Information(x []float64) *mat.SymDense
}

// An Axis is one free parameter.
type Axis struct {
	Min, Max float64
	Typical  float64 // where the typical range begins; it is 1 wide
	Costly   bool    // whether a [Surrogate] is only an approximation along it
	// Parameter is the same for axes that are likely to have like values, such as those of one parameter in several conditions.
	Parameter int
}

// Clamp returns the nearest place within the bounds.
func (a Axis) Clamp(x float64) float64 { return min(max(x, a.Min), a.Max) }

// A Problem is an objective and the box in which to maximise it.
type Problem struct {
	Axes []Axis
	// Start is the first place to try.
	Start []float64
	// Objective returns one that is used only within the given axes, and so needs no derivative along one whose Min is its Max.
	Objective func([]Axis) Objective
	// Surrogate, if not nil, is what is maximised. The objective then only ranks the best few maxima.
	Surrogate *Surrogate
	// Tolerance is the gain in log-likelihood that is not worth another step.
	Tolerance float64
	// Quadratic says that the objective is nearly so, and that convergence need not be checked against fresh information.
	Quadratic bool
	Penalty   Penalty
}

// A Penalty keeps Weights·x near a target. The penalised maximum is the exact one among the points that share its value of
// Weights·x, which is all that a profile needs. The zero value is no penalty.
type Penalty struct {
	Weights          []float64
	Target, Strength float64
}

func (t Penalty) residual(x []float64) float64 {
	if t.Weights == nil {
		return 0
	}
	return floats.Dot(t.Weights, x) - t.Target
}

// value returns what a local search maximises.
func (p Problem) value(at Point) float64 {
	residual := p.Penalty.residual(at.X)
	return at.LogLikelihood - p.Penalty.Strength*residual*residual/2
}

// A Point is a place with the objective there.
type Point struct {
	X             []float64
	LogLikelihood float64
	Hessian       *mat.SymDense // approximate, of the negative log-likelihood; nil until it is needed
	Converged     bool          // false if the search that ended here ran out of steps

	gradient      []float64
	approximation *approximation // that gave the above, if there is a surrogate
}

// Best returns the point with the highest log-likelihood.
func Best(points ...Point) Point { return slices.MinFunc(points, BestFirst) }

// BestFirst orders points by falling log-likelihood.
func BestFirst(a, b Point) int { return cmp.Compare(b.LogLikelihood, a.LogLikelihood) }

// With returns the problem with one objective for every use, whose memory then carries over. It serves one goroutine.
func (p Problem) With(f Objective) Problem {
	p.Objective = func([]Axis) Objective { return f }
	return p
}

// Evaluate returns the point at x. With a surrogate, it makes an approximation there.
func (p Problem) Evaluate(ctx context.Context, x []float64) Point {
	at := Point{X: x, Converged: true}
	if p.Surrogate != nil {
		at.approximation = p.approximate(ctx, x)
	}
	at.LogLikelihood = p.objectiveAt(at).LogLikelihood(x)
	return at
}

// Terms returns those of a point's log-likelihood.
func (p Problem) Terms(at Point) []float64 { return p.objectiveAt(at).Terms(at.X) }

func (p Problem) objectiveAt(at Point) Objective {
	if at.approximation != nil {
		return at.approximation.objective(p.Axes)
	}
	return p.Objective(p.Axes)
}

// Maximise returns the local maximum that a point of this problem leads to.
func (p Problem) Maximise(ctx context.Context, from Point) Point {
	return p.maximise(ctx, from, math.Inf(-1))
}

func (p Problem) maximise(ctx context.Context, from Point, rival float64) Point {
	switch {
	case len(from.X) == 0 || math.IsInf(from.LogLikelihood, -1):
		return from
	case p.Surrogate != nil:
		return p.maximiseSurrogate(ctx, from, rival)
	}
	return p.newton(ctx, p.Objective(p.Axes), from)
}

// MaximiseFrom returns the local maximum that is reached from x.
func (p Problem) MaximiseFrom(ctx context.Context, x []float64) Point {
	p = p.With(p.Objective(p.Axes))
	return p.Maximise(ctx, p.Evaluate(ctx, x))
}
