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

// A markovChain moves a subject among its hidden states from trial to trial. Each is a state of the rule, or silence, at a pace.
// Either part is kept with its own persistence, and otherwise drawn afresh by its shares.
type markovChain struct {
	start []float64 // the chance of each in a session's first trial, by state and then by pace
	moves []float64 // by hidden state and then by the one before
}

func (h *markovChain) set(v fit.Row, shareNames []string, paces []pace) {
	shares, left := make([]float64, 0, MaxStates), 1.0
	for _, name := range shareNames {
		shares = append(shares, left*v.Get(name))
		left -= shares[len(shares)-1]
	}
	shares = append(shares, left)
	move := func(persistence, share float64, stays bool) float64 {
		if stays {
			return persistence + (1-persistence)*share
		}
		return (1 - persistence) * share
	}
	ofState, ofPace := orZeroIn(v, persistence), orZeroIn(v, driftPersistence)
	h.start, h.moves = h.start[:0], h.moves[:0]
	for state, share := range shares {
		for j, pace := range paces {
			h.start = append(h.start, share*pace.share)
			for stateBefore := range shares {
				for before := range paces {
					h.moves = append(h.moves, move(ofState, share, state == stateBefore)*move(ofPace, pace.share, j == before))
				}
			}
		}
	}
}

// advance sets the chance of each hidden state in a trial, which may be the first of its session, from that in the one before.
func (h *markovChain) advance(belief, before []float64, first bool) {
	if first {
		copy(belief, h.start)
		return
	}
	for k := range belief {
		sum := 0.0
		for j, move := range h.moves[k*len(before):][:len(before)] {
			sum += move * before[j]
		}
		belief[k] = sum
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
	n := len(conditions[0].start)
	explanations := make([]Explanation, len(m.records))
	before, after := make([]float64, n*len(m.records)), make([]float64, n*len(m.records))
	of := func(all []float64, trial int) []float64 { return all[max(trial, 0)*n:][:n] }
	for i, r := range m.records {
		s := conditions[r.condition]
		s.advance(of(before, i), of(after, i-1), r.first)
		copy(of(after, i), of(before, i))
		explanations[i].PredictedEngaged = floats.Sum(of(before, i)[:m.paces])
		explanations[i].LogLikelihood = math.Log(observe(of(after, i), s.chancesOf(r.cell)))
	}
	// The backward pass weighs each filtered chance by how the next trial turned out against what was expected of it.
	weights := make([]float64, n)
	for i, r := range slices.Backward(m.records) {
		for atEachPace := range slices.Chunk(of(after, i), m.paces) {
			explanations[i].States = append(explanations[i].States, min(1, floats.Sum(atEachPace)))
		}
		explanations[i].Engaged = explanations[i].States[0]
		if r.first {
			continue
		}
		clear(weights)
		for k, smoothed := range of(after, i) {
			floats.AddScaled(weights, smoothed/(of(before, i)[k]+leastChance), conditions[r.condition].moves[k*n:][:n])
		}
		floats.Mul(of(after, i-1), weights)
	}
	return explanations
}
