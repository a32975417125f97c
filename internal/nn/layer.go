package nn

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"github.com/heed-models/heed/internal/kernel"
)

// A Shape is the size of a picture. A plain vector has one row and one column.
type Shape struct{ Rows, Columns, Maps int }

// Cells returns the number of positions in the picture.
func (s Shape) Cells() int { return s.Rows * s.Columns }

func (s Shape) String() string { return fmt.Sprintf("%d maps of %dx%d", s.Maps, s.Rows, s.Columns) }

func (s Shape) within(values int) bool {
	return min(s.Rows, s.Columns, s.Maps) > 0 && float64(s.Rows)*float64(s.Columns)*float64(s.Maps) <= float64(values)
}

// A Kind is what a layer does.
type Kind int

// The kinds of layer. A dense layer flattens its input as PyTorch does, and only dense layers may follow it.
const (
	Convolution   Kind = iota // and then, as a rule, a rectifier
	MaxPool                   // the largest value in each window
	AveragePool               // the mean of each window
	GlobalAverage             // the mean of each map
	Concatenation             // the maps of all its inputs in turn
	Linear                    // dense
	ReLU                      // dense, and then a rectifier
	Tanh                      // dense, and then the hyperbolic tangent
)

func (k Kind) dense() bool { return k >= Linear }

// Weighted reports whether a layer of this kind has a weight and a bias.
func (k Kind) Weighted() bool { return k == Convolution || k.dense() }

// A Layer describes one layer of a network.
type Layer struct {
	Kind    Kind
	Name    string // its tensors, if it has any, are Name.weight and Name.bias
	Outputs int    // maps or units, if it has weights

	// Inputs are the earlier layers that it reads, where -1 is the network's input; nil is the layer before. A
	// concatenation may have any number. A convolution may have a second, the residual, which it adds to its sums.
	Inputs []int

	Size    int  // the side of the window; 0 is 3 for a convolution and 2 for a pool
	Stride  int  // 0 is 1 for a convolution and 2 for a pool
	Padding int  // cells around the input: zeros to a convolution, and nothing to a pool
	Same    Same // if not 0, takes the place of Padding

	Unrectified  bool // a convolution has no rectifier, and so no gain
	Ceil         bool // a pool keeps a last window that overhangs the input
	CountPadding bool // an average pool takes its padding as zeros
}

// Same is the least padding that gives a window for each stride of the input, as ONNX's auto_pad does. It is shared between
// the two ends of a side, and its value says which gets an odd cell.
type Same int

// The ends that can get the odd cell.
const (
	SameUpper Same = iota + 1 // the bottom and the right, as in TensorFlow
	SameLower
)

// A padding is the number of cells before and after one side of an input.
type padding struct{ before, after int }

// paddingOf returns the padding of a side of the input.
func (l Layer) paddingOf(length int) padding {
	side, stride := l.window()
	total := max(0, (length-1)/stride*stride+side-length)
	switch l.Same {
	case SameUpper:
		return padding{total / 2, total - total/2}
	case SameLower:
		return padding{total - total/2, total / 2}
	default:
		return padding{l.Padding, l.Padding}
	}
}

// Rectified reports whether the layer is a convolution with a rectifier. Only those take gains.
func (l Layer) Rectified() bool { return l.Kind == Convolution && !l.Unrectified }

// window returns the side and the stride of the windows that the layer reads.
func (l Layer) window() (side, stride int) {
	switch l.Kind {
	case Convolution:
		return cmp.Or(l.Size, 3), cmp.Or(l.Stride, 1)
	case MaxPool, AveragePool:
		return cmp.Or(l.Size, 2), cmp.Or(l.Stride, 2)
	default:
		return 1, 1
	}
}

// A volume is a picture as it lies in memory.
type volume struct {
	Shape
	width  int // floats in a cell: the maps, and zeros to fill the last vector
	stride int // floats from one item to the next
}

// newPicture leaves two spare cells after each item, for tiles that overhang it: one of zeros to read, and one to
// write to.
func newPicture(s Shape, width int) volume { return volume{s, width, (s.Cells() + 2) * width} }

func (v volume) size() int { return v.Cells() * v.width }

func (v volume) row() int { return v.Columns * v.width }

func (v volume) item(values []float32, i int) []float32 { return values[i*v.stride:][:v.stride] }

// A layer is a Layer in its place in a network, at one size of input.
type layer struct {
	Layer
	operator
	*stored
	side, step   int      // of its windows
	down, across padding  // of its input's rows and columns
	sources      []int    // the layers that it reads
	inputs       []volume // their outputs
	in, out      volume   // in is the first of inputs
	begin        int      // the first layer of its block: no layer from there on reads further back than the one before it
}

// stored is the part of a layer that is the same at any size of input. Its weights are a matrix with a column for each
// output and a row for each input of each cell that an output sees; its bias is one more row.
type stored struct {
	rows       int
	start      int       // of its parameters among the network's
	parameters []float32 // the weights and then the bias
	firstMap   int       // of its maps among those of all rectified convolutions

	// A convolution's weights in the form that its forward pass reads. They are made on first use, since they can be
	// four times the size and many runs stop before the largest layers.
	packed  kernel.Matrix
	packing sync.Once
}

func (l *layer) weights() kernel.Matrix { return kernel.Matrix{Values: l.parameters, Row: l.out.width} }
func (l *layer) bias() []float32        { return l.parameters[l.rows*l.out.width:] }

// changed drops what was made from the parameters.
func (s *stored) changed() { s.packing = sync.Once{} }

// panel returns how many columns of a convolution's packed weights lie together. A product reads so many at a time,
// and rows of a wider matrix would compete for the same few places in the cache.
func (l *layer) panel() int {
	const widest = 4 * kernel.Width
	if l.out.width%widest == 0 {
		return widest
	}
	return l.out.width
}

