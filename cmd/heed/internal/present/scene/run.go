package scene

import (
	"fmt"
	"io"
	"slices"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/present/search/performance"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/analysis"
	"github.com/heed-models/heed/search/scene"
	"github.com/heed-models/heed/search/scene/dataset"
	"github.com/heed-models/heed/search/scene/setsize"
)

// A Run is the searches of a data set at each beta.
type Run struct {
	*scene.Run
	Model      Model
	Dataset    *dataset.Dataset
	Experiment scene.Experiment
}

func (r Run) tradeOff() (analysis.TradeOff, analysis.CostCurve) {
	t := analysis.TradeOff{Betas: r.Betas, Tallies: r.Tallies()}
	return t, t.Cost(r.Model.Searcher.Costs)
}

func (r Run) points() []analysis.Point {
	return analysis.Points(r.Betas, r.Model.Searcher.Costs, search.Sweep{Tallies: r.Tallies()})
}

// A Condition is a row of conditions.csv.
type Condition struct {
	setsize.Cell
	Beta         float64           `json:"beta"`
	ReactionTime estimate.Estimate `json:"reaction_time"`
	ErrorRate    estimate.Estimate `json:"error_rate"`
	Searches     int               `json:"searches"`
}

// A Slope is a row of slopes.csv.
type Slope struct {
	Condition string            `json:"condition"`
	Present   bool              `json:"present"`
	Beta      float64           `json:"beta"`
	PerItem   estimate.Estimate `json:"ms_per_item"`
}

func (r Run) conditions() ([]Condition, []Slope) {
	conditions, slopes := []Condition{}, []Slope{}
	for b, beta := range r.Betas {
		means := r.Means(b)
		for _, m := range means {
			conditions = append(conditions, Condition{m.Cell, beta, m.ReactionTime, m.ErrorRate, m.Searches})
		}
		for _, s := range setsize.Slopes(means) {
			slopes = append(slopes, Slope{s.Condition, s.Present, beta, s.PerItem})
		}
	}
	return conditions, slopes
}

// JSON returns the keys of the command.
func (r Run) JSON() map[string]any {
	_, curve := r.tradeOff()
	conditions, slopes := r.conditions()
	return map[string]any{"scenes": len(r.Scenes), "points": r.points(), "best_beta": curve.BestBeta(), "best_cost": curve.Expected[curve.Best()],
		"conditions": conditions, "slopes": slopes}
}

// Summary is for a terminal.
func (r Run) Summary() string {
	t, curve := r.tradeOff()
	text := performance.Overview(t, curve).String() + "\n" + performance.CostVerdict(curve)
	if slopes := setsize.Slopes(r.Means(0)); len(slopes) > 0 {
		text += fmt.Sprintf("\n\nSet-size slopes at beta %g:\n%s", r.Betas[0], table.Of("", slopes))
	}
	return text
}

const introduction = report.Text("The searcher gathers evidence until an answer is worth its risk. Attention, of strength β (beta), turns up the target's features, and so " +
	"hastens that. A search ends in a true positive if it names the target, a false positive if it names something else, and a false negative if it misses the target.")

// Report shows the experiment.
func (r Run) Report() report.Report {
	t, curve := r.tradeOff()
	e := r.Experiment
	design := fmt.Sprintf("Each of the %s of %s was searched %s at each β, for at most %s, by a searcher who expected a target with a probability of %g.",
		report.Count(len(r.Scenes), "scene"), r.Dataset.Name, report.Count(e.Repeats, "time"), report.Count(e.GiveUpAfter, "fixation"), e.Prior)
	caption := "Outcomes are shares of all searches. They judge the searcher's decision, before any slip of the finger, and “present” is right only within 16 pixels of the target's box. " +
		"Fixations include the start. Brackets hold 95% intervals."
	if e.Repeats > 1 {
		caption += " They hold for these scenes; others could give results outside them."
	}
	costs := report.Section{Title: "Speed, accuracy and cost", Methods: design}
	costs.Add(introduction, report.Text(design), performance.FigureOrTable(curve, performance.TradeOffFigure(t, "searches", r.points(), curve)),
		report.Table{Table: performance.Overview(t, curve), Caption: caption})
	scanpaths := report.Section{Title: "Scanpaths"}
	scanpaths.Add(
		report.Data{Table: r.table("fixations", writeFixations), Caption: "Every fixation, in pixels and seconds; number 0 is the start."},
		report.Data{Table: r.table("outcomes", writeOutcome), Caption: "How each search ended, and when the key was pressed."},
		report.Files{Write: map[string]func(io.Writer) error{"scanpaths.json": func(w io.Writer) error { return r.Dataset.WriteScanpaths(w, r.Scanpaths) }},
			Caption: "`scanpaths.json` has a search of each scene in the format of the ViSioNS benchmark. As there, it ends on the target or after 16 fixations."},
	)
	lead, sections := performance.CostVerdict(curve), []report.Section{costs, r.keyPresses(), scanpaths, r.Model.section("")}
	if slopes := setsize.Slopes(r.Means(0)); len(slopes) > 0 {
		lead = fmt.Sprintf("At β = %g, with the target present / absent, each item adds %s. %s", r.Betas[0], slopesInWords(slopes), lead)
		slices.Reverse(sections[:2])
	}
	return report.New("Search in scenes under feature attention", lead, sections...)
}

func (r Run) keyPresses() report.Section {
	conditions, slopes := r.conditions()
	section, means := report.Section{Title: "Reaction times and errors"}, r.Means(0)
	if len(slopes) > 0 {
		section.Add(report.Figure{Name: "set-size", Plot: figure.New(bySetSize(timeAxis, series{"", times(means), true})...),
			Caption: fmt.Sprintf("Mean times of right answers at β = %g, with 95%% intervals, when the target is present and when it is absent.", r.Betas[0])})
	}
	section.Add(report.Table{Table: table.Of("slopes", slopes), Caption: "Least-squares slopes through the mean times. They need two set sizes. Their intervals, and those of the times, allow for the choice of displays where a kind has several."},
		report.Table{Table: table.Of("conditions", conditions), Caption: "Times are in seconds, over right answers. An error is the wrong key, “present” or “absent”, " +
			"wherever the searcher took the target to be, and includes slips of the finger."})
	return section
}

// table has rows for each search. Begin starts one with the columns that name the search.
func (r Run) table(name string, write func(w *table.Writer, begin func(), shown *dataset.Scene, s scene.Search)) *table.Table {
	return table.Stream(name, func(w *table.Writer) error {
		for i, byBeta := range r.Searches {
			for b, searches := range byBeta {
				for n, s := range searches {
					write(w, func() {
						w.Text("scene", r.Scenes[i].Name)
						w.Int("search", n+1)
						w.Float("beta", r.Betas[b])
					}, &r.Scenes[i], s)
				}
			}
		}
		return nil
	})
}

func writeFixations(w *table.Writer, begin func(), _ *dataset.Scene, s scene.Search) {
	for k, f := range s.Fixations {
		begin()
		w.Int("fixation", k)
		w.Float("x", f.X)
		w.Float("y", f.Y)
		w.Float32("duration", float32(f.Duration))
		w.End()
	}
}

func writeOutcome(w *table.Writer, begin func(), shown *dataset.Scene, s scene.Search) {
	begin()
	w.Cell("outcome", s.Result(shown.Present, shown.Target).Outcome)
	w.Int("fixations", len(s.Fixations))
	w.Float32("reaction_time", float32(s.Time))
	w.Bool("correct", s.Correct(shown.Present))
	w.End()
}
