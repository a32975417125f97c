package fit

import (
	"cmp"
	"context"
	"math/rand/v2"

	"github.com/heed-models/heed/fit/optimise"
)

// A Surrogate stands in for a likelihood that is too costly to differentiate, such as one that solves a decision problem.
// The optimiser maximises a cheap approximation within a trust region, checks the result against a new approximation made
// there, and so goes on. Only steps in the [Parameter.Costly] parameters need a new one.
type Surrogate struct {
	// At returns an approximation that is exact at the given values and, to first order, near them. It is a function that
	// makes likelihoods, as [Model.New] does, and several goroutines may call it.
	At func(ctx context.Context, values Values) func() Likelihood
	// Noise is the numerical error of the log-likelihood at those values, which differs from one approximation to the next.
	Noise float64
	// Coarse, if not nil, is a cheaper and noisier one, which serves until a start has found its optimum.
	Coarse *Surrogate
}

// noise returns the numerical error of the log-likelihoods that the optimiser sees.
func (m Model) noise() float64 {
	if m.Surrogate == nil {
		return 0
	}
	return m.Surrogate.Noise
}

func (m Model) tolerance() float64 { return cmp.Or(m.Tolerance, 5e-4) }

// problem returns the search for the values under which the used terms are most likely.
func (s space) problem(use []bool) optimise.Problem {
	p := optimise.Problem{
		Axes: s.box, Start: s.place(s.Start()), Tolerance: s.tolerance(), Quadratic: s.Sandwich,
		Objective: func([]optimise.Axis) optimise.Objective { return s.objective(use) },
	}
	if s.Surrogate != nil {
		p.Surrogate, p.Tolerance = s.surrogate(s.Surrogate, use), s.noise()/2
	}
	if s.Draw != nil {
		p.Draw = func(x []float64, rng *rand.Rand) []float64 {
			values := s.fill(s.Start(), x)
			s.Draw(values, rng)
			return s.place(values)
		}
	}
	return p
}

func (s space) surrogate(of *Surrogate, use []bool) *optimise.Surrogate {
	if of == nil {
		return nil
	}
	at := func(ctx context.Context, x []float64) func([]optimise.Axis) optimise.Objective {
		local := s.approximated(ctx, of, x)
		return func(box []optimise.Axis) optimise.Objective {
			within := local
			within.box = box
			return within.objective(use)
		}
	}
	return &optimise.Surrogate{At: at, Noise: of.Noise, Coarse: s.surrogate(of.Coarse, use)}
}

// approximated returns the space with a surrogate's approximation at x as its likelihood, or as it is if there is no surrogate.
func (s space) approximated(ctx context.Context, by *Surrogate, x []float64) space {
	if by != nil {
		likelihood := by.At(ctx, s.fill(s.Start(), x))
		s.Surrogate, s.New = nil, func() (Likelihood, Gradient) { return likelihood(), nil }
	}
	return s
}

// costly reports whether weights·x involves a costly parameter.
func (s space) costly(weights []float64) bool {
	for i, a := range s.axes {
		if a.Costly && weights[i] != 0 {
			return true
		}
	}
	return false
}
