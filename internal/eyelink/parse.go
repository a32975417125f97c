// Package eyelink reads the .asc files that SR Research's edf2asc makes from an EyeLink's recordings, and gives their
// fixations as Data Viewer's fixation report would.
//
// Events follow the chapter "Data Files" of the EyeLink user manual, and messages follow "Protocol for EyeLink Data to
// Viewer Integration" in that of Data Viewer. Samples, saccades and blinks are passed over: the tracker ends a fixation
// before each blink, and starts another after it.
package eyelink

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/heed-models/heed/input"
)

// Is reports whether a file is such a recording: whether it begins with edf2asc's preamble or, that being cut off, a message.
func Is(data string) bool {
	data = strings.TrimLeft(data, "\ufeff\r\n")
	first, _, _ := strings.Cut(data[:min(len(data), 100)], "\n")
	words := strings.Fields(first)
	return strings.HasPrefix(first, "** CONVERTED FROM") || strings.HasPrefix(first, "** DATE:") ||
		len(words) > 2 && words[0] == "MSG" && !math.IsNaN(number(words[1]))
}

// number returns NaN for any other word.
func number(word string) float64 {
	x, err := strconv.ParseFloat(word, 64)
	if err != nil {
		return math.NaN()
	}
	return x
}

type fixation struct {
	start, end     float64
	duration, x, y string // as written; a full stop if the eye was lost
}

// A Recording is the trials and fixations of one file. Times are the tracker's, in milliseconds.
type Recording struct {
	Warnings []input.Message

	name      string
	trials    []*trial
	fixations map[string][]fixation // by eye, in order
}

// A parser holds what a recording has said so far.
type parser struct {
	Recording
	place    input.Place
	numbered bool   // trials start at TRIALID, and not at START
	current  *trial // before the first, one that is over and holds only what was sent early
	screen   box
	labels   []string // of the variables in TRIAL_VAR_DATA
}

// Parse reads a recording.
func Parse(name, text string) (*Recording, error) {
	preamble := newTrial(0, "", 0)
	preamble.over = true
	p := &parser{
		Recording: Recording{name: name, fixations: map[string][]fixation{}},
		place:     input.Place{File: name}, numbered: strings.Contains(text, " TRIALID"), current: preamble,
	}
	for line := range strings.Lines(text) {
		p.place.Row++
		if line[0] >= '0' && line[0] <= '9' { // a sample
			continue
		}
		if err := p.line(strings.Fields(line)); err != nil {
			return nil, err
		}
	}
	if len(p.fixations) == 0 || p.trials == nil {
		return nil, input.Errorf("%s has no fixations (EFIX) in trials; convert the EDF file again, with events and messages", name)
	}
	p.adoptStrays(preamble)
	p.dropAborted()
	return &p.Recording, nil
}

func (p *parser) line(words []string) error {
	if len(words) < 2 {
		return nil
	}
	switch words[0] {
	case "EFIX":
		return p.fixation(words[1:])
	case "MSG":
		return p.message(number(words[1]), words[2:])
	case "EVENTS":
		if words[1] == "HREF" {
			return p.place.Errorf("the events are in head-referenced angles (HREF), not on the screen; convert the EDF file again, with gaze positions")
		}
	case "END":
		p.current.stopped = number(words[1])
	case "START":
		if !p.numbered {
			return p.open(number(words[1]), "")
		}
	}
	return nil
}

// fixation reads: eye, start, end, duration, x, y, pupil, and perhaps the resolution.
func (p *parser) fixation(words []string) error {
	if len(words) < 7 || math.IsNaN(number(words[1])+number(words[2])) {
		return p.place.Errorf("expected EFIX with an eye, a start, an end, a duration, x, y and the pupil; convert the EDF file again")
	}
	eye := words[0]
	p.fixations[eye] = append(p.fixations[eye], fixation{number(words[1]), number(words[2]), words[3], words[4], words[5]})
	return nil
}

func (p *parser) open(time float64, id string) error {
	if !(time >= p.current.start) {
		return p.place.Errorf("the tracker's clock goes back here, as in recordings that were joined; give each as a file of its own")
	}
	p.current.end = min(p.current.end, time)
	p.current = newTrial(p.place.Row, id, time)
	p.current.screen, p.trials = p.screen, append(p.trials, p.current)
	return nil
}

// message reads one that was sent at a time. If it starts with a number, it tells of something that much earlier.
func (p *parser) message(sent float64, words []string) error {
	time, timed := sent, len(words) > 1 && !math.IsNaN(number(words[0]))
	if timed {
		time, words = sent-number(words[0]), words[1:]
	}
	if len(words) > 1 && words[0] == "!V" {
		words = words[1:]
	}
	if len(words) == 0 {
		return nil
	}
	switch t, kind, rest := p.current, words[0], words[1:]; {
	case strings.HasPrefix(kind, "TRIALID"):
		if err := p.open(sent, strings.TrimLeft(strings.Join(words, " ")[len("TRIALID"):], " :=_")); err != nil {
			return err
		}
	case kind == "DISPLAY_COORDS" || kind == "GAZE_COORDS" && p.screen == box{}:
		p.screen = screenOf(slices.DeleteFunc(rest, func(word string) bool { return word == "=" }))
		if !t.over {
			t.screen = p.screen
		}
	case kind == "TRIAL_VAR_LABELS":
		p.labels = rest
	case (kind == "TRIAL_VAR" || kind == "var") && len(rest) > 0: // the second is PyGaze's, and so OpenSesame's
		t.set(rest[0], strings.Join(rest[1:], " "))
	case kind == "TRIAL_VAR_DATA":
		for i, value := range rest[:min(len(rest), len(p.labels))] {
			t.set(p.labels[i], value)
		}
	}
	p.current.note(message{time, timed, words})
	return nil
}

// A box is a rectangle of pixels.
type box struct{ left, top, width, height float64 }

// screenOf reads the first and last pixels, as in 0 0 1023 767. Many programs write the size in place of the last, and no
// screen's is odd.
func screenOf(words []string) box {
	if len(words) < 4 {
		return box{}
	}
	left, top := number(words[0]), number(words[1])
	even := func(extent float64) float64 { return 2 * math.Ceil(extent/2) }
	return box{left, top, even(number(words[2]) - left), even(number(words[3]) - top)}
}
