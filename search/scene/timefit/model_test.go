package timefit

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/search/scene/setsize"
)

func TestTheSplineHasTheMeanAndVarianceOfTheSearchersVariation(t *testing.T) {
	for _, value := range []float64{0.11, 1, 3.3} {
		first, weights := spline(0, value)
		var total, mean, variance float64
		for i, weight := range weights {
			off := math.Log(knot{first + i}.value(0) / value)
			total, mean, variance = total+weight, mean+weight*off, variance+weight*off*off
		}
		testassert.Near(t, "total", total, 1, 1e-12)
		testassert.Near(t, "mean", mean, 0, 1e-12)
		testassert.Near(t, "deviation", math.Sqrt(variance+spacings[0]*spacings[0]/12), 0.15, 1e-12)
	}
}

// moments returns the chance of a key, and its mean time.
func moments(d density, key, parameters int) (chance, time float64) {
	integral := func(power float64) (sum float64) {
		for from := 0.0; from < 30; from += 0.05 {
			sum += quad.Fixed(func(t float64) float64 { return math.Pow(t, power) * d(key, t, make([]float64, parameters)) }, from, from+0.05, 6, nil, 0)
		}
		return sum
	}
	return integral(0), integral(1) / integral(0)
}

func TestRivalsAgainstTheirClosedForms(t *testing.T) {
	six := Stimulus{Cell: setsize.Cell{SetSize: 6, Present: true}}
	d := serial().density([]float64{0.2, 0.05, 0.04, 1.5, 0.3, 0, 3, 0.1}, six)
	chance, time := moments(d, 1, 8)
	testassert.Near(t, "the serial searcher's hits", chance, 0.9, 1e-6)
	testassert.Near(t, "their time", time, 0.2+3.5*0.04+3*0.04*1.5*1.5, 1e-6)
	_, time = moments(d, 0, 8)
	testassert.Near(t, "the time of a miss", time, 0.25+6*0.04+3*0.04*1.5*1.5, 1e-6)

	const drift, separation, start = 1.2, 1.8, 0.35
	d = diffusion().density([]float64{0.2, drift, separation, start}, six)
	upper, upperTime := moments(d, 1, 4)
	lower, lowerTime := moments(d, 0, 4)
	testassert.Near(t, "the diffusion's hits", upper, math.Expm1(-2*drift*separation*start)/math.Expm1(-2*drift*separation), 1e-4)
	testassert.Near(t, "its mean time", upper*upperTime+lower*lowerTime, 0.2+separation*(upper-start)/drift, 1e-4)
}

func TestTheLikelihoodIsThatOfTheSearcherItself(t *testing.T) {
	w := newWorld(t)
	heed, rng := w.family(t, 5000), rand.New(rand.NewPCG(1, 1))
	own := w.truth(0.9)[0][:len(heed.own)]
	play := heed.player(own)
	for _, trial := range w.design(1)[:2] {
		var times estimate.Sample
		const searches = 5000
		for range searches {
			if time, correct := play(trial.Stimulus, rng); correct {
				times.Add(time)
			}
		}
		chance, time := moments(heed.density(own, trial.Stimulus), keyOf(trial.Present), len(own))
		testassert.Near(t, "the chance of a right answer", chance, float64(times.Count())/searches, 4*math.Sqrt(chance*(1-chance)/searches))
		testassert.Near(t, "its time", time, times.Estimate().Mean, 4*times.StandardError())
	}
}

func TestScoresMatchFiniteDifferences(t *testing.T) {
	w := newWorld(t)
	heed := w.family(t, 10)
	trials := testassert.Must(heed.Simulator(w.design(10), w.truth(0.9)))(rand.New(rand.NewPCG(2, 2)))
	for _, f := range []family{heed, serial(), diffusion()} {
		m := testassert.Must(f.Bind(trials))
		values, got := m.Start(), make([]float64, len(m.Parameters))
		m.Scores(values, slices.Repeat([]bool{true}, len(trials)), func(_, _ int, derivatives []float64) {
			for i, d := range derivatives {
				got[i] += d
			}
		})
		for i, p := range m.Parameters {
			step := 1e-5 * max(p.Value, 0.01)
			at := func(change float64) float64 {
				moved := m.Start()
				for _, row := range moved {
					row[i] += change
				}
				return m.LogLikelihood(moved)
			}
			want := (at(step) - at(-step)) / (2 * step)
			testassert.Near(t, f.name+" "+p.Name, got[i], want, 1e-3*math.Abs(want)+1e-6)
		}
	}
}
