package dataset

import (
	"flag"
	"fmt"
	"image"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/internal/testscene"
	"github.com/heed-models/heed/search"
)

// A study is some people's searches of pictures of 800 x 600.
type study struct {
	scenes, people int
	guidance, lure float64 // the chance that a fixation is on the target, or else on the one place that draws everyone
	absent         float64 // the share of scenes
	move           func(x, y float64) (float64, float64)
	box            func(Box) Box
}

func blankPictures(t *testing.T) string {
	folder := t.TempDir()
	testassert.Must(0, testscene.WritePNG(filepath.Join(folder, "blank.png"), image.NewGray(image.Rect(0, 0, 800, 600))))
	return folder
}

// open writes the study as a poor tracker gives it, in any order, and reads it.
func (s study) open(t *testing.T, folder string, rng *rand.Rand) (*Dataset, error) {
	var text strings.Builder
	text.WriteString("subject,trial,picture,target,target_x,target_y,target_width,target_height,fixation,x,y\n")
	anywhere := func() search.Point { return search.Point{X: 40 + 520*rng.Float64(), Y: 40 + 520*rng.Float64()} }
	track := testscene.Tracker(rng)
	for scene := range s.scenes {
		target, lure, cells := anywhere(), anywhere(), ",,,"
		box := &Box{X: target.X - 36, Y: target.Y - 36, Width: 72, Height: 72}
		if written := *box; rng.Float64() < s.absent {
			box = nil
		} else {
			if s.box != nil {
				written = s.box(written)
			}
			cells = fmt.Sprintf("%.0f,%.0f,%.0f,%.0f", written.X, written.Y, written.Width, written.Height)
		}
		for person := range s.people {
			p := search.Point{X: 400, Y: 300}
			for n, limit := 0, 3+rng.IntN(6); n < limit; n++ {
				x, y := track(p.X+8*rng.NormFloat64(), p.Y+8*rng.NormFloat64())
				if s.move != nil {
					x, y = s.move(x, y)
				}
				fmt.Fprintf(&text, "p%d,%d,blank.png,class %[2]d,%s,%d,%.6g,%.6g\n", person, scene, cells, n, x, y)
				switch {
				case box.Reached(p):
					n = limit
				case box != nil && rng.Float64() < s.guidance:
					p = search.Point{X: box.X + 72*rng.Float64(), Y: box.Y + 72*rng.Float64()}
				case rng.Float64() < s.lure:
					p = lure
				default:
					p = search.Point{X: 800 * rng.Float64(), Y: 600 * rng.Float64()}
				}
			}
		}
	}
	return Reader{}.Open(t.Context(), save(folder, "study.csv", testscene.Shuffled(text.String(), rng)))
}

func TestGuardsOfScenesSurviveOddRowsDisorderAndRounding(t *testing.T) {
	folder := blankPictures(t)
	for name, c := range map[string]struct {
		cause string
		study
	}{
		"y up":          {"upside down", study{move: func(x, y float64) (float64, float64) { return x, 600 - y }}},
		"screen pixels": {"another origin", study{move: func(x, y float64) (float64, float64) { return x + 112, y + 84 }}},
		"shown at 80%":  {"another size", study{move: func(x, y float64) (float64, float64) { return 0.8 * x, 0.8 * y }}},
		"box swapped":   {"swapped", study{box: func(b Box) Box { return Box{X: b.Y, Y: b.X, Width: b.Width, Height: b.Height} }}},
		"box centred":   {"centre of each box", study{box: func(b Box) Box { return Box{X: b.X + 36, Y: b.Y + 36, Width: 72, Height: 72} }}},
		"far corner": {"far corner", study{box: func(b Box) Box {
			return Box{X: b.X / 2, Y: b.Y / 2, Width: b.X/2 + b.Width, Height: b.Y/2 + b.Height}
		}}},
		"no target, too large": {"on their picture", study{absent: 1, move: func(x, y float64) (float64, float64) { return 1.3 * x, 1.3 * y }}},
		"no target, fractions": {"top left quarter", study{absent: 1, move: func(x, y float64) (float64, float64) { return x / 800, y / 600 }}},
	} {
		c.scenes, c.people, c.guidance = 20, 8, 0.3
		for seed := range 5 {
			if _, err := c.open(t, folder, random.New(1, name, seed)); !input.IsError(err) || !strings.Contains(err.Error(), c.cause) {
				t.Errorf("%s, seed %d: got %v, want %q", name, seed, err, c.cause)
			}
		}
	}
}

var honest = flag.Int("honest", 200, "how many honest tables to try")

func TestHonestScenesAreNeverRefused(t *testing.T) {
	folder := blankPictures(t)
	for seed := range *honest {
		rng := random.New(1, "honest", seed)
		oneOf := func(values ...float64) float64 { return values[rng.IntN(len(values))] }
		s := study{scenes: int(oneOf(1, 3, 8, 20)), people: int(oneOf(1, 4, 12)), guidance: oneOf(0, 0, 0.1, 0.8), lure: oneOf(0, 0.3), absent: oneOf(0, 0, 0.5, 1)}
		if d, err := s.open(t, folder, rng); err != nil {
			t.Errorf("seed %d, %+v: %v", seed, s, err)
		} else if strings.Contains(fmt.Sprint(d.Warnings), "repeat") {
			t.Errorf("seed %d: %v", seed, d.Warnings)
		}
	}
}
