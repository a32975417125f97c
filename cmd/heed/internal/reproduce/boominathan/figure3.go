package boominathan

import (
	"fmt"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/present/vigilance/simulation"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/cmd/heed/internal/reproduce"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/analysis"
)

func (s *study) figure3() report.Section {
	r := s.runs[standard]
	trial := simulation.ExampleTrial(r.Run)
	ages, signal := simulation.TracePanels(r.Model, trial)
	seen, chosen := observationPanel(r.Model, trial), choicePanel(r, trial)
	seen.X, chosen.X = signal.X, signal.X
	afterRest, afterLook := r.ByBelief.Change()
	return report.Section{Title: "Fig. 3: one trial", Blocks: []report.Block{
		report.Text(reproduce.Show("The agent never sees the signal, only its own belief about it. At rest that belief changes only because a "+
			"signal grows likelier with time: it moves by %s per step on average. A look moves it by %s, down if it suggests noise and "+
			"up if it suggests the signal. In the trial below the agent looks %s times.", afterRest.Mean, afterLook.Mean, trial.Looks())),
		report.Figure{
			Name: "boominathan-3",
			Plot: figure.Figure{Panels: lettered("A B ", []figure.Panel{seen, ages, signal, chosen}), Columns: 1, Width: 600, Height: 120},
			Caption: "(A) What the agent observed, and below it how likely it thought each age of the signal. " +
				"(B) The sum of those, which is the signal belief, with the actions taken; and below it the probability that the policy gave to each action.",
			Tables: []*table.Table{trialTable(r, trial)},
		},
	}}
}

// observationPanel draws each observation at the step that it tells of.
func observationPanel(m *vigilance.Model, t vigilance.Trial) figure.Panel {
	rest := figure.Points{Label: "After rest", Color: figure.Grey, Hollow: true}
	look := figure.Points{Label: "After a look", Color: simulation.LookColor}
	for i, step := range t.Steps[:len(t.Steps)-1] {
		to := &rest
		if step.Look() {
			to = &look
		}
		to.X, to.Y = append(to.X, m.Seconds(i+2)), append(to.Y, float64(step.Observation))
	}
	return figure.Panel{Y: figure.Axis{Label: "Observation", Min: -0.5, Max: 1.5, Ticks: []float64{0, 1}}, Marks: []figure.Mark{rest, look}}
}

// trialTable has a row for each step, with the policy's probabilities and the belief in each age of the signal, in steps.
func trialTable(r *run, t vigilance.Trial) *table.Table {
	return table.Stream("boominathan-3", func(w *table.Writer) error {
		_, look, respond := choices(r, t)
		for state := range r.Model.Replay(t) {
			simulation.WriteStep(w, r.Model, t, 1, state.Step)
			w.Float("look_probability", look[state.Step-1])
			w.Float("response_probability", respond[state.Step-1])
			for age, p := range analysis.BeliefByAge(r.Model, state.Belief) {
				w.Float(fmt.Sprint("belief_at_age_", age+1), p)
			}
			w.End()
		}
		return nil
	})
}

// choices returns the probabilities that the policy gave to a look and to a response at each time of a trial.
func choices(r *run, t vigilance.Trial) (times, look, respond []float64) {
	p := make([]float64, r.Model.Actions())
	for state := range r.Model.Replay(t) {
		r.Policy.Choose(state, p)
		times = append(times, r.Model.Seconds(state.Step))
		look, respond = append(look, p[vigilance.Attend]), append(respond, p[r.Model.Index(vigilance.Respond)])
	}
	return times, look, respond
}

func choicePanel(r *run, t vigilance.Trial) figure.Panel {
	times, look, respond := choices(r, t)
	return figure.Panel{Y: simulation.ProbabilityAxis, Marks: []figure.Mark{
		figure.Line{Data: figure.XY(times, look), Label: "Look", Color: simulation.LookColor},
		figure.Line{Data: figure.XY(times, respond), Label: "Response", Color: simulation.RespondColor},
	}}
}

func claims3(r *run) []reproduce.Claim {
	const factor = 3
	rest, look := r.ByBelief.Change()
	return []reproduce.Claim{decide(reproduce.Claim{
		ID: "V3", Panel: "3", Claim: "The signal belief drifts during rest, and jumps after a look.",
		Measured: reproduce.Show("it moves by %s after a look and by %s after rest, on average; the test asks for a ratio above %s", look.Mean, rest.Mean, factor),
	}, look.Mean > factor*rest.Mean, []float64{look.Mean, rest.Mean}, r)}
}
