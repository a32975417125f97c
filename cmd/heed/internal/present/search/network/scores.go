package network

import (
	"slices"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/vision"
)

// Scores presents the scores of a set of images.
type Scores struct{ *vision.Scores }

// Table is the score table, which [search.ReadScores] reads back exactly.
func (s Scores) Table() *table.Table {
	return table.Stream("scores", func(w *table.Writer) error {
		c := s.Catalogue
		for i, pair := range s.All {
			name, cue := c.ImageName(pair.Image), c.CueName(pair.Cue)
			for b, evidence := range s.Evidence(i) {
				w.Text("image", name)
				w.Text("class", c.Classes[c.Labels[pair.Image]])
				w.Text("cue", cue)
				w.Float("beta", s.Betas[b])
				w.Float("priority", s.Priority(i))
				w.Float("evidence", evidence)
				w.Bool("detected", search.Detected(evidence))
				w.End()
			}
		}
		return nil
	})
}

// histogram compares targets with distractors on one score of each pair.
func (s Scores) histogram(name, label string, score func(pair int) float64) (figure.Panel, *table.Table) {
	const bins = 40
	targets, distractors := s.ByRole(score)
	all := slices.Concat(targets, distractors)
	low, high := slices.Min(all), slices.Max(all)+1e-6
	ofTargets, ofDistractors := figure.XY(estimate.Histogram(targets, low, high, bins)), figure.XY(estimate.Histogram(distractors, low, high, bins))
	numbers := table.New(name + "-histogram")
	for i, centre := range ofTargets.X {
		numbers.Row().Cell(name, centre).Cell("targets", ofTargets.Y[i]).Cell("distractors", ofDistractors.Y[i])
	}
	width := (high - low) / bins
	return figure.Panel{X: figure.Axis{Label: label}, Y: figure.Axis{Label: "Share of images", Zero: true}, Marks: []figure.Mark{
		figure.Bars{Data: ofDistractors, Label: "distractors", Color: figure.Fade(figure.Blue, 0.6), Width: width},
		figure.Bars{Data: ofTargets, Label: "targets", Color: figure.Fade(figure.Vermilion, 0.6), Width: width},
	}}, numbers
}

// Report is the page that goes with the score table.
func (s Scores) Report(model Model) report.Report {
	priority, priorities := s.histogram("priority", "Priority", s.Priority)
	evidence, evidences := s.histogram("evidence", "Evidence (logits)", func(pair int) float64 { return s.Evidence(pair)[0] })
	evidence.Add(figure.Rule{Vertical: true})
	section := report.Section{Title: "Targets and distractors"}
	section.Add(
		report.Figure{
			Name: "scores", Plot: figure.New(priority, evidence), Tables: []*table.Table{priorities, evidences},
			Caption: string(report.Textf("An image is a target under a cue of its own class and a distractor under any other. (a) The less the "+
				"priorities overlap, the sooner the eye reaches the target. (b) Evidence at β = %g; the detector says “target” to the "+
				"right of the dashed line.", s.Betas[0])),
		},
		report.Data{Table: s.Table(), Caption: "The scores, which `heed search run --scores` and `heed search fit --scores` read:"},
	)
	return report.New("Scores", "Each image has two scores under each cue. Its priority draws the eye, and its evidence decides whether it is taken for the target.", section, model.Section())
}
