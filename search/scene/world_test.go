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
	"github.com/heed-models/heed/search"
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

// randomView has noise for its maps, a number of cells that is no multiple of a vector's width, and five places. The first is the target.
func randomView(rng *rand.Rand) *View {
	v := &View{Grid: NewGrid(image.Pt(340, 220)), scale: Resolution}
	v.maps = randomField(v.centres(Resolution), int(fixedMaps), rng)
	for range 5 {
		v.places = append(v.places, place{at: search.Point{X: 10 * rng.Float64(), Y: 6 * rng.Float64()}, features: rng.Float64(), shape: 0.5, activity: 1, gain: 2})
	}
	v.places[0].target, v.shares = 1, crowding(v.places, 13)
	return v
}

// dimSearcher needs several fixations for a [randomView].
func dimSearcher(weights map[string]float64) *Searcher {
	return &Searcher{Sight: Sight{2, 2.5, 6, 2.5}, Costs: search.Costs{FalsePositive: 300, FalseNegative: 100, Time: 1},
		Timing: Timing{NonDecision: 0.2, Fixation: 0.25, Spread: 0.4, Pace: 0.1}, Weights: weighted(weights)}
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
