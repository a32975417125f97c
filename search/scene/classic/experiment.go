package classic

import (
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene"
	"github.com/heed-models/heed/search/scene/dataset"
	"github.com/heed-models/heed/search/scene/setsize"
)

// Searches is the number of times that each display is searched.
const Searches = 100

var setSizes = [...]int{3, 6, 12, 18}

// An Experiment is some displays of each task. A task's displays and results do not depend on the other tasks.
type Experiment struct {
	Tasks []Task
	// Count is the number of displays at each set size, half of which lack the target. Flankers vary less, so there are at most
	// four at each eccentricity and spacing, half with the target on each side.
	Count    int
	Beta     float64 // the strength of attention in the searches
	Seed     uint64
	Progress func(done, total int) // if not nil, is told of the displays that have been seen
}

// Validate reports why the experiment cannot be run, if it cannot.
func (e Experiment) Validate() error {
	const most = 1000
	if e.Count < 2 || e.Count > most || e.Count%2 != 0 {
		return input.Errorf("%v is %d; expected an even number from 2 to %d", input.Field("Experiment.Count"), e.Count, most)
	}
	for i, t := range e.Tasks {
		if !slices.Contains(Tasks(), t) || slices.Contains(e.Tasks[:i], t) {
			return input.Errorf("%v has %q; choose from %v, each once", input.Field("Experiment.Tasks"), t, Tasks())
		}
	}
	return search.ValidateBetas(e.Beta)
}

// Displays returns a task's displays, with those of one set size, or of one eccentricity and spacing, together.
func (e Experiment) Displays(t Task) (displays []Display) {
	if t == Flankers {
		return e.flankerDisplays()
	}
	for _, size := range setSizes {
		for n := range e.Count {
			name, present := fmt.Sprintf("items%d-%d", size, n+1), n < e.Count/2
			displays = append(displays, Display{Task: t, Name: name, Present: present, items: t.scatter(size, present, random.New(e.Seed, string(t)+name, 0))})
		}
	}
	return displays
}

// FlankerCount returns the number of displays at each eccentricity and spacing.
func (e Experiment) FlankerCount() int { return min(e.Count, 4) }

// flankerDisplays shifts each pair of displays a little, so that no result rests on how the network's strides happen to fall.
// The shifts are the same at every spacing.
func (e Experiment) flankerDisplays() (displays []Display) {
	const jitter = 4
	for _, eccentricity := range []int{128, 192, 256} {
		for _, eighths := range []int{2, 3, 4, 5, 6, 7, 0} {
			spacing := eccentricity * eighths / 8
			for n := range e.FlankerCount() {
				rng := random.New(e.Seed, "flankers", n/2)
				offset := image.Pt(eccentricity+rng.IntN(2*jitter+1)-jitter, rng.IntN(2*jitter+1)-jitter)
				if n%2 == 1 {
					offset.X = -offset.X
				}
				name := fmt.Sprintf("eccentricity%d-spacing%d-%d", eccentricity, spacing, n+1)
				displays = append(displays, Display{Flankers, name, true, eccentricity, spacing, flanked(offset, spacing)})
			}
		}
	}
	return displays
}

// A Result is what a searcher did.
type Result struct {
	Means    []setsize.Mean
	Crowding []Crowding
	Critical []Critical
}

// Run shows the searcher every display.
func (e Experiment) Run(ctx context.Context, searcher *scene.Searcher, retina scene.Retina) (r Result, err error) {
	if err := e.Validate(); err != nil {
		return r, err
	}
	var searched, flanked []Display
	var scenes []dataset.Scene
	for _, t := range e.Tasks {
		for _, d := range e.Displays(t) {
			if t == Flankers {
				flanked = append(flanked, d)
			} else {
				searched, scenes = append(searched, d), append(scenes, d.Scene())
			}
		}
	}
	searches := scene.Experiment{Task: scene.DefaultTask(), Betas: []float64{e.Beta}, Repeats: Searches, Seed: e.Seed}
	displays, run, dPrimes := slices.Concat(searched, flanked), scene.NewRun(scenes, searches.Betas), make([]float64, len(flanked))
	err = parallel.Batches(ctx, len(displays), scene.AtOnce, e.Progress, func(i int) error {
		d := displays[i]
		v, err := searcher.View(ctx, retina, d.Picture(), scene.Cue{Templates: []image.Image{d.Template()}})
		switch {
		case err != nil:
		case d.Task == Flankers:
			dPrimes[i-len(searched)] = d.dPrime(searcher.Sight, v)
		default:
			run.Search(ctx, i, searcher.Observer(v), nil, searches)
		}
		return err
	})
	if err != nil {
		return r, err
	}
	r = Result{run.Means(0), []Crowding{}, []Critical{}}
	for first := 0; first < len(flanked); first += e.FlankerCount() {
		r.Crowding = append(r.Crowding, newCrowding(flanked[first], dPrimes[first:][:e.FlankerCount()]))
	}
	for _, curve := range Curves(r.Crowding) {
		r.Critical = append(r.Critical, curve.critical())
	}
	return r, nil
}
