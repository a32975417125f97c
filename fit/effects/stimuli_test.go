package effects_test

import (
	"math/rand/v2"
	"testing"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/internal/calibration"
)

// Each level has sixteen stimuli of its own, which differ as much as single trials do, and which every subject sees once.
func TestStimuliThatAllSubjectsShareGiveNoFalseEffects(t *testing.T) {
	const subjects, stimuli, sets = 8, 32, 8
	calibration.Run(t, 100, map[string]float64{"effect": 0}, func(rng *rand.Rand) (map[string]estimate.Estimate, error) {
		var oddities [stimuli]float64
		for i := range oddities {
			oddities[i] = rng.NormFloat64()
		}
		var evidence []effects.Evidence
		for s := range subjects {
			var values [stimuli]float64
			for i := range values {
				values[i] = oddities[i] + rng.NormFloat64()
			}
			without := func(set int) effects.Evidence {
				var trials []trial
				for i, value := range values {
					if i/2%sets != set {
						trials = append(trials, around(value, "list", []string{"a", "b"}[i%2])[0])
					}
				}
				return regress(t, "y ~ list", effects.Identity, s, trials)
			}
			e := without(-1)
			for set := range sets {
				e.Replicates = append(e.Replicates, without(set))
			}
			evidence = append(evidence, e)
		}
		e := pool(t, evidence...).Effects[0]
		return map[string]estimate.Estimate{"effect": {Mean: e.Estimate, Low: e.Low, High: e.High}}, nil
	})
}
