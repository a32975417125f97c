package main

import (
	"context"
	"fmt"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/present/vigilance/simulation"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/analysis"
	"github.com/heed-models/heed/vigilance/planner"
)

// An extension is one way to relax the paper's task. Its first value changes nothing, or next to nothing.
type extension struct {
	name   string
	axis   figure.Axis
	values []float64
	shown  int // the value whose trials are drawn
	set    func(t *vigilance.Task, value float64)
}

var extensions = []extension{
	{"switching", figure.Axis{Label: "Cost of a switch"}, []float64{0, 0.25, 0.5, 1, 1.5, 2}, 3,
		func(t *vigilance.Task, cost float64) { t.SwitchCost = cost }},
	{"levels", figure.Axis{Label: "Cost of the middle level", Reverse: true}, []float64{0.5, 0.3, 0.2, 0.15, 0.1, 0.05}, 4,
		func(t *vigilance.Task, cost float64) {
			t.Levels = []vigilance.Level{t.Levels[0], {Accuracy: 0.6, Cost: cost}, t.Levels[1]}
		}},
	{"evidence", figure.Axis{Label: "Bins of evidence", Log: true, Ticks: []float64{2, 4, 8, 16, 32}}, []float64{2, 3, 4, 8, 16, 32}, 4,
		func(t *vigilance.Task, bins float64) { t.Bins = int(bins) }},
}

var rewards = []float64{200, vigilance.DefaultTask().Reward, 400}

func (e extension) draw(ctx context.Context) (figure.Figure, error) {
	var raster figure.Panel
	strength := figure.Panel{X: e.axis, Y: figure.Axis{Label: "Strength of the rhythm", Min: 0, Max: 0.7}, Legend: "Reward"}
	period := figure.Panel{X: e.axis, Y: figure.Axis{Label: "Period (s)", Zero: true}, Legend: "Reward"}
	strength.Add(figure.Rule{At: vigilance.RhythmicRise})
	for i, reward := range rewards {
		var strengths, periods []estimate.Estimate
		for j, value := range e.values {
			task := vigilance.DefaultTask()
			task.Reward = reward
			e.set(&task, value)
			run, err := simulate(ctx, task)
			if err != nil {
				return figure.Figure{}, err
			}
			b := run.Behaviour()
			strengths, periods = append(strengths, b.RhythmStrength), append(periods, b.RhythmPeriod)
			if i == 1 && j == e.shown {
				raster = simulation.ExampleRaster(run)
				raster.Title = fmt.Sprintf("%s: %g", e.axis.Label, value)
			}
		}
		label, colour := fmt.Sprint(reward), figure.Ordered(i, len(rewards))
		strength.Add(figure.Points{Data: figure.Estimates(e.values, strengths), Label: label, Color: colour, Joined: true})
		period.Add(figure.Points{Data: figure.Estimates(e.values, periods), Label: label, Color: colour, Joined: true})
	}
	return figure.New(strength, period, raster), nil
}

func simulate(ctx context.Context, task vigilance.Task) (*analysis.Run, error) {
	m, err := vigilance.NewModel(task)
	if err != nil {
		return nil, err
	}
	policy, err := planner.Solve(ctx, m)
	if err != nil {
		return nil, err
	}
	return analysis.Simulate(ctx, m, policy, 20_000, 1, nil)
}
