package figure

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// An Axis describes one side of a panel. The zero Axis is linear and fits the data.
type Axis struct {
	Label    string    // with its unit
	Min, Max float64   // the range, if Min < Max
	Zero     bool      // a fitted range reaches 0
	Log      bool      // logarithmic
	Whole    bool      // ticks fall on whole numbers
	Ticks    []float64 // where the ticks are, if not chosen by heed
	Names    []string  // labels for Ticks or, without those, for categories at 0, 1, 2, ...
	Reverse  bool      // values rise leftwards or downwards
	Clamp    bool      // a value beyond the range is drawn at its end
	Hidden   bool      // no line, ticks or label
}

// huge bounds what is drawn, so that no range or ratio overflows.
const huge = 1e150

func finite(x float64) bool { return math.Abs(x) < huge }

// An extent gathers the range that an axis must show.
type extent struct {
	log               bool
	low, high         float64 // of values that need a margin around them
	edgeLow, edgeHigh float64 // of values that may lie on the border
}

func newExtent(a Axis) *extent {
	e := &extent{a.Log, math.Inf(1), math.Inf(-1), math.Inf(1), math.Inf(-1)}
	if a.Zero {
		e.edge(0)
	}
	if a.Ticks == nil && a.Names != nil {
		e.edge(-0.5, float64(len(a.Names))-0.5)
	}
	return e
}

func (e *extent) widen(low, high *float64, values []float64) {
	for _, v := range values {
		if finite(v) && (!e.log || v > 1/huge) {
			*low, *high = min(*low, v), max(*high, v)
		}
	}
}

func (e *extent) add(values ...float64)  { e.widen(&e.low, &e.high, values) }
func (e *extent) edge(values ...float64) { e.widen(&e.edgeLow, &e.edgeHigh, values) }

// limits returns a range that is never empty.
func (e *extent) limits() (low, high float64) {
	const margin = 0.04
	low, high = min(e.low, e.edgeLow), max(e.high, e.edgeHigh)
	to, from := func(x float64) float64 { return x }, func(x float64) float64 { return x }
	if e.log {
		to, from = math.Log, math.Exp
	}
	if low > high {
		return from(0), from(1)
	}
	span := to(high) - to(low)
	if span <= 1e-9*math.Abs(to(high))+1/huge {
		half := max(0.1*math.Abs(to(high)), 0.5)
		return from(to(low) - half), from(to(high) + half)
	}
	if e.low < e.edgeLow {
		low = from(to(low) - margin*span)
	}
	if e.high > e.edgeHigh {
		high = from(to(high) + margin*span)
	}
	return low, high
}

// A scale is an axis with its range settled.
type scale struct {
	Axis
	low, high float64
}

func (a Axis) scale(e *extent) scale {
	if a.Min < a.Max && finite(a.Max-a.Min) && (!a.Log || a.Min > 0) {
		return scale{a, a.Min, a.Max}
	}
	low, high := e.limits()
	return scale{a, low, high}
}

// position returns how far along the axis a value lies, from 0 to 1. Far-off values are drawn in, to keep clipping exact.
func (s scale) position(x float64) float64 {
	u := (x - s.low) / (s.high - s.low)
	if s.Log {
		u = math.Log(x/s.low) / math.Log(s.high/s.low)
	}
	if s.Reverse {
		u = 1 - u
	}
	if !finite(u) {
		return math.NaN()
	}
	if s.Clamp {
		return max(0, min(1, u))
	}
	return max(-1e6, min(1e6, u))
}

// placed returns about count ticks, each with its position for a value.
func (s scale) placed(count float64) []plot.Tick {
	return Map(s.ticks(s.low, s.high, count), func(t plot.Tick) plot.Tick {
		return plot.Tick{Value: max(0, min(1, s.position(t.Value))), Label: t.Label}
	})
}

// configure gives gonum a plain axis from 0 to 1. On a log axis of its own it would make room for the label off centre.
func (s scale) configure(out *plot.Axis, length vg.Length) {
	out.Min, out.Max = 0, 1
	out.Padding, out.Width, out.Color = 0, 0.7, Black
	out.Tick.Length, out.Tick.LineStyle = 3.5, out.LineStyle
	if s.Hidden {
		out.Width, out.Tick.Marker = 0, plot.ConstantTicks(nil)
		return
	}
	out.Label.TextStyle, out.Label.Padding = textStyle(10, draw.XCenter, draw.YBottom), 4
	out.Label.Text = folded(s.Label, out.Label.TextStyle, length+20)
	out.Tick.Label = textStyle(9, out.Tick.Label.XAlign, out.Tick.Label.YAlign)
}

// configureY sets up an upright axis, whose names may be so wide.
func (s scale) configureY(out *plot.Axis, length, room vg.Length) {
	s.configure(out, length)
	if !s.Hidden {
		out.Tick.Marker = foldTicks(s.placed(max(2, float64(length/30))), out.Tick.Label, room)
	}
}

func (s scale) configureX(out *plot.Axis, length vg.Length) {
	s.configure(out, length)
	if !s.Hidden {
		out.Tick.Marker = s.fitTicks(&out.Tick.Label, length)
	}
}

