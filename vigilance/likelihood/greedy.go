package likelihood

import (
	"cmp"
	"slices"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/vigilance"
)

// A greedy subject, who always takes the best action, has one policy over a whole region of parameters, and that policy turns
// on ties finer than the planner's precision. Its likelihood is a field of spikes, whose highest says little. So its data only
// bound the parameters: to those at which a slightly noisy agent fits as well as can be told from sixty trials.
//
// Such an agent imitates it best by shrinking the noise against the payments. So a temperature that is tied to the reward
// pulls the payments down, and one that is tied to the cost of attention pulls them up. The range spans both.
const (
	informativeTrials = 60
	// Temperatures, as shares of the pay for a typical hit.
	leastResolved, greedyBelow, slightlyNoisy = 0.001, 0.002, 0.007
	// A slight noise, as a share of the attention cost.
	slightlyNoisyInCosts = 0.02
	// The temperature, as a share of the attention cost or else of 1, below which an optimum may be a spike whatever the pay.
	leastMeasured = 0.1
)

// typicalPay returns the pay for a hit in the middle of the response window, in a trial of about two windows' length.
func typicalPay(task *vigilance.Model, reward float64) float64 {
	t := task.Task()
	switch t.Timing {
	case vigilance.FromOnset:
		return reward / (float64(task.EarlyAges()+task.Ages()+1) / 2)
	case vigilance.FromTrial:
		return reward / float64(2*task.Ages())
	}
	return reward
}

// A temperatureRule returns the temperature of an agent in one condition.
type temperatureRule func(values fit.Values, condition int) float64

// ownTemperature returns the rule that gives an agent the temperature among its values. One too low for the planner's precision
// counts as the lowest that is not, which keeps the search out of the spikes. Conditions that share a temperature share that
// limit too, or a huge reward in one would buy it a temperature of its own.
func (m *Model) ownTemperature() temperatureRule {
	temperature, reward, leastPerReward := m.Index("temperature"), m.Index("reward"), leastResolved*typicalPay(m.task, 1)
	return func(values fit.Values, c int) float64 {
		resolved, sharing := values[c][temperature], values
		if m.Parameters[temperature].ByCondition {
			sharing = values[c : c+1]
		}
		for _, row := range sharing {
			resolved = max(resolved, leastPerReward*row[reward])
		}
		return resolved
	}
}

// resolved returns a copy of the values in which an agent has the temperature that its rule gives it. It reuses memory.
func (m *Model) resolved(values, memory fit.Values) fit.Values {
	if memory == nil {
		memory = m.Start()
	}
	for c, row := range values {
		copy(memory[c], row)
		if m.temperature != nil {
			memory[c][m.Index("temperature")] = m.temperature(values, c)
		}
	}
	return memory
}

// greedy reports whether the temperature is too low to be measured in any condition, or has been raised in one.
func (m *Model) greedy(values fit.Values) bool {
	const nearly = 1.1
	temperature, reward, measured := m.Index("temperature"), m.Index("reward"), false
	for _, row := range values {
		pay, unit := typicalPay(m.task, row[reward]), cmp.Or(orZeroIn(m.Row(row), "attention_cost"), 1)
		if row[temperature] < nearly*leastResolved*pay {
			return true
		}
		measured = measured || row[temperature] >= max(leastMeasured*unit, greedyBelow*pay)
	}
	return !measured
}

// boundIfGreedy is an agent's [fit.Model.Bounding].
func (m *Model) boundIfGreedy(best fit.Values) []fit.Model {
	if !m.greedy(best) {
		return nil
	}
	reward, cost := m.Index("reward"), m.Index("attention_cost")
	ties := []temperatureRule{func(v fit.Values, c int) float64 { return slightlyNoisy * typicalPay(m.task, v[c][reward]) }}
	if cost >= 0 && best[0][cost] > 0 {
		ties = append(ties, func(v fit.Values, c int) float64 { return slightlyNoisyInCosts * v[c][cost] })
	}
	var models []fit.Model
	for _, tie := range ties {
		noisy := *m
		noisy.Parameters = slices.Clone(m.Parameters)
		noisy.Parameters[m.Index("temperature")].Fixed = true
		noisy.New, noisy.Bounding, noisy.Dispersion = noisy.newLikelihood, nil, float64(len(m.trials))/informativeTrials
		noisy.useSurrogate(m.solver.rule, tie)
		models = append(models, noisy.Model)
	}
	return models
}
