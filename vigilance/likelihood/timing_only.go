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
		varied(parameter("peak_rate", fit.Log, 1e-4, 0.05, 0.3, 2, 50)).
			Described("peak response rate", "per s", "The highest rate of responding in a trial."),
		parameter("peak_time", fit.Log, 0.05, 0.5, 3, 10, 600).
			Described("time of the peak", "s", "When in the trial the subject is likeliest to respond."),
		parameter("peak_width", fit.Log, 0.03, 0.3, 0.8, 2, 20).
			Described("width of the peak", "log time", "How widely responses spread around that time."),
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