func (l *layer) parameterCount() int {
	if !l.Kind.Weighted() {
		return 0
	}
	return (l.rows + 1) * l.out.width
}

// place works out the sizes of a layer that reads the given inputs.
func place(spec Layer, inputs []volume) (*layer, error) {
	const largestWindow = 1 << 10
	in := inputs[0]
	l := &layer{Layer: spec, stored: new(stored), inputs: inputs, in: in}
	l.side, l.step = spec.window()
	switch {
	case min(l.side, l.step) < 1 || max(l.side, l.step) > largestWindow:
		return nil, fmt.Errorf("its windows have a side of %d and a stride of %d; each must be 1 to %d", l.side, l.step, largestWindow)
	case spec.Padding < 0 || spec.Padding > l.side/2:
		return nil, fmt.Errorf("its padding is %d, and must be 0 to %d", spec.Padding, l.side/2)
	case len(inputs) > 1 && spec.Kind != Concatenation && (spec.Kind != Convolution || len(inputs) > 2):
		return nil, fmt.Errorf("it has %d inputs", len(inputs))
	}
	l.down, l.across = spec.paddingOf(in.Rows), spec.paddingOf(in.Columns)
	shape, width := Shape{l.windows(in.Rows, l.down), l.windows(in.Columns, l.across), in.Maps}, in.width
	if shape.Cells() == 0 {
		return nil, fmt.Errorf("its input of %dx%d is too small for its windows of %dx%[3]d", in.Rows, in.Columns, l.side)
	}
	switch spec.Kind {
	case Convolution:
		shape.Maps, width, l.rows = spec.Outputs, kernel.Pad(spec.Outputs), l.side*l.side*in.width
		if len(inputs) == 2 && inputs[1] != newPicture(shape, width) {
			return nil, fmt.Errorf("it cannot add %v to %v", inputs[1].Shape, shape)
		}
	case MaxPool, AveragePool:
	case GlobalAverage:
		shape.Rows, shape.Columns = 1, 1
	case Concatenation:
		for _, other := range inputs[1:] {
			if other.Rows != in.Rows || other.Columns != in.Columns {
				return nil, fmt.Errorf("it cannot join %v to %v", other.Shape, in.Shape)
			}
			shape.Maps += other.Maps
		}
		width = kernel.Pad(shape.Maps)
	case Linear, ReLU, Tanh:
		shape, width, l.rows = Shape{1, 1, spec.Outputs}, kernel.Pad(spec.Outputs), in.size()
	default:
		return nil, errors.New("its kind is unknown")
	}
	if !shape.within(MaxValues) || shape.Cells()*width > MaxValues {
		return nil, fmt.Errorf("it turns %v into %v, and needs to give 1 to %d values", in.Shape, shape, MaxValues)
	}
	l.out = newPicture(shape, width)
	if spec.Kind.dense() {
		l.out.stride = width
	}
	return l, nil
}

// windows returns how many of the layer's windows lie along a side of its input, by PyTorch's rule.
func (l *layer) windows(length int, p padding) int {
	room := p.before + length + p.after - l.side
	if l.Ceil && l.Kind != Convolution {
		room = min(room+l.step, p.before+length) - 1 // a last window may overhang, but must start within the input
	}
	if room < 0 {
		return 0
	}
	return room/l.step + 1
}

func (l *layer) unpadded() bool { return l.down == padding{} && l.across == padding{} }

// An operator is the arithmetic of one kind of layer.
type operator interface {
	// forward computes out from the layer's inputs, for n items. A rectified convolution multiplies each item's maps by
	// its row of gains.
	forward(w *workspace, out []float32, inputs [][]float32, n int, gains kernel.Matrix)
}

// A trainable is an operator that can pass a gradient back.
type trainable interface {
	// prepare derives from the parameters, after each change to them, whatever form of them training uses.
	prepare()
	// backward turns dOut, the gradient at out, into that before the activation, and sets dIn, unless it is nil.
	// A convolution also adds to the sums for the gradient of its parameters.
	backward(w *workspace, dIn, dOut, in, out []float32, n int, sums *gradientSums)
}

// gradientSums gathers the gradient of a convolution's parameters over several calls, in a form of its choosing.
type gradientSums struct {
	buffer
	fresh bool // what the buffer holds is to be dropped
}

// A convolution is an operator that can set a gradient, laid out like its parameters, from its sums.
type convolution interface {
	collect(gradient []float32, sums *gradientSums)
}

func newOperator(l *layer) operator {
	switch {
	case l.Kind == MaxPool && l.side == 2 && l.step == 2 && l.unpadded() && !l.Ceil:
		return halvingPool{l}
	case l.Kind == MaxPool:
		return maxPool{l}
	case l.Kind == AveragePool:
		return averagePool{l}
	case l.Kind == GlobalAverage:
		return globalAverage{l}
	case l.Kind == Concatenation:
		return concatenation{l}
	case l.Kind.dense():
		return &dense{layer: l}
	case l.side == 3 && l.step <= 2 && l.in.width%kernel.Width == 0:
		return newWinograd(l)
	default:
		return direct{l}
	}
}

// trainer returns the layer's operator for training, which only the layers of the paper's network and of PPO have.
func (l *layer) trainer() trainable {
	t, ok := l.operator.(trainable)
	if !ok || l.Inputs != nil || l.Kind == Convolution && (l.side != 3 || l.step != 1 || l.Unrectified) {
		panic("nn: only chains of rectified 3x3 convolutions, 2x2 max-pools and dense layers can be trained")
	}
	return t
}
