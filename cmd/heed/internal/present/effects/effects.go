// Package effects presents what a drug, a group or a covariate did to a statistic or a parameter.
package effects

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/internal/table"
)

// Results are the hierarchical models of some formulas.
type Results []effects.Result

// Asked returns those whose effects the user asked for.
func (all Results) Asked() Results {
	return slices.DeleteFunc(slices.Clone(all), func(r effects.Result) bool { return !r.Asked })
}

// An Effect is a row of effects.csv.
type Effect struct {
	Name          string          `json:"name"`
	Term          string          `json:"term"`
	Scale         string          `json:"scale"`
	Estimate      estimate.Number `json:"estimate"`
	Low           estimate.Number `json:"low"`
	High          estimate.Number `json:"high"`
	P             estimate.Number `json:"p"`
	StandardError estimate.Number `json:"standard_error"`
	Degrees       estimate.Number `json:"degrees_of_freedom"`
	Subjects      int             `json:"subjects"`
	Trials        int             `json:"trials"`
	Missing       int             `json:"trials_missing_a_term"`
	Comparison    string          `json:"comparison"`
	Meaning       string          `json:"meaning"`
	Unidentified  bool            `json:"unidentified"`
}

// Effects returns every effect that was asked for.
func (all Results) Effects() (rows []Effect) {
	type number = estimate.Number
	for _, r := range all.Asked() {
		for _, e := range r.Effects {
			rows = append(rows, Effect{r.Formula.Name, e.Term, r.Scale.String(), number(e.Estimate), number(e.Low), number(e.High), number(e.P),
				number(e.StandardError), number(e.Degrees), r.Subjects, r.Trials, r.Missing, string(e.Comparison), e.Meaning, r.Unidentified})
		}
	}
	return rows
}

// A Level is a row of levels.csv: a typical subject's value at one combination of levels.
type Level struct {
	Name         string            `json:"name"`
	Level        *string           `json:"level"`
	Value        estimate.Estimate `json:"value"`
	Unidentified bool              `json:"unidentified"`
	Subjects     int               `json:"subjects"`
}

// Levels returns the group's value of each quantity at each combination of levels.
func (all Results) Levels() (rows []Level) {
	for _, r := range all {
		for _, l := range r.Levels {
			rows = append(rows, Level{r.Formula.Name, report.Optional(l.Label), l.Group, l.Unidentified, len(l.Subjects)})
		}
	}
	return rows
}

// Individuals returns the table of each subject's partly pooled values.
func (all Results) Individuals(name string) *table.Table {
	t := table.New(name)
	for _, r := range all {
		for _, l := range r.Levels {
			for _, s := range l.Subjects {
				t.Row().Cell("subject", s.Subject).Cell("name", r.Formula.Name).Cell("level", report.Optional(l.Label)).Cell("value", s.Value)
			}
		}
	}
	return t
}

func (all Results) table() *table.Table {
	t := table.New("")
	for _, r := range all {
		for _, e := range r.Effects {
			t.Row().Cell("effect on", r.Formula.Name).Cell("term", e.Term).Cell("scale", r.Scale).
				Cell("estimate [95% interval]", Cell(interval(e))).Cell("p", report.Optional(strings.TrimPrefix(pValue(e.P), "= ")))
		}
	}
	return t
}

func pValue(p float64) string {
	if math.IsNaN(p) {
		return ""
	}
	if p < 0.001 {
		return "< 0.001"
	}
	return fmt.Sprintf("= %.2g", p)
}

// Summary returns the effects for a terminal, after an empty line. It is empty if none was asked for.
func (all Results) Summary() string {
	asked := all.Asked()
	if len(asked) == 0 {
		return ""
	}
	return "\n\n" + strings.TrimSpace(asked.table().String()+strings.Join(append(asked.meanings(), asked.notes()...), "\n"))
}

// references says which level of each factor the others are compared with. It is empty if there is no factor.
func (all Results) references() string {
	var levels []string
	for _, r := range all {
		for _, v := range r.References() {
			if level := v.Name + " = " + v.Reference; !slices.Contains(levels, level) {
				levels = append(levels, level)
			}
		}
	}
	if levels == nil {
		return ""
	}
	return "Levels are compared with " + strings.Join(levels, " and with ") + "."
}

// meanings has a sentence for each effect, which says what was compared with what.
func (all Results) meanings() (sentences []string) {
	for _, r := range all {
		for _, e := range r.Effects {
			sentences = append(sentences, fmt.Sprintf("%s is %s.", e.Term, e.Meaning))
		}
	}
	return sentences
}

// notes says what levels are compared with, what was left out, and what the intervals are of.
func (all Results) notes() (notes []string) {
	if references := all.references(); references != "" {
		notes = append(notes, references+" To choose another, write factor(COLUMN, LEVEL) in the formula.")
	}
	for _, r := range all {
		if r.Unidentified {
			notes = append(notes, fmt.Sprintf("The data do not identify %s, so a difference in it would mean nothing. "+
				"Hold a parameter that trades off against it, or ask about one that is identified.", r.Formula.Name))
		}
		if r.Missing > 0 {
			notes = append(notes, fmt.Sprintf("Left out of the effects on %s, for lack of a term's value: %s.", r.Formula.Name, report.Count(r.Missing, "trial")))
		}
		for _, term := range r.Omitted {
			notes = append(notes, fmt.Sprintf("Left out of the effects on %s, because the subjects are too few or too alike to show it: %v.", r.Formula.Name, term))
		}
		if r.Without > 0 {
			notes = append(notes, fmt.Sprintf("Left out of the effects on %s, because it cannot be measured in them: %s.", r.Formula.Name, report.Count(r.Without, "subject")))
		}
	}
	if slices.ContainsFunc(all, func(r effects.Result) bool { return r.Subjects == 1 }) {
		notes = append(notes, "With one subject, the intervals are over its trials, and say nothing of other subjects.")
	}
	return notes
}

