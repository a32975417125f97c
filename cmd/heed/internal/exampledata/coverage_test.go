package exampledata

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/vigilance/lab"
)

var (
	mice = flag.Int("mice", 1, "mice, of 200 sessions each, on which to measure the coverage of describe's intervals")
	seed = flag.Uint64("seed", 1, "of the first of those mice")
)

const sessionTrials = 180 // with each reward

var statistics = []string{
	"hit_rate", "miss_rate", "false_alarm_rate", "reaction_time", "noise_hazard", "signal_hazard", "detection_chance", "false_alarm_chance", "d_prime",
}

func estimates(trials []lab.Trial) []estimate.Estimate {
	d := lab.Describe(trials, 3)
	return []estimate.Estimate{
		d.HitRate, d.MissRate, d.FalseAlarmRate, d.ReactionTime, d.NoiseHazard, d.SignalHazard, d.DetectionChance, d.FalseAlarmChance, d.DPrime,
	}
}

// mouse writes and reads 200 sessions of one mouse, and returns its trials with each reward.
func mouse(t *testing.T, seed uint64) map[string][]lab.Trial {
	t.Helper()
	dir := t.TempDir()
	testassert.Must(Cohort{Mice: 1, Sessions: 200, Trials: sessionTrials}.Write(t.Context(), seed, func(name string, write func(io.Writer) error) error {
		var text strings.Builder
		if err := write(&text); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, name), []byte(text.String()), 0o600)
	}))
	cohort := testassert.Must(lab.Read(t.Context(), []string{dir}, lab.Format{
		Signal: 3 * time.Second, Unit: time.Millisecond, Missing: []string{"-1"}, NamePattern: "{subject}_{session}",
		Columns:  map[string]string{"onset": "Noise_ms", "response": "Lick_ms", "outcome": "Result", "condition": "Reward_uL"},
		Outcomes: map[string]string{"hit": "0", "miss": "1", "false_alarm": "2", "correct_rejection": "3"},
	}, lab.Filter{}))
	byReward := map[string][]lab.Trial{}
	for _, trial := range cohort.Subjects[0].Trials {
		byReward[trial.Condition] = append(byReward[trial.Condition], trial)
	}
	return byReward
}

// score adds 100 to a statistic's sample if its interval holds the truth, and otherwise 0.
func score(covered []estimate.Sample, intervals, truths []estimate.Estimate) {
	for s, e := range intervals {
		percent := 0.0
		if e.Low <= truths[s].Mean && truths[s].Mean <= e.High {
			percent = 100
		}
		covered[s].Add(percent)
	}
}

// The true values are those of all of a mouse's sessions together. Shuffling its trials makes them independent.
func TestCoverage(t *testing.T) {
	designs := []struct {
		name     string
		trials   int
		shuffled bool
	}{{"one session", sessionTrials, false}, {"four sessions", 4 * sessionTrials, false}, {"one session, shuffled", sessionTrials, true}}
	covered := make([]estimate.Sample, len(designs)*len(statistics))
	for m := range uint64(*mice) {
		byReward := mouse(t, *seed+m)
		for _, trials := range [][]lab.Trial{byReward["2"], byReward["12"]} {
			truths := estimates(trials)
			for d, design := range designs {
				if design.shuffled {
					random.New(*seed+m, "shuffle", 0).Shuffle(len(trials), func(i, j int) { trials[i], trials[j] = trials[j], trials[i] })
				}
				for part := range slices.Chunk(trials, design.trials) {
					score(covered[d*len(statistics):], estimates(part), truths)
				}
			}
		}
	}
	results := table.New("")
	for s, name := range statistics {
		row := results.Row().Cell("statistic", name)
		for d, design := range designs {
			coverage := covered[d*len(statistics)+s]
			percent := coverage.Estimate().Mean
			row.Cell(design.name, fmt.Sprintf("%.1f%%", percent))
			if e := estimate.Proportion(percent/100, float64(coverage.Count())); e.High < 0.92 || e.Low > 0.98 {
				t.Errorf("the interval of %s covers %.1f%% of the time in %s, want 92-98%%", name, percent, design.name)
			}
		}
	}
	t.Log("\n", results)
}
