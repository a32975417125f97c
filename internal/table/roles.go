package table

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/heed-models/heed/input"
)

// Roles are the columns that a reader looks for, by heed's names for them.
type Roles struct {
	// Usual has the headings under which each is found, first choice first.
	Usual map[string][]string
	// Aliases has other names by which a user may know a role. Messages use the first.
	Aliases map[string][]string
	// Named has the headings that the lab gave, which alone count. An empty one says that there is no such column.
	Named map[string]string
}

var columnsField = input.Field("Reader.Columns")

func (r Roles) names(role string) []string { return append(slices.Clone(r.Aliases[role]), role) }

// With returns the roles with the headings that a user typed for some.
func (r Roles) With(typed map[string]string) (Roles, error) {
	r.Named = map[string]string{}
	roles, known := map[string]string{}, []string{}
	for role := range r.Usual {
		known = append(known, r.names(role)[0])
		for _, name := range r.names(role) {
			roles[Key(name)] = role
		}
	}
	for _, name := range slices.Sorted(maps.Keys(typed)) {
		if roles[Key(name)] == "" {
			slices.Sort(known)
			return r, input.Errorf("%v has %q where heed's name for a column goes; expected one of %s", columnsField, name, strings.Join(known, ", "))
		}
		r.Named[roles[Key(name)]] = typed[name]
	}
	return r, nil
}

// Hoped lists every heading, for [Each].
func (r Roles) Hoped() (hoped []string) {
	for _, role := range slices.Sorted(maps.Keys(r.Usual)) {
		hoped = slices.Concat(hoped, r.Usual[role], Headings(r.Named[role]))
	}
	return slices.DeleteFunc(hoped, func(heading string) bool { return heading == "" })
}

// Column returns that of a role. It is nil if the sheet has none, which is an error if the lab named one.
func (r Roles) Column(s *Sheet, role string) (column *Column, err error) {
	heading, named := r.Named[role]
	if heading != "" {
		require := s.Require
		if slices.Contains([]string{"subject", "session", "block", "condition"}, role) {
			require = s.RequireLabels
		}
		return require(heading, "mend %s= in %v", r.names(role)[0], columnsField)
	}
	for _, heading := range r.Usual[role] {
		if !named {
			column = cmp.Or(column, s.Column(heading))
		}
	}
	return column, nil
}

// Find returns the [Roles.Column] of every role.
func (r Roles) Find(s *Sheet) (columns map[string]*Column, err error) {
	columns = map[string]*Column{}
	for _, role := range slices.Sorted(maps.Keys(r.Usual)) {
		columns[role], err = r.Column(s, role)
		if err != nil {
			return nil, err
		}
	}
	return columns, nil
}
