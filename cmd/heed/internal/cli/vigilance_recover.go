package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	presentfit "github.com/heed-models/heed/cmd/heed/internal/present/fit"
	"github.com/heed-models/heed/cmd/heed/internal/present/vigilance/recovery"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/lab"
	"github.com/heed-models/heed/vigilance/likelihood"
)

type recoverCmd struct {
	Tables []string `arg:"" name:"table" optional:"" help:"Trial tables whose schedule to follow, a subject for each data set in turn."`

	Trials []int    `group:"Study:" placeholder:"N" help:"Trials in each condition (default: as in the tables, or 1000). Give several to see how many you need."`
	Sets   int      `group:"Study:" default:"10" help:"Data sets to simulate; with --subjects, cohorts of the largest size."`
	Vary   []string `group:"Study:" sep:"none" placeholder:"NAME=A,B" help:"A parameter's true value in each condition, as in reward=200,400. May be repeated."`
	MadeBy string   `group:"Study:" placeholder:"MODEL" help:"What makes the data: any of the names that --model takes (default: that model)."`

	Subjects []int   `group:"Power:" placeholder:"N" help:"Find the power of cohorts of these sizes to show the change in --vary."`
	Spread   float64 `group:"Power:" help:"Standard deviation of that change between subjects, on the scale of its effects (0.1 is about 10% of a reward)."`

	Likelihood likelihoodFlags `embed:""`
	Task       taskFlags       `embed:""`
	Reading    tableFlags      `embed:""`
}

func (*recoverCmd) Help() string {
	return "The flags of the task and the subject are the truth. --fix gives a true value that the fits are told. " +
		"Give the truth of another model's own parameters with --vary or --fix.\n\n" + examples(
		"heed vigilance recover --vary reward=200,400 --trials 3000",
		"heed vigilance recover --trials 300,1000,3000 --no-rivals --no-intervals",
		"heed vigilance recover --vary p_high=0.7,0.75 --spread 0.1 --subjects 6,9,12 --trials 300,1000",
		"heed vigilance recover mouse12.csv --signal 3s --p-high 0.8",
	)
}

func (c *recoverCmd) Run(ctx context.Context, out *Output) error {
	model, err := c.Task.model(out)
	if err != nil {
		return err
	}
	study, conditions, err := c.study(out, model.Task())
	if err != nil {
		return err
	}
	sizes := slices.Compact(slices.Sorted(slices.Values(c.Trials)))
	schedule := func(size, _ int, rng *rand.Rand) []lab.Trial {
		return lab.Plan{Conditions: conditions, Trials: size, BlockSize: 60}.Draw(model, rng)
	}
	usual := 1000
	if len(c.Tables) > 0 {
		cohort, err := c.Reading.read(ctx, out, c.Tables, model.Task(), false)
		if err != nil {
			return err
		}
		conditions = cohort.Conditions()
		usual = cohort.Trials() / len(cohort.Subjects) / len(conditions)
		schedule = func(size, set int, _ *rand.Rand) []lab.Trial {
			trials := cohort.Subjects[set%len(cohort.Subjects)].Trials
			if c.Trials == nil {
				return trials
			}
			return lab.Repeat(trials, size*len(conditions))
		}
	}
	if sizes == nil {
		sizes = []int{usual}
	}
	if err := c.checkSize(sizes, len(conditions)); err != nil {
		return err
	}
	if c.Subjects != nil || out.Given("spread") {
		return c.plan(ctx, out, study, sizes, schedule)
	}
	result := recovery.Result{MadeBy: study.MadeBy, Trials: sizes}
	for _, size := range sizes {
		study.Schedule = func(set int, rng *rand.Rand) []lab.Trial { return schedule(size, set, rng) }
		study.Fitting.Progress = out.Progress(fmt.Sprintf("Fitting %d trials", size))
		r, err := study.Run(ctx)
		if err != nil {
			return err
		}
		result.Studies = append(result.Studies, presentfit.Study(r))
	}
	return out.Write(ctx, Result{JSON: result.JSON(), Summary: result.Summary()}, result.Report)
}

