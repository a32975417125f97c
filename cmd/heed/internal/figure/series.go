package figure

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	lineWidth    = 1.4
	markerRadius = 2.4
)

// A Line joins points, with a gap at each that is missing. Intervals in y are a band around it.
type Line struct {
	Data
	Label  string
	Color  color.Color
	Width  float64 // 0 is the usual
	Dashed bool
	Steps  bool // each value holds until the next x
}

func (l Line) key() key { return key{label: l.Label, ink: l.Color, line: true, dashed: l.Dashed} }

func (l Line) draw(a *area, ink color.Color) {
	lows, highs := l.runs(a, l.YLow, l.YHigh), l.runs(a, l.YHigh, l.YLow)
	for i := range lows {
		slices.Reverse(highs[i])
		a.FillPolygon(Fade(ink, 0.2), a.ClipPolygonXY(append(lows[i], highs[i]...)))
	}
	for _, run := range l.runs(a, l.Y, l.Y) {
		a.stroke(pen(ink, cmp.Or(l.Width, lineWidth), l.Dashed), run...)
	}
}

// runs returns the unbroken stretches of y over which its partner exists too.
func (l Line) runs(a *area, y, partner []float64) (runs [][]vg.Point) {
	var run []vg.Point
	for i := range len(l.X) + 1 {
		p, ok := a.at(get(l.X, i), get(y, i))
		if _, paired := a.at(get(l.X, i), get(partner, i)); !ok || !paired {
			if run != nil {
				runs, run = append(runs, run), nil
			}
			continue
		}
		if l.Steps && run != nil {
			run = append(run, vg.Point{X: p.X, Y: run[len(run)-1].Y})
		}
		run = append(run, p)
	}
	return runs
}

// Points are markers, with error bars for their intervals. Sets whose bars would hide each other are drawn a little apart.
type Points struct {
	Data
	Label  string
	Color  color.Color
	Radius float64   // 0 is the usual
	Radii  []float64 // for each point, if they differ
	Notes  []string  // written beside each point
	Shape  Shape
	Hollow bool
	Joined bool // by a line
	Dashed bool // that line
	Faint  bool // the error bars are pale, for curves so crowded that full ones would hide them
}

func (p Points) key() key {
	return key{label: p.Label, ink: p.Color, line: p.Joined, dashed: p.Dashed, marker: true, shape: p.Shape, hollow: p.Hollow}
}

func (p Points) draw(a *area, ink color.Color) {
	if p.Joined {
		Line{Data: Data{X: p.X, Y: p.Y}, Dashed: p.Dashed}.draw(a, ink)
	}
	if p.Faint {
		p.drawErrorBars(a, Fade(ink, 0.3))
	} else {
		p.drawErrorBars(a, ink)
	}
	for i, x := range p.X {
		at, ok := a.at(x, get(p.Y, i))
		if !ok || !a.Contains(at) {
			continue
		}
		radius := vg.Length(cmp.Or(p.Radius, markerRadius))
		if finite(get(p.Radii, i)) {
			radius = vg.Length(p.Radii[i])
		}
		p.Shape.draw(a.Canvas, at, radius, ink, p.Hollow)
		if i < len(p.Notes) {
			a.note(at.Add(vg.Point{Y: radius + 4}), radius+1, p.Notes[i], Black)
		}
	}
}

func (d Data) drawErrorBars(a *area, ink color.Color) {
	bar := func(x0, y0, x1, y1 float64) {
		p, ok0 := a.at(x0, y0)
		if q, ok1 := a.at(x1, y1); ok0 && ok1 {
			a.stroke(pen(ink, 0.9, false), p, q)
		}
	}
	for i, x := range d.X {
		if y := get(d.Y, i); finite(y) {
			bar(x, get(d.YLow, i), x, get(d.YHigh, i))
			bar(get(d.XLow, i), y, get(d.XHigh, i), y)
		}
	}
}

// A Shape is the outline of a marker.
type Shape int

// The shapes of markers.
const (
	Circle Shape = iota
	Square
	Triangle
	Diamond
)

