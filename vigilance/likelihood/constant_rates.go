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
		{
			Name: "noise_rate", Scale: fit.Log, Value: 0.05, ByCondition: true,
			Typical: fit.Range{Low: 0.01, High: 0.5}, Bounds: fit.Range{Low: 1e-4, High: 50},
			About: fit.Description{Label: "response rate in noise", Unit: "per s", Meaning: "How fast the subject responds while there is no signal."},
		},
		{
			Name: "signal_rate", Scale: fit.Log, Value: 0.8, ByCondition: true,
			Typical: fit.Range{Low: 0.1, High: 3}, Bounds: fit.Range{Low: 1e-4, High: 50},
			About: fit.Description{Label: "response rate in signal", Unit: "per s", Meaning: "How fast the subject responds during the strongest signal."},
		},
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
