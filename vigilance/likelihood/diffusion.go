package likelihood

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/vigilance"
)

// Diffusion is the [Rule] whose evidence x starts at 0 and follows
//
//	dx = (noise_drift + strength·signal_drift − leak·x) dt + dW,
//
// with time in seconds. It decides to respond when x first reaches the bound. There is no lower bound.
const Diffusion diffusion = "diffusion"

type diffusion string

func (r diffusion) Name() string { return string(r) }

func (diffusion) About() string {
	return "Responds when noisy evidence, which leaks away and drifts faster during a signal, first reaches a bound."
}

func (diffusion) Account() Account {
	return Account{
		Method: "A leaky diffusion to one bound, whose drift rises during the signal",
		Drawn:  []string{"bound", "signal_drift", "leak"}, Sensitivity: []string{"signal_drift"},
	}
}

func (diffusion) Parameters() []fit.Parameter {
	return []fit.Parameter{
		{
			Name: "bound", Scale: fit.Log, Value: 1.5, ByCondition: true,
			Typical: fit.Range{Low: 0.6, High: 3}, Bounds: fit.Range{Low: 0.1, High: 10},
			About: fit.Description{
				Label: "bound", Unit: "units of evidence",
				Meaning: "The evidence at which the subject responds. In one second, noise has a standard deviation of 1 unit.",
			},
		},
		{
			Name: "noise_drift", Scale: fit.Linear, Value: 0,
			Typical: fit.Range{Low: -1, High: 2}, Bounds: fit.Range{Low: -5, High: 10},
			About: fit.Description{Label: "drift in noise", Unit: "units per s", Meaning: "How fast evidence rises towards the bound with no signal."},
		},
		{
			Name: "signal_drift", Scale: fit.Log, Value: 2,
			Typical: fit.Range{Low: 0.4, High: 8}, Bounds: fit.Range{Low: 0.01, High: 50},
			About: fit.Description{Label: "drift from the signal", Unit: "units per s", Meaning: "What the strongest signal adds to that drift."},
		},
		{
			Name: "leak", Scale: fit.Log, Value: 1, ZeroAllowed: true,
			Typical: fit.Range{Low: 0.2, High: 5}, Bounds: fit.Range{Low: 0.01, High: 10},
			About: fit.Description{Label: "leak", Unit: "per s", Meaning: "How fast evidence is forgotten: 1 over the time constant."},
		},
		WeakestStrength(),
	}
}

// longestSubstep, in seconds, keeps the leak in one substep small enough for [substep.crossing].
const longestSubstep = 0.04

func (diffusion) Decider(task *vigilance.Model) Decider {
	step := task.Seconds(1)
	substeps := int(math.Ceil(step/longestSubstep - 1e-9))
	return func(v fit.Row, t *Table) {
		t.FillFromChain(newEvidence(v, step, substeps, step*float64(len(t.Noise.Now))))
	}
}

// An evidence is the [Chain] of the diffusion. Its states are the nodes of a quadrature over the distance below the bound and,
// last, that of having crossed it during the step. This is Nyström's method, and its error falls far faster with the spacing
// of the nodes than that of finite differences.
type evidence struct {
	bound, noiseDrift, signalDrift, leak float64

	substeps int
	seconds  float64 // of a substep
	grid     grid
	moves    map[float64][]transition // in one substep, by strength and then by node
	spare    []float64
}

// newEvidence returns the chain for trials with up to so many seconds of noise.
func newEvidence(v fit.Row, step float64, substeps int, longest float64) *evidence {
	const deviations, deepest = 5, 40
	e := &evidence{
		bound: v.Get("bound"), noiseDrift: v.Get("noise_drift"), signalDrift: v.Get("signal_drift"), leak: v.Get("leak"),
		substeps: substeps, seconds: step / float64(substeps), moves: map[float64][]transition{},
	}
	// The grid reaches as far down as the evidence goes. Its nodes never move, so the likelihood is smooth.
	longest = max(longest, 1)
	fall := deviations*math.Sqrt(leaked(2*e.leak, longest)) - min(e.noiseDrift, 0)*leaked(e.leak, longest)
	e.grid = newGrid(math.Sqrt(e.seconds), min(e.bound+fall, deepest))
	e.spare = make([]float64, len(e.grid.nodes)+1)
	return e
}

// leaked returns what is left, after some seconds, of an input of 1 per second that leaks at some rate.
func leaked(rate, seconds float64) float64 {
	if rate == 0 {
		return seconds
	}
	return -math.Expm1(-rate*seconds) / rate
}

func (e *evidence) substep(strength float64) substep {
	return newSubstep(e.seconds, e.leak, e.leak*e.bound-e.noiseDrift-strength*e.signalDrift)
}

func (e *evidence) movesUnder(strength float64) []transition {
	if e.moves[strength] == nil {
		e.moves[strength] = e.substep(strength).transitions(e.grid, e.grid.nodes...)
	}
	return e.moves[strength]
}

func (e *evidence) Start() []float64 {
	weights, first := make([]float64, len(e.spare)), e.substep(0).transitions(e.grid, e.bound)[0]
	copy(weights[first.from:], first.chances)
	weights[len(e.grid.nodes)] = first.crosses
	e.spread(weights, e.substeps-1)
	return weights
}

func (e *evidence) Respond() (respond, goOn []float64) {
	n := len(e.grid.nodes)
	return append(make([]float64, n), 1), append(slices.Repeat([]float64{1}, n), 0)
}

func (e *evidence) Forward(next, now []float64) {
	copy(next, now)
	next[len(e.grid.nodes)] = 0
	e.spread(next, e.substeps)
}

// spread moves weights on by some substeps of noise.
func (e *evidence) spread(weights []float64, substeps int) {
	moves := e.movesUnder(0)
	for range substeps {
		copy(e.spare, weights)
		clear(weights[:len(moves)])
		for i, m := range moves {
			if weight := e.spare[i]; weight > 1e-200 { // denormal numbers are slow
				floats.AddScaled(weights[m.from:][:len(m.chances)], weight, m.chances)
				weights[len(moves)] += weight * m.crosses
			}
		}
	}
}

func (e *evidence) Backward(now, next []float64, strength float64) {
	moves := e.movesUnder(strength)
	copy(now, next)
	for range e.substeps {
		copy(e.spare, now)
		for i, m := range moves {
			now[i] = floats.Dot(m.chances, e.spare[m.from:][:len(m.chances)]) + m.crosses*next[len(moves)]
		}
	}
	now[len(moves)] = 0
}
