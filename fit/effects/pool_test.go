package effects_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/testassert"
)

// A trial has its columns, and what was observed.
type trial struct {
	columns map[string]string
	y       float64
}

func columns(pairs ...any) map[string]string {
	named := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		named[fmt.Sprint(pairs[i])] = fmt.Sprint(pairs[i+1])
	}
	return named
}

func regress(t *testing.T, formula string, scale effects.Scale, subject any, trials []trial) effects.Evidence {
	t.Helper()
	f, err := effects.Parse(formula)
	if err != nil {
		t.Fatal(err)
	}
	cells := func(name string) (cells []string) {
		for _, trial := range trials {
			cells = append(cells, trial.columns[name])
		}
		return cells
	}
	frame, err := effects.NewFrame(fmt.Sprint(subject), len(trials), effects.Variables(f), cells)
	if err := cmp.Or(err, frame.ReadGroups([]effects.Formula{f}, cells)); err != nil {
		t.Fatal(err)
	}
	design, err := effects.NewDesign(f, frame)
	if err != nil {
		t.Fatal(err)
	}
	var observations []effects.Observation
	for _, trial := range trials {
		observations = append(observations, effects.Observation{Amount: trial.y, Exposure: 1})
	}
	e := design.Regress(effects.Quantity{Scale: scale}, observations)
	e.Asked = true
	return e
}

func pool(t *testing.T, evidence ...effects.Evidence) effects.Result {
	t.Helper()
	results, err := effects.Pool(evidence)
	if err != nil {
		t.Fatal(err)
	}
	return results[0]
}

// around returns two trials whose mean is y.
func around(y float64, pairs ...any) []trial {
	return []trial{{columns(pairs...), y - 0.1}, {columns(pairs...), y + 0.1}}
}

// sleep is Student's (1908) table of the hours gained by ten patients under two drugs.
var sleep = [2][]float64{{0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2}, {1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4}}

// The expected values are those of t.test in R.
func TestEqualSubjectsGiveStudentsTests(t *testing.T) {
	var paired, apart, inPieces []effects.Evidence
	for i := range sleep[0] {
		a, b := around(sleep[0][i], "drug", "a"), around(sleep[1][i], "drug", "b")
		paired = append(paired, regress(t, "y ~ drug", effects.Identity, i, append(b, a...)))
		apart = append(apart, regress(t, "y ~ drug", effects.Identity, i, a), regress(t, "y ~ drug", effects.Identity, i+10, b))
		inPieces = append(inPieces, regress(t, "y ~ drug", effects.Identity, i, a), regress(t, "y ~ drug", effects.Identity, i, b))
	}
	for _, c := range []struct {
		evidence              []effects.Evidence
		low, high, p, degrees float64
	}{
		{paired, 0.7001142, 2.4598858, 0.00283289, 9},
		{inPieces, 0.7001142, 2.4598858, 0.00283289, 9},
		{apart, -0.203874, 3.363874, 0.07918671, 18},
	} {
		e := pool(t, c.evidence...).Effects[0]
		if e.Term != "drug[b]" {
			t.Errorf("the term is %s", e.Term)
		}
		testassert.Near(t, "low", e.Low, c.low, 1e-6)
		testassert.Near(t, "high", e.High, c.high, 1e-6)
		testassert.Near(t, "p", e.P, c.p, 1e-7)
		testassert.Near(t, "degrees", e.Degrees, c.degrees, 1e-6)
	}
}

func TestCoefficientsAreThoseThatMadeTheData(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var evidence []effects.Evidence
	for s := range 6 {
		var trials []trial
		for i := range 60 {
			dose, clock := []string{"low", "high", "2mg"}[i%3], 1.7e6+100*rng.Float64()
			y := map[string]float64{"high": 2, "low": 1}[dose] + 0.01*(clock-1.7e6) + 0.3*float64(s) + 1e-6*rng.NormFloat64()
			if s%2 == 1 {
				y += 5 + map[string]float64{"high": -1}[dose]
			}
			if dose != "2mg" || s > 0 { // the first subject lacks the first level
				trials = append(trials, trial{columns("dose", dose, "line", []string{"ko", "wt"}[s%2], "age", s, "clock", clock), y})
			}
		}
		evidence = append(evidence, regress(t, "y ~ dose * line + age + clock", effects.Identity, s, trials))
	}
	want := map[string]float64{"dose[high]": 2, "dose[low]": 1, "line[wt]": 5, "age": 0.3, "clock": 0.01, "clock[between]": 0.01, "dose[high]:line[wt]": -1, "dose[low]:line[wt]": 0}
	result := pool(t, evidence...)
	for _, e := range result.Effects {
		testassert.Near(t, e.Term, e.Estimate, want[e.Term], 1e-4)
	}
	if len(result.Effects) != len(want) || len(result.Levels) != 6 || result.Levels[1].Label != "dose=2mg, line=wt" {
		t.Errorf("got the effects %v and the levels %v", result.Effects, result.Levels)
	}

	var stored []effects.Evidence
	data, err := json.Marshal(evidence)
	if err != nil || json.Unmarshal(data, &stored) != nil || !reflect.DeepEqual(pool(t, stored...).Effects, result.Effects) {
		t.Errorf("stored evidence gives another result (%v)", err)
	}
}

