package figure

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot"
	"pgregory.net/rapid"

	"github.com/heed-models/heed/estimate"
)

// gallery uses every mark.
func gallery() Figure {
	x := []float64{1, 2, 3, 4, 5}
	series := func(gain float64) Data {
		return Estimates(x, Map(x, func(x float64) estimate.Estimate { return estimate.Normal(1-math.Exp(-gain*x), 0.03) }))
	}
	ordered := Panel{Title: "Bands in an ordered ramp, under a title long enough to wrap", Legend: "β", X: Axis{Label: "Time (s)"}, Y: Axis{Label: "Hit rate", Min: 0, Max: 1}}
	for i := range 6 {
		ordered.Add(Line{Data: series(0.1 * float64(i+1)), Label: strconv.Itoa(10 * i), Color: Ordered(i, 6)})
	}
	picture := image.NewNRGBA(image.Rect(0, 0, 12, 9))
	z := make([][]float64, 9)
	for j := range z {
		for i := range 12 {
			picture.Set(i, j, Ramp(float64(i*j)/88))
			z[j] = append(z[j], math.Sin(float64(i)/2)*float64(j))
		}
	}
	return New(ordered,
		Panel{Title: "Points", X: Axis{Label: "Reward", Log: true}, Y: Axis{Label: "Fixations α"}, Marks: []Mark{
			Rule{At: 0.5, Label: "chance"}, Points{Data: series(0.3), Label: "model", Joined: true, Notes: []string{"first"}},
			Points{Data: series(1), Label: "people", Shape: Square, Hollow: true}, Text{X: 3, Y: 0.3, Text: "text"},
		}},
		Panel{Title: "Bars", X: Axis{Names: []string{"aeroplane", "automobile", "bird", "cat", "deer"}}, Marks: []Mark{
			Bars{Data: XY(nil, series(1).Y), Label: "one"}, Bars{Data: XY(nil, series(0.2).Y), Label: "two"},
		}},
		Panel{Title: "Heat", X: Axis{Label: "x"}, Y: Axis{Label: "y"}, Marks: []Mark{Heat{Z: z, Label: "Value"}}},
		Panel{Title: "Raster", X: Axis{Label: "Time (s)"}, Y: Axis{Label: "Trial", Whole: true, Reverse: true}, Marks: []Mark{
			Shade{From: 2, To: 3, Label: "signal"}, Raster{Runs: []Run{{1, 0, 1}, {2, 1, 4}}, Label: "attention"},
			Raster{Runs: []Run{{3, 2, 2}}, Label: "lick"}, Rug{X: []float64{0.5, 3.5}, Label: "reward"},
		}},
		Panel{Title: "Picture", Marks: []Mark{
			Picture{Image: picture},
			Boxes{Boxes: []Box{{8, 5, 3, 3}}, Label: "target", Color: Vermilion}, Scanpath{Data: XY([]float64{2, 7, 9.5}, []float64{2, 1.5, 6.5})},
		}},
		Panel{Span: 2, X: Axis{Label: "Steps", Log: true}, Y: Axis{Label: "Return"}, Marks: []Mark{
			Line{Data: XY([]float64{1e3, 1e4, 1e5, 1e7}, []float64{-2000, 100, 4000, 5000}), Steps: true},
		}},
		Panel{Marks: []Mark{Bars{Data: XY(estimate.Histogram([]float64{1, 2, 2, 3, 2.5}, 0, 4, 8)), Width: 0.5}, Rule{Diagonal: true}}},
		Panel{Title: "Tiles", Marks: []Mark{
			Picture{Box: Box{0, 0, 2, 1}},
			Tiles{Boxes: []Box{{0, 0, 1, 1}, {1, 0, 1, 1}}, Z: []float64{0.25, 0.75}, Names: []string{"left", "right"}, Quantity: "priority"},
		}},
	)
}

