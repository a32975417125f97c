package fit

import (
	"fmt"
	"math"
	"slices"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/internal/table"
)

// A rival is how far one model trails the reported one, in bits per observation.
type rival struct {
	name     string
	lead     estimate.Estimate
	subjects []float64
	named    bool // by the verdict
}

func (f Fits) rivals() (all []rival) {
	best := fit.Compare(f.Cohort.Pooled()).BestRival
	for m, s := range f.Cohort.Standings()[1:] {
		r := rival{name: report.Words(s.Model), lead: s.LeadInBits, named: s.Outcome != fit.Favoured || m+1 == best}
		for _, subject := range f.Cohort {
			r.subjects = append(r.subjects, subject.LeadInBits(m+1))
		}
		all = append(all, r)
	}
	return all
}

// reach returns how far from zero an axis must go to show the rival's interval.
func (r rival) reach() float64 { return max(math.Abs(r.lead.Low), math.Abs(r.lead.High)) }

// closest returns the rivals that the verdict names, and any as near, if they could not be read on an axis that shows them all.
func closest(all []rival) []rival {
	const crowded = 4
	var limit, farthest float64
	for _, r := range all {
		farthest = max(farthest, r.reach())
		if r.named {
			limit = max(limit, r.reach())
		}
	}
	if limit == 0 || !(crowded*limit < farthest) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(all), func(r rival) bool { return r.reach() > limit })
}

func (f Fits) leadFigure(tables ...*table.Table) report.Figure {
	all := f.rivals()
	plot := figure.Figure{Panels: []figure.Panel{f.leadPanel("", all)}, Width: 460, Height: 70 + 24*float64(len(all))}
	caption := fmt.Sprintf("How much better %s predicts held-out %ss than each rival does, with 95%% intervals. The data favour it only if every "+
		"interval lies to the right of zero.", Title(f.Model()), f.Group)
	if near := closest(all); len(near) > 0 {
		plot.Panels, plot.Width = []figure.Panel{f.leadPanel("All rivals", all), f.leadPanel("The closest, on a finer scale", near)}, 330
	}
	return report.Figure{Name: "comparison", Plot: plot, Caption: caption, Tables: tables}
}

func (f Fits) leadPanel(title string, rivals []rival) figure.Panel {
	panel := figure.Panel{
		Title: title, X: figure.Axis{Label: label(f.leadLabel(), "bits per "+f.Observation)},
		Y: figure.Axis{Names: figure.Map(rivals, func(r rival) string { return r.name }), Reverse: true},
	}
	panel.Add(figure.Rule{Vertical: true})
	all := figure.Points{Data: figure.Estimates(nil, figure.Map(rivals, func(r rival) estimate.Estimate { return r.lead })).Transposed(), Color: figure.Blue}
	if len(f.Cohort) > 1 {
		each := figure.Points{Label: "each subject", Color: figure.Grey, Radius: 1.5}
		for row, r := range rivals {
			for i, lead := range r.subjects {
				each.Names = append(each.Names, f.Cohort[i].Subject)
				each.X, each.Y = append(each.X, lead), append(each.Y, float64(row)+0.15+0.2*float64(i)/float64(len(r.subjects)))
			}
		}
		all.Label = "all subjects"
		panel.Add(each)
	}
	panel.Add(all)
	return panel
}
