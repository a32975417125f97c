package cli

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/likelihood"
)

// subjectFlags say how a subject falls short of the optimal agent. A command that embeds them sets their defaults.
type subjectFlags struct {
	Temperature float64       `group:"Subject:" default:"${temperature}" help:"Noise of the agent's choices, in the units of the payments."`
	MotorDelay  time.Duration `group:"Subject:" default:"${motor_delay}" help:"Mean time from a decision to the response."`
	GuessRate   float64       `group:"Subject:" default:"${guess_rate}" help:"Responses per second that owe nothing to the agent."`
	Engagement  float64       `group:"Subject:" default:"${engagement}" help:"Share of trials in which the subject responds at all."`
	Persistence float64       `group:"Subject:" default:"${persistence}" help:"Correlation of engagement from one trial to the next."`
}

// likelihoodFlags are what fit and recover add to a task: the rest of the parameters, and how to search.
type likelihoodFlags struct {
	Model  string `group:"Fitting:" default:"heed" enum:"${vigilance_models}" help:"The model whose parameters are reported; the others are its rivals (${enum})."`
	States int    `group:"Fitting:" default:"2" help:"Hidden states of glm_hmm; 1 makes it a plain logistic regression."`

	Subject subjectFlags `kong:"embed,set='temperature=0.3',set='motor_delay=150ms',set='guess_rate=0.02',set='engagement=0.85',set='persistence=0.7'"`
	Fit     fitFlags     `embed:"" set:"starts=8"`
}

// vigilanceModels lists the names that --model takes.
func vigilanceModels() string {
	return strings.Join(figure.Map(likelihood.Rules(), likelihood.Rule.Name), ",")
}

func (f *likelihoodFlags) rule() likelihood.Rule {
	if glm := (likelihood.GLMHMM{States: f.States}); f.Model == glm.Name() {
		return glm
	}
	return likelihood.RuleNamed(f.Model)
}

// values returns every parameter of heed's model as the flags have it, defaults included.
func (f *likelihoodFlags) values(task vigilance.Task) map[string]float64 {
	rest, attend, s := task.Levels[0], task.Levels[len(task.Levels)-1], f.Subject
	values := map[string]float64{
		"reward": task.Reward, "false_alarm_cost": task.FalseAlarmCost, "attention_cost": attend.Cost,
		"p_low": rest.Accuracy, "p_high": attend.Accuracy, "temperature": s.Temperature, "mean_onset": task.Schedule.Mean.Seconds(),
		"motor_delay": s.MotorDelay.Seconds(), "guess_rate": s.GuessRate, "engagement": s.Engagement, "persistence": s.Persistence,
	}
	if len(task.Levels) == 1 {
		delete(values, "p_low")
	}
	if task.Schedule.Mean == 0 {
		delete(values, "mean_onset")
	}
	return values
}

// constraints returns those of the fitting flags, and refuses a parameter that has its own flag too.
func (f *likelihoodFlags) constraints(out *Output) (fit.Constraints, error) {
	if f.States < 1 || f.States > likelihood.MaxStates {
		return fit.Constraints{}, input.Errorf("--states is %d; expected 1 to %d", f.States, likelihood.MaxStates)
	}
	c, err := f.Fit.constraints()
	for _, p := range likelihood.Parameters(likelihood.Heed) {
		if _, fixed := c.Fixed[p.Name]; fixed && givenByFlag(out, p.Name) {
			return c, input.Errorf("%s is set both by --fix and by a flag of its own; give only one, on the command line or in --config", p.Name)
		}
	}
	return c, err
}

// givenByFlag reports whether the user set a parameter through the flags of the task or the subject.
func givenByFlag(out *Output, name string) bool {
	levels := out.Given("accuracies") || out.Given("d-prime")
	implied := map[string]bool{"p_low": levels, "p_high": levels, "attention_cost": out.Given("level-costs")}
	return out.Given(parameterFlag(name)) || implied[name]
}

// fitting returns the fit of a task under some constraints. Unless --by-condition is given, the parameters in usual vary
// by condition or, with none there, the model's counterpart to the reward.
func (f *likelihoodFlags) fitting(out *Output, task vigilance.Task, c fit.Constraints, usual ...string) (likelihood.Fitting, error) {
	if len(usual) == 0 {
		for _, p := range f.rule().Parameters() {
			if p.ByCondition {
				usual = append(usual, p.Name)
			}
		}
	}
	if !out.Given("by-condition") {
		c.ByCondition = slices.DeleteFunc(usual, c.Holds)
	}
	design := likelihood.Design{Model: f.rule(), Task: task, Values: c.Fixed, Free: c.Free, ByCondition: c.ByCondition, Folds: f.Fit.Folds}
	design.ScheduleStated = slices.ContainsFunc([]string{"schedule", "earliest-onset", "catch-share"}, out.Given)
	settings, err := f.Fit.settings(out)
	return likelihood.Fitting{Design: design, Rivals: f.Fit.Rivals, GLMHMM: likelihood.GLMHMM{States: f.States}, Settings: settings}, cmp.Or(err, design.Validate())
}
