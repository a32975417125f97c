package fit

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	presenteffects "github.com/heed-models/heed/cmd/heed/internal/present/effects"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/internal/table"
)

// Amount words a value with its unit, for a sentence.
func Amount(value float64, unit string) string {
	switch unit {
	case fit.Share:
		return Percent(value)
	case "s":
		return fmt.Sprintf("%.0f ms", 1000*value)
	}
	return strings.TrimSpace(table.Format(value) + " " + unit)
}

// Percent words a share: in whole percents from 10%, and to two figures below that.
func Percent(share float64) string {
	percent := math.Round(100 * share)
	if percent < 10 {
		percent, _ = strconv.ParseFloat(fmt.Sprintf("%.2g", 100*share), 64)
	}
	return strconv.FormatFloat(percent, 'f', -1, 64) + "%"
}

// InCondition returns the words that place something in a condition, after a space. They are empty if it has no name.
func InCondition(condition string) string {
	switch {
	case condition == "":
		return ""
	case strings.Contains(condition, "="): // the levels of a formula's factors
		return " with " + condition
	}
	return " in condition " + condition
}

// Adequacy says whether the reported model describes the data, and where it does not.
func (f Fits) Adequacy(a fit.Adequacy) string {
	const told = 3
	model, checks := Title(f.Model()), len(a.Checks)
	if !strings.HasPrefix(model, "heed") {
		model = report.Capitalised(model)
	}
	if len(a.Outside) == 0 {
		return fmt.Sprintf("%s describes these data: all %d checks lie within the bands that it predicts.", model, checks)
	}
	misses := report.And(figure.Map(a.Outside[:min(told, len(a.Outside))], f.miss))
	if a.Describes {
		return fmt.Sprintf("%s describes these data: %d of %d checks lie within the 95%% bands that it predicts, about as chance allows. It is furthest off for %s.",
			model, checks-len(a.Outside), checks, f.miss(a.Outside[0]))
	}
	return fmt.Sprintf("%s does not describe all of these data: it fails %d of %d checks, most of all for %s.", model, len(a.Outside), checks, misses)
}

func (f Fits) miss(c fit.Check) string {
	whose := ""
	if c.Subject != "" && len(f.Cohort) > 1 {
		whose = " of subject " + c.Subject
	}
	return fmt.Sprintf("%s%s%s (%s observed, %s predicted)", c.About.Label, whose, InCondition(c.Condition),
		Amount(c.Observed, c.About.Unit), Amount(c.Predicted.Mean, c.About.Unit))
}

// A Check is a row of checks.csv.
type Check struct {
	Subject   *string           `json:"subject"`
	Condition *string           `json:"condition"`
	Name      string            `json:"name"`
	Label     string            `json:"label"`
	Observed  estimate.Number   `json:"observed"`
	Predicted estimate.Estimate `json:"predicted"`
	Outside   bool              `json:"outside"`
}

// Checks returns the rows of some checks.
func Checks(checks []fit.Check) []Check {
	return figure.Map(checks, func(c fit.Check) Check {
		return Check{report.Optional(c.Subject), report.Optional(c.Condition), c.Name, c.About.Label, estimate.Number(c.Observed), c.Predicted, c.Outside()}
	})
}

// A Derived is a row of derived.csv.
type Derived struct {
	Subject   string          `json:"subject"`
	Condition *string         `json:"condition"`
	Name      string          `json:"name"`
	Estimate  estimate.Number `json:"estimate"`
	Low       estimate.Number `json:"low"`
	High      estimate.Number `json:"high"`
}

func (f Fits) derivedRows() (rows []Derived) {
	for _, s := range f.Cohort {
		for _, e := range s.Models[0].Derived {
			rows = append(rows, Derived{s.Subject, report.Optional(e.Condition), e.Name, estimate.Number(e.Point()), estimate.Number(e.Low), estimate.Number(e.High)})
		}
	}
	return rows
}

// Derived returns a short table of the quantities that follow from the parameters. It has no rows if the model has none.
func (f Fits) Derived() *table.Table {
	t, column := table.New(""), "best fit [range]"
	if len(f.Cohort) > 1 {
		column = "median of subjects [95% interval]"
	}
	for _, e := range f.Cohort.Derived() {
		value := estimate.Estimate{Mean: e.Point(), Low: e.Low, High: e.High}
		t.Row().Cell("what the fit implies", label(Label(e), e.Condition)).Cell("unit", e.About.Unit).Cell(column, presenteffects.Cell(value))
	}
	return t
}

// DerivedBlocks returns that table for a page, with what each quantity means.
func (f Fits) DerivedBlocks() []report.Block {
	derived := f.Cohort.Derived()
	if derived == nil {
		return nil
	}
	caption := "These follow from the parameters, and are often well known where those are not."
	if slices.ContainsFunc(derived, func(e fit.Estimate) bool { return e.Profiled }) {
		caption += " A range spans the fits at the ends of the parameters' 95% intervals."
	}
	return []report.Block{
		report.Table{Table: f.Derived(), Caption: caption}, glossary(fit.Result{Estimates: derived}),
		report.Data{Table: table.Of("derived", f.derivedRows()), Caption: "The same for each subject."},
	}
}
