package likelihood

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/fit"
)

// A switchingRule has hidden states of its own, in place of engaged and silent. Its [Decider] is asked for a table of each.
type switchingRule interface {
	Rule
	Validate() error
	// shares names, for each state but the last, the parameter for its share of the trials that the earlier states leave.
	shares() []string
	priors() []fit.Prior
	// subject returns the parameters of the subject as the rule has them.
	subject(usual []fit.Parameter) []fit.Parameter
}

// statesOf returns the number of states in which a rule's subject responds, and the names of the shares of all its states.
func statesOf(rule Rule) (responding int, shares []string) {
	if r, ok := rule.(switchingRule); ok {
		return len(r.shares()) + 1, r.shares()
	}
	return 1, []string{engagement}
}

// A pace is one level of a drifting motor delay: so many standard deviations from the usual, for some share of the trials.
type pace struct{ deviations, share float64 }

// driftPaces is the number of levels among which a delay drifts.
const driftPaces = 4

// appendPaces appends the levels of a delay under some values. If it drifts they are those of a binomial distribution, with a
// mean of 0, a standard deviation of 1 and the skewness of the drift.
func appendPaces(paces []pace, v fit.Row) []pace {
	skew, drifts := v.Lookup(driftSkew)
	if !drifts {
		return append(paces, pace{0, 1})
	}
	const n = driftPaces - 1.0
	p := (1 - skew/math.Sqrt(skew*skew+4/n)) / 2
	for k, share := 0.0, math.Pow(1-p, n); k <= n; k++ {
		paces = append(paces, pace{(k - n*p) / math.Sqrt(n*p*(1-p)), share})
		share *= (n - k) / (k + 1) * p / (1 - p)
	}
	return paces
}

// A sticky is a hidden variable that keeps its level from one trial to the next with some chance, and is otherwise drawn afresh.
type sticky struct {
	shares      []float64 // of its levels
	persistence float64
}

// A markovChain moves a subject among its hidden states from trial to trial. Each is a state of the rule, or silence, at a pace, and
// a belief has them by state and then by pace.
type markovChain struct{ state, pace sticky }

func (h *markovChain) setChain(v fit.Row, shares []string, paces []pace) {
	h.state, h.pace = sticky{h.state.shares[:0], orZeroIn(v, persistence)}, sticky{h.pace.shares[:0], orZeroIn(v, driftPersistence)}
	left := 1.0
	for _, name := range shares {
		h.state.shares = append(h.state.shares, left*v.Get(name))
		left *= 1 - v.Get(name)
	}
	h.state.shares = append(h.state.shares, left)
	for _, p := range paces {
		h.pace.shares = append(h.pace.shares, p.share)
	}
}

// hidden returns the number of hidden states.
func (h *markovChain) hidden() int { return len(h.state.shares) * len(h.pace.shares) }

// keeping returns the chance that a trial keeps the level of the one before. The first of a session never does.
func (s *sticky) keeping(first bool) float64 {
	if first {
		return 0
	}
	return s.persistence
}

// newBelief returns one about so many hidden states that can be advanced to the first trial.
func newBelief(hidden int) []float64 { return append([]float64{1}, make([]float64, hidden-1)...) }

// advance turns a belief about one trial into that about the next, which may be the first of its session. Its total stays the same.
func (h *markovChain) advance(belief []float64, first bool) {
	keepState, keepPace := h.state.keeping(first), h.pace.keeping(first)
	if len(belief) == len(h.state.shares) { // there is one pace
		total := 0.0
		for _, chance := range belief {
			total += chance
		}
		for k, share := range h.state.shares {
			belief[k] = keepState*belief[k] + total*((1-keepState)*share)
		}
		return
	}
	var total byPace
	for k := range h.state.shares {
		b := byPaceAt(belief, k)
		b = b.mix(keepPace, byPaceAt(h.pace.shares, 0), (1-keepPace)*(b.a+b.b+(b.c+b.d)))
		b.store(belief, k)
		total = total.mix(1, b, 1)
	}
	for k, share := range h.state.shares {
		byPaceAt(belief, k).mix(keepState, total, (1-keepState)*share).store(belief, k)
	}
}

// A byPace has a number for each of the [driftPaces]. Unlike an array, it stays in registers.
type byPace struct{ a, b, c, d float64 }

func byPaceAt(list []float64, state int) byPace {
	p := (*[driftPaces]float64)(list[driftPaces*state:])
	return byPace{p[0], p[1], p[2], p[3]}
}

func (x byPace) store(list []float64, state int) {
	p := (*[driftPaces]float64)(list[driftPaces*state:])
	p[0], p[1], p[2], p[3] = x.a, x.b, x.c, x.d
}

// mix returns u·x + v·y.
func (x byPace) mix(u float64, y byPace, v float64) byPace {
	return byPace{u*x.a + v*y.a, u*x.b + v*y.b, u*x.c + v*y.c, u*x.d + v*y.d}
}

// observe multiplies a belief by the likelihood of a trial in each hidden state, and returns its new total.
func observe(belief, chances []float64) (total float64) {
	for k, chance := range chances[:len(belief)] {
		belief[k] *= chance
		total += belief[k]
	}
	return total
}

// smooth runs the forward-backward algorithm over the hidden states.
func (m *Model) smooth(conditions []*subject) []Explanation {
	n := conditions[0].hidden()
	explanations := make([]Explanation, len(m.records))
	before, after := make([]float64, n*len(m.records)), make([]float64, n*len(m.records))
	of := func(all []float64, trial int) []float64 { return all[trial*n:][:n] }
	belief := newBelief(n)
	for i, r := range m.records {
		s := conditions[r.condition]
		s.advance(belief, r.first)
		copy(of(before, i), belief)
		explanations[i].PredictedEngaged = floats.Sum(belief[:m.paces])
		chance := observe(belief, s.chancesOf(r.cell))
		explanations[i].LogLikelihood = math.Log(chance)
		floats.Scale(1/chance, belief)
		copy(of(after, i), belief)
	}
	// The backward pass weighs each filtered chance by how the next trial turned out against what was expected of it.
	for i, r := range slices.Backward(m.records) {
		for atEachPace := range slices.Chunk(of(after, i), m.paces) {
			explanations[i].States = append(explanations[i].States, min(1, floats.Sum(atEachPace)))
		}
		explanations[i].Engaged = explanations[i].States[0]
		if r.first {
			continue
		}
		for k := range n {
			clear(belief)
			belief[k] = 1
			conditions[r.condition].advance(belief, false)
			weight := 0.0
			for next, chance := range belief {
				weight += chance * of(after, i)[next] / (of(before, i)[next] + leastChance)
			}
			of(after, i-1)[k] *= weight
		}
	}
	return explanations
}
