package scene

import (
	"fmt"
	"image/png"
	"io"
	"path"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search/scene/classic"
	"github.com/heed-models/heed/search/scene/dataset"
	"github.com/heed-models/heed/search/scene/setsize"
)

var bouma = report.Citation{Text: "Bouma, H. (1970). Interaction effects in parafoveal letter recognition. Nature, 226, 177–178."}

// Classic is a searcher's results on the classic displays.
type Classic struct {
	classic.Result
	Experiment classic.Experiment
	Model      Model
}

// people returns theirs for each of the searcher's means.
func (c Classic) people() []setsize.Mean { return classic.People(c.Experiment.Tasks...) }

type meanBeside struct {
	setsize.Mean
	PeopleTime   float64 `json:"people_reaction_time"`
	PeopleErrors float64 `json:"people_error_rate"`
}

type slopeBeside struct {
	setsize.Slope
	People float64 `json:"people_ms_per_item"`
}

func (c Classic) beside() ([]meanBeside, []slopeBeside) {
	means, slopes, people := []meanBeside{}, []slopeBeside{}, c.people()
	for i, m := range c.Means {
		means = append(means, meanBeside{m, people[i].ReactionTime.Mean, people[i].ErrorRate.Mean})
	}
	for _, own := range setsize.Slopes(c.Means) {
		for _, theirs := range setsize.Slopes(people) {
			if theirs.Condition == own.Condition && theirs.Present == own.Present {
				slopes = append(slopes, slopeBeside{own, theirs.PerItem.Mean})
			}
		}
	}
	return means, slopes
}

// JSON returns the keys of the command.
func (c Classic) JSON() map[string]any {
	means, slopes := c.beside()
	return map[string]any{"set_sizes": means, "slopes": slopes, "crowding": c.Crowding, "critical_spacing": c.Critical}
}

func (c Classic) lead() string {
	var parts []string
	if len(c.Means) > 0 {
		parts = append(parts, fmt.Sprintf("With the target present / absent, each item adds %s. For people it adds %s.",
			slopesInWords(setsize.Slopes(c.Means)), slopesInWords(setsize.Slopes(c.people()))))
	}
	if len(c.Critical) > 0 {
		parts = append(parts, fmt.Sprintf("Flankers stop mattering at %s of the eccentricity; for people that is about a half.",
			report.And(figure.Map(c.Critical, func(c classic.Critical) string { return fmt.Sprintf("%.2f", c.Share) }))))
	}
	return strings.Join(parts, " ")
}

