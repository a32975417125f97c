package likelihood

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/internal/calibration"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/lab"
)

var agentStudy = flag.String("agent-study", "quick", "the cohorts in the calibration of effects on the agent: quick, short or usual")

func usualDesign() Design { return Design{Task: vigilance.DefaultTask(), ScheduleStated: true} }

// treated simulates a subject in two conditions, control and drug, over two sessions that do not differ.
func treated(design Design, name string, trials int, values map[string][]float64, rng *rand.Rand) lab.Subject {
	task := testassert.Must(vigilance.NewModel(design.Task))
	var schedule []lab.Trial
	for _, session := range []string{"first", "second"} {
		schedule = append(schedule, lab.Plan{Session: session, Conditions: []string{"control", "drug"}, Trials: trials / 4, BlockSize: 50}.Draw(task, rng)...)
	}
	m := testassert.Must(New(design.model(), design, schedule))
	return lab.Subject{Name: name, Trials: m.Simulator(testassert.Must(m.Values(values))).Trials(rng)}
}

func evidenceOf(ctx context.Context, design Design, formula string, starts int, subjects ...lab.Subject) ([]effects.Evidence, error) {
	f := Fitting{Design: design, Effects: fit.Effects{Formulas: []effects.Formula{testassert.Must(effects.Parse(formula))}}, Settings: fit.Settings{Starts: starts}}
	cohort, err := f.study().Fit(ctx, dataOf(subjects...)...)
	if err != nil {
		return nil, err
	}
	return cohort.Evidence(), nil
}

// intervals returns those of each effect, and of each parameter that has none.
func intervals(evidence []effects.Evidence) (map[string]estimate.Estimate, error) {
	results, err := effects.Pool(evidence)
	found := map[string]estimate.Estimate{}
	for _, r := range results {
		found[r.Formula.Name] = r.Levels[0].Group
		for _, e := range r.Effects {
			found[r.Formula.Name+" "+e.Term] = estimate.Estimate{Mean: e.Estimate, Low: e.Low, High: e.High}
		}
	}
	return found, err
}

func TestCalibrationOfEffectsOnARival(t *testing.T) {
	const effect = -0.3
	design := usualDesign()
	design.Model, design.Values = ConstantRates, map[string]float64{"motor_delay": 0.15, "delay_spread": 0.2, "guess_rate": 0.02, "persistence": 0.7}
	truth := map[string]float64{"signal_rate condition[drug]": effect, "signal_rate session[second]": 0}
	calibration.Run(t, 120, truth, func(rng *rand.Rand) (map[string]estimate.Estimate, error) {
		subjects := make([]lab.Subject, 6)
		for i := range subjects {
			rate := 0.8 * math.Exp(0.25*rng.NormFloat64())
			subjects[i] = treated(design, fmt.Sprint(i), 200, map[string][]float64{
				"signal_rate": {rate, rate * math.Exp(effect*(1+0.4*rng.NormFloat64()))}, "engagement": {0.8 + 0.1*rng.Float64()},
			}, rng)
		}
		evidence, err := evidenceOf(t.Context(), design, "signal_rate ~ condition + session", 1, subjects...)
		if err != nil {
			return nil, err
		}
		return intervals(evidence)
	})
}

// An agentCohort is a study of a drug that lowers the log odds of the agent's accuracy by 0.25.
type agentCohort struct {
	design                   Design
	subjects, trials, starts int
	reward                   float64
	spread                   float64 // of the effect between subjects, as a share of it
}

// quickCohort fits only the accuracy and the reward, in a very short task, where one local search finds the best fit.
func quickCohort() agentCohort {
	design := usualDesign()
	design.Task.Signal, design.Task.Schedule.Mean = 720*time.Millisecond, time.Second
	design.Values = map[string]float64{
		"false_alarm_cost": 60, "temperature": 2, "motor_delay": 0.15, "delay_spread": 0.2, "guess_rate": 0.02, "engagement": 1, "persistence": 0,
	}
	return agentCohort{design: design, subjects: 5, trials: 400, reward: 150, spread: 0.3}
}

