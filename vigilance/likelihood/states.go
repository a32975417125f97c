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

// advance moves on the chances of its levels, which lie a stride apart.
func (s *sticky) advance(chances []float64, stride int) {
	sum := 0.0
	for k := range s.shares {
		sum += chances[k*stride]
	}
	sum *= 1 - s.persistence
	for k, share := range s.shares {
		chances[k*stride] = s.persistence*chances[k*stride] + sum*share
	}
}

// A markovChain moves a subject among its hidden states from trial to trial. Each is a state of the rule, or silence, at a pace, and
// a belief has them by state and then by pace.
type markovChain struct{ state, pace sticky }

func (h *markovChain) set(v fit.Row, shares []string, paces []pace) {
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

// advance turns a belief about the trial before into one about this trial, which may be the first of its session.
func (h *markovChain) advance(belief []float64, first bool) {
	paces := len(h.pace.shares)
	if first {
		for k := range belief {
			belief[k] = h.state.shares[k/paces] * h.pace.shares[k%paces]
		}
		return
	}
	for pace := range paces {
		h.state.advance(belief[pace:], paces)
	}
	for at := 0; paces > 1 && at < len(belief); at += paces {
		h.pace.advance(belief[at:], 1)
	}
}

// observe updates a belief by what each hidden state gives a trial. It returns the trial's likelihood, given that it lasted long
// enough to be recorded.
func observe(belief []float64, chances []cellChance) float64 {
	// This keeps a trial from becoming likely just because the model gives it no chance of being recorded.
	const leastRecorded = 1e-9
	chance, unrecorded := 0.0, 0.0
	for k, c := range chances[:len(belief)] {
		unrecorded += belief[k] * (1 - c.recorded)
		belief[k] *= c.chance
		chance += belief[k]
	}
	scale := 1 / chance
	for k := range belief {
		belief[k] *= scale
	}
	if unrecorded > 0 {
		chance /= 1 - unrecorded + leastRecorded
	}
	return chance
}

// smooth runs the forward-backward algorithm over the hidden states.
func (m *Model) smooth(conditions []*subject) []Explanation {
	n := conditions[0].hidden()
	explanations := make([]Explanation, len(m.records))
	before, after := make([]float64, n*len(m.records)), make([]float64, n*len(m.records))
	of := func(all []float64, trial int) []float64 { return all[trial*n:][:n] }
	belief := make([]float64, n)
	for i, r := range m.records {
		s := conditions[r.condition]
		s.advance(belief, r.first)
		copy(of(before, i), belief)
		explanations[i].PredictedEngaged = floats.Sum(belief[:m.paces])
		explanations[i].LogLikelihood = math.Log(observe(belief, s.chancesOf(r.cell)))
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
