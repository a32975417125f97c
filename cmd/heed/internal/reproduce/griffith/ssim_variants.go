package griffith

import (
	"cmp"
	"slices"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/present/search/performance"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/cmd/heed/internal/reproduce"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search/vision"
)

// A variant is a reading of priority under a short name.
type variant struct {
	name string
	vision.PriorityOptions
}

// at returns the variant's reading at a layer.
func (v variant) at(layer int) vision.PriorityOptions {
	v.Layer = layer
	return v.PriorityOptions
}

// The measures are the ways to compare a layer of many maps with another.
var (
	mapByMap   = variant{"map by map", vision.PriorityOptions{Measure: vision.PerMap}}
	wholeLayer = variant{"whole layer, range of 1", vision.PriorityOptions{Measure: vision.Whole, Range: 1}}
	measures   = []variant{mapByMap, wholeLayer, {"mean map", vision.PriorityOptions{Measure: vision.MeanMap}}, {"cosine", vision.PriorityOptions{Measure: vision.Cosine}}}
)

// variants are heed's reading and then the others, at the last layer.
func (s *study) variants() []variant {
	// On CIFAR-10's 32 pixels, a blur of 5 brings the curve near people's. It is a fitted number, and the caption says so.
	last, blur := s.layers(), 5*float64(s.Set.Size)/32
	variants := slices.Clone(measures)
	for i := range variants {
		variants[i].Layer = last
	}
	return append(variants,
		variant{"range of 255", vision.PriorityOptions{Layer: last, Measure: vision.PerMap, Range: 255}},
		variant{"one template", vision.PriorityOptions{Layer: last, Measure: vision.PerMap, Templates: 1}},
		variant{"blurred items", vision.PriorityOptions{Layer: last, Measure: vision.PerMap, Blur: blur}},
		variant{"pixels", vision.PriorityOptions{Measure: vision.PerMap}},
	)
}

// allOptions lists the variants, and each measure at each earlier layer.
func (s *study) allOptions() []vision.PriorityOptions {
	options := figure.Map(s.variants(), func(v variant) vision.PriorityOptions { return v.PriorityOptions })
	for layer := 1; layer < s.layers(); layer++ {
		for _, m := range measures {
			options = append(options, m.at(layer))
		}
	}
	return options
}

// least returns the variant with the lowest score.
func (s *study) least(score func(guidance) float64) variant {
	return slices.MinFunc(s.variants(), func(a, b variant) int {
		return cmp.Compare(score(s.guidance[a.PriorityOptions]), score(s.guidance[b.PriorityOptions]))
	})
}

func (s *study) closestToPeople() variant { return s.least(guidance.errorFromPeople) }

func (s *study) variantsFigure() report.Section {
	best, closest := s.least(func(g guidance) float64 { return g.fixations().Mean }), s.closestToPeople()
	rows := table.New("griffith-readings")
	for _, option := range s.allOptions() {
		rows.Row().Cell("reading", option.String()).Cell("fixations", s.guidance[option].fixations()).
			Cell("error_from_people", s.guidance[option].errorFromPeople())
	}
	section := report.Section{Title: "What the paper leaves open: reading SSIM"}
	section.Add(
		report.Text(reproduce.Show("Eq. 2 compares two feature maps, but a layer has many, and the paper gives neither the way to combine them nor the range "+
			"that sets SSIM's constants. heed compares map by map and averages. Of the readings here, the quickest is “%s”, at %s fixations, and the "+
			"nearest to people is “%s”, with a squared error of %s. ", best.name, s.guidance[best.PriorityOptions].fixations().Mean,
			closest.name, s.guidance[closest.PriorityOptions].errorFromPeople())+
			reproduce.Either(best == closest, "Here one reading does both.", "So looking like people and guiding well are different things, and Fig. 3 depends on which reading is taken.")),
		report.Figure{
			Name: "griffith-readings", Plot: figure.Figure{Panels: append(s.variantPanels(), s.measurePanel()), Columns: 2, Height: 190}, Tables: []*table.Table{rows},
			Caption: "(a) Fixations to reach the target among nine items, with 95% intervals. The top row is heed's reading. " +
				"Cosine is not the paper's measure, and the width of the blur was fitted to people. (b) Mean squared error from people's curve, among six items. " +
				"(c) The four measures at each layer.",
		})
	return section
}

func (s *study) variantPanels() []figure.Panel {
	variants := s.variants()
	names := figure.Axis{Names: figure.Map(variants, func(v variant) string { return v.name }), Reverse: true}
	upright := figure.Estimates(nil, figure.Map(variants, func(v variant) estimate.Estimate { return s.guidance[v.PriorityOptions].fixations() }))
	fixations := upright.Transposed()
	errors := figure.XY(figure.Map(variants, func(v variant) float64 { return s.guidance[v.PriorityOptions].errorFromPeople() }), fixations.Y)
	return []figure.Panel{
		{X: figure.Axis{Label: "Mean fixations"}, Y: names, Marks: []figure.Mark{
			figure.Rule{At: (items + 1) / 2, Vertical: true, Label: "Chance"}, figure.Points{Data: fixations, Color: figure.Black}}},
		{X: figure.Axis{Label: "Squared error from people", Log: true, Ticks: []float64{0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3}}, Y: names, Marks: []figure.Mark{
			figure.Rule{At: paperError, Vertical: true, Label: "The paper's"}, figure.Points{Data: errors, Color: figure.Black}}},
	}
}

func (s *study) measurePanel() figure.Panel {
	panel, layers := figure.Panel{X: figure.Axis{Label: "Layer", Whole: true}, Y: figure.Axis{Label: "Mean fixations"}}, performance.Counting(1, s.layers())
	for i, m := range measures {
		panel.Add(figure.Points{Data: figure.Estimates(layers, s.byLayer(m)), Label: m.name, Shape: figure.Shape(i), Joined: true})
	}
	return panel
}
