package simulation

import (
	"fmt"
	"image/color"
	"slices"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/analysis"
)

// The colours of the agent's actions, in every figure.
var (
	LookColor    = figure.Blue
	RespondColor = figure.Vermilion
)

// Axes that many panels share.
var (
	SignalAxis      = figure.Axis{Label: "Signal belief", Min: 0, Max: 1}
	ProbabilityAxis = figure.Axis{Label: "Probability", Min: 0, Max: 1}
	LookAxis        = figure.Axis{Label: "Probability of a look", Min: 0, Max: 1}
)

var (
	trialTime   = figure.Axis{Label: "Time in the trial (s)"}
	signalShade = figure.Fade(figure.Grey, 0.3)
)

// A Series is a curve with its label in a legend, and a colour or nil.
type Series struct {
	Label string
	Curve estimate.Curve
	Color color.Color
}

// CurveData returns a curve's points with their intervals.
func CurveData(c estimate.Curve) figure.Data {
	return figure.Estimates(figure.Map(c, func(p estimate.Point) float64 { return p.X }),
		figure.Map(c, func(p estimate.Point) estimate.Estimate { return p.Y }))
}

// CurvePanel draws each series that has points as a line with a band.
func CurvePanel(x, y figure.Axis, series ...Series) figure.Panel {
	panel := figure.Panel{X: x, Y: y}
	for _, s := range series {
		if len(s.Curve) > 0 {
			panel.Add(figure.Line{Data: CurveData(s.Curve), Label: s.Label, Color: s.Color})
		}
	}
	return panel
}

// CurveTable returns the numbers behind a [CurvePanel], under the given names for the label, X and Y.
func CurveTable(name, label, x, y string, series ...Series) *table.Table {
	t := table.New(name)
	for _, s := range series {
		for _, p := range s.Curve {
			t.Row().Cell(label, s.Label).Cell(x, p.X).Cell(y, p.Y).Cell("steps", p.Steps)
		}
	}
	return t
}

func singleCurveTable(name, x, y string, c estimate.Curve) *table.Table {
	t := table.New(name)
	for _, p := range c {
		t.Row().Cell(x, p.X).Cell(y, p.Y).Cell("steps", p.Steps)
	}
	return t
}

func actions(r *analysis.Run) []Series {
	return []Series{{"Look", r.ByBelief.Attend(), LookColor}, {"Response", r.ByBelief.Respond(), RespondColor}}
}

// PolicyPanel draws the probability of a look and of a response against the signal belief.
func PolicyPanel(r *analysis.Run) figure.Panel {
	return CurvePanel(SignalAxis, ProbabilityAxis, actions(r)...)
}

// AutocorrelationPanel draws curves from [analysis.Run.Autocorrelation].
func AutocorrelationPanel(series ...Series) figure.Panel {
	return CurvePanel(figure.Axis{Label: "Time since a look (s)", Zero: true}, LookAxis, series...)
}

// RatePanels draws outcomes, reaction time and attention against a setting, which had the value x[i] in runs[i].
func RatePanels(axis figure.Axis, x []float64, runs []analysis.Behaviour) (outcomes, reaction, attention figure.Panel) {
	points := func(label string, c color.Color, statistic func(analysis.Behaviour) estimate.Estimate) figure.Mark {
		return figure.Points{Data: figure.Estimates(x, figure.Map(runs, statistic)), Label: label, Color: c, Joined: true}
	}
	outcomes = figure.Panel{X: axis, Y: figure.Axis{Label: "Share of trials", Min: 0, Max: 1}, Marks: []figure.Mark{
		points("Hits", figure.Green, func(b analysis.Behaviour) estimate.Estimate { return b.HitRate }),
		points("False alarms", figure.Vermilion, func(b analysis.Behaviour) estimate.Estimate { return b.FalseAlarmRate }),
		points("Misses", figure.Grey, func(b analysis.Behaviour) estimate.Estimate { return b.MissRate }),
	}}
	reaction = figure.Panel{X: axis, Y: figure.Axis{Label: "Reaction time (s)"}}
	reaction.Add(points("", figure.Black, func(b analysis.Behaviour) estimate.Estimate { return b.ReactionTime }))
	attention = figure.Panel{X: axis, Y: figure.Axis{Label: "Looks per trial", Zero: true}}
	attention.Add(points("", LookColor, func(b analysis.Behaviour) estimate.Estimate { return b.AttentionSteps }))
	return outcomes, reaction, attention
}

// OutcomePanel draws the share of each outcome in one run.
func OutcomePanel(b analysis.Behaviour) figure.Panel {
	names, shares := []string{"Hit", "False alarm", "Miss"}, []estimate.Estimate{b.HitRate, b.FalseAlarmRate, b.MissRate}
	if b.CorrectRejectionRate.Exists() {
		names, shares = append(names, "Rejection"), append(shares, b.CorrectRejectionRate)
	}
	return figure.Panel{X: figure.Axis{Names: names}, Y: figure.Axis{Label: "Share of trials", Min: 0, Max: 1},
		Marks: []figure.Mark{figure.Bars{Data: figure.Estimates(nil, shares), Color: figure.Sky}}}
}

// level returns the label and colour of looks at an attention level above rest.
func level(m *vigilance.Model, a vigilance.Action) (string, color.Color) {
	if m.Levels() == 2 {
		return "Look", LookColor
	}
	return fmt.Sprintf("Level %d", a), figure.Ordered(m.Levels()-1-int(a), m.Levels()-1)
}

// RasterPanel draws the looks, signal and response of trials, a row each, over their first steps.
func RasterPanel(m *vigilance.Model, trials []vigilance.Trial, steps int) figure.Panel {
	var signals, responses []figure.Run
	looks := make([][]figure.Run, m.Levels())
	for i, t := range trials {
		row, end := float64(i+1), min(len(t.Steps), steps)
		if t.Age(end) > 0 {
			signals = append(signals, figure.Run{Row: row, From: m.Seconds(t.Onset), To: m.Seconds(min(end, t.Onset+m.SignalSteps()))})
		}
		for j, s := range t.Steps[:end] {
			if run := (figure.Run{Row: row, From: m.Seconds(j), To: m.Seconds(j + 1)}); s.Action == vigilance.Respond {
				responses = append(responses, run)
			} else {
				looks[s.Action] = append(looks[s.Action], run)
			}
		}
	}
	panel := figure.Panel{
		X: figure.Axis{Label: trialTime.Label, Min: 0, Max: m.Seconds(steps)},
		Y: figure.Axis{Label: "Trial", Min: 0.5, Max: float64(len(trials)) + 0.5, Whole: true, Reverse: true},
	}
	panel.Add(figure.Raster{Runs: signals, Label: "Signal", Color: signalShade, Height: 1})
	for a := vigilance.Attend; int(a) < m.Levels(); a++ {
		label, c := level(m, a)
		panel.Add(figure.Raster{Runs: looks[a], Label: label, Color: c, Height: 0.7})
	}
	panel.Add(figure.Raster{Runs: responses, Label: "Response", Color: RespondColor})
	return panel
}

// ExampleRaster draws the run's first trials, for as long as four in five of them last.
func ExampleRaster(r *analysis.Run) figure.Panel {
	lengths := figure.Map(r.Examples, func(t vigilance.Trial) int { return len(t.Steps) })
	slices.Sort(lengths)
	return RasterPanel(r.Model, r.Examples, lengths[len(lengths)*4/5])
}
