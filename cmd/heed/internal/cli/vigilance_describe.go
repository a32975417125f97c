package cli

import (
	"context"
	"runtime/debug"
	"time"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/present/vigilance/describe"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/lab"
	"github.com/heed-models/heed/vigilance/likelihood"
)

// A large cohort is most of the heap and stays to the end. By default its size in garbage would gather beside it, whereas
// this share fits in the memory that reading it has already taken.
const manyTrials, largeCohortGCPercent = 250_000, 45

type describeCmd struct {
	Tables []string `arg:"" name:"table" help:"Trial tables (CSV, TSV or .xlsx), or folders of them."`

	Signal      time.Duration   `group:"Task:" placeholder:"TIME" help:"Length of the signal (required)."`
	Window      []time.Duration `group:"Task:" placeholder:"OPEN,CLOSE" help:"When a response counts, from the onset, as in 150ms,750ms (default: while the signal lasts)."`
	Lapse       time.Duration   `group:"Task:" default:"500ms" placeholder:"TIME" help:"A signal that is not answered within this time is a lapse."`
	MeanOnset   time.Duration   `group:"Task:" placeholder:"TIME" help:"Mean wait for the signal, to check the tables against."`
	CatchLength time.Duration   `group:"Task:" placeholder:"TIME" help:"Length of a trial with no signal, where the table has none."`
	Step        time.Duration   `group:"Task:" default:"120ms" help:"How far past the signal's end a hit may come."`
	Reading     tableFlags      `embed:""`
	Effects     effectsFlag     `embed:""`
}

func (*describeCmd) Help() string {
	return "--effects can be for " + report.And(lab.Statistics()) + ".\n\n" + examples(
		"heed vigilance describe trials.csv --signal 3s",
		"heed vigilance describe sessions --signal 3s --effects 'd_prime ~ drug * genotype'",
		"heed vigilance describe sessions --signal 3s --name-pattern '{subject}_{session}' --columns onset=Noise,response=Lick --time-unit ms",
	)
}

func (c *describeCmd) Run(ctx context.Context, out *Output) error {
	window, err := responseWindow(c.Window)
	if err != nil {
		return err
	}
	if c.Lapse <= 0 {
		return input.Errorf("--lapse is %v; give a reaction time, as in --lapse 500ms", c.Lapse)
	}
	task := vigilance.DefaultTask()
	task.Window = window
	task.Signal, task.Step, task.Schedule.CatchLength = c.Signal, c.Step, c.CatchLength
	if out.Given("mean-onset") {
		task.Schedule.Mean = c.MeanOnset
	}
	formulas, err := c.Effects.formulas(out, figure.Map(likelihood.Parameters(likelihood.Heed), func(p fit.Parameter) string { return p.Name })...)
	if err != nil {
		return err
	}
	cohort, err := c.Reading.read(ctx, out, c.Tables, task, false, formulas...)
	if err != nil {
		return err
	}
	if out.Given("lapse") {
		cohort.Lapse = c.Lapse
	}
	if cohort.Trials() > manyTrials {
		debug.SetGCPercent(largeCohortGCPercent)
	}
	evidence, err := cohort.Evidence(ctx, formulas)
	if err != nil {
		return err
	}
	pooled, err := out.pool(evidence)
	if err != nil {
		return err
	}
	description, err := describe.Describe(ctx, cohort, pooled)
	if err != nil {
		return err
	}
	return out.Write(ctx, Result{JSON: description, Summary: description.Summary()}, description.Report)
}
