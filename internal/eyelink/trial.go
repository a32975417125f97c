package eyelink

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/heed-models/heed/input"
)

// A trial runs from TRIALID to TRIAL_RESULT, or else to the next trial.
type trial struct {
	line       int
	id         string
	start, end float64
	over       bool    // TRIAL_RESULT has been sent
	stopped    float64 // when the tracker last stopped recording; 0 if it ran on
	screen     box
	variables  map[string]string
	strays     map[string]string // the variables sent once it was over
	messages   []message
	pictures   []picture
}

func newTrial(line int, id string, start float64) *trial {
	return &trial{line: line, id: id, start: start, end: math.Inf(1), variables: map[string]string{}, strays: map[string]string{}}
}

type message struct {
	time  float64
	timed bool // by an offset, as Experiment Builder times those that tell of a new screen
	words []string
}

// begins reports whether a message's first words are a text, whatever their case, with underscores for spaces or not.
func (m message) begins(text string) bool {
	spell := func(s string) string { return strings.ToLower(strings.ReplaceAll(s, "_", " ")) }
	own, text := strings.Join(m.words, " "), spell(text)
	return len(own) >= len(text) && spell(own[:len(text)]) == text && (len(own) == len(text) || strings.ContainsRune(" :=", rune(own[len(text)])))
}

// note keeps a message, unless the trial is over.
func (t *trial) note(m message) {
	if t.over {
		return
	}
	t.messages = append(t.messages, m)
	switch {
	case strings.HasPrefix(m.words[0], "TRIAL_RESULT"):
		t.end, t.over = m.time, true
	case m.words[0] == "IMGLOAD" && len(m.words) > 2:
		t.pictures = append(t.pictures, newPicture(m.time, m.words[1], m.words[2:]))
	}
}

func (t *trial) set(variable, value string) {
	if t.over {
		t.strays[variable] = value
	} else {
		t.variables[variable] = value
	}
}

// adoptStrays finds the trials of variables that are sent between trials, which Data Viewer does not read. The ends of the
// file tell: one that comes before the first trial and not after the last is sent early, and the reverse is sent late.
func (r *Recording) adoptStrays(preamble *trial) {
	ended := slices.DeleteFunc(slices.Clone(r.trials), func(t *trial) bool { return !t.over })
	gaps, sent := []map[string]string{preamble.strays}, map[string]int{} // gaps[i] comes before trial i
	for _, t := range r.trials {
		gap := t.strays
		if len(ended) == 0 { // nothing parts a trial from the gap after it
			gap = maps.Clone(t.variables)
		}
		gaps = append(gaps, gap)
		for name := range gap {
			sent[name]++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sent)) {
		first, last := has(gaps[0], name), has(gaps[len(r.trials)], name)
		switch {
		case first && !last && 2*(sent[name]+1) > len(r.trials):
			r.adopt(name, gaps, len(ended) == 0)
		case len(ended) == 0:
		case !first && has(ended[len(ended)-1].strays, name):
			r.adopt(name, gaps[1:], false)
		default:
			r.warn("passed over TRIAL_VAR %s where it is sent between trials, as Data Viewer does", name)
		}
	}
}

func has(variables map[string]string, name string) bool {
	_, ok := variables[name]
	return ok
}

// adopt gives each trial a variable's value in its gap, unless it has one that is not to be replaced.
func (r *Recording) adopt(name string, gaps []map[string]string, replace bool) {
	for i, t := range r.trials {
		if replace {
			delete(t.variables, name)
		}
		if has(gaps[i], name) && !has(t.variables, name) {
			t.variables[name] = gaps[i][name]
		}
	}
}

// dropAborted leaves out the trials that ended before their variables were written.
func (r *Recording) dropAborted() {
	described := slices.DeleteFunc(slices.Clone(r.trials), func(t *trial) bool { return len(t.variables) == 0 })
	if aborted := len(r.trials) - len(described); aborted > 0 && len(described) > 0 {
		r.warn("left out %d trials that have no TRIAL_VAR message, as the others do", aborted)
		r.trials = described
	}
}

func (r *Recording) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, input.Messagef("%s: %v", r.name, input.Messagef(format, args...)))
}
