package fixations

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scanpath"
)

// tally says in a few sentences what was counted and what was not.
func (s Study) tally() string {
	c := s.Experiment.Count("", s.Data.Recordings)
	var left []string
	for _, part := range []struct {
		count int
		what  string
	}{
		{c.AtStart, "at the start"}, {c.AfterTarget, "after the target"}, {c.Merged, "merged with the one before"},
		{c.OnNoItem, "on no item"}, {c.OffScreen, "off the screen"}, {c.Missing, "missing"},
	} {
		if part.count > 0 {
			left = append(left, fmt.Sprintf("%d %s", part.count, part.what))
		}
	}
	text := fmt.Sprintf("Subjects: %d. Trials: %d, of which %d stop short of the target and %d have no fixation to count.\n",
		len(s.Results), c.Trials, c.StoppedShort, c.EmptyTrials)
	text += fmt.Sprintf("Fixations: %d of %d counted, among them %d repeats and %d revisits", c.Counted, c.Fixations, c.Repeats, c.Revisits)
	if s.Data.Coordinates {
		text += fmt.Sprintf(", and %d on an edge", c.OnEdge)
	}
	if left != nil {
		text += ". Left out: " + strings.Join(left, ", ")
	}
	return text + "."
}

func (s Study) reading() report.Section {
	section := report.Section{Title: "What was counted", Blocks: []report.Block{report.Text(s.tally())}}
	caption := "The positions, numbered as in the tables; the diamond is where the eye starts."
	if s.Data.Coordinates {
		caption = "Check that the clouds of fixations sit inside the items' regions. A fixation belongs to the region that holds it, edge " +
			"included, and where regions overlap to the nearest centre. One beyond the picture is drawn on its border; the diamond is the start."
	}
	if len(s.Screen.Variants()) > 1 {
		caption += " Each display has its own positions, and those of one are drawn."
	}
	section.Add(
		report.Figure{Name: "overlay", Plot: s.overlay(), Caption: caption},
		report.Table{Table: table.Of("counts", s.Data.Counts),
			Caption: "A repeat is a second successive fixation on one item, and a revisit a return after looking elsewhere."},
		report.Data{Table: s.fixations(), Caption: "Every fixation, what became of it, and how much it surprised heed's model."},
	)
	return section
}

// overlay draws fixations over the items' regions: a sample of them all, and one search in order.
func (s Study) overlay() figure.Figure {
	view := s.view()
	if !s.Data.Coordinates {
		return figure.Figure{Panels: []figure.Panel{regions(s.Screen, view, "")}, Width: 260}
	}
	all := regions(s.Screen, view, "Fixations of all subjects")
	if len(s.Screen.Variants()) > 1 {
		all.Marks = []figure.Mark{figure.Picture{Box: view}}
	}
	for _, points := range s.scatters() {
		if points.X != nil {
			all.Add(points)
		}
	}
	example := s.example()
	screen := s.ScreenOf(&example)
	one := regions(screen, view, fmt.Sprintf("Subject %s, trial %s", example.Subject, example.Name))
	var path figure.Scanpath
	for _, f := range example.Fixations {
		path.X, path.Y = append(path.X, f.X), append(path.Y, f.Y)
	}
	if target := s.Experiment.Displays[example.Display].Target; target != search.Absent {
		outline := region(screen, target)
		outline.Color, outline.Width, outline.Label = figure.Green, 2, "target"
		one.Add(outline)
	}
	one.Add(path)
	return figure.Figure{Panels: []figure.Panel{all, one}, Width: 340, Height: 280}
}

// example returns the first search with coordinates that is long enough to show a path and short enough to follow.
func (s Study) example() (best scanpath.Recording) {
	const ideal = 6
	closest := math.Inf(1)
	for _, r := range s.Data.Recordings {
		if gap := math.Abs(float64(len(r.Fixations) - ideal)); gap < closest && r.Fixations != nil && !math.IsNaN(r.Fixations[0].X) {
			best, closest = r, gap
		}
	}
	return best
}