// texts parses an SVG and returns the position of each piece of text.
func texts(t interface{ Fatal(...any) }, svg []byte) map[string][2]float64 {
	found, decoder := map[string][2]float64{}, xml.NewDecoder(bytes.NewReader(svg))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return found
		} else if err != nil {
			t.Fatal(err)
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "text" {
			var text struct {
				X    float64 `xml:"x,attr"`
				Y    float64 `xml:"y,attr"`
				Text string  `xml:",chardata"`
			}
			if err := decoder.DecodeElement(&text, &start); err != nil {
				t.Fatal(err)
			}
			found[text.Text] = [2]float64{text.X, text.Y}
		}
	}
}

func TestGalleryShowsEveryLabel(t *testing.T) {
	svg := gallery().SVG()
	if path := os.Getenv("HEED_GALLERY"); path != "" {
		if err := os.WriteFile(path, svg, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	found := texts(t, svg)
	for _, want := range []string{"a", "h", "β:", "Fixations α", "chance", "first", "automobile ", "Value", "lick", "target", "10M", "−2000"} {
		if _, ok := found[want]; !ok {
			t.Errorf("no text %q", want)
		}
	}
}

func TestPointsLieWhereTheAxesSay(t *testing.T) {
	svg := New(Panel{
		X: Axis{Min: 1, Max: 100, Log: true}, Y: Axis{Min: 0, Max: 4},
		Marks: []Mark{Line{Data: XY([]float64{1, 10, 100, 5, 100, 10}, []float64{0, 1, 4, math.NaN(), 0, 8}), Label: "line"}},
	}).SVG()
	match := regexp.MustCompile(`d="M(\S+) (\S+?)L(\S+) (\S+?)L(\S+) (\S+?)M\S+ \S+?L\S+ (\S+?)"`).FindSubmatch(svg)
	if match == nil {
		t.Fatalf("want a line with one gap in\n%s", svg)
	}
	p := Map(match, func(b []byte) float64 { x, _ := strconv.ParseFloat(string(b), 64); return x })
	if x, y := (p[3]-p[1])/(p[5]-p[1]), (p[4]-p[2])/(p[6]-p[2]); math.Abs(x-0.5) > 1e-3 || math.Abs(y-0.25) > 1e-3 {
		t.Errorf("(10, 1) lies at (%g, %g) of the axes, want (0.5, 0.25)", x, y)
	}
	if top := p[6]; math.Abs(p[7]-top) > 0.02 || texts(t, svg)["line"][1] >= top {
		t.Errorf("the line must be cut at the top of the data, %g, and the legend lie above it:\n%s", top, svg)
	}
}

func TestALongLabelOnALogAxisTakesNoRoomFromTheData(t *testing.T) {
	lastTick := func(label string) float64 {
		panel := Panel{X: Axis{Min: 1, Max: 1000, Log: true, Label: label}, Marks: []Mark{Line{Data: XY([]float64{1, 1000}, []float64{0, 1})}}}
		return texts(t, New(panel).SVG())["1000"][0]
	}
	if short, long := lastTick("x"), lastTick("Mean squared error from the curve of people"); short != long {
		t.Errorf("the axis ends at %g under a short label and at %g under a long one", short, long)
	}
}

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		axis      Axis
		low, high float64
		want      []string
	}{
		{Axis{}, 0, 1, []string{"0", "0.2", "0.4", "0.6", "0.8", "1"}},
		{Axis{}, -0.13, 0.33, []string{"−0.1", "0", "0.1", "0.2", "0.3"}},
		{Axis{Whole: true}, 0.9, 3.1, []string{"1", "2", "3"}},
		{Axis{Log: true}, 0.9, 30, []string{"1", "2", "5", "10", "20"}},
		{Axis{Log: true}, 1e-5, 0.1, []string{"1e−5", "0.0001", "0.001", "0.01", "0.1"}},
	} {
		if got := Map(c.axis.ticks(c.low, c.high, 5), func(t plot.Tick) string { return t.Label }); !slices.Equal(got, c.want) {
			t.Errorf("ticks from %g to %g = %q, want %q", c.low, c.high, got, c.want)
		}
	}
}

