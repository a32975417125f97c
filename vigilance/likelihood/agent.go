package likelihood

import (
	"context"
	"math"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/planner"
)

// An agentRule is a rule whose subject is the planner's agent, with a parameter "temperature".
type agentRule interface {
	Rule
	// task returns the experiment's task with the subject's own accuracies and payments.
	task(t vigilance.Task, v fit.Row) vigilance.Task
}

// A solver finds when the agent of a rule responds, in the first so many steps of a trial.
type solver struct {
	rule      agentRule
	task      vigilance.Task
	steps     int
	tolerance float64 // see [planner.NewAgent]
}

// A solution is a solver's answer for some values.
type solution struct {
	*planner.ResponseTimes
	model *vigilance.Model
}

// model returns the task as the agent sees it.
func (s solver) model(v fit.Row) (*vigilance.Model, error) {
	task := s.rule.task(s.task, v)
	task.Strengths = strengthsUnder(task.Strengths, v)
	return vigilance.NewModel(task)
}

// plan returns the agent, and the task as it sees it.
func (s solver) plan(ctx context.Context, v fit.Row) (*planner.Agent, *vigilance.Model, error) {
	m, err := s.model(v)
	if err != nil {
		return nil, nil, err
	}
	agent, err := planner.NewAgent(ctx, m, v.Get("temperature"), s.tolerance)
	return agent, m, err
}

func (s solver) solve(ctx context.Context, v fit.Row) (solution, error) {
	agent, m, err := s.plan(ctx, v)
	if err != nil {
		return solution{}, err
	}
	return solution{agent.ResponseTimes(s.steps, s.tolerance), m}, nil
}

// exactDecider is an agent's [Decider] at the planner's usual tolerance.
func exactDecider(rule agentRule, task *vigilance.Model) Decider {
	return func(v fit.Row, t *Table) {
		solver{rule, task.Task(), len(t.Noise.Now) + task.Ages(), planner.Tolerance}.decide(v, t)
	}
}

func (s solver) decide(v fit.Row, t *Table) {
	found, err := s.solve(context.Background(), v)
	if err != nil {
		t.fillFromLogOdds(func(int) float64 { return math.NaN() }) // the values make no task, so nothing has a likelihood
		return
	}
	odds := gather(found.LogOdds, found.model, len(t.Noise.Now), t.Signals, len(t.Strengths))
	t.fillFromLogOdds(func(i int) float64 { return float64(odds[i]) })
}

// gather returns the log odds of a response at each entry of a table, course by course, from those for each step and hidden
// state. If the trials tell fewer strengths apart than the model has, they tell none, and the courses are mixtures.
func gather(byState []float64, m *vigilance.Model, noiseSteps int, signals []Signal, strengths int) []float32 {
	odds := make([]float32, 0, noiseSteps+len(signals)*m.Ages())
	for i := range noiseSteps {
		odds = append(odds, float32(byState[i*m.States()]))
	}
	at := func(s Signal, k, age int) float64 { return byState[(s.Onset+age-1)*m.States()+m.StateIndex(k, age)] }
	mixed := strengths < m.Classes()-1
	for _, s := range signals {
		var waiting []float64
		if mixed {
			waiting = m.StrengthProbabilities()
		}
		for age := 1; age <= m.Ages(); age++ {
			if !mixed {
				odds = append(odds, float32(at(s, s.Strength, age)))
				continue
			}
			var now, later float64
			for k := range waiting {
				now += waiting[k] * planner.Hazard(at(s, k, age))
				waiting[k] *= planner.Hazard(-at(s, k, age))
				later += waiting[k]
			}
			odds = append(odds, float32(math.Log(now/later)))
			for k := range waiting {
				waiting[k] /= later
			}
		}
	}
	return odds
}

// fillFromLogOdds fills a table from the log odds at each of its entries, numbered as gather has them.
func (t *Table) fillFromLogOdds(logOdds func(entry int) float64) {
	first := 0
	hazard := func(i int) float64 { return planner.Hazard(min(logOdds(first+i), 30)) }
	t.Noise.fill(1, hazard)
	first = len(t.Noise.Now)
	for _, s := range t.Signals {
		s.fill(t.Noise.Later[s.Onset-1], hazard)
		first += len(s.Now)
	}
}
