package table

import (
	"slices"
	"strings"
	"unicode"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/eyelink"
)

// A Sheet is a table that a user brought, less its title, empty rows and repeated headers.
type Sheet struct {
	Name      string   // as errors name it: the file and, if that holds several tables, the sheet
	File      string   // the file's path
	Tab       string   // the sheet's name, if the file is a workbook that holds several tables; a label, as a file's name is
	ShortName string   // set by [Each] to a name that no other table has: "day1", or "day1/mouse2" with a Tab
	Header    []string // as the user spelled it; a column may have no name

	Recording *eyelink.Recording // nil unless it is made from an EyeLink's .asc file

	keys []string // of Header, once a column is sought
	text string   // holds every cell, with one byte between each and the next
	// bounds holds, for each row, the offset in text of each of its cells and of the cell that would come next.
	bounds    []uint32
	lines     []int32 // each row's number, as an editor or spreadsheet shows it
	separator byte    // 0 for a workbook
	matches   int     // how many of the hoped-for columns it has
	flaw      error   // what is wrong with it, should it prove to be a table that the caller wants
	warnings  []input.Message
}

// quoted marks the offset of a cell that stands in quotes.
const quoted = 1 << 31

// cellAt returns the cell that starts at bounds[0].
func cellAt(text string, bounds []uint32) string {
	start, end := bounds[0]&^quoted, bounds[1]&^quoted
	cell := text[start : end-1]
	if cell != "" && (!isVisible(cell[0]) || !isVisible(cell[len(cell)-1])) {
		cell = strings.TrimSpace(cell)
	}
	if bounds[0]&quoted == 0 {
		return cell
	}
	return strings.TrimSpace(strings.ReplaceAll(cell[1:len(cell)-1], `""`, `"`))
}

// isVisible reports whether a byte is an ASCII character that no trimming removes.
func isVisible(b byte) bool { return ' ' < b && b <= '~' }

func (s *Sheet) cell(row, column int) string {
	return cellAt(s.text, s.bounds[row*(len(s.Header)+1)+column:])
}

func (s *Sheet) isQuoted(row, column int) bool {
	return s.bounds[row*(len(s.Header)+1)+column]&quoted != 0
}

// Len returns the number of rows. They are indexed from 0.
func (s *Sheet) Len() int { return len(s.lines) }

// Line returns the number under which an editor or spreadsheet shows a row.
func (s *Sheet) Line(row int) int { return int(s.lines[row]) }

// Errorf returns an input error that names the file and the row.
func (s *Sheet) Errorf(row int, format string, args ...any) error {
	return input.Place{File: s.Name, Row: s.Line(row)}.Errorf(format, args...)
}

// add appends a row, given by its bounds in text, unless it is empty or repeats the header.
func (s *Sheet) add(text string, row []uint32, line int) error {
	empty, header := true, true
	for i := 0; i < len(s.Header) && (empty || header); i++ {
		cell := cellAt(text, row[i:])
		// Files that were joined end to end each bring their byte-order mark.
		empty, header = empty && cell == "", header && strings.TrimPrefix(cell, "\ufeff") == s.Header[i]
	}
	if empty || header {
		return nil
	}
	if len(s.bounds) > maxCells+s.Len() || len(text) > maxBytes {
		return tooLarge(s.Name)
	}
	s.bounds, s.lines = append(s.bounds, row[:len(s.Header)+1]...), append(s.lines, int32(line))
	return nil
}

// check returns what is wrong with the sheet as a whole.
func (s *Sheet) check(hoped []string) error {
	if s.Len() == 0 {
		return input.Errorf("%s has no rows of data; expected a row of column names with rows below it", s.Name)
	}
	for _, column := range hoped {
		if len(s.find(column)) > 1 {
			return input.Errorf("%s has more than one column called %q; rename all but one", s.Name, column)
		}
	}
	// A spreadsheet may end with a row of sums, which would pass for one more observation.
	last, first := s.Len()-1, s.At(0)
	if last > 0 && first.Raw(last) != first.Raw(last-1) &&
		slices.Contains([]string{"total", "totals", "grandtotal", "sum", "mean", "average"}, Key(first.Raw(last))) {
		return s.Errorf(last, "%q looks like a summary of the rows above; delete the row, or rename it if it is data", first.Raw(last))
	}
	return s.flaw
}

// Key reduces a column's name to its letters and digits, in lower case. Two names with one key mean the same.
func Key(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// find returns the columns that have exactly this name or, failing that, its [Key].
func (s *Sheet) find(name string) []int {
	var exact, alike []int
	for _, header := range s.Header[len(s.keys):] {
		s.keys = append(s.keys, Key(header))
	}
	key := Key(name)
	for i, header := range s.Header {
		if header == name && name != "" {
			exact = append(exact, i)
		} else if s.keys[i] == key && key != "" {
			alike = append(alike, i)
		}
	}
	if exact != nil {
		return exact
	}
	return alike
}

func (s *Sheet) names() string {
	const most = 1000
	list := []rune(strings.Join(s.Header, ", "))
	if len(list) > most {
		return string(list[:most]) + "…"
	}
	return string(list)
}

// Column returns the named column, whatever its letter case and spacing, or nil if there is none.
func (s *Sheet) Column(name string) *Column {
	if found := s.find(name); found != nil {
		return s.At(found[0])
	}
	return nil
}
