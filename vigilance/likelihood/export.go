package likelihood

import (
	"iter"

	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/vigilance/lab"
)

// TrialGroups returns, for each of the model's trials, the number of the group with which it is held out; see [fit.Result.HeldOut].
func (m *Model) TrialGroups() []int {
	groups := make([]int, 0, len(m.trials))
	for term, end := range m.ends {
		for len(groups) < end {
			groups = append(groups, m.Groups[term])
		}
	}
	return groups
}

// Trial returns one of the model's trials as the subject's data have it, in its own condition.
func (f Fitted) Trial(i int) lab.Trial { return f.trials[f.Number(i)] }

// Simulate yields so many data sets, each numbered from 0, in which the fitted model runs the subject's own trials again.
func (f Fitted) Simulate(sets int, seed uint64) iter.Seq2[int, []lab.Trial] {
	return func(yield func(int, []lab.Trial) bool) {
		simulator := f.Model.Simulator(f.Values)
		for set := range sets {
			trials := simulator.Trials(random.New(seed, "simulations of "+f.Subject, set))
			for i := range trials {
				trials[i].Run = f.Trial(i).Run
			}
			if !yield(set, trials) {
				return
			}
		}
	}
}
