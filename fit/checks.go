package fit

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/heed-models/heed/estimate"
)

// A Check sets a statistic of the data against the band that holds 95% of its values in data that the fitted model simulates.
type Check struct {
	Name      string
	About     Description
	Subject   string // empty for all together
	Condition string
	Observed  float64
	Predicted estimate.Estimate
}

// excess returns by how much the observed value lies outside the band, which is negative inside it.
func (c Check) excess() float64 { return max(c.Predicted.Low-c.Observed, c.Observed-c.Predicted.High) }

// Outside reports whether the observed value lies outside the band.
func (c Check) Outside() bool {
	const rounding = 1e-9
	return c.excess() > rounding
}

// deviations returns about how many standard deviations of the simulations lie between their mean and the observed value. A band
// with no width shows only that the value is outside it.
func (c Check) deviations() float64 {
	reach := max(c.Predicted.High-c.Predicted.Mean, c.Predicted.Mean-c.Predicted.Low)
	if reach == 0 {
		return estimate.Z
	}
	return estimate.Z * (1 + c.excess()/reach)
}

// CheckCurve makes one check of those at the points of a curve: the point that is farthest outside its band, or least far inside.
// The bands are first widened for the number of points, and to at least a margin that is too small to matter.
func CheckCurve(points []Check, margin float64) (worst Check, found bool) {
	points = measured(points)
	if len(points) == 0 {
		return worst, false
	}
	widening := distuv.UnitNormal.Quantile(1-0.025/float64(len(points))) / estimate.Z
	for i := range points {
		p := &points[i].Predicted
		p.Low, p.High = p.Mean-max(margin, widening*(p.Mean-p.Low)), p.Mean+max(margin, widening*(p.High-p.Mean))
	}
	return slices.MaxFunc(points, func(a, b Check) int { return cmp.Compare(a.excess(), b.excess()) }), true
}

// measured returns a copy of those checks whose statistic both the data and the simulations have.
func measured(checks []Check) []Check {
	return slices.DeleteFunc(slices.Clone(checks), func(c Check) bool { return math.IsNaN(c.excess()) })
}

// Adequacy says whether a fitted model describes its data.
type Adequacy struct {
	Checks  []Check
	Outside []Check // the farthest first
	// Describes is false if more checks are outside their bands than chance allows, or one is farther out. Each test is at 5%.
	Describes bool
}

// Assess sums up some checks.
func Assess(checks []Check) Adequacy {
	a := Adequacy{Checks: measured(checks), Describes: true}
	a.Outside = slices.DeleteFunc(slices.Clone(a.Checks), func(c Check) bool { return !c.Outside() })
	slices.SortStableFunc(a.Outside, func(a, b Check) int { return cmp.Compare(b.deviations(), a.deviations()) })
	if len(a.Outside) > 0 {
		n := float64(len(a.Checks))
		asMany, asFar := distuv.Binomial{N: n, P: 0.05}.Survival(float64(len(a.Outside)-1)), 2*n*distuv.UnitNormal.Survival(a.Outside[0].deviations())
		a.Describes = min(asMany, asFar) > 0.05
	}
	return a
}