func TestOneSubjectsOddsRatioIsGartsWithHalvesAdded(t *testing.T) {
	var trials []trial
	for i := range 40 {
		y := 0.0
		if i%2 == 1 && i%8 > 1 {
			y = 1 // in 15 of 20 trials with b, and in none with a
		}
		trials = append(trials, trial{columns("drug", []string{"a", "b"}[i%2]), y})
	}
	e := pool(t, regress(t, "y ~ drug", effects.Logit, "", trials)).Effects[0]
	testassert.Near(t, "estimate", e.Estimate, math.Log(15.5/5.5*20.5/0.5), 1e-7)
	testassert.Near(t, "standard error", e.StandardError, math.Sqrt(1/15.5+1/5.5+1/20.5+1/0.5), 1e-7)
}

func TestDesignsThatCannotShowAnEffectAreNamed(t *testing.T) {
	for formula, want := range map[string]string{
		"y ~ rig":          "rig is always A",
		"y ~ line + room":  "room[west] is confounded with line[wt]",
		"y ~ drug + day":   "day is confounded with drug[b]",
		"y ~ sex":          "sex = m is a group of one (subject 3)",
		"y ~ implant":      "implant = 1 is a group of one (subject 3)",
		"y ~ line * batch": "is a group of one",
		"y ~ drug * late":  "no trial has drug[b]:late[yes]",
	} {
		var evidence []effects.Evidence
		for s := range 4 {
			own := []any{"rig", "A", "line", []string{"ko", "wt"}[s%2], "room", []string{"east", "west"}[s%2], "sex", []string{"f", "m"}[s/3], "implant", s / 3, "batch", []string{"x", "y"}[s/2]}
			trials := append(around(1, append(own, "drug", "a", "day", 1, "late", "no")...), around(2, append(own, "drug", "b", "day", 2, "late", "no")...)...)
			evidence = append(evidence, regress(t, formula, effects.Identity, s, append(trials, around(1, append(own, "drug", "a", "day", 1, "late", "yes")...)...)))
		}
		if err := effects.Check(evidence); !input.IsError(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", formula, err, want)
		}
	}
}

func TestASubjectWhoSaysLittleCountsLittleAndIsDrawnToTheGroup(t *testing.T) {
	values := []float64{0.8, 0.9, 1, 1.1, 1.2, 50}
	var evidence []effects.Evidence
	for s, y := range values {
		variance := []float64{map[bool]float64{false: 1e-4, true: 1e4}[y == 50]}
		evidence = append(evidence, effects.Evidence{
			Subject: fmt.Sprint(s), Points: []effects.Point{{}}, Estimates: []float64{y}, Covariance: variance, LongRun: variance, Information: []float64{1 / variance[0]},
		})
	}
	level := pool(t, evidence...).Levels[0]
	testassert.Near(t, "the group", level.Group.Mean, stat.Mean(values[:5], nil), 1e-3)
	testassert.Near(t, "the vague subject", level.Subjects[5].Value, 1, 1e-3)
	testassert.Near(t, "a precise subject", level.Subjects[0].Value, 0.8, 2e-3)
}

func TestSubjectsWhoAgreeAtALimitLeaveAnIntervalInRange(t *testing.T) {
	all := estimate.Share(30, 30)
	mean := effects.Mean(effects.Quantity{Scale: effects.Logit}, []estimate.Estimate{all, all, all}, []int{30, 30, 30})
	if !(0 < mean.Low && mean.Low < 0.95 && 0.95 < mean.Mean && mean.Mean < mean.High && mean.High <= 1) {
		t.Errorf("three subjects with 30 hits of 30 give %v", mean)
	}
}

func TestLevelsAreComparedWithTheOneThatIsNamed(t *testing.T) {
	trials := slices.Concat(around(1, "drug", "high"), around(2, "drug", "low"), around(5, "drug", "saline"))
	r := pool(t, regress(t, "y ~ factor(drug, saline)", effects.Identity, "m", trials))
	for i, want := range []effects.Effect{{Term: "drug[high]", Estimate: -4}, {Term: "drug[low]", Estimate: -3}} {
		if got := r.Effects[i]; got.Term != want.Term || math.Abs(got.Estimate-want.Estimate) > 1e-9 {
			t.Errorf("got %+v, want %s of %g", got, want.Term, want.Estimate)
		}
	}
	if got := r.References(); len(got) != 1 || got[0].Reference != "saline" {
		t.Errorf("the references are %v", got)
	}
	_, err := effects.Pool([]effects.Evidence{regress(t, "y ~ factor(drug, water)", effects.Identity, "m", trials)})
	if !input.IsError(err) || !strings.Contains(err.Error(), `no level "water"; choose from high, low, saline`) {
		t.Errorf("a level that no trial has gave %v", err)
	}
}

// The formula of a ratio has the terms of both its parts.
func TestAColumnUnderTwoNamesCountsOnceWhereNoEffectIsAsked(t *testing.T) {
	trials := slices.Concat(around(1, "condition", "a", "drug", "a"), around(3, "condition", "b", "drug", "b"))
	e := regress(t, "y ~ factor(condition) + drug", effects.Identity, "m", trials)
	e.Asked = false
	levels := pool(t, e).Levels
	if len(levels) != 2 || levels[1].Label != "b" || math.Abs(levels[1].Group.Mean-3) > 1e-9 {
		t.Errorf("the levels are %+v", levels)
	}
}
