package fit

import (
	"context"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"github.com/heed-models/heed/internal/testassert"
)

// curved is a mean that is far from linear in its parameter.
func curved(x float64) float64 { return x + x*x*x/3 }

// curvedModel returns a model of y, and its twin with a surrogate whose log-likelihood is off by the error at each centre.
func curvedModel(y []float64, noise float64, errorAt func(centre float64) float64) (exact, approximated Model) {
	costly := location
	costly.Costly = true
	exact = normal(y, func(v []float64) (float64, float64) { return curved(v[0]), v[1] }, costly, spread)
	approximated = exact
	approximated.Surrogate = &Surrogate{Noise: noise, At: func(_ context.Context, values Values) func() Likelihood {
		at := values[0][0]
		offset := errorAt(at) / float64(len(y))
		tangent := normal(y, func(v []float64) (float64, float64) { return curved(at) + (1+at*at)*(v[0]-at), v[1] }, costly, spread)
		return func() Likelihood {
			likelihood, _ := tangent.New()
			return func(values Values, use []bool, terms []float64) {
				likelihood(values, use, terms)
				for i := range terms {
					terms[i] += offset
				}
			}
		}
	}}
	return exact, approximated
}

// sameEstimates checks the estimates and the ends of their intervals, as means over the fits.
func sameEstimates(t *testing.T, want Result, fits ...Result) {
	t.Helper()
	for i, w := range want.Estimates {
		var value, low, high float64
		for _, r := range fits {
			e, n := r.Estimates[i], float64(len(fits))
			value, low, high = value+e.Value/n, low+e.Low/n, high+e.High/n
		}
		for _, pair := range [][2]float64{{value, w.Value}, {low, w.Low}, {high, w.High}} {
			testassert.Near(t, w.Name, pair[0], pair[1], 0.15*(w.High-w.Low))
		}
	}
}

func TestANoisySurrogateGivesTheEstimatesOfTheLikelihoodItself(t *testing.T) {
	const noise = 0.2
	settings := Settings{Folds: 4, Intervals: true}
	var want Result
	var fits []Result
	for seed := range uint64(20) {
		var made atomic.Int64
		exact, m := curvedModel(sample(6, 400, 4, 1), noise, func(centre float64) float64 {
			made.Add(1)
			return noise * rand.New(rand.NewPCG(math.Float64bits(centre), seed)).NormFloat64()
		})
		want, fits = mustFit(t, exact, settings), append(fits, mustFit(t, m, settings))
		testassert.Near(t, "held-out log-likelihood", fits[seed].HeldOutLogLikelihood(), want.HeldOutLogLikelihood(), 1)
		if made.Load() > 100 {
			t.Errorf("the fit made %d approximations", made.Load())
		}
	}
	sameEstimates(t, want, fits...)
}

func TestASpikeInTheSurrogateAtTheOptimumDoesNotNarrowTheIntervals(t *testing.T) {
	var want Result
	exact, m := curvedModel(sample(6, 40, 0, 1), 0.2, func(centre float64) float64 {
		if math.Abs(centre-want.Values[0][0]) < 1e-9 {
			return 2
		}
		return 0
	})
	want = mustFit(t, exact, Settings{Starts: 1, Intervals: true})
	m.Starts = []Values{want.Values}
	sameEstimates(t, want, mustFit(t, m, Settings{Intervals: true}))
}

func TestAnEstimateThatAnotherStartContradictsIsFlagged(t *testing.T) {
	m := normal(sample(9, 100, 2, 1), func(v []float64) (float64, float64) { return math.Abs(v[0]), v[1] }, location, spread)
	m.Starts = []Values{{{-1, 1}}, {{1, 1}}}
	if r := mustFit(t, m, Settings{}); !r.Estimates[0].DependsOnStart || r.Estimates[1].DependsOnStart {
		t.Errorf("estimates = %+v, but the sign of the mean, and nothing else, depends on the start", r.Estimates)
	}
}
