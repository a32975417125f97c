package figure

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/heed-models/heed/internal/table"
)

// A value is a row of a figure's table: a point with its intervals, a cell of a heat map, or a stretch or box from low to
// high. What it lacks is NaN.
type value struct {
	Panel  int     `json:"panel"`
	Letter string  `json:"letter"`
	Title  string  `json:"title"`
	Mark   int     `json:"mark"`
	Series string  `json:"series"`
	Name   string  `json:"name"`
	XAxis  string  `json:"x_axis"`
	XName  string  `json:"x_name"`
	X      float64 `json:"x"`
	XLow   float64 `json:"x_low"`
	XHigh  float64 `json:"x_high"`
	YAxis  string  `json:"y_axis"`
	YName  string  `json:"y_name"`
	Y      float64 `json:"y"`
	YLow   float64 `json:"y_low"`
	YHigh  float64 `json:"y_high"`
	Z      float64 `json:"z"`
	Note   string  `json:"note"`
}

func blank() value {
	nan := math.NaN()
	return value{X: nan, XLow: nan, XHigh: nan, Y: nan, YLow: nan, YHigh: nan, Z: nan}
}

// Table returns the data that the figure draws, a row for each value, and nothing of where words and guides are placed. Panels
// and their marks count from 1. A series with no entry in the legend is called after what its panel measures or, on a
// picture, after its kind of mark.
func (f Figure) Table() *table.Table { return table.Of("", f.values()) }

func (f Figure) values() (all []value) {
	for i, p := range f.Panels {
		measured := cmp.Or(p.Y.Label, p.X.Label)
		if p.Y.Names != nil {
			measured = cmp.Or(p.X.Label, measured)
		}
		for m, mark := range p.Marks {
			kind := strings.ToLower(reflect.TypeOf(mark).Name())
			for _, v := range mark.values() {
				v.Panel, v.Letter, v.Title, v.Mark = i+1, strings.TrimSpace(f.letter(i)), p.Title, m+1
				v.Series, v.XAxis, v.YAxis = cmp.Or(mark.key().label, v.Series, measured, kind), p.X.Label, p.Y.Label
				v.X, v.XName = p.X.category(v.X)
				v.Y, v.YName = p.Y.category(v.Y)
				all = append(all, v)
			}
		}
	}
	return all
}

// HasIntervals reports whether the figure draws an error bar or a band.
func (f Figure) HasIntervals() bool {
	return slices.ContainsFunc(f.values(), func(v value) bool { return finite(v.X+v.Y) && (v.XLow < v.XHigh || v.YLow < v.YHigh) })
}

// category returns the place and name of the category in which x lies, or just x if the axis has none there.
func (a Axis) category(x float64) (place float64, name string) {
	for i, name := range a.Names {
		place := float64(i)
		if a.Ticks != nil {
			place = get(a.Ticks, i)
		}
		if math.Abs(place-x) < 0.5 {
			return place, name
		}
	}
	return x, ""
}

func (d Data) values() []value { return d.noted(nil) }

func (d Data) noted(notes []string) (all []value) {
	for i, x := range d.X {
		v := value{Name: d.name(i), X: x, XLow: get(d.XLow, i), XHigh: get(d.XHigh, i), Y: get(d.Y, i), YLow: get(d.YLow, i), YHigh: get(d.YHigh, i), Z: math.NaN()}
		if i < len(notes) {
			v.Note = notes[i]
		}
		if finite(v.X) && (finite(v.Y) || finite(v.YLow)) {
			all = append(all, v)
		}
	}
	return all
}

func (p Points) values() []value { return p.noted(p.Notes) }

func (h Heat) values() (all []value) {
	ys := XY(h.Y, make([]float64, len(h.Z))).X
	for j, row := range h.Z {
		for i, x := range XY(h.X, row).X {
			v := blank()
			v.X, v.Y, v.Z, v.Series = x, get(ys, j), get(row, i), cmp.Or(h.Label, "heat map")
			if !math.IsNaN(v.Z) {
				all = append(all, v)
			}
		}
	}
	return all
}

func (r Raster) values() []value {
	return Map(r.Runs, func(run Run) value {
		v := blank()
		v.XLow, v.XHigh, v.Y = run.From, run.To, run.Row
		return v
	})
}

func (r Rug) values() []value {
	return Map(r.X, func(x float64) value {
		v := blank()
		v.X = x
		return v
	})
}

func (b Box) value() value {
	v := blank()
	v.XLow, v.XHigh, v.YLow, v.YHigh = b.X, b.X+b.Width, b.Y, b.Y+b.Height
	return v
}

func (b Boxes) values() []value {
	all := Map(b.Boxes, Box.value)
	for i := range min(len(all), len(b.Notes)) {
		all[i].Name = b.Notes[i]
	}
	return all
}

func (t Tiles) values() []value {
	all := Boxes{Boxes: t.Boxes, Notes: t.Names}.values()
	for i := range all {
		all[i].Z, all[i].Series = get(t.Z, i), t.Quantity
	}
	return all
}

// values has the place of a rule with a label. One without is only a guide.
func (r Rule) values() []value {
	v := blank()
	switch {
	case r.Diagonal || r.Label == "":
		return nil
	case r.Vertical:
		v.X = r.At
	default:
		v.Y = r.At
	}
	return []value{v}
}

func (s Shade) values() []value {
	v := blank()
	v.XLow, v.XHigh = s.From, s.To
	return []value{v}
}

func (Picture) values() []value { return nil }
func (Text) values() []value    { return nil }
