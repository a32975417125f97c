package likelihood

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/internal/calibration"
	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/lab"
)

var agents = flag.Int("agents", 0, "simulate and fit this many agents, from which to draw cohorts in the test of their calibration")

// treated simulates a subject in two conditions, control and drug, over two sessions that do not differ.
func treated(rule Rule, name string, trials int, values map[string][]float64, rng *rand.Rand) fit.Subject[[]lab.Trial] {
	task := testassert.Must(vigilance.NewModel(vigilance.DefaultTask()))
	var schedule []lab.Trial
	for _, session := range []string{"first", "second"} {
		schedule = append(schedule, lab.Plan{Session: session, Conditions: []string{"control", "drug"}, Trials: trials / 4, BlockSize: 50}.Draw(task, rng)...)
	}
	m := testassert.Must(New(rule, Design{Task: vigilance.DefaultTask(), ScheduleStated: true}, schedule))
	return fit.Subject[[]lab.Trial]{Name: name, Data: m.Simulator(testassert.Must(m.Values(values))).Trials(rng)}
}

func evidenceOf(ctx context.Context, rule Rule, formula string, starts int, subjects ...fit.Subject[[]lab.Trial]) ([]effects.Evidence, error) {
	design, formulas := Design{Task: vigilance.DefaultTask(), ScheduleStated: true}, []effects.Formula{testassert.Must(effects.Parse(formula))}
	cohort, err := fit.Study[[]lab.Trial]{
		Families: []fit.Family[[]lab.Trial]{Family(rule, design.regressed(formulas))},
		Effects:  fit.Effects{Formulas: formulas}, Covariates: lab.Covariates{}, Settings: fit.Settings{Starts: starts},
	}.Fit(ctx, subjects...)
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

func TestCalibrationOfEffectsOnAParameter(t *testing.T) {
	for name, size := range map[string]float64{"none": 0, "some": -0.3} {
		t.Run(name, func(t *testing.T) {
			calibration.Run(t, 0, map[string]float64{"signal_rate condition[drug]": size, "engagement": 0.85}, func(rng *rand.Rand) (map[string]estimate.Estimate, error) {
				subjects := make([]fit.Subject[[]lab.Trial], 12)
				for i := range subjects {
					rate := 0.8 * math.Exp(0.25*rng.NormFloat64())
					subjects[i] = treated(ConstantRates, fmt.Sprint(i), 400, map[string][]float64{
						"signal_rate": {rate, rate * math.Exp(size*(1+0.4*rng.NormFloat64()))},
						"engagement":  {0.8 + 0.1*rng.Float64()},
					}, rng)
				}
				evidence, err := evidenceOf(t.Context(), ConstantRates, "signal_rate ~ condition", 1, subjects...)
				if err != nil {
					return nil, err
				}
				return intervals(evidence)
			})
		})
	}
}

// Agents are slow to fit, and a subject's evidence does not depend on its cohort. So each is fitted once, with all the usual
// parameters free, and cohorts are drawn from them.
func TestCalibrationOfEffectsOnTheAgent(t *testing.T) {
	if *agents < 12 {
		t.Skip("slow; give -agents and -cohorts")
	}
	const effect = -0.25
	pool := sync.OnceValues(func() ([][]effects.Evidence, error) {
		all := make([][]effects.Evidence, *agents)
		return all, parallel.For(t.Context(), len(all), func(i int) (err error) {
			rng := random.New(1, "agents", i)
			accuracy := fit.Logit.Forward(0.76) + 0.15*rng.NormFloat64()
			all[i], err = evidenceOf(t.Context(), Heed, "p_high ~ condition + session", 4, treated(Heed, fmt.Sprint(i), 800, map[string][]float64{
				"p_high": {fit.Logit.Inverse(accuracy), fit.Logit.Inverse(accuracy + effect*(1+0.3*rng.NormFloat64()))},
				"reward": {240 * math.Exp(0.2*rng.NormFloat64())}, "false_alarm_cost": {60}, "temperature": {0.3},
			}, rng))
			return err
		})
	})
	truth := map[string]float64{"p_high condition[drug]": effect, "p_high session[second]": 0, "p_high": 0.76}
	calibration.Run(t, 0, truth, func(rng *rand.Rand) (map[string]estimate.Estimate, error) {
		all, err := pool()
		if err != nil {
			return nil, err
		}
		var evidence []effects.Evidence
		for _, i := range rng.Perm(len(all))[:12] {
			evidence = append(evidence, all[i]...)
		}
		return intervals(evidence)
	})
}

func TestSubjectsWhoNeverLapseHaveAnEngagementJustBelowOne(t *testing.T) {
	subjects := make([]fit.Subject[[]lab.Trial], 6)
	for i := range subjects {
		subjects[i] = treated(ConstantRates, fmt.Sprint(i), 400, map[string][]float64{"engagement": {1}, "signal_rate": {3, 1.5}}, random.New(1, "eager", i))
	}
	found := testassert.Must(intervals(testassert.Must(evidenceOf(t.Context(), ConstantRates, "signal_rate ~ condition + time_on_task", 1, subjects...))))
	if e := found["engagement"]; !(0.9 < e.Low && e.Low < e.Mean && e.Mean <= e.High && e.High <= 1) {
		t.Errorf("engagement is %v", e)
	}
	testassert.Near(t, "the effect of the drug", found["signal_rate condition[drug]"].Mean, math.Log(0.5), 0.2)
	testassert.Near(t, "the effect of time", found["signal_rate time_on_task"].Mean, 0, 0.2)
}

func TestAFormulaCannotBeForAParameterThatIsHeld(t *testing.T) {
	subject := treated(ConstantRates, "", 40, nil, random.New(1, "held", 0))
	for formula, want := range map[string]string{"p_high ~ condition": "held at a value", "reward ~ onset": "does not know beforehand", "speed ~ session": "not among"} {
		_, err := Fitting{
			Design:  Design{Task: vigilance.DefaultTask(), Values: map[string]float64{"p_high": 0.7}},
			Effects: fit.Effects{Formulas: []effects.Formula{testassert.Must(effects.Parse(formula))}},
		}.Run(t.Context(), []lab.Subject{{Trials: subject.Data}})
		testassert.Refusal(t, err, want, strings.Fields(formula)[2])
	}
}
