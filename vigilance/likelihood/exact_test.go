package likelihood

import (
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/lab"
	"github.com/heed-models/heed/vigilance/planner"
)

// endings returns every way in which a trial with a given plan can end, by the step of the response and then with none.
// Each is a session of its own, so that its likelihood is a plain probability.
func endings(plan cell, step float64) (trials []lab.Trial) {
	for end := 1; end <= plan.end+1; end++ {
		c := plan
		if end <= plan.end {
			c.end, c.responded = end, true
		}
		if end <= plan.onset {
			c.onset = 0
		}
		trials = append(trials, lab.Trial{
			Run: &lab.Run{Session: string(rune(end))}, Outcome: c.outcome(),
			Noise: float64(c.noiseSteps()) * step, Response: float64(c.end) * step, Strength: float64(c.strength),
		})
	}
	return trials
}

// quick returns a model whose agent, if it has one, is solved coarsely. What holds of any table holds of that one too.
func quick(rule Rule, design Design, trials []lab.Trial) *Model {
	m := testassert.Must(New(rule, design, trials))
	if m.solver != nil {
		coarse := *m.solver
		coarse.tolerance = 2e-3
		m.decide = coarse.decide
	}
	return m
}

func probabilities(m *Model) (chances []float64) {
	for _, e := range m.smooth(m.subjects(m.Start())) {
		chances = append(chances, math.Exp(e.LogLikelihood))
	}
	return chances
}

func TestProbabilitiesSumToOneForEveryOnsetAndForCatchTrials(t *testing.T) {
	odd := vigilance.DefaultTask()
	odd.Step, odd.Signal, odd.Timing, odd.Discount = 200*time.Millisecond, 200*time.Millisecond, vigilance.Flat, 0.95
	windowed := vigilance.DefaultTask()
	windowed.Signal, windowed.Window = 480*time.Millisecond, vigilance.Window{Close: 1200 * time.Millisecond}
	for _, design := range []Design{
		{Task: windowed},
		{Task: vigilance.DefaultTask(), Values: map[string]float64{"motor_delay": 0.43, "guess_rate": 0.1, "engagement": 0.6}},
		{Task: vigilance.DefaultTask(), Values: map[string]float64{"motor_delay": 0, "guess_rate": 0, "engagement": 1, "temperature": 0.03, "p_low": 0.6}},
		{Task: odd, Values: map[string]float64{"p_high": 0.995, "motor_delay": 1.5}},
	} {
		design.ScheduleStated = true
		ages, plans := testassert.Must(vigilance.NewModel(design.Task)).Ages(), []cell{{end: 1}, {end: 47}}
		for onset := 1; onset <= 40; onset++ {
			plans = append(plans, cell{onset: onset, end: onset + ages, strength: onset % 2})
		}
		var trials []lab.Trial
		for _, plan := range plans {
			trials = append(trials, endings(plan, design.Task.Step.Seconds())...)
		}
		for _, rule := range Rules() {
			m := quick(rule, design, trials)
			chances := probabilities(m)
			for _, plan := range plans {
				sum := 0.0
				for _, chance := range chances[:plan.end+1] {
					sum += chance
				}
				testassert.Near(t, rule.Name()+": total", sum, 1, 1e-12)
				chances = chances[plan.end+1:]
			}
		}
	}
}

// matches applies Pearson's test to counts, pooling those that are too rare for it.
func matches(t *testing.T, what string, counts, chances []float64, n float64) {
	t.Helper()
	var statistic, bins, count, expected float64
	for i, chance := range chances {
		count, expected = count+counts[i], expected+n*chance
		if expected >= 10 {
			statistic, bins, count, expected = statistic+(count-expected)*(count-expected)/expected, bins+1, 0, 0
		}
	}
	if p := (distuv.ChiSquared{K: bins - 1}).Survival(statistic); !(p > 1e-4) {
		t.Errorf("%s: chi-squared is %.1f over %g bins (p = %g)", what, statistic, bins, p)
	}
}

