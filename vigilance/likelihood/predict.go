package likelihood

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/vigilance"
)

// A Prediction sets a statistic of the data beside its spread over data sets that the fitted models simulate.
type Prediction struct {
	Subject   int    // index among the subjects, or AllSubjects
	Condition string // one of the [Fitted.Levels], or AllConditions
	Statistic string
	X         float64 // the place on a curve; NaN for a single number

	Observed  float64
	Predicted estimate.Estimate // the mean, and the band that holds 95% of the data sets
}

// AllSubjects marks a prediction for the subjects' trials taken together.
const AllSubjects = -1

// AllConditions marks the percentiles of a subject's reaction times over its several conditions together.
const AllConditions = "(all)"

// The curves among the statistics, which are predicted for all subjects together. The single numbers are hit_rate,
// false_alarm_rate, miss_rate and reaction_time. An incorrect response counts as a hit, as it does in the likelihood.
// Each subject also gets percentiles: reaction_time_p10, reaction_time_p50 and reaction_time_p90.
const (
	RespondedInNoise  = "responded_in_noise"  // chance of a response by X seconds of noise (Kaplan-Meier)
	RespondedInSignal = "responded_in_signal" // the same by X seconds into a signal
	StillSilent       = "still_silent"        // chance of no response, X trials after one with none
)

// Simulations is the number of data sets behind a prediction.
const Simulations = 200

// Predict checks fitted models against their data. The curves take times at the ends of steps, in the data as in the simulations.
// The models must share their step and signal.
func Predict(ctx context.Context, subjects []Fitted, seed uint64) ([]Prediction, error) {
	simulators := make([]*Simulator, len(subjects))
	for i, s := range subjects {
		simulators[i] = s.Model.Simulator(s.Values)
		simulators[i].afterReal = s.CheckedOneTrialAhead()
	}
	horizon := noiseHorizon(subjects)
	predictions := measure(subjects, horizon, func(i int) iter.Seq2[int, cell] { return subjects[i].Model.observed }, (*Model).observedTime)
	bands, err := fit.Predict(ctx, Simulations, func(set int) []float64 {
		simulated := measure(subjects, horizon, func(i int) iter.Seq2[int, cell] {
			return simulators[i].cells(random.New(seed, "predictions for "+subjects[i].Subject, set))
		}, (*Model).simulatedTime)
		statistics := make([]float64, len(simulated))
		for i, p := range simulated {
			statistics[i] = p.Observed
		}
		return statistics
	})
	if err != nil {
		return nil, err
	}
	for i, band := range bands {
		predictions[i].Predicted = band
	}
	return predictions, nil
}

// CheckedOneTrialAhead reports whether [Predict] simulates each trial given the real ones before it. A covariate, or a schedule
// that repeats missed trials, tells of the real subject's hidden state, and a simulation that ran free would lose that link.
func (f Fitted) CheckedOneTrialAhead() bool { return f.HasCovariates() || f.Model.repeatsMisses }

// missesAreRepeated reports whether a signal has the onset or the strength of the last far more often after a miss than after a hit.
func (m *Model) missesAreRepeated() bool {
	var afterHit, afterMiss estimate.Sample
	var last cell
	for i, c := range m.observed {
		same := 0.0
		if c.onset == last.onset {
			same++
		}
		if c.strength == last.strength {
			same++
		}
		switch {
		case m.records[i].first || c.onset == 0 || last.onset == 0:
		case last.responded:
			afterHit.Add(same)
		default:
			afterMiss.Add(same)
		}
		last = c
	}
	const farMore = 0.25
	return afterMiss.Estimate().Low-afterHit.Estimate().High > farMore
}

func (m *Model) observed(yield func(int, cell) bool) {
	for i, r := range m.records {
		if !yield(i, m.cells[r.condition][r.cell]) {
			return
		}
	}
}

// observedTime and simulatedTime return the reaction time of a hit, given its trial's number and its cell.
func (m *Model) observedTime(trial int, _ cell) float64 { return m.trials[trial].ReactionTime() }
func (m *Model) simulatedTime(_ int, c cell) float64 {
	return m.response(c, 0.5) - m.task.Seconds(c.onset)
}

// noiseHorizon returns the steps of noise that one trial in twenty outlasts.
func noiseHorizon(subjects []Fitted) int {
	var steps []int
	for _, s := range subjects {
		for _, c := range s.Model.observed {
			steps = append(steps, c.noiseSteps())
		}
	}
	slices.Sort(steps)
	return steps[len(steps)*19/20]
}

