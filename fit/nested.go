package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/fit/optimise"
)

// profileEffects returns what one subject's likelihood says of each effect on a parameter: its profile interval, and the
// likelihood ratio against the best model without it. It returns nil if the subject alone cannot show the formula's effects.
//
// A standard error will not do for one subject. Where a rate is near 0 at one level, that of its logarithm is huge, however plain the effect.
func (s space) profileEffects(ctx context.Context, fitted Result, parameter int, settings Settings) (*effects.Profile, error) {
	p, contrasts := s.Parameters[parameter], effects.Contrasts(s.blankEvidence(parameter))
	if contrasts == nil || fitted.Bounded && p.Costly {
		return nil, nil //nolint:nilnil // to have nothing to test is no error
	}
	problem := s.problem(s.all())
	optimum := problem.Differentiate(problem.Evaluate(ctx, s.place(fitted.Values)))
	known, nulls := []optimise.Location{optimum}, make([]float64, len(contrasts))
	quantities := slices.DeleteFunc(s.quantities(), func(q quantity) bool { return q.name != p.Name || q.fixed() })
	levels := len(quantities)
	for i, contrast := range contrasts {
		values, logLikelihood, err := s.without(parameter, contrast).maximum(ctx, fitted.Values, settings)
		if err != nil {
			return nil, err
		}
		known, nulls[i] = append(known, problem.Differentiate(problem.Evaluate(ctx, s.place(values)))), logLikelihood
		quantities = append(quantities, s.effect(parameter, contrast))
	}
	optimum, ends, err := s.profileAll(ctx, quantities, optimum, known)
	if err != nil {
		return nil, err
	}
	best, values := s.objective(s.all()).LogLikelihood(optimum.X), s.fill(s.Start(), optimum.X)
	profile := &effects.Profile{Levels: map[string]estimate.Estimate{}}
	for i, q := range quantities {
		e := Estimate{Value: q.of(values)}
		s.addInterval(&e, q, optimum, ends[2*i:2*i+2])
		if i < levels {
			profile.Levels[q.condition] = estimate.Estimate{Mean: e.Point(), Low: e.Low, High: e.High}
			continue
		}
		for side, end := range []*float64{&e.Low, &e.High} {
			if math.IsNaN(*end) || s.stoppedByBound(q.weights, float64(2*side-1), ends[2*i+side].at.X) {
				*end, e.Value = math.NaN(), math.NaN()
			}
		}
		profile.Effects = append(profile.Effects, effects.Test{
			Interval: estimate.Estimate{Mean: e.Value, Low: e.Low, High: e.High}, ChiSquare: 2 * max(0, best-nulls[i-levels]),
		})
	}
	return profile, nil
}

// stoppedByBound reports whether a parameter's bound keeps weights·x from going further in a direction. An end there rests on where
// the range was drawn, and not on the data.
func (s space) stoppedByBound(weights []float64, direction float64, x []float64) bool {
	const rounding = 1e-9
	for i, a := range s.box {
		if push := direction * weights[i] / floats.Norm(weights, 1); push > rounding && a.Max-x[i] < nearBound || push < -rounding && x[i]-a.Min < nearBound {
			return true
		}
	}
	return s.meetsLimit(x, weights, direction)
}

// effect returns, as a quantity, a sum of a parameter's values at its knots.
func (s space) effect(parameter int, contrast []float64) quantity {
	scale, byCondition := s.Parameters[parameter].Scale, make([]float64, len(s.Conditions))
	for k, knot := range s.knots(parameter) {
		byCondition[knot.row] = contrast[k]
	}
	return quantity{scale: Linear, weights: s.weights(parameter, byCondition), of: func(values Values) (sum float64) {
		for row, weight := range byCondition {
			sum += weight * scale.Forward(values[row][parameter])
		}
		return sum
	}}
}

// without returns the nested model in which such a sum is 0. One knot then follows from the others. It is not the first, which may be an anchor.
func (m Model) without(parameter int, contrast []float64) Model {
	r := *m.regression
	r.designs = slices.Clone(r.designs)
	d, knots := &r.designs[parameter], m.knots(parameter)
	dropped := 1 + floats.MaxIdx(absolute(contrast[1:]))
	d.Points, d.Weights = nil, mat.NewDense(len(m.Conditions), len(knots)-1, nil)
	for k, knot := range knots {
		if k != dropped {
			floats.AddScaled(knot.weights, -contrast[k]/contrast[dropped], knots[dropped].weights)
			d.Weights.SetCol(len(d.Points), knot.weights)
			d.Points = append(d.Points, knot.row)
		}
	}
	m.regression = &r
	return m
}

// maximum searches a model as [Fit] does, and also from some values. It returns the best, with its log-likelihood less the priors' penalty.
func (m Model) maximum(ctx context.Context, from Values, settings Settings) (Values, float64, error) {
	s := newSpace(m)
	f := s.objective(s.all())
	optima, err := f.search(ctx, settings.method(m), settings.Seed)
	if err != nil {
		return nil, 0, err
	}
	candidates := []optimise.Location{optima[0], s.problem(s.all()).MaximiseFrom(ctx, s.place(from))}
	for i, p := range candidates {
		candidates[i].LogLikelihood = f.LogLikelihood(p.X)
	}
	best := optimise.Best(candidates...)
	return s.fill(s.Start(), best.X), best.LogLikelihood, nil
}
