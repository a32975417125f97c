package fit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/internal/table"
)

// Label returns the plain words for a parameter or, if its model gives none, its name.
func Label(e fit.Estimate) string { return cmp.Or(e.About.Label, report.Words(e.Name)) }

// A naming starts a row of a table with the name of a parameter.
type naming func(t *table.Table, name, condition string) *table.Row

// named is the [naming] for a terminal, which has the names that flags take.
func named(t *table.Table, name, condition string) *table.Row {
	return t.Row().Cell("parameter", label(name, condition))
}

// labelled is the [naming] for a page.
func (f Fits) labelled(t *table.Table, name, condition string) *table.Row {
	return labelledIn(f.Cohort[0].Models[0])(t, name, condition)
}

// quoted labels a parameter within a sentence.
func (f Fits) quoted(name, condition string) string {
	return label("“"+Label(find(f.Cohort[0].Models[0], name))+"”", condition)
}

// find returns an estimate of the named parameter, in any condition, or else just the name.
func find(r fit.Result, name string) fit.Estimate {
	if i := slices.IndexFunc(r.Estimates, func(e fit.Estimate) bool { return e.Name == name }); i >= 0 {
		return r.Estimates[i]
	}
	return fit.Estimate{Name: name}
}

func labelledIn(r fit.Result) naming {
	return func(t *table.Table, name, condition string) *table.Row {
		e := find(r, name)
		return t.Row().Cell("parameter", label(Label(e), condition)).Cell("unit", e.About.Unit)
	}
}

// byMeaning groups neighbours that mean the same: a parameter in each condition, or a series such as one for each position.
func byMeaning(estimates []fit.Estimate) (groups [][]fit.Estimate) {
	for i, e := range estimates {
		if i == 0 || e.About.Meaning == "" || e.About.Meaning != estimates[i-1].About.Meaning {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], e)
	}
	return groups
}

func isSeries(group []fit.Estimate) bool { return group[0].Name != group[len(group)-1].Name }

func (f Fits) glossary() report.List { return glossary(f.Cohort[0].Models[0]) }

// glossary says what each parameter means, and ties its label to the name that files and flags use.
func glossary(r fit.Result) (items report.List) {
	for _, group := range byMeaning(r.Estimates) {
		switch e := group[0]; {
		case e.About.Meaning == "":
		case isSeries(group):
			last := group[len(group)-1]
			items = append(items, fmt.Sprintf("From “%s” (`%s`) to “%s” (`%s`): %s", Label(e), e.Name, Label(last), last.Name, e.About.Meaning))
		default:
			items = append(items, fmt.Sprintf("%s (`%s`): %s", report.Capitalised(Label(e)), e.Name, e.About.Meaning))
		}
	}
	return items
}

// held words each fixed parameter, or each series that is fixed at one value.
func (f Fits) held() (phrases []string) {
	for _, group := range byMeaning(f.Cohort[0].Models[0].Estimates) {
		first := group[0]
		if isSeries(group) && !slices.ContainsFunc(group, func(e fit.Estimate) bool { return !e.Fixed || e.Value != first.Value }) {
			phrases = append(phrases, fmt.Sprintf("`%s` to `%s` at %.4g", first.Name, group[len(group)-1].Name, first.Value))
			continue
		}
		for _, e := range group {
			differs := slices.ContainsFunc(f.Cohort.Model(0), func(r fit.Result) bool {
				other, _ := r.Estimate(e.Name, e.Condition)
				return other.Value != e.Value
			})
			if e.Fixed && differs {
				phrases = append(phrases, fmt.Sprintf("`%s` at each subject's own value", label(e.Name, e.Condition)))
			} else if e.Fixed {
				phrases = append(phrases, fmt.Sprintf("`%s` at %.4g", label(e.Name, e.Condition), e.Value))
			}
		}
	}
	return phrases
}

// Methods says which parameters were held or varied by condition, and how the models were compared.
func (f Fits) Methods() string {
	var varied []string
	for _, r := range f.Cohort.Model(0) {
		for _, e := range r.Estimates {
			if name := "`" + e.Name + "`"; e.Condition != "" && !e.Fixed && !slices.Contains(varied, name) {
				varied = append(varied, name)
			}
		}
	}
	var sentences []string
	if held := f.held(); held != nil {
		sentences = append(sentences, "The fit held "+report.And(held)+".")
	}
	if varied != nil {
		sentences = append(sentences, "Each condition had its own "+report.And(varied)+".")
	}
	if f.Cohort.Verdict().Outcome != fit.Untested {
		folds := slices.Max(figure.Map(f.Cohort.Model(0), func(r fit.Result) int { return len(r.Folds()) }))
		sentences = append(sentences, fmt.Sprintf("The model was compared with its rivals (%s) by %d-fold cross-validation over whole %ss.",
			report.And(figure.Map(f.rivals(), func(r rival) string { return r.name })), folds, f.Group))
	}
	return strings.Join(sentences, " ")
}
