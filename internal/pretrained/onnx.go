package pretrained

import (
	"cmp"
	"encoding/binary"
	"path/filepath"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/nn"
)

// The numbers of the fields in onnx.proto, by message.
const (
	modelGraph, modelMetadata                                                 = 7, 14
	graphNode, graphInitializer, graphInput, graphOutput                      = 1, 5, 11, 12
	nodeInput, nodeOutput, nodeOperation, nodeAttribute, nodeDomain           = 1, 2, 4, 5, 7
	attributeName, attributeFloat, attributeInt, attributeText                = 1, 2, 3, 4
	attributeTensor, attributeInts                                            = 5, 8
	tensorShape, tensorType, tensorFloats, tensorInts, tensorName             = 1, 2, 4, 7, 8
	tensorRaw, tensorExternal                                                 = 9, 13
	valueName, valueType, typeTensor, typeShape, shapeDimension, dimensionInt = 1, 2, 1, 2, 1, 1
	entryKey, entryValue                                                      = 1, 2
)

const float32Type = 1

// ReadONNX reads a convolutional network from an ONNX file, and from the files beside it that hold its tensors, if any
// do. Its metadata give the order and the scaling of its input's channels. Its classes are named by a
// file like path but for the extension .txt, if there is one.
func ReadONNX(path string) (*Model, error) {
	m := new(Model)
	data, err := m.read(path)
	if err != nil {
		return nil, err
	}
	var fault error
	err = m.readONNX(message{data, &fault})
	if err != nil || fault != nil {
		return nil, input.Errorf("%s: %w", path, cmp.Or(fault, err))
	}
	return m, m.nameClasses(strings.TrimSuffix(path, filepath.Ext(path)) + ".txt")
}

func (m *Model) readONNX(model message) error {
	graph := model.message(modelGraph)
	if graph.data == nil {
		return errMalformed
	}
	t := newTranslation(&constants{model: m, tensors: map[string]message{}, files: map[string][]byte{}})
	for _, tensor := range graph.messages(graphInitializer) {
		t.constants.tensors[tensor.text(tensorName)] = tensor
	}
	var shape nn.Shape
	for _, in := range graph.messages(graphInput) {
		if _, constant := t.constants.tensors[in.text(valueName)]; constant {
			continue
		}
		sides := in.message(valueType).message(typeTensor).message(typeShape).messages(shapeDimension)
		if len(sides) != 4 || len(t.values) > 0 {
			return input.Errorf("it needs to have one input: a batch of pictures, by channel, row and column")
		}
		side := func(axis, usual int) int { return cmp.Or(sides[axis].integer(dimensionInt), usual) }
		shape = nn.Shape{Maps: side(1, 3), Rows: side(2, imageNetSize), Columns: side(3, imageNetSize)}
		t.values[in.text(valueName)] = value{layer: -1}
	}
	if err := t.translate(graph); err != nil {
		return err
	}
	if err := m.readMetadata(entries(model, modelMetadata), shape.Maps == 1); err != nil {
		return err
	}
	return m.build(shape, t.layers, t.tensors())
}

func entries(m message, field protowire.Number) map[string]string {
	all := map[string]string{}
	for _, entry := range m.messages(field) {
		all[entry.text(entryKey)] = entry.text(entryValue)
	}
	return all
}

// constants are the tensors of a graph that do not depend on its input.
type constants struct {
	model   *Model
	tensors map[string]message
	files   map[string][]byte // that hold the values of tensors, by name
}

// floats returns a copy of a tensor.
func (c *constants) floats(name string) (nn.Tensor, error) {
	tensor, found := c.tensors[name]
	if !found {
		return nn.Tensor{}, input.Errorf("its operand %q is computed, where heed needs stored weights", name)
	} else if tensor.integer(tensorType) != float32Type {
		return nn.Tensor{}, input.Errorf("its tensor %q is not of float32; export the network without quantising it or halving its precision", name)
	}
	data, err := c.bytes(tensor)
	if err != nil {
		return nn.Tensor{}, err
	}
	if len(data) == 0 {
		data = tensor.joined(tensorFloats)
	}
	shape, size := tensor.integers(tensorShape), 4.0
	for _, length := range shape {
		size *= float64(max(0, length))
	}
	if size == 0 || size != float64(len(data)) {
		return nn.Tensor{}, input.Errorf("its tensor %q has %d bytes for a shape of %v; the file is damaged", name, len(data), shape)
	}
	return nn.Tensor{Shape: shape, Values: nn.DecodeFloats(data)}, nil
}

// integers returns the values of a tensor of int64, or nil if it is computed.
func (c *constants) integers(name string) []int {
	tensor, found := c.tensors[name]
	if !found {
		return nil
	}
	all := tensor.integers(tensorInts)
	for data, _ := c.bytes(tensor); len(data) >= 8; data = data[8:] {
		all = append(all, int(binary.LittleEndian.Uint64(data)))
	}
	return all
}

// bytes returns a tensor's raw values, which PyTorch puts in a second file by default.
func (c *constants) bytes(tensor message) ([]byte, error) {
	external := entries(tensor, tensorExternal)
	name, elsewhere := external["location"]
	if !elsewhere {
		return tensor.message(tensorRaw).data, nil
	}
	if !filepath.IsLocal(name) {
		return nil, input.Errorf("its weights are in %q, outside its own folder", name)
	}
	if c.files[name] == nil {
		data, err := c.model.read(filepath.Join(filepath.Dir(c.model.Files[0]), name))
		if err != nil {
			return nil, input.Errorf("its weights are in %s, which must lie beside it: %w", name, err)
		}
		c.files[name] = data
	}
	data := c.files[name]
	offset, badOffset := strconv.Atoi(cmp.Or(external["offset"], "0"))
	length, badLength := strconv.Atoi(cmp.Or(external["length"], strconv.Itoa(len(data)-offset)))
	if cmp.Or(badOffset, badLength) != nil || min(offset, length) < 0 || length > len(data)-offset {
		return nil, input.Errorf("%s, which holds its weights, is cut short; copy it again", name)
	}
	return data[offset:][:length], nil
}

// A node is one operation of a graph.
type node struct {
	operation  string
	inputs     []string
	output     string
	attributes map[string]message
}

func newNode(m message) node {
	n := node{operation: m.text(nodeOperation), inputs: m.texts(nodeInput), attributes: map[string]message{}}
	if domain := m.text(nodeDomain); domain != "" && domain != "ai.onnx" {
		n.operation = domain + "." + n.operation
	}
	if outputs := m.texts(nodeOutput); len(outputs) > 0 {
		n.output = outputs[0]
	}
	for _, attribute := range m.messages(nodeAttribute) {
		n.attributes[attribute.text(attributeName)] = attribute
	}
	return n
}

// input returns the name of an operand, or "" for an optional one that is left out.
func (n node) input(i int) string {
	if i >= len(n.inputs) {
		return ""
	}
	return n.inputs[i]
}

func (n node) integer(name string, usual int) int {
	if attribute, given := n.attributes[name]; given {
		return attribute.integer(attributeInt)
	}
	return usual
}

func (n node) integers(name string) []int { return n.attributes[name].integers(attributeInts) }

func (n node) float(name string, usual float64) float64 {
	if values := nn.DecodeFloats(n.attributes[name].joined(attributeFloat)); len(values) > 0 {
		return float64(values[0])
	}
	return usual
}
