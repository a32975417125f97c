// Package timefit fits a [scene.Searcher] to each subject's reaction times and answers, and sets it against two rivals that see
// no picture.
//
// A [Reader] joins a lab's trials to its displays, and [Fit] does the rest. The searcher has no likelihood in closed form. The
// chance of each answer after so many fixations is simulated (counts.go), and the time that those take is exact (stages.go).
package timefit

import (
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/search/scene/setsize"
)

// A Stimulus is what a trial showed.
type Stimulus struct {
	setsize.Cell
	// Scene is an index into the displays, or [AnyScene].
	Scene int
}

// AnyScene says that any display of the cell stands for the one that was shown.
const AnyScene = -1

// A Trial is one answer to whether there is a target.
type Trial struct {
	Stimulus
	Time    float64 // in seconds
	Correct bool
	// Label is the trial's condition, by which parameters may vary. Unless it names its picture, that is the display's.
	Label   string
	Columns map[string]string // its value of each of [Reader.Terms]
}

// key is 1 if the answer was "present", and otherwise 0.
func (t Trial) key() int { return keyOf(t.Correct == t.Present) }

func keyOf(present bool) int {
	if present {
		return 1
	}
	return 0
}

// A Subject is one person's trials, in the order that they were run.
type Subject = fit.Subject[[]Trial]
