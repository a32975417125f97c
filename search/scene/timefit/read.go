package timefit

import (
	"cmp"
	"context"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/guard"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search/scene/dataset"
)

var headings = map[string][]string{
	"subject": {"subject", "participant", "subj", "subject_id", "participant_id", "subject_nr"}, "session": {"session"}, "condition": {"condition", "task"},
	"picture":  {"picture", "image", "display"},
	"set_size": {"set_size", "size"}, "present": {"present", "target_present", "target"},
	"reaction_time": {"reaction_time", "reaction_time_ms", "response_time", "rt", "rt_ms"},
	"correct":       {"correct", "accuracy", "acc"}, "error": {"error"},
}

func naming(columns string) input.Setting { return input.Field("Reader.Columns").To(columns) }

// A Reader reads tables with a row for each trial.
type Reader struct {
	Displays *dataset.Dataset
	// Columns maps heed's names to the lab's: subject, session, condition, picture, set_size, present, reaction_time, and correct
	// or error.
	Columns map[string]string
	// Conditions maps the trials' names for conditions to the displays', where they differ.
	Conditions map[string]string
	// TimeUnit is that of the reaction times. If it is 0, a table whose median is above 50 is in milliseconds, and any other in seconds.
	TimeUnit time.Duration
	Terms    []string      // the columns that formulas use
	Exclude  []input.Match // picks rows to leave out
}

// Data are a lab's trials.
type Data struct {
	Subjects []Subject
	Files    []string
	Warnings []input.Message
	// These trials were left out: by [Reader.Exclude], and for having no reaction time.
	Excluded, Unanswered int
}

// A row is a trial, with where it came from.
type row struct {
	Trial
	subject string
	place   input.Place
}

// A file is what one table gave.
type file struct {
	rows                 []row
	excluded, unanswered int
}

// Read reads tables, or folders of them. A table without a column for the subject is one subject's.
func (r Reader) Read(ctx context.Context, paths ...string) (*Data, error) {
	roles, err := table.Roles{Usual: headings}.With(r.Columns)
	if err != nil {
		return nil, err
	}
	displays := newCatalogue(r.Displays, r.Conditions)
	files, sources, err := table.Each(ctx, paths, roles.Hoped(), func(s *table.Sheet) (file, error) {
		columns, err := roles.Find(s)
		if err != nil {
			return file{}, err
		}
		return (&sheet{Reader: r, Sheet: s, columns: columns, displays: displays}).read()
	})
	if err != nil {
		return nil, err
	}
	d := &Data{Files: sources.Files, Warnings: sources.Warnings}
	for _, f := range files {
		d.Excluded, d.Unanswered = d.Excluded+f.excluded, d.Unanswered+f.unanswered
	}
	if len(r.Exclude) > 0 && d.Excluded == 0 {
		d.warn("%v matches no trial", input.Field("Reader.Exclude"))
	}
	if d.Unanswered > 0 {
		d.warn("left out %d trials that have no reaction time", d.Unanswered)
	}
	return d, d.gather(files)
}

func (d *Data) warn(format string, args ...any) {
	d.Warnings = append(d.Warnings, input.Messagef(format, args...))
}

// A sheet is one table, with its columns found.
type sheet struct {
	Reader
	*table.Sheet
	displays       catalogue
	columns, terms map[string]*table.Column
}

func (s *sheet) column(name string) *table.Column {
	return cmp.Or(s.columns[strings.ToLower(name)], s.Column(name))
}

func (s *sheet) check() error {
	switch {
	case s.columns["reaction_time"] == nil:
		return s.Lacks("reaction_time", "name yours with %v", naming("reaction_time=NAME"))
	case s.columns["correct"] == nil && s.columns["error"] == nil:
		return s.Lacks("correct", "say which column tells right answers from wrong with %v or %v", naming("correct=NAME"), naming("error=NAME"))
	case s.columns["picture"] == nil && s.columns["present"] == nil:
		return s.Lacks("picture", "a trial needs that, or else its condition, set_size and present; name yours with %v", naming("picture=NAME"))
	}
	s.terms = map[string]*table.Column{}
	for _, name := range s.Terms {
		switch column := s.column(name); {
		case name == effects.TimeOnTask:
			s.terms["session"] = s.columns["session"] // which it is counted within
		case column == nil:
			return s.Lacks(name, "a formula can use those, and %s", effects.TimeOnTask)
		default:
			s.terms[name] = column
		}
	}
	return nil
}

