package trialfit

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	presentfit "github.com/heed-models/heed/cmd/heed/internal/present/fit"
	"github.com/heed-models/heed/cmd/heed/internal/present/vigilance/describe"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/vigilance/likelihood"
)

// A series is some predictions, as the columns of a plot.
type series struct {
	x, observed []float64
	predicted   []estimate.Estimate
	subjects    []string
}

func (f *Fit) series(statistic, condition string, pooled bool) (s series) {
	for _, p := range f.Predictions {
		if p.Statistic == statistic && p.Condition == condition && (p.Subject == likelihood.AllSubjects) == pooled {
			s.x, s.observed, s.predicted = append(s.x, p.X), append(s.observed, p.Observed), append(s.predicted, p.Predicted)
			if !pooled {
				s.subjects = append(s.subjects, f.Fitted[p.Subject].Subject)
			}
		}
	}
	return s
}

func (f *Fit) checkSection() report.Section {
	numbers := table.New("predictions")
	curves := table.New("predicted_curves")
	for _, p := range f.Predictions {
		if p.Subject != likelihood.AllSubjects {
			numbers.Row().Cell("subject", f.Fitted[p.Subject].Subject).Cell("condition", report.Optional(p.Condition)).
				Cell("statistic", f.named(p.Statistic)).Cell("observed", p.Observed).Cell("predicted", p.Predicted)
		} else if !math.IsNaN(p.X) {
			curves.Row().Cell("condition", report.Optional(p.Condition)).Cell("statistic", p.Statistic).Cell("x", p.X).Cell("observed", p.Observed).
				Cell("predicted", p.Predicted)
		}
	}
	conditions := likelihood.Levels(f.Fitted)
	plot, caption := f.numbersByCondition(conditions), "The data (filled) beside the model's mean and 95% band (hollow)."
	if len(f.Fitted) > 1 {
		plot, caption = f.numbersBySubject(conditions), "Each subject's data against its own model's mean and 95% band."
	}
	schedule := "on the same schedule"
	if slices.ContainsFunc(f.Fitted, likelihood.Fitted.CheckedOneTrialAhead) {
		schedule += ", each trial given the real ones before it"
	}
	return report.Section{Title: "Does the model describe the data?", Blocks: []report.Block{
		report.Figure{
			Name: "predictions", Plot: f.curves(conditions), Tables: []*table.Table{curves},
			Caption: fmt.Sprintf("The data (points) over the band that holds 95%% of %d data sets, which the fitted model simulated %s. "+
				"Points that stay outside their band show what the model misses. Subjects are pooled.", likelihood.Simulations, schedule),
		},
		report.Figure{Name: "outcomes", Plot: plot, Caption: caption, Tables: []*table.Table{numbers}},
		report.Data{Table: table.Of("checks", presentfit.Checks(f.adequacy().Checks)), Caption: "Every check. A curve counts once, at its worst point, with a band that allows for its number of points."},
		report.Table{Table: f.worstTable(), Caption: "The trials that the model finds least likely. Times are in seconds. Look them up: they may be artefacts."},
	}}
}

// named spells a statistic's name or label. Where the models' hits include incorrect responses, they are answers.
func (f *Fit) named(text string) string {
	if f.Cohort.Choices {
		return strings.NewReplacer("hit_rate", "answer_rate", "Hits", "Answers", "hits", "answers").Replace(text)
	}
	return text
}

func (f *Fit) curves(conditions []string) figure.Figure {
	var panels []figure.Panel
	for _, curve := range []struct{ statistic, title, x, y string }{
		{likelihood.RespondedInNoise, "False alarms", "Time in noise (s)", "Chance of a response by then"},
		{likelihood.RespondedInSignal, "Hits", "Time since the onset (s)", "Chance of a response by then"},
		{likelihood.StillSilent, "Runs without a response", "Trials after one with no response", "Chance of no response"},
	} {
		panel := figure.Panel{Title: f.named(curve.title), Legend: "Condition", X: figure.Axis{Label: curve.x, Zero: true}, Y: figure.Axis{Label: curve.y, Zero: true}}
		for c, condition := range conditions {
			s := f.series(curve.statistic, condition, true)
			every := 1 + len(s.x)/30
			for i := range s.observed {
				if i%every != every-1 {
					s.observed[i] = math.NaN()
				}
			}
			panel.Add(
				figure.Line{Data: figure.Estimates(s.x, s.predicted).Named("model"), Label: condition, Color: figure.Category(c), Width: 0.8},
				figure.Points{Data: figure.XY(s.x, s.observed).Named("data"), Label: condition, Color: figure.Category(c), Radius: 1.7},
			)
		}
		panels = append(panels, panel)
	}
	return describe.Row(panels)
}

