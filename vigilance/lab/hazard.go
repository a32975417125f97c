package lab

import (
	"slices"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/vigilance"
)

// A wait is a stretch of time, in seconds, in which a response could have come. One may have ended it.
type wait struct {
	from, to  float64
	responded bool
}

func (w wait) ratio() ratio { return ratio{indicator(w.responded), w.to - w.from} }

// inNoise returns the wait in which a response would have been a false alarm, timed from the start of the trial.
func (w window) inNoise(t *Trial) wait {
	switch {
	case !t.waited():
		return wait{}
	case t.Signalled():
		return wait{t.From, t.Noise + w.open, false}
	}
	return wait{t.From, t.Noise, t.Outcome == vigilance.FalseAlarm}
}

// inSignal returns the wait in which a response would have answered the signal, timed from the onset.
func (w window) inSignal(t *Trial) wait {
	switch t.Outcome {
	case vigilance.Hit, vigilance.Incorrect:
		return wait{w.open, max(t.Response-t.Noise, w.open), true}
	case vigilance.Miss:
		return wait{w.open, w.close, false}
	}
	return wait{}
}

// A Hazard is the rate of responding as a function of time, in equal bins.
type Hazard struct {
	Times []float64           // the middle of each bin, in seconds
	Rates []estimate.Estimate // the responses in it for each second spent waiting there
}

// NoiseHorizon returns the whole seconds of noise that about one trial in ten outlasts. Later hazards rest on too few.
func (c *Cohort) NoiseHorizon() float64 {
	const day = 24 * 60 * 60
	var ending []int // trials by the second in which their noise ends
	for _, s := range c.Subjects {
		for i := range s.Trials {
			second := int(min(s.Trials[i].Noise, day))
			if second >= len(ending) {
				ending = append(ending, make([]int, second+1-len(ending))...)
			}
			ending[second]++
		}
	}
	trials := c.Trials()
	left := trials
	for second, count := range ending {
		left -= count
		if left <= trials/10 {
			return float64(second + 1)
		}
	}
	return 0
}

// NoiseHazard returns the hazard in so many seconds from the start of the trial, over all the selections' trials.
func NoiseHazard(seconds float64, bins int, selections ...Selection) Hazard {
	return hazardOverTime(selections, window.inNoise, 0, seconds, bins)
}

// SignalHazard returns the hazard in a response window, timed from the onset, over all the selections' trials.
func SignalHazard(w Window, bins int, selections ...Selection) Hazard {
	return hazardOverTime(selections, func(w window, t *Trial) wait {
		waited := w.inSignal(t)
		waited.to = min(waited.to, w.close) // a hit may come just late
		return waited
	}, w.Open.Seconds(), w.Close.Seconds(), bins)
}

func hazardOverTime(selections []Selection, phase func(window, *Trial) wait, start, end float64, bins int) Hazard {
	const mostChunks = 256 // of consecutive trials, which stand for them in the intervals
	trials := 0
	for _, s := range selections {
		trials += s.Len()
	}
	size := trials/mostChunks + 1
	chunks, width := (trials+size-1)/size, (end-start)/float64(bins)
	// A wait is a wait from the start until its end, less one until its beginning. Each is noted in the bin where it ends,
	// or in an extra one past them all.
	type cell struct {
		ratio
		ended float64
	}
	cells, i := make([]cell, chunks*(bins+1)), 0
	chunk, perSecond := cells, 1/width
	note := func(time, sign, responses float64) {
		bin := min(max(int(time*perSecond-1e-6), 0), bins) // a time at the very end of a bin belongs to it
		chunk[bin].add(ratio{responses, sign * (time - float64(bin)*width)})
		chunk[bin].ended += sign
	}
	for _, s := range selections {
		for _, t := range s.All {
			if i == size {
				chunk, i = chunk[bins+1:], 0
			}
			w := phase(s.window, t)
			if w.to >= start {
				note(w.to-start, 1, indicator(w.responded))
			}
			if w.from > start {
				note(w.from-start, -1, 0)
			}
			i++
		}
	}
	h := Hazard{make([]float64, bins), make([]estimate.Estimate, bins)}
	for bin := bins - 1; bin >= 0; bin-- {
		var total ratio
		for chunk := range slices.Chunk(cells, bins+1) {
			chunk[bin].of += width * chunk[bin+1].ended
			chunk[bin].ended += chunk[bin+1].ended
			total.add(chunk[bin].ratio)
		}
		errors := estimate.NewSeries(chunks)
		for c := range chunks {
			errors.Add(c, total.contribution(cells[c*(bins+1)+bin].ratio))
		}
		h.Times[bin], h.Rates[bin] = start+(float64(bin)+0.5)*width, estimate.None()
		if total.of > 1e-6*width { // less is what rounding leaves of waits that began later
			h.Rates[bin] = errors.Rate(int(total.sum), total.of)
		}
	}
	return h
}
