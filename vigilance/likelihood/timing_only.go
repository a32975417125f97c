package likelihood

import (
	"math"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/vigilance"
)

// TimingOnly is the [Rule] that is deaf to the signal. Its rate of responding peaks at some time in the trial, and is
// Gaussian in the logarithm of time.
const TimingOnly timingOnly = "timing_only"

type timingOnly string

func (r timingOnly) Name() string { return string(r) }

func (timingOnly) About() string {
	return "Ignores the signal, and tends to respond at a favourite time in the trial."
}

func (timingOnly) Account() Account {
	return Account{
		Method: "A model whose rate of responding depends only on the time in the trial",
		Drawn:  []string{"peak_rate", "peak_time"},
	}
}

func (timingOnly) Parameters() []fit.Parameter {
	return []fit.Parameter{
		{
			Name: "peak_rate", Scale: fit.Log, Value: 0.3, ByCondition: true,
			Typical: fit.Range{Low: 0.05, High: 2}, Bounds: fit.Range{Low: 1e-4, High: 50},
			About: fit.Description{Label: "peak response rate", Unit: "per s", Meaning: "The highest rate of responding in a trial."},
		},
		{
			Name: "peak_time", Scale: fit.Log, Value: 3,
			Typical: fit.Range{Low: 0.5, High: 10}, Bounds: fit.Range{Low: 0.05, High: 600},
			About: fit.Description{Label: "time of the peak", Unit: "s", Meaning: "When in the trial the subject is likeliest to respond."},
		},
		{
			Name: "peak_width", Scale: fit.Log, Value: 0.8,
			Typical: fit.Range{Low: 0.3, High: 2}, Bounds: fit.Range{Low: 0.03, High: 20},
			About: fit.Description{Label: "width of the peak", Unit: "log time", Meaning: "How widely responses spread around that time."},
		},
	}
}

func (timingOnly) Decider(task *vigilance.Model) Decider {
	seconds := task.Task().Step.Seconds()
	return func(v fit.Row, t *Table) {
		rate, time, width := v.Get("peak_rate"), v.Get("peak_time"), v.Get("peak_width")
		hazards := make([]float64, len(t.Noise.Now)+task.Ages()+1)
		for step := 1; step < len(hazards); step++ {
			z := math.Log(float64(step)*seconds/time) / width
			hazards[step] = vigilance.ChanceInStep(rate*math.Exp(-min(z*z/2, maxExponent)), seconds)
		}
		t.FillFromHazards(func(step int, _ float64) float64 { return hazards[step] })
	}
}
