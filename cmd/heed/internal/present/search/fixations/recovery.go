package fixations

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search/scanpath"
)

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

func (s Study) refits() (rows []refit) {
	for _, r := range s.Results {
		for _, p := range r.Recovery.Parameters {
			for set, e := range p.Estimates {
				rows = append(rows, refit{r.Subject, set + 1, report.Optional(p.Condition), p.Name, p.Truth, estimate.Number(e.Point()), estimate.Number(e.Low), estimate.Number(e.High)})
			}
		}
	}
	return rows
}

// A recovered is one parameter over all subjects, conditions and simulated data sets.
type recovered struct {
	Name         string            `json:"name"`
	Bias         estimate.Estimate `json:"bias"`
	MeanError    estimate.Number   `json:"mean_absolute_error"`
	Covered      int               `json:"covered"`
	Intervals    int               `json:"intervals"`
	Unidentified int               `json:"unidentified"`
}

func (s Study) recoverySummary() fit.RecoverySummary {
	return fit.SummarizeRecovery(figure.Map(s.Results, func(r scanpath.Result) fit.Recovery { return r.Recovery })...)
}

func (s Study) recovery() []recovered {
	rows := []recovered{}
	for _, p := range s.recoverySummary().Parameters {
		rows = append(rows, recovered{p.Name, p.Bias, estimate.Number(p.MeanError), p.Coverage.Covered, p.Coverage.Intervals, p.Unidentified})
	}
	return rows
}

func (s Study) recoveryNote() string {
	summary := s.recoverySummary()
	if summary.Sets == 0 {
		return ""
	}
	text := fmt.Sprintf("Data sets simulated from the fits and fitted again: %d.", summary.Sets)
	if c := summary.Coverage; c.Intervals > 0 {
		text += fmt.Sprintf(" %d of %d intervals (%.0f%%) held the true value.", c.Covered, c.Intervals, 100*c.Share().Mean)
	}
	if c := summary.Confusion; c.Sets > 0 && len(c.Wins) > 1 {
		text += fmt.Sprintf(" heed's model was best on %d of %d.", c.Wins[0], c.Sets)
	}
	return text
}

func (s Study) recoverySection() report.Section {
	var panels []figure.Panel
	refits := s.refits()
	for _, name := range drawn {
		points := figure.Points{Radius: 2}
		for _, r := range refits {
			if r.Name == name {
				points.X, points.Y = append(points.X, r.Truth), append(points.Y, float64(r.Estimate))
				points.Names = append(points.Names, strings.TrimSpace(fmt.Sprintf("subject %s, set %d %s", r.Subject, r.Set, *cmp.Or(r.Condition, new("")))))
				points.YLow, points.YHigh = append(points.YLow, float64(r.Low)), append(points.YHigh, float64(r.High))
			}
		}
		if points.X != nil {
			panels = append(panels, figure.Panel{Title: name, X: figure.Axis{Label: "Simulated with"}, Y: figure.Axis{Label: "Recovered"},
				Marks: []figure.Mark{figure.Rule{Diagonal: true}, points}})
		}
	}
	section := report.Section{Title: "Recovery", Blocks: []report.Block{report.Text(s.recoveryNote())}}
	caption := "Each subject's fit searched that subject's displays, and the result was fitted like real data. Points near the line are well recovered."
	if s.Settings.Intervals {
		caption += " Bars are 95% intervals."
	}
	if panels != nil {
		section.Add(report.Figure{Name: "recovery", Plot: figure.New(panels...), Caption: caption})
	}
	section.Add(
		report.Table{Table: table.Of("recovery", s.recovery()), Caption: "Bias is the mean of recovered less true. A fit that leaves a parameter " +
			"unidentified gives an interval and no estimate. `--recover` sets the data sets for each subject."},
		report.Data{Table: table.Of("refits", refits), Caption: "Every refitted parameter."},
	)
	return section
}
