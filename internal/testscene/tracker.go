package testscene

import (
	"math"
	"math/rand/v2"
	"strings"
)

// Tracker returns a poor eye tracker. It rounds to a tenth of a pixel, a pixel or 16, and gives one point in twenty as nothing,
// as a code for nothing, or as anywhere.
func Tracker(rng *rand.Rand) func(x, y float64) (float64, float64) {
	step := []float64{0.1, 1, 16}[rng.IntN(3)]
	return func(x, y float64) (float64, float64) {
		if rng.Float64() < 0.05 {
			odd := []float64{math.NaN(), 0, -32768, 1000 * rng.Float64()}[rng.IntN(4)]
			return odd, odd / 2
		}
		return step * math.Round(x/step), step * math.Round(y/step)
	}
}

// Shuffled returns a table with the rows below its header in a random order.
func Shuffled(text string, rng *rand.Rand) string {
	rows := strings.Split(strings.TrimSpace(text), "\n")
	rng.Shuffle(len(rows)-1, func(i, j int) { rows[i+1], rows[j+1] = rows[j+1], rows[i+1] })
	return strings.Join(rows, "\n") + "\n"
}
