package figure

import (
	"math"
	"slices"
	"strings"

	"github.com/heed-models/heed/internal/table"
)

// A value is one thing drawn: a point with its intervals, a cell of a heat map, or a stretch or box from low to high.
// What it lacks is NaN.
type value struct {
	X, XLow, XHigh, Y, YLow, YHigh, Z float64
	Note                              string
}

func blank() value {
	nan := math.NaN()
	return value{nan, nan, nan, nan, nan, nan, nan, ""}
}

// Table returns every number that the figure draws, a row for each value. Panels and their marks count from 1.
func (f Figure) Table() *table.Table {
	t := table.New("")
	for i, p := range f.Panels {
		for m, mark := range p.Marks {
			for _, v := range mark.values() {
				t.Row().Cell("panel", i+1).Cell("letter", strings.TrimSpace(f.letter(i))).Cell("title", p.Title).Cell("mark", m+1).Cell("series", mark.key().label).
					Cell("x_axis", p.X.Label).Cell("x_name", p.X.nameAt(v.X)).Cell("x", v.X).Cell("x_low", v.XLow).Cell("x_high", v.XHigh).
					Cell("y_axis", p.Y.Label).Cell("y_name", p.Y.nameAt(v.Y)).Cell("y", v.Y).Cell("y_low", v.YLow).Cell("y_high", v.YHigh).
					Cell("z", v.Z).Cell("note", v.Note)
			}
		}
	}
	return t
}

// nameAt returns the name of the category at a place, if the axis has one there.
func (a Axis) nameAt(x float64) string {
	i := math.Round(x)
	if a.Ticks != nil {
		i = float64(slices.IndexFunc(a.Ticks, func(tick float64) bool { return math.Abs(tick-x) < 0.5 }))
	}
	if i >= 0 && i < float64(len(a.Names)) {
		return a.Names[int(i)]
	}
	return ""
}

func (d Data) values() []value { return d.noted(nil) }

func (d Data) noted(notes []string) (all []value) {
	for i, x := range d.X {
		v := value{x, get(d.XLow, i), get(d.XHigh, i), get(d.Y, i), get(d.YLow, i), get(d.YHigh, i), math.NaN(), ""}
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

func (Picture) values() []value { return nil }

func (h Heat) values() (all []value) {
	ys := XY(h.Y, make([]float64, len(h.Z))).X
	for j, row := range h.Z {
		for i, x := range XY(h.X, row).X {
			v := blank()
			v.X, v.Y, v.Z, v.Note = x, get(ys, j), get(row, i), h.Label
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

func (b Boxes) values() (all []value) {
	for i, box := range b.Boxes {
		v := blank()
		v.XLow, v.XHigh, v.YLow, v.YHigh = box.X, box.X+box.Width, box.Y, box.Y+box.Height
		if i < len(b.Notes) {
			v.Note = b.Notes[i]
		}
		all = append(all, v)
	}
	return all
}

func (r Rule) values() []value {
	v := blank()
	v.Note = "reference line"
	switch {
	case r.Diagonal:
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

func (t Text) values() []value { return XY([]float64{t.X}, []float64{t.Y}).noted([]string{t.Text}) }
