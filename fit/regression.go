package fit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/input"
)

// Covariates tell the trials in a subject's data apart.
type Covariates[D any] interface {
	// Cells returns a column's text in each trial, or "" where it has none. There is always a column "condition".
	Cells(data D, column string) []string
	// Relabel returns the data with a new condition for each trial, less the trials for which that is "".
	Relabel(data D, conditions []string) D
}

// Effects ask how parameters depend on the columns of the trials. A formula takes the place of [Parameter.ByCondition].
type Effects struct {
	Formulas []effects.Formula
	// PartOfCohort says that the evidence will be pooled with that of other subjects, so these need not show every effect.
	PartOfCohort bool
}

// byCondition is the term of a parameter that varies by condition.
var byCondition = effects.Term{{Name: "condition", Factor: true}}

// unnamed is the level of a condition that has no name, since "" is a missing value.
const unnamed = " "

// A Regression is a model whose parameters follow formulas. The model underneath has a condition for each combination of
// the terms, with numbers in a few bins; on its scale, a parameter's value there is linear in the terms.
type Regression struct {
	// Model has a parameter for each point of each formula's [effects.Design], and weak priors on them. It can be fitted and
	// scored like any other.
	Model

	rows      Model         // the model underneath
	frame     effects.Frame // a row for each of its conditions
	trials    effects.Frame
	missing   int
	original  []string // the condition, as the data had it, of a trial in each row
	regressed []regressed
	variances []float64 // of the prior on each of Model's parameters
}

// NewRegression binds a family to a subject under some formulas.
func NewRegression[D any](family Family[D], subject Subject[D], formulas []effects.Formula, covariates Covariates[D]) (*Regression, error) {
	const wantedRows, mostRows = 16, 64
	plain, err := family.Bind(subject.Data)
	if err != nil {
		return nil, err
	}
	if len(formulas) == 0 {
		return regressOnConditions(plain, subject.Name)
	}
	if err := plain.validateFormulas(formulas); err != nil {
		return nil, err
	}
	conditions := covariates.Cells(subject.Data, "condition")
	variables := effects.Variables(plain.formulas(formulas)...)
	columns := func(column string) []string {
		if column == "condition" {
			return named(conditions)
		}
		return covariates.Cells(subject.Data, column)
	}
	all, err := effects.NewFrame(subject.Name, len(conditions), variables, columns)
	if err := cmp.Or(err, all.ReadGroups(formulas, columns)); err != nil {
		return nil, err
	}
	var complete []int
	for i := range all.Rows {
		if all.Complete(i, variables) {
			complete = append(complete, i)
		}
	}
	r := &Regression{trials: all.Pick(complete), missing: all.Rows - len(complete)}
	cells, labels := r.trials.Cells(variables, wantedRows), make([]string, all.Rows)
	switch {
	case len(cells) == 0:
		return nil, input.Errorf("no trial has a value of every one of %v; leave out the subject, or the term that it lacks", effects.Term(variables))
	case len(cells) > mostRows:
		return nil, input.Errorf("the trials have %d combinations of %v, and a fit takes at most %d; use fewer terms, or fewer levels",
			len(cells), effects.Term(variables), mostRows)
	}
	for row, cell := range cells {
		for _, i := range cell {
			labels[complete[i]] = strconv.Itoa(row)
		}
	}
	r.rows, err = family.Bind(covariates.Relabel(subject.Data, labels))
	if err != nil {
		return nil, err
	}
	var inOrder [][]int
	for _, label := range r.rows.Conditions {
		row, err := strconv.Atoi(label)
		if err != nil {
			return nil, fmt.Errorf("model %q does not keep the names of the conditions that it is given: %w", r.rows.Name, err)
		}
		inOrder, r.original = append(inOrder, cells[row]), append(r.original, conditions[complete[cells[row][0]]])
	}
	r.frame = r.trials.Means(inOrder)
	return r, r.expand(formulas)
}

// checkCodes refuses a number that stands for a missing value in the column of a slope.
func checkCodes[D any](subjects []Subject[D], formulas []effects.Formula, covariates Covariates[D]) error {
	for _, v := range effects.Variables(formulas...) {
		var cells []string
		for _, s := range subjects {
			cells = append(cells, covariates.Cells(s.Data, v.Name)...)
		}
		if code, count := effects.MissingCode(v, cells); count > 0 {
			return input.Errorf("the column %q has %s, which is unlike its other values, in %d of the trials; if that stands for a missing value, empty those cells", v.Name, code, count)
		}
	}
	return nil
}

// regressOnConditions returns the regression that says no more than a model's own [Parameter.ByCondition].
func regressOnConditions(m Model, subject string) (r *Regression, err error) {
	r = &Regression{rows: m, original: m.Conditions}
	if len(m.Conditions) == 0 {
		r.original = []string{""}
	}
	r.frame, err = effects.NewFrame(subject, len(r.original), effects.Variables(m.formulas(nil)...), func(string) []string { return named(r.original) })
	if err != nil {
		return nil, err
	}
	r.trials = r.frame
	return r, r.expand(nil)
}

func named(conditions []string) []string {
	names := make([]string, len(conditions))
	for i, name := range conditions {
		names[i] = cmp.Or(name, unnamed)
	}
	return names
}

func (m Model) validateFormulas(formulas []effects.Formula) error {
	var names []string
	for _, p := range m.Parameters {
		names = append(names, p.Name)
	}
	if err := effects.Validate(formulas, names); err != nil {
		return err
	}
	for _, f := range formulas {
		if m.Parameters[m.Index(f.Name)].Fixed {
			return input.Errorf("%s is held at a value, so '%v' cannot be estimated; leave out one or the other", f.Name, f)
		}
	}
	return nil
}

// formulas returns one for each parameter: that which was asked for, or else that which the parameter implies.
func (m Model) formulas(asked []effects.Formula) []effects.Formula {
	all := make([]effects.Formula, len(m.Parameters))
	for i, p := range m.Parameters {
		all[i].Name = p.Name
		if k := slices.IndexFunc(asked, func(f effects.Formula) bool { return f.Name == p.Name }); k >= 0 {
			all[i] = asked[k]
		} else if p.ByCondition && !p.Fixed {
			all[i] = all[i].With(byCondition)
		}
	}
	return all
}
