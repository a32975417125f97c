package scanpath_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scanpath"
)

// ticks writes five samples of a fixation, which wander by a pixel or two.
func ticks(p search.Point, write func(x, y float64) string) (rows string) {
	for _, drift := range []float64{1, -2, 0, 2, -1} {
		rows += write(p.X+drift, p.Y-drift)
	}
	return rows
}

func TestSamplesAndEyesAreReadAsFixations(t *testing.T) {
	l := guidedLab()
	saccade := l.items[0] // a sample in flight may pass over an item
	for name, text := range map[string]string{
		"Tobii": l.rows("Participant name\tPresented Stimulus name\tEye movement type\tEye movement type index\tFixation point X\tFixation point Y",
			func(trial labTrial, fixation int, p search.Point) (rows string) {
				if fixation == 1 {
					rows = "ann\t\tFixation\t0\t5\t5\n"
				}
				index := 10*trial.number + fixation
				return rows + strings.Repeat(fmt.Sprintf("ann\td%d\tFixation\t%d\t%g\t%g\n", trial.display, index, p.X, p.Y), 4) +
					fmt.Sprintf("ann\td%d\tSaccade\t%d\t\t\n", trial.display, index+1)
			}),
		"Gazepoint": l.rows("trial,MEDIA_NAME,FPOGX,FPOGY,FPOGID,FPOGV", func(trial labTrial, fixation int, p search.Point) string {
			row := func(x, y float64, valid int) string {
				return fmt.Sprintf("%d,d%d,%.5f,%.5f,%d,%d\n", trial.number, trial.display, x/1600, y/900, fixation, valid)
			}
			return ticks(p, func(x, y float64) string { return row(x, y, 1) }) + strings.Repeat(row(saccade.X, saccade.Y, 0), 6)
		}),
		"numbered samples": l.rows("trial,display,fixation,x,y", func(trial labTrial, fixation int, p search.Point) string {
			return ticks(p, func(x, y float64) string {
				return fmt.Sprintf("%d,d%d,%d,%g,%g\n", trial.number, trial.display, fixation, x, y)
			}) +
				fmt.Sprintf("%d,d%d,,%g,%g\n", trial.number, trial.display, saccade.X, saccade.Y)
		}),
		"unnamed eyes": l.rows("trial,display,fixation,x,y", func(trial labTrial, fixation int, p search.Point) string {
			return fmt.Sprintf("%d,d%d,%d,%g,%g\n%[1]d,d%[2]d,%[3]d,%[6]g,%[5]g\n", trial.number, trial.display, fixation, p.X-9, p.Y, p.X+9)
		}),
		"a left eye that misses the start": l.rows("trial,display,EYE_USED,x,y", func(trial labTrial, fixation int, p search.Point) string {
			rows := fmt.Sprintf("%d,d%d,RIGHT,%g,%g\n", trial.number, trial.display, p.X, p.Y)
			if fixation > 1 {
				rows += fmt.Sprintf("%d,d%d,LEFT,%g,%g\n", trial.number, trial.display, p.X+12, p.Y)
			}
			return rows
		}),
		"numbered, and saved twice": rearranged(l.coordinates(unmoved), twice),
	} {
		t.Run(name, func(t *testing.T) {
			f := l.tables(text)
			if name == "Gazepoint" {
				_ = f.wantRefusal(t, "fractions of the screen", "Screen.Size")
			}
			f.size = scanpath.Size{Width: 1600, Height: 900}
			if data := l.wantRead(t, f); data.Counts[0].AtStart != len(l.trials) || len(data.Warnings) != 1 {
				t.Errorf("%d fixations at the start of %d trials; warnings %v", data.Counts[0].AtStart, len(l.trials), data.Warnings)
			}
		})
	}
}

func TestSamplesAndEyesThatNothingGroupsAreRefused(t *testing.T) {
	l := guidedLab()
	f := l.tables(l.rows("trial,display,id,x,y", func(trial labTrial, fixation int, p search.Point) string {
		return ticks(p, func(x, y float64) string {
			return fmt.Sprintf("%d,d%d,%d,%g,%g\n", trial.number, trial.display, fixation, x, y)
		})
	}))
	_ = f.wantRefusal(t, "samples or two eyes", "fixation=NAME")
	f.columns = map[string]string{"fixation": "id"}
	l.wantRead(t, f)

	f = l.tables(l.rows("trial,display,side,x,y", func(trial labTrial, _ int, p search.Point) string {
		return fmt.Sprintf("%d,d%d,L,%g,%g\n%[1]d,d%[2]d,R,%[5]g,%[4]g\n", trial.number, trial.display, p.X, p.Y, p.X+12)
	}))
	_ = f.wantRefusal(t, "samples or two eyes", "eye=NAME")
	f.columns = map[string]string{"eye": "side"}
	l.wantRead(t, f)
}

func TestRowsOutOfOrderAreSortedOrRefused(t *testing.T) {
	l := guidedLab()
	l.wantRead(t, l.tables(rearranged(l.coordinates(unmoved), shuffled)))
	f := l.tables(rearranged(l.rows("trial,display,onset,x,y", func(trial labTrial, fixation int, p search.Point) string {
		return fmt.Sprintf("%d,d%d,%g,%g,%g\n", trial.number, trial.display, 0.25*float64(fixation), p.X, p.Y)
	}), shuffled))
	_ = f.wantRefusal(t, "out of order", "fixation=NAME")
	f.columns = map[string]string{"fixation": "onset"}
	l.wantRead(t, f)
}

func TestSubjectsAndConditionsAreExactLabels(t *testing.T) {
	l := guidedLab()
	write := func(column, a, b string) tables {
		return l.tables(fmt.Sprintf("%s,display,sequence\n%s,d0,2 1\n%s,d1,3 2\n", column, a, b))
	}
	_ = write("subject", "S01", "s01").wantRefusal(t, "row 3", "letter case")
	_ = write("subject", "007", "7").wantRefusal(t, "leading zeros")
	_ = write("condition", "Easy", "easy").wantRefusal(t, "letter case")
	for _, c := range []struct {
		a, b     string
		subjects int
	}{{"1", "1.0", 1}, {"A+", "A-", 2}, {"NA", "NB", 2}} {
		if data, err := write("subject", c.a, c.b).read(t); err != nil || len(data.Subjects) != c.subjects {
			t.Errorf("subjects %s and %s: %v, error %v; want %d", c.a, c.b, data, err, c.subjects)
		}
	}
	f := l.tables("display,sequence\nd-0,1\n")
	_ = f.wantRefusal(t, `"d-0" is not in the table of displays`)
	f.displays += "D0,1\n"
	_ = f.wantRefusal(t, "displays.csv", "letter case")
}
