// Package fixations presents the fit of the search model to people's fixations.
package fixations

import (
	"fmt"
	"maps"
	"slices"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	presentfit "github.com/heed-models/heed/cmd/heed/internal/present/fit"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search/scanpath"
)

// A Study is a set of recordings and the models fitted to them.
type Study struct {
	*scanpath.Reader
	Data     *scanpath.Data
	Models   []scanpath.Model
	Settings scanpath.Settings
	Results  []scanpath.Result
	Pooled   []effects.Result
}

// drawn are the parameters that get a panel.
var drawn = []string{"guidance", "spread", "inhibition", "passed", "distance", "momentum"}

func (s Study) fits() presentfit.Fits {
	return presentfit.Fits{Cohort: scanpath.Cohort(s.Results), Pooled: s.Pooled, Observation: "fixation", Group: "display"}
}

func (s Study) refits() presentfit.Refits {
	return figure.Map(s.Results, func(r scanpath.Result) fit.Recovery { return r.Recovery })
}

// JSON returns the result for --json.
func (s Study) JSON() map[string]any {
	c := s.check()
	keys := map[string]any{
		"guidance": s.guidance(), "counts": s.Data.Counts, "curves": c.points(""), "checks": c.scores(), "recovery": s.refits().Rows(),
		"held_out_bits":            estimate.Number(s.fits().Cohort.Pooled()[0].Bits()),
		"cumulative_squared_error": c.scores()[1].SquaredError,
	}
	maps.Copy(keys, s.fits().JSON())
	return keys
}

// Summary returns the result for a terminal.
func (s Study) Summary() string {
	return fmt.Sprintf("%s\n%s\n\n%s\n\n%s\n%s", s.tally(), s.guidanceNote(), s.fits().Summary(), s.check().table(), s.refits().Note())
}

// Report returns the whole report.
func (s Study) Report() report.Report {
	f := s.fits()
	comparison := f.Comparison()
	comparison.Methods, comparison.Citations = s.tally()+" "+s.methods(), []report.Citation{report.Griffith}

	estimation := f.Estimation(drawn...)
	estimation.Blocks = append([]report.Block{report.Text(
		"A weight of 1 in log odds makes an item 2.7 times as likely to be fixated next, and 0 has no effect. " +
			"The strength of attention β is not among the parameters: it acts on what is " +
			"decided about an item once it is fixated, and the order of fixations says nothing of it.")}, estimation.Blocks...)

	sections := slices.Concat([]report.Section{s.reading(), comparison, s.prediction(), estimation}, f.Effects())
	if s.Settings.Recover > 0 {
		sections = append(sections, s.refits().Section(drawn...))
	}
	return report.New("Where the eye goes next", "A model of each next fixation, fitted to each subject. "+s.guidanceNote(), sections...)
}

func (s Study) guidance() string {
	if s.Experiment.Scored {
		return "scores"
	}
	return "target_advantage"
}

func (s Study) guidanceNote() string {
	if s.Experiment.Scored {
		return "Guidance and spread are in log odds for each unit of priority in the score table."
	}
	return "No network is involved: with no score table, guidance is the target's advantage over any other item, in log odds."
}

func (s Study) methods() string {
	text := "Each fixation up to the first on the target was modelled as a softmax choice among the items, with a lapse rate, " +
		"extending the search model of Griffith et al. (2023). "
	if s.Experiment.Scored {
		text += "Items were weighted by the priorities in a table of scores. "
	} else {
		text += "Guidance was a single advantage for the target. "
	}
	if s.MergeRepeats {
		text += "Successive fixations on one item were merged. "
	}
	text += fmt.Sprintf("Each subject was fitted by maximum likelihood from %s, with zero-mean normal priors on the habits "+
		"of position and direction and on the passing over of items. ", report.Count(max(1, s.Settings.Starts), "start"))
	if s.Settings.Intervals {
		text += "Intervals are from the profile of the penalised likelihood. "
	}
	return text + s.fits().Methods()
}

// fixations lists every recorded fixation with its status.
func (s Study) fixations() *table.Table {
	return table.Stream("fixations", func(w *table.Writer) error {
		surprise := map[string][]float64{}
		for _, r := range s.Results {
			surprise[r.Subject] = r.Surprise
		}
		for _, r := range s.Data.Recordings {
			for i, f := range r.Fixations {
				var position, bits any
				if f.Position >= 0 {
					position = f.Position + 1
				}
				if f.Status == scanpath.Counted {
					bits, surprise[r.Subject] = surprise[r.Subject][0], surprise[r.Subject][1:]
				}
				w.Text("subject", r.Subject)
				w.Text("condition", r.Condition)
				w.Text("trial", r.Name)
				w.Text("display", s.Experiment.Displays[r.Display].Name)
				w.Int("fixation", i+1)
				w.Float("x", f.X)
				w.Float("y", f.Y)
				w.Cell("position", position)
				w.Cell("status", f.Status)
				w.Cell("surprise_bits", bits)
				w.End()
			}
		}
		return nil
	})
}
