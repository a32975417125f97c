package figure

import (
	"math"

	"github.com/heed-models/heed/estimate"
)

// Data are the points of a series. The intervals are optional.
type Data struct {
	X, Y        []float64
	XLow, XHigh []float64
	YLow, YHigh []float64
	// Names tell points apart in the figure's table, where the legend does not, and are not drawn. A single one names them all.
	Names []string
}

// XY returns points without intervals. A nil x counts 0, 1, 2, ..., as an axis of categories does.
func XY(x, y []float64) Data {
	if x == nil {
		for i := range y {
			x = append(x, float64(i))
		}
	}
	return Data{X: x, Y: y}
}

// Estimates returns points with intervals in y. A nil x counts 0, 1, 2, ...
func Estimates(x []float64, y []estimate.Estimate) Data {
	mean, low, high := split(y)
	d := XY(x, mean)
	d.YLow, d.YHigh = low, high
	return d
}

// Pairs returns points with intervals in both directions.
func Pairs(x, y []estimate.Estimate) Data {
	mean, low, high := split(x)
	d := Estimates(mean, y)
	d.XLow, d.XHigh = low, high
	return d
}

// Transposed returns the points with x and y exchanged.
func (d Data) Transposed() Data { return Data{d.Y, d.X, d.YLow, d.YHigh, d.XLow, d.XHigh, d.Names} }

// Named returns the points with one name for all, or with one for each.
func (d Data) Named(names ...string) Data {
	d.Names = names
	return d
}

func (d Data) name(i int) string {
	if len(d.Names) == 0 {
		return ""
	}
	return d.Names[min(i, len(d.Names)-1)]
}

// Map returns f of each item, to pull a series out of a slice of results.
func Map[T, V any](items []T, f func(T) V) []V {
	values := make([]V, len(items))
	for i, item := range items {
		values[i] = f(item)
	}
	return values
}

func split(estimates []estimate.Estimate) (mean, low, high []float64) {
	for _, e := range estimates {
		mean, low, high = append(mean, e.Mean), append(low, e.Low), append(high, e.High)
	}
	return mean, low, high
}

// get returns values[i], or NaN beyond their end.
func get(values []float64, i int) float64 {
	if i < len(values) {
		return values[i]
	}
	return math.NaN()
}

func (d Data) cover(x, y *extent) {
	for i := range d.X {
		if finite(d.X[i]) && finite(get(d.Y, i)) {
			x.add(d.X[i], get(d.XLow, i), get(d.XHigh, i))
			y.add(d.Y[i], get(d.YLow, i), get(d.YHigh, i))
		}
	}
}
