package lab

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/internal/testassert"
)

// readFor reads a table for a formula, and returns the formula's result.
func readFor(t *testing.T, formula, text string, format Format) (*Cohort, effects.Result, error) {
	t.Helper()
	formulas := []effects.Formula{testassert.Must(effects.Parse(formula))}
	format.Terms = effects.Names(formulas...)
	c := testassert.Must(read(t, text, format, Filter{}))
	evidence, err := c.Evidence(t.Context(), formulas)
	if err != nil {
		return c, effects.Result{}, err
	}
	return c, testassert.Must(effects.Pool(evidence))[0], nil
}

func TestEachStimulusKeepsItsOwnValue(t *testing.T) {
	// With the laser off there are 10 s of noise and 1 false alarm, and with it on 8 s and 2.
	const table = `trial,onset,response,tone,laser
1,0,,0,off
1,3,4,0,on
2,0,,0,on
2,3,,0,off
2,6,6.5,1,on
3,0,,0,off
3,3,,0,on
3,6,7,0,off
4,0,1,0,on
5,0,,1,off
`
	format := Format{RowPerStimulus: true, NoGo: []Match{{Column: "tone", Value: "0"}}}
	if _, err := read(t, strings.Replace(table, "laser", "condition", 1), format, Filter{}); err == nil || !strings.Contains(err.Error(), "changes within trial 1") {
		t.Errorf("a condition for each stimulus gave %v", err)
	}
	c, r, err := readFor(t, "noise_hazard ~ laser", table, format)
	if err != nil {
		t.Fatal(err)
	}
	testassert.Near(t, "the effect", r.Effects[0].Estimate, math.Log(2.5/8/(1.5/10)), 1e-7)
	testassert.Near(t, "the trials with noise", float64(r.Trials), 4, 0)

	if got := strings.Join(Covariates{}.Cells(c.Subjects[0].Trials, "laser"), " "); got != "off on off on off" {
		t.Errorf("whole trials have %s, want the values at their first stimuli", got)
	}
	warnings := func(name string) int {
		return len(c.FormulaWarnings([]effects.Formula{{Name: name, Terms: r.Formula.Terms}}))
	}
	if warnings("hit_rate") != 1 || warnings("p_high") != 1 || warnings("d_prime") != 0 {
		t.Error("a formula for whole trials, and no other, should warn")
	}
}

func TestThePreviousTrialIsTheOneThatWasRunBefore(t *testing.T) {
	const unnumbered = "session,onset,response,bad\na,1,1.5,0\na,2,,0\na,3,0.5,0\na,4,4.7,0\na,5,5.6,1\na,6,6.4,0\na,2.5,,0\nb,7,7.9,0\n"
	const numbered = "trial,onset,response,bad\n1,1,1.5,0\n2,2,,1\n3,3,,0\n5,4,4.7,0\n6,5,5.6,0\n"
	for text, want := range map[string][2]string{
		unnumbered: {",hit,miss,false_alarm,,hit,", ",1,2,,,6,"},
		numbered:   {",,,hit", ",,,4"},
	} {
		trials := testassert.Must(read(t, text, Format{}, Filter{Matches: []Match{{Column: "bad", Value: "1"}}})).Subjects[0].Trials
		for i, name := range []string{effects.PreviousOutcome, effects.PreviousOnset} {
			if got := strings.Join(Covariates{}.Cells(trials, name), ","); got != want[i] {
				t.Errorf("%s is %s, want %s", name, got, want[i])
			}
		}
	}
}

// timedBy returns a table whose reaction times rise by 0.01 s per unit of a column x, in which a tenth of the cells have a code.
func timedBy(values []float64, code string) string {
	rows := []string{"onset,response,x"}
	for i := range 200 {
		pair := i / 2 // whose errors cancel
		onset, x, noise := 1+float64(i*37%211)/40, values[pair%len(values)], float64(i%2*2-1)*float64(pair)/400
		cell := fmt.Sprint(x)
		if pair%10 == 9 && code != "" {
			cell = code
		}
		rows = append(rows, fmt.Sprintf("%g,%.6f,%s", onset, onset+0.5+0.01*x+noise, cell))
	}
	return strings.Join(rows, "\n")
}

