package boominathan

import (
	"context"
	"io"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/heed-models/heed/cmd/heed/internal/cache"
	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/internal/kernel"
	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/analysis"
	"github.com/heed-models/heed/vigilance/planner"
	"github.com/heed-models/heed/vigilance/ppo"
)

// A variant is the default task with the settings that the figures vary.
type variant struct {
	reward, falseAlarmCost, pLow float64
	signal                       time.Duration
	timing                       vigilance.Timing
}

var standard = func() variant {
	t := vigilance.DefaultTask()
	return variant{t.Reward, t.FalseAlarmCost, t.Levels[0].Accuracy, t.Signal, t.Timing}
}()

func (v variant) task() vigilance.Task {
	t := vigilance.DefaultTask()
	t.Reward, t.FalseAlarmCost, t.Levels[0].Accuracy, t.Signal, t.Timing = v.reward, v.falseAlarmCost, v.pLow, v.signal, v.timing
	return t
}

func (v variant) withReward(x float64) variant         { v.reward = x; return v }
func (v variant) withFalseAlarmCost(x float64) variant { v.falseAlarmCost = x; return v }
func (v variant) withPLow(x float64) variant           { v.pLow = x; return v }
func (v variant) withSignal(x time.Duration) variant   { v.signal = x; return v }
func (v variant) withTiming(x vigilance.Timing) variant {
	v.timing = x
	return v
}

func (v variant) withRewards(rewards ...float64) []variant { return figure.Map(rewards, v.withReward) }

// A run is a variant, solved and simulated.
type run struct {
	variant
	*analysis.Run
	behaviour  analysis.Behaviour
	comparison *analysis.Comparison // with the planner, if the agent is PPO's
}

// A study holds the results that the figures share. Variants with the same schedule have the same onsets, trial by trial.
type study struct {
	Settings
	runs    map[variant]*run
	learned []*run // those of PPO agents, from the standard task on
}

// A job is a variant, a way to solve it, and the number of trials to simulate.
type job struct {
	variant
	learn  bool
	trials int
}

// newStudy solves and simulates each distinct variant once. Those that no figure draws have no curves to smooth, and get
// half the trials.
func newStudy(ctx context.Context, settings Settings, drawn, others []variant) (*study, error) {
	s := &study{Settings: settings, runs: map[variant]*run{}}
	jobs := []job{{standard, true, s.Trials}} // first, as it may be the only long one
	add := func(variants []variant, trials int) {
		for _, v := range variants {
			if !slices.ContainsFunc(jobs, func(j job) bool { return j.variant == v && j.learn == s.Learn }) {
				jobs = append(jobs, job{v, s.Learn, trials})
			}
		}
	}
	add(drawn, s.Trials)
	add(others, s.Trials/2)
	var finished atomic.Int64
	runs := make([]*run, len(jobs))
	err := parallel.For(ctx, len(jobs), func(i int) (err error) {
		runs[i], err = s.play(ctx, jobs[i])
		if err == nil {
			s.Progress(int(finished.Add(1)), len(jobs))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, j := range jobs {
		if j.learn {
			s.learned = append(s.learned, runs[i])
		}
		if j.learn == s.Learn {
			s.runs[j.variant] = runs[i]
		}
	}
	return s, nil
}

func (s *study) play(ctx context.Context, j job) (*run, error) {
	m, err := vigilance.NewModel(j.task())
	if err != nil {
		return nil, err
	}
	var policy vigilance.Policy
	if j.learn {
		policy, err = trained(ctx, m, s.Training)
	} else {
		policy, err = planner.Solve(ctx, m)
	}
	if err != nil {
		return nil, err
	}
	played, err := analysis.Simulate(ctx, m, policy, j.trials, s.Seed, nil)
	if err != nil {
		return nil, err
	}
	r := &run{variant: j.variant, Run: played, behaviour: played.Behaviour()}
	if agent, ok := policy.(*ppo.Agent); ok {
		r.comparison, err = analysis.Compare(ctx, agent, played)
	}
	return r, err
}

// trained returns a PPO agent from the cache, training it first if it is not there. Processors round differently, so each
// kind has its own.
func trained(ctx context.Context, m *vigilance.Model, settings ppo.Settings) (*ppo.Agent, error) {
	key, err := cache.Key(ppo.Version, kernel.Path(), m.Task(), settings)
	if err != nil {
		return nil, err
	}
	return cache.Load(ctx, "agents/"+key+".json", func(w io.Writer) error {
		agent, err := ppo.Train(ctx, m, settings)
		if err != nil {
			return err
		}
		return vigilance.WritePolicy(w, m, ppo.Solver, agent)
	}, func(path string) (*ppo.Agent, error) {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		_, body, err := vigilance.ReadPolicy(file, m)
		if err != nil {
			return nil, err
		}
		return ppo.Decode(m, body)
	})
}
