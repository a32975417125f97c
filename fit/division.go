package fit

import (
	"cmp"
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

// Labels points to a trial's condition, and gives its other cells by column. The column "session" is for [effects.TimeOnTask].
type Labels[T any] func(trial *T) (condition *string, columns map[string]string)

// Cells makes labels the [Covariates] of a list of trials.
func (l Labels[T]) Cells(trials []T, column string) []string {
	if column == effects.TimeOnTask {
		sessions := l.Cells(trials, "session")
		return effects.TimesOnTask(len(trials), func(i int) string { return sessions[i] })
	}
	cells := make([]string, len(trials))
	for i := range trials {
		condition, columns := l(&trials[i])
		cells[i] = columns[column]
		if column == "condition" {
			cells[i] = *condition
		}
	}
	return cells
}

// Relabel is the other half.
func (l Labels[T]) Relabel(trials []T, conditions []string) (kept []T) {
	for i, trial := range trials {
		if conditions[i] != "" {
			kept = append(kept, trial)
			condition, _ := l(&kept[len(kept)-1])
			*condition = conditions[i]
		}
	}
	return kept
}

// byCondition is the term of a parameter that varies by condition.
var byCondition = effects.Term{{Name: "condition", Factor: true}}

// A Division is a subject's data as every model of a [Study] is fitted to them. Under formulas, the trials get a new condition
// for each combination of their own and the terms, with numbers in a few bins. The rows of [Result.Values] are for those.
type Division[D any] struct {
	Data D
	// Trials numbers, from 0, those that have a value of every term. The rest are not in Data. It is nil without formulas.
	Trials []int

	frame      effects.Frame // a row for each of those trials
	missing    int
	cells      [][]int  // the rows of the frame in each new condition, whose name is its index here
	conditions []string // of those trials, as the subject's data had them
	variables  []effects.Variable
}

// Divide returns a subject's data as the study's models see them.
func (s Study[D]) Divide(subject Subject[D]) (Division[D], error) {
	const wantedCells, mostCells = 16, 64
	formulas := s.Effects.Formulas
	if len(formulas) == 0 {
		return Division[D]{Data: subject.Data}, nil
	}
	conditions := s.Covariates.Cells(subject.Data, "condition")
	columns := func(column string) []string {
		if column == "condition" {
			return named(conditions)
		}
		return s.Covariates.Cells(subject.Data, column)
	}
	d := Division[D]{variables: effects.Variables(slices.Concat([]effects.Formula{{Terms: []effects.Term{byCondition}}}, formulas)...)}
	all, err := effects.NewFrame(subject.Name, len(conditions), d.variables, columns)
	if err := cmp.Or(err, all.ReadGroups(formulas, columns)); err != nil {
		return d, err
	}
	for i := range all.Rows {
		if all.Complete(i, d.variables) {
			d.Trials, d.conditions = append(d.Trials, i), append(d.conditions, conditions[i])
		}
	}
	d.frame, d.missing = all.Pick(d.Trials), all.Rows-len(d.Trials)
	d.cells = d.frame.Cells(d.variables, wantedCells)
	switch terms := effects.Term(effects.Variables(formulas...)); {
	case len(d.cells) == 0:
		return d, input.Errorf("no trial has a value of every one of %v; leave out the subject, or the term that it lacks", terms)
	case len(d.cells) > mostCells:
		return d, input.Errorf("the trials have %d combinations of their condition and %v, and a fit takes at most %d; use fewer terms, or fewer levels",
			len(d.cells), terms, mostCells)
	}
	names := make([]string, all.Rows)
	for name, cell := range d.cells {
		for _, i := range cell {
			names[d.Trials[i]] = strconv.Itoa(name)
		}
	}
	d.Data = s.Covariates.Relabel(subject.Data, names)
	return d, nil
}

// Level names, for a reader, the trials in one of the conditions of Data: by their own condition, and the level of each factor.
// Conditions that differ only in their bins of a number have the same name.
func (d Division[D]) Level(condition string) string {
	if cell, err := strconv.Atoi(condition); d.cells != nil && err == nil {
		return d.frame.Level(d.cells[cell][0], d.variables)
	}
	return condition
}

// named gives a blank for a name to a condition that has none, since "" is a missing value.
func named(conditions []string) []string {
	names := make([]string, len(conditions))
	for i, name := range conditions {
		names[i] = cmp.Or(name, " ")
	}
	return names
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
