// Package table writes heed's tidy tables and reads the tables that users bring.
package table

import (
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/heed-models/heed/estimate"
)

// A Table is a named set of rows, to be written as CSV or shown to a reader.
type Table struct {
	Name   string // the file's name, without ".csv"
	rows   []*Row
	header []string // of a table that knows its columns without any row
	stream func(*Writer) error
}

// A Row is cells, each with the name of its column. All rows of a table name the same columns in the same order.
type Row struct {
	columns []string
	cells   []any
}

// New returns an empty table, to be filled by [Table.Row].
func New(name string) *Table { return &Table{Name: name} }

// Row appends a row that has no cells yet.
func (t *Table) Row() *Row {
	t.rows = append(t.rows, new(Row))
	return t.rows[len(t.rows)-1]
}

// Cell appends text, a number, a bool, a Duration (written in seconds), an Estimate (written as the columns x, x_low
// and x_high), a Stringer or a pointer to one of these. NaN and nil are empty.
func (r *Row) Cell(column string, value any) *Row {
	r.columns, r.cells = append(r.columns, column), append(r.cells, value)
	return r
}

// CellIf is [Row.Cell] for a column that only some tables have.
func (r *Row) CellIf(has bool, column string, value any) *Row {
	if has {
		r.Cell(column, value)
	}
	return r
}

// Columns returns the names of the columns. A streamed table has none until it is written.
func (t *Table) Columns() []string {
	if len(t.rows) > 0 {
		return t.rows[0].columns
	}
	return t.header
}

// Blank reports whether the table has nothing to write, not even a header.
func (t *Table) Blank() bool { return t.stream == nil && t.Columns() == nil }

// Of returns a table with a row for each struct and a column for each field that has a json tag, so that one type
// gives a command both its JSON and its CSV.
func Of[T any](name string, rows []T) *Table {
	header, fields := tagged(reflect.TypeFor[T]())
	t := &Table{Name: name, header: header}
	for _, row := range rows {
		value, cells := reflect.ValueOf(row), make([]any, len(fields))
		for i, field := range fields {
			cells[i] = value.FieldByIndex(field).Interface()
		}
		t.rows = append(t.rows, &Row{t.header, cells})
	}
	return t
}

// tagged returns the name and index of each field with a json tag, those of embedded structs included. Unlike
// [reflect.VisibleFields], it keeps a field that has the name of the struct that holds it.
func tagged(of reflect.Type) (columns []string, indexes [][]int) {
	for field := range of.Fields() {
		switch column, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case column == "" && field.Anonymous && field.Type.Kind() == reflect.Struct:
			inner, within := tagged(field.Type)
			columns = append(columns, inner...)
			for _, index := range within {
				indexes = append(indexes, slices.Concat(field.Index, index))
			}
		case column != "" && column != "-":
			columns, indexes = append(columns, column), append(indexes, field.Index)
		}
	}
	return columns, indexes
}

// Stream returns a table too large to hold, whose rows are made while it is written.
func Stream(name string, rows func(*Writer) error) *Table { return &Table{Name: name, stream: rows} }

// WriteCSV writes the header and every row.
func (t *Table) WriteCSV(out io.Writer) error {
	w, write := NewWriter(out), t.stream
	if write == nil {
		write = t.writeRows
	}
	if err := write(w); err != nil {
		return err
	}
	return w.Flush()
}

func (t *Table) writeRows(w *Writer) error {
	sampled := make([]bool, len(t.Columns()))
	for i, row := range t.rows {
		if !slices.Equal(row.columns, t.Columns()) {
			return fmt.Errorf("table %s: row %d has the columns %q, and the first %q", t.Name, i+1, row.columns, t.Columns())
		}
		for j, cell := range row.cells {
			if _, ok := plain(cell).(estimate.Estimate); ok {
				sampled[j] = true
			}
		}
	}
	if len(t.rows) == 0 {
		w.writeHeader(t.header)
	}
	for _, row := range t.rows {
		for j, cell := range row.cells {
			w.Cell(row.columns[j], cell)
			if _, ok := plain(cell).(estimate.Estimate); sampled[j] && !ok {
				w.interval(row.columns[j], estimate.None())
			}
		}
		w.End()
	}
	return nil
}

// Readable returns the rows as [Format] shows them. A streamed table has none.
func (t *Table) Readable() [][]string {
	rows := make([][]string, len(t.rows))
	for i, row := range t.rows {
		for _, cell := range row.cells {
			rows[i] = append(rows[i], Format(cell))
		}
	}
	return rows
}

// String lays the table out in aligned columns, for a terminal.
func (t *Table) String() string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{t.Columns()}, t.Readable()...) {
		fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	_ = w.Flush() // a Builder never fails
	return text.String()
}

// Format shows a cell to a reader: a number to three or more digits, an estimate with its interval, a dash for nothing.
func Format(cell any) string {
	switch v := plain(cell).(type) {
	case nil:
		return "–"
	case bool:
		if v {
			return "yes"
		}
		return "no"
	case float32:
		return round(float64(v))
	case float64:
		return round(v)
	case estimate.Estimate:
		if math.IsNaN(v.Low) && math.IsNaN(v.High) {
			return round(v.Mean)
		}
		return fmt.Sprintf("%s [%s, %s]", round(v.Mean), round(v.Low), round(v.High))
	default:
		return fmt.Sprint(v)
	}
}

func round(x float64) string {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return "–"
	case size >= 100 && size < 1e12:
		return strings.TrimSuffix(strconv.FormatFloat(x, 'f', 1, 64), ".0")
	default:
		return strconv.FormatFloat(x+0, 'g', 3, 64)
	}
}
