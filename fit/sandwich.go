package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/heed-models/heed/fit/optimise"
)

// sandwich returns the lower and upper end for each quantity in turn, from how far each group pulls the optimum (Liang &
// Zeger, 1986). Few groups can make that too small, so no standard error is less than the one that takes the terms as
// independent. With a single group there are no intervals.
func (f *objective) sandwich(x []float64) []endpoint {
	groups := slices.Max(f.Groups) + 1
	if groups < 2 || len(x) == 0 {
		return nil
	}
	information := optimise.Ridged(f.Information(x), 1e-4) // so that an axis without effect has a wide interval
	byGroup := make([][]float64, groups)
	for g := range byGroup {
		byGroup[g] = make([]float64, len(x))
	}
	for i, scores := range f.scores {
		for term, score := range scores {
			byGroup[f.Groups[term]][i] += score
		}
	}
	quantile := distuv.StudentsT{Sigma: 1, Nu: float64(groups - 1)}.Quantile(0.975)
	var ends []endpoint
	for _, q := range f.quantities() {
		response, pulls := optimise.NewtonStep(q.weights, information, nil), make([]float64, groups)
		for g, scores := range byGroup {
			pulls[g] = floats.Dot(response, scores)
		}
		variance := max(float64(groups)*stat.Variance(pulls, nil), floats.Dot(response, q.weights))
		end := endpoint{distance: quantile * math.Sqrt(variance)}
		ends = append(ends, end, end)
	}
	return ends
}
