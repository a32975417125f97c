package likelihood

import (
	"math"
	"slices"

	"github.com/heed-models/heed/fit"
)

// An evaluator computes a model's likelihood again and again.
type evaluator struct {
	*Model
	decide     func(condition int, own fit.Row, t *Table)
	conditions []evaluation
	values     fit.Values // working memory for resolved
	solves     int
}

// An evaluation is the state of one condition at the latest values.
type evaluation struct {
	nuisance
	values  []float64
	chances []cellChance
	// solved remembers enough tables that a step along each parameter in turn leaves the first one in place.
	solved [8]struct {
		values []float64
		table  *Table
	}
	oldest int
}

func (m *Model) newEvaluator() *evaluator {
	decide := func(_ int, own fit.Row, t *Table) { m.decide(own, t) }
	return &evaluator{Model: m, decide: decide, conditions: make([]evaluation, len(m.Conditions))}
}

// set brings every condition up to date, redoing only what the changed values affect.
func (e *evaluator) set(values fit.Values) {
	e.values = e.resolved(values, e.values)
	for c := range e.conditions {
		state, v := &e.conditions[c], e.values[c]
		state.set(e.Row(v), e.step, e.shapes[c].noiseSteps+e.task.Ages())
		withinTrial := v[:e.own+withinTrialNuisances]
		if slices.Equal(withinTrial, state.values) {
			continue
		}
		t := e.table(c, v[:e.own])
		state.values, state.chances = append(state.values[:0], withinTrial...), state.chances[:0]
		for i := range e.cells[c] {
			state.chances = append(state.chances, state.cellChance(t, &e.cells[c][i]))
		}
	}
}

func (e *evaluator) table(condition int, own []float64) *Table {
	state := &e.conditions[condition]
	for _, s := range state.solved {
		if slices.Equal(s.values, own) {
			return s.table
		}
	}
	s := &state.solved[state.oldest]
	state.oldest = (state.oldest + 1) % len(state.solved)
	if s.table == nil {
		s.table = e.shapes[condition].newTable()
	}
	s.values = append(s.values[:0], own...)
	row := fit.Row{Parameters: e.Parameters[:e.own], Values: own}
	s.table.Strengths = e.tableStrengths(row)
	e.decide(condition, row, s.table)
	e.solves++
	return s.table
}

// advance takes the chance of having been engaged in the trial before, and returns that of being so in trial i.
func (e *evaluator) advance(i int, engaged float64) float64 {
	r := &e.records[i]
	if r.first {
		return e.conditions[r.condition].spells.Engagement
	}
	return e.conditions[r.condition].spells.EngagedNext(engaged)
}

// terms is the model's [fit.Likelihood]: the forward algorithm over engagement. Trials that are not used still pass time.
func (e *evaluator) terms(values fit.Values, use []bool, terms []float64) {
	e.set(values)
	i, engaged := 0, 0.0
	for term, end := range e.ends {
		sum, product := 0.0, 1.0
		for ; i < end; i++ {
			engaged = e.advance(i, engaged)
			if !use[term] {
				continue
			}
			r := &e.records[i]
			var chance float64
			chance, engaged = observe(engaged, e.conditions[r.condition].chances[r.cell], r.responded)
			product *= chance
			if product < 1e-200 {
				sum, product = sum+math.Log(product), 1
			}
		}
		terms[term] = sum + math.Log(product)
	}
}
