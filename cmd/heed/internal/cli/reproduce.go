package cli

import (
	"context"
	"runtime"

	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/cmd/heed/internal/reproduce"
	"github.com/heed-models/heed/cmd/heed/internal/reproduce/boominathan"
	"github.com/heed-models/heed/cmd/heed/internal/reproduce/griffith"
	"github.com/heed-models/heed/vigilance/ppo"
)

type reproduceCmd struct {
	Model string `arg:"" optional:"" enum:"both,search,vigilance" default:"both" help:"Whose paper: search, vigilance or both."`

	networkFlags    `group:"Search:"`
	similarityFlags `group:"Search:"`
	solverFlags     `group:"Vigilance:"`
}

func (*reproduceCmd) Help() string {
	return examples("heed reproduce", "heed reproduce search --similarity mean-map --ssim-range 255", "heed reproduce vigilance --out tour")
}

// A paper is one whose figures heed can reproduce.
type paper struct {
	model string
	run   func(context.Context, *Output) (reproduce.Reproduction, error)
}

func (c *reproduceCmd) papers() []paper {
	return []paper{
		{"search", c.reproduceSearch},
		{"vigilance", c.reproduceVigilance},
	}
}

func (c *reproduceCmd) reproduceSearch(ctx context.Context, out *Output) (reproduce.Reproduction, error) {
	source, err := c.open(ctx, out, &priorityFlags{similarityFlags: c.similarityFlags}, true)
	if err != nil {
		return reproduce.Reproduction{}, err
	}
	model, err := source.model(ctx, out, source.set.Test)
	if err != nil {
		return reproduce.Reproduction{}, err
	}
	return griffith.Reproduce(ctx, griffith.Settings{Model: model, Seed: out.Seed, Progress: out.Progress})
}

func (c *reproduceCmd) reproduceVigilance(ctx context.Context, out *Output) (reproduce.Reproduction, error) {
	return boominathan.Reproduce(ctx, boominathan.Settings{
		Trials: boominathan.Trials, Seed: out.Seed, Learn: c.Solver == ppo.Solver, Training: c.training(out),
		Progress: out.Progress("Vigilance tasks"),
	})
}

func (c *reproduceCmd) Run(ctx context.Context, out *Output) error {
	if err := c.training(out).Validate(); err != nil {
		return err
	}
	var reproductions []reproduce.Reproduction
	for _, paper := range c.papers() {
		if c.Model == "both" || c.Model == paper.model {
			reproduction, err := paper.run(ctx, out)
			if err != nil {
				return err
			}
			reproductions = append(reproductions, reproduction)
			runtime.GC() // or the heap would be left to grow to twice what this reproduction needed
		}
	}
	return out.Write(ctx, Result{
		JSON:    map[string]any{"claims": reproduce.Claims(reproductions)},
		Summary: reproduce.Summary(reproductions),
	}, func() report.Report { return reproduce.Report(reproductions) })
}
