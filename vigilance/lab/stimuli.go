package lab

import (
	"math"

	"github.com/heed-models/heed/vigilance"
)

// A division is a subject's trials in parts, each of which has one value of every column.
type division struct {
	trials  []Trial
	parts   []Trial
	trialOf []int      // each part's
	extras  [][]string // each part's cells under [Run.Columns]
}

// wholeTrials gives each trial the cells of its first stimulus. Those of a later one would depend on how long the subject waited.
func wholeTrials(trials []Trial) division {
	d := division{trials, trials, make([]int, len(trials)), make([][]string, len(trials))}
	for i, t := range trials {
		d.trialOf[i], d.extras[i] = i, t.Extra()
		if stimuli := t.Stimuli(); stimuli != nil {
			d.extras[i] = stimuli[0].Extra
		}
	}
	return d
}

// byStimulus cuts each trial at the onsets of its stimuli, as survival analysis does for a covariate that changes with time.
// A part that the subject sat out is a correct rejection, and the last part ends as the trial did.
func (d division) byStimulus() division {
	if len(d.trials) == 0 || d.trials[0].Stimuli() == nil {
		return d
	}
	cut := division{trials: d.trials}
	for i, rest := range d.trials {
		stimuli := rest.Stimuli()
		for k, stimulus := range stimuli {
			part := rest
			if k+1 < len(stimuli) {
				rest.From = min(stimuli[k+1].Onset, rest.Noise)
				part = Trial{Run: part.Run, Outcome: vigilance.CorrectRejection, From: part.From, Noise: rest.From, Response: math.NaN()}
			}
			cut.parts, cut.trialOf, cut.extras = append(cut.parts, part), append(cut.trialOf, i), append(cut.extras, stimulus.Extra)
		}
	}
	return cut
}
