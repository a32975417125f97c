package timefit

import (
	"fmt"

	"github.com/heed-models/heed/fit"
)

// serial is serial self-terminating search (Treisman and Gelade 1980). Items are checked one by one, in any order and never twice,
// until the target is recognised or none is left. It sees no picture, so each condition has parameters of its own.
func serial() family {
	own := append(timing(
		fit.Parameter{Name: "item_time", Value: 0.03, Scale: fit.Log, Bounds: fit.Range{Low: 1e-4, High: 2}, Typical: fit.Range{Low: 0.002, High: 0.2}},
		fit.Parameter{Name: "item_spread", Value: 1.5, Scale: fit.Log, Bounds: fit.Range{Low: 0.05, High: 30}, Typical: fit.Range{Low: 0.5, High: 5}}),
		fit.Parameter{Name: "residual_shape", Value: 3, Scale: fit.Log, Bounds: fit.Range{Low: 2, High: 200}, Typical: fit.Range{Low: 2, High: 10}},
		fit.Parameter{Name: "misses", Value: 0.02, Scale: fit.Logit, Bounds: fit.Range{Low: 1e-5, High: 0.9}, Typical: fit.Range{Low: 0.001, High: 0.2}})
	return family{
		name: "serial", about: "Serial self-terminating search: one item at a time, with its own speed in each condition. It sees no picture.",
		own: byCondition(own), condition: func(t Trial) string { return fmt.Sprint(t.Label, "/", t.Condition) },
		density: staged(func(rest []float64, s Stimulus) ending {
			e, recognised := ending{make([][2]float64, s.SetSize), rest[0]}, (1-rest[1])*float64(keyOf(s.Present))
			for n := range e.chances {
				e.chances[n][1] = recognised / float64(s.SetSize)
			}
			e.chances[s.SetSize-1][0] = 1 - recognised
			return e
		}),
	}
}

func byCondition(list []fit.Parameter) []fit.Parameter {
	for i := range list {
		list[i].ByCondition = true
	}
	return list
}
