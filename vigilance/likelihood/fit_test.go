package likelihood

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/lab"
	"github.com/heed-models/heed/vigilance/planner"
)

// schedule returns n trials in each condition, with onsets of up to 8 s and some catch trials.
func schedule(n int, conditions ...string) []lab.Trial {
	task := vigilance.DefaultTask()
	task.Schedule = vigilance.Schedule{Kind: vigilance.Truncated, Mean: 5 * time.Second, Latest: 8 * time.Second, CatchShare: 0.1, CatchLength: 9 * time.Second}
	return lab.Plan{Conditions: conditions, Trials: n, BlockSize: 50}.Draw(testassert.Must(vigilance.NewModel(task)), random.New(1, "schedule", 0))
}

// usual holds every parameter, at the given value or its own, except those named as free.
func usual(values map[string]float64, free ...string) Design {
	d := Design{Task: vigilance.DefaultTask(), ScheduleStated: true, Values: map[string]float64{}, Folds: 5}
	for _, p := range Parameters(Heed) {
		if !optional(p.Name) {
			d.Values[p.Name] = p.Value
		}
	}
	delete(d.Values, "switch_cost")
	maps.Copy(d.Values, values)
	for _, name := range free {
		delete(d.Values, name)
	}
	return d
}

func simulated(truth map[string]float64, n int) []lab.Trial {
	m := testassert.Must(New(Heed, usual(truth), schedule(n, "")))
	return m.Simulator(m.Start()).Trials(random.New(1, "subject", 0))
}

func fitted(t *testing.T, design Design, trials []lab.Trial, settings fit.Settings) fit.Result {
	t.Helper()
	return testassert.Must(fit.Fit(t.Context(), testassert.Must(New(Heed, design, trials)).Model, settings))
}

func estimateOf(r fit.Result, name string) fit.Estimate {
	e, _ := r.Estimate(name, "")
	return e
}

func TestTrialsWithoutAResponseDoNotBiasTheFit(t *testing.T) {
	for _, test := range []struct{ signal, silent float64 }{{0.96, 0.15}, {0.36, 0.5}} {
		// The subject is always engaged, so every silence has to be explained as survival.
		truth := map[string]float64{"reward": 400, "p_high": 0.78, "engagement": 1}
		design := usual(truth)
		design.Task.Signal = time.Duration(test.signal * float64(time.Second))
		maker := testassert.Must(New(Heed, design, schedule(20000, "")))
		trials := maker.Simulator(maker.Start()).Trials(random.New(1, "subject", 0))
		d := lab.Describe(trials, test.signal)
		testassert.Near(t, "share without a response", float64(d.Misses+d.CorrectRejections)/20000, test.silent, 0.07)

		delete(design.Values, "reward")
		delete(design.Values, "p_high")
		r := fitted(t, design, trials, fit.Settings{Starts: 8})
		testassert.Near(t, "twice the gain over the truth", 2*(r.LogLikelihood-testassert.Must(New(Heed, design, trials)).LogLikelihood(maker.Start())), 0, distuv.ChiSquared{K: 2}.Quantile(0.999))
		testassert.Near(t, "p_high", estimateOf(r, "p_high").Value, 0.78, 0.01)
	}
}

func TestImpossiblyFastResponsesBarelyMoveTheFitAndAreTheWorstTrials(t *testing.T) {
	trials, design := simulated(map[string]float64{"guess_rate": 0}, 5000), usual(nil, "reward", "p_high", "guess_rate")
	clean, cleanModel := fitted(t, design, trials, fit.Settings{}), testassert.Must(New(Heed, design, trials))
	for i := 500; i < len(trials); i += 1000 {
		trials[i].Outcome, trials[i].Noise, trials[i].Response = vigilance.FalseAlarm, 0.001, 0.001
	}
	spoilt := fitted(t, design, trials, fit.Settings{})
	// A fall of a half in the clean data's log-likelihood is a move of one standard error.
	for _, i := range []int{cleanModel.Index("reward"), cleanModel.Index("p_high")} {
		clean.Values[0][i] = spoilt.Values[0][i]
	}
	testassert.Near(t, "log-likelihood at the moved estimates", cleanModel.LogLikelihood(clean.Values), clean.LogLikelihood, 0.5)

	explanations, worse := testassert.Must(New(Heed, design, trials)).Explain(spoilt.Values), 0
	for _, e := range explanations {
		if e.LogLikelihood < explanations[500].LogLikelihood {
			worse++
		}
	}
	if worse > 50 {
		t.Errorf("%d trials fit worse than an impossibly fast one", worse)
	}
	if m := testassert.Must(New(Heed, usual(map[string]float64{"guess_rate": 0}), trials)); math.IsInf(m.LogLikelihood(m.Start()), 0) {
		t.Error("without guesses the likelihood is not finite")
	}
}

