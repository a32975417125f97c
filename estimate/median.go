package estimate

import (
	"math"
	"slices"

	"github.com/heed-models/heed/internal/numeric"
)

// Median returns the median of some values, which are in the order of their trials and need not be independent. Its interval
// is Woodruff's (1952): that of the share of values below the median, from a [Series], turned back into values.
func Median(values []float64) Estimate {
	n := len(values)
	if n == 0 {
		return None()
	}
	ranked := slices.Clone(values)
	median, half := numeric.Median(ranked), n/2
	if n < fewestForMedian {
		return Estimate{median, math.NaN(), math.NaN()}
	}
	below, each := NewSeries(n), 0.5/float64(n)
	for i, x := range values {
		if x != median {
			below.Add(i, math.Copysign(each, median-x))
		}
	}
	// Values that tie with the median contribute nothing, and must not narrow the interval.
	margin := max(below.Margin(), Z/2/math.Sqrt(float64(n)))
	outside := max(0, int(math.Round((0.5-margin)*float64(n)))-1) // how many values lie beyond each end
	return Estimate{median, numeric.Nth(ranked[:half], outside), numeric.Nth(ranked[half:], n-half-1-outside)}
}

// fewestForMedian is the smallest sample whose range holds the median 95% of the time.
const fewestForMedian = 6
