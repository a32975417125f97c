package benchmark

import (
	"image"
	"math"

	"github.com/heed-models/heed/internal/numeric"
	"github.com/heed-models/heed/search/scene"
	"github.com/heed-models/heed/search/scene/dataset"
)

// A Similarity is how alike two scanpaths are in four of the respects of MultiMatch (Dewhurst et al. 2012), each from 0 to 1.
type Similarity struct{ Vector, Direction, Length, Position float64 }

// Mean returns the mean of the four.
func (s Similarity) Mean() float64 { return (s.Vector + s.Direction + s.Length + s.Position) / 4 }

func (s Similarity) plus(other Similarity, weight float64) Similarity {
	return Similarity{s.Vector + weight*other.Vector, s.Direction + weight*other.Direction, s.Length + weight*other.Length, s.Position + weight*other.Position}
}

// A saccade is a step between cells.
type saccade struct {
	from, step    image.Point
	length, angle float64
}

func norm(p image.Point) float64 { return math.Sqrt(float64(p.X*p.X + p.Y*p.Y)) }

func diagonalOf(g scene.Grid) float64 { return norm(image.Pt(g.Columns, g.Rows)) }

// saccadesOf prepares a trial as the benchmark does: its fixations become cells, neighbours in one cell are merged, and it ends
// at the first cell that the target touches. They are nil unless the target was found and three fixations remain.
func saccadesOf(s *dataset.Scene, t dataset.Trial) []saccade {
	if !t.Found {
		return nil
	}
	g := scene.NewGrid(s.Size)
	topLeft, bottomRight := s.Target.Corners()
	target := image.Rectangle{g.Locate(topLeft), g.Locate(bottomRight).Add(image.Pt(1, 1))}
	var steps []saccade
	from := g.Locate(t.Fixations[0])
	for _, p := range t.Fixations[1:] {
		if from.In(target) {
			break
		}
		if step := g.Locate(p).Sub(from); step != (image.Point{}) {
			steps = append(steps, saccade{from, step, norm(step), math.Atan2(float64(step.Y), float64(step.X))})
			from = from.Add(step)
		}
	}
	if len(steps) < 2 {
		return nil
	}
	return steps
}

// multiMatch aligns two paths on a grid with the given diagonal, and compares the saccades that are paired.
func multiMatch(a, b []saccade, diagonal float64) Similarity {
	var vector, direction, length, position []float64
	for _, pair := range align(a, b) {
		p, q := a[pair[0]], b[pair[1]]
		turn := math.Abs(p.angle - q.angle)
		vector, direction = append(vector, norm(p.step.Sub(q.step))), append(direction, min(turn, 2*math.Pi-turn))
		length, position = append(length, math.Abs(p.length-q.length)), append(position, norm(p.from.Sub(q.from)))
	}
	return Similarity{1 - numeric.Median(vector)/(2*diagonal), 1 - numeric.Median(direction)/math.Pi, 1 - numeric.Median(length)/diagonal, 1 - numeric.Median(position)/diagonal}
}

// align pairs the saccades of two paths, in order and leaving none out, so that the summed difference of their vectors is
// least. The pairs come last first.
func align(a, b []saccade) (pairs [][2]int) {
	costs := make([]float64, len(a)*len(b))
	cheapestBefore := func(i, j int) (pair [2]int, cost float64) {
		cost = math.Inf(1)
		for _, p := range [...][2]int{{i - 1, j - 1}, {i - 1, j}, {i, j - 1}} {
			if min(p[0], p[1]) >= 0 && costs[p[0]*len(b)+p[1]] < cost {
				pair, cost = p, costs[p[0]*len(b)+p[1]]
			}
		}
		return pair, cost
	}
	for k := 1; k < len(costs); k++ {
		i, j := k/len(b), k%len(b)
		_, before := cheapestBefore(i, j)
		costs[k] = before + norm(a[i].step.Sub(b[j].step))
	}
	for pair := [2]int{len(a) - 1, len(b) - 1}; pair != [2]int{}; pair, _ = cheapestBefore(pair[0], pair[1]) {
		pairs = append(pairs, pair)
	}
	return append(pairs, [2]int{})
}

// A path is a trial that MultiMatch can compare.
type path struct {
	saccades  []saccade
	fixations int // that the trial had
}

func pathsOf(s *dataset.Scene, trials []dataset.Trial) (paths []path) {
	for _, t := range trials {
		if saccades := saccadesOf(s, t); saccades != nil {
			paths = append(paths, path{saccades, len(t.Fixations)})
		}
	}
	return paths
}

// between returns the mean over all pairs of a path from each list. Every part is NaN if there is none.
func between(first, second []path, diagonal float64) Similarity {
	var sum Similarity
	for _, a := range first {
		for _, b := range second {
			sum = sum.plus(multiMatch(a.saccades, b.saccades, diagonal), 1)
		}
	}
	return Similarity{}.plus(sum, 1/float64(len(first)*len(second)))
}

// among is [between] for all pairs of different paths of one list.
func among(paths []path, diagonal float64) Similarity {
	var sum Similarity
	pairs := 0.0
	for i := 1; i < len(paths); i++ {
		sum, pairs = sum.plus(between(paths[:i], paths[i:i+1], diagonal), float64(i)), pairs+float64(i)
	}
	return Similarity{}.plus(sum, 1/pairs)
}

// typical replaces each path by the one with as many fixations that is most like all the paths.
func typical(paths []path, diagonal float64) []path {
	best, likeness := map[int]path{}, map[int]float64{}
	for i, p := range paths {
		if own := between(paths[i:i+1], paths, diagonal).Mean(); own > likeness[p.fixations] {
			best[p.fixations], likeness[p.fixations] = p, own
		}
	}
	chosen := make([]path, len(paths))
	for i, p := range paths {
		chosen[i] = best[p.fixations]
	}
	return chosen
}
