package benchmark

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/internal/testenv"
	"github.com/heed-models/heed/search/scene/dataset"
)

func TestPublishedPathsGetTheirPublishedScores(t *testing.T) {
	folder := testenv.Shared(t, "data/human-search/interiors")
	d := testassert.Must(dataset.Reader{}.Open(t.Context(), folder))
	if len(d.Scenes) != 101 || len(d.Trials) != 5522 || d.Subjects() != 57 || d.Warnings != nil {
		t.Fatalf("read %d scenes, %d trials and %d people, with warnings %v", len(d.Scenes), len(d.Trials), d.Subjects(), d.Warnings)
	}
	published := testassert.Must(table.Read(filepath.Join(folder, "published/multimatch.csv")))
	people := []float64{.070, .319, .570, .674}
	for _, c := range []struct {
		model      string
		multiMatch float64
		scenes     int
		found      []float64
	}{{"nnIBS", 0.843, 76, []float64{.099, .208, .535, .703}}, {"elm_final", 0.854, 95, []float64{.238, .525, .851, .960}}} {
		paths := testassert.Must(d.ReadScanpaths(filepath.Join(folder, "published", c.model+"_scanpaths.json")))
		m := testassert.Must(Compare(t.Context(), d, paths))
		if mean, scenes := m.Mean(MultiMatch); math.Abs(mean.Mean-c.multiMatch) > 5e-4 || scenes != c.scenes {
			t.Errorf("%s: MultiMatch is %.4f on %d scenes, want %.3f on %d", c.model, mean.Mean, scenes, c.multiMatch, c.scenes)
		}
		if mean, _ := m.Mean(PeopleMultiMatch); math.Abs(mean.Mean-0.853) > 5e-4 {
			t.Errorf("people's MultiMatch is %.4f, want 0.853", mean.Mean)
		}
		for i, f := range m.Found {
			if math.Abs(f.Model.Mean-c.found[i]) > 5e-4 || math.Abs(f.People.Mean-people[i]) > 5e-4 {
				t.Errorf("%s: found %+v, want %.3f and %.3f", c.model, f, c.found[i], people[i])
			}
		}
		// On a grid two alignments can cost just the same, and the benchmark chooses by the order of SciPy's heap.
		exact := 0
		for row := range published.Len() {
			if published.Column("Model").Text(row) != c.model {
				continue
			}
			name := published.Column("Image").Text(row)
			s := m.Scenes[slices.IndexFunc(d.Scenes, func(s dataset.Scene) bool { return s.Name == name })].MultiMatch
			for column, got := range map[string]float64{"MMvec": s.Vector, "MMdir": s.Direction, "MMlen": s.Length, "MMpos": s.Position} {
				want := testassert.Must(published.Column(column).Float(row))
				testassert.Near(t, c.model+", "+name+", "+column, got, want, 0.01)
				if math.Abs(got-want) < 1e-9 {
					exact++
				}
			}
		}
		if share := float64(exact) / float64(4*c.scenes); share < 0.9 {
			t.Errorf("%s: only %.2f of the scenes' scores are exact", c.model, share)
		}
	}
}