// scatters sorts evenly spaced fixations by where they fell, few enough for the page to stay light.
func (s Study) scatters() []figure.Points {
	const most = 3000
	points := func(status scanpath.Status, colour color.Color) figure.Points {
		return figure.Points{Label: report.Words(status.String()), Color: figure.Fade(colour, 0.6), Radius: 1.2}
	}
	clouds := []figure.Points{points(scanpath.Counted, figure.Blue), points(scanpath.AtStart, figure.Grey),
		points(scanpath.OnNoItem, figure.Vermilion), points(scanpath.OffScreen, figure.Black)}
	index := map[scanpath.Status]int{scanpath.Counted: 0, scanpath.Merged: 0, scanpath.AtStart: 1, scanpath.OnNoItem: 2, scanpath.OffScreen: 3}
	stride := 1 + s.Experiment.Count("", s.Data.Recordings).Fixations/most
	for trial := 0; trial < len(s.Data.Recordings); trial += stride {
		for _, f := range s.Data.Recordings[trial].Fixations {
			if i, drawn := index[f.Status]; drawn && !math.IsNaN(f.X) {
				clouds[i].X, clouds[i].Y = append(clouds[i].X, f.X), append(clouds[i].Y, f.Y)
			}
		}
	}
	return clouds
}

// view returns the screen or, if its size is not known, the items with a margin.
func (s Study) view() figure.Box {
	if size := s.Screen.Size; size.Width > 0 {
		return figure.Box{Width: size.Width, Height: size.Height}
	}
	low, high := s.Screen.Layout.Start(), s.Screen.Layout.Start()
	for _, screen := range s.Screen.Variants() {
		for position := range screen.Items() {
			outline := region(screen, position)
			low = search.Point{X: min(low.X, slices.Min(outline.X)), Y: min(low.Y, slices.Min(outline.Y))}
			high = search.Point{X: max(high.X, slices.Max(outline.X)), Y: max(high.Y, slices.Max(outline.Y))}
		}
	}
	margin := s.Screen.Layout.Spacing() / 4
	return figure.Box{X: low.X - margin, Y: low.Y - margin, Width: high.X - low.X + 2*margin, Height: high.Y - low.Y + 2*margin}
}

func regions(screen *scanpath.Screen, view figure.Box, title string) figure.Panel {
	panel, layout := figure.Panel{Title: title, Marks: []figure.Mark{figure.Picture{Box: view}}}, screen.Layout
	panel.X, panel.Y = figure.Axis{Min: view.X, Max: view.X + view.Width, Clamp: true}, figure.Axis{Min: view.Y, Max: view.Y + view.Height, Clamp: true}
	for position := range screen.Items() {
		outline := region(screen, position)
		offset := view.Height / 30 // circles touch, so their numbers go inside
		if screen.Boxes != nil {
			offset = -view.Height / 40
		}
		panel.Add(outline, figure.Text{X: layout.Point(position).X, Y: outline.Y[0] + offset, Text: strconv.Itoa(position + 1)})
	}
	panel.Add(figure.Points{Data: figure.XY([]float64{layout.Start().X}, []float64{layout.Start().Y}).Named("start"), Color: figure.Black, Shape: figure.Diamond, Hollow: true})
	return panel
}

// region returns the outline of the part of the screen that belongs to a position, beginning at its top.
func region(screen *scanpath.Screen, position int) figure.Line {
	const sides = 40
	line, centre := figure.Line{Color: figure.Grey, Width: 0.8}, screen.Layout.Point(position)
	line.Names = []string{fmt.Sprint("outline of position ", position+1)}
	if screen.Boxes != nil {
		w, h := screen.Boxes[position].Width/2, screen.Boxes[position].Height/2
		line.X = []float64{centre.X - w, centre.X + w, centre.X + w, centre.X - w, centre.X - w}
		line.Y = []float64{centre.Y - h, centre.Y - h, centre.Y + h, centre.Y + h, centre.Y - h}
		return line
	}
	for i := range sides + 1 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / sides)
		line.X, line.Y = append(line.X, centre.X+screen.Reach()*sin), append(line.Y, centre.Y-screen.Reach()*cos)
	}
	return line
}
