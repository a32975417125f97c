package cli

import (
	"cmp"
	"context"
	"time"

	present "github.com/heed-models/heed/cmd/heed/internal/present/scene"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/search/scene/classic"
)

type sceneClassicCmd struct {
	Tasks        []string      `default:"feature,conjunction,2-among-5,flankers" enum:"feature,conjunction,2-among-5,flankers" help:"The kinds of display."`
	Count        int           `default:"16" help:"Displays at each set size, half of them with the target; an even number."`
	Beta         float64       `placeholder:"B" help:"Strength of attention to the target's features (default: 0)."`
	FixationTime time.Duration `placeholder:"TIME" help:"The mean time of a fixation and its saccade (default: the searcher's)."`
	retinaFlags
}

func (*sceneClassicCmd) Help() string {
	return "The displays of each task are saved as a data set, which heed scene run reads.\n\n" +
		examples("heed scene classic", "heed scene classic --tasks conjunction --count 20 --beta 0.5")
}

func (c *sceneClassicCmd) Run(ctx context.Context, out *Output) error {
	e := classic.Experiment{Count: c.Count, Beta: c.Beta, Seed: out.Seed, Progress: out.Progress("Searching")}
	for _, task := range c.Tasks {
		e.Tasks = append(e.Tasks, classic.Task(task))
	}
	if err := e.Validate(); err != nil {
		return err
	}
	if c.FixationTime < 0 {
		return input.Errorf("--fixation-time is %v; expected a time above 0, such as 250ms", c.FixationTime)
	}
	model, err := c.model(ctx, out)
	if err != nil {
		return err
	}
	model.Searcher.Timing.Fixation = cmp.Or(c.FixationTime.Seconds(), model.Searcher.Timing.Fixation)
	result, err := e.Run(ctx, model.Searcher, model.Retina)
	if err != nil {
		return err
	}
	warnOfScenes(out, nil, &model)
	shown := present.Classic{Result: result, Experiment: e, Model: model}
	return out.Write(ctx, Result{JSON: shown.JSON(), Summary: shown.Summary()}, shown.Report)
}
