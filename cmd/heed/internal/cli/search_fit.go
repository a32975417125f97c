package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/advice"
	"github.com/heed-models/heed/cmd/heed/internal/present/search/fixations"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scanpath"
)

type searchFitCmd struct {
	Fixations []string `arg:"" help:"Tables, or folders of them: one row per trial with a sequence of positions, or one row per fixation or sample with x and y. EyeLink .asc files serve too."`
	Displays  string   `required:"" placeholder:"FILE" help:"Table of the displays: array, target_position and, for --scores, what the items are."`
	Positions string   `required:"" placeholder:"FILE" help:"Table of where the items are: position, x, y and, for boxes, width and height. With a column array, each display has its own."`
	Scores    string   `placeholder:"FILE" help:"Score table whose priorities guide the eye (default: one advantage for the target)."`

	Columns map[string]string `group:"Reading:" mapsep:"," placeholder:"NAME=COLUMN,..." help:"Your names for subject, session, block, condition, trial, display, sequence, fixation, x, y, eye, movement, onset, offset, start_x and start_y. In an .asc file, onset and offset are messages."`
	Repeats string            `group:"Reading:" enum:"count,merge" default:"count" help:"Successive fixations on one item: count each, or merge them."`
	Start   string            `group:"Reading:" enum:"listed,first" default:"listed" help:"Where the eye starts: as the positions list it, or at each trial's first fixation."`
	Boxes   string            `group:"Reading:" enum:"corner,centre,center" default:"corner" help:"What x and y are where positions have a width and height: the top left corner, or the centre."`
	Radius  float64           `group:"Reading:" placeholder:"DISTANCE" help:"How far an item without a box reaches (default: half the distance between neighbours)."`
	Screen  screenSize        `group:"Reading:" placeholder:"WxH" help:"Size of the screen, such as 1280x1024, to count the fixations that are off it."`

	Fit     fitFlags    `embed:"" set:"starts=3"`
	Effects effectsFlag `embed:""`
	Recover int         `group:"Fitting:" default:"1" help:"Data sets to simulate from each subject's fit and fit again; 0 for none."`
}

func (*searchFitCmd) Help() string {
	return examples(
		"heed search fit trials.csv --displays arrays.csv --positions positions.csv",
		"heed search fit trials.csv --displays arrays.csv --positions positions.csv --effects 'guidance ~ condition * group'",
		"heed search fit report.xls --displays arrays.csv --positions boxes.csv --screen 1280x1024 --columns display=stimulus",
	)
}

func (c *searchFitCmd) Run(ctx context.Context, out *Output) error {
	out.Input(append(c.Fixations, c.Displays, c.Positions, c.Scores)...)
	settings, err := c.Fit.settings(out)
	if err != nil {
		return err
	}
	asked, err := c.Effects.ofFit(out)
	if err != nil {
		return err
	}
	study := fixations.Study{Settings: scanpath.Settings{Settings: settings, Effects: asked, Recover: c.Recover, Progress: out.Progress("Fitting")}}
	study.Reader, err = c.reader(ctx)
	if err != nil {
		return err
	}
	study.Terms = effects.Names(asked.Formulas...)
	study.Models, err = c.models(study.Experiment)
	if err != nil {
		return err
	}
	study.Data, err = study.Read(ctx, c.Fixations...)
	if err != nil {
		return err
	}
	for _, warning := range study.Data.Warnings {
		out.Warn("%s", advice.Text(warning))
	}
	study.Results, err = study.Experiment.Fit(ctx, study.Models, study.Data.Subjects, study.Settings)
	if err != nil {
		return err
	}
	study.Pooled, err = out.pool(scanpath.Cohort(study.Results).Evidence())
	if err != nil {
		return err
	}
	return out.Write(ctx, Result{JSON: study.JSON(), Summary: study.Summary()}, study.Report)
}

func (c *searchFitCmd) models(e *scanpath.Experiment) ([]scanpath.Model, error) {
	constraints, err := c.Fit.constraints()
	if err != nil {
		return nil, err
	}
	models, err := e.Models(constraints)
	if err != nil || c.Fit.Rivals {
		return models, err
	}
	return models[:1], nil
}

func (c *searchFitCmd) reader(ctx context.Context) (*scanpath.Reader, error) {
	screen, err := scanpath.ReadScreen(c.Positions, c.Boxes != "corner")
	if err != nil {
		return nil, err
	}
	screen.Radius, screen.Size = c.Radius, scanpath.Size(c.Screen)
	displays, err := search.ReadDisplays(c.Displays, screen.Layout)
	if err != nil {
		return nil, err
	}
	var scorer search.Scorer
	if c.Scores != "" {
		scorer, err = search.ReadScores(c.Scores)
		if err != nil {
			return nil, err
		}
	}
	experiment, err := scanpath.NewExperiment(ctx, screen.Layout, displays, scorer)
	if err != nil {
		return nil, err
	}
	reader := &scanpath.Reader{Experiment: experiment, Screen: screen, Columns: c.Columns, MergeRepeats: c.Repeats == "merge", StartAtFirst: c.Start == "first"}
	return reader, screen.Arrange(experiment)
}

type screenSize scanpath.Size

func (s screenSize) String() string {
	if s.Width == 0 {
		return ""
	}
	return fmt.Sprintf("%gx%g", s.Width, s.Height)
}

func (s *screenSize) UnmarshalText(text []byte) error {
	const largest = 1e9
	_, err := fmt.Sscanln(strings.NewReplacer("x", " ", "X", " ", "×", " ").Replace(string(text)), &s.Width, &s.Height)
	if err != nil || !(min(s.Width, s.Height) > 0 && max(s.Width, s.Height) <= largest) {
		return fmt.Errorf("expected a width and a height, such as 1280x1024, but got %q", text)
	}
	return nil
}
