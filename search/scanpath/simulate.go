package scanpath

import (
	"math/rand/v2"
	"slices"

	"github.com/heed-models/heed/search"
)

// Simulate returns a search of a display by a gaze. It ends on the target, or after the given number of fixations.
func (e *Experiment) Simulate(gaze *search.Gaze, display, limit int, rng *rand.Rand) Trial {
	return e.simulate(gaze, Trial{Display: display}, rng, func(at stoppingState) bool { return at.fixations >= limit })
}

// simulate searches the display of a trial, from its start.
func (e *Experiment) simulate(gaze *search.Gaze, like Trial, rng *rand.Rand, giveUp func(stoppingState) bool) Trial {
	display, path, p := like.Display, e.start(like), make([]float64, e.Layout.Len())
	t := Trial{Display: display, Start: like.Start}
	for {
		position := gaze.Choose(&path, e.Displays[display].Priority, p, rng)
		t.Fixations = append(t.Fixations, position)
		path.Fixate(position)
		if e.found(t) || giveUp(e.stoppingState(display, &path)) {
			return t
		}
	}
}

// A stoppingState is what a subject's decision to give up is taken to depend on.
type stoppingState struct {
	fixations, items int
	absent           bool // there is no target
	exhausted        bool // every item has been seen
}

// start returns the path of a search that has yet to begin.
func (e *Experiment) start(t Trial) (path search.Path) {
	layout := e.layoutOf(t.Display)
	if t.Start != nil {
		layout = layout.StartingAt(*t.Start)
	}
	path.Reset(layout)
	for position := range e.Layout.Len() {
		if e.Displays[t.Display].vacant(position) {
			path.Vacate(position)
		}
	}
	return path
}

func (e *Experiment) stoppingState(display int, path *search.Path) stoppingState {
	return stoppingState{path.Len(), path.Items(), e.Displays[display].Target == search.Absent, path.Exhausted()}
}

// A simulatedSubject stands in for a real one. The model says where the eye goes but not when it stops, so it gives up
// in each stopping state as often as the real one did.
type simulatedSubject struct {
	*Experiment
	conditions []string
	gazes      []search.Gaze // for each condition
	decisions  map[stoppingState]decisions
	longest    int // of the subject's searches
}

type decisions struct{ faced, gaveUp int }

// imitate returns a subject with the given gazes, who gives up as in the trials.
func (e *Experiment) imitate(conditions []string, gazes []search.Gaze, trials []Trial) simulatedSubject {
	s := simulatedSubject{Experiment: e, conditions: conditions, gazes: gazes, decisions: map[stoppingState]decisions{}}
	for _, t := range trials {
		path := e.start(t)
		s.longest = max(s.longest, len(t.Fixations))
		for _, position := range t.Fixations {
			if position == e.Displays[t.Display].Target {
				break
			}
			path.Fixate(position)
			at := e.stoppingState(t.Display, &path)
			count := s.decisions[at]
			count.faced++
			if at.fixations == len(t.Fixations) {
				count.gaveUp++
			}
			s.decisions[at] = count
		}
	}
	return s
}

// repeat searches the display of a trial afresh. In a stopping state that the subject never met, it goes on while any item
// is unseen, though never past the subject's longest search.
func (s simulatedSubject) repeat(t Trial, rng *rand.Rand) Trial {
	again := s.simulate(&s.gazes[slices.Index(s.conditions, t.Condition)], t, rng, func(at stoppingState) bool {
		if count, met := s.decisions[at]; met {
			return rng.IntN(count.faced) < count.gaveUp
		}
		return at.exhausted || at.fixations >= s.longest
	})
	again.Condition, again.Columns = t.Condition, t.Columns
	return again
}
