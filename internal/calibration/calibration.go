// Package calibration tests that intervals hold the truth as often as they claim to.
package calibration

import (
	"flag"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/internal/random"
)

var cohorts = flag.Int("cohorts", 0, "simulate this many cohorts in each test of calibration, in place of a quick few")

// draw simulates so many cohorts, or as many as the flag says, each from a seed of its own.
func draw[T any](t *testing.T, n int, simulate func(rng *rand.Rand) (T, error)) []T {
	t.Helper()
	if *cohorts > 0 {
		n = *cohorts
	}
	if n == 0 {
		t.Skip("slow; give -cohorts")
	}
	results := make([]T, n)
	if err := parallel.For(t.Context(), n, func(i int) (err error) {
		results[i], err = simulate(random.New(1, t.Name(), i))
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return results
}

// Null simulates 400 cohorts with no effect, or as many as the flag -cohorts says, and fails unless the interval excludes 0 in
// 3% to 7% of them.
func Null(t *testing.T, simulate func(rng *rand.Rand) (estimate.Estimate, error)) {
	t.Helper()
	var means, significant estimate.Sample
	intervals := draw(t, 400, simulate)
	for _, e := range intervals {
		means.Add(e.Mean)
		if e.Low <= 0 && 0 <= e.High {
			significant.Add(0)
		} else {
			significant.Add(100)
		}
	}
	percent := significant.Estimate().Mean
	t.Logf("mean %.4f; significant %.2f%% of %d", means.Estimate().Mean, percent, len(intervals))
	if percent < 3-1e-9 || percent > 7+1e-9 {
		t.Error("that is not within 3% to 7%")
	}
}

// Run simulates so many cohorts, or as many as the test's flag -cohorts says. Each returns an interval for each name in
// truth. Where the truth is 0, an interval that misses it is a significant test of no effect.
//
// The test fails if an interval misses more often than 8% could by chance, or less often than 2% could, at one in
// a thousand; or if the estimates are clearly off by more than a tenth.
func Run(t *testing.T, quick int, truth map[string]float64, simulate func(rng *rand.Rand) (map[string]estimate.Estimate, error)) {
	t.Helper()
	intervals := draw(t, quick, simulate)
	n := len(intervals)
	least, most := distuv.Binomial{N: float64(n), P: 0.02}, distuv.Binomial{N: float64(n), P: 0.08}
	for _, name := range slices.Sorted(maps.Keys(truth)) {
		var means estimate.Sample
		missed, detected := 0.0, 0.0
		for _, cohort := range intervals {
			e, found := cohort[name]
			if !found || math.IsNaN(e.Low+e.High) {
				t.Fatalf("a cohort has no interval for %s", name)
			}
			means.Add(e.Mean)
			if truth[name] < e.Low || truth[name] > e.High {
				missed++
			}
			if e.Low > 0 || e.High < 0 {
				detected++
			}
		}
		t.Logf("%-44s truth %6.3f, mean %6.3f; covered %5.1f%%, significant %5.1f%% of %d",
			name, truth[name]+0, means.Estimate().Mean, 100-100*missed/float64(n), 100*detected/float64(n), n)
		if bias := means.Estimate().Mean - truth[name]; math.Abs(bias) > math.Abs(truth[name])/10+5*means.StandardError() {
			t.Errorf("the estimates of %s are off by %g on average", name, bias)
		}
		if least.CDF(missed) < 0.001 || most.Survival(missed-1) < 0.001 {
			t.Errorf("the interval of %s missed the truth in %g of %d cohorts", name, missed, n)
		}
	}
}
