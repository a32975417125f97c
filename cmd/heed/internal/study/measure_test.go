package study

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/internal/testassert"
)

func TestMeasuresOfGridsAndSubjects(t *testing.T) {
	for result, want := range map[string]map[series]float64{
		`{"points": [{"beta": 0, "cost": 5}, {"beta": 0.1, "cost": 6}, {"beta": 0.2, "cost": 7}, {"beta": 0.3, "cost": 8}, {"beta": 0.4, "cost": 9}]}`: {
			{"cost", "β = 0"}: 5, {"cost", "β = 0.2"}: 7, {"cost", "β = 0.4"}: 9,
		},
		`{"points": [{"cue": "all", "beta": 0.1, "area": 0.5}, {"cue": "cup", "beta": 0.1, "area": 0.9}]}`: {{"area", ""}: 0.5},
		`{"summary": [{"subject": "a", "condition": "low", "d_prime": 1}, {"subject": "b", "condition": "low", "d_prime": 2}],
		  "models": [{"subject": "a", "name": "one", "aic": 1}, {"subject": "a", "name": "two", "aic": 2}]}`: {{"d_prime", "low"}: 1.5},
		`{"parameters": [{"subject": "a", "name": "reward", "estimate": 1}, {"subject": "b", "name": "reward", "estimate": 100}],
		  "across_subjects": [{"name": "reward", "mean": {"mean": 10, "low": 1, "high": 100}}]}`: {{"reward", ""}: 10},
	} {
		rows, err := flatten([]byte(result))
		if err != nil {
			t.Fatal(err)
		}
		got := map[series]float64{}
		for _, m := range measures(rows) {
			if m.value.Exists() {
				got[m.series] = m.value.Mean
			}
		}
		if !maps.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", result, got, want)
		}
	}
}

func TestAnEffectIsNotTakenForItsStatistic(t *testing.T) {
	rows, err := flatten([]byte(`{"groups": [{"subject": "a", "hit_rate": 0.5}], "effects": [{"name": "hit_rate", "term": "pupil", "estimate": -2}]}`))
	got := map[string]float64{}
	for _, m := range measures(rows) {
		got[quantityOf(m.name).Label()] = m.value.Mean
	}
	if want := map[string]float64{"Hits (share of trials)": 0.5, "Effect of pupil on hits": -2}; err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestIntervalsStayInRangeAndTheCaptionKnowsOfThem(t *testing.T) {
	t.Chdir(t.TempDir())
	const subjects = `{"groups": [{"subject": "a", "hit_rate": 0.1, "hits": %[1]d}, {"subject": "b", "hit_rate": 0.%[1]d5, "hits": 90}]}`
	for _, c := range []struct {
		vary, result string
		intervals    bool
	}{
		{"vary.n = [1, 2]", subjects, true},
		{"vary = {n = [1, 2], seed = [1, 2]}", `{"hit_rate": 0.%d5}`, true},
		{"vary.n = [1, 2]", `{"hit_rate": 0.%d5}`, false},
	} {
		study := load(t, "command = 'c'\n"+c.vary)
		p := newPlots(study)[0]
		for run := range study.Len() {
			p.add(study.levels(run), measures(testassert.Must(flatten(fmt.Appendf(nil, c.result, 3*run)))))
		}
		f := p.figure()
		if strings.Contains(f.Caption, "95%") != c.intervals {
			t.Errorf("%s of %s has the caption %q", c.vary, c.result, f.Caption)
		}
		for i, panel := range f.Plot.Panels {
			points := panel.Marks[0].(figure.Points)
			if low, high := slices.Min(points.YLow), slices.Max(points.YHigh); c.intervals && (low != 0 || i == 0 && high != 1) {
				t.Errorf("%s of %s: the wide intervals of %s run from %g to %g", c.vary, c.result, panel.Y.Label, low, high)
			}
		}
	}
}
