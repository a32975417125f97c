package likelihood

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/lab"
)

// experiment returns the task in which a subject ran some trials: the design's, with what the trials show of the rest. It
// also returns the strengths that the trials tell apart, in the table's units and in the task's order; there is at least one.
func (d Design) experiment(trials []lab.Trial) (*vigilance.Model, []float64, error) {
	task := d.Task
	if err := checkTrials(trials, task); err != nil {
		return nil, nil, err
	}
	if !d.ScheduleStated {
		task.Schedule = lab.EstimateSchedule(trials, task.Step)
		if mean, stated := d.Values["mean_onset"]; stated {
			// A stated mean implies an exponential, though the trials may show it cut short. Few trials may look uniform.
			if s := &task.Schedule; s.Kind == vigilance.Uniform {
				s.Kind = vigilance.Truncated
			} else if s.Kind == vigilance.Listed {
				*s = vigilance.Schedule{Kind: vigilance.Exponential}
			}
			task.Schedule.Mean = max(time.Duration(mean*float64(time.Second)), task.Step)
		}
	}
	counts, signals := map[float64]float64{}, 0.0
	for _, t := range trials {
		if t.Signalled() {
			counts[t.Strength]++
			signals++
		}
	}
	strengths := slices.Sorted(maps.Keys(counts))
	unstated := func(s float64) bool { return !slices.Contains(task.Strengths, s) }
	switch {
	case len(task.Strengths) > 0 && len(strengths) == 1 && strengths[0] == 0: // the table does not record them
	case len(task.Strengths) > 0 && slices.ContainsFunc(strengths, unstated):
		return nil, nil, input.Errorf("the trials have the strengths %v, and %v has %v; give the table's values, or leave the setting out",
			strengths, input.Field("Task.Strengths"), task.Strengths)
	case len(task.Strengths) > 0:
		strengths = task.Strengths
	case len(strengths) > vigilance.MaxStrengths:
		return nil, nil, input.Errorf("the trials have %d strengths, and a fit takes at most %d; round them in the table, so that close ones are pooled",
			len(strengths), vigilance.MaxStrengths)
	case len(strengths) > 1:
		weakest, span := strengths[0], strengths[len(strengths)-1]-strengths[0]
		for _, s := range strengths {
			task.Strengths, task.StrengthProbabilities = append(task.Strengths, (s-weakest)/span), append(task.StrengthProbabilities, counts[s]/signals)
		}
	}
	model, err := vigilance.NewModel(task)
	return model, strengths, err
}

// strengthsUnder returns a task's strengths under a model's values. With [WeakestStrength], the task's run from 0 to 1 and
// say only how far each is from the weakest to the strongest.
func strengthsUnder(strengths []float64, v fit.Row) []float64 {
	weakest, estimated := v.Lookup(weakestStrength)
	if !estimated {
		return strengths
	}
	weakest = min(weakest, 1-1e-6) // a task's strengths must differ
	under := make([]float64, len(strengths))
	for k, place := range strengths {
		under[k] = weakest + place*(1-weakest)
	}
	return under
}

func checkTrials(trials []lab.Trial, task vigilance.Task) error {
	for i, t := range trials {
		if t.Run == nil || !(t.Noise >= 0) || t.Answered() && math.IsNaN(t.Response) {
			return input.Errorf("trial %d needs a Run, a Noise of 0 or more and, on a hit, a Response", i+1)
		}
		if t.NoWait {
			return input.Errorf("%s has no wait for the signal, and the models explain responses by that wait; name its column with %v, or only describe these trials",
				t.File, input.Field("Format.Columns").To("onset=NAME"))
		}
		if t.Noise/task.Step.Seconds() > vigilance.MaxOnsetSteps {
			return input.Place{File: t.File, Row: t.Row}.Errorf("%g s of noise is more than %d steps of %v; lengthen %v",
				t.Noise, vigilance.MaxOnsetSteps, task.Step, input.Field("Task.Step"))
		}
	}
	if !slices.ContainsFunc(trials, lab.Trial.Signalled) {
		return input.Errorf("none of the %d trials lasted until a signal, so there is nothing to fit", len(trials))
	}
	return nil
}
