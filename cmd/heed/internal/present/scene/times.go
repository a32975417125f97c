package scene

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	presenteffects "github.com/heed-models/heed/cmd/heed/internal/present/effects"
	presentfit "github.com/heed-models/heed/cmd/heed/internal/present/fit"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search/scene/setsize"
	"github.com/heed-models/heed/search/scene/timefit"
)

// Times is a searcher fitted to each subject's reaction times and answers.
type Times struct {
	*timefit.Fitted
	Data   *timefit.Data
	Model  Model  // from which the fit started
	Path   string // of the saved searcher
	Pooled presenteffects.Results
}

var drawnParameters = []string{"sensitivity", "false_positive_cost", "false_negative_cost", "non_decision_time", "fixation_time", "fixation_spread"}

func (t Times) fits() presentfit.Fits {
	return presentfit.Fits{Cohort: t.Cohort, Pooled: t.Pooled, Observation: "trial", Group: "run"}
}

// A cellCheck is a row of checks.csv.
type cellCheck struct {
	Subject string `json:"subject"`
	setsize.Cell
	Name      string            `json:"name"`
	Observed  estimate.Number   `json:"observed"`
	Predicted estimate.Estimate `json:"predicted"`
	Outside   bool              `json:"outside"`
}

func (t Times) checks() []cellCheck {
	return figure.Map(slices.Concat(t.Checks...), func(c timefit.Check) cellCheck {
		return cellCheck{c.Subject, c.Cell, c.Name, estimate.Number(c.Observed), c.Predicted, c.Outside()}
	})
}

// A fittedSlope is a row of slopes.csv.
type fittedSlope struct {
	Condition string            `json:"condition"`
	Present   bool              `json:"present"`
	Observed  estimate.Estimate `json:"observed_ms_per_item"`
	Fitted    estimate.Estimate `json:"fitted_ms_per_item"`
}

func (t Times) slopes() []fittedSlope {
	slopes := []fittedSlope{}
	for _, a := range t.Averages() {
		if a.Statistic == timefit.Slope {
			slopes = append(slopes, fittedSlope{a.Condition, a.Present, a.Observed, a.Predicted})
		}
	}
	return slopes
}

// JSON returns the keys of the command.
func (t Times) JSON() map[string]any {
	keys := map[string]any{"searcher": t.Path, "slopes": t.slopes(), "checks": t.checks(), "percentile_error": estimate.Number(t.PercentileError()),
		"recovery": presentfit.Refits(t.Recoveries).Rows(), "subjects": len(t.Cohort), "trials": t.Cohort.Pooled()[0].Observations}
	maps.Copy(keys, t.fits().JSON())
	return keys
}

func (t Times) lead() string {
	text := fmt.Sprintf("The fitted searcher gives the 10th, 50th and 90th percentiles of %s reaction times to within %s (root mean square). %s",
		map[bool]string{true: "held-out", false: "these"}[t.Cohort[0].Models[0].HeldOut != nil], presentfit.Percent(t.PercentileError()), t.fits().Adequacy(t.Adequacy()))
	return strings.TrimSpace(text + " " + t.fits().Verdict())
}

// Summary is for a terminal.
func (t Times) Summary() string {
	parts := []string{t.lead(), t.fits().Details(), presentfit.Refits(t.Recoveries).Note(), "Searcher: " + t.Path}
	if slopes := t.slopes(); len(slopes) > 0 {
		parts = slices.Insert(parts, 1, table.Of("", slopes).String())
	}
	return strings.Join(slices.DeleteFunc(figure.Map(parts, func(p string) string { return strings.TrimRight(p, "\n") }), func(p string) bool { return p == "" }), "\n\n")
}

// Report is the page of the fit.
func (t Times) Report() report.Report {
	fits := t.fits()
	searcher := t.Model.section(" Its sensitivity, costs and timing were then fitted to each subject's answers and reaction times by maximum likelihood. " +
		"The chance of each answer after each number of fixations was simulated, fixations had gamma-distributed lengths, times a factor for each trial, and a fitted share of trials were outliers, " +
		"so none was trimmed. " + fits.Methods())
	searcher.Add(report.Text("That is where the fit started."), saved(t.Typical, "The saved searcher has the median of each parameter, over subjects and conditions. "))
	sections := slices.Concat([]report.Section{t.predictions(), fits.Estimation(drawnParameters...)}, fits.Effects(), []report.Section{fits.Comparison()})
	if t.Recoveries != nil {
		sections = append(sections, presentfit.Refits(t.Recoveries).Section(drawnParameters...))
	}
	return report.New("A searcher fitted to reaction times", t.lead(), append(sections, searcher)...)
}

// pair returns the observed and the predicted series of a statistic.
func pair(averages []timefit.Average, statistic string) []series {
	both := []series{{who: "observed"}, {who: "fitted", model: true}}
	for _, a := range averages {
		if a.Statistic == statistic {
			both[0].points, both[1].points = append(both[0].points, point{a.Cell, a.Observed}), append(both[1].points, point{a.Cell, a.Predicted})
		}
	}
	return both
}

func (t Times) predictions() report.Section {
	averages, intervals := t.Averages(), "Bands hold 95% of simulated subjects."
	if len(t.Cohort) > 1 {
		intervals = "Values are means over subjects, with 95% intervals."
	}
	design := fmt.Sprintf("The data were %s of %s.",
		report.Count(t.Cohort.Pooled()[0].Observations, "trial"), report.Count(len(t.Cohort), "subject"))
	if t.Data.Unanswered+t.Data.Excluded > 0 {
		design += fmt.Sprintf(" Left out were %d without a reaction time, and %d by `--exclude`.", t.Data.Unanswered, t.Data.Excluded)
	}
	percentiles := figure.Panel{X: figure.Axis{Label: "Observed (s)", Log: true}, Y: figure.Axis{Label: "Fitted (s)", Log: true}, Marks: []figure.Mark{figure.Rule{Diagonal: true}}}
	for _, statistic := range []string{timefit.Fastest, timefit.Median, timefit.Slowest} {
		points := figure.Points{Radius: 2}
		for _, c := range slices.Concat(t.Checks...) {
			if c.Statistic == statistic {
				points.X, points.Y, points.Label = append(points.X, c.Observed), append(points.Y, c.Predicted.Mean), c.About.Label
				points.Names = append(points.Names, "subject "+c.Subject+", "+c.Describe())
			}
		}
		percentiles.Add(points)
	}
	section := report.Section{Title: "Times and errors", Methods: design}
	section.Add(report.Text(design),
		report.Figure{Name: "set-size", Plot: figure.New(slices.Concat(bySetSize(timeAxis, pair(averages, timefit.MeanTime)...), bySetSize(errorAxis, pair(averages, timefit.ErrorRate)...))...),
			Caption: "Mean times of right answers, and error rates. Means leave out times beyond a factor of five from the median. " + intervals},
		report.Table{Table: table.Of("slopes", t.slopes()), Caption: "Least-squares slopes through those means. `checks.csv` has each subject's."},
		report.Figure{Name: "percentiles", Plot: figure.New(percentiles), Tables: []*table.Table{table.Of("checks", t.checks())},
			Caption: "Percentiles of right answers, for each subject and kind of display. Where there are folds, each trial is predicted by a fit that has not seen it."})
	return section
}
