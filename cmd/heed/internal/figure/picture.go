package figure

import (
	"image"
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Picture turns its panel into a screen: no axes, square units, and y running downwards. Later marks lie over it.
type Picture struct {
	Image image.Image // nil leaves a pale ground
	Box   Box         // where it lies; the zero Box is the image's own pixels
}

// A Box is a rectangle given by its corner of least x and y, and its size.
type Box struct{ X, Y, Width, Height float64 }

func (b Box) cover(x, y *extent) {
	x.edge(b.X, b.X+b.Width)
	y.edge(b.Y, b.Y+b.Height)
}

func (b Box) in(a *area) (vg.Rectangle, bool) { return a.box(b.X, b.Y, b.X+b.Width, b.Y+b.Height) }

func (Picture) key() key { return key{} }

func (p Picture) place() Box {
	if p.Box != (Box{}) || p.Image == nil {
		return p.Box
	}
	return Box{Width: float64(p.Image.Bounds().Dx()), Height: float64(p.Image.Bounds().Dy())}
}

func (p Picture) cover(x, y *extent) { p.place().cover(x, y) }

func (p Picture) draw(a *area, _ color.Color) {
	if box, ok := p.place().in(a); ok && p.Image != nil {
		a.DrawImage(box, p.Image)
	} else if ok {
		fill(a.Canvas, Fade(Grey, 0.12), box.Path())
	}
}

// Boxes are outlined rectangles.
type Boxes struct {
	Boxes  []Box
	Notes  []string // written in each box's corner
	Label  string
	Color  color.Color
	Dashed bool
}

func (b Boxes) key() key {
	return key{label: b.Label, ink: b.Color, marker: true, shape: Square, hollow: true}
}

func (b Boxes) cover(x, y *extent) {
	for _, box := range b.Boxes {
		box.cover(x, y)
	}
}

func (b Boxes) draw(a *area, ink color.Color) {
	for i, box := range b.Boxes {
		if r, ok := box.in(a); ok {
			a.SetLineStyle(pen(ink, 1.8, b.Dashed))
			a.Stroke(r.Path())
			if i < len(b.Notes) {
				a.note(vg.Point{X: r.Min.X, Y: r.Max.Y - 7}, 3, b.Notes[i], ink)
			}
		}
	}
}

// Tiles are boxes coloured by a value, from the least (darkest) to the greatest. Those with room show their names and values.
type Tiles struct {
	Boxes    []Box
	Z        []float64
	Names    []string // written in each tile's corner
	Quantity string   // what Z is
}

func (Tiles) key() key { return key{} }

func (t Tiles) cover(x, y *extent) { Boxes{Boxes: t.Boxes}.cover(x, y) }

func (t Tiles) draw(a *area, _ color.Color) {
	low, high := Heat{Z: [][]float64{t.Z}}.limits()
	for i, box := range t.Boxes {
		r, ok := box.in(a)
		if !ok {
			continue
		}
		level, style := (t.Z[i]-low)/(high-low), textStyle(9, draw.XCenter, 0)
		fill(a.Canvas, Ramp(level), r.Path())
		if level < 0.6 {
			style.Color = White
		}
		size, number := r.Size(), strconv.FormatFloat(t.Z[i], 'f', 3, 64)
		if size.Y > lineHeight && size.X > style.Width(t.Names[i]) {
			a.note(vg.Point{X: r.Min.X, Y: r.Max.Y - 6}, 2, t.Names[i], style.Color)
		}
		if size.Y > 2*lineHeight && size.X > style.Width(number) {
			write(a.Canvas, style, r.Min.Add(size.Scale(0.5)), number)
		}
	}
}

// A Scanpath is a path through fixations, numbered from 1. It is edged in white, to show on any picture. A number that
// would cover an earlier one stands aside, on a thin line to its fixation.
type Scanpath struct {
	Data
	Label string
	Color color.Color
}

func (s Scanpath) key() key { return key{label: s.Label, ink: s.Color, line: true, marker: true} }

func (s Scanpath) draw(a *area, ink color.Color) {
	Line{Data: s.Data, Width: 3.2}.draw(a, White)
	Line{Data: s.Data, Width: 1.7}.draw(a, ink)
	style := textStyle(8.5, draw.XCenter, 0)
	style.Color = White
	var fixations, discs []vg.Point
	var numbers []string
	for i, x := range s.X {
		if at, ok := a.at(x, get(s.Y, i)); ok && a.Contains(at) {
			fixations, discs, numbers = append(fixations, at), append(discs, a.freeSpot(at, discs)), append(numbers, strconv.Itoa(i+1))
		}
	}
	for i, at := range fixations {
		if at != discs[i] {
			a.stroke(pen(White, 2, false), at, discs[i])
			a.stroke(pen(Black, 0.7, false), at, discs[i])
			Circle.draw(a.Canvas, at, 1.6, Black, false)
		}
	}
	for i, disc := range discs {
		Circle.draw(a.Canvas, disc, discRadius, White, false)
		Circle.draw(a.Canvas, disc, discRadius-0.8, ink, false)
		write(a.Canvas, style, disc, numbers[i])
	}
}

const discRadius = 7 // around a fixation's number

// freeSpot returns the nearest place to a point, along a sunflower's spiral, at which a disc covers no other's number.
func (a *area) freeSpot(at vg.Point, taken []vg.Point) vg.Point {
	const tries, goldenAngle = 500, 2 * math.Pi / (math.Phi * math.Phi)
	for k := range tries {
		sin, cos := math.Sincos(goldenAngle * float64(k))
		spot := at.Add(vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}.Scale(vg.Length(3 * math.Sqrt(float64(k)))))
		covers := func(p vg.Point) bool { return math.Hypot(float64(p.X-spot.X), float64(p.Y-spot.Y)) < 1.8*discRadius }
		if a.Contains(spot) && !slices.ContainsFunc(taken, covers) {
			return spot
		}
	}
	return at
}
