package optimise

import (
	"context"
	"math"
	"slices"

	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/internal/random"
)

// A Surrogate stands in for an objective that is too costly to differentiate.
type Surrogate struct {
	// At returns an approximation that is exact at x and, to first order along the costly axes, near it.
	At func(ctx context.Context, x []float64) func([]Axis) Objective
	// Noise is the numerical error of the log-likelihood at x, which differs from one approximation to the next.
	Noise float64
	// Coarse, if not nil, is a cheaper and noisier one.
	Coarse *Surrogate
}

// Distances along the costly axes.
const (
	Trusted     = 0.02 // within which an approximation gives the log-likelihood of a maximum, if not quite its place
	UsualRadius = 0.15 // over which it is taken to be of use until that is tested
)

// Noise returns the numerical error of the log-likelihoods that a search sees.
func (p Problem) Noise() float64 {
	if p.Surrogate == nil {
		return 0
	}
	return p.Surrogate.Noise
}

// Coarse returns the problem with its cheapest surrogate, and a tolerance to match.
func (p Problem) Coarse() Problem {
	if p.Surrogate != nil && p.Surrogate.Coarse != nil {
		p.Surrogate, p.Tolerance = p.Surrogate.Coarse, p.Tolerance*p.Surrogate.Coarse.Noise/p.Surrogate.Noise
	}
	return p
}

// An approximation is what a [Surrogate] made at one place.
type approximation struct {
	centre    []float64
	objective func([]Axis) Objective
}

func (p Problem) approximate(ctx context.Context, x []float64) *approximation {
	return &approximation{x, p.Surrogate.At(ctx, x)}
}

// Around returns the smooth problem of a location's approximation, with the costly axes kept within a radius of the location.
func (p Problem) Around(at Location, radius float64) Problem {
	return p.within(at.approximation, at.X, radius)
}

func (p Problem) within(a *approximation, centre []float64, radius float64) Problem {
	p.Axes, p.Objective, p.Surrogate = slices.Clone(p.Axes), a.objective, nil
	for i, axis := range p.Axes {
		if axis.Costly {
			p.Axes[i].Min, p.Axes[i].Max = axis.Clamp(centre[i]-radius), axis.Clamp(centre[i]+radius)
		}
	}
	return p
}

// CostlyDistance returns the largest difference between two places along a costly axis.
func (p Problem) CostlyDistance(x, y []float64) (distance float64) {
	for i, a := range p.Axes {
		if a.Costly {
			distance = max(distance, math.Abs(x[i]-y[i]))
		}
	}
	return distance
}

// maximiseSurrogate maximises an approximation within a trust region, checks the result against a new one made there, and so
// goes on (Alexandrov et al., 1998). Its tests of a step allow for the noise (Sun & Nocedal, 2023), so it does not stall on a
// chance dip. It takes up to so many steps on each approximation. The further it is below the best log-likelihood that is
// known, the less exactly it seeks its own maximum.
func (p Problem) maximiseSurrogate(ctx context.Context, at Location, best float64, steps int) Location {
	const (
		maxRadius, maxRounds, maxSetbacks = 0.6, 40, 3
		perShortfall, roughest            = 0.05, 3
	)
	noise, radius, unchecked, setbacks := p.Noise(), UsualRadius, 0.0, 0
	if p.Penalty.Weights != nil { // a profile needs only the log-likelihood
		unchecked = Trusted
	}
	minRadius := max(1.5*unchecked, Trusted/100)
	for round := 1; ; round++ {
		if at.gradient == nil {
			at = p.Differentiate(at)
		}
		tolerance := p.Tolerance + min(perShortfall*max(0, best-at.LogLikelihood), roughest)
		local := p.within(at.approximation, at.approximation.centre, radius)
		local.Tolerance = tolerance / 50
		proposed := local.newton(ctx, at, steps)
		length, promise := p.CostlyDistance(proposed.X, at.approximation.centre), p.value(proposed)-p.value(at)
		if proposed.Converged && (length <= unchecked || length <= 2*unchecked && length < radius && promise < 2*tolerance) {
			return proposed
		}
		if promise < tolerance || ctx.Err() != nil {
			at.Converged = true
			return at
		}

		next := p.Evaluate(ctx, proposed.X)
		optimism, allowed := proposed.LogLikelihood-next.LogLikelihood, math.Abs(proposed.LogLikelihood-at.LogLikelihood)+2*noise
		if optimism > 0.7*allowed {
			radius = max(length/2.5, minRadius)
		} else if optimism < 0.3*allowed {
			radius = min(max(radius, 2*length), maxRadius)
		}
		gain := p.value(next) - p.value(at)
		if gain > -noise {
			at = next
		}
		if gain < tolerance && gain > -noise {
			setbacks++
		}
		if setbacks == maxSetbacks || gain <= -noise && length <= minRadius*1.001 || round == maxRounds {
			at = p.maximiseCheap(ctx, at, tolerance/10)
			at.Converged = round < maxRounds
			return at
		}
	}
}

// maximiseCheap maximises along the axes that are not costly. It takes no derivatives along the others, so it returns none.
func (p Problem) maximiseCheap(ctx context.Context, at Location, tolerance float64) Location {
	local := p.Around(at, 0)
	local.Tolerance, at.gradient = tolerance, nil
	at = local.Maximise(ctx, at)
	at.gradient, at.Hessian = nil, nil
	return at
}

// Reevaluate returns a maximum, differentiated, under the median of several fresh approximations made close by. A search
// favours locations whose numerical error is upward, and intervals measured down from one would be too narrow.
func (p Problem) Reevaluate(ctx context.Context, at Location) (Location, error) {
	if p.Surrogate == nil {
		return at, nil
	}
	hessian, fresh := p.Differentiate(at).Hessian, make([]Location, 5)
	err := parallel.For(ctx, len(fresh), func(i int) error {
		x, rng := slices.Clone(at.X), random.New(0, "reevaluate", i)
		for k, a := range p.Axes {
			reach := min(Trusted/2, 1/math.Sqrt(max(0, hessian.At(k, k)))) // so near that only the noise differs
			x[k] = a.Clamp(x[k] + reach*(2*rng.Float64()-1))
		}
		fresh[i] = Location{X: at.X, approximation: p.approximate(ctx, x)}
		fresh[i].LogLikelihood = p.objectiveAt(fresh[i]).LogLikelihood(at.X)
		return nil
	})
	if err != nil {
		return at, err
	}
	slices.SortStableFunc(fresh, BestFirst)
	return p.Differentiate(fresh[len(fresh)/2]), nil
}
