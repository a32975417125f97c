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

// An evaluation is the subject of one condition, with what it needs to redo only the parts that new values change.
type evaluation struct {
	subject
	values []float64
	solved [][2]solved // by state
}

// A solved is a table, with the values of the rule's own parameters that gave it.
type solved struct {
	values []float64
	table  *Table
}

func (m *Model) newEvaluator() *evaluator {
	e := &evaluator{Model: m, decide: func(_ int, v fit.Row, t *Table) { m.decide(v, t) }, conditions: make([]evaluation, len(m.Conditions))}
	hidden := (len(m.shares) + 1) * m.paces
	for c, cells := range m.cells {
		s := subject{
			states: make([]decisions, m.responding), delays: make([]delay, m.paces),
			arrivals: make([]arrival, len(cells)*m.responding*m.paces), chances: make([]cellChance, 0, len(cells)*hidden),
		}
		for i := range cells {
			silent := cellChance{1, 1}
			if cells[i].responded {
				silent.chance = leastChance
			}
			for range hidden {
				s.chances = append(s.chances, silent)
			}
		}
		e.conditions[c] = evaluation{subject: s, solved: make([][2]solved, m.responding)}
	}
	return e
}

// subjects returns that of each condition under some values.
func (m *Model) subjects(values fit.Values) (all []*subject) {
	e := m.newEvaluator()
	e.set(values)
	for c := range e.conditions {
		all = append(all, &e.conditions[c].subject)
	}
	return all
}

func (e *evaluator) set(values fit.Values) {
	e.values = e.resolved(values, e.values)
	for c, row := range e.values {
		if s := &e.conditions[c]; !slices.Equal(row, s.values) {
			e.setCondition(c, e.Row(row))
			s.values = append(s.values[:0], row...)
		}
	}
}

// setCondition brings a condition up to date.
func (e *evaluator) setCondition(c int, v fit.Row) {
	s, shape := &e.conditions[c], &e.shapes[c]
	changed := func(names ...string) bool {
		return s.values == nil || slices.ContainsFunc(names, func(name string) bool { return orZeroIn(v, name) != orZeroIn(e.Row(s.values), name) })
	}
	newDecisions := changed(noGoStrength) || !slices.Equal(v.Values[:e.own], s.values[:e.own])
	newDelays, newGuesses := changed(motorDelay, delaySpread, delayDrift, driftSkew), changed(guessRate, guessAfterHit)
	if newDelays {
		s.paces = appendPaces(s.paces[:0], v)
		s.setDelays(v, e.step, e.clock.ticks)
	}
	if newGuesses {
		s.setGuesses(v, e.step, e.clock.ticks, shape.noiseSteps+shape.ages)
	}
	s.markovChain.set(v, e.shares, s.paces)
	for state := range s.states {
		if newDecisions {
			s.states[state].set(e.table(c, state, v.Values[:e.own]), shape.noGos, orZeroIn(v, noGoStrength))
		}
		if newDecisions || newDelays {
			s.setArrivals(e.cells[c], state)
		}
	}
	if newDecisions || newDelays || newGuesses {
		s.setChances(e.cells[c])
	}
}

// table returns that of a state under the rule's own values. It remembers two, and gives up the one that differs in more values,
// so that a step along each parameter in turn leaves the first in place.
func (e *evaluator) table(condition, state int, own []float64) *Table {
	remembered := &e.conditions[condition].solved[state]
	farthest, most := &remembered[0], 0
	for i := range remembered {
		s, differences := &remembered[i], 0
		for k, value := range own {
			if s.table == nil || s.values[k] != value {
				differences++
			}
		}
		if differences == 0 && s.table != nil {
			return s.table
		}
		if differences > most || s.table == nil {
			farthest, most = s, differences
		}
	}
	if farthest.table == nil {
		farthest.table = e.shapes[condition].newTable()
	}
	farthest.values = append(farthest.values[:0], own...)
	row := fit.Row{Parameters: e.Parameters[:e.own], Values: own}
	farthest.table.Strengths, farthest.table.state = e.tableStrengths(row), state
	e.decide(condition, row, farthest.table)
	e.solves++
	return farthest.table
}

// terms is the model's [fit.Likelihood]: the forward algorithm over the hidden states. Trials that are not used still pass time.
func (e *evaluator) terms(values fit.Values, use []bool, terms []float64) {
	e.set(values)
	i, belief := 0, make([]float64, e.conditions[0].hidden())
	for term, end := range e.ends {
		sum, product := 0.0, 1.0
		for ; i < end; i++ {
			r := &e.records[i]
			s := &e.conditions[r.condition]
			s.advance(belief, r.first)
			if !use[term] {
				continue
			}
			product *= observe(belief, s.chancesOf(r.cell))
			if product < 1e-200 {
				sum, product = sum+math.Log(product), 1
			}
		}
		terms[term] = sum + math.Log(product)
	}
}
