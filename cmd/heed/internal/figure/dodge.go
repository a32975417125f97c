package figure

import (
	"slices"

	"gonum.org/v1/plot/vg"
)

// dodges returns how far to move the [Points] of each label so that their error bars stand side by side. Only the drawing
// moves, and not the data.
func (a *area) dodges(marks []Mark) map[string]vg.Point {
	const shareOfGap = 0.6
	sets, along, step := pointSets(marks), a.x, vg.Point{X: 1}
	length := a.Size().X
	if slices.ContainsFunc(sets, func(p Points) bool { return p.XLow != nil }) {
		for i := range sets {
			sets[i].Data = sets[i].Transposed()
		}
		along, step, length = a.y, vg.Point{Y: -1}, a.Size().Y
	}
	var labels []string
	var places []float64
	for _, p := range sets {
		if p.XLow != nil { // bars that run both ways have no side to step to
			return nil
		}
		if !slices.Contains(labels, p.Label) && slices.ContainsFunc(sets, func(q Points) bool { return p.hides(q, along) || q.hides(p, along) }) {
			labels = append(labels, p.Label)
		}
		places = append(places, Map(p.X, along.position)...)
	}
	if labels == nil {
		return nil
	}
	places = slices.DeleteFunc(places, func(u float64) bool { return !(0 < u && u < 1) })
	slices.Sort(places)
	gap := spacing(places)
	if len(places) > 0 { // no point may be pushed out of the panel
		gap = min(gap, 2*places[0], 2*(1-places[len(places)-1]))
	}
	widest := vg.Length(2.5) // along a scale, more would look like a difference
	if along.Names != nil {
		widest = 6
	}
	apart, offsets := min(widest, shareOfGap*vg.Length(gap)*length/vg.Length(len(labels)-1)), map[string]vg.Point{}
	for i, label := range labels {
		offsets[label] = step.Scale(apart * (vg.Length(i) - vg.Length(len(labels)-1)/2))
	}
	return offsets
}

func pointSets(marks []Mark) (sets []Points) {
	for _, mark := range marks {
		if p, ok := mark.(Points); ok {
			sets = append(sets, p)
		}
	}
	return sets
}

// hides reports whether the error bars of p mostly lie on those of q. Within categories, it is enough that they share places.
func (p Points) hides(q Points, along scale) bool {
	if p.Label == q.Label || p.Label == "" || q.Label == "" {
		return false
	}
	shared, hidden := 0, 0
	for i := range min(len(p.X), len(p.YLow)) {
		if j := slices.Index(q.X, p.X[i]); j >= 0 {
			shared++
			if along.Names != nil || p.YLow[i] < get(q.YHigh, j) && get(q.YLow, j) < get(p.YHigh, i) {
				hidden++
			}
		}
	}
	return hidden > 0 && 2*hidden >= shared
}
