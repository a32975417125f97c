package guard

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/heed-models/heed/internal/random"
)

type quantity func(*rand.Rand) float64

func normal(mean, sd float64) quantity {
	return func(rng *rand.Rand) float64 { return mean + sd*rng.NormFloat64() }
}

func levels(values ...float64) quantity {
	return func(rng *rand.Rand) float64 { return oneOf(rng, values...) }
}

func speed(rng *rand.Rand) float64 { return oneOf(rng, 0.0, 1) * 8 * rng.ExpFloat64() }

func column(rng *rand.Rand, n int, draw quantity, tick float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = onClock(draw(rng), tick)
	}
	return values
}

func TestCodesAreFoundAmongOddAndRoundedValues(t *testing.T) {
	for name, test := range map[string]struct {
		draw quantity
		code float64
	}{
		"pupil":            {normal(4, 0.7), -999},
		"blinks":           {normal(4, 0.5), 0},
		"blinks in pixels": {normal(3000, 400), 0},
		"within the range": {normal(1100, 300), 999},
		"z-scores":         {normal(0, 1), 99},
		"speed":            {speed, -1},
		"doses":            {levels(0, 1, 3, 10), 9999},
		"yes or no":        {levels(0, 1), -99},
	} {
		for seed := range 30 {
			rng := random.New(1, name, seed)
			values := column(rng, 400, test.draw, oneOf(rng, 1e-6, 0.01, 0.1))
			for i := range values {
				switch draw := rng.Float64(); {
				case draw < 0.1:
					values[i] = test.code
				case draw < 0.15:
					values[i] *= oneOf(rng, 0.3, 2, math.NaN())
				}
			}
			if code, count := MissingCode(values); count == 0 || code != test.code {
				t.Errorf("%s, seed %d: found %g in %d cells, want %g", name, seed, code, count, test.code)
			}
		}
	}
	values := append(column(random.New(1, "once", 0), 500, normal(4, 1), 0.01), -999)
	if code, count := MissingCode(values); code != -999 || count != 1 {
		t.Errorf("found %g in %d cells, want -999 in one", code, count)
	}
}

func TestHonestColumnsHaveNoCode(t *testing.T) {
	for name, draw := range map[string]quantity{
		"speed":        speed,
		"rest or run":  func(rng *rand.Rand) float64 { return oneOf(rng, 0.0, 1) * normal(15, 5)(rng) },
		"doses":        levels(0, 100, 110, 120),
		"log doses":    levels(-1, 0, 0.5, 1),
		"yes or no":    levels(0, 1),
		"contrast":     levels(-1, 1),
		"percent":      levels(1, 25, 50, 99),
		"z-scores":     normal(0, 1),
		"pupil":        normal(1000, 200),
		"heart rate":   normal(75, 10),
		"days":         func(rng *rand.Rand) float64 { return float64(rng.IntN(30) - 1) },
		"a long tail":  func(rng *rand.Rand) float64 { return math.Exp(normal(2, 1)(rng)) },
		"always zero":  levels(0),
		"never filled": levels(math.NaN()),
	} {
		for seed := range 80 {
			rng := random.New(1, name, seed)
			if code, count := MissingCode(column(rng, oneOf(rng, 10, 60, 1000), draw, oneOf(rng, 1e-3, 0.1, 1))); count > 0 {
				t.Errorf("%s, seed %d: %g is taken for a code in %d cells", name, seed, code, count)
			}
		}
	}
}
