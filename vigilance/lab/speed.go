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

// speedOf returns what a trial adds to the mean of 1 / time.
func (window) speedOf(t *Trial) ratio {
	if t.Outcome != vigilance.Hit {
		return ratio{}
	}
	return speed(t.Response - t.Noise)
}

// speed gives nothing for a hit that jitter puts at or before its onset.
func speed(time float64) ratio {
	if time <= rounding {
		return ratio{}
	}
	return ratio{1 / time, 1}
}

func meanSpeed(times []float64) estimate.Estimate {
	var total ratio
	for _, time := range times {
		total.add(speed(time))
	}
	if total.of == 0 {
		return estimate.None()
	}
	speeds := newTally(total, len(times))
	for i, time := range times {
		speeds.add(i, speed(time))
	}
	return speeds.errors.Mean(speeds.value)
}
