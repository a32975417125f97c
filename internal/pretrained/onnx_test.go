package pretrained

import (
	"encoding/binary"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/heed-models/heed/internal/nn"
	"github.com/heed-models/heed/internal/testassert"
)

// field encodes the parts, end to end, as one value.
func field(number protowire.Number, parts ...string) string {
	return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), strings.Join(parts, "")))
}

func varints(number protowire.Number, values ...int) string {
	var data []byte
	for _, value := range values {
		data = protowire.AppendVarint(protowire.AppendTag(data, number, protowire.VarintType), uint64(value))
	}
	return string(data)
}

func raw(values ...float32) string {
	return string(testassert.Must(binary.Append(nil, binary.LittleEndian, values)))
}

func entry(number protowire.Number, key, value string) string {
	return field(number, field(entryKey, key), field(entryValue, value))
}

func initializer(name string, shape []int, values string) string {
	return field(graphInitializer, field(tensorName, name), varints(tensorShape, shape...), varints(tensorType, float32Type), values)
}

func integer(name string, value int) string {
	return field(nodeAttribute, field(attributeName, name), varints(attributeInt, value))
}

func integers(name string, values ...int) string {
	return field(nodeAttribute, field(attributeName, name), varints(attributeInts, values...))
}

// operation encodes a node from a line such as "y Conv x w".
func operation(line string, attributes ...string) string {
	words := strings.Fields(line)
	parts := []string{field(nodeOutput, words[0]), field(nodeOperation, words[1])}
	for _, name := range words[2:] {
		parts = append(parts, field(nodeInput, name))
	}
	return field(graphNode, append(parts, attributes...)...)
}

// onnxFile has the grey input x, of 2x2 pixels, the output y, and some tensors for its nodes to use.
func onnxFile(nodes ...string) string {
	var sides []string
	for _, length := range []int{1, 1, 2, 2} {
		sides = append(sides, field(shapeDimension, varints(dimensionInt, length)))
	}
	return entry(modelMetadata, "mean", "[0]") + entry(modelMetadata, "std", "[1]") + field(modelGraph, append(nodes,
		field(graphInput, field(valueName, "x"), field(valueType, field(typeTensor, field(typeShape, sides...)))), field(graphOutput, field(valueName, "y")),
		initializer("w", []int{2, 1, 1, 1}, field(tensorRaw, raw(1, -2))),
		initializer("b", []int{2}, field(tensorFloats, raw(10, 20))),
		initializer("m", []int{2, 2}, entry(tensorExternal, "location", "net.data")+entry(tensorExternal, "offset", "4")),
		initializer("outside", []int{2, 2}, entry(tensorExternal, "location", "../net.data")),
		initializer("vast", []int{1 << 40, 1 << 40, 1, 1}, field(tensorRaw, raw(1))),
	)...)
}

func readONNXFile(t *testing.T, text string) (*Model, error) {
	t.Helper()
	folder := t.TempDir()
	write(filepath.Join(folder, "net.onnx"), text)
	write(filepath.Join(folder, "net.data"), raw(99, 1, 2, 3, 4))
	return ReadONNX(filepath.Join(folder, "net.onnx"))
}

func TestAnONNXGraphGivesWhatItsOperationsDefine(t *testing.T) {
	text := onnxFile(
		operation("c Conv x w"), operation("d Conv x w b"), operation("s Add d c"), // 2x + 10 and 20 - 4x
		operation("p MaxPool s", integers("kernel_shape", 2, 2)), operation("r Relu p"), // 28 and 0
		operation("size Shape r"), operation("v Reshape r size"), operation("z MatMul v m"), // 28 and 56
		operation("l Add b z"), operation("y Softmax l"))
	m := testassert.Must(readONNXFile(t, text))
	m.Network.NewPass().Outputs([]nn.Item{{}}, func(_ int, x []float32) { copy(x, []float32{6, 9, 7, 8}) }, func(_ int, logits []float32) {
		if !slices.Equal(logits, []float32{38, 76}) || !slices.Equal(m.Classes, []string{"0", "1"}) || len(m.Files) != 2 {
			t.Errorf("logits %v for the classes %q, from %q", logits, m.Classes, m.Files)
		}
	})
	for length := 0; length < len(text); length += 7 {
		_, err := readONNXFile(t, text[:length])
		testassert.Refusal(t, err, "cut short")
	}
}

