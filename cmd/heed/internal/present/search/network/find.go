package network

import (
	"encoding/json"
	"fmt"
	"image"
	"strconv"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/vision"
)

// Search presents one search of one display.
type Search struct{ *vision.Search }

// MarshalJSON writes the answer and the fixations, with positions counted from 1.
func (s Search) MarshalJSON() ([]byte, error) {
	position := func(p int) *int {
		if p == search.Absent {
			return nil
		}
		return new(p + 1)
	}
	fixations := figure.Map(s.Fixations, func(f search.Fixation) map[string]any {
		return map[string]any{"position": position(f.Position), "priority": f.Priority, "evidence": f.Evidence}
	})
	return json.Marshal(map[string]any{
		"found": position(s.Answer), "target_position": position(s.Target), "fixations": fixations, "priority_map": s.Priority,
	})
}

// Verdict says how the search ended, in a sentence or two.
func (s Search) Verdict() string {
	text := fmt.Sprintf("Found “%s” at position %d, on fixation %d.", s.Cue, s.Answer+1, len(s.Fixations))
	switch s.Answer {
	case search.Absent:
		text = fmt.Sprintf("No item was taken for “%s”.", s.Cue)
	case s.Target:
		return text + " That is the target."
	}
	if s.Target != search.Absent {
		text += fmt.Sprintf(" That is an error: the target is at position %d.", s.Target+1)
	}
	return text
}

// Table lists the fixations in order.
func (s Search) Table() *table.Table {
	t := table.New("fixations")
	for i, f := range s.Fixations {
		t.Row().Cell("fixation", i+1).Cell("position", f.Position+1).Cell("item", s.Items[f.Position]).Cell("priority", f.Priority).
			Cell("evidence", f.Evidence).Cell("detected", search.Detected(f.Evidence))
	}
	return t
}

// Figure draws the scanpath on the display, beside the priority map.
func (s Search) Figure(name string) report.Figure {
	priorities := table.New(name + "-priority")
	for i, priority := range s.Priority {
		priorities.Row().Cell("position", i+1).Cell("item", s.Items[i]).Cell("priority", priority)
	}
	return report.Figure{
		Name: name, Plot: figure.New(s.ScanpathPanel(), s.PriorityPanel()), Tables: []*table.Table{priorities},
		Caption: fmt.Sprintf("(a) A search for “%s” with β = %g. The numbers give the order of the fixations. %s "+
			"(b) The priority of each item; the eye takes them from the highest (lightest) down. Each corner has the number of the position.",
			s.Cue, s.Beta, s.Verdict()),
	}
}

// ScanpathPanel shows the display, the fixations, the answer and the target.
func (s Search) ScanpathPanel() figure.Panel {
	panel := figure.Panel{Title: "Looking for “" + s.Cue + "”", Marks: []figure.Mark{figure.Picture{Image: s.Picture}}}
	if s.Answer != search.Absent {
		panel.Add(figure.Boxes{Boxes: []figure.Box{box(s.Cells[s.Answer])}, Label: "answer", Color: figure.Sky})
	}
	if s.Target != search.Absent {
		cell := s.Cells[s.Target]
		panel.Add(figure.Boxes{Boxes: []figure.Box{box(cell.Inset(-cell.Dx() / 24))}, Label: "target", Color: figure.Black, Dashed: true})
	}
	var path figure.Data
	for _, f := range s.Fixations {
		cell := box(s.Cells[f.Position]) // the marker keeps to a corner, clear of the object
		path.X, path.Y = append(path.X, cell.X+0.18*cell.Width), append(path.Y, cell.Y+0.18*cell.Height)
		path.Names = append(path.Names, fmt.Sprint("position ", f.Position+1))
	}
	panel.Add(figure.Scanpath{Data: path, Color: figure.Vermilion})
	return panel
}

// PriorityPanel shows each item's priority as a colour and, where there is room, as a number, with its position.
func (s Search) PriorityPanel() figure.Panel {
	tiles := figure.Tiles{Boxes: figure.Map(s.Cells, box), Z: s.Priority, Quantity: "priority"}
	for position := range s.Cells {
		tiles.Names = append(tiles.Names, strconv.Itoa(position+1))
	}
	return figure.Panel{Title: "Priority map", Marks: []figure.Mark{figure.Picture{Box: box(s.Picture.Bounds())}, tiles}}
}

func box(r image.Rectangle) figure.Box {
	return figure.Box{X: float64(r.Min.X), Y: float64(r.Min.Y), Width: float64(r.Dx()), Height: float64(r.Dy())}
}

// Report is the page of one search.
func (s Search) Report(model Model) report.Report {
	section := report.Section{Title: "The search", Methods: fmt.Sprintf("A display of %s was searched for “%s”, with an attention strength β of %g.",
		report.Count(len(s.Cells), "item"), s.Cue, s.Beta)}
	section.Add(report.Text("A neural network gives each item a priority, by how like the target it looks. The eye takes the items in that order, and the " +
		"search stops at the first that the network takes for the target. Attention, of strength β, turns up the target's features while it decides."))
	section.Add(s.Figure("search"), report.Table{
		Table:   s.Table(),
		Caption: "Evidence is the network's score (logit) for the target's class, less its best score for any other. The search stops at the first item for which it is positive.",
	})
	return report.New("A search for “"+s.Cue+"”", s.Verdict(), section, model.Section())
}
