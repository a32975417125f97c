package pretrained

import (
	"cmp"
	"slices"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/nn"
)

// A translation turns the nodes of an ONNX graph into layers. A normalisation, sum or rectifier becomes part of the
// layer before it, and a layer is named for the output of the last node that it took in.
type translation struct {
	constants *constants
	readers   map[string]int   // how many nodes read each value
	values    map[string]value // those that depend on the input
	layers    []nn.Layer
	weights   []weights // of each layer
}

type weights struct{ weight, bias nn.Tensor }

// A value is the output of a layer, or of -1, the input.
type value struct {
	layer  int
	shared bool // several nodes read it, so its layer can take in no more
	flat   bool // it is a vector, and not maps
}

func newTranslation(c *constants) *translation {
	return &translation{constants: c, readers: map[string]int{}, values: map[string]value{}}
}

func (t *translation) translate(graph message) error {
	var nodes []node
	for _, m := range graph.messages(graphNode) {
		n := newNode(m)
		nodes = append(nodes, n)
		for _, name := range n.inputs {
			t.readers[name]++
		}
	}
	for _, n := range nodes {
		if n.operation == "Shape" || !slices.ContainsFunc(n.inputs, t.varies) {
			t.noteConstant(n)
			continue
		}
		result, err := t.apply(n)
		if err != nil {
			return input.Errorf("heed cannot run the operation %s that gives %q: %w", n.operation, n.output, err)
		}
		result.shared = result.shared || t.readers[n.output] > 1
		t.values[n.output] = result
	}
	outputs := graph.messages(graphOutput)
	if len(outputs) != 1 || t.values[outputs[0].text(valueName)].layer != len(t.layers)-1 {
		return input.Errorf("it needs to have one output, that of its last operation")
	}
	return nil
}

func (t *translation) varies(name string) bool {
	_, found := t.values[name]
	return found
}

// noteConstant follows the nodes that give a stored tensor a name. Other nodes that see no picture work out shapes.
func (t *translation) noteConstant(n node) {
	if tensor, stored := t.constants.tensors[n.input(0)]; stored && n.operation == "Identity" {
		t.constants.tensors[n.output] = tensor
	} else if attribute, stored := n.attributes["value"]; stored && n.operation == "Constant" {
		t.constants.tensors[n.output] = attribute.message(attributeTensor)
	}
}

func (t *translation) apply(n node) (value, error) {
	x, found := t.values[n.input(0)]
	switch {
	case n.operation == "Add":
		return t.add(n)
	case !found:
		return x, input.Errorf("its first operand is a constant")
	case x.flat && slices.Contains([]string{"Conv", "MaxPool", "AveragePool", "GlobalAveragePool", "ReduceMean"}, n.operation):
		return x, input.Errorf("its input has been reshaped")
	}
	switch n.operation {
	case "Conv":
		return t.convolution(n, x)
	case "BatchNormalization":
		return t.normalise(n, x)
	case "Relu":
		return t.rectify(n, x)
	case "MaxPool":
		return t.pool(n, x, nn.MaxPool)
	case "AveragePool":
		return t.pool(n, x, nn.AveragePool)
	case "GlobalAveragePool":
		return t.append(n, nn.Layer{Kind: nn.GlobalAverage}, weights{}, x), nil
	case "ReduceMean":
		return t.mean(n, x)
	case "Concat":
		return t.concatenate(n)
	case "Flatten", "Reshape":
		return t.flatten(n, x)
	case "Gemm", "MatMul":
		return t.dense(n, x)
	case "Identity", "Dropout":
		return x, nil
	case "Softmax", "LogSoftmax": // the detector reads the logits
		if t.readers[n.output] == 0 {
			return x, nil
		}
	}
	return x, input.Errorf("docs/how-to/images.md lists the operations that it can; give any other model as a table of scores")
}

func (t *translation) append(n node, layer nn.Layer, w weights, inputs ...value) value {
	layer.Name = n.output
	for _, in := range inputs {
		layer.Inputs = append(layer.Inputs, in.layer)
	}
	t.layers, t.weights = append(t.layers, layer), append(t.weights, w)
	return value{layer: len(t.layers) - 1, flat: inputs[0].flat}
}

// linear returns the layer of a value if it has weights and no rectifier, and nothing else reads it.
func (t *translation) linear(x value) *nn.Layer {
	if x.layer < 0 || x.shared || !t.layers[x.layer].Unrectified && t.layers[x.layer].Kind != nn.Linear {
		return nil
	}
	return &t.layers[x.layer]
}

