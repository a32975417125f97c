package fixations

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/search"
)

// A move swaps the axes or not, and then takes each through a line.
type move struct {
	swap bool
	x, y line
}

type line struct{ factor, shift float64 }

func (m move) apply(p search.Point) search.Point {
	if m.swap {
		p.X, p.Y = p.Y, p.X
	}
	return search.Point{X: m.x.factor*p.X + m.x.shift, Y: m.y.factor*p.Y + m.y.shift}
}

func (m move) reread(s Search) Search {
	t := *s.Trial
	t.Fixations = make([]search.Point, len(t.Fixations))
	for i, p := range s.Fixations {
		t.Fixations[i] = m.apply(p)
	}
	s.Trial = &t
	return s
}

// usualMoves returns the swaps and mirrors of a display, for coordinates from its corner or, as PsychoPy's are, from its centre.
func usualMoves(example search.Point) (readings []Reading) {
	for _, fromCorner := range []float64{1, 0} {
		for _, swap := range []bool{false, true} {
			for _, sign := range []search.Point{{X: 1, Y: 1}, {X: 1, Y: -1}, {X: -1, Y: 1}, {X: -1, Y: -1}} {
				about := func(c search.Point) move {
					return move{swap, line{sign.X, (1 - fromCorner*sign.X) * c.X}, line{sign.Y, (1 - fromCorner*sign.Y) * c.Y}}
				}
				m := about(example)
				readings = append(readings, Reading{Cause: m.cause(),
					Remedy: input.Messagef("in the fixations, replace (x, y) by %s", m.formula(apart(example, search.Point{}))),
					Reread: func(s Search) Search { return about(s.Centre).reread(s) }})
			}
		}
	}
	return readings[1:] // the first changes nothing
}

// An ending is where a search ended, and its target.
type ending struct {
	search.Point
	target *Box
}

// fittedMoves returns the move, if any, that takes most searches' last fixations to their targets. Many searches may end
// elsewhere, so it is found by random sample consensus (Fischler and Bolles 1981).
func fittedMoves(searches []Search, advice input.Message) []Reading {
	const draws, most = 100, 300
	var endings, best []ending
	var anchors []search.Point
	var bestSwap bool
	for _, s := range withTargets(searches) {
		if n := len(s.Fixations); n > 0 && !lost(s.Fixations[n-1]) {
			endings = append(endings, ending{s.Fixations[n-1], s.Target})
		}
	}
	rng := random.New(0, "endings", 0)
	rng.Shuffle(len(endings), func(i, j int) { endings[i], endings[j] = endings[j], endings[i] })
	endings = endings[:min(len(endings), most)]
	for draw := 0; draw < 2*draws && len(endings) > 0; draw++ {
		pair, swap := []ending{endings[rng.IntN(len(endings))], endings[rng.IntN(len(endings))]}, draw >= draws
		if agreed := fitMove(pair, swap).suited(endings); len(agreed) > len(best) {
			best, bestSwap, anchors = agreed, swap, []search.Point{pair[0].target.Centre, pair[1].target.Centre}
		}
	}
	if best == nil {
		return nil
	}
	m := fitMove(fitMove(best, bestSwap).suited(endings), bestSwap)
	remedy := input.Messagef("in the fixations, replace (x, y) by about %s; or %v", m.formula(best[0].target.Width), advice)
	return []Reading{{m.cause(), remedy, m.reread, anchors}}
}

func (m move) suited(endings []ending) []ending {
	return slices.DeleteFunc(slices.Clone(endings), func(e ending) bool { return !e.target.Holds(m.apply(e.Point)) })
}

func fitMove(endings []ending, swap bool) move {
	var x, y, targetX, targetY []float64
	for _, e := range endings {
		x, y, targetX, targetY = append(x, e.X), append(y, e.Y), append(targetX, e.target.Centre.X), append(targetY, e.target.Centre.Y)
	}
	if swap {
		x, y = y, x
	}
	return move{swap, fitLine(x, targetX), fitLine(y, targetY)}
}

// fitLine regresses the fixations on the targets, which have no error, and inverts the result. A factor near 1 is taken for 1.
func fitLine(fixations, targets []float64) line {
	factor := stat.Variance(targets, nil) / stat.Covariance(fixations, targets, nil)
	switch {
	case math.IsNaN(factor) || math.IsInf(factor, 0): // all the targets are level
		factor = 1
	case math.Abs(math.Abs(factor)-1) < 0.05:
		factor = math.Copysign(1, factor)
	}
	return line{factor, stat.Mean(targets, nil) - factor*stat.Mean(fixations, nil)}
}

func (m move) cause() string {
	switch {
	case m.swap:
		return "x and y seem to be swapped in the fixations, or else in the places of the targets"
	case math.Abs(m.x.factor) != 1 || math.Abs(m.y.factor) != 1:
		return "the fixations seem to be in another unit than the display, or on a display of another size"
	case m.x.factor < 0:
		return "the fixations seem to be mirrored from left to right"
	case m.y.factor < 0:
		return "the fixations seem to be upside down, with y growing the other way from the display's"
	}
	return "the fixations seem to be measured from another origin than the display"
}

// formula writes the move to a hundredth of a length.
func (m move) formula(length float64) string {
	x, y := "x", "y"
	if m.swap {
		x, y = y, x
	}
	decimals := int(min(max(2-math.Ceil(math.Log10(length)), 0), 6))
	return fmt.Sprintf("(%s, %s)", m.x.formula(x, decimals), m.y.formula(y, decimals))
}

// formula writes a line as a person would: y, 1024 - y, x + 640 or 0.8*x.
func (l line) formula(axis string, decimals int) string {
	if math.Abs(l.factor) != 1 {
		axis = fmt.Sprintf("%.4g*%s", math.Abs(l.factor), axis)
	}
	shift := fmt.Sprintf("%.*f", decimals, l.shift)
	switch {
	case l.factor < 0:
		return shift + " - " + axis
	case strings.Trim(shift, "-0.") == "":
		return axis
	}
	return strings.Replace(axis+" + "+shift, "+ -", "- ", 1)
}
