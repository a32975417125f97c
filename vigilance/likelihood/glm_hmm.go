package likelihood

import (
	"cmp"
	"fmt"
	"math"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/vigilance"
)

// A GLMHMM is the [Rule] of a logistic regression for a response in each step, whose weights depend on a hidden state that
// lasts for runs of trials. With u = log(time in the trial / 1 s) and a = log(time since the onset / 0.5 s), the log odds are
//
//	log(step / 1 s) + bias + time·u + time_squared·u²
//
// in noise, and from the onset on they gain
//
//	signal + age·a + age_squared·a² + strength·(the signal's strength − 1).
//
// Those are the first state's weights. Each further state adds shifts to those of the one before, and has a lower bias.
// These states take the place of engaged and silent, and engagement is the first one's share of the trials.
type GLMHMM struct {
	States int // from 1 to [MaxStates]; 0 means 2
}

// MaxStates is the most hidden states that a [GLMHMM] may have.
const MaxStates = 6

// Name implements [Rule].
func (GLMHMM) Name() string { return "glm_hmm" }

// About says what the model is.
func (r GLMHMM) About() string {
	return fmt.Sprintf("A logistic regression of the response in each step on time and the signal, with separate weights in each hidden state (it has %d).", r.states())
}

// Account says how a report presents the model.
func (r GLMHMM) Account() Account {
	a := Account{
		Method: "A logistic regression of the decision in each step, quadratic in the logarithms of the time in the trial and of the time since " +
			"the onset, with weights for each hidden state and weak normal priors on their differences",
		Drawn: []string{"bias", "signal", engagement}, Sensitivity: []string{"signal"}, OfStrength: []string{strengthWeight},
	}
	for state := 2; state <= r.states(); state++ {
		a.OfStrength = append(a.OfStrength, shiftName(strengthWeight, state))
	}
	return a
}

func (r GLMHMM) states() int { return cmp.Or(r.States, 2) }

// Validate returns an error if the number of states is out of range.
func (r GLMHMM) Validate() error {
	if r.States < 0 || r.States > MaxStates {
		return input.Errorf("%v is %d; expected 1 to %d", input.Field("GLMHMM.States"), r.States, MaxStates)
	}
	return nil
}

const strengthWeight = "strength"

// A glmWeight is a weight in the first state, and its shift from each state to the next.
type glmWeight struct {
	first, shift fit.Parameter
	deviation    float64 // of the prior on a shift, which a state with few responses needs
}

func glmWeights() []glmWeight {
	slight := func(first fit.Parameter) glmWeight {
		return glmWeight{first: first, shift: fit.Parameter{Typical: fit.Range{Low: -1, High: 1}, Bounds: fit.Range{Low: -8, High: 8}}, deviation: 1}
	}
	return []glmWeight{
		{
			first: fit.Parameter{
				Name: "bias", Scale: fit.Linear, Value: -3, ByCondition: true,
				Typical: fit.Range{Low: -6, High: 0}, Bounds: fit.Range{Low: -20, High: 5},
				About: fit.Description{Label: "bias", Unit: "log odds", Meaning: "The log odds of a response after 1 s of noise, per second."},
			},
			shift: fit.Parameter{Value: -3, Typical: fit.Range{Low: -6, High: 0}, Bounds: fit.Range{Low: -20, High: 0}}, deviation: 4,
		},
		slight(fit.Parameter{
			Name: "time", Scale: fit.Linear, Value: 0.3,
			Typical: fit.Range{Low: -1, High: 2}, Bounds: fit.Range{Low: -10, High: 15},
			About: fit.Description{Label: "weight of time", Unit: "log odds", Meaning: "The slope in the logarithm of time in the trial."},
		}),
		slight(fit.Parameter{
			Name: "time_squared", Scale: fit.Linear, Value: 0,
			Typical: fit.Range{Low: -1, High: 0.5}, Bounds: fit.Range{Low: -8, High: 4},
			About: fit.Description{Label: "curvature in time", Unit: "log odds", Meaning: "The weight of that logarithm's square."},
		}),
		{
			first: fit.Parameter{
				Name: "signal", Scale: fit.Linear, Value: 2.5,
				Typical: fit.Range{Low: 0, High: 6}, Bounds: fit.Range{Low: -10, High: 25},
				About: fit.Description{Label: "weight of the signal", Unit: "log odds", Meaning: "What the strongest signal adds, 0.5 s after its onset."},
			},
			shift: fit.Parameter{Typical: fit.Range{Low: -4, High: 2}, Bounds: fit.Range{Low: -20, High: 20}}, deviation: 4,
		},
		slight(fit.Parameter{
			Name: "age", Scale: fit.Linear, Value: 0.5,
			Typical: fit.Range{Low: -2, High: 3}, Bounds: fit.Range{Low: -15, High: 15},
			About: fit.Description{Label: "weight of the signal's age", Unit: "log odds", Meaning: "The slope in the logarithm of time since the onset."},
		}),
		slight(fit.Parameter{
			Name: "age_squared", Scale: fit.Linear, Value: -0.5,
			Typical: fit.Range{Low: -3, High: 0.5}, Bounds: fit.Range{Low: -15, High: 4},
			About: fit.Description{Label: "curvature in the signal's age", Unit: "log odds", Meaning: "The weight of that logarithm's square."},
		}),
		slight(fit.Parameter{
			Name: strengthWeight, Scale: fit.Linear, Value: 1,
			Typical: fit.Range{Low: 0, High: 4}, Bounds: fit.Range{Low: -10, High: 20},
			About: fit.Description{Label: "weight of strength", Unit: "log odds", Meaning: "What is gained from a strength of 0 to the strongest signal."},
		}),
	}
}

