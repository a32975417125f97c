package simulation

import (
	"fmt"
	"math"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/analysis"
)

// maxTraceSteps is the most steps of a trial that are drawn. They are its last.
const maxTraceSteps = 400

// TracePanels draws one trial step by step: the belief over the signal's age, and the signal belief with the actions that it
// led to. A step is drawn at its end, which is where a trial table puts a response.
func TracePanels(m *vigilance.Model, t vigilance.Trial) (ages, signal figure.Panel) {
	first := max(0, len(t.Steps)-maxTraceSteps)
	heat := figure.Heat{Label: "Belief", Z: make([][]float64, m.Ages())}
	var beliefs []float64
	for state := range m.Replay(t) {
		if state.Step <= first {
			continue
		}
		heat.X, beliefs = append(heat.X, m.Seconds(state.Step)), append(beliefs, state.Belief.Signal())
		for i, p := range analysis.BeliefByAge(m, state.Belief) {
			heat.Z[i] = append(heat.Z[i], p)
		}
	}
	for age := range m.Ages() {
		heat.Y = append(heat.Y, m.Seconds(age+1))
	}
	half := m.Seconds(1) / 2
	x := figure.Axis{Label: trialTime.Label, Min: heat.X[0] - half, Max: m.Seconds(len(t.Steps)) + half}
	ages = figure.Panel{X: x, Y: figure.Axis{Label: "Age of the signal (s)"}, Marks: []figure.Mark{heat}}

	signal = figure.Panel{X: x, Y: SignalAxis}
	if t.Age(len(t.Steps)) > 0 {
		end := min(len(t.Steps), t.Onset+m.SignalSteps())
		signal.Add(figure.Shade{From: m.Seconds(t.Onset) + half, To: m.Seconds(end) + half, Label: "Signal"})
	}
	signal.Add(figure.Line{Data: figure.XY(heat.X, beliefs), Color: figure.Black})
	where := func(a vigilance.Action) figure.Data {
		return figure.XY(heat.X, figure.Map(t.Steps[first:], func(s vigilance.Step) float64 {
			if s.Action != a {
				return math.NaN()
			}
			return s.SignalBelief
		}))
	}
	for a := vigilance.Attend; int(a) < m.Levels(); a++ {
		label, c := level(m, a)
		signal.Add(figure.Points{Data: where(a), Label: label, Color: c})
	}
	signal.Add(figure.Points{Data: where(vigilance.Respond), Label: "Response", Color: RespondColor, Shape: figure.Triangle, Radius: 4})
	return ages, signal
}

// approachPanel draws the signal belief of single hits, aligned to the response, under the mean over all hits.
func approachPanel(r *analysis.Run, mean Series) figure.Panel {
	const shown = 8
	m := r.Model
	panel := figure.Panel{X: responseTime, Y: SignalAxis}
	for trial, t := range r.Examples {
		if t.Outcome != vigilance.Hit || len(panel.Marks) == shown {
			continue
		}
		steps := t.Steps[max(0, len(t.Steps)-m.Ages()-1):]
		var data figure.Data
		for i, s := range steps {
			data.X, data.Y = append(data.X, m.Seconds(i+1-len(steps))), append(data.Y, s.SignalBelief)
		}
		panel.Add(figure.Line{Data: data.Named(fmt.Sprint("trial ", trial+1)), Label: "Single hits", Color: figure.Fade(figure.Grey, 0.7), Width: 0.7})
	}
	panel.Add(figure.Line{Data: CurveData(mean.Curve), Label: "Mean", Color: mean.Color})
	return panel
}

var responseTime = figure.Axis{Label: "Time from the response (s)"}
