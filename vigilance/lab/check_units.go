package lab

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/guard"
)

// timeIn returns the time in a row's cell, in seconds from the trial's start or, for a reaction time, from the onset.
func (r *record) timeIn(role string) float64 {
	switch {
	case role == "onset":
		return r.onset
	case role == "duration":
		return r.duration
	case r.FromOnset:
		return r.reactionTime()
	}
	return r.response
}

// sizes returns the positive times in a column, as it writes them, but for what may be codes.
func (s *survey) sizes(role string) guard.Sample {
	scale := s.perSecond(role)
	return sampleOf(s.rows, func(r *record) float64 {
		if x := r.timeIn(role) * scale; x > 0 && !guard.IsCode(math.Round(x*1e6)/1e6) {
			return x
		}
		return math.NaN()
	})
}

// checkUnits catches a column whose typical time is a thousand times too long or too short for a trial.
func checkUnits(s *survey) finding {
	const longestWait, roundWait = 3600, 100 // seconds: typical of any task, and of one whose waits are whole numbers
	sizes := map[string]guard.Sample{"onset": s.sizes("onset"), "response": s.sizes("response"), "duration": s.sizes("duration")}
	seconds := func(role string, q float64) float64 { return sizes[role].Quantile(q) / s.perSecond(role) }
	wholeWaits := multiples(sizes["onset"], 1) > 0.75
	// Responses on the onsets' clock that come within the window vouch for waits of many minutes.
	reactions := sampleOf(s.rows, (*record).reactionTime)
	vouched := !s.FromOnset && 4*len(reactions.Between(jitter, s.latestHit())) > len(reactions) || s.Units["onset"] > 0
	late := where(s.rows, func(r *record) bool {
		return r.reactionTime() > max(10*s.latestHit(), 30) && !r.is(listed) && !guard.IsCode(r.written("response"))
	})

	const tooLong, tooShort = "most times in this column are longer than any trial", "most times in this column are under 50 ms, which is too short for a trial"
	switch wait := seconds("onset", 0.5); {
	case wait > longestWait, !vouched && s.units["onset"] == time.Second && (wait > MaxSeconds || wait >= roundWait && wholeWaits):
		return s.adviseUnits(sizes, "onset", "most waits are over "+text(roundWait)+" s")
	case 2*len(late) > len(sizes["response"]):
		return s.adviseUnits(sizes, "response", "most responses come long after the signal has ended")
	case seconds("duration", 0.5) > MaxSeconds && !(wait > MaxSeconds/10):
		return s.adviseUnits(sizes, "duration", tooLong)
	case seconds("onset", 0.9) < jitter:
		return s.adviseUnits(sizes, "onset", tooShort)
	case seconds("response", 0.9) < 0.03 && len(sizes["response"]) > 2 && s.units["response"] < time.Second:
		return s.adviseUnits(sizes, "response", tooShort)
	}
	return finding{}
}

// adviseUnits tells each column's unit from its own numbers, since one unit for all can turn a refusal into a wrong result.
func (s *survey) adviseUnits(sizes map[string]guard.Sample, role, problem string) finding {
	const fewestMilliseconds = 30 // that a typical time can be
	at := where(s.rows, func(r *record) bool { return r.timeIn(role) > 0 })[0].place(role)
	var pairs, names []string
	changed := false
	for _, role := range []string{"onset", "response", "duration"} {
		typical, unit := sizes[role].Quantile(0.5), time.Second
		switch {
		case math.IsNaN(typical):
			continue
		case typical > 1000*MaxSeconds:
			return finding{error: at.Errorf("most times are longer than any trial, even as milliseconds; "+
				"convert them to seconds or milliseconds or, if they are on the session's clock, use %v", s.alsoColumn("start", "NAME"))}
		case typical >= fewestMilliseconds:
			unit = time.Millisecond
		}
		changed = changed || unit != s.units[role]
		pairs, names = append(pairs, role+"="+unitName(unit)), append(names, unitName(unit))
	}
	mend := input.Messagef("the columns seem to have different units, so use %v", input.Field("Format.Units").To(strings.Join(pairs, ",")))
	if !changed {
		mend = input.Messagef("convert the times to seconds or milliseconds")
	} else if len(slices.Compact(names)) == 1 {
		mend = input.Messagef("if times are in %s, use %v", names[0], input.Field("Format.Unit").To(names[0]))
	}
	if role == "onset" && sizes[role].Quantile(0.5) >= fewestMilliseconds && names[len(names)-1] != "ms" && s.Units["onset"] == 0 {
		mend = input.Messagef("%v, or if the waits are that long, %v", mend, input.Field("Format.Units").To("onset=s,response="+unitName(s.units["response"])))
	}
	return finding{error: at.Errorf("%s; %v", problem, mend)}
}

// longestTrial returns the latest time in a table's trials that is taken at face value, in seconds.
func (s *source) longestTrial() float64 {
	const surveyed, threeHours = 200, 3 * 3600
	if usual := newSurvey([]*source{s}, surveyed).sizes("onset").Quantile(0.5) / s.perSecond("onset"); 20*usual > MaxSeconds {
		return min(math.Ceil(20*usual), threeHours)
	}
	return MaxSeconds
}