func (t *translation) tensors() map[string]nn.Tensor {
	all := map[string]nn.Tensor{}
	for i, layer := range t.layers {
		all[layer.Name+".weight"], all[layer.Name+".bias"] = t.weights[i].weight, t.weights[i].bias
	}
	return all
}

var autoPads = map[string]nn.Same{"": 0, "NOTSET": 0, "VALID": 0, "SAME_UPPER": nn.SameUpper, "SAME_LOWER": nn.SameLower}

// window returns a layer with a node's windows, whose sides it may leave to its weights.
func window(n node, sides []int) (layer nn.Layer, err error) {
	uniform := func(name string, values []int, usual int) int {
		if len(values) == 0 {
			return usual
		}
		if slices.Min(values) != slices.Max(values) {
			err = cmp.Or(err, input.Errorf("its %s is %v, and needs to be the same in every direction", name, values))
		}
		return values[0]
	}
	layer = nn.Layer{Size: uniform("kernel_shape", sides, 0), Stride: uniform("strides", n.integers("strides"), 1), Padding: uniform("pads", n.integers("pads"), 0)}
	padding := n.attributes["auto_pad"].text(attributeText)
	same, known := autoPads[padding]
	layer.Same = same
	switch {
	case len(sides) != 2 || min(layer.Size, layer.Stride) < 1:
		return layer, input.Errorf("it does not work on rows and columns")
	case !known:
		return layer, input.Errorf("its auto_pad is %s", padding)
	case uniform("dilations", n.integers("dilations"), 1) != 1:
		return layer, input.Errorf("it is dilated")
	}
	return layer, err
}

func (t *translation) convolution(n node, x value) (value, error) {
	if groups := n.integer("group", 1); groups != 1 {
		return x, input.Errorf("it has %d groups", groups)
	}
	weight, err := t.constants.floats(n.input(1))
	if err != nil {
		return x, err
	}
	layer, err := window(n, weight.Shape[min(2, len(weight.Shape)):])
	if err != nil {
		return x, err
	}
	layer.Kind, layer.Outputs, layer.Unrectified = nn.Convolution, weight.Shape[0], true
	return t.addBias(t.append(n, layer, weights{weight, zeros(layer.Outputs)}, x), n.input(2))
}

// addBias adds the named tensor, if there is a name, to the bias of a value's layer.
func (t *translation) addBias(x value, name string) (value, error) {
	if name == "" {
		return x, nil
	}
	more, err := t.constants.floats(name)
	bias := t.weights[x.layer].bias.Values
	if err != nil || len(more.Values) != len(bias) {
		return x, cmp.Or(err, input.Errorf("it adds %d values to %d outputs", len(more.Values), len(bias)))
	}
	for i, b := range more.Values {
		bias[i] += b
	}
	return x, nil
}

// normalise folds a batch normalisation into the layer before it. Where that has a rectifier, as is usual in Keras, or has
// no weights, the normalisation gets a layer of its own.
func (t *translation) normalise(n node, x value) (value, error) {
	if n.integer("training_mode", 0) != 0 {
		return x, input.Errorf("it needs to be in a network set to evaluation")
	}
	norm := batchNorm{epsilon: n.float("epsilon", 1e-5)}
	for i, tensor := range []*nn.Tensor{&norm.scale, &norm.shift, &norm.mean, &norm.variance} {
		var err error
		*tensor, err = t.constants.floats(n.input(i + 1))
		if err != nil {
			return x, err
		}
	}
	if layer := t.linear(x); layer == nil || len(layer.Inputs) > 1 {
		maps := len(norm.scale.Values)
		if maps > nn.MaxWeights/maps {
			return x, input.Errorf("it has too many maps")
		}
		x = t.identity(n, x, maps)
	}
	t.layers[x.layer].Name = n.output
	return x, norm.fold(t.weights[x.layer].weight, t.weights[x.layer].bias)
}

// identity adds a layer whose weights leave each of a value's maps as it is.
func (t *translation) identity(n node, x value, maps int) value {
	layer, weight := nn.Layer{Kind: nn.Convolution, Outputs: maps, Size: 1, Unrectified: true}, zeros(maps*maps)
	weight.Shape = []int{maps, maps, 1, 1}
	if x.flat {
		layer, weight.Shape = nn.Layer{Kind: nn.Linear, Outputs: maps}, weight.Shape[:2]
	}
	for m := range maps {
		weight.Values[m*maps+m] = 1
	}
	return t.append(n, layer, weights{weight, zeros(maps)}, x)
}

