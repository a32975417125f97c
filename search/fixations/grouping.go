package fixations

import (
	"slices"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/search"
)

// Distances, as shares of the extent of a table's points.
const (
	samePlace  = 1.0 / 25 // about a degree
	otherPlace = 1.0 / 8
)

// checkTogether refuses a table that was sorted by something other than time. Its trials are scattered into single
// rows, whereas one whose trial numbers start again in each block has whole searches under the numbers that recur.
func (s *sheet) checkTogether(runs [][]int, resumed int) error {
	var single Share
	for _, rows := range runs {
		single.Add(len(rows) == 1)
	}
	if 4*resumed < len(runs) || !single.Exceeds(0.5) {
		return nil
	}
	return input.Place{File: s.Name}.Errorf("the rows are out of order: %d of them go back to an earlier trial; sort them by trial and time, "+
		"or name the column that orders fixations with %v, or that of blocks with %v", resumed, Name("fixation=NAME"), Name("block=NAME"))
}

// stops returns how many points there are at each place where the eye stayed.
func stops(points []search.Point, near float64) (lengths []int) {
	for i, p := range points {
		if i == 0 || apart(points[i-1], p) > near {
			lengths = append(lengths, 0)
		}
		lengths[len(lengths)-1]++
	}
	return lengths
}

// checkUnnumbered refuses samples, or pairs of eyes, that nothing groups into fixations: most rows then have a neighbour at
// the same place. A trial's first stop and its last are no evidence, since the eye may wait at either.
func (s *sheet) checkUnnumbered(trials [][]sample, extent float64) error {
	var accompanied Share
	for _, samples := range trials {
		all := stops(pointsOf(samples), samePlace*extent)
		for i := 1; i < len(all)-1; i++ {
			for range all[i] {
				accompanied.Add(all[i] > 1)
			}
		}
	}
	if !accompanied.Exceeds(2.0 / 3) {
		return nil
	}
	return input.Place{File: s.Name}.Errorf("in %d of %d rows the eye has hardly moved, so they seem to be samples or two eyes, not fixations; "+
		"name the column that numbers the fixations with %v (add one if there is none), or that of the eye with %v",
		accompanied.Count, accompanied.Of, Name("fixation=NAME"), Name("eye=NAME"))
}

// checkJoined refuses a table in which the rows that share a fixation's number are often at different places.
func (s *sheet) checkJoined(joined [][]sample, extent float64) error {
	var scattered Share
	var example []sample
	for _, samples := range joined {
		points := pointsOf(samples)
		middle := medianPoint(points)
		var astray Share
		for _, p := range points {
			astray.Add(apart(p, middle) > otherPlace*extent)
		}
		scattered.Add(astray.Value() >= 0.5)
		if example == nil && scattered.Count > 0 {
			example = samples
		}
	}
	if scattered.Value() < 0.25 {
		return nil
	}
	return s.columns["fixation"].Errorf(example[len(example)-1].row, "fixation %g of this trial is also in row %d, at another place; tell trials apart with %v, or eyes with %v",
		example[0].number, s.Line(example[0].row), Name("trial=NAME,block=NAME,session=NAME"), Name("eye=NAME"))
}

// checkPeriod refuses a recording whose search mostly falls outside the period that its drawing messages suggest. At a true
// onset the eye is waiting at its usual place or, if starts vary, has most of its saccades still to make.
func (s *sheet) checkPeriod(trials [][]sample, extent float64) error {
	if s.Recording == nil {
		return nil
	}
	type saccades struct{ before, during, after int }
	var counts []saccades
	var atOnset []search.Point
	for _, samples := range trials {
		upTo := func(n int) int { return len(stops(pointsOf(samples[:n]), otherPlace*extent)) }
		first := slices.IndexFunc(samples, func(s sample) bool { return !s.early })
		end := len(slices.DeleteFunc(slices.Clone(samples), func(s sample) bool { return s.late }))
		if first >= 0 && first < end {
			counts = append(counts, saccades{upTo(first+1) - 1, upTo(end) - upTo(first+1), upTo(len(samples)) - upTo(end)})
			atOnset = append(atOnset, samples[first].Point)
		}
	}
	var late, early Share
	usual := medianPoint(atOnset)
	for i, c := range counts {
		late.Add(c.before >= max(c.during, 1) && apart(atOnset[i], usual) > otherPlace*extent)
		early.Add(c.during == 0 && c.after > 0)
	}
	const cause = "in %d of %d trials the eye searches %s the display, going by the messages that draw the screen; " +
		"say which message marks its %s with %v (a trial has %s)"
	switch place := (input.Place{File: s.Name}); {
	case s.roles.Named["onset"] == "" && late.Mostly():
		return place.Errorf(cause, late.Count, late.Of, "before", "onset", Name("onset=MESSAGE"), s.Recording.Messages())
	case s.roles.Named["offset"] == "" && early.Mostly():
		return place.Errorf(cause, early.Count, early.Of, "only after", "onset and end", Name("onset=MESSAGE,offset=MESSAGE"), s.Recording.Messages())
	}
	return nil
}
