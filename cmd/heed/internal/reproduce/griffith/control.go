package griffith

import (
	"context"
	"fmt"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/present/search/performance"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/cmd/heed/internal/reproduce"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/analysis"
)

// A control makes the detector more eager without any attention, by lowering its threshold. Each threshold is set to give
// the false positive rate that one beta gives.
type control struct {
	thresholds []search.Threshold
	rates      []analysis.Rates
	tallies    []search.Tally
}

func (s *study) measureControl(ctx context.Context) (err error) {
	plain, c := s.detectors[0], &s.control
	c.thresholds = plain.ThresholdsFor(figure.Map(s.roc(s.drawn).Rates, func(r analysis.Rates) float64 { return r.FalsePositive.Mean }))
	c.thresholds[0] = 0 // with no attention, the two are one detector
	c.rates = figure.Map(c.thresholds, plain.Rates)
	c.tallies, err = s.searcher.Tally(ctx, s.arrays, search.FixedThresholds(c.thresholds))
	return err
}

func (s *study) controlFigure() report.Section {
	c, betas, gains, searches := s.control, s.drawn.betas, s.roc(s.drawn), s.tradeOff(s.drawn)
	areas, wins := figure.Map(gains.Detectors, analysis.Detector.Area), 0
	rows := table.New("griffith-threshold-control")
	for i, gain := range gains.Rates {
		if i > 0 && c.rates[i].TruePositive.Mean > gain.TruePositive.Mean {
			wins++
		}
		rows.Row().Cell("beta", betas[i]).Cell("threshold", float64(c.thresholds[i])).Cell("false_positive_rate", gain.FalsePositive).
			Cell("true_positive_rate_gain", gain.TruePositive).Cell("true_positive_rate_threshold", c.rates[i].TruePositive).Cell("area", areas[i]).
			Cell("fixations_gain", searches.Tallies[i].Fixations()).Cell("fixations_threshold", c.tallies[i].Fixations()).
			Cell("error_gain", searches.Tallies[i].Errors()).Cell("error_threshold", c.tallies[i].Errors())
	}
	shifted := func(data figure.Data) []figure.Mark {
		return []figure.Mark{figure.Points{Data: data, Label: "Lower threshold", Color: figure.Vermilion, Shape: figure.Square, Radius: 2, Joined: true, Faint: true}}
	}
	roc, speed := performance.ROCPanel(gains, "Gain"), performance.TradeOffPanel(searches, "Gain")
	roc.Add(shifted(performance.RateData(c.rates))...)
	speed.Add(shifted(performance.SpeedAccuracy(c.tallies))...)
	area := figure.Panel{X: figure.Axis{Label: "Attention strength β"}, Y: figure.Axis{Label: "Area under the ROC curve"}}
	area.Add(figure.Points{Data: figure.XY(betas, areas), Label: "Gain", Color: figure.Black, Joined: true},
		figure.Rule{At: areas[0], Label: "Lower threshold", Color: figure.Vermilion})

	last := len(betas) - 1
	section := report.Section{Title: "A control that the paper lacks: gain against a lower threshold"}
	section.Add(
		report.Text(reproduce.Notes(
			"Any change that makes a detector say “target” more readily trades accuracy for speed, so Figs 4 and 5 do not show that attention is a good "+
				"way to do it. The plainest rival leaves the network alone and lowers the threshold on its evidence.",
			fmt.Sprintf("At equal false positive rates, that rival has more hits than gain at %d of %d strengths.", wins, last),
			reproduce.Show("The area under the curve, which measures sensitivity apart from bias, goes from %s with no gain to %s with the strongest. "+
				"At a cost ratio of %s, the cheapest threshold costs %s a search and the cheapest β %s.", areas[0], areas[last],
				middleCosts.FalsePositive, analysis.TradeOff{Betas: betas, Tallies: c.tallies}.Cost(middleCosts).BestCost(), searches.Cost(middleCosts).BestCost()),
			reproduce.Either(2*wins > last && areas[last] < areas[0], "In this network, then, gain shifts the detector's bias and does not make it more sensitive.",
				"In this network, then, a lower threshold is not plainly better than gain."))),
		report.Figure{
			Name: "griffith-threshold-control", Plot: figure.New(roc, area, speed), Tables: []*table.Table{rows},
			Caption: "(a) Detection under gain, and under thresholds matched to its false positive rates. (b) Sensitivity, which no threshold can change. " +
				"(c) The same two detectors in search; lower and further left is better. Bars are 95% intervals.",
		})
	return section
}
