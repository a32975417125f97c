package pretrained

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/nn"
)

// The files of a folder. The first two are as timm saves them, and the last is optional.
const (
	configFile  = "config.json"
	weightsFile = "model.safetensors"
	classesFile = "classes.txt"
)

// resNets are the architectures that differ only in what their tensors show: the number, kind and width of their blocks.
var resNets = []string{"resnet18", "resnet34", "resnet50", "resnet101", "resnet152", "wide_resnet50_2", "wide_resnet101_2"}

type timmConfig struct {
	Architecture string            `json:"architecture"`
	Arguments    map[string]any    `json:"model_args,omitempty"`
	Pool         string            `json:"global_pool,omitempty"`
	Labels       json.RawMessage   `json:"label_names,omitempty"` // a list, or an object whose keys are indices
	Descriptions map[string]string `json:"label_descriptions,omitempty"`
	Input        struct {
		Size      [3]int    `json:"input_size"`
		Mean      []float64 `json:"mean"`
		Deviation []float64 `json:"std"`
	} `json:"pretrained_cfg"`
}

// ReadFolder reads a ResNet as timm saves it for the hub.
func ReadFolder(folder string) (*Model, error) {
	m, path := new(Model), filepath.Join(folder, configFile)
	text, err := m.read(path)
	if err != nil {
		return nil, input.Errorf("%w; a network's folder holds timm's %s and %s", err, configFile, weightsFile)
	}
	var config timmConfig
	if err := json.Unmarshal(text, &config); err != nil {
		return nil, input.Errorf("%s is not timm's description of a network: %w", path, err)
	}
	if err := config.validate(); err != nil {
		return nil, input.Errorf("%s: %w; export the network to ONNX, as examples/export_for_heed.py does", path, err)
	}
	path = filepath.Join(folder, weightsFile)
	data, err := m.read(path)
	if err != nil {
		return nil, err
	}
	var file nn.File
	if err := file.UnmarshalBinary(data); err != nil {
		return nil, input.Errorf("%s: %w", path, err)
	}
	r, size := resNet{tensors: file.Tensors}, config.Input.Size
	r.assemble()
	m.Mean, m.Deviation = config.Input.Mean, config.Input.Deviation
	if r.err == nil {
		r.err = m.build(nn.Shape{Maps: size[0], Rows: size[1], Columns: size[2]}, r.layers, r.tensors)
	}
	if r.err != nil {
		return nil, input.Errorf("%s: %w", folder, r.err)
	}
	m.Classes = config.classes(m.Network.Output(len(r.layers) - 1).Maps)
	return m, m.nameClasses(filepath.Join(folder, classesFile))
}

func (c timmConfig) validate() error {
	switch {
	case c.Architecture == "":
		return input.Errorf("it names no architecture of timm's")
	case !slices.Contains(resNets, c.Architecture):
		return input.Errorf("the architecture is %s, and of timm's heed reads %s", c.Architecture, strings.Join(resNets, ", "))
	case len(c.Arguments) > 0 || cmp.Or(c.Pool, "avg") != "avg":
		return input.Errorf("its model_args or global_pool change the architecture")
	}
	return nil
}

// classes returns the names that the configuration gives, if any. A description is preferred to a label, which may be a code.
func (c timmConfig) classes(outputs int) (names []string) {
	var byIndex map[string]string
	if json.Unmarshal(c.Labels, &names) != nil && json.Unmarshal(c.Labels, &byIndex) == nil {
		for i := range outputs {
			names = append(names, byIndex[strconv.Itoa(i)])
		}
	}
	for i, label := range names {
		names[i] = cmp.Or(c.Descriptions[label], label)
	}
	return names
}

// A resNet gathers the layers of a residual network (He et al., 2016) from its tensors.
type resNet struct {
	tensors map[string]nn.Tensor
	layers  []nn.Layer
	err     error // the first
}

func (r *resNet) has(module string) bool { return r.tensors[module+".weight"].Values != nil }

func (r *resNet) assemble() {
	r.convolution("conv1", "bn1", nn.Layer{Name: "conv1", Stride: 2})
	r.layers = append(r.layers, nn.Layer{Kind: nn.MaxPool, Name: "maxpool", Size: 3, Stride: 2, Padding: 1})
	for stage := 1; stage <= 4; stage++ {
		r.block(fmt.Sprintf("layer%d.0", stage), min(stage, 2))
		for i := 1; r.has(fmt.Sprintf("layer%d.%d.conv1", stage, i)); i++ {
			r.block(fmt.Sprintf("layer%d.%d", stage, i), 1)
		}
	}
	if r.has("fc") {
		r.layers = append(r.layers, nn.Layer{Kind: nn.GlobalAverage, Name: "global_pool"}, nn.Layer{Kind: nn.Linear, Name: "fc", Outputs: len(r.tensors["fc.bias"].Values)})
	}
}

// block adds two 3x3 convolutions, or a bottleneck of three. The last takes the block's name, since it gives its output.
func (r *resNet) block(name string, stride int) {
	in := len(r.layers) - 1
	shortcut, strides := in, []int{stride, 1}
	if r.has(name + ".conv3") {
		strides = []int{1, stride, 1}
	}
	if r.has(name + ".downsample.0") {
		shortcut = r.convolution(name+".downsample.0", name+".downsample.1", nn.Layer{Name: name + ".downsample", Stride: stride, Unrectified: true})
	}
	for i, stride := range strides {
		module := fmt.Sprint(name, ".conv", i+1)
		layer := nn.Layer{Name: module, Stride: stride, Inputs: []int{in}}
		if i == len(strides)-1 {
			layer.Name, layer.Inputs = name, []int{in, shortcut}
		}
		in = r.convolution(module, fmt.Sprint(name, ".bn", i+1), layer)
	}
}

// convolution completes a layer from the tensors of two modules, adds it, and returns its place.
func (r *resNet) convolution(module, norm string, layer nn.Layer) int {
	weight := r.tensors[module+".weight"]
	if len(weight.Shape) != 4 || len(weight.Values) == 0 {
		r.err = cmp.Or(r.err, input.Errorf("it lacks the weights of the convolution %q", module))
		return 0
	}
	layer.Outputs, layer.Size, layer.Padding = weight.Shape[0], weight.Shape[2], weight.Shape[2]/2
	bias, t := zeros(layer.Outputs), r.tensors
	normalisation := batchNorm{t[norm+".weight"], t[norm+".bias"], t[norm+".running_mean"], t[norm+".running_var"], 1e-5}
	if err := normalisation.fold(weight, bias); err != nil {
		r.err = cmp.Or(r.err, input.Errorf("the convolution %q: %w", module, err))
	}
	t[layer.Name+".weight"], t[layer.Name+".bias"], r.layers = weight, bias, append(r.layers, layer)
	return len(r.layers) - 1
}
