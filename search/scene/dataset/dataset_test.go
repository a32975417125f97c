package dataset

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/internal/testscene"
	"github.com/heed-models/heed/search"
)

func sameSearches(a, b []Trial) bool {
	sorted := func(trials []Trial) []Trial {
		return slices.SortedFunc(slices.Values(trials), func(a, b Trial) int { return cmp.Or(a.Scene-b.Scene, strings.Compare(a.Subject, b.Subject)) })
	}
	return slices.EqualFunc(sorted(a), sorted(b), func(a, b Trial) bool {
		return a.Scene == b.Scene && a.Subject == b.Subject && a.Found == b.Found && slices.Equal(a.Fixations, b.Fixations)
	})
}

func rewrite(path, old, replacement string) {
	testassert.Must(0, os.WriteFile(path, bytes.ReplaceAll(testassert.Must(os.ReadFile(path)), []byte(old), []byte(replacement)), 0o666))
}

func TestEveryFormatGivesTheSameSearches(t *testing.T) {
	folder := tinyFolder(t, 3, 4)
	want := testassert.Must(Reader{}.Open(t.Context(), folder))
	if _, target := testscene.Picture(1); len(want.Trials) != 12 || *want.Scenes[1].Target != *boxOf(target) || *want.Scenes[1].Start != (search.Point{X: 30, Y: 90}) {
		t.Fatalf("got %+v", want)
	}
	elsewhere := filepath.Join(t.TempDir(), "lab.csv")
	testassert.Must(0, os.WriteFile(elsewhere, testassert.Must(os.ReadFile(filepath.Join(folder, "fixations.csv"))), 0o666))
	rewrite(elsewhere, "picture,cue", "photo,probe")
	rewrite(elsewhere, "fixation,x,y", "CURRENT_FIX_INDEX,CURRENT_FIX_X,gaze_y")
	for path, r := range map[string]Reader{
		filepath.Join(folder, "coco.json"): {}, filepath.Join(folder, "fixations.csv"): {},
		elsewhere: {Pictures: folder, Columns: map[string]string{"picture": "photo", "cue": "probe", "y": "gaze_y"}},
	} {
		got := testassert.Must(r.Open(t.Context(), path))
		if !sameSearches(got.Trials, want.Trials) || *got.Scenes[2].Target != *want.Scenes[2].Target || got.Warnings != nil {
			t.Errorf("%s: got %+v", path, got)
		}
	}
}

func TestATableMayShowOnePictureUnderTwoCuesAndRunPastTheTarget(t *testing.T) {
	folder := tinyFolder(t, 1, 1)
	path := filepath.Join(folder, "two.csv")
	testassert.Must(0, os.WriteFile(path, []byte(`trial,picture,target,target_x,target_y,target_width,target_height,x,y
1,room0.png,mug,100,100,40,40,10,10
1,room0.png,mug,100,100,40,40,-30,50
1,room0.png,mug,100,100,40,40,90,150
1,room0.png,mug,100,100,40,40,200,20
2,room0.png,lamp,,,,,30,170
2,room0.png,lamp,,,,,120,120
`), 0o666))
	d := testassert.Must(Reader{}.Open(t.Context(), path))
	want := []Trial{
		{Subject: "two", Scene: 1, Found: true, Fixations: []search.Point{{X: 10, Y: 10}, {X: 90, Y: 150}}},
		{Subject: "two", Scene: 0, Fixations: []search.Point{{X: 30, Y: 170}, {X: 120, Y: 120}}},
	}
	if !sameSearches(d.Trials, want) || d.Scenes[0].Target != nil || d.Scenes[1].Name != "mug/room0.png" || len(d.Warnings) != 1 {
		t.Errorf("got %+v", d)
	}
}

func TestScanpathsComeBackFromTheirFile(t *testing.T) {
	d := testassert.Must(Reader{}.Open(t.Context(), tinyFolder(t, 3, 1)))
	var data bytes.Buffer
	testassert.Must(0, d.WriteScanpaths(&data, d.Trials))
	path := filepath.Join(t.TempDir(), "paths.json")
	testassert.Must(0, os.WriteFile(path, data.Bytes(), 0o666))
	if got := testassert.Must(d.ReadScanpaths(path)); !sameSearches(got, d.Trials) {
		t.Errorf("got %v, want %v", got, d.Trials)
	}
	rewrite(path, `"image_width":250`, `"image_width":1000`)
	_, err := d.ReadScanpaths(path)
	testassert.Refusal(t, err, "target_bbox", "image_width")
}

