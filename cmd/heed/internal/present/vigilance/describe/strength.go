package describe

import (
	"fmt"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/present/quantity"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/vigilance/lab"
)

// A Strength is a row of strengths.csv: one subject's signals of one strength, or of a band of strengths, in one condition.
type Strength struct {
	Subject   string  `json:"subject"`
	Condition *string `json:"condition"`
	Weakest   float64 `json:"strength"`
	Strongest float64 `json:"strength_to"`
	lab.Detection
}

func (d *Description) listStrengths() (rows []Strength) {
	for _, g := range d.Groups {
		for i, detection := range g.byStrength {
			if detection.Hits+detection.Incorrect+detection.Misses > 0 {
				rows = append(rows, Strength{g.Subject, g.Condition, d.bands[i].Weakest, d.bands[i].Strongest, detection})
			}
		}
	}
	return rows
}

func bandName(b lab.Band) string {
	if b.Weakest == b.Strongest {
		return fmt.Sprintf("%.4g", b.Weakest)
	}
	return fmt.Sprintf("≥%.3g", b.Weakest)
}

func (d *Description) strengthSection() report.Section {
	means := table.New("strength_means")
	var panels []figure.Panel
	for _, s := range []struct {
		name string
		of   func(lab.DetectionMeans) estimate.Estimate
	}{
		{"detection_chance", func(m lab.DetectionMeans) estimate.Estimate { return m.DetectionChance }},
		{"reaction_time", func(m lab.DetectionMeans) estimate.Estimate { return m.ReactionTime }},
		{"d_prime", func(m lab.DetectionMeans) estimate.Estimate { return m.DPrime }},
	} {
		panel := figure.Panel{Legend: "Condition", X: figure.Axis{Label: "Strength", Names: figure.Map(d.bands, bandName)}, Y: figure.Axis{Label: quantity.Named(s.name).Label(), Zero: true}}
		for c, condition := range d.conditions {
			y := make([]estimate.Estimate, len(d.bands))
			for i, band := range d.bands {
				var subjects []lab.Detection
				for _, g := range d.Groups {
					if is(g.Condition, condition) {
						subjects = append(subjects, g.byStrength[i])
					}
				}
				y[i] = s.of(lab.DetectionMeansOf(subjects))
				means.Row().Cell("statistic", s.name).Cell("condition", report.Optional(condition)).Cell("strength", band.Weakest).
					Cell("strength_to", band.Strongest).Cell("mean", y[i])
			}
			panel.Add(figure.Points{Data: figure.Estimates(nil, y), Label: condition, Color: figure.Category(c), Joined: true})
		}
		panels = append(panels, panel)
	}
	return report.Section{Title: "By strength", Blocks: []report.Block{report.Figure{
		Name: "strengths", Plot: Row(panels), Tables: []*table.Table{means, table.Of("strengths", d.Strengths)},
		Caption: "Behaviour against the strength of the signal, with 95% intervals, which are over subjects if there are several. " +
			"The subject cannot know the strength beforehand, so every strength is compared with the noise of all trials.",
	}}}
}
