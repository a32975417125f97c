package eyelink

import (
	"math"
	"slices"
	"strings"
)

// together is the time within which the messages about one screen are sent.
const together = 50

// when returns the time of the first message after a moment that begins with a text, or else the time that the variable
// of that name holds, or else NaN.
func (t *trial) when(text string, after float64) float64 {
	if i := slices.IndexFunc(t.messages, func(m message) bool { return m.time > after && m.begins(text) }); i >= 0 {
		return t.messages[i].time
	}
	for name, value := range t.variables {
		if strings.EqualFold(name, text) {
			return number(value)
		}
	}
	return math.NaN()
}

// namesScreen reports whether a message is one of those by which Experiment Builder marks each screen.
func (m message) namesScreen() bool {
	return m.timed && strings.HasPrefix(strings.ToUpper(m.words[0]), "DISPLAY")
}

func (m message) changesScreen() bool {
	return m.namesScreen() || slices.Contains([]string{"IMGLOAD", "CLEAR", "DRAW_LIST"}, m.words[0])
}

func (t *trial) all(wanted func(message) bool) []message {
	return slices.DeleteFunc(slices.Clone(t.messages), func(m message) bool { return !wanted(m) })
}

// appearance returns when the messages say that the display appeared, or 0 if they do not.
func (t *trial) appearance(display picture) float64 {
	drawn := t.all(func(m message) bool { return m.words[0] == "DRAW_LIST" })
	switch {
	case t.stopped > 0 && display.time >= t.stopped: // some programs name the picture only when the trial is over
		display.time = 0
	case display.file == "" && len(drawn) == 1:
		display.time = drawn[0].time
	}
	if synced := t.when("SYNCTIME", 0); synced > display.time {
		return synced
	}
	return display.time
}

// period returns when a display was on the screen. The onset is NaN if the trial lacks its mark.
func (t *trial) period(s showing, marks Marks) (onset, offset float64) {
	onset, offset = t.appearance(s.display), t.end
	if marks.Onset != "" && marks.Onset != Picture {
		onset = t.when(marks.Onset, 0)
	}
	switch {
	case marks.Offset != "":
		if marked := t.when(marks.Offset, onset); marked < offset {
			offset = marked
		}
	case onset > 0: // or else a change of screen may as well be the onset
		for _, m := range t.all(message.changesScreen) {
			ownPicture := !s.doubtful && math.Abs(m.time-s.display.time) <= together // which may be loaded at any time
			if m.time > onset+together && !ownPicture {
				offset = min(offset, m.time)
			}
		}
	}
	return max(onset, t.start), offset
}
