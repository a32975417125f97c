package lab

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/guard"
)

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
		for _, r := range s.timed {
			if x := math.Round(written(r)*scale*1e6)/1e6 + 0; (x == 0 || guard.IsCode(x)) && (role == "response" || !s.noWait && !s.RowPerStimulus && r.start == 0) {
				cells[x] = append(cells[x], r)
			}
		}
		for _, code := range slices.Sorted(maps.Keys(cells)) {
			others := slices.DeleteFunc(sampleOf(s.timed, written), func(x float64) bool { return math.Abs(x*scale-code) < 1e-6 })
			chance := s.chanceOfCode(len(cells[code]), code/scale, others, role)
			place := cells[code][0].place(role)
			mend := input.Messagef("if it is, use %v, and if it is a time, %v", s.alsoMissing(text(code)), s.alsoMissing("none"))
			if role == "response" {
				mend = input.Messagef("%v; %v", mend, orFalseStart(place.Column, text(code)))
			}
			found := s.judge(chance, place.Errorf("%s looks like a code for no %s; %v", text(code), role, mend))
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
	if multiples(clock, 0.01) > 0.9 && multiples(guard.Sample{at}, 0.01) == 0 { // the clock cannot give it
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
