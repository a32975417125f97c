package study

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/table"
)

const shownFailures, shownWarnings = 10, 3

// Merged describes a study's results. It holds no rows: its tables read them again while they are written.
type Merged struct {
	Runs     int       `json:"runs"`
	Failed   int       `json:"failed"`   // those not run included
	Failures []Failure `json:"failures"` // the first few
	Warned   int       `json:"warned"`   // runs that gave a warning
	// Effects and Levels are those of the cohort that the runs make up, if they do.
	Effects []Effect     `json:"effects,omitempty"`
	Levels  []GroupLevel `json:"levels,omitempty"`

	options  []string // of the first run with a result
	warnings []string // the first few that differ
	cohorts  []cohort
	unpooled error // why a cohort has no result
	sweep    *Sweep
	schemas  []*schema // the results' own, and then each list's
	plots    []*plot
	invalid  bool // the settings or data are to blame for every failure
}

// A Failure is a run without a result.
type Failure struct {
	Run      int    `json:"run"` // from 1
	Settings string `json:"settings"`
	Error    string `json:"error"`
}

// A schema is what the rows of one list have in common.
type schema struct {
	list    string
	columns []string
	long    bool // some run has several rows, so they need a table of their own
}

// Merge goes once through the kept results.
func (s *Sweep) Merge(ctx context.Context) (*Merged, error) {
	m := &Merged{Runs: s.Len(), Failures: []Failure{}, sweep: s, schemas: []*schema{{}}, plots: newPlots(s.Study), invalid: true}
	dividesCohort := s.DividesCohort()
	for run := 0; run < m.Runs && ctx.Err() == nil; run++ {
		r := s.load(run)
		if r.Warnings != nil {
			m.warn(r.Warnings)
		}
		if r.Error != "" {
			m.fail(run, r)
			continue
		}
		if m.options == nil {
			m.options = r.Options
		}
		for i, row := range r.Rows {
			m.schemaOf(row.List).add(row, i > 0 && r.Rows[i-1].List == row.List)
		}
		if dividesCohort && r.Evidence != nil {
			m.gather(run, r.Evidence)
		}
		values := measures(r.Rows)
		for _, p := range m.plots {
			p.add(s.levels(run), values)
		}
	}
	m.unpooled = m.pool()
	return m, ctx.Err()
}

func (m *Merged) warn(warnings []string) {
	m.Warned++
	for _, warning := range warnings {
		if len(m.warnings) < shownWarnings && !slices.Contains(m.warnings, warning) {
			m.warnings = append(m.warnings, warning)
		}
	}
}

// Warnings returns the first few that the runs gave.
func (m *Merged) Warnings() []string { return m.warnings }

func (m *Merged) fail(run int, r record) {
	m.Failed++
	m.invalid = m.invalid && r.Invalid
	if len(m.Failures) < shownFailures {
		var varied []string
		for i, level := range m.sweep.levels(run) {
			varied = append(varied, m.sweep.Vary[i].Name+"="+m.sweep.Vary[i].Levels[level].Text)
		}
		m.Failures = append(m.Failures, Failure{run + 1, strings.Join(varied, " "), r.Error})
	}
}

// Err describes the first run that has no result or, if all have, why they could not be pooled.
func (m *Merged) Err() error {
	if m.Failed == 0 {
		return m.unpooled
	}
	first := m.Failures[0]
	which := strings.TrimSuffix(fmt.Sprintf("run %d (%s)", first.Run, first.Settings), " ()")
	if m.Failed == m.Runs && m.invalid {
		return input.Errorf("no run can be made; %s: %s", which, first.Error)
	}
	return fmt.Errorf("%d of %d runs have no result, and the same command will try them again; %s: %s", m.Failed, m.Runs, which, first.Error)
}

func (m *Merged) schemaOf(list string) *schema {
	i := slices.IndexFunc(m.schemas, func(s *schema) bool { return s.list == list })
	if i < 0 {
		i, m.schemas = len(m.schemas), append(m.schemas, &schema{list: list})
	}
	return m.schemas[i]
}

// add puts each new column after the one that it follows in this row, which keeps x_low and x_high beside an x that
// earlier runs lacked.
func (s *schema) add(r row, repeated bool) {
	s.long = s.long || repeated
	next := 0
	for _, c := range r.Cells {
		if at := slices.Index(s.columns, c[0]); at >= 0 {
			next = at + 1
		} else {
			s.columns = slices.Insert(s.columns, next, c[0])
			next++
		}
	}
}

// tables returns results.csv, with a row a run, and a table for each list that is too long to stand in it.
func (m *Merged) tables() []*table.Table {
	short := slices.DeleteFunc(slices.Clone(m.schemas), func(s *schema) bool { return s.long })
	tables := []*table.Table{m.table("results", func(w *table.Writer, run int, r record) {
		m.writeSettings(w, run)
		for _, s := range short {
			var only row
			if i := slices.IndexFunc(r.Rows, func(r row) bool { return r.List == s.list }); i >= 0 {
				only = r.Rows[i]
			}
			s.write(w, only)
		}
		w.Text("warnings", strings.Join(r.Warnings, "; "))
		w.Text("error", r.Error)
		w.End()
	})}
	for _, s := range m.schemas {
		name := s.list
		if name == "effects" && m.Effects != nil { // the cohort's have that name
			name = "own_effects"
		}
		if s.long {
			tables = append(tables, m.table(name, func(w *table.Writer, run int, r record) {
				for _, row := range r.Rows {
					if row.List == s.list {
						m.writeSettings(w, run)
						s.write(w, row)
						w.End()
					}
				}
			}))
		}
	}
	return tables
}

func (m *Merged) table(name string, write func(*table.Writer, int, record)) *table.Table {
	return table.Stream(name, func(w *table.Writer) error {
		for run := range m.Runs {
			write(w, run, m.sweep.load(run))
		}
		return nil
	})
}

func (m *Merged) writeSettings(w *table.Writer, run int) {
	w.Int("run", run+1)
	for i, level := range m.sweep.levels(run) {
		f := m.sweep.Vary[i]
		column := strings.ReplaceAll(f.Name, "-", "_")
		if seconds, isTime := magnitude(f.Levels[level].Text); isTime {
			w.Float(column, seconds)
		} else {
			w.Text(column, f.Levels[level].Text)
		}
	}
}

// write gives a prefix to a column whose name is taken.
func (s *schema) write(w *table.Writer, r row) {
	for _, column := range s.columns {
		name := column
		for slices.Contains(w.Header(), name) || name == "warnings" || name == "error" {
			name = "result_" + name
		}
		w.Text(name, r.get(column))
	}
}
