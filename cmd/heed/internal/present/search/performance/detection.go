package performance

import (
	"fmt"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/analysis"
)

// RateData returns rates as points of an ROC panel.
func RateData(rates []analysis.Rates) figure.Data {
	return figure.Pairs(figure.Map(rates, func(r analysis.Rates) estimate.Estimate { return r.FalsePositive }),
		figure.Map(rates, func(r analysis.Rates) estimate.Estimate { return r.TruePositive }))
}

// ROCPanel plots the true against the false positive rate. The label may be empty.
func ROCPanel(r analysis.ROC, label string, curves ...analysis.CostCurve) figure.Panel {
	return figure.Panel{X: figure.Axis{Label: "False positive rate", Zero: true}, Y: figure.Axis{Label: "True positive rate"},
		Marks: trace(label, r.Betas(), RateData(r.Rates), curves)}
}

// ROCFigure returns the layout of the paper's Fig. 4, with the tables behind it.
func ROCFigure(r analysis.ROC, name string, curves ...analysis.CostCurve) report.Figure {
	changes := table.New("roc-changes")
	hits, alarms := make([]estimate.Estimate, len(r.Detectors)), make([]estimate.Estimate, len(r.Detectors))
	for i, d := range r.Detectors {
		hits[i], alarms[i] = d.Change(r.Detectors[0])
		changes.Row().Cell("beta", d.Beta).Cell("true_positive_rate_change", hits[i]).Cell("false_positive_rate_change", alarms[i])
	}
	change := figure.Panel{X: figure.Axis{Label: "Rise in false positive rate"}, Y: figure.Axis{Label: "Rise in true positive rate"}}
	change.Add(figure.Rule{Diagonal: true, Label: "Equal rises"})
	change.Add(trace("", r.Betas(), figure.Pairs(alarms, hits), curves)...)
	return report.Figure{
		Name: name,
		Plot: figure.New(ROCPanel(r, "", curves...), change, CostPanel(figure.Axis{Label: "Expected cost", Log: len(curves) > 1}, curves...)),
		Caption: fmt.Sprintf("(a) The detector's rates, averaged over the cues; markers grow with β. (b) The same, as changes from β = %g: "+
			"above the dashed line, attention gains more hits than false alarms. (c) The mean cost of a decision (Eq. 5 of Griffith et al.). "+
			"A coloured marker is the cheapest β at those costs "+
			"of a false positive and a false negative, in all three panels. Bars and bands are 95%% intervals.", r.Detectors[0].Beta),
		Tables: []*table.Table{table.Of("roc", r.Points()), changes, costTable("detection-costs", curves...)},
	}
}

// DetectionMethods describes the task for a paper.
func DetectionMethods(r analysis.ROC, prior float64) string {
	targets, distractors := r.Trials()
	return fmt.Sprintf("Detection was measured on %d target and %d distractor trials over %d cues, the same at %s. The detector said "+
		"“target” when the cued class had the largest logit. The cost of a decision (Griffith et al., 2023, Eq. 5) assumed a "+
		"target probability of %g.", targets, distractors, len(r.Detectors[0].Cues), describeBetas(r.Betas()), prior)
}

func describeBetas(betas []float64) string {
	if len(betas) == 1 {
		return fmt.Sprintf("an attention strength of %g", betas[0])
	}
	return fmt.Sprintf("%d attention strengths from %g to %g", len(betas), betas[0], betas[len(betas)-1])
}

// A Detection is the result of "heed search detect".
type Detection struct {
	Points   []analysis.ROCPoint `json:"points"`
	BestBeta float64             `json:"best_beta"`
	BestCost estimate.Estimate   `json:"best_cost"`

	roc   analysis.ROC
	curve analysis.CostCurve
	prior float64
}

// NewDetection prices a detection task.
func NewDetection(roc analysis.ROC, costs search.Costs, prior float64) Detection {
	curve := roc.Cost(costs, prior)
	return Detection{roc.Points(), curve.BestBeta(), curve.BestCost(), roc, curve, prior}
}

func (d Detection) overview() *table.Table {
	t := table.New("")
	for i, rates := range d.roc.Rates {
		t.Row().Cell("beta", d.curve.Betas[i]).Cell("true positive rate", rates.TruePositive).Cell("false positive rate", rates.FalsePositive).
			Cell("cost", d.curve.Expected[i])
	}
	return t
}

// Summary is for a terminal.
func (d Detection) Summary() string { return d.overview().String() + "\n" + CostVerdict(d.curve) }

// Report shows the task. The source is a section that says where the scores came from.
func (d Detection) Report(source report.Section) report.Report {
	section := report.Section{Title: "Hits, false alarms and their cost", Methods: DetectionMethods(d.roc, d.prior), Citations: []report.Citation{report.Griffith}}
	section.Add(report.Text("Each trial shows one image under a cue. Attention, of strength β (beta), scales every feature map by how well it is tuned to the cued "+
		"class, and the detector says “target” if that class then wins."),
		FigureOrTable(d.curve, ROCFigure(d.roc, "roc", d.curve)),
		report.Table{Table: d.overview(), Caption: "Means over the cues, with 95% intervals. `roc.csv` also has each cue by itself."})
	return report.New("Detection under feature attention", CostVerdict(d.curve), section, source)
}
