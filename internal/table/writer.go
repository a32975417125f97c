package table

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/heed-models/heed/estimate"
)

// A Writer writes CSV a cell at a time, without allocating. Each cell names its column, and the names in the first row
// make the header. The first error is kept for [Writer.Flush].
type Writer struct {
	out     *bufio.Writer
	header  []string
	started bool // the header is written
	row     []byte
	cells   int
	err     error
}

// NewWriter returns a Writer that buffers its output.
func NewWriter(out io.Writer) *Writer { return &Writer{out: bufio.NewWriterSize(out, 32<<10)} }

// Header returns the columns that the first row has named so far, and nil once that row has ended and names no longer count.
func (w *Writer) Header() []string {
	if w.started {
		return nil
	}
	return w.header
}

// Empty writes a cell with no value.
func (w *Writer) Empty(column string) {
	if !w.started {
		w.header = append(w.header, column)
	}
	if w.cells > 0 {
		w.row = append(w.row, ',')
	}
	w.cells++
}

// Text writes a cell that stays text in a spreadsheet: what would be run as a formula gets a leading apostrophe.
func (w *Writer) Text(column, s string) {
	w.Empty(column)
	w.row = append(w.row, escape(s)...)
}

func escape(s string) string {
	if isFormula(s) {
		s = "'" + s
	}
	// Semicolons and tabs are quoted too, since a spreadsheet may be set to split cells on them.
	if strings.ContainsAny(s, ",;\t\"\r\n") {
		s = `"` + strings.ReplaceAll(s, `"`, `""`) + `"`
	}
	return s
}

func isFormula(s string) bool {
	s = strings.TrimLeft(s, " \t\r\n")
	if s == "" || !strings.ContainsRune("=+-@", rune(s[0])) {
		return false
	}
	_, isNumber := decimal(s)
	return !isNumber
}

// Int writes a whole number.
func (w *Writer) Int(column string, n int) {
	w.Empty(column)
	w.row = strconv.AppendInt(w.row, int64(n), 10)
}

// Bool writes true or false.
func (w *Writer) Bool(column string, b bool) {
	w.Empty(column)
	w.row = strconv.AppendBool(w.row, b)
}

// Float writes the fewest digits that read back as x, or nothing if x is not finite.
func (w *Writer) Float(column string, x float64) { w.float(column, x, 64) }

// Float32 is [Writer.Float] for single precision.
func (w *Writer) Float32(column string, x float32) { w.float(column, float64(x), 32) }

func (w *Writer) float(column string, x float64, bits int) {
	w.Empty(column)
	switch size := math.Abs(x); {
	case math.IsNaN(x) || math.IsInf(x, 0):
	case size == 0:
		w.row = append(w.row, '0')
	case size < 1e-6 || size >= 1e15:
		w.row = strconv.AppendFloat(w.row, x, 'e', -1, bits)
	default:
		w.row = strconv.AppendFloat(w.row, x, 'f', -1, bits)
	}
}

func (w *Writer) interval(column string, e estimate.Estimate) {
	w.Float(column+"_low", e.Low)
	w.Float(column+"_high", e.High)
}

// Cell writes any value that [Row.Cell] takes.
func (w *Writer) Cell(column string, cell any) {
	switch v := plain(cell).(type) {
	case nil:
		w.Empty(column)
	case float32:
		w.Float32(column, v)
	case float64:
		w.Float(column, v)
	case estimate.Estimate:
		w.Float(column, v.Mean)
		w.interval(column, v)
	default:
		w.Text(column, fmt.Sprint(v))
	}
}

// plain sees through pointers, durations and named floating-point types.
func plain(cell any) any {
	switch v := reflect.ValueOf(cell); v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			return nil
		}
		return plain(v.Elem().Interface())
	case reflect.Float32:
		return float32(v.Float())
	case reflect.Float64:
		return v.Float()
	}
	if d, ok := cell.(time.Duration); ok {
		return d.Seconds()
	}
	return cell
}

func (w *Writer) writeHeader(columns []string) {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = escape(column)
	}
	_, _ = w.out.WriteString(strings.Join(names, ",") + "\n") // bufio keeps the error
	w.started = true
}

// End ends a row.
func (w *Writer) End() {
	if !w.started {
		w.writeHeader(w.header)
	}
	if w.cells != len(w.header) && w.err == nil {
		w.err = fmt.Errorf("a row has %d cells for the columns %q", w.cells, w.header)
	}
	w.row = append(w.row, '\n')
	_, _ = w.out.Write(w.row) // bufio keeps the error
	w.row, w.cells = w.row[:0], 0
}

// Flush writes what is buffered and returns the first error met.
func (w *Writer) Flush() error { return cmp.Or(w.out.Flush(), w.err) }
