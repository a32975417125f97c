package fit

import (
	"fmt"
	"math"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/internal/table"
)

// A Standing is one model's score over all subjects.
type Standing struct {
	Name    string          `json:"name"`
	HeldOut estimate.Number `json:"held_out_log_likelihood"`
	Bits    estimate.Number `json:"held_out_bits"` // for each observation; lower is better
	// Lead is by how much the reported model is ahead in held-out log-likelihood.
	Lead       estimate.Estimate `json:"heed_lead"`
	AIC        estimate.Number   `json:"aic"`
	BIC        estimate.Number   `json:"bic"`
	BestFor    int               `json:"best_for_subjects"`
	LeadInBits estimate.Estimate `json:"lead_bits"` // per observation
}

// Standings returns each model's score. The interval of a lead is over subjects or, for one subject, over groups.
func (f Fits) Standings() []Standing {
	return figure.Map(f.Cohort.Standings(), func(s fit.Standing) Standing {
		return Standing{s.Model, estimate.Number(s.HeldOut), estimate.Number(s.Bits), s.Lead, estimate.Number(s.AIC), estimate.Number(s.BIC), s.BestFor, s.LeadInBits}
	})
}

// Verdict says whether the data favour the reported model, and by how much the best model leads.
func (f Fits) Verdict() string {
	if len(f.Cohort[0].Models) == 1 {
		return "No rival was fitted."
	}
	outcome, standings := f.Cohort.Verdict().Outcome, f.Cohort.Standings()
	rivals := map[fit.Outcome][]string{}
	for _, s := range standings[1:] {
		rivals[s.Outcome] = append(rivals[s.Outcome], report.Words(s.Model))
	}
	var finding string
	switch model := Title(f.Model()); outcome {
	case fit.Untested:
		return fmt.Sprintf("The models cannot be compared on held-out data, which takes at least 2 folds and 2 %ss.", f.Group)
	case fit.Favoured:
		finding = fmt.Sprintf("favour %s over every rival", model)
	case fit.Undecided:
		finding = fmt.Sprintf("do not tell %s from %s", model, report.Or(rivals[fit.Undecided]))
	case fit.Beaten:
		finding = fmt.Sprintf("do not favour %s, which clearly trails %s", model, report.And(rivals[fit.Beaten]))
	}
	rival := standings[fit.Compare(f.Cohort.Pooled()).BestRival]
	lead := rival.LeadInBits
	return fmt.Sprintf("These data %s. On held-out %ss, its lead over the best rival, %s, is %s bits per %s (95%% interval %s to %s).",
		finding, f.Group, report.Words(rival.Model), bits(lead.Mean), f.Observation, bits(lead.Low), bits(lead.High))
}

// bits words a score or a lead. Models often differ only in the third place, and on large data sets in the fourth.
func bits(x float64) string {
	if x != 0 && math.Abs(x) < 0.001 {
		return fmt.Sprintf("%.1g", x)
	}
	return fmt.Sprintf("%.3f", x)
}

// Ranking returns the standings as a short table for a reader. Without held-out scores, it has the information criteria.
func (f Fits) Ranking() *table.Table {
	t := table.New("")
	for _, s := range f.Cohort.Standings() {
		row := t.Row().Cell("model", s.Model)
		if math.IsNaN(s.Bits) {
			row.Cell("AIC", s.AIC).Cell("BIC", s.BIC)
			continue
		}
		row.Cell("held-out bits per "+f.Observation, bits(s.Bits))
		if len(f.Cohort[0].Models) == 1 {
			continue
		}
		var lead any
		if l := s.LeadInBits; l.Exists() {
			lead = fmt.Sprintf("%s [%s, %s]", bits(l.Mean), bits(l.Low), bits(l.High))
		}
		row.Cell(f.leadLabel(), lead).Cell("standing", standing(s))
		if len(f.Cohort) > 1 {
			row.Cell("best for", fmt.Sprintf("%d of %d", s.BestFor, len(f.Cohort)))
		}
	}
	return t
}