// tally counts, for the trials that had a plan and any strength above 0, how each ended and its looks at each step.
func tally(played []vigilance.Trial, plan cell, strength float64) (counts []float64, looked [][32]float64, total float64) {
	counts, looked = make([]float64, plan.end+1), make([][32]float64, plan.end+1)
	for _, trial := range played {
		if trial.Onset != plan.onset || strength > 0 && trial.Strength != strength {
			continue
		}
		end := plan.end
		if trial.Responded() {
			end = len(trial.Steps) - 1
		}
		counts[end], total = counts[end]+1, total+1
		for i, step := range trial.Steps {
			if step.Look() {
				looked[end][i+1]++
			}
		}
	}
	return counts, looked, total
}

// The simulator plays every observation, action, delay and guess, and shares nothing with the likelihood but the agent's values.
func TestProbabilitiesAndAttentionMatchSimulatedTrials(t *testing.T) {
	const n, onset = 40_000, 9
	task := vigilance.DefaultTask()
	task.Signal, task.Window, task.Strengths = 960*time.Millisecond, vigilance.Window{Close: 1440 * time.Millisecond}, []float64{0.5, 1}
	task.Reward, task.Levels = 200, vigilance.TwoLevels(0.5, 0.85, 1)
	task.Schedule = vigilance.Schedule{Kind: vigilance.Listed, Onsets: []time.Duration{onset * task.Step}, CatchShare: 0.4, CatchLength: 25 * task.Step}
	subject := vigilance.Subject{Temperature: 1, MotorDelay: 300 * time.Millisecond, GuessRate: 0.05, Engagement: 0.8}
	design := Design{Task: task, ScheduleStated: true, Values: map[string]float64{
		"reward": 200, "p_high": 0.85, "temperature": 1, "motor_delay": 0.3, "guess_rate": 0.05, "engagement": 0.8,
	}}
	model := testassert.Must(vigilance.NewModel(task))
	agent := testassert.Must(planner.NewAgent(t.Context(), model, subject.Temperature, planner.Tolerance))
	played := slices.Collect(subject.Simulate(model, agent.Policy(), n, 1))

	var predicted []float64
	// The last plan is of a table that does not record the strength.
	for _, strength := range []float64{-1, 0.5, 1, 0} {
		plan := cell{onset: onset, end: onset + model.Ages()}
		if strength < 0 {
			plan = cell{end: 25}
		}
		trials := append(endings(plan, 0.12), lab.Trial{Run: new(lab.Run), Outcome: vigilance.Miss, Noise: onset * 0.12}) // a model needs a signal
		for i := range trials {
			trials[i].Strength = max(strength, 0)
		}
		counts, looked, total := tally(played, plan, strength)
		m := testassert.Must(New(Heed, design, trials))
		matches(t, "responses", counts, probabilities(m)[:plan.end+1], total)
		for end, e := range m.Explain(m.Start())[:plan.end+1] {
			predicted = append(predicted, e.PredictedLooks())
			for step := 1; step < e.Steps() && counts[end] > 500; step++ {
				testassert.Near(t, "attention", e.Attention(step), looked[end][step]/counts[end], 2.5/math.Sqrt(counts[end]))
			}
		}
	}
	var looks estimate.Sample
	for _, trial := range played {
		looks.Add(float64(trial.Looks()))
	}
	want := looks.Estimate()
	testassert.Near(t, "predicted looks", predicted[0], want.Mean, want.High-want.Low)
}

// The subject seldom lasts until the record begins, and is then often about to respond. Each trial follows a hit.
func TestATrialRecordedLateIsConditionalOnHavingLasted(t *testing.T) {
	const from, n = 12, 20000
	design := Design{Model: ConstantRates, Task: vigilance.DefaultTask(), ScheduleStated: true, Values: map[string]float64{
		"noise_rate": 4, engagement: 0.7, persistence: 0, motorDelay: 0.5, guessAfterHit: 3, historyTime: 1,
	}}
	afterHits := func(late []lab.Trial) (trials []lab.Trial) {
		for i, trial := range late {
			trial.Run, trial.From = &lab.Run{Session: string(rune(i))}, from*0.12
			trials = append(trials, lab.Trial{Run: trial.Run, Outcome: vigilance.Hit, Noise: 0.12, Response: 0.24}, trial)
		}
		return trials
	}
	late := endings(cell{onset: 20, end: 45}, 0.12)[from:]
	var chances []float64
	for pair := range slices.Chunk(probabilities(quick(ConstantRates, design, afterHits(late))), 2) {
		chances = append(chances, pair[1])
	}
	testassert.Near(t, "total", floats.Sum(chances), 1, 1e-8)

	m := quick(ConstantRates, design, afterHits(slices.Repeat(late[len(late)-1:], n)))
	counts := make([]float64, len(late))
	for pair := range slices.Chunk(m.Simulator(m.Start()).Trials(random.New(2, "draws", 0)), 2) {
		if c, _ := m.cellOf(pair[1]); pair[0].Outcome == vigilance.Hit && c.responded {
			counts[c.end-from-1]++
		} else if pair[0].Outcome == vigilance.Hit {
			counts[len(late)-1]++
		}
	}
	matches(t, "simulated trials", counts, chances, floats.Sum(counts))
}

