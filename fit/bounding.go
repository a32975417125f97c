package fit

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/fit/optimise"
)

// bound replaces a result's intervals by ranges that span those of the [Model.Bounding] models, and gives no point for any
// costly quantity.
func (r *Result) bound(ctx context.Context, s space, models []Model, settings Settings) error {
	r.Bounded, r.Flat, settings.Folds = true, nil, 0
	var fits []Result
	for i := 0; i < len(models) && settings.Intervals; i++ {
		found, err := Fit(ctx, models[i], settings)
		if err != nil {
			return err
		}
		fits = append(fits, found)
	}
	for i, q := range s.quantities() {
		e := &r.Estimates[i]
		if e.Fixed {
			continue
		}
		e.Unidentified, e.DependsOnStart, e.Profiled = e.Unidentified || s.costly(q.weights), false, settings.Intervals
		e.Low, e.High = e.Value, e.Value
		if !settings.Intervals {
			e.Low, e.High = math.NaN(), math.NaN()
		}
		for _, f := range fits { // an open end, which is NaN, stays open
			e.Low, e.High = min(e.Low, f.Estimates[i].Low), max(e.High, f.Estimates[i].High)
		}
		if s.costly(q.weights) { // a range may end at a cliff, whose place is known no better than this
			margin := optimise.Trusted * floats.Norm(q.weights, math.Inf(1))
			e.Low, e.High = q.scale.Inverse(q.scale.Forward(e.Low)-margin), q.scale.Inverse(q.scale.Forward(e.High)+margin)
		}
	}
	return nil
}
