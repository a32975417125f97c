package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit/optimise"
	"github.com/heed-models/heed/internal/parallel"
)

func (s Settings) method(m Model) optimise.Method {
	return optimise.BasinHopping{Starts: s.Starts, Effort: m.Effort}
}

// search returns local optima, the best first: those that the model's own starts lead to, or else those that the method finds.
func (f *objective) search(ctx context.Context, method optimise.Method, seed uint64) ([]optimise.Location, error) {
	p := f.problem(f.use)
	if f.Starts == nil {
		return method.Search(ctx, p, seed)
	}
	optima := make([]optimise.Location, len(f.Starts))
	err := parallel.For(ctx, len(optima), func(i int) error {
		optima[i] = p.MaximiseFrom(ctx, f.place(f.Starts[i]))
		return nil
	})
	slices.SortStableFunc(optima, optimise.BestFirst)
	return optima, err
}

// distinct returns the best optimum, and those of the others that lie apart from it.
func (s space) distinct(best optimise.Location, optima []optimise.Location) []optimise.Location {
	same := func(p optimise.Location) bool { return floats.Distance(p.X, best.X, math.Inf(1)) < optimise.Trusted }
	return append([]optimise.Location{best}, slices.DeleteFunc(slices.Clone(optima), same)...)
}

// agreeing counts the optima that are as good as the best.
func (s space) agreeing(optima []optimise.Location, best optimise.Location) (count int) {
	for _, p := range optima {
		if p.LogLikelihood > best.LogLikelihood-agreement-s.noise() {
			count++
		}
	}
	return count
}

// dependsOnStart reports whether a start that fits about as well as the best gives a quantity a clearly different value:
// one that the best fit's own standard error would rule out, and more than a tenth of the typical range away.
func dependsOnStart(q quantity, best optimise.Location, optima []optimise.Location) bool {
	clearly := max(estimate.Z*standardError(best.Hessian, q.weights), floats.Norm(q.weights, math.Inf(1))/10)
	return slices.ContainsFunc(optima, func(p optimise.Location) bool {
		return p.LogLikelihood > best.LogLikelihood-intervalFall && math.Abs(floats.Dot(q.weights, p.X)-floats.Dot(q.weights, best.X)) > clearly
	})
}
