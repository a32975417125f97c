package fixations

import (
	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/present/search/performance"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search/scanpath"
)

// A check is the curves of some subjects: the observed ones first, and then each model's.
type check []series

type series struct {
	name string
	scanpath.Curves
}

func (s Study) check() check { return s.checkOf(s.Results) }

func (s Study) checkOf(results []scanpath.Result) check {
	curves := scanpath.NewCheck(results)
	c := check{{"observed", curves.Observed}}
	for m, model := range s.Models {
		c = append(c, series{model.Name, curves.Predicted[m]})
	}
	return c
}

type point struct {
	Subject     *string           `json:"subject"` // nil for the mean over subjects
	Source      string            `json:"source"`
	Fixation    int               `json:"fixation"`
	Cumulative  estimate.Estimate `json:"cumulative"`
	RevisitRate estimate.Estimate `json:"revisit_rate"`
}

func (c check) points(subject string) (points []point) {
	for _, s := range c {
		for k := range s.Cumulative {
			points = append(points, point{report.Optional(subject), s.name, k + 1, s.Cumulative[k], s.Revisits[k]})
		}
	}
	return points
}

type score struct {
	Source       string            `json:"source"`
	SquaredError *estimate.Number  `json:"cumulative_squared_error"`
	RevisitRate  estimate.Estimate `json:"revisit_rate"`
	RepeatRate   estimate.Estimate `json:"repeat_rate"`
}

func (c check) scores() []score {
	scores := make([]score, len(c))
	for i, s := range c {
		scores[i] = score{s.name, new(estimate.Number(s.SquaredError(c[0].Curves))), s.RevisitRate, s.RepeatRate}
	}
	scores[0].SquaredError = nil
	return scores
}

func (c check) table() *table.Table {
	t := table.New("")
	for _, s := range c.scores() {
		t.Row().Cell("searches", s.Source).Cell("mean squared error of the cumulative curve", s.SquaredError).Cell("revisit rate", s.RevisitRate).
			Cell("repeat rate", s.RepeatRate)
	}
	return t
}

// panel draws the models' curves as lines and the observed one as points.
func (c check) panel(y figure.Axis, curve func(series) []estimate.Estimate) figure.Panel {
	panel := figure.Panel{X: figure.Axis{Label: "Fixation", Whole: true}, Y: y}
	x := performance.Counting(1, len(c[0].Cumulative))
	for i, s := range c[1:] {
		line := figure.Line{Data: figure.XY(x, figure.Map(curve(s), mean)), Label: report.Words(s.name), Color: figure.Category(i), Width: 2}
		if i > 0 {
			line.Width, line.Dashed = 1, true
		}
		panel.Add(line)
	}
	panel.Add(figure.Points{Data: figure.Estimates(x, curve(c[0])), Label: "observed", Color: figure.Black})
	return panel
}

func mean(e estimate.Estimate) float64 { return e.Mean }

var foundAxis = figure.Axis{Label: "Share of targets fixated", Min: 0, Max: 1}

func cumulative(s series) []estimate.Estimate { return s.Cumulative }

func (s Study) prediction() report.Section {
	c, fitted := s.check(), "a fit that had not seen it"
	if s.fits().Cohort.Pooled()[0].HeldOut == nil {
		fitted = "the fit to all the data, since nothing was held out"
	}
	section := report.Section{Title: "Predicted and observed searches"}
	section.Add(
		report.Textf("Each display was searched afresh by %s. The models do not say when to give up, so a simulated search stops "+
			"short as often, and as late, as the subject's own did.", fitted),
		report.Figure{
			Name: "curves", Tables: []*table.Table{table.Of("curves", c.points(""))},
			Plot: figure.New(c.panel(foundAxis, cumulative),
				c.panel(figure.Axis{Label: "Share of fixations that are revisits", Zero: true}, func(s series) []estimate.Estimate { return s.Revisits })),
			Caption: "How soon the target is fixated (a), and how often the eye goes back to an item that it has left (b). " +
				"Bars are 95% intervals over subjects or, for one subject, over searches.",
		},
		report.Table{Table: c.table(), Caption: "Rates are shares of all counted fixations."},
		report.Data{Table: table.Of("checks", c.scores()), Caption: "The same in full."},
	)
	if len(s.Results) > 1 {
		section.Add(s.bySubject())
	}
	return section
}

func (s Study) bySubject() report.Figure {
	const most = 30
	plot := figure.Figure{Columns: min(5, len(s.Results)), Width: 140, Height: 120}
	var points []point
	for i, r := range s.Results {
		c := s.checkOf(s.Results[i : i+1])
		points = append(points, c.points(r.Subject)...)
		if i < most {
			panel := c[:2].panel(figure.Axis{Label: "Targets fixated", Min: 0, Max: 1}, cumulative)
			panel.Letter, panel.Title = " ", "Subject "+r.Subject
			plot.Panels = append(plot.Panels, panel)
		}
	}
	return report.Figure{Name: "curves_by_subject", Plot: plot, Tables: []*table.Table{table.Of("curves_by_subject", points)},
		Caption: "Each subject's cumulative curve. The figure holds up to 30 subjects, and the table all."}
}
