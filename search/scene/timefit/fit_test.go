package timefit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/internal/calibration"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/internal/testenv"
	"github.com/heed-models/heed/internal/testscene"
	"github.com/heed-models/heed/search/scene"
	"github.com/heed-models/heed/search/scene/dataset"
	"github.com/heed-models/heed/search/scene/setsize"
	"github.com/heed-models/heed/search/vision"
)

// A world has small displays of a T among Ls, two of each kind.
type world struct {
	displays *dataset.Dataset
	searcher *scene.Searcher
	retina   scene.Retina
}

func newWorld(t *testing.T) world {
	t.Helper()
	folder := t.TempDir()
	testassert.Must(0, testscene.WriteDisplays(folder))
	network := testassert.Must(vision.OpenNetwork(t.Context(), testenv.Network(t, "timm/resnet18.a1_in1k"), vision.Download{}))
	return world{testassert.Must(dataset.Reader{}.Open(t.Context(), filepath.Join(folder, "displays.csv"))), testassert.Must(scene.DefaultSearcher()), scene.Retina{Network: network}}
}

// design has so many trials of each kind, in turn.
func (w world) design(each int) (trials []Trial) {
	for i := range 4 * each {
		trials = append(trials, Trial{Stimulus: Stimulus{setsize.Cell{Condition: "letters", SetSize: 4 + 4*(i/2%2), Present: i%2 == 0}, AnyScene}, Time: 1})
	}
	return trials
}

func (w world) family(t *testing.T, each int) family {
	t.Helper()
	all := samples{}
	if warnings := testassert.Must(all.fill(t.Context(), w.searcher, w.retina, newCatalogue(w.displays, nil), []Subject{{Data: w.design(each)}}, Settings{})); warnings != nil {
		t.Error(warnings)
	}
	return all.family(w.searcher, fit.Constraints{})
}

func (world) truth(sensitivity float64) fit.Values {
	return fit.Values{{0.25, 0.03, 0.2, 0.35, 0.25, 0.02, sensitivity, 400, 120, 0.01}}
}

func TestIntervalsHoldTheValuesOfSimulatedSubjects(t *testing.T) {
	const trials = 200
	w := newWorld(t)
	heed, truth := w.family(t, trials), map[string]float64{}
	for i, p := range heed.parameters() {
		truth[p.Name] = p.Scale.Forward(w.truth(0.5)[0][i])
	}
	subject := testassert.Must(heed.Simulator(w.design(trials), w.truth(0.5)))
	calibration.Run(t, 40, truth, func(rng *rand.Rand) (map[string]estimate.Estimate, error) {
		r, err := fit.Fit(t.Context(), testassert.Must(heed.Bind(subject(rng))), fit.Settings{Starts: 2, Intervals: true, Seed: rng.Uint64()})
		intervals := map[string]estimate.Estimate{}
		for i, e := range r.Estimates {
			end := func(value, bound float64) float64 { // an open one is at its bound
				return e.Scale.Forward(map[bool]float64{false: value, true: bound}[math.IsNaN(value)])
			}
			bounds := heed.parameters()[i].Bounds
			intervals[e.Name] = estimate.Estimate{Mean: e.Scale.Forward(e.Value), Low: end(e.Low, bounds.Low), High: end(e.High, bounds.High)}
		}
		return intervals, err
	})
}

func TestADrugThatDullsSightIsFoundAndTheRivalsTrail(t *testing.T) {
	w, rng := newWorld(t), rand.New(rand.NewPCG(3, 3))
	heed, subjects := w.family(t, 1), make([]Subject, 4)
	for s := range subjects {
		subjects[s].Name = fmt.Sprint(s)
		for _, drug := range []string{"a", "b"} {
			trials := testassert.Must(heed.Simulator(w.design(60), w.truth(map[string]float64{"a": 0.8, "b": 0.4}[drug])))(rng)
			for i := range trials {
				trials[i].Columns = map[string]string{"drug": drug}
			}
			subjects[s].Data = slices.Concat(subjects[s].Data, trials)
		}
	}
	settings := Settings{Settings: fit.Settings{Starts: 1, Folds: 3}, Rivals: true, Effects: fit.Effects{Formulas: []effects.Formula{testassert.Must(effects.Parse("sensitivity ~ drug"))}}}
	f := testassert.Must(Fit(t.Context(), w.searcher, w.retina, w.displays, subjects, settings))
	results := testassert.Must(effects.Pool(f.Cohort.Evidence()))
	e := results[slices.IndexFunc(results, func(r effects.Result) bool { return r.Asked })].Effects[0]
	testassert.Near(t, "the effect on log sensitivity", e.Estimate, -0.693, min(4*e.StandardError, 0.15))
	if standings := f.Cohort.Standings(); len(standings) != 3 || standings[1].Lead.Mean <= 0 || standings[2].Lead.Mean <= 0 {
		t.Errorf("the standings are %+v", standings)
	}
	if a := f.Adequacy(); len(a.Outside) > len(a.Checks)/6 || f.PercentileError() > 0.08 {
		t.Errorf("%d of %d checks are outside their bands, and percentiles are off by %g", len(a.Outside), len(a.Checks), f.PercentileError())
	}
}
