package study

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/present/quantity"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
)

const (
	maxPanels  = 24     // in a figure
	maxSeries  = 128    // gathered for them; some will prove constant
	maxLines   = 6      // more levels than this make a heat map
	maxCells   = 10_000 // in a panel
	maxMarkers = 30     // more points than this make a line with a band
)

func (f Factor) label() string {
	if f.Name == Arguments {
		return "Files"
	}
	q := quantity.Named(strings.ReplaceAll(f.Name, "-", "_"))
	q.Unit = ""
	if _, isTime := magnitude(f.Levels[0].Text); isTime {
		q.Unit = "s"
	}
	return q.Label()
}

// axis returns a factor's axis, and where each level lies on it: at its value, or in turn if some level is not a number.
func (f Factor) axis() (figure.Axis, []float64) {
	axis := figure.Axis{Label: f.label()}
	var places []float64
	for _, level := range f.Levels {
		x, _ := magnitude(level.Text)
		if math.IsInf(x, 0) || math.IsNaN(x) {
			axis.Names = figure.Map(f.Levels, func(l Level) string { return l.Text })
			return axis, figure.XY(nil, make([]float64, len(f.Levels))).X
		}
		places = append(places, x)
	}
	axis.Log = slices.Min(places) > 0 && slices.Max(places) >= 50*slices.Min(places) && len(places) < 20
	axis.Whole = !slices.ContainsFunc(places, func(x float64) bool { return x != math.Trunc(x) })
	return axis, places
}

// A plot gathers each measure against one factor, x, and perhaps a second, averaging over the rest.
type plot struct {
	study     *Study
	x, second int // indices into Vary; second may be -1
	series    []series
	sources   map[source]bool
	graded    map[string]bool // the results that are not mere counts
	cells     [][]pool        // for each series, second-major
}

func newPlot(s *Study, x, second int) *plot {
	return &plot{study: s, x: x, second: second, sources: map[source]bool{}, graded: map[string]bool{}}
}

// A pool holds the values that fall on one point of a plot.
type pool struct {
	sample estimate.Sample
	latest estimate.Estimate
}

// newPlots crosses the factor with most levels with each other one, where that fits a panel. Seeds are only repeats,
// unless nothing else varies, and files yield the x axis to any setting.
func newPlots(s *Study) (plots []*plot) {
	var order []int
	for i, f := range s.Vary {
		if len(f.Levels) > 1 && len(f.Levels) <= maxCells && (f.Name != "seed" || len(f.Levels) == s.Len()) {
			order = append(order, i)
		}
	}
	size := func(i int) int { return len(s.Vary[i].Levels) }
	claim := func(i int) int { // to the x axis
		if s.Vary[i].Name == Arguments {
			return 0
		}
		return size(i)
	}
	slices.SortStableFunc(order, func(a, b int) int { return claim(b) - claim(a) })
	for n, i := range order {
		if n > 0 && size(order[0])*size(i) <= maxCells {
			plots = append(plots, newPlot(s, order[0], i))
		} else if n > 0 || len(order) == 1 || size(i)*size(order[1]) > maxCells {
			plots = append(plots, newPlot(s, i, -1))
		}
	}
	return plots
}

func (p *plot) factors() (x, second Factor) {
	if p.second < 0 {
		return p.study.Vary[p.x], Factor{Levels: []Level{{}}}
	}
	return p.study.Vary[p.x], p.study.Vary[p.second]
}

func (p *plot) add(levels []int, values []measure) {
	x, second := p.factors()
	at := levels[p.x]
	if p.second >= 0 {
		at += levels[p.second] * len(x.Levels)
	}
	for _, m := range values {
		if !m.value.Exists() {
			continue
		}
		i := slices.Index(p.series, m.series)
		if i < 0 && len(p.series) < maxSeries {
			i, p.series, p.cells = len(p.series), append(p.series, m.series), append(p.cells, make([]pool, len(x.Levels)*len(second.Levels)))
		}
		if i >= 0 {
			p.cells[i][at].sample.Add(m.value.Mean)
			p.cells[i][at].latest = m.value
			p.sources[m.source], p.graded[m.name] = true, p.graded[m.name] || !m.count
		}
	}
}

// pooled returns the other factors that vary.
func (p *plot) pooled() (names []string) {
	for i, f := range p.study.Vary {
		if i != p.x && i != p.second && len(f.Levels) > 1 {
			names = append(names, f.Name)
		}
	}
	return names
}

// value is a lone run's own estimate, or else the mean of the runs, which has an interval only if they are repeats.
func (c pool) value(repeats bool) estimate.Estimate {
	if c.sample.Count() == 1 {
		return c.latest
	} else if repeats {
		return c.sample.Estimate()
	}
	return estimate.Normal(c.sample.Estimate().Mean, math.NaN())
}

// ascendingOrder returns the indices of places from the least to the greatest.
func ascendingOrder(places []float64) []int {
	order := make([]int, len(places))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(places[a], places[b]) })
	return order
}

