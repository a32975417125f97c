package fit

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/heed-models/heed/internal/testassert"
)

// spreadWithin is a normal model whose deviation is at most so many times its mean.
func spreadWithin(y []float64, most float64, deviation Parameter) Model {
	mean := spread
	mean.Name = "mean"
	m := normal(y, plain, mean, deviation)
	m.Limits = []Limit{{Name: "deviation", Per: "mean", Most: most}}
	return m
}

func TestALimitThatIsNotMetChangesNothing(t *testing.T) {
	m, settings := spreadWithin(sample(1, 50, 3, 2), 2, spread), Settings{Intervals: true}
	with := mustFit(t, m, settings)
	m.Limits = nil
	for i, want := range mustFit(t, m, settings).Estimates {
		got := with.Estimates[i]
		testassert.Near(t, got.Name, got.Value, want.Value, 0.01)
		testassert.Near(t, "its low end", got.Low, want.Low, 0.01)
		testassert.Near(t, "its high end", got.High, want.High, 0.01)
		if got.OnBound {
			t.Errorf("%s is on a bound", got.Name)
		}
	}
}

func TestALimitHoldsBackFewDataAndYieldsToMany(t *testing.T) {
	const most = 0.5
	for _, n := range []int{10, 10000} {
		y := sample(2, n, 3, 3)
		m := spreadWithin(y, most, spread)
		r := mustFit(t, m, Settings{Intervals: true})

		// The penalised maximum, by enumeration.
		centre, scatter := stat.PopMeanVariance(y, nil)
		best, want := math.Inf(-1), 0.0
		for mean := 1.0; mean < 7; mean += 0.005 {
			for ratio := 0.3; ratio < 2; ratio += 0.005 {
				deviation, excess := ratio*mean, max(0, math.Log(ratio/most))/0.2
				fit := -float64(n)*(math.Log(deviation)+(scatter+(mean-centre)*(mean-centre))/(2*deviation*deviation)) - excess*excess/2
				if fit > best {
					best, want = fit, ratio
				}
			}
		}
		mean, deviation := r.Estimates[0], r.Estimates[1]
		testassert.Near(t, "deviation per mean", deviation.Value/mean.Value, want, 0.01)
		testassert.Near(t, "log-likelihood, which excludes the penalty", r.LogLikelihood, m.LogLikelihood(r.Values), 1e-6)
		if !deviation.OnBound || !math.IsNaN(deviation.High) || math.IsNaN(deviation.Low) {
			t.Errorf("from %d data, the deviation is %+v; want it on its bound, and open above", n, deviation)
		}
		if mean.OnBound || math.IsNaN(mean.Low+mean.High) {
			t.Errorf("from %d data, the mean is %+v; want a closed interval", n, mean)
		}
	}
}

func TestAFixedParameterHasNoLimit(t *testing.T) {
	y := sample(3, 50, 3, 1)
	testassert.Near(t, "mean", mustFit(t, spreadWithin(y, 0.1, unit), Settings{}).Estimates[0].Value, stat.Mean(y, nil), 0.01)
}
