// Package nn runs convolutional networks in float32, on pictures of any size, and trains the simplest of them. It serves
// the network of the search model, networks trained on ImageNet, and PPO's actor and critic.
//
// A picture is laid out by row, then column, then map, so that one vector holds neighbouring maps of one cell. Weights
// enter and leave in PyTorch's names and layouts.
//
// A direct convolution already runs near a core's peak, so the speed comes from doing less arithmetic. Winograd's
// transform cuts the search network's convolutions from 16.7 to 5.2 million multiply-adds an image, and its last step
// takes in the bias, the residual, the rectifier and the gain. Dense layers skip the inputs that are zero. An image goes
// through the early layers alone, within the cache, and joins others for the layers with many weights.
package nn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/kernel"
)

// Limits on a network, far above what a CPU can usefully run.
const (
	MaxLayers  = 256
	MaxWeights = 1 << 28 // in all
	MaxValues  = 1 << 27 // in one layer's output for one item
)

// A Network is a list of layers with their weights, for one size of input. Any number of goroutines may run it, each
// with a [Pass] of its own, while nothing changes the weights.
type Network struct {
	in         volume
	layers     []*layer
	parameters []float32
	maps       int // of all rectified convolutions
}

// New returns a network whose weights are all zero.
func New(shape Shape, layers []Layer) (*Network, error) {
	n, err := connect(shape, shape.Maps, layers)
	if err != nil {
		return nil, err
	}
	total := 0
	for i, l := range n.layers {
		switch {
		case i > 0 && layers[i-1].Kind.dense() && !l.Kind.dense():
			return nil, input.Errorf("layer %d of the network follows a dense layer, so it must be dense too", i+1)
		case l.Kind.Weighted() && slices.ContainsFunc(layers[:i], func(other Layer) bool { return other.Name == l.Name && other.Kind.Weighted() }):
			return nil, input.Errorf("two layers of the network are named %q", l.Name)
		case l.rows+1 > (MaxWeights-total)/l.out.width:
			return nil, input.Errorf("the network has more than the limit of %d weights", MaxWeights)
		}
		l.start, l.firstMap = total, n.maps
		total += l.parameterCount()
		if l.Rectified() {
			n.maps += l.Outputs
		}
	}
	n.parameters = kernel.Floats(total)
	for _, l := range n.layers {
		l.parameters = n.parameters[l.start:][:l.parameterCount()]
		l.operator = newOperator(l)
	}
	return n, nil
}

// connect places each layer after its inputs. It allocates nothing that grows with their sizes.
func connect(shape Shape, width int, layers []Layer) (*Network, error) {
	if len(layers) == 0 || len(layers) > MaxLayers {
		return nil, input.Errorf("the network has %d layers; it needs 1 to %d", len(layers), MaxLayers)
	}
	if !shape.within(MaxValues) || shape.Cells()*width > MaxValues {
		return nil, input.Errorf("the network's input is %v; it needs 1 to %d values", shape, MaxValues)
	}
	n := &Network{in: newPicture(shape, width)}
	for i, spec := range layers {
		sources := spec.Inputs
		if len(sources) == 0 {
			sources = []int{i - 1}
		}
		var inputs []volume
		for _, source := range sources {
			if source < -1 || source >= i {
				return nil, input.Errorf("%s reads a layer that does not come before it", spec.title(i))
			}
			inputs = append(inputs, n.output(source))
		}
		l, err := place(spec, inputs)
		if err != nil {
			return nil, input.Errorf("%s: %w", spec.title(i), err)
		}
		l.sources, n.layers = sources, append(n.layers, l)
	}
	for i, l := range n.layers {
		l.begin = i
		for !n.Joint(l.begin - 1) {
			l.begin--
		}
	}
	return n, nil
}

func (l Layer) title(place int) string {
	if l.Name == "" {
		return fmt.Sprintf("layer %d of the network", place+1)
	}
	return fmt.Sprintf("the network's layer %q", l.Name)
}

func (n *Network) output(layer int) volume {
	if layer < 0 {
		return n.in
	}
	return n.layers[layer].out
}

// Joint reports whether the rest of the network needs nothing but this layer's output, as between residual blocks.
func (n *Network) Joint(place int) bool {
	return !slices.ContainsFunc(n.layers[place+1:], func(l *layer) bool { return slices.Min(l.sources) < place })
}

// Slice returns the layers from first to last as a network for inputs of the given size. It shares n's weights and the
// numbering of its maps, and cannot be trained. The layer before the first must be a [Network.Joint], and the input
// is laid out like that layer's [Activation].
func (n *Network) Slice(first, last, rows, columns int) (*Network, error) {
	specs, in := n.Layers()[first:last+1], n.output(first-1)
	for i := range specs {
		specs[i].Inputs = nil
		for _, source := range n.layers[first+i].sources {
			specs[i].Inputs = append(specs[i].Inputs, source-first)
		}
	}
	slice, err := connect(Shape{rows, columns, in.Maps}, in.width, specs)
	if err != nil {
		return nil, err
	}
	slice.parameters, slice.maps = n.parameters, n.maps
	for i, l := range slice.layers {
		whole := n.layers[first+i]
		if l.Kind.dense() && l.in.Shape != whole.in.Shape {
			return nil, input.Errorf("%s is dense and reads only %v, not %v", l.title(first+i), whole.in.Shape, l.in.Shape)
		}
		l.stored = whole.stored
		l.operator = newOperator(l)
	}
	return slice, nil
}

// Grid returns how many pixels of the input lie between a layer's cells, and where the centre of its first cell lies,
// measured from the input's corner.
func (n *Network) Grid(layer int) (stride int, centre float64) {
	if layer < 0 {
		return 1, 0.5
	}
	l := n.layers[layer]
	stride, centre = n.Grid(l.sources[0])
	return stride * l.step, centre + float64(stride)*(float64(l.side-1)/2-float64(l.across.before))
}

// Input returns the shape of the network's input.
func (n *Network) Input() Shape { return n.in.Shape }

// Output returns the shape of a layer's output. Layers count from 0, pools included.
func (n *Network) Output(layer int) Shape { return n.layers[layer].out.Shape }

// Layers returns the network's layers.
func (n *Network) Layers() []Layer {
	specs := make([]Layer, len(n.layers))
	for i, l := range n.layers {
		specs[i] = l.Layer
	}
	return specs
}

// Maps returns the number of maps in all rectified convolutions together.
func (n *Network) Maps() int { return n.maps }

// Initialize draws weights and biases uniformly within ±1/sqrt(fan-in), as PyTorch does.
func (n *Network) Initialize(rng *rand.Rand) {
	for _, l := range n.layers {
		bound := float32(1 / math.Sqrt(float64(l.cellsSeen()*l.in.Maps)))
		for _, t := range l.tensors() {
			t.each(func(_, at int) { l.parameters[at] = bound * (2*rng.Float32() - 1) })
		}
		l.changed()
	}
}
