package likelihood

import (
	"cmp"
	"math"
	"slices"

	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/lab"
)

// A cell is a trial in steps. Trials that share a cell have the same likelihood.
type cell struct {
	from     int // steps that the trial had to last, with no response, to be recorded at all
	onset    int // steps of noise before the signal; 0 if the trial ended in noise
	strength int // of that signal, as an index
	sham     int // steps before a no-go stimulus that came in the signal's place; 0 if none did
	end      int // the step of the response, or else the trial's last
	early    int // the ticks of that step that come after the response

	responded bool
	cut       bool    // whether the record stops here, in noise
	history   history // afterSilence unless the model has a parameter for it

	noGo      int      // the latest no-go stimulus, among those of the condition's shape; 0 unless the model has their strength
	signal    int      // where the onset and strength are in the Signals of the condition's table
	strongest int      // likewise for the strongest signal with that onset, if the model has no-go stimuli; otherwise the same
	causes    *[]cause // of a false alarm that may have come before the window opened; nil otherwise
}

// cellOf returns a trial's cell, as far as the trial alone decides it, and the steps before each of its no-go stimuli. A response
// is timed from the latest stimulus before it, which is taken to begin at the end of a step.
func (m *Model) cellOf(t lab.Trial) (c cell, noGos []int) {
	c = cell{end: lab.Steps(t.Noise, m.step), responded: t.Responded(), cut: t.Outcome == vigilance.Cut}
	respond := func(onset int, seconds float64) {
		c.end, c.early = m.clock.place(onset*m.clock.ticks + lab.Steps(seconds, m.step/float64(m.clock.ticks)))
	}
	latest, latestStep := 0.0, 0
	for _, onset := range m.noGoOnsets(t) {
		if step := m.onsetStep(onset); step > latestStep {
			latest, latestStep, noGos = onset, step, append(noGos, step)
		}
	}
	if t.NoGo {
		c.sham = latestStep
	}
	switch nearest := int(math.Round(t.Noise / m.step)); {
	case t.Signalled():
		c.onset, c.strength = m.onsetStep(t.Noise), max(0, slices.Index(m.strengths, t.Strength))
		c.end = c.onset + m.task.Ages()
		if c.responded {
			respond(c.onset, min(t.ReactionTime(), m.task.Seconds(m.task.Ages())))
		}
	case c.responded:
		respond(latestStep, t.Noise-latest)
	case c.sham > 0:
		c.end = c.sham + m.task.Ages()
	case nearest > 0 && m.task.Transition(max(c.end-1, 1)).Stay == 0:
		c.end = nearest
	}
	c.from = min(int(t.From/m.step+1e-6), c.noiseSteps()-1)
	return c, noGos
}

// onsetStep returns the steps before an onset. A task rounds its times to the nearest step and a trial's are rounded up, which
// must not rule the trial out.
func (m *Model) onsetStep(seconds float64) int {
	up, nearest := lab.Steps(seconds, m.step), int(math.Round(seconds/m.step))
	if nearest > 0 && (m.task.Transition(up).Onset == 0 || m.task.Transition(max(up-1, 1)).Stay == 0) && m.task.Transition(nearest).Onset > 0 {
		return nearest
	}
	return up
}

// noGoOnsets returns the times of a trial's no-go stimuli. A response before the window opens hides a signal's onset, so it is
// taken to hide that of a stimulus in the signal's place too.
func (m *Model) noGoOnsets(t lab.Trial) (onsets []float64) {
	if t.NoGo && t.Noise > t.NoGoOnset+m.task.Seconds(m.task.EarlyAges()) {
		return []float64{t.NoGoOnset}
	}
	for _, s := range t.Stimuli() {
		if s.Onset < t.Noise {
			onsets = append(onsets, s.Onset)
		}
	}
	return onsets
}

// decidesLike reports whether the subject's decisions up to the end of two cells have the same chances.
func (c *cell) decidesLike(other *cell) bool {
	return c.end == other.end && c.onset == other.onset && c.strength == other.strength && c.noGo == other.noGo &&
		c.from == other.from && (c.causes == nil) == (other.causes == nil)
}

func (c cell) noiseSteps() int { return cmp.Or(c.onset, c.end) }

func (c cell) outcome() vigilance.Outcome {
	switch {
	case c.onset > 0 && c.responded:
		return vigilance.Hit
	case c.onset > 0:
		return vigilance.Miss
	case c.responded:
		return vigilance.FalseAlarm
	case c.cut:
		return vigilance.Cut
	}
	return vigilance.CorrectRejection
}

