package lab

import (
	"github.com/heed-models/heed/vigilance"
)

// A Selection is some of a subject's trials, in the order they were run, with the window in which a response counted. It
// refers to the trials and does not copy them.
type Selection struct {
	trials  []Trial
	picks   []int32
	window  window
	noGo    bool // whether the subject had no-go stimuli, in these trials or in others
	choices bool // whether a response could be incorrect
}

// A window is a [Window] in seconds, with the reaction time from which a signal is a lapse.
type window struct{ open, close, lapse float64 }

func inSeconds(w Window) window {
	return window{w.Open.Seconds(), w.Close.Seconds(), DefaultLapse.Seconds()}
}

// Select returns a selection of all the trials.
func Select(trials []Trial, w Window) Selection {
	s := Selection{trials: trials, picks: make([]int32, len(trials)), window: inSeconds(w)}
	for i := range s.picks {
		s.picks[i] = int32(i)
		s.noGo, s.choices = s.noGo || trials[i].NoGo, s.choices || trials[i].Outcome == vigilance.Incorrect
	}
	return s
}

// Select returns a selection of all the trials of one of the cohort's subjects, with the cohort's window and limit for lapses.
func (c *Cohort) Select(trials []Trial) Selection {
	s := Select(trials, c.Window)
	s.window.lapse, s.choices = c.LapseLimit().Seconds(), c.Choices
	return s
}

// Split divides a selection by a key, such as the trial's condition.
func Split[Key comparable](s Selection, key func(*Trial) Key) map[Key]Selection {
	var (
		keys    []Key
		sizes   []int
		numbers = map[Key]int32{}
		partOf  = make([]int32, s.Len())
	)
	part := int32(-1)
	for i, t := range s.All {
		if k := key(t); part < 0 || k != keys[part] {
			var known bool
			part, known = numbers[k]
			if !known {
				part = int32(len(keys))
				numbers[k], keys, sizes = part, append(keys, k), append(sizes, 0)
			}
		}
		partOf[i] = part
		sizes[part]++
	}
	if len(keys) == 1 {
		return map[Key]Selection{keys[0]: s}
	}
	picks := make([][]int32, len(keys))
	for part, size := range sizes {
		picks[part] = make([]int32, 0, size)
	}
	for i, part := range partOf {
		picks[part] = append(picks[part], s.picks[i])
	}
	parts := make(map[Key]Selection, len(keys))
	for part, k := range keys {
		parts[k] = Selection{s.trials, picks[part], s.window, s.noGo, s.choices}
	}
	return parts
}

// Len returns the number of trials.
func (s Selection) Len() int { return len(s.picks) }

// At returns trial i of the selection, counted from 0.
func (s Selection) At(i int) *Trial { return &s.trials[s.picks[i]] }

// All yields each trial with its place in the selection.
func (s Selection) All(yield func(int, *Trial) bool) {
	for i, pick := range s.picks {
		if !yield(i, &s.trials[pick]) {
			return
		}
	}
}
