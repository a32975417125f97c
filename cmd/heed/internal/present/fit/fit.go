// Package fit presents models that were fitted to subjects, whatever they are models of.
package fit

import (
	"fmt"

	presenteffects "github.com/heed-models/heed/cmd/heed/internal/present/effects"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/internal/table"
)

// Fits are the same models fitted to each of some subjects.
type Fits struct {
	Cohort      fit.Cohort
	Pooled      presenteffects.Results // the hierarchical models of the cohort's evidence
	Observation string                 // what the likelihood is of, such as "trial"
	Group       string                 // what is held out whole, such as "block"
}

// Model returns the name of the model whose parameters are reported.
func (f Fits) Model() string { return f.Cohort[0].Models[0].Model }

// Title names a model within a sentence.
func Title(model string) string {
	if model == "heed" {
		return "heed's model"
	}
	return "the " + model + " model"
}

// A Parameter is a row of parameters.csv.
type Parameter struct {
	Subject        string          `json:"subject"`
	Condition      *string         `json:"condition"`
	Name           string          `json:"name"`
	Estimate       estimate.Number `json:"estimate"`
	Low            estimate.Number `json:"low"`
	High           estimate.Number `json:"high"`
	Fixed          bool            `json:"fixed"`
	OnBound        bool            `json:"on_bound"`
	Unidentified   bool            `json:"unidentified"`
	DependsOnStart bool            `json:"depends_on_start"`
	BestFit        estimate.Number `json:"best_fit"` // the value at the optimum, identified or not
}

// Parameters returns the estimates of the reported model.
func (f Fits) Parameters() []Parameter {
	var rows []Parameter
	for _, s := range f.Cohort {
		for _, e := range s.Models[0].Estimates {
			rows = append(rows, Parameter{s.Subject, report.Optional(e.Condition), e.Name,
				estimate.Number(e.Point()), estimate.Number(e.Low), estimate.Number(e.High), e.Fixed, e.OnBound, e.Unidentified, e.DependsOnStart, estimate.Number(e.Value)})
		}
	}
	return rows
}

// A Score is a row of models.csv.
type Score struct {
	Subject       string          `json:"subject"`
	Name          string          `json:"name"`
	Observations  int             `json:"observations"`
	Free          int             `json:"free_parameters"`
	LogLikelihood estimate.Number `json:"log_likelihood"`
	HeldOut       estimate.Number `json:"held_out_log_likelihood"`
	AIC           estimate.Number `json:"aic"`
	BIC           estimate.Number `json:"bic"`
	Starts        int             `json:"starts"`
	Agree         int             `json:"starts_agreeing"`
	Converged     bool            `json:"converged"`
	LeadInBits    estimate.Number `json:"lead_bits"` // of the reported model over this one, per held-out observation
}

// Scores returns how each model did on each subject.
func (f Fits) Scores() []Score {
	var rows []Score
	for _, s := range f.Cohort {
		for m, r := range s.Models {
			rows = append(rows, Score{s.Subject, r.Model, r.Observations, r.Free, estimate.Number(r.LogLikelihood),
				estimate.Number(r.HeldOutLogLikelihood()), estimate.Number(r.AIC()), estimate.Number(r.BIC()), r.Starts, r.Agree, r.Converged, estimate.Number(s.LeadInBits(m))})
		}
	}
	return rows
}

// A Mean is a parameter over subjects.
type Mean struct {
	Name      string            `json:"name"`
	Condition *string           `json:"condition"`
	Mean      estimate.Estimate `json:"mean"`
	Median    estimate.Number   `json:"median"`
	Subjects  int               `json:"subjects"`
	Flagged   int               `json:"flagged"` // subjects whose estimate is on a bound or unidentified
	Scale     string            `json:"scale"`   // on which subjects were pooled
}

// Across returns the free parameters of the reported model over subjects.
func (f Fits) Across() []Mean {
	rows := []Mean{}
	for _, s := range f.Cohort.Across(f.Pooled) {
		rows = append(rows, Mean{s.Name, report.Optional(s.Condition), s.Mean, estimate.Number(s.Median), s.Subjects, s.Flagged, s.Scale.String()})
	}
	return rows
}

// JSON returns the keys that every fit has. A command adds its own.
func (f Fits) JSON() map[string]any {
	keys := map[string]any{
		"model": f.Model(), "parameters": f.Parameters(), "models": f.Scores(), "across_subjects": f.Across(),
		"comparison": f.Standings(), "verdict": f.Verdict(), "cautions": f.Cautions(),
	}
	if effects := f.Pooled.Effects(); effects != nil {
		keys["effects"] = effects
	}
	if derived := f.derivedRows(); derived != nil {
		keys["derived"] = derived
	}
	return keys
}

// Effects returns the section on the effects, if any were asked for.
func (f Fits) Effects() []report.Section {
	method := "The parameters were linear in their terms, with numbers at the means of up to six bins, and each rival's counterparts had the same terms."
	if len(f.Cohort) > 1 {
		method += " Each subject's likelihood was approximated as normal about its optimum, with the other parameters integrated out under weak priors."
	}
	return f.Pooled.Sections(method)
}

// Estimates returns a short table for a reader: one subject's estimates, or a typical subject's of several. It gives no number
// for what the data do not identify.
func (f Fits) Estimates() *table.Table { return f.estimates(named) }

func (f Fits) estimates(name naming) *table.Table {
	t := table.New("")
	if len(f.Cohort) > 1 {
		for _, s := range f.Cohort.Across(f.Pooled) {
			var typical any = s.Mean
			if !s.Mean.Exists() {
				typical = "not identified"
			}
			name(t, s.Name, s.Condition).Cell("typical subject", typical).Cell("pooled on the scale", s.Scale).
				Cell("median of own estimates", s.Median).Cell("on a bound or unidentified", fmt.Sprintf("%d of %d", s.Flagged, s.Subjects))
		}
		return t
	}
	for _, e := range f.Cohort[0].Models[0].Estimates {
		note := ""
		switch {
		case e.Fixed:
			note = "fixed"
		case e.Unidentified:
			note = "not identified"
		case e.DependsOnStart:
			note = "depends on the start"
		case e.OnBound:
			note = "on a bound"
		}
		name(t, e.Name, e.Condition).Cell("estimate", e.Point()).Cell("low", e.Low).Cell("high", e.High).Cell("note", note)
	}
	return t
}

func label(name, condition string) string {
	if condition == "" {
		return name
	}
	return name + " (" + condition + ")"
}
