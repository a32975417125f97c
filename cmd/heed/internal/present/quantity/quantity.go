// Package quantity knows heed's results by the names that they have in tables and JSON: how an axis words each, and what values it can take.
package quantity

import (
	"math"
	"sync"

	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/vigilance/likelihood"
)

// A Quantity is a statistic or a parameter.
type Quantity struct {
	Words, Unit string
	Min, Max    float64
}

// Label returns the quantity as an axis names it.
func (q Quantity) Label() string {
	label := q.Words
	if label != "d′" {
		label = report.Capitalised(label)
	}
	if q.Unit != "" {
		label += " (" + q.Unit + ")"
	}
	return label
}

// Limit cuts an interval to the values that the quantity can take. It holds the truth as often as before.
func (q Quantity) Limit(e estimate.Estimate) estimate.Estimate {
	e.Low, e.High = max(e.Low, min(q.Min, e.Mean)), min(e.High, max(q.Max, e.Mean))
	return e
}

// Named returns the quantity of a name. An unknown one has the words of that name, and no limits.
func Named(name string) Quantity {
	if q, known := statistics[name]; known {
		return q
	} else if q, known := parameters()[name]; known {
		return q
	}
	return signed(report.Words(name), "")
}

func share(words, unit string) Quantity    { return Quantity{words, unit, 0, 1} }
func positive(words, unit string) Quantity { return Quantity{words, unit, 0, math.Inf(1)} }
func signed(words, unit string) Quantity   { return Quantity{words, unit, math.Inf(-1), math.Inf(1)} }

var statistics = map[string]Quantity{
	"hit_rate":               share("hits", "share of trials"),
	"miss_rate":              share("misses", "share of trials"),
	"false_alarm_rate":       share("false alarms", "share of trials"),
	"correct_rejection_rate": share("correct rejections", "share of trials"),
	"incorrect_rate":         share("incorrect responses", "share of trials"),
	"detection_chance":       share("signals answered", "share"),
	"false_alarm_chance":     share("answers with no signal", "share"),
	"accuracy":               share("accuracy", "share of answers"),
	"lapse_rate":             share("lapses", "share of signals"),
	"rhythm_strength":        share("strength of the rhythm", ""),
	"reaction_time":          positive("reaction time", "s"),
	"median_reaction_time":   positive("median reaction time", "s"),
	"response_speed":         positive("speed", "per s"),
	"noise_hazard":           positive("responses in noise", "per s"),
	"signal_hazard":          positive("responses in the signal", "per s"),
	"rhythm_period":          positive("period of the rhythm", "s"),
	"attention_steps":        positive("looks per trial", ""),
	"d_prime":                signed("d′", ""),
	"criterion":              signed("criterion", ""),
	"return":                 signed("reward less costs", "per trial"),

	"reward_to_false_alarm_cost": positive("reward ÷ cost of a false alarm", ""),
	"attention_cost_to_reward":   positive("cost of attention ÷ reward", ""),

	"error":               share("errors", "share"),
	"error_rate":          share("errors", "share"),
	"true_positive":       share("target found", "share"),
	"false_positive":      share("wrong item named", "share"),
	"false_negative":      share("target missed", "share"),
	"true_negative":       share("rightly given up", "share"),
	"true_positive_rate":  share("true positive rate", ""),
	"false_positive_rate": share("false positive rate", ""),
	"beta":                signed("attention strength β", ""),
	"best_beta":           signed("best β", ""),
	"best_cost":           positive("cost at the best β", ""),
	"cost":                positive("cost of a search", ""),
	"fixations":           positive("fixations per search", ""),
	"fixations_present":   positive("fixations when found", ""),
	"fixations_absent":    positive("fixations before rightly giving up", ""),
}

// parameters are those of the vigilance models, as the first that has each describes it.
var parameters = sync.OnceValue(func() map[string]Quantity {
	all := map[string]Quantity{}
	for _, rule := range likelihood.Rules() {
		for _, p := range likelihood.Parameters(rule) {
			if _, known := all[p.Name]; !known && p.About.Label != "" {
				all[p.Name] = ofParameter(p)
			}
		}
	}
	return all
})

func ofParameter(p fit.Parameter) Quantity {
	switch {
	case p.Bounds.Low < 0:
		return signed(p.About.Label, p.About.Unit)
	case p.Scale == fit.Logit:
		return share(p.About.Label, p.About.Unit)
	}
	return positive(p.About.Label, p.About.Unit)
}
