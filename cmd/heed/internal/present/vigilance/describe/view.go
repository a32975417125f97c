package describe

import (
	"context"
	"slices"

	"github.com/heed-models/heed/cmd/heed/internal/present/quantity"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/vigilance/lab"
)

// A statistic is one that figures can show.
type statistic struct {
	name, label string
	of          func(lab.Description) estimate.Estimate
}

// newStatistic returns one that has its usual label.
func newStatistic(name string, of func(lab.Description) estimate.Estimate) *statistic {
	return &statistic{name, quantity.Named(name).Label(), of}
}

var (
	hitRate        = newStatistic("hit_rate", func(d lab.Description) estimate.Estimate { return d.HitRate })
	missRate       = newStatistic("miss_rate", func(d lab.Description) estimate.Estimate { return d.MissRate })
	falseAlarmRate = newStatistic("false_alarm_rate", func(d lab.Description) estimate.Estimate { return d.FalseAlarmRate })
	reactionTime   = newStatistic("reaction_time", func(d lab.Description) estimate.Estimate { return d.ReactionTime })
	sensitivity    = newStatistic("d_prime", func(d lab.Description) estimate.Estimate { return d.DPrime })
	goRate         = &statistic{"detection_chance", "Go trials answered (share)", func(d lab.Description) estimate.Estimate { return d.DetectionChance }}
	noGoRate       = &statistic{"false_alarm_chance", "No-go trials answered (share)", func(d lab.Description) estimate.Estimate { return d.FalseAlarmChance }}
	accuracy       = newStatistic("accuracy", func(d lab.Description) estimate.Estimate { return d.Accuracy })
	medianTime     = newStatistic("median_reaction_time", func(d lab.Description) estimate.Estimate { return d.MedianReactionTime })
	speed          = newStatistic("response_speed", func(d lab.Description) estimate.Estimate { return d.ResponseSpeed })
	lapseRate      = newStatistic("lapse_rate", func(d lab.Description) estimate.Estimate { return d.LapseRate })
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
