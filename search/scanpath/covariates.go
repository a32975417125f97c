package scanpath

import "github.com/heed-models/heed/fit/effects"

// covariates are the [fit.Covariates] of an experiment's searches.
type covariates struct{ *Experiment }

func (covariates) Cells(s searches, column string) []string {
	if column == effects.TimeOnTask {
		return effects.TimesOnTask(len(s.Trials), func(i int) string { return s.Trials[i].Columns["session"] })
	}
	cells := make([]string, len(s.Trials))
	for i, t := range s.Trials {
		cells[i] = t.Columns[column]
		if column == "condition" {
			cells[i] = t.Condition
		}
	}
	return cells
}

func (c covariates) Relabel(s searches, conditions []string) searches {
	relabelled := Subject{Name: s.Name}
	for i, t := range s.Trials {
		t.Condition = conditions[i]
		if t.Condition != "" {
			relabelled.Trials = append(relabelled.Trials, t)
		}
	}
	return c.searches(relabelled)
}
