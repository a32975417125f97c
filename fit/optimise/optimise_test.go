package optimise

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/internal/testassert"
)

// residuals is the objective of observations with normal errors: minus half their sum of squares.
type residuals func(x []float64) []float64

func (r residuals) LogLikelihood(x []float64) float64 { return floats.Sum(r.Terms(x)) }

func (r residuals) Terms(x []float64) []float64 {
	terms := r(x)
	floats.Mul(terms, terms)
	floats.Scale(-0.5, terms)
	return terms
}

func (r residuals) jacobian(x []float64) *mat.Dense {
	jacobian := mat.NewDense(len(r(x)), len(x), nil)
	fd.Jacobian(jacobian, func(y, x []float64) { copy(y, r(x)) }, x, &fd.JacobianSettings{Formula: fd.Central})
	return jacobian
}

func (r residuals) Gradient(x []float64) []float64 {
	var gradient mat.VecDense
	gradient.MulVec(r.jacobian(x).T(), mat.NewVecDense(len(r(x)), r(x)))
	gradient.ScaleVec(-1, &gradient)
	return gradient.RawVector().Data
}

func (r residuals) Information(x []float64) *mat.SymDense {
	var information mat.SymDense
	information.SymOuterK(1, r.jacobian(x).T())
	return &information
}

// problem has axes from -3 to 3, which are typically from -0.5 to 0.5.
func (r residuals) problem(start ...float64) Problem {
	p := Problem{Start: start, Tolerance: 1e-8, Objective: func([]Axis) Objective { return r }}
	for i := range start {
		p.Axes = append(p.Axes, Axis{Min: -3, Max: 3, Typical: -0.5, Parameter: i})
	}
	return p
}

// linearised returns the problem with a surrogate that is linear in the first so many axes.
func (r residuals) linearised(costly int, start ...float64) Problem {
	p := r.problem(start...)
	for i := range costly {
		p.Axes[i].Costly = true
	}
	p.Tolerance, p.Surrogate = 0.005, &Surrogate{Noise: 0.01, At: func(_ context.Context, centre []float64) func([]Axis) Objective {
		slopes := r.jacobian(centre)
		return residuals(func(x []float64) []float64 {
			y := r(slices.Concat(centre[:costly], x[costly:]))
			for i := range costly {
				floats.AddScaled(y, x[i]-centre[i], mat.Col(nil, i, slopes))
			}
			return y
		}).problem().Objective
	}}
	return p
}

// rosenbrock has a curved ridge, whose top is 0 at (1, 1).
var rosenbrock residuals = func(x []float64) []float64 { return []float64{100 * (x[1] - x[0]*x[0]), 10 * (1 - x[0])} }

// rippled has a local maximum wherever each coordinate is near a multiple of 0.4. The highest is 0, where all are 0.8.
var rippled residuals = func(x []float64) (y []float64) {
	for _, value := range x {
		y = append(y, 7*(value-0.8), 10*math.Sin(math.Pi*value/0.4))
	}
	return y
}

func nearAll(t *testing.T, got, want []float64, tolerance float64) {
	t.Helper()
	if !floats.EqualApprox(got, want, tolerance) {
		t.Errorf("location = %v, want %v", got, want)
	}
}

func TestALocalSearchFollowsACurvedRidge(t *testing.T) {
	withSurrogate := rosenbrock.linearised(1, -1.2, 1)
	for tolerance, p := range map[float64]Problem{1e-4: rosenbrock.problem(-1.2, 1), 0.03: withSurrogate} {
		end := p.MaximiseFrom(t.Context(), p.Start)
		nearAll(t, end.X, []float64{1, 1}, tolerance)
		if !end.Converged {
			t.Error("the search did not converge")
		}
	}
}

func TestABoundAndAPenaltyBothHoldACoordinate(t *testing.T) {
	bounded, penalised := rosenbrock.problem(-1.2, 1), rosenbrock.problem(-1.2, 1)
	bounded.Axes[0].Max, penalised.Penalty = 0.5, Penalty{Weights: []float64{1, 0}, Target: 0.5, Strength: 1e7}
	for _, p := range []Problem{bounded, penalised} {
		end := p.MaximiseFrom(t.Context(), p.Start)
		nearAll(t, end.X, []float64{0.5, 0.25}, 1e-4)
		testassert.Near(t, "log-likelihood", end.LogLikelihood, -12.5, 1e-3)
	}
}

// A concave function is at its maximum in a box if, and only if, it rises along no axis that has room.
func TestTheMaximumOfAQuadraticInABoxCannotBeBettered(t *testing.T) {
	for seed := range 200 {
		rng, n := random.New(1, "quadratic", seed), 1+seed%7
		factor, gradient, low, high := mat.NewDense(n, n, nil), make([]float64, n), make([]float64, n), make([]float64, n)
		factor.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, factor)
		for i := range n {
			gradient[i], low[i], high[i] = 2*rng.NormFloat64(), min(0, rng.NormFloat64()-1), max(0, rng.NormFloat64()+1)
		}
		var product mat.SymDense
		product.SymOuterK(1, factor)
		hessian := Ridged(&product, 0.01)
		d := maximiseQuadratic(gradient, hessian, low, high)
		for i := range n {
			const rounding = 1e-9
			slope := gradient[i] - floats.Dot(mat.Row(nil, i, hessian), d)
			if d[i] < low[i]-rounding || d[i] > high[i]+rounding || slope > rounding && d[i] < high[i]-rounding || slope < -rounding && d[i] > low[i]+rounding {
				t.Errorf("problem %d, axis %d: slope %g at %g, between %g and %g", seed, i, slope, d[i], low[i], high[i])
			}
		}
	}
}

