package scene

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene/dataset"
)

func TestWeightsComeBackFromSimulatedSearches(t *testing.T) {
	rng, truth := rand.New(rand.NewPCG(6, 6)), map[string]float64{"match": 2, "return_to_visited": -1.5, "momentum": 0.7, "rightward": 0}
	data := observations{Dataset: &dataset.Dataset{}}
	for i := range 12 {
		data.views, data.groups = append(data.views, randomView(rng)), append(data.groups, i)
		data.Scenes = append(data.Scenes, dataset.Scene{Size: data.views[i].size})
		data.Trials = append(data.Trials, slices.Repeat([]dataset.Trial{{Scene: i, Limit: 9, Fixations: []search.Point{{X: 100, Y: 100}}}}, 20)...)
	}
	f := family{name: "heed", constraints: fit.Constraints{Fixed: map[string]float64{}}}
	for _, term := range terms {
		if _, free := truth[term.name]; !free {
			f.constraints.Fixed[term.name] = 0
		}
	}
	simulated := testassert.Must(f.Simulator(data, fit.Values{weighted(truth)}))(rng)
	result := testassert.Must(fit.Fit(t.Context(), testassert.Must(f.Bind(simulated)), fit.Settings{Intervals: true}))
	for name, want := range truth {
		e, _ := result.Estimate(name, "")
		testassert.Near(t, name, e.Value, want, min(0.75*(e.High-e.Low), 0.5)) // about three standard errors
	}
}

func fitTiny(t *testing.T, d *dataset.Dataset, rivals bool, without ...string) *Fitted {
	t.Helper()
	settings := Settings{Settings: fit.Settings{Folds: 2}, Rivals: rivals, Constraints: fit.Constraints{Fixed: map[string]float64{}}}
	for _, set := range without {
		settings.Constraints.Fixed[set] = 0
	}
	return testassert.Must(Fit(t.Context(), tinyNetwork(t), d, settings))
}

func TestPeopleDrawnToTheTargetAreBetterPredictedBySeeingIt(t *testing.T) {
	d := testassert.Must(dataset.Reader{}.Open(t.Context(), tinyFolder(t, 20, 15)))
	f := fitTiny(t, d, true, setSalience)
	if gain := f.Scores.Searcher.Gain(f.Scores.Blind, LL); !f.HeldOut || !(gain.Low > 0) {
		t.Errorf("the gain over the blind model is %+v", gain)
	}
}

// With one saccade to a path, a scene's ll is its held-out log-likelihood in other units.
func TestEachSceneIsScoredByTheFoldThatLeftItOut(t *testing.T) {
	const people = 10
	d := testassert.Must(dataset.Reader{}.Open(t.Context(), tinyFolder(t, 3, people)))
	for i := range d.Trials {
		d.Trials[i].Fixations = d.Trials[i].Fixations[:2]
	}
	f := fitTiny(t, d, false, setSalience, setTarget)
	for i, heldOut := range f.Cohort[0].Models[0].HeldOut {
		want := heldOut/people/math.Ln2 + math.Log2(float64(newGrid(d.Scenes[i].Size).cells()))
		testassert.Near(t, "ll", f.Scores.Searcher.Scenes[i].LL, want, 1e-9)
	}
}

func TestASavedSearcherIsTheSameOnAnyNumberOfThreads(t *testing.T) {
	d := testassert.Must(dataset.Reader{}.Open(t.Context(), tinyFolder(t, 2, 6)))
	var saved [2]bytes.Buffer
	var scores [2]string
	for i, threads := range []int{1, 3} {
		before := runtime.GOMAXPROCS(threads)
		f := fitTiny(t, d, false, setHabits, setTarget)
		runtime.GOMAXPROCS(before)
		testassert.Must(0, f.Searcher.Write(&saved[i]))
		scores[i] = fmt.Sprint(*f.Scores.Searcher)
	}
	if saved[0].String() != saved[1].String() || scores[0] != scores[1] {
		t.Error("the results differ")
	}

	path := filepath.Join(t.TempDir(), "searcher.json")
	testassert.Must(0, os.WriteFile(path, saved[0].Bytes(), 0o666))
	s := testassert.Must(ReadSearcher(path))
	var again bytes.Buffer
	testassert.Must(0, s.Write(&again))
	if again.String() != saved[0].String() || s.Seen(d) != 2 {
		t.Error("the searcher that was read differs")
	}
	if !testassert.Must(s.Suits(t.Context(), tinyNetwork(t))) || testassert.Must(s.Suits(t.Context(), tinyNetwork(t, "0.3"))) {
		t.Error("the searcher does not tell its network from another")
	}
	for _, c := range [][3]string{{`"momentum":`, `"inertia":`, "momentum"}, {`"version":1`, `"version":2`, "version 2"}, {"heed scene", "other", "not a searcher"}} {
		rewrite(path, c[0], c[1])
		_, err := ReadSearcher(path)
		testassert.Refusal(t, err, c[2])
	}
}
