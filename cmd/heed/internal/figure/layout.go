package figure

import (
	"image/color"
	"strings"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// textStyle returns a text style. Liberation Sans has the widths of Arial and Helvetica, which viewers draw in its place.
func textStyle(size vg.Length, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{
		Color: Black, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		XAlign: x, YAlign: y, Handler: plot.DefaultTextHandler,
	}
}

// write draws one line of text whose capitals are centred on the height of at.
func write(c draw.Canvas, style text.Style, at vg.Point, s string) {
	face := font.DefaultCache.Lookup(style.Font, style.Font.Size)
	c.SetColor(style.Color)
	c.FillString(face, vg.Point{X: at.X + vg.Length(style.XAlign)*face.Width(s), Y: at.Y - 0.35*style.Font.Size}, s)
}

// A layout is a panel with its place and margins worked out.
type layout struct {
	Panel
	plot             *plot.Plot
	across, up       scale
	inks             []color.Color // for each mark
	legend           legend
	title            []string
	heat             *Heat // the first that needs a colour bar
	square           bool  // a unit is as long on both axes
	x, width, height vg.Length
	left, bottom     vg.Length // the room that the axes take
	inset, right     vg.Length // the room left free on each side
}

func newLayout(p Panel, x, width, height vg.Length) *layout {
	l := &layout{Panel: p, plot: plot.New(), x: x, width: width, height: height}
	l.plot.BackgroundColor = nil
	scale{Axis: Axis{Hidden: true}}.configure(&l.plot.X, 0) // until the y axis has shown how much room is left
	l.legend, l.inks = newLegend(p)
	l.title = wrap(p.Title, textStyle(10, 0, 0), width-l.letterWidth())
	xs, ys := newExtent(p.X), newExtent(p.Y)
	for _, mark := range p.Marks {
		mark.cover(xs, ys)
		switch m := mark.(type) {
		case Picture:
			l.square, l.X.Hidden, l.Y.Hidden, l.Y.Reverse = true, true, true, true
		case Heat:
			if l.heat == nil && m.Label != "" {
				l.heat, l.right = &m, colourBarWidth
			}
		}
	}
	l.across, l.up = l.X.scale(xs), l.Y.scale(ys)
	l.up.configureY(&l.plot.Y, height-30, 0.45*width)
	l.across.configureX(&l.plot.X, width-l.right-max(40, l.plot.DataCanvas(canvasOf(width, height)).Min.X))
	inner := l.plot.DataCanvas(canvasOf(width, height))
	l.left, l.bottom = inner.Min.X, inner.Min.Y
	l.height += max(0, l.bottom-usualBottom) // so that long names take no room from the data
	return l
}

// usualBottom is the room for a row of numbers and two lines of label.
const usualBottom = 46

func canvasOf(width, height vg.Length) draw.Canvas {
	return draw.Canvas{Rectangle: vg.Rectangle{Max: vg.Point{X: width, Y: height}}}
}

func (l *layout) letterWidth() vg.Length {
	if strings.TrimSpace(l.Letter) == "" {
		return 0
	}
	return textStyle(12, 0, 0).Width(l.Letter) + 8
}

func (l *layout) titleHeight() vg.Length {
	if l.letterWidth() > 0 || len(l.title) > 0 {
		return vg.Length(max(1, len(l.title)))*lineHeight + 3
	}
	return 0
}

// legendIndent starts the legend above the data, unless a key needs more room than that.
func (l *layout) legendIndent() vg.Length {
	return max(0, min(l.inset+l.left, l.width-l.legend.widest()))
}

func (l *layout) headHeight() vg.Length {
	_, height := l.legend.flow(l.width - l.legendIndent())
	return l.titleHeight() + height + 3
}

// aspect returns the height of the axes' ranges over their width.
func (l *layout) aspect() vg.Length {
	return vg.Length((l.up.high - l.up.low) / (l.across.high - l.across.low))
}

func (l *layout) bodyHeight() vg.Length {
	if l.square {
		return min(l.height, (l.width-l.right)*l.aspect())
	}
	return l.height
}

// draw draws the title from the height top, and the data between the heights ceiling and floor.
func (l *layout) draw(out *svg, top, ceiling, floor vg.Length) {
	c := draw.Canvas{Canvas: out}
	bold := textStyle(12, draw.XLeft, 0)
	bold.Font.Weight = xfont.WeightBold
	write(c, bold, vg.Point{X: l.x, Y: top - lineHeight/2}, l.Letter)
	for i, line := range l.title {
		write(c, textStyle(10, draw.XLeft, 0), vg.Point{X: l.x + l.letterWidth(), Y: top - lineHeight/2 - vg.Length(i)*lineHeight}, line)
	}
	l.legend.draw(c, vg.Point{X: l.x + l.legendIndent(), Y: ceiling + l.headHeight() - l.titleHeight()}, l.width-l.legendIndent())

	c.Min, c.Max = vg.Point{X: l.x + l.inset, Y: floor - l.bottom}, vg.Point{X: l.x + l.width - l.right, Y: ceiling}
	if l.square {
		height := l.bodyHeight()
		c.Min.Y, c.Max.X = ceiling-height, c.Min.X+height/l.aspect()
	}
	a := &area{Canvas: l.plot.DataCanvas(c), out: out, x: l.across, y: l.up}
	for _, mark := range l.Marks {
		if b, ok := mark.(Bars); ok && b.Width == 0 {
			a.barSets++
		}
	}
	dodges := a.dodges(l.Marks)
	for i, mark := range l.Marks {
		a.dodge = vg.Point{}
		if p, ok := mark.(Points); ok {
			a.dodge = dodges[p.Label]
		}
		mark.draw(a, l.inks[i])
	}
	l.plot.Draw(c)
	if l.heat != nil {
		l.heat.drawBar(a.Canvas)
	}
}

// An area is the part of a panel that holds the data.
type area struct {
	draw.Canvas
	out              *svg
	x, y             scale
	dodge            vg.Point // of the mark that is being drawn
	barSets, barsSet int      // how many sets of bars stand side by side, and how many of them are drawn
}

// at returns where a data point lies, and whether it has a place at all.
func (a *area) at(x, y float64) (vg.Point, bool) {
	u, v := a.x.position(x), a.y.position(y)
	return vg.Point{X: a.X(u), Y: a.Y(v)}.Add(a.dodge), finite(u) && finite(v)
}

func (a *area) stroke(style draw.LineStyle, points ...vg.Point) {
	if len(points) > 1 {
		a.StrokeLines(style, a.ClipLinesXY(points)...)
	}
}

// box returns the visible part of the rectangle between two data points.
func (a *area) box(x0, y0, x1, y1 float64) (vg.Rectangle, bool) {
	p, ok0 := a.at(x0, y0)
	q, ok1 := a.at(x1, y1)
	r := vg.Rectangle{
		Min: vg.Point{X: max(a.Min.X, min(p.X, q.X)), Y: max(a.Min.Y, min(p.Y, q.Y))},
		Max: vg.Point{X: min(a.Max.X, max(p.X, q.X)), Y: min(a.Max.Y, max(p.Y, q.Y))},
	}
	return r, ok0 && ok1 && r.Min.X <= r.Max.X && r.Min.Y <= r.Max.Y
}

func fill(c draw.Canvas, ink color.Color, path vg.Path) {
	c.SetColor(ink)
	c.Fill(path)
}

func pen(ink color.Color, width float64, dashed bool) draw.LineStyle {
	style := draw.LineStyle{Color: ink, Width: vg.Length(width)}
	if dashed {
		style.Dashes = []vg.Length{4, 2.5}
	}
	return style
}
