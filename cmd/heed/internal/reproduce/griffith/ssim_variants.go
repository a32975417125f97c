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

// ssimReadings returns the nine readings of SSIM and then, if it is not among them, the one that is drawn.
func (s *study) ssimReadings() []reading {
	readings := s.drawn.across(measures, ranges)
	if !slices.ContainsFunc(readings, func(r reading) bool { return r.priority == s.drawn.priority }) {
		readings = append(readings, s.drawn.with(option{"as drawn", func(*reading) {}}))
	}
	return readings
}

// usual is heed's default priority, whichever is drawn.
func (s *study) usual() reading {
	return reading{priority: vision.PriorityOptions{Layer: s.layers(), Measure: vision.PerMap}}
}

func (s *study) cosine() reading { return s.usual().with(measure("cosine", vision.Cosine)) }

// variants are the readings of SSIM, and then some kinds of priority that the paper does not have.
func (s *study) variants() []reading {
	// On CIFAR-10's 32 pixels, a blur of 5 brings the curve near people's. It is a fitted number, and the caption says so.
	blur := 5 * float64(s.Set.Size) / 32
	return append(s.ssimReadings(), s.cosine(),
		s.usual().with(option{"one template", func(r *reading) { r.priority.Templates = 1 }}),
		s.usual().with(option{"blurred items", func(r *reading) { r.priority.Blur = blur }}),
		s.usual().with(option{"pixels", func(r *reading) { r.priority.Layer = 0 }}))
}

// allOptions lists the priority of each variant, and at every other layer that of those that are followed through the layers.
func (s *study) allOptions() []vision.PriorityOptions {
	var options []vision.PriorityOptions
	add := func(o vision.PriorityOptions) {
		if !slices.Contains(options, o) {
			options = append(options, o)
		}
	}
	for _, r := range s.variants() {
		add(r.priority)
	}
	for layer := range s.layers() {
		for _, r := range append(s.ssimReadings(), s.cosine()) {
			add(r.at(layer))
		}
	}
	return options
}

// held counts the claims of Fig. 3 that hold under a reading.
func (s *study) held(r reading) int {
	return len(slices.DeleteFunc(s.claims3(r), func(c reproduce.Claim) bool { return c.Verdict() != reproduce.Holds }))
}

func (s *study) variantsFigure() report.Section {
	readings := s.drawn.across(measures, ranges)
	least := func(score func(reading) float64) (name string, value float64) {
		r := slices.MinFunc(readings, func(a, b reading) int { return cmp.Compare(score(a), score(b)) })
		return r.options.String(), score(r)
	}
	quickest, fixations := least(func(r reading) float64 { return s.guidance[r.priority].fixations().Mean })
	closest, squaredError := least(func(r reading) float64 { return s.guidance[r.priority].errorFromPeople() })
	rows := table.New("griffith-readings")
	for _, option := range s.allOptions() {
		rows.Row().Cell("reading", option.String()).Cell("fixations", s.guidance[option].fixations()).
			Cell("error_from_people", s.guidance[option].errorFromPeople())
	}
	section := report.Section{Title: "The readings of SSIM"}
	section.Add(
		report.Text(reproduce.Show("Eq. 2 compares two feature maps, but a layer has many, and the paper gives neither the way to combine them nor the range "+
			"that sets SSIM's constants. Of %s readings, the quickest is “%s”, at %s fixations, and the nearest to people is “%s”, with a squared "+
			"error of %s. No one reading makes more than %s of the claims of Fig. 3 hold together.",
			len(readings), quickest, fixations, closest, squaredError, slices.Max(figure.Map(readings, s.held)))),
		report.Figure{
			Name: "griffith-readings", Plot: figure.Figure{Panels: append(s.variantPanels(), s.layerPanel()), Columns: 2, Height: 230}, Tables: []*table.Table{rows},
			Caption: "(a) Fixations to reach the target among nine items, with 95% intervals. The top row is heed's default. The last four are " +
				"not readings of the paper, and the width of the blur was fitted to people. (b) Mean squared error from people's curve, among six items. " +
				"(c) The measures at each layer, with the measured range.",
		})
	return section
}

func (s *study) variantPanels() []figure.Panel {
	variants := s.variants()
	names := figure.Axis{Names: figure.Map(variants, func(r reading) string { return r.options.String() }), Reverse: true}
	upright := figure.Estimates(nil, figure.Map(variants, func(r reading) estimate.Estimate { return s.guidance[r.priority].fixations() }))
	fixations := upright.Transposed()
	errors := figure.XY(figure.Map(variants, func(r reading) float64 { return s.guidance[r.priority].errorFromPeople() }), fixations.Y)
	return []figure.Panel{
		{X: figure.Axis{Label: "Mean fixations"}, Y: names, Marks: []figure.Mark{
			figure.Rule{At: (items + 1) / 2, Vertical: true, Label: "Chance"}, figure.Points{Data: fixations, Color: figure.Black}}},
		{X: figure.Axis{Label: "Squared error from people", Log: true, Ticks: []float64{0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3}}, Y: names, Marks: []figure.Mark{
			figure.Rule{At: paperError, Vertical: true, Label: "The paper's"}, figure.Points{Data: errors, Color: figure.Black}}},
	}
}

func (s *study) layerPanel() figure.Panel {
	panel, layers := figure.Panel{X: figure.Axis{Label: "Layer", Whole: true}, Y: figure.Axis{Label: "Mean fixations"}}, performance.Counting(1, s.layers())
	for i, r := range append(s.usual().across(measures), s.cosine()) {
		panel.Add(figure.Points{Data: figure.Estimates(layers, s.byLayer(r)), Label: r.options.String(), Shape: figure.Shape(i), Joined: true})
	}
	return panel
}
