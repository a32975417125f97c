package cli

import (
	"context"
	"path/filepath"
	"time"

	present "github.com/heed-models/heed/cmd/heed/internal/present/scene"
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/search/scene/dataset"
	"github.com/heed-models/heed/search/scene/gazefit"
	"github.com/heed-models/heed/search/scene/timefit"
)

type sceneFitCmd struct {
	datasetFlags
	retinaFlags

	Displays   string            `group:"Reaction times:" placeholder:"FILE" help:"A table of displays. The data are then trials, each with a reaction time and whether it was right."`
	Conditions map[string]string `group:"Reaction times:" mapsep:"," placeholder:"TRIALS=DISPLAYS,..." help:"Match the trials' names for conditions to the displays'."`
	TimeUnit   string            `group:"Reaction times:" enum:"auto,s,ms" default:"auto" help:"Unit of the reaction times; auto takes a median above 50 for ms."`
	Recover    int               `group:"Reaction times:" default:"1" help:"Data sets to simulate from each subject's fit and fit again; 0 for none."`

	Fit     fitFlags    `embed:"" set:"starts=2"`
	Effects effectsFlag `embed:""`
}

func (*sceneFitCmd) Help() string {
	return "Fixations fit what draws the eye, for all subjects together; --fix and --effects then name a weight, or one of the sets habits, memory, target and salience. " +
		"Reaction times fit each subject's sensitivity, costs and timing. Whatever is not fitted comes from --searcher.\n\n" +
		examples("heed scene fit trials.csv --displays displays.csv --pixels-per-degree 30",
			"heed scene fit fixations.csv --pictures stimuli --columns picture=scene,cue=template",
			"heed scene fit fixations.csv --effects 'target ~ condition * group'")
}

// A fitRequest is what the flags ask of either kind of fit.
type fitRequest struct {
	settings    fit.Settings
	constraints fit.Constraints
	effects     fit.Effects
}

func (c *sceneFitCmd) Run(ctx context.Context, out *Output) (err error) {
	var r fitRequest
	r.settings, err = c.Fit.settings(out)
	if err != nil {
		return err
	}
	r.constraints, err = c.Fit.constraints()
	if err != nil {
		return err
	}
	r.effects, err = c.Effects.ofFit(out)
	if err != nil {
		return err
	}
	if c.Displays != "" {
		return c.fitTimes(ctx, out, r)
	}
	for _, flag := range []string{"conditions", "time-unit", "recover"} {
		if out.Given(flag) {
			return input.Errorf("--%s is for reaction times, which need --displays", flag)
		}
	}
	return c.fitGaze(ctx, out, r)
}

func (c *sceneFitCmd) fitGaze(ctx context.Context, out *Output, r fitRequest) error {
	r.settings.Starts = 0 // there is only one optimum, so none is sought but from the searcher
	settings := gazefit.Settings{Settings: r.settings, Constraints: r.constraints, Rivals: c.Fit.Rivals, Effects: r.effects,
		Looking: out.Progress("Looking at scenes"), Fitting: out.Progress("Fitting")}
	if err := settings.Validate(); err != nil {
		return err
	}
	d, err := c.open(ctx, out, c.BitDepth, effects.Names(r.effects.Formulas...)...)
	if err != nil {
		return err
	}
	shown := present.Fit{Dataset: d, Path: filepath.Join(out.folder(), present.SearcherFile)}
	shown.Model, err = c.model(ctx, out)
	if err != nil {
		return err
	}
	shown.Fitted, err = gazefit.Fit(ctx, shown.Model.Searcher, shown.Model.Retina, d, settings)
	if err != nil {
		return err
	}
	shown.Pooled, err = out.pool(shown.Evidence)
	if err != nil {
		return err
	}
	warnOfScenes(out, d, nil)
	return out.Write(ctx, Result{JSON: shown.JSON(), Summary: shown.Summary()}, shown.Report)
}

func (c *sceneFitCmd) fitTimes(ctx context.Context, out *Output, r fitRequest) (err error) {
	reader := timefit.Reader{Columns: c.Columns, Conditions: c.Conditions, Terms: effects.Names(r.effects.Formulas...),
		TimeUnit: map[string]time.Duration{"s": time.Second, "ms": time.Millisecond}[c.TimeUnit]}
	reader.Exclude, err = parseMatches("exclude", c.Exclude)
	if err != nil {
		return err
	}
	reader.Displays, err = (dataset.Reader{Pictures: c.Pictures}).Open(ctx, c.Displays)
	if err != nil {
		return err
	}
	reader.Displays.BitDepth = c.BitDepth
	shown := present.Times{Path: filepath.Join(out.folder(), present.SearcherFile)}
	shown.Data, err = reader.Read(ctx, c.Dataset)
	if err != nil {
		return err
	}
	out.Input(append(shown.Data.Files, reader.Displays.Files...)...)
	shown.Model, err = c.model(ctx, out)
	if err != nil {
		return err
	}
	settings := timefit.Settings{Settings: r.settings, Constraints: r.constraints, Rivals: c.Fit.Rivals, Effects: r.effects, Recover: c.Recover,
		Looking: out.Progress("Looking at displays"), Fitting: out.Progress("Fitting"), Recovering: out.Progress("Fitting simulated subjects")}
	shown.Fitted, err = timefit.Fit(ctx, shown.Model.Searcher, shown.Model.Retina, reader.Displays, shown.Data.Subjects, settings)
	if err != nil {
		return err
	}
	shown.Pooled, err = out.pool(shown.Cohort.Evidence())
	if err != nil {
		return err
	}
	warnOfScenes(out, reader.Displays, &shown.Model, append(shown.Data.Warnings, shown.Warnings...)...)
	return out.Write(ctx, Result{JSON: shown.JSON(), Summary: shown.Summary()}, shown.Report)
}
