package scene

import (
	"cmp"
	"context"
	"image"
	"math/rand/v2"
	"slices"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene/dataset"
	"github.com/heed-models/heed/search/vision"
)

// An Observer is a searcher in front of one picture, with a cue in mind. It is for one goroutine.
type Observer struct {
	weights  []float64
	gaze     *gaze
	network  *vision.Network
	picture  *image.RGBA
	cue      Cue
	detector *detector // made when it is first needed
}

// Observe shows the searcher a picture and a cue. This is the costly step; any number of searches can follow.
func (s *Searcher) Observe(ctx context.Context, network *vision.Network, picture image.Image, cue Cue) (*Observer, error) {
	size := picture.Bounds().Size()
	err := dataset.CheckSize("the picture", size)
	for _, template := range cue.Templates {
		err = cmp.Or(err, dataset.CheckTemplate("the template", template.Bounds().Size(), size))
	}
	if err == nil && len(cue.Templates) == 0 {
		_, err = outputsOf(network, cue.Class)
	}
	if err != nil {
		return nil, err
	}
	b, err := s.basisFor(ctx, network)
	if err != nil {
		return nil, err
	}
	o := &Observer{weights: s.weights, network: network, picture: opaque(picture), cue: cue}
	im, err := look(ctx, network, o.picture, cue)
	if err != nil {
		return nil, err
	}
	o.gaze = new(gaze).enter(im.read(b))
	return o, nil
}

// Centre returns the middle of the picture.
func (o *Observer) Centre() search.Point { return middle(o.picture.Rect.Max) }

// Next returns the probability that the next fixation falls in each [Cell], by row and column, after a start and some
// later fixations.
func (o *Observer) Next(start search.Point, later ...search.Point) [][]float64 {
	o.gaze.begin(start)
	for _, p := range later {
		o.gaze.fixate(p)
	}
	o.gaze.predict(o.weights)
	return o.gaze.view.table(o.gaze.p)
}

// Priority returns, by row and column, how well each [Cell] matches the cue once the best matches have competed, from 0 to 1.
func (o *Observer) Priority() [][]float64 { return o.gaze.view.table(o.gaze.row(mapMatch)) }

func (g grid) table(values []float32) [][]float64 {
	rows := make([][]float64, g.rows)
	for cell, value := range values {
		rows[cell/g.columns] = append(rows[cell/g.columns], float64(value))
	}
	return rows
}

// Scanpath searches with no detector, until the eye is on the target or has made so many fixations, the start included.
func (o *Observer) Scanpath(start search.Point, target *dataset.Box, limit int, rng *rand.Rand) dataset.Trial {
	return o.gaze.wander(o.weights, start, target, limit, rng)
}

// Evidence returns the detector's output at a fixation, for each strength of attention. See [search.Detected].
func (o *Observer) Evidence(ctx context.Context, at search.Point, betas ...float64) ([]float64, error) {
	if o.detector == nil {
		d, err := newDetector(ctx, o.network, o.picture, o.cue)
		if err != nil {
			return nil, err
		}
		o.detector = d
	}
	return o.detector.evidence(ctx, o.picture, at, betas)
}

// Betas returns strengths of attention that span the detector's range. They are lower than the paper's, since maps are more
// sharply tuned to one template than to a class.
func Betas() []float64 { return []float64{0, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5} }

// A Task says how a search is run.
type Task struct {
	Betas       []float64 // the strengths of attention to try
	GiveUpAfter int       // the most fixations after the start
}

// Validate reports why the task cannot be run, if it cannot.
func (t Task) Validate() error {
	const most = 1000
	if t.GiveUpAfter < 1 || t.GiveUpAfter > most {
		return input.Errorf("%v is %d; expected 1 to %d fixations", input.Field("Task.GiveUpAfter"), t.GiveUpAfter, most)
	}
	return search.ValidateBetas(t.Betas...)
}

// A Search is one scanpath, ended at each of a task's betas. Where the eye goes does not depend on beta.
type Search struct {
	Path []search.Point // the start first, and as far as any beta went
	// Evidence has, for each beta, the detector's output at each fixation after the start, up to the one that ended the search.
	Evidence [][]float64
	// Results are for each beta. Their fixations leave out the start, and an answer is an index into Path, or [search.Absent].
	Results []search.Result
}

