package likelihood

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/lab"
)

// A subject with steady rates has a third of its trials cut just before their signal, and a fifth of its answers wrong.
func TestSimulatedTrialsAreCutAsTheDataAre(t *testing.T) {
	const inNoise, inSignal = 0.08, 0.6
	rng, run := rand.New(rand.NewPCG(5, 6)), new(lab.Run)
	trials := make([]lab.Trial, 3000)
	for i := range trials {
		trial := lab.Trial{Run: run, Outcome: vigilance.Miss, Noise: 1.2 * float64(1+rng.IntN(5)), Response: math.NaN()}
		switch early, delay := rng.ExpFloat64()/inNoise, rng.ExpFloat64()/inSignal; {
		case early < trial.Noise:
			trial.Outcome, trial.Noise, trial.Response = vigilance.FalseAlarm, early, early
		case i%3 == 0:
			trial.Outcome = vigilance.Cut
		case delay < 3 && i%5 == 0:
			trial.Outcome, trial.Response = vigilance.Incorrect, trial.Noise+delay
		case delay < 3:
			trial.Outcome, trial.Response = vigilance.Hit, trial.Noise+delay
		}
		trials[i] = trial
	}
	m := testassert.Must(New(ConstantRates, Design{Task: vigilance.DefaultTask()}, trials))
	truth := fit.Values{make([]float64, len(m.Parameters))}
	for name, value := range map[string]float64{"noise_rate": inNoise, "signal_rate": inSignal, "engagement": 1} {
		truth[0][m.Index(name)] = value
	}
	observed, simulated := lab.Describe(trials, 3), lab.Describe(m.Simulator(truth).Trials(rng), 3)
	testassert.Near(t, "share of simulated trials that are cut", float64(simulated.Cut)/3000, float64(observed.Cut)/3000, 0.025)
	testassert.Near(t, "share that are answered", simulated.HitRate.Mean, float64(observed.Hits+observed.Incorrect)/3000, 0.03)
}

func TestTrialsWithNoWaitCannotBeFitted(t *testing.T) {
	_, err := New(ConstantRates, Design{Task: vigilance.DefaultTask()}, []lab.Trial{{Run: &lab.Run{NoWait: true}, Outcome: vigilance.Hit, Response: 0.3}})
	testassert.Refusal(t, err, "no wait")
}
