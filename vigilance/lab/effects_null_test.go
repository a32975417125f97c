package lab

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/calibration"
	"github.com/heed-models/heed/vigilance"
)

// newSubject returns a subject with no trials yet, and a function that adds a row of cells and returns a trial for it.
func newSubject(name string, columns ...string) (s Subject, addRow func(cells ...any) Trial) {
	run := &Run{extra: &extraCells{names: columns}}
	return Subject{Name: name}, func(cells ...any) Trial {
		row := len(run.extra.lines)
		run.extra.lines = append(run.extra.lines, row)
		for _, cell := range cells {
			run.extra.cells = append(run.extra.cells, fmt.Sprint(cell))
		}
		return Trial{Run: run, Row: row, Response: math.NaN()}
	}
}

func hitAfter(t Trial, seconds float64) Trial {
	t.Outcome, t.Noise, t.Response = vigilance.Hit, 1, 1+seconds
	return t
}

// cagedCohort has two diets, each given to four cages of two to four mice. Cages differ more than the mice within them.
func cagedCohort(rng *rand.Rand) (subjects []Subject) {
	for cage := range 8 {
		ofCage := 0.08 * rng.NormFloat64()
		for range 2 + rng.IntN(3) {
			s, addRow := newSubject(fmt.Sprint(len(subjects)), "cage", "diet")
			own := 0.6 + ofCage + 0.04*rng.NormFloat64()
			for range 20 {
				s.Trials = append(s.Trials, hitAfter(addRow(cage, "ab"[cage%2:][:1]), own+0.1*rng.NormFloat64()))
			}
			subjects = append(subjects, s)
		}
	}
	return subjects
}

// pupilledCohort has subjects who are slower if their pupils are larger on average, and whose own pupil does nothing.
func pupilledCohort(rng *rand.Rand) (subjects []Subject) {
	for i := range 12 {
		s, addRow := newSubject(fmt.Sprint(i), "pupil")
		mean := 4 + rng.NormFloat64()
		own := 0.1*mean + 0.02*rng.NormFloat64()
		for range 30 + 5*i {
			s.Trials = append(s.Trials, hitAfter(addRow(math.Round(100*mean+15*rng.NormFloat64())/100), own+0.1*rng.ExpFloat64()))
		}
		subjects = append(subjects, s)
	}
	return subjects
}

// driftingCohort hears up to five sounds of noise, a second apart, before each signal. The pupil widens from sound to sound, and
// does nothing.
func driftingCohort(rng *rand.Rand) (subjects []Subject) {
	for i := range 8 {
		s, addRow := newSubject(fmt.Sprint(i), "pupil")
		hazard := 0.2 * math.Exp(0.3*rng.NormFloat64())
		for range 60 {
			var t Trial
			signal, lick, pupil := float64(rng.IntN(6)), rng.ExpFloat64()/hazard, rng.NormFloat64()
			for onset := 0.0; onset <= min(signal, lick); onset++ {
				earlier := int32(-1)
				if onset > 0 {
					earlier = int32(t.Row)
				}
				t = addRow(math.Round(100*pupil) / 100)
				t.extra.onsets, t.extra.earlier = append(t.extra.onsets, onset), append(t.extra.earlier, earlier)
				pupil += 0.5 + 0.5*rng.NormFloat64()
			}
			t.Outcome, t.Noise = vigilance.Miss, signal
			if lick < signal {
				t.Outcome, t.Noise, t.Response = vigilance.FalseAlarm, lick, lick
			}
			s.Trials = append(s.Trials, t)
		}
		subjects = append(subjects, s)
	}
	return subjects
}

func TestCalibrationOfNullCohorts(t *testing.T) {
	for name, c := range map[string]struct {
		cohort        func(*rand.Rand) []Subject
		formula, term string
	}{
		"treatment by cage":      {cagedCohort, "reaction_time ~ diet + (1|cage)", "reaction_time diet[b]"},
		"means between subjects": {pupilledCohort, "reaction_time ~ pupil", "reaction_time pupil"},
		"drift within trials":    {driftingCohort, "noise_hazard ~ pupil", "noise_hazard pupil"},
	} {
		t.Run(name, func(t *testing.T) {
			calibration.Null(t, func(rng *rand.Rand) (estimate.Estimate, error) {
				intervals, err := effectsOf(t.Context(), c.cohort(rng), c.formula)
				return intervals[c.term], err
			})
		})
	}
}
