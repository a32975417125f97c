package eyelink

import (
	"iter"
	"maps"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// The columns that other packages ask for by name.
const (
	X        = "CURRENT_FIX_X"
	Start    = "CURRENT_FIX_START"
	End      = "CURRENT_FIX_END"
	Duration = "CURRENT_FIX_DURATION"
	Onset    = "IP_START_TIME" // of the display, which is the interest period
	Offset   = "IP_END_TIME"
	Picture  = "IMGLOAD"
	Cue      = "IMGLOAD_BEFORE"
)

var (
	fixationColumns  = []string{"EYE_USED", "CURRENT_FIX_INDEX", Start, End, Duration, X, "CURRENT_FIX_Y"}
	placementColumns = []string{"picture_left", "picture_top", "picture_centre_x", "picture_centre_y", "picture_width", "picture_height"}
)

// Marks say what a recording's variables and messages stand for. Each may be empty.
type Marks struct {
	Display string   // the variable that names the display
	Cues    []string // the variables that name what to look for
	// Onset and Offset are the first words of the messages that mark the display's period, or variables that hold its times.
	Onset, Offset string
}

// A Report is a table with a row for each fixation of each eye during each trial.
type Report struct {
	Header []string

	*Recording
	gallery        *gallery
	pictured, cued bool
	variables      []string
}

// Report lays the recording out as a table.
func (r *Recording) Report(marks Marks) *Report {
	report := &Report{Recording: r, gallery: newGallery(r.trials, marks)}
	variables := map[string]string{}
	for _, t := range r.trials {
		maps.Copy(variables, t.variables)
		report.pictured, report.cued = report.pictured || t.pictures != nil, report.cued || report.gallery.choose(t).cue.file != ""
	}
	report.Header = slices.Concat(fixationColumns, []string{"TRIAL_INDEX", "TRIALID", Onset, Offset}, placementColumns, report.files(Picture, Cue))
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		if !slices.Contains(report.Header, name) {
			report.variables = append(report.variables, strings.Clone(name))
		}
	}
	report.Header = append(report.Header, report.variables...)
	return report
}

// files returns the cells for a display's picture and a cue's, as far as the report has those columns.
func (r *Report) files(display, cue string) []string {
	switch {
	case r.cued:
		return []string{display, cue}
	case r.pictured:
		return []string{display}
	}
	return nil
}

// Rows yields each row with the line at which its trial starts. As in Data Viewer, a trial with no fixation has one row of full stops.
func (r *Report) Rows() iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		for i, t := range r.trials {
			s := r.gallery.choose(t)
			onset, offset := t.period(s, r.gallery.Marks)
			shared := slices.Concat([]string{strconv.Itoa(i + 1), t.id, format(onset), format(offset)}, t.placement(s.display), r.files(s.display.file, s.cue.file))
			for _, name := range r.variables {
				shared = append(shared, t.variables[name])
			}
			rows := r.during(t)
			if rows == nil {
				rows = [][]string{slices.Repeat([]string{"."}, len(fixationColumns))}
			}
			for _, row := range rows {
				if !yield(t.line, append(row, shared...)) {
					return
				}
			}
		}
	}
}

// during returns the fixations that overlap a trial, eye by eye.
func (r *Recording) during(t *trial) (rows [][]string) {
	for _, eye := range slices.Sorted(maps.Keys(r.fixations)) {
		all := r.fixations[eye]
		for n, f := range all[sort.Search(len(all), func(i int) bool { return all[i].end > t.start }):] {
			if f.start >= t.end {
				break
			}
			rows = append(rows, []string{eye, strconv.Itoa(n + 1), format(f.start), format(f.end), f.duration, f.x, f.y})
		}
	}
	return rows
}

// format leaves a time that never came empty.
func format(x float64) string {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return ""
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// Has reports whether any trial has a message that begins with a text, or a time in a variable of that name.
func (r *Recording) Has(mark string) bool {
	return slices.ContainsFunc(r.trials, func(t *trial) bool { return !math.IsNaN(t.when(mark, 0)) })
}

// Messages lists the first words of a typical trial's messages, less its variables.
func (r *Recording) Messages() string {
	var words []string
	for _, m := range r.trials[len(r.trials)/2].messages {
		if word := m.words[0]; !slices.Contains(words, word) && !strings.HasPrefix(word, "TRIAL_VAR") {
			words = append(words, word)
		}
	}
	return strings.Join(words, ", ")
}

// Screens reports whether a typical trial has several screens, with nothing to say which is the display.
func (r *Recording) Screens() bool {
	t := r.trials[len(r.trials)/2]
	return t.pictures == nil && t.appearance(picture{}) == 0 && len(t.all(message.namesScreen)) > 1
}
