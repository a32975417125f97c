package scene

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene/dataset"
)

var somePath = []search.Point{{X: 40, Y: 30}, {X: 200, Y: 100}, {X: 300, Y: 40}, {X: 120, Y: 190}, {X: 176, Y: 80}}

func TestTermsAreAsTheManualDefinesThem(t *testing.T) {
	v := randomView(rand.New(rand.NewPCG(1, 1)))
	eye, before := somePath[3], somePath[2]
	apart := func(a, b search.Point) float64 { return math.Hypot(a.X-b.X, a.Y-b.Y) / Cell }
	far := func(p search.Point) float64 { return apart(p, eye) / (apart(p, eye) + 6) }
	angle := func(p search.Point) float64 { return math.Atan2(p.Y-eye.Y, p.X-eye.X) }
	trace := func(p search.Point, width float64) (sum float64) {
		for lag := range 3 {
			sum += math.Pow(0.8, float64(lag)) * math.Exp(-math.Pow(apart(p, somePath[2-lag])/width, 2)/2)
		}
		return sum
	}
	fixed := func(p search.Point, m mapID) float64 { return float64(v.maps.at(v.cell(p))[m]) }
	for name, literal := range map[string]func(p search.Point) float64{
		"length_3":           func(p search.Point) float64 { return max(0, 1-math.Abs(7*far(p)-3)) },
		"distance_late":      func(p search.Point) float64 { return far(p) * math.Log(4) },
		"distance_first":     func(search.Point) float64 { return 0 },
		"downward":           func(p search.Point) float64 { return math.Sin(angle(p)) },
		"cardinal_far":       func(p search.Point) float64 { return far(p) * math.Cos(4*angle(p)) },
		"momentum":           func(p search.Point) float64 { return -math.Cos(angle(p) - angle(before)) },
		"in_line":            func(p search.Point) float64 { return math.Cos(2 * (angle(p) - angle(before))) },
		"return_to_previous": func(p search.Point) float64 { return math.Exp(-math.Pow(apart(p, before), 2) / 2) },
		"return_to_visited":  func(p search.Point) float64 { return trace(p, 1) },
		"return_to_region":   func(p search.Point) float64 { return trace(p, 4) },
		"match_far_squared":  func(p search.Point) float64 { return fixed(p, mapMatch) * far(p) * far(p) },
		"match_when_close":   func(p search.Point) float64 { return fixed(p, mapMatch) * fixed(eye, mapNearMatch) },
		"readout_40":         func(p search.Point) float64 { return fixed(p, mapSalience+39) },
		"alike": func(p search.Point) float64 {
			var product, own, other float64
			for m := mapSalience; m < mapSalience+components; m++ {
				product, own, other = product+fixed(p, m)*fixed(eye, m), own+fixed(p, m)*fixed(p, m), other+fixed(eye, m)*fixed(eye, m)
			}
			return product / math.Sqrt(own*other)
		},
	} {
		o := Observer{weights: weighted(map[string]float64{name: 1.5}), gaze: new(gaze).enter(v)}
		o.Next(somePath[4], somePath[0]) // which must leave no trace
		got, total := o.Next(somePath[0], somePath[1:4]...), 0.0
		odds := func(cell int) float64 {
			return math.Exp(1.5 * literal(search.Point{X: v.centres().position(cell % v.columns), Y: v.centres().position(cell / v.columns)}))
		}
		for cell := range v.cells() {
			total += odds(cell)
		}
		for cell := range v.cells() {
			testassert.Near(t, name, got[cell/v.columns][cell%v.columns], odds(cell)/total, 1e-6)
		}
	}
}

func TestDerivativesMatchFiniteDifferences(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	data := observations{Dataset: &dataset.Dataset{Trials: []dataset.Trial{{Fixations: somePath}}}, views: []*view{randomView(rng)}}
	weights, use := make([]float64, len(terms)), []bool{true, true, false, true}
	for i := range weights {
		weights[i] = 0.3 * rng.NormFloat64()
	}
	likelihood, gradient := data.likelihood()
	got := [][]float64{make([]float64, len(terms))}
	gradient([][]float64{weights}, use, got)
	for i, term := range terms {
		const step = 0.01
		at := func(change float64) float64 {
			each := make([]float64, len(use))
			weights[i] += change
			likelihood([][]float64{weights}, use, each)
			weights[i] -= change
			return each[0] + each[1] + each[3]
		}
		testassert.Near(t, term.name, got[0][i], (at(step)-at(-step))/(2*step), 5e-4)
	}
}

func TestChoicesFollowTheProbabilities(t *testing.T) {
	const draws = 8000
	rng := rand.New(rand.NewPCG(3, 3))
	g, weights := new(gaze).enter(randomView(rng)), weighted(map[string]float64{"match": 3, "rightward": 1})
	g.begin(somePath[1])
	counts := make([]float64, g.view.cells())
	for range draws {
		p := g.choose(weights, rng)
		if !g.view.contains(p) {
			t.Fatalf("%v is off the picture", p)
		}
		counts[g.view.cell(p)]++
	}
	for cell, count := range counts {
		expected := draws * float64(g.p[cell])
		testassert.Near(t, "count", count, expected, 4.5*math.Sqrt(expected))
	}
}
