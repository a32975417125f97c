package fit

import (
	"math"
	"slices"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/internal/numeric"
)

// collect gathers the estimates of each free quantity over several results, in order of first appearance. The conditions of one
// parameter stay together, though subjects may have different ones.
func collect(results []Result) [][]Estimate {
	var all [][]Estimate
	index := map[[2]string]int{}
	for _, r := range results {
		for _, e := range r.Estimates {
			if e.Fixed {
				continue
			}
			key := [2]string{e.Name, e.Condition}
			if _, known := index[key]; !known {
				index[key] = len(all)
				all = append(all, nil)
			}
			all[index[key]] = append(all[index[key]], e)
		}
	}
	names := make([]string, len(all))
	for i, same := range all {
		names[i] = same[0].Name
	}
	slices.SortStableFunc(all, func(a, b []Estimate) int { return slices.Index(names, a[0].Name) - slices.Index(names, b[0].Name) })
	return all
}

// Evidence returns what each subject's data say about the first model's parameters, for [effects.Pool].
func (c Cohort) Evidence() (evidence []effects.Evidence) {
	for _, r := range c.Model(0) {
		evidence = append(evidence, r.Evidence...)
	}
	return evidence
}

// A Summary is one quantity over subjects.
type Summary struct {
	Name, Condition string
	Scale           Scale // on which subjects were pooled
	// Mean is the value of a typical subject in the hierarchical model. It does not exist if the data leave it open, if fewer than
	// two subjects' own fits identify it, or if more only bound it ([Result.Bounded]), since those are pooled at a chance spike.
	Mean     estimate.Estimate
	Median   float64 // of the subjects' own estimates, where their data identify them
	Subjects int
	Flagged  int // subjects whose own estimate is [Estimate.Flagged]
}

// Across sums up the free parameters of the first model, given what [effects.Pool] made of [Cohort.Evidence].
func (c Cohort) Across(pooled []effects.Result) (summaries []Summary) {
	for _, r := range pooled {
		for _, level := range r.Levels {
			s := Summary{Name: r.Formula.Name, Condition: level.Label, Scale: r.Scale, Mean: level.Group, Median: math.NaN(), Subjects: len(level.Subjects)}
			var identified []float64
			estimated, bounded := 0, 0
			for _, own := range c.Model(0) {
				i := slices.IndexFunc(own.Estimates, func(e Estimate) bool { return e.Name == s.Name && e.Condition == s.Condition && !e.Fixed })
				if i < 0 {
					continue
				}
				estimated++
				if own.Estimates[i].Flagged() {
					s.Flagged++
				}
				if !own.Estimates[i].Unidentified {
					identified = append(identified, own.Estimates[i].Value)
				} else if own.Bounded {
					bounded++
				}
			}
			if identified != nil {
				s.Median = numeric.Median(identified)
			}
			if level.Unidentified || len(identified) < max(min(2, estimated), bounded) {
				s.Mean = estimate.None()
			}
			summaries = append(summaries, s)
		}
	}
	return summaries
}

// Known is what a cohort's data show of a parameter or ratio in one condition.
type Known struct {
	Condition string
	// Value has no mean if the data give only limits, and no end where they set no limit.
	Value estimate.Estimate
	// OfLimits says that no typical subject's value is known, so that the ends are the medians of the subjects' own.
	OfLimits bool
}

// Known returns one subject's own estimates of a free quantity or, for several, those of [Cohort.Across].
func (c Cohort) Known(name string, pooled []effects.Result) (known []Known) {
	across := c.Across(pooled)
	for _, estimates := range collect(c.Model(0)) {
		e := estimates[0]
		i := slices.IndexFunc(across, func(s Summary) bool { return s.Name == name && s.Condition == e.Condition && s.Mean.Exists() })
		switch {
		case e.Name != name:
		case len(c) == 1:
			known = append(known, Known{e.Condition, estimate.Estimate{Mean: e.Point(), Low: e.Low, High: e.High}, false})
		case i >= 0:
			known = append(known, Known{e.Condition, across[i].Mean, false})
		default:
			low, high := medianLimits(estimates)
			known = append(known, Known{e.Condition, estimate.Estimate{Mean: math.NaN(), Low: low, High: high}, true})
		}
	}
	return known
}

// medianLimits returns the limits that each hold for half of some estimates. One is NaN if most have none.
func medianLimits(estimates []Estimate) (low, high float64) {
	return medianEnd(estimates, -1, func(e Estimate) float64 { return e.Low }), medianEnd(estimates, 1, func(e Estimate) float64 { return e.High })
}

func medianEnd(estimates []Estimate, sign float64, end func(Estimate) float64) float64 {
	var outwards []float64
	for _, e := range estimates {
		if !math.IsNaN(end(e)) {
			outwards = append(outwards, sign*end(e))
		}
	}
	if middle := (len(estimates) - 1) / 2; middle < len(outwards) {
		return sign * slices.Sorted(slices.Values(outwards))[middle]
	}
	return math.NaN()
}
