package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// An arena hands out arrays with guard values between them, so that comparing two arenas also shows a stray write.
// A stray read spoils a result, since the guards are huge.
type arena struct {
	*rand.Rand
	arrays [][]float32
}

const guards = 37 // odd, so that the arrays are not aligned

func (a *arena) floats(n int) []float32 {
	room := slices.Repeat([]float32{1e30}, n+2*guards)
	values := room[guards : guards+n : guards+n]
	for i := range values {
		values[i] = float32(a.NormFloat64())
	}
	a.arrays = append(a.arrays, room)
	return values
}

func (a *arena) between(low, high int) int { return low + a.IntN(high-low+1) }

// width returns a row's length: mostly one that each of the vector routines takes in turn, sometimes any.
func (a *arena) width() int {
	if a.IntN(8) == 0 {
		return a.between(1, 40)
	}
	return a.between(1, 3) * Width << a.IntN(5)
}

// matchesTwin runs a random case on every path and compares all the memory that it saw with the plain path's.
func matchesTwin(t *testing.T, tolerance float64, run func(a *arena)) {
	t.Helper()
	for seed := range uint64(150) {
		var results []*arena
		EachPath(func(string) {
			a := &arena{Rand: rand.New(rand.NewPCG(seed, 0))}
			run(a)
			results = append(results, a)
		})
		want := slices.Concat(results[len(results)-1].arrays...)
		for path, result := range results {
			for i, got := range slices.Concat(result.arrays...) {
				if !(math.Abs(float64(got-want[i])) <= tolerance) {
					t.Fatalf("%s, case %d: float %d is %g, but %g in plain Go", paths[path].name, seed, i, got, want[i])
				}
			}
		}
	}
}

func TestProductMatchesItsTwin(t *testing.T) {
	matchesTwin(t, 2e-5, func(a *arena) {
		p := Product{
			Rows: a.between(0, 20), Depth: a.between(1, 9), Columns: a.width(), Step: a.between(0, 3),
			Segments: a.between(1, 3), Segment: a.between(0, 30), Count: a.between(1, 3), Accumulate: a.IntN(2) == 0,
		}
		matrix := func(rows, row, length int) Matrix {
			next := rows*row + a.IntN(5)
			return Matrix{a.floats((p.Count-1)*next + max(0, rows-1)*row + length), row, next}
		}
		p.A = matrix(p.Rows, a.between(0, 11), (p.Segments-1)*p.Segment+(p.Depth-1)*p.Step+1)
		p.B = matrix(p.Segments*p.Depth, p.Columns+a.IntN(3), p.Columns)
		p.C = matrix(p.Rows, p.Columns+a.IntN(3), p.Columns)
		if a.IntN(2) == 0 {
			p.Bias = a.floats(p.Columns)
		}
		if a.IntN(2) == 0 {
			p.Scale = a.floats(p.Columns)
		}
		p.Run()
	})
}

func TestSparseSumsEqualDenseOnesExactly(t *testing.T) {
	matchesTwin(t, 5e-5, func(a *arena) {
		depth, columns, share := []int{a.between(1, Stretch), 64 * a.between(1, 4)}[a.IntN(2)], a.width(), a.Float64()*1.4-0.2
		row, b, c := a.floats(depth), Matrix{Values: a.floats(depth * columns), Row: columns}, a.floats(columns)
		nonzero := 0
		for k := range row {
			if a.Float64() > share {
				row[k] *= 0
			} else {
				nonzero++
			}
		}
		want := slices.Clone(c)
		(&Product{Rows: 1, Depth: depth, Columns: columns, A: Matrix{Values: row}, Step: 1, B: b, C: Matrix{Values: want}, Accumulate: true}).Run()
		if counted := new(Sparse).AddProduct(c, row, b); counted != nonzero || !slices.Equal(c, want) {
			t.Fatalf("%s: counted %d of %d entries; sums %v, want %v", Path(), counted, nonzero, c, want)
		}
	})
}

func TestTransformsMatchTheirTwins(t *testing.T) {
	for _, side := range []int{3, 4, 6} {
		matchesTwin(t, 3e-4, func(a *arena) {
			width, count := min(a.width(), 80), a.between(1, 3)
			cells := a.Perm(count * side * side)
			for i := range cells {
				cells[i] *= width
			}
			tiles, next := NewTiles(side, width, cells), count*width+a.IntN(3)
			points := func() Matrix { return Matrix{Values: a.floats((Points-1)*next + count*width), Next: next} }
			tiles.Spread(points(), a.floats(len(cells)*width))
			if side == TileSide {
				epilogue := Epilogue{Bias: a.floats(width), Rectify: a.IntN(2) == 0, Scale: a.floats(width)}
				if a.IntN(2) == 0 {
					epilogue.Residual = a.floats(len(cells) * width)
				}
				tiles.CollectOutput(a.floats(len(cells)*width), points(), epilogue)
			} else {
				tiles.CollectGradient(a.floats(len(cells)*width), points())
			}
		})
	}
}

