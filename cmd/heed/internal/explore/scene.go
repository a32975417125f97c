package explore

import (
	"context"
	"fmt"
	"image"
	"math"
	"path"
	"slices"
	"strings"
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
)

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
				Name: fmt.Sprintf("%s, %d items", kind.name, d.Scene().SetSize), CueName: kind.cue,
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
	open     func() (present.Model, error)

	mutex sync.Mutex // guards the rest
	model present.Model
	views map[int]*scene.View // by picture
}

// Scene returns the view of the searcher with a fovea, on the classic displays and the user's own pictures. It calls open,
// which may download a network, whenever it is drawn until that succeeds. The flags name the searcher to heed's commands.
func Scene(ctx context.Context, seed uint64, own []Picture, flags map[string]any, open func() (present.Model, error)) View {
	generated := classicPictures(seed)
	s := &sceneView{pictures: append(generated, own...), flags: flags, open: open, views: map[int]*scene.View{}}
	opening := 5 // the conjunction of 6 items: enough to search among, and few enough to follow the path
	if len(own) > 0 {
		opening = len(generated)
	}
	return View{
		Name: "scene", Title: "Scene", Question: "How does a belief grow, look by look?",
		Waiting: "Loading the network, and showing it the picture. If it has to be downloaded, which happens only once, that takes a little longer.",
		Introduction: "A searcher with a fovea looks for a target. Each fixation tells it a little about every place, less for those that are far or crowded, " +
			"and it answers once it is sure enough. Its eye movements and its times were fitted to people's.",
		Try: "Step through the fixations, and watch the belief gather on the target. Then choose a 2 among 5s. Raise β: it answers sooner, and is more often wrong.",
		Menus: []Menu{newMenu("picture", "Picture", figure.Map(s.pictures, func(p Picture) string { return p.Name }), opening,
			"What is searched. To add your own, start heed explore with --picture and --cue.")},
		Sliders: []Slider{
			{"fixation", "Belief after fixation", "", 0, 30, 1, 0, "Which moment of the search the rings show. 0 is the start."},
			{"x", "Eye, from the left", "%", 0, 100, 1, 50, "How far across the picture the eye starts. A click on the picture sets this too."},
			{"y", "Eye, from the top", "%", 0, 100, 1, 50, "How far down the picture the eye starts."},
			{"beta", "Attention strength β", "", 0, 3, 0.1, 0, "How far the target's features are turned up. 0 is no attention."},
			{"target-prior", "Chance of a target", "", 0.02, 1, 0.02, 0.5, "How often the searcher expects there to be a target."},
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
	if s.model.Searcher == nil {
		model, err := s.open()
		if err != nil {
			return Frame{Notice: "The searcher could not be loaded: " + advice.Error(err) + ". Move a control to try again. The other tabs do not need it."}, nil
		}
		s.model = model
	}
	i := int(v["picture"])
	if s.views[i] == nil {
		s.views[i], err = s.model.Searcher.View(ctx, s.model.Retina, s.pictures[i].Image, s.pictures[i].Cue)
		if err != nil {
			return Frame{}, err
		}
	}
	return s.search(s.views[i], s.pictures[i], v)
}

func (s *sceneView) search(view *scene.View, picture Picture, v Values) (Frame, error) {
	start, task := search.Point{X: math.Round(v["x"] * float64(view.Size.X) / 100), Y: math.Round(v["y"] * float64(view.Size.Y) / 100)}, scene.DefaultTask()
	task.Beta, task.Prior = v["beta"], v["target-prior"]
	found, err := present.Find{Model: s.model, Picture: picture.Image, View: view, Cue: picture.Cue, CueName: picture.CueName, Task: task, Target: picture.target}.
		From(start, random.New(uint64(v["seed"]), "search", 0))
	if err != nil {
		return Frame{}, err
	}
	fixation, scanpath, growth := min(int(v["fixation"]), len(found.Beliefs)-1), found.PathPanel(), found.GrowthPanel()
	scanpath.Title, growth.Title = "The search. Click to place the eye", "The belief grows"
	growth.Add(figure.Rule{At: float64(fixation), Vertical: true})
	frame := Frame{
		Readouts: []Readout{
			{"Looking for", picture.CueName}, {"The eye starts at (pixels)", fmt.Sprintf("%g, %g", start.X, start.Y)},
			{"Fixations", fmt.Sprint(len(found.Beliefs))}, {"Reaction time (s)", fmt.Sprintf("%.2f", found.Search.Time)},
		},
		Plots: []Plot{
			{scanpath, "The numbers give the order of the fixations. " + found.Verdict(), pictureHeight, true},
			{found.BeliefPanel(fixation), present.BeliefCaption + " The diamond is the eye.", pictureHeight, false},
			{growth, "The searcher answers when the risk of an error has fallen below the price of another fixation.", pictureHeight, false},
			{found.MatchPanel(), "Where the cue fits best, if all were seen in full detail. Neither the eye nor β changes this.", pictureHeight, false},
		},
		Commands: []Command{picture.find().with("start", []any{start.X, start.Y}).withSliders(v, "beta", "target-prior", "seed").withAll(s.flags)},
	}
	for _, cue := range found.CuePanels() {
		frame.Plots = append(frame.Plots, Plot{cue, "What is sought.", pictureHeight / 3, false})
	}
	if picture.save != nil {
		frame.Commands = slices.Insert(frame.Commands, 0, picture.save.withAll(s.flags))
	}
	if caveats := s.model.Caveats(); caveats != nil {
		frame.Notice = "Note that " + strings.Join(caveats, "; and that ") + "."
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
