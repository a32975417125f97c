package fixations

import (
	"slices"
	"testing"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scanpath"
)

func TestTheOverlayShowsRegionsAndFixationsWhereTheyAre(t *testing.T) {
	layout, err := search.NewLayout(search.Point{X: 200, Y: 150}, []search.Point{{X: 100, Y: 50}, {X: 300, Y: 50}})
	if err != nil {
		t.Fatal(err)
	}
	at := func(x, y float64, status scanpath.Status) scanpath.Fixation {
		return scanpath.Fixation{Point: search.Point{X: x, Y: y}, Status: status}
	}
	plot := Study{
		Reader: &scanpath.Reader{
			Experiment: &scanpath.Experiment{Layout: layout, Displays: []scanpath.Display{{Target: 1}}},
			Screen:     &scanpath.Screen{Layout: layout, Boxes: []scanpath.Size{{Width: 60, Height: 20}, {Width: 40, Height: 40}}, Size: scanpath.Size{Width: 400, Height: 200}},
		},
		Data: &scanpath.Data{Coordinates: true, Recordings: []scanpath.Recording{{Fixations: []scanpath.Fixation{
			at(201, 149, scanpath.AtStart), at(95, 55, scanpath.Counted), at(200, 20, scanpath.OnNoItem), at(5000, 90, scanpath.OffScreen),
		}}}},
	}.overlay()

	drawn := map[string][]float64{}
	for _, mark := range slices.Concat(plot.Panels[0].Marks, plot.Panels[1].Marks) {
		switch m := mark.(type) {
		case figure.Points:
			drawn[m.Label] = slices.Concat(m.X, m.Y)
		case figure.Line:
			drawn["outline "+m.Label] = []float64{slices.Min(m.X), slices.Min(m.Y), slices.Max(m.X), slices.Max(m.Y)}
		case figure.Scanpath:
			drawn["path"] = m.X
		}
	}
	for label, want := range map[string][]float64{
		"counted": {95, 55}, "at start": {201, 149}, "on no item": {200, 20}, "off screen": {5000, 90},
		"outline target": {280, 30, 320, 70}, "path": {201, 95, 200, 5000},
	} {
		if !slices.Equal(drawn[label], want) {
			t.Errorf("%s is drawn at %v, want %v", label, drawn[label], want)
		}
	}
}
