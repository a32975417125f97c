package lab

import (
	"math"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/vigilance"
)

// CheckSchedule returns an error if signals came far more or less often than a task's schedule says. It sets the number
// of signals against the schedule's hazard summed over the noise that was heard, so trials cut short by a false alarm do
// no harm. A stated mean may or may not allow for catch trials, and either reading is accepted.
func (s Subject) CheckSchedule(task vigilance.Task) error {
	// Data must be off by this factor and by this many standard errors: a truncated exponential is near enough.
	const factor, errors = 1.5, 4
	if len(s.Trials) > 0 && !s.Trials[0].waited() {
		return nil
	}
	model, err := vigilance.NewModel(task)
	if err != nil {
		return err
	}
	var signals, expected, inCatchTrials float64
	cumulative := []float64{0}
	for _, t := range s.Trials {
		steps := Steps(t.Noise, task.Step.Seconds())
		for len(cumulative) <= steps {
			cumulative = append(cumulative, cumulative[len(cumulative)-1]+model.Transition(len(cumulative)).Onset)
		}
		unseen := cumulative[min(int(t.From/task.Step.Seconds()), steps-1)]
		switch {
		case t.Signalled():
			signals, expected = signals+1, expected+cumulative[steps]-unseen
		case t.Responded() && !t.NoGo:
			expected += cumulative[steps-1] - unseen
		default:
			inCatchTrials += cumulative[steps-1] - unseen
		}
	}
	most := expected + inCatchTrials
	tooFew := signals < expected/factor && signals < expected-errors*math.Sqrt(expected)
	tooMany := signals > most*factor && signals > most+errors*math.Sqrt(most)
	if !tooFew && !tooMany {
		return nil
	}
	who, mean := "the table", MeanOnset(s.Trials)
	if s.Name != "" {
		who = "subject " + s.Name
	}
	margin := math.Exp(estimate.Z / math.Sqrt(signals))
	return input.Errorf("%s has %.0f signals where the stated schedule gives about %.0f: one for every %.3g s of noise (%.3g to %.3g s); correct %v and the schedule, or leave them out",
		who, signals, expected, mean, mean/margin, mean*margin, input.Field("Schedule.Mean"))
}
