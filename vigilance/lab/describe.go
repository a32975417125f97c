package lab

import (
	"math"
	"time"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/vigilance"
)

// A Description is the behaviour in a set of trials. Its intervals allow for runs of like trials, as [estimate.Series] does.
type Description struct {
	Trials            int `json:"trials"`
	Hits              int `json:"hits"`
	Misses            int `json:"misses"`
	FalseAlarms       int `json:"false_alarms"`
	CorrectRejections int `json:"correct_rejections"`

	// The shares of all trials, as Boominathan et al. plot them.
	HitRate        estimate.Estimate `json:"hit_rate"`
	MissRate       estimate.Estimate `json:"miss_rate"`
	FalseAlarmRate estimate.Estimate `json:"false_alarm_rate"`

	ReactionTime estimate.Estimate `json:"reaction_time"` // the mean over hits

	// Responses for each second spent waiting in noise, and in the response window of a signal.
	NoiseHazard  estimate.Estimate `json:"noise_hazard"`
	SignalHazard estimate.Estimate `json:"signal_hazard"`

	// The chance of a response to a signal, and the chance of one at the same times in the trial without a signal.
	DetectionChance  estimate.Estimate `json:"detection_chance"`
	FalseAlarmChance estimate.Estimate `json:"false_alarm_chance"`
	// DPrime is the distance between the probits of those two. It does not exist if no time has both signal and noise.
	DPrime estimate.Estimate `json:"d_prime"`
	// ComparedSignals counts the signals that came at times which had noise in other trials.
	ComparedSignals int `json:"compared_signals"`

	// The measures of the psychomotor vigilance task: the median time of hits, the mean of 1 / time over them, and the
	// share of signals that were not answered before the limit for a lapse.
	MedianReactionTime estimate.Estimate `json:"median_reaction_time"`
	ResponseSpeed      estimate.Estimate `json:"response_speed"`
	LapseRate          estimate.Estimate `json:"lapse_rate"`

	// The measures of the five-choice task. Accuracy is hits / (hits + incorrect), and exists only in a task that has both.
	Incorrect int               `json:"incorrect"`
	Accuracy  estimate.Estimate `json:"accuracy"`

	// The no-go stimuli and sham signals whose window opened before any response, and the responses to them.
	NoGoTrials    int `json:"no_go_trials"`
	NoGoResponses int `json:"no_go_responses"`

	// Cut counts the trials whose record stops in noise. They are among the Trials, and in no other count.
	Cut int `json:"cut"`
}

// Describe returns the statistics of some trials, in the order they were run, in which a response counted for so many seconds
// after the onset.
func Describe(trials []Trial, signal float64) Description {
	return Select(trials, Window{Close: time.Duration(signal * float64(time.Second))}).Describe()
}

// Describe returns the statistics of the selected trials.
func (s Selection) Describe() Description {
	// measures lists what a trial adds to each ratio.
	const hits, misses, falseAlarms, inNoise, inSignal, lapses, speeds, accuracy, ratios = 0, 1, 2, 3, 4, 5, 6, 7, 8
	measures := func(t *Trial) [ratios]ratio {
		return [...]ratio{
			hits: oneTrial(t.Outcome == vigilance.Hit), misses: oneTrial(t.Outcome == vigilance.Miss), falseAlarms: oneTrial(t.Outcome == vigilance.FalseAlarm),
			inNoise: s.window.inNoise(t).ratio(), inSignal: s.window.inSignal(t).ratio(),
			lapses: s.window.lapseOf(t), speeds: s.window.speedOf(t), accuracy: s.window.accuracyOf(t),
		}
	}
	var totals [ratios]ratio
	var noGo ratio
	cut := 0.0
	for _, t := range s.All {
		if responded, counts := s.window.noGoAnswer(t); counts {
			noGo.add(oneTrial(responded))
		}
		cut += indicator(t.Outcome == vigilance.Cut)
		for k, m := range measures(t) {
			totals[k].add(m)
		}
	}
	var errors [ratios]estimate.Series
	for k := range errors {
		errors[k] = *estimate.NewSeries(s.Len())
	}
	for i, t := range s.All {
		for k, m := range measures(t) {
			errors[k].Add(i, totals[k].contribution(m))
		}
	}
	share := func(k int) estimate.Estimate { return errors[k].Proportion(totals[k].value(), totals[k].of) }
	rate := func(k int) estimate.Estimate { return errors[k].Rate(int(totals[k].sum), totals[k].of) }
	mean := func(k int) estimate.Estimate {
		if totals[k].of < 2 {
			return estimate.Estimate{Mean: totals[k].value(), Low: math.NaN(), High: math.NaN()}
		}
		return errors[k].Mean(totals[k].value())
	}
	signals := s.detection(s.baseline(), anyStrength)
	d := Description{
		Trials: s.Len(), Hits: signals.Hits, Incorrect: signals.Incorrect, Misses: signals.Misses, FalseAlarms: int(totals[falseAlarms].sum),
		NoGoTrials: int(noGo.of), NoGoResponses: int(noGo.sum), Cut: int(cut),
		HitRate: share(hits), MissRate: share(misses), FalseAlarmRate: share(falseAlarms), Accuracy: estimate.None(),
		ReactionTime: signals.ReactionTime, MedianReactionTime: s.medianReactionTime(), ResponseSpeed: mean(speeds), LapseRate: share(lapses),
		NoiseHazard: rate(inNoise), SignalHazard: rate(inSignal),
		DetectionChance: signals.DetectionChance, FalseAlarmChance: signals.FalseAlarmChance, DPrime: signals.DPrime, ComparedSignals: signals.ComparedSignals,
	}
	d.CorrectRejections = d.Trials - signals.size() - d.FalseAlarms - d.Cut
	if s.choices {
		d.Accuracy = share(accuracy)
	}
	return d
}

// accuracyOf returns what a trial adds to the share of answers that were right.
func (window) accuracyOf(t *Trial) ratio {
	if !t.Answered() {
		return ratio{}
	}
	return oneTrial(t.Outcome == vigilance.Hit)
}

// A ratio is a sum for so many trials or seconds, such as of hits or of responses.
type ratio struct{ sum, of float64 }

func (r *ratio) add(part ratio) { r.sum, r.of = r.sum+part.sum, r.of+part.of }

func (r ratio) value() float64 { return r.sum / r.of }

// contribution returns what one of its parts adds to the ratio's error.
func (r ratio) contribution(part ratio) float64 { return (part.sum - r.value()*part.of) / r.of }

// oneTrial returns what a trial that counts adds to a share.
func oneTrial(success bool) ratio { return ratio{indicator(success), 1} }

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
