// Package planner finds near-optimal policies for vigilance tasks, and bounds the optimum from both sides.
//
// [Solve] grows a finite controller, whose nodes are plans, by point-based backups. A controller can be evaluated exactly,
// so its value is a lower bound that the policy really earns. [Certify] adds an upper bound, from linear programmes over
// the values that any plan could have.
//
// Steps whose rules differ each have their own plans, up to a horizon after which the lower bound counts no reward that is
// timed from the trial's start. For return per second, time is charged at the controller's own rate, which is updated each
// round (Dinkelbach 1967).
package planner

import (
	"context"
	"math"

	"github.com/heed-models/heed/vigilance"
)

// usualRounds ends the search of a small task, which would take many more to use up its work.
const defaultRounds = 100

// Solve returns a near-optimal policy for the model. It stops on a count of work, which takes tens of milliseconds for the
// paper's task, and takes no seed: a task always gets the same policy. It is [Certify] with no upper bound.
func Solve(ctx context.Context, m *vigilance.Model) (*Policy, error) {
	c, err := Certify(ctx, m, Settings{})
	return c.Policy, err
}

// observations returns the number of branches that all levels have together.
func (p *problem) observations() int {
	count := 0
	for _, likelihoods := range p.evidence {
		count += len(likelihoods)
	}
	return count
}

// defaultWork returns the work that Solve spends. Tasks larger than the paper's get more, to make their policies as good.
func (s *search) defaultWork() int {
	const paperStates, paperObservations, paperWork = 26, 3, 2e7
	size := max(1, float64(s.states)/paperStates) * max(1, float64(s.observations())/paperObservations) * math.Cbrt(float64(s.stages))
	return int(min(paperWork*size, defaultWorkLimit))
}

// run searches until the total work or the number of rounds reaches its limit. Progress is told the share of the work done.
func (s *search) run(ctx context.Context, work, rounds int, progress func(share float64)) error {
	const leastRounds = 8
	for s.rounds < rounds && (s.work < work || s.rounds < leastRounds && s.work < defaultWorkLimit) {
		if err := s.round(ctx); err != nil {
			return err
		}
		progress(min(float64(s.work)/float64(work), float64(s.rounds)/leastRounds))
	}
	return nil
}
