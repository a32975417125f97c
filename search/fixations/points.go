package fixations

import (
	"math"

	"github.com/heed-models/heed/internal/guard"
	"github.com/heed-models/heed/internal/numeric"
	"github.com/heed-models/heed/search"
)

func lost(p search.Point) bool { return math.IsNaN(p.X + p.Y) }

func apart(a, b search.Point) float64 { return math.Hypot(a.X-b.X, a.Y-b.Y) }

// pointsOf returns the points of the samples that have one.
func pointsOf(samples []sample) (points []search.Point) {
	for _, s := range samples {
		if !lost(s.Point) {
			points = append(points, s.Point)
		}
	}
	return points
}

func axes(points []search.Point) (x, y guard.Sample) {
	xs, ys := make([]float64, len(points)), make([]float64, len(points))
	for i, p := range points {
		xs[i], ys[i] = p.X, p.Y
	}
	return guard.NewSample(xs), guard.NewSample(ys)
}

// medianPoint returns the median of each coordinate, which is NaN if there are no points.
func medianPoint(points []search.Point) search.Point {
	x, y := axes(points)
	return search.Point{X: numeric.Median(x), Y: numeric.Median(y)}
}

// extentOf returns the diagonal of the box that holds the middle four fifths of some points. It says what is near, in any unit.
func extentOf(points []search.Point) float64 {
	x, y := axes(points)
	return math.Hypot(x.Quantile(0.9)-x.Quantile(0.1), y.Quantile(0.9)-y.Quantile(0.1))
}

// A Box is a region around a point.
type Box struct {
	Centre        search.Point
	Width, Height float64
}

// Holds reports whether a point is in the box or on its edge. A nil box holds none.
func (b *Box) Holds(p search.Point) bool {
	return b != nil && 2*math.Abs(p.X-b.Centre.X) <= b.Width && 2*math.Abs(p.Y-b.Centre.Y) <= b.Height
}

// middle returns the box with its sides cut to a share of their length.
func (b *Box) middle(share float64) *Box {
	if b == nil {
		return nil
	}
	return &Box{b.Centre, share * b.Width, share * b.Height}
}