// panel draws a series as a heat map, or with a line for each level of the second factor. Without that factor its one
// line is called after its condition.
func (p *plot) panel(s series, values []estimate.Estimate) figure.Panel {
	x, second := p.factors()
	xAxis, xs := x.axis()
	yAxis, ys := second.axis()
	across, down := ascendingOrder(xs), ascendingOrder(ys)
	slices.Sort(xs)
	slices.Sort(ys)
	panel := figure.Panel{X: xAxis, Y: figure.Axis{Label: quantityOf(s.name).Label()}, Legend: second.label()}
	title := s.condition
	if title != "" && !s.inGrid() {
		title = "Condition " + title
	}
	if p.second < 0 && !s.inGrid() {
		panel.Legend = "Condition"
	}
	heat := figure.Heat{X: xs, Y: ys, Label: panel.Y.Label}
	for n, j := range down {
		data := figure.Estimates(xs, figure.Map(across, func(i int) estimate.Estimate { return values[j*len(xs)+i] }))
		heat.Z = append(heat.Z, data.Y)
		text, colour := s.condition, color.Color(nil)
		if text == "" {
			colour = figure.Black // unlike any condition in the legend
		}
		if p.second >= 0 {
			panel.Title, text, colour = title, second.Levels[j].Text, figure.Ordered(n, len(ys))
			if yAxis.Names != nil {
				colour = figure.Category(n)
			}
		}
		if len(xs) > maxMarkers {
			panel.Add(figure.Line{Data: data, Label: text, Color: colour})
		} else {
			panel.Add(figure.Points{Data: data, Label: text, Color: colour, Joined: xAxis.Names == nil})
		}
	}
	if len(ys) > maxLines {
		return figure.Panel{Title: title, X: xAxis, Y: yAxis, Marks: []figure.Mark{heat}}
	}
	return panel
}

// panels draws each result that is neither constant nor an echo of a setting, counts last. Its conditions share a panel if no second
// factor needs the lines.
func (p *plot) panels(repeats bool) (all []figure.Panel) {
	var names []string
	counts := slices.DeleteFunc(slices.Clone(p.series), func(s series) bool { return p.graded[s.name] })
	rest := slices.DeleteFunc(slices.Clone(p.series), func(s series) bool { return !p.graded[s.name] })
	for _, s := range append(rest, counts...) {
		if !slices.Contains(names, s.name) && !slices.Contains(p.study.Names(), strings.ReplaceAll(s.name, "_", "-")) {
			names = append(names, s.name)
		}
	}
	for _, name := range names {
		var panels []figure.Panel
		varies := false
		for i, s := range p.series {
			if s.name != name {
				continue
			}
			values := figure.Map(p.cells[i], func(c pool) estimate.Estimate { return s.limit(c.value(repeats), !p.graded[name]) })
			varies = varies || differ(values) && !p.echoes(values)
			if panel := p.panel(s, values); p.second < 0 && panels != nil {
				panels[0].Add(panel.Marks...)
			} else {
				panels = append(panels, panel)
			}
		}
		if varies {
			all = append(all, panels...)
		}
	}
	return all
}

// echoes reports whether values only repeat the setting on the x axis.
func (p *plot) echoes(values []estimate.Estimate) bool {
	axis, xs := p.study.Vary[p.x].axis()
	for i, value := range values {
		if value.Exists() && value.Mean != xs[i%len(xs)] {
			return false
		}
	}
	return axis.Names == nil && p.second < 0
}

// differ reports whether values, of which at least one exists, are not all the same.
func differ(values []estimate.Estimate) bool {
	first := values[slices.IndexFunc(values, estimate.Estimate.Exists)]
	return slices.ContainsFunc(values, func(e estimate.Estimate) bool { return e.Exists() && e.Mean != first.Mean })
}

func (p *plot) figure() report.Figure {
	x, second := p.factors()
	pooled := p.pooled()
	repeats := slices.Equal(pooled, []string{"seed"})
	f := report.Figure{Name: "by-" + x.Name, Caption: fmt.Sprintf("Each result against `%s`", x.Name)}
	f.Plot.Panels = p.panels(repeats)
	if len(f.Plot.Panels) > maxPanels {
		f.Plot.Panels, f.Caption = f.Plot.Panels[:maxPanels], fmt.Sprintf("The first %d results against `%s`", maxPanels, x.Name)
	}
	if p.second >= 0 {
		f.Name += "-and-" + second.Name
		f.Caption += fmt.Sprintf(" and `%s`", second.Name)
	}
	if pooled != nil {
		f.Caption += ", averaged over `" + strings.Join(pooled, "` and `") + "`"
	}
	f.Caption += "."
	if p.sources[typical] {
		f.Caption += " Where a run has several subjects, a parameter is that of the typical subject in its hierarchical model."
	}
	if p.sources[averaged] {
		f.Caption += " A result that a run has for each subject is the mean over them."
	}
	if f.Plot.HasIntervals() {
		f.Caption += " Bars and bands are 95% intervals."
	}
	return f
}
