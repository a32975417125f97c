package nn_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/heed-models/heed/internal/nn"
)

// A literal is a network computed by its definition, in float64 and PyTorch's layouts.
type literal struct {
	input   nn.Shape
	layers  []nn.Layer
	weights map[string][]float64
}

func newLiteral(n *nn.Network) literal {
	l := literal{n.Input(), n.Layers(), map[string][]float64{}}
	for name, t := range n.Tensors() {
		for _, x := range t.Values {
			l.weights[name] = append(l.weights[name], float64(x))
		}
	}
	return l
}

// A picture is laid out by map, row and column.
type picture struct {
	nn.Shape
	values []float64
}

func paint(s nn.Shape, value func(m, row, column int) float64) picture {
	p := picture{s, make([]float64, s.Cells()*s.Maps)}
	for i := range p.values {
		p.values[i] = value(i/s.Cells(), i%s.Cells()/s.Columns, i%s.Columns)
	}
	return p
}

func (p picture) at(m, row, column int) float64 {
	if row < 0 || row >= p.Rows || column < 0 || column >= p.Columns {
		return 0
	}
	return p.values[(m*p.Rows+row)*p.Columns+column]
}

// windows returns the shape that a layer's windows give, and their side and stride, by the formulas in PyTorch's manual.
func windows(layer nn.Layer, x picture, maps int) (shape nn.Shape, side, stride int) {
	side, stride = cmp.Or(layer.Size, 2), cmp.Or(layer.Stride, 2)
	if layer.Kind == nn.Convolution {
		side, stride = cmp.Or(layer.Size, 3), cmp.Or(layer.Stride, 1)
	}
	count := func(length int) int {
		if layer.Same != 0 {
			return int(math.Ceil(float64(length) / float64(stride)))
		}
		exact := float64(length+2*layer.Padding-side)/float64(stride) + 1
		if n := int(math.Ceil(exact)); layer.Ceil && (n-1)*stride < length+layer.Padding {
			return n
		}
		return int(exact)
	}
	return nn.Shape{Rows: count(x.Rows), Columns: count(x.Columns), Maps: maps}, side, stride
}

// paddingBefore returns the cells before a side, by the formula in ONNX's manual if the padding is [nn.Same].
func paddingBefore(layer nn.Layer, length, windows, side, stride int) int {
	half := float64(max(0, (windows-1)*stride+side-length)) / 2
	return map[nn.Same]int{0: layer.Padding, nn.SameUpper: int(half), nn.SameLower: int(math.Ceil(half))}[layer.Same]
}

func (l literal) convolve(layer nn.Layer, inputs []picture, gain func(m int) float64) picture {
	x, weight, bias := inputs[0], l.weights[layer.Name+".weight"], l.weights[layer.Name+".bias"]
	shape, side, stride := windows(layer, x, layer.Outputs)
	top, left := paddingBefore(layer, x.Rows, shape.Rows, side, stride), paddingBefore(layer, x.Columns, shape.Columns, side, stride)
	return paint(shape, func(m, row, column int) float64 {
		sum, cells := bias[m], side*side
		for i, w := range weight[m*x.Maps*cells:][:x.Maps*cells] {
			sum += w * x.at(i/cells, row*stride+i%cells/side-top, column*stride+i%side-left)
		}
		if len(inputs) > 1 {
			sum += inputs[1].at(m, row, column)
		}
		if layer.Unrectified {
			return sum
		}
		return gain(m) * max(sum, 0)
	})
}

func pooled(layer nn.Layer, x picture) picture {
	shape, side, stride := windows(layer, x, x.Maps)
	top, left := paddingBefore(layer, x.Rows, shape.Rows, side, stride), paddingBefore(layer, x.Columns, shape.Columns, side, stride)
	return paint(shape, func(m, row, column int) float64 {
		largest, sum, count := math.Inf(-1), 0.0, 0.0
		for i := range side * side {
			r, c := row*stride+i/side-top, column*stride+i%side-left
			if r >= 0 && r < x.Rows && c >= 0 && c < x.Columns {
				largest, sum, count = max(largest, x.at(m, r, c)), sum+x.at(m, r, c), count+1
			} else if layer.CountPadding && (layer.Same != 0 || r < x.Rows+layer.Padding && c < x.Columns+layer.Padding) {
				count++
			}
		}
		if layer.Kind == nn.MaxPool {
			return largest
		}
		return sum / count
	})
}

