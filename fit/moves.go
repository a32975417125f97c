package fit

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// This file has the points from which a search with a [Surrogate] climbs.

// freshStart returns the best of a few points that are drawn from far and wide. If tied, it has first climbed with the same
// values in every condition: conditions are usually alike, and a narrow optimum is far sooner met in fewer dimensions.
func (f *objective) freshStart(ctx context.Context, known []float64, tied bool, end finish, rng *rand.Rand) point {
	const draws, roughly = 3, 1
	if s := f.tied(); tied && len(s.axes) < len(f.axes) {
		g := s.objective(f.use)
		end.leastGain, end.unchecked = roughly, trusted
		p := g.climb(ctx, g.freshStart(ctx, s.place(f.fill(f.Start(), known)), false, end, rng), quadraticPenalty{}, end)
		return f.begin(ctx, f.place(s.fill(s.Start(), p.x)))
	}
	drawn := make([]point, draws)
	for i := range drawn {
		drawn[i] = f.land(ctx, f.begin(ctx, f.drawWidely(known, rng)))
	}
	return bestOf(drawn)
}

// hopAlongAxis returns a point that differs from a peak in one costly parameter. Of a few, near and far, it is the best that is not
// just the peak again. If blurred, they are drawn with [Surrogate.Blur].
func (f *objective) hopAlongAxis(ctx context.Context, from *peak, blurred bool, rng *rand.Rand) point {
	const draws, nearest, farthest = 3, 0.04, 1.5 // in typical ranges
	var costly []int
	for i, a := range f.axes {
		if a.Costly {
			costly = append(costly, i)
		}
	}
	if costly == nil {
		return from.point
	}
	k := costly[rng.IntN(len(costly))]
	best := point{x: from.x, logLikelihood: math.Inf(-1), approximation: from.approximation}
	for range draws {
		x, step := slices.Clone(from.x), nearest*math.Pow(farthest/nearest, rng.Float64())
		x[k] = f.axes[k].clamp(x[k] + math.Copysign(step, rng.Float64()-0.5))
		if blurred && f.Surrogate.Blur != nil {
			values := f.fill(f.Start(), x)
			f.Surrogate.Blur(values)
			x = f.place(values)
		}
		if p := f.begin(ctx, x); p.logLikelihood > best.logLikelihood && !from.explainsAs(f.termsAt(p), f.noise()) {
			best = p
		}
	}
	return f.land(ctx, best)
}

// hopAlongRidges returns a point whose costly parameters are a few standard errors from a peak, or about a typical range where that
// is less. Steps uphill stall on a ridge, since each gains less than the noise.
func (f *objective) hopAlongRidges(ctx context.Context, from *peak, rng *rand.Rand) point {
	const standardErrors = 3
	n := len(from.x)
	precision, step := mat.NewSymDense(n, nil), mat.NewVecDense(n, nil)
	precision.ScaleSym(1.0/(standardErrors*standardErrors), f.resume(from.point).hessian)
	for i := range n {
		precision.SetSym(i, i, precision.At(i, i)+1)
		step.SetVec(i, rng.NormFloat64())
	}
	var factors mat.Cholesky
	if !factors.Factorize(precision) || step.SolveVec(factors.RawU(), step) != nil {
		return from.point
	}
	x := slices.Clone(from.x)
	for i, a := range f.axes {
		if a.Costly {
			x[i] = a.clamp(x[i] + step.AtVec(i))
		}
	}
	return f.land(ctx, f.begin(ctx, x))
}

// walk follows a ridge of a peak as a profile does, over any shallow dips, until the log-likelihood has clearly fallen. It returns the best
// point that it met. Walks are numbered from 0, and go both ways along each costly parameter, the least certain first.
func (f *objective) walk(ctx context.Context, from *peak, number int) point {
	var directions [][]float64
	for _, a := range f.axes {
		directions = append(directions, f.weights(a.index, a.condition))
	}
	top := f.resume(from.point)
	uncertain := f.leastCertain(top, directions, number/2+1)
	if number/2 >= len(uncertain) {
		return top
	}
	weights := directions[uncertain[number/2]]
	floats.Scale(float64(2*(number%2)-1), weights)
	return f.begin(ctx, bestOf(f.profile(ctx, top, top, weights).visited).x)
}

// land returns a point with the parameters that are not costly roughly at their best. While those are far out, the
// steepest way up is to blur the model's predictions, and that leads away from every narrow optimum.
func (f *objective) land(ctx context.Context, p point) point {
	const tolerance = 0.5
	return f.settle(ctx, p, quadraticPenalty{}, tolerance)
}

// tied returns the space in which no parameter varies by condition, unless it is anchored.
func (s space) tied() space {
	m := s.Model
	m.Parameters = slices.Clone(m.Parameters)
	for i, p := range m.Parameters {
		m.Parameters[i].ByCondition = p.ByCondition && p.Anchored
	}
	return newSpace(m)
}

// drawWidely returns a random point. A costly parameter may lie anywhere, and often on a bound, as it does at many optima of a
// model that is not quite true. The others are typical, or as in a known point.
func (s space) drawWidely(known []float64, rng *rand.Rand) []float64 {
	const usual, onEachBound = 0.3, 0.15
	x, typical, anywhere := slices.Clone(known), s.draw(rng, 0), s.draw(rng, math.Inf(1))
	for i, a := range s.axes {
		switch u := rng.Float64(); {
		case !a.Costly && u < usual:
		case !a.Costly || u < usual:
			x[i] = typical[i]
		case u < 1-2*onEachBound:
			x[i] = anywhere[i]
		case u < 1-onEachBound:
			x[i] = a.low
		default:
			x[i] = a.high
		}
	}
	return x
}
