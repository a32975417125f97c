package numeric

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestTheMedianIsTheMiddleOfTheSortedValues(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for n := 1; n < 200; n++ {
		values := make([]float64, n)
		for i := range values {
			values[i] = float64(rng.IntN(1 + n%7*n)) // with ties, and at times nothing else
		}
		sorted := slices.Sorted(slices.Values(values))
		if got, want := Median(values), (sorted[(n-1)/2]+sorted[n/2])/2; got != want {
			t.Errorf("the median of %v is %g, want %g", sorted, got, want)
		}
	}
	if got := Median(nil); !math.IsNaN(got) {
		t.Errorf("the median of nothing is %g", got)
	}
}

func TestSoftmaxGivesTheOddsThatTheValuesStandFor(t *testing.T) {
	for least, want := range map[float64][]float64{0: {0.75, 0.25, 0, 0}, 1.0 / 3: {3.0 / 6, 1.0 / 6, 1.0 / 6, 1.0 / 6}} {
		values := []float64{5000 + 2*math.Log(3), 5000, 4900, math.Inf(-1)}
		Softmax(values, 2, 30, least)
		if !floats.EqualApprox(values, want, 1e-12) {
			t.Errorf("with least odds of %g, got %v, want %v", least, values, want)
		}
	}
}
