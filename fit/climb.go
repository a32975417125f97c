package fit

import (
	"context"
	"math"
)

// Distances in the costly parameters, in typical ranges.
const (
	trusted     = 0.02 // within which an approximation tells the height of an optimum, if not quite its place
	usualRadius = 0.15 // over which it is taken to be of use until that is tested
)

// A finish says when a climb may end.
type finish struct {
	leastGain float64 // that a step must promise
	unchecked float64 // the length of a last step that needs no new approximation
	rival     float64 // the log-likelihood of the best optimum known; one that is far below it need not be pinned down
}

// worthwhile returns the gain that a step from some log-likelihood must promise.
func (e finish) worthwhile(logLikelihood float64) float64 {
	const perShortfall, most = 0.05, 3
	return e.leastGain + min(perShortfall*max(0, e.rival-logLikelihood), most)
}

// climb is maximisePenalised for a model with a [Surrogate]. Its tests of a step allow for the noise (Sun & Nocedal, 2023), so
// it neither stalls on a chance dip nor stays on a chance peak.
func (f *objective) climb(ctx context.Context, p point, penalty quadraticPenalty, end finish) point {
	const (
		mostRadius   = 0.6
		maxRounds    = 40
		maxSetbacks  = 3
		innerPerGain = 0.02 // the tolerance within an approximation, as a share of the least gain that is worth a new one
	)
	if math.IsInf(p.logLikelihood, -1) {
		return p
	}
	noise, radius, leastRadius, setbacks := f.noise(), usualRadius, max(1.5*end.unchecked, trusted/20), 0
	value := func(p point) float64 { return p.logLikelihood - penalty.at(p.x) }
	for range maxRounds {
		if p.hessian == nil {
			p = f.resume(p)
		}
		a, leastGain := p.approximation, end.worthwhile(p.logLikelihood)
		proposed := f.within(a, a.centre, radius).maximisePenalised(ctx, p, penalty, innerPerGain*leastGain)
		proposed.approximation = a
		length, promise := f.costlyDistance(proposed.x, a.centre), value(proposed)-value(p)
		if length <= end.unchecked || length <= 2*end.unchecked && length < radius && promise < 2*leastGain {
			return proposed
		}
		p.converged = true
		if promise < leastGain || ctx.Err() != nil {
			return p
		}

		next := f.begin(ctx, proposed.x)
		optimism, allowed := proposed.logLikelihood-next.logLikelihood, math.Abs(proposed.logLikelihood-p.logLikelihood)+2*noise
		if optimism > 0.7*allowed {
			radius = max(length/2.5, leastRadius)
		} else if optimism < 0.3*allowed {
			radius = min(max(radius, 2*length), mostRadius)
		}
		gain := value(next) - value(p)
		if gain > -noise {
			p = next
		}
		if gain < leastGain && gain > -noise {
			setbacks++
		}
		if setbacks == maxSetbacks || gain <= -noise && length <= leastRadius*1.001 {
			return f.settle(ctx, p, penalty, leastGain/10)
		}
	}
	p = f.settle(ctx, p, penalty, end.leastGain/10)
	p.converged = false
	return p
}

// settle maximises from p over the parameters that are not costly. It takes no derivatives along the others, so it returns none.
func (f *objective) settle(ctx context.Context, p point, penalty quadraticPenalty, tolerance float64) point {
	local := f.within(p.approximation, p.x, 0)
	settled := local.maximisePenalised(ctx, local.point(p.x), penalty, tolerance)
	return point{x: settled.x, logLikelihood: settled.logLikelihood, converged: settled.converged, approximation: p.approximation}
}
