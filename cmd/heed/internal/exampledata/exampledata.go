// Package exampledata simulates a cohort of mice and writes its sessions as a behaviour rig would, for people to practise on. The
// files have the rig's own column names and codes, times in milliseconds, and -1 where there was no lick.
package exampledata

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/lab"
	"github.com/heed-models/heed/vigilance/likelihood"
)

// A Cohort says how much to simulate.
type Cohort struct {
	Mice, Sessions int
	Trials         int // in a session, for each size of reward
	// Drug gives muscimol in every other session, which lowers p_high, and less so in every other mouse, which is a knockout.
	Drug bool
}

// A Mouse is a row of the table of true values.
type Mouse struct {
	Name           string  `json:"subject"`
	SmallReward    float64 `json:"reward_small"`
	LargeReward    float64 `json:"reward_large"`
	FalseAlarmCost float64 `json:"false_alarm_cost"`
	PHigh          float64 `json:"p_high"`
}

// What muscimol takes from p_high, on average, by genotype.
var muscimol = map[string]float64{"het": 0.08, "ko": 0.02}

// treatment returns a mouse's drug in a session, and its genotype. Half the mice of each genotype begin with muscimol.
func treatment(mouse, day int) (drug, genotype string) {
	return []string{"control", "muscimol"}[(day+mouse/2)%2], []string{"het", "ko"}[mouse%2]
}

// Write passes a file for each mouse and session to add, and returns what made each mouse.
func (c Cohort) Write(ctx context.Context, seed uint64, add func(name string, write func(io.Writer) error) error) ([]Mouse, error) {
	task := vigilance.DefaultTask()
	task.Schedule = vigilance.Schedule{
		Kind: vigilance.Truncated, Mean: 5 * time.Second, Latest: 11 * time.Second, CatchShare: 0.11, CatchLength: 14 * time.Second,
	}
	model, err := vigilance.NewModel(task)
	if err != nil {
		return nil, err
	}
	mice := make([]Mouse, c.Mice)
	return mice, parallel.For(ctx, c.Mice, func(i int) error {
		rng := random.New(seed, "rig", i)
		around := func(typical, spread float64) float64 { return math.Round(typical * math.Exp(spread*rng.NormFloat64())) }
		small := around(200, 0.2)
		mice[i] = Mouse{fmt.Sprintf("m%02d", i+1), small, around(2*small, 0.1), around(50, 0.2), min(around(75, 0.04), 95) / 100}
		trials, err := c.run(mice[i], model, rng)
		var drugged []lab.Trial
		if c.Drug && err == nil {
			_, genotype := treatment(i, 0)
			mouse := mice[i]
			mouse.PHigh -= muscimol[genotype] + 0.01*rng.NormFloat64()
			drugged, err = c.run(mouse, model, rng)
		}
		for day := 0; day < c.Sessions && err == nil; day++ {
			session, labels := trials[2*c.Trials*day:][:2*c.Trials], []any{}
			if drug, genotype := treatment(i, day); c.Drug {
				labels = []any{drug, genotype}
				if drug == "muscimol" {
					session = drugged[2*c.Trials*day:][:2*c.Trials]
				}
			}
			write := func(w io.Writer) error { return writeSession(w, session, labels, rng) }
			err = cmp.Or(ctx.Err(), add(mice[i].Name+"_"+session[0].Session+".csv", write))
		}
		return err
	})
}

func (c Cohort) run(mouse Mouse, task *vigilance.Model, rng *rand.Rand) ([]lab.Trial, error) {
	var schedule []lab.Trial
	for day := range c.Sessions {
		plan := lab.Plan{Session: fmt.Sprintf("day%02d", day+1), Conditions: []string{"2", "12"}, Trials: c.Trials, BlockSize: 60}
		schedule = append(schedule, plan.Draw(task, rng)...)
	}
	m, err := likelihood.New(likelihood.Heed, likelihood.Design{Task: task.Task(), ScheduleStated: true, ExactTimes: true}, schedule)
	if err != nil {
		return nil, err
	}
	values, err := m.Values(map[string][]float64{
		"reward": {mouse.SmallReward, mouse.LargeReward}, "false_alarm_cost": {mouse.FalseAlarmCost}, "p_high": {mouse.PHigh},
		"temperature": {0.3},
	})
	if err != nil {
		return nil, err
	}
	return m.Simulator(values).Trials(rng), nil
}

// writeSession times each lick to the millisecond. On a false alarm the noise stops just after the lick. The
// pupil and running speed wander by themselves, and say nothing about the behaviour. Labels are the drug and the genotype, or none.
func writeSession(w io.Writer, trials []lab.Trial, labels []any, rng *rand.Rand) error {
	codes := []vigilance.Outcome{vigilance.Hit, vigilance.Miss, vigilance.FalseAlarm, vigilance.CorrectRejection}
	t := table.New("")
	drift := 0.0
	for i, trial := range trials {
		noise, lick := math.Round(1000*trial.Noise), -1.0
		if trial.Responded() {
			lick = math.Ceil(1000 * trial.Response)
		}
		if trial.Outcome == vigilance.FalseAlarm {
			noise = lick + float64(10+rng.IntN(10))
		}
		drift = 0.9*drift + 0.03*rng.NormFloat64()
		row := t.Row().Cell("Trial", i+1).Cell("Reward_uL", trial.Condition).Cell("Noise_ms", int(noise)).Cell("Lick_ms", int(lick)).
			Cell("Result", slices.Index(codes, trial.Outcome)).Cell("Pupil", math.Round(1000*(0.45+drift))/1000).Cell("Speed", math.Round(max(0, 40*rng.NormFloat64()))/10)
		for k, label := range labels {
			row.Cell([]string{"Drug", "Genotype"}[k], label)
		}
	}
	return t.WriteCSV(w)
}