func TestAConditionIsSolvedOnceAndOnlyWhenItsAgentChanges(t *testing.T) {
	m := quick(Heed, usual(nil), schedule(500, "low", "middle", "high"))
	e, values := m.newEvaluator(), m.Start()
	for _, step := range []struct {
		name   string
		factor float64
		solves int
	}{{"reward", 1, 3}, {"reward", 2, 4}, {"reward", 0.5, 4}, {"motor_delay", 2, 4}, {"engagement", 0.5, 4}, {"p_high", 1.1, 5}} {
		values[1][m.Index(step.name)] *= step.factor
		e.set(values)
		if e.solves != step.solves {
			t.Errorf("%d solves after changing %s, want %d", e.solves, step.name, step.solves)
		}
	}
	use, terms := slices.Repeat([]bool{true}, len(m.Groups)), make([]float64, len(m.Groups))
	e.terms(values, use, terms)
	fresh := slices.Clone(terms)
	m.newEvaluator().terms(values, use, fresh)
	if !floats.EqualApprox(terms, fresh, 1e-13) {
		t.Error("the likelihood depends on what was evaluated before")
	}
}

func TestValuesOutOfRangeAreRefusedAndAnEstimateOnItsBoundIsFlagged(t *testing.T) {
	trials := simulated(map[string]float64{"motor_delay": 0}, 1000)
	for name, value := range map[string]float64{"p_high": 1, "temperature": 0, "motor_delay": 2, "reward": math.NaN(), "speed": 1} {
		if _, err := New(Heed, usual(map[string]float64{name: value}), trials); !input.IsError(err) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s = %g: error = %v", name, value, err)
		}
	}
	// A subject who is quicker than the fixed agent wants a delay below 0.
	if e := estimateOf(fitted(t, usual(map[string]float64{"p_high": 0.66}, "motor_delay"), trials, fit.Settings{}), "motor_delay"); e.Value > 1e-9 || !e.OnBound {
		t.Errorf("estimate = %+v, want 0 and on its bound", e)
	}
}

func TestAnAttentionCostThatVariesByConditionKeepsTheScale(t *testing.T) {
	design := usual(nil, "reward", "false_alarm_cost", "attention_cost", "temperature")
	design.ByCondition = []string{"attention_cost"}
	maker := testassert.Must(New(Heed, design, schedule(1500, "cheap", "dear")))
	truth := testassert.Must(maker.Values(map[string][]float64{"attention_cost": {1, 1.6}, "reward": {300}, "temperature": {0.6}}))
	r := fitted(t, design, maker.Simulator(truth).Trials(random.New(1, "subject", 0)), fit.Settings{Intervals: true})
	if cheap, _ := r.Estimate("attention_cost", "cheap"); !cheap.Fixed || cheap.Value != 1 {
		t.Errorf("the first condition's cost is %+v, want it held at 1", cheap)
	}
	dear, _ := r.Estimate("attention_cost", "dear")
	reward := estimateOf(r, "reward")
	testassert.Near(t, "the second condition's cost", dear.Value, 1.6, dear.High-dear.Low)
	testassert.Near(t, "reward", reward.Value, 300, reward.High-reward.Low)
}

func TestTheAgentHasTheParametersOfItsTask(t *testing.T) {
	graded := vigilance.DefaultTask()
	graded.Levels = []vigilance.Level{{Accuracy: vigilance.Accuracy(0.2)}, {Accuracy: vigilance.Accuracy(1), Cost: 0.2}, {Accuracy: vigilance.Accuracy(1.8), Cost: 0.8}}
	graded.SwitchCost, graded.Schedule = 0.2, vigilance.Schedule{Kind: vigilance.Uniform, Latest: 8 * time.Second}
	m := testassert.Must(New(Heed, Design{Task: graded, ScheduleStated: true}, schedule(20, "")))
	if m.Index("mean_onset") >= 0 || m.Index("weakest_strength") >= 0 || m.Index("switch_cost") < 0 {
		t.Errorf("parameters = %+v", m.Parameters)
	}
	values := testassert.Must(m.Values(map[string][]float64{"p_high": {vigilance.Accuracy(3.4)}, "attention_cost": {2}}))
	middle := Heed.task(graded, m.Row(values[0])).Levels[1]
	testassert.Near(t, "d′ of the middle level", middle.DPrime(), 1.8, 1e-9)
	testassert.Near(t, "its cost", middle.Cost, 0.5, 1e-12)
}

