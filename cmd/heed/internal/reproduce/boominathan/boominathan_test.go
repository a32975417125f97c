package boominathan

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/figure/figuretest"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/cmd/heed/internal/reproduce"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/analysis"
	"github.com/heed-models/heed/vigilance/ppo"
)

// quick returns settings with few trials and hardly any training, and gives the test a cache of its own.
func quick(t *testing.T, trials int, learn bool) Settings {
	t.Helper()
	t.Setenv("HEED_CACHE", t.TempDir())
	s := Settings{Trials: trials, Seed: 1, Learn: learn, Training: ppo.DefaultSettings(), Progress: func(int, int) {}}
	s.Training.Steps = 1
	return s
}

// claims reproduces the paper, writes its report, and returns each claim by its id.
func claims(t *testing.T, s Settings) map[string]reproduce.Claim {
	t.Helper()
	reproduction, err := Reproduce(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := reproduce.Report([]reproduce.Reproduction{reproduction}).Write(t.Context(), dir, report.Run{}); err != nil {
		t.Fatal(err)
	}
	figuretest.Check(t, dir)
	byID := map[string]reproduce.Claim{}
	for _, c := range reproduction.Claims {
		byID[c.ID] = c
		for _, o := range c.Outcomes {
			if text := o.Measured + o.Note; strings.Contains(text, "NaN") || strings.Contains(text, "%!") || o.Measured == "" {
				t.Errorf("%s is garbled with %s: %s", c.ID, o.Reading, text)
			}
		}
	}
	if len(byID) != 20 {
		t.Errorf("%d claims, want 20", len(byID))
	}
	rhythm := reproduction.Sections[slices.IndexFunc(reproduction.Sections, func(s report.Section) bool { return strings.HasPrefix(s.Title, "Fig. 4G") })]
	for id, words := range map[string]string{"V4j": "reward quickens", "V4k": "signal shortens"} {
		if text := rhythm.Blocks[0].(report.Text); strings.Contains(string(text), words) != (byID[id].Verdict() == reproduce.Holds) {
			t.Errorf("%s %s, under the text %q", id, byID[id].Verdict(), text)
		}
	}
	return byID
}

// The verdicts are those of an independent implementation. V5d and V7b as drawn turn on differences of a few percent, which
// need more trials than a test has time for.
func TestThePlannersVerdicts(t *testing.T) {
	got := claims(t, quick(t, 4000, false))
	for id, c := range got {
		if want := reproduce.Either(id == "V4k", "fails", "holds"); string(c.Verdict()) != want && id != "V5d" && id != "V7b" {
			t.Errorf("%s: %s, want %s", id, c.Verdict(), want)
		}
	}
	for _, want := range []struct {
		id, reading string
		verdict     reproduce.Verdict
	}{
		{"V4a", "onset timing, rewards 160–1000", reproduce.Fails},
		{"V4a", "trial timing, rewards 400–2200", reproduce.Holds},
		{"V4b", "flat timing, rewards 20–200", reproduce.Fails},
		{"V4e", "onset timing, reward 200", reproduce.Fails},
		{"V4f", "onset timing, reward 160", reproduce.Holds},
		{"V4k", "onset timing, reward 400, the mean gap", reproduce.Holds},
		{"V6b", "onset timing, rewards 160–260", reproduce.Fails},
		{"V7b", "trial timing, reward 1400", reproduce.Fails},
	} {
		c := got[want.id]
		i := slices.IndexFunc(c.Outcomes, func(o reproduce.Outcome) bool { return o.Reading.String() == want.reading })
		if i < 0 || c.Outcomes[i].Verdict() != want.verdict || c.Standing != report.Some {
			t.Errorf("%s holds under %s (%s), but with %s it %s", c.ID, c.Standing, c.Where, want.reading, want.verdict)
		}
	}
}

// An untrained agent acts at random, whatever its belief.
func TestUntrainedAgentsFailTheClaims(t *testing.T) {
	got := claims(t, quick(t, 100, true))
	for _, id := range []string{"V4e", "V4f", "V4g", "V4i", "V4j", "V5a", "V6a"} {
		if got[id].Verdict() == reproduce.Holds {
			t.Errorf("%s holds", id)
		}
	}
}

// coin attends with some chance at each step, and never responds.
type coin float64

func (c coin) Choose(_ vigilance.State, p []float64) {
	copy(p, []float64{1 - float64(c), float64(c), 0})
}

func TestNoCoinLeavesEqualGaps(t *testing.T) {
	m, err := vigilance.NewModel(standard.task())
	if err != nil {
		t.Fatal(err)
	}
	for _, chance := range []coin{0.1, 0.5, 0.9} {
		r := &run{Run: analysis.NewRun(m)}
		for trial := range vigilance.Simulate(m, chance, 200, 1) {
			r.Gaps.Add(trial)
		}
		if !hasUnequalGaps(r) {
			t.Errorf("an agent that attends with a chance of %g passes V7a", chance)
		}
	}
}

func TestNothingIsDecidedByAnAgentThatGivesUpOrAMissingValue(t *testing.T) {
	variants := standard.withRewards(100, 260)
	s, err := newStudy(t.Context(), quick(t, 100, false), variants, nil)
	if err != nil {
		t.Fatal(err)
	}
	if c := s.sweep(rewardFactor, variants).trend(reproduce.Claim{}, hits, percents, rises); c.Holds != nil || !strings.Contains(c.Note, "gives up at a reward of 100") {
		t.Errorf("got %+v", c)
	}
	if c := decide(reproduce.Claim{}, true, []float64{1, math.NaN()}, s.runs[standard]); c.Holds != nil {
		t.Errorf("got %+v", c)
	}
}

func TestOnlyAReversalBeyondSamplingErrorBreaksATrend(t *testing.T) {
	for want, shares := range map[string][]float64{
		"rise from 10% to 30%": {0.1, 0.2, 0.3},
		"fall from 30% to 10%, with a stretch that is level within sampling error": {0.3, 0.2, 0.21, 0.1},
		"follow no one trend, between 10% and 30%":                                 {0.3, 0.2, 0.25, 0.1},
		"follow no one trend, between 20% and 21%":                                 {0.2, 0.21},
	} {
		if got := describeTrend(figure.Map(shares, func(x float64) estimate.Estimate { return estimate.Normal(x, 0.01) }), reproduce.Percent); got != want {
			t.Errorf("%v: %s, want %s", shares, got, want)
		}
	}
}

func TestAReversalWithinSamplingErrorDecidesNoTrend(t *testing.T) {
	for _, c := range []struct {
		shares []float64
		want   reproduce.Verdict
	}{
		{[]float64{0.1, 0.2, 0.21}, reproduce.Holds},
		{[]float64{0.1, 0.21, 0.2}, reproduce.Undecided},
		{[]float64{0.1, 0.3, 0.2}, reproduce.Fails},
		{[]float64{0.2, 0.19, 0.21}, reproduce.Fails}, // level throughout
	} {
		w := sweep{rewardFactor, figure.Map(c.shares, func(x float64) *run { return &run{behaviour: analysis.Behaviour{HitRate: estimate.Normal(x, 0.01)}} })}
		if got := w.trend(reproduce.Claim{}, hits, percents, rises).Verdict(); got != c.want {
			t.Errorf("the rise of %v %s, want %s", c.shares, got, c.want)
		}
	}
}

func TestADamagedAgentInTheCacheIsTrainedAgain(t *testing.T) {
	s := quick(t, 0, true)
	s.Training.Hidden = 8
	m, err := vigilance.NewModel(standard.task())
	if err != nil {
		t.Fatal(err)
	}
	trainings := 0
	s.Training.Progress = func(int, int) { trainings++ }
	var curves [][]ppo.Checkpoint
	for _, damage := range []bool{false, true, false} {
		agent, err := trained(t.Context(), m, s.Training)
		if err != nil {
			t.Fatal(err)
		}
		curves = append(curves, agent.Curve())
		if files, _ := filepath.Glob(filepath.Join(os.Getenv("HEED_CACHE"), "agents", "*")); damage {
			if err := os.Truncate(files[0], 500); err != nil {
				t.Fatal(err)
			}
		}
	}
	if trainings != 2 || !reflect.DeepEqual(curves[0], curves[2]) {
		t.Errorf("%d trainings, want 2; learning curves %v", trainings, curves)
	}
}
