package vision

import (
	"slices"

	"github.com/heed-models/heed/images"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/nn"
)

// A file has the lowest version that can describe its network.
const (
	chainVersion     = 1 // a chain of 3x3 convolutions, 2x2 max-pools and dense layers
	readOutVersion   = 2 // any pretrained network, with a read-out for a set's classes
	sameOrBGRVersion = 3 // one with nn.Same padding, or with blue first
)

// A description is what a network's file says besides its tensors.
type description struct {
	Version int `json:"version"`
	Size    int `json:"size"`
	scaling
	Layers   []layerDescription `json:"layers"`
	ReadOut  bool               `json:"read_out,omitempty"`
	Classes  []string           `json:"classes,omitempty"`
	Ranges   []float64          `json:"ssim_ranges,omitempty"` // only a tuned network has these and the accuracy
	Accuracy TestAccuracy       `json:"exam,omitzero"`
}

// A layerDescription leaves out the layer's width, which is that of its bias, and the rectifier that follows every
// dense layer but the last. Its fields are those of [nn.Layer].
type layerDescription struct {
	Kind    string `json:"kind"`
	Name    string `json:"name,omitempty"`
	Padding int    `json:"padding,omitempty"`

	Inputs       []int   `json:"inputs,omitempty"`
	Size         int     `json:"size,omitempty"`
	Same         nn.Same `json:"same,omitempty"`
	Stride       int     `json:"stride,omitempty"`
	Unrectified  bool    `json:"unrectified,omitempty"`
	Ceil         bool    `json:"ceil,omitempty"`
	CountPadding bool    `json:"count_padding,omitempty"`
}

var kinds = map[string]nn.Kind{
	"conv": nn.Convolution, "pool": nn.MaxPool, "dense": nn.ReLU,
	"average": nn.AveragePool, "global": nn.GlobalAverage, "concatenation": nn.Concatenation,
}

func describe(size int, input scaling, layers []nn.Layer) description {
	names := map[nn.Kind]string{nn.Linear: "dense"}
	for name, kind := range kinds {
		names[kind] = name
	}
	d := description{Version: chainVersion, Size: size, scaling: input}
	for _, l := range layers {
		d.Layers = append(d.Layers, layerDescription{names[l.Kind], l.Name, l.Padding, l.Inputs, l.Size, l.Same, l.Stride, l.Unrectified, l.Ceil, l.CountPadding})
	}
	if input.BGR || slices.ContainsFunc(layers, func(l nn.Layer) bool { return l.Same != 0 }) {
		d.Version = sameOrBGRVersion
	}
	return d
}

func (d description) network(tensors map[string]nn.Tensor) (*Network, error) {
	if err := d.validate(); err != nil {
		return nil, err
	}
	layers := make([]nn.Layer, len(d.Layers))
	for i, l := range d.Layers {
		kind, known := kinds[l.Kind]
		bias, found := tensors[l.Name+".bias"]
		if !known {
			return nil, input.Errorf("layer %d is of kind %q, and heed runs conv, pool and dense", i+1, l.Kind)
		} else if !found && kind.Weighted() {
			return nil, input.Errorf("the tensor %q is missing", l.Name+".bias")
		}
		layers[i] = nn.Layer{
			Kind: kind, Name: l.Name, Outputs: len(bias.Values), Inputs: l.Inputs, Size: l.Size, Stride: l.Stride, Padding: l.Padding,
			Same: l.Same, Unrectified: l.Unrectified, Ceil: l.Ceil, CountPadding: l.CountPadding,
		}
	}
	last := &layers[len(layers)-1]
	last.Kind = nn.Linear
	if last.Outputs < 2 || d.Classes != nil && len(d.Classes) != last.Outputs {
		return nil, input.Errorf("it has %d outputs; it needs one for each class, and at least two", last.Outputs)
	}
	n, err := newNetwork(d.Size, d.scaling, layers, d.Classes)
	if err != nil {
		return nil, err
	}
	if err := n.stack.SetTensors(tensors); err != nil {
		return nil, input.Errorf("%w; %s", err, supportedLayers)
	}
	n.readOut = d.ReadOut
	return n, nil
}

func (d description) validate() error {
	distinct := slices.Compact(slices.Sorted(slices.Values(d.Classes)))
	switch channels := len(d.Mean); {
	case d.Version < chainVersion || d.Version > sameOrBGRVersion:
		return input.Errorf("it is in version %d of heed's format, and this heed reads up to version %d", d.Version, sameOrBGRVersion)
	case d.Size < 1 || d.Size > images.MaxSize:
		return input.Errorf("it takes images of %d pixels, and heed's have from 1 to %d", d.Size, images.MaxSize)
	case channels != 1 && channels != 3, len(d.Deviation) != channels, !(slices.Min(d.Deviation) >= 1e-6):
		return input.Errorf("its input needs a mean and a positive std for each of 1 or 3 channels, and has %v and %v", d.Mean, d.Deviation)
	case !slices.ContainsFunc(d.Layers, func(l layerDescription) bool { return l.Kind == "conv" && !l.Unrectified }) || d.Layers[len(d.Layers)-1].Kind != "dense":
		return input.Errorf("it needs at least one convolution, and a dense layer at the end")
	case len(distinct) != len(d.Classes) || slices.Contains(distinct, ""):
		return input.Errorf("each of its classes needs a name of its own")
	}
	return nil
}