func TestFaultyDataSetsAreRefused(t *testing.T) {
	blank := func(name string, width, height int) func(string) {
		return func(folder string) {
			testassert.Must(0, testscene.WritePNG(filepath.Join(folder, name), image.NewGray(image.Rect(0, 0, width, height))))
		}
	}
	remove := func(folder string) { testassert.Must(0, os.Remove(filepath.Join(folder, "images/room1.png"))) }
	edit := func(name, old, replacement string) func(string) {
		return func(folder string) { rewrite(filepath.Join(folder, name), old, replacement) }
	}
	for _, c := range []struct {
		open   string
		damage func(folder string)
		words  []string
	}{
		{"", remove, []string{"room1.png"}},
		{"coco.json", remove, []string{"room1.png", "Reader.Pictures"}},
		{"fixations.csv", remove, []string{"room1.png", "row"}},
		{"", blank("templates/cue0.png", 300, 40), []string{"cue0.png", "300x40", "250x180"}},
		{"", blank("images/room0.png", 9000, 100), []string{"room0.png", "9000x100"}},
		{"", blank("images/room0.png", 500, 360), []string{"500x360", "250x180"}},
		{"fixations.csv", edit("fixations.csv", ".5\n", "0.5\n"), []string{"off their picture"}},
		{"fixations.csv", edit("fixations.csv", "target_height", "tall"), []string{"target_height"}},
		{"coco.json", edit("coco.json", `"X":[`, `"X":[1,`), []string{"X has"}},
		{"human_scanpaths/0.json", func(string) {}, []string{"COCO-Search18"}},
	} {
		folder := tinyFolder(t, 2, 3)
		c.damage(folder)
		_, err := Reader{}.Open(t.Context(), filepath.Join(folder, c.open))
		testassert.Refusal(t, err, c.words...)
	}
}

func TestFixationsFromASmallerPictureAreRefused(t *testing.T) {
	d := testassert.Must(Reader{}.Open(t.Context(), tinyFolder(t, 3, 12)))
	for _, scale := range []float64{0.45, 0.004} {
		trials := slices.Clone(d.Trials)
		for i := range trials {
			trials[i].Fixations = nil
			for _, p := range d.Trials[i].Fixations {
				trials[i].Fixations = append(trials[i].Fixations, search.Point{X: scale * p.X, Y: scale * p.Y})
			}
		}
		testassert.Refusal(t, d.checkCoordinates("file", trials), "of the way across")
	}
}

func tinyFolder(t *testing.T, scenes, people int) string {
	t.Helper()
	folder := t.TempDir()
	testassert.Must(0, testscene.WriteDataset(folder, scenes, people))
	return folder
}

func boxOf(r image.Rectangle) *Box {
	return &Box{float64(r.Min.X), float64(r.Min.Y), float64(r.Dx()), float64(r.Dy())}
}

func TestATableWithoutFixationsListsDisplays(t *testing.T) {
	path := filepath.Join(tinyFolder(t, 3, 1), "displays.csv")
	testassert.Must(0, os.WriteFile(path, []byte(`picture,cue,condition,set_size,present,target_x,target_y,target_width,target_height
room0.png,cue0.png,feature,3,,100,100,40,40
room1.png,cue0.png,feature,6,yes,,,,
room2.png,cue0.png,conjunction,6,no,,,,
`), 0o666))
	d := testassert.Must(Reader{}.Open(t.Context(), path))
	var got []string
	for _, s := range d.Scenes {
		got = append(got, fmt.Sprint(s.Condition, " ", s.SetSize, s.Present, s.Target != nil))
	}
	if want := []string{"feature 3 true true", "feature 6 true false", "conjunction 6 false false"}; !slices.Equal(got, want) || d.Trials != nil {
		t.Errorf("got %q and %d trials, want %q", got, len(d.Trials), want)
	}
}

func TestAFrameTakesTheScreensPixelsToThePictures(t *testing.T) {
	size, want := image.Pt(800, 600), search.Point{X: 200, Y: 150}
	for onScreen, f := range map[search.Point]frame{
		{X: 200, Y: 150}: {},
		{X: 210, Y: 170}: {Box: Box{X: 10, Y: 20}},
		{X: 760, Y: 390}: {Box{X: 960, Y: 540}, true},
		{X: 480, Y: 270}: {Box{960, 540, 1920, 1080}, true},
	} {
		if got := f.toPicture(onScreen, size); math.Hypot(got.X-want.X, got.Y-want.Y) > 1e-6 {
			t.Errorf("%+v takes %v to %v", f, onScreen, got)
		}
	}
}
