package likelihood

import (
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
