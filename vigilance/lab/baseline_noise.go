package lab

import (
	"iter"
	"math"
	"slices"

	"github.com/heed-models/heed/vigilance"
)

// A noiseBaseline is the Kaplan-Meier estimate of when the subject responds in noise. It has no bins, so a hazard may be as
// steep as it likes. A wait holds its end and not its start, in noise and in a response window alike, so a coarse clock
// favours neither.
type noiseBaseline struct {
	Selection
	courses  []course  // by trial
	times    timeline  // of the responses in noise
	waiting  []float64 // at each of those times, the trials that were still in noise
	hazards  []float64 // and the share of them that responded
	logQuiet []float64 // the logarithm of the chance of no response at the first so many times
	// The few earliest starts of noise, and its latest ends negated, from the most extreme.
	starts, ends []tick
}

// A course is a trial's wait in noise, and what followed it.
type course struct {
	from, to  tick
	delay     tick  // from then until a hit; never on a miss, and 0 if no response window opened
	passed    int32 // the baseline's times up to the end of the wait
	responded bool
}

// courseOf puts a hit at the very opening of its window in the noise: the signal cannot have caused it.
func (w window) courseOf(t *Trial) course {
	noise := w.inNoise(t)
	c := course{to: ticks(noise.to), responded: noise.responded}
	switch t.Outcome {
	case vigilance.Miss:
		c.delay = never
	case vigilance.Hit, vigilance.Incorrect:
		response := ticks(t.Response)
		c.to, c.delay, c.responded = min(c.to, response), max(0, response-c.to), response <= c.to
	}
	c.from = min(ticks(noise.from), c.to)
	c.responded = c.responded && c.to > c.from
	return c
}

// fewTrials is the number of trials in noise below which a time is compared only if there is no other.
const fewTrials = 5

func newNoiseBaseline(s Selection) *noiseBaseline {
	b := &noiseBaseline{Selection: s, courses: make([]course, s.Len())}
	var responses []tick
	for i, t := range s.All {
		c := s.window.courseOf(t)
		if c.responded {
			responses = append(responses, c.to)
		}
		b.courses[i], b.starts, b.ends = c, keepLeast(b.starts, c.from), keepLeast(b.ends, -c.to)
	}
	b.times = newTimeline(responses)
	n := len(b.times.times)
	b.waiting, b.hazards, b.logQuiet = make([]float64, n+1), make([]float64, n), make([]float64, n+1)
	for i := range b.courses {
		c := &b.courses[i]
		c.passed = b.times.upTo(c.to)
		b.waiting[b.times.upTo(c.from)]++
		b.waiting[c.passed]--
		if c.responded {
			b.hazards[c.passed-1]++
		}
	}
	for k := range n {
		b.waiting[k+1] += b.waiting[k]
		b.hazards[k] = min(b.hazards[k]/b.waiting[k], 1-1e-9)
		b.logQuiet[k+1] = b.logQuiet[k] + math.Log1p(-b.hazards[k])
	}
	return b
}

// keepLeast adds to a sorted list of the least few values.
func keepLeast(least []tick, x tick) []tick {
	if len(least) == fewTrials && x >= least[fewTrials-1] {
		return least
	}
	at, _ := slices.BinarySearch(least, x)
	return slices.Insert(least, at, x)[:min(len(least)+1, fewTrials)]
}

// signals yields the course of each trial in which the subject was still waiting when the window of a wanted signal opened.
func (b *noiseBaseline) signals(wanted Band) iter.Seq2[int, course] {
	return func(yield func(int, course) bool) {
		for i, c := range b.courses {
			if c.delay > 0 && wanted.holds(b.At(i)) && !yield(i, c) {
				return
			}
		}
	}
}

// match compares whole windows if it can. Where noise seldom lasts until a window closes, as in a task with no catch trials,
// it compares the first part of each, but never so little that the subject has had no time to react.
func (b *noiseBaseline) match(wanted Band) (comparison, bool) {
	if b.Len() == 0 || !b.At(0).waited() {
		return comparison{}, false
	}
	for _, rank := range []int{len(b.ends) - 1, 0} {
		for length := range b.lengths(wanted) {
			if c, ok := b.compare(wanted, b.starts[rank], -b.ends[rank], length); ok {
				return c, true
			}
		}
	}
	return comparison{}, false
}

// lengths yields that of the response window, and then the parts of it in which 90%, 50% and 10% of the hits came.
func (b *noiseBaseline) lengths(wanted Band) iter.Seq[tick] {
	return func(yield func(tick) bool) {
		whole := ticks(b.window.close - b.window.open)
		if !yield(whole) {
			return
		}
		var delays []tick
		for _, c := range b.signals(wanted) {
			if c.delay != never {
				delays = append(delays, min(c.delay, whole))
			}
		}
		slices.Sort(delays)
		for _, percent := range []int{90, 50, 10} {
			if len(delays) == 0 || !yield(delays[len(delays)*percent/100]) {
				return
			}
		}
	}
}

// compare takes the signals whose windows, cut to a length, lie between two times. It averages the chance that noise alone would
// have brought a response in each. It reports false if they are under a quarter of those that opened in time.
func (b *noiseBaseline) compare(wanted Band, earliest, latest, length tick) (comparison, bool) {
	var c comparison
	quiet := make([]float32, b.Len())           // the chance of no such response, if the trial is compared
	weights := make([]float64, len(b.logQuiet)) // in the end, what a response at each time adds to the mean chance
	first, last, opened := never, tick(0), 0.0
	for i, signal := range b.signals(wanted) {
		opened += indicator(signal.to < latest)
		if signal.to < earliest || signal.to+length > latest {
			continue
		}
		from, to := signal.passed, b.times.upTo(signal.to+length)
		chance := math.Exp(b.logQuiet[to] - b.logQuiet[from])
		quiet[i] = max(float32(chance), 1e-30)
		c.chance += 1 - chance
		c.signals.add(oneTrial(signal.delay <= length))
		weights[from] += chance
		weights[to] -= chance
		first, last = min(first, signal.to), max(last, signal.to+length)
	}
	if c.signals.of == 0 || c.signals.of < opened/4 {
		return c, false
	}
	c.chance /= c.signals.of
	expected, open := make([]float64, len(weights)), 0.0 // the sum of weight × hazard over the first so many times
	for k, hazard := range b.hazards {
		open += weights[k]
		weights[k] = open / c.signals.of / (1 - hazard) / b.waiting[k]
		expected[k+1] = expected[k] + weights[k]*hazard
	}
	for _, noise := range b.courses {
		c.trials += float64(max(0, min(noise.to, last)-max(noise.from, first)))
	}
	c.trials = max(c.trials/float64(length), 1)
	c.contributions = func(i int) (toSignals, toChance float64) {
		t := b.courses[i]
		toChance = expected[b.times.upTo(t.from)] - expected[t.passed]
		switch {
		case t.responded:
			toChance += weights[t.passed-1]
		case quiet[i] > 0:
			toSignals = c.signals.contribution(oneTrial(t.delay <= length))
			toChance += (1 - float64(quiet[i]) - c.chance) / c.signals.of
		}
		return toSignals, toChance
	}
	return c, true
}