func search(t *testing.T, b BasinHopping, p Problem, seed uint64) []Location {
	t.Helper()
	return testassert.Must(b.Search(t.Context(), p, seed))
}

func TestEverySeedFindsTheHighestOfManyMaxima(t *testing.T) {
	withSurrogate := rippled.linearised(2, 0, 0, 0)
	for _, p := range []Problem{rippled.problem(0, 0, 0), withSurrogate} {
		if alone := search(t, BasinHopping{}, p, 0); len(alone) != 1 || alone[0].LogLikelihood > -40 {
			t.Errorf("with no starts, the search went beyond the nearest maximum: %v", alone)
		}
		for seed := range uint64(10) {
			ends := search(t, BasinHopping{Starts: 8, Effort: 16}, p, seed)
			nearAll(t, ends[0].X, []float64{0.8, 0.8, 0.8}, 0.01)
			if !slices.IsSortedFunc(ends, BestFirst) {
				t.Errorf("seed %d: the ends are out of order", seed)
			}
		}
	}
}

func TestTheSearchIsAsLongAsTheMaximaCallFor(t *testing.T) {
	method := BasinHopping{Starts: 8, Effort: 10}
	if ends := search(t, method, rosenbrock.problem(0, 0), 1); len(ends) != method.Starts {
		t.Errorf("%d searches of a single maximum, want %d", len(ends), method.Starts)
	}
	// Each side has a maximum of 0 and explains the data in its own way, so each is worth Starts × Effort searches.
	twins := residuals(func(x []float64) []float64 {
		return []float64{60 * (x[0]*x[0] - 0.25), 3 * (1 + math.Tanh(50*x[0])) / 2, 3 * (1 - math.Tanh(50*x[0])) / 2}
	})
	method.Moves = []Move{Recombine} // every end is then returned
	testassert.Near(t, "searches of two maxima", float64(len(search(t, method, twins.problem(0.3), 1))), 8+80, 4)
}

func TestARidgeCountsAsOneMaximum(t *testing.T) {
	p := residuals(func(x []float64) []float64 { return []float64{10 * (x[0] + x[1])} }).linearised(2, 1, 1)
	ends := search(t, BasinHopping{Starts: 8, Moves: []Move{Recombine}}, p, 1)
	testassert.Near(t, "log-likelihood", ends[0].LogLikelihood, 0, 0.01)
	testassert.Near(t, "searches", float64(len(ends)), 2*8, 0)
}

func TestRecombiningDrawsCostlyAxesAfreshAndHalfOfAll(t *testing.T) {
	const known, draws = 7.0, 2000
	p := Problem{Axes: make([]Axis, 8)}
	for i := range p.Axes {
		p.Axes[i] = Axis{Min: -9, Max: 9, Costly: i < 2, Parameter: i}
	}
	found, rng := population{{Location: Location{X: slices.Repeat([]float64{known}, 8)}}}, rand.New(rand.NewPCG(1, 2))
	inherited := 0.0
	for range draws {
		for i, x := range (job{move: Recombine}).begin(p, found, rng) {
			if x == known && p.Axes[i].Costly {
				t.Fatalf("costly axis %d was inherited", i)
			} else if x == known {
				inherited++
			}
		}
	}
	testassert.Near(t, "axes inherited", inherited/draws, 4, 0.1)
}

func TestTheProblemCanDrawItsOwnStarts(t *testing.T) {
	p := rippled.problem(0, 0, 0, 0, 0)
	p.Draw = func([]float64, *rand.Rand) []float64 { return slices.Repeat([]float64{0.7}, 5) }
	testassert.Near(t, "log-likelihood", search(t, BasinHopping{Starts: 2}, p, 1)[0].LogLikelihood, 0, 1e-6)
}

func TestTheObjectiveItselfRanksTheLeadingMaxima(t *testing.T) {
	tilted := func(tilt float64) residuals {
		return func(x []float64) []float64 {
			side := math.Tanh(50 * x[0])
			return []float64{20 * (x[0]*x[0] - 0.25), 2 * (1 + side), 2 * (1 - side), 1 + tilt*side}
		}
	}
	p := tilted(0.4).linearised(1, -0.4)
	p.Objective = tilted(-0.4).problem().Objective
	nearAll(t, search(t, BasinHopping{Starts: 8}, p, 1)[0].X, []float64{0.5}, 0.01)
}

func TestASearchEndsWhereNothingHasALikelihood(t *testing.T) {
	impossible := residuals(func([]float64) []float64 { return []float64{math.Inf(1)} })
	withSurrogate := impossible.linearised(0, 0, 0)
	for _, p := range []Problem{impossible.problem(0, 0), withSurrogate} {
		if best := search(t, BasinHopping{Starts: 4}, p, 1)[0]; !math.IsInf(best.LogLikelihood, -1) {
			t.Errorf("log-likelihood = %g", best.LogLikelihood)
		}
	}
}

func TestThreadsDoNotChangeASearch(t *testing.T) {
	p := rippled.linearised(2, 0, 0, 0)
	places := func() (all [][]float64) {
		for _, end := range search(t, BasinHopping{Starts: 4}, p, 1) {
			all = append(all, end.X)
		}
		return all
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := places()
	runtime.GOMAXPROCS(5)
	if together := places(); !reflect.DeepEqual(together, alone) {
		t.Errorf("five threads give %v, and one gives %v", together, alone)
	}
}

func TestACancelledSearchSaysSo(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (BasinHopping{Starts: 8}).Search(ctx, rippled.problem(0, 0), 1); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
}
