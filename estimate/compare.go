package estimate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Difference returns a less b, for estimates from independent samples whose errors are about normal.
func Difference(a, b Estimate) Estimate {
	return Normal(a.Mean-b.Mean, math.Hypot(a.High-a.Low, b.High-b.Low)/(2*Z))
}

// Average returns the mean of independent estimates. Each side of its interval adds theirs in quadrature.
func Average(estimates []Estimate) Estimate {
	var sum, below, above float64
	for _, e := range estimates {
		sum, below, above = sum+e.Mean, math.Hypot(below, e.Mean-e.Low), math.Hypot(above, e.High-e.Mean)
	}
	return Estimate{sum, sum - below, sum + above}.Scale(1 / float64(len(estimates)))
}

// WithinError reports whether the 95% interval of the [Difference] between two estimates holds 0.
func WithinError(a, b Estimate) bool {
	return math.Abs(a.Mean-b.Mean) < math.Hypot(a.High-a.Low, b.High-b.Low)/2
}

// MeanSquaredError returns the mean squared difference between each estimate and its reference value.
func MeanSquaredError(estimates []Estimate, reference []float64) float64 {
	sum := 0.0
	for i, e := range estimates {
		sum += (e.Mean - reference[i]) * (e.Mean - reference[i])
	}
	return sum / float64(len(estimates))
}

// RankCorrelation returns Spearman's correlation of two series, which is NaN if either is constant.
func RankCorrelation(x, y []float64) float64 { return stat.Correlation(midranks(x), midranks(y), nil) }

// midranks numbers values from the smallest; equal values share the mean of their ranks.
func midranks(values []float64) []float64 {
	sorted, ranks := slices.Sorted(slices.Values(values)), make([]float64, len(values))
	for i, value := range values {
		first, _ := slices.BinarySearch(sorted, value)
		beyond, _ := slices.BinarySearch(sorted, math.Nextafter(value, math.Inf(1)))
		ranks[i] = float64(first+1+beyond) / 2
	}
	return ranks
}
