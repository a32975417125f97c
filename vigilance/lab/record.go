package lab

import (
	"iter"
	"math"
	"strconv"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/vigilance"
)

const (
	// MaxSeconds is the latest time in a trial that is taken at face value, unless the table's waits are mostly long.
	MaxSeconds = 600
	// jitter is how far, in seconds, two of a rig's clocks may disagree.
	jitter = 0.05
	// rounding is the error, in seconds, that adding and subtracting times may leave.
	rounding = 1e-9
)

// A source is what was read from one table. It holds nothing of the file's text, which can be let go.
type source struct {
	*dialect
	name    string
	parts   []Part
	records []record  // one for each row
	labels  []*labels // each set of them that occurs

	extra   *extraCells // nil if there are none
	longest float64     // the latest time in a trial that is taken at face value, in seconds

	// otherSubjects is a column that seems to name the subject, in a table that has been given none.
	otherSubjects   string
	severalSubjects bool // whether it names more than one

	foundOutcomes bool          // whether its column of outcomes was found without being named
	unused        input.Message // names a column that plays no part, and knows more than those that do

	matchResults [pickings][]matchResult // one for each Match
}

func countRecords(sources []*source) (n int) {
	for _, s := range sources {
		n += len(s.records)
	}
	return n
}

// labels are what the rows of a table are filed under.
type labels struct {
	*source
	subject, session, block, condition string
	size                               int // how many rows have them
	firstLine                          int // of a row that is not excluded; 0 if there is none
}

// A record is a row as it stands, but that its times are in seconds from the start of the trial, and NaN if missing.
// It is kept small, as there may be millions.
type record struct {
	*labels
	onset, response    float64
	start              float64 // on the session's clock; 0 if the table has none
	duration, strength float64
	row, line, number  int32
	outcome            verdict // as the table gives it, until the record is scored
	flags              flags
	excludedBy         uint16 // 1 + the index of the first Match that excludes the row; nothing else of it is read
}

// A verdict is an outcome in one byte.
type verdict uint8

const (
	unscored verdict = iota
	hit
	miss
	falseAlarm
	correctRejection
	incorrect
	cut
)

// answers reports whether an outcome is a response to a signal.
func (v verdict) answers() bool { return v == hit || v == incorrect }

// silent reports whether an outcome has no response.
func (v verdict) silent() bool { return v == miss || v == correctRejection || v == cut }

func (v verdict) signalled() bool { return v.answers() || v == miss }

func (v verdict) outcome() vigilance.Outcome { return outcomes[v-1] }

type flags uint8

const (
	noGo     flags = 1 << iota // the onset is not that of a signal
	listed                     // the response was picked from a list
	late                       // the response came too late to count
	repeated                   // the row is a copy of another, and is dropped
	wrong                      // a response in the window is incorrect
)

func (r *record) is(f flags) bool { return r.flags&f != 0 }

func (r *record) hasOnset() bool { return !math.IsNaN(r.onset) }

func (r *record) hasResponse() bool { return !math.IsNaN(r.response) }

func (r *record) reactionTime() float64 { return r.response - r.onset }

// written returns the number in the row's cell for the onset, response or duration.
func (r *record) written(role string) float64 {
	seconds := r.onset + r.start
	switch {
	case role == "duration":
		seconds = r.duration
	case role == "response" && r.FromOnset:
		seconds = r.reactionTime()
	case role == "response":
		seconds = r.response + r.start
	}
	return math.Round(seconds*r.perSecond(role)*1e6)/1e6 + 0
}

func text(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// column returns the table's name for the column that plays a part, or "".
func (s *source) column(role string) string {
	for _, part := range s.parts {
		if part.Role == role {
			return part.Column
		}
	}
	return ""
}

// place returns the row's cell in the column that plays a part.
func (r *record) place(role string) input.Place {
	return input.Place{File: r.name, Row: int(r.line), Column: r.column(role)}
}

// rowsOf returns a table's records that are not excluded.
func rowsOf(s *source) iter.Seq[*record] {
	return func(yield func(*record) bool) {
		for i := range s.records {
			if s.records[i].excludedBy == 0 && !yield(&s.records[i]) {
				return
			}
		}
	}
}
