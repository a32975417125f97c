package lab

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/guard"
	"github.com/heed-models/heed/internal/table"
)

// FormulaWarnings says where a formula may not ask what was meant: a column changes within trials that are taken whole, is in
// another unit in some file, or differs only between cages that the formula does not name.
func (c *Cohort) FormulaWarnings(formulas []effects.Formula) (warnings []input.Message) {
	covariates := Covariates{parts: c.Parts}
	for _, f := range formulas {
		s, known := statistics[f.Name]
		for _, v := range effects.Variables(f) {
			if (!known || s.ofTrials) && slices.ContainsFunc(c.Subjects, func(s Subject) bool { return covariates.changesWithinTrials(s, v.Name) }) {
				warnings = append(warnings, input.Messagef("%s changes within trials, and %s is of whole trials, so each has the value at its first stimulus; "+
					"noise_hazard, detection_chance and d_prime give each stimulus its own", v.Name, f.Name))
			}
		}
		warnings = append(warnings, covariates.unnamedGroups(c.Subjects, f)...)
	}
	for _, v := range effects.Variables(formulas...) {
		warnings = append(warnings, covariates.otherUnits(c.Subjects, v)...)
	}
	return warnings
}

func (c Covariates) changesWithinTrials(s Subject, name string) bool {
	d := wholeTrials(s.Trials).byStimulus()
	cells := c.cells(d, name)
	for i := 1; i < len(cells); i++ {
		if d.trialOf[i] == d.trialOf[i-1] && cells[i] != cells[i-1] {
			return true
		}
	}
	return false
}

// groupNames matches the [table.Key] of the usual names for what animals share.
var groupNames = regexp.MustCompile(`^(home)?(cage|litter|dam|tank)(id|no|nr|num|number)?$`)

// unnamedGroups names a cage or litter whose subjects all share a term's value, in a formula that takes them for independent.
func (c Covariates) unnamedGroups(subjects []Subject, f effects.Formula) []input.Message {
	if f.Groups != nil || len(subjects[0].Trials) == 0 {
		return nil
	}
	for _, group := range subjects[0].Trials[0].Columns() {
		for _, v := range effects.Variables(f) {
			if groupNames.MatchString(table.Key(group)) && c.isGivenBy(subjects, v.Name, group) {
				return []input.Message{input.Messagef("in '%v', all the subjects of a %s have the same %s, yet each counts as independent, so the interval may be far too narrow; add + (1|%v)",
					f, group, v.Name, effects.Variable{Name: group})}
			}
		}
	}
	return nil
}

// isGivenBy reports whether a column has one value in each group, of which some hold several subjects.
func (c Covariates) isGivenBy(subjects []Subject, name, group string) bool {
	values := map[string]string{} // by group
	for _, s := range subjects {
		groups := c.Cells(s.Trials, group)
		for i, value := range c.Cells(s.Trials, name) {
			if value == "" || groups[i] == "" {
				continue
			}
			if other, known := values[groups[i]]; known && other != value {
				return false
			}
			values[groups[i]] = value
		}
	}
	return len(values) > 1 && len(values) < len(subjects)
}

// otherUnits names a session whose measurements are on another scale than the rest, and would swamp their slope.
func (c Covariates) otherUnits(subjects []Subject, v effects.Variable) []input.Message {
	const sampled = 200 // trials of each session
	var places []input.Place
	var samples []guard.Sample
	for _, s := range subjects {
		for from, to := 0, 0; from < len(s.Trials); from = to {
			first := s.Trials[from]
			for to < len(s.Trials) && s.Trials[to].Session == first.Session {
				to++
			}
			var values []float64
			for _, cell := range c.Cells(s.Trials[from:min(to, from+sampled)], v.Name) {
				if x, err := strconv.ParseFloat(cell, 64); err == nil {
					values = append(values, x)
				}
			}
			places, samples = append(places, input.Place{File: first.File, Row: first.Row, Column: v.Name}), append(samples, guard.NewSample(values))
		}
	}
	narrow, wide, ratio := guard.Scales(samples)
	if ratio < guard.OtherUnit {
		return nil
	}
	other := places[narrow]
	return []input.Message{input.MessageOf(places[wide].Errorf("the values of this session are spread %.0f times as widely as those from row %d of %s, "+
		"and one slope cannot suit both; if they are in different units, convert them", ratio, other.Row, other.File))}
}
