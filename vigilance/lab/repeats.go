package lab

import (
	"math"
	"slices"
	"strings"

	"github.com/heed-models/heed/internal/guard"
)

// A repeat is a row that is a copy of another.
type repeat struct{ copy, original *record }

// markRepeats marks the rows that were saved more than once, so that each trial counts once. It refuses a copy that is
// filed under another subject or condition, since nothing shows which is right.
func (c *Cohort) markRepeats(sources []*source) error {
	var repeats []repeat
	var rows [][]*record
	var sessions [][]guard.Trial
	for _, s := range sources {
		repeats = append(repeats, s.markRowsLoggedTwice()...)
		for _, session := range s.sessions() {
			trials := make([]guard.Trial, len(session))
			for i, r := range session {
				trials[i] = guard.Trial{Design: r.onset + r.start, Response: r.response + r.start, Measures: [2]float64{r.response, r.reactionTime()}}
				if r.FromOnset {
					trials[i].Response = r.reactionTime()
				}
			}
			rows, sessions = append(rows, session), append(sessions, trials)
		}
	}
	refiled := make([]int, len(sessions)) // by how many a session's copies with other labels outnumber the rest
	found := guard.Repeats(sessions)
	for _, f := range found {
		r := repeat{rows[f.Copy.Session][f.Copy.Trial], rows[f.Original.Session][f.Original.Trial]}
		refiled[f.Copy.Session] += 2*count(r.copy.subject != r.original.subject || r.copy.condition != r.original.condition) - 1
		r.copy.flags |= repeated
		repeats = append(repeats, r)
	}
	if i := slices.IndexFunc(found, func(f guard.Repeat) bool { return refiled[f.Copy.Session] > 0 }); i >= 0 {
		r := repeats[len(repeats)-len(found)+i]
		return r.copy.place("").Errorf("the rows from here on repeat those from row %d of %s under another subject or condition, and would count twice; "+
			"remove whichever are the copies", r.original.line, r.original.name)
	}
	if len(repeats) > 0 {
		var files []string
		for _, r := range repeats {
			if len(files) == 0 || files[len(files)-1] != r.copy.name {
				files = append(files, r.copy.name)
			}
		}
		first := repeats[0]
		c.warn("%.300s: %d rows repeat others, as row %d does row %d of %s; each trial is counted once",
			strings.Join(files, ", "), len(repeats), first.copy.line, first.original.line, first.original.name)
	}
	return nil
}

// sessions returns a table's rows, but for known repeats, by subject and session.
func (s *source) sessions() (sessions [][]*record) {
	numbers := map[[2]string]int{}
	var last *labels
	var i int
	for r := range rowsOf(s) {
		if r.labels != last {
			name := [2]string{r.subject, r.session}
			if _, known := numbers[name]; !known {
				numbers[name], sessions = len(sessions), append(sessions, make([]*record, 0, r.size))
			}
			last, i = r.labels, numbers[name]
		}
		if !r.is(repeated) {
			sessions[i] = append(sessions[i], r)
		}
	}
	return sessions
}

// markRowsLoggedTwice marks the rows that have the number and times of the row above, in a table whose numbers otherwise
// change with each trial. No statistic is needed, for the table itself says that they are one trial.
func (s *source) markRowsLoggedTwice() (repeats []repeat) {
	var last *record
	counted, reused := 0, 0
	for r := range rowsOf(s) {
		switch {
		case s.column("trial") == "":
			return nil
		case last == nil:
		case !r.sameTrial(last):
			counted += count(r.number == last.number+1 || r.number == last.number-1)
		case r.labels == last.labels && r.sameTimes(last):
			repeats = append(repeats, repeat{r, last})
		case !s.RowPerStimulus:
			reused++
		}
		last = r
	}
	if 10*reused > len(repeats) || counted < max(2, (len(s.records)-len(repeats))/2) {
		return nil
	}
	for _, r := range repeats {
		r.copy.flags |= repeated
	}
	return repeats
}

func (r *record) sameTimes(other *record) bool {
	same := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
	return r.start == other.start && same(r.onset, other.onset) && same(r.response, other.response)
}

// Blank reports whether a table has no response. Two such sessions on one schedule are the same without being copies.
func (s *source) Blank() bool {
	for r := range rowsOf(s) {
		if r.hasResponse() {
			return false
		}
	}
	return true
}
