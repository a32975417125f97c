package cli

import (
	"context"

	"github.com/heed-models/heed/cmd/heed/internal/advice"
	present "github.com/heed-models/heed/cmd/heed/internal/present/scene"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/search/scene"
	"github.com/heed-models/heed/search/scene/dataset"
)

// sceneCommands are the commands under "heed scene".
type sceneCommands struct {
	Find    sceneFindCmd    `cmd:"" help:"Search one picture for a template or a class, and draw the scanpath on it."`
	Run     sceneRunCmd     `cmd:"" help:"Search every scene of a data set: times, errors and slopes, and the strength of attention that costs least."`
	Fit     sceneFitCmd     `cmd:"" help:"Fit the searcher to people's fixations or reaction times, score it on held-out data, and save it."`
	Compare sceneCompareCmd `cmd:"" help:"Score the searcher, or another model's scanpaths, against people."`
	Classic sceneClassicCmd `cmd:"" help:"Draw the classic displays of set size and crowding, and set the searcher beside people."`
}

// searcherFlags choose who looks at scenes.
type searcherFlags struct {
	Network  string `default:"resnet18" placeholder:"NAME" help:"The network: resnet18 (the default) or resnet50, which are downloaded once, a timm folder, or an ONNX file."`
	Searcher string `placeholder:"FILE" help:"A searcher.json that heed scene fit saved (default: heed's own, which was fitted to people)."`
	BitDepth int    `placeholder:"N" help:"Bits that the values in 16-bit image files use, such as 12 for a camera whose white is 4095 (default: 16)."`
}

// retinaFlags are for pictures that a lab brings.
type retinaFlags struct {
	searcherFlags
	PixelsPerDegree float64 `default:"32" help:"Pixels of a picture that spanned one degree of visual angle."`
}

func (f *searcherFlags) model(ctx context.Context, out *Output) (m present.Model, err error) {
	m.Network, m.File = f.Network, f.Searcher
	out.Input(f.Searcher)
	if f.Searcher == "" {
		m.Searcher, err = scene.DefaultSearcher()
	} else {
		m.Searcher, err = scene.ReadSearcher(f.Searcher)
	}
	if err != nil {
		return m, err
	}
	m.Retina.Network, err = openNetwork(ctx, out, f.Network)
	if err != nil {
		return m, err
	}
	m.Suits, err = m.Searcher.Suits(ctx, m.Retina.Network)
	return m, err
}

func (f *retinaFlags) model(ctx context.Context, out *Output) (present.Model, error) {
	if f.PixelsPerDegree == 0 {
		return present.Model{}, input.Errorf("--pixels-per-degree is 0; expected a number such as 30, for 1024 pixels that span 34 degrees")
	}
	m, err := f.searcherFlags.model(ctx, out)
	m.Retina.PixelsPerDegree = f.PixelsPerDegree
	return m, err
}

// sceneTaskFlags say how a search is run.
type sceneTaskFlags struct {
	TargetPrior float64 `default:"0.5" help:"The probability of a target that the searcher expects."`
	GiveUpAfter int     `default:"100" help:"Most fixations in a search, the start included."`
}

func (f sceneTaskFlags) task() scene.Task {
	return scene.Task{Prior: f.TargetPrior, GiveUpAfter: f.GiveUpAfter}
}

// datasetFlags choose scenes and people's searches of them.
type datasetFlags struct {
	Dataset  string            `arg:"" help:"A folder in the ViSioNS layout, or a COCO-Search18 JSON file, a table of fixations or displays, an EyeLink .asc file, or a folder of those."`
	Pictures string            `group:"Reading:" placeholder:"FOLDER" help:"Where the pictures of a JSON file or a table are (default: beside it, or in images beside it)."`
	Columns  map[string]string `group:"Reading:" mapsep:"," placeholder:"NAME=COLUMN,..." help:"Your names for picture, cue, target, target_x, target_y, target_width, target_height, present, set_size, limit, correct, subject, condition, trial, fixation, x, y, duration, onset and offset; with --displays, also reaction_time and error."`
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
func warnOfScenes(out *Output, d *dataset.Dataset, model *present.Model, more ...input.Message) {
	for _, warning := range more {
		out.Warn("%s", advice.Text(warning))
	}
	if d != nil {
		for _, warning := range d.Warnings {
			out.Warn("%s", advice.Text(warning))
		}
		for _, e := range d.Excluded {
			if e.Trials > 0 {
				out.Warn("--exclude %v left out %d trials.", e.Match, e.Trials)
			}
		}
		if d.Errors() > 0 {
			out.Note("%d of the %d trials were answered wrongly, and count with the rest; --exclude correct=0 leaves them out.", d.Errors(), len(d.Trials))
		}
	}
	if model != nil {
		for _, caveat := range model.Caveats() {
			out.Warn("%s", caveat)
		}
	}
}
