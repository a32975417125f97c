package cli

import (
	"cmp"
	"context"
	"image"
	"path/filepath"
	"strings"

	present "github.com/heed-models/heed/cmd/heed/internal/present/scene"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene"
	"github.com/heed-models/heed/search/scene/dataset"
)

// cueFlags say what to look for in a picture.
type cueFlags struct {
	Cue    []string `sep:"none" placeholder:"TEMPLATE" help:"A picture of the target, at the size that it has in the scene. Repeat it to give several examples."`
	Target string   `placeholder:"CLASS" help:"The class to look for, in place of a template: any of ImageNet's, such as coffee mug."`
}

// readCue returns the cue for a picture, and what to call it.
func (f *cueFlags) readCue(ctx context.Context, picture image.Image, bitDepth int) (cue scene.Cue, name string, err error) {
	if (f.Cue == nil) == (f.Target == "") {
		return cue, "", input.Errorf("say what to look for with either --cue TEMPLATE or --target CLASS")
	}
	cue.Class = f.Target
	var names []string
	for _, path := range f.Cue {
		template, err := scene.ReadTemplate(ctx, path, bitDepth, picture)
		if err != nil {
			return cue, "", err
		}
		cue.Templates, names = append(cue.Templates, template), append(names, filepath.Base(path))
	}
	return cue, cmp.Or(f.Target, strings.Join(names, ", ")), nil
}

type sceneFindCmd struct {
	Picture string `arg:"" help:"The picture to search."`
	cueFlags
	Beta  float64   `placeholder:"B" help:"Strength of attention to the target's features (default: 0)."`
	Start []float64 `placeholder:"X,Y" help:"Where the eye starts, in pixels from the top left (default: the centre)."`
	Box   []float64 `placeholder:"X,Y,W,H" help:"Where the target is, to judge the answer. The searcher is not told."`
	sceneTaskFlags
	retinaFlags
}

func (*sceneFindCmd) Help() string {
	return examples("heed scene find kitchen.jpg --cue mug.png", "heed scene find kitchen.jpg --target cup --beta 0.5 --start 100,400")
}

func (c *sceneFindCmd) check() error {
	switch {
	case c.Start != nil && len(c.Start) != 2:
		return input.Errorf("--start takes x and y, as in --start 512,384")
	case c.Box != nil && (len(c.Box) != 4 || !(min(c.Box[2], c.Box[3]) > 0)):
		return input.Errorf("--box takes the left edge, top edge, width and height, as in --box 130,155,72,72")
	}
	return nil
}

func (c *sceneFindCmd) Run(ctx context.Context, out *Output) (err error) {
	f := present.Find{Task: c.task()}
	f.Task.Beta = c.Beta
	if err := cmp.Or(c.check(), f.Task.Validate()); err != nil {
		return err
	}
	out.Input(append(c.Cue, c.Picture)...)
	f.Picture, err = scene.ReadPicture(ctx, c.Picture, c.BitDepth)
	if err != nil {
		return err
	}
	if c.Box != nil {
		f.Target = &dataset.Box{X: c.Box[0], Y: c.Box[1], Width: c.Box[2], Height: c.Box[3]}
	}
	f.Cue, f.CueName, err = c.readCue(ctx, f.Picture, c.BitDepth)
	if err := cmp.Or(err, f.Target.Check("--box", f.Picture.Bounds().Size())); err != nil {
		return err
	}
	f.Model, err = c.model(ctx, out)
	if err != nil {
		return err
	}
	f.View, err = f.Model.Searcher.View(ctx, f.Model.Retina, f.Picture, f.Cue)
	if err != nil {
		return err
	}
	start := f.View.Centre()
	if c.Start != nil {
		start = search.Point{X: c.Start[0], Y: c.Start[1]}
	}
	f, err = f.From(start, random.New(out.Seed, "search", 0))
	if err != nil {
		return err
	}
	warnOfScenes(out, nil, &f.Model)
	return out.Write(ctx, Result{JSON: f.JSON(), Summary: f.Summary()}, f.Report)
}
