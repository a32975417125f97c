package effects

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/input"
)

// A regressor is a column of a design matrix: the product of its parts. The intercept has none.
type regressor []part

// A part is a variable's number less an origin or, with a level, 1 where the variable is at that level and 0 elsewhere.
type part struct {
	Variable
	origin float64
	level  string
	// reference is the level that has no regressor, and so the one that this is compared with. It is "" if all have one.
	reference string
}

// String returns the regressor's name, such as drug[muscimol]:pupil.
func (r regressor) String() string {
	if len(r) == 0 {
		return "the intercept"
	}
	names := make([]string, len(r))
	for i, p := range r {
		names[i] = p.Name
		if p.Between {
			names[i] += betweenSuffix
		} else if p.level != "" {
			names[i] += "[" + p.level + "]"
		}
	}
	return strings.Join(names, ":")
}

// in returns the regressor's value in each row of a frame.
func (r regressor) in(f Frame) []float64 {
	values := slices.Repeat([]float64{1}, f.Rows)
	for _, p := range r {
		c := f.columns[p.Variable]
		if p.level == "" {
			for row, x := range c.numbers {
				values[row] *= x - p.origin
			}
			continue
		}
		level := float64(slices.Index(c.levels, p.level))
		for row, x := range c.numbers {
			if x != level {
				values[row] = 0
			}
		}
	}
	return values
}

// at returns the regressor's value at a point.
func (r regressor) at(point Point) float64 {
	value := 1.0
	for _, p := range r {
		switch text := point[p.String()]; {
		case p.level == "":
			value *= number(text) - p.origin
		case p.level != text:
			return 0
		}
	}
	return value
}

const maxRegressors = 100

// regressors codes a formula's terms.
func regressors(f Formula, frame Frame) ([]regressor, error) {
	all := []regressor{nil}
	for t, term := range f.Terms {
		products := []regressor{nil}
		for i := range term {
			parts := frame.parts(term[i], term.without(i), f.Terms[:t])
			if len(all)+len(products)*len(parts) > maxRegressors {
				return nil, input.Errorf("the formula '%v' has more than %d coefficients; leave out %v, or give it fewer levels", f, maxRegressors, term)
			}
			var longer []regressor
			for _, p := range parts {
				for _, r := range products {
					longer = append(longer, append(slices.Clip(r), p))
				}
			}
			products = longer
		}
		if len(products) > 0 && products[0].isCell() { // the cells add up to the intercept
			products = products[1:]
		}
		all = append(all, products...)
	}
	return all, nil
}

// parts codes one variable of a term. Where an earlier term holds the rest of this one, a factor loses its first level, as in
// R's model.matrix. A number then loses its mean, if that leaves the model as it was and only moves the earlier term's effects.
func (f Frame) parts(v Variable, rest Term, earlier []Term) (parts []part) {
	c := f.columns[v]
	hasRest := len(rest) == 0 || slices.ContainsFunc(earlier, func(term Term) bool {
		otherNumber := func(u Variable) bool { return f.columns[u].levels == nil && !slices.Contains(rest, u) }
		return rest.Within(term) && (c.levels != nil || !slices.ContainsFunc(term, otherNumber))
	})
	switch {
	case c.levels == nil && (hasRest || v.Between):
		return []part{{Variable: v, origin: c.mean}}
	case c.levels == nil:
		return []part{{Variable: v}}
	}
	levels, reference := c.levels, ""
	if hasRest {
		levels, reference = levels[1:], levels[0]
	}
	for _, level := range levels {
		parts = append(parts, part{Variable: v, level: level, reference: reference})
	}
	return parts
}

// fixes reports whether a part only says at which level the rest of its regressor applies.
func (p part) fixes() bool { return p.level != "" && p.reference == "" }

// isCell reports whether a regressor marks one combination of levels, among regressors for all the others.
func (r regressor) isCell() bool {
	return !slices.ContainsFunc(r, func(p part) bool { return !p.fixes() })
}

// A basis is an orthonormal one for the span of some regressors over a frame's rows. Working in it makes the arithmetic
// indifferent to the units of the variables.
type basis struct {
	regressors []regressor // those that add to the span
	vectors    [][]float64 // by row of the frame
	recipes    [][]float64 // each vector, as weights on the regressors up to its own
}

// negligible is the share of a vector's length below which what is left of it counts as rounding error.
const negligible = 1e-9

// add extends the basis by Gram-Schmidt. If the regressor is in its span already, add returns those that it is made of.
func (b *basis) add(r regressor, f Frame) (madeOf []regressor, added bool) {
	vector, recipe := r.in(f), make([]float64, len(b.vectors)+1)
	length := floats.Norm(vector, 2)
	recipe[len(b.vectors)] = 1
	for range 2 { // the second pass removes the rounding error of the first
		for k, earlier := range b.vectors {
			overlap := floats.Dot(vector, earlier)
			floats.AddScaled(vector, -overlap, earlier)
			floats.AddScaled(recipe[:k+1], -overlap, b.recipes[k])
		}
	}
	left := floats.Norm(vector, 2)
	if left <= negligible*length {
		for k, earlier := range b.regressors {
			if share := recipe[k] * floats.Norm(earlier.in(f), 2) / length; share*share > negligible {
				madeOf = append(madeOf, earlier)
			}
		}
		return madeOf, false
	}
	floats.Scale(1/left, vector)
	floats.Scale(1/left, recipe)
	b.regressors, b.vectors, b.recipes = append(b.regressors, r), append(b.vectors, vector), append(b.recipes, recipe)
	return nil, true
}

// span returns a basis for a formula's regressors, passing over those that add nothing.
func span(f Formula, frame Frame) (b basis, err error) {
	all, err := regressors(f, frame)
	for _, r := range all {
		b.add(r, frame)
	}
	return b, err
}

// coordinates takes a value for each regressor, and returns one for each vector of the basis.
func (b *basis) coordinates(values []float64) []float64 {
	coordinates := make([]float64, len(b.recipes))
	for k, recipe := range b.recipes {
		coordinates[k] = floats.Dot(recipe, values[:k+1])
	}
	return coordinates
}

// at returns the coordinates of a point.
func (b *basis) at(p Point) []float64 {
	values := make([]float64, len(b.regressors))
	for k, r := range b.regressors {
		values[k] = r.at(p)
	}
	return b.coordinates(values)
}
