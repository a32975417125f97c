package figure

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A key is an entry of a legend. One with no ink is the legend's heading.
type key struct {
	label                       string
	ink                         color.Color
	line, dashed, marker, block bool
	hollow                      bool
	shape                       Shape
}

type legend []key

const swatchWidth = 18

// newLegend gives each mark its colour, and merges the keys of marks that share a label.
func newLegend(p Panel) (l legend, inks []color.Color) {
	next := 0
	for _, mark := range p.Marks {
		k := mark.key()
		same := slices.IndexFunc(l, func(other key) bool { return other.label == k.label })
		switch {
		case k.ink != nil:
		case same >= 0:
			k.ink = l[same].ink
		case k.label == "":
			k.ink = Blue
		default:
			k.ink = Category(next)
			next++
		}
		inks = append(inks, k.ink)
		if same >= 0 {
			l[same].ink = k.ink // of the mark on top
		}
		switch {
		case same < 0 && k.label != "":
			l = append(l, k)
		case same >= 0 && k.marker:
			l[same].marker, l[same].shape, l[same].hollow = true, k.shape, k.hollow
		case same >= 0 && k.line:
			l[same].line, l[same].dashed = true, k.dashed
		}
	}
	if p.Legend != "" && l != nil {
		l = slices.Insert(l, 0, key{label: p.Legend + ":"})
	}
	return l, inks
}

const legendLine = lineHeight - 1

// lines returns the key's label as it is set in a legend of the given width.
func (k key) lines(width vg.Length) []string {
	return wrap(k.label, textStyle(9, 0, 0), width-swatchWidth+0.01)
}

func (k key) length() vg.Length {
	if k.ink == nil {
		return textStyle(9, 0, 0).Width(k.label)
	}
	return swatchWidth + textStyle(9, 0, 0).Width(k.label)
}

func (l legend) widest() vg.Length { return slices.Max(append(Map(l, key.length), 0)) }

// flow sets the keys in lines of the given width. It returns where each starts, from the top left, and their height.
func (l legend) flow(width vg.Length) (places []vg.Point, height vg.Length) {
	const gap = 12
	var x vg.Length
	for i, k := range l {
		if i == 0 || x+k.length() > width {
			x, height = 0, height+legendLine
		}
		places = append(places, vg.Point{X: x, Y: lineHeight/2 - height})
		x += k.length() + gap
		if more := len(k.lines(width)) - 1; more > 0 {
			x, height = width, height+vg.Length(more)*legendLine
		}
	}
	return places, height
}

func (l legend) draw(c draw.Canvas, corner vg.Point, width vg.Length) (height vg.Length) {
	places, height := l.flow(width)
	for i, k := range l {
		at := corner.Add(places[i])
		if k.block {
			fill(c, k.ink, vg.Rectangle{Min: at.Add(vg.Point{X: 3, Y: -4}), Max: at.Add(vg.Point{X: 14, Y: 4})}.Path())
		}
		if k.line {
			c.StrokeLine2(pen(k.ink, lineWidth, k.dashed), at.X, at.Y, at.X+15, at.Y)
		}
		if k.marker {
			k.shape.draw(c, at.Add(vg.Point{X: 7.5}), markerRadius, k.ink, k.hollow)
		}
		if k.ink != nil {
			at.X += swatchWidth
		}
		for _, line := range k.lines(width) {
			write(c, textStyle(9, draw.XLeft, 0), at, line)
			at.Y -= legendLine
		}
	}
	return height
}