func TestTheSurrogatesGradientIsThatOfTheLikelihood(t *testing.T) {
	// Away from the truth the gradient is large against the likelihood's numerical error, so a wide difference measures it.
	design := usual(nil, "reward", "false_alarm_cost", "p_high", "temperature")
	m := testassert.Must(New(Heed, design, simulated(map[string]float64{"reward": 500, "false_alarm_cost": 35, "p_high": 0.8, "temperature": 2}, 2000)))
	local := m.Model
	likelihood := m.Surrogate.At(t.Context(), m.Start())
	local.New = func() (fit.Likelihood, fit.Gradient) { return likelihood(), nil }
	for name, step := range map[string]float64{"reward": 0.03, "false_alarm_cost": 0.03, "p_high": 0.005, "temperature": 0.1} {
		difference := func(m fit.Model) float64 {
			up, down := m.Start(), m.Start()
			up[0][m.Index(name)] *= 1 + step
			down[0][m.Index(name)] *= 1 - step
			return m.LogLikelihood(up) - m.LogLikelihood(down)
		}
		want := difference(m.Model)
		testassert.Near(t, name, difference(local), want, 0.1*math.Abs(want)+2*m.Surrogate.Noise)
	}
}

func TestFreeingEveryPaymentLeavesAFlatDirectionAndGainsNothing(t *testing.T) {
	scale := []string{"reward", "false_alarm_cost", "attention_cost", "temperature"}
	design := usual(nil)
	design.Free = scale
	trials := simulated(nil, 5000)
	r := fitted(t, design, trials, fit.Settings{})
	if len(r.Flat) == 0 || len(r.Flat[0]) != len(scale) {
		t.Fatalf("flat directions = %v, want first the common scale of %v", r.Flat, scale)
	}
	for _, part := range r.Flat[0] {
		testassert.Near(t, "weight of "+part.Name, part.Weight, 1, 0.1) // the next flattest direction is close, and takes up the derivatives' error
		if !estimateOf(r, part.Name).Unidentified {
			t.Errorf("%s counts as identified", part.Name)
		}
	}
	design.Free = []string{"reward", "false_alarm_cost", "temperature"}
	anchored := fitted(t, design, trials, fit.Settings{})
	testassert.Near(t, "log-likelihood, against that with one payment held", r.LogLikelihood, anchored.LogLikelihood, 0.5)
}

func TestOtherStartsRescueOneOnThePlateauOfGivingUp(t *testing.T) {
	truth := map[string]float64{"temperature": 0.03, "reward": 400}
	design := usual(map[string]float64{"temperature": 0.03, "reward": 2})
	design.Free = []string{"reward"}
	r := fitted(t, design, simulated(truth, 1000), fit.Settings{Starts: 4})
	testassert.Near(t, "reward", estimateOf(r, "reward").Value, 400, 40)
	if r.Agree < 1 || r.Agree >= r.Starts {
		t.Errorf("%d of %d starts agree, but the first cannot", r.Agree, r.Starts)
	}
}

func TestHeldOutGroupsAreTheLargestThatLeaveEveryConditionSeen(t *testing.T) {
	blocks := schedule(500, "a", "b")
	for want, trials := range map[string][]lab.Trial{"session": lab.Repeat(blocks[:100], 1000), "block": blocks, "trial run": blocks[:100]} {
		if m := testassert.Must(New(ConstantRates, usual(nil), trials)); m.HeldOutBy != want {
			t.Errorf("held out by %s, want %s", m.HeldOutBy, want)
		}
	}
	// With two folds, alternate blocks would put each condition in a fold of its own.
	design := usual(nil)
	design.Folds = 2
	m := testassert.Must(New(ConstantRates, design, blocks))
	var seen [2][2]bool
	for term, group := range m.Groups {
		seen[group%2][m.records[m.ends[term]-1].condition] = true
	}
	if seen != [2][2]bool{{true, true}, {true, true}} {
		t.Errorf("conditions seen in each fold: %v", seen)
	}
}

func TestOnsetsThatFalseAlarmsHidAreDrawnFromTheSchedule(t *testing.T) {
	hasty := simulated(map[string]float64{"guess_rate": 0.3, "engagement": 1}, 8000)
	m := testassert.Must(New(Heed, usual(map[string]float64{"engagement": 0.01}), hasty))
	got, want := m.Simulator(m.Start()).Trials(random.New(1, "redrawn", 0)), schedule(8000, "")
	testassert.Near(t, "mean onset", lab.MeanOnset(got)/lab.MeanOnset(want), 1, 0.1)
}

