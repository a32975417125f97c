// Package scanpath fits the choice of fixations in package search to people's eye movements.
//
// The data are the items that a subject fixated, in order, up to the first fixation on the target. The likelihood of
// each, given those before it, is [search.Gaze.Probabilities], which is also what a simulated searcher draws from.
// Nothing here models when a search stops, so nothing here depends on beta.
//
// [Reader] puts a lab's fixations on the items, and [Experiment.Fit] fits heed's model and its rivals to each subject.
package scanpath

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/search"
)

// An Experiment is what subjects were shown.
type Experiment struct {
	Layout   *search.Layout // of the displays that have none of their own
	Displays []Display
	// Scored says that priorities come from a model of vision. Otherwise they only mark the target.
	Scored bool
}

// A Display is one array of items.
type Display struct {
	Name     string
	Target   int       // a position, from 0, or search.Absent
	Priority []float64 // at each position of the layout; NaN where it is vacant
	// Layout, if not nil, has this display's own places for the positions. See [search.Align].
	Layout *search.Layout
}

func (d Display) vacant(position int) bool { return math.IsNaN(d.Priority[position]) }

// A Subject is one person's searches.
type Subject struct {
	Name   string
	Trials []Trial
}

// A Trial is one search.
type Trial struct {
	Display   int           // an index into Experiment.Displays
	Start     *search.Point // where the eye was as the display appeared; nil for the start of its layout
	Condition string
	Fixations []int // positions, from 0; at least one, and none after the first on the target
	// Columns holds the trial's value of each column that a formula uses; see [Reader.Terms].
	Columns map[string]string
}

// NewExperiment gives each listed display its priorities. If scorer is nil they are 1 for the target and 0 for every
// other item, so that guidance is the target's advantage in log odds.
func NewExperiment(ctx context.Context, layout *search.Layout, listed *search.DisplayTable, scorer search.Scorer) (*Experiment, error) {
	e := &Experiment{Layout: layout, Scored: scorer != nil}
	for i := range listed.Rows {
		row := &listed.Rows[i]
		e.Displays = append(e.Displays, Display{Name: row.Name, Target: row.Target, Priority: markTarget(row, layout.Len())})
	}
	if e.Scored {
		priorities, err := listed.Priorities(ctx, scorer)
		if err != nil {
			return nil, err
		}
		for i, priority := range priorities {
			e.Displays[i].Priority = priority
		}
	}
	return e, nil
}

func markTarget(row *search.ListedDisplay, positions int) []float64 {
	priority := make([]float64, positions)
	for position := range priority {
		switch {
		case position == row.Target:
			priority[position] = 1
		case row.Vacant(position):
			priority[position] = math.NaN()
		}
	}
	return priority
}

func (e *Experiment) layoutOf(display int) *search.Layout {
	return cmp.Or(e.Displays[display].Layout, e.Layout)
}

// moves reports whether the positions differ between displays.
func (e *Experiment) moves() bool {
	return slices.ContainsFunc(e.Displays, func(d Display) bool { return d.Layout != nil })
}

// found reports whether a trial reached the target.
func (e *Experiment) found(t Trial) bool {
	return t.Fixations[len(t.Fixations)-1] == e.Displays[t.Display].Target
}

// maxWork bounds a subject's fixations times the layout's positions, which time and memory follow.
const maxWork = 10_000_000

// validate reports why a subject's trials cannot be of this experiment, if they cannot.
func (e *Experiment) validate(s Subject) error {
	if len(s.Trials) == 0 {
		return input.Errorf("subject %q has no trials", s.Name)
	}
	work := 0
	for i, t := range s.Trials {
		work += len(t.Fixations) * e.Layout.Len()
		if work > maxWork {
			return input.Errorf("subject %q has more than %d fixations, the most for %d positions; fit the sessions apart", s.Name, maxWork/e.Layout.Len(), e.Layout.Len())
		}
		if t.Display < 0 || t.Display >= len(e.Displays) || len(e.Displays[t.Display].Priority) != e.Layout.Len() || e.layoutOf(t.Display).Len() != e.Layout.Len() {
			return input.Errorf("subject %q, trial %d: expected a display of the experiment, with a priority for each position", s.Name, i+1)
		}
		d := e.Displays[t.Display]
		empty := func(position int) bool { return position < 0 || position >= e.Layout.Len() || d.vacant(position) }
		if len(t.Fixations) == 0 || slices.ContainsFunc(t.Fixations, empty) || slices.Contains(t.Fixations[:len(t.Fixations)-1], d.Target) {
			return input.Errorf("subject %q, trial %d: expected fixations on items, and none after the first on the target", s.Name, i+1)
		}
	}
	return nil
}

// conditions lists the subject's conditions in order of name.
func (s Subject) conditions() []string {
	names := make([]string, len(s.Trials))
	for i, t := range s.Trials {
		names[i] = t.Condition
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// groups numbers the displays that the subject saw from 0, in the experiment's order, and returns each trial's number.
// A display is held out with all its showings.
func (s Subject) groups() []int {
	groups := make([]int, len(s.Trials))
	for i, t := range s.Trials {
		groups[i] = t.Display
	}
	seen := slices.Compact(slices.Sorted(slices.Values(groups)))
	for i, display := range groups {
		groups[i], _ = slices.BinarySearch(seen, display)
	}
	return groups
}
