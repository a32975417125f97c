package report

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/table"
)

// about returns a report with a figure and a table of the given name, and the same text in every place that takes any.
func about(name, text string) Report {
	numbers := table.New(name)
	numbers.Row().Cell(text, text)
	verdict := Verdict{text, text, Some, text, text, text, Link{name, text}}
	section := Section{Title: text, Methods: "One method.", Citations: []Citation{Griffith}, Blocks: []Block{
		Text(text), Note(text), List{text}, Table{numbers, text}, Data{numbers, text},
		Figure{Name: name, Caption: text, Plot: figure.New(figure.Panel{Title: text}), Tables: []*table.Table{numbers}},
		verdict, Verdicts{verdict},
	}}
	return New(text, text, section, Section{Methods: section.Methods, Citations: section.Citations})
}

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	if err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			data, _ := os.ReadFile(filepath.Join(dir, name))
			files[name] = string(data)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return files
}

// used returns a folder that holds a report and a table of the user's.
func used(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := errors.Join(about("old", "x").Write(t.Context(), dir, Run{}), os.WriteFile(filepath.Join(dir, "tables/mine.csv"), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestARerunReplacesOnlyItsOwnFilesAndKeepsItsInputs(t *testing.T) {
	dir := used(t)
	if err := about("new", "x").Write(t.Context(), dir, Run{Inputs: map[string]string{filepath.Join(dir, "tables/old.csv"): ""}}); err != nil {
		t.Fatal(err)
	}
	want := []string{"figures/new.csv", "figures/new.svg", "report.html", "run.json", "tables/mine.csv", "tables/new.csv", "tables/old.csv"}
	if got := slices.Sorted(maps.Keys(contents(t, dir))); !slices.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func TestAFailureChangesNothing(t *testing.T) {
	dir := used(t)
	before := contents(t, dir)
	stopped, stop := context.WithCancel(t.Context())
	stop()
	broken := about("new", "x")
	broken.Sections[1].Add(Data{Table: table.Stream("long", func(*table.Writer) error { return io.ErrShortWrite })})
	reading := Run{Inputs: map[string]string{filepath.Join(dir, "tables/old.csv"): ""}}
	for name, failed := range map[string]bool{
		"a user's file in the way": input.IsError(about("mine", "x").Write(t.Context(), dir, Run{})),
		"an input in the way":      input.IsError(about("old", "y").Write(t.Context(), dir, reading)),
		"an interrupt":             errors.Is(about("new", "x").Write(stopped, dir, Run{}), context.Canceled),
		"a table that fails":       errors.Is(broken.Write(t.Context(), dir, Run{}), io.ErrShortWrite),
	} {
		if !failed {
			t.Errorf("%s did not give its error", name)
		}
	}
	if after := contents(t, dir); !maps.Equal(before, after) {
		t.Errorf("the folder now holds %q", slices.Sorted(maps.Keys(after)))
	}
}

func TestAnEditedOrLinkedResultIsTheUsers(t *testing.T) {
	for change, do := range map[string]func(path string) error{
		"an edit": func(path string) error { return os.WriteFile(path, []byte("x\ny\n"), 0o600) },
		"a link": func(path string) error {
			moved := filepath.Join(t.TempDir(), "moved")
			return errors.Join(os.Rename(path, moved), os.Symlink(moved, path))
		},
	} {
		dir := used(t)
		if err := do(filepath.Join(dir, "tables/old.csv")); err != nil {
			t.Fatal(err)
		}
		want := contents(t, dir)["tables/old.csv"]
		early := Check(dir, Run{})
		same, other := about("old", "z").Write(t.Context(), dir, Run{}), about("new", "z").Write(t.Context(), dir, Run{})
		if !input.IsError(early) || !input.IsError(same) || other != nil || contents(t, dir)["tables/old.csv"] != want {
			t.Errorf("after %s, the check gives %v, and the writes %v and %v", change, early, same, other)
		}
	}
}

func TestAnotherCommandsResultsStayEvenIfTheyCameDuringTheRun(t *testing.T) {
	dir := used(t)
	before := contents(t, dir)
	if err := about("new", "x").Write(t.Context(), dir, Run{Command: "another"}); !input.IsError(err) || !maps.Equal(before, contents(t, dir)) {
		t.Errorf("got %v, and the folder holds %q", err, slices.Sorted(maps.Keys(contents(t, dir))))
	}
}

func TestARecordWithoutHashesIsUnderstood(t *testing.T) {
	dir, later := used(t), time.Now().Add(time.Hour)
	record := `{"format": "heed-run/1", "files": ["figures/old.csv", "figures/old.svg", "report.html", "tables/old.csv", "../outside"]}`
	if err := errors.Join(os.WriteFile(filepath.Join(dir, "run.json"), []byte(record), 0o600),
		os.Chtimes(filepath.Join(dir, "tables/old.csv"), later, later), about("new", "x").Write(t.Context(), dir, Run{})); err != nil {
		t.Fatal(err)
	}
	want := []string{"figures/new.csv", "figures/new.svg", "report.html", "run.json", "tables/mine.csv", "tables/new.csv", "tables/old.csv"}
	if got := slices.Sorted(maps.Keys(contents(t, dir))); !slices.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func TestThePageKeepsTextAsTextAndCitesOnce(t *testing.T) {
	dir := t.TempDir()
	if err := about("a", "<img src=x> `--flag <b>`").Write(t.Context(), dir, Run{}); err != nil {
		t.Fatal(err)
	}
	page := contents(t, dir)["report.html"]
	for text, want := range map[string]int{"<img": 0, "<b>": 0, "<svg": 2, "One method.": 1, "Townend": 1, `"word some"`: 2} {
		if got := strings.Count(page, text); got != want {
			t.Errorf("the page has %q %d times, want %d", text, got, want)
		}
	}
	if !strings.Contains(page, "<code>--flag &lt;b&gt;</code>") {
		t.Error("backticks set no code")
	}
}
