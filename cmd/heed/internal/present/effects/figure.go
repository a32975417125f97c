package effects

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/present/quantity"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/internal/table"
)

// plot shows a formula's effects, and then the quantity against each term that is not part of another.
func plot(r effects.Result) report.Figure {
	panels := []figure.Panel{forest(r)}
	for _, term := range r.Terms {
		if !slices.ContainsFunc(r.Terms, func(other effects.Term) bool { return len(other) > len(term) && term.Within(other) }) {
			panels = append(panels, against(r, term))
		}
	}
	caption := fmt.Sprintf("Effects on `%s`, with 95%% intervals. a: the estimates. The other panels show what they predict, with any other "+
		"number at its mean and any other factor at its first level.", r.Formula.Name)
	if r.Subjects > 1 {
		caption += " Faint marks are single subjects, partly pooled."
	}
	return report.Figure{
		Name: "effects_" + r.Formula.Name, Caption: caption,
		Plot: figure.Figure{Panels: panels, Columns: 2, Width: 360, Height: max(200, 30*float64(len(r.Effects)))},
	}
}

func forest(r effects.Result) figure.Panel {
	q := quantity.Named(r.Formula.Name)
	q.Words = "change in " + q.Words
	if r.Scale != effects.Identity {
		q.Unit = fmt.Sprint(r.Scale, " scale")
	}
	terms := figure.Map(r.Effects, func(e effects.Effect) string { return e.Term })
	panel := figure.Panel{X: figure.Axis{Label: q.Label()}, Y: figure.Axis{Names: terms, Reverse: true, Hidden: true, Min: -0.7, Max: float64(len(terms)) - 0.5}}
	var data figure.Data
	for i, e := range r.Effects {
		data.X, data.Y = append(data.X, e.Estimate), append(data.Y, float64(i))
		data.XLow, data.XHigh = append(data.XLow, e.Low), append(data.XHigh, e.High)
	}
	panel.Add(figure.Rule{Vertical: true}, figure.Points{Data: data, Color: figure.Black})
	// The names of interactions are too long to stand beside an axis.
	middle, above := (min(0, slices.Min(data.XLow))+max(0, slices.Max(data.XHigh)))/2, min(0.06*float64(len(r.Effects)), 0.35)
	for i, e := range r.Effects {
		panel.Add(figure.Text{X: middle, Y: float64(i) - above, Text: e.Term})
	}
	return panel
}

// against plots the quantity along one variable of a term, with a series for each combination of the others.
func against(r effects.Result, term effects.Term) figure.Panel {
	const steps, mostSeries = 21, 8
	isNumber := func(v effects.Variable) bool { _, numeric := r.Values(v, 2); return numeric }
	across := max(0, slices.IndexFunc(term, isNumber))
	variable, others := term[across], slices.Delete(slices.Clone(term), across, across+1)
	values, numeric := r.Values(variable, steps)

	panel := figure.Panel{
		X: figure.Axis{Label: report.Words(variable.Name)}, Y: figure.Axis{Label: quantity.Named(r.Formula.Name).Label(), Log: r.Scale == effects.Log},
		Legend: strings.Join(effects.Names(effects.Formula{Terms: []effects.Term{others}}), ", "),
	}
	if variable.Name == effects.TimeOnTask {
		panel.X.Label = "Time on task (hundreds of trials)"
	}
	if variable.Between {
		panel.X.Label += ", a subject's mean"
	} else if slices.Contains(slices.Concat(r.Terms...), effects.Variable{Name: variable.Name, Between: true}) {
		panel.X.Label += ", within a subject"
	}
	if !numeric {
		panel.X.Names = values
	}
	points := r.Combinations(others)
	points = points[:min(len(points), mostSeries)]
	for k, point := range points {
		label := legendOf(r, others, point)
		x, levels := make([]float64, len(values)), make([]effects.Level, len(values))
		for i, value := range values {
			x[i] = float64(i)
			if numeric {
				x[i], _ = strconv.ParseFloat(value, 64)
			}
			point[variable.String()] = value
			levels[i] = r.At(point)
		}
		if r.Subjects > 1 && !slices.ContainsFunc(term, func(v effects.Variable) bool { return v.Between }) {
			panel.Marks = slices.Insert(panel.Marks, len(panel.Marks)-k, individuals(x, levels, numeric, label, figure.Fade(figure.Category(k), 0.25))...) // under the typical subjects
		}
		data := figure.Estimates(x, figure.Map(levels, func(l effects.Level) estimate.Estimate { return l.Group }))
		if r.Subjects > 1 {
			data = data.Named("typical subject")
		}
		if numeric {
			panel.Add(figure.Line{Data: data, Label: label, Color: figure.Category(k)})
		} else {
			panel.Add(figure.Points{Data: data, Label: label, Color: figure.Category(k), Joined: true})
		}
	}
	return panel
}

func legendOf(r effects.Result, variables []effects.Variable, point effects.Point) string {
	return strings.Join(figure.Map(variables, func(v effects.Variable) string {
		_, numeric := r.Values(v, 2)
		if x, err := strconv.ParseFloat(point[v.String()], 64); numeric && err == nil {
			return table.Format(x)
		}
		return point[v.String()]
	}), ", ")
}

// individuals returns a mark for each subject, through the levels at which it was tested.
func individuals(x []float64, levels []effects.Level, numeric bool, label string, ink color.Color) (marks []figure.Mark) {
	lines := map[string][]float64{}
	for i, level := range levels {
		for _, s := range level.Subjects {
			if lines[s.Subject] == nil {
				lines[s.Subject] = slices.Repeat([]float64{math.NaN()}, len(x))
			}
			lines[s.Subject][i] = s.Value
		}
	}
	for _, subject := range table.NaturalKeys(lines) {
		data := figure.XY(x, lines[subject]).Named(subject)
		if numeric {
			marks = append(marks, figure.Line{Data: data, Label: label, Color: ink, Width: 0.6})
		} else {
			marks = append(marks, figure.Points{Data: data, Label: label, Color: ink, Radius: 1.5, Joined: true})
		}
	}
	return marks
}
