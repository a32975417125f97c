package scanpath

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/search/fixations"
)

// A Reader reads searches of arrays, in either of two forms: a row for each trial, with a sequence of positions, or
// the coordinates that package [fixations] reads.
type Reader struct {
	Experiment *Experiment
	Screen     *Screen
	// Columns maps heed's names (sequence, and those of [fixations.Reader]) to the lab's.
	Columns map[string]string
	// MergeRepeats counts successive fixations on one item as one.
	MergeRepeats bool
	// StartAtFirst takes each trial's first fixation for its start, in place of the layout's. It needs coordinates.
	StartAtFirst bool
	// Terms names the columns that formulas use, by heed's names or the lab's. A trial has the values in its first row.
	Terms []string
}

// Read reads the files, or the tables in folders. Every fixation in them is either counted or has its fate recorded.
// Tables that fit the layout only when shifted, swapped, mirrored or renumbered are refused.
func (r *Reader) Read(ctx context.Context, paths ...string) (*Data, error) {
	if err := r.Screen.validate(); err != nil {
		return nil, err
	}
	// Data Viewer copies every trial variable into each row, so beside coordinates one called sequence is ours only if it is named.
	reader := fixations.Reader{Columns: r.Columns, Terms: r.Terms, Variables: map[string][]string{"sequence": {"sequence"}},
		RowPerTrial: slices.ContainsFunc(slices.Collect(maps.Keys(r.Columns)), func(role string) bool { return strings.EqualFold(role, "sequence") })}
	displays := indexDisplays(r.Experiment)
	read, err := fixations.Read(ctx, reader, func(row fixations.Row) (Recording, error) { return r.describe(row, displays) }, paths...)
	if err != nil {
		return nil, err
	}
	searches := make([]fixations.Search, len(read.Trials))
	for i := range read.Trials {
		t := &read.Trials[i]
		if err := r.place(&t.Trial, &t.Display); err != nil {
			return nil, err
		}
		searches[i] = r.Screen.search(&t.Trial, r.Experiment.Displays[t.Display.Display], t.Display.Display)
	}
	repeats := fixations.FindRepeats(searches)
	if err := cmp.Or(r.check(searches), repeats.Relabelled); err != nil {
		return nil, err
	}
	data := &Data{Warnings: append(read.Warnings, repeats.Warnings...)}
	var recordings []Recording
	for i, s := range searches {
		if !repeats.Copies[s.Trial] {
			recordings, data.Coordinates = append(recordings, read.Trials[i].Display), data.Coordinates || s.Measured
		}
	}
	for _, own := range bySubject(recordings) {
		for i := range own {
			own[i].Name = cmp.Or(own[i].Name, strconv.Itoa(i+1))
			own[i].applyOrderRules(r.Experiment.Displays[own[i].Display].Target, r.MergeRepeats)
		}
		if err := data.add(r.Experiment, own); err != nil {
			return nil, err
		}
	}
	return data, nil
}

// describe reads a trial's display and, if it has no coordinates, its sequence.
func (r *Reader) describe(row fixations.Row, displays displayIndex) (recording Recording, err error) {
	if !row.Measured() && !row.Has("sequence") {
		return recording, row.Lacks("sequence", "fixations need it, or else x and y (CURRENT_FIX_X and CURRENT_FIX_Y); name yours with %v or %v",
			fixations.Name("sequence=NAME"), fixations.Name("x=NAME,y=NAME"))
	}
	index, known := displays.findFile(row.Name("display"))
	if !known {
		return recording, row.Errorf("display", "%.40q is not in the table of displays, whose names are like %q; add it there, or remove the trial",
			row.Name("display"), r.Experiment.Displays[0].Name)
	}
	// This catches a table of displays that belongs to another experiment, or to another subject.
	d := r.Experiment.Displays[index]
	if position, err := strconv.Atoi(row.Label("target_position")); err == nil && max(position, 0) != d.Target+1 {
		return recording, row.Errorf("target_position", "found %d, but the table of displays gives %d for %q; make them agree, counting from 1 with 0 for no target",
			position, d.Target+1, d.Name)
	}
	recording.Display = index
	if !row.Measured() {
		recording.Fixations, err = readSequence(row, d)
	}
	return recording, err
}

// place completes the recording of a trial with the item that each point is on. If the trial has a sequence, it is the trial
// that is completed, with the point that each item is at.
func (r *Reader) place(t *fixations.Trial, recording *Recording) error {
	if size := r.Screen.Size; t.Fractions && r.Screen.Layout.Spacing() > 2 { // or else the positions are fractions too
		if size == (Size{}) {
			return input.Place{File: t.Place.File}.Errorf("FPOGX and FPOGY are fractions of the screen; give its size, in the unit of the positions, as in %v",
				input.Field("Screen.Size").To("1920x1080"))
		}
		t.Scale(size.Width, size.Height)
	}
	if r.StartAtFirst && !t.Measured {
		return input.Place{File: t.Place.File}.Errorf("sequences do not say where a first fixation was; leave out %v, or name each trial's start with %v",
			input.Field("Reader.StartAtFirst").To(true), fixations.Name("start_x=NAME,start_y=NAME"))
	}
	if r.StartAtFirst && t.Fixations != nil && !lost(t.Fixations[0]) && !r.Screen.off(t.Fixations[0]) {
		t.Start = new(t.Fixations[0])
	}
	recording.Subject, recording.Condition, recording.Name, recording.Start, recording.columns = t.Subject, t.Condition, t.Name, t.Start, t.Columns
	screen := r.ScreenOf(recording)
	for n, p := range t.Fixations {
		recording.Fixations = append(recording.Fixations, screen.locate(p, r.Experiment.Displays[recording.Display], n == 0))
	}
	if !t.Measured {
		t.Fixations = pointsOf(recording.Fixations, screen.Layout)
	}
	return nil
}

// bySubject groups recordings, with the subjects in order of appearance.
func bySubject(recordings []Recording) (groups [][]Recording) {
	index := map[string]int{}
	for _, r := range recordings {
		i, known := index[r.Subject]
		if !known {
			i, index[r.Subject] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], r)
	}
	return groups
}
