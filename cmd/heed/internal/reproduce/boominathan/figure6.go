package boominathan

import (
	"fmt"
	"slices"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/cmd/heed/internal/reproduce"
	"github.com/heed-models/heed/internal/table"
)

var (
	closeUnfined    = figure.Map(rewards, unfined)
	wideUnfined     = unfined(standard).withRewards(40, 80, 200, 1000)
	unfinedReadings = []reading{closeUnfined, wideUnfined, figure.Map(trialTiming.some(), unfined), figure.Map(flatTiming.some(), unfined)}
)

func unfined(v variant) variant { return v.withFalseAlarmCost(0) }

func (s *study) figure6() report.Section {
	w, free, fined := s.sweep(rewardFactor, slices.Concat(wideUnfined[:2], closeUnfined, wideUnfined[3:])), s.runs[unfined(standard)], s.runs[standard]
	return report.Section{Title: "Fig. 6: with no cost for a false alarm", Blocks: []report.Block{
		report.Text(reproduce.Show("Without the fine, a guess loses only the chance of a better one. At a reward of %s, misses go from %s of "+
			"trials to %s, and false alarms from %s to %s. Real mice do miss, which is the paper's reason for the fine.",
			standard.reward, reproduce.Percent(misses(fined).Mean), reproduce.Percent(misses(free).Mean), reproduce.Percent(falseAlarms(fined).Mean), reproduce.Percent(falseAlarms(free).Mean))),
		report.Figure{
			Name: "boominathan-6", Plot: figure.New(lettered("ABC", w.ratePanels(true))...),
			Caption: "As Fig. 4A–C, when a false alarm costs nothing, over a wider range of rewards.",
			Tables:  []*table.Table{behaviourTable("boominathan-6", w.runs)},
		},
	}}
}

func (s *study) claims6() []reproduce.Claim {
	return append(s.test(rewardFactor, closeUnfined, unfinedReadings, missesVanish), s.test(rewardFactor, wideUnfined, unfinedReadings, guessesImprove)...)
}

func missesVanish(w sweep) []reproduce.Claim {
	const rare = 0.01
	missed := w.means(misses)
	return []reproduce.Claim{decide(reproduce.Claim{
		ID: "V6a", Panel: "6", Claim: "If false alarms are free, the agent responds in nearly every trial.",
		Measured: fmt.Sprintf("misses in %s; all must be under %s", w.at(percents(missed)+" of trials"), reproduce.Percent(rare)),
	}, slices.Max(missed) < rare, missed)}
}

func guessesImprove(w sweep) []reproduce.Claim {
	hit, falseAlarm := w.means(hits), w.means(falseAlarms)
	return []reproduce.Claim{decide(reproduce.Claim{
		ID: "V6b", Panel: "6", Claim: "If false alarms are free, a larger reward brings more hits and fewer false alarms.",
		Measured: w.at(fmt.Sprintf("hits in %s of trials and false alarms in %s", percents(hit), percents(falseAlarm))),
	}, reproduce.Rising(hit) && reproduce.Falling(falseAlarm), nil, w.runs...)}
}
