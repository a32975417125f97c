// Package griffith reproduces the figures of Griffith, Townend, Baker and Lepora (2023), and tests what the paper says
// of each. A file holds one figure: its experiment, its plot, and its claims.
package griffith

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/heed-models/heed/cmd/heed/internal/present/search/network"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/cmd/heed/internal/reproduce"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/images"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/analysis"
	"github.com/heed-models/heed/search/vision"
)

// The paper's sample sizes.
const (
	arrays          = 500
	items           = 9
	itemsForPeople  = 6
	detectionTrials = 500
)

// Settings say what to reproduce the paper with.
type Settings struct {
	network.Model // of the test images of a set, with the priority that the figures are to show
	Seed          uint64
	// Progress returns the function to tell how far a stage has come.
	Progress func(stage string) func(done, total int)
}

// A study holds the results that the figures and the readings share. The same arrays and the same detection trials serve
// every reading and every beta.
type study struct {
	Settings
	drawn    reading // the one that the figures show
	grids    choice
	betas    []float64 // of all the grids
	classes  []string
	searcher search.Searcher
	design   search.Design
	arrays   iter.Seq[search.Display]

	scorers   map[vision.PriorityOptions]*vision.Scorer
	guidance  map[vision.PriorityOptions]guidance
	detectors map[float64]analysis.Detector                          // by beta
	results   map[vision.PriorityOptions]map[float64][]search.Result // by beta, and then array by array
	control   control
}

// Reproduce runs the paper's experiments.
func Reproduce(ctx context.Context, settings Settings) (reproduce.Reproduction, error) {
	s, err := newStudy(ctx, settings)
	if err != nil {
		return reproduce.Reproduction{}, err
	}
	example, err := s.figures1And2(ctx)
	if err != nil {
		return reproduce.Reproduction{}, err
	}
	reproduction := reproduce.Reproduction{Paper: "Griffith et al. (2023)", Choices: s.openChoices()}
	if !s.onCIFAR() {
		reproduction.Caveat = fmt.Sprintf("The search figures use the images “%s”, not the paper's CIFAR-10. They demonstrate the model and do not test the paper.", s.Set.Name)
	}
	reproduction.Add(s.introduction(reproduction.Caveat))
	reproduction.Add(s.Section())
	reproduction.Add(example)
	reproduction.Add(s.figure3(), s.test(s.claims3, measures, ranges)...)
	reproduction.Add(s.variantsFigure())
	reproduction.Add(s.figure4(), append(s.test(s.claims4, s.grids), s.test(s.claims4Costs, s.grids, priors)...)...)
	reproduction.Add(s.figure5(), append(s.test(s.claims5, measures, ranges, s.grids), s.test(s.claims5Costs, measures, ranges, s.grids, missCosts)...)...)
	reproduction.Add(s.controlFigure())
	return reproduction, nil
}

func newStudy(ctx context.Context, settings Settings) (*study, error) {
	layout, err := search.Grid(items, 0)
	if err != nil {
		return nil, err
	}
	s := &study{Settings: settings, searcher: search.NewSearcher(settings.Scorer, layout), design: search.Design{Items: items, Trials: arrays}}
	s.grids, s.classes = betaGrids(s.Network()), s.Catalogue().Classes
	s.drawn = reading{priority: s.Reading(), betas: search.PaperBetas(), prior: evenPrior, missCost: 1}
	for _, r := range s.drawn.across(s.grids) {
		s.betas = append(s.betas, r.betas...)
	}
	slices.Sort(s.betas)
	s.betas = slices.Compact(s.betas)
	s.arrays, err = s.design.Displays(s.Catalogue(), s.Seed)
	if err != nil {
		return nil, err
	}
	for _, experiment := range []func(context.Context) error{s.measureGuidance, s.measureDetection, s.measureSearches, s.measureControl} {
		if err := experiment(ctx); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *study) onCIFAR() bool { return s.Set.Kind == images.CIFAR10 }

func (s *study) introduction(caveat string) report.Section {
	section := report.Section{Title: "Visual search: Griffith et al. (2023)", Part: true, Citations: []report.Citation{report.Griffith}}
	if caveat != "" {
		section.Add(report.Note(caveat))
	}
	section.Add(report.Text("A searcher is told a class, and must find its one example among nine pictures. One network does two jobs: it ranks the " +
		"pictures, which sets the order of fixations, and it judges each picture that is fixated. While judging, the searcher can turn up " +
		"the features of the class that it wants, by a strength β. The paper's thesis is that β buys speed with errors, so that the " +
		"right amount of attention depends on what errors and time cost. The figures show one reading of the paper; `--similarity` and " +
		"`--ssim-range` draw another."))
	return section
}

func mean(e estimate.Estimate) float64 { return e.Mean }

func percentRange(share estimate.Estimate) string {
	return fmt.Sprintf("%s [%s, %s]", reproduce.Percent(share.Mean), reproduce.Percent(share.Low), reproduce.Percent(share.High))
}

// bestAtEachRatio ends a sentence with the best beta of three curves.
func bestAtEachRatio(curves []analysis.CostCurve) string {
	first, second, third := curves[0], curves[1], curves[2]
	return fmt.Sprintf("if a miss costs 1, the best β is %g when a false positive costs %g, %g when it costs %g, and %g when it costs %g.",
		first.BestBeta(), first.Costs.FalsePositive, second.BestBeta(), second.Costs.FalsePositive, third.BestBeta(), third.Costs.FalsePositive)
}
