package planner

import (
	"testing"
	"time"

	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/vigilance"
)

func TestConductIsThatOfSimulatedTrials(t *testing.T) {
	task := vigilance.DefaultTask()
	task.Signal, task.Schedule.Mean, task.Reward, task.FalseAlarmCost = 1200*time.Millisecond, 2*time.Second, 150, 30
	m := testassert.Must(vigilance.NewModel(task))
	agent := testassert.Must(NewAgent(t.Context(), m, 0.5, Tolerance))
	var steps, looks, responses, beliefs float64
	for trial := range vigilance.Simulate(m, agent.Policy(), 4000, 1) {
		steps, looks = steps+float64(len(trial.Steps)), looks+float64(trial.Looks())
		if trial.Responded() {
			responses, beliefs = responses+1, beliefs+trial.Steps[len(trial.Steps)-1].SignalBelief
		}
	}
	if looks < steps/10 || looks > steps*9/10 {
		t.Fatalf("the agent attends in %g of %g steps, which would test little", looks, steps)
	}
	got := agent.Conduct(300, Tolerance)
	testassert.Near(t, "share of steps attended", got.Attending, looks/steps, 0.01)
	testassert.Near(t, "belief at a response", got.ResponseBelief, beliefs/responses, 0.005)
}
