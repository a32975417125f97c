// Package numeric holds the small functions of a list of numbers that several packages need and gonum lacks.
package numeric

import (
	"math"
	"slices"
)

// Median returns the middle value, or the mean of the middle two, or NaN if there are none. It reorders the values, so that the
// lesser half comes first.
func Median(values []float64) float64 {
	n := len(values)
	if n == 0 {
		return math.NaN()
	}
	upper := Nth(values, n/2)
	if n%2 == 1 {
		return upper
	}
	return (slices.Max(values[:n/2]) + upper) / 2
}

// Nth returns the value that would be at place k if the values were sorted, and moves the lesser ones before it and the
// greater after it (Hoare's FIND). It takes linear time, where a sort of a million reaction times would be felt.
func Nth(values []float64, k int) float64 {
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
