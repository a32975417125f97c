package fit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/parallel"
)

// An endpoint is one end of a profile-likelihood interval.
type endpoint struct {
	distance float64 // from the estimate, on the quantity's scale; NaN if a bound came first
	visited  []point // during the search
}

// endpointTolerance returns how near, in standard errors, the search must come to the end of an interval.
func (s space) endpointTolerance() float64 { return min(max(0.05, s.noise()), 0.3) }

// rootDeviance returns how many standard errors below the optimum a point lies. Maximising stops when gains are lost
// in the noise, so the point falls short of its profile by about that, which is given back.
func (s space) rootDeviance(optimum, p point) float64 {
	return math.Sqrt(2 * max(0, optimum.logLikelihood-s.noise()-p.logLikelihood))
}

// farthest returns the point, of those inside the interval, that is farthest from the optimum along weights.
func (s space) farthest(optimum point, known []point, weights []float64) (far point, distance float64) {
	far = optimum
	for _, p := range known {
		if away := floats.Dot(weights, p.x) - floats.Dot(weights, optimum.x); away > distance && s.rootDeviance(optimum, p) < estimate.Z+s.endpointTolerance() {
			far, distance = p, away
		}
	}
	return far, distance
}

// profileAll returns the lower and upper end for each quantity in turn. On a rugged likelihood one profile may stop at a
// dip that another gets round, so an end is sought again whenever a point turns up beyond it. If one is better than the
// optimum, the work begins again from there.
func (s space) profileAll(ctx context.Context, found point, known []point) (point, []endpoint, error) {
	const maxPasses = 6
	optimum := found
	var directions [][]float64
	for _, q := range s.quantities() {
		directions = append(directions, floats.ScaleTo(make([]float64, len(optimum.x)), -1, q.weights), q.weights)
	}
	// A ratio to a fixed parameter has the same profile as the other parameter.
	twin := func(i int) int {
		return slices.IndexFunc(directions, func(d []float64) bool { return slices.Equal(d, directions[i]) })
	}
	ends := make([]endpoint, len(directions))
	for pass, afresh := 1, true; ; pass++ {
		var err error
		if afresh {
			optimum, err = s.withoutLuck(ctx, found)
			if err != nil {
				return found, nil, err
			}
		}
		before, best := len(known), optimum
		for _, wave := range s.waves(optimum, directions) {
			err = parallel.For(ctx, len(wave), func(i int) error {
				if k := wave[i]; twin(k) == k {
					ends[k] = s.seekEnd(ctx, optimum, known, directions[k], ends[k], afresh)
				}
				return nil
			})
			for _, i := range wave {
				known = append(slices.Clip(known), ends[i].visited...)
			}
			best = s.confirmBest(optimum, known)
			if best.logLikelihood > optimum.logLikelihood+s.distinctGain() && pass < maxPasses {
				break
			}
		}
		for i := range ends {
			ends[i].distance = ends[twin(i)].distance
		}
		afresh = best.logLikelihood > optimum.logLikelihood+s.distinctGain()
		if err != nil || len(known) == before && !afresh || pass == maxPasses {
			found.converged = found.converged && best.logLikelihood < optimum.logLikelihood+agreement+3*s.noise()
			return found, ends, err
		}
		if afresh {
			found = s.objective(s.all()).maximise(ctx, best)
			known = append(known, found)
		}
	}
}

// seekEnd profiles along weights if it must start afresh, or if a known point lies beyond the last end that it found.
func (s space) seekEnd(ctx context.Context, optimum point, known []point, weights []float64, last endpoint, afresh bool) endpoint {
	from, beyond := s.farthest(optimum, known, weights)
	if floats.Norm(weights, 1) == 0 || !afresh && !(beyond > last.distance*(1+s.endpointTolerance())) {
		return endpoint{distance: last.distance}
	}
	if afresh && s.Surrogate == nil {
		from = optimum
	}
	return s.objective(s.all()).profile(ctx, optimum, from, weights)
}

// waves returns the directions in the order in which they are profiled; those of one wave run side by side. With a surrogate,
// the least certain costly quantity goes first, since its ends lie near the ends of all that trade off against it.
func (s space) waves(optimum point, directions [][]float64) [][]int {
	all := make([]int, len(directions))
	for i := range all {
		all[i] = i
	}
	uncertain := s.leastCertain(optimum, directions, 1)
	if s.Surrogate == nil || uncertain == nil {
		return [][]int{all}
	}
	first := uncertain[0] - uncertain[0]%2
	return [][]int{{first, first + 1}, slices.Delete(all, first, first+2)}
}

