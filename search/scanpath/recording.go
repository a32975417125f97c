package scanpath

import (
	"math"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/search"
)

// A Status is what became of a recorded fixation.
type Status int

// Only the first of these enters the likelihood. The search goes on past the others as if they had not happened.
const (
	Counted     Status = iota
	AtStart            // where the eye was as the display appeared
	AfterTarget        // later than the first fixation on the target
	Merged             // on the item that was fixated last, if repeats are merged
	OnNoItem
	OffScreen
	Missing // no coordinates, or no position
	fates
)

// String returns the fate's name in tables.
func (f Status) String() string {
	return [fates]string{"counted", "at_start", "after_target", "merged", "on_no_item", "off_screen", "missing"}[f]
}

// A Fixation is one that a file holds.
type Fixation struct {
	search.Point      // NaN if the file gives none
	Position     int  // from 0, or search.Absent
	OnEdge       bool // of its item's region
	Status       Status
}

var nowhere = search.Point{X: math.NaN(), Y: math.NaN()}

func lost(p search.Point) bool { return math.IsNaN(p.X + p.Y) }

// A Recording is a trial as a file holds it, with nothing left out.
type Recording struct {
	Subject, Condition string
	Name               string // the trial's own in the file, or else its number among the subject's
	Display            int
	Start              *search.Point // nil if it is that of the display's layout
	Fixations          []Fixation

	columns map[string]string // by the names in Reader.Terms
}

// applyOrderRules applies the rules that depend on the order of fixations.
func (r *Recording) applyOrderRules(target int, mergeRepeats bool) {
	last, found := search.Absent, false
	for i := range r.Fixations {
		switch f := &r.Fixations[i]; {
		case found:
			f.Status = AfterTarget
		case f.Status != Counted:
		case mergeRepeats && f.Position == last:
			f.Status = Merged
		default:
			last, found = f.Position, f.Position == target
		}
	}
}

func (r *Recording) trial() Trial {
	t := Trial{Display: r.Display, Start: r.Start, Condition: r.Condition, Columns: r.columns}
	for _, f := range r.Fixations {
		if f.Status == Counted {
			t.Fixations = append(t.Fixations, f.Position)
		}
	}
	return t
}

// Data are what a [Reader] found.
type Data struct {
	Recordings  []Recording     // subject by subject
	Subjects    []Subject       // in order of appearance; the counted fixations alone
	Counts      []Counts        // for each subject
	Coordinates bool            // whether any file gave them
	Warnings    []input.Message // about tables that were skipped, and rows that were merged
}

// Counts say what the rules did to a subject's recordings.
type Counts struct {
	Subject      string `json:"subject"`
	Trials       int    `json:"trials"`
	EmptyTrials  int    `json:"empty_trials"`  // with no fixation that counts; they are left out
	StoppedShort int    `json:"stopped_short"` // of a target that was there; they are kept

	// Each of the fixations has one of the seven fates that follow it.
	Fixations   int `json:"fixations"`
	Counted     int `json:"counted"`
	AtStart     int `json:"at_start"`
	AfterTarget int `json:"after_target"`
	Merged      int `json:"merged"`
	OnNoItem    int `json:"on_no_item"`
	OffScreen   int `json:"off_screen"`
	Missing     int `json:"missing"`

	// These are among the counted.
	OnEdge   int `json:"on_edge"`
	Repeats  int `json:"repeats"`
	Revisits int `json:"revisits"`
}

// Count sums up some recordings.
func (e *Experiment) Count(subject string, recordings []Recording) Counts {
	c := Counts{Subject: subject, Trials: len(recordings)}
	byFate := [fates]*int{&c.Counted, &c.AtStart, &c.AfterTarget, &c.Merged, &c.OnNoItem, &c.OffScreen, &c.Missing}
	var tally Tally
	for _, r := range recordings {
		for _, f := range r.Fixations {
			c.Fixations++
			*byFate[f.Status]++
			if f.Status == Counted && f.OnEdge {
				c.OnEdge++
			}
		}
		if t := r.trial(); t.Fixations == nil {
			c.EmptyTrials++
		} else {
			e.tally(&tally, t)
		}
	}
	all := tally.sum(0, len(tally.Steps))
	c.StoppedShort, c.Repeats, c.Revisits = tally.Present-all.Found, all.Repeats, all.Revisits
	return c
}

// add takes in all the recordings of one subject.
func (d *Data) add(e *Experiment, recordings []Recording) error {
	s := Subject{Name: recordings[0].Subject}
	for _, r := range recordings {
		if t := r.trial(); t.Fixations != nil {
			s.Trials = append(s.Trials, t)
		}
	}
	if s.Trials == nil {
		return input.Errorf("subject %q has no fixation on any item in %d trials; check the positions, or remove that subject's rows", s.Name, len(recordings))
	}
	d.Recordings, d.Subjects, d.Counts = append(d.Recordings, recordings...), append(d.Subjects, s), append(d.Counts, e.Count(s.Name, recordings))
	return nil
}
