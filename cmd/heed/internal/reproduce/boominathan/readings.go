package boominathan

import (
	"fmt"
	"slices"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/cmd/heed/internal/reproduce"
	"github.com/heed-models/heed/vigilance"
)

// A timing is a reading of what the reward is divided by. Each pays on a scale of its own, so each has its own five
// rewards, from near where the agent gives up.
type timing struct {
	variant
	rewards []float64
}

var (
	onsetTiming = timing{standard, []float64{160, 180, 200, 220, 260}}
	trialTiming = timing{standard.withTiming(vigilance.FromTrial).withFalseAlarmCost(20), []float64{400, 700, 1000, 1400, 2200}}
	flatTiming  = timing{standard.withTiming(vigilance.Flat), []float64{20, 30, 50, 100, 200}}

	rewards     = onsetTiming.all()
	wideRewards = slices.Concat(rewards, standard.withRewards(300, 400, 600, 1000))
)

func (t timing) all() []variant  { return t.withRewards(t.rewards...) }
func (t timing) middle() variant { return t.withReward(t.rewards[len(t.rewards)/2]) }

// some returns the lowest, the middle and the highest reward, for claims whose tasks serve no other.
func (t timing) some() []variant {
	return t.withRewards(t.rewards[0], t.middle().reward, slices.Max(t.rewards))
}

// A reading is the tasks on which a claim is tested, under one timing and at one reward or one range of rewards.
type reading []variant

// Options implements [reproduce.Reading].
func (r reading) Options() reproduce.Options {
	first, last := r[0], r[len(r)-1]
	return reproduce.Options{fmt.Sprint(first.timing, " timing"),
		reproduce.Either(first.reward == last.reward, fmt.Sprint("reward ", first.reward), fmt.Sprint("rewards ", first.reward, "–", last.reward))}
}

var (
	// rewardRanges are the readings of a claim about a trend with reward.
	rewardRanges = []reading{rewards, wideRewards, trialTiming.all(), flatTiming.all()}
	// eachReward are those of a claim about one agent.
	eachReward = slices.Collect(slices.Chunk(reading(slices.Concat(rewards, trialTiming.all(), flatTiming.all())), 1))
)

// varying returns the readings of a claim about another setting: under onset timing at the given rewards, and under each
// other timing at its middle one.
func varying[T any](with func(variant, T) variant, values []T, onsetRewards ...float64) []reading {
	return figure.Map(append(standard.withRewards(onsetRewards...), trialTiming.middle(), flatTiming.middle()), func(v variant) reading {
		return figure.Map(values, func(value T) variant { return with(v, value) })
	})
}

// test gives claims about a sweep their verdicts on the tasks that are drawn, and their standings across the readings.
func (s *study) test(f factor, drawn reading, readings []reading, claims func(sweep) []reproduce.Claim) []reproduce.Claim {
	return reproduce.Across(drawn, readings, func(r reading) []reproduce.Claim { return claims(s.sweep(f, r)) })
}

// testAgent is test for claims about one agent.
func (s *study) testAgent(drawn variant, claims func(*run) []reproduce.Claim) []reproduce.Claim {
	return s.test(rewardFactor, reading{drawn}, eachReward, func(w sweep) []reproduce.Claim { return claims(w.runs[0]) })
}

func openChoices() report.List {
	return report.List{
		"What the reward is divided by: the time since the signal's onset (“onset timing”), the time since the trial began (“trial timing”), or " +
			"nothing (“flat timing”). The last follows some versions of the authors' code and not their text, so a failure under it alone says little against the paper.",
		fmt.Sprintf("The rewards. Under those three timings they are %s; %s; and %s. A claim about one agent is tested at each. A trend with reward "+
			"is tested over each list, and over the first again as far as %g. Claims that need further tasks take fewer of the rewards.",
			reproduce.List(onsetTiming.rewards), reproduce.List(trialTiming.rewards), reproduce.List(flatTiming.rewards), wideRewards[len(wideRewards)-1].reward),
		"How the pace of the rhythm is measured (Fig. 4H): by the mean gap between looks, or by the period of their autocorrelation.",
		fmt.Sprintf("The costs and the accuracy of a look, which no reading varies. A false alarm costs %g, or %g under trial timing.",
			standard.falseAlarmCost, trialTiming.falseAlarmCost),
	}
}
