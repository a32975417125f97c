package fit

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A Limit is an upper bound on one parameter that is a multiple of another. Each of the two is either fixed or on the Log scale.
//
// Below the limit a fit is as it would be without. Above it a penalty rises steeply, which only plentiful data overcome. A
// parameter that meets its limit is [Estimate.OnBound], and an interval that does is open. A fixed parameter has no limit.
type Limit struct {
	Name, Per string
	Most      float64
}

// addLimit applies a limit at each level of its parameters. They share one penalty, so that it does not grow with their number.
func (s *space) addLimit(limit Limit) {
	const deviation = 0.2 // of the logarithm
	limited, per := s.Index(limit.Name), s.Index(limit.Per)
	if s.Parameters[limited].Fixed {
		return
	}
	x := s.place(s.Start())
	values, levels := s.fill(s.Start(), x), s.levels(limited, per)
	steepness := 1 / deviation / math.Sqrt(float64(len(levels)))
	for _, l := range levels {
		q := s.quotient(l, limited, per)
		edge := floats.Dot(q.weights, x) + math.Log(limit.Most/q.of(values))
		floats.Scale(steepness, q.weights)
		s.priors = append(s.priors, linearPrior{weights: q.weights, mean: steepness * edge, oneSided: true})
	}
}

// meetsLimit reports whether x is past a limit, and a move along sign × weights would raise the limited parameter.
func (s space) meetsLimit(x, weights []float64, sign float64) bool {
	for _, prior := range s.priors {
		if !prior.oneSided || x == nil || prior.residual(x) == 0 {
			continue
		}
		for i, w := range prior.weights {
			if w > 0 && sign*weights[i] > 0 {
				return true
			}
		}
	}
	return false
}
