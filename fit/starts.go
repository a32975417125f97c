package fit

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/internal/random"
)

// multistart returns the optimum that each start reached. If no two agree there may be many, so basin hopping goes on
// from the best two. A model with a [Surrogate] has a search of its own.
func (s space) multistart(ctx context.Context, settings Settings) ([]point, error) {
	if s.Surrogate != nil {
		return s.search(ctx, settings)
	}
	optima := make([]point, cmp.Or(len(s.Starts), max(1, settings.Starts)))
	err := parallel.For(ctx, len(optima), func(i int) error {
		f, x := s.objective(s.all()), s.given(i)
		if i >= max(1, len(s.Starts)) {
			// Every other start may lie outside the typical ranges, as real subjects do.
			x = f.randomStart(random.New(settings.Seed, "starts", i), float64(1-i%2))
		}
		optima[i] = f.maximiseFrom(ctx, x)
		return nil
	})
	if err != nil || len(optima) == 1 || s.Starts != nil || s.agreeing(optima, bestOf(optima)) > 1 {
		return optima, err
	}
	slices.SortStableFunc(optima, byLogLikelihood)
	best := optima[len(optima)-2:]
	return optima, parallel.For(ctx, len(best), func(i int) error {
		best[i] = s.objective(s.all()).basinHop(ctx, best[i], random.New(settings.Seed, "hops", i))
		return nil
	})
}

// given returns one of the model's own starts or, if it has too few, the parameters' own values.
func (s space) given(i int) []float64 {
	if i < len(s.Starts) {
		return s.place(s.Starts[i])
	}
	return s.place(s.Start())
}

// intervalFall is the fall in log-likelihood at the ends of a 95% interval.
const intervalFall = estimate.Z * estimate.Z / 2

// dependsOnStart reports whether a start that fits about as well as the best gives a quantity a clearly different value:
// one that the best fit's own standard error would rule out, and more than a tenth of the typical range away.
func dependsOnStart(q quantity, best point, optima []point) bool {
	clearly := max(estimate.Z*standardError(best.hessian, q.weights), floats.Norm(q.weights, math.Inf(1))/10)
	return slices.ContainsFunc(optima, func(p point) bool {
		return p.logLikelihood > best.logLikelihood-intervalFall && math.Abs(floats.Dot(q.weights, p.x)-floats.Dot(q.weights, best.x)) > clearly
	})
}

// randomStart returns a random start. It is the best of a few draws, since one that lands on a plateau has no gradient to follow.
func (f *objective) randomStart(rng *rand.Rand, beyond float64) []float64 {
	const draws = 6
	x, best := f.place(f.Start()), math.Inf(-1)
	for range draws {
		drawn := f.draw(rng, beyond)
		if logLikelihood := f.logLikelihood(drawn); logLikelihood > best {
			x, best = drawn, logLikelihood
		}
	}
	return x
}

// basinHop maximises from random points near an optimum, and moves to any better one that it finds, until several tries running have
// failed (monotonic basin hopping: Leary, 2000).
func (f *objective) basinHop(ctx context.Context, optimum point, rng *rand.Rand) point {
	const (
		radius            = 0.15 // in typical ranges
		patience, maxHops = 4, 12
	)
	for hops, failed := 0, 0; hops < maxHops && failed < patience; hops++ {
		x := f.near(optimum.x, radius, rng)
		failed++
		if p := f.maximiseFrom(ctx, x); p.logLikelihood > optimum.logLikelihood+f.distinctGain() {
			optimum, failed = p, 0
		}
	}
	return optimum
}

// near returns a random point within a radius of x.
func (s space) near(x []float64, radius float64, rng *rand.Rand) []float64 {
	moved := make([]float64, len(x))
	for i, a := range s.axes {
		moved[i] = a.clamp(x[i] + radius*(2*rng.Float64()-1))
	}
	return moved
}

// distinctGain returns the gain in log-likelihood that marks another optimum, and not a closer approach to the same one.
func (s space) distinctGain() float64 { return 0.05 + 3*s.noise() }

func byLogLikelihood(a, b point) int { return cmp.Compare(a.logLikelihood, b.logLikelihood) }

func bestFirst(a, b point) int { return byLogLikelihood(b, a) }

func bestOf(points []point) point { return slices.MaxFunc(points, byLogLikelihood) }

// agreeing counts the optima that are as good as the best.
func (s space) agreeing(optima []point, best point) (count int) {
	for _, p := range optima {
		if p.logLikelihood > best.logLikelihood-agreement-s.noise() {
			count++
		}
	}
	return count
}
