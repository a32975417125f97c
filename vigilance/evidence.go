package vigilance

import (
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// A Likelihood holds the probability of one observation in each [Class] of hidden states.
type Likelihood []float64

// Likelihoods returns the likelihood of each observation after a step at the given level, from the one most like noise to
// the one most like signal. The caller must not change them.
func (m *Model) Likelihoods(level Action) []Likelihood { return m.likelihoods[level] }

// newLikelihoods returns the likelihood of each of a level's observations.
func newLikelihoods(level Level, strengths []float64, bins int) []Likelihood {
	inNoise := binEvidence(level, 1, bins)
	slices.Reverse(inNoise) // noise mirrors a signal of strength 1
	likelihoods := make([]Likelihood, bins)
	for bin, p := range inNoise {
		likelihoods[bin] = Likelihood{p}
	}
	for _, strength := range strengths {
		for bin, p := range binEvidence(level, strength, bins) {
			likelihoods[bin] = append(likelihoods[bin], p)
		}
	}
	return likelihoods
}

// binEvidence cuts the Gaussian evidence of a signal, whose mean is -d'/2 + strength * d', at the quantiles 1/bins,
// 2/bins, ... of the standard normal, and returns the probability of each bin. With two bins the cut is at 0, and at
// strength 1 the observation is right with the level's accuracy.
func binEvidence(level Level, strength float64, bins int) []float64 {
	probabilities := make([]float64, bins)
	mean, below := 0.0, 0.0
	if strength != 0.5 { // where the mean is 0 even if d' is infinite
		mean = (strength - 0.5) * level.DPrime()
	}
	for i := range probabilities {
		upTo := 1.0
		switch {
		case 2*(i+1) == bins && strength == 1:
			upTo = 1 - level.Accuracy
		case i+1 < bins:
			upTo = distuv.UnitNormal.CDF(distuv.UnitNormal.Quantile(float64(i+1)/float64(bins)) - mean)
		}
		probabilities[i] = max(0, upTo-below)
		below = upTo
	}
	return probabilities
}
