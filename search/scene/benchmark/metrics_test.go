package benchmark

import (
	"image"
	"math"
	"testing"

	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene/dataset"
)

func TestScoresOfOneFixation(t *testing.T) {
	p := []float32{0.5, 0.25, 0.125, 0.125}
	for cell, want := range [][3]float64{{1, 3.5 / 4, 0.25 / math.Sqrt(3.0/128)}, {0, 2.5 / 4, 0}, {-1, 1.0 / 4, 0}} {
		ll, auc, nss := scoreFixation(p, cell)
		for i, got := range []float64{ll, auc, nss} {
			testassert.Near(t, []string{"ll", "auc", "nss"}[i], got, want[i], 1e-9)
		}
	}
}

func throughCells(subject string, limit int, found bool, cells ...int) dataset.Trial {
	t := dataset.Trial{Subject: subject, Limit: limit, Found: found}
	for i := 0; i < len(cells); i += 2 {
		t.Fixations = append(t.Fixations, search.Point{X: float64(cells[i]*dataset.Cell + 5), Y: float64(cells[i+1]*dataset.Cell + 5)})
	}
	return t
}

func TestPathsAreScoredAsByHand(t *testing.T) {
	d := &dataset.Dataset{Scenes: []dataset.Scene{{Size: image.Pt(8*dataset.Cell, 6*dataset.Cell), Target: &dataset.Box{X: 4*dataset.Cell + 1, Y: 3*dataset.Cell + 1, Width: 20, Height: 20}}}, Trials: []dataset.Trial{
		throughCells("a", 5, true, 0, 0, 0, 3, 0, 3, 4, 3), // down 3, a second look, and right 4
		throughCells("a", 5, false, 0, 0, 1, 1, 2, 2),
		throughCells("b", 5, true, 0, 0, 4, 3), // too short for MultiMatch
		throughCells("b", 9, false, 0, 0, 7, 5),
	}}
	m := testassert.Must(Compare(t.Context(), d, []dataset.Trial{throughCells("model", 0, true, 0, 0, 4, 0, 4, 3)})) // right 4 and down 3
	got := m.Scenes[0].MultiMatch
	testassert.Near(t, "vector", got.Vector, 1-5.0/20, 1e-12)
	testassert.Near(t, "direction", got.Direction, 0.5, 1e-12)
	testassert.Near(t, "length", got.Length, 1-1.0/10, 1e-12)
	testassert.Near(t, "position", got.Position, 1-2.5/10, 1e-12)
	// No trial was limited to 3, so all count there. Only b had a limit of 9, and nobody was allowed 13.
	for i, want := range []float64{0.25, 0.75, 0} {
		testassert.Near(t, "people's share found", m.Found[i].People.Mean, want, 1e-12)
	}
	if m.Found[3].People.Exists() || m.Found[0].Model.Mean != 1 || !math.IsNaN(m.Scenes[0].LL) {
		t.Errorf("got %+v", m)
	}
}

func TestTypicalPathsKeepTheirLengths(t *testing.T) {
	s := dataset.Scene{Size: image.Pt(8*dataset.Cell, 6*dataset.Cell), Target: &dataset.Box{X: 4*dataset.Cell + 1, Y: 3*dataset.Cell + 1, Width: 20, Height: 20}}
	usual, odd := throughCells("", 0, true, 0, 0, 4, 0, 4, 3), throughCells("", 0, true, 0, 0, 0, 5, 4, 3)
	got := typical(pathsOf(&s, []dataset.Trial{odd, usual, usual, throughCells("", 0, true, 0, 0, 7, 0, 7, 5, 4, 3)}), 10)
	if got[0].saccades[0].step != image.Pt(4, 0) || len(got) != 4 || got[3].fixations != 4 {
		t.Errorf("got %v", got)
	}
}
