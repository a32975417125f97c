package fit

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/heed-models/heed/estimate"
)

// A Derivation gives quantities that follow from some parameters. Data often pin those down where they leave each parameter open.
type Derivation struct {
	// From names the parameters. If there is only one, the quantities must rise with it.
	From       []string
	Quantities []Derived
	// Of returns each quantity under the values of one condition.
	Of func(ctx context.Context, values []float64) []float64
}

// Derived names a quantity of a [Derivation].
type Derived struct {
	Name  string
	About Description
}

// An extreme is the values at one end of a quantity's interval.
type extreme struct {
	parameters []string // that the quantity is made of
	values     Values
}

// extremes returns those of each quantity in turn.
func (s space) extremes(ends []endpoint) (all []extreme) {
	quantities := s.quantities()
	for i, end := range ends {
		if end.at.X == nil {
			continue
		}
		e := extreme{values: s.fill(s.Start(), end.at.X)}
		for k, a := range s.axes {
			if quantities[i/2].weights[k] != 0 {
				e.parameters = append(e.parameters, a.Name)
			}
		}
		all = append(all, e)
	}
	return all
}

// derive returns the derived quantities of a fitted model, at each level between which their parameters differ.
func (m Model) derive(ctx context.Context, r Result) (all []Estimate) {
	for _, d := range m.Derivations {
		var from []int
		for _, name := range d.From {
			from = append(from, m.Index(name))
		}
		estimates := make([][]Estimate, len(d.Quantities))
		for _, l := range m.levels(from...) {
			for i, e := range m.deriveAt(ctx, d, l, r) {
				estimates[i] = append(estimates[i], e)
			}
		}
		all = append(all, slices.Concat(estimates...)...)
	}
	return all
}

func (m Model) deriveAt(ctx context.Context, d Derivation, l level, r Result) []Estimate {
	known := map[string][]float64{} // many ends are shared
	of := func(values Values) []float64 {
		row := make([]float64, len(m.Parameters))
		for i := range row {
			row[i] = m.meanAt(l, i, values)
		}
		key := fmt.Sprint(row)
		if known[key] == nil {
			known[key] = d.Of(ctx, row)
		}
		return known[key]
	}
	estimates := make([]Estimate, len(d.Quantities))
	for i, q := range d.Quantities {
		e := Estimate{Name: q.Name, Condition: l.name, About: q.About, Value: of(r.Values)[i], Low: math.NaN(), High: math.NaN()}
		if own, found := r.Estimate(d.From[0], l.name); found && len(d.From) == 1 {
			at := func(value float64) float64 {
				if math.IsNaN(value) { // an open end
					return value
				}
				row := slices.Clone(r.Values[0])
				row[m.Index(own.Name)] = value
				return d.Of(ctx, row)[i]
			}
			own.Name, own.About, own.Scale, own.Value, own.Low, own.High = q.Name, q.About, Linear, e.Value, at(own.Low), at(own.High)
			estimates[i] = own
			continue
		}
		seen := []float64{e.Value}
		for _, end := range r.extremes {
			if slices.ContainsFunc(end.parameters, func(name string) bool { return slices.Contains(d.From, name) }) {
				seen = append(seen, of(end.values)[i])
			}
		}
		if len(seen) > 1 {
			e.Low, e.High, e.Profiled = slices.Min(seen), slices.Max(seen), true
		}
		estimates[i] = e
	}
	return estimates
}

// Derived returns the first model's derived quantities: one subject's own, or the median of several with its 95% interval. If most
// of them do not identify one, its ends are the medians of their own.
func (c Cohort) Derived() (all []Estimate) {
	if len(c) == 1 {
		return c[0].Models[0].Derived
	}
	var results []Result
	for _, r := range c.Model(0) {
		results = append(results, Result{Estimates: r.Derived})
	}
	for _, estimates := range collect(results) {
		var values []float64
		for _, e := range estimates {
			values = append(values, e.Value)
		}
		first, middle, open := estimates[0], estimate.Median(values), mostAreUnidentified(estimates)
		if open {
			middle.Low, middle.High = medianLimits(estimates)
		}
		all = append(all, Estimate{
			Name: first.Name, Condition: first.Condition, About: first.About, Value: middle.Mean, Low: middle.Low, High: middle.High, Unidentified: open,
		})
	}
	return all
}

func mostAreUnidentified(estimates []Estimate) bool {
	open := 0
	for _, e := range estimates {
		if e.Unidentified {
			open++
		}
	}
	return 2*open > len(estimates)
}
