package fit

import (
	"context"
	"errors"
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/internal/testassert"
)

func sample(seed uint64, n int, mean, deviation float64) []float64 {
	rng, y := random.New(seed, "sample", 0), make([]float64, n)
	for i := range y {
		y[i] = mean + deviation*rng.NormFloat64()
	}
	return y
}

// normal is a model of y, in groups of ten, whose mean and deviation are functions of the values.
func normal(y []float64, shape func(v []float64) (mean, deviation float64), parameters ...Parameter) Model {
	m := Model{Name: "normal", Parameters: parameters, Observations: len(y)}
	for i := range y {
		m.Groups = append(m.Groups, i/10)
	}
	m.New = func() (Likelihood, Gradient) {
		return func(values Values, _ []bool, terms []float64) {
			mean, deviation := shape(values[0])
			for i := range y {
				z := (y[i] - mean) / deviation
				terms[i] = -z*z/2 - math.Log(deviation*math.Sqrt(2*math.Pi))
			}
		}, nil
	}
	return m
}

func plain(v []float64) (mean, deviation float64) { return v[0], v[1] }

var (
	location = Parameter{Name: "mean", Bounds: Range{-50, 50}, Typical: Range{-5, 5}}
	spread   = Parameter{Name: "deviation", Value: 1, Scale: Log, Bounds: Range{1e-3, 1e3}, Typical: Range{0.1, 10}}
	unit     = Parameter{Name: "deviation", Value: 1, Fixed: true}
)

