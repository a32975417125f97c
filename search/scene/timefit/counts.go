package timefit

import (
	"math"
	"sync"

	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene"
)

// A searcher's sensitivity and costs vary from trial to trial, normally on a log scale. Searches are simulated only in the cells
// about the knots of a fixed grid, evenly within each, and mixed with the weights of a cubic B-spline. That is all but a normal
// distribution, with a variance of 5/12 of the squared spacing. It is smooth in the parameters, and one grid serves every subject.

// A knot is an index along each of the grid's axes: sensitivity, the cost of a false positive, and that of a false negative.
type knot [3]int

var spacings = [len(knot{})]float64{math.Sqrt(2.4) * scene.SensitivityVariation, math.Sqrt(2.4) * scene.CostVariation, math.Sqrt(2.4) * scene.CostVariation}

func (k knot) value(axis int) float64 { return math.Exp(float64(k[axis]) * spacings[axis]) }

// A course is one simulated search, followed beyond where any searcher would stop.
type course struct {
	within [len(knot{})]float64 // the factor on each of its knot's values
	doubts []scene.Doubt        // after each fixation
}

// spline returns the first of the four knots about a value on an axis, and their weights.
func spline(axis int, value float64) (first int, weights [4]float64) {
	u := math.Log(value) / spacings[axis]
	f := u - math.Floor(u)
	g := 1 - f
	return int(math.Floor(u)) - 1, [4]float64{g * g * g / 6, (4 - 3*f*f*(1+g)) / 6, (4 - 3*g*g*(1+f)) / 6, f * f * f / 6}
}

// A sample is simulated searches for one stimulus. Each part is made when it is first wanted. It is safe for concurrent use.
type sample struct {
	searcher *scene.Searcher
	scenes   []shown
	searches int
	seed     uint64

	courses sync.Map // by sensitivity
	endings sync.Map // by knot
}

// A shown is a display, as the searcher sees it.
type shown struct {
	name  string
	view  *scene.View
	start search.Point
}

func remember[K comparable, V any](m *sync.Map, key K, compute func() V) V {
	once, known := m.Load(key)
	if !known {
		once, _ = m.LoadOrStore(key, sync.OnceValue(compute))
	}
	return once.(func() V)() //nolint:forcetypeassert // nothing else is stored
}

// ending returns how the searches of a searcher with a sensitivity and two costs end.
func (s *sample) ending(values []float64) (e ending) {
	var first knot
	var weights [len(first)][4]float64
	for axis, value := range values {
		first[axis], weights[axis] = spline(axis, value)
	}
	for corner := range 4 * 4 * 4 {
		a, b, c := corner/16, corner/4%4, corner%4
		k, weight := knot{first[0] + a, first[1] + b, first[2] + c}, weights[0][a]*weights[1][b]*weights[2][c]
		for n, chances := range remember(&s.endings, k, func() [][2]float64 { return s.decide(k) }) {
			if n == len(e.chances) {
				e.chances = append(e.chances, [2]float64{})
			}
			e.chances[n][0] += weight * chances[0]
			e.chances[n][1] += weight * chances[1]
		}
	}
	return e
}

// decide stops each search by the costs of a knot.
func (s *sample) decide(k knot) (chances [][2]float64) {
	falsePositive, falseNegative := k.value(1), k.value(2)
	for _, c := range remember(&s.courses, k[0], func() []course { return s.look(k.value(0)) }) {
		costs := search.Costs{FalsePositive: falsePositive * c.within[1], FalseNegative: falseNegative * c.within[2], Time: 1}
		for n, doubt := range c.doubts {
			if n == len(chances) {
				chances = append(chances, [2]float64{})
			}
			if present, stop := doubt.Decide(costs, n+1); stop || n+1 == len(c.doubts) {
				chances[n][keyOf(present)] += 1 / float64(s.searches)
				break
			}
		}
	}
	return chances
}

// look follows each search until even the most careful searcher would stop. Where the eye goes does not depend on the costs.
func (s *sample) look(sensitivity float64) (courses []course) {
	beyond, task := math.Exp(2.5*spacings[1]), scene.DefaultTask()
	careful := search.Costs{FalsePositive: beyond * falsePositiveCost.Bounds.High, FalseNegative: beyond * falseNegativeCost.Bounds.High, Time: 1}
	for i, d := range s.scenes {
		observer := s.searcher.Observer(d.view)
		for n := i; n < s.searches; n += len(s.scenes) {
			var c course
			rng := random.New(s.seed, "sample of "+d.name, n) // the same at every sensitivity, so that its luck favours none
			for axis, spacing := range spacings {
				c.within[axis] = math.Exp((rng.Float64() - 0.5) * spacing)
			}
			for _, belief := range observer.Look(scene.State{Prior: task.Prior, Sensitivity: sensitivity * c.within[0]}, d.start, rng) {
				c.doubts = append(c.doubts, belief.Doubt())
				if _, stop := belief.Doubt().Decide(careful, len(c.doubts)); stop || len(c.doubts) == task.GiveUpAfter {
					break
				}
			}
			courses = append(courses, c)
		}
	}
	return courses
}