// Search moves the eye from a start until the detector says "target". It is right if the eye is then on the target, which is
// nil if there is none; the searcher itself never knows where that is.
func (o *Observer) Search(ctx context.Context, task Task, start search.Point, target *dataset.Box, rng *rand.Rand) (*Search, error) {
	if err := task.Validate(); err != nil {
		return nil, err
	}
	if size := o.picture.Rect.Max; !newGrid(size).contains(start) {
		return nil, input.Errorf("the start, (%g, %g), is off the picture of %dx%d; give it in pixels from the top left", start.X, start.Y, size.X, size.Y)
	}
	gaveUp := search.Result{Answer: search.Absent, Outcome: search.FalseNegative, Fixations: task.GiveUpAfter}
	if target == nil {
		gaveUp.Outcome = search.TrueNegative
	}
	s := &Search{[]search.Point{start}, make([][]float64, len(task.Betas)), slices.Repeat([]search.Result{gaveUp}, len(task.Betas))}
	o.gaze.begin(start)
	for fixation := 1; fixation <= task.GiveUpAfter; fixation++ {
		var open []int
		var betas []float64
		for i, r := range s.Results {
			if r.Answer == search.Absent {
				open, betas = append(open, i), append(betas, task.Betas[i])
			}
		}
		if open == nil {
			break
		}
		p := o.gaze.choose(o.weights, rng)
		o.gaze.fixate(p)
		evidence, err := o.Evidence(ctx, p, betas...)
		if err != nil {
			return nil, err
		}
		s.Path = append(s.Path, p)
		named := search.Result{Answer: fixation, Outcome: search.FalsePositive, Fixations: fixation}
		if target.Reached(p) {
			named.Outcome = search.TruePositive
		}
		for k, i := range open {
			s.Evidence[i] = append(s.Evidence[i], evidence[k])
			if search.Detected(evidence[k]) {
				s.Results[i] = named
			}
		}
	}
	return s, nil
}

// An Experiment is many searches of each scene of a data set.
type Experiment struct {
	Task
	Repeats  int // of each scene
	Seed     uint64
	Progress func(done, total int) // if not nil, is told of the scenes that have been searched
}

// Validate reports why the experiment cannot be run, if it cannot.
func (e Experiment) Validate() error {
	const most = 1000
	if e.Repeats < 1 || e.Repeats > most {
		return input.Errorf("%v is %d; expected 1 to %d searches of each scene", input.Field("Experiment.Repeats"), e.Repeats, most)
	}
	return e.Task.Validate()
}

// A Run is the searches of an [Experiment].
type Run struct {
	Searches [][]*Search    // by scene
	Tallies  []search.Tally // by beta
	// Scanpaths has each scene's first search as the benchmark would run it: with no detector, until the eye is on the target.
	Scanpaths []dataset.Trial
}

// Run searches every scene of a data set.
func (s *Searcher) Run(ctx context.Context, network *vision.Network, d *dataset.Dataset, e Experiment) (*Run, error) {
	if err := e.Validate(); err != nil {
		return nil, err
	}
	st, err := newStage(ctx, network, d, e.Progress)
	if err != nil {
		return nil, err
	}
	r, people := &Run{make([][]*Search, len(d.Scenes)), make([]search.Tally, len(e.Betas)), make([]dataset.Trial, len(d.Scenes))}, d.ByScene(d.Trials)
	err = st.each(ctx, indexes(d), func(i int, picture image.Image, cue Cue) error {
		o, err := s.Observe(ctx, network, picture, cue)
		if err != nil {
			return err
		}
		scene, stream := &d.Scenes[i], func(n int) *rand.Rand { return random.New(e.Seed, "searches of "+d.Scenes[i].Name, n) }
		r.Scanpaths[i] = o.Scanpath(startOf(scene, people[i], 0), scene.Target, benchmarkLimit, stream(0))
		r.Scanpaths[i].Subject, r.Scanpaths[i].Scene = "heed", i
		for n := range e.Repeats {
			one, err := o.Search(ctx, e.Task, startOf(scene, people[i], n), scene.Target, stream(n))
			if err != nil {
				return err
			}
			r.Searches[i] = append(r.Searches[i], one)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, one := range slices.Concat(r.Searches...) {
		for beta, result := range one.Results {
			r.Tallies[beta].Add(result)
		}
	}
	return r, nil
}

// startOf returns where a model's n-th search of a scene begins, given people's trials of it.
func startOf(s *dataset.Scene, people []dataset.Trial, n int) search.Point {
	switch {
	case s.Start != nil:
		return *s.Start
	case len(people) > 0:
		return people[n%len(people)].Fixations[0]
	}
	return middle(s.Size)
}

func middle(size image.Point) search.Point {
	return search.Point{X: float64(size.X) / 2, Y: float64(size.Y) / 2}
}
