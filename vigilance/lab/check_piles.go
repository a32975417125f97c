package lab

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/guard"
)

// The checks here catch a number that was logged where there was no response: a code, or the time at which the rig
// stopped waiting. Either way, many rows share a time that few others come near.

// checkCodes catches a code that could also be a time, such as 0 or 999 ms, for no response or for no signal.
func checkCodes(s *survey) (doubt finding) {
	if s.codeStated {
		return finding{}
	}
	for _, role := range []string{"response", "onset"} {
		scale, cells := s.perSecond(role), map[float64][]*record{}
		written := func(r *record) float64 {
			if role == "response" && s.FromOnset {
				return r.reactionTime()
			}
			return r.timeIn(role) + r.start
		}
		var codes []float64
		for _, r := range s.timed {
			if x := math.Round(written(r)*scale*1e6)/1e6 + 0; (x == 0 || guard.IsCode(x)) && (role == "response" || !s.noWait && !s.RowPerStimulus && r.start == 0) {
				codes, cells[x] = append(codes, x), append(cells[x], r)
			}
		}
		slices.Sort(codes)
		for _, code := range slices.Compact(codes) {
			others := slices.DeleteFunc(sampleOf(s.timed, written), func(x float64) bool { return math.Abs(x*scale-code) < 1e-6 })
			chance := s.chanceOfCode(len(cells[code]), code/scale, others, role)
			found := s.judge(chance, cells[code][0].place(role).Errorf("%s looks like a code for no %s; if it is, use %v, and if it is a time, %v",
				text(code), role, s.alsoMissing(text(code)), s.alsoMissing("none")))
			if found.error != nil && !found.doubtful {
				return found
			}
			doubt = cmp.Or(doubt, found)
		}
	}
	return doubt
}

// chanceOfCode returns the chance that n times fall on one tick of the clock, given how far off the others lie.
func (s *survey) chanceOfCode(n int, at float64, others guard.Sample, role string) float64 {
	const neighbours, denser = 10, 4 // an honest time may be some times as common as those beside it
	clock := others
	if len(others) == 0 {
		clock = sampleOf(s.timed, onsetOf)
	}
	tick := clockTick(guard.NewSample(append(slices.Clone(clock), at)))
	rounded := func(x float64) bool { return math.Abs(math.Remainder(x, 0.01)) < 1e-6 }
	if !rounded(at) && 10*len(slices.DeleteFunc(slices.Clone(clock), rounded)) < len(clock) { // the clock cannot give it
		tick = 0.001
	}
	if tick >= jitter && n > 3*len(others) && math.Abs(at) <= 1 { // a regular subject or schedule, on a coarse clock
		return 1
	}
	for i, x := range others {
		others[i] = math.Abs(x - at)
	}
	distances, chance := guard.NewSample(others), 1.0
	for _, rank := range []int{1, neighbours} {
		reach := 0.25
		if len(distances) > 0 {
			reach = max(distances[min(rank, len(distances))-1]-tick, tick)
		}
		chance = min(chance, guard.Crowding(n, len(distances.Between(0, reach+tick/2)), float64(min(n, denser))*tick/reach))
	}
	if role == "response" && s.silent == 0 {
		chance /= 100 // a table that has no other way to say "none" probably has a code for it
	}
	return chance
}

// A pile is some times that crowd within the few frames by which a rig overshoots a deadline, and that few others follow.
type pile struct {
	guard.Sample
	regular bool // whether few times come much sooner, so that the subject may just be very regular
}

// pileAtEnd returns the pile among some times, if honest ones would hardly make it, and if the table does not more often
// say "no response" with an empty cell. Honest times thin out towards their longest.
func (s *survey) pileAtEnd(times guard.Sample) (p pile, found bool) {
	const overshoot, denser = 0.035, 2
	for i := len(times) - 1; i >= len(times)*9/10; i-- {
		if band := times[:i+1].Between(times[i]-overshoot, math.Inf(1)); len(band) >= max(len(p.Sample), len(times)-i) {
			p.Sample = band
		}
	}
	if s.allTimes || len(p.Sample) < max(3, s.silent+1) {
		return p, false
	}
	band, last := p.Sample, p.Quantile(1)
	tick := clockTick(times.Between(0, band[0]))
	if s.silent > 0 || band[0] == times[0] {
		tick = max(tick, min(clockTick(guard.NewSample(append(sampleOf(s.timed, onsetOf), last))), 0.25))
	}
	reach, least := min(last/2, 1), 1.0
	if reach < max(4*overshoot, 4*tick) {
		return p, false
	}
	near := times.Between(last-reach, last+rounding)
	for i, x := range band {
		if chance := guard.Crowding(len(band)-i, len(near)-len(band)+i, denser*(last-x+tick)/reach); chance < least {
			least, p.Sample = chance, band[i:]
		}
	}
	// The pile's thin edge belongs to it, as far as its times lie far closer together than those before it.
	for i := len(band) - len(p.Sample); i > 0 && band[i]-band[i-1] < reach/float64(len(near)-len(p.Sample)+1)/2; i-- {
		p.Sample = band[i-1:]
	}
	p.regular = len(times.Between(0, last-reach/2)) < max(len(p.Sample)/4, fewRows)
	return p, least < guard.Unlikely
}

// checkDeadline catches a rig that logs the end of the response window where there was no response.
func checkDeadline(s *survey) finding {
	p, found := s.pileAtEnd(sampleOf(s.timed, (*record).reactionTime).Between(rounding, math.Inf(1)))
	if !found || p.regular && p.Quantile(1) < s.Window.Close.Seconds()-jitter {
		return finding{}
	}
	at := p.Sample[0]
	window := Window{Open: s.Window.Open, Close: time.Duration(math.Ceil(at*1000-1.001)) * time.Millisecond}
	if at > s.latestHit() {
		if s.windowStated {
			return finding{}
		}
		window = s.Window
	}
	first := where(s.timed, func(r *record) bool { return r.reactionTime() >= at })[0]
	return finding{error: first.place("response").Errorf("many responses come %.4g s after the onset and few later, as if a deadline were logged where there was none; "+
		"if so, use %v, which makes them misses, and if they are real, %v", at, windowSetting.To(window), s.alsoMissing("none"))}
}

// checkTrialEnd catches a rig that logs the end of a trial of fixed length where there was no response.
func checkTrialEnd(s *survey) finding {
	const mostCodes = 40 // that are worth typing
	p, found := s.pileAtEnd(sampleOf(s.timed, responseOf))
	if !found || p.regular || p.Quantile(1) < s.Window.Close.Seconds() {
		return finding{}
	}
	rows := where(s.timed, func(r *record) bool { return r.response >= p.Sample[0] && r.response <= p.Quantile(1) })
	if onsets := sampleOf(rows, onsetOf); onsets.Quantile(0.9)-onsets.Quantile(0.1) < 0.25 {
		return finding{} // they follow the longest wait, as quick hits do
	}
	var cells []string
	for _, x := range slices.Compact(sampleOf(rows, func(r *record) float64 { return r.written("response") })) {
		cells = append(cells, text(x))
	}
	mend := input.Messagef("empty those cells")
	if len(cells) <= mostCodes && !s.FromOnset {
		mend = input.Messagef("use %v", s.alsoMissing(cells...))
	}
	return finding{error: rows[0].place("response").Errorf("many responses come %.4g s into the trial and few later, as if its end were logged where there was none; "+
		"if so, %v, and if they are real, use %v", p.Sample[0], mend, s.alsoMissing("none"))}
}
