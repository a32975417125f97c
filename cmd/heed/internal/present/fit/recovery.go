package fit

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/internal/table"
)

// A Study is models fitted to data sets that one of them made from known values.
type Study fit.Recovery

// StudyOutput holds a study's JSON keys.
type StudyOutput struct {
	Sets     int               `json:"sets"`
	Model    string            `json:"model"` // whose rivals the others are
	MadeBy   string            `json:"made_by"`
	Coverage estimate.Estimate `json:"coverage"` // pooled over the quantities
	// MakerClose counts the sets on which the maker was best or not clearly behind, if there was a contest.
	MakerClose *int        `json:"maker_best_or_close"`
	Parameters []Recovered `json:"parameters"`
	Models     []Wins      `json:"models"`
}

// A Recovered is a row of recovery.csv. The relative error is a share of the truth.
type Recovered struct {
	Condition     *string           `json:"condition"`
	Name          string            `json:"name"`
	Truth         estimate.Number   `json:"truth"`
	Bias          estimate.Number   `json:"bias"`
	MedianError   estimate.Number   `json:"median_error"`
	RelativeError estimate.Number   `json:"median_relative_error"`
	Coverage      estimate.Estimate `json:"coverage"`
	Unidentified  int               `json:"unidentified"`
}

// Wins counts the data sets on which a model had the best held-out score.
type Wins struct {
	Name string `json:"name"`
	Wins int    `json:"wins"`
}

// Output returns the study for --json.
func (s Study) Output() StudyOutput {
	out := StudyOutput{Sets: len(s.Sets), Model: s.Sets[0][0].Model, MadeBy: s.Sets[0][s.Maker].Model, Parameters: []Recovered{}, Models: []Wins{}}
	for _, r := range s.Parameters {
		out.Parameters = append(out.Parameters, Recovered{
			report.Optional(r.Condition), r.Name, estimate.Number(r.Truth), estimate.Number(r.Bias), estimate.Number(r.MedianError),
			estimate.Number(r.RelativeError), r.Coverage.Share(), r.Unidentified,
		})
	}
	out.Coverage = fit.SummarizeRecovery(fit.Recovery(s)).Coverage.Share()
	if contest := s.Confusion; contest.Sets > 0 && len(contest.Wins) > 1 {
		out.MakerClose = &contest.Close
		for m, wins := range contest.Wins {
			out.Models = append(out.Models, Wins{s.Sets[0][m].Model, wins})
		}
	}
	return out
}

func (o StudyOutput) table(name naming) *table.Table {
	percent := func(share float64) any {
		if math.IsNaN(share) || math.IsInf(share, 0) {
			return nil
		}
		return fmt.Sprintf("%.0f%%", 100*share)
	}
	t := table.New("")
	for _, p := range o.Parameters {
		name(t, p.Name, *cmp.Or(p.Condition, new(""))).Cell("truth", p.Truth).Cell("bias", p.Bias).Cell("median error", p.MedianError).
			Cell("of truth", percent(float64(p.RelativeError))).Cell("coverage", percent(p.Coverage.Mean)).Cell("unidentified", fmt.Sprintf("%d of %d", p.Unidentified, o.Sets))
	}
	return t
}

func (o StudyOutput) findings() (lines []string) {
	if o.Coverage.Exists() {
		lines = append(lines, fmt.Sprintf("The 95%% intervals held the truth %.1f%% of the time.", 100*o.Coverage.Mean))
	}
	if o.MakerClose != nil {
		var wins []string
		for _, m := range o.Models {
			if m.Wins > 0 {
				wins = append(wins, fmt.Sprint(m.Name, " ", m.Wins))
			}
		}
		lines = append(lines, fmt.Sprintf("The model that made the data, %s, was best or not clearly behind the best on %d of %d data sets (wins: %s).",
			o.MadeBy, *o.MakerClose, o.Sets, strings.Join(wins, ", ")))
	}
	return lines
}

// Summary returns the study for a terminal.
func (s Study) Summary() string {
	out := s.Output()
	return strings.Join(append([]string{out.table(named).String()}, out.findings()...), "\n")
}

// Section shows the estimates beside the truth, and saves recovery.csv and each data set's estimates and scores.
func (s Study) Section() report.Section {
	out, section := s.Output(), report.Section{Title: "Recovery"}
	section.Add(report.Text("Data were simulated from known values, the truth, and then fitted as real data would be. A parameter can be trusted as far as the fit finds it again."))
	for _, line := range out.findings() {
		section.Add(report.Text(line))
	}
	estimates := table.New("recovery_estimates")
	for _, r := range s.Parameters {
		for set, e := range r.Estimates {
			estimates.Row().Cell("set", set+1).Cell("condition", report.Optional(r.Condition)).Cell("name", r.Name).Cell("truth", r.Truth).
				Cell("estimate", e.Value).Cell("low", e.Low).Cell("high", e.High).Cell("on_bound", e.OnBound).Cell("unidentified", e.Unidentified)
		}
	}
	scores := table.New("recovery_models")
	for set, results := range s.Sets {
		for _, r := range results {
			lead := fit.Advantage(results[s.Maker], r)
			scores.Row().Cell("set", set+1).Cell("name", r.Model).Cell("log_likelihood", r.LogLikelihood).
				Cell("held_out_log_likelihood", r.HeldOutLogLikelihood()).Cell("maker_lead", lead.Gain).Cell("maker_lead_standard_error", lead.StandardError)
		}
	}
	caption, drawn := "Bias is the median of estimate less truth, and “of truth” the median error as a share of the true value.", "The estimate"
	if hasIntervals(s.Sets[0][0]) {
		caption += " Coverage is how often the 95% interval held the truth. An interval with an open end excludes nothing on that side."
		drawn += " and 95% interval"
	}
	section.Add(
		report.Table{Table: out.table(labelledIn(s.Sets[0][0])), Caption: caption},
		report.Data{Table: table.Of("recovery", out.Parameters), Caption: "The same, in full."},
		report.Data{Table: scores, Caption: "Every model's scores on each data set."},
		glossary(s.Sets[0][0]),
	)
	if panels := figure.Map(s.Parameters, recoveryPanel); len(panels) > 0 {
		section.Add(report.Figure{
			Name: "recovery", Plot: figure.Figure{Panels: panels, Columns: min(4, len(panels)), Width: 180, Height: 130}, Tables: []*table.Table{estimates},
			Caption: drawn + " from each data set, against the truth (line). A hollow point is not identified, or lies on a bound.",
		})
	}
	return section
}

func recoveryPanel(r fit.Recovered) figure.Panel {
	panel := figure.Panel{
		Title: label(Label(r.Estimates[0]), r.Condition), Letter: " ",
		X: figure.Axis{Label: "Data set", Whole: true, Min: 0.5, Max: float64(len(r.Estimates)) + 0.5}, Y: figure.Axis{Label: r.Estimates[0].About.Unit, Log: r.Scale == fit.Log},
	}
	for i, name := range []string{"estimate", "not identified, or on a bound"} {
		flagged := i > 0
		var sets []float64
		var values []estimate.Estimate
		for set, e := range r.Estimates {
			if e.Flagged() == flagged {
				sets, values = append(sets, float64(set+1)), append(values, interval(e))
			}
		}
		panel.Add(figure.Points{Data: figure.Estimates(sets, values).Named(name), Color: figure.Blue, Hollow: flagged, Radius: 2})
	}
	panel.Add(figure.Rule{At: r.Truth, Label: "Truth", Color: figure.Vermilion})
	return panel
}
