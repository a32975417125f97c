package guard

import (
	"cmp"
	"math"
	"slices"
)

// codes are the numbers, besides 0, that programs and people write for "missing".
var codes = []float64{
	-1, -9, -99, 99, -99.9, -999, 999, -999.9, 999.9, -9999, 9999, -32768, 32767, 65535, -99999, 99999, -999999, 999999,
}

// IsCode reports whether a number is one of the usual codes for "missing", other than 0.
func IsCode(x float64) bool { return slices.Contains(codes, x) }

// MissingCode looks in a column of any quantity for a number that stands for "missing", and returns it with the number
// of cells that hold it, or a count of 0. NaN is passed over, and the column is left as it is.
//
// A usual code gives itself away by lying far from the other values. The small ones, 0 among them, are also doses,
// contrasts and speeds, so they are suspected only in a measurement that takes many values.
func MissingCode(column []float64) (code float64, count int) {
	counts := map[float64]int{}
	for _, x := range column {
		if x == 0 || IsCode(x) {
			counts[x]++
		}
	}
	if len(counts) == 0 {
		return 0, 0
	}
	for _, code := range slices.Backward(slices.Concat([]float64{0}, codes)) {
		if counts[code] == 0 {
			continue
		}
		others := NewSample(slices.DeleteFunc(slices.Clone(column), func(x float64) bool { return x == code || math.Abs(x) >= 999 && IsCode(x) }))
		if standsOut(code, counts[code], others) {
			return code, counts[code]
		}
	}
	return 0, 0
}

// standsOut reports whether a code that fills some cells is no value of the quantity in the others.
func standsOut(code float64, count int, others Sample) bool {
	const fewestLevels = 12 // of a measurement, as against a design's levels
	levels := slices.Compact(slices.Clone(others))
	low, high := others.Quantile(0.05), others.Quantile(0.95)
	gap := max(low-code, code-high)
	if len(levels) < fewestLevels {
		return len(levels) > 0 && math.Abs(code) >= 99 && gap > 10*max(levels.Quantile(1)-levels[0], 1)
	}
	// A long tail may reach the code, but then other values lie along the way.
	alone := len(others.Between(code-gap/2, code+gap/2)) < count
	switch {
	case code == 0: // which is also how a subject rests, often for much of the time
		return alone && gap > (high-low)/2 && count < len(others)/2
	case code < 0 && low >= 0:
		return alone && (gap > high-low || count > 2 && -code > 2*others.Gap(0))
	case math.Abs(code) >= 999 && spike(code, count, others) < Unlikely:
		return true
	}
	return alone && gap > high-low
}

// spike returns the chance that a value would occur count times, given how often the nearest of a measurement's other values do.
func spike(x float64, count int, others Sample) float64 {
	const neighbours, commoner = 10, 4 // an honest value may be some times as common as the commonest near it
	levels := slices.Compact(slices.Clone(others))
	slices.SortFunc(levels, func(a, b float64) int { return cmp.Compare(math.Abs(a-x), math.Abs(b-x)) })
	most := 0
	for _, level := range levels[:neighbours] {
		most = max(most, len(others.Between(level, math.Nextafter(level, math.Inf(1)))))
	}
	return Crowding(count, neighbours*most, float64(commoner)/neighbours)
}