func TestPredictiveBandsHoldTheMakersDataAndNotOthers(t *testing.T) {
	m := testassert.Must(New(Heed, usual(nil), simulated(nil, 1000)))
	wrong := m.Start()
	wrong[0][m.Index("p_high")], wrong[0][m.Index("persistence")], wrong[0][m.Index("guess_rate")] = 0.85, 0, 0.1
	for i, values := range []fit.Values{m.Start(), wrong} {
		var inside, all float64
		for _, p := range testassert.Must(Predict(t.Context(), []Fitted{{Model: m, Values: values}}, 1)) {
			all++
			if p.Predicted.Low <= p.Observed && p.Observed <= p.Predicted.High {
				inside++
			}
		}
		if share := inside / all; i == 0 && share < 0.8 || i == 1 && share > 0.6 {
			t.Errorf("values %v: %.0f%% of the statistics are in their bands", values, 100*share)
		}
	}
}

func TestRecoveryFindsTheTruthAndTheMaker(t *testing.T) {
	design := usual(nil, "reward")
	design.ByCondition = []string{"reward"}
	study := Recovery{
		Fitting: Fitting{Design: design, Rivals: true, Settings: fit.Settings{Folds: 3, Intervals: true}},
		Truth:   map[string][]float64{"reward": {200, 400}, "p_high": {0.8}, "mean_onset": {5}}, Sets: 1,
		Schedule: func(int, *rand.Rand) []lab.Trial { return schedule(1500, "a", "b") },
	}
	r := testassert.Must(study.Run(t.Context()))
	for _, recovered := range r.Parameters {
		e := recovered.Estimates[0]
		testassert.Near(t, recovered.Name, e.Value, recovered.Truth, e.High-e.Low)
		testassert.Near(t, recovered.Name+": the ratio of its interval's ends", e.High/e.Low, 1, 0.5)
	}
	if r.Confusion.Wins[0] != 1 {
		t.Errorf("heed's model lost on its own data: %+v", r.Confusion)
	}
}

// BenchmarkSolve times one solve of the agent with its table, for trials of up to 9 s.
func BenchmarkSolve(b *testing.B) {
	m := testassert.Must(New(Heed, usual(nil), schedule(1000, "")))
	t, values := m.shapes[0].newTable(), m.Row(m.Start()[0])
	for b.Loop() {
		m.decide(values, t)
	}
}

func TestAGreedySubjectGetsRangesAndNoPoints(t *testing.T) {
	task := testassert.Must(vigilance.NewModel(vigilance.DefaultTask()))
	var trials []lab.Trial
	run := new(lab.Run)
	for played := range vigilance.Simulate(task, testassert.Must(planner.Solve(t.Context(), task)), 500, 1) {
		trial := lab.Trial{Run: run, Outcome: played.Outcome, Noise: task.Seconds(min(played.Onset, len(played.Steps))), Response: math.NaN()}
		if played.Responded() {
			trial.Response = task.Seconds(len(played.Steps))
		}
		trials = append(trials, trial)
	}
	design := usual(map[string]float64{"motor_delay": 0, "guess_rate": 1e-4, "engagement": 1, "p_high": 0.7, "false_alarm_cost": 50}, "reward", "temperature")
	r := fitted(t, design, trials, fit.Settings{Intervals: true})
	for name, truth := range map[string]float64{"reward": 260, "reward_to_false_alarm_cost": 5.2, "temperature": 0} {
		if e := estimateOf(r, name); !r.Bounded || !math.IsNaN(e.Point()) || truth < e.Low || truth > e.High {
			t.Errorf("%s = %+v, want a range that holds %g", name, e, truth)
		}
	}
	if e := estimateOf(r, "reward"); !(e.Low > 20) {
		t.Errorf("the data set no lower limit on the reward: %+v", e)
	}
}

func TestConditionsThatShareATemperatureShareItsLowerLimit(t *testing.T) {
	design := usual(nil, "reward", "temperature")
	design.Task.Signal, design.ByCondition = 600*time.Millisecond, []string{"reward"}
	maker := quick(Heed, design, schedule(200, "low", "high"))
	m := quick(Heed, design, maker.Simulator(maker.Start()).Trials(random.New(1, "subject", 0)))
	at := func(temperature float64) fit.Values {
		values := m.Start()
		values[0][m.Index("reward")] = 30000 // a hit at the middle age of 3 pays 10,000, which sets a limit of 10
		for _, row := range values {
			row[m.Index("temperature")] = temperature
		}
		return values
	}
	testassert.Near(t, "log-likelihood below the limit", m.LogLikelihood(at(1)), m.LogLikelihood(at(10)), 1e-6)
	if math.Abs(m.LogLikelihood(at(10))-m.LogLikelihood(at(20))) < 1 {
		t.Error("the temperature makes no difference above the limit")
	}
	if m.Bounding(at(1)) == nil || m.Bounding(at(20)) != nil {
		t.Error("estimates should give way to ranges at the limit, and only there")
	}
}