func (t *translation) rectify(n node, x value) (value, error) {
	source, name := x, n.output
	if x.layer >= 0 && !x.shared && t.layers[x.layer].Kind == nn.MaxPool { // the two can change places
		source.layer = t.layers[x.layer].Inputs[0]
		if source.layer >= 0 {
			name = t.layers[source.layer].Name
			source.shared = t.values[name].shared
		}
	}
	layer := t.linear(source)
	if layer == nil {
		return x, input.Errorf("it needs to come after a convolution or a dense layer whose output nothing else reads")
	}
	layer.Name, layer.Unrectified = name, false
	if layer.Kind == nn.Linear {
		layer.Kind = nn.ReLU
	}
	return x, nil
}

// add takes in a dense layer's bias, or a residual.
func (t *translation) add(n node) (value, error) {
	sum, other := n.input(0), n.input(1)
	if !t.varies(sum) || t.varies(other) && t.values[other].layer > t.values[sum].layer {
		sum, other = other, sum
	}
	x := t.values[sum]
	layer := t.linear(x)
	if layer == nil || len(layer.Inputs) > 1 || t.varies(other) == x.flat {
		return x, input.Errorf("it needs to add maps to the output of a convolution, or a bias to that of a dense layer")
	}
	layer.Name = n.output
	if x.flat {
		return t.addBias(x, other)
	}
	layer.Inputs = append(layer.Inputs, t.values[other].layer)
	return x, nil
}

func (t *translation) pool(n node, x value, kind nn.Kind) (value, error) {
	layer, err := window(n, n.integers("kernel_shape"))
	layer.Kind, layer.Ceil, layer.CountPadding = kind, n.integer("ceil_mode", 0) != 0, n.integer("count_include_pad", 0) != 0
	return t.append(n, layer, weights{}, x), err
}

func (t *translation) mean(n node, x value) (value, error) {
	axes := append(n.integers("axes"), t.constants.integers(n.input(1))...)
	for i, axis := range axes {
		axes[i] = (axis + 4) % 4
	}
	slices.Sort(axes)
	if !slices.Equal(axes, []int{2, 3}) {
		return x, input.Errorf("it needs to average over rows and columns")
	}
	x = t.append(n, nn.Layer{Kind: nn.GlobalAverage}, weights{}, x)
	x.flat = n.integer("keepdims", 1) == 0
	return x, nil
}

func (t *translation) concatenate(n node) (value, error) {
	var inputs []value
	for _, name := range n.inputs {
		axis := n.integer("axis", 0)
		if !t.varies(name) || t.values[name].flat || axis != 1 && axis != -3 {
			return value{}, input.Errorf("it needs to join the maps of layers")
		}
		inputs = append(inputs, t.values[name])
	}
	return t.append(n, nn.Layer{Kind: nn.Concatenation}, weights{}, inputs...), nil
}

// flatten adds no layer, since a dense one flattens its input. That one checks the length.
func (t *translation) flatten(n node, x value) (value, error) {
	if shape := t.constants.integers(n.input(1)); n.integer("axis", 1) != 1 || shape != nil && len(shape) != 2 {
		return x, input.Errorf("it needs to turn each picture's maps into one vector")
	}
	x.flat = true
	return x, nil
}

func (t *translation) dense(n node, x value) (value, error) {
	weight, err := t.constants.floats(n.input(1))
	if err != nil {
		return x, err
	}
	if !x.flat || len(weight.Shape) != 2 || n.integer("transA", 0) != 0 || n.float("alpha", 1) != 1 || n.float("beta", 1) != 1 {
		return x, input.Errorf("it needs to be a plain dense layer")
	}
	if n.integer("transB", 0) == 0 {
		weight = transposed(weight)
	}
	layer := nn.Layer{Kind: nn.Linear, Outputs: weight.Shape[0]}
	return t.addBias(t.append(n, layer, weights{weight, zeros(layer.Outputs)}, x), n.input(2))
}

func transposed(t nn.Tensor) nn.Tensor {
	rows, columns, values := t.Shape[0], t.Shape[1], make([]float32, len(t.Values))
	for i, x := range t.Values {
		values[i%columns*rows+i/columns] = x
	}
	return nn.Tensor{Shape: []int{columns, rows}, Values: values}
}
