package fit

import (
	"math"
	"slices"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/internal/table"
)

// Estimation returns the section on the parameters of the reported model. Those that are named are drawn.
func (f Fits) Estimation(drawn ...string) report.Section {
	section := report.Section{Title: "Parameters"}
	var panels []figure.Panel
	for _, name := range drawn {
		if panel := f.parameter(name); panel.Marks != nil {
			panels = append(panels, panel)
		}
	}
	intervals := " No intervals were computed for single subjects."
	if f.HasIntervals() {
		intervals = " A subject's intervals are 95%, and a dash for an end of one means that the data set no limit there."
	}
	section.Add(f.glossary())
	if len(f.Cohort) == 1 {
		section.Add(report.Table{Table: f.estimates(f.labelled), Caption: "Estimates of " + Title(f.Model()) + "." + intervals})
	} else {
		section.Add(report.Table{Table: f.estimates(f.labelled), Caption: "Estimates of " + Title(f.Model()) + " for a typical subject, with 95% intervals over subjects. " +
			"An estimate is unidentified if the data fit about as well over the whole range of ordinary values."})
		if panels != nil {
			section.Add(report.Figure{Name: "parameters", Plot: figure.Figure{Panels: panels, Height: 70 + 14*float64(min(len(f.Cohort), mostNamed))},
				Caption: "Each subject's own estimates. One that the data do not identify is left out."})
		}
		section.Add(report.Table{Table: f.bySubject(), Caption: "Each subject's own estimates." + intervals})
	}
	if cautions := f.cautions(f.quoted); len(cautions) > 0 {
		section.Add(report.List(cautions))
	}
	section.Add(report.Data{Table: table.Of("parameters", f.Parameters()), Caption: "Every estimate of every subject."})
	if len(f.Cohort) > 1 {
		section.Methods, section.Citations = f.Pooled.Methods(), f.Pooled.Citations()
		section.Add(
			report.Data{Table: table.Of("across_subjects", f.Across()), Caption: "A typical subject's values, from the hierarchical model."},
			report.Data{Table: f.Pooled.Individuals("pooled_parameters"), Caption: "Each subject's values in that model, partly pooled."},
		)
	}
	return section
}

// HasIntervals reports whether the subjects' own estimates were given intervals.
func (f Fits) HasIntervals() bool { return hasIntervals(f.Cohort.Model(0)...) }

func hasIntervals(results ...fit.Result) bool {
	return slices.ContainsFunc(results, func(r fit.Result) bool {
		return slices.ContainsFunc(r.Estimates, func(e fit.Estimate) bool { return e.Profiled || !math.IsNaN(e.Low) })
	})
}

// bySubject has a row for each subject, and a column for each estimate that is not fixed or one of a series.
func (f Fits) bySubject() *table.Table {
	var columns []fit.Estimate
	for _, r := range f.Cohort.Model(0) {
		for _, same := range byMeaning(r.Estimates) {
			for _, e := range same {
				known := slices.ContainsFunc(columns, func(c fit.Estimate) bool { return c.Name == e.Name && c.Condition == e.Condition })
				if !known && !e.Fixed && !isSeries(same) {
					columns = append(columns, e)
				}
			}
		}
	}
	order := f.Cohort[0].Models[0].Estimates
	place := func(c fit.Estimate) int {
		return slices.IndexFunc(order, func(e fit.Estimate) bool { return e.Name == c.Name })
	}
	slices.SortStableFunc(columns, func(a, b fit.Estimate) int { return place(a) - place(b) })
	t := table.New("")
	for _, s := range f.Cohort {
		row := t.Row().Cell("subject", s.Subject)
		for _, column := range columns {
			var value any
			if e, found := s.Models[0].Estimate(column.Name, column.Condition); found && e.Unidentified {
				value = "not identified"
			} else if found {
				value = interval(e)
			}
			row.Cell(label(Label(column), column.Condition), value)
		}
	}
	return t
}

func interval(e fit.Estimate) estimate.Estimate {
	return estimate.Estimate{Mean: e.Value, Low: e.Low, High: e.High}
}

// mostNamed is the most subjects that an axis names.
const mostNamed = 40

// parameter plots one parameter for each subject, with a series for each condition.
func (f Fits) parameter(name string) figure.Panel {
	panel := figure.Panel{Legend: "Condition", Y: figure.Axis{Reverse: true, Min: 0.5, Max: float64(len(f.Cohort)) + 0.5, Whole: true, Label: "Subject"}}
	var conditions []string
	rows, values, subjects := map[string][]float64{}, map[string][]estimate.Estimate{}, map[string][]string{}
	for i, s := range f.Cohort {
		if len(f.Cohort) <= mostNamed {
			panel.Y.Ticks, panel.Y.Names = append(panel.Y.Ticks, float64(i+1)), append(panel.Y.Names, s.Subject)
		}
		for _, e := range s.Models[0].Estimates {
			if e.Name != name || e.Fixed || e.Unidentified {
				continue
			}
			if !slices.Contains(conditions, e.Condition) {
				conditions = append(conditions, e.Condition)
			}
			panel.X = figure.Axis{Label: label(Label(e), e.About.Unit), Log: e.Scale == fit.Log}
			rows[e.Condition], values[e.Condition] = append(rows[e.Condition], float64(i+1)), append(values[e.Condition], interval(e))
			subjects[e.Condition] = append(subjects[e.Condition], s.Subject)
		}
	}
	for _, condition := range conditions {
		points := figure.Points{Data: figure.Estimates(rows[condition], values[condition]).Transposed().Named(subjects[condition]...), Label: condition, Radius: 2}
		if condition == "" {
			points.Color = figure.Black
		}
		panel.Add(points)
	}
	return panel
}
