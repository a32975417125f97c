package scene

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	presenteffects "github.com/heed-models/heed/cmd/heed/internal/present/effects"
	presentfit "github.com/heed-models/heed/cmd/heed/internal/present/fit"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/search/scene/dataset"
	"github.com/heed-models/heed/search/scene/gazefit"
)

// A Fit is a searcher fitted to the people of a data set.
type Fit struct {
	*gazefit.Fitted
	Dataset *dataset.Dataset
	Model   Model
	Path    string // of the saved searcher
	Pooled  presenteffects.Results
}

func (f Fit) fits() presentfit.Fits {
	return presentfit.Fits{Cohort: f.Cohort, Observation: "fixation", Group: "scene"}
}

func (f Fit) scores() Scores {
	caveat := "No scene was held out, so these scores flatter the searcher."
	if f.HeldOut {
		caveat = fmt.Sprintf("Each scene is scored by weights that were fitted without its picture, in %d folds.", len(f.Cohort[0].Models[0].Folds()))
	}
	model := f.Model
	model.File, model.Searcher, model.Suits = SearcherFile, f.Searcher, true
	return Scores{f.Scores, f.Dataset, "heed", &model, caveat}
}

// JSON returns the keys of the command.
func (f Fit) JSON() map[string]any {
	keys := f.fits().JSON()
	maps.Copy(keys, f.scores().JSON())
	keys["held_out"], keys["searcher"] = f.HeldOut, f.Path
	if effects := f.Pooled.Effects(); effects != nil {
		keys["effects"] = effects
	}
	return keys
}

// Summary is for a terminal. The weights are too many for it.
func (f Fit) Summary() string {
	fits := f.fits()
	text := fmt.Sprintf("%s\n\n%s\n%s\n", f.scores().Summary(), fits.Ranking(), fits.Verdict())
	if cautions := fits.Cautions(); len(cautions) > 0 {
		text += fmt.Sprintf("The report has %s about the weights.\n", report.Count(len(cautions), "caution"))
	}
	return strings.TrimRight(text, "\n") + f.Pooled.Summary() + "\n\nSearcher: " + f.Path
}

// Report is the page of the fit.
func (f Fit) Report() report.Report {
	scores, fits := f.scores(), f.fits()
	comparison := fits.Comparison()
	if len(f.Cohort[0].Models) > 1 {
		comparison.Add(report.Text("All subjects were fitted as one. In this comparison every fixation counts alike, whereas the score `ll` above weighs every path alike."))
	}
	weights := fits.Estimation()
	weights.Add(report.Text("A positive weight draws the eye. Many terms overlap, so read them as sets."))
	intervals := ""
	if fits.HasIntervals() {
		intervals = " Intervals are sandwich estimates over scenes, which allow for the likeness of fixations on one scene."
	}
	searcher := scores.Model.section(" The weights were fitted to all subjects together by maximum likelihood, under normal priors with a standard deviation of 5, " +
		"or 0.04 for the read-out. " + scores.Caveat + intervals + " " + fits.Methods())
	searcher.Add(saved(f.Searcher, ""))
	effects := f.Pooled.Sections("For effects, each subject was fitted by themselves, with a factor on each set of the group's weights and with any weight that " +
		"a formula names. These were linear in their terms, and the likelihood was approximated as normal about its optimum. The intervals of effects allow for the choice of pictures too, by a jackknife over eight sets of them.")
	return report.New("A searcher fitted to "+f.Dataset.Name, scores.lead(),
		slices.Concat([]report.Section{scores.section()}, effects, []report.Section{comparison, weights, searcher})...)
}
