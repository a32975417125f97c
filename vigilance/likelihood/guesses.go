package likelihood

import (
	"math"
	"math/rand/v2"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/vigilance"
)

// A history is how the trial before ended, as far as that bears on guesses.
type history uint8

const (
	afterSilence history = iota // or at the start of a session
	afterHit
	afterFalseAlarm
	histories
)

// historyAfter returns the history that an outcome leaves.
func historyAfter(o vigilance.Outcome) history {
	switch o {
	case vigilance.Hit:
		return afterHit
	case vigilance.FalseAlarm:
		return afterFalseAlarm
	}
	return afterSilence
}

// furtherGuesses names the parameter for each history that has one.
var furtherGuesses = [histories]string{afterHit: guessAfterHit, afterFalseAlarm: guessAfterFalseAlarm}

// A guessing is the responses that race the decided one. They come at a steady rate and, after a trial that ended in a response,
// at a further rate that fades exponentially from the start of the trial.
type guessing struct {
	none    decay              // the chance of no steady guess so far
	further [histories]float64 // the expected number in an endless trial
	fading  decay              // the share of those that is still to come
}

// set prepares it for trials of up to so many steps, each of some seconds and ticks.
func (g *guessing) set(v fit.Row, step float64, ticks, steps int) {
	g.none.set(v.Get(guessRate)*step, ticks, steps)
	if seconds, fades := v.Lookup(historyTime); fades {
		g.fading.set(step/seconds, ticks, steps)
		for h, name := range furtherGuesses {
			g.further[h] = orZeroIn(v, name) * seconds
		}
	}
}

// A race has the likelihood of a cell if the decided response would fall on its last tick, and if later. That of a response is a
// density per step, so it has the same scale under every clock.
type race struct{ ifNow, ifLater float64 }

// race counts only the guesses after the cell's record begins.
func (g *guessing) race(c *cell) race {
	ticks := len(g.none.inTicks)
	steps, within := c.end, 0 // that passed with no response
	if c.responded {
		steps, within = c.end-1, ticks-1-c.early
	}
	none, chance := g.none.after(steps-c.from, within), g.none.loss
	if further := g.further[c.history]; further > 0 {
		left := further * g.fading.after(steps, within)
		none *= math.Exp(left - further*g.fading.after(c.from, 0))
		chance = vigilance.ChanceInStep(g.none.rate+left*g.fading.loss, 1)
	}
	if !c.responded {
		return race{0, none}
	}
	return race{float64(ticks) * none, float64(ticks) * none * chance}
}

// draw returns the time, in ticks, of the first guess after a cell's record begins. It may be infinite.
func (g *guessing) draw(c *cell, rng *rand.Rand) float64 {
	wait := rng.ExpFloat64() / g.none.rate
	if further := g.further[c.history]; further > 0 {
		if share := rng.ExpFloat64() / (further * g.fading.after(c.from, 0)); share < 1 {
			wait = min(wait, -math.Log1p(-share)/g.fading.rate)
		}
	}
	return float64(c.from*len(g.none.inTicks)) + wait
}

// A decay is a falling exponential in time, as a table.
type decay struct {
	rate, loss       float64   // per tick; the loss is the share that goes in one
	inSteps, inTicks []float64 // what is left after so many steps, and after so many ticks of one
}

// set takes the rate per step.
func (d *decay) set(rate float64, ticks, steps int) {
	powers := func(list []float64, factor float64, count int) []float64 {
		list = resize(list, count)
		power := 1.0
		for i := range list {
			list[i] = power
			power *= factor
			if power < 1e-200 { // denormal numbers are slow
				power = 0
			}
		}
		return list
	}
	d.rate = rate / float64(ticks)
	d.loss = vigilance.ChanceInStep(d.rate, 1)
	d.inSteps, d.inTicks = powers(d.inSteps, math.Exp(-rate), steps+1), powers(d.inTicks, 1-d.loss, ticks)
}

func (d *decay) after(steps, ticks int) float64 { return d.inSteps[steps] * d.inTicks[ticks] }
