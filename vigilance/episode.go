package vigilance

import "math/rand/v2"

// An Outcome is how a trial ended.
type Outcome string

// The outcomes, spelt as in a trial table.
const (
	Hit              Outcome = "hit"               // a response in the window, which is the signal unless the task has another
	Miss             Outcome = "miss"              // the window closed with no response
	FalseAlarm       Outcome = "false_alarm"       // a response during noise, or before the window opened
	CorrectRejection Outcome = "correct_rejection" // a catch trial ended with no response

	// Only a laboratory's trials end in these ways.
	Incorrect Outcome = "incorrect" // a response in the window, but the wrong one, such as a poke at another hole
	Cut       Outcome = "cut"       // the record stops in noise, so it is not known how the trial ended
)

// An Episode is a trial in progress: the world's hidden state beside what the agent knows. One Episode plays any number of
// trials without allocating.
type Episode struct {
	State               // what the agent knows; once the trial is over, what it knew at its last step
	Onset       int     // steps of noise before the signal; 0 in a catch trial
	Observation int     // the latest one
	Return      float64 // sum of the payments so far, discounted to step 1
	Outcome     Outcome // empty until the trial is over

	model    *Model
	strength int     // its index in the model's
	weight   float64 // of a payment at this step
}

// NewEpisode returns an episode that is ready for [Episode.Reset].
func (m *Model) NewEpisode() *Episode { return &Episode{State: m.Start(), model: m} }

// Reset starts a new trial.
func (e *Episode) Reset(rng *rand.Rand) {
	clear(e.Belief)
	e.Belief[0] = 1
	*e = Episode{State: State{Belief: e.Belief, Step: 1}, Onset: e.model.clock.draw(rng), model: e.model, weight: 1}
	if p := e.model.strengthProbabilities; len(p) > 1 {
		e.strength = pick(p, rng.Float64())
	}
}

// Strength returns the hidden strength of the trial's signal, or 0 in a catch trial.
func (e *Episode) Strength() float64 {
	if e.Onset == 0 {
		return 0
	}
	return e.model.strengths[e.strength]
}

// Age returns the hidden age of the signal in steps, or 0 in noise.
func (e *Episode) Age() int { return ageAt(e.Step, e.Onset) }

func ageAt(step, onset int) int {
	if onset == 0 {
		return 0
	}
	return max(0, step-onset)
}

// Act takes one action. It returns the payment, undiscounted, and whether the trial is over.
func (e *Episode) Act(a Action, rng *rand.Rand) (payment float64, over bool) {
	m, age := e.model, e.Age()
	if a == Respond {
		payment, e.Outcome = m.Pay(age, e.Step), Hit
		if age <= m.earlyAges {
			e.Outcome = FalseAlarm
		}
	} else {
		payment = -m.Cost(e.Level, a)
		switch {
		case age == m.ages:
			e.Outcome = Miss
		case e.Onset == 0 && e.Step == m.clock.catchSteps:
			e.Outcome = CorrectRejection
		default:
			e.Observation = observe(m.likelihoods[a], m.Class(e.strength, ageAt(e.Step+1, e.Onset)), rng.Float64())
			m.Update(&e.State, a, e.Observation)
		}
	}
	e.Return += e.weight * payment
	e.weight *= m.task.Discount
	return payment, e.Outcome != ""
}

// observe returns the observation that a uniform number u picks.
func observe(likelihoods []Likelihood, class Class, u float64) int {
	for i, l := range likelihoods[:len(likelihoods)-1] {
		u -= l[class]
		if u < 0 {
			return i
		}
	}
	return len(likelihoods) - 1
}

// Seconds returns the session time that the trial has used: its finished steps and, once it is over, the interval and any
// time-out.
func (e *Episode) Seconds() float64 {
	m := e.model
	switch e.Outcome {
	case "":
		return m.Seconds(e.Step - 1)
	case FalseAlarm:
		return m.Seconds(e.Step) + m.task.Interval.Seconds() + m.task.TimeOut.Seconds()
	}
	return m.Seconds(e.Step) + m.task.Interval.Seconds()
}
