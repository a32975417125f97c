package griffith

import (
	"context"
	"fmt"
	"slices"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/present/search/performance"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/cmd/heed/internal/reproduce"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/analysis"
)

const (
	evenPrior = 0.5
	mildBeta  = 0.1
)

// detectionRatios are the paper's values of C_FP / C_FN in Fig. 4c.
var detectionRatios = []float64{0.01, 1, 10}

func (s *study) measureDetection(ctx context.Context) error {
	task := analysis.Detection{Betas: s.betas, Trials: detectionTrials, Seed: s.Seed, Progress: s.Progress("Detection")}
	detectors, err := task.Run(ctx, s.Scorer)
	s.detectors = map[float64]analysis.Detector{}
	for _, d := range detectors {
		s.detectors[d.Beta] = d
	}
	return err
}

func (s *study) roc(r reading) analysis.ROC {
	return analysis.NewROC(figure.Map(r.betas, func(beta float64) analysis.Detector { return s.detectors[beta] }), s.classes)
}

func (s *study) detectionCosts(r reading) []analysis.CostCurve {
	roc := s.roc(r)
	return figure.Map(detectionRatios, func(ratio float64) analysis.CostCurve { return roc.Cost(search.PaperCosts(ratio), r.prior) })
}

// weakens decides a claim that the best beta falls as false positives grow dearer.
func weakens(claim reproduce.Claim, curves []analysis.CostCurve, ratios []float64) reproduce.Claim {
	best := figure.Map(curves, analysis.CostCurve.BestBeta)
	claim.Measured, claim.Holds = fmt.Sprintf("best β %s at cost ratios %s", reproduce.List(best), reproduce.List(ratios)), new(reproduce.Falling(best))
	claim.Note = "The test asks for three different values, as the paper marks. It also fails if two ratios share one, such as 0."
	return claim
}

func (s *study) figure4() report.Section {
	roc, curves := s.roc(s.drawn), s.detectionCosts(s.drawn)
	plain, strongest := roc.Rates[0], roc.Rates[len(roc.Rates)-1]
	section := report.Section{Title: "Fig. 4: what attention does to one decision", Methods: performance.DetectionMethods(roc, s.drawn.prior)}
	section.Add(
		report.Text(reproduce.Show("The detector sees one picture and a cue. With no attention it accepts %s of targets and %s of other pictures; at the strongest "+
			"attention, %s and %s. Eq. 5 puts a price on both: %s",
			reproduce.Percent(plain.TruePositive.Mean), reproduce.Percent(plain.FalsePositive.Mean), reproduce.Percent(strongest.TruePositive.Mean), reproduce.Percent(strongest.FalsePositive.Mean),
			bestAtEachRatio(curves))),
		performance.ROCFigure(roc, "griffith-4", curves...))
	return section
}

func (s *study) claims4(r reading) []reproduce.Claim {
	const fall = 0.02 // the least drop from the peak that counts
	roc, betas, last := s.roc(r), r.betas, len(r.betas)-1
	hits := figure.Map(roc.Rates, func(at analysis.Rates) float64 { return at.TruePositive.Mean })
	alarms := figure.Map(roc.Rates, func(at analysis.Rates) float64 { return at.FalsePositive.Mean })
	moreHits, moreAlarms := s.detectors[mildBeta].Change(s.detectors[0])
	losing := 0
	for i := range betas {
		if hits[i]-hits[0] < alarms[i]-alarms[0] {
			losing++
		}
	}
	peak := slices.Max(hits)
	return []reproduce.Claim{
		{ID: "S4a", Panel: "4a", Claim: "Attention moves the detector along an ROC curve.",
			Measured: reproduce.Show("the false positive rate goes from %s to %s, ", alarms[0], alarms[last]) + reproduce.Either(reproduce.Rising(alarms), "rising at every step", "but does not rise at every step"),
			Holds:    new(reproduce.Rising(alarms))},
		{ID: "S4b", Panel: "4b", Claim: "Mild attention adds more hits than false alarms.",
			Measured: reproduce.Show("at β = %s the true positive rate changes by %s and the false positive rate by %s", mildBeta, moreHits, moreAlarms),
			Holds:    new(moreHits.Mean > moreAlarms.Mean), Note: reproduce.Notes("The paper does not say how mild.", reproduce.CloseCall(estimate.Difference(moreHits, moreAlarms), 0))},
		{ID: "S4b2", Panel: "4b", Claim: "Strong attention lowers the true positive rate.",
			Measured: reproduce.Show("%s at β = %s, against a peak of %s; a fall of over %s counts", hits[last], betas[last], peak, fall),
			Holds:    new(hits[last] < peak-fall),
			Note:     steepestFall(roc, fall)},
		{ID: "S4b3", Panel: "4b", Claim: "When the two errors cost the same, most strengths of attention do harm.",
			Measured: fmt.Sprintf("%d of %d add more false alarms than hits", losing, last), Holds: new(2*losing > last)},
	}
}

func (s *study) claims4Costs(r reading) []reproduce.Claim {
	return []reproduce.Claim{weakens(reproduce.Claim{ID: "S4c", Panel: "4c", Claim: "The dearer a false alarm, the weaker the best attention."},
		s.detectionCosts(r), detectionRatios)}
}

// steepestFall names the cue whose true positive rate ends furthest below its peak, if any falls by more than least.
func steepestFall(roc analysis.ROC, least float64) (sentence string) {
	for i, cue := range roc.Detectors[0].Cues {
		hits := figure.Map(roc.Detectors, func(d analysis.Detector) float64 { return d.Only(i).Rates(0).TruePositive.Mean })
		if peak, end := slices.Max(hits), hits[len(hits)-1]; peak-end > least {
			least, sentence = peak-end, reproduce.Show("The steepest fall for a single cue is that of “%s”, from %s to %s.", roc.Classes[cue.Class], peak, end)
		}
	}
	return sentence
}
