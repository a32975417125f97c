package fixations

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/eyelink"
	"github.com/heed-models/heed/internal/table"
)

// headers lists those under which each of heed's columns is found, first choice first. They include those of EyeLink Data
// Viewer (with underscores), Tobii Pro Lab (with spaces) and Gazepoint (FPOG and MEDIA_NAME).
var headers = map[string][]string{
	"subject":   {"subject", "participant", "RECORDING_SESSION_LABEL", "DATA_FILE", "Participant name"},
	"session":   {"session", "RECORDING_SESSION_LABEL", "DATA_FILE", "Recording name"},
	"block":     {"block"},
	"condition": {"condition"},
	"trial":     {"TRIAL_INDEX", "TRIAL_LABEL", "trial"},
	"display":   {"array", "display"},
	"fixation":  {"CURRENT_FIX_INDEX", "fixation", "FPOGID", "Eye movement type index", eyelink.Start},
	"x":         {eyelink.X, "x", "FPOGX", "Fixation point X", "Fixation point X [DACS px]"},
	"y":         {"CURRENT_FIX_Y", "y", "FPOGY", "Fixation point Y", "Fixation point Y [DACS px]"},
	"duration":  {eyelink.Duration, "duration", "FPOGD", "Gaze event duration", "Gaze event duration [ms]"},
	"eye":       {"EYE_USED", "eye"},
	"movement":  {"Eye movement type", "FPOGV"},
	// These are read only where the lab names them.
	"onset": {}, "offset": {}, "start_x": {}, "start_y": {},
}

// trackersDisplays are the headers under which trackers name what was shown.
var trackersDisplays = []string{"Presented Stimulus name", "MEDIA_NAME", eyelink.Picture}

// Name returns the setting that names the lab's columns, as in "x=NAME,y=NAME".
func Name(columns string) input.Setting { return input.Field("Reader.Columns").To(columns) }

// A format is a [Reader], with all its columns under heed's names.
type format struct {
	Reader
	roles table.Roles
}

func (r Reader) format() (*format, error) {
	r.Display = cmp.Or(r.Display, "display")
	usual := maps.Clone(headers)
	maps.Copy(usual, r.Variables)
	usual["display"] = slices.Concat(usual["display"], trackersDisplays)
	roles, err := table.Roles{Usual: usual, Aliases: map[string][]string{"display": {r.Display, "array"}}}.With(r.Columns)
	return &format{r, roles}, err
}

// A sheet is one table, with its columns found.
type sheet struct {
	*format
	*table.Sheet
	columns    map[string]*table.Column // by heed's names; nil if absent
	terms      map[string]*table.Column // by the names in Terms
	start, end *table.Column            // of each fixation, if an onset or an offset needs them
	warnings   []input.Message
}

func (s *sheet) warn(format string, args ...any) {
	s.warnings = append(s.warnings, input.Messagef("%s: %v", s.Name, input.Messagef(format, args...)))
}

func (s *sheet) open() (err error) {
	roles := s.roles
	if s.Recording != nil {
		roles.Named, err = s.markRecording()
		if err != nil {
			return err
		}
	}
	s.columns, err = roles.Find(s.Sheet)
	if err != nil {
		return err
	}
	if s.columns["onset"] != nil || s.columns["offset"] != nil {
		s.start, s.end = s.Column(eyelink.Start), s.Column(eyelink.End)
	}
	switch {
	case s.columns["display"] == nil:
		_, err = s.Require(s.Display, "say which column names what was shown, with %v", Name(s.Display+"=NAME"))
	case (s.columns["start_x"] == nil) != (s.columns["start_y"] == nil):
		err = input.Errorf("a start needs both coordinates; name them with %v", Name("start_x=NAME,start_y=NAME"))
	case s.columns["offset"] != nil && s.start == nil:
		_, err = s.Require(eyelink.Start, "an offset needs the start of each fixation, on the same clock")
	case s.columns["onset"] != nil && s.end == nil:
		_, err = s.Require(eyelink.End, "an onset needs the end of each fixation, on the same clock")
	}
	return cmp.Or(err, s.findTerms())
}

