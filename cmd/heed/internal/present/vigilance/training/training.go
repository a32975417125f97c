// Package training shows a PPO agent. It is always shown beside the planner, since a good return does not certify the
// behaviour behind it.
package training

import (
	"fmt"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/present/vigilance/simulation"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/vigilance/analysis"
	"github.com/heed-models/heed/vigilance/ppo"
)

// Schulman is the paper that introduced PPO.
var Schulman = report.Citation{
	Text: "Schulman, J., Wolski, F., Dhariwal, P., Radford, A., & Klimov, O. (2017). Proximal policy optimization algorithms. arXiv:1707.06347.",
	DOI:  "10.48550/arXiv.1707.06347",
}

// A Comparison shows a PPO agent beside the planner.
type Comparison struct{ *analysis.Comparison }

// Methods says, in a sentence, how agents were trained.
func Methods(s ppo.Settings) string {
	return fmt.Sprintf("PPO (Schulman et al., 2017) trained an actor and a critic, each with two layers of %d tanh units, for %d steps, "+
		"on rewards and next values taken in expectation under the belief; actions were sampled from the actor.", s.Hidden, s.TotalSteps())
}

// sentence says what the agent and the planner earn.
func (c Comparison) sentence() string {
	text := fmt.Sprintf("After %d steps of training, the PPO agent's %s is %s", c.Agent.Settings().TotalSteps(),
		simulation.Unit(c.Learned.Model.Task()), table.Format(c.Value))
	if share, ok := c.ShareOfOptimum(); ok {
		return text + fmt.Sprintf(", or %.1f%% of the planner's %s.", 100*share, table.Format(c.Optimum))
	}
	return text + fmt.Sprintf(", and the planner's is %s.", table.Format(c.Optimum))
}

// Readable lists the behaviour of both, a row a statistic.
func (c Comparison) Readable() *table.Table {
	both, planned := table.New(""), simulation.BehaviourTable(c.Planned.Behaviour()).Readable()
	for i, row := range simulation.BehaviourTable(c.Learned.Behaviour()).Readable() {
		both.Row().Cell("statistic", row[0]).Cell("PPO", row[1]).Cell("planner", planned[i][1])
	}
	return both
}

// Summary returns the comparison for a terminal.
func (c Comparison) Summary() string {
	return fmt.Sprintf("%s\n\n%s\n%v", c.sentence(), c.caption(), c.Readable())
}

func (c Comparison) caption() string {
	return fmt.Sprintf("Plain means, with 95%% intervals, over %d trials of PPO and %d of the planner.", c.Learned.Summary.Trials(), c.Planned.Summary.Trials())
}

// Section returns the learning curve, and the agent's behaviour against the planner's.
func (c Comparison) Section() report.Section {
	both := func(curve func(*analysis.Run) simulation.Series) []simulation.Series {
		learned, planned := curve(c.Learned), curve(c.Planned)
		learned.Label, learned.Color, planned.Label, planned.Color = "PPO", figure.Orange, "Planner", figure.Black
		return []simulation.Series{learned, planned}
	}
	looks := both(func(r *analysis.Run) simulation.Series { return simulation.Series{Curve: r.ByBelief.Attend()} })
	rhythm := both(func(r *analysis.Run) simulation.Series { return simulation.Series{Curve: r.Autocorrelation()} })
	curve, numbers := c.learningCurve()
	section := report.Section{Title: "PPO against the planner", Methods: Methods(c.Agent.Settings()), Citations: []report.Citation{Schulman}}
	section.Add(
		report.Text("PPO (proximal policy optimisation) learns the task by trial and error, and the planner works out a policy from the task's rules. "+
			"A look is a step of attention, and the return is the rewards less the costs."),
		report.Textf("%s It takes %s looks per trial where the planner takes %s. Policies of nearly equal worth can differ in how they "+
			"attend, so compare the behaviour as well as the return.", c.sentence(),
			table.Format(c.Learned.Summary.Looks().Mean), table.Format(c.Planned.Summary.Looks().Mean)),
		report.Figure{
			Name: "ppo",
			Plot: figure.New(curve, simulation.CurvePanel(simulation.SignalAxis, simulation.LookAxis, looks...), simulation.AutocorrelationPanel(rhythm...)),
			Caption: "(a) What the trials of training earned, counted at the task's full costs. Early on the agent is charged less for " +
				"attention, and explores. (b) Looks against the signal belief. (c) The autocorrelation of attention. Bands are 95% intervals.",
			Tables: []*table.Table{numbers, simulation.CurveTable("ppo-looks", "solver", "signal_belief", "probability", looks...),
				simulation.CurveTable("ppo-autocorrelation", "solver", "lag", "probability", rhythm...)},
		},
		report.Table{Table: c.Readable(), Caption: c.caption()})
	return section
}

func (c Comparison) learningCurve() (figure.Panel, *table.Table) {
	curve, numbers := c.Agent.Curve(), table.New("ppo-learning")
	for _, p := range curve {
		numbers.Row().Cell("steps", p.Steps).Cell("return", p.Value).Cell("optimum", c.Optimum)
	}
	data := figure.Estimates(figure.Map(curve, func(p ppo.Checkpoint) float64 { return float64(p.Steps) / 1e6 }),
		figure.Map(curve, func(p ppo.Checkpoint) estimate.Estimate { return p.Value }))
	panel := figure.Panel{X: figure.Axis{Label: "Steps of training (millions)", Zero: true},
		Y: figure.Axis{Label: "Mean " + simulation.Unit(c.Learned.Model.Task())}}
	panel.Add(figure.Line{Data: data, Label: "PPO", Color: figure.Orange},
		figure.Line{Data: figure.XY([]float64{0, float64(c.Agent.Settings().TotalSteps()) / 1e6}, []float64{c.Optimum, c.Optimum}), Label: "Planner", Color: figure.Black})
	return panel, numbers
}
