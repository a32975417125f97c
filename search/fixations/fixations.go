// Package fixations reads a lab's eye movements, and refuses those that do not mean what they seem to. It knows no model,
// and serves for arrays of items and for scenes alike.
//
// [Read] gathers the rows of tables and EyeLink recordings into trials. The caller then says where the target of each was,
// and [Guard.Check] sets the fixations against that. Each guard is a statistic of many trials, so that a few odd rows
// neither raise an alarm nor silence one.
//
//	columns and rows             columns.go, rows.go
//	are the rows fixations?      grouping.go
//	are they where they belong?  placing.go, move.go
//	are any there twice?         repeats.go
package fixations

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search"
)

// A Reader reads tables with a row for each fixation or sample, as EyeLink Data Viewer, Tobii Pro Lab and Gazepoint export
// them, and EyeLink's .asc files. In a table without x and y, each row is a trial.
type Reader struct {
	// Columns maps heed's names (subject, session, block, condition, trial, display, fixation, x, y, duration, eye, movement,
	// onset, offset, start_x, start_y, and those of Variables) to the lab's. An empty one says that there is no such column.
	Columns map[string]string
	// Display is heed's name for the column that names what was shown, if not display.
	Display string
	// Variables lists the headers of the caller's own columns, first choice first, and may replace those of the display.
	Variables map[string][]string
	// Terms names the columns that formulas use, by heed's names or the lab's. A trial has the values in its first row.
	Terms []string
	// RowPerTrial passes over x and y.
	RowPerTrial bool
}

// A Trial is one search, as a file holds it.
type Trial struct {
	Subject, Session, Condition string
	Name                        string // its own in the file, if it has one

	Fixations []search.Point // in order; NaN where the eye was lost
	Durations []float64      // of each in seconds, from the display's onset; nil if the file has none
	Start     *search.Point  // nil unless the file gives it
	Measured  bool           // the file has coordinates
	Fractions bool           // which are fractions of the screen, as Gazepoint's are

	Columns map[string]string // its value of each of [Reader.Terms]
	Place   input.Place       // of its first row

	block string
	row   int
}

// Scale multiplies the trial's coordinates by a width and a height.
func (t *Trial) Scale(width, height float64) {
	for i, p := range t.Fixations {
		t.Fixations[i] = search.Point{X: p.X * width, Y: p.Y * height}
	}
}

// A Shown is a trial, and what the caller made of its first row.
type Shown[D any] struct {
	Trial
	Display D
}

// Data are the trials of some files.
type Data[D any] struct {
	Trials   []Shown[D] // file by file
	Files    []string
	Warnings []input.Message
}

// A source is what one table held.
type source[D any] struct {
	Data[D]
	name string
	raw  bool // it is the tracker's own recording
}

// Read reads the files, or the tables in folders. It calls describe with the first row of each trial, for several files at once.
func Read[D any](ctx context.Context, r Reader, describe func(Row) (D, error), paths ...string) (*Data[D], error) {
	f, err := r.format()
	if err != nil {
		return nil, err
	}
	sources, found, err := table.Each(ctx, paths, f.roles.Hoped(), func(file *table.Sheet) (source[D], error) {
		return readSheet(&sheet{format: f, Sheet: file}, describe)
	})
	if err != nil {
		return nil, err
	}
	data := &Data[D]{Files: found.Files, Warnings: found.Warnings}
	var spellings table.Spellings
	first := map[string]source[D]{} // by subject
	for _, s := range sources {
		data.Trials, data.Warnings = append(data.Trials, s.Trials...), append(data.Warnings, s.Warnings...)
		for _, t := range s.Trials {
			if err := cmp.Or(spellings.Add("subject", t.Subject, t.Place), spellings.Add("condition", t.Condition, t.Place)); err != nil {
				return nil, err
			}
			if other, known := first[t.Subject]; !known {
				first[t.Subject] = s
			} else if other.raw != s.raw { // Data Viewer has probably made the one from the other
				return nil, input.Errorf("subject %q is in both %s and %s, which may hold the same trials; give the recordings or the tables, not both", t.Subject, other.name, s.name)
			}
		}
	}
	return data, nil
}

func readSheet[D any](s *sheet, describe func(Row) (D, error)) (source[D], error) {
	read := source[D]{name: s.Name, raw: s.Recording != nil}
	if err := s.open(); err != nil {
		return read, err
	}
	trials, err := s.trials()
	if err != nil {
		return read, err
	}
	for _, t := range trials {
		display, err := describe(Row{s, t.row})
		if err != nil {
			return read, err
		}
		read.Trials = append(read.Trials, Shown[D]{t, display})
	}
	read.Warnings = s.warnings
	return read, nil
}

// sortTrials puts the trials of each block in the order of their numbers, if each has a number of its own.
func sortTrials(trials []Trial) {
	type block struct{ subject, session, block string }
	type rank struct{ block, trial int }
	blocks, byRank := map[block]int{}, map[rank]Trial{}
	for _, t := range trials {
		b := block{t.Subject, t.Session, t.block}
		if _, known := blocks[b]; !known {
			blocks[b] = len(blocks)
		}
		if number, err := strconv.Atoi(t.Name); err == nil {
			byRank[rank{blocks[b], number}] = t
		}
	}
	if len(byRank) < len(trials) {
		return
	}
	inOrder := func(a, b rank) int { return cmp.Or(cmp.Compare(a.block, b.block), cmp.Compare(a.trial, b.trial)) }
	for i, rank := range slices.SortedFunc(maps.Keys(byRank), inOrder) {
		trials[i] = byRank[rank]
	}
}
