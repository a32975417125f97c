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

// fewest is the number of cohorts from which intervals of twice the right width, or half of it, are likely to fail.
const fewest = 30

// Run simulates so many independent cohorts, or as many as the test's flag -cohorts says. Each returns an interval for each
// name in truth. Where the truth is 0, an interval that misses it is a significant test of no effect.
//
// The test fails if the intervals are clearly too wide or too narrow to hold the truth 92% to 98% of the time, or if the
// estimates are clearly off by more than a tenth.
func Run(t *testing.T, quick int, truth map[string]float64, simulate func(rng *rand.Rand) (map[string]estimate.Estimate, error)) {
	t.Helper()
	if quick < fewest {
		t.Fatalf("%d cohorts could not show that intervals are too wide; simulate at least %d", quick, fewest)
	}
	cohorts := draw(t, quick, simulate)
	for _, name := range slices.Sorted(maps.Keys(truth)) {
		s := score{truth: truth[name]}
		for _, cohort := range cohorts {
			e, found := cohort[name]
			if !found || math.IsNaN(e.Low+e.High) {
				t.Fatalf("a cohort has no interval for %s", name)
			}
			s.add(e)
		}
		n := float64(len(cohorts))
		t.Logf("%-32s truth %6.3f, mean %6.3f; covered %5.1f%%, significant %5.1f%% of %g; errors are %.2f times those claimed",
			name, truth[name]+0, s.means.Estimate().Mean, 100-100*s.missed/n, 100*s.significant/n, n, math.Sqrt(s.squares/n))
		if fault := s.fault(); fault != "" {
			t.Errorf("the intervals of %s are %s", name, fault)
		}
	}
}

// A score sums up how some intervals lie about the truth.
type score struct {
	truth               float64
	means               estimate.Sample
	missed, significant float64
	squares             float64 // of the errors, each in the standard errors that its interval claims
}

func (s *score) add(e estimate.Estimate) {
	const farthest = 4 // so that the long tail of Student's distribution does not pass for narrowness
	s.means.Add(e.Mean)
	if s.truth < e.Low || s.truth > e.High {
		s.missed++
	}
	if e.Low > 0 || e.High < 0 {
		s.significant++
	}
	end := e.High
	if s.truth < e.Mean {
		end = e.Low
	}
	z := min(estimate.Z*(s.truth-e.Mean)/(end-e.Mean), farthest)
	s.squares += z * z
}

// fault says what is wrong with the intervals, at one chance in a thousand, or returns "". Misses alone could show too few of
// them only after 340 cohorts, so the sizes of the errors count too.
func (s *score) fault() string {
	const chance, fewestMisses, mostMisses = 0.001, 0.02, 0.08
	n := float64(s.means.Count())
	// asLarge returns the chance of errors as large as these, if the intervals missed with some probability.
	asLarge := func(misses float64) float64 {
		scale := estimate.Z / distuv.UnitNormal.Quantile(1-misses/2)
		return distuv.ChiSquared{K: n}.Survival(s.squares / (scale * scale))
	}
	switch {
	case math.Abs(s.means.Estimate().Mean-s.truth) > math.Abs(s.truth)/10+5*s.means.StandardError():
		return "biased"
	case 1-asLarge(fewestMisses) < chance || distuv.Binomial{N: n, P: fewestMisses}.CDF(s.missed) < chance:
		return "too wide"
	case asLarge(mostMisses) < chance || distuv.Binomial{N: n, P: mostMisses}.Survival(s.missed-1) < chance:
		return "too narrow"
	}
	return ""
}