func TestARememberedLogarithmIsExact(t *testing.T) {
	var l logarithm
	for _, x := range []float64{3, 3 * (1 + 2e-7), 3 * (1 - 9e-5), 3.01, 1e-200, 1.00005e-200} {
		testassert.Near(t, "logarithm", l.of(x), math.Log(x), 2e-16*(1+math.Abs(math.Log(x))))
	}
}

func TestSimulatorsDrawFromTheLikelihood(t *testing.T) {
	const n = 30000
	plan, design := cell{onset: 20, end: 45}, Design{Task: vigilance.DefaultTask(), Values: map[string]float64{"mean_onset": 5, "persistence": 0, "motor_delay": 0.3}}
	all := endings(plan, 0.12)
	for _, rule := range Rules() {
		m, counts := quick(rule, design, slices.Repeat(all[plan.end:], n)), make([]float64, plan.end+1)
		for _, trial := range m.Simulator(m.Start()).Trials(random.New(2, "draws", 0)) {
			if c, _ := m.cellOf(trial); c.responded {
				counts[c.end-1]++
			} else {
				counts[plan.end]++
			}
		}
		matches(t, rule.Name(), counts, probabilities(quick(rule, design, all)), n)
	}
}

func TestConstantRatesMatchTheirClosedForm(t *testing.T) {
	design := Design{Task: vigilance.DefaultTask(), Values: map[string]float64{"motor_delay": 0, "guess_rate": 0.01, "engagement": 1}}
	m := testassert.Must(New(ConstantRates, design, []lab.Trial{
		{Run: new(lab.Run), Outcome: vigilance.Hit, Noise: 1.19, Response: 1.31}, // ten steps of noise, then the first of the signal
		{Run: new(lab.Run), Outcome: vigilance.Miss, Noise: 2.4},
		{Run: new(lab.Run), Outcome: vigilance.FalseAlarm, Noise: 0.6, Response: 0.6},
		{Run: new(lab.Run), Outcome: vigilance.CorrectRejection, Noise: 12},
	}))
	values, inNoise, inSignal := m.Start(), 0.1, 0.7
	values[0][0], values[0][1] = inNoise-0.01, inSignal-0.01
	want := -inNoise*(1.2+2.4+0.48+12) - inSignal*3 + math.Log(1-math.Exp(-0.12*inSignal)) + math.Log(1-math.Exp(-0.12*inNoise))
	testassert.Near(t, "log-likelihood", m.LogLikelihood(values), want, 1e-12)
}

