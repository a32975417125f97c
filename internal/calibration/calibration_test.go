package calibration

import (
	"testing"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/random"
)

func TestIntervalsCanFailInBothDirections(t *testing.T) {
	const repeats = 200
	for _, c := range []struct {
		cohorts     int
		width, bias float64
		fault       string
		atLeast     int // of the repeats
	}{
		{fewest, 1, 0, "", 198},
		{fewest, 2.5, 0, "too wide", 190},
		{fewest, 2, 0, "too wide", 100},
		{fewest, 0.5, 0, "too narrow", 180},
		{fewest, 1, 2, "biased", 190},
		{400, 1, 0, "", 198},
		{400, 1.5, 0, "too wide", 190},
		{400, 0.7, 0, "too narrow", 190},
	} {
		rng, found := random.New(1, "intervals", 0), 0
		for range repeats {
			var s score
			for range c.cohorts {
				s.add(estimate.Normal(c.bias+rng.NormFloat64(), c.width))
			}
			if s.fault() == c.fault {
				found++
			}
		}
		if found < c.atLeast {
			t.Errorf("%+v was judged so %d times in %d", c, found, repeats)
		}
	}
}
