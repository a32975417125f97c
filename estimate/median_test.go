package estimate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTheMedianIsTheMiddleOfTheSortedValues(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for n := 1; n < 200; n++ {
		values := make([]float64, n)
		for i := range values {
			values[i] = float64(rng.IntN(1 + n%7*n)) // with ties, and at times nothing else
		}
		sorted, got := slices.Sorted(slices.Values(values)), Median(values)
		if want := (sorted[(n-1)/2] + sorted[n/2]) / 2; got.Mean != want || got.Low > want || got.High < want || math.IsNaN(got.Low) != (n < 6) {
			t.Errorf("the median of %v is %+v, want %g", values, got, want)
		}
	}
}

func TestTheIntervalOfAMedianHoldsTheTruth(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, example := range []struct {
		n           int
		correlation float64
	}{{12, 0}, {50, 0}, {400, 0.6}} {
		const samples = 1000
		held, values := 0, make([]float64, example.n)
		for range samples {
			z := rng.NormFloat64()
			for i := range values {
				z = example.correlation*z + math.Sqrt(1-example.correlation*example.correlation)*rng.NormFloat64()
				values[i] = math.Exp(z)
			}
			if e := Median(values); e.Low <= 1 && 1 <= e.High {
				held++
			}
		}
		if held < 930 || held > 990 {
			t.Errorf("%+v: %d of %d intervals hold the median", example, held, samples)
		}
	}
}
