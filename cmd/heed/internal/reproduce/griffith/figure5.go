package griffith

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/present/search/performance"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/cmd/heed/internal/reproduce"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/analysis"
	"github.com/heed-models/heed/search/vision"
)

// searchRatios are the paper's values of C_FP / C_FN in Fig. 5d.
var searchRatios = []float64{1, 30, 80}

// middleCosts price the tables, and the comparison with the control.
var middleCosts = search.PaperCosts(searchRatios[1])

// measureSearches searches the arrays at every beta under each reading of SSIM. The readings share the detector's evidence,
// so each pays only for the items that no other has fixated.
func (s *study) measureSearches(ctx context.Context) error {
	s.results = map[vision.PriorityOptions]map[float64][]search.Result{}
	searcher, progress, readings := s.searcher, s.Progress("Search"), s.ssimReadings()
	for i, r := range readings {
		progress(i, len(readings))
		results := map[float64][]search.Result{}
		searcher.Scorer, s.results[r.priority] = s.scorers[r.priority], results
		if err := searcher.Run(ctx, s.arrays, search.FixedBetas(s.betas), func(t *search.Trial) {
			for k, beta := range s.betas {
				results[beta] = append(results[beta], t.Results[k])
			}
		}); err != nil {
			return err
		}
	}
	progress(len(readings), len(readings))
	return nil
}

func (s *study) tradeOff(r reading) analysis.TradeOff {
	return analysis.TradeOff{Betas: r.betas, Tallies: figure.Map(r.betas, func(beta float64) (tally search.Tally) {
		for _, result := range s.results[r.priority][beta] {
			tally.Add(result)
		}
		return tally
	})}
}

// excess is the fall in true positives less the fall in false negatives, from no attention to the strongest, array by array.
func (s *study) excess(r reading) estimate.Estimate {
	sign := map[search.Outcome]float64{search.TruePositive: +1, search.FalseNegative: -1}
	var excess estimate.Sample
	for i, strongest := range s.results[r.priority][slices.Max(r.betas)] {
		excess.Add(sign[s.results[r.priority][0][i].Outcome] - sign[strongest.Outcome])
	}
	return excess.Estimate()
}

// searchCosts prices the searches at the paper's ratios.
func (s *study) searchCosts(r reading) []analysis.CostCurve {
	t := s.tradeOff(r)
	return figure.Map(searchRatios, func(ratio float64) analysis.CostCurve {
		return t.Cost(search.Costs{FalsePositive: ratio * r.missCost, FalseNegative: r.missCost, Time: 1})
	})
}

func (s *study) figure5() report.Section {
	t := s.tradeOff(s.drawn)
	plain, strongest := t.Tallies[0], t.Tallies[len(t.Tallies)-1]
	curves, points := s.searchCosts(s.drawn), analysis.Points(t.Betas, middleCosts, search.Sweep{Items: items, Tallies: t.Tallies})
	experiment := performance.Experiment{
		Experiment:  analysis.Experiment{Searcher: s.searcher, Betas: t.Betas, Costs: middleCosts},
		Description: performance.DescribeDesign(s.design, items),
	}
	section := report.Section{Title: "Fig. 5: speed against accuracy", Methods: experiment.Methods() + " Fig. 5d also has false positives at 1 and 80."}
	section.Add(
		report.Text(reproduce.Show("Now the two parts work together, and a search stops at the first item that the detector accepts. From no attention to the "+
			"strongest, a search goes from %s fixations to %s, and its chance of ending in error from %s to %s. Eq. 6 puts a price on both: %s",
			plain.Fixations().Mean, strongest.Fixations().Mean, reproduce.Percent(plain.Errors().Mean), reproduce.Percent(strongest.Errors().Mean), bestAtEachRatio(curves))),
		performance.TradeOffFigure(t, "griffith-5", points, curves...))
	return section
}

func (s *study) claims5(r reading) []reproduce.Claim {
	t := s.tradeOff(r)
	plain, strongest := t.Tallies[0], t.Tallies[len(t.Tallies)-1]
	fall := func(outcome search.Outcome) float64 { return plain.Share(outcome).Mean - strongest.Share(outcome).Mean }
	ends := func(outcome search.Outcome) string {
		return fmt.Sprintf("from %s of searches to %s", percentRange(plain.Share(outcome)), percentRange(strongest.Share(outcome)))
	}
	curve, excess := performance.SpeedAccuracy(t.Tallies), s.excess(r)
	lengths, errors := curve.X, curve.Y
	free := ""
	if i := slices.Index(errors, slices.Min(errors)); lengths[i] < lengths[0] {
		free = reproduce.Show("The trade starts only beyond β = %s, which is both quicker and more accurate than no attention.", t.Betas[i])
	}
	return []reproduce.Claim{
		{ID: "S5a", Panel: "5a", Claim: "Attention makes false positives more common.", Measured: ends(search.FalsePositive), Holds: new(fall(search.FalsePositive) < 0)},
		{ID: "S5a2", Panel: "5a", Claim: "Attention makes true positives less common.", Measured: ends(search.TruePositive), Holds: new(fall(search.TruePositive) > 0)},
		{ID: "S5a3", Panel: "5a", Claim: "False negatives fall too, but by less than true positives.",
			Measured: reproduce.Show("they fall by %s and true positives by %s, a difference of %s", fall(search.FalseNegative), fall(search.TruePositive), excess),
			Holds:    new(fall(search.FalseNegative) > 0 && excess.Mean > 0.5/arrays), Note: reproduce.CloseCall(excess, 0)},
		fallsAsRises(reproduce.Claim{ID: "S5b", Panel: "5b", Claim: "Attention makes searches shorter."}, "β and mean fixations", t.Betas, lengths),
		fallsAsRises(reproduce.Claim{ID: "S5c", Panel: "5c", Claim: "Speed is bought with accuracy.", Note: free}, "mean fixations and errors", lengths, errors),
	}
}

func (s *study) claims5Costs(r reading) []reproduce.Claim {
	return []reproduce.Claim{weakens(reproduce.Claim{ID: "S5d", Panel: "5d", Claim: "The dearer a false positive, the weaker the best attention in search."},
		s.searchCosts(r), searchRatios)}
}

// fallsAsRises decides a claim that one series falls as another rises. It stays undecided if either never changes.
func fallsAsRises(claim reproduce.Claim, what string, x, y []float64) reproduce.Claim {
	const strong = -0.8
	rho := estimate.RankCorrelation(x, y)
	claim.Measured = reproduce.Show("the rank correlation of %s is %s; below %s counts", what, rho, strong)
	if !math.IsNaN(rho) {
		claim.Holds = new(rho < strong)
	}
	return claim
}
