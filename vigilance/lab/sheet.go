package lab

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/guard"
	"github.com/heed-models/heed/internal/table"
)

// A sheet is a table whose columns have been given their parts.
type sheet struct {
	*source
	file   *table.Sheet
	inName map[string]string // the labels in its name, by role

	onset, duration, start, outcome, trial, strength *table.Column

	responses    []*table.Column  // of which each row fills at most one
	labelColumns [4]*table.Column // for labelRoles; nil where the label is the same for the whole table
	fixedLabels  [4]string
	extraColumns []*table.Column
	pickers      [pickings][]matcher
}

// hoped returns the names by which the header is recognised.
func (d *dialect) hoped() (names []string) {
	for _, role := range roles {
		if name, mapped := d.columns[role]; !mapped || name != "" {
			names = append(names, table.Headings(cmp.Or(name, role))...)
		}
	}
	return names
}

// read returns a table's rows as they stand. It makes those checks of the whole table that need its other columns.
func (d *dialect) read(ctx context.Context, file *table.Sheet) (*source, error) {
	s := &sheet{source: &source{dialect: d, name: file.Name}, file: file}
	readRecords := func() error { return s.readRecords(ctx) }
	for _, step := range []func() error{s.recognise, s.findMatches, s.findColumns, s.checkEveryRowIsATrial, readRecords, s.checkClock, s.findOutcomes, s.findUnreadResponses, s.readExtras} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return s.source, nil
}

// recognise makes sure that the sheet is a trial table before it asks anything of its name, for it may be someone's notes.
func (s *sheet) recognise() (err error) {
	for _, role := range []string{"onset", "response"} {
		if _, err := s.find(role); err != nil {
			return err
		}
	}
	s.inName, err = s.labelsInName(s.file)
	return err
}

func (s *sheet) findColumns() (err error) {
	found := map[string]*table.Column{}
	for _, role := range roles {
		if s.inName[role] == "" {
			found[role], err = s.find(role)
			if err != nil {
				return err
			}
		}
	}
	timed := func(role string) *table.Column { return found[role].WithMissing(s.Missing...).WithUnit(s.units[role]) }
	s.onset, s.duration = timed("onset"), timed("duration")
	s.findResponses(found["response"])
	s.outcome, s.trial, s.strength = found["outcome"], found["trial"], found["strength"]
	s.start = found["start"].WithUnit(s.units["start"]) // a code of 0 is no reason to lose the first trial's start
	if _, mapped := s.columns["start"]; !mapped && !s.onOnsetsClock(s.start) {
		s.start, found["start"] = nil, nil
	}
	for i, role := range labelRoles {
		s.labelColumns[i], s.fixedLabels[i] = found[role].WithNames(), s.inName[role]
	}
	s.fixedLabels[1] = cmp.Or(s.fixedLabels[1], s.file.ShortName)
	s.noteSubjectColumn(found)
	s.noteParts(found)
	s.findExtras(found)

	switch {
	case s.outcome == nil && len(s.Outcomes) > 0:
		return input.Errorf("%s has no outcome column for %v to decode; name it with %v", s.name, outcomesSetting, s.alsoColumn("outcome", "NAME"))
	case s.isFromPEBL():
		return input.Errorf("%s has negative times in PEBL's layout, where a false start is minus the time since the wait began; if that is so here, add %v, "+
			"and if a negative time is how long before the signal the response came, %v", s.name, falseStartsSetting.To(FromTrialStart), falseStartsSetting.To(FromSignal))
	case s.RowPerStimulus && s.trial == nil:
		return input.Errorf("%s has a row for each stimulus, and no column that numbers their trials; name it with %v", s.name, s.alsoColumn("trial", "NAME"))
	case s.RowPerStimulus && s.outcome == nil && len(s.NoGo) == 0:
		return input.Errorf("%s has a row for each stimulus; say which of them are not signals with %v", s.name, noGoSetting.To("COLUMN=VALUE"))
	}
	return nil
}

// findResponses readies the columns that hold the responses, in which a code for a false start is no time.
func (s *sheet) findResponses(joined *table.Column) {
	for _, column := range joined.Parts() {
		codes := slices.Clone(s.Missing)
		for _, m := range s.Premature {
			if named := s.file.Column(m.Column); m.And == nil && (m.Column == "response" || named != nil && named.Index == column.Index) {
				codes = append(codes, m.Value)
			}
		}
		s.responses = append(s.responses, column.WithMissing(codes...).WithUnit(s.units["response"]))
	}
}

// findUnreadResponses notes a table that has more than one of the names for the response, where a later one fills the first's gaps.
func (s *sheet) findUnreadResponses() error {
	for _, name := range table.Headings(s.columns["response"])[1:] {
		other := s.file.Column(name).WithMissing(s.Missing...)
		if other == nil || len(s.responses) > 1 || other.Index == s.responses[0].Index {
			continue
		}
		for r := range rowsOf(s.source) {
			if row := int(r.row); s.responses[0].Missing(row) && !other.Missing(row) {
				s.unused = input.Messagef("%s: only the column %q is read, though %q is filled where that is empty, as in row %d; if both hold responses, timed alike, use %v",
					s.name, s.column("response"), name, r.line, s.alsoColumn("response", s.column("response")+"+"+name))
				return nil
			}
		}
	}
	return nil
}

