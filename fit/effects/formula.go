// Package effects asks whether a quantity changes with a drug, a group or a covariate, in one subject or in a cohort.
//
// A [Formula] names the quantity and its terms. The work has two stages. First each subject's trials are reduced to
// [Evidence]: estimates of the quantity at a few points, such as under each drug, with their uncertainty. That stage knows
// nothing of other subjects, so it may run anywhere. Then [Pool] fits one hierarchical model to the evidence of all.
package effects

import (
	"maps"
	"slices"
	"strings"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/table"
)

// The variables that need no column.
const (
	TimeOnTask      = "time_on_task"     // the trials since the session began, in hundreds
	PreviousOutcome = "previous_outcome" // of the trial before, in the same session
	PreviousOnset   = "previous_onset"   // the wait in that trial, in seconds
)

// A Variable is a column of the trials, as a formula uses it.
type Variable struct {
	Name   string
	Factor bool // its values are levels, even if they are numbers
	// Reference is the level of a factor with which the others are compared, or "" for the first.
	Reference string
	// Between stands for each subject's mean of a number. Only a [Result] has such variables.
	Between bool `json:",omitempty"`
}

// String returns the variable as it is written in a formula.
func (v Variable) String() string {
	switch {
	case v.Between:
		return quoted(v.Name) + betweenSuffix
	case v.Reference != "":
		return "factor(" + quoted(v.Name) + ", " + quoted(v.Reference) + ")"
	case v.Factor:
		return "factor(" + quoted(v.Name) + ")"
	}
	return quoted(v.Name)
}

const betweenSuffix = "[between]"

// quoted puts backticks round a name that needs them.
func quoted(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return "`" + name + "`"
}

// A Term is one variable, or the interaction of several.
type Term []Variable

func (t Term) String() string {
	names := make([]string, len(t))
	for i, v := range t {
		names[i] = v.String()
	}
	return strings.Join(names, ":")
}

// Within reports whether another term has all the variables of this one.
func (t Term) Within(other Term) bool {
	return !slices.ContainsFunc(t, func(v Variable) bool { return !slices.Contains(other, v) })
}

func (t Term) same(other Term) bool { return len(t) == len(other) && t.Within(other) }

func (t Term) without(i int) Term { return slices.Delete(slices.Clone(t), i, i+1) }

// times returns the interaction of two terms.
func (t Term) times(other Term) Term {
	product := slices.Clone(t)
	for _, v := range other {
		if !slices.Contains(product, v) {
			product = append(product, v)
		}
	}
	return product
}

// A Formula says what a parameter or statistic depends on. There is always an intercept.
type Formula struct {
	Name  string
	Terms []Term // those of fewer variables first
	// Groups are the columns, such as cage, whose subjects are not independent. Several in one term name a group together.
	Groups []Term `json:",omitempty"`
	// Orders gives, by column, the levels that come first. The rest follow in natural order.
	Orders map[string][]string `json:",omitempty"`
}

// String returns the formula with its products written out.
func (f Formula) String() string {
	var terms []string
	for _, t := range f.Terms {
		terms = append(terms, t.String())
	}
	if terms == nil {
		terms = []string{"1"}
	}
	for _, group := range f.Groups {
		terms = append(terms, "(1|"+group.String()+")")
	}
	return f.Name + " ~ " + strings.Join(terms, " + ")
}

// With returns the formula with those of some terms that it lacks.
func (f Formula) With(terms ...Term) Formula {
	f.Terms = tidy(slices.Concat(f.Terms, terms))
	return f
}

// WithLevels returns the formula with a column as a factor, whose levels begin with the given ones.
func (f Formula) WithLevels(column string, levels ...string) Formula {
	terms, orders := f.Terms, map[string][]string{}
	maps.Copy(orders, f.Orders)
	f.Terms = nil
	for _, term := range terms {
		term = slices.Clone(term)
		for i, v := range term {
			if v.Name == column {
				term[i].Factor, orders[column], f.Orders = true, levels, orders
			}
		}
		f = f.With(term)
	}
	return f
}

// order returns the levels of a variable that come first.
func (f Formula) order(v Variable) []string {
	if f.Orders[v.Name] == nil && table.Key(v.Name) == table.Key(PreviousOutcome) {
		return []string{"hit"}
	}
	return f.Orders[v.Name]
}

// Names returns the columns that some formulas use, in their terms and their groups.
func Names(formulas ...Formula) (names []string) {
	for _, f := range formulas {
		for _, v := range slices.Concat(slices.Concat(f.Terms, f.Groups)...) {
			if !slices.Contains(names, v.Name) {
				names = append(names, v.Name)
			}
		}
	}
	return names
}

// Variables lists the variables in the terms of some formulas, in order of appearance.
func Variables(formulas ...Formula) []Variable {
	var all Term
	for _, f := range formulas {
		for _, t := range f.Terms {
			all = all.times(t)
		}
	}
	return all
}

// tidy drops the intercept and repeats, and puts terms in order of their degree.
func tidy(terms []Term) (kept []Term) {
	for _, t := range terms {
		if len(t) > 0 && !slices.ContainsFunc(kept, t.same) {
			kept = append(kept, t)
		}
	}
	slices.SortStableFunc(kept, func(a, b Term) int { return len(a) - len(b) })
	return kept
}

// Validate returns an error unless each formula is for a different one of the known names.
func Validate(formulas []Formula, known []string) error {
	for i, f := range formulas {
		if !slices.Contains(known, f.Name) {
			return input.Errorf("the formula '%v' is for %q, which is not among %s", f, f.Name, strings.Join(known, ", "))
		}
		if slices.ContainsFunc(formulas[:i], func(g Formula) bool { return g.Name == f.Name }) {
			return input.Errorf("there are two formulas for %s; join their terms with +", f.Name)
		}
	}
	return nil
}
