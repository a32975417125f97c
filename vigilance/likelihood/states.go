package likelihood

import (
	"math"
	"slices"

	"github.com/heed-models/heed/fit"
)

// hiddenStates are those that a subject keeps for runs of trials, as they are in one condition: engaged and silent, or those
// of a [GLMHMM]. From one trial to the next the state persists with some chance, and is otherwise drawn afresh by the shares.
type hiddenStates struct {
	shares      []float64
	persistence float64
	tables      []*Table // by state; nil for one that never responds
	nuisance    *nuisance
	chances     []cellChance // by cell and then by state
}

// states returns those of each condition under some values.
func (m *Model) states(values fit.Values) []hiddenStates {
	if m.glm != nil {
		return m.newGLMEvaluator().set(values)
	}
	e, all := m.newEvaluator(), make([]hiddenStates, len(values))
	e.set(values)
	for c := range all {
		n := &e.conditions[c].nuisance
		all[c] = hiddenStates{
			shares: []float64{n.spells.Engagement, 1 - n.spells.Engagement}, persistence: n.spells.Persistence,
			tables: []*Table{e.table(c, e.values[c][:m.own]), nil}, nuisance: n,
		}
		for i, engaged := range e.conditions[c].chances {
			silent := cellChance{1, 1}
			if m.cells[c][i].responded {
				silent.chance = 0
			}
			all[c].chances = append(all[c].chances, engaged, silent)
		}
	}
	return all
}

func (h *hiddenStates) chancesOf(cell int32) []cellChance {
	return h.chances[int(cell)*len(h.shares):][:len(h.shares)]
}

// advance turns the chance of each state in the trial before into that in this one, which may be the first of its session.
func (h *hiddenStates) advance(belief []float64, first bool) {
	kept := h.persistence
	if first {
		kept = 0
	}
	for k, share := range h.shares {
		belief[k] = kept*belief[k] + (1-kept)*share
	}
}

// observe is the function of that name for any number of states. It updates the belief, and returns the trial's probability.
func (h *hiddenStates) observe(belief []float64, cell int32) float64 {
	chance, unrecorded := leastChance, 0.0
	for k, c := range h.chancesOf(cell) {
		unrecorded += belief[k] * (1 - c.recorded)
		belief[k] *= c.chance
		chance += belief[k]
	}
	belief[0] += leastChance
	for k := range belief {
		belief[k] /= chance
	}
	if unrecorded > 0 {
		chance /= 1 - unrecorded + leastRecorded
	}
	return chance
}

// smooth runs the forward-backward algorithm over the states.
func (m *Model) smooth(conditions []hiddenStates) []Explanation {
	states := len(conditions[0].shares)
	explanations, belief := make([]Explanation, len(m.records)), make([]float64, states)
	before, after := make([]float64, 0, states*len(m.records)), make([]float64, 0, states*len(m.records))
	for i, r := range m.records {
		h := &conditions[r.condition]
		h.advance(belief, r.first)
		before = append(before, belief...)
		explanations[i].PredictedEngaged = belief[0]
		explanations[i].LogLikelihood = math.Log(h.observe(belief, r.cell))
		after = append(after, belief...)
		explanations[i].States = slices.Clip(after[i*states:])
	}
	// The backward pass weighs each filtered chance by how the next trial turned out against what was expected of it.
	for i, r := range slices.Backward(m.records) {
		explanations[i].Engaged = explanations[i].States[0]
		if r.first {
			continue
		}
		h, afresh := &conditions[r.condition], 0.0
		surprise := func(k int) float64 { return after[i*states+k] / (before[i*states+k] + leastChance) }
		for k, share := range h.shares {
			afresh += (1 - h.persistence) * share * surprise(k)
		}
		for k, filtered := range explanations[i-1].States {
			explanations[i-1].States[k] = min(1, filtered*(h.persistence*surprise(k)+afresh))
		}
	}
	return explanations
}
