package vision

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"

	"github.com/heed-models/heed/images"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/nn"
)

// A network's file is in the safetensors format. The weights have PyTorch's names and layouts, and one entry of the
// metadata describes the rest.
const (
	metadataKey     = "heed"
	saveAgain       = "save it with examples/save_for_heed.py"
	supportedLayers = "save_for_heed describes only 3x3 convolutions of stride 1, 2x2 max-pools and dense layers, with ReLU between them; " +
		"heed takes any other model as an ONNX file or a table of scores, as docs/how-to/images.md explains"
)

func tuningName(layer int) string   { return fmt.Sprint("tuning.", layer) }
func templateName(class int) string { return fmt.Sprint("templates.", class) }

// tuningOf returns the tuning of one layer's maps, [class][map].
func (n *Network) tuningOf(layer int) nn.Tensor {
	t := nn.Tensor{Shape: []int{len(n.classes), n.shape(layer).Maps}}
	for _, f := range n.tuning {
		t.Values = append(t.Values, f[n.firstMap(layer):n.firstMap(layer+1)]...)
	}
	return t
}

// WriteTo writes the network's file. The same network always gives the same bytes.
func (n *Network) WriteTo(w io.Writer) (int64, error) {
	if n.pretrained {
		return 0, errors.New("vision: a pretrained network can be written once it is tuned to a set; see Network.Tune")
	}
	d := describe(n.Size(), n.scaling, n.stack.Layers())
	d.Classes, d.Ranges, d.Accuracy = n.classes, n.ranges, n.accuracy
	if n.readOut {
		d.Version, d.ReadOut = max(d.Version, readOutVersion), true
	}
	text, err := json.Marshal(d)
	if err != nil {
		return 0, err
	}
	file := nn.File{Tensors: n.stack.Tensors(), Bytes: map[string]nn.Bytes{}, Metadata: map[string]string{metadataKey: string(text)}}
	for layer := 1; layer <= n.Layers() && n.Tuned(); layer++ {
		file.Tensors[tuningName(layer)] = n.tuningOf(layer)
	}
	for class, pictures := range n.templates {
		t := nn.Bytes{Shape: []int{len(pictures), n.Size(), n.Size(), 3}}
		for _, picture := range pictures {
			t.Values = append(t.Values, picture.Pix...)
		}
		file.Bytes[templateName(class)] = t
	}
	data, err := file.MarshalBinary()
	if err != nil {
		return 0, err
	}
	return bytes.NewReader(data).WriteTo(w)
}

// ReadNetwork reads a safetensors file: one that heed wrote, one that describes its own layers, or the bare weights of
// the paper's network for 32x32 images. Only the first kind is tuned.
func ReadNetwork(path string) (*Network, error) {
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > 4*nn.MaxWeights+images.MaxBytes) {
		return nil, input.Errorf("%s is not a network; give a .safetensors file", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, input.Errorf("cannot read the network: %w", err)
	}
	n, err := parseNetwork(data)
	if err != nil {
		return nil, input.Errorf("%s: %w", path, err)
	}
	n.files = []string{path}
	return n, nil
}

// parseNetwork is [ReadNetwork] for a file that is already in memory.
func parseNetwork(data []byte) (*Network, error) {
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return nil, input.Errorf("this is a zip archive, such as torch.save writes, and not a safetensors file; %s", saveAgain)
	}
	var file nn.File
	if err := file.UnmarshalBinary(data); err != nil {
		return nil, err
	}
	text, described := file.Metadata[metadataKey]
	if !described {
		return bareNetwork(file.Tensors)
	}
	var d description
	if err := json.Unmarshal([]byte(text), &d); err != nil {
		return nil, input.Errorf("its metadata cannot be read (%w); %s", err, saveAgain)
	}
	n, err := d.network(file.Tensors)
	if err != nil {
		return nil, err
	}
	if err := n.verify(file.Tensors["check.input"], file.Tensors["check.logits"]); err != nil {
		return nil, err
	}
	if d.Ranges != nil && !n.restoreTuning(&file, d) {
		return nil, input.Errorf("its tuning values or templates are damaged; train or copy it again")
	}
	return n, nil
}

func bareNetwork(tensors map[string]nn.Tensor) (*Network, error) {
	layers := paperStack(images.DefaultSize, 0)
	n, err := describe(images.DefaultSize, paperScaling(), layers).network(tensors)
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		used := func(l nn.Layer) bool { return name == l.Name+".weight" || name == l.Name+".bias" }
		if err == nil && !slices.ContainsFunc(layers, used) {
			err = fmt.Errorf("it also has the tensor %q", name)
		}
	}
	if err != nil {
		return nil, input.Errorf("it has no list of layers and is not the paper's network (%w); %s", err, saveAgain)
	}
	return n, nil
}

// verify runs the network on an input whose logits PyTorch recorded, if the file has one. That exposes whatever the
// original did that its list of layers does not say.
func (n *Network) verify(example, want nn.Tensor) error {
	if example.Values == nil {
		return nil
	}
	shape, worst, largest := n.stack.Input(), math.Inf(1), 1.0
	if len(example.Values) == shape.Cells()*shape.Maps && len(want.Values) == n.outputs() {
		load := func(_ int, values []float32) {
			for i := range values {
				values[i] = example.Values[i%shape.Maps*shape.Cells()+i/shape.Maps]
			}
		}
		n.stack.NewPass().Outputs(plainItems(1), load, func(_ int, logits []float32) {
			worst = 0
			for i, logit := range logits {
				worst, largest = max(worst, math.Abs(float64(logit-want.Values[i]))), max(largest, math.Abs(float64(logit)))
			}
		})
	}
	if !(worst <= 1e-3*largest) {
		return input.Errorf("heed's logits differ from PyTorch's by %.2g; %s", worst, supportedLayers)
	}
	return nil
}

// restoreTuning reads what [Network.Tune] gave, and reports whether it is sound.
func (n *Network) restoreTuning(file *nn.File, d description) bool {
	if n.classes == nil || len(d.Ranges) != 1+n.Layers() || !(slices.Min(d.Ranges) > 0) || d.Accuracy.Correct < 0 || d.Accuracy.Correct > d.Accuracy.Images {
		return false
	}
	n.ranges, n.accuracy = d.Ranges, d.Accuracy
	n.tuning, n.templates = make([][]float32, len(n.classes)), make([][]images.Image, len(n.classes))
	for layer := 1; layer <= n.Layers(); layer++ {
		t, maps := file.Tensors[tuningName(layer)], n.shape(layer).Maps
		if !slices.Equal(t.Shape, []int{len(n.classes), maps}) || !(slices.Max(t.Values)-slices.Min(t.Values) <= math.MaxFloat32) {
			return false
		}
		for class := range n.tuning {
			n.tuning[class] = append(n.tuning[class], t.Values[class*maps:][:maps]...)
		}
	}
	for class := range n.templates {
		t := file.Bytes[templateName(class)]
		if len(t.Values) == 0 || len(t.Shape) == 0 || !slices.Equal(t.Shape[1:], []int{n.Size(), n.Size(), 3}) {
			return false
		}
		for pixels := range slices.Chunk(t.Values, 3*n.Size()*n.Size()) {
			n.templates[class] = append(n.templates[class], images.Image{Size: n.Size(), Pix: pixels})
		}
	}
	return true
}
