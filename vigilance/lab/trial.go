// Package lab reads a laboratory's trial tables and describes the behaviour in them.
//
// [Read] turns files into a [Cohort], refusing what is ambiguous or self-contradictory, and [Describe] gives the counts,
// rates, d′ and hazards of any set of trials.
package lab

import (
	"math"
	"slices"

	"github.com/heed-models/heed/vigilance"
)

// A Run is what a stretch of consecutive trials has in common.
type Run struct {
	File      string
	Session   string
	Block     string // as the table names it, or else Position
	Position  int    // of the block in its session, from 1, before any exclusion
	Condition string
	// NoWait says that the table does not give the wait for the signal. Times are then counted from the onset, and
	// nothing is known of the noise.
	NoWait bool
	extra  *extraCells
}

// A Trial is one wait for a signal, and how it ended. Times are in seconds from the start of the trial.
type Trial struct {
	*Run
	Row    int   // in the file, as a spreadsheet numbers it; the last, if the trial has several
	Number int32 // as the table numbers the trial; 0 if it does not
	// NoGo marks a false alarm or a correct rejection that answers a no-go stimulus or a sham signal, which began at
	// NoGoOnset. A trial that a response ended before then is an ordinary false alarm.
	NoGo          bool
	afterExcluded bool // whether the row before the trial's was excluded
	Outcome       vigilance.Outcome
	// From is when the record of the trial begins: 0, unless the table lacks the trial's first stimuli. A trial that
	// ended before then would not be in the table, so only the noise from From to Noise was observed.
	From float64
	// Noise is when the noise ended: at the onset if a signal came, at the response on a false alarm, and with the
	// trial, or its record, on a correct rejection or a cut trial. A no-go stimulus counts as noise, until its response window closes.
	Noise     float64
	Response  float64 // NaN if there was none
	NoGoOnset float64
	Strength  float64 // of the signal; 0 if no signal began, or the table gives none
}

// A Window is the time after an onset in which a response is a hit.
type Window = vigilance.Window

// extraCells are the cells of a table that [Format.Carry] keeps, row by row. They are held apart to keep trials small.
type extraCells struct {
	names []string
	lines []int
	cells []string
	// With a row for each stimulus, these give each row's onset and the row of the stimulus before it in its trial, or -1.
	onsets  []float64
	earlier []int32
}

func (e *extraCells) of(row int) []string {
	return slices.Clip(e.cells[row*len(e.names):][:len(e.names)])
}

// Columns returns the names of each trial's [Trial.Extra].
func (r *Run) Columns() []string {
	if r == nil || r.extra == nil {
		return nil
	}
	return r.extra.names
}

// Extra returns the cells of the trial's row under [Run.Columns], or nil if they were not asked for.
func (t Trial) Extra() []string {
	if row, found := t.extraRow(); found {
		return t.extra.of(row)
	}
	return nil
}

func (t Trial) extraRow() (row int, found bool) {
	if t.Run == nil || t.extra == nil {
		return 0, false
	}
	return slices.BinarySearch(t.extra.lines, t.Row)
}

// A Stimulus is one of the rows of a trial that was read with [Format.RowPerStimulus].
type Stimulus struct {
	Row   int      // in the file, as a spreadsheet numbers it
	Onset float64  // in seconds from the start of the trial; NaN if the row gives none
	Extra []string // the row's cells under [Run.Columns]
}

// Stimuli returns the trial's rows in order. All but the last were noise and had no response. It returns nil unless the
// table has a row for each stimulus and its cells were asked for, by [Format.Carry] or [Format.Terms].
func (t Trial) Stimuli() (stimuli []Stimulus) {
	row, found := t.extraRow()
	if !found || t.extra.onsets == nil {
		return nil
	}
	for ; row >= 0; row = int(t.extra.earlier[row]) {
		stimuli = append(stimuli, Stimulus{t.extra.lines[row], t.extra.onsets[row], t.extra.of(row)})
	}
	slices.Reverse(stimuli)
	return stimuli
}

// Signalled reports whether the trial lasted until a signal began.
func (t Trial) Signalled() bool { return answers(t.Outcome) || t.Outcome == vigilance.Miss }

// Answered reports whether a response came in the window of a signal, be it the right one or not.
func (t Trial) Answered() bool { return answers(t.Outcome) }

// answers takes only the outcome, since a method that called another would copy the whole trial.
func answers(o vigilance.Outcome) bool { return o == vigilance.Hit || o == vigilance.Incorrect }

// Responded reports whether the trial ended with a response.
func (t Trial) Responded() bool { return answers(t.Outcome) || t.Outcome == vigilance.FalseAlarm }

// waited reports whether the trial's noise is known.
func (t *Trial) waited() bool { return t.Run == nil || !t.NoWait }

// Onset returns the time at which the signal began, or NaN if it did not or the table does not say.
func (t Trial) Onset() float64 {
	if t.Signalled() && t.waited() {
		return t.Noise
	}
	return math.NaN()
}

// ReactionTime returns the time from onset to response, or NaN if no signal was answered. Clock jitter can make it
// slightly negative.
func (t Trial) ReactionTime() float64 {
	if answers(t.Outcome) {
		return t.Response - t.Noise
	}
	return math.NaN()
}

// Steps returns the number, from 1, of the step in which a time falls. A time at the very end of a step belongs to it.
func Steps(seconds, step float64) int { return max(1, int(math.Ceil(seconds/step-1e-6))) }

// A Subject is one animal or person, with its trials session by session in the order they were run.
type Subject struct {
	Name   string // empty if the tables name none
	Trials []Trial
}

// MeanOnset estimates the mean of exponential onset times as the seconds of noise for each signal. Trials that ended
// in noise count as censored. It is infinite if no signal came.
func MeanOnset(trials []Trial) float64 {
	var noise, signals float64
	for _, t := range trials {
		noise += t.Noise - t.From
		if t.Signalled() {
			signals++
		}
	}
	return noise / signals
}