// drawnNumbers are the predicted statistics that get a panel.
var drawnNumbers = []struct{ name, label string }{
	{"hit_rate", "Hits (share of trials)"}, {"false_alarm_rate", "False alarms (share of trials)"}, {"reaction_time", "Reaction time (s)"},
}

func (f *Fit) numbersByCondition(conditions []string) figure.Figure {
	var panels []figure.Panel
	for _, statistic := range drawnNumbers {
		panel := figure.Panel{X: describe.ConditionAxis(conditions), Y: figure.Axis{Label: f.named(statistic.label), Zero: true}}
		for c, condition := range conditions {
			s := f.series(statistic.name, condition, false)
			panel.Add(
				figure.Points{Data: figure.XY([]float64{float64(c)}, s.observed), Label: "Data", Color: figure.Black},
				figure.Points{Data: figure.Estimates([]float64{float64(c)}, s.predicted), Label: "Model", Color: figure.Blue, Hollow: true},
			)
		}
		panels = append(panels, panel)
	}
	return describe.Row(panels)
}

func (f *Fit) numbersBySubject(conditions []string) figure.Figure {
	var panels []figure.Panel
	for _, statistic := range drawnNumbers {
		panel := figure.Panel{Title: f.named(statistic.label), Legend: "Condition", X: figure.Axis{Label: "Data"}, Y: figure.Axis{Label: "Model"}}
		panel.Add(figure.Rule{Diagonal: true})
		for c, condition := range conditions {
			s := f.series(statistic.name, condition, false)
			panel.Add(figure.Points{Data: figure.Estimates(s.observed, s.predicted).Named(s.subjects...), Label: condition, Color: figure.Category(c), Radius: 2})
		}
		panels = append(panels, panel)
	}
	return describe.Row(panels)
}

// hiddenStates draws what the model infers of the first subject: engagement over a session, and attention within trials.
func (f *Fit) hiddenStates() figure.Figure {
	const mostTrials = 600
	model, explanations := f.Fitted[0].Model, f.Fitted[0].Explanations
	trials := model.Trials()
	var number, engaged, responses []float64
	for i, t := range trials[:min(len(trials), mostTrials)] {
		if t.Session != trials[0].Session {
			break
		}
		number, engaged = append(number, float64(i+1)), append(engaged, explanations[i].Engaged)
		if t.Responded() {
			responses = append(responses, float64(i+1))
		}
	}
	engagement := figure.Panel{Title: "Engagement", Span: 2, X: figure.Axis{Label: "Trial"}, Y: figure.Axis{Label: "Chance of being engaged", Min: 0, Max: 1.12, Ticks: []float64{0, 0.5, 1}}}
	engagement.Add(
		figure.Line{Data: figure.XY(number, engaged), Color: figure.Black, Width: 0.8},
		figure.Rug{X: responses, Label: "Response", Color: figure.Grey},
	)
	if !f.ofAgent() {
		return figure.Figure{Panels: []figure.Panel{engagement}, Columns: 2, Width: 250, Height: 170}
	}

	attention := figure.Panel{Title: "Attention", Legend: "Condition", X: figure.Axis{Label: "Time in the trial (s)", Zero: true}, Y: figure.Axis{Label: "Chance of attending", Zero: true}}
	for c, condition := range likelihood.Levels(f.Fitted) {
		curve := figure.Data{Y: f.Fitted[0].MeanAttention(condition)}
		for i := range curve.Y {
			curve.X = append(curve.X, float64(i+1)*model.Step())
		}
		attention.Add(figure.Line{Data: curve, Label: condition, Color: figure.Category(c)})
	}
	return figure.Figure{Panels: []figure.Panel{engagement, attention}, Columns: 3, Width: 250, Height: 170}
}
