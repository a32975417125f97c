package likelihood

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/fit"
)

// An evaluator computes a model's likelihood again and again.
type evaluator struct {
	*Model
	decide     func(condition int, own fit.Row, t *Table)
	conditions []evaluation
	values     fit.Values  // working memory for resolved
	belief     []float64   // likewise for terms
	logs       []logarithm // by term
	solves     int
	// The parameters on which each part of a subject depends.
	ofDecisions, ofDelays, ofGuesses []int
}

// An evaluation is the subject of one condition, with what it needs to redo only the parts that new values change.
type evaluation struct {
	subject
	values   []float64
	ownDelay delay
	solved   [][2]solved // by state
}

// A solved is a table, with the values of the rule's own parameters that gave it.
type solved struct {
	values []float64
	table  *Table
}

func (m *Model) newEvaluator() *evaluator {
	e := &evaluator{Model: m, decide: func(_ int, v fit.Row, t *Table) { m.decide(v, t) }, conditions: make([]evaluation, len(m.Conditions))}
	for i, p := range m.Parameters {
		switch p.Name {
		case motorDelay, delaySpread, delayDrift, driftSkew:
			e.ofDelays = append(e.ofDelays, i)
		case guessRate, guessAfterHit, guessAfterFalseAlarm, historyTime:
			e.ofGuesses = append(e.ofGuesses, i)
		case engagement, persistence, driftPersistence:
		default:
			e.ofDecisions = append(e.ofDecisions, i)
		}
	}
	hidden := (len(m.shares) + 1) * m.paces
	e.belief, e.logs = make([]float64, hidden), make([]logarithm, len(m.ends))
	for c, cells := range m.cells {
		s := subject{
			states:   make([]decisions, m.responding),
			arrivals: make([]arrival, len(cells)*m.responding*m.paces), chances: make([]float64, 0, len(cells)*hidden),
			races: make([]race, len(cells)),
		}
		for i := range cells {
			silent := 1.0
			if cells[i].responded {
				silent = leastChance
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
		e.setCondition(c, e.Row(row))
	}
}

// setCondition brings a condition up to date.
func (e *evaluator) setCondition(c int, v fit.Row) {
	s, shape := &e.conditions[c], &e.shapes[c]
	differs := func(from []float64, parameters []int) bool {
		return from == nil || slices.ContainsFunc(parameters, func(i int) bool { return v.Values[i] != from[i] })
	}
	newDecisions, newDelays, newGuesses := differs(s.values, e.ofDecisions), differs(s.values, e.ofDelays), differs(s.values, e.ofGuesses)
	if newDelays {
		s.paces = appendPaces(s.paces[:0], v)
	}
	// Conditions mostly have the same delay, and then the first of them holds it for the rest.
	if c > 0 && !differs(e.conditions[c-1].values, e.ofDelays) {
		s.delay = e.conditions[c-1].delay
	} else {
		if newDelays || s.delay != &s.ownDelay {
			s.ownDelay.set(v, s.paces, e.step, e.clock.ticks)
		}
		s.delay = &s.ownDelay
	}
	if newGuesses {
		s.guesses.set(v, e.step, e.clock.ticks, shape.noiseSteps+shape.ages)
		for i := range s.races {
			s.races[i] = s.guesses.race(&e.cells[c][i])
		}
	}
	if !slices.Equal(v.Values, s.values) {
		s.setChain(v, e.shares, s.paces)
	}
	for state := range s.states {
		if newDecisions {
			s.states[state].set(e.table(c, state, v.Values[:e.own]), shape.noGos, orZeroIn(v, noGoStrength))
		}
		if newDecisions || newDelays {
			s.setArrivals(e.cells[c], state)
		}
	}
	if newDecisions || newDelays || newGuesses {
		s.setChances()
	}
	s.values = append(s.values[:0], v.Values...)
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
	// The belief is scaled only when it must be, so its total is the likelihood of the trials since then.
	clear(e.belief)
	e.belief[0] = 1
	start, total := 0, 1.0
	for term, end := range e.ends {
		sum, before := 0.0, total
		for start < end {
			// So few trials cannot take the total out of range, however unlikely they are.
			const atOnce, least = 8, 1e-100
			trials := e.records[start:min(end, start+atOnce)]
			start += len(trials)
			if len(e.belief) == 2 {
				total = e.filterTwo(trials, use[term])
			} else {
				total = e.filter(trials, use[term])
			}
			if total < least || total > 1/least {
				floats.Scale(1/total, e.belief)
				sum, before, total = sum+math.Log(total/before), 1, 1
			}
		}
		if use[term] {
			terms[term] = sum + e.logs[term].of(total/before)
		}
	}
}

// filter takes the belief through some trials, which may be unseen, and returns its total.
func (e *evaluator) filter(trials []record, seen bool) (total float64) {
	for _, r := range trials {
		s := &e.conditions[r.condition]
		s.advance(e.belief, r.first)
		if seen {
			total = observe(e.belief, s.chances[int(r.cell)*len(e.belief):])
		}
	}
	if !seen {
		return floats.Sum(e.belief)
	}
	return total
}

// filterTwo is filter for the usual two hidden states. It keeps them in registers, and is several times as fast.
func (e *evaluator) filterTwo(trials []record, seen bool) (total float64) {
	a, b := e.belief[0], e.belief[1]
	for _, r := range trials {
		s := &e.conditions[r.condition]
		keep, shares := s.state.keeping(r.first), s.state.shares[:2]
		toA, toB := (1-keep)*shares[0], (1-keep)*shares[1]
		a, b = (keep+toA)*a+toA*b, toB*a+(keep+toB)*b
		if seen {
			chances := s.chances[2*r.cell:][:2]
			a, b = a*chances[0], b*chances[1]
		}
	}
	e.belief[0], e.belief[1] = a, b
	return a + b
}

// A logarithm remembers a number and its natural logarithm. Finite differences ask mostly for those of numbers close to it, for
// which a short series is as exact as [math.Log], and several times as fast.
type logarithm struct{ inverse, value float64 }

func (l *logarithm) of(x float64) float64 {
	if d := x*l.inverse - 1; math.Abs(d) < 1e-4 {
		return l.value + d*(1-d*(1.0/2-d*(1.0/3)))
	}
	*l = logarithm{1 / x, math.Log(x)}
	return l.value
}
