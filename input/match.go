package input

import "strings"

// A Match picks the rows that hold a value in a column. An empty value picks those where it is missing.
type Match struct {
	Column, Value string
	And           *Match // another that must hold as well, or nil
}

// ParseMatch reads "column=value", or several of these joined by "&".
func ParseMatch(text string) (m Match, ok bool) {
	m.Column, m.Value, ok = strings.Cut(text, "=")
	if equals := strings.Index(m.Value, "="); equals >= 0 {
		if and := strings.LastIndex(m.Value[:equals], "&"); and >= 0 {
			rest, _ := ParseMatch(m.Value[and+1:])
			m.Value, m.And = m.Value[:and], &rest
		}
	}
	return m, ok
}

func (m Match) String() string {
	if m.And != nil {
		return m.Column + "=" + m.Value + "&" + m.And.String()
	}
	return m.Column + "=" + m.Value
}
