package likelihood

import (
	"math"
	"testing"

	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/lab"
)

func TestPredictedReactionTimesOweNothingToTheObservedOnes(t *testing.T) {
	design := Design{Task: vigilance.DefaultTask(), ExactTimes: true}
	maker := testassert.Must(New(ConstantRates, design, schedule(1000, "")))
	trials := maker.Simulator(maker.Start()).Trials(random.New(1, "subject", 0))
	var predicted []float64
	for range 2 {
		m := testassert.Must(New(ConstantRates, design, trials))
		for _, p := range testassert.Must(Predict(t.Context(), []Fitted{{Model: m, Values: m.Start()}}, 1)) {
			if p.Statistic == "reaction_time" && p.Subject == 0 {
				testassert.Near(t, "observed reaction time", p.Observed, lab.Describe(trials, 3).ReactionTime.Mean, 1e-9)
				predicted = append(predicted, p.Predicted.Mean)
			}
		}
		for i, trial := range trials {
			if trial.Outcome == vigilance.Hit {
				trials[i].Response -= trial.ReactionTime() / 10
			}
		}
	}
	testassert.Near(t, "prediction for quicker data", predicted[1], predicted[0], 0)
}

// A missed signal comes again, so weak ones take up more of the trials in which the subject is engaged than of its breaks.
func TestChecksAllowForMissedTrialsThatAreRepeated(t *testing.T) {
	rng, run := random.New(1, "repeats", 0), new(lab.Run)
	var trials []lab.Trial
	engaged, strength := true, 0.0
	for i := range 4000 {
		if i == 0 || trials[i-1].Outcome == vigilance.Hit {
			strength = float64(rng.IntN(2))
		}
		if rng.Float64() > 0.9 {
			engaged = rng.Float64() < 0.5
		}
		trial := lab.Trial{Run: run, Outcome: vigilance.Miss, Noise: 0.12, Response: math.NaN(), Strength: strength}
		if wait := rng.ExpFloat64() / (0.1 + 1.9*strength); engaged && wait < 3 {
			trial.Outcome, trial.Response = vigilance.Hit, 0.12+wait
		}
		trials = append(trials, trial)
	}
	values := map[string]float64{"noise_rate": 1e-4, "signal_rate": 2, weakestStrength: 0.056, motorDelay: 0, guessRate: 0, engagement: 0.5, persistence: 0.9}
	m := testassert.Must(New(ConstantRates, Design{Model: ConstantRates, Task: vigilance.DefaultTask(), Values: values}, trials))
	hits := testassert.Must(Predict(t.Context(), []Fitted{{Model: m, Values: m.Start()}}, 1))[0]
	testassert.Near(t, hits.Statistic, hits.Predicted.Mean, hits.Observed, 0.015)
	if plain := testassert.Must(New(ConstantRates, Design{Task: vigilance.DefaultTask()}, simulated(nil, 1000))); plain.repeatsMisses {
		t.Error("a random schedule counts as repeating its misses")
	}
}
