package scene

import (
	"fmt"
	"image"
	"slices"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/present/search/performance"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene"
	"github.com/heed-models/heed/search/scene/dataset"
)

// A Find is one search of one picture, at one beta.
type Find struct {
	*scene.Search
	Model          Model
	Picture        image.Image
	Cue            string
	Beta           float64
	Target         *dataset.Box // nil if it is not known
	Priority, Next [][]float64
}

// A Fixation is a row of fixations.csv.
type Fixation struct {
	Number   int     `json:"fixation"`
	X        float64 `json:"x"`
	Y        float64 `json:"y"`
	Evidence float64 `json:"evidence"`
	Detected bool    `json:"detected"`
}

func (f Find) fixations() []Fixation {
	var rows []Fixation
	for i, evidence := range f.Evidence[0] {
		rows = append(rows, Fixation{i + 1, f.Path[i+1].X, f.Path[i+1].Y, evidence, search.Detected(evidence)})
	}
	return rows
}

// JSON returns the keys of the command.
func (f Find) JSON() map[string]any {
	point := func(p search.Point) map[string]float64 { return map[string]float64{"x": p.X, "y": p.Y} }
	keys := map[string]any{"found": nil, "outcome": nil, "start": point(f.Path[0]), "fixations": f.fixations(), "priority_map": f.Priority}
	if answer := f.Results[0].Answer; answer != search.Absent {
		keys["found"] = point(f.Path[answer])
	}
	if f.Target != nil {
		keys["outcome"] = f.Results[0].Outcome.String()
	}
	return keys
}

// Verdict says how the search ended.
func (f Find) Verdict() string {
	r := f.Results[0]
	if r.Answer == search.Absent {
		return fmt.Sprintf("Nothing was taken for “%s” in %s.", f.Cue, report.Count(r.Fixations, "fixation"))
	}
	text := fmt.Sprintf("Found “%s” at (%g, %g), on fixation %d.", f.Cue, f.Path[r.Answer].X, f.Path[r.Answer].Y, r.Fixations)
	switch {
	case f.Target == nil:
		return text
	case r.Outcome == search.TruePositive:
		return text + " That is the target."
	}
	return text + " That is an error: the target is elsewhere."
}

// Summary is for a terminal.
func (f Find) Summary() string { return table.Of("", f.fixations()).String() + "\n" + f.Verdict() }

// Report is the page of the search.
func (f Find) Report() report.Report {
	section := report.Section{Title: "The search"}
	section.Add(
		report.Figure{Name: "search", Plot: figure.Figure{Panels: []figure.Panel{f.PathPanel()}, Width: 640, Height: 480},
			Caption: fmt.Sprintf("A search for “%s” with attention of strength β = %g. The numbers give the order of the fixations. Fixations are drawn at random, as people's vary, "+
				"so another `--seed` gives another path.", f.Cue, f.Beta)},
		report.Figure{Name: "maps", Plot: figure.New(f.PriorityPanel(), f.NextPanel()),
			Caption: "(a) Where the cue fits best, in full detail. (b) The probability of the first fixation, which also depends on where the eye starts (the diamond). Lighter is higher."},
		report.Table{Table: table.Of("fixations", f.fixations()), Caption: "Positions are pixels from the top left. " +
			"Evidence is how far the network takes what is under the eye for the target, and the search stops once it is positive."},
	)
	return report.New("A search for “"+f.Cue+"”", f.Verdict(), section, f.Model.section(detectorMethods))
}

// PathPanel draws the scanpath on the picture.
func (f Find) PathPanel() figure.Panel {
	panel := figure.Panel{Marks: []figure.Mark{figure.Picture{Image: f.Picture}}}
	if f.Target != nil {
		panel.Add(figure.Boxes{Boxes: []figure.Box{figureBox(f.Target)}, Label: "target", Color: figure.Orange, Dashed: true})
	}
	if answer := f.Results[0].Answer; answer != search.Absent {
		const side = 3 * scene.Cell
		size, at := f.Picture.Bounds().Size(), image.Pt(int(f.Path[answer].X), int(f.Path[answer].Y))
		r := image.Rectangle{at, at}.Inset(-side / 2).Intersect(image.Rectangle{Max: size})
		box := figure.Box{X: float64(r.Min.X), Y: float64(r.Min.Y), Width: float64(r.Dx()), Height: float64(r.Dy())}
		panel.Add(figure.Boxes{Boxes: []figure.Box{box}, Label: "answer", Color: figure.Sky})
	}
	x, y := figure.Map(f.Path, func(p search.Point) float64 { return p.X }), figure.Map(f.Path, func(p search.Point) float64 { return p.Y })
	panel.Add(
		figure.Line{Data: figure.XY(x[:2], y[:2]), Color: figure.Vermilion, Dashed: true},
		f.start("start"),
		figure.Scanpath{Data: figure.XY(x[1:], y[1:]), Color: figure.Vermilion},
	)
	return panel
}

// PriorityPanel draws the match to the cue, which is the same wherever the eye is.
func (f Find) PriorityPanel() figure.Panel { return mapPanel("Match to the cue", f.Priority) }

// NextPanel draws the probability of the first fixation.
func (f Find) NextPanel() figure.Panel {
	panel := mapPanel("Where the eye goes first", f.Next)
	edge := f.start("") // without which the diamond is lost in the map's own greens
	edge.Color, edge.Radius = figure.White, edge.Radius+1.5
	panel.Add(edge, f.start(""))
	return panel
}

func (f Find) start(label string) figure.Points {
	at := figure.XY([]float64{f.Path[0].X}, []float64{f.Path[0].Y})
	return figure.Points{Data: at, Label: label, Color: figure.Green, Shape: figure.Diamond, Radius: 6}
}

func mapPanel(title string, cells [][]float64) figure.Panel {
	centres := func(n int) []float64 {
		return figure.Map(performance.Counting(0, n), func(i float64) float64 { return (i + 0.5) * scene.Cell })
	}
	heat := figure.Heat{X: centres(len(cells[0])), Y: centres(len(cells)), Z: cells, Max: slices.Max(slices.Concat(cells...))}
	return figure.Panel{Title: title, Marks: []figure.Mark{figure.Picture{}, heat}}
}
