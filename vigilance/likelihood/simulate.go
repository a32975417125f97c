package likelihood

import (
	"cmp"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/lab"
)

// A Simulator makes new data for a model's own schedule: the same sessions, conditions, onsets, no-go stimuli and catch trials.
// Goroutines may share one.
type Simulator struct {
	model      *Model
	conditions []*subject
	byNoise    [][]cell // each condition's trials, in order of the steps of noise that they reached
	// afterReal makes each trial follow the real ones before it, and not the simulated ones.
	afterReal bool
}

// Simulator returns one in which the model itself, at the given values, is the subject. It draws from the likelihood's own
// tables, so it serves every rule.
func (m *Model) Simulator(values fit.Values) *Simulator {
	s := &Simulator{model: m, conditions: m.subjects(values), byNoise: make([][]cell, len(m.Conditions))}
	for _, r := range m.records {
		s.byNoise[r.condition] = append(s.byNoise[r.condition], m.cells[r.condition][r.cell])
	}
	for c := range s.byNoise {
		slices.SortStableFunc(s.byNoise[c], func(a, b cell) int { return cmp.Compare(a.rank(), b.rank()) })
	}
	return s
}

// hidesPlan reports whether a response ended the trial before it showed what was to come.
func (c cell) hidesPlan() bool { return c.outcome() == vigilance.FalseAlarm && c.sham == 0 }

// rank orders cells by their steps of noise, with a false alarm before a trial that went on from the same step.
func (c cell) rank() int {
	if c.hidesPlan() {
		return 2*c.end - 1
	}
	return 2 * cmp.Or(c.sham, c.noiseSteps())
}

// plan returns how a trial would have gone with no response. A false alarm hides that, so it borrows the plan of a trial
// whose noise lasted at least as long, which amounts to drawing from the Kaplan-Meier estimate of the schedule.
func (s *Simulator) plan(condition int32, c cell, rng *rand.Rand) cell {
	from := c.from
	for trials := s.byNoise[condition]; c.hidesPlan(); {
		trials = trials[sort.Search(len(trials), func(i int) bool { return trials[i].rank() > c.rank() }):]
		if len(trials) == 0 {
			break
		}
		c = trials[rng.IntN(len(trials))]
	}
	if onset := cmp.Or(c.onset, c.sham); onset > 0 {
		c.end = onset + s.model.task.Ages()
	}
	c.from, c.responded, c.early, c.history = from, false, 0, afterSilence
	return c
}

// cells yields one simulated data set, trial by trial.
func (s *Simulator) cells(rng *rand.Rand) iter.Seq2[int, cell] {
	return func(yield func(int, cell) bool) {
		belief := newBelief(s.conditions[0].hidden())
		var last cell
		for i, r := range s.model.records {
			subject, plan := s.conditions[r.condition], s.plan(r.condition, s.model.cells[r.condition][r.cell], rng)
			if !r.first {
				plan.history = historyAfter(last.outcome())
			}
			subject.advance(belief, r.first)
			hidden := draw(belief, rng)
			c := s.play(subject, plan, hidden, rng)
			if s.afterReal {
				floats.Scale(1/observe(belief, subject.chancesOf(r.cell)), belief)
				last = s.model.cells[r.condition][r.cell]
			} else {
				clear(belief)
				belief[hidden], last = 1, c
			}
			if !yield(i, c) {
				return
			}
		}
	}
}

// play returns what becomes of a plan in a hidden state, given that the trial lasts until its record begins.
func (s *Simulator) play(subject *subject, plan cell, hidden int, rng *rand.Rand) cell {
	state, pace, clock := hidden/len(subject.paces), hidden%len(subject.paces), s.model.clock
	if state == len(subject.states) { // silent
		return plan
	}
	decided := decidedTick(&subject.states[state], subject.delay, pace, &plan, clock.ticks, rng)
	step, early := clock.place(int(min(float64(decided), 1+subject.guesses.draw(&plan, rng))))
	if step > plan.end {
		return plan
	}
	if onset := cmp.Or(plan.onset, plan.sham); onset == 0 || step <= onset+s.model.task.EarlyAges() {
		return cell{from: plan.from, end: step, early: early, responded: true}
	}
	plan.end, plan.early, plan.responded = step, early, true
	return plan
}

// decidedTick draws the tick, from 1, of the response that the subject decides on, given that it comes after the record begins.
func decidedTick(d *decisions, delay *delay, pace int, plan *cell, ticks int, rng *rand.Rand) int {
	undecided := func(step int) float64 {
		_, later := d.at(plan, step)
		return later
	}
	// The decision may have come before the record, with its response still on the way.
	var underWay []float64
	for lag := range min(plan.from, delay.steps) {
		now, _ := d.at(plan, plan.from-lag)
		underWay = append(underWay, now*delay.atEndOf(lag, pace).later)
	}
	if lag := draw(append(underWay, undecided(plan.from)), rng); lag < len(underWay) {
		return plan.from*ticks + 1 + draw(delay.lags[pace][(lag+1)*ticks:], rng)
	}
	u := rng.Float64() * undecided(plan.from)
	decision := plan.from + sort.Search(plan.end-plan.from, func(i int) bool { return undecided(plan.from+1+i) <= u })
	return decision*ticks + 1 + draw(delay.lags[pace], rng)
}

// Trials returns one simulated data set. Onsets fall at the ends of steps, and responses are timed as finely as the model's own.
func (s *Simulator) Trials(rng *rand.Rand) []lab.Trial {
	m := s.model
	trials := make([]lab.Trial, len(m.trials))
	for i, c := range s.cells(rng) {
		t := m.trials[i]
		t.Outcome, t.Noise, t.Response = c.outcome(), float64(c.noiseSteps())*m.step, math.NaN()
		t.NoGo, t.NoGoOnset, t.Strength = c.sham > 0, float64(c.sham)*m.step, 0
		if c.onset > 0 {
			t.Strength = m.strengths[c.strength]
		}
		if c.responded {
			t.Response = m.response(c, rng.Float64())
		}
		if t.Outcome == vigilance.FalseAlarm {
			t.Noise = t.Response
		}
		trials[i] = t
	}
	return trials
}

// response returns the time of a cell's response. An exact clock puts it some share of a tick before the tick's end.
func (m *Model) response(c cell, share float64) float64 {
	early := float64(c.early)
	if m.clock.exact {
		early += share
	}
	return (float64(c.end) - early/float64(m.clock.ticks)) * m.step
}

// draw returns an index with chances in proportion to some weights.
func draw(weights []float64, rng *rand.Rand) (i int) {
	for u := rng.Float64()*floats.Sum(weights) - weights[0]; u > 0 && i < len(weights)-1; u -= weights[i] {
		i++
	}
	return i
}