func TestAnyNumbersAndTextGiveSoundSVG(t *testing.T) {
	number := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{0, 1, -1, math.NaN(), math.Inf(1), math.MaxFloat64, -math.MaxFloat64}))
	numbers := rapid.SliceOfN(number, 0, 4)
	broken := regexp.MustCompile(`="[^"]*(NaN|Inf)[^"]*"|<script|text-rendering`) // CairoSVG garbles text that has the last
	rapid.Check(t, func(t *rapid.T) {
		d := Data{X: numbers.Draw(t, "x"), Y: numbers.Draw(t, "y"), YLow: numbers.Draw(t, "low"), YHigh: numbers.Draw(t, "high")}
		label := "<script>" + rapid.String().Draw(t, "label")
		svg := New(Panel{
			Title: label, X: Axis{Log: rapid.Bool().Draw(t, "log x"), Label: label}, Y: Axis{Log: rapid.Bool().Draw(t, "log y")},
			Marks: []Mark{Line{Data: d, Label: label}, Points{Data: d}, Bars{Data: d}, Heat{X: d.X, Z: [][]float64{d.Y, d.YLow}, Label: "z"}},
		}, Panel{Marks: []Mark{Picture{}, Scanpath{Data: d}}}).SVG()
		texts(t, svg)
		if bad := broken.Find(regexp.MustCompile(`base64,[^"]*`).ReplaceAll(svg, nil)); bad != nil {
			t.Fatalf("the SVG holds %s", bad)
		}
	})
}

func BenchmarkGallery(b *testing.B) {
	f := gallery()
	for b.Loop() {
		f.SVG()
	}
}

func TestLongNamesAreWholeAndLeaveRoomForTheData(t *testing.T) {
	for _, names := range [][]string{
		{"saline_small_reward", "muscimol_large_reward"},
		{strings.Repeat("W", 35), strings.Repeat("x", 35), "muscimol_large_reward_second_cohort", "d"},
	} {
		const width = 152 // of five panels in a row
		panel := Panel{X: Axis{Label: "Condition", Names: names}, Y: Axis{Label: "Hits", Min: 0, Max: 1}}
		for i, name := range names {
			panel.Add(Points{Data: XY([]float64{float64(i)}, []float64{0.5}), Label: name})
		}
		l := newLayout(panel, 0, width, 180)
		if data := l.plot.DataCanvas(canvasOf(width, l.height)).Size(); data.X < 0.6*width || data.Y < 120 {
			t.Errorf("%q leave the data %.0f by %.0f points", names, data.X, data.Y)
		}
		for i, tick := range l.plot.X.Tick.Marker.Ticks(0, 1) {
			if got := strings.Join(strings.Fields(tick.Label), ""); got != names[i] {
				t.Errorf("the axis has %q for %q", got, names[i])
			}
		}
		room := width - l.legendIndent()
		places, _ := l.legend.flow(room)
		for i, k := range l.legend {
			lines := k.lines(room)
			end := places[i].X + swatchWidth + slices.Max(Map(lines, textStyle(9, 0, 0).Width))
			if strings.Join(lines, "") != names[i] || end > room+0.1 {
				t.Errorf("the legend has %q, which ends at %.0f of %.0f", lines, end, room)
			}
		}
	}
}

func TestTheTableHoldsWhatEachMarkDraws(t *testing.T) {
	var csv strings.Builder
	if err := gallery().Table().WriteCSV(&csv); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"2,b,Points,1,chance,,Reward,,,,,Fixations α,,0.5,,,,",
		fmt.Sprintf("3,c,Bars,1,one,,,bird,2,,,,,%v,,,,", 1-math.Exp(-3)),
		fmt.Sprintf("4,d,Heat,1,Value,,x,,2,,,y,,3,,,%v,", 3*math.Sin(1)),
		"5,e,Raster,2,attention,,Time (s),,,1,4,Trial,,2,,,,",
		"5,e,Raster,4,reward,,Time (s),,3.5,,,Trial,,,,,,",
		"6,f,Picture,2,target,,,,,8,11,,,,5,8,,",
		"6,f,Picture,3,scanpath,,,,9.5,,,,,6.5,,,,",
		"7,g,,1,Return,,Steps,,1000,,,Return,,-2000,,,,",
		"9,i,Tiles,2,priority,right,,,,1,2,,,,0,1,0.75,",
	} {
		if !strings.Contains(csv.String(), "\n"+want+"\n") {
			t.Errorf("no row %s", want)
		}
	}
}

