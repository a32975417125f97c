package likelihood

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/planner"
)

// An Explanation is what a fitted model makes of one trial.
type Explanation struct {
	// LogLikelihood is that of the trial given the ones before it, so that the sum over trials is the model's.
	LogLikelihood float64
	// Engaged is the chance that the subject was engaged, given all the trials of the session.
	Engaged float64
	// States has that chance and then the chance of silence or, under a [GLMHMM], of each further state.
	States []float64
	// PredictedEngaged is Engaged given the earlier trials alone.
	PredictedEngaged float64

	attention  []float64 // if engaged; shared among trials
	usualLooks float64   // in an engaged trial of the condition, whatever its onset and outcome
}

// Steps returns the number of steps for which Attention is known: the whole trial under heed's model, none under a rival.
func (e Explanation) Steps() int { return len(e.attention) }

// Attention returns the chance that the subject attended in a step, numbered from 1, given how and when the trial ended.
func (e Explanation) Attention(step int) float64 { return e.Engaged * e.attention[step-1] }

// Looks returns the expected number of steps with attention.
func (e Explanation) Looks() float64 { return e.Engaged * floats.Sum(e.attention) }

// PredictedLooks returns the number of steps with attention that the earlier trials lead one to expect. Unlike
// [Explanation.Looks], it owes nothing to this trial's onset, outcome or length.
func (e Explanation) PredictedLooks() float64 { return e.PredictedEngaged * e.usualLooks }

// Explain returns an explanation of each of the model's trials under the given values.
func (m *Model) Explain(values fit.Values) []Explanation {
	conditions := m.subjects(values)
	explanations := m.smooth(conditions)
	if m.rule != Heed {
		return explanations
	}
	attention, usual := make([][][]float64, len(m.cells)), make([]float64, len(m.cells))
	for c, row := range m.resolved(values, nil) {
		attention[c], usual[c] = m.attention(m.cells[c], m.Row(row))
	}
	for i, r := range m.records {
		explanations[i].attention, explanations[i].usualLooks = attention[r.condition][r.cell], usual[r.condition]
	}
	return explanations
}

// attention returns, for each cell, the chance that an engaged subject attended at each step, and the looks in its average trial.
// Each cell takes a pass of its own, and attention is read to two digits. So it is found from the step of the response, at the
// usual pace, with no-go stimuli as noise.
func (m *Model) attention(cells []cell, v fit.Row) (_ [][]float64, usual float64) {
	attention, s := make([][]float64, len(cells)), *m.solver
	s.tolerance = 5e-4
	agent, task, err := s.plan(context.Background(), v)
	if err != nil {
		return attention, 0
	}
	decoder := agent.AttentionDecoder(s.steps, s.tolerance)
	inSteps := subject{delay: new(delay)}
	inSteps.delay.set(v, []pace{{0, 1}}, m.step, 1)
	inSteps.guesses.set(v, m.step, 1, s.steps)
	decoded := map[cell][]float64{}
	for i, c := range cells {
		c = cell{onset: c.onset, strength: c.strength, end: c.end, responded: c.responded, history: c.history}
		if decoded[c] == nil {
			decoded[c] = m.decode(decoder, task, &inSteps, c)
		}
		attention[i] = decoded[c]
	}
	return attention, m.usualLooks(decoder, task, inSteps.guesses.none.loss)
}

// decode returns the chance of attention at each step of a cell, for a subject whose clock ticks once in a step.
func (m *Model) decode(decoder *planner.AttentionDecoder, task *vigilance.Model, s *subject, c cell) []float64 {
	r := s.guesses.race(&c)
	seen := func(decision int) float64 {
		if decision > c.end {
			return r.ifLater
		}
		a := s.delay.atEndOf(c.end-decision, 0)
		return r.ifNow*a.now + r.ifLater*a.later
	}
	attention, total := make([]float64, c.end), leastChance
	for k, prior := range task.StrengthProbabilities() {
		if told := c.onset == 0 || len(m.strengths) > 1; told && k != c.strength {
			continue
		}
		looks, chance := decoder.Decode(c.end, classes(task, c.onset, k), seen)
		floats.AddScaled(attention, max(prior, 1e-9), looks)
		total += max(prior, 1e-9) * chance
	}
	floats.Scale(1/total, attention)
	return attention
}

// classes returns the class of each step of a trial, whose signal has the strength with index k. An onset of 0 means none.
func classes(task *vigilance.Model, onset, k int) func(step int) vigilance.Class {
	return func(step int) vigilance.Class {
		if onset == 0 {
			return vigilance.Quiet
		}
		return task.Class(k, step-onset)
	}
}

// usualLooks averages an engaged subject's looks over the schedule of onsets. Noise ends with the longest in the data.
func (m *Model) usualLooks(decoder *planner.AttentionDecoder, task *vigilance.Model, guess float64) (mean float64) {
	add := func(chance float64, onset, k, end int) {
		if chance <= 0 {
			return
		}
		looks, _ := decoder.Decode(end, classes(task, onset, k), func(int) float64 { return 1 })
		for _, look := range looks {
			mean += chance * look
			chance *= 1 - guess
		}
	}
	reached, longest := 1.0, m.longestNoise()
	for step := 1; step <= longest; step++ {
		next := task.Transition(step)
		if step == longest {
			next.Stay = 0
		}
		for k, prior := range task.StrengthProbabilities() {
			add(reached*next.Onset*prior, step, k, step+task.Ages())
		}
		if ends := 1 - next.Stay - next.Onset; ends > 1e-12 {
			add(reached*ends, 0, 0, step)
		}
		reached *= next.Stay
	}
	return mean
}
