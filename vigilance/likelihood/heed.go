package likelihood

import (
	"time"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/vigilance"
)

// Heed is the [Rule] of the agent that pays for attention (Boominathan et al., 2025). It is the agent of package planner.
const Heed heed = "heed"

type heed string

func (r heed) Name() string { return string(r) }

func (heed) About() string {
	return "The agent of Boominathan et al. (2025), which pays for attention and chooses when to attend and when to respond."
}

func (heed) Account() Account {
	return Account{
		Method: "The softmax agent of Boominathan et al. (2025)",
		Drawn:  []string{"reward_to_false_alarm_cost", "attention_cost_to_reward", "p_high"}, Sensitivity: []string{"p_high"},
	}
}

func (heed) Parameters() []fit.Parameter {
	return []fit.Parameter{
		{
			Name: "reward", Scale: fit.Log, Value: 300, ByCondition: true,
			Typical: fit.Range{Low: 100, High: 2000}, Bounds: fit.Range{Low: 1, High: 1e5},
			About: fit.Description{
				Label: "reward", Unit: "units of pay",
				Meaning: "What a hit is worth to the subject. By default it is divided by the steps since the onset.",
			},
		},
		{
			Name: "false_alarm_cost", Scale: fit.Log, Value: 50, ZeroAllowed: true,
			Typical: fit.Range{Low: 10, High: 300}, Bounds: fit.Range{Low: 0.1, High: 1e5},
			About: fit.Description{Label: "cost of a false alarm", Unit: "units of pay", Meaning: "What a response with no signal costs the subject."},
		},
		{
			Name: "attention_cost", Scale: fit.Log, Value: 1, Fixed: true, ZeroAllowed: true,
			Typical: fit.Range{Low: 0.2, High: 5}, Bounds: fit.Range{Low: 1e-3, High: 1e3},
			About: fit.Description{Label: "cost of attention", Unit: "units of pay", Meaning: "What one step of attention, or look, costs the subject."},
		},
		{
			Name: "switch_cost", Scale: fit.Log, Value: 0.2, Fixed: true, ZeroAllowed: true,
			Typical: fit.Range{Low: 0.05, High: 2}, Bounds: fit.Range{Low: 1e-3, High: 1e3},
			About: fit.Description{Label: "cost of switching", Unit: "units of pay", Meaning: "What it costs the subject to change its level of attention."},
		},
		{
			Name: "p_low", Scale: fit.Linear, Value: 0.5, Fixed: true,
			Typical: fit.Range{Low: 0.5, High: 0.65}, Bounds: fit.Range{Low: 0.5, High: 0.99},
			About: fit.Description{
				Label: "accuracy at rest", Unit: "probability",
				Meaning: "The chance that one step’s observation is right without attention. At 0.5 it tells nothing.",
			},
		},
		{
			Name: "p_high", Scale: fit.Logit, Value: 0.72,
			Typical: fit.Range{Low: 0.55, High: 0.9}, Bounds: fit.Range{Low: 0.505, High: 0.99999},
			About: fit.Description{
				Label: "accuracy when attending", Unit: "probability",
				Meaning: "The chance that one step’s observation is right with attention.",
			},
		},
		{
			Name: "temperature", Scale: fit.Log, Value: 0.6,
			Typical: fit.Range{Low: 0.1, High: 5}, Bounds: fit.Range{Low: 0.03, High: 1000},
			About: fit.Description{
				Label: "choice noise", Unit: "units of pay",
				Meaning: "How often a worse action is taken. Near 0 the subject always takes the best.",
			},
		},
		{
			Name: "mean_onset", Scale: fit.Log, Value: 5, Fixed: true,
			Typical: fit.Range{Low: 2, High: 20}, Bounds: fit.Range{Low: 0.2, High: 600},
			About: fit.Description{Label: "expected wait", Unit: "s", Meaning: "The mean wait for a signal that the subject believes in."},
		},
		WeakestStrength(),
	}
}

