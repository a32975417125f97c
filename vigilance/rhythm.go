package vigilance

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/pooled"
	"github.com/heed-models/heed/internal/random"
)

// RhythmicRise is the least rise of the autocorrelation that counts as a rhythm.
const RhythmicRise = 0.2

// A Rhythm gathers the autocorrelation of attention, A(l): the probability of a look l steps after a look, given that the
// trial lasts that long. The rise at lag l is A(l) less the lowest A at any lag up to l.
type Rhythm struct {
	trials int
	lags   []pooled.Ratio // from lag 1; the last is there only to tell whether the one before it is a peak
	looks  []int
}

// newRhythm returns an empty Rhythm for trials of the model. It covers 40 lags, or 1.6 signal lengths if that is more.
func newRhythm(m *Model) *Rhythm { return &Rhythm{lags: make([]pooled.Ratio, max(40, m.ages*8/5)+1)} }

// Add implements [Gatherer].
func (r *Rhythm) Add(t Trial) {
	r.looks = r.looks[:0]
	for i, s := range t.Steps {
		if !s.Look() {
			continue
		}
		for _, earlier := range slices.Backward(r.looks) {
			if i-earlier > len(r.lags) {
				break
			}
			r.lags[i-earlier-1].Add(r.trials, 1, 0)
		}
		r.looks = append(r.looks, i)
	}
	followed := len(r.looks) // looks that the trial outlasts by the lag
	for l := range r.lags {
		for followed > 0 && r.looks[followed-1]+l+1 >= len(t.Steps) {
			followed--
		}
		r.lags[l].Add(r.trials, 0, float64(followed))
	}
	r.trials++
}

// Autocorrelation returns A against the lag in steps.
func (r *Rhythm) Autocorrelation() estimate.Curve {
	return pooled.Curve(r.lags[:len(r.lags)-1], 1, 1, (*pooled.Ratio).Share)
}

// Period returns the fundamental period in steps. It exists if some peak of A rises by [RhythmicRise], and stands half as far
// above the valleys on both sides of it; that height is the peak's prominence. The period is then the lag of the first peak
// with enough of the greatest prominence ([leastShare]), so that it is neither a multiple of the period nor a ripple before it. The
// interval is over the resamples that have a period.
func (r *Rhythm) Period() estimate.Estimate {
	a, resamples := r.bootstrap()
	return percentiles(fundamental, a, resamples)
}

// Strength returns the largest rise at any lag. It does not exist for an agent that never looks.
//
// Sampling error alone makes a flat A rise somewhere, in every resample too, so their percentiles would never reach down to 0.
// But the strength of a sum is at most the sum of the strengths. The interval therefore starts below the estimate by as
// much as the error of A can rise.
func (r *Rhythm) Strength() estimate.Estimate {
	strength := func(a []float64) float64 {
		if len(a) == 0 {
			return math.NaN()
		}
		return slices.Max(rises(a[:min(len(a), len(r.lags)-1)]))
	}
	a, resamples := r.bootstrap()
	ofError := func(resample []float64) float64 {
		n := min(len(a), len(resample))
		return strength(floats.SubTo(make([]float64, n), resample[:n], a[:n]))
	}
	e := percentiles(strength, a, resamples)
	e.Low = max(0, e.Mean-percentiles(ofError, a, resamples).High)
	return e
}

// rises returns how far each value stands above the lowest up to it.
func rises(a []float64) []float64 {
	rise, lowest := make([]float64, len(a)), math.Inf(1)
	for l, value := range a {
		lowest = min(lowest, value)
		rise[l] = value - lowest
	}
	return rise
}

// fundamental returns the period of an autocorrelation that starts at lag 1, as [Rhythm.Period] defines it.
func fundamental(a []float64) (lag float64) {
	rise, prominences, rhythmic := rises(a), make([]float64, len(a)), false
	for l := 1; l+1 < len(a); l++ {
		if a[l] >= a[l-1] && a[l] > a[l+1] {
			prominences[l] = a[l] - max(valley(a, l, -1), valley(a, l, +1))
			rhythmic = rhythmic || rise[l] >= RhythmicRise && prominences[l] >= RhythmicRise/2
		}
	}
	if !rhythmic {
		return math.NaN()
	}
	greatest := slices.Max(prominences)
	for l, prominence := range prominences {
		if prominence > 0 && prominence >= leastShare(a, l)*greatest {
			return float64(l + 1)
		}
	}
	return math.NaN()
}

// leastShare returns the share of the greatest prominence at which the peak at a[l] is the period. A period between two
// whole steps shares its peak between them, and so may be only half as prominent as its multiple. But intervals of two
// and of three steps are too unlike to be one period, rounded: looks at those repeat a longer pattern.
func leastShare(a []float64, l int) float64 {
	const shared, whole = 0.4, 0.8
	if lag := l + 1; lag == 2 || lag == 3 && a[l-1] > a[l+1] {
		return whole
	}
	return shared
}

// valley returns the lowest value on one side of a peak, before any that is higher than the peak.
func valley(a []float64, peak, direction int) float64 {
	lowest := a[peak]
	for l := peak; l >= 0 && l < len(a) && a[l] <= a[peak]; l += direction {
		lowest = min(lowest, a[l])
	}
	return lowest
}

// bootstrap returns A, and A again in resamples of the groups of trials.
func (r *Rhythm) bootstrap() (a []float64, resamples [][]float64) {
	picks, rng := make([]int, min(r.trials, pooled.Groups)), random.New(0, "rhythm", 0)
	for g := range picks {
		picks[g] = g
	}
	a, resamples = r.pool(picks), make([][]float64, 400)
	for i := range resamples {
		for j := range picks {
			picks[j] = rng.IntN(len(picks))
		}
		resamples[i] = r.pool(picks)
	}
	return a, resamples
}

// pool returns A in the picked groups, up to the first lag with too few steps.
func (r *Rhythm) pool(picks []int) []float64 {
	a := make([]float64, 0, len(r.lags))
	for l := range r.lags {
		var sum, total float64
		for _, g := range picks {
			sum, total = sum+r.lags[l].Sum[g], total+r.lags[l].Total[g]
		}
		if total < pooled.MinimumSteps {
			break
		}
		a = append(a, sum/total)
	}
	return a
}

// percentiles returns a statistic of A, with the interval that holds 95% of the resamples in which it exists.
func percentiles(statistic func(a []float64) float64, a []float64, resamples [][]float64) estimate.Estimate {
	mean := statistic(a)
	if math.IsNaN(mean) {
		return estimate.None()
	}
	values := []float64{mean}
	for _, resample := range resamples {
		if x := statistic(resample); !math.IsNaN(x) {
			values = append(values, x)
		}
	}
	slices.Sort(values)
	low, high := stat.Quantile(0.025, stat.Empirical, values, nil), stat.Quantile(0.975, stat.Empirical, values, nil)
	return estimate.Estimate{Mean: mean, Low: min(low, mean), High: max(high, mean)}
}
