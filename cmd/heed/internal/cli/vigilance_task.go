package cli

import (
	"time"

	"github.com/heed-models/heed/cmd/heed/internal/advice"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/vigilance"
)

// taskFlags describe a vigilance task. A command embeds them.
type taskFlags struct {
	Step      time.Duration `group:"Task:" default:"120ms" help:"Time from one decision to the next."`
	Signal    time.Duration `group:"Task:" default:"3s" help:"Length of the signal."`
	MeanOnset time.Duration `group:"Task:" default:"5s" help:"Mean wait for the signal; the hazard is step / mean onset."`

	Window                []time.Duration `group:"Task:" placeholder:"OPEN,CLOSE" help:"When a response counts, from the onset, as in 150ms,750ms (default: while the signal lasts)."`
	Strengths             []float64       `group:"Task:" placeholder:"S" help:"Multiples of d' that the signal can have; one is drawn for each trial, unannounced (default: 1)."`
	StrengthProbabilities []float64       `group:"Task:" placeholder:"P" help:"Their probabilities (default: equal)."`

	PLow           float64 `group:"Task:" name:"p-low" default:"0.5" help:"Accuracy of an observation at rest."`
	PHigh          float64 `group:"Task:" name:"p-high" default:"0.7" help:"Accuracy of an observation when attending."`
	AttentionCost  float64 `group:"Task:" default:"1" help:"Cost of attending for a step."`
	FalseAlarmCost float64 `group:"Task:" default:"50" help:"Cost of responding to noise."`
	Reward         float64 `group:"Task:" default:"260" help:"Reward for a hit, before it is divided as --reward-timing says."`
	RewardTiming   string  `group:"Task:" default:"onset" enum:"onset,trial,flat" help:"Divide the reward by the steps since the onset, since the start of the trial, or not at all (onset, trial, flat)."`
	Discount       float64 `group:"Task:" default:"1" help:"Worth of a payment one step later."`

	Schedule           string          `group:"Schedule:" default:"exponential" enum:"exponential,truncated,uniform,listed" help:"Distribution of onsets (exponential, truncated, uniform, listed)."`
	EarliestOnset      time.Duration   `group:"Schedule:" placeholder:"TIME" help:"No signal starts sooner; --mean-onset counts from here."`
	LatestOnset        time.Duration   `group:"Schedule:" placeholder:"TIME" help:"No signal starts later (truncated, uniform)."`
	Onsets             []time.Duration `group:"Schedule:" placeholder:"TIME" help:"The possible onsets (listed)."`
	OnsetProbabilities []float64       `group:"Schedule:" placeholder:"P" help:"Their probabilities (default: equal)."`
	CatchShare         float64         `group:"Schedule:" placeholder:"SHARE" help:"Share of trials with no signal."`
	CatchLength        time.Duration   `group:"Schedule:" placeholder:"TIME" help:"Length of such a trial."`

	Accuracies []float64 `group:"Attention:" placeholder:"P" help:"Accuracy of each level from rest upwards, in place of --p-low and --p-high."`
	DPrime     []float64 `group:"Attention:" name:"d-prime" placeholder:"D" help:"The same as d' of each level's Gaussian evidence."`
	LevelCosts []float64 `group:"Attention:" placeholder:"C" help:"Cost of a step at each level, in place of --attention-cost."`
	Bins       int       `group:"Attention:" default:"2" help:"Bins that a step's evidence is cut into."`
	SwitchCost float64   `group:"Attention:" placeholder:"C" help:"Cost of each change of level."`

	Objective string        `group:"Session:" default:"trial" enum:"trial,second" help:"Maximise the return per trial, or per second of the session (trial, second)."`
	TimeOut   time.Duration `group:"Session:" placeholder:"TIME" help:"Time that a false alarm adds to the session."`
	Interval  time.Duration `group:"Session:" placeholder:"TIME" help:"Time between two trials."`
}

