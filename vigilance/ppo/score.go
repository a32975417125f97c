package ppo

import (
	"context"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/vigilance"
)

// A Checkpoint is a point of the learning curve.
type Checkpoint struct {
	Steps int               // of training so far
	Value estimate.Estimate // of the trials that ended since the checkpoint before, as [Agent.Evaluate] scores them
}

// Evaluate estimates the task's objective under the agent's sampled policy, from at least the given number of trials: the
// return of a trial, or the reward per second. It takes from each trial the luck of its observations, as the critic judges
// it. Luck averages 0 whatever the critic thinks, so the estimate is unbiased, and a good critic makes it as precise as a
// plain mean of hundreds of times as many trials.
func (a *Agent) Evaluate(ctx context.Context, trials int, seed uint64) (estimate.Estimate, error) {
	r := newRollout(a, chunk, 32, random.New(seed, "ppo evaluation", 0))
	// Each environment owes a fixed number of trials: taking the first ones to end would favour the short.
	s := newScore(r, (trials+chunk-1)/chunk)
	for s.gains.Count() < s.quota*chunk && ctx.Err() == nil {
		r.collect()
		s.add()
	}
	return s.take(), ctx.Err()
}

// A score follows the trials of a rollout, at the task's full costs and with the critic as a control variate.
type score struct {
	rollout *rollout
	quota   int            // the most trials that count from one environment
	totals  []runningTotal // of each environment

	gains   estimate.Sample // of finished trials: the return, less price times the length
	price   float64         // near the reward per second, if that is the objective, so that long and short trials gain alike
	seconds float64
}

// A runningTotal is what one environment has earned.
type runningTotal struct {
	gain, seconds, weight float64 // of the trial in progress
	trials                int
}

func newScore(r *rollout, quota int) *score {
	s := &score{rollout: r, quota: quota, totals: make([]runningTotal, len(r.episodes)), price: r.agent.timePrice}
	for i := range s.totals {
		s.totals[i].weight = 1
	}
	return s
}

// add takes in the stretch last collected.
func (s *score) add() {
	r := s.rollout
	for i := range r.samples {
		step, total := &r.samples[i], &s.totals[i%len(s.totals)]
		noise := -step.next
		if !step.over {
			noise += r.reached(i)
		}
		total.gain += total.weight * (step.pay - step.cost - r.task.Discount*noise)
		total.seconds += step.seconds
		total.weight *= r.task.Discount
		if step.over {
			if total.trials < s.quota {
				s.gains.Add(total.gain - s.price*total.seconds)
				s.seconds += total.seconds
			}
			*total = runningTotal{weight: 1, trials: total.trials + 1}
		}
	}
}

// take returns the objective over the trials that have ended since the last call.
func (s *score) take() estimate.Estimate {
	e := s.gains.Estimate()
	if s.rollout.task.Objective == vigilance.PerSecond {
		e = e.Scale(float64(s.gains.Count()) / s.seconds)
		e = estimate.Estimate{Mean: s.price + e.Mean, Low: s.price + e.Low, High: s.price + e.High}
	}
	s.gains, s.seconds, s.price = estimate.Sample{}, 0, s.rollout.agent.timePrice
	return e
}
