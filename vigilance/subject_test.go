package vigilance

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/internal/testassert"
)

func TestLagsAreThoseOfDelaysDrawnOneByOne(t *testing.T) {
	const n = 200_000
	rng := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		mean, spread float64
		ticks        int
	}{{2.1, 0.2, 24}, {0.3, 0.5, 3}, {1.25, 0, 1}, {0, 0.2, 5}} {
		lags := AppendLags(nil, c.mean, c.spread, c.ticks)
		testassert.Near(t, "total", floats.Sum(lags), 1, 1e-12)
		counts, scale := make([]float64, len(lags)), c.spread*c.mean/math.Sqrt(15-2.6*2.6)
		for range n {
			variable := rng.ExpFloat64() + rng.ExpFloat64()
			if rng.IntN(10) == 0 {
				variable *= 4
			}
			delay := c.mean + scale*(variable-2.6)
			if rng.IntN(100) == 0 {
				delay = 2 * c.mean * rng.Float64()
			}
			counts[min(int((rng.Float64()+delay)*float64(c.ticks)), len(lags)-1)]++
		}
		for tick, chance := range lags {
			testassert.Near(t, "share of a tick", counts[tick]/n, chance, 4.5*math.Sqrt(chance/n)+2e-4)
		}
	}
}
