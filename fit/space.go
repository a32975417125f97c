package fit

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/fit/optimise"
)

// An axis is a parameter at one of its knots, on its scale. It is measured in widths of the typical range, so that a step of
// the same size is about as bold along every axis.
type axis struct {
	Parameter
	index int
	knot  knot
	width float64
}

func (a axis) place(value float64) float64 {
	return a.Scale.Forward(min(max(value, a.Bounds.Low), a.Bounds.High)) / a.width
}

// A space is the box in which a model's free parameters lie.
type space struct {
	Model
	axes   []axis
	box    []optimise.Axis // the same, as the optimiser sees them
	free   []freeParameter
	priors []linearPrior
}

// A freeParameter has the axes from first up to last. An anchor adds its offsets, by condition, to what those give.
type freeParameter struct {
	index, first, last int
	offsets            []float64
}

// A linearPrior takes half the square of its residual from the log-likelihood.
type linearPrior struct {
	weights  []float64
	mean     float64
	oneSided bool // it takes nothing below the mean
}

func (p linearPrior) residual(x []float64) float64 {
	residual := floats.Dot(p.weights, x) - p.mean
	if p.oneSided {
		return max(residual, 0)
	}
	return residual
}

func newSpace(m Model) space {
	s := space{Model: m}
	for i, p := range m.Parameters {
		if !p.Fixed {
			s.addAxes(i, p)
		}
	}
	for _, prior := range m.Priors {
		s.addPrior(prior)
	}
	for _, limit := range m.Limits {
		s.addLimit(limit)
	}
	return s
}

func (s *space) addAxes(index int, p Parameter) {
	p.Typical = cmp.Or(p.Typical, p.Bounds)
	free := freeParameter{index: index, first: len(s.axes), offsets: make([]float64, max(1, len(s.Conditions)))}
	for k, knot := range s.knots(index) {
		if p.Anchored && k == 0 {
			floats.ScaleTo(free.offsets, p.Scale.Forward(p.Value), knot.weights)
			continue
		}
		a := axis{p, index, knot, p.Scale.Forward(p.Typical.High) - p.Scale.Forward(p.Typical.Low)}
		s.axes = append(s.axes, a)
		s.box = append(s.box, optimise.Axis{
			Min: a.place(p.Bounds.Low), Max: a.place(p.Bounds.High), Typical: a.place(p.Typical.Low), Costly: p.Costly, Parameter: index,
		})
	}
	free.last = len(s.axes)
	s.free = append(s.free, free)
}

// addPrior applies a prior at each knot of whichever of its parameters has the most.
func (s *space) addPrior(prior Prior) {
	var knots []knot
	for _, name := range prior.Names {
		if i := s.Index(name); !s.Parameters[i].Fixed && len(s.knots(i)) > len(knots) {
			knots = s.knots(i)
		}
	}
	for _, k := range knots {
		weights := make([]float64, len(s.axes))
		for _, name := range prior.Names {
			floats.AddScaled(weights, 1/prior.Deviation, s.weights(s.Index(name), s.only(k.row)))
		}
		s.priors = append(s.priors, linearPrior{weights: weights})
	}
}

// penalty returns what the priors take from the log-likelihood at x.
func (s space) penalty(x []float64) (sum float64) {
	for _, prior := range s.priors {
		residual := prior.residual(x)
		sum += residual * residual / 2
	}
	return sum
}

// fill writes the free parameters x into values.
func (s space) fill(values Values, x []float64) Values {
	for _, free := range s.free {
		p, last, value := &s.Parameters[free.index], math.NaN(), 0.0
		for row, sum := range free.offsets {
			for i := free.first; i < free.last; i++ {
				sum += s.axes[i].knot.weights[row] * x[i] * s.axes[i].width
			}
			if sum != last {
				last, value = sum, min(max(p.Scale.Inverse(sum), p.Bounds.Low), p.Bounds.High)
			}
			values[row][free.index] = value
		}
	}
	return values
}

func (s space) place(values Values) []float64 {
	x := make([]float64, len(s.axes))
	for i, a := range s.axes {
		x[i] = a.place(values[a.knot.row][a.index])
	}
	return x
}

// A quantity is something reported: a parameter or a ratio. On its scale it is linear in the free parameters.
type quantity struct {
	name, condition string
	about           Description
	scale           Scale
	weights         []float64
	of              func(Values) float64
}

func (q quantity) fixed() bool { return floats.Norm(q.weights, 1) == 0 }

// typicalWidth returns that of the range of a quantity's ordinary values, on its scale.
func (s space) typicalWidth(q quantity) (width float64) {
	for i, a := range s.axes {
		if q.weights[i] != 0 {
			width = max(width, a.width)
		}
	}
	return width
}

// quantities lists the parameters and then the ratios.
func (s space) quantities() []quantity {
	var all []quantity
	for i, p := range s.Parameters {
		for _, l := range s.levels(i) {
			of := func(v Values) float64 { return s.meanAt(l, i, v) }
			all = append(all, quantity{p.Name, l.name, p.About, p.Scale, s.weights(i, l.shares), of})
		}
	}
	for _, r := range s.Ratios {
		numerator, denominator := s.Index(r.Numerator), s.Index(r.Denominator)
		for _, l := range s.levels(numerator, denominator) {
			q := s.quotient(l, numerator, denominator)
			q.name, q.about = r.Name, r.About
			all = append(all, q)
		}
	}
	return all
}

// quotient returns that of two parameters at a level.
func (s space) quotient(l level, numerator, denominator int) quantity {
	weights := s.weights(numerator, l.shares)
	floats.Sub(weights, s.weights(denominator, l.shares))
	of := func(v Values) float64 { return s.meanAt(l, numerator, v) / s.meanAt(l, denominator, v) }
	return quantity{condition: l.name, scale: Log, weights: weights, of: of}
}

// weights returns those on the axes that give a sum of a parameter's values, on its scale, with a weight for each condition.
func (s space) weights(parameter int, byCondition []float64) []float64 {
	weights := make([]float64, len(s.axes))
	for i, a := range s.axes {
		if a.index == parameter {
			weights[i] = a.width * floats.Dot(a.knot.weights, byCondition)
		}
	}
	return weights
}

// upperLimit returns the largest value of weights·x in the box.
func (s space) upperLimit(weights []float64) (most float64) {
	for i, a := range s.box {
		most += max(weights[i]*a.Min, weights[i]*a.Max)
	}
	return most
}

// nearBound is the distance along an axis within which a value counts as on its bound.
const nearBound = 1e-3

// onBound reports whether a quantity involves a free parameter that lies on a bound, or meets its limit.
func (s space) onBound(q quantity, x []float64) bool {
	for i, a := range s.box {
		if q.weights[i] != 0 && math.Min(x[i]-a.Min, a.Max-x[i]) < nearBound {
			return true
		}
	}
	return s.meetsLimit(x, q.weights, 1) || s.meetsLimit(x, q.weights, -1)
}
