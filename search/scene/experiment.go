package scene

import (
	"context"
	"slices"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene/dataset"
	"github.com/heed-models/heed/search/scene/setsize"
)

// BenchmarkLimit is the most fixations that the ViSioNS benchmark allows a model.
const BenchmarkLimit = 16

// Betas returns strengths of attention that span the searcher's range.
func Betas() []float64 { return []float64{0, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1, 1.5, 2, 3} }

// An Experiment is many searches of each scene of a data set, at several strengths of attention.
type Experiment struct {
	Task     // whose Beta is set aside
	Betas    []float64
	Repeats  int // of each scene at each beta
	Seed     uint64
	Progress func(done, total int) // if not nil, is told of the scenes that have been searched
}

// Validate reports why the experiment cannot be run, if it cannot.
func (e Experiment) Validate() error {
	const most = 1000
	if e.Repeats < 1 || e.Repeats > most {
		return input.Errorf("%v is %d; expected 1 to %d searches of each scene", input.Field("Experiment.Repeats"), e.Repeats, most)
	}
	if err := search.ValidateBetas(e.Betas...); err != nil {
		return err
	}
	return e.Task.Validate()
}

// A Run is the searches of an [Experiment].
type Run struct {
	Scenes   []dataset.Scene
	Betas    []float64
	Searches [][][]Search // by scene, beta and repeat
	// Scanpaths has a search of each scene as the benchmark would run it: see [Observer.Scanpath].
	Scanpaths []dataset.Trial
	Mistaken  []bool // by scene; see [View.Mistakes]
}

// Run searches every scene of a data set.
func (s *Searcher) Run(ctx context.Context, retina Retina, d *dataset.Dataset, e Experiment) (*Run, error) {
	if err := e.Validate(); err != nil {
		return nil, err
	}
	r, people := NewRun(d.Scenes, e.Betas), d.ByScene(d.Trials)
	return r, s.eachView(ctx, retina, d, e.Progress, func(i int, v *View) { r.Search(ctx, i, s.Observer(v), people[i], e) })
}

// NewRun returns a run in which nothing has been searched yet.
func NewRun(scenes []dataset.Scene, betas []float64) *Run {
	return &Run{scenes, betas, make([][][]Search, len(scenes)), make([]dataset.Trial, len(scenes)), make([]bool, len(scenes))}
}

// Search fills in one scene, given any trials that people made of it. Each repeat has the same random numbers at every beta.
// It stops early if the context ends.
func (r *Run) Search(ctx context.Context, i int, o Observer, people []dataset.Trial, e Experiment) {
	scene := &r.Scenes[i]
	purpose := "searches of " + scene.Name
	r.Scanpaths[i] = o.Scanpath(Start(scene, people, 0), scene.Target, BenchmarkLimit, random.New(e.Seed, purpose, 0))
	r.Scanpaths[i].Subject, r.Scanpaths[i].Scene = "heed", i
	r.Mistaken[i], r.Searches[i] = o.gaze.view.Mistakes(scene), make([][]Search, len(r.Betas))
	for b := 0; b < len(r.Betas) && ctx.Err() == nil; b++ {
		e.Beta = r.Betas[b]
		for n := range e.Repeats {
			r.Searches[i][b] = append(r.Searches[i][b], o.Search(e.Task, Start(scene, people, n), random.New(e.Seed, purpose, n)))
		}
	}
}

// Mistakes reports whether the searcher would be wrong about a scene however long it looked: it takes nothing there for the
// target although there is one, or something although there is none.
func (v *View) Mistakes(s *dataset.Scene) bool {
	return s.Present != slices.ContainsFunc(v.Places(), func(p Place) bool { return p.Target && (s.Target == nil || s.Target.Reached(p.Point)) })
}

// Warnings says so if the searcher mistakes any of some scenes.
func Warnings(scenes []dataset.Scene, mistaken []bool) []input.Message {
	var names []string
	for i, s := range scenes {
		if mistaken[i] {
			names = append(names, s.Name)
		}
	}
	if names == nil {
		return nil
	}
	return []input.Message{input.Messagef("the searcher is wrong about %d of %d pictures however long it looks (%s). It takes only a close copy of a template for the target, "+
		"so check that each cue has its target's size, orientation and colours, and that the pictures are marked present or absent as they should be", len(names), len(scenes), table.Some(names))}
}

// Tallies counts the outcomes at each beta.
func (r *Run) Tallies() []search.Tally {
	tallies := make([]search.Tally, len(r.Betas))
	for i, scene := range r.Scenes {
		for b, searches := range r.Searches[i] {
			for _, one := range searches {
				tallies[b].Add(one.Result(scene.Present, scene.Target))
			}
		}
	}
	return tallies
}

// Means returns the times and errors of the key presses at the beta with some index, by kind of display.
func (r *Run) Means(beta int) []setsize.Mean {
	tally := setsize.Tally{}
	for i, scene := range r.Scenes {
		for _, one := range r.Searches[i][beta] {
			tally.Add(scene.Cell, i, one.Time, one.Correct(scene.Present))
		}
	}
	return tally.Means()
}

// Start returns where a model's n-th search of a scene begins, given people's trials of it.
func Start(s *dataset.Scene, people []dataset.Trial, n int) search.Point {
	switch {
	case s.Start != nil:
		return *s.Start
	case len(people) > 0:
		return people[n%len(people)].Fixations[0]
	}
	return NewGrid(s.Size).Centre()
}
