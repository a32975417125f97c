package cli

import (
	"cmp"
	"context"

	present "github.com/heed-models/heed/cmd/heed/internal/present/scene"
	"github.com/heed-models/heed/search/scene"
)

type sceneRunCmd struct {
	datasetFlags
	retinaFlags
	sceneTaskFlags
	Beta              []float64 `placeholder:"B" help:"Attention strengths (default: eleven from 0 to 3)."`
	Repeats           int       `default:"1" help:"Searches of each scene."`
	FalsePositiveCost *float64  `placeholder:"COST" help:"Cost of naming anything but the target (default: the searcher's). The searcher stops by these costs."`
	FalseNegativeCost *float64  `placeholder:"COST" help:"Cost of answering absent when there is a target (default: the searcher's)."`
	TimeCost          *float64  `placeholder:"COST" help:"Fixation number t of a search costs t times this (default: the searcher's)."`
}

func (*sceneRunCmd) Help() string {
	return examples("heed scene run displays.csv --pixels-per-degree 30 --beta 0 --repeats 20", "heed scene run interiors --beta 0,0.5,1,2 --false-positive-cost 300")
}

func (c *sceneRunCmd) Run(ctx context.Context, out *Output) error {
	c.Beta = risingBetas(c.Beta, scene.Betas())
	e := scene.Experiment{Task: c.task(), Betas: c.Beta, Repeats: c.Repeats, Seed: out.Seed, Progress: out.Progress("Searching")}
	if err := e.Validate(); err != nil {
		return err
	}
	d, err := c.open(ctx, out, c.BitDepth)
	if err != nil {
		return err
	}
	model, err := c.model(ctx, out)
	if err != nil {
		return err
	}
	costs := &model.Searcher.Costs
	costs.FalsePositive, costs.FalseNegative = *cmp.Or(c.FalsePositiveCost, &costs.FalsePositive), *cmp.Or(c.FalseNegativeCost, &costs.FalseNegative)
	costs.Time = *cmp.Or(c.TimeCost, &costs.Time)
	if err := costs.Validate(); err != nil {
		return err
	}
	searches, err := model.Searcher.Run(ctx, model.Retina, d, e)
	if err != nil {
		return err
	}
	warnOfScenes(out, d, &model, scene.Warnings(d.Scenes, searches.Mistaken)...)
	run := present.Run{Run: searches, Model: model, Dataset: d, Experiment: e}
	return out.Write(ctx, Result{JSON: run.JSON(), Summary: run.Summary()}, run.Report)
}
