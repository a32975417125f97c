package optimise

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/internal/random"
)

// BasinHopping makes local searches from random starts and from hops off the maxima found so far (population basin hopping:
// Grosso, Locatelli & Schoen, 2007), until another is unlikely to find a new one near the top.
type BasinHopping struct {
	// Starts is the number of local searches before the first hop, of which the first is from the problem's own start. The
	// more there are, the more evidence it takes to stop.
	Starts int
	// Effort, times Starts, is the number of further searches that a new maximum is worth. With 0 it is enough that two have found the best.
	Effort float64
}

// Search returns the end of every local search, except those that came back to the maximum that they hopped from.
func (b BasinHopping) Search(ctx context.Context, p Problem, seed uint64) ([]Point, error) {
	const batch = 4 // searches
	coarse := p.Coarse()
	if p.Surrogate != nil {
		coarse.Tolerance = coarse.Noise() / 5
	}
	var found population
	for done := 0; done == 0 || !b.enough(found, done); {
		parents := make([]*maximum, max(1, b.Starts))
		if done > 0 {
			parents = make([]*maximum, batch)
			for i := 1; i < batch; i++ {
				parents[i] = found.nextParent()
			}
		}
		ends := make([]*maximum, len(parents))
		err := parallel.For(ctx, len(ends), func(i int) error {
			ends[i] = coarse.localSearch(ctx, found, parents[i], done+i, random.New(seed, "starts", done+i))
			return nil
		})
		if err != nil {
			return nil, err
		}
		for i, end := range ends {
			found.add(end, parents[i], coarse.Noise())
		}
		done += len(ends)
	}
	return p.refine(ctx, found)
}

// enough reports whether so many searches leave little chance that the next would find a new maximum near the top. That chance
// is the share of them that found one which no other did (Good, 1953).
func (b BasinHopping) enough(found population, searches int) bool {
	const patience = 4
	perStart := float64(searches) / float64(b.Starts)
	return b.Starts <= 1 || perStart >= patience*(1+b.Effort) || len(found[0].ends) > 1 && perStart >= b.Effort*(1+found.singletons())
}

// localSearch returns the maximum that is reached by a hop from a parent or, if that is nil, from a start.
func (p Problem) localSearch(ctx context.Context, found population, parent *maximum, number int, rng *rand.Rand) *maximum {
	p = p.With(p.Objective(p.Axes))
	best := Point{X: p.Start, LogLikelihood: math.Inf(-1)}
	if found != nil {
		best = found[0].Point
	}
	var from Point
	switch {
	case number == 0:
		from = p.Evaluate(ctx, p.Start)
	case parent == nil:
		from = p.randomStart(ctx, rng)
	default:
		from = p.prepare(ctx, p.hop(parent.Point, rng))
	}
	end := p.maximise(ctx, from, best.LogLikelihood)
	return &maximum{Point: end, terms: p.Terms(end), ends: []Point{end}}
}

// randomStart returns the best of a few random points, since one on a plateau has no gradient to follow.
func (p Problem) randomStart(ctx context.Context, rng *rand.Rand) Point {
	drawn := make([]Point, 3)
	if p.Surrogate == nil {
		drawn = make([]Point, 6)
	}
	for i := range drawn {
		drawn[i] = p.prepare(ctx, p.draw(rng))
	}
	return Best(drawn...)
}

// draw returns a random place in and around the typical ranges. More often than not, like axes have the same value.
func (p Problem) draw(rng *rand.Rand) []float64 {
	wide := rng.IntN(2) == 0
	x, tied := make([]float64, len(p.Axes)), rng.Float64() < 0.67
	for i, a := range p.Axes {
		switch {
		case tied && i > 0 && p.Axes[i-1].Parameter == a.Parameter:
			x[i] = x[i-1]
		case a.Costly || p.Surrogate == nil && wide:
			x[i] = a.Clamp(a.Typical + 0.5 + 1*rng.NormFloat64())
		default:
			x[i] = a.Clamp(a.Typical + 0.5 + 0.3*rng.NormFloat64())
		}
	}
	return x
}

// hop returns a place that differs from a maximum in one parameter, which is drawn afresh, or else by a few standard errors.
func (p Problem) hop(from Point, rng *rand.Rand) []float64 {
	const standardErrors = 3
	x := slices.Clone(from.X)
	axes := slices.DeleteFunc(slices.Clone(p.Axes), func(a Axis) bool { return p.Surrogate != nil && !a.Costly })
	if len(axes) == 0 {
		return x
	}
	if rng.IntN(2) == 0 {
		drawn, parameter := p.draw(rng), axes[rng.IntN(len(axes))].Parameter
		for i, a := range p.Axes {
			if a.Parameter == parameter {
				x[i] = drawn[i]
			}
		}
		return x
	}
	var factors mat.Cholesky
	step := mat.NewVecDense(len(x), nil)
	for i := range x {
		step.SetVec(i, standardErrors*rng.NormFloat64())
	}
	if !factors.Factorize(Ridged(p.Differentiate(from).Hessian, standardErrors*standardErrors)) || step.SolveVec(factors.RawU(), step) != nil {
		return x
	}
	for i, a := range p.Axes {
		if a.Costly || p.Surrogate == nil {
			x[i] = a.Clamp(x[i] + step.AtVec(i))
		}
	}
	return x
}

// prepare returns the point at x with the parameters that are not costly roughly at their best. While those are far out, the
// steepest way up is to blur the model's predictions, and that leads away from every narrow maximum.
func (p Problem) prepare(ctx context.Context, x []float64) Point {
	const tolerance = 0.5
	if p.Surrogate == nil {
		return p.Evaluate(ctx, x)
	}
	return p.maximiseCheap(ctx, p.Evaluate(ctx, x), tolerance)
}
