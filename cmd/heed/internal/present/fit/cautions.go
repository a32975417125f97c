package fit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/fit"
)

// Cautions returns a sentence for each kind of trouble in the fits of the reported model.
func (f Fits) Cautions() []string { return f.cautions(label) }

func (f Fits) cautions(label func(name, condition string) string) []string {
	var kinds []string
	subjects := map[string][]string{}
	for _, s := range f.Cohort {
		trades := tradeOffs(s.Models[0], label)
		if len(f.Cohort) > 1 && trades != nil { // no two subjects have quite the same, so a list would run to pages
			trades = []string{"Some parameters trade off against each other; fit a subject alone to see which"}
		}
		for _, kind := range append(troubles(s.Models[0], label, len(f.Cohort) == 1), trades...) {
			if subjects[kind] == nil {
				kinds = append(kinds, kind)
			}
			subjects[kind] = append(subjects[kind], s.Subject)
		}
	}
	cautions := make([]string, len(kinds))
	for i, kind := range kinds {
		const named = 3
		switch who := subjects[kind]; {
		case len(f.Cohort) == 1:
			cautions[i] = kind + "."
		case len(who) == 1:
			cautions[i] = fmt.Sprintf("%s (subject %s).", kind, who[0])
		case len(who) <= named:
			cautions[i] = fmt.Sprintf("%s (subjects %s).", kind, strings.Join(who, ", "))
		default:
			cautions[i] = fmt.Sprintf("%s (%d of %d subjects).", kind, len(who), len(f.Cohort))
		}
	}
	if open := f.unidentified(label); open != nil {
		return slices.Insert(cautions, 0, "The data do not identify "+report.Or(open)+".")
	}
	return cautions
}

// troubles words those of one fit. Unless it is alone, each estimate has its own sentence, so that subjects can share one.
func troubles(r fit.Result, label func(name, condition string) string, alone bool) (kinds []string) {
	if r.Bounded {
		given := "so only ranges are given"
		if !slices.ContainsFunc(r.Estimates, func(e fit.Estimate) bool { return e.Profiled }) {
			given = "so there are no estimates; leave out --no-intervals to get their ranges"
		}
		return []string{"At the best fit the subject chose almost without noise. Such data bound its parameters and do not pin them, " + given}
	}
	if !r.Converged {
		kinds = append(kinds, "The search for the maximum ran out of steps; check that another --seed gives the same answer")
	}
	if r.Starts > 1 && r.Agree < 2 {
		kinds = append(kinds, "No two starts reached the best fit, so a better one may exist; raise --starts")
	}
	var unsteady []string
	for _, e := range r.Estimates {
		if e.OnBound && !e.Unidentified {
			kinds = append(kinds, "The estimate of "+label(e.Name, e.Condition)+" is on a bound")
		}
		if e.DependsOnStart && !e.Unidentified {
			unsteady = append(unsteady, label(e.Name, e.Condition))
		}
	}
	if alone && unsteady != nil {
		unsteady = []string{report.And(unsteady)}
	}
	for _, names := range unsteady {
		kinds = append(kinds, "Another starting point fits about as well with a clearly different "+names)
	}
	return kinds
}

// unidentified lists what the data leave open, for the one subject or for a typical one of several. The tables have the rest.
func (f Fits) unidentified(label func(name, condition string) string) (labels []string) {
	r := f.Cohort[0].Models[0]
	if len(f.Cohort) > 1 {
		r = fit.Result{Estimates: figure.Map(f.Cohort.Across(f.Pooled), func(s fit.Summary) fit.Estimate {
			return fit.Estimate{Name: s.Name, Condition: s.Condition, Unidentified: !s.Mean.Exists()}
		})}
	}
	for _, e := range r.Estimates {
		if !r.Identifies(e.Name) { // in any condition, so it is listed once
			e.Condition = ""
		}
		if e.Unidentified && !r.Bounded {
			labels = append(labels, label(e.Name, e.Condition))
		}
	}
	return slices.Compact(labels)
}

// tradeOffs returns a sentence for each joint change of parameters that the data barely notice.
func tradeOffs(r fit.Result, label func(name, condition string) string) (kinds []string) {
	if r.Bounded {
		return nil
	}
	open := func(part fit.Part) bool {
		e, _ := r.Estimate(part.Name, part.Condition)
		return e.Unidentified
	}
	for _, direction := range r.Flat {
		// The information at one point can mislead, so a direction is told only where it explains an unidentified estimate.
		const told = 4
		direction = direction[:min(told, len(direction))]
		if len(direction) < 2 || !slices.ContainsFunc(direction, open) {
			continue
		}
		var moves []string
		for _, part := range direction {
			way := " rises"
			if part.Weight < 0 {
				way = " falls"
			}
			moves = append(moves, label(part.Name, part.Condition)+way)
		}
		kinds = append(kinds, "The fit hardly changes if "+moves[0]+" while "+strings.Join(moves[1:], " and "))
	}
	return kinds
}
