package scene

import (
	"image"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/internal/testenv"
	"github.com/heed-models/heed/internal/testscene"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene/dataset"
	"github.com/heed-models/heed/search/vision"
)

// checkSight reports whether priority peaks on the target, the evidence there, and its mean along the far edge.
func checkSight(t *testing.T, network *vision.Network, seed int) (peaks bool, on, off float64) {
	t.Helper()
	picture, target := testscene.Picture(seed)
	o := testassert.Must(testassert.Must(DefaultSearcher()).Observe(t.Context(), network, picture, Cue{Templates: []image.Image{picture.SubImage(target)}}))
	centre, v := boxOf(target).Centre(), o.gaze.view
	peaks = pixel(centre).In(v.bounds(floats.MaxIdx(slices.Concat(o.Priority()...))).Inset(-Cell / 2))
	for y := 15.0; y < testscene.Height; y += 30 {
		evidence := testassert.Must(o.Evidence(t.Context(), search.Point{X: 25, Y: y}, 0, 0.1, 0.3))
		if !slices.IsSorted(evidence) {
			t.Errorf("picture %d: evidence is %v as beta rises", seed, evidence)
		}
		off += evidence[0] * 30 / testscene.Height
	}
	return peaks, testassert.Must(o.Evidence(t.Context(), centre, 0))[0], off
}

func TestATemplateIsSeenWhereItWasCutFrom(t *testing.T) {
	const pictures = 20 // a few random maps see poorly, and are right only on the whole
	network, advantage, hits := tinyNetwork(t), estimate.Sample{}, 0
	for seed := range pictures {
		peaks, on, off := checkSight(t, network, seed)
		advantage.Add(on - off)
		if peaks {
			hits++
		}
	}
	if hits < pictures*3/4 { // chance is a twelfth
		t.Errorf("priority peaks on the target in %d of %d pictures", hits, pictures)
	}
	if e := advantage.Estimate(); !(e.Low > 0) {
		t.Errorf("the target has %+v more evidence than other places", e)
	}
}

func TestTheDefaultSearcherIsForResNet18(t *testing.T) {
	network := testassert.Must(vision.OpenNetwork(t.Context(), testenv.Network(t, "timm/resnet18.a1_in1k"), vision.Download{}))
	if !testassert.Must(testassert.Must(DefaultSearcher()).Suits(t.Context(), network)) {
		t.Error("it does not know its network")
	}
	if peaks, on, off := checkSight(t, network, 0); !peaks || !search.Detected(on) || search.Detected(off) {
		t.Errorf("priority peaks on the target: %v; evidence is %g there and %g elsewhere", peaks, on, off)
	}
}

func TestTuningIsEquationThree(t *testing.T) {
	// Nine images of the scene and one of the target: the mean is 3 and the variance 9.6.
	var scene []response
	for _, r := range []float32{1, 2, 3, 1, 2, 3, 1, 2, 3} {
		scene = append(scene, response{1: {r, 7}})
	}
	c := contrasts(scene, []response{{1: {12, 7}}}, 1)
	testassert.Near(t, "squared tuning", c[0].tuning()*c[0].tuning(), 81/9.6, 1e-9)
	testassert.Near(t, "tuning of a constant map", c[1].tuning(), 0, 0)
	testassert.Near(t, "evidence at the target's mean", nearerMean([]float32{12, 7}, c), 0.5, 1e-9)
	testassert.Near(t, "evidence half way", nearerMean([]float32{7, 0}, c), 0, 1e-9)
}

func TestGainRaisesTheEvidenceForAClass(t *testing.T) {
	picture, _ := testscene.Picture(0)
	s, network := testassert.Must(DefaultSearcher()), tinyNetwork(t)
	o := testassert.Must(s.Observe(t.Context(), network, picture, Cue{Class: "key"}))
	if e := testassert.Must(o.Evidence(t.Context(), o.Centre(), 0, 0.5, 20)); !slices.IsSorted(e) || !search.Detected(e[2]) {
		t.Errorf("evidence is %v", e)
	}
	_, err := s.Observe(t.Context(), network, picture, Cue{Class: "fork"})
	testassert.Refusal(t, err, "fork", "key")
}

func TestABlankPictureGivesAProperMap(t *testing.T) {
	blank := image.NewGray(image.Rect(0, 0, 64, 100))
	o := testassert.Must(testassert.Must(DefaultSearcher()).Observe(t.Context(), tinyNetwork(t), blank, Cue{Templates: []image.Image{image.NewGray(image.Rect(0, 0, 1, 1))}}))
	total := 0.0
	for _, p := range slices.Concat(o.Next(o.Centre())...) {
		total += p
	}
	testassert.Near(t, "total probability", total, 1, 1e-5)
	s := testassert.Must(o.Search(t.Context(), Task{[]float64{0, search.MaxBeta}, 3}, o.Centre(), nil, rand.New(rand.NewPCG(1, 1))))
	if s.Results[0].Outcome != search.TrueNegative {
		t.Errorf("got %+v", s)
	}
}

func TestASearchEndsAtItsFirstDetectionWhateverElseIsRun(t *testing.T) {
	d := testassert.Must(dataset.Reader{}.Open(t.Context(), tinyFolder(t, 3, 1)))
	s, network := testassert.Must(DefaultSearcher()), tinyNetwork(t)
	run := func(betas ...float64) *Run {
		return testassert.Must(s.Run(t.Context(), network, d, Experiment{Task: Task{betas, 6}, Repeats: 4, Seed: 1}))
	}
	both, alone := run(0, 0.3), run(0.3)
	for i, searches := range both.Searches {
		for n, one := range searches {
			if other := alone.Searches[i][n]; !reflect.DeepEqual(one.Evidence[1], other.Evidence[0]) || one.Results[1] != other.Results[0] {
				t.Errorf("%+v and %+v differ", one, other)
			}
			r, first := one.Results[0], slices.IndexFunc(one.Evidence[0], search.Detected)
			want := search.Result{Answer: search.Absent, Outcome: search.FalseNegative, Fixations: 6}
			if first >= 0 {
				want = search.Result{Answer: first + 1, Outcome: search.FalsePositive, Fixations: first + 1}
				if d.Scenes[i].Target.Reached(one.Path[first+1]) {
					want.Outcome = search.TruePositive
				}
			}
			if r != want {
				t.Errorf("got %+v, want %+v", r, want)
			}
		}
	}
	if slow, quick := both.Tallies[0].Fixations().Mean, both.Tallies[1].Fixations().Mean; !(quick < slow) {
		t.Errorf("searches take %g fixations with gain and %g without", quick, slow)
	}
}

func TestAClassThatTheNetworkLacksIsCuedByOtherPictures(t *testing.T) {
	path := filepath.Join(tinyFolder(t, 3, 1), "coco.json")
	rewrite(path, "mug", "fork")
	d := testassert.Must(dataset.Reader{}.Open(t.Context(), path))
	_, cue, err := testassert.Must(newStage(t.Context(), tinyNetwork(t), d, nil)).open(t.Context(), &d.Scenes[0])
	if err != nil || len(cue.Templates) != 2 {
		t.Errorf("got %d templates and %v, want the other two scenes' targets", len(cue.Templates), err)
	}
}