func TestEngagementMatchesEnumeration(t *testing.T) {
	const persistence = 0.6
	var trials []lab.Trial
	for i, outcome := range []vigilance.Outcome{"miss", "hit", "miss", "miss", "miss", "false_alarm", "miss", "miss"} {
		trials = append(trials, lab.Trial{Run: &lab.Run{Session: string(rune(i / 6)), Condition: string(rune('a' + i/3%2))}, Outcome: outcome, Noise: 1, Response: 1})
	}
	m := testassert.Must(New(ConstantRates, Design{Task: vigilance.DefaultTask(), Values: map[string]float64{"persistence": persistence}}, trials))
	values, share := m.Start(), []float64{0.3, 0.8}
	values[0][m.Index("engagement")], values[1][m.Index("engagement")] = share[0], share[1]
	e := m.newEvaluator()
	e.set(values)

	enumerate := func(use []bool) (total float64, engaged []float64) {
		engaged = make([]float64, len(trials))
		for states := range 1 << len(trials) {
			chance := 1.0
			for i, r := range m.records {
				on := share[r.condition]
				if i%6 > 0 {
					on = (1-persistence)*on + persistence*float64(states>>(i-1)&1)
				}
				switch isOn := states>>i&1 == 1; {
				case isOn && use[i]:
					chance *= on * e.conditions[r.condition].chancesOf(r.cell)[0]
				case isOn:
					chance *= on
				case trials[i].Responded() && use[i]:
					chance = 0
				default:
					chance *= 1 - on
				}
			}
			total += chance
			for i := range engaged {
				engaged[i] += chance * float64(states>>i&1)
			}
		}
		return total, engaged
	}
	total, engaged := enumerate(slices.Repeat([]bool{true}, 8))
	testassert.Near(t, "log-likelihood", m.LogLikelihood(values), math.Log(total), 1e-9)
	for i, explanation := range m.Explain(values) {
		testassert.Near(t, "chance of being engaged", explanation.Engaged, engaged[i]/total, 1e-9)
	}

	use, terms := []bool{true, false, true, false, true, true, false, true}, make([]float64, 8)
	e.terms(values, use, terms)
	total, _ = enumerate(use)
	testassert.Near(t, "log-likelihood with trials held out", terms[0]+terms[2]+terms[4]+terms[5]+terms[7], math.Log(total), 1e-9)
}

func TestAPredictionOwesNothingToItsOwnTrialOrToLaterOnes(t *testing.T) {
	explain := func(outcomes ...vigilance.Outcome) []Explanation {
		run := new(lab.Run)
		trials := []lab.Trial{{Run: run, Outcome: vigilance.Miss, Noise: 2}}
		for _, outcome := range outcomes {
			trials = append(trials, lab.Trial{Run: run, Outcome: outcome, Noise: float64(len(outcome)) / 6, Response: 1})
		}
		m := testassert.Must(New(Heed, usual(nil), trials))
		return m.Explain(m.Start())
	}
	hit, miss := explain(vigilance.Hit, vigilance.Hit), explain(vigilance.Miss, vigilance.Miss)
	if hit[1].PredictedLooks() != miss[1].PredictedLooks() || hit[1].Looks() == miss[1].Looks() {
		t.Errorf("a hit gives %+v and a miss %+v", hit[1], miss[1])
	}
	// A hit shows that the subject was engaged, and it stays so with the persistence, or else by chance.
	testassert.Near(t, "after a hit", hit[2].PredictedEngaged, 0.7+0.3*0.85, 1e-12)
	if !(miss[2].PredictedLooks() < hit[2].PredictedLooks()) {
		t.Error("a miss does not lower the next trial's prediction")
	}
}

func TestOnlyPaymentsRelativeToEachOtherMatter(t *testing.T) {
	m := testassert.Must(New(Heed, usual(nil), simulated(nil, 200)))
	scaled := fit.Values{slices.Clone(m.Start()[0])}
	for _, name := range []string{"reward", "false_alarm_cost", "attention_cost", "temperature"} {
		scaled[0][m.Index(name)] *= 7
	}
	testassert.Near(t, "log-likelihood", m.LogLikelihood(scaled), m.LogLikelihood(m.Start()), 0.1)
}

// With a window that opens late, the probabilities of all records, weighted by the schedule, must still sum to 1.
func TestFalseAlarmsBeforeTheWindowOpensAreCountedOnce(t *testing.T) {
	task := vigilance.DefaultTask()
	task.Signal, task.Window = 6*task.Step, vigilance.Window{Open: 2 * task.Step, Close: 6 * task.Step}
	task.Schedule = vigilance.Schedule{Kind: vigilance.Uniform, Earliest: 3 * task.Step, Latest: 6 * task.Step}
	var trials []lab.Trial
	var weights []float64
	for onset := 3; onset <= 6; onset++ {
		for _, trial := range endings(cell{onset: onset, end: onset + 6}, 0.12)[onset+2:] {
			trials, weights = append(trials, trial), append(weights, 0.25)
		}
	}
	for step, trial := range endings(cell{end: 8}, 0.12)[:8] {
		trials, weights = append(trials, trial), append(weights, min(1, float64(8-step)/4)) // the chance that no window has opened
	}
	m := quick(ConstantRates, Design{Task: task, ScheduleStated: true}, trials)
	testassert.Near(t, "total", floats.Dot(weights, probabilities(m)), 1, 1e-12)
}
