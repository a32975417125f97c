package lab

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/table"
)

// checkSpellings refuses two subjects, or two conditions, whose names are nearly the same. Usually one is a slip, which
// would split a group in two; but "Aa" and "AA" may really differ, so they cannot be merged either.
func checkSpellings(sources []*source) error {
	var spellings table.Spellings
	for _, s := range sources {
		for _, l := range s.labels {
			if l.firstLine == 0 {
				continue
			}
			place := input.Place{File: s.name, Row: l.firstLine}
			if err := cmp.Or(spellings.Add("subject", l.subject, place), spellings.Add("condition", l.condition, place)); err != nil {
				return err
			}
		}
	}
	return nil
}

// subjectNames matches the [table.Key] of the other usual names for a subject.
var subjectNames = regexp.MustCompile(`^(participant|subject|subj|sub|animal|mouse|rat|monkey|observer)(id|name|n[or]|num|number)?$`)

// noteSubjectColumn looks for a column that names the subjects, and that the caller may have overlooked.
func (s *sheet) noteSubjectColumn(found map[string]*table.Column) {
	if _, mapped := s.columns["subject"]; mapped || found["subject"] != nil || s.inName["subject"] != "" {
		return
	}
	i := slices.IndexFunc(s.file.Header, func(name string) bool { return subjectNames.MatchString(table.Key(name)) })
	if i < 0 {
		i = slices.Index(s.file.Header, "level_0") // the keys of tables that pandas joined
	}
	if i < 0 || slices.ContainsFunc(roles, func(role string) bool { return found[role] != nil && found[role].Index == i }) {
		return
	}
	column, first := s.file.At(i), ""
	s.otherSubjects = strings.Clone(column.Name)
	for row := 0; row < s.file.Len() && !s.severalSubjects; row++ {
		if name := column.Label(row); name != "" && !s.isExcluded(row) {
			first = cmp.Or(first, name)
			s.severalSubjects = name != first
		}
	}
}

// warnOfUnnamed says where tables that may be of different subjects are taken for one, and where only some tables name
// their subject or condition.
func (c *Cohort) warnOfUnnamed(sources []*source) {
	for _, role := range []string{"subject", "condition"} {
		unnamed := slices.DeleteFunc(slices.Clone(sources), func(s *source) bool {
			return slices.ContainsFunc(s.labels, func(l *labels) bool {
				return role == "subject" && l.subject != "" || role == "condition" && l.condition != ""
			})
		})
		several := slices.IndexFunc(unnamed, func(s *source) bool { return s.severalSubjects })
		switch n := len(unnamed); {
		case several >= 0 && role == "subject":
			s := unnamed[several]
			c.warn("%s: all rows are taken for one subject's, though the column %q names several; to tell them apart, use %v",
				s.name, s.otherSubjects, s.alsoColumn("subject", s.otherSubjects))
		case n > 0 && n < len(sources):
			c.warn("%s names no %s, though other tables do (%d of the %d name none); such trials are kept apart, as a %s with no name",
				unnamed[0].name, role, n, len(sources), role)
		case n > 1 && role == "subject":
			c.warn("the %d tables name no subject, and are taken for sessions of one; if they are of several, use %v or %v",
				n, patternSetting.To("{subject}"), sources[0].alsoColumn("subject", cmp.Or(sources[0].otherSubjects, "NAME")))
		}
	}
}
