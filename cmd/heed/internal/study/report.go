package study

import (
	"fmt"
	"slices"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/internal/table"
)

// Report returns the merged tables, their figures and the failures.
func (m *Merged) Report() report.Report {
	s := m.sweep
	described := strings.Join(figure.Map(slices.Concat(s.Vary, s.Fixed), Factor.describe), "; ")
	section := report.Section{
		Title:   "Results",
		Methods: fmt.Sprintf("The command `heed %s` was run for each of %d combinations of settings (%s).", s.Command, m.Runs, described),
	}
	if m.options != nil {
		section.Methods += " The first run had the options `" + strings.Join(m.options, "` `") + "`, and otherwise the default settings."
	}
	if !strings.HasPrefix(s.Command, "vigilance") {
		section.Citations = append(section.Citations, report.Griffith)
	}
	if !strings.HasPrefix(s.Command, "search") {
		section.Citations = append(section.Citations, report.Boominathan)
	}
	section.Add(m.caveats()...)
	for _, p := range m.plots {
		if f := p.figure(); f.Plot.Panels != nil {
			section.Add(f)
		}
	}
	for i, t := range m.tables() {
		caption := "A row for each run:"
		if i > 0 {
			caption = "A row for each of a run's " + strings.ReplaceAll(t.Name, "_", " ") + ":"
		}
		section.Add(report.Data{Table: t, Caption: caption})
	}
	return report.Report{
		Title: "A study of " + s.Command, Lead: fmt.Sprintf("%d runs: %s.", m.Runs, described),
		Sections: append(m.cohortSections(), section), OwnSeeds: true,
	}
}

// describe lists a factor's values, or the first and last of many.
func (f Factor) describe() string {
	const mostListed = 8
	texts := figure.Map(f.Levels, func(l Level) string { return l.Text })
	if n := len(texts); n > mostListed {
		return fmt.Sprintf("%d values of `%s`, from %s to %s", n, f.Name, texts[0], texts[n-1])
	}
	return fmt.Sprintf("`%s` = %s", f.Name, strings.Join(texts, ", "))
}

func (m *Merged) caveats() (blocks []report.Block) {
	if m.Failed > 0 {
		blocks = append(blocks,
			report.Note(fmt.Sprintf("Runs with no result, which the figures leave out: %d. The same command will try them again.", m.Failed)),
			report.Table{Table: table.Of("", m.Failures), Caption: "The first of them; the column `error` of results.csv has all."})
	}
	return blocks
}
