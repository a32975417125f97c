package scene

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/search"
)

var somePath = []search.Point{{X: 40, Y: 30}, {X: 200, Y: 100}, {X: 300, Y: 40}, {X: 120, Y: 190}, {X: 176, Y: 80}}

func TestTermsAreAsDefined(t *testing.T) {
	v := randomView(rand.New(rand.NewPCG(1, 1)))
	eye, before := somePath[3], somePath[2]
	target := search.Point{X: v.places[0].at.X * Resolution, Y: v.places[0].at.Y * Resolution}
	apart := func(a, b search.Point) float64 { return math.Hypot(a.X-b.X, a.Y-b.Y) / Cell }
	far := func(p search.Point) float64 { return apart(p, eye) / (apart(p, eye) + 6) }
	angle := func(p search.Point) float64 { return math.Atan2(p.Y-eye.Y, p.X-eye.X) }
	trace := func(p search.Point, width float64) (sum float64) {
		for lag := range 3 {
			sum += math.Pow(0.8, float64(lag)) * math.Exp(-math.Pow(apart(p, somePath[2-lag])/width, 2)/2)
		}
		return sum
	}
	fixed := func(p search.Point, m mapID) float64 { return float64(v.maps.at(v.Cell(p))[m]) }
	for name, literal := range map[string]func(p search.Point) float64{
		"length_3":                     func(p search.Point) float64 { return max(0, 1-math.Abs(7*far(p)-3)) },
		"distance_late":                func(p search.Point) float64 { return far(p) * math.Log(4) },
		"distance_first":               func(search.Point) float64 { return 0 },
		"downward":                     func(p search.Point) float64 { return math.Sin(angle(p)) },
		"cardinal_far":                 func(p search.Point) float64 { return far(p) * math.Cos(4*angle(p)) },
		"momentum":                     func(p search.Point) float64 { return -math.Cos(angle(p) - angle(before)) },
		"in_line":                      func(p search.Point) float64 { return math.Cos(2 * (angle(p) - angle(before))) },
		"return_to_previous":           func(p search.Point) float64 { return math.Exp(-math.Pow(apart(p, before), 2) / 2) },
		"return_to_visited":            func(p search.Point) float64 { return trace(p, 1) },
		"return_to_region":             func(p search.Point) float64 { return trace(p, 4) },
		"likeliest_region_far_squared": func(p search.Point) float64 { return math.Exp(-math.Pow(apart(p, target)/6, 2)/2) * far(p) * far(p) },
		"resemblance_from_resemblance": func(p search.Point) float64 { return fixed(p, mapResemblancePooled) * fixed(eye, mapResemblancePooled) },
		"readout_40":                   func(p search.Point) float64 { return fixed(p, mapSalience+39) },
		"alike": func(p search.Point) float64 {
			var product, own, other float64
			for m := mapSalience; m < mapSalience+components; m++ {
				product, own, other = product+fixed(p, m)*fixed(eye, m), own+fixed(p, m)*fixed(p, m), other+fixed(eye, m)*fixed(eye, m)
			}
			return product / math.Sqrt(own*other)
		},
	} {
		p := dimSearcher(map[string]float64{name: 1.5}).Predictor(v)
		p.Next(somePath[4], somePath[0]) // which must leave no trace
		got, total := p.Next(somePath[:4]...), 0.0
		odds := func(cell int) float64 { return math.Exp(1.5 * literal(v.centres(1).point(cell))) }
		for cell := range v.Cells() {
			total += odds(cell)
		}
		for cell := range v.Cells() {
			testassert.Near(t, name, got[cell/v.Columns][cell%v.Columns], odds(cell)/total, 1e-6)
		}
	}
}

func TestDerivativesMatchFiniteDifferences(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	v, s := randomView(rng), dimSearcher(nil)
	for i := range s.Weights {
		s.Weights[i] = 0.3 * rng.NormFloat64()
	}
	got, each, p := make([]float64, len(terms)), make([]float64, len(terms)), s.Predictor(v)
	for cell := range p.Follow(somePath) {
		p.Differentiate(cell, each)
		floats.Add(got, each)
	}
	want := fd.Gradient(nil, func(weights []float64) (sum float64) {
		for cell, probabilities := range s.With(weights).Predictor(v).Follow(somePath) {
			sum += math.Log(float64(probabilities[cell]))
		}
		return sum
	}, s.Weights, &fd.Settings{Formula: fd.Central, Step: 0.01})
	for i, term := range terms {
		testassert.Near(t, term.name, got[i], want[i], 5e-4)
	}
}

// With no habits, a free searcher goes to each place as often as it believes the target to be there.
func TestTheEyeFollowsTheBelief(t *testing.T) {
	const draws = 8000
	rng := rand.New(rand.NewPCG(3, 3))
	g := dimSearcher(nil).Observer(randomView(rng)).gaze
	g.begin(search.Point{X: 5, Y: 3}, expected, rng)
	counts := make([]float64, len(g.p))
	for range draws {
		counts[g.choose(rng)]++
	}
	for i, count := range counts {
		want := draws * float64(g.belief.Where[i])
		testassert.Near(t, "count", count, want, 4*math.Sqrt(want))
	}
}
