package fit

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/heed-models/heed/fit/effects"
)

// A knot is a place at which a parameter is free. On its scale, the parameter in each of a model's conditions is a weighted sum
// of its values at the knots. A shared parameter has one knot, one that varies by condition has a knot for each, and a slope has two.
type knot struct {
	name    string    // as in [Estimate.Condition]
	row     int       // a condition in which the parameter has the knot's value
	weights []float64 // by condition
}

// knots returns those of a free parameter.
func (m Model) knots(parameter int) (knots []knot) {
	if m.regression != nil {
		d := m.regression.designs[parameter]
		for k, row := range d.Points {
			knots = append(knots, knot{d.Frame.Level(row, effects.Variables(d.Formula)), row, mat.Col(nil, k, d.Weights)})
		}
		return knots
	}
	if !m.varies(parameter) {
		return []knot{{"", 0, slices.Repeat([]float64{1}, max(1, len(m.Conditions)))}}
	}
	for row, name := range m.Conditions {
		knots = append(knots, knot{name, row, m.only(row)})
	}
	return knots
}

func (m Model) varies(parameter int) bool {
	return m.Parameters[parameter].ByCondition && !m.Parameters[parameter].Fixed && len(m.Conditions) > 0
}

// only returns a weight for each condition, which is 1 for one of them and 0 for the rest.
func (m Model) only(row int) []float64 {
	weights := make([]float64, max(1, len(m.Conditions)))
	weights[row] = 1
	return weights
}

// A level is the trials for which a value is reported: all, those of a condition, or those at one combination of factors' levels.
type level struct {
	name   string    // as in [Estimate.Condition]
	shares []float64 // of those trials, by the model's condition
}

// levels returns those between which any of some parameters differs.
func (m Model) levels(parameters ...int) (levels []level) {
	if m.regression != nil {
		var formulas []effects.Formula
		for _, i := range parameters {
			formulas = append(formulas, m.regression.designs[i].Formula)
		}
		return m.regression.levels(effects.Variables(formulas...))
	}
	if !slices.ContainsFunc(parameters, m.varies) {
		return []level{{"", m.only(0)}}
	}
	for row, name := range m.Conditions {
		levels = append(levels, level{name, m.only(row)})
	}
	return levels
}

// meanAt returns a parameter's mean, on its scale, over the trials of a level.
func (m Model) meanAt(l level, parameter int, values Values) float64 {
	scale, first := m.Parameters[parameter].Scale, values[slices.IndexFunc(l.shares, func(share float64) bool { return share > 0 })][parameter]
	excess := 0.0 // over the first, so that the mean of equal values is exact
	for row, share := range l.shares {
		if value := values[row][parameter]; share > 0 && value != first {
			excess += share * (scale.Forward(value) - scale.Forward(first))
		}
	}
	if excess == 0 {
		return first
	}
	return scale.Inverse(scale.Forward(first) + excess)
}
