package table

import (
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/heed-models/heed/input"
)

// At returns the column under Header[index].
func (s *Sheet) At(index int) *Column {
	c := &Column{Name: s.Header[index], Index: index, sheet: s, labels: map[string]string{}}
	c.decimalMark = sync.OnceValue(c.findDecimalMark)
	c.hasNamedNA = sync.OnceValue(c.findNamedNA)
	c.decimalCommas = sync.OnceValue(func() bool {
		point, comma := s.plainMarks(0, len(s.Header))
		return comma && !point
	})
	return c
}

// A Column is one column of a [Sheet]. A nil Column stands for an optional one that is absent: every cell is missing.
// [Column.Label] and [Column.Matcher] are not safe for concurrent use.
type Column struct {
	Name          string // as the user spelled it
	Index         int
	sheet         *Sheet
	decimalMark   func() byte // of numbers that could be read in two ways
	decimalCommas func() bool // whether the whole sheet is written with them
	hasNamedNA    func() bool // whether NA is a label
	names         bool        // see [Column.WithNames]

	parts []*Column // whose labels it joins, if it is not itself in the sheet

	missingWords   []string
	missingNumbers []float64
	unit           time.Duration // 0 unless the column holds times

	labels              map[string]string // by cell
	lastCell, lastLabel string
}

// WithMissing returns the column with more words (inf, --, undefined) and numbers (-1, 999) that stand for a missing
// value. Words match in any letter case, and numbers however they are written.
func (c *Column) WithMissing(codes ...string) *Column {
	if c == nil {
		return nil
	}
	d := c.sheet.At(c.Index)
	d.unit = c.unit
	for _, code := range codes {
		code = strings.TrimSpace(code)
		if x, ok := decimal(code); ok {
			d.missingNumbers = append(d.missingNumbers, x)
		} else {
			d.missingWords = append(d.missingWords, code)
		}
	}
	return d
}

// WithUnit returns the column as one of times, whose plain numbers count this unit. [Column.Float] then also reads cells
// that carry their own unit, such as 0:00:01.5 or a workbook's times, and gives them in this unit too. The unit also
// decides whether 4.200 may be four thousand two hundred.
func (c *Column) WithUnit(unit time.Duration) *Column {
	if c == nil {
		return nil
	}
	d := c.sheet.At(c.Index)
	d.missingWords, d.missingNumbers, d.unit = c.missingWords, c.missingNumbers, unit
	return d
}

// Raw returns a cell as it stands in the file, less the spaces around it.
func (c *Column) Raw(row int) string {
	if c == nil {
		return ""
	}
	if c.parts != nil {
		return c.joinedCell(row)
	}
	return c.sheet.cell(row, c.Index)
}

var missingCodes = []string{"", "nan", "na", "n/a", "#n/a", "<na>", ".", "none", "null"}

// Missing reports whether a cell is empty, holds a usual word for that (NaN, NA, n/a, None, null or a full stop), or
// holds a code given to [Column.WithMissing].
func (c *Column) Missing(row int) bool { return c == nil || c.isMissing(c.Raw(row)) }

func (c *Column) isMissing(cell string) bool {
	same := func(code string) bool { return strings.EqualFold(cell, code) }
	if cell == "" || len(cell) <= 4 && (cell[0] < '0' || cell[0] > '9') && slices.ContainsFunc(missingCodes, same) {
		return true
	}
	if c.missingNumbers != nil {
		x, err := c.number(cell)
		if err == nil && slices.Contains(c.missingNumbers, x) {
			return true
		}
	}
	return slices.ContainsFunc(c.missingWords, same)
}

// Text returns a cell, or "" if it is missing. It undoes what [Writer.Text] does to a would-be formula.
func (c *Column) Text(row int) string {
	if c.Missing(row) {
		return ""
	}
	if rest, ok := strings.CutPrefix(c.Raw(row), "'"); ok && isFormula(rest) {
		return rest
	}
	return c.Raw(row)
}

// Float returns a cell's finite number, or NaN if it is missing.
func (c *Column) Float(row int) (float64, error) {
	if c == nil {
		return math.NaN(), nil
	}
	return c.float(c.Raw(row), row)
}

func (c *Column) float(cell string, row int) (float64, error) {
	if c.isMissing(cell) {
		return math.NaN(), nil
	}
	x, err := c.number(cell)
	if err == nil {
		return x, nil
	}
	if x, ok := c.clockTime(cell); ok {
		return x, nil
	}
	if c.sheet.separator == 0 && strings.HasPrefix(cell, "=") {
		err = errNotComputed
	}
	return 0, c.Errorf(row, "%.40q %w", cell, err)
}

// clockTime reads text such as 0:00:01.5 in the column's unit, if this is a column of times.
func (c *Column) clockTime(text string) (float64, bool) {
	seconds, ok := clockSeconds(text)
	return seconds * (float64(time.Second) / float64(c.unit)), ok && c.unit != 0
}

// Int returns a cell's whole number. A missing one is an error, and the column must not be nil.
func (c *Column) Int(row int) (int, error) {
	x, err := c.Float(row)
	if err == nil && (x != math.Trunc(x) || math.Abs(x) > 1<<53) {
		return 0, c.Errorf(row, "expected a whole number, found %.40q", c.Raw(row))
	}
	return int(x), err
}

// Bool reads true, yes or 1, and false, no or 0. A missing cell is an error, and the column must not be nil.
func (c *Column) Bool(row int) (bool, error) {
	switch strings.ToLower(c.Raw(row)) {
	case "true", "t", "yes", "y":
		return true, nil
	case "false", "f", "no", "n":
		return false, nil
	}
	if x, err := c.Float(row); err == nil && (x == 0 || x == 1) {
		return x == 1, nil
	}
	return false, c.Errorf(row, "expected true or false (or 1 or 0), found %.40q", c.Raw(row))
}

// Errorf returns an input error that names the file, the row and the column.
func (c *Column) Errorf(row int, format string, args ...any) error {
	return input.Place{File: c.sheet.Name, Row: c.sheet.Line(row), Column: c.Name}.Errorf(format, args...)
}
