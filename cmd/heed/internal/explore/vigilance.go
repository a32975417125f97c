package explore

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/heed-models/heed/cmd/heed/internal/present/vigilance/simulation"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/analysis"
	"github.com/heed-models/heed/vigilance/planner"
)

// trials is enough for rates to within two points, and few enough to follow a slider.
const trials = 2000

// openingReward is in the middle of the rewards over which the paper's trends show.
const openingReward = 200

// Vigilance returns the view of the vigilance model, in the paper's task.
func Vigilance(seed uint64) View {
	start := vigilance.DefaultTask()
	rest, attend := start.Levels[vigilance.Rest], start.Levels[vigilance.Attend]
	return View{
		Name: "vigilance", Title: "Vigilance", Question: "When is attention worth its cost?", Waiting: "Solving the task…",
		Introduction: "An animal waits in noise for a brief signal. A response to the signal is rewarded, and one to the noise is fined. At each " +
			"moment it can rest, or pay for a look (a step of attention) that tells it more. The figures show the best way to do this (Boominathan et al., 2025).",
		Try: "Move the reward between 160 and 260: hits and false alarms both rise, and the rhythm of the looks quickens. Raise the accuracy at rest, and the rhythm fades.",
		Sliders: []Slider{
			{"reward", "Reward", "", 0, 600, 10, openingReward, "What a hit pays. It is divided by the steps since the signal began, so speed pays."},
			{"attention-cost", "Cost of a look", "", 0, 3, 0.05, attend.Cost, fmt.Sprintf("The price of attending for one step of %g\u00a0s.", start.Step.Seconds())},
			{"false-alarm-cost", "Cost of a false alarm", "", 0, 150, 5, start.FalseAlarmCost, "The fine for a response with no signal."},
			{"signal", "Signal length", "s", 0.6, 4.8, start.Step.Seconds(), start.Signal.Seconds(), "How long the animal has to catch the signal."},
			{"p-low", "Accuracy at rest", "", 0.5, 0.65, 0.01, rest.Accuracy, "How often a step at rest tells signal from noise. 0.5 is chance."},
			{"p-high", "Accuracy of a look", "", 0.55, 0.95, 0.01, attend.Accuracy, "How often a step of attention does."},
		},
		Draw: func(ctx context.Context, v Values) (Frame, error) { return drawVigilance(ctx, v, seed) },
	}
}

func drawVigilance(ctx context.Context, v Values, seed uint64) (Frame, error) {
	if v["p-low"] > v["p-high"] {
		return Frame{Notice: "Rest is more accurate than a look, and the model needs attention to help. Lower the accuracy at rest, or raise the accuracy of a look."}, nil
	}
	task := vigilance.DefaultTask()
	task.Reward, task.FalseAlarmCost = v["reward"], v["false-alarm-cost"]
	task.Levels = vigilance.TwoLevels(v["p-low"], v["p-high"], v["attention-cost"])
	task.Signal = time.Duration(v["signal"] * float64(time.Second)).Round(time.Millisecond)
	model, err := vigilance.NewModel(task)
	if err != nil {
		return Frame{}, err
	}
	policy, err := planner.Solve(ctx, model)
	if err != nil {
		return Frame{}, err
	}
	run, err := analysis.Simulate(ctx, model, policy, trials, seed, nil)
	if err != nil {
		return Frame{}, err
	}
	simulate := Command{"heed vigilance simulate"}.withSliders(v, "reward", "attention-cost", "false-alarm-cost", "p-low", "p-high")
	frame := vigilanceFrame(run)
	frame.Commands = []Command{simulate.with("signal", task.Signal).with("trials", trials).with("seed", seed)}
	return frame, nil
}

func vigilanceFrame(run *analysis.Run) Frame {
	b := run.Behaviour()
	frame := Frame{Readouts: []Readout{
		readout("Hits", b.HitRate.Scale(100), "%.1f%%"), readout("False alarms", b.FalseAlarmRate.Scale(100), "%.1f%%"),
		readout("Reaction time", b.ReactionTime, "%.2f s"), readout("Looks per trial", b.AttentionSteps, "%.1f"),
		readout("Period of the rhythm", b.RhythmPeriod, "%.2f s"), readout("Reward less costs, per trial", b.Return, "%.1f"),
	}}
	looks := b.AttentionSteps.Mean > 0
	if !looks && b.MissRate.Mean == 1 {
		frame.Notice = "The animal gives up: it never looks and never responds, because the reward would not cover the costs. " +
			"Raise the reward, lower a cost, or make the signal easier to catch."
		return frame
	}
	_, trace := simulation.TracePanels(run.Model, simulation.ExampleTrial(run))
	frame.Plots = []Plot{
		newPlot("One trial", trace, "The signal belief is how likely the animal thinks it is that the signal is on. It creeps up at rest, and jumps after a look."),
		newPlot("The first trials", simulation.ExampleRaster(run), "Each row is a trial. It ends with a response, or with the end of the signal."),
		newPlot("How trials end", simulation.OutcomePanel(b), "A hit is a response in the signal, a false alarm one before it, and a miss is none."),
	}
	if !looks {
		frame.Notice = "The animal never looks, because a look would cost more than it tells. So there is no rhythm to draw."
		return frame
	}
	rhythm := simulation.AutocorrelationPanel(simulation.Series{Curve: run.Autocorrelation(), Color: simulation.LookColor})
	frame.Plots = slices.Insert(frame.Plots, 2, newPlot("The rhythm of attention", rhythm, "Peaks mean that looks recur. The period is the time after which their pattern repeats."))
	return frame
}

func readout(label string, e estimate.Estimate, format string) Readout {
	if !e.Exists() {
		return Readout{label, "none"}
	}
	text := fmt.Sprintf(format, e.Mean)
	if low, high := fmt.Sprintf(format, e.Low), fmt.Sprintf(format, e.High); e.Low < e.High && low != high {
		text += fmt.Sprintf("\n[%s, %s]", low, high)
	}
	return Readout{label, text}
}
