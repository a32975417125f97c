package vision_test

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/heed-models/heed/images"
	"github.com/heed-models/heed/internal/nn"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/internal/testenv"
	"github.com/heed-models/heed/search/vision"
)

func TestEveryLayerMatchesTimmAndONNXRuntime(t *testing.T) {
	hub, folder := []string{"resnet18", "resnet50"}, t.TempDir()
	sources, args := map[string]string{}, []string{"testdata/peers.py", folder}
	for _, name := range hub {
		sources[name] = testenv.Network(t, vision.HubName(name))
		args = append(args, name+"="+sources[name])
	}
	python := testenv.Python(t, "timm", "onnx", "onnxruntime", "onnxscript")
	if output, err := exec.CommandContext(t.Context(), python, args...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, name := range []string{"vgg16", "alexnet", "squeezenet", "unfolded-resnet", "dynamo-squeezenet", "SAME_UPPER", "SAME_LOWER"} {
		sources[name] = filepath.Join(folder, name+".onnx")
	}
	for name, source := range sources {
		t.Run(name, func(t *testing.T) { matchesPeer(t, source, filepath.Join(folder, name)) })
	}
}

// matchesPeer compares a network's every layer and its logits with those that the peer recorded.
func matchesPeer(t *testing.T, source, record string) {
	t.Helper()
	var peer nn.File
	testassert.Must(0, peer.UnmarshalBinary(testassert.Must(os.ReadFile(record+".safetensors"))))
	network := testassert.Must(vision.OpenNetwork(t.Context(), source, vision.Download{}))
	layers := make([]int, network.Layers())
	for i := range layers {
		layers[i] = i + 1
	}
	maps := testassert.Must(network.Features(t.Context(), testassert.Must(images.Read(t.Context(), record+".png", 0)), layers...))
	worst := 0.0
	compare := func(name string, shape []int, got []float32) {
		want := peer.Tensors[name]
		if !slices.Equal(shape, want.Shape) {
			t.Fatalf("%s has the shape %v, want %v", name, shape, want.Shape)
		}
		span, largest := float64(slices.Max(want.Values)-slices.Min(want.Values)), 0.0
		for i, x := range want.Values {
			largest = max(largest, math.Abs(float64(got[i]-x))/span)
		}
		if !(largest <= 1e-4) {
			t.Errorf("%s is out by %.2g of its range", name, largest)
		}
		worst = max(worst, largest)
	}
	for _, m := range maps {
		compare(network.Layer(m.Layer).Name, []int{m.Rows, m.Columns, m.Maps}, m.Values)
	}
	logits := testassert.Must(network.Logits(t.Context(), maps[0], vision.Attention{}))
	compare("logits", []int{len(logits)}, logits)
	t.Logf("%d layers and the logits are within %.2g of their ranges", len(maps), worst)
}
