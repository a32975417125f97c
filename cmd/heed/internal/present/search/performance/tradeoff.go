package performance

import (
	"slices"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/analysis"
)

func fixations(t search.Tally) estimate.Estimate { return t.Fixations() }

// SpeedAccuracy returns tallies as points of a [TradeOffPanel].
func SpeedAccuracy(tallies []search.Tally) figure.Data {
	return figure.Pairs(figure.Map(tallies, fixations), figure.Map(tallies, search.Tally.Errors))
}

// TradeOffPanel plots errors against the length of a search, and marks the best beta of each curve. The label may be empty.
func TradeOffPanel(t analysis.TradeOff, label string, curves ...analysis.CostCurve) figure.Panel {
	return figure.Panel{X: figure.Axis{Label: "Mean fixations"}, Y: figure.Axis{Label: "Errors (share of searches)"},
		Marks: trace(label, t.Betas, SpeedAccuracy(t.Tallies), curves)}
}

// shownOutcomes lists the ways for a search to end, less true negatives if there were none.
func shownOutcomes(t analysis.TradeOff) []search.Outcome {
	outcomes := []search.Outcome{search.TruePositive, search.FalsePositive, search.FalseNegative}
	if slices.ContainsFunc(t.Tallies, func(t search.Tally) bool { return t.Share(search.TrueNegative).Mean > 0 }) {
		return append(outcomes, search.TrueNegative)
	}
	return outcomes
}

func outcomeName(o search.Outcome) string { return strings.ReplaceAll(o.String(), "_", " ") }

func outcomePanel(t analysis.TradeOff) figure.Panel {
	panel := figure.Panel{X: betaAxis, Y: figure.Axis{Label: "Share of searches", Zero: true}}
	for i, outcome := range shownOutcomes(t) {
		data := figure.Estimates(t.Betas, figure.Map(t.Tallies, func(t search.Tally) estimate.Estimate { return t.Share(outcome) }))
		panel.Add(figure.Points{Data: data, Label: report.Capitalised(outcomeName(outcome)), Shape: figure.Shape(i), Joined: true})
	}
	return panel
}

// TradeOffFigure returns the layout of the paper's Fig. 5. Points are the numbers behind it.
func TradeOffFigure(t analysis.TradeOff, name string, points []analysis.Point, curves ...analysis.CostCurve) report.Figure {
	length := figure.Panel{X: betaAxis, Y: figure.Axis{Label: "Mean fixations"}}
	length.Add(figure.Points{Data: figure.Estimates(t.Betas, figure.Map(t.Tallies, fixations)), Color: figure.Black, Joined: true})
	cost := CostPanel(figure.Axis{Label: "Expected cost"}, curves...)
	return report.Figure{
		Name: name,
		Plot: figure.Figure{Panels: []figure.Panel{outcomePanel(t), length, TradeOffPanel(t, "", curves...), cost}, Columns: 2},
		Caption: "(a) How searches ended. (b) How long they took. (c) Errors against time; markers grow with β. (d) The mean cost of a search, in errors and time (Eq. 6 of Griffith et al.). " +
			"A coloured marker in c and d is the cheapest β at those costs of a false positive (naming the wrong item) and a false negative (giving up). Every β met the same displays. Bars and bands are 95% intervals.",
		Tables: []*table.Table{table.Of("searches", points), costTable("search-costs", curves...)},
	}
}
