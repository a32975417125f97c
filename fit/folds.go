package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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
func (s space) holdOut(ctx context.Context, optima []point, folds int, r *Result) error {
	groups := slices.Max(s.Groups) + 1
	folds = min(folds, groups)
	if folds < 2 {
		return nil
	}
	r.HeldOut, r.HeldOutValues = make([]float64, groups), make([]Values, folds)
	return parallel.For(ctx, folds, func(fold int) error {
		seen, unseen := s.all(), s.all()
		for i, g := range s.Groups {
			unseen[i] = Fold{index: fold, count: folds}.Contains(g)
			seen[i] = !unseen[i]
		}
		training, test := s.objective(seen), s.objective(unseen)
		from, best := optima[len(optima)-1], math.Inf(-1)
		for _, optimum := range optima {
			if logLikelihood := optimum.logLikelihood - floats.Sum(test.termsAt(optimum)); logLikelihood > best {
				from, best = optimum, logLikelihood
			}
		}
		x := training.maximise(ctx, training.resume(from)).x
		r.HeldOutValues[fold] = s.fill(s.Start(), x)
		test.logLikelihood(x)
		for i, g := range s.Groups {
			if unseen[i] {
				r.HeldOut[g] += test.terms[i]
			}
		}
		return nil
	})
}
