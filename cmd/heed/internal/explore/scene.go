package explore

import (
	"context"
	"fmt"
	"image"
	"math"
	"path"
	"slices"
	"sync"

	"github.com/heed-models/heed/cmd/heed/internal/advice"
	"github.com/heed-models/heed/cmd/heed/internal/config"
	"github.com/heed-models/heed/cmd/heed/internal/figure"
	present "github.com/heed-models/heed/cmd/heed/internal/present/scene"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene"
	"github.com/heed-models/heed/search/scene/classic"
	"github.com/heed-models/heed/search/scene/dataset"
	"github.com/heed-models/heed/search/vision"
)

// giveUpAfter is the default of heed scene find.
const giveUpAfter = 30

// pictureHeight lets a screen of 4:3 fill its figure.
const pictureHeight = 240

// A Picture is something to search, with what to look for in it.
type Picture struct {
	Name, CueName string // on the page
	Image         image.Image
	Cue           scene.Cue
	File          string // these two are only ever written into commands
	Templates     []string

	target *dataset.Box // nil if it is not known
	save   Command      // that writes the files of a generated display
}

// classicPictures returns the first display of each search task at each set size.
func classicPictures(seed uint64) (pictures []Picture) {
	const folder = "classic"
	e := classic.Experiment{Count: 2, Seed: seed}
	for _, kind := range []struct {
		task      classic.Task
		name, cue string
	}{
		{classic.Feature, "Feature search", "red bar"},
		{classic.Conjunction, "Conjunction search", "red vertical bar"},
		{classic.TwoAmongFive, "A 2 among 5s", "2"},
	} {
		save := Command{"heed scene classic"}.with("tasks", kind.task).with("count", e.Count).with("seed", seed).with("out", folder)
		for alike := range slices.Chunk(e.Displays(kind.task), e.Count) {
			d := alike[0]
			file, template := present.DisplayFiles(d)
			pictures = append(pictures, Picture{
				Name: fmt.Sprintf("%s, %d items", kind.name, d.Items()), CueName: kind.cue,
				Image: d.Picture(), Cue: scene.Cue{Templates: []image.Image{d.Template()}},
				File: path.Join(folder, file), Templates: []string{path.Join(folder, template)},
				target: d.Scene().Target, save: save,
			})
		}
	}
	return pictures
}

// sceneView holds what only the picture changes, which is nearly all of the work.
type sceneView struct {
	pictures []Picture
	flags    map[string]any
	open     func() (present.Model, *vision.Network, error)

	mutex     sync.Mutex // guards the rest, and an observer serves one search at a time
	model     present.Model
	network   *vision.Network
	observers map[int]*scene.Observer // by picture
}

// Scene returns the view of the searcher with a fovea, on the classic displays and the user's own pictures. It calls open,
// which may download a network, whenever it is drawn until that succeeds. The flags name the searcher to heed's commands.
func Scene(ctx context.Context, seed uint64, own []Picture, flags map[string]any, open func() (present.Model, *vision.Network, error)) View {
	generated := classicPictures(seed)
	s := &sceneView{pictures: append(generated, own...), flags: flags, open: open, observers: map[int]*scene.Observer{}}
	opening := 5 // the conjunction of 6 items: enough to search among, and few enough to follow the path
	if len(own) > 0 {
		opening = len(generated)
	}
	return View{
		Name: "scene", Title: "Scene", Question: "Where does the eye go next?",
		Waiting: "Loading the network, and showing it the picture. If it has to be downloaded, which happens only once, the terminal shows the progress.",
		Introduction: "A searcher with a fovea looks for a target in a whole picture. It sees detail only near the eye, so where it looks next depends on " +
			"where it is looking. Its choices were fitted to people's, and it stops when a neural network takes what is under the eye for the target.",
		Try: "Click on the picture, here and there, and watch the map follow the eye. Raise β: the path is the same, but it ends sooner, and often on the wrong thing.",
		Menus: []Menu{newMenu("picture", "Picture", figure.Map(s.pictures, func(p Picture) string { return p.Name }), opening,
			"What is searched. To add your own, start heed explore with --picture and --cue.")},
		Sliders: []Slider{
			{"x", "Eye, from the left", "%", 0, 100, 1, 50, "How far across the picture the eye starts. A click on the picture sets this too."},
			{"y", "Eye, from the top", "%", 0, 100, 1, 50, "How far down the picture the eye starts."},
			{"beta", "Attention strength β", "", 0, 0.3, 0.01, 0, "How far the target's features are turned up when deciding whether to stop. 0 is no attention."},
			{"seed", "Path", "", 1, 100, 1, 1, "Fixations are drawn at random, as people's vary. Each number gives another path."},
		},
		Draw: func(request context.Context, v Values) (Frame, error) { return s.draw(ctx, request, v) },
	}
}