// task returns the task that the flags describe, which may not be valid.
func (f *taskFlags) task(out *Output) (vigilance.Task, error) {
	window, err := responseWindow(f.Window)
	if err != nil {
		return vigilance.Task{}, err
	}
	levels, err := f.levels(out)
	schedule := vigilance.Schedule{
		Kind: vigilance.ScheduleKind(f.Schedule), Mean: f.MeanOnset, Earliest: f.EarliestOnset, Latest: f.LatestOnset,
		Onsets: f.Onsets, Probabilities: f.OnsetProbabilities, CatchShare: f.CatchShare, CatchLength: f.CatchLength,
	}
	if schedule.Kind == vigilance.Uniform || schedule.Kind == vigilance.Listed {
		schedule.Mean = 0
	}
	return vigilance.Task{
		Step: f.Step, Signal: f.Signal, Schedule: schedule, Levels: levels, Bins: f.Bins, SwitchCost: f.SwitchCost,
		Window: window, Strengths: f.Strengths, StrengthProbabilities: f.StrengthProbabilities,
		Reward: f.Reward, Timing: vigilance.Timing(f.RewardTiming), FalseAlarmCost: f.FalseAlarmCost, Discount: f.Discount,
		Objective: vigilance.Objective(f.Objective), TimeOut: f.TimeOut, Interval: f.Interval,
	}, err
}

// responseWindow returns the window that the values of --window give.
func responseWindow(times []time.Duration) (vigilance.Window, error) {
	switch {
	case len(times) == 0:
		return vigilance.Window{}, nil
	case len(times) != 2 || times[1] == 0:
		return vigilance.Window{}, input.Errorf("--window takes two times after the onset, when it opens and when it closes, as in 150ms,750ms")
	}
	return vigilance.Window{Open: times[0], Close: times[1]}, nil
}

func (f *taskFlags) levels(out *Output) ([]vigilance.Level, error) {
	for _, pair := range [][2]string{
		{"accuracies", "d-prime"}, {"accuracies", "p-low"}, {"accuracies", "p-high"},
		{"d-prime", "p-low"}, {"d-prime", "p-high"}, {"level-costs", "attention-cost"},
	} {
		if out.Given(pair[0]) && out.Given(pair[1]) {
			return nil, input.Errorf("--%s and --%s set the same thing; give only one, on the command line or in --config", pair[0], pair[1])
		}
	}
	accuracies, costs := f.Accuracies, f.LevelCosts
	for i, d := range f.DPrime {
		if !(d >= 0) || i > 0 && d < f.DPrime[i-1] {
			return nil, input.Errorf("--d-prime holds %g; its values must start at 0 or more and never fall", d)
		}
		accuracies = append(accuracies, vigilance.Accuracy(d))
	}
	if accuracies == nil {
		accuracies = []float64{f.PLow, f.PHigh}
	}
	if costs == nil {
		costs = []float64{0, f.AttentionCost}
	}
	if len(costs) != len(accuracies) {
		return nil, input.Errorf("there are costs for %d attention levels and accuracies for %d; give --level-costs, and --accuracies or "+
			"--d-prime, a value for each level from rest upwards", len(costs), len(accuracies))
	}
	levels := make([]vigilance.Level, len(costs))
	for i := range levels {
		levels[i] = vigilance.Level{Accuracy: accuracies[i], Cost: costs[i]}
	}
	return levels, nil
}

// model returns the model of the task, and warns of settings that it does not follow to the letter.
func (f *taskFlags) model(out *Output) (*vigilance.Model, error) {
	task, err := f.task(out)
	if err != nil {
		return nil, err
	}
	m, err := vigilance.NewModel(task)
	if err != nil {
		return nil, err
	}
	for _, r := range m.Roundings() {
		out.Note("%s %v is taken as %v, since time passes in steps of %v; a shorter --step follows it more closely",
			advice.Flag(r.Setting), r.Given, r.Used, task.Step)
	}
	if task.Schedule.Mean == 0 && out.Given("mean-onset") {
		out.Warn("--mean-onset has no effect with --schedule %s", f.Schedule)
	}
	if f.CatchLength != 0 && f.CatchShare == 0 {
		out.Warn("--catch-length has no effect without --catch-share, the share of trials with no signal")
	}
	if task.Objective == vigilance.PerTrial && task.TimeOut+task.Interval > 0 {
		out.Warn("the agent ignores --time-out and --interval unless --objective is second")
	}
	return m, nil
}
