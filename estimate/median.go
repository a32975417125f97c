package estimate

import (
	"math"
	"slices"
)

// Median returns the median of some values, which are in the order of their trials and need not be independent. Its interval
// is Woodruff's (1952): that of the share of values below the median, from a [Series], turned back into values.
func Median(values []float64) Estimate {
	n := len(values)
	if n == 0 {
		return None()
	}
	ranked := slices.Clone(values)
	half := n / 2
	median := nth(ranked, half)
	if n%2 == 0 {
		median = (slices.Max(ranked[:half]) + median) / 2
	}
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
	return Estimate{median, nth(ranked[:half], outside), nth(ranked[half:], n-half-1-outside)}
}

// fewestForMedian is the smallest sample whose range holds the median 95% of the time.
const fewestForMedian = 6

// nth returns the value that would be at place k if the values were sorted, and moves the lesser ones before it and the
// greater after it (Hoare's FIND). It takes linear time, where a sort of a million reaction times would be felt.
func nth(values []float64, k int) float64 {
	for low, high := 0, len(values)-1; low < high; {
		a, b, c := values[low], values[k], values[high]
		pivot, i, j := max(min(a, b), min(max(a, b), c)), low, high
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
			}
		}
		if j < k {
			low = i
		}
		if k < i {
			high = j
		}
	}
	return values[k]
}
