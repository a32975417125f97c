package scanpath_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/internal/testscene"
	"github.com/heed-models/heed/search"
)

// poorly writes a lab's fixations, once moved, as a poor tracker gives them, and in any order.
func (l *lab) poorly(move func(x, y float64) (float64, float64), rng *rand.Rand) string {
	track := testscene.Tracker(rng)
	return testscene.Shuffled(l.coordinates(func(p search.Point) search.Point {
		p.X, p.Y = move(track(p.X, p.Y))
		return p
	}), rng)
}

func same(x, y float64) (float64, float64) { return x, y }

// lapse has one search in twenty wander, and give up.
func (l *lab) lapse(rng *rand.Rand) {
	trials := l.trials
	l.trials = nil
	for _, trial := range trials {
		if rng.Float64() < 0.05 {
			trial.sequence = []int{0, 1 + rng.IntN(len(l.items)), 1 + rng.IntN(len(l.items))}
		}
		l.look(trial.number, trial.display, trial.sequence, 15, rng)
	}
}

func TestGuardsOfPlaceSurviveOddRowsDisorderAndRounding(t *testing.T) {
	type mistake func(l *lab, rng *rand.Rand) tables
	moved := func(move func(x, y float64) (float64, float64)) mistake {
		return func(l *lab, rng *rand.Rand) tables { return l.tables(l.poorly(move, rng)) }
	}
	renumbered := func(listed ...int) mistake {
		return func(l *lab, rng *rand.Rand) tables {
			for i, target := range l.targets {
				l.targets[i] = listed[target-1]
			}
			return l.tables(testscene.Shuffled(l.sequences(1), rng))
		}
	}
	stepped := func(step int) mistake {
		return func(l *lab, rng *rand.Rand) tables {
			shown := slices.Clone(l.trials)
			for i := range shown {
				l.trials[i].display = shown[min(max(i+step, 0), len(shown)-1)].display
			}
			return l.tables(l.poorly(same, rng))
		}
	}
	folder := t.TempDir()
	for name, c := range map[string]struct {
		cause string
		write mistake
	}{
		"y up":           {"upside down", moved(func(x, y float64) (float64, float64) { return x, 900 - y })},
		"PsychoPy":       {"upside down", moved(func(x, y float64) (float64, float64) { return x - 800, 450 - y })},
		"swapped":        {"swapped", moved(func(x, y float64) (float64, float64) { return y, x })},
		"shifted":        {"another origin", moved(func(x, y float64) (float64, float64) { return x + 170, y - 150 })},
		"fractions":      {"another unit", moved(func(x, y float64) (float64, float64) { return x / 1600, y / 900 })},
		"turned":         {"in two ways", renumbered(3, 4, 5, 6, 1, 2)},
		"anticlockwise":  {"in two ways", renumbered(1, 6, 5, 4, 3, 2)},
		"in rows":        {"in two ways", renumbered(1, 3, 5, 6, 4, 2)},
		"targets from 0": {"in two ways", renumbered(0, 1, 2, 3, 4, 5)},
		"logged late":    {"for the next trial", stepped(-1)},
		"logged early":   {"for the previous trial", stepped(1)},
		"one subject of five": {`subject "p2": the fixations seem to be upside down`, func(l *lab, _ *rand.Rand) tables {
			return l.tables(l.rows("subject,trial,display,x,y", func(trial labTrial, _ int, p search.Point) string {
				if trial.number%5 == 2 {
					p.Y = 900 - p.Y
				}
				return fmt.Sprintf("p%d,%d,d%d,%g,%g\n", trial.number%5, trial.number, trial.display, p.X, p.Y)
			}))
		}},
		"all from 0": {"numbered from 0", func(l *lab, rng *rand.Rand) tables {
			return tables{positions: l.positions(0), displays: l.displays(0), fixations: []string{l.poorly(same, rng)}}
		}},
		"centres for corners": {"centre of each box", func(l *lab, rng *rand.Rand) tables {
			f := l.tables(l.poorly(same, rng))
			f.positions = l.boxes(func(p search.Point) [4]float64 { return [4]float64{p.X, p.Y, 140, 140} })
			return f
		}},
		"no target, in degrees": {"fixations are on an item", func(l *lab, rng *rand.Rand) tables {
			clear(l.targets)
			return l.tables(l.poorly(func(x, y float64) (float64, float64) { return x / 40, y / 40 }, rng))
		}},
		"a rounded copy": {"repeat those of", func(l *lab, rng *rand.Rand) tables {
			original := l.coordinates(func(p search.Point) search.Point { return search.Point{X: p.X + 0.3, Y: p.Y - 0.2} })
			return l.tables(original, testscene.Shuffled(l.coordinates(func(p search.Point) search.Point {
				if rng.Float64() < 0.05 {
					return search.Point{}
				}
				return p
			}), rng))
		}},
	} {
		for seed := range 5 {
			l, rng := guidedLab(), random.New(1, name, seed)
			l.lapse(rng)
			if _, err := c.write(l, rng).readIn(t, folder); !mentions(err, c.cause) {
				t.Errorf("%s, seed %d: got %v, want %q", name, seed, err, c.cause)
			}
		}
	}
}

func TestCopiedTrialsCountOnce(t *testing.T) {
	l := guidedLab()
	eachTwice := func(rows []string) (doubled []string) {
		for _, row := range rows {
			doubled = append(doubled, row, row)
		}
		return doubled
	}
	for name, text := range map[string]string{
		"sequences, saved twice":   rearranged(l.sequences(1), twice),
		"and then sorted":          rearranged(l.sequences(1), eachTwice),
		"after an earlier part":    rearranged(l.sequences(1), func(rows []string) []string { return slices.Concat(rows[:50], rows) }),
		"coordinates, saved twice": rearranged(l.unnumbered(), twice),
	} {
		data, err := l.tables(text).read(t)
		if err != nil || len(data.Recordings) != len(l.trials) || len(data.Warnings) != 1 {
			t.Errorf("%s: %v, with %d trials and warnings %v", name, err, len(data.Recordings), data.Warnings)
		}
	}
	autosave := rearranged(l.coordinates(unmoved), func(rows []string) []string { return rows[:len(rows)/3] })
	_ = l.tables(l.coordinates(unmoved), autosave).wantRefusal(t, "ann1.csv, row 2", "ann0.csv", "would count twice")
	_ = l.tables(l.sequences(1), fmt.Sprintln(l.sequences(1))).wantRefusal(t, "150 trials", "would count twice")
}

func mentions(err error, text string) bool {
	return input.IsError(err) && strings.Contains(err.Error(), text)
}
