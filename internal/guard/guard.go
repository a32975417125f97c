// Package guard holds the statistics by which readers notice mistakes in a lab's tables: trials that are there twice,
// and numbers that stand for "missing". It knows no model, and no format.
//
// Each is a statistic of a whole column or session, so that a few odd rows neither raise an alarm nor silence one.
package guard

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
)

// Unlikely is the chance in honest data below which a pattern is taken for a mistake.
const Unlikely = 1e-6

// AtLeast returns the chance of k or more successes in n tries.
func AtLeast(k, n int, p float64) float64 {
	if k == 0 || p >= 1 {
		return 1
	}
	return mathext.RegIncBeta(float64(k), float64(n-k+1), p)
}

// Crowding returns the chance that n values fall in a narrow band, and only so many others near it, if an honest value
// has the given odds of falling in the band.
func Crowding(n, near int, odds float64) float64 { return AtLeast(n, n+near, odds/(1+odds)) }

// A Sample is some numbers in rising order.
type Sample []float64

// NewSample sorts values in place, and leaves out those that are NaN.
func NewSample(values []float64) Sample {
	values = slices.DeleteFunc(values, math.IsNaN)
	slices.Sort(values)
	return values
}

// Quantile returns the value that has a share q of the sample below it, or NaN if the sample is empty.
func (s Sample) Quantile(q float64) float64 {
	if len(s) == 0 {
		return math.NaN()
	}
	return s[min(int(q*float64(len(s))), len(s)-1)]
}

// Between returns the values from low up to, but not including, high.
func (s Sample) Between(low, high float64) Sample {
	from, _ := slices.BinarySearch(s, low)
	to, _ := slices.BinarySearch(s, high)
	return s[from:max(from, to)]
}

// Gap returns the lowest decile of the gaps between values that differ by more than noise, or 0 if none do. It is the
// resolution of the instrument that gave them if ties are common, and otherwise more.
func (s Sample) Gap(noise float64) float64 {
	var gaps []float64
	for i := 1; i < len(s); i++ {
		if gap := s[i] - s[i-1]; gap > noise {
			gaps = append(gaps, gap)
		}
	}
	if gaps == nil {
		return 0
	}
	return NewSample(gaps).Quantile(0.1)
}

// Divisor returns the largest step, in whole millionths, of which every value is a multiple.
func (s Sample) Divisor() float64 {
	var step int64
	for _, x := range s {
		for rest := int64(math.Round(math.Abs(x) * 1e6)); rest != 0; {
			step, rest = rest, step%rest
		}
	}
	return float64(step) / 1e6
}
