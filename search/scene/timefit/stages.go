package timefit

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/heed-models/heed/fit"
)

// The searcher and the serial rival both decide after a number of stages: fixations, or items. Each stage takes a time from one
// gamma distribution, so n of them take a time from a gamma of n times its shape.

// The parameters that both have, by index. A model's others follow.
const (
	nonDecision = iota
	absentDelay
	stageTime
	stageSpread
	slips
	timingParameters
)

// timing returns those parameters, given the two that describe a stage.
func timing(stage, spread fit.Parameter) []fit.Parameter {
	return []fit.Parameter{
		nonDecisionTime,
		fit.Parameter{Name: "absent_delay", Bounds: fit.Range{Low: -1, High: 1}, Typical: fit.Range{Low: -0.1, High: 0.15}}.
			Described("delay of “absent”", "s", "How much later the key for “absent” is pressed, after the same search."),
		stage, spread,
		fit.Parameter{Name: "slips", Value: 0.01, Scale: fit.Logit, Bounds: fit.Range{Low: 1e-5, High: 0.5}, Typical: fit.Range{Low: 1e-4, High: 0.2}}.
			Described("slips", "share of trials", "How often the other key is pressed than was meant."),
	}
}

var nonDecisionTime = fit.Parameter{Name: "non_decision_time", Value: 0.18, Bounds: fit.Range{High: 3}, Typical: fit.Range{Low: 0.05, High: 0.5}}.
	Described("non-decision time", "s", "The part of every reaction time that is not search, such as pressing the key.")

// An ending is how a search ends.
type ending struct {
	// chances has that of deciding "absent" and "present", after 1, 2, ... stages.
	chances [][2]float64
	// shape is added to that of the stages' gamma, for time that varies but is no part of the search.
	shape float64
}

// staged returns the density of a model whose parameters after the timing's say how a search ends.
func staged(end func(rest []float64, s Stimulus) ending) func([]float64, Stimulus) density {
	return func(own []float64, s Stimulus) density {
		d := &stages{timing: own, ending: end(own[timingParameters:], s)}
		d.scale, d.unit = own[stageTime]*own[stageSpread]*own[stageSpread], 1/(own[stageSpread]*own[stageSpread])
		for n := range d.chances {
			shape := d.shape + float64(n+1)*d.unit
			logGamma, _ := math.Lgamma(shape)
			d.gammas = append(d.gammas, gamma{shape, logGamma, mathext.Digamma(shape)})
		}
		for i := range own[timingParameters:] {
			raised, step := nudged(own[timingParameters:], i)
			d.slopes = append(d.slopes, d.slopeTo(end(raised, s), step))
		}
		return d.density
	}
}

func (e ending) slopeTo(other ending, step float64) ending {
	slope := ending{make([][2]float64, len(e.chances)), (other.shape - e.shape) / step}
	for n := range min(len(e.chances), len(other.chances)) {
		for key := range 2 {
			slope.chances[n][key] = (other.chances[n][key] - e.chances[n][key]) / step
		}
	}
	return slope
}

type stages struct {
	ending
	timing      []float64
	scale, unit float64 // of the gamma for one stage; unit is its shape
	gammas      []gamma // for 1, 2, ... stages
	slopes      []ending
}

type gamma struct{ shape, logGamma, digamma float64 }

func (d *stages) density(key int, time float64, derivatives []float64) (total float64) {
	const negligible = -25 // the logarithm of a density, which an outlier's then dwarfs
	x := time - d.timing[nonDecision] - float64(1-key)*d.timing[absentDelay]
	if x <= 0 {
		return 0
	}
	u, slip := x/d.scale, d.timing[slips]
	logU, logRest := math.Log(u), -u-math.Log(x)
	pressed := func(chances [2]float64) float64 { return (1-slip)*chances[key] + slip*chances[1-key] }
	var shapes, byShape, byUnit float64
	for n, g := range d.gammas {
		logDensity := g.shape*logU + logRest - g.logGamma
		if logDensity < negligible {
			continue
		}
		density := math.Exp(logDensity)
		term := density * pressed(d.chances[n])
		total, shapes = total+term, shapes+term*g.shape
		byShape, byUnit = byShape+term*(logU-g.digamma), byUnit+term*(logU-g.digamma)*float64(n+1)
		derivatives[slips] += density * (d.chances[n][1-key] - d.chances[n][key])
		for i, slope := range d.slopes {
			derivatives[timingParameters+i] += density * pressed(slope.chances[n])
		}
	}
	byLogScale := u*total - shapes
	derivatives[nonDecision] = (byLogScale + total) / x
	derivatives[absentDelay] = float64(1-key) * derivatives[nonDecision]
	derivatives[stageTime] = byLogScale / d.timing[stageTime]
	derivatives[stageSpread] = 2 * (byLogScale - byUnit*d.unit) / d.timing[stageSpread]
	for i, slope := range d.slopes {
		derivatives[timingParameters+i] += byShape * slope.shape
	}
	return total
}
