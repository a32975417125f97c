package explore

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/present/search/network"
	"github.com/heed-models/heed/cmd/heed/internal/present/search/performance"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/analysis"
	"github.com/heed-models/heed/search/vision"
)

// The paper's design.
const items, searches = 9, 500

const displays, openingBeta, strongBeta = 100, 0.2, 0.9

// searchView holds what no slider changes: the network, and how searches end at each beta.
type searchView struct {
	seed     uint64
	flags    map[string]any
	model    network.Model
	tradeOff analysis.TradeOff
	opening  uint64 // the seed of the first display
	err      error
}

// Search returns the view of the search model. It calls open, which may train a network, when it is first drawn; that
// goes on until ctx ends, even if the page stops waiting. The flags name the images and the network to heed's commands.
func Search(ctx context.Context, seed uint64, flags map[string]any, open func() (network.Model, error)) View {
	s := &searchView{seed: seed, flags: flags}
	prepared := sync.OnceValue(func() <-chan struct{} {
		done := make(chan struct{})
		go func() {
			defer close(done)
			s.model, s.err = open()
			if s.err == nil {
				s.err = s.measure(ctx)
			}
			if s.err == nil {
				s.opening, s.err = s.tellingDisplay(ctx)
			}
		}()
		return done
	})
	return View{
		Name: "search", Title: "Search", Question: "How hard should a searcher attend?",
		Waiting: "Preparing the network. It may have to be trained, which happens only once.",
		Introduction: "A searcher looks for one object among nine. A neural network ranks the items, the eye visits them in that order, and the search stops " +
			"at the first that the network takes for the target. Attention turns up the target's features while it decides (Griffith et al., 2023).",
		Try: "Move β from 0 upwards: searches end sooner, but more often on the wrong item. Make a wrong find cheaper, and the best β rises.",
		Sliders: []Slider{
			{"beta", "Attention strength β", "", 0, 0.95, 0.05, openingBeta, "How far the target's features are turned up. 0 is no attention."},
			{"display", "Display", "", 1, displays, 1, 1, "Which example is drawn. The first is chosen to show what β does, and the rest are random."},
			{"false-positive-cost", "Cost of a wrong find", "", 0, 200, 1, 30, "The fine for naming the wrong item (a false positive)."},
			{"false-negative-cost", "Cost of giving up", "", 0, 200, 1, 1, "The fine for naming no item (a false negative)."},
			{"time-cost", "Cost of time", "", 0, 5, 0.1, 1, "The first fixation costs this much, the second twice as much, and so on."},
		},
		Draw: func(request context.Context, v Values) (Frame, error) {
			select {
			case <-prepared():
				return s.draw(request, v)
			case <-request.Done():
				return Frame{}, request.Err()
			}
		},
	}
}

func (s *searchView) measure(ctx context.Context) error {
	layout, err := search.Grid(items, 0)
	if err != nil {
		return err
	}
	arrays, err := search.Design{Items: items, Positions: items, Trials: searches}.AtSizes([]int{items}, s.model.Catalogue(), s.seed)
	if err != nil {
		return err
	}
	s.tradeOff.Betas = search.PaperBetas()
	sweeps, err := search.NewSearcher(s.model, layout).TallyBySize(ctx, arrays, search.FixedBetas(s.tradeOff.Betas))
	if err == nil {
		s.tradeOff.Tallies = sweeps[0].Tallies
	}
	return err
}

// find searches the display of a seed.
func (s *searchView) find(ctx context.Context, seed uint64, beta float64) (*vision.Search, error) {
	stimulus, err := vision.RandomStimulus(s.model.Set, int(seed-1)%len(s.model.Catalogue().Classes), items, 0, seed)
	if err != nil {
		return nil, err
	}
	return stimulus.Find(ctx, s.model.Scorer, beta)
}

// tellingDisplay returns the first seed whose display shows most of the paper's story: the target is overlooked without attention,
// found with some, and lost to a wrong item with too much.
func (s *searchView) tellingDisplay(ctx context.Context) (best uint64, err error) {
	const tried = 300
	betas := []float64{openingBeta, 0, strongBeta}
	most := -1
	for seed := uint64(1); seed <= tried && most < len(betas); seed++ {
		shown := 0
		for _, beta := range betas {
			result, err := s.find(ctx, seed, beta)
			if err != nil {
				return 0, err
			}
			if found := result.Answer == result.Target; found != (beta == openingBeta) {
				break
			}
			shown++
		}
		if shown > most {
			best, most = seed, shown
		}
	}
	return best, nil
}

func (s *searchView) draw(ctx context.Context, v Values) (Frame, error) {
	if s.err != nil {
		return Frame{}, s.err
	}
	display := s.opening + uint64(v["display"]) - 1
	result, err := s.find(ctx, display, v["beta"])
	if err != nil {
		return Frame{}, err
	}
	found := network.Search{Search: result}
	curve := s.tradeOff.Cost(search.Costs{FalsePositive: v["false-positive-cost"], FalseNegative: v["false-negative-cost"], Time: v["time-cost"]})
	tradeOff, cost := performance.TradeOffPanel(s.tradeOff, "", curve), performance.CostPanel(figure.Axis{Label: "Expected cost of a search"}, curve)
	cost.Add(figure.Rule{At: v["beta"], Vertical: true, Label: "Your β"})
	readouts := []Readout{{"Best β for these costs", fmt.Sprint(curve.BestBeta())}, readout("Its cost", curve.BestCost(), "%.1f")}
	if i := slices.Index(s.tradeOff.Betas, v["beta"]); i >= 0 {
		t := s.tradeOff.Tallies[i]
		tradeOff.Add(figure.Points{
			Data:  figure.XY([]float64{t.Fixations().Mean}, []float64{t.Errors().Mean}),
			Label: "Your β", Color: figure.Vermilion, Hollow: true, Radius: 6.5,
		})
		readouts = append(readouts, readout("Cost at your β", curve.Expected[i], "%.1f"),
			readout("Errors", t.Errors().Scale(100), "%.1f%%"), readout("Fixations per search", t.Fixations(), "%.2f"))
	}
	find := Command{"heed search find"}.with("target", result.Cue).withSliders(v, "beta").with("seed", display)
	run := Command{"heed search run"}.withSliders(v, "false-positive-cost", "false-negative-cost", "time-cost").with("seed", s.seed)
	return Frame{
		Readouts: readouts,
		Plots: []Plot{
			{Panel: found.ScanpathPanel(), Caption: "The numbers give the order of the fixations. " + found.Verdict()},
			{Panel: found.PriorityPanel(), Caption: "How like the target each item looks, with its position in the corner. The eye goes from the highest (lightest) down. β does not change this."},
			newPlot(fmt.Sprintf("Speed against accuracy, in %d searches", searches), tradeOff, "A dot for each β, larger as β rises. The triangle is the best β for your costs."),
			newPlot("What each β costs", cost, "The mean cost of errors and time together, with its 95% interval. The triangle is its lowest point."),
		},
		Commands: []Command{find.withAll(s.flags), run.withAll(s.flags)},
	}, nil
}
