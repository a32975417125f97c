package scene

import (
	"cmp"
	"math"
	"slices"

	"github.com/heed-models/heed/search"
)

// A place is a spot that could hold the target. A drawn display has one for each item, and a photograph about a hundred.
type place struct {
	at     search.Point
	match  float64 // of its arrangement to the cue's, up to 1
	target float64 // what a searcher would make of it with all the time in the world: 1 for the target, 0 for anything else

	// How far evidence of each kind can tell the place from what it is not, before the limits of the eye.
	features, shape float64

	activity float64 // of its maps, about 1, with which it crowds its neighbours
	gain     float64 // how far each unit of β multiplies the cue's features in it
}

// mostPlaces bounds the work on a large picture with a small cue. The weakest matches are left out.
const mostPlaces = 512

// peaks returns the eligible local maxima of a map, highest first, less those that would overlap a higher one if each had a span.
func peaks(f field, span search.Point, eligible func(node int) bool) (nodes []int) {
	const apart = 0.8 // in spans
	var maxima []int
	for node, value := range f.values {
		highest := eligible(node)
		if highest {
			f.around(node, 1, 1, func(other int) { highest = highest && f.values[other] <= value })
		}
		if highest {
			maxima = append(maxima, node)
		}
	}
	slices.SortStableFunc(maxima, func(a, b int) int { return cmp.Compare(f.values[b], f.values[a]) })
	covered := make([]bool, f.points())
	for _, node := range maxima {
		if !covered[node] && len(nodes) < mostPlaces {
			nodes = append(nodes, node)
			f.around(node, int(apart*span.X/f.x.spacing), int(apart*span.Y/f.y.spacing), func(other int) { covered[other] = true })
		}
	}
	return nodes
}

// refine returns the place at a node of a map of scores or, for a close match, at the best beside it. If that is a peak, parabolas find the top between the nodes.
func (f field) refine(node int) place {
	if f.values[node] > closeMatch {
		f.around(node, 1, 1, func(other int) {
			if f.values[other] > f.values[node] {
				node = other
			}
		})
	}
	p := place{at: f.point(node), match: float64(f.values[node])}
	along := func(a axis, i, step int) float64 {
		if i == 0 || i == a.count-1 {
			return 0
		}
		before, after := float64(f.values[node]-f.values[node-step]), float64(f.values[node]-f.values[node+step])
		if min(before, after) < 0 || before+after == 0 {
			return 0
		}
		offset := (before - after) / (2 * (before + after))
		p.match += offset * (before - after) / 4
		return offset * a.spacing
	}
	dx, dy := along(f.x, node%f.x.count, 1), along(f.y, node/f.x.count, f.x.count)
	p.at = search.Point{X: p.at.X + dx, Y: p.at.Y + dy}
	return p
}

// closeMatch is the score from which a place could be a copy of the cue, and so is worth locating and scoring exactly.
const closeMatch = 0.75

// identify decides which places show the target. A copy of the cue scores 0.98 or more, and down to 0.9 if its neighbours reach
// into it. So 0.88 is enough, unless the runner-up comes close; the criterion then rises, as far as 0.95.
func identify(places []place) {
	const narrowest, widest = 0.08, 0.2
	scores := []float64{0, 0}
	for _, p := range places {
		scores = append(scores, p.match)
	}
	slices.Sort(scores)
	gap := min(max(0.7*(1-scores[len(scores)-2]), narrowest), widest)
	criterion, softness := 1-0.6*gap, 0.3*gap
	for i, p := range places {
		places[i].target = clamp(0.5 + (p.match-criterion)/softness)
	}
}

func clamp(share float64) float64 { return min(max(share, 0), 1) }

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
