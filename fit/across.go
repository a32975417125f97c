package fit

import (
	"math"
	"slices"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/internal/numeric"
)

// collect gathers the estimates of each free quantity over several results, in order of first appearance.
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
