package scene

import (
	"fmt"
	"io"

	"github.com/heed-models/heed/cmd/heed/internal/present/search/performance"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/analysis"
	"github.com/heed-models/heed/search/scene"
	"github.com/heed-models/heed/search/scene/dataset"
)

// A Run is the searches of a data set at each beta.
type Run struct {
	*scene.Run
	Model      Model
	Dataset    *dataset.Dataset
	Experiment scene.Experiment
	Costs      search.Costs
}

func (r Run) tradeOff() (analysis.TradeOff, analysis.CostCurve) {
	t := analysis.TradeOff{Betas: r.Experiment.Betas, Tallies: r.Tallies}
	return t, t.Cost(r.Costs)
}

func (r Run) points() []analysis.Point {
	return analysis.Points(r.Experiment.Betas, r.Costs, search.Sweep{Tallies: r.Tallies})
}

// JSON returns the keys of the command.
func (r Run) JSON() map[string]any {
	_, curve := r.tradeOff()
	return map[string]any{"scenes": len(r.Dataset.Scenes), "points": r.points(), "best_beta": curve.BestBeta(), "best_cost": curve.Expected[curve.Best()]}
}

// Summary is for a terminal.
func (r Run) Summary() string {
	t, curve := r.tradeOff()
	return performance.Overview(t, curve).String() + "\n" + performance.CostVerdict(curve)
}

// Report shows the experiment.
func (r Run) Report() report.Report {
	t, curve := r.tradeOff()
	design := fmt.Sprintf("Each of the %s of %s was searched %s, for at most %s after the start. A search that stopped within 16 pixels of the target's box was right.",
		report.Count(len(r.Dataset.Scenes), "scene"), r.Dataset.Name, report.Count(r.Experiment.Repeats, "time"), report.Count(r.Experiment.GiveUpAfter, "fixation"))
	caption := "Outcomes are shares of all searches. Brackets hold 95% intervals."
	if r.Experiment.Repeats > 1 {
		caption += " They hold for these scenes; others could give results outside them."
	}
	section := report.Section{Title: "Speed, accuracy and cost", Methods: design}
	section.Add(performance.Introduction, report.Text(design), performance.FigureOrTable(curve, performance.TradeOffFigure(t, "searches", r.points(), curve)), report.Table{Table: performance.Overview(t, curve), Caption: caption})
	paths, ends := r.tables()
	scanpaths := report.Section{Title: "Scanpaths"}
	scanpaths.Add(
		report.Data{Table: paths, Caption: "Every fixation, in pixels; number 0 is the start. Where the eye goes does not depend on β."},
		report.Data{Table: ends, Caption: "How each search ended at each β."},
		report.Files{Write: map[string]func(io.Writer) error{"scanpaths.json": func(w io.Writer) error { return r.Dataset.WriteScanpaths(w, r.Scanpaths) }},
			Caption: "`scanpaths.json` has the first search of each scene in the format of the ViSioNS benchmark. As there, it has no detector, and ends on the target or after 16 fixations."},
	)
	return report.New("Search in scenes under feature attention", performance.CostVerdict(curve), section, scanpaths, r.Model.section(detectorMethods))
}

func (r Run) tables() (paths, ends *table.Table) {
	paths, ends = table.New("fixations"), table.New("outcomes")
	for i, searches := range r.Searches {
		for n, s := range searches {
			for k, p := range s.Path {
				paths.Row().Cell("scene", r.Dataset.Scenes[i].Name).Cell("search", n+1).Cell("fixation", k).Cell("x", p.X).Cell("y", p.Y)
			}
			for k, result := range s.Results {
				ends.Row().Cell("scene", r.Dataset.Scenes[i].Name).Cell("search", n+1).Cell("beta", r.Experiment.Betas[k]).Cell("outcome", result.Outcome).
					Cell("fixations", result.Fixations)
			}
		}
	}
	return paths, ends
}
