package scene

import (
	"math"

	"github.com/heed-models/heed/internal/kernel"
	"github.com/heed-models/heed/search"
)

// An axis is evenly spaced positions, in degrees.
type axis struct {
	count          int
	first, spacing float64
}

func (a axis) position(i int) float64 { return a.first + float64(i)*a.spacing }

// widened returns the axis with so many more positions at each end.
func (a axis) widened(by int) axis { return axis{a.count + 2*by, a.position(-by), a.spacing} }

// A lattice is evenly spaced points, numbered row by row.
type lattice struct{ x, y axis }

func pointLattice(p search.Point) lattice { return lattice{axis{1, p.X, 0}, axis{1, p.Y, 0}} }

func (l lattice) points() int { return l.x.count * l.y.count }

func (l lattice) point(i int) search.Point {
	return search.Point{X: l.x.position(i % l.x.count), Y: l.y.position(i / l.x.count)}
}

// around visits the points within so many steps of one.
func (l lattice) around(point, across, down int, visit func(other int)) {
	x, y := point%l.x.count, point/l.x.count
	for row := max(0, y-down); row <= min(y+down, l.y.count-1); row++ {
		for column := max(0, x-across); column <= min(x+across, l.x.count-1); column++ {
			visit(row*l.x.count + column)
		}
	}
}

// A field is some maps on a lattice. The value of map m at point i is values[i*depth+m].
type field struct {
	lattice
	depth  int
	values []float32
}

func newField(l lattice, depth int) field { return field{l, depth, kernel.Floats(l.points() * depth)} }

func (f field) at(point int) []float32 { return f.values[point*f.depth:][:f.depth] }

// A window weighs the positions around a point, along one axis.
type window struct {
	reach float64
	shape func(share float64) float64 // the weight at a share of the reach, from 0 to 1
}

func (w window) weight(distance float64) float64 { return w.shape(min(math.Abs(distance)/w.reach, 1)) }

func gaussian(deviation float64) window {
	return window{4 * deviation, func(u float64) float64 { return math.Exp(-8 * u * u) }}
}

func triangle(reach float64) window { return window{reach, func(u float64) float64 { return 1 - u }} }

// welch is a window that keeps most of an object, and little of its neighbours.
func welch(reach float64) window { return window{reach, func(u float64) float64 { return 1 - u*u }} }

// taps returns the weights, which sum to 1, of the positions first, first+1, ... for a point. Beyond the end, the last one serves.
func (w window) taps(from axis, point float64) (first int, weights []float32) {
	point = min(max(point, from.first), from.position(from.count-1))
	w.reach = max(w.reach, from.spacing, 1e-9)
	first = max(0, int(math.Ceil((point-w.reach-from.first)/from.spacing)))
	total := float32(0)
	for i := first; i < from.count && from.position(i) <= point+w.reach; i++ {
		weights = append(weights, float32(w.weight(from.position(i)-point)))
		total += weights[i-first]
	}
	for i := range weights {
		weights[i] /= total
	}
	return first, weights
}

// pool returns the weighted means of the maps around each point of another lattice.
func (f field) pool(to lattice, across, down window) field {
	left, _ := across.taps(f.x, to.x.first)
	last, weights := across.taps(f.x, to.x.position(to.x.count-1))
	row := (last + len(weights) - left) * f.depth
	tall, out := kernel.Floats(to.y.count*row), newField(to, f.depth)
	for i := range to.y.count {
		first, weights := down.taps(f.y, to.y.position(i))
		kernel.Multiply(kernel.Matrix{Values: tall[i*row:], Row: row}, kernel.Matrix{Values: weights, Row: len(weights)},
			kernel.Matrix{Values: f.values[(first*f.x.count+left)*f.depth:], Row: f.x.count * f.depth}, 1, len(weights), row)
	}
	for j := range to.x.count {
		first, weights := across.taps(f.x, to.x.position(j))
		(&kernel.Product{
			Rows: 1, Depth: len(weights), Columns: f.depth, Count: to.y.count, Step: 1,
			A: kernel.Matrix{Values: weights, Row: len(weights)},
			B: kernel.Matrix{Values: tall[(first-left)*f.depth:], Row: f.depth, Next: row},
			C: kernel.Matrix{Values: out.values[j*f.depth:], Row: f.depth, Next: to.x.count * f.depth},
		}).Run()
	}
	return out
}

// resample averages the maps onto a coarser lattice, or interpolates them onto a finer one.
func (f field) resample(to lattice) field {
	return f.pool(to, triangle(to.x.spacing), triangle(to.y.spacing))
}

func (f field) blur(degrees float64) field {
	return f.pool(f.lattice, gaussian(degrees), gaussian(degrees))
}

// less takes a value from each map, in place.
func (f field) less(values []float32) field {
	for point := range f.points() {
		own := f.at(point)[:len(values)]
		for m, value := range values {
			own[m] -= value
		}
	}
	return f
}

// means returns the mean of each map.
func (f field) means() []float32 {
	sums, means := make([]float64, f.depth), make([]float32, f.depth)
	for point := range f.points() {
		for m, value := range f.at(point) {
			sums[m] += float64(value)
		}
	}
	for m, sum := range sums {
		means[m] = float32(sum / float64(f.points()))
	}
	return means
}

// standardise turns a single map into z-scores, in place. One that is flat but for rounding stays near 0.
func (f field) standardise() field {
	const flat = 1e-4
	deviation := max(math.Sqrt(float64(dot(f.less(f.means()).values, f.values))/float64(f.points())), flat)
	for i := range f.values {
		f.values[i] /= float32(deviation)
	}
	return f
}

func dot(a, b []float32) (sum float32) {
	for i, value := range a {
		sum += value * b[i]
	}
	return sum
}

// consensus returns the z-scores of the sum of some single maps' z-scores.
func consensus(maps ...field) field {
	sum := newField(maps[0].lattice, 1)
	for _, f := range maps {
		for i, value := range f.standardise().values {
			sum.values[i] += value
		}
	}
	return sum.standardise()
}

// stack returns the maps of several fields on one lattice as one field, padded with silent maps to a whole number of vectors.
func stack(fields ...field) field {
	depth := 0
	for _, f := range fields {
		depth += f.depth
	}
	out := newField(fields[0].lattice, kernel.Pad(depth))
	for point := range out.points() {
		rest := out.at(point)
		for _, f := range fields {
			rest = rest[copy(rest, f.at(point)):]
		}
	}
	return out
}
