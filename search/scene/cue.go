package scene

import (
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/search/scene/dataset"
)

// A Cue tells the searcher what to look for.
type Cue struct {
	// Templates are pictures of the target, at the size that it has in the scene. If there are several, the one that
	// matches best is sought.
	Templates []image.Image
	// Class, if there are no templates, names one of the network's outputs; see [vision.Network.Class]. An ImageNet
	// network also answers to the names of the targets of COCO-Search18, such as "cup" and "chair".
	Class string
}

// examplesPerClass is the most targets that stand for a class which the network lacks.
const examplesPerClass = 8

// A stage sets up the scenes of a data set for a retina.
type stage struct {
	*dataset.Dataset
	retina   Retina
	examples map[string][]example // by class, for those that the network lacks
	progress func(done, total int)
	done     int
}

// An example is a target, cut from its picture.
type example struct {
	picture string
	image.Image
}

// newStage checks that every scene can be cued. A class that the network lacks is cued by its targets in other pictures.
func newStage(ctx context.Context, r Retina, d *dataset.Dataset, progress func(done, total int)) (*stage, error) {
	st := &stage{Dataset: d, retina: r, examples: map[string][]example{}, progress: progress}
	for _, s := range d.Scenes {
		if err := r.Validate(s.Size); err != nil {
			return nil, err
		}
		if _, done := st.examples[s.Class]; done || s.Template != "" {
			continue
		}
		_, unknown := outputsOf(r.Network, s.Class)
		if unknown == nil {
			continue
		}
		examples, err := examplesOf(ctx, d, s.Class)
		if err != nil {
			return nil, err
		}
		if len(examples) < 2 {
			return nil, input.Errorf("%s has no template, and too few pictures have a target of its class to stand for one: %w", s.Name, unknown)
		}
		st.examples[s.Class] = examples
	}
	return st, nil
}

func examplesOf(ctx context.Context, d *dataset.Dataset, class string) (examples []example, err error) {
	for _, s := range d.Scenes {
		used := slices.ContainsFunc(examples, func(e example) bool { return e.picture == s.File() })
		if s.Class != class || s.Target == nil || used || len(examples) == examplesPerClass {
			continue
		}
		picture, err := ReadPicture(ctx, s.Picture, d.BitDepth)
		if err != nil {
			return nil, err
		}
		centre := image.Pt(int(s.Target.Centre().X), int(s.Target.Centre().Y))
		half := image.Pt(min(int(s.Target.Width), s.Size.X/2)/2+1, min(int(s.Target.Height), s.Size.Y/2)/2+1)
		examples = append(examples, example{s.File(), opaque(opaque(picture).SubImage(image.Rectangle{centre.Sub(half), centre.Add(half)}))})
	}
	return examples, nil
}

// AtOnce is the number of pictures that are worth viewing together. The network spreads each over the CPUs, and its maps are large.
const AtOnce = 4

// see calls use with what [Retina.see] gives for some scenes.
func (st *stage) see(ctx context.Context, scenes []int, use func(scene int, v *View, deep field)) error {
	before := st.done
	st.done += len(scenes)
	progress := func(done, _ int) {
		if st.progress != nil {
			st.progress(before+done, len(st.Scenes))
		}
	}
	return parallel.Batches(ctx, len(scenes), AtOnce, progress, func(i int) error {
		s := &st.Scenes[scenes[i]]
		picture, cue, err := st.open(ctx, s)
		if err != nil {
			return err
		}
		v, deep, err := st.retina.see(ctx, picture, cue)
		if err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
		use(scenes[i], v, deep)
		return nil
	})
}

func (st *stage) open(ctx context.Context, s *dataset.Scene) (image.Image, Cue, error) {
	cue := Cue{Class: s.Class}
	picture, err := ReadPicture(ctx, s.Picture, st.BitDepth)
	if err != nil {
		return nil, cue, err
	}
	if s.Template != "" {
		template, err := ReadTemplate(ctx, s.Template, st.BitDepth, picture)
		return picture, Cue{Templates: []image.Image{template}}, err
	}
	for _, e := range st.examples[s.Class] {
		if e.picture != s.File() && dataset.CheckTemplate("", e.Bounds().Size(), s.Size) == nil {
			cue.Templates = append(cue.Templates, e.Image)
		}
	}
	return picture, cue, nil
}
