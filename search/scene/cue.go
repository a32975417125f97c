package scene

import (
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/search/scene/dataset"
	"github.com/heed-models/heed/search/vision"
)

// A Cue tells the searcher what to look for.
type Cue struct {
	// Templates are pictures of the target, at the size that it has in the scene. Priority is the mean over them, so several
	// examples can stand for a class, as in the paper.
	Templates []image.Image
	// Class, if there are no templates, names one of the network's outputs; see [vision.Network.Class]. An ImageNet
	// network also answers to the names of the targets of COCO-Search18, such as "cup" and "chair".
	Class string
}

// examplesPerClass is the most targets that stand for a class which the network lacks.
const examplesPerClass = 8

// A stage sets up the scenes of a data set for a network.
type stage struct {
	*dataset.Dataset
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
func newStage(ctx context.Context, network *vision.Network, d *dataset.Dataset, progress func(done, total int)) (*stage, error) {
	st := &stage{Dataset: d, examples: map[string][]example{}, progress: progress}
	for _, s := range d.Scenes {
		if _, done := st.examples[s.Class]; done || s.Template != "" {
			continue
		}
		_, unknown := outputsOf(network, s.Class)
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
		size := image.Pt(int(min(s.Target.Width, float64(s.Size.X/2)))+1, int(min(s.Target.Height, float64(s.Size.Y/2)))+1)
		examples = append(examples, example{s.File(), patch(opaque(picture), pixel(s.Target.Centre()), size)})
	}
	return examples, nil
}

// each calls use with the picture and cue of some scenes. Only a few are open at once, since the network
// spreads each over the CPUs, and its maps are large.
func (st *stage) each(ctx context.Context, scenes []int, use func(scene int, picture image.Image, cue Cue) error) error {
	const atOnce = 4
	for batch := range slices.Chunk(scenes, atOnce) {
		err := parallel.For(ctx, len(batch), func(i int) error {
			s := &st.Scenes[batch[i]]
			picture, cue, err := st.open(ctx, s)
			if err != nil {
				return err
			}
			if err := use(batch[i], picture, cue); err != nil {
				return fmt.Errorf("%s: %w", s.Name, err)
			}
			return nil
		})
		if err != nil {
			return err
		}
		st.done += len(batch)
		if st.progress != nil {
			st.progress(st.done, len(st.Scenes))
		}
	}
	return nil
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

// indexes returns the index of every scene.
func indexes(d *dataset.Dataset) []int {
	all := make([]int, len(d.Scenes))
	for i := range all {
		all[i] = i
	}
	return all
}
