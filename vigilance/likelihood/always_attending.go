package likelihood

import (
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/vigilance"
)

// AlwaysAttending is the [Rule] of the agent with its attention always on, and free.
const AlwaysAttending alwaysAttending = "always_attending"

type alwaysAttending string

func (r alwaysAttending) Name() string { return string(r) }

func (alwaysAttending) About() string {
	return "The same agent with its attention always on, and free."
}

func (alwaysAttending) Account() Account {
	return Account{
		Method: "The softmax agent of Boominathan et al. (2025), always attending at no cost",
		Drawn:  []string{"reward", "p_high"}, Sensitivity: []string{"p_high"},
	}
}

func (alwaysAttending) Parameters() []fit.Parameter {
	cost := agentParameter("false_alarm_cost")
	cost.Fixed = true
	return []fit.Parameter{
		agentParameter("reward"), cost,
		agentParameter("p_high"), agentParameter("temperature"), agentParameter("mean_onset"), WeakestStrength(),
	}
}

func (r alwaysAttending) Decider(task *vigilance.Model) Decider { return exactDecider(r, task) }

func (alwaysAttending) task(t vigilance.Task, v fit.Row) vigilance.Task {
	t.Levels, t.SwitchCost = []vigilance.Level{{Accuracy: v.Get("p_high")}}, 0
	return withPayments(t, v)
}
