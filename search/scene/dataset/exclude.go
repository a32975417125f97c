package dataset

import (
	"slices"
	"strings"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/table"
)

// An Exclusion counts the trials that one of [Reader.Exclude] left out.
type Exclusion struct {
	Match  *input.Match
	Trials int
}

// exclusion returns the first rule that picks a trial, or nil. Cell gives the trial's value in a column, if the file has that.
func (r Reader) exclusion(file string, cell func(column string) (string, bool)) (*input.Match, error) {
	for i := range r.Exclude {
		picks := true
		for m := &r.Exclude[i]; m != nil; m = m.And {
			value, known := cell(m.Column)
			if !known {
				return nil, input.Errorf("%s has no %q for its trials; check %v", file, m.Column, input.Field("Reader.Exclude"))
			}
			picks = picks && (value == table.Label(m.Value) || m.Column == "correct" && isIncorrect(value) && isIncorrect(m.Value))
		}
		if picks {
			return &r.Exclude[i], nil
		}
	}
	return nil, nil //nolint:nilnil // no rule picks it
}

// exclude counts a trial under its rule, and reports whether it has one.
func (d *Dataset) exclude(match *input.Match) bool {
	i := slices.IndexFunc(d.Excluded, func(e Exclusion) bool { return e.Match == match })
	if i >= 0 {
		d.Excluded[i].Trials++
	}
	return i >= 0
}

// isIncorrect reads a cell that says whether an answer was right.
func isIncorrect(correct string) bool {
	return slices.Contains([]string{"0", "false", "no", "incorrect"}, strings.ToLower(correct))
}

// Errors returns the number of trials that the file says were answered wrongly.
func (d *Dataset) Errors() (trials int) {
	for _, t := range d.Trials {
		if t.Incorrect {
			trials++
		}
	}
	return trials
}
