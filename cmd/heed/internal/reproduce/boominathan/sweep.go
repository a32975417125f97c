package boominathan

import (
	"fmt"
	"math"
	"slices"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/present/vigilance/simulation"
	"github.com/heed-models/heed/cmd/heed/internal/reproduce"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/vigilance/analysis"
)

// A factor is a setting that a figure varies.
type factor struct {
	label, column string
	one, several  string // formats that word its values
	value         func(*run) float64
}

var (
	rewardFactor = factor{"Reward", "reward", "a reward of %s", "rewards of %s", func(r *run) float64 { return r.reward }}
	pLowFactor   = factor{"Accuracy at rest", "p_low", "an accuracy at rest of %s", "accuracies at rest of %s", func(r *run) float64 { return r.pLow }}
	signalFactor = factor{"Signal (s)", "signal", "a signal of %s s", "signals of %s s", func(r *run) float64 { return r.signal.Seconds() }}
)

// A sweep is runs that differ in one setting, in its order.
type sweep struct {
	factor
	runs []*run
}

func (s *study) sweep(d factor, variants []variant) sweep {
	return sweep{d, figure.Map(variants, func(v variant) *run { return s.runs[v] })}
}

func (w sweep) settings() []float64 { return figure.Map(w.runs, w.value) }

// The statistics of a run. Times are in seconds.
func hits(r *run) estimate.Estimate        { return r.behaviour.HitRate }
func falseAlarms(r *run) estimate.Estimate { return r.behaviour.FalseAlarmRate }
func misses(r *run) estimate.Estimate      { return r.behaviour.MissRate }
func reaction(r *run) estimate.Estimate    { return r.behaviour.ReactionTime }
func looks(r *run) estimate.Estimate       { return r.behaviour.AttentionSteps }
func strength(r *run) estimate.Estimate    { return r.behaviour.RhythmStrength }
func period(r *run) estimate.Estimate      { return r.behaviour.RhythmPeriod }
func meanGap(r *run) estimate.Estimate     { return r.Gaps.Mean().Scale(r.Model.Seconds(1)) }

func (w sweep) means(statistic func(*run) estimate.Estimate) []float64 {
	return figure.Map(w.runs, func(r *run) float64 { return statistic(r).Mean })
}

// at ends a phrase, which lists a value for each run, with the settings that gave them.
func (w sweep) at(phrase string) string { return phrase + ", at " + w.worded() }

// worded names the settings of the runs, such as "rewards of 160 and 180".
func (w sweep) worded() string {
	return fmt.Sprintf(reproduce.Either(len(w.runs) == 1, w.one, w.several), reproduce.List(w.settings()))
}

// ratePanels draws outcomes, reaction time and attention.
func (w sweep) ratePanels(logarithmic bool) []figure.Panel {
	x, axis := w.settings(), figure.Axis{Label: w.label, Log: logarithmic}
	if logarithmic {
		axis.Ticks = slices.DeleteFunc([]float64{20, 50, 100, 200, 500, 1000, 2000}, func(tick float64) bool { return tick < x[0] || tick > x[len(x)-1] })
	}
	outcomes, reaction, attention := simulation.RatePanels(axis, x,
		figure.Map(w.runs, func(r *run) analysis.Behaviour { return r.behaviour }))
	return []figure.Panel{outcomes, reaction, attention}
}

// series returns a curve of each run, coloured in order.
func (w sweep) series(curve func(*run) estimate.Curve) []simulation.Series {
	series := make([]simulation.Series, len(w.runs))
	for i, r := range w.runs {
		series[i] = simulation.Series{Label: table.Format(w.value(r)), Curve: curve(r), Color: figure.Ordered(i, len(w.runs))}
	}
	return series
}

// headed gives a panel of the sweep's series its letter, and its legend a heading.
func (w sweep) headed(letter string, panel figure.Panel) figure.Panel {
	panel.Letter, panel.Legend = letter, w.label
	return panel
}

