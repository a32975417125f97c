package ppo

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/vigilance"
)

// small returns a task with six steps of signal, whose optimum is known by enumeration, after the given change.
func small(change func(*vigilance.Task)) *vigilance.Model {
	task := vigilance.DefaultTask()
	task.Signal, task.Schedule.Mean = 6*task.Step, 1500*time.Millisecond
	task.Levels, task.Reward, task.FalseAlarmCost = vigilance.TwoLevels(0.5, 0.85, 1), 60, 20
	if change != nil {
		change(&task)
	}
	return testassert.Must(vigilance.NewModel(task))
}

// everything turns on each setting that the paper's task lacks, but for the objective.
func everything(task *vigilance.Task) {
	task.Schedule = vigilance.Schedule{Kind: vigilance.Uniform, Earliest: time.Second, Latest: 2 * time.Second, CatchShare: 0.2, CatchLength: 3 * time.Second}
	task.Levels = []vigilance.Level{{Accuracy: 0.5}, {Accuracy: 0.7, Cost: 0.3}, {Accuracy: 1, Cost: 3}}
	task.Bins, task.SwitchCost = 3, 0.5
}

func perSecond(task *vigilance.Task) {
	task.Objective, task.TimeOut, task.Interval = vigilance.PerSecond, 14*time.Second, 2*time.Second
}

func brief(steps int) Settings {
	s := DefaultSettings()
	s.Steps, s.Hidden, s.Environments, s.Rollout, s.Minibatch = steps, 32, 32, 32, 128
	return s
}

func TestLearnsNearlyTheExactOptimum(t *testing.T) {
	for name, c := range map[string]struct {
		change  func(*vigilance.Task)
		optimum float64
	}{
		"onset":            {nil, 11.124520},
		"informative rest": {func(t *vigilance.Task) { t.Levels[0].Accuracy = 0.6 }, 12.014805},
		"flat":             {func(t *vigilance.Task) { t.Timing, t.Reward = vigilance.Flat, 30 }, 17.866437},
		"trial":            {func(t *vigilance.Task) { t.Timing, t.Reward = vigilance.FromTrial, 300 }, 20.466249},
		"in thousands": {func(t *vigilance.Task) {
			t.Reward, t.FalseAlarmCost, t.Levels[1].Cost = 60e3, 20e3, 1e3
		}, 11124.520},
	} {
		agent := testassert.Must(Train(t.Context(), small(c.change), brief(200_000)))
		if got := testassert.Must(agent.Evaluate(t.Context(), 3000, 1)); got.Mean < 0.97*c.optimum || 2*got.Low-got.Mean > c.optimum {
			t.Errorf("%s: return %v, and the optimum is %g", name, got, c.optimum)
		}
	}
}

// The tuned Stable-Baselines3 agent gives up at this reward.
func TestDoesNotGiveUpWhereTheTaskOnlyJustPays(t *testing.T) {
	task, s := vigilance.DefaultTask(), DefaultSettings()
	task.Reward, s.Steps = 190, 600_000
	agent := testassert.Must(Train(t.Context(), testassert.Must(vigilance.NewModel(task)), s))
	if got := testassert.Must(agent.Evaluate(t.Context(), 1000, 1)); got.Mean < 2 {
		t.Errorf("return %v, and the optimum is 2.30", got)
	}
}