// shiftName and shareName number the states from 1.
func shiftName(weight string, state int) string { return fmt.Sprintf("%s_shift_%d", weight, state) }
func shareName(state int) string                { return fmt.Sprintf("share_%d", state) }

// Parameters implements [Rule].
func (r GLMHMM) Parameters() (list []fit.Parameter) {
	for _, w := range glmWeights() {
		list = append(list, w.first)
	}
	for state := 2; state <= r.states(); state++ {
		for _, w := range glmWeights() {
			w.shift.Name = shiftName(w.first.Name, state)
			list = append(list, w.shift.Described(fmt.Sprintf("%s: shift in state %d", w.first.About.Label, state), "log odds",
				fmt.Sprintf("What state %d adds to the weight of state %d.", state, state-1)))
		}
		if state < r.states() {
			list = append(list, fit.Parameter{
				Name: shareName(state), Scale: fit.Logit, Value: 0.5,
				Typical: fit.Range{Low: 0.1, High: 0.9}, Bounds: fit.Range{Low: 0.001, High: 0.999},
				About: fit.Description{
					Label: fmt.Sprintf("share of state %d", state), Unit: "share of trials",
					Meaning: "Its share of the trials that the states before it leave.",
				},
			})
		}
	}
	return list
}

func (r GLMHMM) shares() (names []string) {
	for state, name := 1, engagement; state < r.states(); state, name = state+1, shareName(state+1) {
		names = append(names, name)
	}
	return names
}

func (r GLMHMM) priors() (priors []fit.Prior) {
	for _, w := range glmWeights() {
		for state := 2; state <= r.states(); state++ {
			priors = append(priors, fit.Prior{Names: []string{shiftName(w.first.Name, state)}, Deviation: w.deviation})
		}
	}
	return priors
}

// subject makes one state a plain logistic regression, unless a design frees its delay or its guesses.
func (r GLMHMM) subject(usual []fit.Parameter) (list []fit.Parameter) {
	for _, p := range usual {
		switch plain := r.states() == 1; {
		case plain && (p.Name == engagement || p.Name == persistence):
			continue
		case plain && (p.Name == motorDelay || p.Name == guessRate):
			p.Value, p.Fixed = 0, true
		case plain && p.Name == delaySpread:
			p.Fixed = true
		case p.Name == engagement:
			p.About.Meaning = "The share of the first state, in which the subject is readiest to respond."
		}
		list = append(list, p)
	}
	return list
}

// Decider implements [Rule].
func (r GLMHMM) Decider(task *vigilance.Model) Decider {
	parts := map[string][]string{} // of each weight: the first state's, and then the shifts
	for _, w := range glmWeights() {
		name := w.first.Name
		parts[name] = []string{name}
		for state := 2; state <= r.states(); state++ {
			parts[name] = append(parts[name], shiftName(name, state))
		}
	}
	const referenceAge = 0.5 // seconds
	step := task.Seconds(1)
	// A step's odds are the product of a factor for its time and one for the signal, which saves nearly all the exponentials.
	odds := func(steps int, unit, constant, linear, square float64) []float64 {
		factors := make([]float64, steps)
		for i := range factors {
			x := math.Log(float64(i+1) * step / unit)
			factors[i] = math.Exp(min(max(constant+x*(linear+x*square), -maxExponent), maxExponent))
		}
		return factors
	}
	return func(v fit.Row, t *Table) {
		weight := func(name string) (sum float64) {
			for _, part := range parts[name][:t.state+1] {
				sum += orZeroIn(v, part)
			}
			return sum
		}
		byTime := odds(len(t.Noise.Now)+task.Ages(), 1, math.Log(step)+weight("bias"), weight("time"), weight("time_squared"))
		t.Noise.fill(1, func(i int) float64 { return byTime[i] / (1 + byTime[i]) })
		byAge := make([][]float64, len(t.Strengths))
		for k, strength := range t.Strengths {
			byAge[k] = odds(task.Ages(), referenceAge, weight("signal")+weight(strengthWeight)*(strength-1), weight("age"), weight("age_squared"))
		}
		for _, s := range t.Signals {
			byTime, byAge := byTime[s.Onset:], byAge[s.Strength]
			s.fill(t.Noise.Later[s.Onset-1], func(i int) float64 {
				odds := byTime[i] * byAge[i]
				return odds / (1 + odds)
			})
		}
	}
}
