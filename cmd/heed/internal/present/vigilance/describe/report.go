package describe

import (
	"fmt"
	"slices"

	presenteffects "github.com/heed-models/heed/cmd/heed/internal/present/effects"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/internal/table"
)

// Report returns the page of describe.
func (d *Description) Report() report.Report {
	interval := "95% intervals over trials"
	if len(d.cohort.Subjects) > 1 {
		interval = "each subject in grey, and in colour the typical subject of a hierarchical model, with its 95% interval"
	}
	byCondition := report.Section{
		Title: "By condition", Citations: []report.Citation{report.Boominathan, kaplanMeier, report.Lazarus},
		Methods: d.methods(),
		Blocks: []report.Block{
			report.Figure{Name: "conditions", Plot: d.conditionFigure(),
				Caption: "Behaviour in each condition, with " + interval + ". " + d.definitions(), Tables: []*table.Table{d.means("conditions", d.view.after(detectionView))}},
			report.Table{Table: d.counts(), Caption: "Each subject in each condition, with 95% intervals that allow for runs of like trials."},
			report.Data{Table: table.Of("summary", d.Groups), Caption: "The same, with rates and hazards."},
		},
	}
	if len(d.cohort.Subjects) > 1 {
		byCondition.Methods += " A typical subject's values are from a hierarchical model with an intercept for each subject, fitted to each statistic in each " +
			"condition, with subjects weighted by their precision and intervals from how far they disagree (Laird & Ware, 1982; Bell & McCaffrey, 2002)."
		byCondition.Citations = append(byCondition.Citations, presenteffects.PoolingCitations...)
	}
	if note := d.withoutDPrime(); note != "" {
		byCondition.Add(report.Note(note))
	}
	sections := slices.Concat([]report.Section{understood(d.cohort)}, d.pooled.Sections(d.firstStage()), []report.Section{byCondition})
	if d.bands != nil {
		sections = append(sections, d.strengthSection())
	}
	return report.New("Behaviour in a vigilance task", d.lead(), append(sections, d.blockSection(), d.hazardSection())...)
}

// definitions explains the statistics that the page shows, where their labels do not.
func (d *Description) definitions() string {
	var texts []string
	if d.view.has(speed) {
		texts = append(texts, "Speed is the mean of 1 / reaction time.")
	}
	if d.cohort.Choices {
		texts = append(texts, "Accuracy is hits / (hits + incorrect responses).")
	}
	if d.hasDPrime() {
		texts = append(texts, "d′ is how well the subject tells signal from noise, however readily it responds; 0 is chance.")
	}
	return sentences(texts...)
}

// firstStage says how each subject's own effects were found.
func (d *Description) firstStage() string {
	var ways []string
	for _, r := range d.pooled {
		way := map[effects.Scale]string{effects.Identity: "least squares", effects.Log: "Poisson regression", effects.Logit: "binomial regression"}[r.Scale]
		if name := r.Formula.Name; name == "d_prime" || name == "criterion" {
			way = "regression over cells of trials with like values of the terms"
		}
		ways = append(ways, fmt.Sprintf("on `%s` by %s", r.Formula.Name, way))
	}
	return "Each subject's effects were estimated " + report.And(ways) + "."
}

// withoutDPrime says why groups that had signals have no d′. It is empty if there are none.
func (d *Description) withoutDPrime() string {
	if !d.hasDPrime() {
		return "With no wait in the tables, there is no d′ and no hazard in noise."
	}
	groups := 0
	for _, g := range d.Groups {
		if g.Hits+g.Misses > 0 && !g.DPrime.Exists() {
			groups++
		}
	}
	if groups == 0 {
		return ""
	}
	return fmt.Sprintf("There is no d′ in %d of %s. It needs some responses, and trials that were still without a signal at the times when signals were answered, "+
		"such as catch trials or no-go stimuli.", groups, report.Count(len(d.Groups), "row"))
}

var (
	kaplanMeier = report.Citation{
		Text: "Kaplan, E. L., & Meier, P. (1958). Nonparametric estimation from incomplete observations. Journal of the American " +
			"Statistical Association, 53(282), 457–481.",
		DOI: "10.1080/01621459.1958.10501452",
	}
)

func (d *Description) methods() string {
	baseline := "the Kaplan–Meier chance of a response in noise at the same times in the trial (Kaplan & Meier, 1958)"
	if d.cohort.NoGo {
		baseline = "the chance of a response to a no-go stimulus at the same time in the trial"
	}
	texts := []string{fmt.Sprintf("Rates of hits, misses and false alarms are shares of all trials, and reaction time is the mean over hits. "+
		"A response counted from %g to %g s after the onset.", d.cohort.Window.Open.Seconds(), d.cohort.Window.Close.Seconds())}
	if d.view.has(lapseRate) {
		texts = append(texts, fmt.Sprintf("The median and the speed, the mean of 1 / time, are over hits. The lapse rate is the share of signals "+
			"that were not answered before %g s.", d.cohort.LapseLimit().Seconds()))
	}
	if d.cohort.Choices {
		texts = append(texts, "An incorrect response counted as an answer to the signal in hazards and d′, and not as a hit.")
	}
	if d.hasDPrime() {
		texts = append(texts, "d′ is the probit of the share of signals that were answered, less that of "+baseline+". Where only some signals "+
			"could be so matched, their ratio of hazards was applied to all. Counts at their limits were moved by a half.")
	}
	return sentences(append(texts, "A subject's intervals allow for dependence between successive trials, by the equal-weighted cosine "+
		"estimate of variance (Lazarus et al., 2018).")...)
}
