package cli

import (
	"context"
	"slices"

	"github.com/heed-models/heed/cmd/heed/internal/present/vigilance/trialfit"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/vigilance/lab"
	"github.com/heed-models/heed/vigilance/likelihood"
)

type vigilanceFitCmd struct {
	Tables []string `arg:"" name:"table" help:"Trial tables (CSV, TSV or .xlsx), or folders of them."`

	Reading        tableFlags      `embed:""`
	Likelihood     likelihoodFlags `embed:""`
	Effects        effectsFlag     `embed:""`
	AttentionTable string          `group:"Fitting:" default:"auto" enum:"auto,yes,no" help:"Save attention at every step of every trial (auto: for up to 100,000 trials; yes; no)."`
	Simulate       int             `group:"Fitting:" default:"1" placeholder:"N" help:"Data sets to simulate from each subject's fit, on its own schedule, and save as a trial table; 0 for none."`
	Task           taskFlags       `embed:""`
}

const mostSimulations = 1000

func (*vigilanceFitCmd) Help() string {
	return "--signal is required. A parameter's own flag, or --fix, holds it at a value. Otherwise the attention cost is 1, p-low is 0.5, " +
		"the schedule of onsets comes from the table, and the rest are estimated, the reward for each condition. " +
		"If held-out data show that something else changed between conditions, that varies in its place. " +
		"History, drift and the subject's other terms are taken where held-out data support them; --free and --fix overrule that.\n\n" + examples(
		"heed vigilance fit trials.csv --signal 3s",
		"heed vigilance fit sessions --signal 3s --effects 'p_high ~ drug + pupil' --effects 'reward ~ condition'",
		"heed vigilance fit trials.csv --signal 3s --model diffusion --by-condition bound,signal_drift",
		"heed vigilance fit sessions --config rig.toml --by-condition reward,engagement --motor-delay 100ms",
	)
}

func (c *vigilanceFitCmd) fitting(out *Output) (likelihood.Fitting, error) {
	if !out.Given("p-high") {
		c.Task.PHigh = max(c.Task.PHigh, c.Task.PLow) // it is to be estimated, so its default must not clash
	}
	model, err := c.Task.model(out)
	if err != nil {
		return likelihood.Fitting{}, err
	}
	constraints, err := c.Likelihood.constraints(out)
	if err != nil {
		return likelihood.Fitting{}, err
	}
	for name, value := range c.Likelihood.values(model.Task()) {
		if givenByFlag(out, name) {
			constraints.Fixed[name] = value
		}
	}
	return c.Likelihood.fitting(out, model.Task(), constraints)
}

func (c *vigilanceFitCmd) Run(ctx context.Context, out *Output) error {
	if c.Simulate < 0 || c.Simulate > mostSimulations {
		return input.Errorf("--simulate is %d; expected 0 to %d data sets", c.Simulate, mostSimulations)
	}
	fitting, err := c.fitting(out)
	if err != nil {
		return err
	}
	fitting.Effects, err = c.Effects.ofFit(out, lab.Statistics()...)
	if err != nil {
		return err
	}
	cohort, err := c.Reading.read(ctx, out, c.Tables, fitting.Design.Task, true, fitting.Effects.Formulas...)
	if err != nil {
		return err
	}
	fitting.Covariates, err = cohort.Covariates(fitting.Effects.Formulas)
	if err != nil {
		return err
	}
	terms := likelihood.Terms()
	if out.Given("by-condition") {
		terms = slices.DeleteFunc(terms, func(t likelihood.Term) bool { return t.ByCondition })
	}
	fitting.Progress = out.Progress("Choosing terms")
	fitting, choices, err := fitting.Choose(ctx, cohort.Subjects, terms)
	if err != nil {
		return err
	}
	fitting.Progress = out.Progress("Fitting")
	var (
		fitted      []likelihood.Fitted
		attribution *likelihood.Attribution
	)
	if out.Given("by-condition") || len(fitting.Effects.Formulas) > 0 {
		fitted, err = fitting.Run(ctx, cohort.Subjects)
	} else {
		fitted, attribution, err = fitting.RunWithCauses(ctx, cohort.Subjects)
	}
	if err != nil {
		return err
	}
	pooled, err := out.pool(likelihood.Cohort(fitted).Evidence())
	if err != nil {
		return err
	}
	result := trialfit.New(cohort, fitted, pooled, fitting.Settings)
	result.Attribution, result.Choices = attribution, choices
	result.Predictions, err = likelihood.Predict(ctx, fitted, out.Seed)
	if err != nil {
		return err
	}
	result.Changes, err = likelihood.Changes(ctx, cohort)
	if err != nil {
		return err
	}
	result.Simulations = c.Simulate
	result.AttentionTable = c.AttentionTable == "yes" || c.AttentionTable == "auto" && cohort.Trials() <= 100_000
	return out.Write(ctx, Result{JSON: result.JSON(), Summary: result.Summary()}, result.Report)
}