// plan finds the power of cohorts, with so many trials in a condition.
func (c *recoverCmd) plan(ctx context.Context, out *Output, study likelihood.Recovery, sizes []int, schedule func(size, set int, rng *rand.Rand) []lab.Trial) error {
	planning := likelihood.Planning{Recovery: study, Spread: c.Spread, Subjects: slices.Compact(slices.Sorted(slices.Values(c.Subjects)))}
	var changed []string
	for name, values := range study.Truth {
		if len(values) > 1 {
			changed = append(changed, name)
		}
	}
	if c.Subjects == nil || len(changed) != 1 || !out.Given("spread") {
		return input.Errorf("power needs the sizes of the cohorts, the change in one parameter, and how much that differs between subjects; " +
			"give all three, as in --subjects 8,12 --vary p_high=0.7,0.75 --spread 0.1")
	}
	planning.Parameter = changed[0]
	result := recovery.Power{Planning: planning, Trials: sizes}
	for _, size := range sizes {
		planning.Recovery.Schedule = func(set int, rng *rand.Rand) []lab.Trial { return schedule(size, set, rng) }
		planning.Recovery.Fitting.Progress = out.Progress(fmt.Sprintf("Fitting %d trials", size))
		curve, err := planning.Run(ctx)
		if err != nil {
			return err
		}
		result.Curves = append(result.Curves, curve)
	}
	return out.Write(ctx, Result{JSON: result.JSON(), Summary: result.Summary()}, result.Report)
}

func (c *recoverCmd) checkSize(sizes []int, conditions int) error {
	const fewest, mostSets, mostTrials = 20, 1000, 10_000_000
	switch {
	case c.Sets < 1 || c.Sets > mostSets:
		return input.Errorf("--sets is %d; expected 1 to %d", c.Sets, mostSets)
	case sizes[0] < fewest:
		return input.Errorf("--trials is %d; a fit needs at least %d trials in a condition", sizes[0], fewest)
	case slices.Max(sizes) > mostTrials/c.Sets/conditions/slices.Max(append([]int{1}, c.Subjects...)):
		return input.Errorf("--trials and --sets ask for more than %d trials at once; lower one of them", mostTrials)
	}
	return nil
}

// study returns the recovery that the flags describe, less its schedule, and names for the conditions of --vary.
func (c *recoverCmd) study(out *Output, task vigilance.Task) (r likelihood.Recovery, conditions []string, err error) {
	constraints, err := c.Likelihood.constraints(out)
	if err != nil {
		return r, nil, err
	}
	values, truth := c.Likelihood.values(task), map[string][]float64{}
	if len(c.Tables) > 0 && !out.Given("mean-onset") {
		delete(values, "mean_onset")
	}
	maps.DeleteFunc(values, func(name string, _ float64) bool { return !likelihood.Has(c.Likelihood.rule(), name) })
	for _, p := range c.Likelihood.rule().Parameters() {
		if !likelihood.Has(likelihood.Heed, p.Name) {
			values[p.Name] = p.Value
		}
	}
	maps.Copy(values, constraints.Fixed)
	for name, value := range values {
		truth[name] = []float64{value}
	}
	varied, err := parseVary(c.Vary)
	if err != nil {
		return r, nil, err
	}
	conditions = []string{""}
	for _, list := range varied {
		if len(list) > len(conditions) {
			conditions = make([]string, len(list))
			for i := range list {
				conditions[i] = strconv.Itoa(i + 1)
			}
		}
	}
	maps.Copy(truth, varied)
	usual := slices.Sorted(maps.Keys(varied))
	for _, name := range usual {
		if _, fixed := constraints.Fixed[name]; fixed {
			return r, nil, input.Errorf("%s is both fixed and in --vary; a fixed parameter has one value", name)
		}
	}
	if c.Subjects != nil {
		usual = nil // the test is that of fit --effects, where the reward varies too
	}
	delete(constraints.Fixed, "mean_onset") // it is held in any case, and its truth may come from the schedule
	r = likelihood.Recovery{Truth: truth, MadeBy: cmp.Or(c.MadeBy, c.Likelihood.Model), Sets: c.Sets}
	r.Fitting, err = c.Likelihood.fitting(out, task, constraints, usual...)
	r.Fitting.Design.ScheduleStated = r.Fitting.Design.ScheduleStated || len(c.Tables) == 0
	if !r.Fitting.Rivals && r.MadeBy == c.Likelihood.Model {
		r.Fitting.Settings.Folds = 0 // there is nothing to compare
	}
	return r, conditions, err
}

// parseVary reads lists such as reward=200,400. A configuration file joins several of them with commas.
func parseVary(entries []string) (map[string][]float64, error) {
	varied, name := map[string][]float64{}, ""
	for _, item := range strings.FieldsFunc(strings.Join(entries, ","), func(r rune) bool { return r == ',' || r == '\\' }) {
		if key, value, found := strings.Cut(item, "="); found {
			name, item = parameterName(key), value
		}
		value, err := strconv.ParseFloat(strings.TrimSpace(item), 64)
		if err != nil || name == "" {
			return nil, input.Errorf("--vary has %q; give a parameter and a plain number for each condition (times in seconds), as in reward=200,400", item)
		}
		varied[name] = append(varied[name], value)
	}
	return varied, nil
}
