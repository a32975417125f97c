package timefit

import (
	"cmp"
	"math"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/guard"
	"github.com/heed-models/heed/internal/table"
)

// fewestTrials is what a subject needs for a fit to mean anything.
const fewestTrials = 20

// gather sorts the files' trials by subject. It refuses what would mislead a fit, and counts a repeated trial once.
func (d *Data) gather(files []file) error {
	sessions, err := sessionsOf(files)
	if err != nil {
		return err
	}
	copies, err := d.repeats(sessions)
	if err != nil {
		return err
	}
	trials := map[string][]Trial{}
	for s, session := range sessions {
		errors := 0
		for i, r := range session {
			errors += keyOf(!r.Correct)
			if !copies[guard.Index{Session: s, Trial: i}] {
				trials[r.subject] = append(trials[r.subject], r.Trial)
			}
		}
		if guard.AtLeast(errors, len(session), 0.5) < guard.Unlikely {
			return session[0].place.Errorf("subject %q is wrong in %d of %d trials, which is worse than guessing; if the column marks errors, name it with %v",
				session[0].subject, errors, len(session), naming("correct=,error=NAME"))
		}
	}
	for _, name := range table.NaturalKeys(trials) {
		if len(trials[name]) < fewestTrials {
			d.warn("left out subject %q, who has only %d trials; a fit needs %d", name, len(trials[name]), fewestTrials)
		} else {
			d.Subjects = append(d.Subjects, Subject{Name: name, Data: trials[name]})
		}
	}
	if d.Subjects == nil {
		return input.Errorf("no subject in %s has %d trials with a reaction time, which a fit needs", table.Some(d.Files), fewestTrials)
	}
	return nil
}

// sessionsOf returns the rows of each subject in each file.
func sessionsOf(files []file) (sessions [][]row, err error) {
	var spellings table.Spellings
	for _, f := range files {
		rows := map[string][]row{}
		for _, r := range f.rows {
			rows[r.subject] = append(rows[r.subject], r)
			if err := cmp.Or(spellings.Add("subject", r.subject, r.place), spellings.Add("condition", r.Label, r.place)); err != nil {
				return nil, err
			}
		}
		for _, name := range table.NaturalKeys(rows) {
			sessions = append(sessions, rows[name])
		}
	}
	return sessions, nil
}

func (d *Data) repeats(sessions [][]row) (map[guard.Index]bool, error) {
	prints, copies := make([][]guard.Trial, len(sessions)), map[guard.Index]bool{}
	for s, session := range sessions {
		for _, r := range session {
			prints[s] = append(prints[s], guard.Trial{Design: float64(r.SetSize), Response: r.Time, Detail: uint64(r.key()), Measures: [2]float64{r.Time, math.NaN()}})
		}
	}
	repeats := guard.Repeats(prints)
	for _, r := range repeats {
		own, original := sessions[r.Copy.Session][r.Copy.Trial], sessions[r.Original.Session][r.Original.Trial]
		if own.subject != original.subject {
			return nil, own.place.Errorf("the trials of subject %q repeat those of subject %q in %s, and would count twice; remove whichever are the copies",
				own.subject, original.subject, original.place.File)
		}
		copies[r.Copy] = true
	}
	if len(repeats) > 0 {
		d.warn("left out %d trials that repeat others, the first in %s", len(repeats), sessions[repeats[0].Copy.Session][0].place.File)
	}
	return copies, nil
}
