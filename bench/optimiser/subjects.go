package main

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"time"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/lab"
	"github.com/heed-models/heed/vigilance/likelihood"
)

// A subject is one person, mouse or simulation.
type subject struct {
	name     string
	withheld bool // from tuning
	design   likelihood.Design
	trials   []lab.Trial
}

// A recording is a public table of trials, with the settings that its file in examples/ gives it.
type recording struct {
	name, file string
	format     lab.Format
	exclude    []string
	stated     func(*vigilance.Task) // nil if the schedule is left to the trials
	// These are the parameters of the terms that fit takes for it.
	free, byCondition []string
}

func recordings() []recording {
	return []recording{
		{name: "nobre", file: "nobre-foreperiod/trials.csv", free: []string{"no_go_strength", "delay_drift"}, format: lab.Format{
			Signal: time.Second, FromOnset: true, NoGo: matches("trialType=no-go"),
			Columns: map[string]string{"subject": "ID", "onset": "foreperiod", "response": "RT"},
		}},
		{name: "de-gee", file: "degee-sustained-attention/W3333_29.csv", stated: deGeeTask, free: []string{"guess_after_hit"}, byCondition: []string{"engagement"}, format: lab.Format{
			Signal: 3 * time.Second, CatchLength: 14 * time.Second,
			Columns:  map[string]string{"onset": "ToneCloudDurSec", "response": "LickwrtTrialStart", "outcome": "AnimalResponse", "condition": "RewardSize"},
			Outcomes: map[string]string{"hit": "0", "miss": "1", "false_alarm": "2", "correct_rejection": "3"},
		}},
		{name: "go-no-go", file: "degee2020-gonogo/gonogo_audio_mouse.csv", free: []string{"no_go_strength", "delay_drift"}, format: lab.Format{
			Signal: 1500 * time.Millisecond, FromOnset: true, RowPerStimulus: true, Carry: true, NoGo: matches("stimulus=0"),
			Columns: map[string]string{"session": "run", "trial": "trial", "start": "time_trial", "onset": "time_stim", "response": "rt", "strength": "level"},
		}},
		{name: "allen", file: "allen-change-detection/trials.csv", free: []string{"guess_after_hit", "guess_after_false_alarm", "delay_drift"}, exclude: []string{"auto_rewarded=True", "trial_type=aborted&lick_times=[]"}, format: lab.Format{
			Signal: 750 * time.Millisecond, Window: lab.Window{Open: 150 * time.Millisecond, Close: 750 * time.Millisecond}, NoGo: matches("trial_type=catch"),
			Columns: map[string]string{"subject": "mouse_id", "start": "starttime", "onset": "change_time", "response": "lick_times"},
		}},
		{name: "pvt", file: "pvt-light/trials.csv", free: []string{"delay_drift"}, format: lab.Format{
			Signal: time.Second, Window: lab.Window{Open: 100 * time.Millisecond, Close: time.Second}, FromOnset: true,
			Columns: map[string]string{"response": "rt"},
		}},
	}
}

func deGeeTask(t *vigilance.Task) {
	t.Schedule = vigilance.Schedule{Kind: vigilance.Truncated, Mean: 5 * time.Second, Latest: 11 * time.Second, CatchShare: 0.11, CatchLength: 14 * time.Second}
	t.Objective, t.Timing, t.TimeOut, t.Interval = vigilance.PerSecond, vigilance.Flat, 14*time.Second, 2500*time.Millisecond
}

func matches(rules ...string) []input.Match {
	parsed := make([]input.Match, len(rules))
	for i, rule := range rules {
		parsed[i], _ = input.ParseMatch(rule)
	}
	return parsed
}

// design returns what fit makes of a task by default.
func design(task vigilance.Task, stated bool) likelihood.Design {
	return likelihood.Design{Task: task, ScheduleStated: stated, ByCondition: []string{"reward"}}
}

func (r recording) subjects(ctx context.Context, folder string) ([]subject, error) {
	cohort, err := lab.Read(ctx, []string{filepath.Join(folder, r.file)}, r.format, lab.Filter{Matches: matches(r.exclude...)})
	if err != nil {
		return nil, err
	}
	task := vigilance.DefaultTask()
	task.Signal, task.Window = r.format.Signal, r.format.Window
	if r.stated != nil {
		r.stated(&task)
	}
	d := design(task, r.stated != nil)
	d.Free, d.ByCondition = r.free, append(d.ByCondition, r.byCondition...)
	var subjects []subject
	for _, s := range cohort.Subjects {
		subjects = append(subjects, subject{name: path.Join(r.name, s.Name), design: d, trials: s.Trials})
	}
	return subjects, nil
}

// simulated returns an agent with random typical parameters, in 300 trials of each of two conditions. Its signal and its
// waits grow with its number.
func simulated(number int) (subject, error) {
	task, rng := vigilance.DefaultTask(), random.New(1, "benchmark", number)
	task.Signal = time.Duration(5+number) * task.Step
	task.Schedule = vigilance.Schedule{Kind: vigilance.Uniform, Earliest: 5 * task.Step, Latest: 3 * task.Signal}
	experiment, err := vigilance.NewModel(task)
	if err != nil {
		return subject{}, err
	}
	schedule := lab.Plan{Conditions: []string{"low", "high"}, Trials: 300, BlockSize: 50}.Draw(experiment, rng)
	maker, err := likelihood.New(likelihood.Heed, design(task, true), schedule)
	if err != nil {
		return subject{}, err
	}
	between := func(low, high float64) float64 { return low + (high-low)*rng.Float64() }
	reward := between(50, 300)
	truth, err := maker.Values(map[string][]float64{
		"reward": {reward, 2 * reward}, "false_alarm_cost": {between(20, 100)}, "p_high": {between(0.65, 0.9)}, "temperature": {between(0.2, 1)},
	})
	if err != nil {
		return subject{}, err
	}
	return subject{name: fmt.Sprint("simulated/", number), design: design(task, true), trials: maker.Simulator(truth).Trials(rng)}, nil
}

// allSubjects returns the benchmark. Every other subject is withheld.
func allSubjects(ctx context.Context, folder string) ([]subject, error) {
	const simulations = 6
	var all []subject
	for _, r := range recordings() {
		subjects, err := r.subjects(ctx, folder)
		if err != nil {
			return nil, err
		}
		all = append(all, subjects...)
	}
	for number := 1; number <= simulations; number++ {
		s, err := simulated(number)
		if err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	for i := range all {
		all[i].withheld = i%2 == 1
	}
	return all, nil
}
