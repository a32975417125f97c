package effects

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// When all subjects see the same stimuli, whatever is odd about those stimuli moves them all alike, and so never shows in how far
// they disagree (Clark 1973). A jackknife over sets of stimuli finds that variance, but mixed with the noise of single trials,
// which the hierarchical model has counted already. The same jackknife, with each subject leaving out a different set, has the
// noise alone. The difference is what the stimuli add.

// A stimulusVariance is what the choice of stimuli adds to the variance of each effect.
type stimulusVariance struct {
	byTerm  map[string]float64
	degrees float64
}

// varianceOfStimuli needs the evidence of one formula. It finds none unless every piece has as many [Evidence.Replicates].
func varianceOfStimuli(evidence []Evidence) stimulusVariance {
	sets := len(evidence[0].Replicates)
	if sets < 2 || slices.ContainsFunc(evidence, func(e Evidence) bool { return len(e.Replicates) != sets }) {
		return stimulusVariance{}
	}
	v, together, apart := stimulusVariance{map[string]float64{}, float64(sets - 1)}, jackknife(evidence, 0), jackknife(evidence, 1)
	for term, variance := range together {
		v.byTerm[term] = max(0, variance-apart[term])
	}
	return v
}

// jackknife returns the variance of each effect, where each subject leaves out the set that is a shift on from the last one's.
func jackknife(evidence []Evidence, shift int) map[string]float64 {
	sets, estimates, variances := len(evidence[0].Replicates), map[string][]float64{}, map[string]float64{}
	for set := range sets {
		replicate := make([]Evidence, len(evidence))
		for i, e := range evidence {
			replicate[i] = e.Replicates[(set+i*shift)%sets]
		}
		for _, r := range PoolWhatCan(replicate) {
			for _, e := range r.Effects {
				estimates[e.Term] = append(estimates[e.Term], e.Estimate)
			}
		}
	}
	for term, values := range estimates {
		variances[term] = float64(len(values)-1) * stat.PopVariance(values, nil)
	}
	return variances
}

// widen adds the variance to a term's, with Satterthwaite's degrees of freedom for the sum.
func (v stimulusVariance) widen(term string, c contrast) contrast {
	own, added := c.standardError*c.standardError, v.byTerm[term]
	if added > 0 {
		c.standardError, c.degrees = math.Sqrt(own+added), (own+added)*(own+added)/(own*own/c.degrees+added*added/v.degrees)
	}
	return c
}