// excluded returns which rows [Reader.Exclude] picks.
func (s *sheet) excluded() ([]bool, error) {
	picked := make([]bool, s.Len())
	for _, rule := range s.Exclude {
		all := slices.Repeat([]bool{true}, s.Len())
		for m := &rule; m != nil; m = m.And {
			if s.column(m.Column) == nil {
				return nil, s.Lacks(m.Column, "check %v", input.Field("Reader.Exclude"))
			}
			matches := s.column(m.Column).Matcher(m.Value)
			for i := range all {
				all[i] = all[i] && matches(i)
			}
		}
		for i := range picked {
			picked[i] = picked[i] || all[i]
		}
	}
	return picked, nil
}

// times returns each row's in seconds, or NaN where it has none: an empty cell, a number up to 0, or a code such as 9999.
func (s *sheet) times() (times []float64, err error) {
	const milliseconds, fastest, slowest = 50, 0.1, 50 // limits of the median
	column := s.columns["reaction_time"]
	if s.TimeUnit != 0 {
		column = column.WithUnit(s.TimeUnit)
	}
	times = make([]float64, s.Len())
	for i := range times {
		times[i], err = column.Float(i)
		if err != nil {
			return nil, err
		}
	}
	code, coded := guard.MissingCode(times)
	for i, t := range times {
		if t <= 0 || coded > 0 && t == code {
			times[i] = math.NaN()
		}
	}
	median, unit := guard.NewSample(slices.Clone(times)).Quantile(0.5), time.Second
	if median > milliseconds {
		unit = time.Millisecond
	}
	seconds := cmp.Or(s.TimeUnit, unit).Seconds()
	if median*seconds < fastest || median*seconds > slowest {
		return nil, input.Errorf("%s: the median of %q is %.3g s, which is no reaction time; check %v, and that times count from the display's onset",
			s.Name, column.Name, median*seconds, input.Field("Reader.TimeUnit"))
	}
	for i := range times {
		times[i] *= seconds
	}
	return times, nil
}

func (s *sheet) read() (f file, err error) {
	if err := s.check(); err != nil {
		return f, err
	}
	times, err := s.times()
	excluded, fault := s.excluded()
	if err := cmp.Or(err, fault); err != nil {
		return f, err
	}
	for i, t := range times {
		switch {
		case excluded[i]:
			f.excluded++
		case math.IsNaN(t):
			f.unanswered++
		default:
			own, err := s.row(i)
			if err != nil {
				return f, err
			}
			own.Time = t
			f.rows = append(f.rows, own)
		}
	}
	return f, nil
}

func (s *sheet) row(i int) (r row, err error) {
	r.subject, r.place = cmp.Or(s.ShortName, filepath.Base(s.File)), input.Place{File: s.Name, Row: s.Line(i)}
	if subject := s.columns["subject"]; subject != nil {
		r.subject = subject.WithNames().Label(i)
		if r.subject == "" {
			return r, subject.Errorf(i, "the subject is missing; fill it in, or remove the row")
		}
	}
	r.Correct, err = cmp.Or(s.columns["correct"], s.columns["error"]).Bool(i)
	if err != nil {
		return r, err
	}
	r.Correct, r.Label = r.Correct == (s.columns["correct"] != nil), s.columns["condition"].Label(i)
	if len(s.terms) > 0 {
		r.Columns = map[string]string{}
	}
	for name, column := range s.terms {
		r.Columns[name] = column.Term(i)
	}
	r.Stimulus, err = s.stimulus(i, r.Label)
	return r, err
}

func (s *sheet) stimulus(i int, condition string) (st Stimulus, err error) {
	st.Condition = condition
	if s.columns["present"] != nil {
		switch word := strings.ToLower(s.columns["present"].Label(i)); word {
		case "present", "absent":
			st.Present = word == "present"
		default:
			st.Present, err = s.columns["present"].Bool(i)
		}
	}
	if picture := s.columns["picture"].Label(i); picture != "" { // the displays then say whether there is a target
		st, err = s.displays.byPicture(picture, condition)
	} else {
		if err == nil && s.columns["set_size"] != nil {
			st.SetSize, err = s.columns["set_size"].Int(i)
		}
		if err != nil {
			return st, err
		}
		st, err = s.displays.byCell(st.Cell)
	}
	if err != nil {
		return st, s.Errorf(i, "%w", err)
	}
	return st, nil
}
