package scanpath_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scanpath"
)

// Where lapses can explain every return, any strong inhibition fits as well as any other.
func TestInhibitionIsRecoveredOrGetsNoEstimate(t *testing.T) {
	const sets = 40
	e, gaze := grid(6, 300), search.Gaze{Guidance: 1, Inhibition: 3, Stay: -2, Distance: 2, Lapse: 0.05}
	subjects := []scanpath.Subject{simulate(e, "s", gaze, 6, 1)}
	results := testassert.Must(e.Fit(t.Context(), []scanpath.Model{named(e, "heed")}, subjects, scanpath.Settings{Recover: sets}))
	errors := fit.SummarizeRecovery(results[0].Recovery).Parameters
	got := errors[slices.IndexFunc(errors, func(p fit.ErrorSummary) bool { return p.Name == "inhibition" })]
	if got.Unidentified == 0 || got.Unidentified > sets/2 || !(math.Abs(got.Bias.Mean) < 0.5) {
		t.Errorf("%+v; want some sets but not most to be unidentified, and the rest to have little bias", got)
	}

	var quoted []float64
	recovered := results[0].Recovery.Parameters
	inhibition := recovered[slices.IndexFunc(recovered, func(p fit.Recovered) bool { return p.Name == got.Name })]
	for _, e := range inhibition.Estimates {
		if !math.IsNaN(e.Point()) {
			quoted = append(quoted, e.Point())
		}
	}
	testassert.Near(t, "bias", got.Bias.Mean, stat.Mean(quoted, nil)-inhibition.Truth, 1e-9)
}
