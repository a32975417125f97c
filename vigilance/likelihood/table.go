package likelihood

import "slices"

// A Course is the timing of a decision over consecutive steps.
type Course struct {
	Now   []float64 // chance that the decision falls on this step
	Later []float64 // chance that it has not been made by the end of this step
}

// A Signal is the course of a decision over the steps that follow one onset, until the response window closes.
type Signal struct {
	Course
	Onset    int // steps of noise before it
	Strength int // index in [Table.Strengths]
}

// A Table says when an engaged subject decides to respond, for every trial of one condition. It comes with the courses
// that the trials need, and a [Decider] sets every entry of each.
type Table struct {
	Noise   Course   // by step of the trial, while no signal has come
	Signals []Signal // in order of onset

	Strengths   []float64 // each signal's d′, as a share of the strongest's
	SignalSteps int       // how long a signal lasts; noise fills the rest of its course

	state int // of a rule that has hidden states of its own, from 0
}

// A shape is the part of a table that some trials need.
type shape struct {
	noiseSteps, ages, signalSteps int
	signals                       []Signal // without their courses
	noGos                         []noGo
}

// size returns the number of steps in all the courses.
func (s shape) size() int { return s.noiseSteps + len(s.signals)*s.ages }

func (s shape) newTable() *Table {
	memory := make([]float64, 2*s.size())
	take := func(steps int) Course {
		c := Course{memory[:steps:steps], memory[steps : 2*steps : 2*steps]}
		memory = memory[2*steps:]
		return c
	}
	t := &Table{Noise: take(s.noiseSteps), Signals: slices.Clone(s.signals), SignalSteps: s.signalSteps}
	for i := range t.Signals {
		t.Signals[i].Course = take(s.ages)
	}
	return t
}

// fill sets a course from the chance of not having decided before it, and the hazard at each of its steps, counted from 0.
func (c Course) fill(waiting float64, hazard func(i int) float64) {
	for i := range c.Now {
		h := hazard(i)
		c.Now[i], c.Later[i] = waiting*h, waiting*(1-h)
		waiting = c.Later[i]
	}
}

// FillFromHazards fills the table for a subject whose chance of deciding depends on nothing but the step, counted from 1
// at the start of the trial, and the strength of the signal, which is 0 while there is none.
func (t *Table) FillFromHazards(hazard func(step int, strength float64) float64) {
	t.Noise.fill(1, func(i int) float64 { return hazard(i+1, 0) })
	for _, s := range t.Signals {
		s.fill(t.Noise.Later[s.Onset-1], func(i int) float64 {
			if i >= t.SignalSteps {
				return hazard(s.Onset+i+1, 0)
			}
			return hazard(s.Onset+i+1, t.Strengths[s.Strength])
		})
	}
}
