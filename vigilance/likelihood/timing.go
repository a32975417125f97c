package likelihood

import (
	"math"
	"slices"

	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/lab"
)

// A clock says how finely responses were timed: a step has so many ticks. Decisions are spread over their step, so a clock with
// more than [mostTicks] tells no more, and its times are put into that many.
type clock struct {
	ticks int
	exact bool // times fall anywhere in a tick, and not at its end
}

const mostTicks = 24

// clockOf returns the coarsest clock at whose ticks nearly all the responses of some trials fall.
func clockOf(trials []lab.Trial, step float64) clock {
	const nearlyAll, nearly = 0.9, 1e-4
	var times []float64 // in steps
	for _, t := range trials {
		if t.Answered() {
			times = append(times, t.ReactionTime()/step)
		} else if t.Responded() {
			times = append(times, t.Noise/step)
		}
	}
	for ticks := 1; ticks <= mostTicks; ticks++ {
		on, perStep := 0.0, float64(ticks)
		for _, time := range times {
			if math.Abs(time-math.Round(time*perStep)/perStep) < nearly {
				on++
			}
		}
		if on >= nearlyAll*float64(len(times)) {
			return clock{ticks: ticks}
		}
	}
	return clock{mostTicks, true}
}

// place returns the step, from 1, that holds a tick, from 1, and how many of that step's ticks come after it.
func (k clock) place(tick int) (step, early int) {
	step = (tick + k.ticks - 1) / k.ticks
	return step, step*k.ticks - tick
}

// A delay is the time from the start of the step in which a decision falls to its response.
type delay struct {
	lags  []float64 // the chance of each tick; see [vigilance.AppendLags]
	steps int       // that they span
	// now and later have the chance of a tick, and of all after it, by how early it is in its step and then by that step.
	now, later []float64
}

// set takes the motor delay's mean in steps.
func (d *delay) set(mean, spread float64, ticks int) {
	d.lags = vigilance.AppendLags(d.lags[:0], mean, spread, ticks)
	d.steps = (len(d.lags) + ticks - 1) / ticks
	size := d.steps * ticks
	d.now, d.later = slices.Grow(d.now[:0], size)[:size], slices.Grow(d.later[:0], size)[:size]
	later, tick := 0.0, size
	for step := d.steps - 1; step >= 0; step-- {
		for early := range ticks {
			now := 0.0
			if tick--; tick < len(d.lags) {
				now = d.lags[tick]
			}
			d.now[early*d.steps+step], d.later[early*d.steps+step] = now, later
			later += now
		}
	}
}

// copyOf makes it the same as another, which is quicker than to set it.
func (d *delay) copyOf(other *delay) {
	*d = delay{append(d.lags[:0], other.lags...), other.steps, append(d.now[:0], other.now...), append(d.later[:0], other.later...)}
}

// arrive takes the chances of a decision in a step and in those before it, the latest first. It returns the chances that its
// response falls on a tick so early in that step, and after that tick.
func (d *delay) arrive(decisions []float64, early int) (now, later float64) {
	ifNow, ifLater := d.now[early*d.steps:][:d.steps], d.later[early*d.steps:][:d.steps]
	for lag, decided := range decisions[:d.steps] {
		now += decided * ifNow[lag]
		later += decided * ifLater[lag]
	}
	return now, later
}
