package fit

import (
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit/optimise"
	"github.com/heed-models/heed/internal/parallel"
)

// intervalFall is the fall in log-likelihood at the ends of a 95% interval.
const intervalFall = estimate.Z * estimate.Z / 2

// An endpoint is one end of a profile-likelihood interval.
type endpoint struct {
	distance float64             // from the estimate, on the quantity's scale; NaN if a bound came first
	visited  []optimise.Location // during the search
	at       optimise.Location   // the farthest that is known inside the interval
}

// endpointTolerance returns how near, in standard errors, the search must come to the end of an interval.
func (s space) endpointTolerance() float64 { return min(max(0.05, s.noise()), 0.3) }

// rootDeviance returns how many standard errors below the optimum a point lies. Maximising stops when gains are lost
// in the noise, so the point falls short of its profile by about that, which is given back.
func (s space) rootDeviance(optimum, p optimise.Location) float64 {
	return math.Sqrt(2 * max(0, optimum.LogLikelihood-s.noise()-p.LogLikelihood))
}

// farthest returns the point, of those inside the interval, that is farthest from the optimum along weights.
func (s space) farthest(optimum optimise.Location, known []optimise.Location, weights []float64) (far optimise.Location, distance float64) {
	far = optimum
	for _, p := range known {
		if away := floats.Dot(weights, p.X) - floats.Dot(weights, optimum.X); away > distance && s.rootDeviance(optimum, p) < estimate.Z+s.endpointTolerance() {
			far, distance = p, away
		}
	}
	return far, distance
}

// profileAll returns the lower and upper end for each quantity in turn. On a rugged likelihood one profile may stop at a
// dip that another gets round, so an end is sought again whenever a point turns up beyond it. If one is better than the
// optimum, the work begins again from there.
func (s space) profileAll(ctx context.Context, quantities []quantity, found optimise.Location, known []optimise.Location) (optimise.Location, []endpoint, error) {
	const maxPasses = 6
	problem, optimum := s.problem(s.all()), found
	var directions [][]float64
	for _, q := range quantities {
		directions = append(directions, floats.ScaleTo(make([]float64, len(optimum.X)), -1, q.weights), q.weights)
	}
	// A ratio to a fixed parameter has the same profile as the other parameter.
	twin := func(i int) int {
		return slices.IndexFunc(directions, func(d []float64) bool { return slices.Equal(d, directions[i]) })
	}
	ends := make([]endpoint, len(directions))
	for pass, afresh := 1, true; ; pass++ {
		var err error
		if afresh {
			optimum, err = problem.Reevaluate(ctx, found)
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
			if best.LogLikelihood > optimum.LogLikelihood+s.distinctGain() && pass < maxPasses {
				break
			}
		}
		for i := range ends {
			ends[i].distance = ends[twin(i)].distance
			ends[i].at, _ = s.farthest(optimum, known, directions[i])
		}
		afresh = best.LogLikelihood > optimum.LogLikelihood+s.distinctGain()
		if err != nil || len(known) == before && !afresh || pass == maxPasses {
			found.Converged = found.Converged && best.LogLikelihood < optimum.LogLikelihood+agreement+3*s.noise()
			return found, ends, err
		}
		if afresh {
			found = problem.Maximise(ctx, best)
			known = append(known, found)
		}
	}
}

// seekEnd profiles along weights if it must start afresh, or if a known point lies beyond the last end that it found.
func (s space) seekEnd(ctx context.Context, optimum optimise.Location, known []optimise.Location, weights []float64, last endpoint, afresh bool) endpoint {
	from, beyond := s.farthest(optimum, known, weights)
	if floats.Norm(weights, 1) == 0 || !afresh && !(beyond > last.distance*(1+s.endpointTolerance())) {
		return endpoint{distance: last.distance}
	}
	if afresh && s.Surrogate == nil {
		from = optimum
	}
	f := s.objective(s.all())
	p := s.problem(f.use).With(f)
	p.Quadratic = f.analytic != nil // the Hessian of the optimum is good, and checking it again would be most of the work
	if s.Surrogate != nil && !s.costly(weights) {
		end, enough := s.profileLocally(ctx, p, optimum, weights)
		if enough && !(beyond > end.distance) {
			return end
		}
	}
	return s.profile(ctx, p, optimum, from, weights)
}

// waves returns the directions in the order in which they are profiled; those of one wave run side by side. With a surrogate,
// the least certain costly quantity goes first, since its ends lie near the ends of all that trade off against it.
func (s space) waves(optimum optimise.Location, directions [][]float64) [][]int {
	all := make([]int, len(directions))
	for i := range all {
		all[i] = i
	}
	first, widest := -1, 0.0
	for i := 0; s.Surrogate != nil && i < len(directions); i += 2 {
		if spread := standardError(optimum.Hessian, directions[i]) / floats.Norm(directions[i], 2); s.costly(directions[i]) && spread > widest {
			first, widest = i, spread
		}
	}
	if first < 0 {
		return [][]int{all}
	}
	return [][]int{{first, first + 1}, slices.Delete(all, first, first+2)}
}

