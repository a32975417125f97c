package lab

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/internal/calibration"
	"github.com/heed-models/heed/vigilance"
)

// druggedSubject simulates a subject with a response window of 1 s, whose statistics are known. Its hazard in noise is steady.
// For runs of about ten trials, a tenth of the time, it is deaf and slow; at other times it hears well enough to make up its d′.
// A subject's own effects are drawn around the given ones, times size, and so are absent if size is 0.
func druggedSubject(index, trials int, size float64, rng *rand.Rand) Subject {
	const deafShare, persistence = 0.1, 0.9
	own := func(effect float64) float64 { return size * effect * (1 + 0.4*rng.NormFloat64()) }
	wild := float64(index % 2)
	sensitivity, hazard, delay := 1+0.15*rng.NormFloat64()+size*0.2*wild, math.Log(0.15)+0.2*rng.NormFloat64(), 0.4+0.04*rng.NormFloat64()
	byDrug, byPupil, hazardByDrug, delayByDrug, delayByTime := own(-0.3)+size*0.15*wild, own(0.1), own(0.3), own(0.03), own(0.01)

	extra := &extraCells{names: []string{"drug", "genotype", "pupil"}}
	s, run := Subject{Name: fmt.Sprint(index)}, &Run{extra: extra}
	deaf, pupil := rng.Float64() < deafShare, rng.NormFloat64()
	for i := range trials {
		if rng.Float64() > persistence {
			deaf = rng.Float64() < deafShare
		}
		pupil = 0.8*pupil + 0.6*rng.NormFloat64()
		drug := float64((i/50 + index/2) % 2)
		rate := math.Exp(hazard + hazardByDrug*drug)
		falseAlarm := -math.Expm1(-rate)
		hit := distuv.UnitNormal.CDF(distuv.UnitNormal.Quantile(falseAlarm) + sensitivity + byDrug*drug + byPupil*pupil)
		hit = (hit - deafShare*falseAlarm) / (1 - deafShare)
		reaction := delay + delayByDrug*drug + delayByTime*float64(i)/100 + 0.3*(rng.Float64()-0.5)
		if deaf {
			hit, reaction = falseAlarm, reaction+0.1
		}
		t := Trial{Run: run, Row: i, Outcome: vigilance.Miss, Noise: 0.5 + 3*rng.Float64(), Response: math.NaN()}
		if rng.Float64() < 0.15 {
			t.Outcome, t.Noise = vigilance.CorrectRejection, 5
		}
		if lick := rng.ExpFloat64() / rate; lick < t.Noise {
			t.Outcome, t.Noise, t.Response = vigilance.FalseAlarm, lick, lick
		} else if t.Outcome == vigilance.Miss && rng.Float64() < hit {
			t.Outcome, t.Response = vigilance.Hit, t.Noise+reaction
		}
		s.Trials, extra.lines = append(s.Trials, t), append(extra.lines, i)
		extra.cells = append(extra.cells, []string{"control", "drug"}[int(drug)], []string{"ko", "wt"}[int(wild)], strconv.FormatFloat(pupil, 'f', 3, 64))
	}
	return s
}

func effectsOf(ctx context.Context, subjects []Subject, texts ...string) (map[string]estimate.Estimate, error) {
	var formulas []effects.Formula
	for _, text := range texts {
		f, err := effects.Parse(text)
		if err != nil {
			return nil, err
		}
		formulas = append(formulas, f)
	}
	evidence, err := (&Cohort{Subjects: subjects, Window: Window{Close: time.Second}}).Evidence(ctx, formulas)
	if err != nil {
		return nil, err
	}
	results, err := effects.Pool(evidence)
	intervals := map[string]estimate.Estimate{}
	for _, r := range results {
		for _, e := range r.Effects {
			intervals[r.Formula.Name+" "+e.Term] = estimate.Estimate{Mean: e.Estimate, Low: e.Low, High: e.High}
		}
	}
	return intervals, err
}