// measure returns every statistic of a data set, as Observed, in an order that depends only on the subjects.
func measure(subjects []Fitted, horizon int, data func(subject int) iter.Seq2[int, cell], reactionTime func(*Model, int, cell) float64) (all []Prediction) {
	pooled, first := map[string]*census{}, subjects[0].Model
	for s, subject := range subjects {
		m, levels := subject.Model, subject.Levels()
		levelOf := make([]int, len(m.Conditions))
		for c, name := range m.Conditions {
			levelOf[c] = slices.Index(levels, subject.Level(name))
		}
		own, shared := make([]*census, len(levels)), make([]*census, len(levels))
		for c, name := range levels {
			own[c] = newCensus(0, m.task.Ages())
			if pooled[name] == nil {
				pooled[name] = newCensus(horizon, m.task.Ages())
			}
			shared[c] = pooled[name]
		}
		times := make([][]float64, len(levels))
		var silences uint64 // a bit for each earlier trial of the session, the latest lowest
		for i, c := range data(s) {
			level := levelOf[m.records[i].condition]
			if m.records[i].first {
				silences = 0
			}
			own[level].add(c, 0)
			shared[level].add(c, silences)
			if c.outcome() == vigilance.Hit {
				seconds := reactionTime(m, i, c)
				own[level].seconds, shared[level].seconds = own[level].seconds+seconds, shared[level].seconds+seconds
				times[level] = append(times[level], seconds)
			}
			silences <<= 1
			if r := m.records[i]; subject.CheckedOneTrialAhead() {
				c = m.cells[r.condition][r.cell]
			}
			if !c.responded {
				silences |= 1
			}
		}
		for c, name := range levels {
			label := Prediction{Subject: s, Condition: name}
			all = appendPercentiles(own[c].appendNumbers(all, label), label, times[c])
		}
		if len(levels) > 1 {
			all = appendPercentiles(all, Prediction{Subject: s, Condition: AllConditions}, slices.Concat(times...))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(pooled)) {
		label := Prediction{Subject: AllSubjects, Condition: name}
		all = pooled[name].appendCurves(pooled[name].appendNumbers(all, label), label, first.step)
	}
	return all
}

const maxLag = 20

// A census counts the trials of one condition.
type census struct {
	trials, hits, misses, falseAlarms float64
	seconds                           float64 // the sum of the reaction times

	ages                  []float64 // hits by age, from 1
	noiseEnds, noiseCalls []float64 // trials whose noise ended at each step, and false alarms among them; the last is for later steps
	afterSilence, silent  [maxLag]float64
}

func newCensus(horizon, ages int) *census {
	return &census{ages: make([]float64, ages), noiseEnds: make([]float64, horizon+1), noiseCalls: make([]float64, horizon+1)}
}

func (n *census) add(c cell, silences uint64) {
	end := min(c.noiseSteps(), len(n.noiseEnds)) - 1
	n.trials++
	n.noiseEnds[end]++
	switch c.outcome() {
	case vigilance.Hit:
		n.hits++
		n.ages[c.end-c.onset-1]++
	case vigilance.Miss:
		n.misses++
	case vigilance.FalseAlarm:
		n.falseAlarms++
		n.noiseCalls[end]++
	}
	for silences &= 1<<maxLag - 1; silences != 0; silences &= silences - 1 {
		lag := bits.TrailingZeros64(silences)
		n.afterSilence[lag]++
		if !c.responded {
			n.silent[lag]++
		}
	}
}

func (p Prediction) with(statistic string, x, observed float64) Prediction {
	p.Statistic, p.X, p.Observed = statistic, x, observed
	return p
}

func (n *census) appendNumbers(all []Prediction, label Prediction) []Prediction {
	none := math.NaN()
	return append(all,
		label.with("hit_rate", none, n.hits/n.trials), label.with("false_alarm_rate", none, n.falseAlarms/n.trials),
		label.with("miss_rate", none, n.misses/n.trials), label.with("reaction_time", none, n.seconds/n.hits),
	)
}

// appendPercentiles appends those of some reaction times, which it sorts.
func appendPercentiles(all []Prediction, label Prediction, times []float64) []Prediction {
	slices.Sort(times)
	for _, percent := range []int{10, 50, 90} {
		seconds := math.NaN()
		if len(times) > 0 {
			seconds = stat.Quantile(float64(percent)/100, stat.Empirical, times, nil)
		}
		all = append(all, label.with(fmt.Sprint("reaction_time_p", percent), math.NaN(), seconds))
	}
	return all
}

func (n *census) appendCurves(all []Prediction, label Prediction, step float64) []Prediction {
	atRisk, quiet, hits := n.trials, 1.0, 0.0
	for i, ends := range n.noiseEnds[:len(n.noiseEnds)-1] {
		quiet *= 1 - n.noiseCalls[i]/atRisk
		all, atRisk = append(all, label.with(RespondedInNoise, float64(i+1)*step, 1-quiet)), atRisk-ends
	}
	for k, now := range n.ages {
		hits += now
		all = append(all, label.with(RespondedInSignal, float64(k+1)*step, hits/(n.hits+n.misses)))
	}
	for lag, silent := range n.silent {
		all = append(all, label.with(StillSilent, float64(lag+1), silent/n.afterSilence[lag]))
	}
	return all
}
