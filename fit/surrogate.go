package fit

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
)

// A Surrogate stands in for a likelihood that is too costly to differentiate, such as one that solves a decision problem.
// The optimiser maximises a cheap approximation within a trust region, checks the result against a new approximation made
// there, and so goes on. Only steps in the [Parameter.Costly] parameters need a new one.
type Surrogate struct {
	// At returns an approximation that is exact at the given values and, to first order, near them. It is a function that
	// makes likelihoods, as [Model.New] does, and several goroutines may call it.
	At func(ctx context.Context, values Values) func() Likelihood
	// Noise is the numerical error of the log-likelihood at those values, which differs from one approximation to the next.
	Noise float64
	// Climbs is the most further climbs that the search for the best optimum makes for each start. Where approximations are
	// cheap, it can be high.
	Climbs float64
	// Blur, if not nil, changes some values to ones nearby at which the likelihood's narrow peaks are broader, and so sooner met.
	Blur func(values Values)
	// Coarse, if not nil, is a cheaper and noisier one, which serves until a start has found its optimum.
	Coarse *Surrogate
}

// noise returns the numerical error of the log-likelihoods that the optimiser sees.
func (m Model) noise() float64 {
	if m.Surrogate == nil {
		return 0
	}
	return m.Surrogate.Noise
}

// An approximation is what a [Surrogate] made at one point.
type approximation struct {
	centre []float64
	new    func() Likelihood
}

func (s space) approximate(ctx context.Context, x []float64) *approximation {
	return &approximation{x, s.Surrogate.At(ctx, s.fill(s.Start(), x))}
}

// under returns the objective with an approximation as its likelihood, or the objective itself if that is nil.
func (f *objective) under(a *approximation) *objective {
	if a == nil {
		return f
	}
	local := f.space
	local.Surrogate, local.axes = nil, append([]axis(nil), f.axes...)
	local.New = func() (Likelihood, Gradient) { return a.new(), nil }
	return local.objective(f.use)
}

// within is under with each costly parameter kept within a radius of the centre.
func (f *objective) within(a *approximation, centre []float64, radius float64) *objective {
	local := f.under(a)
	for i := range local.axes {
		if axis := &local.axes[i]; axis.Costly {
			axis.low, axis.high = max(axis.low, centre[i]-radius), min(axis.high, centre[i]+radius)
		}
	}
	return local
}

// begin returns the point at x, from which to maximise. With a surrogate, its derivatives wait until they are needed.
func (f *objective) begin(ctx context.Context, x []float64) point {
	if f.Surrogate == nil {
		return f.point(x)
	}
	a := f.approximate(ctx, x)
	return point{x: x, logLikelihood: f.under(a).logLikelihood(x), approximation: a}
}

// maximiseFrom returns the optimum that is reached from x.
func (f *objective) maximiseFrom(ctx context.Context, x []float64) point {
	return f.maximise(ctx, f.begin(ctx, x))
}

// resume is begin for a point that was found on other data, or for another penalty.
func (f *objective) resume(p point) point {
	resumed := f.under(p.approximation).point(p.x)
	resumed.approximation = p.approximation
	return resumed
}

// costly reports whether weights·x involves a costly parameter.
func (s space) costly(weights []float64) bool {
	return s.costlyDistance(weights, make([]float64, len(weights))) > 0
}

// costlyDistance returns the largest difference between two points in a costly parameter.
func (s space) costlyDistance(x, y []float64) (distance float64) {
	for i, a := range s.axes {
		if a.Costly {
			distance = max(distance, math.Abs(x[i]-y[i]))
		}
	}
	return distance
}

// exact returns the objective at x by the model's own likelihood.
func (s space) exact(x []float64) float64 { return s.objective(s.all()).logLikelihood(x) }

// termsAt returns the terms of a point's log-likelihood.
func (f *objective) termsAt(p point) []float64 {
	terms := make([]float64, len(f.use))
	f.under(p.approximation).evaluate(p.x, terms)
	return terms
}

// profileLocally is profile on the optimum's own approximation, which is quick, and free of the noise between approximations.
// That is enough for a quantity that the costly parameters hardly move with.
func (f *objective) profileLocally(ctx context.Context, optimum point, weights []float64) (end endpoint, enough bool) {
	local := f.within(optimum.approximation, optimum.x, usualRadius)
	top := local.maximise(ctx, f.resume(optimum))
	end = local.profile(ctx, top, top, weights)
	enough = f.costlyDistance(end.visited[len(end.visited)-1].x, top.x) <= trusted
	shift := floats.Dot(weights, top.x) - floats.Dot(weights, optimum.x)
	return endpoint{distance: max(0, shift+end.distance)}, enough
}