func TestCalibrationOfEffects(t *testing.T) {
	for name, size := range map[string]float64{"none": 0, "some": 1} {
		t.Run(name, func(t *testing.T) {
			calibration.Run(t, 30, map[string]float64{
				"d_prime drug[drug]": -0.3 * size, "d_prime genotype[wt]": 0.2 * size, "d_prime drug[drug]:genotype[wt]": 0.15 * size, "d_prime pupil": 0.1 * size,
				"reaction_time drug[drug]": 0.03 * size, "reaction_time time_on_task": 0.01 * size, "noise_hazard drug[drug]": 0.3 * size,
			}, func(rng *rand.Rand) (map[string]estimate.Estimate, error) {
				subjects := make([]Subject, 12)
				for i := range subjects {
					subjects[i] = druggedSubject(i, 400+100*(i%5), size, rng)
				}
				return effectsOf(t.Context(), subjects, "d_prime ~ drug * genotype + pupil", "reaction_time ~ drug + time_on_task", "noise_hazard ~ drug")
			})
		})
	}
}

func TestCalibrationOfOneSubjectWithRunsOfMisses(t *testing.T) {
	calibration.Run(t, 40, map[string]float64{
		"d_prime drug[drug]": 0, "d_prime pupil": 0, "criterion drug[drug]": 0, "detection_chance drug[drug]": 0, "reaction_time drug[drug]": 0,
		"median_reaction_time drug[drug]": 0, "lapse_rate drug[drug]": 0, "false_alarm_chance drug[drug]": 0,
	}, func(rng *rand.Rand) (map[string]estimate.Estimate, error) {
		return effectsOf(t.Context(), []Subject{druggedSubject(0, 1000, 0, rng)},
			"d_prime ~ drug + pupil", "criterion ~ drug", "detection_chance ~ drug", "reaction_time ~ drug",
			"median_reaction_time ~ drug", "lapse_rate ~ drug", "false_alarm_chance ~ drug")
	})
}

func TestOneSubjectsEffectIsTheDifferenceOfItsDescriptions(t *testing.T) {
	s := druggedSubject(0, 600, 1, rand.New(rand.NewPCG(1, 2)))
	got, err := effectsOf(t.Context(), []Subject{s}, "d_prime ~ drug", "reaction_time ~ drug", "criterion ~ drug",
		"median_reaction_time ~ drug", "response_speed ~ drug", "lapse_rate ~ drug", "false_alarm_chance ~ drug")
	if err != nil {
		t.Fatal(err)
	}
	parts := Split(Select(s.Trials, Window{Close: time.Second}), func(t *Trial) string { return t.Extra()[0] })
	for name, of := range map[string]func(Description) float64{
		"d_prime":              func(d Description) float64 { return d.DPrime.Mean },
		"reaction_time":        func(d Description) float64 { return d.ReactionTime.Mean },
		"median_reaction_time": func(d Description) float64 { return d.MedianReactionTime.Mean },
		"response_speed":       func(d Description) float64 { return d.ResponseSpeed.Mean },
		"lapse_rate":           func(d Description) float64 { return d.LapseRate.Mean },
		"false_alarm_chance":   func(d Description) float64 { return effects.Logit.Forward(d.FalseAlarmChance.Mean) },
		"criterion": func(d Description) float64 {
			return d.DPrime.Mean/2 - distuv.UnitNormal.Quantile(d.DetectionChance.Mean)
		},
	} {
		if want := of(parts["drug"].Describe()) - of(parts["control"].Describe()); math.Abs(got[name+" drug[drug]"].Mean-want) > 1e-9 {
			t.Errorf("the effect on %s is %v, want %g", name, got[name+" drug[drug]"], want)
		}
	}
}

func TestASubjectWhoNeverRespondsHasNoSensitivity(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	subjects := []Subject{druggedSubject(0, 200, 1, rng), druggedSubject(1, 200, 1, rng), druggedSubject(2, 200, 1, rng)}
	silent := subjects[2].Trials
	for i := range silent {
		silent[i].Outcome, silent[i].Response = vigilance.Miss, math.NaN()
	}
	if d := Select(silent, Window{Close: time.Second}).Describe().DPrime; d.Exists() {
		t.Errorf("d′ is %v", d)
	}
	const term = "d_prime drug[drug]"
	with, err := effectsOf(t.Context(), subjects, "d_prime ~ drug")
	without, _ := effectsOf(t.Context(), subjects[:2], "d_prime ~ drug")
	if err != nil || with[term] != without[term] {
		t.Errorf("the effect is %v (%v) with that subject, and %v without", with[term], err, without[term])
	}
}
