package fit

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/internal/random"
)

// Among the many noisy values of a [Surrogate] a few are far too high, and a search finds them. Intervals measured down from
// such a value would be too narrow. This file takes the luck out.

// withoutLuck returns the optimum under the middle one of several fresh approximations, made close by.
func (s space) withoutLuck(ctx context.Context, optimum point) (point, error) {
	if s.Surrogate == nil {
		return optimum, nil
	}
	optimum = s.objective(s.all()).resume(optimum)
	fresh := make([]point, 5)
	err := parallel.For(ctx, len(fresh), func(i int) error {
		x, rng := slices.Clone(optimum.x), random.New(0, "luck", i)
		for k, a := range s.axes {
			reach := min(trusted/2, 1/math.Sqrt(max(0, optimum.hessian.At(k, k)))) // so near that only the noise differs
			x[k] = a.clamp(x[k] + reach*(2*rng.Float64()-1))
		}
		a := s.approximate(ctx, x)
		fresh[i] = point{x: optimum.x, logLikelihood: s.objective(s.all()).under(a).logLikelihood(optimum.x), approximation: a}
		return nil
	})
	if err != nil {
		return optimum, err
	}
	slices.SortStableFunc(fresh, byLogLikelihood)
	return s.objective(s.all()).resume(fresh[len(fresh)/2]), nil
}

// confirmBest returns the best of the points. One that seems to beat the optimum is credited only with the gain that the
// model's own likelihood finds for it.
func (s space) confirmBest(optimum point, points []point) point {
	exactAtOptimum := sync.OnceValue(func() float64 { return s.exact(optimum.x) })
	slices.SortStableFunc(points, bestFirst)
	for i := 0; s.Surrogate != nil && i < len(points) && points[i].logLikelihood > optimum.logLikelihood+s.distinctGain(); i++ {
		gain := s.exact(points[i].x) - exactAtOptimum()
		if gain > s.distinctGain() {
			return points[i]
		}
		points[i].logLikelihood = optimum.logLikelihood + gain
	}
	return bestOf(points)
}
