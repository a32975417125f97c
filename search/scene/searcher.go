package scene

import (
	"context"
	"image"
	"slices"

	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene/dataset"
)

// A Searcher looks for a target in a picture as people do. Its methods do not change it, so it is safe for concurrent use, and
// a copy with other fields is another searcher that can share its views.
type Searcher struct {
	Sight  Sight
	Costs  search.Costs // by which it stops
	Timing Timing

	Weights []float64 // of what draws the eye, for each of the [Terms]
	Blind   []float64 // the same for the model that is blind to the picture; nil if that was not fitted
	// FittedTo names the data set that the weights were fitted to, and Pictures its files.
	FittedTo string
	Pictures []string
	// Upgraded says that it was read from a file of version 1, and so has the default's weights for the set [Target].
	Upgraded bool

	basis basis
	probe []float32 // which tells the network that the basis is for
}

// With returns the searcher with other weights.
func (s Searcher) With(weights []float64) *Searcher {
	s.Weights = weights
	return &s
}

// Seen returns how many of a data set's scenes have the name of a picture that the searcher was fitted to. Its scores on
// those are not held out.
func (s *Searcher) Seen(d *dataset.Dataset) (scenes int) {
	for _, scene := range d.Scenes {
		if slices.Contains(s.Pictures, scene.File()) {
			scenes++
		}
	}
	return scenes
}

// View shows the searcher a picture and a cue. This is the costly step; any number of searches can follow.
func (s *Searcher) View(ctx context.Context, r Retina, picture image.Image, cue Cue) (*View, error) {
	b, err := s.basisFor(ctx, r.Network)
	if err != nil {
		return nil, err
	}
	v, deep, err := r.see(ctx, picture, cue)
	if err != nil {
		return nil, err
	}
	return v.read(deep, b), nil
}

// Views returns the view of each scene of a data set. Progress may be nil.
func (s *Searcher) Views(ctx context.Context, r Retina, d *dataset.Dataset, progress func(done, total int)) ([]*View, error) {
	views := make([]*View, len(d.Scenes))
	return views, s.eachView(ctx, r, d, progress, func(scene int, v *View) { views[scene] = v })
}

func (s *Searcher) eachView(ctx context.Context, r Retina, d *dataset.Dataset, progress func(done, total int), use func(scene int, v *View)) error {
	st, err := newStage(ctx, r, d, progress)
	if err != nil {
		return err
	}
	b, err := s.basisFor(ctx, r.Network)
	if err != nil {
		return err
	}
	all := make([]int, len(d.Scenes))
	for i := range all {
		all[i] = i
	}
	return st.see(ctx, all, func(scene int, v *View, deep field) { use(scene, v.read(deep, b)) })
}

// Adapt returns the searcher with a read-out that suits a data set and a network, but has no weights yet, and the view of each
// scene. The read-out comes from a sample of the scenes, so that the network's maps need not be kept for all.
func (s Searcher) Adapt(ctx context.Context, r Retina, d *dataset.Dataset, progress func(done, total int)) (*Searcher, []*View, error) {
	const largestSample = 128
	st, err := newStage(ctx, r, d, progress)
	if err != nil {
		return nil, nil, err
	}
	s.Weights, s.Blind, s.FittedTo, s.Pictures, s.Upgraded = slices.Clone(s.Weights), nil, d.Name, nil, false
	clear(s.Weights[len(terms)-2*components:])
	step := (len(d.Scenes) + largestSample - 1) / largestSample
	var sample, rest []int
	for i, scene := range d.Scenes {
		s.Pictures = append(s.Pictures, scene.File())
		if i%step == 0 {
			sample = append(sample, i)
		} else {
			rest = append(rest, i)
		}
	}
	s.probe, err = probe(ctx, r.Network)
	if err != nil {
		return nil, nil, err
	}
	views, deep := make([]*View, len(d.Scenes)), make([]field, len(sample))
	if err := st.see(ctx, sample, func(scene int, v *View, own field) { views[scene], deep[scene/step] = v, own }); err != nil {
		return nil, nil, err
	}
	s.basis, err = principalComponents(deep)
	if err != nil {
		return nil, nil, err
	}
	for i, scene := range sample {
		views[scene].read(deep[i], s.basis)
	}
	return &s, views, st.see(ctx, rest, func(scene int, v *View, deep field) { views[scene] = v.read(deep, s.basis) })
}
