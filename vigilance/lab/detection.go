package lab

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/vigilance"
)

// A Detection is how well some of the signals were told from noise. Its fields are those of a [Description].
type Detection struct {
	Hits             int               `json:"hits"`
	Misses           int               `json:"misses"`
	ReactionTime     estimate.Estimate `json:"reaction_time"`
	DetectionChance  estimate.Estimate `json:"detection_chance"`
	FalseAlarmChance estimate.Estimate `json:"false_alarm_chance"`
	DPrime           estimate.Estimate `json:"d_prime"`
	ComparedSignals  int               `json:"compared_signals"`
	Incorrect        int               `json:"incorrect"`
}

// A baseline knows how the subject responds when there is no signal.
type baseline interface {
	// match compares those of the wanted signals that came at times of which it knows. It reports false if there are none.
	match(wanted Band) (comparison, bool)
}

// A comparison sets the responses to some signals beside the chance of a response at the same times without them.
type comparison struct {
	signals ratio // those compared, and the responses to them
	chance  float64
	trials  float64 // about how many stretches without a signal that chance rests on
	// contributions returns what trial i of the selection adds to the errors of the two.
	contributions func(i int) (toSignals, toChance float64)
}

func (s Selection) baseline() baseline {
	if s.noGo {
		return newNoGoBaseline(s)
	}
	return newNoiseBaseline(s)
}

// A chancePair is the chance of a response to the wanted signals, and the chance of one without them.
type chancePair struct {
	comparison
	detection, falseAlarm chance
	scale                 float64 // of the hazard in all the signals to that in those compared
	// errors returns what trial i of the selection adds to the errors of the two.
	errors func(i int) (toDetection, toFalseAlarm float64)
}

// chances compares the wanted signals, of which all gives the share that were hit, with the baseline.
//
// The comparison may cover only some of them, or only the start of their windows. What it gives is therefore how many times
// the hazard in signal is that in noise, and the false-alarm chance is the detection chance at so many times less hazard. If
// it covers everything, that is simply the comparison's own chance. A subject who ignores the signal has equal hazards, and
// so a d′ of 0, however it times its responses.
func (s Selection) chances(b baseline, wanted Band, all ratio) (chancePair, bool) {
	c, ok := b.match(wanted)
	if !ok {
		return chancePair{}, false
	}
	detection, inSignal, inNoise := newChance(all.value(), all.of), newChance(c.signals.value(), c.signals.of), newChance(c.chance, c.trials)
	scale := detection.hazard() / inSignal.hazard()
	falseAlarm := chance{p: min(-math.Expm1(-scale*inNoise.hazard()), 1-1e-12)}

	// The chain rule, through the logarithms of the hazards.
	byDetection, bySignal, byNoise := falseAlarm.byLog()/detection.byLog(), falseAlarm.byLog()/inSignal.byLog(), falseAlarm.byLog()/inNoise.byLog()
	falseAlarm.unseenError = byNoise * inNoise.unseenError
	return chancePair{c, detection, falseAlarm, scale, func(i int) (float64, float64) {
		toDetection := all.contribution(wanted.hit(s.At(i)))
		toSignals, toChance := c.contributions(i)
		return toDetection, byNoise*toChance + byDetection*toDetection - bySignal*toSignals
	}}, true
}

// detection describes the wanted signals.
func (s Selection) detection(b baseline, wanted Band) Detection {
	d, all := s.hits(wanted)
	c, ok := s.chances(b, wanted, all)
	if !ok {
		return d
	}
	perDetection, perFalseAlarm := 1/c.detection.byProbit(), 1/c.falseAlarm.byProbit()
	ofFalseAlarm, ofDPrime := estimate.NewSeries(s.Len()), estimate.NewSeries(s.Len())
	for i := range s.Len() {
		toDetection, toFalseAlarm := c.errors(i)
		ofFalseAlarm.Add(i, toFalseAlarm)
		ofDPrime.Add(i, perDetection*toDetection-perFalseAlarm*toFalseAlarm)
	}
	seen := ofDPrime.Mean(c.detection.probit() - c.falseAlarm.probit())
	unseen := estimate.Z * math.Hypot(perDetection*c.detection.unseenError, perFalseAlarm*c.falseAlarm.unseenError)

	d.ComparedSignals = int(c.signals.of)
	if s.responded() {
		d.DPrime = estimate.Estimate{Mean: seen.Mean, Low: seen.Mean - math.Hypot(seen.Mean-seen.Low, unseen), High: seen.Mean + math.Hypot(seen.High-seen.Mean, unseen)}
	}
	d.FalseAlarmChance = ofFalseAlarm.Proportion(c.falseAlarm.p, c.trials)
	if c.falseAlarm.unseenError > 0 {
		d.FalseAlarmChance = estimate.Proportion(math.Round(c.chance), c.trials/c.scale)
	}
	return d
}