func TestTheTableHasNoRowsForWordsAndGuides(t *testing.T) {
	panel := Panel{X: Axis{Label: "Change"}, Y: Axis{Names: []string{"drug", "pupil"}}}
	panel.Add(Rule{Vertical: true}, Text{X: -0.05, Y: 0.9, Text: "pupil"}, Points{Data: XY([]float64{-0.336}, []float64{1.2}).Named("m01")})
	got := New(panel).values()
	if len(got) != 1 || fmt.Sprintln(got[0].Series, got[0].Name, got[0].X, got[0].YName, got[0].Y) != "Change m01 -0.336 pupil 1\n" {
		t.Errorf("got %+v, want only the point, in its category", got)
	}
}

func TestErrorBarsStandApartAndKeepTheirValues(t *testing.T) {
	upright := regexp.MustCompile(`stroke-width="0.9" d="M(\S+) \S+V`)
	for _, c := range []struct {
		gap    float64
		places int
	}{{0.01, 3}, {1, 1}} {
		var panel Panel
		for i := range 3 {
			y := estimate.Normal(c.gap*float64(i), 0.1)
			panel.Add(Points{Data: Estimates([]float64{3, 6}, []estimate.Estimate{y, y}), Label: strconv.Itoa(i)})
		}
		places := slices.Compact(Map(upright.FindAllSubmatch(New(panel).SVG(), -1), func(m [][]byte) string { return string(m[1]) }))
		if len(places) != c.places {
			t.Errorf("the first bars of series %g apart stand at %v, want %d places", c.gap, places, c.places)
		}
		if got := Map(New(panel).values(), func(v value) float64 { return v.X }); !slices.Equal(got, []float64{3, 6, 3, 6, 3, 6}) {
			t.Errorf("the table has x = %v", got)
		}
	}
}

func TestNoPointIsPushedOutOfItsPanel(t *testing.T) {
	const series = 12
	var panel Panel
	for i := range series {
		panel.Add(Points{Data: Estimates([]float64{1, 5}, slices.Repeat([]estimate.Estimate{estimate.Normal(0, 1)}, 2)), Label: strconv.Itoa(i)})
	}
	if got := bytes.Count(New(panel).SVG(), []byte("a2.4 2.4")); got != 3*series {
		t.Errorf("%d markers are drawn, want two for each of %d series and one in the legend", got, series)
	}
}

func TestEveryAxisHasTwoTicks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		low := math.Pow(10, rapid.Float64Range(-8, 8).Draw(t, "power"))
		high := low * math.Pow(10, rapid.Float64Range(0.01, 12).Draw(t, "decades"))
		axis := Axis{Log: rapid.Bool().Draw(t, "log")}
		if ticks := axis.ticks(low, high, rapid.Float64Range(2, 6).Draw(t, "count")); len(ticks) < 2 {
			t.Fatalf("from %g to %g: %v", low, high, ticks)
		}
	})
}

func TestFixationNumbersDoNotCoverEachOther(t *testing.T) {
	const fixations = 20
	same := slices.Repeat([]float64{1}, fixations) // near a corner
	found := texts(t, New(Panel{Marks: []Mark{Picture{Box: Box{0, 0, 100, 100}}, Scanpath{Data: XY(same, same)}}}).SVG())
	for i := range fixations {
		for j := range i {
			a, b := found[strconv.Itoa(i+1)], found[strconv.Itoa(j+1)]
			if gap := math.Hypot(a[0]-b[0], a[1]-b[1]); gap < 10 {
				t.Errorf("the numbers %d and %d are %.1f points apart", j+1, i+1, gap)
			}
		}
	}
}

func TestCategoriesHaveTheirOwnColours(t *testing.T) {
	channels := func(c color.Color) []float64 {
		n := straight(c)
		return []float64{float64(n.R), float64(n.G), float64(n.B)}
	}
	for i := range 30 {
		for j := range i {
			if floats.Distance(channels(Category(i)), channels(Category(j)), 2) < 30 {
				t.Errorf("categories %d and %d have the colours %v and %v", j, i, Category(j), Category(i))
			}
		}
	}
}
