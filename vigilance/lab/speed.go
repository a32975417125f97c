package lab

import (
	"cmp"
	"time"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/vigilance"
)

// The usual limits in the psychomotor vigilance task: a slower response is a lapse, and a quicker one a false start.
const (
	DefaultLapse     = 500 * time.Millisecond
	QuickestReaction = 100 * time.Millisecond
)

// LapseLimit returns the reaction time from which a signal counts as a lapse.
func (c *Cohort) LapseLimit() time.Duration { return cmp.Or(c.Lapse, DefaultLapse) }

// Anticipations returns the number of hits that came sooner than [QuickestReaction].
func (c *Cohort) Anticipations() int {
	return c.count(func(t *Trial) bool {
		return t.Outcome == vigilance.Hit && t.ReactionTime() < QuickestReaction.Seconds()-rounding
	})
}

// lapseOf returns what a trial adds to the share of signals that were lapses.
func (w window) lapseOf(t *Trial) ratio {
	if !t.Signalled() {
		return ratio{}
	}
	return oneTrial(!(t.Response-t.Noise < w.lapse-rounding))
}

// speedOf returns what a trial adds to the mean of 1 / time. A hit that jitter puts at or before its onset has no speed.
func (window) speedOf(t *Trial) ratio {
	if time := t.Response - t.Noise; t.Outcome == vigilance.Hit && time > rounding {
		return ratio{1 / time, 1}
	}
	return ratio{}
}

func (s Selection) medianReactionTime() estimate.Estimate {
	times := make([]float64, 0, s.Len())
	for _, t := range s.All {
		if t.Outcome == vigilance.Hit {
			times = append(times, t.Response-t.Noise)
		}
	}
	return estimate.Median(times)
}
