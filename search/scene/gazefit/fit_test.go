package gazefit

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/internal/testnetwork"
	"github.com/heed-models/heed/internal/testscene"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene"
	"github.com/heed-models/heed/search/scene/benchmark"
	"github.com/heed-models/heed/search/scene/dataset"
	"github.com/heed-models/heed/search/vision"
)

func tinyWorld(t *testing.T, scenes, people int) (scene.Retina, *dataset.Dataset) {
	t.Helper()
	network, folder := t.TempDir(), t.TempDir()
	testassert.Must(0, testnetwork.WriteResNet(network))
	testassert.Must(0, testscene.WriteDataset(folder, scenes, people))
	return scene.Retina{Network: testassert.Must(vision.OpenNetwork(t.Context(), network, vision.Download{}))}, testassert.Must(dataset.Reader{}.Open(t.Context(), folder))
}

// unsearched has trials of nine fixations that are yet to be simulated. Each person sees each scene so many times.
func unsearched(t *testing.T, scenes, people, repeats int) observations {
	t.Helper()
	retina, d := tinyWorld(t, scenes, 1)
	s := testassert.Must(scene.DefaultSearcher())
	d.Trials = nil
	for i := range people * scenes * repeats {
		person := i / (scenes * repeats)
		d.Scenes[i/repeats%scenes].Target = nil
		d.Trials = append(d.Trials, dataset.Trial{Subject: fmt.Sprint(person), Scene: i / repeats % scenes, Condition: []string{"easy", "hard"}[i%2], Limit: 9,
			Columns: map[string]string{"group": []string{"control", "patient"}[person%2]}, Fixations: []search.Point{{X: 100, Y: 100}}})
	}
	data := observations{Dataset: d, searcher: s, views: testassert.Must(s.Views(t.Context(), retina, d, nil))}
	for i := range scenes {
		data.groups = append(data.groups, i)
	}
	return data
}

func weighted(byName map[string]float64) (weights []float64) {
	for _, t := range terms {
		weights = append(weights, byName[t.Name])
	}
	return weights
}

func TestWeightsComeBackFromSimulatedSearches(t *testing.T) {
	truth := map[string]float64{"likeliest": 2, "return_to_visited": -1.5, "momentum": 0.7, "rightward": 0}
	f := family{name: "heed", constraints: fit.Constraints{Fixed: map[string]float64{}}, start: weighted(nil)}
	for _, term := range terms {
		if _, free := truth[term.Name]; !free {
			f.constraints.Fixed[term.Name] = 0
		}
	}
	simulated := testassert.Must(f.Simulator(unsearched(t, 12, 1, 20), fit.Values{weighted(truth)}))(rand.New(rand.NewPCG(6, 6)))
	result := testassert.Must(fit.Fit(t.Context(), testassert.Must(f.Bind(simulated)), fit.Settings{Intervals: true}))
	for name, want := range truth {
		e, _ := result.Estimate(name, "")
		testassert.Near(t, name, e.Value, want, min(0.75*(e.High-e.Low), 0.5)) // about three standard errors
	}
}

func fitTiny(t *testing.T, retina scene.Retina, d *dataset.Dataset, rivals bool, without ...string) *Fitted {
	t.Helper()
	settings := Settings{Settings: fit.Settings{Folds: 2}, Rivals: rivals, Constraints: fit.Constraints{Fixed: map[string]float64{}}}
	for _, set := range without {
		settings.Constraints.Fixed[set] = 0
	}
	return testassert.Must(Fit(t.Context(), testassert.Must(scene.DefaultSearcher()), retina, d, settings))
}

func TestPeopleDrawnToTheTargetAreBetterPredictedBySeeingIt(t *testing.T) {
	retina, d := tinyWorld(t, 20, 15)
	f := fitTiny(t, retina, d, true, scene.Salience)
	if gain := f.Scores.Searcher.Gain(f.Scores.Blind, benchmark.LL); !f.HeldOut || !(gain.Low > 0) {
		t.Errorf("the gain over the blind model is %+v", gain)
	}
	if models := f.Cohort[0].Models; len(models) != 2 {
		t.Errorf("without salience there are %d models, though only the blind one differs from heed's", len(models))
	}
}

