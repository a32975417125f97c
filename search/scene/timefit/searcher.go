package timefit

import (
	"context"
	"math/rand/v2"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene"
)

var (
	sensitivity = fit.Parameter{Name: "sensitivity", Value: 1, Scale: fit.Log, Bounds: fit.Range{Low: 0.1, High: 10}, Typical: fit.Range{Low: 0.3, High: 3}}.
			Described("sensitivity", "times the starting searcher’s", "How well one fixation tells the target from a distractor.")
	falsePositiveCost = fit.Parameter{Name: "false_positive_cost", Scale: fit.Log, Bounds: fit.Range{Low: 5, High: 1e5}, Typical: fit.Range{Low: 20, High: 2e4}}.
				Described("cost of a false alarm", "first fixations", "The higher it is, the surer the subject must be to answer “present”.")
	falseNegativeCost = fit.Parameter{Name: "false_negative_cost", Scale: fit.Log, Bounds: fit.Range{Low: 5, High: 1e4}, Typical: fit.Range{Low: 15, High: 3000}}.
				Described("cost of a miss", "first fixations", "The higher it is, the longer the subject searches before answering “absent”.")
	fixationTime = fit.Parameter{Name: "fixation_time", Scale: fit.Log, Bounds: fit.Range{Low: 0.02, High: 2}, Typical: fit.Range{Low: 0.08, High: 0.5}}.
			Described("time per fixation", "s", "The mean length of a fixation and its saccade.")
	// Beyond this spread, the density of one fixation rises so steeply from 0 that it could fasten on the fastest trial.
	fixationSpread = fit.Parameter{Name: "fixation_spread", Scale: fit.Log, Bounds: fit.Range{Low: 0.05, High: 0.7}, Typical: fit.Range{Low: 0.15, High: 0.7}}.
			Described("spread of fixations", "share of the mean", "The standard deviation of a fixation’s length.")
)

// parametersOf returns the searcher's, each with its value there.
func parametersOf(s *scene.Searcher) []fit.Parameter {
	list := append(timing(fixationTime, fixationSpread), sensitivity, falsePositiveCost, falseNegativeCost)
	t := s.Timing
	for i, value := range []float64{t.NonDecision, t.AbsentDelay, t.Fixation, t.Spread, t.Pace, t.Slips, 1, s.Costs.FalsePositive / s.Costs.Time, s.Costs.FalseNegative / s.Costs.Time} {
		list[i].Value = min(max(value, list[i].Bounds.Low), list[i].Bounds.High)
	}
	return list
}

// withValues is the reverse of [parametersOf].
func withValues(s scene.Searcher, own []float64) *scene.Searcher {
	rest := own[timingParameters:]
	s.Timing = scene.Timing{NonDecision: own[nonDecision], AbsentDelay: own[absentDelay], Fixation: own[stageTime], Spread: own[stageSpread], Pace: own[pace], Slips: own[slips]}
	s.Sight.Features, s.Sight.Shape = rest[0]*s.Sight.Features, rest[0]*s.Sight.Shape
	s.Costs = search.Costs{FalsePositive: rest[1], FalseNegative: rest[2], Time: 1}
	return &s
}

// samples has one for each stimulus of some trials.
type samples map[Stimulus]*sample

// fill shows the searcher the displays that the subjects' trials need, and no other.
func (all samples) fill(ctx context.Context, s *scene.Searcher, retina scene.Retina, displays catalogue, subjects []Subject, settings Settings) ([]input.Message, error) {
	// Each stimulus adds the luck of its sample to the log-likelihood, so each of a few gets many more searches than it has trials.
	const fewest, perTrial, shared = 300, 4, 40_000
	needed, numbers := *displays.Dataset, map[int]int{}
	needed.Scenes = nil
	for _, subject := range subjects {
		trials := map[Stimulus]int{}
		for _, t := range subject.Data {
			trials[t.Stimulus]++
			if all[t.Stimulus] == nil {
				all[t.Stimulus] = &sample{searcher: s, searches: fewest, seed: settings.Seed}
				for _, i := range displays.scenes(t.Stimulus) {
					if _, known := numbers[i]; !known {
						numbers[i], needed.Scenes = len(needed.Scenes), append(needed.Scenes, displays.Scenes[i])
					}
				}
			}
		}
		for stimulus, count := range trials {
			all[stimulus].searches = max(all[stimulus].searches, perTrial*count, shared/len(trials))
		}
	}
	views, err := s.Views(ctx, retina, &needed, settings.Looking)
	if err != nil {
		return nil, err
	}
	mistaken := make([]bool, len(views))
	for i, v := range views {
		mistaken[i] = v.Mistakes(&needed.Scenes[i])
	}
	for stimulus, own := range all {
		for _, i := range displays.scenes(stimulus) {
			own.scenes = append(own.scenes, shown{displays.Scenes[i].Name, views[numbers[i]], scene.Start(&displays.Scenes[i], nil, 0)})
		}
	}
	return scene.Warnings(needed.Scenes, mistaken), nil
}

// family returns the searcher as a model. It is played by the searcher itself, and not from the samples.
func (all samples) family(s *scene.Searcher, constraints fit.Constraints) family {
	return family{
		name: "heed", about: "The searcher: it gathers evidence from the display, fixation by fixation, until an answer is worth its risk.",
		own: parametersOf(s), constraints: constraints, condition: func(t Trial) string { return t.Label },
		density: staged(func(rest []float64, stimulus Stimulus) ending { return all[stimulus].ending(rest) }),
		player: func(own []float64) func(Stimulus, *rand.Rand) (float64, bool) {
			subject := withValues(*s, own)
			return func(stimulus Stimulus, rng *rand.Rand) (float64, bool) {
				d := all[stimulus].scenes[rng.IntN(len(all[stimulus].scenes))]
				one := subject.Observer(d.view).Search(scene.DefaultTask(), d.start, rng)
				return one.Time, one.Correct(stimulus.Present)
			}
		},
	}
}