func (s Shape) draw(c draw.Canvas, at vg.Point, radius vg.Length, ink color.Color, hollow bool) {
	var path vg.Path
	corners, turn := 4, 0.0
	switch s {
	case Circle:
		path.Arc(at, radius, 0, 2*math.Pi)
		corners = 0
	case Square:
		turn = 0.5
	case Triangle:
		corners = 3
	}
	for i := range corners {
		sin, cos := math.Sincos(2 * math.Pi * (float64(i) + turn) / float64(corners))
		path.Line(at.Add(vg.Point{X: vg.Length(sin), Y: vg.Length(cos)}.Scale(1.3 * radius)))
	}
	path.Close()
	if !hollow {
		fill(c, ink, path)
		return
	}
	c.SetLineStyle(pen(ink, 1.1, false))
	c.Stroke(path)
}

// Bars rise from zero, with error bars for their intervals. Several sets in a panel stand side by side, unless they
// have a Width: the bars of a [Histogram] take that of its bins.
type Bars struct {
	Data
	Label string
	Color color.Color
	Width float64 // in the units of x
}

func (b Bars) key() key { return key{label: b.Label, ink: b.Color, block: true} }

func (b Bars) cover(x, y *extent) {
	b.Data.cover(x, y)
	y.edge(0)
	half := cmp.Or(b.Width, spacing(b.X)) / 2
	for _, centre := range b.X {
		x.edge(centre-half, centre+half)
	}
}

// spacing returns the least distance between neighbours, or 1 if there are none.
func spacing(values []float64) float64 {
	least := math.Inf(1)
	for i := 1; i < len(values); i++ {
		if gap := math.Abs(values[i] - values[i-1]); gap > 0 {
			least = min(least, gap)
		}
	}
	if finite(least) {
		return least
	}
	return 1
}

func (b Bars) draw(a *area, ink color.Color) {
	if b.Width == 0 {
		b.Width = 0.76 * spacing(b.X) / float64(a.barSets)
		shift := b.Width * (float64(a.barsSet) - float64(a.barSets-1)/2)
		b.X = Map(b.X, func(x float64) float64 { return x + shift })
		a.barsSet++
	}
	for i, x := range b.X {
		if r, ok := a.box(x-b.Width/2, max(0, a.y.low), x+b.Width/2, get(b.Y, i)); ok {
			fill(a.Canvas, ink, r.Path())
		}
	}
	b.drawErrorBars(a, Black)
}

// A Raster shows events and stretches of time, a row a trial.
type Raster struct {
	Runs   []Run
	Label  string
	Color  color.Color
	Height float64 // as a share of a row; 0 is 0.8
}

// A Run is a stretch of one row of a [Raster]. One with From equal to To is drawn as a tick.
type Run struct{ Row, From, To float64 }

func (r Raster) key() key { return key{label: r.Label, ink: r.Color, block: true} }

func (r Raster) cover(x, y *extent) {
	for _, run := range r.Runs {
		x.edge(run.From, run.To)
		y.edge(run.Row-0.5, run.Row+0.5)
	}
}

func (r Raster) draw(a *area, ink color.Color) {
	const thinnest = 1.0
	half := cmp.Or(r.Height, 0.8) / 2
	for _, run := range r.Runs {
		if box, ok := a.box(run.From, run.Row-half, run.To, run.Row+half); ok {
			if run.From == run.To {
				box.Min.X, box.Max.X = box.Min.X-thinnest/2, box.Max.X+thinnest/2
			}
			fill(a.Canvas, ink, box.Path())
		}
	}
}

// A Rug marks places along x with ticks at the top of the panel.
type Rug struct {
	X     []float64
	Label string
	Color color.Color
}

func (r Rug) key() key { return key{label: r.Label, ink: r.Color, block: true} }

func (r Rug) cover(x, _ *extent) { x.add(r.X...) }

func (r Rug) draw(a *area, ink color.Color) {
	const length = 5
	for _, x := range r.X {
		if at, ok := a.at(x, a.y.low); ok {
			a.stroke(pen(ink, 0.7, false), vg.Point{X: at.X, Y: a.Max.Y}, vg.Point{X: at.X, Y: a.Max.Y - length})
		}
	}
}
