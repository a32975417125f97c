package scanpath

import "github.com/heed-models/heed/fit"

// covariates are the [fit.Covariates] of an experiment's searches.
type covariates struct{ *Experiment }

var labels fit.Labels[Trial] = func(t *Trial) (*string, map[string]string) { return &t.Condition, t.Columns }

func (covariates) Cells(s searches, column string) []string { return labels.Cells(s.Trials, column) }

func (c covariates) Relabel(s searches, conditions []string) searches {
	return c.searches(Subject{Name: s.Name, Trials: labels.Relabel(s.Trials, conditions)})
}