// run returns every layer's output.
func (l literal) run(input []float32, item nn.Item) []picture {
	all := []picture{paint(l.input, func(m, row, column int) float64 { return float64(input[(row*l.input.Columns+column)*l.input.Maps+m]) })}
	slopes := append(slices.Clone(item.Slopes), make([]float32, 1000)...)
	for _, layer := range l.layers {
		inputs := all[len(all)-1:]
		if layer.Inputs != nil {
			inputs = nil
		}
		for _, source := range layer.Inputs {
			inputs = append(inputs, all[source+1])
		}
		x, weight, bias := inputs[0], l.weights[layer.Name+".weight"], l.weights[layer.Name+".bias"]
		switch layer.Kind {
		case nn.Convolution:
			x = l.convolve(layer, inputs, func(m int) float64 { return 1 + float64(item.Strength*slopes[m]) })
			if !layer.Unrectified {
				slopes = slopes[layer.Outputs:]
			}
		case nn.MaxPool, nn.AveragePool:
			x = pooled(layer, x)
		case nn.GlobalAverage:
			x = paint(nn.Shape{Rows: 1, Columns: 1, Maps: x.Maps}, func(m, _, _ int) float64 { return stat.Mean(x.values[m*x.Cells():][:x.Cells()], nil) })
		case nn.Concatenation:
			for _, other := range inputs[1:] {
				x.Maps, x.values = x.Maps+other.Maps, slices.Concat(x.values, other.values)
			}
		default:
			x = paint(nn.Shape{Rows: 1, Columns: 1, Maps: layer.Outputs}, func(m, _, _ int) float64 {
				sum := bias[m]
				for i, value := range x.values {
					sum += weight[m*len(x.values)+i] * value
				}
				return map[nn.Kind]float64{nn.Linear: sum, nn.ReLU: max(sum, 0), nn.Tanh: math.Tanh(sum)}[layer.Kind]
			})
		}
		all = append(all, x)
	}
	return all[1:]
}

// loss is the mean cross-entropy of a batch.
func (l literal) loss(b batch) (mean float64) {
	for i, input := range b.inputs {
		logits, total := l.run(input, nn.Item{})[len(l.layers)-1].values, 0.0
		for _, x := range logits {
			total += math.Exp(x)
		}
		mean += (math.Log(total) - logits[b.classes[i]]) / float64(len(b.inputs))
	}
	return mean
}

type batch struct {
	inputs  [][]float32
	classes []int
}

func newBatch(rng *rand.Rand, n *nn.Network, size int) (b batch) {
	for range size {
		b.inputs = append(b.inputs, noise(rng, n.Input().Cells()*n.Input().Maps))
		b.classes = append(b.classes, rng.IntN(n.Output(len(n.Layers())-1).Maps))
	}
	return b
}

func (b batch) load(i int, input []float32) { copy(input, b.inputs[i]) }

func (b batch) example(i int, input []float32) int {
	b.load(i, input)
	return b.classes[i]
}

func noise(rng *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(rng.NormFloat64())
	}
	return values
}

type architecture struct {
	input  nn.Shape
	layers []nn.Layer
}

func conv(name string, maps, padding int) nn.Layer {
	return nn.Layer{Kind: nn.Convolution, Name: name, Outputs: maps, Padding: padding}
}

func dense(kind nn.Kind, name string, units int) nn.Layer {
	return nn.Layer{Kind: kind, Name: name, Outputs: units}
}

var pool = nn.Layer{Kind: nn.MaxPool}

// Between them these have odd sizes, overhanging tiles, padding, pictures of several parts and large dense layers.
var architectures = map[string]architecture{
	"plain":      {nn.Shape{Rows: 13, Columns: 15, Maps: 3}, []nn.Layer{conv("a", 5, 0), conv("b", 18, 0), pool, conv("c", 4, 0), dense(nn.ReLU, "d", 90), dense(nn.Linear, "e", 3)}},
	"padded":     {nn.Shape{Rows: 7, Columns: 6, Maps: 1}, []nn.Layer{conv("a", 3, 1), pool, conv("b", 17, 1), conv("c", 5, 1), dense(nn.Linear, "d", 4)}},
	"large":      {nn.Shape{Rows: 37, Columns: 34, Maps: 1}, []nn.Layer{conv("a", 2, 0), conv("b", 2, 1), pool, pool, dense(nn.Linear, "c", 2)}},
	"pool first": {nn.Shape{Rows: 10, Columns: 9, Maps: 2}, []nn.Layer{pool, conv("a", 3, 0), dense(nn.Linear, "b", 2)}},
	"wide input": {nn.Shape{Rows: 4, Columns: 5, Maps: 16}, []nn.Layer{conv("a", 3, 1), dense(nn.Linear, "b", 2)}},
	"perceptron": {nn.Shape{Rows: 1, Columns: 1, Maps: 7}, []nn.Layer{dense(nn.Tanh, "a", 20), dense(nn.Tanh, "b", 64), dense(nn.Linear, "c", 3)}},
}

// build returns the network with weights large enough for every layer to matter.
func (a architecture) build(t testing.TB, rng *rand.Rand) *nn.Network {
	t.Helper()
	n, err := nn.New(a.input, a.layers)
	if err != nil {
		t.Fatal(err)
	}
	n.Initialize(rng)
	tensors := n.Tensors()
	for _, tensor := range tensors {
		for i := range tensor.Values {
			tensor.Values[i] *= 2
		}
	}
	if err := n.SetTensors(tensors); err != nil {
		t.Fatal(err)
	}
	return n
}