// row starts a row of a table with the settings.
func (v variant) row(t *table.Table) *table.Row {
	return t.Row().Cell("reward_timing", string(v.timing)).Cell("reward", v.reward).Cell("false_alarm_cost", v.falseAlarmCost).Cell("p_low", v.pLow).Cell("signal", v.signal)
}

// behaviourTable lists the main statistics of runs, a row each.
func behaviourTable(name string, runs []*run) *table.Table {
	t := table.New(name)
	for _, r := range runs {
		r.row(t).Cell("hit_rate", hits(r)).Cell("false_alarm_rate", falseAlarms(r)).Cell("miss_rate", misses(r)).Cell("reaction_time", reaction(r)).
			Cell("attention_steps", looks(r)).Cell("return", r.behaviour.Return).Cell("rhythm_period", period(r)).Cell("rhythm_strength", strength(r)).
			Cell("gap", meanGap(r)).Cell("gap_steps", r.Gaps.Mean())
	}
	return t
}

// gaveUp reports whether the agent has stopped working. One that samples its actions still responds now and then.
func (r *run) gaveUp() bool { return misses(r).Mean > 0.99 }

// decide gives a claim the verdict that some values lead to. It stays undecided if one of the agents behind it gave up, or
// if one of the values could not be measured.
func decide(c reproduce.Claim, holds bool, values []float64, runs ...*run) reproduce.Claim {
	if i := slices.IndexFunc(runs, (*run).gaveUp); i >= 0 {
		c.Note = reproduce.Notes(reproduce.Show("The agent gives up at a reward of %s.", runs[i].reward), c.Note)
	} else if slices.ContainsFunc(values, math.IsNaN) {
		c.Note = reproduce.Notes("One of the values does not exist, or too few steps were seen to measure it.", c.Note)
	} else {
		c.Holds = new(holds)
	}
	return c
}

// The ways in which a statistic can move along a sweep.
const rises, falls = +1, -1

// trend decides the claim that a statistic moves one way at every step of the sweep. It is undecided if the statistic ends
// clearly that way, and the only steps the other way are within sampling error.
func (w sweep) trend(c reproduce.Claim, statistic func(*run) estimate.Estimate, phrase wording, way float64) reproduce.Claim {
	values := figure.Map(w.runs, statistic)
	against := func(a, b estimate.Estimate) bool { return way*(b.Mean-a.Mean) <= 0 }
	first, last := values[0], values[len(values)-1]
	holds, refuted := true, against(first, last) || estimate.WithinError(first, last)
	for i := 1; i < len(values); i++ {
		near := estimate.WithinError(values[i-1], values[i])
		if near {
			c.Note = reproduce.Notes(c.Note, reproduce.Show("The change from %s to %s is within sampling error.", w.value(w.runs[i-1]), w.value(w.runs[i])))
		}
		if against(values[i-1], values[i]) {
			holds, refuted = false, refuted || !near
		}
	}
	c.Measured = w.at(phrase(w.means(statistic)))
	c = decide(c, holds, w.means(statistic), w.runs...)
	if !holds && !refuted {
		c.Holds = nil
	}
	return c
}

// steps is trend for a statistic that lies on a grid, and is judged by [reproduce.StepsDown] or [reproduce.StepsUp].
func (w sweep) steps(c reproduce.Claim, statistic func(*run) estimate.Estimate, phrase wording, moves func([]float64) bool) reproduce.Claim {
	values := w.means(statistic)
	c.Measured = w.at(phrase(values))
	return decide(c, moves(values), values, w.runs...)
}

func attendCurve(r *run) estimate.Curve  { return r.ByBelief.Attend() }
func respondCurve(r *run) estimate.Curve { return r.ByBelief.Respond() }

func lettered(letters string, panels []figure.Panel) []figure.Panel {
	for i := range panels {
		panels[i].Letter = letters[i : i+1]
	}
	return panels
}
