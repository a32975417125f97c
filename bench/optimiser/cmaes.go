package main

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"

	"github.com/heed-models/heed/fit/optimise"
	"github.com/heed-models/heed/internal/random"
)

// cmaes is the baseline: CMA-ES, restarted with twice the population each time (Auger & Hansen, 2005). It has the same help as
// heed's own method. It searches only the costly axes of the coarse surrogate, with the others at their best, and a local search
// goes on from the end of each run.
type cmaes struct{ evaluations int }

// Search returns the best point of all the runs.
func (c cmaes) Search(ctx context.Context, p optimise.Problem, seed uint64) ([]optimise.Location, error) {
	const (
		firstPopulation  = 8
		leastGain, waits = 0.1, 10 // a run ends once it has gained less than this in so many generations
	)
	var costly []int
	for i, a := range p.Axes {
		if a.Costly {
			costly = append(costly, i)
		}
	}
	coarse, best := p.Coarse(), optimise.Location{LogLikelihood: math.Inf(-1)}
	for run, left := 0, c.evaluations; left > 0; run++ {
		leader := optimise.Location{X: p.Start, LogLikelihood: math.Inf(-1)}
		loss := func(genes []float64) float64 {
			x, outside := slices.Clone(leader.X), 0.0
			for k, i := range costly {
				x[i] = p.Axes[i].Clamp(genes[k])
				outside += (genes[k] - x[i]) * (genes[k] - x[i])
			}
			at := coarse.Evaluate(ctx, x)
			at = coarse.Around(at, 0).Maximise(ctx, at)
			leader = optimise.Best(leader, at)
			return min(outside-at.LogLikelihood, math.MaxFloat64)
		}
		rng, mean := random.New(seed, "cmaes", run), make([]float64, len(costly))
		for k, i := range costly {
			mean[k] = p.Axes[i].Clamp(p.Axes[i].Typical + rng.Float64())
		}
		settings := &optimize.Settings{FuncEvaluations: left, Converger: &optimize.FunctionConverge{Absolute: leastGain, Iterations: waits}}
		result, err := optimize.Minimize(optimize.Problem{Func: loss}, mean, settings, &optimize.CmaEsChol{Population: firstPopulation << run, Src: rng})
		if err != nil {
			return nil, err
		}
		left -= result.FuncEvaluations
		best = optimise.Best(best, p.MaximiseFrom(ctx, leader.X))
	}
	return []optimise.Location{best}, ctx.Err()
}
