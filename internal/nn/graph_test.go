package nn_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/heed-models/heed/internal/kernel"
	"github.com/heed-models/heed/internal/nn"
	"github.com/heed-models/heed/internal/testassert"
)

// randomGraph returns a network of a few random pieces: convolutions, pools, residual blocks and branches that join.
func randomGraph(rng *rand.Rand) architecture {
	a := architecture{input: nn.Shape{Rows: 9 + rng.IntN(10), Columns: 9 + rng.IntN(10), Maps: 1 + rng.IntN(3)}}
	add := func(l nn.Layer, inputs ...int) int {
		l.Name, l.Inputs = fmt.Sprint(len(a.layers)), inputs
		a.layers = append(a.layers, l)
		return len(a.layers) - 1
	}
	same := func(maps, stride int) nn.Layer {
		side := []int{1, 3, 3, 5}[rng.IntN(4)]
		return nn.Layer{Outputs: maps, Size: side, Stride: stride, Padding: side / 2, Unrectified: rng.IntN(4) == 0}
	}
	for len(a.layers) < 7 {
		before, last, maps, side := a.layers, len(a.layers)-1, 1+rng.IntN(18), 1+rng.IntN(4)
		window := nn.Layer{Outputs: maps, Size: side, Stride: 1 + rng.IntN(3), Padding: rng.IntN(side/2 + 1)}
		switch rng.IntN(4) {
		case 0:
			add(window)
		case 1:
			window.Kind, window.Ceil, window.CountPadding = nn.MaxPool+nn.Kind(rng.IntN(2)), rng.IntN(2) == 0, rng.IntN(2) == 0
			add(window)
		case 2:
			stride := 1 + rng.IntN(2)
			add(same(maps, 1), add(same(3, stride), last), add(same(maps, stride), last))
		default:
			add(nn.Layer{Kind: nn.Concatenation}, add(same(maps, 1), last), last, add(same(2, 1), last))
		}
		if _, err := nn.New(a.input, a.layers); err != nil { // the picture has become too small for this piece
			a.layers = before
		}
	}
	if rng.IntN(2) == 0 {
		add(nn.Layer{Kind: nn.GlobalAverage})
	}
	add(dense(nn.Linear, "", 3))
	return a
}

// graphs are random ones, two that reach what those are too small for (several panels of maps, and of tiles), and two with [nn.Same] padding.
func graphs() []architecture {
	all := []architecture{
		{nn.Shape{Rows: 5, Columns: 6, Maps: 3}, []nn.Layer{
			conv("a", 4, 1), {Name: "b", Outputs: 128, Stride: 2, Padding: 1}, {Name: "c", Outputs: 5, Size: 1},
			{Name: "d", Outputs: 128, Padding: 1, Inputs: []int{2, 1}}, {Name: "e", Outputs: 128, Size: 1, Inputs: []int{2, 3}}, dense(nn.Linear, "f", 2),
		}},
		{nn.Shape{Rows: 63, Columns: 58, Maps: 1}, []nn.Layer{
			conv("a", 1, 1), {Name: "b", Outputs: 1, Padding: 1, Inputs: []int{0, 0}}, {Name: "c", Outputs: 2, Stride: 2}, pool, dense(nn.Linear, "d", 2),
		}},
	}
	for seed := range uint64(40) {
		all = append(all, randomGraph(rand.New(rand.NewPCG(seed, 3))))
	}
	for _, same := range []nn.Same{nn.SameUpper, nn.SameLower} { // one side is even and one odd, so that their paddings differ
		all = append(all, architecture{nn.Shape{Rows: 46, Columns: 37, Maps: 2}, []nn.Layer{
			{Name: "a", Outputs: 3, Size: 4, Same: same}, {Name: "b", Outputs: 3, Stride: 2, Same: same}, {Kind: nn.MaxPool, Same: same},
			{Kind: nn.AveragePool, Size: 4, Stride: 1, CountPadding: true, Same: same}, {Name: "c", Outputs: 3, Size: 5, Stride: 2, Same: same},
			{Name: "d", Outputs: 3, Stride: 2, Same: same}, dense(nn.Linear, "e", 2),
		}})
	}
	return all
}

