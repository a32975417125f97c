package cli

import (
	"context"

	present "github.com/heed-models/heed/cmd/heed/internal/present/scene"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/search/scene/benchmark"
	"github.com/heed-models/heed/search/scene/dataset"
)

type sceneCompareCmd struct {
	datasetFlags
	retinaFlags
	Scanpaths string `placeholder:"FILE" help:"Another model's scanpaths, in the ViSioNS format, to score in place of the searcher."`
}

func (*sceneCompareCmd) Help() string {
	return examples("heed scene compare interiors", "heed scene compare interiors --scanpaths nnIBS_scanpaths.json")
}

func (c *sceneCompareCmd) Run(ctx context.Context, out *Output) error {
	if c.Scanpaths != "" && c.Searcher != "" {
		return input.Errorf("--scanpaths and --searcher name two models; score one at a time")
	}
	d, err := c.open(ctx, out, c.BitDepth)
	if err != nil {
		return err
	}
	score := c.scoreSearcher
	if c.Scanpaths != "" {
		score = c.scorePaths
	}
	scores, err := score(ctx, out, d)
	if err != nil {
		return err
	}
	warnOfScenes(out, d, scores.Model)
	return out.Write(ctx, Result{JSON: scores.JSON(), Summary: scores.Summary()}, scores.Report)
}

func (c *sceneCompareCmd) scorePaths(ctx context.Context, out *Output, d *dataset.Dataset) (present.Scores, error) {
	out.Input(c.Scanpaths)
	paths, err := d.ReadScanpaths(c.Scanpaths)
	if err != nil {
		return present.Scores{}, err
	}
	metrics, err := benchmark.Compare(ctx, d, paths)
	return present.Scores{Comparison: benchmark.Comparison{Searcher: metrics}, Dataset: d, Name: paths[0].Subject}, err
}

func (c *sceneCompareCmd) scoreSearcher(ctx context.Context, out *Output, d *dataset.Dataset) (present.Scores, error) {
	model, err := c.model(ctx, out)
	if err != nil {
		return present.Scores{}, err
	}
	if err := benchmark.NeedPeople(d); err != nil {
		return present.Scores{}, err
	}
	views, err := model.Searcher.Views(ctx, model.Retina, d, out.Progress("Looking at scenes"))
	if err != nil {
		return present.Scores{}, err
	}
	comparison, err := benchmark.Score(ctx, model.Searcher, d, views, out.Seed)
	return present.Scores{Comparison: comparison, Dataset: d, Name: "heed", Model: &model, Caveat: present.Familiarity(model.Searcher.Seen(d), len(d.Scenes))}, err
}
