package scanpath

import (
	"fmt"
	"slices"
	"strings"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/fixations"
)

// check refuses searches that do not suit the positions and the targets.
func (r *Reader) check(searches []fixations.Search) error {
	err := fixations.Guard{
		Readings: r.readings, OnDisplay: 0.25, Where: "on an item",
		Advice: input.Messagef("give the positions in the same unit and from the same origin, or widen %v or the boxes", input.Field("Screen.Radius")),
	}.Check(searches)
	if err != nil {
		return err
	}
	return r.checkStart(searches)
}

// search sets a trial on this screen, for the guards.
func (s *Screen) search(t *fixations.Trial, d Display, number int) fixations.Search {
	shown := s.showing(d.Name, t.Start)
	return fixations.Search{Trial: t, Display: number, Centre: s.Layout.Start(), Target: shown.box(d.Target),
		OnDisplay: func(p search.Point) bool { return shown.locate(p, d, false).Status == Counted }}
}

// box returns the region that is a position's alone, or nil for none.
func (s *Screen) box(position int) *fixations.Box {
	if position == search.Absent {
		return nil
	}
	side := min(2*s.Reach(), s.Layout.Spacing())
	size := Size{side, side}
	if s.Boxes != nil {
		size = s.Boxes[position]
	}
	return &fixations.Box{Centre: s.Layout.Point(position), Width: size.Width, Height: size.Height}
}

// readings returns the other ways in which the tables of positions and displays may have been meant.
func (r *Reader) readings(searches []fixations.Search) (readings []fixations.Reading) {
	for _, other := range r.Screen.alternatives {
		screen := *other.Screen
		screen.Radius, screen.Size = r.Screen.Radius, r.Screen.Size
		readings = append(readings, fixations.Reading{Cause: other.cause, Remedy: other.remedy, Reread: func(s fixations.Search) fixations.Search {
			return screen.search(s.Trial, r.Experiment.Displays[s.Display], s.Display)
		}})
	}
	// Positions are numbered from another item, or else in another order.
	n := r.Screen.Layout.Len()
	turns, ends := make([]int, n), make([][]int, n)
	for target := range ends {
		ends[target] = make([]int, n)
	}
	for _, s := range searches {
		if target, end := r.Experiment.Displays[s.Display].Target, r.ending(s); target != search.Absent && end != search.Absent {
			turns[(end-target+n)%n]++
			ends[target][end]++
		}
	}
	commonest := func(counts []int) int { return slices.Index(counts, slices.Max(counts)) }
	turned, reordered := make([]int, n), make([]int, n)
	for target := range n {
		turned[target], reordered[target] = (target+commonest(turns))%n, target
		if end := commonest(ends[target]); ends[target][end] > 2 { // fewer end at one place by chance
			reordered[target] = end
		}
	}
	readings = append(readings, r.renumbered(turned))
	if len(slices.Compact(slices.Sorted(slices.Values(reordered)))) == n {
		readings = append(readings, r.renumbered(reordered))
	}
	return readings
}

// ending returns the position at which a search ends, or [search.Absent].
func (r *Reader) ending(s fixations.Search) int {
	if len(s.Fixations) < 2 {
		return search.Absent
	}
	d := r.Experiment.Displays[s.Display]
	return r.Screen.showing(d.Name, nil).locate(s.Fixations[len(s.Fixations)-1], d, false).Position
}

// renumbered returns the reading in which a target that is listed at each position was at another.
func (r *Reader) renumbered(meant []int) fixations.Reading {
	var examples []string
	for listed, position := range meant {
		if position != listed && len(examples) < 3 {
			examples = append(examples, fmt.Sprintf("%d as %d", listed+1, position+1))
		}
	}
	return fixations.Reading{
		Cause:  fmt.Sprintf("the tables seem to number the positions in two ways, as if each target_position were another (%s)", strings.Join(examples, ", ")),
		Remedy: input.Messagef("in the positions, the displays and any sequences, count from 1, from the same item and in the same order"),
		Reread: func(s fixations.Search) fixations.Search {
			if d := r.Experiment.Displays[s.Display]; d.Target != search.Absent {
				s.Target = r.Screen.showing(d.Name, nil).box(meant[d.Target])
			}
			return s
		},
	}
}

// checkStart catches tables that agree in counting from 0. The first item then passes for the start, and a target there for
// none. People may also go back to the true start, so this one must behave as an item does: searches seldom begin there, pass
// through it, and end there when there is "no target". It must also lie where an item would, or leave the last position unused.
func (r *Reader) checkStart(searches []fixations.Search) error {
	var begun, ended, returned, visited, visitedLast fixations.Share
	last := r.Screen.box(r.Screen.Layout.Len() - 1)
	for _, s := range searches {
		path := s.Fixations
		if !s.Measured {
			path = path[1:] // to the start that was supplied
		}
		if len(path) == 0 {
			continue
		}
		d := r.Experiment.Displays[s.Display]
		screen := r.Screen.showing(d.Name, s.Start)
		atStart := func(p search.Point) bool { return screen.nearStart(p) && screen.locate(p, d, false).Status != Counted }
		begun.Add(atStart(path[0]))
		visited.Add(slices.ContainsFunc(path, atStart))
		visitedLast.Add(slices.ContainsFunc(path, last.Holds))
		if s.Target == nil {
			ended.Add(atStart(path[len(path)-1]))
		} else if slices.ContainsFunc(path, atStart) {
			returned.Add(atStart(path[len(path)-1]))
		}
	}
	likeAnItem := begun.Value() < 0.5 && visited.Exceeds(0.05) && ended.Value() > 0.5 && returned.Of > 0 && returned.Value() < 0.5
	if !likeAnItem || !r.Screen.startOffCentre() && 4*visitedLast.Count > visited.Count {
		return nil
	}
	return input.Place{File: searches[0].Place.File}.Errorf("positions seem to be numbered from 0, which heed takes for the start and for no target: "+
		"%d of the %d searches with no target end there; number the items from 1 in the positions, the displays and any sequences", ended.Count, ended.Of)
}
