package fixations

import (
	"cmp"
	"math"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/guard"
)

// Repeats are the searches that are there a second time, as when a table is saved twice into one file or beside a copy of itself.
type Repeats struct {
	Copies   map[*Trial]bool // of the same subject and condition, which the caller leaves out
	Warnings []input.Message // one for each file that has such copies
	// Relabelled is the error for copies under another subject or condition, since nothing says which label is right.
	Relabelled error
}

// FindRepeats applies the rule that serves for tables of trials too.
func FindRepeats(searches []Search) Repeats {
	sessions := groupBy(searches, func(s Search) [3]string { return [3]string{s.Place.File, s.Subject, s.Session} })
	trials := make([][]guard.Trial, len(sessions))
	for i, session := range sessions {
		for _, s := range session {
			trials[i] = append(trials[i], s.fingerprint())
		}
	}
	at := func(i guard.Index) *Trial { return sessions[i.Session][i.Trial].Trial }
	found := Repeats{Copies: map[*Trial]bool{}}
	for _, repeats := range groupBy(guard.Repeats(trials), func(r guard.Repeat) string { return at(r.Copy).Place.File }) {
		var relabelled Share
		for _, r := range repeats {
			relabelled.Add(at(r.Copy).Subject != at(r.Original).Subject || at(r.Copy).Condition != at(r.Original).Condition)
		}
		first, original := at(repeats[0].Copy), at(repeats[0].Original)
		if relabelled.Value() > 0.5 {
			found.Relabelled = cmp.Or(found.Relabelled, first.Place.Errorf("%d trials of subject %q repeat those of subject %q in %s, fixation for fixation, "+
				"under another subject or condition, and would count twice; remove whichever are the copies", len(repeats), first.Subject, original.Subject, original.Place.File))
			continue
		}
		for _, r := range repeats {
			found.Copies[at(r.Copy)] = true
		}
		found.Warnings = append(found.Warnings, input.Messagef("%s: left out %d trials that repeat others in %s, fixation for fixation", first.Place.File, len(repeats), original.Place.File))
	}
	return found
}

// fingerprint has a search's length, and where its first saccade went. One that goes to the very middle of the target may
// have been put there, and people do that alike.
func (s Search) fingerprint() guard.Trial {
	none := math.NaN()
	t := guard.Trial{Design: float64(s.Display), Response: none, Detail: uint64(len(s.Fixations)), Measures: [2]float64{none, none}}
	if len(s.Fixations) > 1 {
		first := s.Fixations[1]
		t.Response = first.X
		if !s.Target.middle(0.1).Holds(first) {
			t.Measures[0] = first.X
		}
	}
	for _, p := range s.Fixations {
		if !s.Measured {
			t.Detail = 31*t.Detail + math.Float64bits(p.X+math.Pi*p.Y)
		}
	}
	return t
}
