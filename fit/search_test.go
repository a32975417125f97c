package fit

import (
	"context"
	"math"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/heed-models/heed/internal/testassert"
)

// landscape returns a model of 200 observations whose mean is a function of two costly parameters, and the highest
// log-likelihood that any mean can have. The data's own mean is 0.
func landscape(mean func(v []float64) float64) (m Model, highest float64) {
	y := sample(2, 200, 0, 1)
	floats.AddConst(-stat.Mean(y, nil), y)
	with := func(mean func([]float64) float64) Model {
		return normal(y, func(v []float64) (float64, float64) { return mean(v), 1 },
			Parameter{Name: "a", Value: 1, Bounds: Range{-20, 20}, Typical: Range{-5, 5}, Costly: true},
			Parameter{Name: "b", Value: 2, Bounds: Range{-20, 20}, Typical: Range{-5, 5}, Costly: true})
	}
	m = with(mean)
	m.Surrogate = &Surrogate{Noise: 0.2, At: func(_ context.Context, values Values) func() Likelihood {
		at := values[0]
		level, slope := mean(at), fd.Gradient(nil, mean, at, &fd.Settings{Formula: fd.Central})
		tangent := with(func(v []float64) float64 { return level + slope[0]*(v[0]-at[0]) + slope[1]*(v[1]-at[1]) })
		return func() Likelihood {
			likelihood, _ := tangent.New()
			return likelihood
		}
	}}
	return m, with(func([]float64) float64 { return 0 }).LogLikelihood(m.Start())
}

// hidden has a broad basin around the typical values, 9 short of the best, and one along a bound that reaches it.
func hidden(v []float64) float64 {
	a, b := v[0], v[1]
	return min(0.3+(a*a+b*b)/200, ((a-20)*(a-20)+(b+12)*(b+12)/10)/8)
}

func TestEverySeedFindsAMaximumFarFromTheTypicalValues(t *testing.T) {
	m, highest := landscape(hidden)
	m.Effort = 50
	testassert.Near(t, "one start", mustFit(t, m, Settings{}).LogLikelihood, highest-9, 0.5)
	for seed := range uint64(10) {
		testassert.Near(t, "the search", mustFit(t, m, Settings{Starts: 8, Seed: seed}).LogLikelihood, highest, 0.5)
	}
}

func TestAShortLastStepOnASharpBendIsChecked(t *testing.T) {
	// From the start, the tangent promises the best mean 0.1 away, where the true one is 0.5.
	m, highest := landscape(func(v []float64) float64 { d := v[0] - 1; return 1 - 10*d + 5000*math.Pow(d, 4) })
	// The mean is least where its derivative, 20000 d³ - 10, is 0.
	least := 1 - 7.5*math.Cbrt(10.0/20000)
	testassert.Near(t, "log-likelihood", mustFit(t, m, Settings{}).LogLikelihood, highest-100*least*least, 0.2)
}

func TestRefiningKeepsASharpMaximumOnWhichBothSurrogatesAgree(t *testing.T) {
	m, highest := landscape(func(v []float64) float64 { return 0.3 + math.Abs(v[0])/10 })
	coarse := *m.Surrogate
	coarse.Noise, m.Surrogate.Noise, m.Surrogate.Coarse = 0.01, 2, &coarse
	testassert.Near(t, "log-likelihood", mustFit(t, m, Settings{}).LogLikelihood, highest-9, 0.2)
}

func TestAModelsOwnStartsAreTheOnlyOnes(t *testing.T) {
	m := normal(sample(9, 100, 2, 1), func(v []float64) (float64, float64) { return math.Abs(v[0]), 1 }, location)
	m.Starts = []Values{{{-1}}, {{-4}}}
	if r := mustFit(t, m, Settings{Starts: 8}); r.Starts != 2 || r.Agree != 2 || r.Values[0][0] > 0 {
		t.Errorf("%d of %d starts agree on %v, but both lie on the negative side", r.Agree, r.Starts, r.Values)
	}
}
