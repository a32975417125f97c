package griffith

import (
	"fmt"
	"slices"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/cmd/heed/internal/reproduce"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/vision"
)

// A reading settles what the paper leaves open.
type reading struct {
	priority vision.PriorityOptions // at the last layer
	betas    []float64
	prior    float64 // P+ in Eq. 5
	missCost float64 // C_FN in Eq. 6
	options  reproduce.Options
}

// Options implements [reproduce.Reading].
func (r reading) Options() reproduce.Options { return r.options }

// A choice is something that the paper leaves open, with the ways to settle it.
type choice []option

type option struct {
	name  string
	apply func(*reading)
}

var (
	// Eq. 2 compares two maps, and a layer has many.
	measures = choice{measure("map by map", vision.PerMap), measure("whole layer", vision.Whole), measure("mean map", vision.MeanMap)}

	// The paper ties SSIM's constants to the range of the values. Libraries take 1 for real numbers and 255 for bytes.
	ranges = choice{ssimRange("measured range", 0), ssimRange("range 1", 1), ssimRange("range 255", 255)}

	// The second is the share of targets among images that are drawn at random from ten classes.
	priors = choice{{"prior 0.5", func(r *reading) { r.prior = evenPrior }}, {"prior 0.1", func(r *reading) { r.prior = 0.1 }}}

	// The paper gives the ratio of the two errors' costs, but against time their scale matters too.
	missCosts = choice{{"miss cost 1", func(r *reading) { r.missCost = 1 }}, {"miss cost 10", func(r *reading) { r.missCost = 10 }}}
)

func measure(name string, m vision.Measure) option {
	return option{name, func(r *reading) { r.priority.Measure = m }}
}

func ssimRange(name string, l float64) option {
	return option{name, func(r *reading) { r.priority.Range = l }}
}

// betaGrids returns heed's values of beta, and those of half and of twice their span. They share values, and so passes of
// the network. One so deep that it needs weaker gains could overflow at twice the span, and is spared that.
func betaGrids(net *vision.Network) (grids choice) {
	usual := search.PaperBetas()
	lists := [][]float64{usual, usual[:len(usual)/2]}
	if slices.Equal(net.Betas(), usual) {
		lists = append(lists, figure.Map(usual, func(beta float64) float64 { return 2 * beta }))
	}
	for _, betas := range lists {
		grids = append(grids, option{fmt.Sprint("β up to ", betas[len(betas)-1]), func(r *reading) { r.betas = betas }})
	}
	return grids
}

// with returns the reading with some options taken.
func (r reading) with(options ...option) reading {
	for _, o := range options {
		o.apply(&r)
		r.options = append(slices.Clip(r.options), o.name)
	}
	return r
}

// across returns the reading with every combination of the choices' options.
func (r reading) across(choices ...choice) (readings []reading) {
	if len(choices) == 0 {
		return []reading{r}
	}
	for _, o := range choices[0] {
		readings = append(readings, r.with(o).across(choices[1:]...)...)
	}
	return readings
}

// test gives some claims their standings across the choices that bear on them.
func (s *study) test(claims func(reading) []reproduce.Claim, choices ...choice) []reproduce.Claim {
	return reproduce.Across(s.drawn, s.drawn.across(choices...), claims)
}

func (s *study) openChoices() report.List {
	names := func(c choice) string {
		return report.And(figure.Map(c, func(o option) string { return "“" + o.name + "”" }))
	}
	return report.List{
		"How SSIM compares a layer of many feature maps (Figs 3 and 5): " + names(measures) + ". The last averages the maps into one before SSIM.",
		"The range of values that sets SSIM's constants (Figs 3 and 5): " + names(ranges) + ".",
		"The strengths of attention (Figs 4 and 5): " + names(s.grids) + ".",
		"The share of pictures that are targets (Fig. 4c): " + names(priors) + ".",
		"What a miss costs, against 1 for the first fixation (Fig. 5d): " + names(missCosts) + ".",
		"The network's sizes and weights. This run has one network; `--network` gives it another.",
	}
}
