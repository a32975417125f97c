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
	Target string   `placeholder:"CLASS" help:"The class to look for, in place of a template: one of the network's, such as cup."`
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
	Picture string `arg:"" help:"The picture to search, at the size at which a screen would show it."`
	cueFlags
	Beta        float64   `placeholder:"B" help:"Strength of attention to the target's features (default: 0)."`
	Start       []float64 `placeholder:"X,Y" help:"Where the eye starts, in pixels from the top left (default: the centre)."`
	Box         []float64 `placeholder:"X,Y,W,H" help:"Where the target is, to judge the answer. The searcher is not told."`
	GiveUpAfter int       `default:"30" help:"Most fixations in a search."`
	searcherFlags
}

func (*sceneFindCmd) Help() string {
	return examples("heed scene find kitchen.jpg --cue mug.png", "heed scene find kitchen.jpg --target cup --beta 0.05 --start 100,400")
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

func (c *sceneFindCmd) Run(ctx context.Context, out *Output) error {
	task := scene.Task{Betas: []float64{c.Beta}, GiveUpAfter: c.GiveUpAfter}
	if err := cmp.Or(c.check(), task.Validate()); err != nil {
		return err
	}
	out.Input(append(c.Cue, c.Picture)...)
	picture, err := scene.ReadPicture(ctx, c.Picture, c.BitDepth)
	if err != nil {
		return err
	}
	cue, cueName, err := c.readCue(ctx, picture, c.BitDepth)
	if err != nil {
		return err
	}
	model, network, err := c.model(ctx, out)
	if err != nil {
		return err
	}
	observer, err := model.Searcher.Observe(ctx, network, picture, cue)
	if err != nil {
		return err
	}
	start := observer.Centre()
	if c.Start != nil {
		start = search.Point{X: c.Start[0], Y: c.Start[1]}
	}
	found := present.Find{Model: model, Picture: picture, Cue: cueName, Beta: c.Beta, Priority: observer.Priority()}
	if c.Box != nil {
		found.Target = &dataset.Box{X: c.Box[0], Y: c.Box[1], Width: c.Box[2], Height: c.Box[3]}
	}
	found.Search, err = observer.Search(ctx, task, start, found.Target, random.New(out.Seed, "search", 0))
	if err != nil {
		return err
	}
	found.Next = observer.Next(start)
	warnOfScenes(out, nil, &model)
	return out.Write(ctx, Result{JSON: found.JSON(), Summary: found.Summary()}, found.Report)
}
