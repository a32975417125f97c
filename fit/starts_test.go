package fit

import (
	"math"
	"testing"

	"github.com/heed-models/heed/internal/testassert"
)

func TestHopsGoOnToBetterOptimaWhenNoTwoStartsAgree(t *testing.T) {
	// The mean nears that of the data in ripples: each whole number is a local optimum, and the best is at 0.
	ripples := func(v []float64) (float64, float64) { return 0.05*math.Abs(v[0]) + 1 - math.Cos(2*math.Pi*v[0]), 1 }
	start := location
	start.Value = 2
	m := normal(sample(3, 200, -1, 1), ripples, start)
	testassert.Near(t, "one start", mustFit(t, m, Settings{Starts: 1}).Values[0][0], 2, 0.1)
	hopped := 0
	for seed := range uint64(10) {
		r := mustFit(t, m, Settings{Starts: 2, Seed: seed})
		if r.Starts == 2 && r.Agree < 2 {
			t.Errorf("seed %d stopped at two starts that disagree", seed)
		}
		if r.Starts > 2 && math.Abs(r.Values[0][0]) < 0.1 {
			hopped++
		}
	}
	if hopped == 0 {
		t.Error("no seed's hops reached the best optimum")
	}
}

func TestAModelsOwnStartsAreTheOnlyOnes(t *testing.T) {
	m := normal(sample(9, 100, 2, 1), func(v []float64) (float64, float64) { return math.Abs(v[0]), 1 }, location)
	m.Starts = []Values{{{-1}}, {{-4}}}
	if r := mustFit(t, m, Settings{Starts: 8}); r.Starts != 2 || r.Agree != 2 || r.Values[0][0] > 0 {
		t.Errorf("%d of %d starts agree on %v, but both lie on the negative side", r.Agree, r.Starts, r.Values)
	}
}
