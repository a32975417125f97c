package network

import (
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"slices"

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
			"(b) The priority of each item; the eye takes them from the highest (lightest) down. Positions count from 1, row by row.",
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
	}
	panel.Add(figure.Scanpath{Data: path, Color: figure.Vermilion})
	return panel
}

// PriorityPanel shows each item's priority as a colour and, where there is room, as a number.
func (s Search) PriorityPanel() figure.Panel {
	const mostNumbers = 36
	bounds := s.Picture.Bounds()
	shrink := 1 + max(bounds.Dx(), bounds.Dy())/1024
	tiles := image.NewPaletted(image.Rectangle{Max: bounds.Max.Div(shrink)}, color.Palette{figure.White})
	for level := range 255 {
		tiles.Palette = append(tiles.Palette, figure.Ramp(float64(level)/254))
	}
	panel := figure.Panel{Title: "Priority map", Marks: []figure.Mark{figure.Picture{Image: tiles, Box: box(bounds)}}}
	low, high := slices.Min(s.Priority), slices.Max(s.Priority)
	for i, cell := range s.Cells {
		level, ink := (s.Priority[i]-low)/max(high-low, 1e-12), figure.Black
		for y := cell.Min.Y / shrink; y < cell.Max.Y/shrink; y++ {
			for x := cell.Min.X / shrink; x < cell.Max.X/shrink; x++ {
				tiles.SetColorIndex(x, y, uint8(1+254*level))
			}
		}
		if level < 0.6 {
			ink = figure.White
		}
		if b := box(cell); len(s.Cells) <= mostNumbers {
			panel.Add(figure.Text{X: b.X + b.Width/2, Y: b.Y + b.Height/2, Text: fmt.Sprintf("%.3f", s.Priority[i]), Color: ink})
		}
	}
	return panel
}

func box(r image.Rectangle) figure.Box {
	return figure.Box{X: float64(r.Min.X), Y: float64(r.Min.Y), Width: float64(r.Dx()), Height: float64(r.Dy())}
}

// Report is the page of one search.
func (s Search) Report(model Model) report.Report {
	section := report.Section{Title: "The search"}
	section.Add(report.Text("A neural network gives each item a priority, by how like the target it looks. The eye takes the items in that order, and the " +
		"search stops at the first that the network takes for the target. Attention, of strength β, turns up the target's features while it decides."))
	section.Add(s.Figure("search"), report.Table{
		Table:   s.Table(),
		Caption: "Evidence is the network's score (logit) for the target's class, less its best score for any other. The search stops at the first item for which it is positive.",
	})
	return report.New("A search for “"+s.Cue+"”", s.Verdict(), section, model.Section())
}
