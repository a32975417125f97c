package table

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/heed-models/heed/input"
)

var (
	// wholeFloat matches a whole number that a program stored as a float. 1.000 is left out, as it may be a thousand.
	wholeFloat = regexp.MustCompile(`^(-?(?:0|[1-9]\d*))\.(?:0{1,2}|0{4,})$`)
	// printedFloat matches what only a program writes: a signed exponent, which a name such as 1E5 lacks, or more
	// digits than a float holds.
	printedFloat = regexp.MustCompile(`^-?(?:\d(?:\.\d+)?[eE][-+]\d+|\d{1,6}\.\d{11,})$`)
	commaDecimal = regexp.MustCompile(`^-?\d+,\d+(?:[eE][-+]\d+)?$`)
	padding      = regexp.MustCompile(`(^|[^\d.,])0+(\d)`)
)

// Label returns the name of a subject, condition or code in the form in which it is compared: use it on whatever a user
// typed or a file's name holds, and compare with ==. The text stays exactly as it is (CS- is not CS+, and 1.10 is not
// 1.1), but for the ways in which programs store one value: 1.0 is 1, 1.1000000000000001 is 1.1, TRUE is true, and an
// accent is joined to its letter (Unicode's NFC).
func Label(text string) string {
	text = norm.NFC.String(strings.TrimSpace(text))
	switch text {
	case "TRUE", "True":
		return "true"
	case "FALSE", "False":
		return "false"
	}
	if !strings.ContainsAny(text, ".eE") || text[0] > '9' {
		return text
	}
	if strings.HasSuffix(text, "0") && wholeFloat.MatchString(text) {
		return text[:strings.IndexByte(text, '.')]
	}
	if x, ok := decimal(text); ok && len(text) > 3 && printedFloat.MatchString(text) {
		x, _ = decimal(strconv.FormatFloat(x, 'e', 14, 64)) // the 15 digits that every program keeps
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return text
}

// Label returns a cell as a [Label], or "" if it is missing or a spreadsheet's error. The words none and null count as
// labels, since conditions and genotypes are so called, and so may NA. The result does not keep the sheet in memory.
func (c *Column) Label(row int) string {
	if c == nil {
		return ""
	}
	cell := c.Raw(row)
	if cell == c.lastCell {
		return c.lastLabel
	}
	label, known := c.labels[cell]
	if !known {
		label = c.Text(row)
		if strings.EqualFold(cell, "none") || strings.EqualFold(cell, "null") || cell == "NA" && c.hasNamedNA() {
			label = cell
		} else if slices.Contains(spreadsheetErrors, cell) {
			label = ""
		}
		if strings.Contains(label, ",") && commaDecimal.MatchString(label) && c.parts == nil && c.decimalCommas() {
			label = strings.Replace(label, ",", ".", 1)
		}
		label = strings.Clone(Label(label))
		if len(c.labels) < maxRemembered {
			c.labels[cell] = label
		}
	}
	c.lastCell, c.lastLabel = cell, label
	return label
}

var spreadsheetErrors = []string{"#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}

// maxRemembered bounds the labels that a column keeps, so that rows with one label share one string.
const maxRemembered = 10_000

// Matcher returns a test of whether a row's cell is the value that a user typed. An empty value matches a missing cell.
func (c *Column) Matcher(value string) func(row int) bool {
	label := Label(value)
	if label == "" {
		return c.Missing
	}
	return func(row int) bool { return c.Label(row) == label || c.Raw(row) == label }
}

// Alike reports whether two labels are the same or differ only in ways that are probably slips. It serves to suggest
// what a user meant by a value that matches nothing.
func Alike(a, b string) bool { return loosest(a) == loosest(b) }

// slips are the ways in which one label comes to be spelled twice. Each is undone after those before it.
var slips = []struct {
	cause string
	undo  func(string) string
}{
	{"how the characters are encoded", func(s string) string {
		return strings.Map(func(r rune) rune {
			if unicode.Is(unicode.Cf, r) {
				return -1
			}
			return r
		}, norm.NFKC.String(s))
	}},
	{"letter case", strings.ToLower},
	{"spacing", func(s string) string { return strings.Join(strings.Fields(s), "") }},
	{"a final full stop", func(s string) string { return strings.TrimRight(s, ".") }},
	{"leading zeros", func(s string) string { return padding.ReplaceAllString(s, "$1$2") }},
	{"how the number is written", func(s string) string {
		s = strings.Replace(s, ",", ".", 1)
		if x, ok := decimal(s); ok && strings.Contains(s, ".") {
			return strconv.FormatFloat(x, 'f', -1, 64)
		}
		return s
	}},
}

func loosest(label string) string {
	for _, slip := range slips {
		label = slip.undo(label)
	}
	return label
}

// Spellings gathers the labels of a set of tables, to refuse two that are probably one: S01 and s01, 007 and 7, 1.1 and
// 1.10. The zero value is ready for use.
type Spellings struct {
	seen  map[[2]string]bool     // by role and label
	first map[[2]string]spelling // by role and loosest form
}

type spelling struct {
	label string
	place input.Place
}

// Add notes a label that plays a role, such as "subject", and returns an error if another label in that role is its
// near twin. A label that has been seen costs one map lookup.
func (s *Spellings) Add(role, label string, place input.Place) error {
	if s.seen[[2]string{role, label}] {
		return nil
	}
	if s.seen == nil {
		s.seen, s.first = map[[2]string]bool{}, map[[2]string]spelling{}
	}
	key := [2]string{role, loosest(label)}
	other, taken := s.first[key]
	if !taken {
		s.seen[[2]string{role, label}], s.first[key] = true, spelling{label, place}
		return nil
	}
	var cause string
	for i, a, b := 0, label, other.label; a != b; i++ {
		cause, a, b = slips[i].cause, slips[i].undo(a), slips[i].undo(b)
	}
	where := other.place.File
	if other.place.Row > 0 {
		where += ", row " + strconv.Itoa(other.place.Row)
	}
	return place.Errorf("the %s %+q is nearly the same as %+q (%s), but for %s; spell them alike or, if they differ, more differently",
		role, label, other.label, where, cause)
}

// Term returns a cell of a column that may hold labels or numbers: its [Column.Label] or, for a number that Go would not
// read as it stands, its plain digits.
func (c *Column) Term(row int) string {
	label := c.Label(row)
	if _, err := strconv.ParseFloat(label, 64); err == nil || !strings.ContainsAny(label, "0123456789") {
		return label
	}
	if x, err := c.number(c.Raw(row)); err == nil {
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
	return label
}