// leastCertain returns the indices of up to so many costly directions, the one with the largest standard error first.
func (s space) leastCertain(at point, directions [][]float64, most int) (indices []int) {
	spreads := make([]float64, len(directions))
	for i, weights := range directions {
		if s.costly(weights) {
			indices, spreads[i] = append(indices, i), standardError(at.hessian, weights)/floats.Norm(weights, 2)
		}
	}
	slices.SortStableFunc(indices, func(i, j int) int { return cmp.Compare(spreads[j], spreads[i]) })
	return indices[:min(most, len(indices))]
}

// profile moves weights·x up from the optimum, maximising over everything else, until the log-likelihood has fallen as
// far as the 95% point of chi-squared allows. The root of twice the fall is nearly linear in the distance, so
// secants find that place in a few maximisations, each begun where the last one inside the interval ended, and the first
// at from.
func (f *objective) profile(ctx context.Context, optimum, from point, weights []float64) endpoint {
	if f.Surrogate != nil && !f.costly(weights) {
		end, enough := f.profileLocally(ctx, optimum, weights)
		if enough && !(floats.Dot(weights, from.x)-floats.Dot(weights, optimum.x) > end.distance) {
			return end
		}
	}
	const maxIterations = 16
	origin := floats.Dot(weights, optimum.x)
	room, stride := f.upperLimit(weights)-origin, floats.Norm(weights, 2)/2
	spread := min(standardError(optimum.hessian, weights), stride/estimate.Z)
	result := endpoint{distance: math.NaN()}

	inside, insideZ := floats.Dot(weights, from.x)-origin, min(f.rootDeviance(optimum, from), estimate.Z)
	distance, outside, outsideZ := inside+(estimate.Z-insideZ)*spread, math.Inf(1), math.Inf(1)
	for iteration := range maxIterations {
		distance = min(distance, room)
		p := f.maximisePenalised(ctx, from, quadraticPenalty{weights, origin + distance, 1e4 / (spread * spread)}, 0.003)
		result.visited = append(result.visited, p)
		z := f.rootDeviance(optimum, p)
		switch {
		case math.Abs(z-estimate.Z) < f.endpointTolerance() && distance < room:
			result.distance = max(inside, distance*estimate.Z/z)
			return result
		case z > estimate.Z:
			outside, outsideZ = distance, z
		case distance >= room:
			return result
		default:
			from, inside, insideZ = p, distance, z
		}
		if math.IsInf(outside, 1) {
			least := distance + spread*float64(iteration*iteration)/10 // or it would creep along a shelf just above the threshold
			distance = min(max(distance*min(estimate.Z/z*1.02, 4), least), distance+4*stride)
			continue
		}
		share := (estimate.Z - insideZ) / (outsideZ - insideZ)
		distance = inside + (outside-inside)*min(max(share, 0.15), 0.9)
		if outside-inside < outside*max(0.01, f.noise()/2) {
			break
		}
	}
	if !math.IsInf(outside, 1) {
		result.distance = outside
	}
	return result
}

// standardError returns that of weights·x under a quadratic log-likelihood, and a large number if it is flat.
func standardError(hessian *mat.SymDense, weights []float64) float64 {
	n := len(weights)
	ridged := mat.NewSymDense(n, nil)
	ridged.CopySym(hessian)
	for i := range n {
		ridged.SetSym(i, i, ridged.At(i, i)*(1+1e-10)+1e-2)
	}
	variance := floats.Dot(weights, newtonStep(weights, ridged, make([]bool, n)))
	if !(variance > 0) {
		return math.Inf(1)
	}
	return math.Sqrt(variance)
}

// addInterval gives an estimate its interval, if the two ends were sought, and says whether it is identified.
func (s space) addInterval(e *Estimate, q quantity, optimum point, ends []endpoint) {
	typical := floats.Norm(q.weights, math.Inf(1))
	if ends == nil {
		e.Unidentified = 2*estimate.Z*standardError(optimum.hessian, q.weights) > typical
		return
	}
	centre, below, above := q.scale.Forward(e.Value), ends[0].distance, ends[1].distance
	e.Low, e.High, e.Profiled = q.scale.Inverse(centre-below), q.scale.Inverse(centre+above), true

	origin := floats.Dot(q.weights, optimum.x)
	if math.IsNaN(below) {
		below = origin + s.upperLimit(floats.ScaleTo(make([]float64, len(optimum.x)), -1, q.weights))
	}
	if math.IsNaN(above) {
		above = s.upperLimit(q.weights) - origin
	}
	e.Unidentified = below+above > 0.999*typical
}
