package timefit

import (
	"fmt"
	"math"

	"github.com/heed-models/heed/fit"
)

// diffusion is a Wiener process between two bounds (Ratcliff 1978), with four parameters for each cell. "Present" is the upper bound.
func diffusion() family {
	own := []fit.Parameter{
		nonDecisionTime,
		{Name: "drift", Value: 2, Bounds: fit.Range{Low: -30, High: 30}, Typical: fit.Range{Low: 0.3, High: 6}}, // towards the right answer
		{Name: "separation", Value: 2, Scale: fit.Log, Bounds: fit.Range{Low: 0.2, High: 30}, Typical: fit.Range{Low: 0.8, High: 5}},
		{Name: "start", Value: 0.5, Scale: fit.Logit, Bounds: fit.Range{Low: 0.02, High: 0.98}, Typical: fit.Range{Low: 0.3, High: 0.7}},
	}
	return family{
		name: "diffusion", about: "A diffusion to a bound, with its own drift, bounds, start and non-decision time in each cell. It sees no picture.",
		own: byCondition(own), condition: func(t Trial) string { return fmt.Sprint(t.Label, "/", t.Cell) },
		density: func(own []float64, s Stimulus) density {
			at := func(values []float64, key int, time float64) float64 {
				drift, start := values[1]*float64(2*keyOf(s.Present)-1), values[3]
				if key == 1 {
					drift, start = -drift, 1-start
				}
				return firstPassage(time-values[0], drift, values[2], start)
			}
			raised, steps := make([][]float64, len(own)), make([]float64, len(own))
			for i := range own {
				raised[i], steps[i] = nudged(own, i)
			}
			return func(key int, time float64, derivatives []float64) float64 {
				density := at(own, key, time)
				for i, step := range steps {
					derivatives[i] = (at(raised[i], key, time) - density) / step
				}
				return density
			}
		},
	}
}

// firstPassage returns the density of reaching the lower bound at a time, with noise of 1 and a start that is a share of the
// separation. It sums whichever series is the shorter (Navarro and Fuss 2009, Eqs 5 and 6).
func firstPassage(time, drift, separation, start float64) float64 {
	if time <= 0 {
		return 0
	}
	u, sum, tilt := time/(separation*separation), 0.0, -drift*separation*start-drift*drift*time/2
	if u < 0.4 {
		for k := -2.0; k <= 1; k++ {
			sum += (start + 2*k) * math.Exp(tilt-(start+2*k)*(start+2*k)/(2*u))
		}
		sum /= math.Sqrt(2 * math.Pi * u * u * u)
	} else {
		for k := 1.0; k <= 3; k++ {
			sum += math.Pi * k * math.Exp(tilt-k*k*math.Pi*math.Pi*u/2) * math.Sin(k*math.Pi*start)
		}
	}
	return sum / (separation * separation)
}