// isFromPEBL reports whether a table has the columns of PEBL's psychomotor vigilance task, and false starts that the format
// does not explain. Their times cannot show what they are counted from.
func (s *sheet) isFromPEBL() bool {
	if s.FalseStartsFrom != "" || !s.FromOnset || s.noWait || table.Key(s.onset.Name) != "isi" || s.file.Column("sub") == nil || s.file.Column("type") == nil {
		return false
	}
	for row := range s.file.Len() {
		if x, _ := s.responses[0].Float(row); x < 0 && !guard.IsCode(x) && !s.isExcluded(row) {
			return true
		}
	}
	return false
}

// trialNumbers matches the [table.Key] of the usual names for a trial's number, PsychoPy's and jsPsych's among them.
var trialNumbers = regexp.MustCompile(`^trial(n|no|nr|num|number|count|idx|index)$|^trials?thisn$`)

// find returns the column for a role, or nil. One that was not asked for plays its part only if it holds the right kind
// of value, for "trial" and "start" have many meanings.
func (s *sheet) find(role string) (*table.Column, error) {
	name, mapped := s.columns[role]
	if role == "onset" && !s.noWait || role == "response" || name != "" {
		require, mend := s.file.Require, input.Messagef("say which is which, as in %v", columnsSetting.To("onset=NAME,response=NAME,outcome=NAME,condition=NAME"))
		if slices.Contains(labelRoles, role) || role == "response" {
			require = s.file.RequireLabels
		} else if role == "onset" && !mapped {
			mend = input.Messagef("%v, or if no column holds the wait for the signal, %v", mend, columnsSetting.To("onset=,response="+cmp.Or(s.columns["response"], "NAME")))
		}
		return require(cmp.Or(name, role), "%v", mend)
	}
	column := s.file.Column(role)
	if i := slices.IndexFunc(s.file.Header, func(h string) bool { return trialNumbers.MatchString(table.Key(h)) }); role == "trial" && column == nil && i >= 0 {
		column = s.file.At(i)
	}
	suits := !mapped && column != nil && !slices.ContainsFunc(roles, func(other string) bool { return s.columns[other] == column.Name })
	switch {
	case !suits:
	case role == "trial":
		suits = s.holds(column, isTrialNumber)
	case role == "start":
		suits = s.holds(column.WithUnit(s.units[role]), func(float64) bool { return true })
	case role == "strength":
		suits = s.holds(column, func(float64) bool { return true })
	default:
		suits = false
		for row := 0; row < s.file.Len() && !suits; row++ {
			suits = column.Raw(row) != ""
		}
	}
	if !suits {
		column = nil
	}
	return column, nil
}

func isTrialNumber(x float64) bool { return x == math.Trunc(x) && math.Abs(x) <= math.MaxInt32 }

// holds reports whether a column has numbers, and nothing but numbers that pass a test, in the rows that are kept.
func (s *sheet) holds(c *table.Column, test func(float64) bool) (found bool) {
	for row := range s.file.Len() {
		switch x, err := c.Float(row); {
		case err == nil && math.IsNaN(x):
		case err == nil && test(x):
			found = true
		case !s.isExcluded(row):
			return false
		}
	}
	return found
}

// onOnsetsClock reports whether most onsets come after the starts in a column. Many tables give the start on the
// session's clock and time all else from it.
func (s *sheet) onOnsetsClock(starts *table.Column) bool {
	if starts == nil || s.noWait {
		return false
	}
	balance := 0
	for row := range s.file.Len() {
		start, _ := starts.Float(row)
		onset, _ := s.onset.Float(row)
		if wait := onset/s.perSecond("onset") - start/s.perSecond("start"); wait >= 0 {
			balance++
		} else if wait < 0 {
			balance -= 4
		}
	}
	return balance > 0
}

func (s *sheet) noteParts(found map[string]*table.Column) {
	for _, role := range roles {
		if found[role] == nil {
			continue
		}
		part := Part{Role: role, Column: strings.Clone(found[role].Name)}
		if slices.Contains(timeRoles, role) {
			part.Unit, part.Clock = unitName(s.units[role]), "trial"
			if role == "response" && s.FromOnset {
				part.Clock = "onset"
			} else if role != "duration" && s.start != nil {
				part.Clock = "session"
			}
		}
		s.parts = append(s.parts, part)
	}
	for p := markingNoGo; p < pickings; p++ {
		for _, m := range s.matches(p) {
			if part := (Part{Role: markRoles[p], Column: m.Column}); !slices.Contains(s.parts, part) {
				s.parts = append(s.parts, part)
			}
		}
	}
}

// markRoles name the parts of the columns that mark a kind of row.
var markRoles = [pickings]string{markingNoGo: "no-go", markingPremature: "premature", markingIncorrect: "incorrect"}

// findExtras picks the columns to carry: all that a trial does not give back as they were.
func (s *sheet) findExtras(found map[string]*table.Column) {
	for i, name := range s.file.Header {
		used := slices.ContainsFunc(roles, func(role string) bool {
			return found[role] != nil && found[role].Index == i && role != "trial" && role != "start" && role != "strength"
		})
		if (s.Carry || len(s.Terms) > 0) && name != "" && !used {
			s.extraColumns = append(s.extraColumns, s.file.At(i))
		}
	}
}
