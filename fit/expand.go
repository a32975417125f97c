package fit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/fit/effects"
)

// A regressed is a free parameter of the model underneath a [Regression]. The regression has one of its own for each point of
// the design, from first on, which is the value there on the quantity's scale, less the centre.
type regressed struct {
	effects.Quantity
	design       effects.Design
	asked        bool
	index, first int
	centre       float64
}

func (p *regressed) points(all []float64) []float64 { return all[p.first:][:len(p.design.Points)] }

// quantity returns the scale and range on which a parameter is pooled. That is its own scale, on which its likelihood is most
// nearly normal, unless effects are asked of it and their sum could pass the end of its range.
func (m Model) quantity(p Parameter, asked bool) effects.Quantity {
	const nearEnd, typicallyNearEnd = 1e-4, 0.02
	q, typical := effects.Quantity{Scale: p.Scale, Least: p.Bounds.Low, Most: p.Bounds.High, Anchored: p.Anchored}, cmp.Or(p.Typical, p.Bounds)
	if asked && p.Scale == Linear && p.Bounds.Low >= 0 && !m.hasPrior(p.Name) {
		q.Scale, q.Least, typical.Low = Log, max(q.Least, nearEnd*typical.High), max(typical.Low, typicallyNearEnd*typical.High)
		if p.Bounds.High <= 1 {
			q.Scale, q.Most, typical.High = Logit, min(q.Most, 1-nearEnd), min(typical.High, 1-typicallyNearEnd)
		}
	}
	q.Typical = [2]float64{q.Scale.Forward(typical.Low), q.Scale.Forward(typical.High)}
	return q
}

func (m Model) hasPrior(name string) bool {
	return slices.ContainsFunc(m.Priors, func(p Prior) bool { return slices.Contains(p.Names, name) })
}

// expand makes the regression's own model from the one underneath.
func (r *Regression) expand(asked []effects.Formula) error {
	r.Model = Model{Name: r.rows.Name, Groups: r.rows.Groups, Observations: r.rows.Observations, Tolerance: r.rows.Tolerance}
	for i, f := range r.rows.formulas(asked) {
		if r.rows.Parameters[i].Fixed {
			continue
		}
		design, err := effects.NewDesign(f, r.frame)
		if err != nil {
			return err
		}
		r.addParameter(i, design, slices.ContainsFunc(asked, func(g effects.Formula) bool { return g.Name == f.Name }))
	}
	for _, prior := range r.rows.Priors {
		r.addPrior(prior)
	}
	r.New = func() (Likelihood, Gradient) {
		likelihood, gradient := r.rows.New()
		return r.likelihood(likelihood), r.gradient(gradient)
	}
	if r.rows.Scores != nil {
		r.Scores = r.scores
	}
	r.Surrogate = r.surrogate(r.rows.Surrogate)
	return nil
}

// addParameter gives each point a normal prior as wide as the typical range, about its middle. That keeps the optimum finite,
// and the curvature there meaningful, where the data say little. [Regression.Evidence] takes it out again.
func (r *Regression) addParameter(index int, design effects.Design, asked bool) {
	p := r.rows.Parameters[index]
	q := r.rows.quantity(p, asked)
	width, centre := q.Typical[1]-q.Typical[0], (q.Typical[0]+q.Typical[1])/2
	if r.rows.hasPrior(p.Name) {
		centre = 0
	} else if p.Anchored {
		centre = q.Scale.Forward(p.Value)
	}
	r.regressed = append(r.regressed, regressed{q, design, asked, index, len(r.Parameters), centre})
	for point := range design.Points {
		name := fmt.Sprintf("%s[%d]", p.Name, point+1)
		r.Parameters = append(r.Parameters, Parameter{
			Name: name, Value: q.Scale.Forward(min(max(p.Value, q.Least), q.Most)) - centre, Costly: p.Costly,
			Bounds: Range{q.Scale.Forward(q.Least) - centre, q.Scale.Forward(q.Most) - centre}, Typical: Range{q.Typical[0] - centre, q.Typical[1] - centre},
		})
		r.Priors, r.variances = append(r.Priors, Prior{[]string{name}, width}), append(r.variances, width*width)
		if p.Anchored && point == 0 {
			r.Priors = append(r.Priors, Prior{[]string{name}, width / 1000})
		}
	}
}

