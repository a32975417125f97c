package cli

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/heed-models/heed/cmd/heed/internal/advice"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/lab"
)

// tableFlags say how a lab's trial tables are written, and which trials to leave out. A command embeds them.
type tableFlags struct {
	Columns         map[string]string `group:"Tables:" mapsep:"," placeholder:"onset=NAME,..." help:"Your names for onset, response, outcome, duration, start, trial, strength, subject, session, block and condition. onset= says that there is no column for the wait; subject=group+mouse or response=a+b joins two columns; response=a|b takes whichever a file has."`
	Outcomes        map[string]string `group:"Tables:" mapsep:"," placeholder:"hit=0,..." help:"Your codes for hit, miss, false_alarm, correct_rejection and incorrect."`
	Missing         string            `group:"Tables:" placeholder:"CODE,..." help:"Numbers and words that stand for no time, such as -1 or inf."`
	TimeUnit        string            `group:"Tables:" default:"s" help:"Unit of the times (s, ms), or of each column, as in onset=ms,response=s."`
	ResponseFrom    string            `group:"Tables:" default:"trial" enum:"trial,onset" help:"What responses are timed from (trial, onset)."`
	FalseStartsFrom string            `group:"Tables:" placeholder:"NAME" help:"What a negative reaction time is counted from: onset (so long before the signal) or trial (minus the time since the wait began, as in PEBL)."`
	NoGo            []string          `group:"Tables:" placeholder:"COLUMN=VALUE" help:"The rows whose onset is that of a no-go stimulus or a sham signal."`
	Premature       []string          `group:"Tables:" placeholder:"COLUMN=VALUE" help:"The rows that a false start ended, where the times do not show it, as in rt=-1."`
	Incorrect       []string          `group:"Tables:" placeholder:"COLUMN=VALUE" help:"The rows whose response was the wrong one, as in correct=0."`
	RowPer          string            `group:"Tables:" default:"trial" enum:"trial,stimulus" help:"What a row is (trial, stimulus)."`
	NamePattern     string            `group:"Tables:" placeholder:"PATTERN" help:"Take labels from each file's name, as in '{subject}_{session}'."`

	Exclude     []string `group:"Exclusions:" placeholder:"COLUMN=VALUE" help:"Leave out the rows that hold a value; join several that must all hold with &."`
	SkipBlocks  int      `group:"Exclusions:" placeholder:"N" help:"Leave out each session's first N blocks."`
	MaxTrials   int      `group:"Exclusions:" placeholder:"N" help:"Keep no more than each session's first N trials."`
	TrimSilence int      `group:"Exclusions:" placeholder:"N" help:"Leave out the trials after a session's last response, if there are N or more."`
}

// read reads the tables of an experiment, and prints any warnings. If the user stated its schedule, they must agree with it.
func (f *tableFlags) read(ctx context.Context, out *Output, paths []string, task vigilance.Task, carry bool, formulas ...effects.Formula) (*lab.Cohort, error) {
	format, err := f.format(out, task)
	if err != nil {
		return nil, err
	}
	format.Carry, format.Terms = carry, effects.Names(formulas...)
	filter := lab.Filter{SkipBlocks: f.SkipBlocks, MaxTrials: f.MaxTrials, TrimSilence: f.TrimSilence}
	filter.Matches, err = parseMatches("exclude", f.Exclude)
	if err != nil {
		return nil, err
	}
	cohort, err := lab.Read(ctx, paths, format, filter)
	if err != nil {
		return nil, err
	}
	out.Input(cohort.Files...)
	if out.Given("mean-onset") || task.Schedule.Kind == vigilance.Uniform || task.Schedule.Kind == vigilance.Listed {
		for _, subject := range cohort.Subjects {
			if err := subject.CheckSchedule(inWholeSteps(task)); err != nil {
				return nil, err
			}
		}
	}
	for i, exclusion := range cohort.Excluded {
		cohort.Excluded[i].Filter = advice.Flag(exclusion.Setting)
	}
	cohort.Warnings = append(cohort.Warnings, cohort.FormulaWarnings(formulas)...)
	for _, warning := range cohort.Warnings {
		out.Warn("%s", advice.Text(warning))
	}
	return cohort, nil
}

// inWholeSteps lengthens a flash to the one step that a model needs. Reading its trials needs no steps.
func inWholeSteps(task vigilance.Task) vigilance.Task {
	if task.Signal > 0 {
		task.Signal = max(task.Signal, task.Step)
	}
	return task
}

func (f *tableFlags) format(out *Output, task vigilance.Task) (format lab.Format, err error) {
	format = lab.Format{
		Step: task.Step, Window: task.Window, Columns: f.Columns, Outcomes: f.Outcomes, CatchLength: task.Schedule.CatchLength, NamePattern: f.NamePattern,
		FromOnset: f.ResponseFrom == "onset", FromStart: f.ResponseFrom == "trial" && out.Given("response-from"),
		FalseStartsFrom: lab.Origin(f.FalseStartsFrom), RowPerStimulus: f.RowPer == "stimulus", Units: map[string]time.Duration{},
	}
	if out.Given("signal") {
		if err := inWholeSteps(task).Validate(); err != nil {
			return format, err
		}
		format.Signal = task.Signal
	}
	if f.Missing != "" {
		format.Missing = strings.Split(f.Missing, ",") // kong would take the -1 of a list for a flag
	}
	for item := range strings.SplitSeq(f.TimeUnit, ",") {
		equals := strings.LastIndex(item, "=")
		unit, known := map[string]time.Duration{"s": time.Second, "ms": time.Millisecond}[strings.TrimSpace(item[equals+1:])]
		switch {
		case !known:
			return format, input.Errorf("--time-unit has %q; give s or ms, or one for each column, as in --time-unit onset=ms,response=s", item)
		case equals < 0:
			format.Unit = unit
		default:
			format.Units[item[:equals]] = unit
		}
	}
	var errs [3]error
	format.NoGo, errs[0] = parseMatches("no-go", f.NoGo)
	format.Premature, errs[1] = parseMatches("premature", f.Premature)
	format.Incorrect, errs[2] = parseMatches("incorrect", f.Incorrect)
	return format, cmp.Or(errs[:]...)
}

func parseMatches(flag string, rules []string) (matches []lab.Match, err error) {
	for _, rule := range rules {
		match, ok := input.ParseMatch(rule)
		if !ok {
			return nil, input.Errorf("--%s has %q; write COLUMN=VALUE for each value, as in --%[1]s kind=a,kind=b", flag, rule)
		}
		matches = append(matches, match)
	}
	return matches, nil
}