func mustFit(t *testing.T, m Model, s Settings) Result {
	t.Helper()
	r, err := Fit(t.Context(), m, s)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestNormalMatchesClosedForms(t *testing.T) {
	y := sample(1, 50, 3, 2)
	mean, deviation := stat.PopMeanStdDev(y, nil)
	numeric := normal(y, plain, location, spread)
	analytic := numeric
	analytic.New = func() (Likelihood, Gradient) {
		likelihood, _ := numeric.New()
		return likelihood, func(v Values, use []bool, gradient Values) {
			for i := range y {
				if z := (y[i] - v[0][0]) / v[0][1]; use[i] {
					gradient[0][0] += z / v[0][1]
					gradient[0][1] += (z*z - 1) / v[0][1]
				}
			}
		}
	}
	for _, m := range []Model{numeric, analytic} {
		r := mustFit(t, m, Settings{Starts: 3, Intervals: true})
		testassert.Near(t, "mean", r.Estimates[0].Value, mean, 0.01)
		testassert.Near(t, "deviation", r.Estimates[1].Value, deviation, 0.01)
		maximum := -25 * (math.Log(2*math.Pi*deviation*deviation) + 1)
		testassert.Near(t, "AIC", r.AIC(), 4-2*maximum, 0.002)
		testassert.Near(t, "BIC", r.BIC(), 2*math.Log(50)-2*maximum, 0.002)
		// With the deviation maximised out, twice the fall is n log(1 + shift²/deviation²).
		half := deviation * math.Sqrt(math.Expm1(estimate.Z*estimate.Z/50))
		testassert.Near(t, "low", r.Estimates[0].Low, mean-half, 0.005)
		testassert.Near(t, "high", r.Estimates[0].High, mean+half, 0.005)
		if e := r.Estimates[0]; e.OnBound || e.Unidentified || r.Flat != nil || r.Agree != 3 || !r.Converged {
			t.Errorf("a well-behaved fit is flagged: %+v", r)
		}
	}
}

func TestInseparableParametersAreFlaggedAndTheirRatioIsNot(t *testing.T) {
	y := sample(2, 400, 4, 1)
	a, b := spread, spread
	a.Name, b.Name = "a", "b"
	m := normal(y, func(v []float64) (float64, float64) { return v[0] / v[1], 1 }, a, b)
	m.Ratios = []Ratio{{Name: "a_to_b", Numerator: "a", Denominator: "b"}}
	for _, intervals := range []bool{false, true} {
		r := mustFit(t, m, Settings{Intervals: intervals})
		if e := r.Estimates; !e[0].Unidentified || !e[1].Unidentified || e[2].Unidentified {
			t.Errorf("want a and b unidentified and their ratio not: %+v", e)
		}
		if len(r.Flat) != 1 || len(r.Flat[0]) != 2 {
			t.Fatalf("flat directions = %v, want one with two parts", r.Flat)
		}
		testassert.Near(t, "weight", r.Flat[0][1].Weight, 1, 1e-3)
		if ratio, _ := r.Estimate("a_to_b", ""); intervals {
			testassert.Near(t, "low", ratio.Low, stat.Mean(y, nil)-estimate.Z/20, 0.002)
			testassert.Near(t, "high", ratio.High, stat.Mean(y, nil)+estimate.Z/20, 0.002)
		}
	}
}

func TestBoundsAreNeverCrossedAndAreFlagged(t *testing.T) {
	shape := func(v []float64) (float64, float64) {
		if v[0] < -1 || v[0] > 1 {
			t.Errorf("evaluated at %g, outside the bounds", v[0])
		}
		return v[0], 1
	}
	m := normal(sample(3, 100, 2, 1), shape, Parameter{Name: "mean", Bounds: Range{-1, 1}})
	e := mustFit(t, m, Settings{Starts: 3, Intervals: true}).Estimates[0]
	if e.Value != 1 || !e.OnBound || !math.IsNaN(e.High) || !(e.Low < 1) {
		t.Errorf("estimate = %+v, want 1, on its bound and open above", e)
	}
}

func TestStartsEscapeAPlateauAndAreCounted(t *testing.T) {
	shape := func(v []float64) (float64, float64) { return max(v[0], 1), 1 }
	r := mustFit(t, normal(sample(4, 100, 3, 1), shape, location), Settings{Starts: 6})
	testassert.Near(t, "mean", r.Estimates[0].Value, 3, 0.3)
	if r.Starts != 6 || r.Agree < 2 || r.Agree == 6 {
		t.Errorf("%d of %d starts agree, but the first is stuck on the plateau and most others are not", r.Agree, r.Starts)
	}
}

func TestHeldOutScoresUseOnlyTheOtherFolds(t *testing.T) {
	y := sample(5, 20, 1, 1)
	r := mustFit(t, normal(y, plain, location, unit), Settings{Folds: 5})
	for g, half := range [][]float64{y[:10], y[10:]} {
		other := stat.Mean(y[10-10*g:20-10*g], nil)
		want := normal(half, plain, location, unit).LogLikelihood(Values{{other, 1}})
		testassert.Near(t, "held-out score", r.HeldOut[g], want, 0.1)
		testassert.Near(t, "held-out mean", r.HeldOutValues[g][0][0], other, 0.011)
	}
}

func TestComparisonIsPairedByGroup(t *testing.T) {
	results := []Result{{HeldOut: []float64{-10, -100, -50}}, {HeldOut: []float64{-14, -105, -56}}, {HeldOut: []float64{-9, -103, -47}}}
	c := Compare(results)
	testassert.Near(t, "gain", c.Lead[1].Gain, 15, 1e-12)
	testassert.Near(t, "standard error", c.Lead[1].StandardError, math.Sqrt(3), 1e-12)
	if c.Best != 2 || c.BestRival != 2 || !c.Lead[1].Clear() || c.Lead[2].Clear() {
		t.Errorf("comparison = %+v", c)
	}
	for maker, want := range []int{1, 0} {
		if got := confusion([][]Result{results[:2]}, maker); got.Close != want || got.Wins[0] != 1 {
			t.Errorf("maker %d: %+v", maker, got)
		}
	}
	testassert.Near(t, "pooled score", pool(results).HeldOutLogLikelihood(), -494, 1e-12)
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	var m Model
	var results []Result
	for seed := range uint64(200) {
		m = normal(sample(seed, 60, 3, 2), plain, location, spread)
		results = append(results, mustFit(t, m, Settings{Intervals: true}))
	}
	for _, r := range scoreParameters(m, Values{{3, 2}}, results) {
		testassert.Near(t, r.Name+" coverage", r.Coverage.Share().Mean, 0.95, 0.045)
		testassert.Near(t, r.Name+" bias", r.Bias, 0, 0.08)
	}
}

func TestThreadsDoNotChangeTheResult(t *testing.T) {
	m, settings := normal(sample(6, 100, 1, 3), plain, location, spread), Settings{Starts: 5, Folds: 5, Intervals: true}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := mustFit(t, m, settings)
	runtime.GOMAXPROCS(4)
	if four := mustFit(t, m, settings); !reflect.DeepEqual(one, four) {
		t.Errorf("one thread gives %+v, four give %+v", one, four)
	}
}

func TestModelWithNothingFreeIsScored(t *testing.T) {
	m := normal(sample(7, 30, 0, 1), plain, Parameter{Name: "mean", Fixed: true}, unit)
	r := mustFit(t, m, Settings{Starts: 2, Folds: 3, Intervals: true})
	testassert.Near(t, "held-out score", r.HeldOutLogLikelihood(), m.LogLikelihood(m.Start()), 1e-9)
}

func TestBadModelsAreRefused(t *testing.T) {
	y := sample(8, 10, 0, 1)
	linearRatio := normal(y, plain, location, spread)
	linearRatio.Ratios = []Ratio{{Name: "r", Numerator: "mean", Denominator: "deviation"}}
	for name, m := range map[string]Model{
		"no data":       normal(nil, plain, location, spread),
		"log of zero":   normal(y, plain, location, Parameter{Name: "deviation", Scale: Log, Bounds: Range{0, 1}}),
		"linear ratio":  linearRatio,
		"no likelihood": normal(y, func([]float64) (float64, float64) { return math.NaN(), 1 }, location),
	} {
		if _, err := Fit(t.Context(), m, Settings{}); !input.IsError(err) {
			t.Errorf("%s: error = %v", name, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Fit(ctx, normal(y, plain, location, spread), Settings{}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: error = %v", err)
	}
}

func TestAnIntervalReachesRoundASecondOptimumThatIsAsGood(t *testing.T) {
	y := sample(9, 100, 2, 1)
	m := normal(y, func(v []float64) (float64, float64) { return math.Abs(v[0]), 1 }, location)
	e, edge := mustFit(t, m, Settings{Starts: 8, Intervals: true}).Estimates[0], stat.Mean(y, nil)+estimate.Z/10
	testassert.Near(t, "low", e.Low, -edge, 0.02)
	testassert.Near(t, "high", e.High, edge, 0.02)
}

func TestAStudyGivesEachSubjectItsOwnFitAndIntervalsOnlyToTheFirstModel(t *testing.T) {
	var models [][]Model
	for seed := range uint64(3) {
		y := sample(seed, 30, 1, 2)
		models = append(models, []Model{normal(y, plain, location, spread), normal(y, plain, location, unit)})
	}
	settings, reported := Settings{Starts: 2, Intervals: true}, 0
	results, err := fitAll(t.Context(), 3, 2, func(set int) ([]Model, error) { return models[set], nil }, nil, settings, func(done, _ int) { reported = done })
	if err != nil || reported != 6 {
		t.Fatalf("error = %v after %d of 6 fits", err, reported)
	}
	if !reflect.DeepEqual(results[2][0], mustFit(t, models[2][0], settings)) || results[2][1].Estimates[0].Profiled {
		t.Errorf("results = %+v", results[2])
	}
}

func TestAFoldHasNoSayInWhichOptimumScoresIt(t *testing.T) {
	// The mean can only be near 1 or near -1. The first group pulls harder, so all the data choose 1, and the second alone -1.
	y := append(slices.Repeat([]float64{3}, 10), slices.Repeat([]float64{-1}, 10)...)
	m := normal(y, func(v []float64) (float64, float64) { return math.Copysign(1, v[0]), 1 }, Parameter{Name: "side", Value: -2, Bounds: Range{-5, 5}})
	if r := mustFit(t, m, Settings{Starts: 3, Folds: 2}); r.Values[0][0] < 0 || r.HeldOutValues[0][0][0] > 0 {
		t.Errorf("side = %v for all the data and %v without the first group", r.Values, r.HeldOutValues[0])
	}
}