// Sections returns the section on the effects that were asked for, if any were. FirstStage is the sentence of the methods
// on how each subject's trials were reduced.
func (all Results) Sections(firstStage string) []report.Section {
	asked := all.Asked()
	if len(asked) == 0 {
		return nil
	}
	section := report.Section{Title: "Effects", Methods: firstStage + " " + asked.Methods() + asked.findings(), Citations: asked.Citations()}
	section.Add(report.Table{Table: asked.table(), Caption: asked.scales() + "The p values are not corrected for their number."})
	section.Add(report.List(asked.meanings()))
	for _, note := range asked.notes() {
		section.Add(report.Note(note))
	}
	for _, r := range asked {
		if len(r.Effects) > 0 && !slices.ContainsFunc(r.Effects, func(e effects.Effect) bool { return math.IsNaN(e.Estimate) }) {
			section.Add(plot(r))
		}
	}
	section.Add(
		report.Data{Table: table.Of("effects", asked.Effects()), Caption: "Every effect, with its standard error and degrees of freedom."},
		report.Data{Table: table.Of("levels", all.Levels()), Caption: "A typical subject's value at each combination of levels, with numbers at their means."},
		report.Data{Table: all.Individuals("subject_levels"), Caption: "The same for each subject, partly pooled."},
	)
	return []report.Section{section}
}

// scales says how to read an effect on each scale that is in use.
func (all Results) scales() (text string) {
	for scale, sentence := range []string{
		effects.Identity: "On the identity scale an effect is a plain difference. ",
		effects.Log:      "On the log scale an effect of 0.1 is a rise of about 10%, and 0.69 a doubling. ",
		effects.Logit:    "On the logit scale an effect is a change in log odds, and 0.69 doubles the odds. ",
	} {
		if slices.ContainsFunc(all, func(r effects.Result) bool { return int(r.Scale) == scale }) {
			text += sentence
		}
	}
	return text
}

// Methods says how subjects were pooled.
func (all Results) Methods() string {
	if slices.ContainsFunc(all, effects.Result.Profiled) {
		return "Each effect's interval is from the profile likelihood, and its p value from the likelihood ratio against the best model without it."
	}
	if !all.pooled() {
		return "Intervals allow for dependence between successive trials (Lazarus et al., 2018)."
	}
	intercepts, independent := "subject", "subjects"
	if slices.ContainsFunc(all, func(r effects.Result) bool { return r.Clusters < r.Subjects }) {
		intercepts, independent = "subject and each group of subjects,", "independent groups"
	}
	return "Subjects' estimates, weighted by their precision, were combined in a linear mixed model with an intercept for each " + intercepts + " and " +
		"a slope for each term that varies within subjects, fitted by penalised restricted maximum likelihood (Laird & Ware, 1982). Intervals and " +
		"two-sided p values are from the bias-reduced sandwich variance over " + independent + ", with Satterthwaite's degrees of freedom (Bell & McCaffrey, 2002)."
}

func (all Results) pooled() bool {
	return slices.ContainsFunc(all, func(r effects.Result) bool { return r.Subjects > 1 })
}

// Citations returns those of [Results.Methods].
func (all Results) Citations() []report.Citation {
	if slices.ContainsFunc(all, effects.Result.Profiled) {
		return nil
	}
	if !all.pooled() {
		return []report.Citation{report.Lazarus}
	}
	return PoolingCitations
}

// PoolingCitations are the sources of the hierarchical model.
var PoolingCitations = []report.Citation{
	{Text: "Laird, N. M., & Ware, J. H. (1982). Random-effects models for longitudinal data. Biometrics, 38(4), 963–974.", DOI: "10.2307/2529876"},
	{Text: "Bell, R. M., & McCaffrey, D. F. (2002). Bias reduction in standard errors for linear regression with multi-stage samples. " +
		"Survey Methodology, 28(2), 169–181."},
}

// findings has a sentence for each formula, and one for each of its effects.
func (all Results) findings() string {
	var text strings.Builder
	for _, r := range all {
		fmt.Fprintf(&text, " The model `%s` was fitted on the %v scale to %s of %s",
			strings.ReplaceAll(r.Formula.String(), "`", ""), r.Scale, report.Count(r.Trials, "trial"), report.Count(r.Subjects, "subject"))
		if r.Missing > 0 {
			fmt.Fprintf(&text, ", leaving out %d that lacked a term's value", r.Missing)
		}
		if slices.Contains(effects.Names(r.Formula), effects.TimeOnTask) {
			text.WriteString(", with time on task in hundreds of trials since the session began")
		}
		text.WriteString(".")
		if r.Unidentified {
			fmt.Fprintf(&text, " The data did not identify `%s`, so no effect on it is given.", r.Formula.Name)
			continue
		}
		for _, e := range r.Effects {
			text.WriteString(" " + statement(r, e))
		}
	}
	return text.String()
}
