package lab

import (
	"cmp"
	"math"
	"slices"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/table"
)

// A matcher reports whether a Match picks a row.
type matcher func(row int) bool

// A picking is a purpose for which matches pick rows.
type picking int

const (
	excluding picking = iota
	markingNoGo
	markingPremature
	markingIncorrect
	pickings // their number
)

var pickingSettings = [pickings]input.Setting{excludeSetting, noGoSetting, prematureSetting, incorrectSetting}

func (d *dialect) matches(p picking) []Match {
	return [pickings][]Match{d.excluded, d.NoGo, d.Premature, d.Incorrect}[p]
}

// A matchResult says whether a Match picked any row of a table and, if not, what it may have meant.
type matchResult struct {
	matched bool
	alike   string
}

func (s *sheet) findMatches() (err error) {
	if len(s.excluded) >= math.MaxUint16 {
		return input.Errorf("%v has %d rules, and the limit is %d; leave out fewer values", excludeSetting, len(s.excluded), math.MaxUint16-1)
	}
	for p := range pickings {
		s.pickers[p], s.matchResults[p], err = s.matchers(s.matches(p), pickingSettings[p])
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *sheet) matchers(matches []Match, setting input.Setting) (all []matcher, results []matchResult, err error) {
	for _, match := range matches {
		picks, column, err := s.matcher(match, setting)
		if err != nil {
			return nil, nil, err
		}
		var t matchResult
		for row := 0; row < s.file.Len() && !t.matched; row++ {
			t.matched = picks(row)
		}
		tried := map[string]bool{match.Value: true}
		for row := 0; column != nil && row < s.file.Len() && !t.matched && t.alike == ""; row++ {
			if label := column.Label(row); !tried[label] {
				tried[label] = true
				if table.Alike(label, match.Value) {
					t.alike = label
				}
			}
		}
		all, results = append(all, picks), append(results, t)
	}
	return all, results, nil
}

// matcher also returns the column that the match looks in, which is nil if it looks at a label in the file's name.
func (s *sheet) matcher(match Match, setting input.Setting) (matcher, *table.Column, error) {
	var picks matcher
	var column *table.Column
	if label := s.inName[match.Column]; label != "" {
		same := label == table.Label(match.Value)
		picks = func(int) bool { return same }
	} else {
		var err error
		column, err = s.file.RequireLabels(cmp.Or(s.columns[match.Column], match.Column), "check %v", setting)
		if err != nil {
			// Not wrapped, or the sheet would be taken for notes and skipped.
			return nil, nil, input.Errorf("%v", input.MessageOf(err))
		}
		picks = column.Matcher(match.Value)
	}
	if match.And == nil {
		return picks, column, nil
	}
	also, _, err := s.matcher(*match.And, setting)
	return func(row int) bool { return picks(row) && also(row) }, column, err
}

// firstMatch returns the index of the first matcher that picks a row, or -1.
func firstMatch(matchers []matcher, row int) int {
	return slices.IndexFunc(matchers, func(picks matcher) bool { return picks(row) })
}

func (s *sheet) picks(p picking, row int) bool { return firstMatch(s.pickers[p], row) >= 0 }

func (s *sheet) isExcluded(row int) bool { return s.picks(excluding, row) }

// warnOfUnmatched names each Match that picks no row of any table, which is most often a slip.
func (c *Cohort) warnOfUnmatched(sources []*source, p picking) {
	setting := pickingSettings[p]
	for i, match := range sources[0].matches(p) {
		var all matchResult
		for _, s := range sources {
			t := s.matchResults[p][i]
			all = matchResult{all.matched || t.matched, cmp.Or(all.alike, t.alike)}
		}
		if !all.matched && all.alike != "" {
			c.warn("%v matches no row; the tables spell it %q", setting.To(match), all.alike)
		} else if !all.matched {
			c.warn("%v matches no row", setting.To(match))
		}
	}
}
