// Package simulation presents what an agent does in a vigilance task: the panels that every such report shares, and the
// report of "heed vigilance simulate". Figures and tables give times in seconds.
package simulation

import (
	"slices"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/analysis"
)

// ExampleTrial returns a trial worth drawing: the first unhurried hit in a trial of two to four signal lengths, or else the first trial.
func ExampleTrial(r *analysis.Run) vigilance.Trial {
	n := r.Model.Ages()
	i := slices.IndexFunc(r.Examples, func(t vigilance.Trial) bool {
		return t.Age(len(t.Steps)) > n/4 && t.Responded() && 2*n <= len(t.Steps) && len(t.Steps) <= 4*n
	})
	return r.Examples[max(i, 0)]
}

// BehaviourTable lists the statistics for a reader, a row each.
func BehaviourTable(b analysis.Behaviour) *table.Table {
	t := table.New("")
	add := func(statistic string, e estimate.Estimate) {
		t.Row().Cell("statistic", statistic).Cell("mean [95% interval]", e)
	}
	add("hits", b.HitRate)
	add("false alarms", b.FalseAlarmRate)
	add("misses", b.MissRate)
	if b.CorrectRejectionRate.Exists() {
		add("correct rejections", b.CorrectRejectionRate)
	}
	add("reaction time (s)", b.ReactionTime)
	add("looks per trial", b.AttentionSteps)
	add("return per trial", b.Return)
	add("return per second", b.ReturnPerSecond)
	add("period of the rhythm (s)", b.RhythmPeriod)
	add("strength of the rhythm", b.RhythmStrength)
	return t
}
