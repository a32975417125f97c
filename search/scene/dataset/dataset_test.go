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

	"github.com/heed-models/heed/input"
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
		{"fixations.csv", edit("fixations.csv", ".5\n", "0.5\n"), []string{"picture's pixels"}},
		{"fixations.csv", edit("fixations.csv", "target_height", "tall"), []string{"target_height"}},
		{"fixations.csv", edit("fixations.csv", "target_x", "tx"), []string{"target_x=NAME"}},
		{"fixations.csv", edit("fixations.csv", "target_", "t"), []string{"target_x=NAME,target_y=NAME"}},
		{"fixations.csv", edit("fixations.csv", ",48,48,", ",,48,"), []string{"row 2", "target_width", "empty"}},
		{"fixations.csv", edit("fixations.csv", ",48,48,", ",0.19,0.27,"), []string{"0.19x0.27", "fractions"}},
		{"fixations.csv", edit("fixations.csv", "fixation,x,y", "fixation,across,down"), []string{"x=NAME,y=NAME"}},
		{"coco.json", edit("coco.json", `"X":[`, `"X":[1,`), []string{"X has"}},
		{"human_scanpaths/0.json", func(string) {}, []string{"COCO-Search18"}},
	} {
		folder := tinyFolder(t, 2, 6)
		c.damage(folder)
		_, err := Reader{}.Open(t.Context(), filepath.Join(folder, c.open))
		testassert.Refusal(t, err, c.words...)
	}
}

func tinyFolder(t *testing.T, scenes, people int) string {
	t.Helper()
	folder := t.TempDir()
	testassert.Must(0, testscene.WriteDataset(folder, scenes, people))
	return folder
}

func boxOf(r image.Rectangle) *Box {
	return &Box{X: float64(r.Min.X), Y: float64(r.Min.Y), Width: float64(r.Dx()), Height: float64(r.Dy())}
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
		{X: 210, Y: 170}: {x: 10, y: 20},
		{X: 760, Y: 390}: {x: 960, y: 540, centred: true},
		{X: 480, Y: 270}: {960, 540, 1920, 1080, true},
	} {
		if got := f.toPicture(onScreen, size); math.Hypot(got.X-want.X, got.Y-want.Y) > 1e-6 {
			t.Errorf("%+v takes %v to %v", f, onScreen, got)
		}
	}
}

func save(folder, name, text string) string {
	path := filepath.Join(folder, name)
	testassert.Must(0, os.WriteFile(path, []byte(text), 0o666))
	return path
}

func TestABoxMayBeNamedOrSaidToBeLacking(t *testing.T) {
	path := save(tinyFolder(t, 1, 1), "lab.csv", "picture,cue,a,b,c,d,x,y,duration\nroom0.png,cue0.png,100,90,40,30,9,9,500\nroom0.png,cue0.png,100,90,40,30,-50,9,100\n"+
		"room0.png,cue0.png,100,90,40,30,110,99,250\n")
	d := testassert.Must(Reader{Columns: map[string]string{"target_x": "a", "target_y": "b", "target_width": "c", "target_height": "d"}}.Open(t.Context(), path))
	if trial := d.Trials[0]; *d.Scenes[0].Target != (Box{X: 100, Y: 90, Width: 40, Height: 30}) || !trial.Found || !slices.Equal(trial.Durations, []float64{0.5, 0.25}) {
		t.Errorf("got %+v", d)
	}
	if d := testassert.Must(Reader{Columns: map[string]string{"target_x": ""}}.Open(t.Context(), path)); d.Scenes[0].Present {
		t.Errorf("got %+v", d.Scenes)
	}
}

