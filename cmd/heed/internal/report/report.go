// Package report writes a command's output folder: one self-contained page, the figures and tables in it, and a
// record of the run.
package report

import (
	"fmt"
	"io"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/internal/table"
)

// A Report is what a command has to show. In all of its prose, `backticks` set code and nothing else is markup.
type Report struct {
	Title    string
	Lead     string // a paragraph under the title
	Sections []Section
	OwnSeeds bool // the methods state the seeds and the commands, so the page does not
}

// New returns a report of the sections.
func New(title, lead string, sections ...Section) Report {
	return Report{Title: title, Lead: lead, Sections: sections}
}

// A Section is one topic of a report. The methods and citations of all sections are gathered, without repeats, at the end.
type Section struct {
	Title     string // without one, the blocks continue the section before
	Part      bool   // the title heads all sections up to the next part
	Blocks    []Block
	Methods   string // sentences fit for a paper's methods, with the settings used
	Citations []Citation
}

// Add appends blocks to the section.
func (s *Section) Add(blocks ...Block) { s.Blocks = append(s.Blocks, blocks...) }

// A Block is a piece of a section: [Text], [Note], [List], [Figure], [Table], [Data], [Files], [Verdict] or [Verdicts].
type Block interface {
	// template names the block's template in page.html.
	template() string
}

// Text is a paragraph.
type Text string

// Textf formats a paragraph.
func Textf(format string, args ...any) Text { return Text(fmt.Sprintf(format, args...)) }

// A Note is a paragraph set apart, such as a caveat or a warning.
type Note string

// A List has a bullet for each item.
type List []string

// A Figure is shown in the page and saved as figures/NAME.svg, with every number that it draws in figures/NAME.csv.
type Figure struct {
	Name    string
	Caption string
	Plot    figure.Figure
	Tables  []*table.Table // the numbers behind it, saved and linked from the caption
}

// A Table is shown in the page, up to a screenful of rows, and saved as tables/NAME.csv if it has a name.
type Table struct {
	Table   *table.Table
	Caption string
}

// Files are saved in the folder as they are, and the page shows only their caption.
type Files struct {
	Write   map[string]func(io.Writer) error // by each file's path in the folder, such as "displays/1.png"
	Caption string
}

// Data is a table that is saved as tables/NAME.csv and only linked from the page.
type Data struct {
	Table   *table.Table
	Caption string
}

// A Verdict says how firm a claim is.
type Verdict struct {
	ID, Claim      string
	Standing       Standing
	Where          string // the readings under which it holds
	Measured, Note string
	Figure         Link // to the one that shows it
}

// Verdicts are shown as one table, without their measurements.
type Verdicts []Verdict

// A Standing says under how many readings of a paper a claim holds.
type Standing string

// A claim is undecided if no reading can test it.
const (
	All       Standing = "all"
	Some      Standing = "some"
	None      Standing = "none"
	Undecided Standing = "undecided"
)

// Words returns the standing as it is said of a claim.
func (s Standing) Words() string {
	if s == Undecided {
		return string(s)
	}
	return "holds under " + string(s)
}

// A Link leads to the [Figure] of some name.
type Link struct{ Name, Label string }

func (Text) template() string     { return "text" }
func (Note) template() string     { return "note" }
func (List) template() string     { return "list" }
func (Figure) template() string   { return "figure" }
func (Table) template() string    { return "table" }
func (Files) template() string    { return "files" }
func (Data) template() string     { return "data" }
func (Verdict) template() string  { return "verdict" }
func (Verdicts) template() string { return "verdicts" }

// A Citation is an entry of a reference list.
type Citation struct {
	Text string
	DOI  string // such as "10.1007/s42113-023-00171-8", if it has one
}
