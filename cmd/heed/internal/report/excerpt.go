package report

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/heed-models/heed/internal/table"
)

const (
	shownRows = 60
	// lineLength is how many characters fit across a printed page, and padding what a column takes beyond its text.
	lineLength, padding = 104, 2
	// phoneLength is the same for a phone, where a wider table is set as a card for each row.
	phoneLength = 41
	// A cell longer than longCell is prose or a long name. It may break anywhere, in a column of at least longColumn.
	longCell, longColumn = 24, 20
)

// An excerpt is the rows of a table that the page shows. A table too wide for paper comes in several parts.
type excerpt struct {
	Parts []part
	More  int
}

type part []column

func (p part) width() (sum int) {
	for _, c := range p {
		sum += c.width()
	}
	return sum
}

// Wide reports whether the part is too wide for a phone.
func (p part) Wide() bool { return p.width() > phoneLength }

type column struct {
	Name  string
	Cells []cell
}

// A cell is text, and perhaps an interval that can go on the next line.
type cell struct {
	Column         string
	Text, Interval string
	Long           bool
}

// Pieces returns the text, cut after each underscore.
func (c cell) Pieces() []string { return strings.SplitAfter(c.Text, "_") }

func newCell(column, text string) cell {
	if value, interval, found := strings.Cut(text, " ["); found && !strings.Contains(value, " ") && len(interval) <= longCell {
		return cell{Column: column, Text: value, Interval: "[" + interval}
	}
	return cell{Column: column, Text: text, Long: utf8.RuneCountInString(text) > longCell}
}

// width returns the fewest characters that the column can be set in.
func (c column) width() int {
	widest, pieces := 0, strings.Fields(c.Name)
	for _, cell := range c.Cells {
		if cell.Long {
			widest = longColumn
		} else {
			pieces = append(pieces, cell.Text, cell.Interval)
		}
	}
	for _, piece := range pieces {
		widest = max(widest, utf8.RuneCountInString(piece))
	}
	return widest + padding
}

func shown(t *table.Table) excerpt {
	rows := t.Readable()
	columns := make([]column, len(t.Columns()))
	for j, name := range t.Columns() {
		columns[j].Name = Words(name)
		for _, row := range rows[:min(len(rows), shownRows)] {
			columns[j].Cells = append(columns[j].Cells, newCell(columns[j].Name, row[j]))
		}
	}
	return excerpt{split(columns), max(0, len(rows)-shownRows)}
}

// split deals columns into parts that each fit a line. Each part repeats those that say which row is which.
func split(columns []column) (parts []part) {
	keys := min(1, len(columns))
	if len(columns) > 1 && slices.Contains([]string{"subject", "condition", "parameter", "term"}, columns[1].Name) {
		keys = 2
	}
	last := part(slices.Clone(columns[:keys]))
	for _, c := range columns[keys:] {
		if last.width()+c.width() > lineLength && len(last) > keys {
			parts, last = append(parts, last), slices.Clone(columns[:keys])
		}
		last = append(last, c)
	}
	return append(parts, last)
}
