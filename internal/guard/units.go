package guard

import "slices"

// OtherUnit is the ratio of spreads from which two samples of one measurement are probably not in the same unit.
const OtherUnit = 30

// Scales returns the samples with the least and the greatest interquartile range, and the ratio of those ranges. It passes
// over samples that have few values or many ties, such as doses, or the speed of a subject at rest.
func Scales(samples []Sample) (narrow, wide int, ratio float64) {
	const fewestLevels = 6 // in the middle half
	var least, most float64
	for i, s := range samples {
		middle := s[len(s)/4 : len(s)-len(s)/4]
		if len(slices.Compact(slices.Clone(middle))) < fewestLevels {
			continue
		}
		spread := middle[len(middle)-1] - middle[0]
		if least == 0 || spread < least {
			narrow, least = i, spread
		}
		if spread > most {
			wide, most = i, spread
		}
	}
	if least == 0 {
		return 0, 0, 1
	}
	return narrow, wide, most / least
}