func matches(t *testing.T, got nn.Activation, want picture) bool {
	t.Helper()
	if got.Shape != want.Shape {
		t.Errorf("got %v, want %v", got.Shape, want.Shape)
		return false
	}
	for i, value := range got.Values {
		x := 0.0
		if m := i % got.Width; m < got.Maps {
			x = want.values[m*got.Cells()+i/got.Width]
		}
		if !near(value, x) {
			t.Errorf("value %d = %g, want %g", i, value, x)
			return false
		}
	}
	return true
}

func TestGraphsMatchTheirDefinition(t *testing.T) {
	for g, a := range graphs() {
		rng := rand.New(rand.NewPCG(1, 2))
		first := a.build(t, rng)
		b, items := newBatch(rng, first, 2), []nn.Item{{}, {Input: 1, Strength: 0.3, Slopes: noise(rng, first.Maps())}}
		want := [][]picture{newLiteral(first).run(b.inputs[0], items[0]), newLiteral(first).run(b.inputs[1], items[1])}
		kernel.EachPath(func(path string) {
			// So many items fill groups of several sizes, and meet memory that other layers have used.
			count := 13
			if path == "plain Go" {
				count = 1
			}
			a.build(t, rand.New(rand.NewPCG(1, 2))).NewPass().Run(slices.Repeat(items, count), len(a.layers), b.load, func(layer, item int, got nn.Activation) {
				if !matches(t, got, want[item%2][layer]) {
					t.Fatalf("%s, graph %d, item %d, layer %d of %+v", path, g, item, layer, a)
				}
			})
		})
	}
}

func TestSlicesOnAnyNumberOfThreadsGiveTheBitsOfTheWhole(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for g, a := range graphs() {
		rng := rand.New(rand.NewPCG(1, 2))
		n := a.build(t, rng)
		b, item := newBatch(rng, n, 1), nn.Item{Strength: 0.3, Slopes: noise(rng, n.Maps())}
		shapes, values := []nn.Shape{n.Input()}, b.inputs
		n.NewPass().Run([]nn.Item{item}, len(a.layers), b.load, func(_, _ int, a nn.Activation) {
			shapes, values = append(shapes, a.Shape), append(values, slices.Clone(a.Values))
		})
		for first := range a.layers {
			if !n.Joint(first - 1) {
				continue
			}
			runtime.GOMAXPROCS(2 + first%3)
			slice := testassert.Must(n.Slice(first, len(a.layers)-1, shapes[first].Rows, shapes[first].Columns))
			testassert.Must(0, slice.NewParallelPass().Run(t.Context(), item, func(_ int, in []float32) { copy(in, values[first]) }, func(layer int, got nn.Activation) {
				if !slices.Equal(got.Values, values[first+layer+1]) {
					t.Fatalf("graph %d from layer %d differs at layer %d", g, first, first+layer)
				}
			}))
		}
	}
}

func TestASliceTakesOtherSizesUpToADenseLayer(t *testing.T) {
	a, rng := graphs()[0], rand.New(rand.NewPCG(1, 2))
	n := a.build(t, rng)
	slice := testassert.Must(n.Slice(0, 4, 11, 3))
	b := newBatch(rng, slice, 1)
	want := literal{slice.Input(), a.layers[:5], newLiteral(n).weights}.run(b.inputs[0], nn.Item{})
	testassert.Must(0, slice.NewParallelPass().Run(t.Context(), nn.Item{}, b.load, func(layer int, got nn.Activation) { matches(t, got, want[layer]) }))

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if slice.NewParallelPass().Run(ended, nn.Item{}, b.load, func(int, nn.Activation) {}) == nil {
		t.Error("a cancelled pass gave no error")
	}
	_, err := n.Slice(0, 5, 11, 3)
	testassert.Refusal(t, err, `"f" is dense`)
	_, err = n.Slice(0, 4, 1<<40, 1<<40)
	testassert.Refusal(t, err, "needs 1 to")
}

func TestTheGridFollowsReceptiveFields(t *testing.T) {
	// AlexNet's first cell sees pixels -2 to 8, and its first pooled cell pixels -2 to 16.
	n := testassert.Must(nn.New(nn.Shape{Rows: 40, Columns: 40, Maps: 3}, []nn.Layer{{Outputs: 1, Size: 11, Stride: 4, Padding: 2}, {Kind: nn.MaxPool, Size: 3}}))
	if stride, centre := n.Grid(1); stride != 8 || centre != 7.5 {
		t.Errorf("stride %d and centre %g, want 8 and 7.5", stride, centre)
	}
}
