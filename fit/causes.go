package fit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit/optimise"
)

// Refit is a quick [Fit] of a model from the values of a relative, which has the same parameters but lets others vary by
// condition. It maximises from their means over conditions. A relative may have bent its values to imitate a change that it lacks,
// so it starts from the parameters' own values too, and keeps the better. It gives no estimates but Values.
//
// With a [Surrogate], it maximises on the coarse one, and fits and scores the folds on one approximation at the optimum. So its
// scores are to be compared only with those of another Refit.
func Refit(ctx context.Context, m Model, from Values, folds int) (Result, error) {
	const tolerance = 0.01
	if err := cmp.Or(Settings{Folds: folds}.Validate(), m.validate()); err != nil {
		return Result{}, err
	}
	m.Tolerance = max(m.Tolerance, tolerance)
	s := newSpace(m)
	coarse := s.problem(s.all()).Coarse()
	optimum := optimise.Best(coarse.MaximiseFrom(ctx, s.place(m.meanOverConditions(from))), coarse.MaximiseFrom(ctx, coarse.Start))
	if s.Surrogate != nil {
		s = s.approximated(ctx, s.Surrogate, optimum.X)
		s.box = coarse.Around(optimum, optimise.UsualRadius).Axes
	}
	r := Result{
		Model: m.Name, Values: s.fill(s.Start(), optimum.X), Observations: m.Observations, Free: len(s.axes),
		Converged: optimum.Converged,
	}
	r.LogLikelihood = s.LogLikelihood(r.Values)
	err := s.objective(s.all()).holdOut(ctx, []optimise.Location{optimum}, folds, &r)
	return r, cmp.Or(err, ctx.Err())
}

// meanOverConditions gives every condition each free parameter's mean on its scale.
func (m Model) meanOverConditions(values Values) Values {
	means := m.Start()
	for i, p := range m.Parameters {
		if p.Fixed {
			continue
		}
		sum := 0.0
		for _, row := range values {
			sum += p.Scale.Forward(row[i])
		}
		for _, row := range means {
			row[i] = p.Scale.Inverse(sum / float64(len(values)))
		}
	}
	return means
}

// A Candidate is one of several accounts of the same data, none of which has a prior claim.
type Candidate struct {
	Model   string
	HeldOut float64 // the held-out log-likelihood
	// Behind is by how much that trails the best one's. The interval is over subjects or, for one subject, over groups.
	Behind estimate.Estimate
	// BehindInBits is the same per observation.
	BehindInBits estimate.Estimate

	Remains bool // it is the best, or not clearly behind the best
	BestFor int  // the subjects for whom it has the best held-out score
}

// Candidates ranks a cohort's models by held-out score, the best first. It is nil if nothing was held out. The data favour
// the best, in the sense of [Verdict], if no other remains.
func (c Cohort) Candidates() []Candidate {
	pooled := c.Pooled()
	winner := best(pooled, 0)
	if winner < 0 {
		return nil
	}
	var candidates []Candidate
	for m, s := range c.Standings() {
		candidate := Candidate{Model: s.Model, HeldOut: s.HeldOut, Behind: estimate.Estimate{Low: math.NaN(), High: math.NaN()}, Remains: true, BestFor: s.BestFor}
		if m != winner {
			lead := Advantage(pooled[winner], pooled[m])
			candidate.Behind, candidate.Remains = lead.Interval, !lead.Clear()
		}
		candidate.BehindInBits = pooled[m].inBits(candidate.Behind)
		candidates = append(candidates, candidate)
	}
	slices.SortStableFunc(candidates, func(a, b Candidate) int { return cmp.Compare(b.HeldOut, a.HeldOut) })
	return candidates
}
