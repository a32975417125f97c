package scanpath_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/internal/testscene"
	"github.com/heed-models/heed/search"
)

// advisedMove returns what an error's "replace (x, y) by (1600 - x, y + 3)" does to a point.
func advisedMove(err error) func(search.Point) search.Point {
	formulas := regexp.MustCompile(`replace \(x, y\) by (?:about )?\((.+?), (.+?)\)`).FindStringSubmatch(err.Error())
	evaluate := func(formula string, p search.Point) (sum float64) {
		formula = strings.NewReplacer("+ ", "", "- ", "-").Replace(formula)
		for term := range strings.FieldsSeq(formula) {
			product := 1.0
			for factor := range strings.SplitSeq(term, "*") {
				value, isAxis := map[string]float64{"x": p.X, "-x": -p.X, "y": p.Y, "-y": -p.Y}[factor]
				if !isAxis {
					value = testassert.Must(strconv.ParseFloat(factor, 64))
				}
				product *= value
			}
			sum += product
		}
		return sum
	}
	return func(p search.Point) search.Point {
		return search.Point{X: evaluate(formulas[1], p), Y: evaluate(formulas[2], p)}
	}
}

func TestMovedFixationsAreNamedAndTheAdviceUndoesTheMove(t *testing.T) {
	square := guidedLab() // a swap takes each item of this layout to another
	square.start, square.items = search.Point{X: 500, Y: 500}, []search.Point{{X: 200, Y: 200}, {X: 500, Y: 200}, {X: 800, Y: 500}, {X: 800, Y: 800}, {X: 500, Y: 800}, {X: 200, Y: 500}}
	trials, rng := square.trials, rand.New(rand.NewPCG(5, 6))
	square.trials = nil
	for _, trial := range trials {
		square.look(trial.number, trial.display, trial.sequence, 15, rng)
	}
	for _, c := range []struct {
		cause string
		move  func(x, y float64) (float64, float64)
	}{
		{"swapped", func(x, y float64) (float64, float64) { return y, x }},
		{"mirrored", func(x, y float64) (float64, float64) { return 1600 - x, y }},
		{"upside down", func(x, y float64) (float64, float64) { return x, 900 - y }},
		{"upside down", func(x, y float64) (float64, float64) { return x - 800, 450 - y }},
		{"mirrored", func(x, y float64) (float64, float64) { return 1600 - x, 900 - y }},
		{"swapped", func(x, y float64) (float64, float64) { return 900 - y, x }},
		{"another origin", func(x, y float64) (float64, float64) { return x - 800, y - 450 }},
		{"another origin", func(x, y float64) (float64, float64) { return x + 160, y }},
		{"another unit", func(x, y float64) (float64, float64) { return 2 * x, 2 * y }},
		{"another unit", func(x, y float64) (float64, float64) { return (x - 800) / 40, (450 - y) / 40 }},
	} {
		for _, l := range []*lab{guidedLab(), square} {
			move := func(p search.Point) search.Point {
				p.X, p.Y = c.move(p.X, p.Y)
				return p
			}
			undo := advisedMove(l.tables(l.coordinates(move)).wantRefusal(t, c.cause))
			l.wantRead(t, l.tables(l.coordinates(func(p search.Point) search.Point { return undo(move(p)) })))
		}
	}
}

func TestASwapShowsWithoutTargets(t *testing.T) {
	l := guidedLab()
	clear(l.targets)
	_ = l.tables(l.coordinates(func(p search.Point) search.Point { return search.Point{X: p.Y, Y: p.X} })).
		wantRefusal(t, "swapped", "mostly on an item", "by (y, x)")
	_ = l.tables(l.coordinates(func(p search.Point) search.Point { return search.Point{X: p.X / 40, Y: p.Y / 40} })).wantRefusal(t, "the same unit")
}

func TestAMirrorShowsInTablesTooSmallToShowItAlone(t *testing.T) {
	whole := guidedLab()
	var files []string
	for trials := range slices.Chunk(whole.trials, 10) {
		files = append(files, (&lab{trials: trials}).coordinates(func(p search.Point) search.Point { return search.Point{X: p.X, Y: 900 - p.Y} }))
	}
	_ = whole.tables(files...).wantRefusal(t, "and the other tables", "upside down")
}

func TestPositionsNumberedFromZeroAreNamed(t *testing.T) {
	l := guidedLab()
	write := func(positions, displays, sequences int) tables {
		return tables{positions: l.positions(positions), displays: l.displays(displays), fixations: []string{l.sequences(sequences)}}
	}
	_ = write(1, 1, 0).wantRefusal(t, "number the positions in two ways", "2 as 1", "count from 1")
	_ = write(1, 0, 1).wantRefusal(t, "number the positions in two ways", "1 as 2", "count from 1")
	_ = write(1, 0, 0).wantRefusal(t, "numbered from 0")
	_ = write(0, 0, 0).wantRefusal(t, "numbered from 0")
	_ = write(0, 1, 1).wantRefusal(t, "0 is where the eye starts")
	l.wantRead(t, write(1, 1, 1))

	coordinates := []string{l.coordinates(unmoved)}
	_ = tables{positions: l.positions(1), displays: l.displays(0), fixations: coordinates}.wantRefusal(t, "count from 1")
	_ = tables{positions: l.positions(0), displays: l.displays(0), fixations: coordinates}.wantRefusal(t, "numbered from 0")
}

