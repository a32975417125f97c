package vision

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/heed-models/heed/images"
	"github.com/heed-models/heed/internal/nn"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/internal/testnetwork"
)

func smallResNet(t *testing.T) *Network {
	t.Helper()
	folder := t.TempDir()
	testassert.Must(0, testnetwork.WriteResNet(folder))
	return testassert.Must(OpenNetwork(t.Context(), folder, Download{}))
}

func noisePicture(width, height int) *image.RGBA {
	picture, rng := image.NewRGBA(image.Rect(0, 0, width, height)), random.New(1, "picture", 0)
	for i := range picture.Pix {
		picture.Pix[i] = byte(max(rng.IntN(256), i%4/3*255))
	}
	return picture
}

func nearlyEqual(x, y float32) bool { return math.Abs(float64(x-y)) < 1e-4 }

func TestLayersAreDescribedAndClassesFoundByName(t *testing.T) {
	n := smallResNet(t)
	got := []int{testassert.Must(n.Class("Mug")), testassert.Must(n.Class("key")), testassert.Must(n.Class("2"))}
	if want := []int{0, 1, 2}; !slices.Equal(got, want) || n.Layer(6) != (Layer{"layer2.0.conv1", 12, 8, 0.5, false}) {
		t.Errorf("got %v, want %v; layer 6 is %+v", got, want, n.Layer(6))
	}
	_, err := n.Class("3")
	testassert.Refusal(t, err, `no class "3"`)
}

func TestResumingWithAttentionIsTheDetectorsPass(t *testing.T) {
	n, picture, rng := smallResNet(t), noisePicture(40, 40), random.New(1, "tuning", 0)
	attention, item := Attention{Beta: 0.25, Tuning: map[int][]float32{}}, nn.Item{Strength: 0.25, Slopes: make([]float32, n.stack.Maps())}
	for _, layer := range []int{5, 6, 11} {
		attention.Tuning[layer] = item.Slopes[12*(layer-1):][:12]
		for m := range 12 {
			attention.Tuning[layer][m] = float32(rng.NormFloat64())
		}
	}
	from := testassert.Must(n.Features(t.Context(), picture, 5))[0]
	got, last := testassert.Must(n.Logits(t.Context(), from, attention)), testassert.Must(n.Resume(t.Context(), from, attention, 11))[0]
	n.stack.NewPass().Run([]nn.Item{item}, n.depth(), n.loader([]images.Image{images.Fit(picture, 40)}), func(place, _ int, a nn.Activation) {
		if place == n.depth()-1 && !slices.EqualFunc(got, a.Values[:3], nearlyEqual) || n.layerAt(place) == 11 && !slices.EqualFunc(last.Cell(1, 0), a.Values[2*a.Width:][:12], nearlyEqual) {
			t.Errorf("place %d differs", place)
		}
	})
}

func TestFeaturesMoveWithThePicture(t *testing.T) {
	n, picture := smallResNet(t), noisePicture(131, 90)
	whole := testassert.Must(n.Features(t.Context(), picture, 3))[0]
	part := testassert.Must(n.Features(t.Context(), picture.SubImage(image.Rect(32, 16, 131, 90)), 3))[0]
	if whole.Rows != 23 || whole.Columns != 33 {
		t.Errorf("the maps have %dx%d cells", whole.Rows, whole.Columns)
	}
	for row := 4; row < 15; row++ { // of the part, clear of its padding
		for column := 4; column < 20; column++ {
			if !slices.EqualFunc(part.Cell(row, column), whole.Cell(row+4, column+8), nearlyEqual) {
				t.Fatalf("the maps differ at row %d, column %d", row, column)
			}
		}
	}
	draw.Draw(picture, picture.Rect, image.NewUniform(color.Gray{Y: images.Background}), image.Point{}, draw.Src)
	grey, transparent := testassert.Must(n.Features(t.Context(), picture, 1)), testassert.Must(n.Features(t.Context(), image.NewRGBA(picture.Rect), 1))
	if !slices.Equal(grey[0].Values, transparent[0].Values) {
		t.Error("a transparent picture is not seen as mid grey")
	}
	_, err := n.Features(t.Context(), image.NewUniform(color.Black), 1)
	testassert.Refusal(t, err, "cannot take")
}

func TestTuningGivesAPretrainedNetworkTheSetsClasses(t *testing.T) {
	n := smallResNet(t)
	set := testassert.Must(images.Open(t.Context(), colouredFolder(t), images.Options{Size: 24}))
	tuned := testassert.Must(n.Tune(t.Context(), set, 0, nil))
	if accuracy := tuned.TestAccuracy(); accuracy != (TestAccuracy{8, 8}) || tuned.Pretrained() || !n.Pretrained() || tuned.Size() != 24 {
		t.Errorf("accuracy %+v at size %d", accuracy, tuned.Size())
	}
	var file, again bytes.Buffer
	testassert.Must(tuned.WriteTo(&file))
	read := testassert.Must(parseNetwork(file.Bytes()))
	testassert.Must(read.WriteTo(&again))
	picture := noisePicture(50, 70)
	before, after := testassert.Must(n.Features(t.Context(), picture, 11)), testassert.Must(read.Features(t.Context(), picture, 11))
	if !bytes.Equal(file.Bytes(), again.Bytes()) || !slices.Equal(before[0].Values, after[0].Values) || read.Betas()[1] != 0.005 {
		t.Error("tuning or saving changed the network")
	}
}

// colouredFolder saves ten noisy pictures in each of four colours.
func colouredFolder(t *testing.T) string {
	t.Helper()
	folder, rng := t.TempDir(), random.New(1, "colours", 0)
	for name, tint := range map[string][3]int{"black": {}, "red": {200, 0, 0}, "green": {0, 200, 0}, "blue": {0, 0, 200}} {
		testassert.Must(0, os.Mkdir(filepath.Join(folder, name), 0o750))
		for i := range 10 {
			picture := images.Image{Size: 24, Pix: make([]byte, 3*24*24)}
			for j := range picture.Pix {
				picture.Pix[j] = byte(tint[j%3] + rng.IntN(56))
			}
			var file bytes.Buffer
			testassert.Must(0, png.Encode(&file, picture))
			testassert.Must(0, os.WriteFile(filepath.Join(folder, name, strconv.Itoa(i)+".png"), file.Bytes(), 0o600))
		}
	}
	return folder
}