func TestMissingCodesApplyToAFormulasColumns(t *testing.T) {
	var pupils []float64
	for i := range 47 {
		pupils = append(pupils, 3+float64(i)/23)
	}
	for _, c := range []struct {
		values         []float64
		code, declared string
		missing        int
	}{
		{pupils, "-999.0", "-999", 20}, {pupils, "0", "0", 20}, {pupils, "blink", "blink", 20}, {[]float64{1, 2, 3}, "-1", "-1", 20},
		{[]float64{0, 1, 3, 10}, "", "0", 0}, {[]float64{-1, 1}, "", "-1", 0}, // these are levels
	} {
		_, r, err := readFor(t, "reaction_time ~ x", timedBy(c.values, c.code), Format{Missing: []string{c.declared}})
		if err != nil || r.Missing != c.missing || math.Abs(r.Effects[0].Estimate-0.01) > 1e-6 {
			t.Errorf("with %s declared among %v: %+v, less %d trials (%v)", c.declared, c.values[:2], r.Effects, r.Missing, err)
		}
	}
	_, _, err := readFor(t, "reaction_time ~ x", timedBy(pupils, "-999"), Format{Missing: []string{"-1"}})
	if err == nil || !strings.Contains(err.Error(), `row 20, column "x": -999, here and in 19 other cells`) || !strings.Contains(err.Error(), "-1,-999") {
		t.Errorf("an undeclared code gave %v", err)
	}
	if _, r, err := readFor(t, "reaction_time ~ factor(x)", timedBy([]float64{1, 2}, "999"), Format{}); err != nil ||
		!slices.ContainsFunc(r.Effects, func(e effects.Effect) bool { return e.Term == "x[999]" }) {
		t.Errorf("a level called 999 gave %v", err)
	}
}

// caged has 12 subjects in 4 cages, with a diet for each cage, and a sex and a pupil for each subject.
func caged(pupil func(subject int, x float64) float64) string {
	text, rng := "subject,cage,diet,sex,pupil,onset,response\n", random.New(1, "caged", 0)
	for subject := range 12 {
		for range 40 {
			onset := 1 + 5*rng.Float64()
			text += fmt.Sprintf("m%d,c%d,diet%d,sex%d,%.5f,%.3f,%.3f\n",
				subject, subject/3, subject/6, subject%2, pupil(subject, 4+rng.NormFloat64()/2), onset, onset+0.3+rng.Float64())
		}
	}
	return text
}

func TestAFormulaIsWarnedOfCagesAndUnitsThatWouldMisleadIt(t *testing.T) {
	for _, example := range []struct {
		terms   string
		scale   float64 // of one subject's pupil
		warning string
	}{
		{"diet", 1, "add + (1|cage)"},
		{"sex + diet", 1, "the same diet"},
		{"diet + (1|cage)", 1, ""},
		{"sex", 1, ""},
		{"pupil", 5, ""},
		{"pupil", 1000, `row 202, column "pupil": the values of this session`},
		{"pupil", 0.01, "those from row 202"},
	} {
		text := caged(func(subject int, x float64) float64 {
			return x * map[bool]float64{false: 1, true: example.scale}[subject == 5]
		})
		formulas := []effects.Formula{testassert.Must(effects.Parse("reaction_time ~ " + example.terms))}
		c := testassert.Must(read(t, text, Format{Terms: effects.Names(formulas...)}, Filter{}))
		c.Warnings = c.FormulaWarnings(formulas)
		warnsOnce(t, c, example.warning)
	}
}

func TestAVehicleComesBeforeItsDoses(t *testing.T) {
	for levels, want := range map[string]string{"1mg,vehicle,0.3mg": "dose[0.3mg] dose[1mg]", "b,1mg,a": "dose[a] dose[b]"} {
		rows := []string{"dose,onset,response"}
		for i := range 60 {
			rows = append(rows, fmt.Sprintf("%s,%d,%.3f", strings.Split(levels, ",")[i%3], 2+i*5%7, float64(2+i*5%7)+0.3+float64(i*37%61)/100))
		}
		_, r, err := readFor(t, "reaction_time ~ dose", strings.Join(rows, "\n"), Format{})
		if err != nil {
			t.Fatal(err)
		}
		if got := r.Effects[0].Term + " " + r.Effects[1].Term; got != want {
			t.Errorf("%s gives %s, want %s", levels, got, want)
		}
	}
}
