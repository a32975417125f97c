// Package optimise finds the maximum of a log-likelihood in a box. Distances are in widths of each parameter's typical range.
//
// [Problem.Maximise] is the local search: Newton's method in a trust region. Some likelihoods are too costly to differentiate,
// because each value needs a decision problem solved. Those come with a [Surrogate], which is maximised near where it was made,
// and then made again.
//
// A [Method] is a global search, and package fit uses [BasinHopping]. That has three stages:
//
//  1. Local searches from the problem's start, and from random locations.
//  2. Further ones, each begun by a [Move] from the maxima so far. Two maxima count as one if they explain each piece of data
//     alike. The number of searches grows with the number of distinct maxima near the top, so a plain likelihood takes few.
//  3. With a surrogate, those stages use its coarse form. The leading maxima are then refined, and ranked by the objective itself.
//
// No search can promise the global maximum. The program in bench/optimiser measures how often this one finds the best that is
// known, with each move left out in turn, and against CMA-ES.
package optimise

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A Method searches for the global maximum.
type Method interface {
	// Search returns local maxima, the best first. They depend on the seed, and not on the number of threads.
	Search(ctx context.Context, p Problem, seed uint64) ([]Location, error)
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
	// Draw, if not nil, returns a random start with those axes drawn again whose likely values depend on each other.
	Draw func(x []float64, rng *rand.Rand) []float64
}

// A Penalty keeps Weights·x near a target. The penalised maximum is the exact one among the locations that share its value of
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
func (p Problem) value(at Location) float64 {
	residual := p.Penalty.residual(at.X)
	return at.LogLikelihood - p.Penalty.Strength*residual*residual/2
}

// A Location is a point in the box, with the objective there.
type Location struct {
	X             []float64
	LogLikelihood float64
	Hessian       *mat.SymDense // approximate, of the negative log-likelihood; nil until it is needed
	Converged     bool          // false if the search that ended here ran out of steps

	gradient      []float64
	approximation *approximation // that gave the above, if there is a surrogate
}

// movable reports whether there is anything to maximise, and a gradient to follow.
func (l Location) movable() bool { return len(l.X) > 0 && !math.IsInf(l.LogLikelihood, -1) }

// Best returns the location with the highest log-likelihood.
func Best(locations ...Location) Location { return slices.MinFunc(locations, BestFirst) }

// BestFirst orders locations by falling log-likelihood.
func BestFirst(a, b Location) int { return cmp.Compare(b.LogLikelihood, a.LogLikelihood) }

// With returns the problem with one objective for every use, whose memory then carries over. It serves one goroutine.
func (p Problem) With(f Objective) Problem {
	p.Objective = func([]Axis) Objective { return f }
	return p
}

// Evaluate returns the location at x. With a surrogate, it makes an approximation there.
func (p Problem) Evaluate(ctx context.Context, x []float64) Location {
	at := Location{X: x, Converged: true}
	if p.Surrogate != nil {
		at.approximation = p.approximate(ctx, x)
	}
	at.LogLikelihood = p.objectiveAt(at).LogLikelihood(x)
	return at
}

// Terms returns those of a location's log-likelihood.
func (p Problem) Terms(at Location) []float64 { return p.objectiveAt(at).Terms(at.X) }

func (p Problem) objectiveAt(at Location) Objective {
	if at.approximation != nil {
		return at.approximation.objective(p.Axes)
	}
	return p.Objective(p.Axes)
}

// Maximise returns the local maximum that a location of this problem leads to.
func (p Problem) Maximise(ctx context.Context, from Location) Location {
	switch {
	case !from.movable():
		return from
	case p.Surrogate != nil:
		return p.maximiseSurrogate(ctx, from, math.Inf(-1), maxSteps)
	}
	return p.newton(ctx, from, maxSteps)
}

// MaximiseFrom returns the local maximum that is reached from x.
func (p Problem) MaximiseFrom(ctx context.Context, x []float64) Location {
	p = p.With(p.Objective(p.Axes))
	return p.Maximise(ctx, p.Evaluate(ctx, x))
}