func foldTicks(ticks []plot.Tick, style text.Style, width vg.Length) plot.ConstantTicks {
	return Map(ticks, func(t plot.Tick) plot.Tick { return plot.Tick{Value: t.Value, Label: folded(t.Label, style, width)} })
}

// fitTicks returns ticks whose labels have room side by side. Numbers are thinned out. Names are wrapped or else turned:
// short ones to a slant, and long ones upright, which takes no width from the data.
func (s scale) fitTicks(style *text.Style, length vg.Length) (ticks plot.ConstantTicks) {
	const gap, mostLines, longestSlanted, longestUpright = 4, 4, 50, 100
	style.YAlign = draw.YTop - 0.15
	room := func(i int) vg.Length { return length * vg.Length(math.Abs(ticks[i].Value-ticks[i-1].Value)) }
	slot := length // for one name
	for count := max(2, float64(length/42)); count >= 2; count *= 0.8 {
		ticks = s.placed(count)
		crowded := len(ticks) == 1 && style.Width(ticks[0].Label) > length
		for i := 1; i < len(ticks); i++ {
			crowded = crowded || (style.Width(ticks[i].Label)+style.Width(ticks[i-1].Label))/2+gap > room(i)
			slot = min(slot, room(i))
		}
		if !crowded {
			return ticks
		}
	}
	if !slices.ContainsFunc(ticks, func(t plot.Tick) bool { return !wrapsWhole(t.Label, *style, slot-gap, mostLines) }) {
		style.YAlign = draw.YTop
		return foldTicks(ticks, *style, slot-gap)
	}
	style.Rotation, style.XAlign, style.YAlign = math.Pi/4, draw.XRight, draw.YCenter
	if slices.ContainsFunc(ticks, func(t plot.Tick) bool { return style.Width(t.Label) > longestSlanted }) {
		style.Rotation = math.Pi / 2
		if upright := foldTicks(ticks, *style, longestUpright); !slices.ContainsFunc(upright, func(t plot.Tick) bool { return style.Height(t.Label) > slot }) {
			ticks = upright
		}
	}
	for i := range ticks {
		ticks[i].Label = strings.ReplaceAll(ticks[i].Label, "\n", " \n") + " "
	}
	return ticks
}

// ticks returns about count ticks between low and high, or more if that would leave a single one, which gives no scale.
func (a Axis) ticks(low, high, count float64) []plot.Tick {
	const most = 20
	ticks := a.roughTicks(low, high, count)
	for ; len(ticks) < 2 && count < most; count++ {
		ticks = a.roughTicks(low, high, count+1)
	}
	return ticks
}

func (a Axis) roughTicks(low, high, count float64) (ticks []plot.Tick) {
	values := a.Ticks
	switch {
	case values != nil:
	case a.Names != nil:
		for i := range a.Names {
			values = append(values, float64(i))
		}
	case a.Log && high/low >= 8:
		values = logTicks(low, high, count)
	default:
		values = linearTicks(low, high, count, a.Whole)
	}
	for i, v := range values {
		label := tickLabel(v)
		if i < len(a.Names) {
			label = a.Names[i]
		}
		if low-1e-9*math.Abs(low) <= v && v <= high+1e-9*math.Abs(high) {
			ticks = append(ticks, plot.Tick{Value: v, Label: label})
		}
	}
	return ticks
}

// linearTicks steps by 1, 2 or 5 times a power of ten.
func linearTicks(low, high, count float64, whole bool) (values []float64) {
	rough := (high - low) / count
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if factor*step >= rough/1.5 {
			step *= factor
			break
		}
	}
	if whole {
		step = max(step, 1)
	}
	first := math.Ceil(low/step - 1e-9)
	for i := range 2 * int(count+1) {
		values = append(values, (first+float64(i))*step)
	}
	return values
}

// logTicks marks 1, 2 and 5 in each decade if there is room, and else whole decades.
func logTicks(low, high, count float64) (values []float64) {
	decades := math.Log10(high) - math.Log10(low)
	factors, stride := []float64{1}, max(1, math.Round(decades/count))
	if 3*decades <= 1.5*count || decades < 2 {
		factors = []float64{1, 2, 5}
	}
	for power := stride * math.Floor(math.Log10(low)/stride); power <= math.Log10(high)+1e-9; power += stride {
		for _, factor := range factors {
			values = append(values, factor*math.Pow(10, power))
		}
	}
	return values
}

func tickLabel(v float64) string {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 12, 64), 64) // drops the error in a multiple of 0.1
	label := strconv.FormatFloat(v, 'f', -1, 64)
	switch size := math.Abs(v); {
	case size == 0:
		return "0"
	case size >= 1e6 && size < 1e10 && math.Mod(size, 1e4) == 0:
		label = strconv.FormatFloat(v/1e6, 'f', -1, 64) + "M"
	case size >= 1e4 && size < 1e6 && math.Mod(size, 1e3) == 0:
		label = strconv.FormatFloat(v/1e3, 'f', -1, 64) + "k"
	case size >= 1e10 || size < 1e-4:
		label = strings.NewReplacer("e-0", "e-", "e+", "e").Replace(strconv.FormatFloat(v, 'e', -1, 64))
	}
	return strings.ReplaceAll(label, "-", "−")
}
