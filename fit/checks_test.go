package fit

import (
	"math"
	"testing"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/internal/testassert"
)

func standardChecks(observed ...float64) (checks []Check) {
	for _, x := range observed {
		checks = append(checks, Check{Observed: x, Predicted: estimate.Normal(0, 1)})
	}
	return checks
}

func TestAModelFailsByManyMissesOrByOneThatIsFar(t *testing.T) {
	for _, c := range []struct {
		observed  []float64
		outside   int
		describes bool
	}{
		{[]float64{0, 1, -1, 1.9, 0, 0, 0, math.NaN()}, 0, true},
		{[]float64{0, 1, -1, 2.1, 0, 0, 0, 0}, 1, true},
		{[]float64{0, 1, -1, -5, 0, 0, 0, 0}, 1, false},
		{[]float64{2.1, -2.3, 2.2, 0, 0, 0, 0, 0}, 3, false},
	} {
		a := Assess(standardChecks(c.observed...))
		if len(a.Outside) != c.outside || a.Describes != c.describes || c.outside == 3 && a.Outside[0].Observed != -2.3 || c.outside == 0 && len(a.Checks) != 7 {
			t.Errorf("%v gives %+v", c.observed, a)
		}
	}
}

func TestTheTrueModelSeldomFailsItsChecks(t *testing.T) {
	const sets = 2000
	rng, failed, curves := random.New(1, "checks", 0), 0.0, 0.0
	for range sets {
		observed := make([]float64, 20)
		for i := range observed {
			observed[i] = rng.NormFloat64()
		}
		if !Assess(standardChecks(observed...)).Describes {
			failed++
		}
		if worst, _ := CheckCurve(standardChecks(observed...), 0); worst.Outside() {
			curves++
		}
	}
	testassert.Near(t, "share of data sets that fail", failed/sets, 0.06, 0.03)
	testassert.Near(t, "share of curves that are outside", curves/sets, 0.05, 0.015)
}
