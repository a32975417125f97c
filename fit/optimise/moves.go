package optimise

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// A Move is a way to choose where a local search begins.
type Move int

// The moves. The last two are hops, which change a little of one known maximum.
const (
	// Recombine takes each parameter from any of the known maxima or, as often, draws it afresh.
	Recombine Move = iota
	// RedrawCostly draws one costly axis afresh.
	RedrawCostly
	// RedrawCheap draws half of the other axes afresh.
	RedrawCheap
)

// DefaultMoves returns the usual cycle.
func DefaultMoves() []Move { return []Move{Recombine, RedrawCheap, Recombine, RedrawCostly} }

// begin returns where the job's search begins. A hop that finds no axis of its kind recombines instead.
func (j job) begin(p Problem, found population, rng *rand.Rand) []float64 {
	axes := slices.DeleteFunc(rng.Perm(len(p.Axes)), func(i int) bool { return p.Axes[i].Costly != (j.move == RedrawCostly) })
	if j.move == Recombine || len(axes) == 0 {
		return p.recombine(found, rng)
	}
	x, count := slices.Clone(j.parent.X), 1
	if j.move == RedrawCheap {
		count = (len(axes) + 1) / 2
	}
	for _, i := range axes[:count] {
		x[i] = p.Axes[i].draw(rng)
	}
	return x
}

// recombine gives the axes of one parameter the same value, since a narrow maximum is far sooner met in fewer dimensions.
func (p Problem) recombine(found population, rng *rand.Rand) []float64 {
	x, weights := make([]float64, len(p.Axes)), found.weights()
	for i, a := range p.Axes {
		switch {
		case i > 0 && p.Axes[i-1].Parameter == a.Parameter:
			x[i] = x[i-1]
		case found != nil && rng.IntN(2) == 0:
			x[i] = found[int(distuv.NewCategorical(weights, rng).Rand())].X[i]
		default:
			x[i] = a.draw(rng)
		}
	}
	if p.Smooth != nil {
		return p.Smooth(x)
	}
	return x
}

// draw returns a random value in or around the typical range. The best values of costly parameters often lie far outside it.
func (a Axis) draw(rng *rand.Rand) float64 {
	deviation := 0.5
	if a.Costly {
		deviation = 1.3
	}
	return a.Clamp(a.Typical + 0.5 + deviation*rng.NormFloat64())
}