// With one saccade to a path, a scene's ll is its held-out log-likelihood in other units.
func TestEachSceneIsScoredByTheFoldThatLeftItOut(t *testing.T) {
	const people = 10
	retina, d := tinyWorld(t, 3, people)
	for i := range d.Trials {
		d.Trials[i].Fixations = d.Trials[i].Fixations[:2]
	}
	f := fitTiny(t, retina, d, false, scene.Salience, scene.Target)
	for i, heldOut := range f.Cohort[0].Models[0].HeldOut {
		want := heldOut/people/math.Ln2 + math.Log2(float64(scene.NewGrid(d.Scenes[i].Size).Cells()))
		testassert.Near(t, "ll", f.Scores.Searcher.Scenes[i].LL, want, 1e-9)
	}
}

func TestAFitIsTheSameOnAnyNumberOfThreads(t *testing.T) {
	retina, d := tinyWorld(t, 2, 6)
	var results [2]bytes.Buffer
	for i, threads := range []int{1, 3} {
		before := runtime.GOMAXPROCS(threads)
		f := fitTiny(t, retina, d, false, scene.Habits, scene.Target)
		runtime.GOMAXPROCS(before)
		testassert.Must(0, f.Searcher.Write(&results[i]))
		fmt.Fprint(&results[i], *f.Scores.Searcher, f.Searcher.Seen(d) == 2)
	}
	if results[0].String() != results[1].String() || !bytes.HasSuffix(results[0].Bytes(), []byte("true")) {
		t.Error("the results differ, or the searcher does not know its pictures")
	}
}

func pooled(t *testing.T, data observations, group []float64, replicate bool, formulas ...string) []effects.Result {
	t.Helper()
	var s Settings
	for _, text := range formulas {
		s.Effects.Formulas = append(s.Effects.Formulas, testassert.Must(effects.Parse(text)))
	}
	evidence := testassert.Must(s.evidence(t.Context(), data, group))
	if replicate {
		testassert.Must(0, s.replicate(t.Context(), data, group, evidence))
	}
	return testassert.Must(effects.Pool(evidence))
}

func TestEffectsOnASetAndOnAWeightComeBack(t *testing.T) {
	weights := func(target, momentum float64) []float64 {
		return weighted(map[string]float64{"likeliest": 3 * target, "resemblance": target / 2, "momentum": momentum, "return_to_visited": -1, "horizontal": 0.5})
	}
	data := unsearched(t, 6, 8, 6).repeat(func(t dataset.Trial) []float64 {
		return weights(map[string]float64{"easy": 1.4, "hard": 0.6}[t.Condition], map[string]float64{"patient": 1}[t.Columns["group"]])
	}, rand.New(rand.NewPCG(8, 8)))
	results := pooled(t, data, weights(1, 0.5), false, "target ~ condition", "momentum ~ group")
	if len(results) != 2 {
		t.Fatalf("%d results", len(results))
	}
	for _, r := range results {
		e := r.Effects[0]
		testassert.Near(t, e.Term, e.Estimate, map[string]float64{"condition[hard]": -0.8, "group[patient]": 1}[e.Term], min(3*e.StandardError, 0.3))
	}
	testassert.Refusal(t, Settings{Effects: fit.Effects{Formulas: []effects.Formula{{Name: "speed"}}}}.Validate(), "speed", "target")
}

// Each condition has its own pictures, and one picture guides the eye far more than the rest.
func TestOneOddPictureIsNoEffectOfItsCondition(t *testing.T) {
	data := unsearched(t, 6, 8, 4)
	for i, trial := range data.Trials {
		data.Trials[i].Condition = fmt.Sprint("c", trial.Scene%2)
	}
	guidance := func(factor float64) []float64 { return weighted(map[string]float64{"likeliest": 1.5 * factor}) }
	data = data.repeat(func(t dataset.Trial) []float64 {
		return guidance(slices.Concat([]float64{3}, slices.Repeat([]float64{1}, 5))[t.Scene])
	}, rand.New(rand.NewPCG(9, 9)))
	naive, allowing := pooled(t, data, guidance(1), false, "target ~ condition")[0].Effects[0], pooled(t, data, guidance(1), true, "target ~ condition")[0].Effects[0]
	if !naive.Clear() || allowing.Clear() || naive.Estimate != allowing.Estimate {
		t.Errorf("over subjects alone the effect is %+v, and over pictures too %+v", naive, allowing)
	}
}