// responded reports whether any trial had a response. If none had, d′ would tell only of the numbers of trials.
func (s Selection) responded() bool {
	for _, t := range s.All {
		if t.Responded() {
			return true
		}
	}
	return false
}

// hits describes the wanted signals apart from any noise. It also returns the share that were answered.
func (s Selection) hits(wanted Band) (Detection, ratio) {
	var all, reaction ratio
	for _, t := range s.All {
		hit := wanted.hit(t)
		all.add(hit)
		if hit.sum > 0 && t.Outcome == vigilance.Hit {
			reaction.add(ratio{t.Response - t.Noise, 1})
		}
	}
	ofShare, ofReaction, hits := estimate.NewSeries(s.Len()), estimate.NewSeries(int(reaction.of)), 0
	for i, t := range s.All {
		hit := wanted.hit(t)
		ofShare.Add(i, all.contribution(hit))
		if hit.sum > 0 && t.Outcome == vigilance.Hit {
			ofReaction.Add(hits, reaction.contribution(ratio{t.Response - t.Noise, 1}))
			hits++
		}
	}
	return Detection{
		Hits: hits, Incorrect: int(all.sum) - hits, Misses: int(all.of - all.sum), ReactionTime: ofReaction.Mean(reaction.value()), DetectionChance: ofShare.Proportion(all.value(), all.of),
		FalseAlarmChance: estimate.None(), DPrime: estimate.None(),
	}, all
}

// A chance is a probability that has a probit. One of 0 or 1 is moved by half a trial. The trials then show no error, so
// unseenError stands in for it.
type chance struct{ p, unseenError float64 }

func newChance(p, trials float64) chance {
	const certain = 1e-6
	if p > certain && p < 1-certain {
		return chance{p: p}
	}
	moved := math.Abs(math.Round(p) - 0.5/trials)
	return chance{moved, math.Sqrt(moved * (1 - moved) / trials)}
}

func (c chance) probit() float64 { return distuv.UnitNormal.Quantile(c.p) }

// hazard returns the cumulative hazard that gives the chance.
func (c chance) hazard() float64 { return -math.Log1p(-c.p) }

// byLog and byProbit return the derivative of the chance by the logarithm of its hazard, and by its probit.
func (c chance) byLog() float64    { return (1 - c.p) * c.hazard() }
func (c chance) byProbit() float64 { return distuv.UnitNormal.Prob(c.probit()) }

// A Band is a range of the signal's strength, with both its ends.
type Band struct{ Weakest, Strongest float64 }

// hit returns what a trial adds to the share of the band's signals that were answered. An incorrect response counts, as a response
// in noise does wherever it is made: otherwise a subject who ignores the signal would not have a d′ of 0.
func (b Band) hit(t *Trial) ratio {
	if t.Signalled() && b.holds(t) {
		return oneTrial(t.Answered())
	}
	return ratio{}
}

func (b Band) holds(t *Trial) bool { return b.Weakest <= t.Strength && t.Strength <= b.Strongest }

// StrengthBands returns a band for each strength that the cohort's signals had, from the weakest. More than twelve strengths,
// as from a staircase, are put in at most eight bands of about equally many signals. It returns none if the tables give no strengths.
func (c *Cohort) StrengthBands() []Band {
	const mostStrengths, pooledBands = 12, 8
	counts, signals := map[float64]int{}, 0
	for _, s := range c.Subjects {
		for i := range s.Trials {
			if t := &s.Trials[i]; t.Signalled() {
				counts[t.Strength]++
				signals++
			}
		}
	}
	if counts[0] == signals {
		return nil
	}
	var bands []Band
	weaker := 0
	for _, strength := range slices.Sorted(maps.Keys(counts)) {
		if len(counts) <= mostStrengths || weaker*pooledBands >= len(bands)*signals {
			bands = append(bands, Band{Weakest: strength})
		}
		bands[len(bands)-1].Strongest = strength
		weaker += counts[strength]
	}
	return bands
}

// ByStrength describes the signals in each band. The subject does not know the strength beforehand, so each band is compared
// with the noise of all the trials.
func (s Selection) ByStrength(bands []Band) []Detection {
	if len(bands) == 0 {
		return nil
	}
	detections, b := make([]Detection, len(bands)), s.baseline()
	for i, band := range bands {
		detections[i] = s.detection(b, band)
	}
	return detections
}
