package pretrained

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/heed-models/heed/internal/nn"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/internal/testnetwork"
)

func resNetFolder(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	testassert.Must(0, testnetwork.WriteResNet(folder))
	return folder
}

func write(path, text string) { testassert.Must(0, os.WriteFile(path, []byte(text), 0o600)) }

func edit(path, from, to string) {
	write(path, strings.Replace(string(testassert.Must(os.ReadFile(path))), from, to, 1))
}

func TestClassesAreNamedByTheUserOrTheConfigurationOrByIndex(t *testing.T) {
	folder := resNetFolder(t)
	expect := func(want ...string) {
		t.Helper()
		if got := testassert.Must(ReadFolder(folder)).Classes; !slices.Equal(got, want) {
			t.Errorf("classes %q, want %q", got, want)
		}
	}
	expect("cup, mug", "key", "n3")
	edit(filepath.Join(folder, configFile), `["n1", "n2", "n3"]`, `{"2": "n2"}`)
	expect("0", "1", "key")
	edit(filepath.Join(folder, configFile), "label_names", "unknown")
	expect("0", "1", "2")
	write(filepath.Join(folder, classesFile), "\ufeffcafé\r\nb \r\nc\r\n\r\n")
	expect("café", "b", "c")
	write(filepath.Join(folder, classesFile), "a\nb\n")
	_, err := ReadFolder(folder)
	testassert.Refusal(t, err, "classes.txt names 2 classes", "3 outputs")
}

func TestFoldersThatHeedCannotRunAreRefused(t *testing.T) {
	for want, change := range map[string][3]string{
		"architecture is resnext50": {configFile, "resnet18", "resnext50"},
		"names no architecture":     {configFile, "architecture", "architectures"},
		"model_args":                {configFile, "{", `{"model_args": {"output_stride": 8},`},
		"positive std":              {configFile, "0.25", "0"},
		"needs 1 to":                {configFile, "40, 40", "400000, 400000"},
		`"layer3.0.conv2"`:          {weightsFile, "layer3.0.conv2", "layer3.0.convX"},
		"batch normalisation":       {weightsFile, "running_var", "running_vax"},
		"cannot add":                {weightsFile, "layer2.0.downsample.0", "layer2.0.downsample.9"},
	} {
		folder := resNetFolder(t)
		edit(filepath.Join(folder, change[0]), change[1], change[2])
		_, err := ReadFolder(folder)
		testassert.Refusal(t, err, folder, want)
	}
	_, err := ReadFolder(t.TempDir())
	testassert.Refusal(t, err, "config.json and model.safetensors")
}

func TestFoldingDoesTheWorkOfBatchNormalisation(t *testing.T) {
	vector := func(values ...float32) nn.Tensor { return nn.Tensor{Values: values} }
	weight, bias := vector(1, 2, 3, 4), vector(1, 0)
	testassert.Must(0, batchNorm{scale: vector(6, -1), shift: vector(0.5, 0), mean: vector(2, 8), variance: vector(3, 15), epsilon: 1}.fold(weight, bias))
	if !slices.Equal(weight.Values, []float32{3, 6, -0.75, -1}) || !slices.Equal(bias.Values, []float32{-2.5, 2}) {
		t.Errorf("weights %v and biases %v", weight.Values, bias.Values)
	}
}
