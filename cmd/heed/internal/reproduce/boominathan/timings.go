package boominathan

import (
	"fmt"
	"slices"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/cmd/heed/internal/reproduce"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
)

// timings shows how the trends of Fig. 4A-C depend on what the reward is divided by, which the paper leaves open.
func (s *study) timings() report.Section {
	var (
		panels   []figure.Panel
		runs     []*run
		findings report.List
	)
	for _, variants := range [][]variant{wideRewards, trialTiming.all(), flatTiming.all()} {
		w := s.sweep(rewardFactor, variants)
		row := lettered("   ", w.ratePanels(true))
		row[0].Title = fmt.Sprintf("Timing: %s", variants[0].timing)
		panels, runs, findings = append(panels, row...), append(runs, w.runs...), append(findings, w.findings())
	}
	return report.Section{Title: "Beyond the paper: three readings of the reward", Blocks: []report.Block{
		report.Text("The paper divides the reward by the time taken to respond, and does not say from when that time runs. heed counts it " +
			"from the signal's onset (`onset`). It could also run from the start of the trial (`trial`), and some versions of the authors' " +
			"code do not divide at all (`flat`). Here are the four trends of Fig. 4A–C under each, over a wider range of rewards."),
		findings,
		report.Figure{
			Name: "boominathan-timings", Plot: figure.New(panels...),
			Caption: reproduce.Show("A row for each timing. A false alarm costs %s in the middle row and %s in the others.",
				trialTiming.falseAlarmCost, standard.falseAlarmCost),
			Tables: []*table.Table{behaviourTable("boominathan-timings", runs)},
		},
	}}
}

// findings says which trends last over the rewards at which the agent works, and at how many of them it is rhythmic.
func (w sweep) findings() string {
	timing := w.runs[0].timing
	w.runs = slices.DeleteFunc(w.runs, (*run).gaveUp)
	if len(w.runs) < 2 {
		return fmt.Sprintf("`%s`: the agent gives up.", timing)
	}
	rhythmic := slices.DeleteFunc(slices.Clone(w.runs), func(r *run) bool { return !r.behaviour.RhythmPeriod.Exists() })
	inSeconds := func(x float64) string { return table.Format(x) + " s" }
	plain := func(x float64) string { return table.Format(x) }
	return fmt.Sprintf("`%s`, over rewards from %g to %g. Hits %s. False alarms %s. Reaction times %s. Looks per trial %s. "+
		"Attention is rhythmic at %d of the %d rewards.", timing, w.runs[0].reward, w.runs[len(w.runs)-1].reward,
		describeTrend(figure.Map(w.runs, hits), reproduce.Percent), describeTrend(figure.Map(w.runs, falseAlarms), reproduce.Percent),
		describeTrend(figure.Map(w.runs, reaction), inSeconds), describeTrend(figure.Map(w.runs, looks), plain), len(rhythmic), len(w.runs))
}

// describeTrend words how a statistic moves along a sweep. A step the other way breaks a trend only if sampling cannot explain it.
func describeTrend(values []estimate.Estimate, word func(float64) string) string {
	means := figure.Map(values, func(e estimate.Estimate) float64 { return e.Mean })
	first, last := values[0], values[len(values)-1]
	rising, steady, level := last.Mean > first.Mean, !estimate.WithinError(first, last), false
	for i := 1; i < len(values); i++ {
		if estimate.WithinError(values[i-1], values[i]) {
			level = true
		} else if means[i] > means[i-1] != rising {
			steady = false
		}
	}
	if !steady {
		return fmt.Sprintf("follow no one trend, between %s and %s", word(slices.Min(means)), word(slices.Max(means)))
	}
	return fmt.Sprintf("%s from %s to %s%s", reproduce.Either(rising, "rise", "fall"), word(first.Mean), word(last.Mean),
		reproduce.Either(level, ", with a stretch that is level within sampling error", ""))
}
