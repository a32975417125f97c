// Package recovery presents how well the vigilance model is recovered from simulated data.
package recovery

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	presentfit "github.com/heed-models/heed/cmd/heed/internal/present/fit"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/internal/table"
)

// A Result is the same study at one or more sizes, smallest first.
type Result struct {
	MadeBy  string
	Trials  []int // in a condition
	Studies []presentfit.Study
}

type sizedStudy struct {
	Trials int `json:"trials"`
	presentfit.StudyOutput
}

func (r Result) sized() (all []sizedStudy) {
	for i, s := range r.Studies {
		all = append(all, sizedStudy{r.Trials[i], s.Output()})
		all[i].MadeBy = r.MadeBy
	}
	return all
}

// JSON returns the largest study for --json, and all of them under by_trials.
func (r Result) JSON() any {
	all := r.sized()
	return struct {
		sizedStudy
		ByTrials []sizedStudy `json:"by_trials"`
	}{all[len(all)-1], all}
}

func (r Result) lead() string {
	last := len(r.Studies) - 1
	return fmt.Sprintf("%s of %d trials per condition, made by %s. The parameters are that model's.",
		report.Count(len(r.Studies[last].Sets), "data set"), r.Trials[last], r.MadeBy)
}

// errors lays out the median error as a share of the truth, a row for each quantity and a column for each size.
func (r Result) errors(name func(fit.Estimate) string) (names []string, shares [][]float64) {
	for _, s := range r.Studies {
		for i, p := range s.Parameters {
			if i == len(names) {
				names, shares = append(names, name(p.Estimates[0])), append(shares, nil)
				if p.Condition != "" {
					names[i] += " (" + p.Condition + ")"
				}
			}
			shares[i] = append(shares[i], p.RelativeError)
		}
	}
	return names, shares
}

func (r Result) errorTable(name func(fit.Estimate) string) *table.Table {
	t := table.New("")
	names, shares := r.errors(name)
	for i, name := range names {
		row := t.Row().Cell("median error, of the truth", name)
		for size, share := range shares[i] {
			var percent any
			if !math.IsNaN(share) && !math.IsInf(share, 0) {
				percent = fmt.Sprintf("%.0f%%", 100*share)
			}
			row.Cell(report.Count(r.Trials[size], "trial"), percent)
		}
	}
	return t
}

// Summary returns the result for a terminal.
func (r Result) Summary() string {
	text := r.lead() + "\n\n" + r.Studies[len(r.Studies)-1].Summary()
	if len(r.Studies) > 1 {
		text += "\n\n" + r.errorTable(func(e fit.Estimate) string { return e.Name }).String()
	}
	return text
}

// Report returns the page of recover.
func (r Result) Report() report.Report {
	sections := []report.Section{r.Studies[len(r.Studies)-1].Section()}
	sections[0].Methods = fmt.Sprintf("With %s trials per condition, data were simulated %s from known parameters of %s, and fitted like real data.",
		report.And(figure.Map(r.Trials, strconv.Itoa)), report.Count(len(r.Studies[0].Sets), "time"), presentfit.Title(r.MadeBy))
	if len(r.Studies) == 1 {
		return report.New("Can the fit find the truth?", r.lead(), sections...)
	}
	numbers := table.New("trials_needed")
	sizes := figure.Map(r.Trials, func(n int) float64 { return float64(n) })
	panel := figure.Panel{X: figure.Axis{Label: "Trials per condition", Log: true, Ticks: sizes}, Y: figure.Axis{Label: "Median error (share of the truth)", Log: true}}
	names, shares := r.errors(presentfit.Label)
	for size, s := range r.sized() {
		for i, p := range s.Parameters {
			numbers.Row().Cell("trials", s.Trials).Cell("condition", p.Condition).Cell("name", p.Name).Cell("truth", p.Truth).Cell("bias", p.Bias).
				Cell("median_error", p.MedianError).Cell("median_relative_error", p.RelativeError).Cell("coverage", p.Coverage)
			if size == 0 && (r.MadeBy != "heed" || slices.Contains([]string{"p_high", "reward_to_false_alarm_cost", "attention_cost_to_reward", "engagement"}, p.Name)) {
				panel.Add(figure.Points{Data: figure.XY(sizes, shares[i]), Label: names[i], Joined: true})
			}
		}
	}
	sections = append(sections, report.Section{Title: "How many trials?", Blocks: []report.Block{
		report.Figure{
			Name: "trials_needed", Plot: figure.Figure{Panels: []figure.Panel{panel}, Width: 520, Height: 240}, Tables: []*table.Table{numbers},
			Caption: "The error to expect of one subject's estimates. Read off the size at which it is well below the effect that you are looking for.",
		},
		report.Table{Table: r.errorTable(presentfit.Label), Caption: "The same for every parameter."},
	}})
	return report.New("Can the fit find the truth?", r.lead(), sections...)
}
