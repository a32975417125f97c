package scene

import (
	"iter"
	"math/rand/v2"

	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene/dataset"
)

// A Predictor says in which [Cell] of a view a person will look next. The noise in what they have seen is not known, so it gives
// them the belief that they would have without any. It is for one goroutine.
type Predictor struct{ gaze *gaze }

var expected = State{Prior: 0.5, Sensitivity: 1}

// Predictor returns the searcher's for a view. Naming the sets of terms whose weights are 0, and whose derivatives are not
// wanted, makes it quicker.
func (s *Searcher) Predictor(v *View, without ...string) Predictor {
	cells := make([]search.Point, v.Cells())
	for i := range cells {
		cells[i] = v.maps.point(i)
	}
	return Predictor{newGaze(v, s.Weights, s.Sight, cells, without...)}
}

// Follow leads the eye along a path. For each fixation but the first it yields the cell, and the probability that each cell had.
func (p Predictor) Follow(path []search.Point) iter.Seq2[int, []float32] {
	return func(yield func(int, []float32) bool) {
		g := p.gaze
		g.begin(g.view.toDegrees(path[0]), expected, nil)
		for i, next := range path[1:] {
			if i > 0 {
				g.fixate(g.view.toDegrees(path[i]), nil)
			}
			g.predict()
			if !yield(g.view.Cell(next), g.p) {
				return
			}
		}
	}
}

// Differentiate sets the derivative, with respect to each weight, of the log-probability of a cell that [Predictor.Follow] has
// just yielded.
func (p Predictor) Differentiate(cell int, derivatives []float64) {
	p.gaze.differentiate(cell, derivatives)
}

// Next returns the probability of each cell, by row and column, after a path.
func (p Predictor) Next(path ...search.Point) [][]float64 {
	for range p.Follow(append(path[:len(path):len(path)], search.Point{})) { //nolint:revive // only the last map is wanted
	}
	return p.gaze.view.table(p.gaze.p)
}

// Scanpath draws fixations from those probabilities, anywhere within their cells, until one is on the target or there are so
// many, the start included.
func (p Predictor) Scanpath(start search.Point, target *dataset.Box, limit int, rng *rand.Rand) dataset.Trial {
	return scanpath(target, limit, func(yield func(search.Point) bool) {
		g := p.gaze
		g.begin(g.view.toDegrees(start), expected, nil)
		for at := start; yield(at); g.fixate(g.view.toDegrees(at), nil) {
			b := g.view.bounds(g.choose(rng))
			at = search.Point{X: float64(b.Min.X + rng.IntN(b.Dx())), Y: float64(b.Min.Y + rng.IntN(b.Dy()))}
		}
	})
}

func scanpath(target *dataset.Box, limit int, fixations iter.Seq[search.Point]) dataset.Trial {
	t := dataset.Trial{Limit: limit}
	for p := range fixations {
		t.Fixations, t.Found = append(t.Fixations, p), target.Reached(p)
		if t.Found || len(t.Fixations) >= limit {
			break
		}
	}
	return t
}
