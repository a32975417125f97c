package vigilance_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/vigilance"
)

// analyse analyses copies of a hit whose steps are rests (.), looks (L) and a response (R).
func analyse(t *testing.T, steps string) *vigilance.Analysis {
	t.Helper()
	trial := vigilance.Trial{Onset: len(steps) - 2, Outcome: vigilance.Hit, Return: 6, Seconds: 3}
	for _, letter := range steps {
		action := vigilance.Action(strings.IndexRune("R.L", letter) - 1)
		trial.Steps = append(trial.Steps, vigilance.Step{Action: action})
	}
	a := vigilance.NewAnalysis(model(t, nil))
	for range 40 {
		a.Add(trial)
	}
	return a
}

func TestTheRhythmOfRegularBursts(t *testing.T) {
	r := analyse(t, strings.Repeat("LL.....", 12)+"R").Rhythm
	testassert.Near(t, "period", r.Period().Low, 7, 0)
	testassert.Near(t, "period", r.Period().High, 7, 0)
	testassert.Near(t, "strength", r.Strength().Mean, 22./23, 1e-12) // of 23 looks with a step 7 later, one meets the response
	if steady := analyse(t, strings.Repeat("L", 60)+"R").Rhythm; steady.Period().Exists() || steady.Strength().Mean > 0.05 {
		t.Errorf("steady attention has period %v and strength %v", steady.Period(), steady.Strength())
	}
	if idle := analyse(t, "....R"); idle.Rhythm.Strength().Exists() {
		t.Error("an agent that never looks has a rhythm")
	}
}

func TestThePeriodIsTheFundamentalOrNone(t *testing.T) {
	// pulses looks once in each period, at a phase of the trial's own, and otherwise now and then.
	pulses := func(period, often, otherwise float64) func(int, float64, int) float64 {
		return func(step int, phase float64, _ int) float64 {
			if math.Mod(float64(step)+phase*period, period) < 1 {
				return often
			}
			return otherwise
		}
	}
	for name, c := range map[string]struct {
		chance func(step int, phase float64, sinceLook int) float64
		period float64
	}{
		"every other step":        {pulses(2, 1, 0), 2},
		"twice in five steps":     {pulses(2.5, 1, 0), 5},
		"a long period":           {pulses(23, 0.9, 0.01), 23},
		"between two steps":       {pulses(3.5, 1, 0), 3.5},
		"weak, between two steps": {pulses(3.5, 0.7, 0.15), 3.5},
		"weak, nearer the longer": {pulses(5.67, 0.6, 0.07), 5.67},
		"a coin":                  {pulses(5, 0.3, 0.3), math.NaN()},
		"too weak":                {pulses(5, 0.4, 0.2), math.NaN()},
		"a climb to a plateau":    {func(_ int, _ float64, sinceLook int) float64 { return min(0.5, 0.15*float64(sinceLook-1)) }, math.NaN()},
	} {
		r, rng := vigilance.NewAnalysis(model(t, nil)).Rhythm, rand.New(rand.NewPCG(1, 2))
		for range 500 {
			trial, phase, last := vigilance.Trial{Steps: make([]vigilance.Step, 120)}, rng.Float64(), -9
			for step := range trial.Steps {
				if rng.Float64() < c.chance(step, phase, step-last) {
					trial.Steps[step].Action, last = vigilance.Attend, step
				}
			}
			r.Add(trial)
		}
		if got := r.Period(); got.Exists() == math.IsNaN(c.period) || math.Abs(got.Mean-c.period) > 0.5 {
			t.Errorf("%s: period %v, want %g", name, got, c.period)
		}
	}
}

// coin looks at random and never responds, so its autocorrelation is flat.
type coin struct{}

func (coin) Choose(_ vigilance.State, p []float64) { copy(p, []float64{0.7, 0.3, 0}) }

func TestTheStrengthOfNoRhythmHasAnIntervalThatReachesZero(t *testing.T) {
	const runs = 40
	m, covered := model(t, nil), 0
	for seed := range uint64(runs) {
		r := vigilance.NewAnalysis(m).Rhythm
		for trial := range vigilance.Simulate(m, coin{}, 200, seed) {
			r.Add(trial)
		}
		if r.Strength().Low == 0 {
			covered++
		}
	}
	if covered < runs*9/10 {
		t.Errorf("%d of %d intervals reach 0", covered, runs)
	}
}