// profile moves weights·x up from the optimum, maximising over everything else, until the log-likelihood has fallen as
// far as the 95% point of chi-squared allows. The root of twice the fall is nearly linear in the distance, so
// secants find that place in a few maximisations, each begun where the last one inside the interval ended, and the first
// at from.
func (s space) profile(ctx context.Context, problem optimise.Problem, optimum, from optimise.Location, weights []float64) endpoint {
	const maxIterations = 16
	problem.Tolerance = max(0.003, s.noise()/2)
	origin := floats.Dot(weights, optimum.X)
	room, stride := s.upperLimit(weights)-origin, floats.Norm(weights, 2)/2
	spread := min(standardError(optimum.Hessian, weights), stride/estimate.Z)
	result := endpoint{distance: math.NaN()}

	inside, insideZ := floats.Dot(weights, from.X)-origin, min(s.rootDeviance(optimum, from), estimate.Z)
	distance, outside, outsideZ := inside+(estimate.Z-insideZ)*spread, math.Inf(1), math.Inf(1)
	for iteration := range maxIterations {
		distance = min(distance, room)
		problem.Penalty = optimise.Penalty{Weights: weights, Target: origin + distance, Strength: 1e4 / (spread * spread)}
		p := problem.Maximise(ctx, from)
		result.visited = append(result.visited, p)
		z := s.rootDeviance(optimum, p)
		switch {
		case math.Abs(z-estimate.Z) < s.endpointTolerance() && distance < room:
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
		if outside-inside < outside*max(0.01, s.noise()/2) {
			break
		}
	}
	if !math.IsInf(outside, 1) {
		result.distance = outside
	}
	return result
}

// profileLocally is profile on the optimum's own approximation, which is quick, and free of the noise between approximations.
// That is enough for a quantity that the costly parameters hardly move with.
func (s space) profileLocally(ctx context.Context, problem optimise.Problem, optimum optimise.Location, weights []float64) (end endpoint, enough bool) {
	local := problem.Around(optimum, optimise.UsualRadius)
	s.Surrogate, s.box, local.Tolerance = nil, local.Axes, s.tolerance()
	best := local.Maximise(ctx, optimum)
	end = s.profile(ctx, local, best, best, weights)
	enough = problem.CostlyDistance(end.visited[len(end.visited)-1].X, best.X) <= optimise.Trusted
	shift := floats.Dot(weights, best.X) - floats.Dot(weights, optimum.X)
	return endpoint{distance: max(0, shift+end.distance)}, enough
}

// confirmBest returns the best of the points. One that seems to beat the optimum is credited only with the gain that the
// model's own likelihood finds for it.
func (s space) confirmBest(optimum optimise.Location, points []optimise.Location) optimise.Location {
	exact := func(p optimise.Location) float64 { return s.objective(s.all()).LogLikelihood(p.X) }
	exactAtOptimum := sync.OnceValue(func() float64 { return exact(optimum) })
	slices.SortStableFunc(points, optimise.BestFirst)
	for i := 0; s.Surrogate != nil && i < len(points) && points[i].LogLikelihood > optimum.LogLikelihood+s.distinctGain(); i++ {
		gain := exact(points[i]) - exactAtOptimum()
		if gain > s.distinctGain() {
			return points[i]
		}
		points[i].LogLikelihood = optimum.LogLikelihood + gain
	}
	return optimise.Best(points...)
}

// distinctGain returns the gain in log-likelihood that marks another optimum, and not a closer approach to the same one.
func (s space) distinctGain() float64 { return 0.05 + 3*s.noise() }

// standardError returns that of weights·x under a quadratic log-likelihood, and a large number if it is flat.
func standardError(hessian *mat.SymDense, weights []float64) float64 {
	variance := floats.Dot(weights, optimise.NewtonStep(weights, optimise.Ridged(hessian, 1e-2), nil))
	if !(variance > 0) {
		return math.Inf(1)
	}
	return math.Sqrt(variance)
}

// addInterval gives an estimate its interval, if the two ends were sought, and says whether it is identified.
func (s space) addInterval(e *Estimate, q quantity, optimum optimise.Location, ends []endpoint) {
	typical := s.typicalWidth(q)
	if ends == nil {
		e.Unidentified = 2*estimate.Z*standardError(optimum.Hessian, q.weights) > typical
		return
	}
	centre, below, above := q.scale.Forward(e.Value), ends[0].distance, ends[1].distance
	if s.meetsLimit(ends[0].at.X, q.weights, -1) {
		below = math.NaN()
	}
	if s.meetsLimit(ends[1].at.X, q.weights, 1) {
		above = math.NaN()
	}
	e.Low, e.High, e.Profiled = q.scale.Inverse(centre-below), q.scale.Inverse(centre+above), true

	origin := floats.Dot(q.weights, optimum.X)
	if math.IsNaN(below) {
		below = origin + s.upperLimit(floats.ScaleTo(make([]float64, len(optimum.X)), -1, q.weights))
	}
	if math.IsNaN(above) {
		above = s.upperLimit(q.weights) - origin
	}
	e.Unidentified = below+above > 0.999*typical
}