// index sorts the trials into conditions and cells.
func (m *Model) index() {
	m.cells, m.shapes = make([][]cell, len(m.Conditions)), make([]shape, len(m.Conditions))
	cells, noGos := make([]catalogue[cell], len(m.Conditions)), make([]catalogue[noGo], len(m.Conditions))
	for c := range noGos {
		noGos[c].add(noGo{})
	}
	tempted := m.Index(noGoStrength) >= 0
	for i, t := range m.trials {
		condition, first := slices.Index(m.Conditions, t.Condition), i == 0 || t.Session != m.trials[i-1].Session
		c, onsets := m.cellOf(t)
		if !first {
			c.history = m.historyAfter(m.trials[i-1])
		}
		for k := 0; tempted && k < len(onsets); k++ {
			c.noGo = noGos[condition].add(noGo{onset: onsets[k], before: c.noGo})
		}
		m.records = append(m.records, record{int32(condition), int32(cells[condition].add(c)), first})
	}
	places := make([][]int32, len(cells))
	for c := range cells {
		// In this order, cells that decide alike are neighbours.
		m.cells[c], places[c] = cells[c].sorted(func(a, b cell) int {
			return cmp.Or(a.from-b.from, a.noGo-b.noGo, a.onset-b.onset, a.strength-b.strength, a.end-b.end)
		})
		m.addCauses(m.cells[c])
		m.shapes[c] = m.shapeOf(m.cells[c], noGos[c].list)
	}
	for i, r := range m.records {
		m.records[i].cell = places[r.condition][r.cell]
	}
}

// historyAfter returns the history that a trial leaves, if the model has a use for it. An incorrect response counts as a hit.
func (m *Model) historyAfter(t lab.Trial) history {
	h := historyAfter(t.Outcome)
	if t.Answered() {
		h = afterHit
	}
	if m.Index(furtherGuesses[h]) < 0 {
		return afterSilence
	}
	return h
}

// A catalogue lists distinct things in order of first appearance.
type catalogue[T comparable] struct {
	list   []T
	places map[T]int
}

// add returns a thing's place in the list.
func (c *catalogue[T]) add(thing T) int {
	place, known := c.places[thing]
	if c.places == nil {
		c.places = map[T]int{}
	}
	if !known {
		place, c.places[thing], c.list = len(c.list), len(c.list), append(c.list, thing)
	}
	return place
}

// sorted returns the things in some order, and the place there of each one in the list.
func (c *catalogue[T]) sorted(order func(a, b T) int) (things []T, places []int32) {
	things, places = slices.SortedStableFunc(slices.Values(c.list), order), make([]int32, len(c.list))
	for place, thing := range things {
		places[c.places[thing]] = int32(place)
	}
	return things, places
}

// shapeOf returns the shape of a table for some cells and no-go stimuli, and tells each of them where its signal is.
func (m *Model) shapeOf(cells []cell, noGos []noGo) shape {
	s := shape{ages: m.task.Ages(), signalSteps: m.task.SignalSteps(), noGos: noGos}
	strongest := slices.Index(m.strengths, slices.Max(m.strengths))
	mistaken := func(c *cell) Signal { // what a cell's signal may be taken for
		if m.Index(noGoStrength) < 0 {
			return Signal{Onset: c.onset, Strength: c.strength}
		}
		return Signal{Onset: c.onset, Strength: strongest}
	}
	for c := range withCauses(cells) {
		s.noiseSteps = max(s.noiseSteps, c.noiseSteps())
		if c.sham > 0 {
			s.noiseSteps = max(s.noiseSteps, c.sham+s.ages)
		}
		if c.onset > 0 {
			s.signals = append(s.signals, Signal{Onset: c.onset, Strength: c.strength}, mistaken(c))
		}
	}
	for _, g := range noGos[1:] {
		s.noiseSteps, s.signals = max(s.noiseSteps, g.onset+s.ages), append(s.signals, Signal{Onset: g.onset, Strength: strongest})
	}
	order := func(a, b Signal) int {
		return cmp.Or(cmp.Compare(a.Onset, b.Onset), cmp.Compare(a.Strength, b.Strength))
	}
	slices.SortFunc(s.signals, order)
	s.signals = slices.CompactFunc(s.signals, func(a, b Signal) bool { return order(a, b) == 0 })
	for c := range withCauses(cells) {
		c.signal, _ = slices.BinarySearchFunc(s.signals, Signal{Onset: c.onset, Strength: c.strength}, order)
		c.strongest, _ = slices.BinarySearchFunc(s.signals, mistaken(c), order)
	}
	for i, g := range noGos {
		noGos[i].signal, _ = slices.BinarySearchFunc(s.signals, Signal{Onset: g.onset, Strength: strongest}, order)
	}
	return s
}
