// Package boominathan reproduces the figures of Boominathan, Chen, McGinley and Pitkow (2025), and tests what the paper
// says of each. A file holds one figure: the tasks that it needs, its plot, and its claims.
package boominathan

import (
	"context"
	"fmt"
	"slices"

	"github.com/heed-models/heed/cmd/heed/internal/present/vigilance/simulation"
	"github.com/heed-models/heed/cmd/heed/internal/present/vigilance/training"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/cmd/heed/internal/reproduce"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/ppo"
)

// Trials is the usual number simulated of each task.
const Trials = 20_000

// Settings say how to reproduce the paper.
type Settings struct {
	Trials   int
	Seed     uint64
	Learn    bool         // every figure shows PPO agents, and not the planner's policies
	Training ppo.Settings // of those agents, and of the one that is compared with the planner
	// Progress is told how much of the work is done, from any goroutine.
	Progress func(done, total int)
}

// Reproduce runs the paper's experiments.
func Reproduce(ctx context.Context, settings Settings) (reproduce.Reproduction, error) {
	drawn := slices.Concat(wideRewards, trialTiming.all(), flatTiming.all(), signals, richSignals, restsAt200, rests, informedRewards, closeUnfined, wideUnfined)
	s, err := newStudy(ctx, settings, drawn, slices.Concat(slices.Concat(signalReadings, restReadings, informedReadings, unfinedReadings)...))
	if err != nil {
		return reproduce.Reproduction{}, err
	}
	reproduction := reproduce.Reproduction{Paper: "Boominathan et al. (2025)", Choices: openChoices()}
	reproduction.Add(s.introduction())
	reproduction.Add(s.figure3(), s.testAgent(standard, claims3)...)
	reproduction.Add(s.figure4Rates(), s.test(rewardFactor, rewards, rewardRanges, claims4Rates)...)
	reproduction.Add(s.figure4Policy(), s.claims4Policy()...)
	rhythm := s.claims4Rhythm()
	reproduction.Add(s.figure4Rhythm(rhythm), rhythm...)
	reproduction.Add(s.figure5(), s.claims5()...)
	reproduction.Add(s.figure6(), s.claims6()...)
	reproduction.Add(s.figure7(), s.testAgent(steady, claims7)...)
	reproduction.Add(s.timings())
	reproduction.Add(s.solvers())
	return reproduction, nil
}

// solvers compares PPO with the planner on the standard task and, if the figures are PPO's, on all the others.
func (s *study) solvers() report.Section {
	section := training.Comparison{Comparison: s.learned[0].comparison}.Section()
	if s.Learn {
		t := table.New("ppo-tasks")
		for _, r := range s.learned {
			planned := &r.comparison.Planned.Summary
			r.row(t).Cell("return", r.comparison.Value).Cell("optimum", r.comparison.Optimum).Cell("hit_rate", hits(r)).Cell("planner_hit_rate", planned.Share(vigilance.Hit)).
				Cell("attention_steps", looks(r)).Cell("planner_attention_steps", planned.Looks())
		}
		section.Add(report.Table{Table: t, Caption: "Every agent behind the figures, beside the planner."})
	}
	return section
}

func (s *study) introduction() report.Section {
	task := s.runs[standard].Model
	solver := "Policies came from heed's point-based planner."
	agents := "The paper trains its agents with PPO. These figures show the policies of heed's planner, which are nearer the optimum, so " +
		"that a pattern here belongs to the task and not to an accident of training. The last section compares the two, and " +
		"`--solver ppo` makes every figure with PPO."
	if s.Learn {
		solver = training.Methods(s.Training)
		agents = "As in the paper, each task has an agent trained with PPO, whose actions are sampled. A verdict is therefore about these " +
			"agents, and can change with `--seed` and `--steps`. The default solver, the planner, shows what the task itself asks for."
	}
	return report.Section{
		Title: "Sustained attention: Boominathan et al. (2025)", Part: true, Citations: []report.Citation{report.Boominathan},
		Methods: fmt.Sprintf("%s %s Each of %d variants of the task was simulated for %d trials, or for half as many if no figure draws it.",
			simulation.Methods(task), solver, len(s.runs), s.Trials),
		Blocks: []report.Block{
			report.Text("An agent listens to noise, waiting for a brief signal, and has one response. A hit pays, and pays more the sooner " +
				"it comes; a response in noise is fined. At each step the agent can rest, and learn little or nothing, or pay for a look " +
				"that tells it more. The paper's thesis is that a frugal agent looks in short, evenly spaced bouts, and more often the " +
				"more is at stake."),
			report.Note("The paper gives no costs, rewards or accuracies. Those of the figures were chosen to lie where the paper's " +
				"trends show, so a claim's standing across the readings says more than its verdict as drawn."),
			report.Text("The figures vary the settings of one task. " + simulation.Describe(task)),
			report.Text(agents),
		},
	}
}
