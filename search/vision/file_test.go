package vision

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/heed-models/heed/images"
	"github.com/heed-models/heed/internal/nn"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/internal/testenv"
)

func fileOf(n *Network) []byte {
	var file bytes.Buffer
	testassert.Must(n.WriteTo(&file))
	return file.Bytes()
}

func TestASavedNetworkBehavesIdentically(t *testing.T) {
	n, set := small()
	again, looks := testassert.Must(parseNetwork(fileOf(n))), someLooks(40)
	if !slices.Equal(scores(t, testassert.Must(NewScorer(again, set.Test, n.PaperReading())), looks), scores(t, testassert.Must(NewScorer(n, set.Test, n.PaperReading())), looks)) {
		t.Error("the scores differ")
	}
	if !bytes.Equal(fileOf(again), fileOf(n)) || !slices.Equal(again.Classes(), set.Classes) {
		t.Error("the file differs")
	}
}

func TestAFileKeepsSamePaddingAndTheOrderOfChannels(t *testing.T) {
	input := paperScaling()
	input.BGR = true
	layers := []nn.Layer{{Name: "a", Outputs: 2, Stride: 2, Same: nn.SameLower}, {Kind: nn.Linear, Name: "b", Outputs: 2}}
	file := fileOf(testassert.Must(newNetwork(8, input, layers, nil)))
	again := testassert.Must(parseNetwork(file))
	if !again.scaling.BGR || again.stack.Layers()[0].Same != nn.SameLower || !bytes.Contains(file, []byte(`version\":3`)) {
		t.Errorf("read %+v and %+v from %.200q", again.scaling, again.stack.Layers(), file)
	}
}

func TestDamagedFilesAreRefused(t *testing.T) {
	n, _ := small()
	data := fileOf(n)
	for length := 0; length < len(data); length += len(data) / 40 {
		_, err := parseNetwork(data[:length])
		testassert.Refusal(t, err, "")
	}
	describe := func(from, to string) func(*nn.File) {
		return func(f *nn.File) { f.Metadata[metadataKey] = strings.Replace(f.Metadata[metadataKey], from, to, 1) }
	}
	for want, damage := range map[string]func(*nn.File){
		"version 4":               describe(`"version":1`, `"version":4`),
		`"d.weight"`:              describe(`"size":14`, `"size":20`),
		"positive std":            describe(`[0.1,0.2,0.3]`, `[]`),
		`"norm"`:                  describe(`"pool"`, `"norm"`),
		"a name of its own":       describe(`"bolt"`, `"arrow"`),
		"one for each class":      describe(`"bolt",`, ``),
		"cannot be read":          describe(`{`, `[`),
		"not the paper's network": func(f *nn.File) { f.Metadata = nil },
		`"b.bias" is missing`:     func(f *nn.File) { delete(f.Tensors, "b.bias") },
		"tuning values":           func(f *nn.File) { f.Tensors["tuning.2"].Values[3] = float32(math.NaN()) },
		"templates":               func(f *nn.File) { delete(f.Bytes, "templates.9") },
	} {
		var file nn.File
		testassert.Must(0, file.UnmarshalBinary(data))
		damage(&file)
		_, err := parseNetwork(testassert.Must(file.MarshalBinary()))
		testassert.Refusal(t, err, want)
	}
}

func TestANetworkMustFitItsImages(t *testing.T) {
	n, set := small()
	for want, change := range map[string]func(*images.Set){
		"14 pixels, not 32": func(s *images.Set) { s.Size = 32 },
		"has 10 classes":    func(s *images.Set) { s.Classes = s.Classes[:3] },
		"are not those of":  func(s *images.Set) { s.Classes = strings.Split("abcdefghij", "") },
	} {
		other := *set
		change(&other)
		testassert.Refusal(t, n.Fits(&other), want)
	}
}

func TestNetworksSavedFromPyTorchGiveItsLogits(t *testing.T) {
	python, folder := testenv.Python(t, "torch", "safetensors"), t.TempDir()
	snippet := testassert.Must(os.ReadFile(testenv.Root("examples/save_for_heed.py")))
	script := exec.CommandContext(t.Context(), python, "-c", string(snippet)+string(testassert.Must(os.ReadFile("testdata/networks.py"))))
	script.Dir, script.Stderr = folder, os.Stderr
	var cases map[string]struct {
		Pixels []byte
		Logits []float64
	}
	testassert.Must(0, json.Unmarshal(testassert.Must(script.Output()), &cases))
	if got := fmt.Sprint(slices.Sorted(maps.Keys(cases))); got != "[functional grey normalised]" {
		t.Fatalf("PyTorch made %s", got)
	}
	for name, c := range cases {
		n, err := ReadNetwork(filepath.Join(folder, name))
		if name == "normalised" {
			testassert.Refusal(t, err, "differ from PyTorch's")
			continue
		} else if err != nil {
			t.Fatal(err)
		}
		n.stack.NewPass().Outputs(plainItems(1), n.loader([]images.Image{{Size: n.Size(), Pix: c.Pixels}}), func(_ int, logits []float32) {
			worst := 0.0
			for i, want := range c.Logits {
				worst = max(worst, math.Abs(float64(logits[i])-want))
			}
			t.Logf("%s: logits of up to %.3g are off by %.2g", name, slices.Max(c.Logits), worst)
			if !(worst <= 1e-4) {
				t.Fail()
			}
		})
	}
}
