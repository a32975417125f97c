package performance

import (
	"fmt"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/analysis"
)

// A Run is the result of "heed search run".
type Run struct {
	analysis.Result
	Contest []Contestant `json:"contest,omitempty"`

	experiment Experiment
}

// NewRun presents the result of an experiment.
func NewRun(e Experiment, result analysis.Result) Run {
	r := Run{Result: result, experiment: e}
	if e.Learners != nil {
		r.Contest = listContest(e.Learners, e.Costs)
	}
	return r
}

// Overview returns a short table for a reader, with a row for each beta.
func Overview(tradeOff analysis.TradeOff, curve analysis.CostCurve) *table.Table {
	outcomes := shownOutcomes(tradeOff)
	t := table.New("")
	for i, tally := range tradeOff.Tallies {
		row := t.Row().Cell("beta", curve.Betas[i])
		for _, outcome := range outcomes {
			row.Cell(outcomeName(outcome), tally.Share(outcome).Mean)
		}
		row.Cell("fixations", tally.Fixations()).Cell("cost", curve.Expected[i])
	}
	return t
}

// caveat warns when the images are so few that which ones they are matters more than which displays were drawn.
func (r Run) caveat() string {
	if !r.FewImages {
		return ""
	}
	images := len(r.experiment.Searcher.Scorer.Catalogue().Labels)
	return fmt.Sprintf("The displays reuse %d images. The intervals hold for those images, and others could give results well outside them.", images)
}

// Summary is for a terminal.
func (r Run) Summary() string {
	parts := []string{strings.TrimSpace(Overview(r.TradeOff, r.CostCurve).String() + "\n" + CostVerdict(r.CostCurve) + "\n" + r.caveat())}
	if r.Cut != nil {
		parts = append(parts, r.cutNotice())
	}
	if r.Slopes != nil {
		parts = append(parts, r.slopeVerdict())
	}
	if r.Contest != nil {
		parts = append(parts, contestTable(r.Contest).String()+"\n"+r.contestVerdict())
	}
	return strings.Join(parts, "\n\n")
}

// Introduction tells a new reader what β and the outcomes of a search are.
const Introduction = report.Text("The searcher fixates one place after another, and stops at the first that it takes for the target. Attention, of " +
	"strength β (beta), turns up the target's features while it decides. A search ends in a true positive if it names the target, a false " +
	"positive if it names something else, and a false negative if it gives up although the target is there.")

// Report shows the experiment.
func (r Run) Report() report.Report {
	section := report.Section{Title: "Speed, accuracy and cost", Methods: r.experiment.Methods(), Citations: []report.Citation{report.Griffith}}
	section.Add(Introduction, report.Text(r.experiment.Description))
	if r.Cut != nil {
		section.Methods += " " + r.cutCount()
		section.Add(report.Note(r.cutNotice()), report.Data{Table: table.Of("cut", r.Cut), Caption: "The searches that were cut, by set size and β:"})
	}
	if r.Slopes != nil {
		section.Add(report.Text("This section pools all set sizes; `searches.csv` keeps them apart."))
	}
	section.Add(FigureOrTable(r.CostCurve, TradeOffFigure(r.TradeOff, "searches", r.Points, r.CostCurve)),
		report.Table{Table: Overview(r.TradeOff, r.CostCurve), Caption: "Outcomes are shares of all searches. Brackets hold 95% intervals. " + r.caveat()})
	sections := []report.Section{section}
	if r.Slopes != nil {
		sections = append(sections, r.setSizes())
	}
	if r.Reach.Searches() > 0 {
		sections = append(sections, guidanceSection(Reach{"Guided", r.Reach}))
	}
	if r.Contest != nil {
		sections = append(sections, r.contestSection())
	}
	return report.New("Visual search under feature attention", CostVerdict(r.CostCurve), sections...)
}

func guidanceSection(reach Reach) report.Section {
	section := report.Section{Title: "Guidance alone"}
	section.Add(
		report.Textf("With no detector to stop it early, the eye landed on the target at fixation %s on average, in the searches that got there. "+
			"Among %d items a searcher with no guidance that never returns needs %g.", table.Format(reach.Fixations(search.TruePositive)), reach.Items, reach.ChanceFixations()),
		report.Figure{Name: "guidance", Plot: figure.New(ReachPanel(reach.Items, reach.Mark(figure.Blue))), Tables: []*table.Table{ReachTable("guidance", reach)},
			Caption: fmt.Sprintf("The cumulative curve of %d displays with a target. It does not depend on β.", reach.Searches()) + cutAmong(reach.Tally)},
	)
	return section
}