// The agents are half trained, so that their critics are wrong.
func TestEvaluateAgreesWithPlainSimulation(t *testing.T) {
	for name, change := range map[string]func(*vigilance.Task){
		"everything": everything,
		"discount":   func(t *vigilance.Task) { t.Discount = 0.9 },
		"per second": func(t *vigilance.Task) { everything(t); perSecond(t) },
		"strengths and a window": func(t *vigilance.Task) {
			t.Strengths, t.Window = []float64{0.5, 1.5}, vigilance.Window{Open: 4 * t.Step, Close: 8 * t.Step}
			perSecond(t)
		},
	} {
		m := small(change)
		agent := testassert.Must(Train(t.Context(), m, brief(20_000)))
		var summary vigilance.Summary
		for trial := range vigilance.Simulate(m, agent, 30_000, 1) {
			summary.Add(trial)
		}
		got, want := testassert.Must(agent.Evaluate(t.Context(), 6000, 1)), summary.Return()
		if m.Task().Objective == vigilance.PerSecond {
			want = summary.Rate()
		}
		if se := math.Hypot(got.High-got.Mean, want.High-want.Mean) / estimate.Z; !(math.Abs(got.Mean-want.Mean) < 4*se) {
			t.Errorf("%s: Evaluate gives %v, and simulation %v", name, got, want)
		}
	}
}

// A sample's target with lambda = 1 and a critic of 0 is the rest of its own trial's rewards.
func TestAdvantagesStopAtTheEndOfATrial(t *testing.T) {
	trainer := testassert.Must(newTrainer(small(nil), brief(1)))
	trainer.collect()
	trainer.estimateAdvantages(1, 1)
	ends := 0
	for i, s := range trainer.samples {
		want := 0.0
		for at := i; at < len(trainer.samples); at += len(trainer.episodes) {
			want += trainer.samples[at].pay - trainer.samples[at].cost
			if trainer.samples[at].over {
				ends++
				break
			}
		}
		if math.Abs(s.target-want) > 1e-9 {
			t.Fatalf("sample %d has the target %g, and the rest of its trial pays %g", i, s.target, want)
		}
	}
	if ends == 0 {
		t.Error("no trial ended")
	}
}

// Under a critic that says 1 everywhere, what follows a step is worth the chance that the trial goes on.
func TestARolloutThatEndsInMidTrialIsBootstrapped(t *testing.T) {
	trainer := testassert.Must(newTrainer(small(nil), brief(1)))
	agent, tensors := trainer.agent, trainer.agent.critic.Tensors()
	tensors["critic.4.bias"].Values[0] = 1
	if err := agent.critic.SetTensors(tensors); err != nil {
		t.Fatal(err)
	}
	trainer.collect()
	trainer.estimateAdvantages(0.9, 1)
	for i := len(trainer.samples) - len(trainer.episodes); i < len(trainer.samples); i++ {
		s, oldest := trainer.samples[i], float64(trainer.input(i)[agent.size-1])/agent.beliefGain
		want := agent.unit*(1-oldest) - s.cost
		if agent.model.Action(s.action) == vigilance.Respond {
			want = s.pay
		}
		if math.Abs(s.target-want) > 1e-4 {
			t.Errorf("sample %d has the target %g, want %g", i, s.target, want)
		}
	}
}

func TestActorSlopeIsTheGradientOfTheClippedObjective(t *testing.T) {
	trainer := testassert.Must(newTrainer(small(nil), brief(1)))
	trainer.entropyWeight = 0.3
	logits := []float64{0.5, -1, 0.25} // action 2 has a probability of 0.39
	for _, chance := range []float64{0.2, 0.36, 0.42, 0.7} {
		for _, advantage := range []float64{-1.5, 2} {
			want := fd.Gradient(nil, func(logits []float64) float64 {
				p := make([]float64, len(logits))
				for i, logit := range logits {
					p[i] = math.Exp(logit - floats.LogSumExp(logits))
				}
				ratio := p[2] / chance
				return -min(ratio*advantage, max(0.8, min(1.2, ratio))*advantage) - 0.3*stat.Entropy(p)
			}, logits, nil)
			got := make([]float32, 3)
			trainer.actorGradient(got, []float32{0.5, -1, 0.25}, &sample{action: 2, chance: chance, advantage: advantage})
			for i := range got {
				if math.Abs(float64(got[i])-want[i]) > 1e-5 {
					t.Errorf("old chance %g, advantage %g: gradient %v, want %v", chance, advantage, got, want)
				}
			}
		}
	}
}