func TestAFolderOfCOCOFilesCountsEachTrialOnce(t *testing.T) {
	pictures, folder := tinyFolder(t, 2, 1), t.TempDir()
	trial := func(subject, room, correct int, split string) string {
		return fmt.Sprintf(`{"name":"room%d.png","subject":%d,"task":"mug","condition":"present","bbox":[100,90,40,30],"X":[9,%d],"Y":[9,99],"T":[200,300],"correct":%d,"split":%q}`,
			room, subject, 110+subject, correct, split)
	}
	save(folder, "readme.txt", "About these files.")
	save(folder, "train_split1.json", "["+trial(1, 0, 1, "train")+","+trial(2, 0, 0, "train")+"]")
	save(folder, "train_split2.json", "["+trial(1, 0, 1, "train")+"]")
	save(folder, "validation_split1.json", "["+trial(1, 1, 1, "valid")+"]")
	for rule, want := range map[string][3]int{"subject=9": {2, 3, 1}, "correct=0": {2, 2, 0}, "split=valid": {1, 2, 1}, "split=train&subject=1": {2, 2, 1}} {
		match, _ := input.ParseMatch(rule)
		d := testassert.Must(Reader{Pictures: pictures, Exclude: []input.Match{match}}.Open(t.Context(), folder))
		if got := [3]int{len(d.Scenes), len(d.Trials), d.Errors()}; got != want || d.Excluded[0].Trials != 3-want[1] || !slices.Equal(d.Trials[0].Durations, []float64{0.2, 0.3}) {
			t.Errorf("without %s there are %v scenes, trials and errors, want %v; %+v", rule, got, want, d)
		}
	}
	_, err := Reader{Pictures: pictures, Exclude: []input.Match{{Column: "right"}}}.Open(t.Context(), folder)
	testassert.Refusal(t, err, `"right"`, "Reader.Exclude")
}

func TestTheFoveaOfADataSetDecidesWhatReachesATarget(t *testing.T) {
	folder := tinyFolder(t, 1, 1)
	save(folder, "dataset_info.json", `{"receptive_size": [20, 60]}`)
	b := testassert.Must(Reader{}.Open(t.Context(), folder)).Scenes[0].Target
	for p, want := range map[search.Point]bool{{X: -30, Y: -10}: true, {X: -31}: false, {Y: -11}: false} {
		if got := b.Reached(search.Point{X: b.X + p.X, Y: b.Y + p.Y}); got != want {
			t.Errorf("at %v from the corner, reached is %v", p, got)
		}
	}
}

func TestACueMayBeLoadedBeforeItsScene(t *testing.T) {
	folder := tinyFolder(t, 2, 1)
	for _, variable := range []string{"cue", "other"} {
		text := "MSG 1 DISPLAY_COORDS 0 0 449 379\n"
		for i := range 2 {
			text += fmt.Sprintf(`MSG %[1]d000 TRIALID %[2]d
MSG %[1]d010 !V IMGLOAD CENTER cue%[2]d.png 225 190
EFIX R %[1]d020 %[1]d090 70 300 200 1
EFIX R %[1]d100 %[1]d300 200 225 190 1
MSG %[1]d200 !V IMGLOAD CENTER room%[2]d.png 225 190
EFIX R %[1]d310 %[1]d510 200 110 12%[2]d 1
MSG %[1]d600 !V TRIAL_VAR %[3]s cue%[2]d.png
MSG %[1]d600 !V TRIAL_VAR present 1
MSG %[1]d610 TRIAL_RESULT 0
`, i+1, i, variable)
		}
		text = strings.ReplaceAll(text, "other cue", "other ")
		d := testassert.Must(Reader{}.Open(t.Context(), save(folder, "s01.asc", text)))
		s, trial := d.Scenes[1], d.Trials[1]
		if s.Name != "room1.png" || filepath.Base(s.Template) != "cue1.png" ||
			!slices.Equal(trial.Fixations, []search.Point{{X: 125, Y: 90}, {X: 10, Y: 21}}) || !slices.Equal(trial.Durations, []float64{0.1, 0.2}) {
			t.Errorf("with a variable %s: %+v, %+v", variable, s, trial)
		}
	}
}
