package timefit

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/internal/testscene"
	"github.com/heed-models/heed/search/scene/dataset"
)

// A logged is a trial as a lab's program knows it.
type logged struct {
	subject, display, size, ms int
	present, correct           bool
}

func tableOf(header string, row func(logged) string) string {
	rng, lines := rand.New(rand.NewPCG(7, 7)), []string{header}
	for i := range 120 {
		lines = append(lines, row(logged{1 + i/60, 1 + i%8, 4 + 4*(i%8/4), 125 * (3 + rng.IntN(20)), i%2 == 0, i%10 != 3}))
	}
	return strings.Join(lines, "\n") + "\n"
}

var clean = tableOf("subject,condition,set_size,present,reaction_time,correct", func(l logged) string {
	return fmt.Sprintf("%d,letters,%d,%t,%g,%t", l.subject, l.size, l.present, float64(l.ms)/1000, l.correct)
})

func read(t *testing.T, r Reader, tables ...string) (*Data, error) {
	t.Helper()
	displays, trials := t.TempDir(), t.TempDir()
	testassert.Must(0, testscene.WriteDisplays(displays))
	r.Displays = testassert.Must(dataset.Reader{}.Open(t.Context(), displays))
	for i, text := range tables {
		testassert.Must(0, os.WriteFile(filepath.Join(trials, fmt.Sprint("day", i, ".csv")), []byte(text), 0o666))
	}
	return r.Read(t.Context(), trials)
}

func TestLabsTablesGiveTheSameTrials(t *testing.T) {
	want := testassert.Must(read(t, Reader{}, clean))
	if len(want.Subjects) != 2 || want.Warnings != nil || want.Subjects[0].Data[3].Correct || want.Subjects[0].Data[4].SetSize != 8 {
		t.Fatalf("got %+v", want)
	}
	for name, c := range map[string]struct {
		Reader
		text string
	}{
		"milliseconds and errors": {Reader{Conditions: map[string]string{"TvL": "letters"}}, tableOf("Search data\n\nSubj;Task;Size;Target;RT;Error", func(l logged) string {
			return fmt.Sprintf("%d;TvL;%d;%d;%d;%d", l.subject, l.size, keyOf(l.present), l.ms, keyOf(!l.correct))
		})},
		"own names, and no condition": {Reader{Columns: map[string]string{"Set Size": "n", "reaction_time": "key.rt", "correct": "key.corr"}},
			tableOf("participant,n,present,key.rt,key.corr", func(l logged) string {
				return fmt.Sprintf("%d,%d,%s,%g,%d", l.subject, l.size, [...]string{"Absent", "Present"}[keyOf(l.present)], float64(l.ms)/1000, keyOf(l.correct))
			})},
		"trials to leave out": {Reader{Exclude: []input.Match{{Column: "condition", Value: "practice"}}}, clean + "1,practice,2,true,0.5,true\n2,letters,4,true,,false\n2,letters,4,true,-1,false\n"},
	} {
		got := testassert.Must(read(t, c.Reader, c.text))
		for _, s := range got.Subjects {
			for i := range s.Data {
				s.Data[i].Label = "letters"
			}
		}
		if !reflect.DeepEqual(got.Subjects, want.Subjects) {
			t.Errorf("%s: got %+v", name, got.Subjects)
		}
	}
}

func TestAPictureIsKnownWithoutItsFolderOrExtension(t *testing.T) {
	d := testassert.Must(read(t, Reader{}, tableOf("image,rt,acc", func(l logged) string { return fmt.Sprintf(`stim\Display%d,%d,%t`, l.display, l.ms, l.correct) })))
	if got := d.Subjects[0].Data[5]; len(d.Subjects) != 1 || got.Scene != 5 || got.SetSize != 8 || got.Present {
		t.Errorf("got %+v", got)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 8))
	precise := tableOf("subject,set_size,present,rt,correct", func(l logged) string {
		return fmt.Sprintf("ann,%d,%t,%.4f,%t", l.size, l.present, 0.4+rng.Float64(), l.correct)
	})
	for want, c := range map[string]struct {
		Reader
		tables []string
	}{
		"worse than guessing":        {Reader{}, []string{strings.Replace(clean, "correct", "error", 1)}},
		"is no reaction time":        {Reader{TimeUnit: time.Millisecond}, []string{clean}},
		`condition "shapes"`:         {Reader{}, []string{strings.ReplaceAll(clean, "letters", "shapes")}},
		"a set_size of 9":            {Reader{}, []string{strings.ReplaceAll(clean, ",8,", ",9,")}},
		"right answers from wrong":   {Reader{}, []string{strings.Replace(clean, "correct", "ok", 1)}},
		"repeat those of subject":    {Reader{}, []string{precise, strings.ReplaceAll(precise, "ann", "bob")}},
		"a formula can use":          {Reader{Terms: []string{"drug"}}, []string{clean}},
		"name for a column goes":     {Reader{Columns: map[string]string{"speed": "rt"}}, []string{clean}},
		"has 20 trials with a react": {Reader{}, []string{strings.Join(strings.Split(clean, "\n")[:10], "\n")}},
	} {
		_, err := read(t, c.Reader, c.tables...)
		testassert.Refusal(t, err, want)
	}
	if d := testassert.Must(read(t, Reader{}, precise, precise+"ann,4,true,0.5,true\n")); len(d.Subjects[0].Data) != 121 || len(d.Warnings) != 1 {
		t.Errorf("a session saved twice gave %d trials and %v", len(d.Subjects[0].Data), d.Warnings)
	}
}
