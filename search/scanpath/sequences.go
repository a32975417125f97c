package scanpath

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/fixations"
)

// readSequence reads a list of positions as a person, Python or R would write it: 2 1 6, [2, 1, 6] or c(2, 1, 6).
// Position 0 is the start.
func readSequence(row fixations.Row, d Display) (sequence []Fixation, err error) {
	positions := len(d.Priority)
	between := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;|[]()'"`, r) }
	for word := range strings.FieldsFuncSeq(strings.TrimPrefix(row.Text("sequence"), "c("), between) {
		f := Fixation{Point: nowhere, Position: search.Absent}
		number, err := strconv.ParseFloat(word, 64)
		switch {
		case slices.Contains([]string{".", "na", "nan", "none"}, strings.ToLower(word)):
			f.Status = Missing
		case err != nil || number != math.Trunc(number) || number < 0 || number > float64(positions):
			return nil, row.Errorf("sequence", "found %.40q; expected positions from 1 to %d with spaces between them, such as 2 1 (position 0 is where the eye starts)", word, positions)
		case number == 0 && sequence == nil:
			f.Status = AtStart
		case number == 0:
			f.Status = OnNoItem
		case d.vacant(int(number) - 1):
			return nil, row.Errorf("sequence", "position %s is vacant in display %q; write 0 for a fixation on no item", word, d.Name)
		default:
			f.Position = int(number) - 1
		}
		sequence = append(sequence, f)
		if len(sequence) > search.MaxFixations {
			return nil, row.Errorf("sequence", "a trial may hold at most %d fixations", search.MaxFixations)
		}
	}
	return sequence, nil
}

// pointsOf returns the start, and then the place of each fixation in a sequence. A 0 may be the start or no item.
func pointsOf(sequence []Fixation, layout *search.Layout) []search.Point {
	points := []search.Point{layout.Start()}
	for _, f := range sequence {
		switch f.Status {
		case Counted:
			points = append(points, layout.Point(f.Position))
		case AtStart, OnNoItem:
			points = append(points, layout.Start())
		}
	}
	return points
}
