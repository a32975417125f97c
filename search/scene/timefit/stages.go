package timefit

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/heed-models/heed/fit"
)

// The searcher and the serial rival both decide after a number of stages: fixations, or items. Each stage takes a time from one
// gamma distribution, so n of them take a time from a gamma of n times its shape. A factor on the whole trial is inverse gamma, which
// makes that a beta prime distribution.

// The parameters that both have, by index. A model's others follow.
const (
	nonDecision = iota
	absentDelay
	stageTime
	stageSpread
	pace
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
		fit.Parameter{Name: "pace_variation", Value: 0.3, Scale: fit.Log, Bounds: fit.Range{Low: 0.02, High: 1.5}, Typical: fit.Range{Low: 0.05, High: 0.8}}.
			Described("variation of pace", "share of the mean", "How far the speed of a whole search differs from trial to trial."),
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
		d.unit, d.steadiness = 1/(own[stageSpread]*own[stageSpread]), 2+1/(own[pace]*own[pace])
		d.scale = own[stageTime] / d.unit * (d.steadiness - 1)
		steady := mathext.Digamma(d.steadiness)
		for n := range d.chances {
			shape := d.shape + float64(n+1)*d.unit
			both := mathext.Digamma(shape + d.steadiness)
			d.betas = append(d.betas, beta{shape, mathext.Lbeta(shape, d.steadiness), mathext.Digamma(shape) - both, steady - both})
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
	timing []float64
	// The time of n stages is beta prime, with shapes of n units and steadiness.
	scale, unit, steadiness float64
	betas                   []beta // for 1, 2, ... stages
	slopes                  []ending
}

// A beta is the logarithm of the beta function of a shape and the steadiness, with its derivatives.
type beta struct{ shape, log, byShape, bySteadiness float64 }

func (d *stages) density(key int, time float64, derivatives []float64) (total float64) {
	const negligible = -25 // the logarithm of a density, which an outlier's then dwarfs
	x := time - d.timing[nonDecision] - float64(1-key)*d.timing[absentDelay]
	if x <= 0 {
		return 0
	}
	share, slip := x/(x+d.scale), d.timing[slips]
	logShare, logRest := math.Log(share), math.Log1p(-share)
	common := d.steadiness*logRest - math.Log(x)
	pressed := func(chances [2]float64) float64 { return (1-slip)*chances[key] + slip*chances[1-key] }
	var shapes, byShape, byUnit, bySteadiness float64
	for n, b := range d.betas {
		logDensity := b.shape*logShare + common - b.log
		if logDensity < negligible {
			continue
		}
		density := math.Exp(logDensity)
		term := density * pressed(d.chances[n])
		total, shapes, bySteadiness = total+term, shapes+term*b.shape, bySteadiness+term*(logRest-b.bySteadiness)
		byShape, byUnit = byShape+term*(logShare-b.byShape), byUnit+term*(logShare-b.byShape)*float64(n+1)
		derivatives[slips] += density * (d.chances[n][1-key] - d.chances[n][key])
		for i, slope := range d.slopes {
			derivatives[timingParameters+i] += density * pressed(slope.chances[n])
		}
	}
	byLogScale := d.steadiness*share*total - (1-share)*shapes
	derivatives[nonDecision] = (byLogScale + total) / x
	derivatives[absentDelay] = float64(1-key) * derivatives[nonDecision]
	derivatives[stageTime] = byLogScale / d.timing[stageTime]
	derivatives[stageSpread] = 2 * (byLogScale - byUnit*d.unit) / d.timing[stageSpread]
	derivatives[pace] = -2 * (bySteadiness + byLogScale/(d.steadiness-1)) * (d.steadiness - 2) / d.timing[pace]
	for i, slope := range d.slopes {
		derivatives[timingParameters+i] += byShape * slope.shape
	}
	return total
}
