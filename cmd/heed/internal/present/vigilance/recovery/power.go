package recovery

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	presentfit "github.com/heed-models/heed/cmd/heed/internal/present/fit"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/vigilance/likelihood"
)

// Power is the same planning at one or more numbers of trials, smallest first.
type Power struct {
	Planning likelihood.Planning
	Trials   []int // in a condition
	Curves   []likelihood.PowerCurve
}

// A powerRow is a row of power.csv.
type powerRow struct {
	Subjects int               `json:"subjects"`
	Trials   int               `json:"trials"`
	Power    estimate.Estimate `json:"power"`
}

// A poolRow is a row of pools.csv.
type poolRow struct {
	Trials   int               `json:"trials"`
	Subjects int               `json:"subjects"`
	Found    estimate.Estimate `json:"effect_found"`
}

func (p Power) rows() (powers []powerRow, pools []poolRow) {
	for i, c := range p.Curves {
		pools = append(pools, poolRow{p.Trials[i], len(c.Pool), estimate.Estimate{Mean: c.Found.Estimate, Low: c.Found.Low, High: c.Found.High}})
		for k, power := range c.Power {
			powers = append(powers, powerRow{p.Planning.Subjects[k], p.Trials[i], power})
		}
	}
	return powers, pools
}

// JSON returns the result for --json.
func (p Power) JSON() map[string]any {
	powers, pools := p.rows()
	return map[string]any{
		"made_by": p.Planning.Recovery.MadeBy, "parameter": p.Planning.Parameter, "scale": p.Curves[0].Scale.String(),
		"effect": p.Curves[0].Effect, "spread": p.Planning.Spread, "power": powers, "pools": pools,
	}
}

func (p Power) change() string {
	truth := p.Planning.Recovery.Truth[p.Planning.Parameter]
	return fmt.Sprintf("a change in `%s` from %g to %g (%.3g on the %v scale, with a standard deviation of %g between subjects)",
		p.Planning.Parameter, truth[0], truth[1], p.Curves[0].Effect, p.Curves[0].Scale, p.Planning.Spread)
}

func (p Power) lead() string {
	return fmt.Sprintf("The power to find %s, at p < 0.05, with 95%% intervals. Trials are counted per condition.", p.change())
}

func (p Power) table() *table.Table {
	t := table.New("")
	for k, subjects := range p.Planning.Subjects {
		row := t.Row().Cell("subjects", subjects)
		for i, c := range p.Curves {
			row.Cell(report.Count(p.Trials[i], "trial"), fmt.Sprintf("%.0f%% [%.0f, %.0f]", 100*c.Power[k].Mean, 100*c.Power[k].Low, 100*c.Power[k].High))
		}
	}
	return t
}

func (p Power) poolTable() *table.Table {
	t := table.New("")
	_, pools := p.rows()
	for _, pool := range pools {
		t.Row().Cell("trials", pool.Trials).Cell("simulated subjects", pool.Subjects).Cell("true effect", p.Curves[0].Effect).
			Cell("effect found in them all", pool.Found)
	}
	return t
}

// Summary returns the result for a terminal.
func (p Power) Summary() string {
	return fmt.Sprintf("%s\n\n%s\n%s", strings.ReplaceAll(p.lead(), "`", ""), p.table(), p.poolTable())
}

func (p Power) figure() figure.Figure {
	const usualGoal = 0.8
	subjects := figure.Map(p.Planning.Subjects, func(n int) float64 { return float64(n) })
	panel := figure.Panel{Legend: "Trials per condition", X: figure.Axis{Label: "Subjects", Ticks: subjects}, Y: figure.Axis{Label: "Power", Min: 0, Max: 1}}
	panel.Add(figure.Rule{At: usualGoal})
	for i, c := range p.Curves {
		panel.Add(figure.Points{Data: figure.Estimates(subjects, c.Power), Label: strconv.Itoa(p.Trials[i]), Color: figure.Ordered(i, len(p.Curves)), Joined: true})
	}
	return figure.Figure{Panels: []figure.Panel{panel}, Width: 460, Height: 240}
}

// Report returns the page of recover.
func (p Power) Report() report.Report {
	powers, pools := p.rows()
	return report.New("How many subjects and trials?", p.lead(), report.Section{
		Title: "Power",
		Blocks: []report.Block{
			report.Figure{
				Name: "power", Plot: p.figure(), Tables: []*table.Table{table.Of("power", powers)},
				Caption: "The share of cohorts in which the effect is significant, with 95% intervals. The dashed line is the usual goal of 80%.",
			},
			report.Table{Table: p.table(), Caption: "The same in numbers. A larger `--sets` narrows the intervals."},
			report.Table{Table: p.poolTable(), Caption: "The pools from which the cohorts were drawn. An effect found short of the truth means that the fits shrink it."},
			report.Data{Table: table.Of("pools", pools), Caption: "The effect found in each pool."},
		},
		Methods: fmt.Sprintf("With %s trials per condition, a pool of %d subjects was simulated from %s, with %s. The subjects were otherwise alike, and each "+
			"was fitted like a real one. For each number of subjects, %d cohorts were drawn from the pool without replacement, and the effect was tested in each "+
			"by the hierarchical model, at 5%% on both sides. The intervals allow for the sampling error of the pool as well as that of the draws, by a normal "+
			"approximation on the probit scale.",
			report.And(figure.Map(p.Trials, strconv.Itoa)), len(p.Curves[0].Pool), presentfit.Title(p.Planning.Recovery.MadeBy), p.change(), fit.PowerCohorts),
	})
}