// addPrior applies one of the model's own priors at each point.
func (r *Regression) addPrior(prior Prior) {
	var members []regressed
	points := 0
	for _, p := range r.regressed {
		if slices.Contains(prior.Names, p.design.Formula.Name) {
			members, points = append(members, p), max(points, len(p.design.Points))
		}
	}
	for point := range points {
		var names []string
		for _, p := range members {
			own := p.first + min(point, len(p.design.Points)-1)
			names = append(names, r.Parameters[own].Name)
			if len(members) == 1 {
				r.variances[own] = 1 / (1/r.variances[own] + 1/(prior.Deviation*prior.Deviation))
			}
		}
		r.Priors = append(r.Priors, Prior{names, prior.Deviation})
	}
}

// fillRows sets the values of the model underneath from the regression's.
func (r *Regression) fillRows(rows, values Values) Values {
	for _, p := range r.regressed {
		for row := range rows {
			value := p.Scale.Inverse(p.centre + floats.Dot(p.design.Weights.RawRowView(row), p.points(values[0])))
			rows[row][p.index] = min(max(value, p.Least), p.Most)
		}
	}
	return rows
}

// StartFrom returns the regression's values that come nearest to those of a model with the data's own conditions.
func (r *Regression) StartFrom(values Values, conditions []string) Values {
	start := r.Start()
	for _, p := range r.regressed {
		for point, row := range p.design.Points {
			value := values[max(0, slices.Index(conditions, r.original[row]))][p.index]
			start[0][p.first+point] = p.Scale.Forward(min(max(value, p.Least), p.Most)) - p.centre
		}
	}
	return start
}

func (r *Regression) likelihood(underneath Likelihood) Likelihood {
	rows := r.rows.Start()
	return func(values Values, use []bool, terms []float64) { underneath(r.fillRows(rows, values), use, terms) }
}

// chain adds to the derivatives by the regression's values, from those by the values of one row underneath.
func (r *Regression) chain(derivatives []float64, row int, values, byValue []float64) {
	for i := range r.regressed {
		p := &r.regressed[i]
		floats.AddScaled(p.points(derivatives), byValue[p.index]*p.Scale.Derivative(values[p.index]), p.design.Weights.RawRowView(row))
	}
}

func (r *Regression) gradient(underneath Gradient) Gradient {
	if underneath == nil {
		return nil
	}
	rows, byValue := r.rows.Start(), r.rows.Start()
	return func(values Values, use []bool, gradient Values) {
		for _, row := range byValue {
			clear(row)
		}
		underneath(r.fillRows(rows, values), use, byValue)
		for row := range rows {
			r.chain(gradient[0], row, rows[row], byValue[row])
		}
	}
}

func (r *Regression) scores(values Values, use []bool, each func(term, condition int, derivatives []float64)) {
	rows, derivatives := r.fillRows(r.rows.Start(), values), make([]float64, len(r.Parameters))
	r.rows.Scores(rows, use, func(term, row int, byValue []float64) {
		clear(derivatives)
		r.chain(derivatives, row, rows[row], byValue)
		each(term, 0, derivatives)
	})
}

func (r *Regression) surrogate(underneath *Surrogate) *Surrogate {
	if underneath == nil {
		return nil
	}
	return &Surrogate{
		At: func(ctx context.Context, values Values) func() Likelihood {
			approximation := underneath.At(ctx, r.fillRows(r.rows.Start(), values))
			return func() Likelihood { return r.likelihood(approximation()) }
		},
		Noise: underneath.Noise, Climbs: underneath.Climbs, Coarse: r.surrogate(underneath.Coarse),
	}
}
