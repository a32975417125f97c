package lab

import (
	"math"
	"regexp"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/guard"
)

// reactionTimeName matches the usual names for a column of reaction times, such as RT, key.rt and Target_RT.
var reactionTimeName = regexp.MustCompile(`(?i)(^|[^a-z])rt($|[^a-z])|reaction`)

// checkOrigin catches reaction times that are read as times from the start of the trial. Most responses then come
// before their signal, in what would be the window if it opened with the trial. An impulsive subject does the same, but
// does not also sit through whole trials, and its column is not called a reaction time.
func checkOrigin(s *survey) finding {
	const quickest, slowest = 0.1, 1.5 // seconds: of any reaction, and of a typical one
	signals := where(s.timed, func(r *record) bool { return r.hasOnset() && r.start == 0 })
	times := sampleOf(signals, responseOf)
	soon, typical, late := times.Quantile(0.1), times.Quantile(0.5), times.Quantile(0.9)
	if s.FromOnset || s.FromStart || len(times) < 3 || soon < quickest || late > s.latestHit() {
		return finding{}
	}
	named := reactionTimeName.MatchString(signals[0].column("response"))
	early := float64(len(where(signals, func(r *record) bool { return r.response < r.onset }))) / float64(len(times))
	if early < 0.1 || early < 0.5 && !named {
		return finding{}
	}

	// A subject who responds at a steady rate has 46% of its times within a factor of two of their median.
	soEarly := min(s.chanceSoEarly(late, signals), s.chanceSoEarly(times.Quantile(1), signals))
	soAlike := guard.AtLeast(len(times.Between(typical/2, 2*typical)), len(times), 0.46)

	plain, few := typical <= slowest && (early >= 0.8 || named && early >= 0.5), len(s.rows) < fewRows
	certain := plain && (named || s.silent > 0 && (soEarly < guard.Unlikely || few && soEarly < 0.1))
	if !certain && !named && soEarly >= 0.01 && !(plain && (few || soAlike < 0.01) && soon-clockTick(times) >= 1.5*quickest) {
		return finding{}
	}
	return finding{input.Place{File: signals[0].name, Column: signals[0].column("response")}.Errorf(
		"%.0f%% of responses come before their signal, and few later than %.3g s, like reaction times; %v, and if they are timed from the start of the trial, %v",
		100*early, late, s.otherOrigin(), input.Field("Format.FromStart").To(true)), !certain}
}

// chanceSoEarly returns the chance that a subject who responds at a steady rate would make so many of its responses by a
// time in the trial, given how much of its waiting came later.
func (s *survey) chanceSoEarly(time float64, signals []*record) float64 {
	var waitedEarly, waited float64
	early, responses := 0, 0
	for _, r := range signals {
		end := r.onset + s.Window.Close.Seconds()
		if r.hasResponse() {
			end, early, responses = min(max(r.response, 0), end), early+count(r.response <= time), responses+1
		}
		waitedEarly, waited = waitedEarly+min(end, time), waited+end
	}
	return guard.AtLeast(early, responses, waitedEarly/waited)
}

// checkWaitIncluded catches the reverse: times from the start of the trial that are read as reaction times, which a
// stated window would turn into misses. Most responses are then late by just the wait for their signal, and so rise with
// it, as a slow subject's do not.
func checkWaitIncluded(s *survey) finding {
	if !s.FromOnset || !s.windowStated {
		return finding{}
	}
	late := where(s.timed, func(r *record) bool { return r.reactionTime() > s.latestHit() })
	fitting := where(late, func(r *record) bool { return r.reactionTime() > r.onset && r.reactionTime() <= r.onset+s.latestHit() })
	if len(late) < 4 || 2*len(fitting) <= len(s.timed)-s.silent {
		return finding{}
	}
	ranks := func(f func(*record) float64) (ranks []float64) {
		all := sampleOf(late, f)
		for _, r := range late {
			ranks = append(ranks, float64(len(all.Between(all[0], f(r)-rounding))))
		}
		return ranks
	}
	correlation := min(stat.Correlation(ranks(onsetOf), ranks((*record).reactionTime), nil), 0.999)
	if !(correlation > 0.5) {
		return finding{}
	}
	chance := distuv.UnitNormal.Survival(math.Atanh(correlation) * math.Sqrt(float64(len(late)-3))) // Fisher's z
	// That most would fit by accident is unlikely too.
	return s.judge(chance/100, fitting[0].place("response").Errorf(
		"most responses come after the window has closed, but would be in it if they included the wait for the signal; %v", s.otherOrigin()))
}
