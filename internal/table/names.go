package table

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/heed-models/heed/input"
)

// A user may give one column several names, as in "rt|RT_ms", for files that do not agree. A column of labels may be made of
// several, as in "genotype+mouse". A heading that itself holds such a mark comes first.
const (
	orMark  = "|"
	andMark = "+"
)

// Headings returns every heading that a user's name for a column may stand for.
func Headings(name string) []string {
	parts := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(orMark+andMark, r) })
	if len(parts) < 2 {
		return []string{name}
	}
	return append(parts, name)
}

// A NoColumnError says that a sheet lacks a column that is needed. It tells a sheet of notes from a table with a fault.
type NoColumnError struct {
	Column string
	header []string

	// Where [Each] read other files that do have the column, Files names those that lack it, and Names lists the headings
	// that they have in its place. That is nil unless each file is like the others but for one heading.
	Files, Names []string
}

func (*NoColumnError) Error() string { return "has no column" }

// Either returns a name that stands for the column under all its headings.
func (e *NoColumnError) Either() string {
	return strings.Join(append([]string{e.Column}, e.Names...), orMark)
}

func lacksColumn(err error) bool {
	_, lacks := errors.AsType[*NoColumnError](err)
	return lacks
}

// Require is [Sheet.Column] for a column that must be there, under the first of its names that is. The error ends with mend,
// a format that says what to do.
func (s *Sheet) Require(name, mend string, args ...any) (*Column, error) {
	for _, heading := range append([]string{name}, strings.Split(name, orMark)...) {
		if c := s.Column(heading); c != nil {
			return c, nil
		}
	}
	return nil, s.Lacks(name, mend, args...)
}

// Lacks returns the error of [Sheet.Require].
func (s *Sheet) Lacks(name, mend string, args ...any) error {
	lack := &NoColumnError{Column: name, header: s.Header}
	return input.Errorf("%s %w %q (it has %s); %v", s.Name, lack, name, s.names(), input.Messagef(mend, args...))
}

// RequireLabels is [Sheet.Require] for a column of labels, which may join several: a cell is then such as "ko_3", or is
// missing if a part is. Such a column has the Index -1, and serves only for labels.
func (s *Sheet) RequireLabels(name, mend string, args ...any) (*Column, error) {
	if s.Column(name) != nil || !strings.Contains(name, andMark) {
		return s.Require(name, mend, args...)
	}
	joined := &Column{Name: name, Index: -1, sheet: s, labels: map[string]string{}}
	for heading := range strings.SplitSeq(name, andMark) {
		part, err := s.Require(heading, mend, args...)
		if err != nil {
			return nil, err
		}
		joined.parts = append(joined.parts, part.WithNames())
	}
	return joined, nil
}

// Parts returns the columns that this one joins, or else itself.
func (c *Column) Parts() []*Column {
	if c.parts == nil {
		return []*Column{c}
	}
	return c.parts
}

func (c *Column) joinedCell(row int) string {
	labels := make([]string, len(c.parts))
	for i, part := range c.parts {
		labels[i] = part.Label(row)
		if labels[i] == "" {
			return ""
		}
	}
	return strings.Join(labels, "_")
}

// lackOf returns the error of the first file that lacks a column, or nil. It adds what the other files show.
func lackOf[T any](readings []reading[T]) error {
	first := slices.IndexFunc(readings, func(r reading[T]) bool { return r.lack != nil })
	if first < 0 {
		return nil
	}
	usual := map[string]bool{}
	for _, r := range readings {
		for _, key := range r.keys {
			usual[key] = true
		}
	}
	lack, _ := errors.AsType[*NoColumnError](readings[first].lack)
	names, alike := map[string]bool{}, true
	for _, r := range readings {
		own, lacks := errors.AsType[*NoColumnError](r.lack)
		if !lacks || own.Column != lack.Column || len(usual) == 0 {
			continue
		}
		odd := slices.DeleteFunc(slices.Clone(own.header), func(name string) bool { return name == "" || usual[Key(name)] })
		lack.Files, alike = append(lack.Files, r.path), alike && len(odd) == 1 && len(own.header) > len(usual)/2
		if alike {
			names[odd[0]] = true
		}
	}
	if alike {
		lack.Names = slices.Sorted(maps.Keys(names))
	}
	return readings[first].lack
}
