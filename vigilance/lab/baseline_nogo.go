package lab

import (
	"math"
	"slices"
	"sort"

	"github.com/heed-models/heed/vigilance"
)

// A noGoBaseline holds the responses to no-go stimuli, in strata of their onset.
type noGoBaseline struct {
	Selection
	strata []stratum
}

type stratum struct {
	first, last float64 // onset
	ratio               // of responses to stimuli
}

func newNoGoBaseline(s Selection) *noGoBaseline {
	b := &noGoBaseline{Selection: s}
	var onsets []float64
	for _, t := range s.All {
		if _, counts := b.window.noGoAnswer(t); counts {
			onsets = append(onsets, t.NoGoOnset)
		}
	}
	slices.Sort(onsets)
	least, size := max(15, int(math.Sqrt(float64(len(onsets))))), 0 // in a stratum
	for i, onset := range onsets {
		if i == 0 || size >= least && len(onsets)-i >= least && ticks(onset) > ticks(onsets[i-1]) {
			b.strata, size = append(b.strata, stratum{first: onset}), 0
		}
		b.strata[len(b.strata)-1].last = onset
		size++
	}
	for _, t := range s.All {
		if responded, counts := b.window.noGoAnswer(t); counts {
			b.strata[b.nearest(t.NoGoOnset)].add(oneTrial(responded))
		}
	}
	return b
}

// noGoAnswer counts the no-go stimuli whose window opened before any response. A signal that was answered sooner is no signal either.
func (w window) noGoAnswer(t *Trial) (responded, counts bool) {
	responded = t.Outcome == vigilance.FalseAlarm
	return responded, t.NoGo && (!responded || ticks(t.Response) >= ticks(t.NoGoOnset+w.open))
}

// nearest returns the stratum that is nearest to an onset.
func (b *noGoBaseline) nearest(onset float64) int {
	return sort.Search(len(b.strata)-1, func(k int) bool { return onset <= (b.strata[k].last+b.strata[k+1].first)/2 })
}

// match compares each signal with the no-go stimuli of its stratum, if it came among them or within a tenth of a window of them.
func (b *noGoBaseline) match(wanted Band) (comparison, bool) {
	slack := (b.window.close - b.window.open) / 10
	stratumOf := func(t *Trial) (k int, compared bool) {
		if len(b.strata) == 0 || wanted.hit(t).of == 0 {
			return 0, false
		}
		k = b.nearest(t.Noise)
		return k, b.strata[k].first-slack <= t.Noise && t.Noise <= b.strata[k].last+slack
	}
	var c comparison
	signals := make([]float64, len(b.strata))
	for _, t := range b.All {
		if k, compared := stratumOf(t); compared {
			signals[k]++
			c.signals.add(wanted.hit(t))
		}
	}
	for k, in := range b.strata {
		c.chance += signals[k] / c.signals.of * in.value()
		c.trials += indicator(signals[k] > 0) * in.of
	}
	c.contributions = func(i int) (toSignals, toChance float64) {
		t := b.At(i)
		if k, compared := stratumOf(t); compared {
			return c.signals.contribution(wanted.hit(t)), (b.strata[k].value() - c.chance) / c.signals.of
		}
		if responded, counts := b.window.noGoAnswer(t); counts {
			k := b.nearest(t.NoGoOnset)
			return 0, signals[k] / c.signals.of * b.strata[k].contribution(oneTrial(responded))
		}
		return 0, 0
	}
	return c, c.signals.of > 0
}