func TestPositionsFromZeroShowWhenFewTargetsAreAtZero(t *testing.T) {
	l, kept := guidedLab(), 0
	l.trials = slices.DeleteFunc(l.trials, func(trial labTrial) bool {
		if l.targets[trial.display] != 1 {
			return false
		}
		kept++
		return kept > 4
	})
	_ = tables{positions: l.positions(0), displays: l.displays(0), fixations: []string{l.coordinates(unmoved)}}.wantRefusal(t, "numbered from 0")
}

func TestBoxesMeantInAnotherWayAreNamed(t *testing.T) {
	l := guidedLab()
	f := l.tables(l.coordinates(unmoved))
	f.positions = l.boxes(func(p search.Point) [4]float64 { return [4]float64{p.X - 70, p.Y - 70, p.X + 70, p.Y + 70} })
	_ = f.wantRefusal(t, "far corner", "subtract x from width, and y from height")
	f.positions = l.boxes(func(p search.Point) [4]float64 { return [4]float64{p.X - 70, p.Y - 70, 140, 140} })
	l.wantRead(t, f)
	f.centred = true
	_ = f.wantRefusal(t, "top left corner of each box", "Screen.Centred = false")
	f.positions = l.boxes(func(p search.Point) [4]float64 { return [4]float64{p.X, p.Y, 140, 140} })
	l.wantRead(t, f)
	f.centred = false
	_ = f.wantRefusal(t, "centre of each box", "Screen.Centred = true")
}

// honestLab draws a layout, some displays and a subject, who may be guided, at chance or a creature of habit.
func honestLab(rng *rand.Rand) *lab {
	oneOf := func(values ...float64) float64 { return values[rng.IntN(len(values))] }
	l := &lab{start: search.Point{X: 800, Y: 450}, items: ring(2 + rng.IntN(7))}
	switch rng.IntN(3) {
	case 0: // a square grid, which a swap or a mirror leaves as it is
		side := 2 + rng.IntN(2)
		l.items, l.start = nil, search.Point{X: float64(100 + 100*side), Y: float64(100 + 100*side)}
		for i := range side * side {
			l.items = append(l.items, search.Point{X: float64(200 + 200*(i%side)), Y: float64(200 + 200*(i/side))})
		}
	case 1: // a row above the start
		for i := range l.items {
			l.items[i] = search.Point{X: float64(200 + 200*i), Y: 100}
		}
	}
	items, absent := len(l.items), oneOf(0, 0, 0.5, 1)
	for range int(oneOf(1, 2, 6, 40)) {
		target := 1 + rng.IntN(items)
		if rng.Float64() < absent {
			target = 0
		}
		l.targets = append(l.targets, target)
	}
	guidance, habit, order := oneOf(0, 0, 0.4, 1), oneOf(0, 0, 0.8, 1), rng.Perm(items)
	limit, stops, returns, jitter := 1+rng.IntN(items), rng.IntN(4) > 0, rng.IntN(4) == 0, oneOf(0, 10, 40)
	trials, block, fixedOrder := int(oneOf(3, 10, 40, 120)), int(oneOf(20, 1000)), rng.IntN(2) == 0
	for trial := range trials {
		display := rng.IntN(len(l.targets))
		if fixedOrder {
			display = trial % len(l.targets)
		}
		next, target := rng.Perm(items), l.targets[display]
		if rng.Float64() < habit {
			next = slices.Clone(order)
		}
		if target > 0 && rng.Float64() < guidance {
			at := slices.Index(next, target-1)
			next[0], next[at] = next[at], next[0]
		}
		sequence := []int{0}
		for _, item := range next[:limit] {
			sequence = append(sequence, item+1)
			if stops && item+1 == target {
				break
			}
		}
		if returns {
			sequence = append(sequence, 0)
		}
		l.look(1+trial%block, display, sequence, jitter, rng)
	}
	return l
}

var honest = flag.Int("honest", 300, "how many honest tables to try")

func TestHonestTablesAreNeverRefused(t *testing.T) {
	folder := t.TempDir()
	for seed := range uint64(*honest) {
		rng := rand.New(rand.NewPCG(seed, 0))
		l, track := honestLab(rng), testscene.Tracker(rng)
		blocks := 0
		withBlocks := l.rows("block,trial,display,fixation,x,y", func(trial labTrial, fixation int, p search.Point) string {
			if trial.number == 1 && fixation == 1 {
				blocks++
			}
			p.X, p.Y = track(p.X, p.Y)
			return fmt.Sprintf("%d,%d,d%d,%d,%g,%g\n", blocks, trial.number, trial.display, fixation, p.X, p.Y)
		})
		data, err := l.tables([]string{l.sequences(1), withBlocks, l.unnumbered()}[seed%3]).readIn(t, folder)
		if err != nil {
			t.Errorf("seed %d: %v", seed, err)
		} else if data.Warnings != nil {
			t.Errorf("seed %d: %v", seed, data.Warnings)
		}
	}
}
