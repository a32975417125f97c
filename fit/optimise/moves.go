package optimise

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// A Move is a way to choose where a local search begins.
type Move int

// The moves.
const (
	// Recombine draws about half of the axes afresh, the costly ones first, and takes each of the rest from any known maximum.
	Recombine Move = iota
	// Hop sets out from one known maximum, with half of the axes that are not costly drawn afresh.
	Hop
)

// begin returns where the job's search begins. If every axis is costly, a hop recombines instead.
func (j job) begin(p Problem, found population, rng *rand.Rand) []float64 {
	cheap := slices.DeleteFunc(rng.Perm(len(p.Axes)), func(i int) bool { return p.Axes[i].Costly })
	if j.move == Recombine || len(cheap) == 0 {
		return p.recombine(found, len(cheap), rng)
	}
	x := slices.Clone(j.parent.X)
	for _, i := range cheap[:(len(cheap)+1)/2] {
		x[i] = p.Axes[i].draw(rng)
	}
	return x
}

// recombine gives the axes of one parameter the same value, since a narrow maximum is far sooner met in fewer dimensions.
func (p Problem) recombine(found population, cheap int, rng *rand.Rand) []float64 {
	x, weights := make([]float64, len(p.Axes)), found.weights()
	for i, a := range p.Axes {
		switch {
		case i > 0 && p.Axes[i-1].Parameter == a.Parameter:
			x[i] = x[i-1]
		case found != nil && !a.Costly && rng.IntN(2*cheap) < len(p.Axes):
			x[i] = found[int(distuv.NewCategorical(weights, rng).Rand())].X[i]
		default:
			x[i] = a.draw(rng)
		}
	}
	if p.Draw != nil {
		return p.Draw(x, rng)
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
