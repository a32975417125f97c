package planner

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/numeric"
	"github.com/heed-models/heed/vigilance"
)

// An Agent is the optimal agent with noisy choices. It holds the exact belief, and takes each action with a probability
// proportional to exp(value / temperature), where the value is that of the action followed by the best plan. It is what
// package likelihood fits to a subject. An Agent never changes, so goroutines may share one.
type Agent struct {
	controller
	start       *node
	temperature float64
}

// Tolerance is the usual one for [NewAgent] and [Agent.ResponseTimes].
const Tolerance = 3e-5

// NewAgent plans for an agent with the given temperature, in the units of the task's payments. The tolerance is, roughly,
// the error allowed in the distribution of its response times: a Kullback-Leibler divergence in nats per trial.
//
// Unlike [Solve], it needs good values for the actions that are second best, and at beliefs that only slips lead to. So
// each round finds the beliefs that the agent reaches, and backs up the plans at those, from the last step to the first.
func NewAgent(ctx context.Context, m *vigilance.Model, temperature, tolerance float64) (*Agent, error) {
	if !(temperature > 0 && temperature <= vigilance.MaxPayment) {
		return nil, input.Errorf("%v is %g; expected a number above 0 and at most %g, such as 0.3",
			input.Field("Subject.Temperature"), temperature, vigilance.MaxPayment)
	}
	s := newSearch(m)
	spare := spareMemories.Get().(*spareMemory)
	s.entries = append(spare.entries[:0], s.entries...)
	cyclic := s.transition(s.stages-1).Stay > 0 && s.task.Timing != vigilance.FromTrial
	if cyclic {
		tolerance *= 3 // the errors of plans that serve every step do not add up from step to step
	}
	r := refinement{
		search: s, temperature: temperature, cyclic: cyclic, steps: spare.steps,
		cellLimit: min(tolerance/10, 1e-4), price: tolerance * max(temperature, 5e-4*s.scale()),
	}
	defer func() {
		spare.entries, spare.steps = r.entries, r.steps
		spareMemories.Put(spare)
	}()
	if err := r.begin(ctx); err != nil {
		return nil, err
	}
	// Most of a change in the agent's choices never shows in its response times.
	const maxRounds, exploration, hidden = 6, 0.25, 100
	for range maxRounds {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		r.addReachedBeliefs(exploration, r.cellLimit)
		if r.backUpAll() < hidden*tolerance {
			break
		}
		if r.cyclic {
			r.apply(ctx, nil, r.price)
			r.grow(ctx, r.price)
			r.prune(ctx, r.price)
		}
	}
	a := &Agent{controller: s.controller, start: s.entries[0].node, temperature: temperature}
	for stage, l := range a.layers {
		a.layers[stage] = layer{nodes: l.nodes, states: l.states} // without the tables, which each policy makes for itself
	}
	a.settle()
	return a, nil
}

// spareMemory keeps the memory of a refinement's beliefs for the next, since a fit plans hundreds of agents.
type spareMemory struct {
	entries []entry
	steps   []reached
}

var spareMemories = sync.Pool{New: func() any { return new(spareMemory) }}

// settle sets the values of the agent's plans, closely enough for finite differences.
func (a *Agent) settle() {
	tolerance := 1e-10 * a.scale()
	a.evaluate(tolerance)
	a.objectiveValue(a.start, tolerance)
}

// Policy returns the agent as a policy for [vigilance.Simulate].
func (a *Agent) Policy() vigilance.Policy {
	policy := &softPolicy{controller: a.controller, temperature: a.temperature}
	policy.layers = slices.Clone(a.layers)
	for stage := range policy.layers {
		policy.layers[stage].tabulate()
	}
	policy.lookaheads.New = func() any { return new(lookahead) }
	return policy
}

type softPolicy struct {
	controller
	temperature float64
	lookaheads  sync.Pool
}

func (p *softPolicy) Choose(s vigilance.State, chances []float64) {
	k := p.lookaheads.Get().(*lookahead)
	k.look(&p.controller, p.stage(s.Step), s.Level, s.Belief)
	copy(chances, k.values)
	p.lookaheads.Put(k)
	softmax(chances, p.temperature)
}

// softmax leaves every action some chance, so that no response is impossible.
func softmax(values []float64, temperature float64) {
	numeric.Softmax(values, temperature, largestOdds, leastChance)
}

var leastChance = math.Exp(-largestOdds)
