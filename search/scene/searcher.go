package scene

import (
	"context"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/heed-models/heed/search/scene/dataset"
	"github.com/heed-models/heed/search/vision"
)

// A Searcher chooses fixations as the people whom it was fitted to did. It never changes, and so is safe for concurrent use.
type Searcher struct {
	weights []float64 // for each of the terms
	blind   []float64 // the same for the model that is blind to the picture; nil if that was not fitted
	basis   basis
	probe   []float32 // which tells the network that the basis is for

	fittedTo string
	pictures []string // the file names of those that it was fitted to
}

// FittedTo returns the name of the data set that the searcher was fitted to.
func (s *Searcher) FittedTo() string { return s.fittedTo }

// Seen returns how many of a data set's scenes have the name of a picture that the searcher was fitted to. Its scores on
// those are not held out.
func (s *Searcher) Seen(d *dataset.Dataset) (scenes int) {
	for _, scene := range d.Scenes {
		if slices.Contains(s.pictures, scene.File()) {
			scenes++
		}
	}
	return scenes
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
	maps, err := network.Features(ctx, card, layers[2])
	if err != nil {
		return nil, err
	}
	return meanResponse(maps[0]), nil
}

// basisFor returns the basis, or none if it is for another network.
func (s *Searcher) basisFor(ctx context.Context, network *vision.Network) (basis, error) {
	suits, err := s.Suits(ctx, network)
	if !suits {
		return basis{}, err
	}
	return s.basis, nil
}

// viewAll returns a view of each scene.
func (s *Searcher) viewAll(ctx context.Context, network *vision.Network, d *dataset.Dataset, progress func(done, total int)) ([]*view, error) {
	st, err := newStage(ctx, network, d, progress)
	if err != nil {
		return nil, err
	}
	b, err := s.basisFor(ctx, network)
	if err != nil {
		return nil, err
	}
	views := make([]*view, len(d.Scenes))
	return views, st.impress(ctx, network, indexes(d), func(scene int, im *impression) { views[scene] = im.read(b) })
}

func (st *stage) impress(ctx context.Context, network *vision.Network, scenes []int, use func(scene int, im *impression)) error {
	return st.each(ctx, scenes, func(scene int, picture image.Image, cue Cue) error {
		im, err := look(ctx, network, opaque(picture), cue)
		if err == nil {
			use(scene, im)
		}
		return err
	})
}

// newSearcher returns a searcher that lacks only its weights, and a view of each scene. Its basis comes from a sample of the
// scenes, so that the network's maps need not be kept for all.
func newSearcher(ctx context.Context, network *vision.Network, d *dataset.Dataset, progress func(done, total int)) (*Searcher, []*view, error) {
	const largestSample = 128
	st, err := newStage(ctx, network, d, progress)
	if err != nil {
		return nil, nil, err
	}
	s, step := &Searcher{fittedTo: d.Name}, (len(d.Scenes)+largestSample-1)/largestSample
	var sample, rest []int
	for i, scene := range d.Scenes {
		s.pictures = append(s.pictures, scene.File())
		if i%step == 0 {
			sample = append(sample, i)
		} else {
			rest = append(rest, i)
		}
	}
	s.probe, err = probe(ctx, network)
	if err != nil {
		return nil, nil, err
	}
	impressions, deep := make([]*impression, len(sample)), make([]field, len(sample))
	err = st.impress(ctx, network, sample, func(scene int, im *impression) { impressions[scene/step], deep[scene/step] = im, im.deep })
	if err != nil {
		return nil, nil, err
	}
	s.basis, err = principalComponents(deep)
	if err != nil {
		return nil, nil, err
	}
	views := make([]*view, len(d.Scenes))
	for i, im := range impressions {
		views[sample[i]] = im.read(s.basis)
	}
	return s, views, st.impress(ctx, network, rest, func(scene int, im *impression) { views[scene] = im.read(s.basis) })
}
