package scene

import (
	"bytes"
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/internal/testnetwork"
	"github.com/heed-models/heed/internal/testscene"
	"github.com/heed-models/heed/search/scene/dataset"
	"github.com/heed-models/heed/search/vision"
)

// tinyNetwork has random weights. A deviation, if given, scales its input otherwise, which makes it another network.
func tinyNetwork(t *testing.T, deviation ...string) *vision.Network {
	t.Helper()
	folder := t.TempDir()
	testassert.Must(0, testnetwork.WriteResNet(folder))
	for _, d := range deviation {
		rewrite(filepath.Join(folder, "config.json"), "0.25", d)
	}
	return testassert.Must(vision.OpenNetwork(t.Context(), folder, vision.Download{}))
}

func tinyFolder(t *testing.T, scenes, people int) string {
	t.Helper()
	folder := t.TempDir()
	testassert.Must(0, testscene.WriteDataset(folder, scenes, people))
	return folder
}

func randomField(l lattice, depth int, rng *rand.Rand) field {
	f := newField(l, depth)
	for i := range f.values {
		f.values[i] = rng.Float32()
	}
	return f
}

// randomView has noise for its maps, and a number of cells that is no multiple of a vector's width.
func randomView(rng *rand.Rand) *view {
	g := newGrid(image.Pt(340, 220))
	return &view{g, randomField(g.centres(), int(fixedMaps), rng), 5}
}

func termIndex(name string) int {
	return slices.IndexFunc(terms, func(t term) bool { return t.name == name })
}

func weighted(byName map[string]float64) []float64 {
	weights := make([]float64, len(terms))
	for name, weight := range byName {
		weights[termIndex(name)] = weight
	}
	return weights
}

func boxOf(r image.Rectangle) *dataset.Box {
	return &dataset.Box{X: float64(r.Min.X), Y: float64(r.Min.Y), Width: float64(r.Dx()), Height: float64(r.Dy())}
}

func rewrite(path, old, replacement string) {
	testassert.Must(0, os.WriteFile(path, bytes.ReplaceAll(testassert.Must(os.ReadFile(path)), []byte(old), []byte(replacement)), 0o666))
}
