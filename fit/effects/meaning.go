package effects

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/heed-models/heed/internal/table"
)

// A Comparison says whose trials an effect sets against each other.
type Comparison string

// The comparisons.
const (
	WithinSubjects  Comparison = "within"
	BetweenSubjects Comparison = "between"
	// PartlyWithin is for a factor of which a few subjects had both levels, and most only one.
	PartlyWithin Comparison = "both"
)

// explain says in words what the coefficient of a regressor is.
func (r Result) explain(coefficient regressor) (Comparison, string) {
	cell := coefficient.isCell()
	var varied, held regressor
	for _, p := range coefficient {
		if cell {
			p.reference = r.model.frame.columns[p.Variable].levels[0]
		}
		if p.fixes() || cell && p.level == p.reference {
			held = append(held, p)
		} else {
			varied = append(varied, p)
		}
	}
	quantity := map[Scale]string{Log: "the logarithm of ", Logit: "the log odds of "}[r.Scale] + r.Formula.Name
	steps := slices.Collect(slices.Chunk(varied, 1))
	if cell {
		steps = []regressor{varied}
	}
	for _, step := range steps[:len(steps)-1] {
		if p := step[0]; p.level == "" {
			quantity = fmt.Sprintf("the slope of %s on %s", quantity, p.column())
		} else {
			quantity = fmt.Sprintf("the effect on %s of %s (against %s)", quantity, p.setting(), p.reference)
		}
	}
	comparison, whose := r.model.compared(varied)
	meaning := steps[len(steps)-1].change(quantity) + ", " + whose
	held = append(held, r.model.moderators(coefficient, varied)...)
	if held != nil {
		meaning += ", at " + held.list(part.setting)
	}
	return comparison, meaning
}

// change describes a quantity's slope on one number, or its difference between two combinations of levels.
func (r regressor) change(quantity string) string {
	if r[0].level == "" {
		unit := cmp.Or(map[string]string{TimeOnTask: "100 trials", PreviousOnset: "second"}[r[0].Name], "unit")
		return fmt.Sprintf("the change in %s per %s of %s", quantity, unit, r[0].column())
	}
	return fmt.Sprintf("%s with %s minus that with %s", quantity, r.list(part.setting), r.list(func(p part) string { return p.Name + " = " + p.reference }))
}

func (r regressor) list(text func(part) string) string {
	texts := make([]string, len(r))
	for i, p := range r {
		texts[i] = text(p)
	}
	return strings.Join(texts, " and ")
}

func (p part) column() string {
	if p.Between {
		return "a subject's mean " + p.Name
	}
	return p.Name
}

func (p part) setting() string {
	if p.level == "" {
		return fmt.Sprintf("the mean %s (%s)", p.Name, table.Format(p.origin))
	}
	return p.Name + " = " + p.level
}

// moderators returns the other variables on which a coefficient depends, each at its first level or its mean.
func (c *cohort) moderators(coefficient, varied regressor) (moderators regressor) {
	for _, term := range c.formula.Terms {
		shared := 0
		for _, p := range varied {
			if slices.ContainsFunc(term, func(v Variable) bool { return v.Name == p.Name }) {
				shared++
			}
		}
		if shared == 0 || shared < len(varied) && !coefficient.isCell() {
			continue
		}
		for _, v := range term {
			if slices.ContainsFunc(slices.Concat(coefficient, moderators), func(p part) bool { return p.Name == v.Name }) {
				continue
			}
			p := part{Variable: v, origin: c.frame.columns[v].mean}
			if levels := c.frame.columns[v].levels; levels != nil {
				p.level = levels[0]
			}
			moderators = append(moderators, p)
		}
	}
	return moderators
}

// compared finds whether some parts vary together within subjects, and says so.
func (c *cohort) compared(varied regressor) (comparison Comparison, words string) {
	hadBoth := c.count(func(s *subject) bool {
		return !slices.ContainsFunc(varied, func(p part) bool {
			both := p.level == "" || s.had(p.String(), p.level) && s.had(p.String(), p.reference)
			return !both || !slices.Contains(c.within, p.Variable)
		})
	})
	unpaired := slices.ContainsFunc(varied, func(p part) bool { return p.level != "" && !slices.Contains(c.paired, p.Variable) })
	switch {
	case len(c.subjects) == 1:
		return WithinSubjects, "within the one subject"
	case hadBoth == 0:
		comparison, words = BetweenSubjects, "between subjects"
	case unpaired:
		comparison, words = PartlyWithin, fmt.Sprintf("both between and within subjects (%d of the %d had both)", hadBoth, len(c.subjects))
	case len(varied) == 1 && varied[0].level != "":
		comparison, words = WithinSubjects, fmt.Sprintf("within subjects (%d of the %d had both)", hadBoth, len(c.subjects))
	default:
		comparison, words = WithinSubjects, "within subjects"
	}
	if c.groups != nil {
		words += fmt.Sprintf(", in %d independent groups by %s", len(c.clusters), strings.Join(Names(Formula{Groups: c.groups}), " and "))
	}
	return comparison, words
}
