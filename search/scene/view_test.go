package scene

import (
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/internal/testenv"
	"github.com/heed-models/heed/internal/testscene"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene/dataset"
	"github.com/heed-models/heed/search/vision"
)

func viewOf(t *testing.T, r Retina, picture, template image.Image) *View {
	t.Helper()
	return testassert.Must(testassert.Must(DefaultSearcher()).View(t.Context(), r, picture, Cue{Templates: []image.Image{template}}))
}

func TestATemplateMatchesBestWhereItWasCutFrom(t *testing.T) {
	const pictures = 20 // a few random maps see poorly, and are right only on the whole
	retina, hits := Retina{Network: tinyNetwork(t)}, 0
	for seed := range pictures {
		picture, target := testscene.Picture(seed)
		if best, _ := viewOf(t, retina, picture, picture.SubImage(target)).BestMatch(); boxOf(target).Reached(best.Point) {
			hits++
		}
	}
	if hits < pictures*3/4 { // chance is a seventh
		t.Errorf("the best match is the target in %d of %d pictures", hits, pictures)
	}
}

func resNet18(t *testing.T) *vision.Network {
	t.Helper()
	return testassert.Must(vision.OpenNetwork(t.Context(), testenv.Network(t, "timm/resnet18.a1_in1k"), vision.Download{}))
}

// bars draws six upright ones, of which the first has a colour of its own. Zoom multiplies every length.
func bars(first color.RGBA, shift, zoom int) (picture *image.RGBA, target image.Rectangle) {
	picture = plain(image.Pt(420, 300).Mul(zoom), color.RGBA{A: 255})
	for i := 5; i >= 0; i-- {
		ink, corner := color.RGBA{G: 255, A: 255}, image.Pt(60+130*(i%3)+shift, 40+150*(i/3)+shift)
		if i == 0 {
			ink = first
		}
		target = image.Rectangle{corner.Mul(zoom), corner.Add(image.Pt(20, 64)).Mul(zoom)}
		draw.Draw(picture, target, image.NewUniform(ink), image.Point{}, draw.Src)
	}
	return picture, target.Inset(-6 * zoom)
}

func TestARedBarIsFoundOnlyIfItIsThereWhereverThePixelsFall(t *testing.T) {
	network, red, s := resNet18(t), color.RGBA{R: 255, A: 255}, testassert.Must(DefaultSearcher())
	if !testassert.Must(s.Suits(t.Context(), network)) {
		t.Error("the default searcher does not know its network")
	}
	var dPrimes []float64
	for _, c := range []struct{ shift, zoom int }{{0, 1}, {1, 1}, {2, 1}, {6, 1}, {0, 2}} {
		source, box := bars(red, 0, c.zoom)
		for _, first := range []color.RGBA{red, {G: 255, A: 255}} {
			picture, target := bars(first, c.shift, c.zoom)
			v := viewOf(t, Retina{network, float64(Resolution * c.zoom)}, picture, source.SubImage(box))
			if one := s.Observer(v).Search(DefaultTask(), v.Centre(), rand.New(rand.NewPCG(1, 1))); one.Present != (first == red) || one.Present && !boxOf(target).Reached(one.Place) {
				t.Errorf("%+v with %v: %+v", c, first, one)
			}
			if i := slices.IndexFunc(v.Places(), func(p Place) bool { return p.Target }); i >= 0 {
				eye := v.Places()[i].Point
				dPrimes = append(dPrimes, float64(v.Visibility(s.Sight, search.Point{X: eye.X + float64(150*c.zoom), Y: eye.Y})[i]))
			}
		}
	}
	if len(dPrimes) != 5 || floats.Max(dPrimes) > 1.1*floats.Min(dPrimes) {
		t.Errorf("the target has d′ of %v", dPrimes)
	}
}

// A white T differs little from an L, and a disc from the inside of a larger one.
func TestNeitherAPixelsShiftNorATightCropHidesTheTarget(t *testing.T) {
	retina := Retina{Network: resNet18(t)}
	shapes := func(shift int, target, other []image.Rectangle) *image.RGBA {
		picture := plain(image.Pt(260, 100), color.Black)
		for i, strokes := range [][]image.Rectangle{target, other, other} {
			for _, stroke := range strokes {
				draw.Draw(picture, stroke.Add(image.Pt(20+81*i+shift, 30+shift)), image.White, image.Point{}, draw.Src)
			}
		}
		return picture
	}
	bar := image.Rect(0, 0, 30, 4)
	for name, c := range map[string][2][]image.Rectangle{
		"T": {{bar, image.Rect(13, 0, 17, 30)}, {bar, image.Rect(6, 0, 10, 30)}}, "square": {{image.Rect(0, 0, 30, 30)}, {image.Rect(0, -10, 55, 45)}},
	} {
		cue := shapes(0, c[0], nil).SubImage(image.Rect(20, 30, 50, 60))
		for shift := range 4 {
			places := viewOf(t, retina, shapes(shift, c[0], c[1]), cue).places
			slices.SortFunc(places, func(a, b place) int { return cmp.Compare(a.at.X, b.at.X) })
			if places[0].target < 1 || places[0].match < 0.97 || places[1].target > 0.5 {
				t.Errorf("%s, shifted by %d: %+v", name, shift, places[:2])
			}
		}
	}
}

func TestABlankPictureIsAnsweredAtOnce(t *testing.T) {
	s, blank := testassert.Must(DefaultSearcher()), image.NewGray(image.Rect(0, 0, 64, 100))
	v := viewOf(t, Retina{Network: tinyNetwork(t)}, blank, image.NewGray(image.Rect(0, 0, 1, 1)))
	testassert.Near(t, "total probability", floats.Sum(slices.Concat(s.Predictor(v).Next(v.Centre())...)), 1, 1e-5)
	if one := s.Observer(v).Search(Task{search.MaxBeta, 0.5, 3}, v.Centre(), rand.New(rand.NewPCG(1, 1))); one.Present || len(one.Fixations) != 1 {
		t.Errorf("got %+v", one)
	}
}

func TestAClassThatTheNetworkLacksIsCuedByOtherPictures(t *testing.T) {
	path, retina := filepath.Join(tinyFolder(t, 3, 1), "coco.json"), Retina{Network: tinyNetwork(t)}
	rewrite(path, "mug", "fork")
	d := testassert.Must(dataset.Reader{}.Open(t.Context(), path))
	picture, cue, err := testassert.Must(newStage(t.Context(), retina, d, nil)).open(t.Context(), &d.Scenes[0])
	if err != nil || len(cue.Templates) != 2 {
		t.Errorf("got %d templates and %v, want the other two scenes' targets", len(cue.Templates), err)
	}
	_, err = testassert.Must(DefaultSearcher()).View(t.Context(), retina, picture, Cue{Class: "fork"})
	testassert.Refusal(t, err, "fork", "key")
}
