// Package figure draws heed's plots. A figure is a plain value that lists panels and their marks; gonum/plot scales
// and labels the axes. Lengths are in points. A value that is NaN, or that a log axis cannot show, is left out.
package figure

import (
	"cmp"
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Figure is a grid of panels, filled row by row. Where there are several, they are lettered.
type Figure struct {
	Panels  []Panel
	Columns int     // 0 chooses up to three
	Width   float64 // of each column, labels included; 0 chooses
	Height  float64 // of each row, less its titles and legends; 0 chooses
}

// New returns a figure of the panels in the default layout.
func New(panels ...Panel) Figure { return Figure{Panels: panels} }

// A Panel is one pair of axes. Marks are drawn in order, and those with a label enter a legend above the data.
// If all panels' legends agree, the figure shows one.
type Panel struct {
	Letter string // "" continues a, b, c; " " shows none
	Title  string
	Legend string // a heading for the legend, such as "Reward"
	X, Y   Axis
	Marks  []Mark
	Span   int // the number of columns that it takes; 0 is 1
}

// Add appends marks to the panel.
func (p *Panel) Add(marks ...Mark) { p.Marks = append(p.Marks, marks...) }

// A Mark is something drawn in a panel: a [Line], [Points], [Bars], [Raster], [Rug], [Heat], [Picture], [Scanpath],
// [Boxes], [Tiles], [Text], [Rule] or [Shade]. One with no colour takes the next of the palette, or that of an earlier mark with its label.
type Mark interface {
	// key describes the mark's entry in the legend.
	key() key
	// cover widens the axes to show the mark.
	cover(x, y *extent)
	draw(a *area, ink color.Color)
	// values lists the numbers that the mark shows.
	values() []value
}

const (
	gutter     = 12 // between panels, and half of it around them
	lineHeight = 13
)

func (f Figure) withDefaults() Figure {
	cells := 0
	for _, p := range f.Panels {
		cells += max(1, p.Span)
	}
	if f.Columns <= 0 {
		f.Columns = max(1, min(cells, 3))
		if cells == 4 {
			f.Columns = 2
		}
	}
	if f.Width <= 0 {
		f.Width = []float64{380, 290, 220, 170}[min(f.Columns, 4)-1]
	}
	if f.Height <= 0 {
		f.Height = min(230, 0.8*f.Width)
	}
	return f
}

// phoneWidth is the room on a small phone.
const phoneWidth = 264

// Stacked returns the figure laid out for a phone, and whether that differs from what it was.
func (f Figure) Stacked() (Figure, bool) {
	f = f.withDefaults()
	if f.Width*float64(f.Columns) <= 1.15*phoneWidth {
		return f, false
	}
	f.Columns = max(1, int(1.15*phoneWidth/f.Width))
	f.Width = phoneWidth / float64(f.Columns)
	return f, true
}

// The room for a figure on a page of A4.
const pageWidth, pageHeight = 510, 600

// Pages cuts the figure between its rows into parts that each fit a printed page with no more shrinking than its width needs.
func (f Figure) Pages() (pages []Figure) {
	f = f.withDefaults()
	room, left, next := vg.Length(pageHeight*max(1, f.Width*float64(f.Columns)/pageWidth)), vg.Length(0), 0
	for _, row := range f.rows() {
		head, _, body := heights(row)
		left -= head + body + gutter
		if left < 0 {
			pages, left = append(pages, Figure{Columns: f.Columns, Width: f.Width, Height: f.Height}), room-head-body-gutter
		}
		for range row {
			panel := f.Panels[next]
			panel.Letter = cmp.Or(f.letter(next), " ")
			pages[len(pages)-1].Panels, next = append(pages[len(pages)-1].Panels, panel), next+1
		}
	}
	return pages
}

// heights returns the room that a row needs above its data, for its x axes, and for those and the data together.
func heights(row []*layout) (head, foot, body vg.Length) {
	for _, l := range row {
		head, foot, body = max(head, l.headHeight()), max(foot, l.bottom), max(body, l.bodyHeight())
	}
	return head, foot, body
}

// letter returns the letter of the i-th panel.
func (f Figure) letter(i int) string {
	if f.Panels[i].Letter == "" && len(f.Panels) > 1 && i < 26 {
		return string(rune('a' + i))
	}
	return f.Panels[i].Letter
}

// rows lays the panels out from left to right.
func (f Figure) rows() (rows [][]*layout) {
	column := f.Columns
	for i, p := range f.Panels {
		span := min(max(1, p.Span), f.Columns)
		if column+span > f.Columns {
			rows, column = append(rows, nil), 0
		}
		p.Letter = f.letter(i)
		l := newLayout(p, vg.Length(float64(column)*f.Width+gutter/2), vg.Length(float64(span)*f.Width-gutter), vg.Length(f.Height))
		rows[len(rows)-1] = append(rows[len(rows)-1], l)
		column += span
	}
	return rows
}

// shareLegend takes the legend from the panels if more than one has it and none has another.
func shareLegend(panels []*layout) legend {
	panels = slices.DeleteFunc(slices.Clone(panels), func(l *layout) bool { return len(l.legend) == 0 })
	if len(panels) < 2 || slices.ContainsFunc(panels, func(l *layout) bool { return !slices.Equal(l.legend, panels[0].legend) }) {
		return nil
	}
	shared := panels[0].legend
	for _, l := range panels {
		l.legend = nil
	}
	return shared
}

// SVG draws the figure. The result has no ids, styles or scripts, so any number of them can stand inline in a page.
func (f Figure) SVG() []byte {
	f = f.withDefaults()
	var (
		out    = new(svg)
		c      = draw.Canvas{Canvas: out}
		rows   = f.rows()
		panels = slices.Concat(rows...)
		width  = vg.Length(f.Width * float64(f.Columns))
		top    = vg.Length(-gutter / 2)
	)
	if shared := shareLegend(panels); shared != nil {
		top -= shared.draw(c, vg.Point{X: gutter / 2, Y: top}, width-gutter) + gutter/3
	}
	alignColumns(panels)
	if f.Columns == 1 { // a stack shares its x axis, so all of it leaves room for one panel's colour bar
		right := slices.Max(append(Map(panels, func(l *layout) vg.Length { return l.right }), 0))
		for _, l := range panels {
			l.right = right
		}
	}
	for _, row := range rows {
		head, foot, body := heights(row)
		for _, l := range row {
			l.draw(out, top, top-head, top-head-body+foot)
		}
		top -= head + body + gutter
	}
	return out.document(width, -top-gutter/2)
}

// alignColumns puts the y axes of panels that start in the same column on one line.
func alignColumns(panels []*layout) {
	widest := map[vg.Length]vg.Length{}
	for _, l := range panels {
		widest[l.x] = max(widest[l.x], l.left)
	}
	for _, l := range panels {
		if !l.square {
			l.inset = widest[l.x] - l.left
		}
	}
}
