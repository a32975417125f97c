package estimate_test

import (
	"math"
	"testing"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/testassert"
)

func TestComparisonsMatchTheirClosedForms(t *testing.T) {
	a, b := estimate.Normal(10, 3), estimate.Normal(4, 4)
	testassert.Near(t, "upper end of the difference", estimate.Difference(a, b).High, 6+5*estimate.Z, 1e-12)
	testassert.Near(t, "mean squared error", estimate.MeanSquaredError([]estimate.Estimate{a, b}, []float64{7, 5}), 5, 1e-12)
	// The ranks are 3.5, 1, 3.5, 2 against 4, 1, 3, 2.
	testassert.Near(t, "rank correlation", estimate.RankCorrelation([]float64{5, 1, 5, 3}, []float64{90, -2, 7, 0}), math.Sqrt(4.5/5), 1e-12)
}

func TestTheAverageOfFourEstimatesHasHalfTheirError(t *testing.T) {
	got := estimate.Average([]estimate.Estimate{estimate.Normal(1, 2), estimate.Normal(2, 2), estimate.Normal(3, 2), estimate.Normal(6, 2)})
	if want := estimate.Normal(3, 1); math.Abs(got.Low-want.Low)+math.Abs(got.Mean-want.Mean)+math.Abs(got.High-want.High) > 1e-12 {
		t.Errorf("got %v, want %v", got, want)
	}
}
