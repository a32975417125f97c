package boominathan

import (
	"math"
	"slices"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/present/vigilance/simulation"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/cmd/heed/internal/reproduce"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/vigilance/analysis"
)

// The tasks in which gaps are followed through the trial: without a trial clock in the reward, and with one.
var (
	steady  = standard.withReward(200)
	clocked = trialTiming.withReward(1400)
)

// windows is the number of stretches of [analysis.GapWindow] steps over which gaps are followed.
const windows = 4

// gapsByTime returns the mean gap, in steps, in each window of the trial.
func gapsByTime(r *run) estimate.Curve {
	gaps, c := r.Gaps.ByTime(), make(estimate.Curve, windows)
	for i := range c {
		c[i] = estimate.Point{X: float64(i*analysis.GapWindow + 1), Y: estimate.None()}
		if at := slices.IndexFunc(gaps, func(p estimate.Point) bool { return p.X == c[i].X }); at >= 0 {
			c[i] = gaps[at]
		}
	}
	return c
}

// commonestGap is in seconds.
func commonestGap(r *run) float64 {
	length, _ := r.Gaps.Mode()
	return r.Model.Seconds(length)
}

func nearCommonest(r *run) estimate.Estimate {
	_, share := r.Gaps.Mode()
	return share
}

func (s *study) figure7() report.Section {
	w, r := s.sweep(rewardFactor, rewards), s.runs[steady]
	lengths := w.series(func(r *run) estimate.Curve { return r.InSeconds(r.Gaps.Lengths()) })
	drift := func(v variant, i int) simulation.Series {
		gaps := r.InSeconds(valuesInSeconds(r.Model, gapsByTime(s.runs[v])))
		return simulation.Series{Label: string(v.timing), Curve: gaps, Color: figure.Category(i)}
	}
	drifts := []simulation.Series{drift(steady, 0), drift(clocked, 1)}
	through := figure.Panel{Letter: "B", Legend: "Reward timing",
		X: figure.Axis{Label: "Time in the trial (s)", Zero: true}, Y: figure.Axis{Label: "Mean gap (s)", Zero: true}}
	for _, d := range drifts {
		through.Add(figure.Points{Data: simulation.CurveData(d.Curve), Label: d.Label, Color: d.Color, Joined: true})
	}
	return report.Section{Title: "Fig. 7: the gaps between looks", Blocks: []report.Block{
		report.Text(reproduce.Show("A rhythm means equal gaps. At a reward of %s the commonest gap is %s s, and %s of all gaps lie within %s s of it. "+
			"The paper expects gaps to stay the same all trial, since the onset has no memory. But if the reward is divided by the "+
			"time since the trial began, a late signal is worth less than an early one, so panel B shows that timing too.",
			r.reward, commonestGap(r), reproduce.Percent(nearCommonest(r).Mean), r.Model.Seconds(1))),
		report.Figure{
			Name: "boominathan-7",
			Plot: figure.New(w.headed("A", simulation.CurvePanel(figure.Axis{Label: "Gap between two looks (s)", Max: 1.2 * standard.signal.Seconds()},
				figure.Axis{Label: "Share of gaps", Zero: true}, lengths...)), through),
			Caption: reproduce.Show("(A) The lengths of rests between two looks. (B) Not in the paper: their mean in stretches of %s s, drawn at the "+
				"start of each. The reward is %s when timed from the onset; timed from the trial's start it is %s, with a false alarm costing %s.",
				r.Model.Seconds(analysis.GapWindow), steady.reward, clocked.reward, clocked.falseAlarmCost) + bands,
			Tables: []*table.Table{simulation.CurveTable("boominathan-7a", "reward", "gap", "share", lengths...),
				simulation.CurveTable("boominathan-7b", "reward_timing", "time", "gap", drifts...)},
		},
	}}
}

// Gaps count as nearly equal if most lie near the commonest, and far more than by chance. The first alone would not do: of
// the gaps that a fair coin leaves, three in four are one or two steps long.
const mostGaps, timesChance = 0.6, 2

func nearByChance(r *run) float64 { return r.Gaps.NearModeByChance() }

func hasUnequalGaps(r *run) bool {
	return nearCommonest(r).Mean <= max(mostGaps, timesChance*nearByChance(r))
}

func claims7(r *run) []reproduce.Claim {
	const drift = 0.1
	// An agent may have stopped looking by the later stretches.
	gaps := slices.DeleteFunc(valuesInSeconds(r.Model, gapsByTime(r)).Means(), math.IsNaN)
	steadiness := reproduce.Claim{
		ID: "V7b", Panel: "7", Claim: "The gaps do not drift in the course of a trial.",
		Measured: reproduce.Show("at a reward of %s, mean gaps of %s s in successive stretches of %s s; they must agree within %s",
			r.reward, reproduce.List(gaps), r.Model.Seconds(analysis.GapWindow), reproduce.Percent(drift)),
	}
	if len(gaps) > 1 {
		steadiness = decide(steadiness, slices.Max(gaps) <= (1+drift)*slices.Min(gaps), gaps, r)
	} else {
		steadiness.Measured = reproduce.Show("at a reward of %s, there are gaps in fewer than two stretches of the trial", r.reward)
	}
	return []reproduce.Claim{
		decide(reproduce.Claim{
			ID: "V7a", Panel: "7", Claim: "The gaps between looks are nearly equal.",
			Measured: reproduce.Show("at a reward of %s, %s of gaps lie within %s s of the commonest, %s s; that must be over %s, and over %s times "+
				"the share if a coin decided each look, which is %s", r.reward, reproduce.Percent(nearCommonest(r).Mean), r.Model.Seconds(1),
				commonestGap(r), reproduce.Percent(mostGaps), timesChance, reproduce.Percent(nearByChance(r))),
		}, !hasUnequalGaps(r), []float64{nearCommonest(r).Mean}, r),
		steadiness,
	}
}