func TestWhatHeedCannotRunIsRefusedByName(t *testing.T) {
	conv, relu := operation("c Conv x w"), operation("r Relu c")
	for want, nodes := range map[string][]string{
		`operation HardSwish that gives "y"`: {conv, operation("y HardSwish c")},
		"operation org.lab.Relu":             {conv, operation("y Relu c", field(nodeDomain, "org.lab"))},
		"operation Softmax":                  {conv, operation("s Softmax c"), operation("y Relu s")},
		"operation BatchNormalization":       {conv, operation("y BatchNormalization c b b b b", integer("training_mode", 1))},
		"operation Relu":                     {conv, relu, operation("y Concat r c", integer("axis", 1))},
		"operation Add":                      {conv, relu, operation("y Add r r")},
		"operation Concat":                   {conv, relu, operation("y Concat r r", integer("axis", 2))},
		"2 groups":                           {operation("y Conv x w", integer("group", 2))},
		"dilated":                            {operation("y Conv x w", integers("dilations", 2, 2))},
		"pads is [0 0 1 1]":                  {operation("y Conv x w", integers("pads", 0, 0, 1, 1))},
		"rows and columns":                   {conv, relu, operation("y ReduceMean r", integers("axes", 1))},
		"damaged":                            {operation("y Conv x vast")},
		"outside its own folder":             {operation("y Conv x outside")},
		"followed by a ReLU":                 {operation("y Conv x w")},
		"needs [2 8]":                        {conv, relu, operation("v Flatten r"), operation("y Gemm v m")},
	} {
		_, err := readONNXFile(t, onnxFile(nodes...))
		testassert.Refusal(t, err, "net.onnx", want)
	}
}

func TestMetadataSayWhatBlackAndWhiteBecome(t *testing.T) {
	for _, c := range []struct {
		metadata     map[string]string
		black, white float64 // in the first channel
		bgr          bool
	}{
		{nil, -0.485 / 0.229, 0.515 / 0.229, false},
		{map[string]string{pixelFormatKey: "Bgr8"}, -0.406 / 0.225, 0.594 / 0.225, true},
		{map[string]string{"IMAGE.bitmappixelformat": "BGR8", pixelRangeKey: "NominalRange_0_255"}, 0, 255, true},
		{map[string]string{pixelFormatKey: "Rgb8", pixelRangeKey: "NominalRange_16_235", gammaKey: "SRGB"}, 16, 235, false},
		{map[string]string{pixelRangeKey: "Normalized_0_1"}, 0, 1, false},
		{map[string]string{pixelRangeKey: "Normalized_1_1"}, -1, 1, false},
		{map[string]string{pixelRangeKey: "NominalRange_0_255", "mean": "[0.4, 0.5, 0.5]"}, -102, 153, false},
	} {
		var m Model
		testassert.Must(0, m.readMetadata(c.metadata, false))
		black, white := -m.Mean[0]/m.Deviation[0], (1-m.Mean[0])/m.Deviation[0]
		if math.Hypot(black-c.black, white-c.white) > 1e-9 || m.BGR != c.bgr {
			t.Errorf("%v gives %g to %g, and BGR is %v", c.metadata, black, white, m.BGR)
		}
	}
	for key, value := range map[string]string{pixelFormatKey: "Bgra8", pixelRangeKey: "0-100", gammaKey: "Linear", "mean": "[104]", "std": "one"} {
		_, err := readONNXFile(t, onnxFile(operation("c Conv x w"), operation("y Relu c"))+entry(modelMetadata, key, value))
		testassert.Refusal(t, err, "net.onnx", "metadata give "+key)
	}
}
