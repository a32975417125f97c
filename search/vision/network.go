package vision

import (
	"fmt"
	"slices"
	"strings"

	"github.com/heed-models/heed/images"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/nn"
)

// A Network is a trained classifier. Once it is tuned it also holds all that a search needs to know of each class. It
// never changes, and so is safe for concurrent use.
type Network struct {
	stack        *nn.Network
	convolutions []int // the place in the stack of layers 1, 2, ...
	scaling      scaling
	classes      []string // nil if the weights came without names

	files      []string // that it was read from
	pretrained bool     // its outputs are not the classes of any set, so tuning replaces them
	readOut    bool     // tuning has done so
	passes     *passes

	tuning    [][]float32      // [class][map], the maps of all layers in turn; nil until tuned
	templates [][]images.Image // [class]
	ranges    []float64        // [layer], from 0
	accuracy  TestAccuracy
}

// A scaling turns a byte into an input, channel by channel: (byte/255 - Mean) / Deviation. One channel means grey.
type scaling struct {
	Mean      []float64 `json:"mean"`
	Deviation []float64 `json:"std"`
	BGR       bool      `json:"bgr,omitempty"` // the input's channels, and these, are blue, green and red
}

// The paper's network has so many convolutions, and takes images of at least so many pixels a side.
const (
	PaperLayers = 5
	MinSize     = 18
)

// paperStack returns the five convolutions, one pool and three dense layers of Griffith et al. The widths are heed's.
// Large images get further pools after the last convolution, or the first dense layer would grow with their area.
func paperStack(size, classes int) []nn.Layer {
	const largestSide = 15 // of the maps that the dense layers read
	layers := []nn.Layer{
		{Kind: nn.Convolution, Name: "conv1", Outputs: 32},
		{Kind: nn.Convolution, Name: "conv2", Outputs: 32},
		{Kind: nn.MaxPool},
		{Kind: nn.Convolution, Name: "conv3", Outputs: 64},
		{Kind: nn.Convolution, Name: "conv4", Outputs: 64},
		{Kind: nn.Convolution, Name: "conv5", Outputs: 64},
	}
	for side := (size-4)/2 - 6; side > largestSide; side /= 2 {
		layers = append(layers, nn.Layer{Kind: nn.MaxPool})
	}
	return append(layers,
		nn.Layer{Kind: nn.ReLU, Name: "fc1", Outputs: 256},
		nn.Layer{Kind: nn.ReLU, Name: "fc2", Outputs: 128},
		nn.Layer{Kind: nn.Linear, Name: "fc3", Outputs: classes})
}

// paperScaling maps bytes to [-1, 1].
func paperScaling() scaling {
	return scaling{Mean: []float64{0.5, 0.5, 0.5}, Deviation: []float64{0.5, 0.5, 0.5}}
}

// newNetwork returns a network whose weights are all zero.
func newNetwork(size int, input scaling, layers []nn.Layer, classes []string) (*Network, error) {
	stack, err := nn.New(nn.Shape{Rows: size, Columns: size, Maps: len(input.Mean)}, layers)
	if err != nil {
		return nil, err
	}
	return networkOf(stack, input, classes), nil
}

func networkOf(stack *nn.Network, input scaling, classes []string) *Network {
	n := &Network{stack: stack, scaling: input, classes: classes, passes: new(passes)}
	for i, layer := range stack.Layers() {
		if layer.Rectified() {
			n.convolutions = append(n.convolutions, i)
		}
	}
	return n
}

// Size returns the side, in pixels, of the images that the network takes.
func (n *Network) Size() int { return n.stack.Input().Rows }

// Layers returns the number of convolutions. Those with no rectifier, such as a residual block's shortcut, do not count.
func (n *Network) Layers() int { return len(n.convolutions) }

// Classes returns the name of each output, or nil for weights that came without names and have not been tuned.
func (n *Network) Classes() []string { return slices.Clone(n.classes) }

// Tuned reports whether the network has its tuning values and templates; see [Network.Tune].
func (n *Network) Tuned() bool { return n.tuning != nil }

