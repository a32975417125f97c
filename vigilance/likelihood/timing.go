package likelihood

import (
	"math"
	"slices"

	"github.com/heed-models/heed/fit"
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

// An arrival is when a response comes: the chances of its falling on some tick, and after it.
type arrival struct{ now, later float64 }

func (a arrival) plus(weight float64, b arrival) arrival {
	return arrival{a.now + weight*b.now, a.later + weight*b.later}
}

// A delay is the time from the start of the step in which a decision falls to its response.
type delay struct {
	lags  [][]float64 // by pace, the chance of each tick; see [vigilance.AppendLags]
	steps int         // that the longest spans
	// arrivals has that at each tick: by how early the tick is in its step, then by that step, and then by pace.
	arrivals []arrival
}

// set takes the seconds and the ticks of a step. The mean over trials of the delays at all paces is the motor delay.
func (d *delay) set(v fit.Row, paces []pace, step float64, ticks int) {
	drift, mean := orZeroIn(v, delayDrift), 0.0
	for _, p := range paces {
		mean += p.share * math.Exp(drift*p.deviations)
	}
	d.lags, d.steps = resize(d.lags, len(paces)), 0
	for j, p := range paces {
		d.lags[j] = vigilance.AppendLags(d.lags[j][:0], v.Get(motorDelay)/step*math.Exp(drift*p.deviations)/mean, v.Get(delaySpread), ticks)
		d.steps = max(d.steps, (len(d.lags[j])+ticks-1)/ticks)
	}
	d.arrivals = resize(d.arrivals, ticks*d.steps*len(paces))
	clear(d.arrivals)
	for j, lags := range d.lags {
		step, early := clock{ticks: ticks}.place(len(lags))
		later := 0.0
		for _, now := range slices.Backward(lags) {
			d.arrivals[(early*d.steps+step-1)*len(paces)+j] = arrival{now, later}
			later += now
			early++
			if early == ticks {
				step, early = step-1, 0
			}
		}
	}
}

// atEndOf returns the arrival at the last tick of the step that is so many after the decision's.
func (d *delay) atEndOf(lag, pace int) arrival {
	if lag >= d.steps {
		return arrival{}
	}
	return d.arrivals[lag*len(d.lags)+pace]
}

// arrive takes the chances of a decision in a step and in those before it, the latest first, and of none by its end. For each pace,
// it sets the arrival at a tick so early in that step. A fit spends much of its time here.
func (d *delay) arrive(byPace []arrival, recent []float64, undecided float64, early int) {
	table := d.arrivals[early*d.steps*len(byPace):][:len(recent)*len(byPace)]
	a := arrival{later: undecided}
	if len(byPace) == 1 {
		for lag, t := range table {
			a = a.plus(recent[lag], t)
		}
		byPace[0] = a
		return
	}
	b, c, e := a, a, a
	for lag, decided := range recent {
		t := (*[driftPaces]arrival)(table[driftPaces*lag:])
		a, b, c, e = a.plus(decided, t[0]), b.plus(decided, t[1]), c.plus(decided, t[2]), e.plus(decided, t[3])
	}
	byPace[0], byPace[1], byPace[2], byPace[3] = a, b, c, e
}

// resize returns a list of some length, in the same memory if that is large enough.
func resize[T any](list []T, length int) []T { return slices.Grow(list[:0], length)[:length] }
