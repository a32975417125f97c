package vigilance_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/vigilance"
)

// varied has three strengths, and a signal of 3 steps with a window from after step 2 to the given step.
func varied(closes int) func(*vigilance.Task) {
	return func(t *vigilance.Task) {
		t.Step, t.Signal, t.Bins, t.TimeOut = time.Second, 3*time.Second, 3, time.Minute
		t.Window = vigilance.Window{Open: 2 * time.Second, Close: time.Duration(closes) * time.Second}
		t.Strengths, t.StrengthProbabilities = []float64{0, 0.5, 1.7}, []float64{0.2, 0.3, 0.5}
		t.Levels = vigilance.TwoLevels(0.6, 0.8, 1)
	}
}

// Bayes' rule is applied here to whole trials, for every onset and strength, with no recursion.
func TestTheBeliefIsThePosteriorOverOnsetsAndStrengths(t *testing.T) {
	const steps, hazard = 12, 0.2
	normal, rng := distuv.UnitNormal, rand.New(rand.NewPCG(1, 1))
	for _, ages := range []int{3, 5} {
		m := model(t, varied(ages))
		task, s, evidence := m.Task(), m.Start(), 1.0
		var levels, bins [steps + 1]int // by the step that the observation is of
		chance := func(step int, strength float64) float64 {
			mean := (strength - 0.5) * 2 * normal.Quantile(task.Levels[levels[step]].Accuracy)
			below := func(cut int) float64 { return normal.CDF(normal.Quantile(float64(cut)/3) - mean) }
			return below(bins[step]+1) - below(bins[step])
		}
		for now := 2; now <= steps; now++ {
			levels[now], bins[now] = rng.IntN(2), rng.IntN(3)
			evidence *= m.Update(&s, vigilance.Action(levels[now]), bins[now])
			want, likelihoods := make([]float64, 1+3*ages), m.Likelihoods(vigilance.Action(levels[now]))[bins[now]]
			for k, strength := range task.Strengths {
				for onset := max(1, now-ages); onset < 200; onset++ {
					weight, latest := task.StrengthProbabilities[k]*hazard*math.Pow(1-hazard, float64(onset-1)), 0.0
					for step := 2; step <= now; step++ {
						latest = chance(step, 0)
						if step > onset && step <= onset+3 {
							latest = chance(step, strength)
						}
						weight *= latest
					}
					state := 0
					if now > onset {
						state = 1 + k*ages + now - onset - 1
					}
					want[state] += weight
					testassert.Near(t, "likelihood", likelihoods[m.Class(m.StrengthAndAge(state))], latest, 1e-12)
				}
			}
			testassert.Near(t, "probability of the history over its true value", evidence/floats.Sum(want), 1, 1e-12)
			floats.Scale(1/floats.Sum(want), want)
			if !floats.EqualApprox(s.Belief, want, 1e-12) {
				t.Fatalf("step %d: belief %v, want %v", now, s.Belief, want)
			}
			testassert.Near(t, "expected pay", m.ExpectedPay(s), floats.Dot(want, m.Pays(now)), 1e-10)
		}
	}
}

func TestOnlyAResponseInTheWindowIsAHit(t *testing.T) {
	m := model(t, func(t *vigilance.Task) {
		varied(5)(t)
		t.Schedule = vigilance.Schedule{Kind: vigilance.Listed, Onsets: []time.Duration{time.Second}}
	})
	e, rng := m.NewEpisode(), rand.New(rand.NewPCG(1, 1))
	for age, want := range []struct {
		outcome      vigilance.Outcome
		paid, lasted float64
	}{
		{vigilance.FalseAlarm, -50, 61}, {vigilance.FalseAlarm, -50, 62}, {vigilance.FalseAlarm, -50, 63},
		{vigilance.Hit, 260. / 3, 4}, {vigilance.Hit, 260. / 4, 5}, {vigilance.Hit, 260. / 5, 6}, {vigilance.Miss, 0, 6},
	} {
		e.Reset(rng)
		for range age {
			e.Act(vigilance.Rest, rng)
		}
		if e.Outcome == "" {
			e.Act(vigilance.Respond, rng)
		}
		if e.Outcome != want.outcome || e.Return != want.paid || e.Seconds() != want.lasted {
			t.Errorf("waiting for age %d: %s, paid %g, lasted %g s", age, e.Outcome, e.Return, e.Seconds())
		}
	}
}

func TestStrengthsAreDrawnWithTheirProbabilities(t *testing.T) {
	const trials = 20_000
	drawn := map[float64]float64{}
	for trial := range vigilance.Simulate(model(t, varied(5)), vigilance.Thresholds{Respond: -1}, trials, 1) {
		drawn[trial.Strength] += 1. / trials
	}
	for strength, want := range map[float64]float64{0: 0.2, 0.5: 0.3, 1.7: 0.5} {
		testassert.Near(t, "share drawn", drawn[strength], want, 4*math.Sqrt(want*(1-want)/trials))
	}
}

// Cache keys are made from this JSON, and stored policies hold it.
func TestUnusedStrengthsAndWindowAreLeftOutOfJSON(t *testing.T) {
	text, err := json.Marshal(vigilance.DefaultTask())
	if s := string(text); err != nil || strings.Contains(s, "window") || strings.Contains(s, "strength") {
		t.Errorf("%s, %v", text, err)
	}
}

func TestImpossibleStrengthsAndWindowsAreRefused(t *testing.T) {
	type task = vigilance.Task
	const s = time.Second
	for want, change := range map[string]func(*task){
		"Task.Window is -1s,5s":             func(t *task) { t.Window.Open = -s },
		"Task.Window is 6s,5s":              func(t *task) { t.Window.Open = 6 * s },
		"holds no step":                     func(t *task) { t.Window.Close = 2*s + s/10 },
		"Task.Window closes at 1h":          func(t *task) { t.Window.Close = time.Hour },
		"1200 states":                       func(t *task) { t.Window.Close = 400 * s },
		"Task.Strengths has 17":             func(t *task) { t.Strengths = make([]float64, 17) },
		"Task.Strengths holds -1":           func(t *task) { t.Strengths[0] = -1 },
		"Task.Strengths holds NaN":          func(t *task) { t.Strengths[0] = math.NaN() },
		"Task.Strengths holds 0.5 twice":    func(t *task) { t.Strengths[0] = 0.5 },
		"Task.StrengthProbabilities has 3":  func(t *task) { t.Strengths = nil },
		"Task.StrengthProbabilities holds":  func(t *task) { t.StrengthProbabilities[0] = -0.2 },
		"Task.StrengthProbabilities sum to": func(t *task) { t.StrengthProbabilities[0] = 0.3 },
	} {
		broken := vigilance.DefaultTask()
		varied(5)(&broken)
		change(&broken)
		if _, err := vigilance.NewModel(broken); !input.IsError(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want one with %q", err, want)
		}
	}
}
