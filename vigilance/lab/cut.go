package lab

import (
	"math"
	"slices"
	"time"

	"github.com/heed-models/heed/vigilance"
)

// markCut tells apart the trials whose rows of stimuli end in noise with no response. One is a catch trial if it has the
// stated length of those, or got as far as signals ever come. Otherwise its last rows are missing, and it is cut.
func (c *Cohort) markCut(catchLength time.Duration) {
	var onsets []float64
	for _, s := range c.Subjects {
		for i := range s.Trials {
			if t := &s.Trials[i]; t.Signalled() {
				onsets = append(onsets, t.Noise)
			}
		}
	}
	if onsets == nil {
		return
	}
	slices.Sort(onsets)
	// A trial's noise ends with the window of its last stimulus, and half of that allows for uneven timing.
	complete := onsets[len(onsets)*99/100] + c.Window.Close.Seconds()/2
	if catchLength > 0 {
		complete = math.Min(complete, catchLength.Seconds()-jitter)
	}
	for _, s := range c.Subjects {
		for i := range s.Trials {
			if t := &s.Trials[i]; t.Outcome == vigilance.CorrectRejection && t.Noise < complete {
				t.Outcome = vigilance.Cut
			}
		}
	}
}
