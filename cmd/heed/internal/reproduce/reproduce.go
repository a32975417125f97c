// Package reproduce joins the reproductions of the two papers, which its subpackages make, into one guided tour.
package reproduce

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/internal/table"
)

// A Claim is a statement of a paper, tested against this run's numbers.
type Claim struct {
	ID       string `json:"id"`
	Panel    string `json:"panel"`    // of the paper's figures, such as "3a"
	Claim    string `json:"claim"`    // in a sentence
	Measured string `json:"measured"` // the numbers that decide it
	Holds    *bool  `json:"holds"`    // nil if it cannot be decided; new(condition) gives the others
	Note     string `json:"note"`     // why it fails, or a choice of ours that the verdict depends on

	figure string // the name of the one that decides it
}

// Verdict returns the block that shows the claim in a report.
func (c Claim) Verdict() report.Verdict {
	return report.Verdict{ID: c.ID, Claim: c.Claim, Measured: c.Measured, Note: c.Note, Holds: c.Holds}
}

// A Reproduction holds the redrawn figures of one paper, and the tests of its claims.
type Reproduction struct {
	Paper    string           // such as "Griffith et al. (2023)"
	Caveat   string           // if the run is a demonstration and not a test of the paper, a sentence that says so
	Sections []report.Section // the first is a Part
	Claims   []Claim
}

// Add appends a section that ends with the verdicts on its claims, which its first figure decides.
func (t *Reproduction) Add(section report.Section, claims ...Claim) {
	var first string
	for _, block := range section.Blocks {
		if f, ok := block.(report.Figure); ok {
			first = cmp.Or(first, f.Name)
		}
	}
	for _, c := range claims {
		c.figure = first
		section.Add(c.Verdict())
		t.Claims = append(t.Claims, c)
	}
	t.Sections = append(t.Sections, section)
}

// Claims returns the claims of all tours.
func Claims(reproductions []Reproduction) []Claim {
	claims := []Claim{}
	for _, t := range reproductions {
		claims = append(claims, t.Claims...)
	}
	return claims
}

func tally(reproductions []Reproduction) *table.Table {
	counts := table.New("")
	for _, t := range reproductions {
		n := map[string]int{}
		for _, c := range t.Claims {
			n[c.Verdict().Word()]++
		}
		counts.Row().Cell("paper", t.Paper).Cell("claims", len(t.Claims)).Cell("hold", n["holds"]).Cell("fail", n["fails"]).
			Cell("undecided", n["undecided"])
	}
	return counts
}

// Summary lists every verdict, and then their counts, for a terminal.
func Summary(reproductions []Reproduction) string {
	var text strings.Builder
	for _, t := range reproductions {
		fmt.Fprintln(&text, strings.TrimSpace(t.Paper+"\n"+t.Caveat))
		for _, c := range t.Claims {
			fmt.Fprintf(&text, "  %-5s %-9s  %s\n", c.ID, c.Verdict().Word(), c.Claim)
		}
		fmt.Fprintln(&text)
	}
	return text.String() + tally(reproductions).String()
}

// failuresFirst lists the claims, each with a link to its figure. Those that do not hold say what was measured.
func failuresFirst(claims []Claim) (blocks []report.Block) {
	rank := func(c Claim) int { return slices.Index([]string{"fails", "undecided", "holds"}, c.Verdict().Word()) }
	slices.SortStableFunc(claims, func(a, b Claim) int { return rank(a) - rank(b) })
	for _, c := range claims {
		v := report.Verdict{ID: c.ID, Claim: c.Claim, Holds: c.Holds, Figure: &report.Link{Name: c.figure, Label: "Fig. " + c.Panel}}
		if v.Word() != "holds" {
			v.Measured = c.Measured
		}
		blocks = append(blocks, v)
	}
	return blocks
}

// Report returns the tours under an overview of their verdicts.
func Report(reproductions []Reproduction) report.Report {
	overview := report.Section{Title: "The verdicts", Part: true}
	overview.Add(report.Table{Table: tally(reproductions), Caption: "S marks a claim about search, and V one about vigilance. Each links to the figure that decides it, under which are its numbers."})
	for _, t := range reproductions {
		if t.Caveat != "" {
			overview.Add(report.Note(t.Caveat))
		}
	}
	overview.Add(
		report.Text("A paper cannot state everything, and heed had to fill the gaps. A claim that fails here fails for this " +
			"reading of the paper, which may differ from what its authors ran. Where a verdict rests on one of heed's " +
			"choices, the note under its figure names that choice."),
	)
	overview.Add(failuresFirst(Claims(reproductions))...)
	overview.Add(report.Data{Table: table.Of("claims", Claims(reproductions)), Caption: "All claims, with what was measured:"})
	r := report.New("Attention as an economic choice",
		"The published figures, computed afresh, with each claim tested against the numbers of this run.", overview)
	for _, t := range reproductions {
		r.Sections = append(r.Sections, t.Sections...)
	}
	return r
}