// draw prepares the network and the picture until ctx ends, even if the page stops waiting, since the next request needs them too.
func (s *sceneView) draw(ctx, request context.Context, v Values) (frame Frame, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := request.Err(); err != nil {
		return Frame{}, err
	}
	if s.network == nil {
		model, network, err := s.open()
		if err != nil {
			return Frame{Notice: "The searcher could not be loaded: " + advice.Error(err) + ". Move a control to try again. The other tabs do not need it."}, nil
		}
		s.model, s.network = model, network
	}
	i := int(v["picture"])
	if s.observers[i] == nil {
		s.observers[i], err = s.model.Searcher.Observe(ctx, s.network, s.pictures[i].Image, s.pictures[i].Cue)
		if err != nil {
			return Frame{}, err
		}
	}
	return s.search(request, s.observers[i], s.pictures[i], v)
}

func (s *sceneView) search(ctx context.Context, observer *scene.Observer, picture Picture, v Values) (Frame, error) {
	size := picture.Image.Bounds().Size()
	start := search.Point{X: math.Round(v["x"] * float64(size.X) / 100), Y: math.Round(v["y"] * float64(size.Y) / 100)}
	task := scene.Task{Betas: []float64{v["beta"]}, GiveUpAfter: giveUpAfter}
	result, err := observer.Search(ctx, task, start, picture.target, random.New(uint64(v["seed"]), "search", 0))
	if err != nil {
		return Frame{}, err
	}
	found := present.Find{Search: result, Picture: picture.Image, Cue: picture.CueName, Target: picture.target, Priority: observer.Priority(), Next: observer.Next(start)}
	scanpath := found.PathPanel()
	scanpath.Title = "The search. Click to place the eye"
	frame := Frame{
		Readouts: []Readout{
			{"Looking for", picture.CueName}, {"The eye starts at (pixels)", fmt.Sprintf("%g, %g", result.Path[0].X, result.Path[0].Y)},
			{"Fixations", fmt.Sprint(result.Results[0].Fixations)},
		},
		Plots: []Plot{
			{scanpath, "The numbers give the order of the fixations. " + found.Verdict(), pictureHeight, true},
			{found.NextPanel(), "The priority map that the fovea leaves: the chance of each place being looked at next, with the eye on the diamond. " +
				"Lighter is likelier. It includes people's liking for short saccades and for the centre.", pictureHeight, false},
			{found.PriorityPanel(), "Where the cue fits best, if all were seen in full detail. Neither the eye nor β changes this.", pictureHeight, false},
		},
		Commands: []Command{picture.find().with("start", []any{start.X, start.Y}).withSliders(v, "beta", "seed").withAll(s.flags)},
	}
	if picture.save != nil {
		frame.Commands = slices.Insert(frame.Commands, 0, picture.save.withAll(s.flags))
	}
	if !s.model.Suits {
		frame.Notice = "Note that " + s.model.Caveat() + "."
	}
	return frame, nil
}

// find returns the command that searches the picture.
func (p Picture) find() Command {
	command := Command{"heed scene find", config.Quote(p.File)}
	for _, template := range p.Templates {
		command = command.with("cue", template)
	}
	if p.Cue.Class != "" {
		command = command.with("target", p.Cue.Class)
	}
	if t := p.target; t != nil {
		command = command.with("box", []any{t.X, t.Y, t.Width, t.Height})
	}
	return command
}
