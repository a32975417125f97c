package cli

import (
	"context"

	"github.com/heed-models/heed/cmd/heed/internal/advice"
	present "github.com/heed-models/heed/cmd/heed/internal/present/scene"
	"github.com/heed-models/heed/search/scene"
	"github.com/heed-models/heed/search/scene/dataset"
	"github.com/heed-models/heed/search/vision"
)

// sceneCommands are the commands under "heed scene".
type sceneCommands struct {
	Find    sceneFindCmd    `cmd:"" help:"Search one picture for a template or a class, and draw the scanpath on it."`
	Run     sceneRunCmd     `cmd:"" help:"Search every scene of a data set, and find the strength of attention that costs least."`
	Fit     sceneFitCmd     `cmd:"" help:"Fit the searcher to people's fixations, score it on held-out scenes, and save it."`
	Compare sceneCompareCmd `cmd:"" help:"Score the searcher, or another model's scanpaths, against people."`
	Classic sceneClassicCmd `cmd:"" help:"Draw the classic displays of set size and crowding, and measure the searcher on them."`
}

// searcherFlags choose who looks at scenes.
type searcherFlags struct {
	Network  string `default:"resnet18" placeholder:"NAME" help:"The network: resnet18 (the default) or resnet50, which are downloaded once, a timm folder, or an ONNX file."`
	Searcher string `placeholder:"FILE" help:"A searcher.json that heed scene fit saved (default: the one fitted to people who searched interiors)."`
	BitDepth int    `placeholder:"N" help:"Bits that the values in 16-bit image files use, such as 12 for a camera whose white is 4095 (default: 16)."`
}

func (f *searcherFlags) read(ctx context.Context, out *Output) (searcher *scene.Searcher, network *vision.Network, err error) {
	out.Input(f.Searcher)
	if f.Searcher == "" {
		searcher, err = scene.DefaultSearcher()
	} else {
		searcher, err = scene.ReadSearcher(f.Searcher)
	}
	if err != nil {
		return nil, nil, err
	}
	network, err = openNetwork(ctx, out, f.Network)
	return searcher, network, err
}

// model is read for the commands that use the searcher as it is.
func (f *searcherFlags) model(ctx context.Context, out *Output) (present.Model, *vision.Network, error) {
	searcher, network, err := f.read(ctx, out)
	if err != nil {
		return present.Model{}, nil, err
	}
	suits, err := searcher.Suits(ctx, network)
	return present.Model{Network: f.Network, File: f.Searcher, Searcher: searcher, Suits: suits}, network, err
}

// datasetFlags choose scenes and people's searches of them.
type datasetFlags struct {
	Dataset  string            `arg:"" help:"A folder in the ViSioNS layout, or a COCO-Search18 JSON file, a table of fixations or displays, an EyeLink .asc file, or a folder of those."`
	Pictures string            `group:"Reading:" placeholder:"FOLDER" help:"Where the pictures of a JSON file or a table are (default: beside it, or in images beside it)."`
	Columns  map[string]string `group:"Reading:" mapsep:"," placeholder:"NAME=COLUMN,..." help:"Your names for picture, cue, target, target_x, target_y, target_width, target_height, present, set_size, limit, correct, subject, condition, trial, fixation, x, y, duration, onset and offset."`
	Exclude  []string          `group:"Reading:" placeholder:"COLUMN=VALUE" help:"Leave out the trials that hold a value, such as correct=0 or split=valid; join several that must all hold with &."`
}

func (f *datasetFlags) open(ctx context.Context, out *Output, bitDepth int, terms ...string) (*dataset.Dataset, error) {
	matches, err := parseMatches("exclude", f.Exclude)
	if err != nil {
		return nil, err
	}
	d, err := dataset.Reader{Pictures: f.Pictures, Columns: f.Columns, Terms: terms, Exclude: matches}.Open(ctx, f.Dataset)
	if err == nil {
		d.BitDepth = bitDepth
		out.Input(d.Files...)
	}
	return d, err
}

// warnOfScenes passes on what the data and the model have to say, once the run has succeeded. Either may be nil.
func warnOfScenes(out *Output, d *dataset.Dataset, model *present.Model) {
	if d != nil {
		for _, warning := range d.Warnings {
			out.Warn("%s", advice.Text(warning))
		}
		for _, e := range d.Excluded {
			if e.Trials > 0 {
				out.Note("--exclude %v left out %d trials.", e.Match, e.Trials)
			}
		}
		if d.Errors() > 0 {
			out.Note("%d of the %d trials were answered wrongly, and count with the rest; --exclude correct=0 leaves them out.", d.Errors(), len(d.Trials))
		}
	}
	if model != nil && !model.Suits {
		out.Warn("%s", model.Caveat())
	}
}
