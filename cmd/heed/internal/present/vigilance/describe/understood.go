package describe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/lab"
)

var clocks = map[string]string{"session": "the start of the session", "trial": "the start of the trial", "onset": "the onset"}

// understood shows how the tables were read, for their owner to check before looking at any result.
func understood(c *lab.Cohort) report.Section {
	section := report.Section{Title: "What heed understood", Methods: Methods(c)}
	parts := table.New("columns")
	for _, p := range c.Parts {
		parts.Row().Cell("part", p.Role).Cell("column", p.Column).Cell("unit", report.Optional(p.Unit)).
			Cell("counted from", report.Optional(clocks[p.Clock]))
	}
	section.Add(report.Table{Table: parts, Caption: "The part that each column played."})

	facts := report.List{fmt.Sprintf("A response from %g to %g s after the onset is a hit.", c.Window.Open.Seconds(), c.Window.Close.Seconds())}
	if c.Choices {
		facts[0] = strings.TrimSuffix(facts[0], ".") + ", unless the table calls it incorrect."
	}
	if c.NoWait {
		facts = append(facts, "The tables give no wait, so each response is timed from its signal.")
	}
	for _, e := range c.Excluded {
		facts = append(facts, fmt.Sprintf("Left out: %s, by %s.", report.Count(e.Trials, "trial"), e.Filter))
	}
	if c.LateResponses > 0 {
		facts = append(facts, "Counted as none, because it came after the end of the trial: "+report.Count(c.LateResponses, "response")+".")
	}
	section.Add(facts)
	if len(c.Skipped) > 0 {
		section.Add(report.Table{Table: table.Of("skipped", c.Skipped), Caption: "Files that were found and not read."})
	}
	section.Add(rasterFigure(c))
	return section
}

// The raster shows no more than this, however large the cohort.
const rasterSubjects, rasterTrials = 6, 60

func rasterFigure(c *lab.Cohort) report.Figure {
	shown := table.New("raster")
	var panels []figure.Panel
	for _, i := range spread(len(c.Subjects), rasterSubjects) {
		s := c.Subjects[i]
		trials := figure.Map(spread(len(s.Trials), rasterTrials), func(i int) lab.Trial { return s.Trials[i] })
		for _, t := range trials {
			shown.Row().Cell("subject", report.Optional(s.Name)).Cell("file", t.File).Cell("row", t.Row).Cell("outcome", string(t.Outcome)).
				Cell("onset", t.Onset()).Cell("response", t.Response)
		}
		panels = append(panels, rasterPanel(s.Name, trials, c))
	}
	columns := min(len(panels), 3)
	return report.Figure{
		Name: "trials", Plot: figure.Figure{Panels: panels, Columns: columns, Width: min(520, 760/float64(columns)), Height: 230}, Tables: []*table.Table{shown},
		Caption: fmt.Sprintf("The trials as they were read: up to %d, evenly spaced, of each of up to %d subjects, sorted by the end of the noise. "+
			"Hits should lie in the response windows, and times should be those of your task.", rasterTrials, rasterSubjects),
	}
}

// spread returns at most so many evenly spaced indices below n.
func spread(n, most int) []int {
	indices := make([]int, min(n, most))
	for i := range indices {
		indices[i] = i * n / len(indices)
	}
	return indices
}

func rasterPanel(subject string, trials []lab.Trial, c *lab.Cohort) figure.Panel {
	window, axis := c.Window, "Time in the trial (s)"
	if c.NoWait {
		axis = "Time since the onset (s)"
	}
	// A signal that stays on until it is answered has a window that would dwarf the rest.
	longest := 0.0
	for _, t := range trials {
		if t.Answered() {
			longest = max(longest, t.ReactionTime())
		}
	}
	if viewOf(c).has(lapseRate) {
		window.Close = min(window.Close, max(2*c.LapseLimit(), time.Duration(longest*float64(time.Second))))
	}
	slices.SortStableFunc(trials, func(a, b lab.Trial) int { return cmp.Compare(a.Noise, b.Noise) })
	noise := figure.Raster{Label: "Noise", Color: figure.Fade(figure.Grey, 0.3)}
	signal := figure.Raster{Label: "Response window", Color: figure.Fade(figure.Sky, 0.7)}
	noGo := figure.Raster{Label: "No-go window", Color: figure.Fade(figure.Orange, 0.5)}
	hits := figure.Raster{Label: "Hit", Color: figure.Black, Height: 1}
	falseAlarms := figure.Raster{Label: "False alarm", Color: figure.Vermilion, Height: 1}
	incorrect := figure.Raster{Label: "Incorrect", Color: figure.Purple, Height: 1}
	for i, t := range trials {
		add := func(to *figure.Raster, from, until float64) {
			to.Runs = append(to.Runs, figure.Run{Row: float64(i + 1), From: from, To: until})
		}
		add(&noise, t.From, t.Noise)
		switch {
		case t.Signalled():
			add(&signal, t.Noise+window.Open.Seconds(), t.Noise+window.Close.Seconds())
		case t.NoGo:
			add(&noGo, t.NoGoOnset+window.Open.Seconds(), t.NoGoOnset+window.Close.Seconds())
		}
		switch t.Outcome {
		case vigilance.Hit:
			add(&hits, t.Response, t.Response)
		case vigilance.Incorrect:
			add(&incorrect, t.Response, t.Response)
		case vigilance.FalseAlarm:
			add(&falseAlarms, t.Noise, t.Noise)
		}
	}
	panel := figure.Panel{Title: subject, X: figure.Axis{Label: axis, Zero: true}, Y: figure.Axis{Label: "Trial", Whole: true, Reverse: true}}
	addIf := func(inTask bool, marks figure.Raster) { // the panels share a legend only if they have the same marks
		if inTask {
			panel.Add(marks)
		}
	}
	addIf(!c.NoWait, noise)
	panel.Add(signal)
	addIf(c.NoGo, noGo)
	panel.Add(hits, falseAlarms)
	addIf(c.Choices, incorrect)
	return panel
}
