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

// Refits are the fits of data sets that each subject's own fit simulated.
type Refits []fit.Recovery

// A refit is one parameter, fitted to one data set that was simulated from a subject's fit.
type refit struct {
	Subject   string          `json:"subject"`
	Set       int             `json:"set"`
	Condition *string         `json:"condition"`
	Name      string          `json:"name"`
	Truth     float64         `json:"truth"`
	Estimate  estimate.Number `json:"estimate"`
	Low       estimate.Number `json:"low"`
	High      estimate.Number `json:"high"`
}

func (s Refits) refits() (rows []refit) {
	for _, r := range s {
		for _, p := range r.Parameters {
			for set, e := range p.Estimates {
				rows = append(rows, refit{r.Subject, set + 1, report.Optional(p.Condition), p.Name, p.Truth, estimate.Number(e.Point()), estimate.Number(e.Low), estimate.Number(e.High)})
			}
		}
	}
	return rows
}

// A Refitted is one parameter over all subjects, conditions and simulated data sets.
type Refitted struct {
	Name         string            `json:"name"`
	Bias         estimate.Estimate `json:"bias"`
	MeanError    estimate.Number   `json:"mean_absolute_error"`
	Covered      int               `json:"covered"`
	Intervals    int               `json:"intervals"`
	Unidentified int               `json:"unidentified"`
}

// Rows returns those of recovery.csv.
func (s Refits) Rows() []Refitted {
	rows := []Refitted{}
	for _, p := range fit.SummarizeRecovery(s...).Parameters {
		rows = append(rows, Refitted{p.Name, p.Bias, estimate.Number(p.MeanError), p.Coverage.Covered, p.Coverage.Intervals, p.Unidentified})
	}
	return rows
}

// Note sums them up, and is empty if there are none.
func (s Refits) Note() string {
	summary := fit.SummarizeRecovery(s...)
	if summary.Sets == 0 {
		return ""
	}
	text := fmt.Sprintf("heed simulated and refitted %s.", report.Count(summary.Sets, "data set"))
	if c := summary.Coverage; c.Intervals > 0 {
		text += fmt.Sprintf(" %d of %d intervals (%.0f%%) held the true value.", c.Covered, c.Intervals, 100*c.Share().Mean)
	}
	if c := summary.Confusion; c.Sets > 0 && len(c.Wins) > 1 {
		text += fmt.Sprintf(" heed's model was best on %d of %d.", c.Wins[0], c.Sets)
	}
	return text
}

// Section shows them, and draws the parameters that are named.
func (s Refits) Section(drawn ...string) report.Section {
	var panels []figure.Panel
	refits := s.refits()
	for _, name := range drawn {
		points := figure.Points{Radius: 2}
		for _, r := range refits {
			if r.Name == name && !math.IsNaN(float64(r.Estimate)) {
				points.X, points.Y = append(points.X, r.Truth), append(points.Y, float64(r.Estimate))
				points.Names = append(points.Names, strings.TrimSpace(fmt.Sprintf("subject %s, set %d %s", r.Subject, r.Set, *cmp.Or(r.Condition, new("")))))
				points.YLow, points.YHigh = append(points.YLow, float64(r.Low)), append(points.YHigh, float64(r.High))
			}
		}
		if points.X != nil {
			panels = append(panels, figure.Panel{Title: report.Capitalised(report.Words(name)), X: figure.Axis{Label: "Simulated with"}, Y: figure.Axis{Label: "Recovered"},
				Marks: []figure.Mark{figure.Rule{Diagonal: true}, points}})
		}
	}
	section := report.Section{Title: "Recovery", Blocks: []report.Block{report.Text(s.Note())}}
	caption := "Each subject's fit searched that subject's displays, and the result was fitted like real data. Points near the line are well recovered."
	if figure.New(panels...).HasIntervals() {
		caption += " Bars are 95% intervals."
	}
	if panels != nil {
		section.Add(report.Figure{Name: "recovery", Plot: figure.New(panels...), Caption: caption})
	}
	section.Add(
		report.Table{Table: table.Of("recovery", s.Rows()), Caption: "Bias is the mean of recovered less true. A fit that leaves a parameter " +
			"unidentified gives an interval and no estimate. `--recover` sets the data sets for each subject."},
		report.Data{Table: table.Of("refits", refits), Caption: "Every refitted parameter."},
	)
	return section
}
