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

// Verdict says in one sentence whether the data favour the reported model.
func (f Fits) Verdict() string {
	if len(f.Cohort[0].Models) == 1 {
		return "No rival was fitted."
	}
	v := f.Cohort.Verdict()
	if v.Outcome == fit.Untested {
		return fmt.Sprintf("The models cannot be compared on held-out data, which takes at least 2 folds and 2 %ss.", f.Group)
	}
	finding := map[fit.Outcome]string{
		fit.Favoured:  "favour %s over every rival, even the closest",
		fit.Undecided: "do not tell %s from at least one of its rivals",
		fit.Beaten:    "do not favour %s, which trails a rival",
	}[v.Outcome]
	lead := v.Lead.Interval
	return fmt.Sprintf("These data %s (%s): on held-out %ss its lead in log-likelihood is %s (95%% interval %s to %s).",
		fmt.Sprintf(finding, Title(f.Model())), report.Words(v.Rival), f.Group, table.Format(lead.Mean), table.Format(lead.Low), table.Format(lead.High))
}

// Ranking returns the standings as a short table for a reader.
func (f Fits) Ranking() *table.Table {
	t := table.New("")
	for _, s := range f.Standings() {
		var bits, bestFor any // both rest on held-out scores
		if !math.IsNaN(float64(s.Bits)) {
			bits = fmt.Sprintf("%.3f", s.Bits) // models often differ only in the third place
		}
		if bits != nil && len(f.Cohort[0].Models) > 1 {
			bestFor = fmt.Sprintf("%d of %d", s.BestFor, len(f.Cohort))
		}
		t.Row().Cell("model", s.Name).Cell("held-out bits per "+f.Observation, bits).Cell(f.leadLabel()+" in log-likelihood", s.Lead).
			Cell("AIC", s.AIC).Cell("BIC", s.BIC).Cell("best for", bestFor)
	}
	return t
}

// Summary returns the estimates, the ranking, the cautions, the verdict and any effects, for a terminal.
func (f Fits) Summary() string {
	return fmt.Sprintf("%s\n%s\n%s%s", f.Estimates(), f.Ranking(), strings.Join(append(f.Cautions(), f.Verdict()), "\n"), f.Pooled.Summary())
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
		caption = fmt.Sprintf("Held-out bits measure a model's surprise at %ss that it was not fitted to, and lower is better. %s", f.Group, caption)
	}
	if tested {
		section.Add(f.leadFigure(table.Of("comparison", f.Standings()), scores))
		caption += " The last column counts the subjects whom a model predicts best."
	}
	section.Add(report.Table{Table: f.Ranking(), Caption: caption})
	if tested && len(f.Cohort) > 1 {
		section.Add(report.Table{Table: f.bitsBySubject(), Caption: "Each subject's held-out bits per " + f.Observation + "."})
	}
	section.Add(report.Data{Table: scores, Caption: "Each model on each subject, in natural logarithms."})
	return section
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
		bits := make([]any, len(s.Models))
		if m := fit.Compare(s.Models).Best; m >= 0 {
			best, bits = s.Models[m].Model, figure.Map(s.Models, func(r fit.Result) any { return fmt.Sprintf("%.3f", r.Bits()) })
		}
		row := t.Row().Cell("subject", s.Subject).Cell(f.Observation+"s", s.Models[0].Observations).Cell("best model", best)
		for m, r := range s.Models {
			row.Cell(r.Model, bits[m])
		}
	}
	return t
}
