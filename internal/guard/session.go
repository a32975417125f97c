package guard

import (
	"maps"
	"math"
	"slices"
)

// A session is the trials of one sitting that are not yet known to be copies.
type session struct {
	index    int
	trials   []Trial
	decimals []int // to which a good share of the responses are written, most first
	rows     []row
	stale    bool // whether some rows are copies

	step     float64    // to which the keys are rounded
	measures *[4]Sample // made on demand; see [session.measure]
	within   float64    // just under a tick of the clock, at least
}

// A row is a trial, hashed.
type row struct {
	key             uint64
	design          uint32
	trial           int32
	telling, copied bool // telling: it has a measure
}

func newSession(index int, trials []Trial) *session {
	s := &session{index: index, trials: trials, rows: make([]row, len(trials))}
	for i, t := range trials {
		s.rows[i] = row{trial: int32(i), telling: !math.IsNaN(t.Measures[0]) || !math.IsNaN(t.Measures[1])}
	}
	const sampled, finest = 64, 6
	var counts [finest + 1]int
	n := 0
	for i := 0; i < len(trials); i += 1 + len(trials)/sampled {
		if s.rows[i].telling {
			d := 0
			for d < finest && !trials[i].writtenTo(math.Pow10(d)) {
				d++
			}
			counts[d]++
			n++
		}
	}
	for d, count := range slices.Backward(counts[:]) {
		if 3*count > n || count > 0 && s.decimals == nil {
			s.decimals = append(s.decimals, d)
		}
	}
	return s
}

// slack is the error, in steps of the last decimal, that arithmetic may leave in a number.
const slack = 1e-4

// writtenTo reports whether a trial's numbers are whole when multiplied by scale.
func (t *Trial) writtenTo(scale float64) bool {
	whole := func(x float64) bool { return !(math.Abs(x*scale-math.RoundToEven(x*scale)) > slack) }
	return whole(t.Design) && whole(t.Response)
}

// hash rounds a trial's numbers and hashes them. The two bits of down say which go down if they lie half way.
func (t *Trial) hash(scale float64, down int) (key uint64, design uint32) {
	round := func(x float64, down int) uint64 {
		if math.IsNaN(x) {
			return 1
		}
		return math.Float64bits(math.Floor(x*scale + 0.5 + slack*float64(1-2*down)))
	}
	d := mix(round(t.Design, down&1), 1)
	return mix(mix(d, round(t.Response, down>>1)), t.Detail), uint32(d)
}

func mix(a, b uint64) uint64 {
	h := (a ^ a>>32 ^ b*0x9e3779b97f4a7c15 ^ b>>32) * 0xbf58476d1ce4e5b9
	return h ^ h>>31
}

// round gives each row its key at a number of decimals. Programs differ over a number that lies half way, so where
// some have more decimals, such a number goes the way that another trial has it.
func (c *cohort) round(decimals int, someFiner bool) {
	scale, written := math.Pow10(decimals), map[uint64]bool{}
	for _, s := range c.sessions {
		s.step, s.measures = 1/scale, nil
		for i := range s.rows {
			r := &s.rows[i]
			r.key, r.design = s.trials[r.trial].hash(scale, 0)
			if someFiner && slices.Contains(s.decimals, decimals) && s.trials[r.trial].writtenTo(scale) {
				written[r.key] = true
			}
		}
	}
	if !someFiner {
		return
	}
	for _, s := range c.sessions {
		for i := range s.rows {
			r := &s.rows[i]
			if key, _ := s.trials[r.trial].hash(scale, 3); key == r.key {
				continue
			}
			for down := 3; down > 0 && !written[r.key]; down-- {
				if key, design := s.trials[r.trial].hash(scale, down); written[key] {
					r.key, r.design = key, design
				}
			}
		}
	}
}

func (s *session) compact() {
	if s.stale {
		s.rows, s.stale, s.measures = slices.DeleteFunc(s.rows, func(r row) bool { return r.copied }), false, nil
	}
}

// measure returns a row's two measures, and how far each has moved since the last response. The moves are regular where
// a subject is in a rut, or a table has been sorted.
func (s *session) measure(i int) [4]float64 {
	now, before := s.trials[s.rows[i].trial].Measures, [2]float64{math.NaN(), math.NaN()}
	for j := i - 1; j >= 0 && s.rows[i].telling; j-- {
		if s.rows[j].telling {
			before = s.trials[s.rows[j].trial].Measures
			break
		}
	}
	return [4]float64{now[0], now[1], now[0] - before[0], now[1] - before[1]}
}

func (s *session) sampleMeasures() {
	const (
		sampled = 1000
		noise   = 0.0015   // what rounding to three decimals leaves in a difference
		frame   = 1.0 / 30 // the longest usual tick that is no round number
	)
	var values [4][]float64
	for i := 0; i < len(s.rows); i += 1 + len(s.rows)/sampled {
		for m, x := range s.measure(i) {
			values[m] = append(values[m], x)
		}
	}
	s.measures = new([4]Sample)
	for m := range values {
		s.measures[m] = NewSample(values[m])
	}
	tick := s.step
	for _, m := range s.measures[:2] {
		tick = max(tick, min(m.Gap(noise), max(m.Divisor(), frame)))
	}
	s.within = max(0.9*tick, noise)
}

// chance returns the chance that an honest trial of another session, or of this one, has the response of row i: the
// share of this session's that are like it, the pair itself aside. Where the order counts, a response that has not moved
// by a tick is no evidence, as in a run of time-outs; where it does not, all within a tick are alike.
func (s *session) chance(i int, other *session, inOrder bool) (chance float64) {
	const unseen = 0.5 // of a trial, for a response that no other is like
	if !s.rows[i].telling {
		return 1
	}
	if s.measures == nil {
		s.sampleMeasures()
	}
	pair, within := 1, s.within
	if other == s {
		pair = 2
	}
	if inOrder {
		within = s.step / 2
	}
	for m, x := range s.measure(i) {
		switch all, moved := s.measures[m], m >= 2; {
		case math.IsNaN(x), moved && !inOrder:
		case moved && math.Abs(x) < s.within:
			return 1
		default:
			alike := max(len(all.Between(x-within, x+within))-pair, 0)
			chance = max(chance, (float64(alike)+unseen)/(float64(max(len(all)-pair, 0))+unseen))
		}
	}
	return chance
}

// tally returns the telling rows under each key that has none of the skipped bits.
func (s *session) tally(skipped uint64) map[uint64][]int {
	tally := map[uint64][]int{}
	for i, r := range s.rows {
		if r.telling && r.key&skipped == 0 {
			tally[r.key] = append(tally[r.key], i)
		}
	}
	return tally
}

// tallied weighs whether the number of times that each trial occurs agrees with the original. Luck has a try for each
// of the original's trials of that design, but hits on a given count at most about half of the time.
func (s *session) tallied(original *session, agrees func(key uint64, n int) bool) (e evidence) {
	tries := map[uint32]float64{}
	for _, r := range original.rows {
		tries[r.design]++
	}
	tally := s.tally(0)
	for _, key := range slices.Sorted(maps.Keys(tally)) {
		i := tally[key][0]
		p := s.chance(i, original, false)
		e.add(agrees(key, len(tally[key])), max(p, min(p*tries[s.rows[i].design], 0.5)))
	}
	return e
}
