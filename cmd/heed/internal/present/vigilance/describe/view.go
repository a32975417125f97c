package describe

import (
	"context"
	"slices"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/vigilance/lab"
)

// A statistic is one that figures can show.
type statistic struct {
	name, label string
	of          func(lab.Description) estimate.Estimate
}

var (
	hitRate        = &statistic{"hit_rate", "Hits (share of trials)", func(d lab.Description) estimate.Estimate { return d.HitRate }}
	missRate       = &statistic{"miss_rate", "Misses (share of trials)", func(d lab.Description) estimate.Estimate { return d.MissRate }}
	falseAlarmRate = &statistic{"false_alarm_rate", "False alarms (share of trials)", func(d lab.Description) estimate.Estimate { return d.FalseAlarmRate }}
	reactionTime   = &statistic{"reaction_time", "Reaction time (s)", func(d lab.Description) estimate.Estimate { return d.ReactionTime }}
	sensitivity    = &statistic{"d_prime", "d′", func(d lab.Description) estimate.Estimate { return d.DPrime }}
	goRate         = &statistic{"detection_chance", "Go trials answered (share)", func(d lab.Description) estimate.Estimate { return d.DetectionChance }}
	noGoRate       = &statistic{"false_alarm_chance", "No-go trials answered (share)", func(d lab.Description) estimate.Estimate { return d.FalseAlarmChance }}
	accuracy       = &statistic{"accuracy", "Accuracy (share of answers)", func(d lab.Description) estimate.Estimate { return d.Accuracy }}
	medianTime     = &statistic{"median_reaction_time", "Median reaction time (s)", func(d lab.Description) estimate.Estimate { return d.MedianReactionTime }}
	speed          = &statistic{"response_speed", "Speed (per s)", func(d lab.Description) estimate.Estimate { return d.ResponseSpeed }}
	lapseRate      = &statistic{"lapse_rate", "Lapses (share of signals)", func(d lab.Description) estimate.Estimate { return d.LapseRate }}
)

// A view is the statistics by which the field reports a kind of task. The first three are also drawn block by block.
type view []*statistic

var (
	detectionView = view{hitRate, falseAlarmRate, reactionTime, sensitivity}
	goNoGoView    = view{goRate, noGoRate, reactionTime, sensitivity}
	choiceView    = view{accuracy, missRate, falseAlarmRate, reactionTime}
	speedView     = view{medianTime, speed, lapseRate, reactionTime}
)

// viewOf tells the kind of task from its trials. A stated limit for lapses marks a psychomotor vigilance task.
func viewOf(c *lab.Cohort) view {
	switch {
	case c.Lapse > 0:
		return speedView
	case c.Choices:
		return choiceView
	case c.NoGo:
		return goNoGoView
	case c.NoWait:
		return speedView
	}
	return detectionView
}

func (v view) has(s *statistic) bool { return slices.Contains(v, s) }

// after returns the statistics of another view, and then those that only this one has.
func (v view) after(first view) view {
	return slices.Concat(first, slices.DeleteFunc(slices.Clone(v), first.has))
}

// typical holds a typical subject's value of some statistics.
type typical map[*statistic]estimate.Estimate

// typicalOfEach returns the typical subject of each set that has any.
func typicalOfEach(sets [][]lab.Description, v view) []typical {
	all := make([]typical, len(sets))
	_ = parallel.For(context.Background(), len(sets), func(i int) error { // no job fails
		if sets[i] == nil {
			return nil
		}
		all[i] = typical{}
		for _, s := range v {
			all[i][s] = lab.Typical(sets[i], s.name, s.of)
		}
		return nil
	})
	return all
}