// standing words how a model stands against the reported one.
func standing(s fit.Standing) *string {
	words := map[fit.Outcome]string{fit.Favoured: "behind", fit.Undecided: "too close to tell", fit.Beaten: "ahead"}[s.Outcome]
	if s.Best {
		words = strings.TrimSuffix("best score; "+words, "; ")
	}
	return report.Optional(words)
}

// Summary returns the estimates, the ranking, the cautions, the verdict and any effects, for a terminal.
func (f Fits) Summary() string { return f.summary(f.Verdict()) }

// Details is [Fits.Summary] without the verdict, for a summary that has opened with it.
func (f Fits) Details() string { return f.summary() }

func (f Fits) summary(last ...string) string {
	text := fmt.Sprintf("%s\n%s\n%s", f.Estimates(), f.Ranking(), strings.Join(append(f.Cautions(), last...), "\n"))
	return strings.TrimRight(text, "\n") + f.Pooled.Summary()
}

// Comparison returns the section that sets the reported model against its rivals.
func (f Fits) Comparison() report.Section {
	section := report.Section{Title: "Against the rivals", Blocks: []report.Block{report.Text(f.Verdict())}}
	if len(f.Cohort[0].Models) == 1 {
		section.Title = "The model"
	}
	var models report.List
	for _, r := range f.Cohort[0].Models {
		if r.About != "" {
			models = append(models, fmt.Sprintf("`%s`: %s", r.Model, r.About))
		}
	}
	section.Add(models)
	caption, scores := "AIC and BIC weigh the fit against the number of parameters, and lower is better.", table.Of("models", f.Scores())
	tested := f.Cohort.Verdict().Outcome != fit.Untested
	if f.Cohort.Pooled()[0].HeldOut != nil {
		caption = fmt.Sprintf("Held-out bits measure a model's surprise at %ss that it was not fitted to, and lower is better.", f.Group)
	}
	if tested {
		section.Add(f.leadFigure(table.Of("comparison", f.Standings()), scores))
		caption += " A rival is ahead or behind only if the 95% interval of the lead excludes 0."
	}
	if tested && len(f.Cohort) > 1 {
		caption += " The last column counts the subjects whom a model predicts best."
	}
	section.Add(report.Table{Table: f.Ranking(), Caption: caption})
	if tested && len(f.Cohort) > 1 {
		section.Add(report.Table{Table: f.bitsBySubject(), Caption: "Each subject's held-out bits per " + f.Observation + "."})
	}
	section.Add(report.Data{Table: scores, Caption: "Each model on each subject, in natural logarithms."})
	if f.Cohort.Pooled()[0].HeldOut != nil {
		section.Add(report.Data{Table: f.heldOut(), Caption: fmt.Sprintf("Each model's log-likelihood of each held-out %s, against which to set a model of your own.", f.Group)})
	}
	return section
}

// heldOut lists each model's score on each group of each subject. Groups and folds count from 1.
func (f Fits) heldOut() *table.Table {
	return table.Stream("held_out", func(w *table.Writer) error {
		for _, s := range f.Cohort {
			for _, r := range s.Models {
				for group, logLikelihood := range r.HeldOut {
					w.Text("subject", s.Subject)
					w.Text("model", r.Model)
					w.Int("held_out_group", group+1)
					w.Int("fold", r.FoldOf(group)+1)
					w.Float("log_likelihood", logLikelihood)
					w.End()
				}
			}
		}
		return nil
	})
}

func (f Fits) leadLabel() string {
	if f.Model() == "heed" {
		return "heed's lead"
	}
	return "lead of " + f.Model()
}

func (f Fits) bitsBySubject() *table.Table {
	t := table.New("")
	for _, s := range f.Cohort {
		var best any
		scores := make([]any, len(s.Models))
		if m := fit.Compare(s.Models).Best; m >= 0 {
			best, scores = s.Models[m].Model, figure.Map(s.Models, func(r fit.Result) any { return bits(r.Bits()) })
		}
		row := t.Row().Cell("subject", s.Subject).Cell(f.Observation+"s", s.Models[0].Observations).Cell("best model", best)
		for m, r := range s.Models {
			row.Cell(r.Model, scores[m])
		}
	}
	return t
}