func TestPoolingMatchesItsTwin(t *testing.T) {
	matchesTwin(t, 0, func(a *arena) {
		rows, columns, width := a.between(1, 5), a.between(1, 7), min(a.width(), 48)
		large, small := rows*columns*width, rows/2*(columns/2)*width
		in := a.floats(large)
		for i := range in {
			in[i] = float32(int(in[i])) // for ties
		}
		Pool(a.floats(small), in, rows, columns, width)
		Unpool(a.floats(large), in, a.floats(small), rows, columns, width)
	})
}

func TestWindowMaxMatchesItsTwin(t *testing.T) {
	matchesTwin(t, 0, func(a *arena) {
		w := Windows{Count: a.between(1, 3), Rows: a.between(1, 3), Columns: a.between(1, 3), Width: min(a.width(), 128), Row: a.between(0, 300), Step: a.between(0, 99)}
		w.Max(a.floats(w.Count*w.Width), a.floats((w.Count-1)*w.Step+(w.Rows-1)*w.Row+w.Columns*w.Width))
	})
}

func TestActivationsMatchTheirTwins(t *testing.T) {
	matchesTwin(t, 4e-6, func(a *arena) {
		width := a.width()
		n := width * a.between(1, 3)
		Blend(a.floats(n), a.floats(n), a.floats(n), a.Float32(), a.floats(width))
		ReLUGradient(a.floats(n), a.floats(n))
		TanhGradient(a.floats(n), a.floats(n))
		Tanh(a.floats(n))
	})
}

func TestTanhIsAccurateEverywhere(t *testing.T) {
	EachPath(func(path string) {
		x := make([]float32, 1<<16)
		for i := range x {
			x[i] = float32(math.Sinh(float64(i-len(x)/2) / 4000))
		}
		y := slices.Clone(x)
		Tanh(y)
		for i := range x {
			if want := math.Tanh(float64(x[i])); math.Abs(float64(y[i])-want) > 3e-7*math.Abs(want) {
				t.Fatalf("%s: tanh %g = %g, want %g", path, x[i], y[i], want)
			}
		}
	})
}

func TestExpIsAccurateDownToItsFloor(t *testing.T) {
	EachPath(func(path string) {
		x, y := make([]float32, 1<<10), make([]float32, 1<<10)
		for i := range x {
			x[i] = float32(i) / 4
		}
		Exp(y, x, 30, -0.5)
		for i := range x {
			if want := math.Exp(max(15-float64(x[i])/2, -40)); math.Abs(float64(y[i])-want) > 5e-6*want {
				t.Fatalf("%s: got %g for %g, want %g", path, y[i], x[i], want)
			}
		}
	})
}

func TestAdamMatchesItsTwin(t *testing.T) {
	matchesTwin(t, 2e-6, func(a *arena) {
		n := a.width()
		square := a.floats(n)
		for i := range square {
			square[i] *= square[i]
		}
		AdamStep{Rate: 0.001, Epsilon: 1e-8, MeanShare: 0.1, SquareShare: 0.01, Scale: 0.5}.Apply(a.floats(n), a.floats(n), a.floats(n), square)
	})
}

func TestAdamsMomentsNeverBecomeSubnormal(t *testing.T) {
	EachPath(func(path string) {
		mean, square := slices.Repeat([]float32{1}, Width), slices.Repeat([]float32{1}, Width)
		for range 3000 {
			AdamStep{Epsilon: 1e-8, MeanShare: 0.1, SquareShare: 0.1}.Apply(Floats(Width), Floats(Width), mean, square)
			if smallest := min(mean[0], square[0]); smallest != 0 && smallest < 0x1p-126 {
				t.Fatalf("%s: the moments are %g and %g", path, mean[0], square[0])
			}
		}
	})
}

func TestShortSlicesPanicBeforeAssemblyRuns(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("a product ran beyond the end of C")
		}
	}()
	Multiply(Matrix{Values: Floats(31), Row: 16}, Matrix{Values: Floats(4), Row: 2}, Matrix{Values: Floats(32), Row: 16}, 2, 2, 16)
}

func ExampleMultiply() {
	c := make([]float32, 2)
	Multiply(Matrix{Values: c}, Matrix{Values: []float32{1, 10}}, Matrix{Values: []float32{1, 2, 3, 4}, Row: 2}, 1, 2, 2)
	fmt.Println(c)
	// Output: [31 42]
}

// BenchmarkMultiply times a product that stays in the first-level cache.
func BenchmarkMultiply(b *testing.B) {
	EachPath(func(path string) {
		b.Run(path, func(b *testing.B) {
			const rows, n = 48, 64
			x, y, z := Matrix{Values: Floats(rows * n), Row: n}, Matrix{Values: Floats(n * n), Row: n}, Matrix{Values: Floats(rows * n), Row: n}
			for i := range x.Values {
				x.Values[i] = 1
			}
			for b.Loop() {
				Multiply(z, x, y, rows, n, n)
			}
			b.ReportMetric(2*rows*n*n*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOPS")
		})
	})
}
