// Package performance shows the results of detection and search: the panels that commands and the reproduction of
// Griffith et al. share, and the reports of "heed search detect" and "heed search run".
package performance

import (
	"fmt"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search/analysis"
)

var betaAxis = figure.Axis{Label: "Attention strength β"}

func betaName(beta float64) string { return fmt.Sprintf("β = %g", beta) }

func costLabel(c analysis.CostCurve) string {
	return fmt.Sprintf("%g : %g", c.Costs.FalsePositive, c.Costs.FalseNegative)
}

// CostVerdict names the best beta in a sentence, and says if a better one may lie beyond those tried.
func CostVerdict(c analysis.CostCurve) string {
	text := fmt.Sprintf("With a false positive costing %.5g and a false negative %.5g, ", c.Costs.FalsePositive, c.Costs.FalseNegative)
	cost := table.Format(c.BestCost())
	if len(c.Betas) == 1 {
		return text + fmt.Sprintf("the expected cost at beta %g is %s.", c.BestBeta(), cost)
	}
	text += fmt.Sprintf("the best beta is %g, at an expected cost of %s.", c.BestBeta(), cost)
	if c.BestIsLargest() {
		text += " That is the largest beta tried, so a larger one may be better."
	}
	return text
}

// optimum returns the marker of the i-th curve's best beta, which looks the same in every panel.
func optimum(i int, curve analysis.CostCurve, x, y float64) figure.Points {
	shapes := []figure.Shape{figure.Triangle, figure.Square, figure.Diamond}
	data := figure.XY([]float64{x}, []float64{y}).Named("best β at costs of " + costLabel(curve))
	return figure.Points{Data: data, Color: figure.Category(i), Shape: shapes[i%len(shapes)], Radius: 5}
}

// trace joins a point for each beta, drawn larger as beta rises, and marks the best beta of each curve.
func trace(label string, betas []float64, data figure.Data, curves []analysis.CostCurve) []figure.Mark {
	radii := make([]float64, len(data.X))
	for i := range radii {
		radii[i] = 1.5 + 2*float64(i)/float64(max(1, len(radii)-1))
	}
	marks := []figure.Mark{figure.Points{Data: data.Named(figure.Map(betas, betaName)...), Label: label, Color: figure.Black, Radii: radii, Joined: true, Faint: true}}
	for i, curve := range curves {
		marks = append(marks, optimum(i, curve, data.X[curve.Best()], data.Y[curve.Best()]))
	}
	return marks
}

// FigureOrTable returns a figure whose panels run over the curve's betas or, if it has just one, only its main table.
func FigureOrTable(c analysis.CostCurve, f report.Figure) report.Block {
	if len(c.Betas) > 1 {
		return f
	}
	return report.Data{Table: f.Tables[0], Caption: "Give several `--beta` to see curves. The numbers in full:"}
}

// CostPanel plots each curve, with a marker at its minimum.
func CostPanel(y figure.Axis, curves ...analysis.CostCurve) figure.Panel {
	panel := figure.Panel{X: betaAxis, Y: y}
	for i, curve := range curves {
		best := optimum(i, curve, curve.BestBeta(), curve.BestCost().Mean)
		best.Label = "Best β"
		if len(curves) > 1 {
			best.Label, panel.Legend = costLabel(curve), "Costs of a false positive : negative"
		}
		panel.Add(figure.Line{Data: figure.Estimates(curve.Betas, curve.Expected).Named("costs of " + costLabel(curve)), Color: best.Color}, best)
	}
	return panel
}

// costTable lists the points of cost curves.
func costTable(name string, curves ...analysis.CostCurve) *table.Table {
	t := table.New(name)
	for _, curve := range curves {
		best := curve.Best()
		for i, beta := range curve.Betas {
			t.Row().Cell("false_positive_cost", curve.Costs.FalsePositive).Cell("false_negative_cost", curve.Costs.FalseNegative).Cell("beta", beta).
				Cell("cost", curve.Expected[i]).Cell("best", i == best)
		}
	}
	return t
}
