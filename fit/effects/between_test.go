package effects_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/testassert"
)

func cohortOf(t *testing.T, formula string, subjects int, trials func(subject int) []trial) (evidence []effects.Evidence) {
	t.Helper()
	for s := range subjects {
		evidence = append(evidence, regress(t, formula, effects.Identity, s, trials(s)))
	}
	return evidence
}

func byTerm(r effects.Result) map[string]effects.Effect {
	named := map[string]effects.Effect{}
	for _, e := range r.Effects {
		named[e.Term] = e
	}
	return named
}

// In a balanced cohort, the slopes are the mean of the subjects' own, and that through their means.
func TestSlopesWithinAndBetweenSubjectsAreKeptApart(t *testing.T) {
	means, levels, slopes := []float64{2, 3, 4.5, 5, 7}, []float64{1.1, 1.2, 1.9, 1.8, 2.6}, []float64{-0.1, -0.3, -0.2, -0.25, -0.15}
	trials := func(s int) (trials []trial) {
		for _, step := range []float64{-0.1, 0, 0.1} {
			trials = append(trials, around(levels[s]+slopes[s]*step, "pupil", means[s]+step, "dose", 10*step, "age", s*s)...)
		}
		return trials
	}
	got := byTerm(pool(t, cohortOf(t, "y ~ pupil", 5, trials)...))
	_, between := stat.LinearRegression(means, levels, nil, false)
	testassert.Near(t, "the slope within", got["pupil"].Estimate, -0.2, 1e-9)
	testassert.Near(t, "its degrees of freedom", got["pupil"].Degrees, 4, 1e-6)
	testassert.Near(t, "the slope between", got["pupil[between]"].Estimate, between, 1e-9)
	if got["pupil"].Comparison != effects.WithinSubjects || got["pupil[between]"].Comparison != effects.BetweenSubjects {
		t.Errorf("the effects are %+v", got)
	}

	pair := pool(t, cohortOf(t, "y ~ pupil", 2, trials)...)
	testassert.Near(t, "the slope within two subjects", pair.Effects[0].Estimate, -0.2, 1e-9)
	if fmt.Sprint(pair.Omitted) != "[pupil[between]]" {
		t.Errorf("two subjects leave out %v", pair.Omitted)
	}
	if r := pool(t, cohortOf(t, "y ~ dose + age", 5, trials)...); len(r.Effects) != 2 || r.Omitted != nil {
		t.Errorf("a balanced dose and an age give %v, less %v", r.Terms, r.Omitted)
	}
}

func TestMainEffectsAreAtTheMeansAndSaySo(t *testing.T) {
	trials := func(s int) (trials []trial) {
		for _, pupil := range []float64{2900, 3000, 3100} {
			trials = append(trials, around(float64(s), "drug", "a", "pupil", pupil)...)
			trials = append(trials, around(float64(s)+0.1+0.002*(pupil-3000), "drug", "b", "pupil", pupil)...)
		}
		return trials
	}
	for _, formula := range []string{"y ~ drug * pupil", "y ~ drug + drug:pupil"} {
		e := pool(t, cohortOf(t, formula, 3, trials)...).Effects[0]
		testassert.Near(t, formula, e.Estimate, 0.1, 1e-9)
		if want := "y with drug = b minus that with drug = a, within subjects (3 of the 3 had both), at the mean pupil (3000)"; e.Meaning != want {
			t.Errorf("%s gives %q, want %q", formula, e.Meaning, want)
		}
	}
}

// The expected values are those of t.test in R, on the means of Student's patients taken in pairs.
func TestCagesGiveStudentsTestOfTheirMeans(t *testing.T) {
	trials := func(s int) []trial {
		return around(sleep[s/10][s%10], "diet", []string{"a", "b"}[s/10], "cage", s/2, "shelf", s/2%5, "mouse", s, "room", s/10, "litter", (s+1)/2)
	}
	for _, groups := range []string{"(1|cage)", "(1|cage) + (1|mouse) + (1|subject)", "(1|diet:shelf)"} {
		e := pool(t, cohortOf(t, "y ~ diet + "+groups, 20, trials)...).Effects[0]
		testassert.Near(t, groups+": low", e.Low, -0.4122595, 1e-6)
		testassert.Near(t, groups+": p", e.P, 0.1048262, 1e-6)
		testassert.Near(t, groups+": degrees", e.Degrees, 8, 1e-6)
		if !strings.Contains(e.Meaning, "between subjects, in 10 independent groups") {
			t.Errorf("%s gives %q", groups, e.Meaning)
		}
	}
	for groups, want := range map[string]string{"(1|room)": "diet = a is a group of one (room 0)", "(1|cage) + (1|litter)": "the groups cross"} {
		if err := effects.Check(cohortOf(t, "y ~ diet + "+groups, 20, trials)); !input.IsError(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", groups, err, want)
		}
	}
}

// The expected values are those of the paired t.test in R, on Student's ten patients.
func TestSubjectsWhoMissedASessionLeaveAPairedTest(t *testing.T) {
	e := pool(t, cohortOf(t, "y ~ drug", 14, func(s int) []trial {
		if s >= 10 {
			return around(float64(s), "drug", []string{"b", "a"}[s/13])
		}
		return append(around(sleep[0][s], "drug", "a"), around(sleep[1][s], "drug", "b")...)
	})...).Effects
	testassert.Near(t, "low", e[0].Low, 0.7001142, 1e-6)
	testassert.Near(t, "high", e[0].High, 2.4598858, 1e-6)
	if len(e) != 1 || !strings.HasSuffix(e[0].Meaning, ", within subjects (10 of the 14 had both)") {
		t.Errorf("the effects are %+v", e)
	}
}

func TestAShareThatNeverChangesShowsNoEffect(t *testing.T) {
	f := testassert.Must(effects.Parse("y ~ drug"))
	frame := testassert.Must(effects.NewFrame("m", 6, effects.Variables(f), func(string) []string { return strings.Split("a b a b a b", " ") }))
	e := testassert.Must(effects.NewDesign(f, frame)).Regress(effects.Quantity{Most: 1}, slices.Repeat([]effects.Observation{{Amount: 1, Exposure: 1}}, 6))
	if got := pool(t, e).Effects[0]; !(got.P > 0.99 && got.High > 0.3) {
		t.Errorf("three lapses of three under each drug give %+v", got)
	}
}
