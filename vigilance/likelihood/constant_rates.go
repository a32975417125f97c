package likelihood

import (
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/vigilance"
)

// ConstantRates is the [Rule] with one rate of responding in noise, and another in the strongest signal. Weaker
// signals have rates in between.
const ConstantRates constantRates = "constant_rates"

type constantRates string

func (r constantRates) Name() string { return string(r) }

func (constantRates) About() string {
	return "Responds at random, at one steady rate in noise and at another during the signal."
}

func (constantRates) Account() Account {
	return Account{
		Method: "A model with one rate of responding in noise and another in the signal",
		Drawn:  []string{"noise_rate", "signal_rate"}, Sensitivity: []string{"signal_rate"},
	}
}

func (constantRates) Parameters() []fit.Parameter {
	return []fit.Parameter{
		varied(parameter("noise_rate", fit.Log, 1e-4, 0.01, 0.05, 0.5, 50)).
			Described("response rate in noise", "per s", "How fast the subject responds while there is no signal."),
		varied(parameter("signal_rate", fit.Log, 1e-4, 0.1, 0.8, 3, 50)).
			Described("response rate in signal", "per s", "How fast the subject responds during the strongest signal."),
		WeakestStrength(),
	}
}

func (constantRates) Decider(task *vigilance.Model) Decider {
	step := task.Task().Step.Seconds()
	return func(v fit.Row, t *Table) {
		inNoise, inSignal := vigilance.ChanceInStep(v.Get("noise_rate"), step), vigilance.ChanceInStep(v.Get("signal_rate"), step)
		t.FillFromHazards(func(_ int, strength float64) float64 { return (1-strength)*inNoise + strength*inSignal })
	}
}
