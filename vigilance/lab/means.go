package lab

import (
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit/effects"
)

// Typical returns a typical subject's value of one of the [Statistics], given how to find it in a description of each subject.
// It comes from the hierarchical model of package effects, on the scale that formulas use. One subject's is that subject's own.
func Typical(subjects []Description, name string, statistic func(Description) estimate.Estimate) estimate.Estimate {
	return overSubjects(subjects, name, statistic)
}

// DetectionMeans are the [Typical] values for signals of one strength.
type DetectionMeans struct {
	DetectionChance, ReactionTime, DPrime estimate.Estimate
}

// DetectionMeansOf returns the means of one detection for each subject.
func DetectionMeansOf(subjects []Detection) DetectionMeans {
	return DetectionMeans{
		DetectionChance: overSubjects(subjects, "detection_chance", func(d Detection) estimate.Estimate { return d.DetectionChance }),
		ReactionTime:    overSubjects(subjects, "reaction_time", func(d Detection) estimate.Estimate { return d.ReactionTime }),
		DPrime:          overSubjects(subjects, "d_prime", func(d Detection) estimate.Estimate { return d.DPrime }),
	}
}

func (d Description) size() int { return d.Trials }
func (d Detection) size() int   { return d.Hits + d.Incorrect + d.Misses }

func overSubjects[T interface{ size() int }](subjects []T, name string, statistic func(T) estimate.Estimate) estimate.Estimate {
	if len(subjects) == 1 {
		return statistic(subjects[0])
	}
	estimates, sizes := make([]estimate.Estimate, len(subjects)), make([]int, len(subjects))
	for i, subject := range subjects {
		estimates[i], sizes[i] = statistic(subject), subject.size()
	}
	return effects.Mean(statistics[name].Quantity, estimates, sizes)
}