func (r heed) Decider(task *vigilance.Model) Decider { return exactDecider(r, task) }

// task gives the lowest and the highest level of attention their parameters. The levels between keep their places: their
// share of the way from one d′ to the other, and their costs as shares of the highest's.
func (heed) task(t vigilance.Task, v fit.Row) vigilance.Task {
	pHigh := v.Get("p_high")
	pLow, several := v.Lookup("p_low")
	if !several {
		pLow = pHigh
	}
	stated, top := t.Levels, len(t.Levels)-1
	low, high := vigilance.Level{Accuracy: min(pLow, pHigh)}, vigilance.Level{Accuracy: pHigh}
	t.Levels = make([]vigilance.Level, len(stated))
	for i, level := range stated {
		place, share := float64(i)/float64(max(top, 1)), 0.0
		if span := stated[top].DPrime() - stated[0].DPrime(); span > 0 && stated[top].Accuracy < 1 {
			place = (level.DPrime() - stated[0].DPrime()) / span
		}
		if stated[top].Cost > 0 {
			share = level.Cost / stated[top].Cost
		}
		accuracy := vigilance.Accuracy(low.DPrime() + place*(high.DPrime()-low.DPrime()))
		t.Levels[i] = vigilance.Level{Accuracy: min(max(accuracy, low.Accuracy), pHigh), Cost: share * v.Get("attention_cost")}
	}
	t.Levels[0].Accuracy, t.Levels[top] = low.Accuracy, vigilance.Level{Accuracy: pHigh, Cost: v.Get("attention_cost")}
	t.SwitchCost, _ = v.Lookup("switch_cost")
	return withPayments(t, v)
}

// withPayments sets what the agents with and without a cost of attention have in common.
func withPayments(t vigilance.Task, v fit.Row) vigilance.Task {
	t.Reward, t.FalseAlarmCost = v.Get("reward"), v.Get("false_alarm_cost")
	if mean, believed := v.Lookup("mean_onset"); believed {
		t.Schedule.Mean = min(max(time.Duration(mean*float64(time.Second)), t.Step), vigilance.MaxOnsetSteps*t.Step)
	}
	return t
}

// agentParameter returns one of the agent's parameters, for a rival that has it too.
func agentParameter(name string) fit.Parameter {
	m := fit.Model{Parameters: Heed.Parameters()}
	return m.Parameters[m.Index(name)]
}

// ratios are what the data say best about the agent's economy, since scaling all payments and the temperature together
// changes nothing. A ratio to a cost that is held at 0 is left out.
func ratios(m fit.Model) (list []fit.Ratio) {
	for _, r := range []fit.Ratio{
		{Name: "reward_to_false_alarm_cost", Numerator: "reward", Denominator: "false_alarm_cost", About: fit.Description{
			Label: "reward ÷ cost of a false alarm", Meaning: "How eager the subject is. The higher it is, the less evidence a response needs.",
		}},
		{Name: "attention_cost_to_reward", Numerator: "attention_cost", Denominator: "reward", About: fit.Description{
			Label: "cost of attention ÷ reward", Meaning: "How dear attention is. The higher it is, the less the subject attends.",
		}},
	} {
		if p := m.Parameters[m.Index(r.Denominator)]; !p.Fixed || p.Value > 0 {
			list = append(list, r)
		}
	}
	return list
}

// hitsPerFalseAlarm is the most that a fitted false alarm costs, in typical hits. An agent that fears one still more responds only
// at the few beliefs nearest to certainty, and its likelihood has a spike wherever one of those happens to suit the trials.
const hitsPerFalseAlarm = 30

func limits(task *vigilance.Model) []fit.Limit {
	return []fit.Limit{{Name: "false_alarm_cost", Per: "reward", Most: hitsPerFalseAlarm * typicalPay(task, 1)}}
}
