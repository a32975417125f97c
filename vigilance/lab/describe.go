package lab

import (
	"sync"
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
	d := Description{Trials: s.Len(), Accuracy: estimate.None()}
	var detecting sync.WaitGroup // which is half of the work
	detecting.Go(func() {
		signals := s.detection(s.baseline(), anyStrength)
		d.Hits, d.Incorrect, d.Misses, d.ReactionTime = signals.Hits, signals.Incorrect, signals.Misses, signals.ReactionTime
		d.DetectionChance, d.FalseAlarmChance, d.DPrime, d.ComparedSignals = signals.DetectionChance, signals.FalseAlarmChance, signals.DPrime, signals.ComparedSignals
	})

	var noise, signal, lapses, noGo ratio
	times := make([]float64, 0, d.Trials)
	for _, t := range s.All {
		noise.add(s.window.inNoise(t).ratio())
		signal.add(s.window.inSignal(t).ratio())
		lapses.add(s.window.lapseOf(t))
		if responded, counts := s.window.noGoAnswer(t); counts {
			noGo.add(oneTrial(responded))
		}
		switch t.Outcome {
		case vigilance.Hit:
			times = append(times, t.Response-t.Noise)
		case vigilance.FalseAlarm:
			d.FalseAlarms++
		case vigilance.CorrectRejection:
			d.CorrectRejections++
		case vigilance.Cut:
			d.Cut++
		}
	}
	d.NoGoTrials, d.NoGoResponses = int(noGo.of), int(noGo.sum)
	d.MedianReactionTime, d.ResponseSpeed = estimate.Median(times), meanSpeed(times)
	detecting.Wait()

	share := func(count int) *tally { return newTally(ratio{float64(count), float64(d.Trials)}, d.Trials) }
	ofHits, ofMisses, ofFalseAlarms := share(d.Hits), share(d.Misses), share(d.FalseAlarms)
	ofNoise, ofSignal, ofLapses := newTally(noise, d.Trials), newTally(signal, d.Trials), newTally(lapses, d.Trials)
	ofAccuracy := newTally(ratio{float64(d.Hits), float64(d.Hits + d.Incorrect)}, d.Trials)
	for i, t := range s.All {
		ofHits.add(i, oneTrial(t.Outcome == vigilance.Hit))
		ofMisses.add(i, oneTrial(t.Outcome == vigilance.Miss))
		ofFalseAlarms.add(i, oneTrial(t.Outcome == vigilance.FalseAlarm))
		ofNoise.add(i, s.window.inNoise(t).ratio())
		ofSignal.add(i, s.window.inSignal(t).ratio())
		ofLapses.add(i, s.window.lapseOf(t))
		if s.choices {
			ofAccuracy.add(i, s.window.accuracyOf(t))
		}
	}
	d.HitRate, d.MissRate, d.FalseAlarmRate, d.LapseRate = ofHits.share(), ofMisses.share(), ofFalseAlarms.share(), ofLapses.share()
	d.NoiseHazard, d.SignalHazard = ofNoise.rate(), ofSignal.rate()
	if s.choices {
		d.Accuracy = ofAccuracy.share()
	}
	return d
}

// A tally finds the interval of a ratio whose total is known, from what each trial added to it.
type tally struct {
	total         ratio
	value, weight float64
	errors        estimate.Series
}

func newTally(total ratio, trials int) *tally {
	return &tally{total, total.value(), 1 / total.of, *estimate.NewSeries(trials)}
}

func (t *tally) add(trial int, part ratio) { t.errors.Add(trial, (part.sum-t.value*part.of)*t.weight) }

func (t *tally) share() estimate.Estimate { return t.errors.Proportion(t.value, t.total.of) }

func (t *tally) rate() estimate.Estimate { return t.errors.Rate(int(t.total.sum), t.total.of) }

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