func TestAgentsAreTheSameAloneAndSideBySide(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	m := small(everything)
	alone := testassert.Must(testassert.Must(Train(t.Context(), m, brief(5000))).MarshalJSON())
	runtime.GOMAXPROCS(4)
	err := parallel.For(t.Context(), 3, func(i int) error {
		s := brief(5000)
		s.Seed += uint64(i / 2)
		if same := slices.Equal(alone, testassert.Must(testassert.Must(Train(t.Context(), m, s)).MarshalJSON())); same != (i < 2) {
			return errors.New("an agent must depend on its seed, and on nothing else")
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

func TestStepsAllocateNothing(t *testing.T) {
	trainer := testassert.Must(newTrainer(small(everything), brief(1)))
	if n := testing.AllocsPerRun(2, func() {
		trainer.collect()
		trainer.estimateAdvantages(0.9, 1)
		_, _ = trainer.update(0), trainer.update(1)
	}); n > 0 {
		t.Errorf("%g allocations in an update", n)
	}
}

func TestExtremeTasksGiveProbabilities(t *testing.T) {
	for name, change := range map[string]func(*vigilance.Task){
		"nothing at stake": func(t *vigilance.Task) { t.Reward, t.FalseAlarmCost, t.Levels[1].Cost = 0, 0, 0 },
		"only costs":       func(t *vigilance.Task) { t.Reward, t.FalseAlarmCost = 1e-8, vigilance.MaxPayment },
		"one level":        func(t *vigilance.Task) { t.Levels = t.Levels[1:] },
		"one step":         func(t *vigilance.Task) { t.Signal, t.Schedule.Mean = t.Step, t.Step },
		"long trials":      func(t *vigilance.Task) { t.Schedule.Mean = vigilance.MaxOnsetSteps * t.Step; perSecond(t) },
		"strengths and a window": func(t *vigilance.Task) {
			t.Strengths, t.Window = []float64{0.5, 1.5}, vigilance.Window{Open: 4 * t.Step, Close: 8 * t.Step}
			perSecond(t)
		},
	} {
		m := small(change)
		agent, p := testassert.Must(Train(t.Context(), m, brief(5000))), make([]float64, m.Actions())
		agent.Choose(m.Start(), p)
		if _, err := agent.MarshalJSON(); err != nil || !(math.Abs(floats.Sum(p)-1) < 1e-12) || floats.Min(p) < 0 {
			t.Errorf("%s: probabilities %v, error %v", name, p, err)
		}
	}
}

func TestTrainRefusesBadSettingsAndStopsWhenAsked(t *testing.T) {
	for name, change := range map[string]func(*Settings){
		"Settings.Steps": func(s *Settings) { s.Steps = 0 },
		"Minibatch":      func(s *Settings) { s.Minibatch = 1 << 20 },
		"Lambda":         func(s *Settings) { s.Lambda = math.NaN() },
	} {
		s := DefaultSettings()
		change(&s)
		if _, err := Train(t.Context(), small(nil), s); err == nil || !strings.HasPrefix(err.Error(), name) {
			t.Errorf("bad %s: error %v", name, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	s := brief(MaxSteps)
	s.Progress = func(int, int) { cancel() }
	if _, err := Train(ctx, small(nil), s); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled training gave the error %v", err)
	}
}

// BenchmarkTrain measures training at heed's sizes, and at those of the tuned Stable-Baselines3 agent.
func BenchmarkTrain(b *testing.B) {
	peer := DefaultSettings()
	peer.Environments, peer.Rollout, peer.Minibatch, peer.Epochs = 256, 64, 2048, 4
	for name, s := range map[string]Settings{"default": DefaultSettings(), "peer": peer} {
		b.Run(name, func(b *testing.B) {
			m := testassert.Must(vigilance.NewModel(vigilance.DefaultTask()))
			for b.Loop() {
				testassert.Must(Train(b.Context(), m, s))
			}
			b.ReportMetric(float64(b.N*s.TotalSteps())/b.Elapsed().Seconds(), "steps/s")
		})
	}
}
