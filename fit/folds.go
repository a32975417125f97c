package fit

import (
	"context"
	"math"
	"slices"

	"github.com/heed-models/heed/fit/optimise"
	"github.com/heed-models/heed/internal/parallel"
)

// A Fold is some of a model's groups, with the values that were fitted without them.
type Fold struct {
	Values       Values
	index, count int
}

// Contains reports whether a group belongs to the fold.
func (f Fold) Contains(group int) bool { return group%f.count == f.index }

// Folds returns the folds of the cross-validation. If nothing was held out there is one, which contains every group and
// has the values fitted to all the data.
func (r Result) Folds() []Fold {
	if r.HeldOutValues == nil {
		return []Fold{{r.Values, 0, 1}}
	}
	folds := make([]Fold, len(r.HeldOutValues))
	for i, values := range r.HeldOutValues {
		folds[i] = Fold{values, i, len(folds)}
	}
	return folds
}

// FoldOf returns the number, from 0, of the fold with which a group was held out.
func (r Result) FoldOf(group int) int { return group % max(1, len(r.HeldOutValues)) }

// HeldOutTerms returns each term of the log-likelihood under the values of its fold in the model's result.
func (m Model) HeldOutTerms(r Result) []float64 {
	likelihood, _ := m.New()
	heldOut, terms, use := make([]float64, len(m.Groups)), make([]float64, len(m.Groups)), make([]bool, len(m.Groups))
	for _, fold := range r.Folds() {
		for i, group := range m.Groups {
			use[i] = fold.Contains(group)
		}
		likelihood(fold.Values, use, terms)
		for i, used := range use {
			if used {
				heldOut[i] = terms[i]
			}
		}
	}
	return heldOut
}

// holdOut refits without each fold in turn, and scores the fold. A refit starts from whichever optimum suits the remaining
// data best: always to take the overall best would let the fold vote for it, and flatter a model that has many.
func (f *objective) holdOut(ctx context.Context, optima []optimise.Location, folds int, r *Result) error {
	groups := slices.Max(f.Groups) + 1
	folds = min(folds, groups)
	if folds < 2 {
		return nil
	}
	r.HeldOut, r.HeldOutValues = make([]float64, groups), make([]Values, folds)
	starts := f.bestWithoutEachFold(optima, folds)
	return parallel.For(ctx, folds, func(fold int) error {
		seen, unseen := f.all(), f.all()
		for i, g := range f.Groups {
			unseen[i] = Fold{index: fold, count: folds}.Contains(g)
			seen[i] = !unseen[i]
		}
		x := f.problem(seen).With(f.restricted(seen)).MaximiseFrom(ctx, starts[fold]).X
		r.HeldOutValues[fold] = f.fill(f.Start(), x)
		for i, term := range f.objective(unseen).Terms(x) {
			if unseen[i] {
				r.HeldOut[f.Groups[i]] += term
			}
		}
		return nil
	})
}

// bestWithoutEachFold returns, for each fold, the place of the optimum that fits the other folds best.
func (s space) bestWithoutEachFold(optima []optimise.Location, folds int) [][]float64 {
	best := slices.Repeat([]optimise.Location{{X: optima[0].X, LogLikelihood: math.Inf(-1)}}, folds)
	p := s.problem(s.all())
	for i := 0; len(optima) > 1 && i < len(optima); i++ {
		without := slices.Repeat([]float64{optima[i].LogLikelihood}, folds)
		for term, logLikelihood := range p.Terms(optima[i]) {
			without[s.Groups[term]%folds] -= logLikelihood
		}
		for fold, logLikelihood := range without {
			if logLikelihood > best[fold].LogLikelihood {
				best[fold] = optimise.Location{X: optima[i].X, LogLikelihood: logLikelihood}
			}
		}
	}
	places := make([][]float64, folds)
	for fold := range places {
		places[fold] = best[fold].X
	}
	return places
}
