package lab

import (
	"math"
	"slices"
	"time"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/guard"
)

// A spike is a peak in the histogram of times: many that fall within the few frames by which a rig overshoots a deadline, and that few others follow.
type spike struct {
	times   guard.Sample
	regular bool // whether few times come much sooner, so that the subject may just be very regular
}

// spikeAtEnd returns the spike among some times, if honest ones would hardly make it, and if the table does not more often
// say "no response" with an empty cell. Honest times thin out towards their longest.
func (s *survey) spikeAtEnd(times guard.Sample) (peak spike, found bool) {
	const overshoot, denser = 0.035, 2
	for i := len(times) - 1; i >= len(times)*9/10; i-- {
		if band := times[:i+1].Between(times[i]-overshoot, math.Inf(1)); len(band) >= max(len(peak.times), len(times)-i) {
			peak.times = band
		}
	}
	if s.allTimes || len(peak.times) < max(3, s.silent+1) {
		return peak, false
	}
	band, last := peak.times, peak.times.Quantile(1)
	tick := clockTick(times.Between(0, band[0]))
	if s.silent > 0 || band[0] == times[0] {
		tick = max(tick, min(clockTick(guard.NewSample(append(sampleOf(s.timed, onsetOf), last))), 0.25))
	}
	reach, least := min(last/2, 1), 1.0
	if reach < max(4*overshoot, 4*tick) {
		return peak, false
	}
	near := times.Between(last-reach, last+rounding)
	for i, x := range band {
		if chance := guard.Crowding(len(band)-i, len(near)-len(band)+i, denser*(last-x+tick)/reach); chance < least {
			least, peak.times = chance, band[i:]
		}
	}
	// The spike's thin edge belongs to it, as far as its times lie far closer together than those before it.
	for i := len(band) - len(peak.times); i > 0 && band[i]-band[i-1] < reach/float64(len(near)-len(peak.times)+1)/2; i-- {
		peak.times = band[i-1:]
	}
	peak.regular = len(times.Between(0, last-reach/2)) < max(len(peak.times)/4, fewRows)
	return peak, least < guard.Unlikely
}

// checkDeadline catches a rig that logs the end of the response window where there was no response.
func checkDeadline(s *survey) finding {
	peak, found := s.spikeAtEnd(sampleOf(s.timed, (*record).reactionTime).Between(rounding, math.Inf(1)))
	if !found || peak.regular && peak.times.Quantile(1) < s.Window.Close.Seconds()-jitter {
		return finding{}
	}
	at := peak.times[0]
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
	peak, found := s.spikeAtEnd(sampleOf(s.timed, responseOf))
	if !found || peak.regular || peak.times.Quantile(1) < s.Window.Close.Seconds() {
		return finding{}
	}
	rows := where(s.timed, func(r *record) bool { return r.response >= peak.times[0] && r.response <= peak.times.Quantile(1) })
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
		"if so, %v, and if they are real, use %v", peak.times[0], mend, s.alsoMissing("none"))}
}