// PaperReading returns the priority options that follow the paper's equations: SSIM map by map, on the last convolution.
func (n *Network) PaperReading() PriorityOptions {
	return PriorityOptions{Layer: n.Layers(), Measure: PerMap}
}

// Range returns the largest value of a layer over all templates, which is L in the constants of SSIM. It is 1 for the
// pixels, and for a layer that is silent throughout. The network must be tuned.
func (n *Network) Range(layer int) float64 { return n.ranges[layer] }

// Fits reports why the network cannot be used on a set, if it cannot.
func (n *Network) Fits(set *images.Set) error {
	switch {
	case n.pretrained:
		_, err := n.convolutionsAt(set.Size)
		return err
	case set.Size != n.Size():
		return input.Errorf("the network takes images of %d pixels, not %d; leave out %v", n.Size(), set.Size, input.Field("Options.Size"))
	case len(set.Classes) != n.outputs():
		return input.Errorf("the network has %d classes and %s has %d; give the %v that it was trained on",
			n.outputs(), set.Name, len(set.Classes), input.Field("Set.Source"))
	case n.classes != nil && !slices.Equal(n.classes, set.Classes):
		return input.Errorf("the network's classes (%s) are not those of %s (%s); give the %v that it was trained on",
			abridge(n.classes), set.Name, abridge(set.Classes), input.Field("Set.Source"))
	}
	return nil
}

func abridge(names []string) string {
	const shown = 10
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

func (n *Network) outputs() int { return n.stack.Output(n.depth() - 1).Maps }

func (n *Network) depth() int { return len(n.stack.Layers()) }

// shape returns the size of a layer's activity.
func (n *Network) shape(layer int) nn.Shape {
	if layer == 0 {
		return nn.Shape{Rows: n.Size(), Columns: n.Size(), Maps: 3}
	}
	return n.stack.Output(n.convolutions[layer-1])
}

// firstMap returns where a layer's maps start among those of all layers.
func (n *Network) firstMap(layer int) (first int) {
	for l := 1; l < layer; l++ {
		first += n.shape(l).Maps
	}
	return first
}

// layerAt returns the number of the convolution at a place in the stack, or 0 if something else is there.
func (n *Network) layerAt(place int) int { return slices.Index(n.convolutions, place) + 1 }

// scale turns pixels that run from 0 to 255 into a network's input.
func scale[Pixel byte | float32](input []float32, pixels []Pixel, s scaling) {
	scaleSpaced(input, pixels, 3, s)
}

// scaleSpaced is [scale] for pixels that have so many channels, of which the first three are red, green and blue.
func scaleSpaced[Pixel byte | float32](input []float32, pixels []Pixel, channels int, s scaling) {
	var factor, offset [3]float32
	for c, deviation := range s.Deviation {
		factor[c], offset[c] = float32(1/(255*deviation)), float32(s.Mean[c]/deviation)
	}
	if len(s.Mean) == 1 {
		for i := range input {
			rgb := pixels[channels*i:][:3]
			input[i] = (0.299*float32(rgb[0])+0.587*float32(rgb[1])+0.114*float32(rgb[2]))*factor[0] - offset[0] // ITU-R BT.601
		}
		return
	}
	for i, j := 0, 0; i < len(input); i, j = i+3, j+channels {
		to, rgb := input[i:i+3], pixels[j:j+3]
		first, last := rgb[0], rgb[2]
		if s.BGR {
			first, last = last, first
		}
		to[0], to[1], to[2] = float32(first)*factor[0]-offset[0], float32(rgb[1])*factor[1]-offset[1], float32(last)*factor[2]-offset[2]
	}
}

// loader feeds the network the image that an item's Input numbers.
func (n *Network) loader(pictures []images.Image) nn.Loader {
	return func(i int, input []float32) { scale(input, pictures[i].Pix, n.scaling) }
}

// plainItems returns inputs 0 to count-1, with no gain.
func plainItems(count int) []nn.Item {
	items := make([]nn.Item, count)
	for i := range items {
		items[i].Input = i
	}
	return items
}
