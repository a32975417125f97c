package scene

import (
	"context"
	"errors"
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/heed-models/heed/internal/kernel"
	"github.com/heed-models/heed/search/scene/dataset"
	"github.com/heed-models/heed/search/vision"
)

// components is the number of directions, among the maps of the network's deepest layer, that a searcher weighs for what draws
// the eye whatever the target.
const components = 32

// A basis has a row for each map and a column for each component. With no rows, every component is 0.
type basis [][components]float32

// project returns the components of some maps.
func (b basis) project(maps field) field {
	out := newField(maps.lattice, components)
	if len(b) == 0 {
		return out
	}
	weights := kernel.Floats(len(b) * components)
	for m := range b {
		copy(weights[m*components:], b[m][:])
	}
	kernel.Multiply(kernel.Matrix{Values: out.values, Row: components}, kernel.Matrix{Values: maps.values, Row: maps.depth},
		kernel.Matrix{Values: weights, Row: components}, maps.points(), len(b), components)
	return out
}

// principalComponents returns the directions in which centred maps vary most from one neighbourhood to another, once each
// map has the same variance. They are scaled to a mean variance of 1. It sees pictures alone, and no fixation.
func principalComponents(scenes []field) (basis, error) {
	const neighbourhood, quiet = 0.8, 0.01 // in degrees; and an SD that keeps a nearly silent map from being magnified
	n, places := scenes[0].depth, 0.0
	sums, squares, product := make([]float64, n*n), make([]float64, n), kernel.Floats(n*n)
	for _, maps := range scenes {
		for i, value := range maps.values {
			squares[i%n] += float64(value) * float64(value)
		}
		pooled := kernel.Matrix{Values: maps.blur(neighbourhood).values, Row: n}
		(&kernel.Product{Rows: n, Depth: maps.points(), Columns: n, Step: n,
			A: kernel.Matrix{Values: pooled.Values, Row: 1}, B: pooled, C: kernel.Matrix{Values: product, Row: n}}).Run()
		for i, value := range product {
			sums[i] += float64(value)
		}
		places += float64(maps.points())
	}
	spread := func(m int) float64 { return math.Sqrt(squares[m]/places) + quiet }
	for i := range sums {
		sums[i] /= places * spread(i/n) * spread(i%n)
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(n, sums), true) {
		return nil, errors.New("the network's maps have no principal components")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	kept, variance := min(n, components), 1e-9
	for _, value := range eigen.Values(nil)[n-kept:] {
		variance += value / float64(kept)
	}
	b := make(basis, n)
	for m := range b {
		for k := range kept {
			b[m][k] = float32(math.Round(1e4*vectors.At(m, n-1-k)/spread(m)/math.Sqrt(variance)) / 1e4) // which keeps files short
		}
	}
	return b, nil
}

// Suits reports whether a network is the one that the searcher was fitted with. Any other still guides it to the target,
// but what draws the eye whatever the target is left out, since the read-out of one network means nothing in another.
func (s *Searcher) Suits(ctx context.Context, network *vision.Network) (bool, error) {
	own, err := probe(ctx, network)
	if err != nil {
		return false, err
	}
	tolerance := 1e-3 * float64(slices.Max(own))
	return slices.EqualFunc(own, s.probe, func(a, b float32) bool { return math.Abs(float64(a-b)) <= tolerance }), nil
}

// probe returns the mean of each of a network's deepest maps for a test card. It knows a network by what it does, in
// whatever format it came.
func probe(ctx context.Context, network *vision.Network) ([]float32, error) {
	layers, err := layersOf(network)
	if err != nil {
		return nil, err
	}
	card := image.NewRGBA(image.Rect(0, 0, dataset.MinSide, dataset.MinSide))
	for y := range dataset.MinSide {
		for x := range dataset.MinSide {
			card.SetRGBA(x, y, color.RGBA{uint8(x * y), uint8(4 * (x ^ y)), uint8(9*x + 3*y), 255})
		}
	}
	maps, err := network.Features(ctx, card, layers[deepLayer])
	if err != nil {
		return nil, err
	}
	return field{lattice{axis{count: maps[0].Columns}, axis{count: maps[0].Rows}}, maps[0].Maps, maps[0].Values}.means(), nil
}

// basisFor returns the basis, or none if it is for another network.
func (s *Searcher) basisFor(ctx context.Context, network *vision.Network) (basis, error) {
	suits, err := s.Suits(ctx, network)
	if !suits {
		return basis{}, err
	}
	return s.basis, nil
}
