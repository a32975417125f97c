package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/heed-models/heed/estimate"
)

// A Direction is a joint change of parameters that the data barely notice. Its largest part comes first.
type Direction []Part

// A Part is one parameter's share in a Direction.
type Part struct {
	Name      string  `json:"name"`
	Condition string  `json:"condition,omitempty"`
	Weight    float64 `json:"weight"` // the change on the parameter's scale, relative to that of the first part
}

// flatDirections returns the principal axes of the information along which a 95% interval would be wider than the
// typical range.
func (s space) flatDirections(information *mat.SymDense) []Direction {
	const minPart = 0.2
	var eigen mat.EigenSym
	if !eigen.Factorize(information, true) {
		return nil
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	var flat []Direction
	for k, eigenvalue := range eigen.Values(nil) {
		if eigenvalue > 4*estimate.Z*estimate.Z {
			break
		}
		vector := mat.Col(nil, k, &vectors)
		sizes, order := make([]float64, len(vector)), make([]int, len(vector))
		for i, v := range vector {
			sizes[i] = math.Abs(v)
		}
		floats.ArgsortStable(sizes, order)
		slices.Reverse(order)
		lead := order[0]
		var direction Direction
		for _, i := range order {
			if a := s.axes[i]; math.Abs(vector[i]/vector[lead]) >= minPart {
				weight := vector[i] * a.width / (vector[lead] * s.axes[lead].width)
				direction = append(direction, Part{a.Name, a.knot.name, weight})
			}
		}
		flat = append(flat, direction)
	}
	return flat
}