// Summary is for a terminal.
func (c Classic) Summary() string {
	parts := []string{c.lead() + "\n"}
	if _, slopes := c.beside(); len(slopes) > 0 {
		parts = append(parts, table.Of("", slopes).String())
	}
	if len(c.Critical) > 0 {
		parts = append(parts, table.Of("", c.Critical).String())
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}

// Report shows the results, and then the displays.
func (c Classic) Report() report.Report {
	var sections []report.Section
	if len(c.Means) > 0 {
		sections = append(sections, c.setSizes())
	}
	if len(c.Crowding) > 0 {
		sections = append(sections, c.crowding())
	}
	return report.New("The searcher on the classic displays", c.lead(), append(sections, c.displays(), c.Model.section(""))...)
}

func (c Classic) setSizes() report.Section {
	means, slopes := c.beside()
	panels := bySetSize(timeAxis, series{"heed", times(c.Means), true}, series{"people", times(c.people()), false})
	plot := figure.Figure{Columns: len(panels), Panels: append(panels, bySetSize(errorAxis, series{"heed", errorRates(c.Means), true}, series{"people", errorRates(c.people()), false})...)}
	design := fmt.Sprintf("There were %d displays at each set size, half of them with a target, in the tasks of Wolfe et al. (2010). Each was searched %d times at β = %g. "+
		"Slopes are least-squares lines through the mean times of right answers.", c.Experiment.Count, classic.Searches, c.Experiment.Beta)
	section := report.Section{Title: "Set size", Methods: design, Citations: []report.Citation{wolfe}}
	section.Add(report.Figure{Name: "set-size", Plot: plot, Tables: []*table.Table{table.Of("set_sizes", means)},
		Caption: "The searcher, with 95% intervals, beside the people of Wolfe et al. (2010). The default searcher was fitted to those people, " +
			"on other displays of the same tasks. With few displays, its times also show how near the centre their targets happen to lie."},
		report.Table{Table: table.Of("slopes", slopes), Caption: design})
	return section
}

func (c Classic) crowding() report.Section {
	var plot figure.Figure
	for _, curve := range classic.Curves(c.Crowding) {
		eccentricity := curve.Alone.Eccentricity
		panel := figure.Panel{Title: fmt.Sprintf("Eccentricity %d pixels", eccentricity),
			X: figure.Axis{Label: "Spacing (pixels)", Max: float64(eccentricity)}, Y: figure.Axis{Label: "Sensitivity d′", Zero: true}}
		panel.Add(figure.Shade{To: float64(eccentricity) / 2, Label: "Bouma’s zone"}, figure.Rule{At: curve.Alone.DPrime.Mean, Label: "no flankers", Color: figure.Vermilion},
			figure.Points{Label: "between flankers", Color: figure.Blue, Joined: true, Data: figure.Estimates(
				figure.Map(curve.Flanked, func(c classic.Crowding) float64 { return float64(*c.Spacing) }),
				figure.Map(curve.Flanked, func(c classic.Crowding) estimate.Estimate { return c.DPrime }))})
		plot.Panels = append(plot.Panels, panel)
	}
	design := fmt.Sprintf("A 2 lay on one side of the eye and a 5 on the other, each between two 8s, in %d displays at each eccentricity and spacing. "+
		"Sensitivity is the d′ of the 2 in one fixation. The critical spacing is where that has come %.0f%% of the way from its value at the narrowest spacing to that at the widest.",
		c.Experiment.FlankerCount(), 100*classic.Recovered)
	section := report.Section{Title: "Crowding", Methods: design, Citations: []report.Citation{bouma}}
	section.Add(report.Figure{Name: "crowding", Plot: plot, Tables: []*table.Table{table.Of("crowding", c.Crowding)},
		Caption: "Detection from afar, with 95% intervals over displays. Flankers hinder people within about half the eccentricity, which is shaded (Bouma, 1970). " +
			"Beyond that their spacing no longer matters, though they still take a share of attention, as any further items do."},
		report.Table{Table: table.Of("critical_spacing", c.Critical), Caption: design + " Distances are in pixels."})
	return section
}

func displayFolder(task classic.Task) string { return path.Join("displays", string(task)) }

// DisplayFiles returns where, within its folder, the report of [Classic] saves a display.
func DisplayFiles(d classic.Display) (picture, template string) {
	return path.Join(displayFolder(d.Task), "images", d.Scene().Picture), path.Join(displayFolder(d.Task), "templates", d.Scene().Template)
}

func (c Classic) displays() report.Section {
	examples, files := figure.Figure{Columns: 2}, map[string]func(io.Writer) error{}
	for _, task := range c.Experiment.Tasks {
		displays := c.Experiment.Displays(task)
		for _, d := range displays {
			picture, template := DisplayFiles(d)
			files[picture] = func(w io.Writer) error { return png.Encode(w, d.Picture()) }
			files[template] = func(w io.Writer) error { return png.Encode(w, d.Template()) }
		}
		files[path.Join(displayFolder(task), "displays.csv")] = func(w io.Writer) error { return dataset.WriteDisplays(w, figure.Map(displays, classic.Display.Scene)) }
		example := displays[len(displays)/2]
		examples.Panels = append(examples.Panels, figure.Panel{Title: string(task), Marks: []figure.Mark{
			figure.Picture{Image: example.Picture()}, figure.Boxes{Boxes: []figure.Box{figureBox(example.Scene().Target)}, Color: figure.Sky},
		}})
	}
	section := report.Section{Title: "The displays"}
	section.Add(report.Figure{Name: "displays", Plot: examples, Caption: "One display of each task, with a frame added around the target. The eye starts at the centre."},
		report.Files{Write: files, Caption: "Each folder in `displays` is a data set for `heed scene run`."})
	return section
}
