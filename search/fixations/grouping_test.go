package fixations_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/internal/testscene"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/fixations"
)

func read(t *testing.T, path, text string, columns map[string]string) (*fixations.Data[string], error) {
	testassert.Must(0, os.WriteFile(path, []byte(text), 0o600))
	return fixations.Read(t.Context(), fixations.Reader{Columns: columns}, func(row fixations.Row) (string, error) { return row.Label("display"), nil }, path)
}

func anywhere(rng *rand.Rand) search.Point {
	return search.Point{X: 1000 * rng.Float64(), Y: 800 * rng.Float64()}
}

// rows writes 60 searches as a poor tracker gives them. Each fixation has some rows, which begin with its trial and its number.
func rows(rng *rand.Rand, header string, each int, trial func(int) int) string {
	text, track := new(strings.Builder), testscene.Tracker(rng)
	fmt.Fprintln(text, header)
	for i := range 60 {
		for n := range 3 + rng.IntN(4) {
			p := anywhere(rng)
			for range each {
				x, y := track(p.X+4*rng.NormFloat64(), p.Y+4*rng.NormFloat64())
				fmt.Fprintf(text, "%d,%d,a,%g,%g\n", trial(i), n, x, y)
			}
		}
	}
	return text.String()
}

func TestGuardsOfRowsSurviveOddRowsAndRounding(t *testing.T) {
	const numbered, unnumbered = "trial,fixation,display,x,y", "trial,id,display,x,y"
	path, own := filepath.Join(t.TempDir(), "ann.csv"), func(i int) int { return i }
	for seed := range 10 {
		rng := random.New(1, "rows", seed)
		for _, c := range []struct{ text, cause string }{
			{rows(rng, unnumbered, 2, own), "samples or two eyes"},
			{rows(rng, unnumbered, 8, own), "samples or two eyes"},
			{testscene.Shuffled(rows(rng, unnumbered, 1, own), rng), "out of order"},
		} {
			_, err := read(t, path, c.text, nil)
			testassert.Refusal(t, err, c.cause, "fixation=NAME")
			testassert.Near(t, "trials once fixations are numbered", float64(len(testassert.Must(read(t, path, c.text, map[string]string{"fixation": "id"})).Trials)), 60, 0)
		}
		_, err := read(t, path, testscene.Shuffled(rows(rng, numbered, 1, func(i int) int { return i % 30 }), rng), nil)
		testassert.Refusal(t, err, "at another place", "block=NAME")
	}
}

// A session writes an EyeLink recording, on a clock that may be coarse. One trial in twenty has its picture loaded at any time.
type session struct {
	before, during int  // the most saccades before the display, and during it
	anyStart       bool // the eye does not wait at the centre
	load, clear    int  // the number of fixations from the onset to each message
}

func (s session) write(rng *rand.Rand) string {
	text, track, clock, tick := new(strings.Builder), testscene.Tracker(rng), 1000, []int{1, 20}[rng.IntN(2)]
	message := func(m string) { fmt.Fprintf(text, "MSG %d %s\n", clock/tick*tick, m) }
	fixate := func(p search.Point, halfway func()) {
		x, y := track(p.X+8*rng.NormFloat64(), p.Y+8*rng.NormFloat64())
		fmt.Fprintf(text, "EFIX R %d %d 200 %g %g 1\n", (clock+23)/tick*tick, (clock+223)/tick*tick, x, y)
		clock += 111
		halfway()
		clock += 140
	}
	for i := range 50 {
		message("TRIALID")
		for range rng.IntN(s.before + 1) {
			fixate(anywhere(rng), func() {})
		}
		p, saccades := search.Point{X: 500, Y: 400}, 1+rng.IntN(s.during)
		load := min(s.load, saccades)
		if s.anyStart {
			p = anywhere(rng)
		}
		if rng.Float64() < 0.05 {
			load = rng.IntN(saccades + 1)
		}
		for n := range saccades + 1 {
			fixate(p, func() {
				if n == 0 {
					message("SEARCH_ON")
				}
				if n == load {
					message(fmt.Sprintf("!V IMGLOAD FILL %d.png", i))
				}
				clock += 80
				if n == min(s.clear, saccades) {
					message("!V CLEAR 0 0 0")
				}
			})
			p = anywhere(rng)
		}
		message("TRIAL_RESULT 0")
	}
	return text.String()
}

func TestASearchOutsideTheDrawnPeriodIsRefusedAndTheRemedyReadsIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ann.asc")
	for seed := range 10 {
		rng := random.New(1, "periods", seed)
		for cause, s := range map[string]session{"before": {during: 4, load: math.MaxInt, clear: math.MaxInt}, "only after": {during: 4}} {
			text := s.write(rng)
			_, err := read(t, path, text, nil)
			testassert.Refusal(t, err, cause+" the display", "onset=MESSAGE", "SEARCH_ON")
			count := 0
			for _, trial := range testassert.Must(read(t, path, text, map[string]string{"onset": "SEARCH_ON", "offset": "TRIAL_RESULT"})).Trials {
				count += len(trial.Fixations)
			}
			testassert.Near(t, "fixations", float64(count), float64(strings.Count(text, "EFIX")), 0)
		}
	}
}

func TestHonestRecordingsAndSamplesAreNeverRefused(t *testing.T) {
	folder := t.TempDir()
	for seed := range 200 {
		rng := random.New(1, "honest", seed)
		s := session{before: rng.IntN(3), during: 1 + rng.IntN(6), clear: math.MaxInt}
		s.anyStart = s.during > 2 && rng.IntN(2) == 0
		name, text := "ann.asc", s.write(rng)
		if seed%4 == 0 {
			name, text = "ann.csv", rows(rng, "trial,fixation,display,x,y", 1+rng.IntN(4), func(i int) int { return i })
		}
		if _, err := read(t, filepath.Join(folder, name), text, nil); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
}

func TestScreensThatNothingTellsApartAreWarnedOf(t *testing.T) {
	const text = "MSG 1 TRIALID\nMSG 10 -8 DISPLAY_CUE\nEFIX R 20 90 70 1 1 1\nMSG 100 -8 DISPLAY_SEARCH\nEFIX R 95 190 95 5 5 1\nMSG 200 !V TRIAL_VAR array a\n"
	path := filepath.Join(t.TempDir(), "ann.asc")
	if data := testassert.Must(read(t, path, text, nil)); len(data.Trials[0].Fixations) != 2 || !strings.Contains(fmt.Sprint(data.Warnings), "onset=MESSAGE") {
		t.Errorf("unmarked: %+v", data)
	}
	if data := testassert.Must(read(t, path, text, map[string]string{"onset": "DISPLAY_SEARCH"})); len(data.Trials[0].Fixations) != 1 || data.Warnings != nil {
		t.Errorf("marked: %+v", data)
	}
}
