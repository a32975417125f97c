package cli

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/table"
)

// effectsFlag is embedded by every command that estimates effects.
type effectsFlag struct {
	Effects []string `group:"Effects:" sep:"none" placeholder:"'NAME ~ TERMS'" help:"Estimate how a statistic or parameter depends on columns joined by +, : and *, or on time_on_task. factor(drug, saline) compares with saline, and (1|cage) says which subjects are not independent. Give it once for each."`
	Factors []string `group:"Effects:" sep:"none" placeholder:"COLUMN=A,B" help:"Take a column's values as levels, in this order, as in drug=vehicle,low,high. The others are compared with the first."`
}

// commaParted cuts a flag's values at their commas. kong would take a piece such as -5 for a flag.
func commaParted(values []string) []string { return kong.SplitEscaped(strings.Join(values, ","), ',') }

// texts returns the formulas. A piece with no tilde belongs to the formula before it.
func (f effectsFlag) texts() (texts []string) {
	for _, piece := range commaParted(f.Effects) {
		if texts != nil && !strings.Contains(piece, "~") {
			texts[len(texts)-1] += "," + piece
		} else {
			texts = append(texts, piece)
		}
	}
	return texts
}

// orders returns the levels of --factors by the [table.Key] of their column, and of any part that --columns gives it.
func (f effectsFlag) orders(out *Output) (map[string][]string, error) {
	orders, key := map[string][]string{}, ""
	for i, piece := range commaParted(f.Factors) {
		if column, level, found := strings.Cut(piece, "="); found {
			key, piece = table.Key(column), level
		} else if i == 0 {
			return nil, input.Errorf("--factors has %q; write a column and its levels, as in --factors drug=vehicle,low,high", piece)
		}
		orders[key] = append(orders[key], table.Label(piece))
	}
	for _, flag := range out.parsed.Flags() {
		if columns, ok := flag.Target.Interface().(map[string]string); ok && flag.Name == "columns" {
			for role, column := range columns {
				if levels := slices.Concat(orders[table.Key(role)], orders[table.Key(column)]); levels != nil {
					orders[table.Key(role)], orders[table.Key(column)] = levels, levels
				}
			}
		}
	}
	return orders, nil
}

// formulas parses the flag. One config file serves both describe and fit, so each passes over those of its formulas that are
// for the other's names.
func (f effectsFlag) formulas(out *Output, others ...string) (formulas []effects.Formula, err error) {
	fromConfig := slices.ContainsFunc(out.parsed.Path, func(p *kong.Path) bool { return p.Flag != nil && p.Flag.Name == "effects" && p.Resolved })
	orders, err := f.orders(out)
	if err != nil {
		return nil, err
	}
	for _, text := range f.texts() {
		formula, err := effects.Parse(text)
		if err != nil {
			return nil, input.Errorf("--effects: %w", err)
		}
		formula.Name = parameterName(formula.Name)
		for _, v := range effects.Variables(formula) {
			if levels, listed := orders[table.Key(v.Name)]; listed {
				formula = formula.WithLevels(v.Name, levels...)
			}
		}
		if !fromConfig || !slices.Contains(others, formula.Name) {
			formulas = append(formulas, formula)
		}
	}
	return formulas, nil
}

// ofFit is formulas, as a fit takes them.
func (f effectsFlag) ofFit(out *Output, others ...string) (fit.Effects, error) {
	formulas, err := f.formulas(out, others...)
	return fit.Effects{Formulas: formulas, PartOfCohort: out.partOfCohort}, err
}

// pool fits the hierarchical models. A run that is part of a study's cohort leaves its evidence for the study to pool, and
// is not refused for what it cannot show alone, as one animal cannot show the effect of its genotype.
func (o *Output) pool(evidence []effects.Evidence) ([]effects.Result, error) {
	o.evidence = evidence
	if !o.partOfCohort {
		return effects.Pool(evidence)
	}
	return effects.PoolWhatCan(evidence), nil
}
