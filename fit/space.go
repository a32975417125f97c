package fit

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/fit/optimise"
)

// shared stands for the condition of a quantity that all conditions have in common.
const shared = -1

// An axis is one free parameter: a parameter on its scale, measured in widths of its typical range so that a step of
// the same size is about as bold along every axis.
type axis struct {
	Parameter
	index, condition int
	width            float64
}

func (a axis) place(value float64) float64 {
	return a.Scale.Forward(min(max(value, a.Bounds.Low), a.Bounds.High)) / a.width
}

func (a axis) value(x float64) float64 {
	return min(max(a.Scale.Inverse(x*a.width), a.Bounds.Low), a.Bounds.High)
}

func (a *axis) serves(condition int) bool { return a.condition == shared || a.condition == condition }

// A space is the box in which a model's free parameters lie.
type space struct {
	Model
	axes      []axis
	box       []optimise.Axis // the same, as the optimiser sees them
	priorRows [][]float64     // each prior takes (row·x)²/2 from the log-likelihood
}

func newSpace(m Model) space {
	s := space{Model: m}
	for i, p := range m.Parameters {
		if p.Fixed {
			continue
		}
		p.Typical = cmp.Or(p.Typical, p.Bounds)
		for _, c := range m.rows(p.ByCondition) {
			if p.Anchored && c <= 0 {
				continue
			}
			a := axis{Parameter: p, index: i, condition: c}
			a.width = p.Scale.Forward(p.Typical.High) - p.Scale.Forward(p.Typical.Low)
			s.axes = append(s.axes, a)
			s.box = append(s.box, optimise.Axis{
				Min: a.place(p.Bounds.Low), Max: a.place(p.Bounds.High), Typical: a.place(p.Typical.Low), Costly: p.Costly, Parameter: i,
			})
		}
	}
	for _, prior := range m.Priors {
		varies := func(name string) bool { p := m.Parameters[m.Index(name)]; return p.ByCondition && !p.Fixed }
		for _, c := range m.rows(slices.ContainsFunc(prior.Names, varies)) {
			row := make([]float64, len(s.axes))
			for _, name := range prior.Names {
				floats.AddScaled(row, 1/prior.Deviation, s.weights(m.Index(name), c))
			}
			s.priorRows = append(s.priorRows, row)
		}
	}
	return s
}

// penalty returns what the priors take from the log-likelihood at x.
func (s space) penalty(x []float64) (sum float64) {
	for _, row := range s.priorRows {
		residual := floats.Dot(row, x)
		sum += residual * residual / 2
	}
	return sum
}

// rows lists the conditions that a quantity is reported for.
func (m Model) rows(byCondition bool) []int {
	if !byCondition || len(m.Conditions) == 0 {
		return []int{shared}
	}
	rows := make([]int, len(m.Conditions))
	for c := range rows {
		rows[c] = c
	}
	return rows
}

func (m Model) conditionName(c int) string {
	if c == shared {
		return ""
	}
	return m.Conditions[c]
}

// fill writes the free parameters x into values.
func (s space) fill(values Values, x []float64) Values {
	for i, a := range s.axes {
		value := a.value(x[i])
		for c := range values {
			if a.serves(c) {
				values[c][a.index] = value
			}
		}
	}
	return values
}

func (s space) place(values Values) []float64 {
	x := make([]float64, len(s.axes))
	for i, a := range s.axes {
		x[i] = a.place(values[max(a.condition, 0)][a.index])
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

// quantities lists the parameters and then the ratios.
func (s space) quantities() []quantity {
	var all []quantity
	for i, p := range s.Parameters {
		for _, c := range s.rows(p.ByCondition && !p.Fixed) {
			of := func(v Values) float64 { return v[max(c, 0)][i] }
			all = append(all, quantity{p.Name, s.conditionName(c), p.About, p.Scale, s.weights(i, c), of})
		}
	}
	for _, r := range s.Ratios {
		numerator, denominator := s.Index(r.Numerator), s.Index(r.Denominator)
		varies := func(i int) bool { return s.Parameters[i].ByCondition && !s.Parameters[i].Fixed }
		for _, c := range s.rows(varies(numerator) || varies(denominator)) {
			weights := s.weights(numerator, c)
			floats.Sub(weights, s.weights(denominator, c))
			of := func(v Values) float64 { return v[max(c, 0)][numerator] / v[max(c, 0)][denominator] }
			all = append(all, quantity{r.Name, s.conditionName(c), r.About, Log, weights, of})
		}
	}
	return all
}

func (s space) weights(parameter, condition int) []float64 {
	weights := make([]float64, len(s.axes))
	for i, a := range s.axes {
		if a.index == parameter && a.serves(condition) {
			weights[i] = a.width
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

// onBound reports whether a quantity involves a free parameter that lies on a bound.
func (s space) onBound(q quantity, x []float64) bool {
	const near = 1e-3
	for i, a := range s.box {
		if q.weights[i] != 0 && math.Min(x[i]-a.Min, a.Max-x[i]) < near {
			return true
		}
	}
	return false
}
