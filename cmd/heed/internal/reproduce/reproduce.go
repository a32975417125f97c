// Package reproduce gives the claims of a paper their standings, and joins the reproductions of the two papers, which its
// subpackages make, into one report.
package reproduce

import (
	"fmt"
	"slices"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/internal/table"
)

// A Reproduction holds the redrawn figures of one paper, and the tests of its claims.
type Reproduction struct {
	Paper    string           // such as "Griffith et al. (2023)"
	Caveat   string           // if the run is a demonstration and not a test of the paper, a sentence that says so
	Choices  report.List      // what the paper leaves open, and the options that the readings take
	Sections []report.Section // the first is a Part
	Claims   []Claim
}

// Add appends a section with the claims that its first figure shows. That figure's caption ends with their verdicts. The
// section's own prose should only say what was measured, or choose its words by [HoldsAsDrawn], so that it cannot contradict them.
func (r *Reproduction) Add(section report.Section, claims ...Claim) {
	at := slices.IndexFunc(section.Blocks, func(b report.Block) bool {
		_, is := b.(report.Figure)
		return is
	})
	if len(claims) > 0 {
		shown := section.Blocks[at].(report.Figure)
		shown.Caption += " " + verdictSentences(claims)
		section.Blocks[at] = shown
		for _, c := range claims {
			c.figure = shown.Name
			section.Add(c.block())
			r.Claims = append(r.Claims, c)
		}
	}
	r.Sections = append(r.Sections, section)
}

// HoldsAsDrawn reports the verdict on the claim with an id.
func HoldsAsDrawn(claims []Claim, id string) bool {
	return slices.ContainsFunc(claims, func(c Claim) bool { return c.ID == id && c.Verdict() == Holds })
}

// verdictSentences are such as "As drawn here, V4i and V4j hold; V4k fails. Some other readings reverse V4j and V4k."
func verdictSentences(claims []Claim) string {
	var clauses []string
	for _, v := range []struct {
		verdict   Verdict
		one, many string
	}{{Holds, "holds", "hold"}, {Fails, "fails", "fail"}, {Undecided, "is undecided", "are undecided"}} {
		if with := ids(claims, func(c Claim) bool { return c.Verdict() == v.verdict }); len(with) > 0 {
			clauses = append(clauses, report.And(with)+" "+Either(len(with) == 1, v.one, v.many))
		}
	}
	reversed := ids(claims, func(c Claim) bool {
		return c.Verdict() == Holds && c.Held < c.Decided || c.Verdict() == Fails && c.Held > 0
	})
	return Notes("As drawn here, "+strings.Join(clauses, "; ")+".", Either(len(reversed) > 0, "Some other readings reverse "+report.And(reversed)+".", ""))
}

func ids(claims []Claim, wanted func(Claim) bool) (ids []string) {
	for _, c := range claims {
		if wanted(c) {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

func (c Claim) block() report.Verdict {
	return report.Verdict{
		ID: c.ID, Claim: c.Claim, Standing: c.Standing, Where: c.Where, Note: c.Note,
		Measured: fmt.Sprintf("As drawn, it %s%s: %s.", Either(c.Holds == nil, "is ", ""), c.Verdict(), c.Measured),
		Figure:   report.Link{Name: c.figure, Label: "Fig. " + c.Panel},
	}
}

// Claims returns the claims of all the reproductions.
func Claims(reproductions []Reproduction) []Claim {
	claims := []Claim{}
	for _, r := range reproductions {
		claims = append(claims, r.Claims...)
	}
	return claims
}

// weakestFirst is the order in which claims are listed.
var weakestFirst = []report.Standing{report.None, report.Some, report.Undecided, report.All}

func (r Reproduction) with(standing report.Standing) []Claim {
	return slices.DeleteFunc(slices.Clone(r.Claims), func(c Claim) bool { return c.Standing != standing })
}

func (r Reproduction) byStanding() (claims []Claim) {
	for _, standing := range weakestFirst {
		claims = append(claims, r.with(standing)...)
	}
	return claims
}

// tally counts the standings in a sentence.
func (r Reproduction) tally() string {
	undecided, drawn := len(r.with(report.Undecided)), ids(r.Claims, func(c Claim) bool { return c.Verdict() == Holds })
	return fmt.Sprintf("Of %d claims of %s, %d hold under all readings, %d under some and %d under none%s; %d hold as drawn.", len(r.Claims), r.Paper,
		len(r.with(report.All)), len(r.with(report.Some)), len(r.with(report.None)),
		Either(undecided > 0, fmt.Sprintf(", with %d undecided", undecided), ""), len(drawn))
}

// Summary lists every standing, for a terminal.
func Summary(reproductions []Reproduction) string {
	var papers []string
	for _, r := range reproductions {
		var text strings.Builder
		fmt.Fprintln(&text, strings.TrimSpace(r.tally()+"\n"+r.Caveat))
		for _, c := range r.byStanding() {
			fmt.Fprintf(&text, "  %-5s %-9s  %s\n", c.ID, c.Standing, c.Claim)
			if c.Standing == report.Some || 0 < c.Decided && c.Decided < len(c.Outcomes) {
				fmt.Fprintf(&text, "%19s%s\n", "", c.Where)
			}
		}
		papers = append(papers, text.String())
	}
	return strings.Join(papers, "\n")
}

// Report returns the reproductions under one table of the standings of their claims.
func Report(reproductions []Reproduction) report.Report {
	overview, open := report.Section{Title: "How firm each claim is", Part: true}, report.Section{Title: "What the papers leave open"}
	var verdicts report.Verdicts
	var outcomes []Outcome
	lead := []string{"A paper cannot state everything, so each claim is tested under several readings: ways to settle what its paper leaves open. The figures draw one."}
	for _, r := range reproductions {
		lead = append(lead, r.tally())
		if r.Caveat != "" {
			overview.Add(report.Note(r.Caveat))
		}
		for _, c := range r.byStanding() {
			verdicts, outcomes = append(verdicts, c.block()), append(outcomes, c.Outcomes...)
		}
		open.Add(report.Text(r.Paper+":"), r.Choices)
	}
	overview.Add(verdicts,
		report.Text("S marks a claim about search, and V one about vigilance. A claim that holds under some readings may well hold for "+
			"what the authors ran, and so may one that holds under none of these. Each reading is one sample, so a close call can turn with `--seed`."),
		report.Data{Table: table.Of("claims", Claims(reproductions)), Caption: "All claims, with what was measured in the figures:"},
		report.Data{Table: table.Of("readings", outcomes), Caption: "The verdict and its numbers under every reading:"})
	whole := report.New("Attention as an economic choice", Notes(lead...), overview, open)
	for _, r := range reproductions {
		whole.Sections = append(whole.Sections, r.Sections...)
	}
	return whole
}