// markRecording tells a recording what its variables and messages stand for, and returns the headers to read it by.
func (s *sheet) markRecording() (map[string]string, error) {
	marks := eyelink.Marks{Onset: s.roles.Named["onset"], Offset: s.roles.Named["offset"]}
	for _, mark := range []string{marks.Onset, marks.Offset} {
		if mark != "" && !s.Recording.Has(mark) {
			return nil, input.Errorf("%s has no message %q in any trial (one has %s); mend it in %v", s.Name, mark, s.Recording.Messages(), input.Field("Reader.Columns"))
		}
	}
	if marks.Onset == "" && s.Recording.Screens() {
		s.warn("whole trials were read, though they have several screens (%s); mark the search with %v", s.Recording.Messages(), Name("onset=MESSAGE"))
	}
	if display, _ := s.roles.Column(s.Sheet, "display"); display != nil { // a column that is lacking is refused once the sheet is marked
		marks.Display = display.Name
	}
	for _, role := range []string{"cue", "target"} {
		named, _ := s.roles.Column(s.Sheet, role)
		if cue := cmp.Or(named, s.Column(role)); cue != nil {
			marks.Cues = append(marks.Cues, cue.Name)
		}
	}
	mapped := maps.Clone(s.roles.Named)
	mapped["onset"], mapped["offset"] = eyelink.Onset, eyelink.Offset
	return mapped, s.Mark(marks)
}

// findTerms finds the columns of [Reader.Terms].
func (s *sheet) findTerms() error {
	s.terms = map[string]*table.Column{}
	for _, name := range s.Terms {
		column, subject := Row{sheet: s}.column(name), s.columns["subject"]
		switch {
		case name == effects.TimeOnTask:
			name, column = "session", s.columns["session"] // which it is counted within
		case column == nil:
			_, err := s.Require(name, "a formula can use those, and %s", effects.TimeOnTask)
			return err
		case subject != nil && column.Name == subject.Name:
			return input.Errorf("leave %s out of the formulas: each subject gets its own intercept and slopes anyway", name)
		}
		s.terms[name] = column
	}
	return nil
}

// A Row is the first of a trial. Its methods take heed's name for a column or else the lab's, and one that the table lacks
// has only missing cells.
type Row struct {
	sheet *sheet
	index int
}

func (r Row) column(name string) *table.Column {
	if name == r.sheet.Display {
		name = "display"
	}
	if column, known := r.sheet.columns[strings.ToLower(name)]; known {
		return column
	}
	return r.sheet.Column(name)
}

// File returns the path of the table.
func (r Row) File() string { return r.sheet.File }

// Measured reports whether the table has coordinates.
func (r Row) Measured() bool {
	return !r.sheet.RowPerTrial && r.sheet.columns["x"] != nil && r.sheet.columns["y"] != nil
}

// Has reports whether the table has a column.
func (r Row) Has(column string) bool { return r.column(column) != nil }

// Unread returns the headers of the columns that heed has no name for.
func (r Row) Unread() []string {
	return slices.DeleteFunc(slices.Clone(r.sheet.Header), func(header string) bool {
		for _, column := range r.sheet.columns {
			if column != nil && column.Name == header {
				return true
			}
		}
		return false
	})
}

// Lacks returns the error for a table that lacks a column, which ends with a format that says what to do.
func (r Row) Lacks(column, mend string, args ...any) error {
	return r.sheet.Lacks(column, mend, args...)
}

// Label returns a cell in the form in which names are compared, or "" if it is missing.
func (r Row) Label(column string) string { return r.column(column).Label(r.index) }

// Name is [Row.Label] for a cell in which a word such as NA may be a name: someone's initials, or a condition.
func (r Row) Name(column string) string {
	return cmp.Or(r.Label(column), strings.Clone(r.column(column).Raw(r.index)))
}

// Text returns a cell as it stands, or "" if it is missing.
func (r Row) Text(column string) string { return r.column(column).Text(r.index) }

// Float returns a cell's number, or NaN if it is missing.
func (r Row) Float(column string) (float64, error) { return r.column(column).Float(r.index) }

// Bool reads true, yes or 1, and false, no or 0, from a cell that is not missing.
func (r Row) Bool(column string) (bool, error) { return r.column(column).Bool(r.index) }

// Errorf returns an error that names the cell.
func (r Row) Errorf(column, format string, args ...any) error {
	return r.column(column).Errorf(r.index, format, args...)
}
