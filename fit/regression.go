package fit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/input"
)

// Effects say how parameters depend on the columns of the trials. A formula takes the place of [Parameter.ByCondition].
type Effects struct {
	Formulas []effects.Formula
	// PartOfCohort says that the evidence will be pooled with that of other subjects, so these need not show every effect.
	PartOfCohort bool
}

// A Rival is a [Family] whose parameters need not have the names of those that they stand for. Any other family's follow the
// formulas for their own names.
type Rival[D any] interface {
	// Counterparts names the parameters that are to follow the terms of one of the first model's.
	Counterparts(data D, parameter string) ([]string, error)
}

// A regression makes a model's parameters follow formulas. On its scale, a parameter in each condition is linear in the terms.
type regression struct {
	designs []effects.Design // by parameter; one that is fixed has no terms
	asked   []effects.Formula

	frame   effects.Frame // a row for each of the model's conditions
	sizes   []float64     // the trials in each
	trials  effects.Frame
	missing int
}

// regress returns a model of the divided data in which the parameters follow some formulas.
func (d Division[D]) regress(m Model, formulas []effects.Formula) (Model, error) {
	r := regression{asked: formulas, trials: d.frame, missing: d.missing}
	var cells [][]int
	for _, name := range m.Conditions {
		cell, err := strconv.Atoi(name)
		if err != nil {
			return m, fmt.Errorf("model %q does not keep the names of the conditions that it is given: %w", m.Name, err)
		}
		cells, r.sizes = append(cells, d.cells[cell]), append(r.sizes, float64(len(d.cells[cell])))
	}
	r.frame = d.frame.Means(cells)
	return r.layOut(m)
}

// withRegression returns the model as it is if it has one, and otherwise with one that says no more than [Parameter.ByCondition].
func (m Model) withRegression(subject string) (Model, error) {
	if m.regression != nil {
		return m, nil
	}
	conditions := named(m.Conditions)
	if len(conditions) == 0 {
		conditions = named([]string{""})
	}
	frame, err := effects.NewFrame(subject, len(conditions), effects.Variables(m.formulas(nil)...), func(string) []string { return conditions })
	if err != nil {
		return m, err
	}
	return regression{frame: frame, trials: frame, sizes: slices.Repeat([]float64{1}, len(conditions))}.layOut(m)
}

// layOut gives each of a model's parameters its design.
func (r regression) layOut(m Model) (Model, error) {
	for _, f := range m.formulas(r.asked) {
		design, err := effects.NewDesign(f, r.frame)
		if err != nil {
			return m, err
		}
		r.designs = append(r.designs, design)
	}
	return r.apply(m), nil
}

// apply returns a model with the regression, which was laid out for one with the same parameters.
func (r *regression) apply(m Model) Model {
	m.regression, m.Parameters = r, slices.Clone(m.Parameters)
	for i, p := range m.Parameters {
		if r.asks(p.Name) && !p.Fixed {
			m.Parameters[i] = m.forEffects(p)
		}
	}
	if bounding := m.Bounding; bounding != nil {
		m.Bounding = func(best Values) []Model {
			models := bounding(best)
			for i := range models {
				models[i] = r.apply(models[i])
			}
			return models
		}
	}
	return m
}

func (r *regression) asks(name string) bool {
	return slices.ContainsFunc(r.asked, func(f effects.Formula) bool { return f.Name == name })
}

// levels returns one for each combination of the levels of those variables that are factors.
func (r *regression) levels(variables []effects.Variable) (levels []level) {
	for row, size := range r.sizes {
		name := r.frame.Level(row, variables)
		i := slices.IndexFunc(levels, func(l level) bool { return l.name == name })
		if i < 0 {
			i, levels = len(levels), append(levels, level{name, make([]float64, len(r.sizes))})
		}
		levels[i].shares[row] = size
	}
	for _, l := range levels {
		floats.Scale(1/floats.Sum(l.shares), l.shares)
	}
	return levels
}

// forEffects returns a parameter on the scale of its effects. That is its own, unless a sum of effects could pass the end of its range.
func (m Model) forEffects(p Parameter) Parameter {
	const nearEnd, typicallyNearEnd = 1e-4, 0.02
	if p.Scale != Linear || p.Bounds.Low < 0 || m.hasPrior(p.Name) {
		return p
	}
	p.Typical = cmp.Or(p.Typical, p.Bounds)
	p.Scale, p.Bounds.Low, p.Typical.Low = Log, max(p.Bounds.Low, nearEnd*p.Typical.High), max(p.Typical.Low, typicallyNearEnd*p.Typical.High)
	if p.Bounds.High <= 1 {
		p.Scale, p.Bounds.High, p.Typical.High = Logit, min(p.Bounds.High, 1-nearEnd), min(p.Typical.High, 1-typicallyNearEnd)
	}
	return p
}

func (m Model) hasPrior(name string) bool {
	return slices.ContainsFunc(m.Priors, func(p Prior) bool { return slices.Contains(p.Names, name) })
}

func (m Model) validateFormulas(formulas []effects.Formula) error {
	var names []string
	for _, p := range m.Parameters {
		names = append(names, p.Name)
	}
	if err := effects.Validate(formulas, names); err != nil {
		return err
	}
	for _, f := range formulas {
		if m.Parameters[m.Index(f.Name)].Fixed {
			return input.Errorf("%s is held at a value, so '%v' cannot be estimated; leave out one or the other", f.Name, f)
		}
	}
	return nil
}

// formulas returns one for each parameter: that which was asked for, or else that which the parameter implies.
func (m Model) formulas(asked []effects.Formula) []effects.Formula {
	all := make([]effects.Formula, len(m.Parameters))
	for i, p := range m.Parameters {
		all[i].Name = p.Name
		k := slices.IndexFunc(asked, func(f effects.Formula) bool { return f.Name == p.Name })
		switch {
		case p.Fixed:
		case k >= 0:
			all[i] = asked[k]
		case p.ByCondition:
			all[i] = all[i].With(byCondition)
		}
	}
	return all
}

// rivalFormulas gives each of a rival's parameters the terms of all those of the first model that it stands for.
func rivalFormulas[D any](family Family[D], data D, first Model) (formulas []effects.Formula, err error) {
	for _, design := range first.regression.designs {
		f := design.Formula
		names := []string{f.Name}
		if f.Terms == nil && !first.regression.asks(f.Name) {
			continue
		}
		if rival, ok := family.(Rival[D]); ok {
			names, err = rival.Counterparts(data, f.Name)
			if err != nil {
				return nil, err
			}
		}
		for _, name := range names {
			i := slices.IndexFunc(formulas, func(g effects.Formula) bool { return g.Name == name })
			if i < 0 {
				i, formulas = len(formulas), append(formulas, effects.Formula{Name: name})
			}
			formulas[i] = formulas[i].With(f.Terms...)
		}
	}
	return formulas, nil
}