// calibrate gives every cohort subjects of its own.
func (c agentCohort) calibrate(t *testing.T) {
	t.Helper()
	const effect = -0.25
	calibration.Run(t, 30, map[string]float64{"p_high condition[drug]": effect}, func(rng *rand.Rand) (map[string]estimate.Estimate, error) {
		cohort := make([]lab.Subject, c.subjects)
		for i := range cohort {
			accuracy := fit.Logit.Forward(0.76) + 0.15*rng.NormFloat64()
			cohort[i] = treated(c.design, fmt.Sprint(i), c.trials, map[string][]float64{
				"p_high": {fit.Logit.Inverse(accuracy), fit.Logit.Inverse(accuracy + effect*(1+c.spread*rng.NormFloat64()))},
				"reward": {c.reward * math.Exp(0.2*rng.NormFloat64())}, "false_alarm_cost": {60}, "temperature": {cmp.Or(c.design.Values["temperature"], 0.3)},
			}, rng)
		}
		evidence, err := evidenceOf(t.Context(), c.design, "p_high ~ condition", c.starts, cohort...)
		if err != nil {
			return nil, err
		}
		return intervals(evidence)
	})
}

// The short and the usual study fit all the usual parameters, in a short task and in the default one.
func TestCalibrationOfEffectsOnTheAgent(t *testing.T) {
	cohort, known := map[string]agentCohort{
		"quick": quickCohort(),
		"short": {design: Design{Task: shortDesign().Task, ScheduleStated: true}, subjects: 6, trials: 800, starts: 2, reward: 150, spread: 0.3},
		"usual": {design: usualDesign(), subjects: 12, trials: 800, starts: 8, reward: 240, spread: 0.3},
	}[*agentStudy]
	if !known {
		t.Fatalf("there is no study %q", *agentStudy)
	}
	cohort.calibrate(t)
}

func TestCalibrationOfEffectsOnOneAgent(t *testing.T) {
	alone := quickCohort()
	alone.subjects, alone.spread = 1, 0
	alone.calibrate(t)
}

func TestSubjectsWhoNeverLapseHaveAnEngagementJustBelowOne(t *testing.T) {
	design, subjects := usualDesign(), make([]lab.Subject, 6)
	design.Model = ConstantRates
	for i := range subjects {
		subjects[i] = treated(design, fmt.Sprint(i), 400, map[string][]float64{"engagement": {1}, "signal_rate": {3, 1.5}}, random.New(1, "eager", i))
	}
	found := testassert.Must(intervals(testassert.Must(evidenceOf(t.Context(), design, "signal_rate ~ condition + time_on_task", 1, subjects...))))
	if e := found["engagement"]; !(0.9 < e.Low && e.Low < e.Mean && e.Mean <= e.High && e.High <= 1) {
		t.Errorf("engagement is %v", e)
	}
	testassert.Near(t, "the effect of the drug", found["signal_rate condition[drug]"].Mean, math.Log(0.5), 0.2)
	testassert.Near(t, "the effect of time", found["signal_rate time_on_task"].Mean, 0, 0.2)
}

func TestAFormulaCannotBeForAParameterThatIsHeld(t *testing.T) {
	subject := treated(Design{Model: ConstantRates, Task: vigilance.DefaultTask()}, "", 40, nil, random.New(1, "held", 0))
	for formula, want := range map[string]string{"p_high ~ condition": "held at a value", "reward ~ onset": "does not know beforehand", "speed ~ session": "not among"} {
		_, err := Fitting{
			Design:  Design{Task: vigilance.DefaultTask(), Values: map[string]float64{"p_high": 0.7}},
			Effects: fit.Effects{Formulas: []effects.Formula{testassert.Must(effects.Parse(formula))}},
		}.Run(t.Context(), []lab.Subject{subject})
		testassert.Refusal(t, err, want, strings.Fields(formula)[2])
	}
}
