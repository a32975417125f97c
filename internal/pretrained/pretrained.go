// Package pretrained reads networks that were trained elsewhere: timm's ResNets, from a folder or the Hugging Face hub,
// and ONNX files. Batch normalisation is folded into the convolution before it.
package pretrained

import (
	"math"
	"os"
	"slices"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/nn"
)

// A Model is a network with what is needed to feed it and to read its outputs.
type Model struct {
	Network         *nn.Network
	Mean, Deviation []float64 // it takes (pixel/255 - Mean) / Deviation, channel by channel
	BGR             bool      // its channels, and those of Mean and Deviation, are blue, green and red
	Classes         []string  // the name of each output, or its index if none is known; nil if it ends in maps
	Files           []string  // all that were read
}

// The input of a network whose files do not say is that of torchvision's ImageNet networks.
const imageNetSize = 224

func imageNetScaling() (mean, deviation []float64) {
	return []float64{0.485, 0.456, 0.406}, []float64{0.229, 0.224, 0.225}
}

// read returns a file's contents, unless it is larger than any network.
func (m *Model) read(path string) ([]byte, error) {
	const largest = 4*nn.MaxWeights + 1<<24
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > largest) {
		return nil, input.Errorf("%s is not a file of at most %d MiB", path, largest>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, input.Errorf("cannot read the network: %w", err)
	}
	m.Files = append(m.Files, path)
	return data, nil
}

func (m *Model) build(shape nn.Shape, layers []nn.Layer, tensors map[string]nn.Tensor) (err error) {
	switch {
	case shape.Maps != 1 && shape.Maps != 3:
		return input.Errorf("its input has %d channels, where heed gives 1 or 3, ahead of the rows and columns as in PyTorch", shape.Maps)
	case len(m.Mean) != shape.Maps || len(m.Deviation) != shape.Maps || !(slices.Min(m.Deviation) >= 1e-6):
		return input.Errorf("its input needs a mean and a positive std for each of %d channels, and has %v and %v; examples/export_for_heed.py shows how to give them",
			shape.Maps, m.Mean, m.Deviation)
	case !slices.ContainsFunc(layers, nn.Layer.Rectified):
		return input.Errorf("it has no convolution that is followed by a ReLU")
	}
	m.Network, err = nn.New(shape, layers)
	if err != nil {
		return err
	}
	return m.Network.SetTensors(tensors)
}

// A batchNorm turns a map's value x into scale * (x - mean) / sqrt(variance + epsilon) + shift.
type batchNorm struct {
	scale, shift, mean, variance nn.Tensor
	epsilon                      float64
}

// fold changes the weight and bias of the layer before the normalisation, so that they do the work of both.
func (b batchNorm) fold(weight, bias nn.Tensor) error {
	maps := len(bias.Values)
	for _, t := range []nn.Tensor{b.scale, b.shift, b.mean, b.variance} {
		if len(t.Values) != maps {
			return input.Errorf("its batch normalisation lacks a value for each of %d maps", maps)
		}
	}
	for m := range maps {
		factor := float64(b.scale.Values[m]) / math.Sqrt(float64(b.variance.Values[m])+b.epsilon)
		bias.Values[m] = float32(factor*float64(bias.Values[m]-b.mean.Values[m]) + float64(b.shift.Values[m]))
		row := weight.Values[m*len(weight.Values)/maps : (m+1)*len(weight.Values)/maps]
		for i, w := range row {
			row[i] = float32(factor * float64(w))
			if math.Abs(float64(row[i])) < negligible {
				row[i] = 0
			}
		}
	}
	return nil
}

// Weight decay leaves some weights so small that their products would be subnormal numbers, which are slow.
const negligible = 1e-20

func zeros(n int) nn.Tensor { return nn.Tensor{Shape: []int{n}, Values: make([]float32, n)} }
