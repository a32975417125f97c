package likelihood

import (
	"math"
	"slices"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/vigilance"
)

// The subject is what every model adds to the decisions of its rule. It may take a no-go stimulus for the signal, its decisions
// take time to become responses, guesses come on top of them, and it is in hidden states that last for runs of trials.
const (
	motorDelay       = "motor_delay"
	delaySpread      = "delay_spread"
	guessRate        = "guess_rate"
	engagement       = "engagement"
	persistence      = "persistence"
	guessAfterHit    = "guess_after_hit"
	noGoStrength     = "no_go_strength"
	delayDrift       = "delay_drift"
	driftSkew        = "drift_skew"
	driftPersistence = "drift_persistence"
)

func subjectParameters() []fit.Parameter {
	return []fit.Parameter{
		parameter(motorDelay, fit.Linear, 0, 0, 0.15, 0.5, 1.5).
			Described("motor delay", "s", "The mean time from a decision to the response."),
		parameter(delaySpread, fit.Linear, 0.02, 0.05, vigilance.UsualDelaySpread, 0.4, 0.5).
			Described("spread of the delay", "share of its mean", "The standard deviation of that time from one response to the next."),
		orZero(parameter(guessRate, fit.Log, 1e-5, 0.003, 0.02, 0.3, 10)).
			Described("guess rate", "per s", "Responses that come at random, whatever the subject has observed."),
		parameter(engagement, fit.Linear, 0.01, 0.3, 0.85, 1, 1).
			Described("engagement", "share of trials", "How often the subject is doing the task. In the other trials it never responds."),
		parameter(persistence, fit.Linear, 0, 0, 0.7, 0.95, 0.999).
			Described("persistence of engagement", "correlation", "How alike neighbouring trials are in engagement. Near 1, breaks come in long runs."),
		orZero(parameter(guessAfterHit, fit.Log, 1e-4, 0.01, 0.05, 1, 10)).
			Described("further guesses after a hit", "per s", "What is added to the guess rate in a trial that follows a hit."),
		parameter(noGoStrength, fit.Linear, 0, 0, 0.15, 0.8, 1).
			Described("strength of a no-go stimulus", "share of the signal", "How often a no-go stimulus acts as the strongest signal does. At 0 it is noise."),
		orZero(parameter(delayDrift, fit.Log, 0.005, 0.04, 0.15, 0.4, 0.5)).
			Described("drift of the delay", "log time", "The standard deviation of the motor delay's logarithm between quick and slow runs of trials."),
		parameter(driftSkew, fit.Linear, -2, -0.8, 0, 0.8, 2).
			Described("skew of the drift", "skewness", "Above 0, a few runs of trials are much slower than the rest; below 0, much quicker."),
		parameter(driftPersistence, fit.Logit, 0.8, 0.85, 0.97, 0.998, 0.999).
			Described("persistence of the drift", "correlation", "How alike neighbouring trials are in their mean delay."),
	}
}

func ofSubject(name string) bool {
	return slices.ContainsFunc(subjectParameters(), func(p fit.Parameter) bool { return p.Name == name })
}

// orZeroIn returns the value of a parameter, or 0 if the model lacks it.
func orZeroIn(v fit.Row, name string) float64 {
	value, _ := v.Lookup(name)
	return value
}

// A subject is a model in one condition, at some values.
type subject struct {
	markovChain
	states  []decisions // one for each state in which it responds
	paces   []pace
	delays  []delay     // by pace
	guesses [2]guessing // in other trials, and in those after a hit
	// arrivals and chances are by cell and then by hidden state, the former without the silent ones.
	arrivals []arrival
	chances  []cellChance
}

// chancesOf returns those of a cell in each hidden state.
func (s *subject) chancesOf(cell int32) []cellChance {
	return s.chances[int(cell)*s.hidden():][:s.hidden()]
}

// setDelays sets the delay at each pace. Their mean over trials is the motor delay.
func (s *subject) setDelays(v fit.Row, step float64, ticks int) {
	drift, mean := orZeroIn(v, delayDrift), 0.0
	for _, p := range s.paces {
		mean += p.share * math.Exp(drift*p.deviations)
	}
	for j, p := range s.paces {
		s.delays[j].set(v.Get(motorDelay)/step*math.Exp(drift*p.deviations)/mean, v.Get(delaySpread), ticks)
	}
}

// setGuesses sets them for trials of up to so many steps.
func (s *subject) setGuesses(v fit.Row, step float64, ticks, steps int) {
	s.guesses[0].set(v.Get(guessRate)*step, ticks, steps)
	s.guesses[1].set((v.Get(guessRate)+orZeroIn(v, guessAfterHit))*step, ticks, steps)
}

// An arrival is when the response that the subject decides on would come in a cell, were there no guesses.
type arrival struct {
	now, later float64 // the chances of its falling on the cell's last tick, and after it
	recorded   float64 // the chance of its falling after the trial's record begins
}

// A cellChance is what a hidden state gives a cell.
type cellChance struct {
	chance   float64 // of the trial
	recorded float64 // of its lasting until its record begins
}

// setArrivals sets those of some cells in one state, at every pace.
func (s *subject) setArrivals(cells []cell, state int) {
	d, steps := &s.states[state], 0
	for _, delay := range s.delays {
		steps = max(steps, delay.steps)
	}
	recent := slices.Grow(d.recent[:0], steps)[:steps]
	d.recent = recent
	add := func(arrivals []arrival, c *cell, weight float64) {
		undecided := d.lastSteps(c, recent)
		for pace := range arrivals {
			now, later := s.delays[pace].arrive(recent, c.early)
			arrivals[pace].now += weight * now
			arrivals[pace].later += weight * (undecided + later)
		}
	}
	for i := range cells {
		c, arrivals := &cells[i], s.arrivals[(i*len(s.states)+state)*len(s.delays):][:len(s.delays)]
		clear(arrivals)
		if c.from > 0 {
			add(arrivals, &cell{end: c.from}, 1)
			for pace, a := range arrivals {
				arrivals[pace] = arrival{recorded: a.later}
			}
		}
		if c.causes == nil {
			add(arrivals, c, 1)
			continue
		}
		for j := range *c.causes {
			add(arrivals, &(*c.causes)[j].cell, (*c.causes)[j].weight)
		}
	}
}

// leastChance is added to every trial's probability, so that none is impossible under any values.
const leastChance = 1e-20

// setChances races the arrivals against guesses. Those of the silent states never change.
func (s *subject) setChances(cells []cell) {
	responding := len(s.states) * len(s.delays)
	for i := range cells {
		c, chances := &cells[i], s.chancesOf(int32(i))
		g := s.guessing(c.afterHit)
		ifNow, ifLater := g.race(c)
		for k, a := range s.arrivals[i*responding:][:responding] {
			chances[k] = cellChance{ifNow*a.now + ifLater*a.later + leastChance, 1}
			if c.from > 0 {
				chances[k].recorded = g.noneInSteps[c.from] * a.recorded
			}
		}
	}
}

func (s *subject) guessing(afterHit bool) *guessing {
	if afterHit {
		return &s.guesses[1]
	}
	return &s.guesses[0]
}
