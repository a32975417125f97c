package scene

import (
	"fmt"
	"image/png"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search/scene/classic"
	"github.com/heed-models/heed/search/scene/dataset"
)

var (
	wolfe = report.Citation{Text: "Wolfe, J. M., Palmer, E. M., & Horowitz, T. S. (2010). Reaction time distributions constrain models of visual search. " +
		"Vision Research, 50, 1304–1311."}
	bouma = report.Citation{Text: "Bouma, H. (1970). Interaction effects in parafoveal letter recognition. Nature, 226, 177–178."}
)

// Classic is a searcher's results on the classic displays.
type Classic struct {
	classic.Result
	Experiment   classic.Experiment
	Model        Model
	FixationTime time.Duration
}

type timedSlope struct {
	Task       classic.Task      `json:"task"`
	ToTarget   estimate.Estimate `json:"to_target"`
	ToTargetMS estimate.Estimate `json:"to_target_ms"`
	Correct    estimate.Estimate `json:"correct"`
	CorrectMS  estimate.Estimate `json:"correct_ms"`
}

func (c Classic) slopes() []timedSlope {
	ms, slopes := 1000*c.FixationTime.Seconds(), []timedSlope{}
	for _, s := range c.Slopes {
		slopes = append(slopes, timedSlope{s.Task, s.ToTarget, s.ToTarget.Scale(ms), s.Correct, s.Correct.Scale(ms)})
	}
	return slopes
}

// JSON returns the keys of the command.
func (c Classic) JSON() map[string]any {
	return map[string]any{"set_sizes": c.SetSizes, "slopes": c.slopes(), "crowding": c.Crowding}
}

// Summary is for a terminal.
func (c Classic) Summary() string {
	var parts []string
	if len(c.Slopes) > 0 {
		parts = append(parts, table.Of("", c.slopes()).String()+"\n"+c.slopesCaption())
	}
	if len(c.Crowding) > 0 {
		parts = append(parts, table.Of("", c.Crowding).String()+"\n"+crowdingCaption)
	}
	return strings.Join(parts, "\n\n")
}

func (c Classic) slopesCaption() string {
	return fmt.Sprintf("Slopes are fixations per item, and ms per item at %v per fixation: until the eye is on the target, and in correct searches.", c.FixationTime)
}

const crowdingCaption = "Distances are in pixels. Choice is detection from the start; hits and false alarms are the detector's, with the eye on the item."

// Report shows the displays and the results.
func (c Classic) Report() report.Report {
	sections := []report.Section{c.displays()}
	if len(c.Slopes) > 0 {
		sections = append(sections, c.setSizes())
	}
	if len(c.Crowding) > 0 {
		sections = append(sections, c.crowding())
	}
	return report.New("The searcher on the classic displays", "How search slows with more items, and how flankers hide a target. Brackets and bars are 95% intervals over displays.",
		append(sections, c.Model.section(detectorMethods))...)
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
		scenes := figure.Map(displays, classic.Display.Scene)
		for _, d := range displays {
			picture, template := DisplayFiles(d)
			files[picture] = func(w io.Writer) error { return png.Encode(w, d.Picture()) }
			files[template] = func(w io.Writer) error { return png.Encode(w, d.Template()) }
		}
		files[path.Join(displayFolder(task), "trials_properties.json")] = func(w io.Writer) error { return dataset.WriteScenes(w, scenes) }
		middle := len(displays) / 2
		examples.Panels = append(examples.Panels, figure.Panel{Title: string(task), Marks: []figure.Mark{
			figure.Picture{Image: displays[middle].Picture()}, figure.Boxes{Boxes: []figure.Box{figureBox(scenes[middle].Target)}, Color: figure.Sky},
		}})
	}
	section := report.Section{Title: "The displays"}
	section.Add(report.Figure{Name: "displays", Plot: examples, Caption: "One display of each task, with a frame added around the target. The eye starts at the centre."},
		report.Files{Write: files, Caption: "Each folder in `displays` is a data set for `heed scene run`."})
	return section
}

func (c Classic) setSizes() report.Section {
	items := figure.Axis{Label: "Items in the display", Ticks: []float64{3, 6, 12, 18}}
	plot := figure.New(figure.Panel{X: items, Y: figure.Axis{Label: "Fixations to the target", Zero: true}},
		figure.Panel{X: items, Y: figure.Axis{Label: "Fixations of correct searches", Zero: true}},
		figure.Panel{X: items, Y: figure.Axis{Label: "Share of searches correct", Max: 1}})
	for i, slope := range c.Slopes {
		own := slices.DeleteFunc(slices.Clone(c.SetSizes), func(s classic.SetSize) bool { return s.Task != slope.Task })
		sizes := figure.Map(own, func(s classic.SetSize) float64 { return float64(s.Items) })
		for panel := range plot.Panels {
			means := figure.Map(own, func(s classic.SetSize) estimate.Estimate {
				return []estimate.Estimate{s.ToTarget, s.Correct, s.Accuracy}[panel]
			})
			plot.Panels[panel].Add(figure.Points{Data: figure.Estimates(sizes, means), Label: string(slope.Task), Shape: figure.Shape(i), Joined: true})
		}
	}
	design := fmt.Sprintf("There were %d displays at each set size, all with a target, in the tasks of Wolfe et al. (2010). Each was searched %d times with no detector, "+
		"until the eye was on the target or had made %d fixations, and %d times with the detector at β = %g, for at most %d. Slopes are least-squares lines through the means.",
		c.Experiment.Count, classic.Scanpaths, classic.LongestScanpath, classic.Searches, c.Experiment.Beta, classic.LongestSearch)
	section := report.Section{Title: "Set size", Methods: design, Citations: []report.Citation{wolfe}}
	section.Add(report.Text(design), report.Figure{Name: "set-size", Plot: plot, Tables: []*table.Table{table.Of("set_sizes", c.SetSizes)},
		Caption: "(a) With no detector. (b, c) With the detector, which may stop on a distractor or pass over the target."},
		report.Table{Table: table.Of("slopes", c.slopes()), Caption: c.slopesCaption()})
	return section
}

func (c Classic) crowding() report.Section {
	var plot figure.Figure
	for rest := c.Crowding; len(rest) > 0; {
		last := slices.IndexFunc(rest, func(c classic.Crowding) bool { return c.Spacing == nil })
		flanked, alone := rest[:last], rest[last]
		panel := figure.Panel{Title: fmt.Sprintf("Eccentricity %d pixels", alone.Eccentricity),
			X: figure.Axis{Label: "Spacing (pixels)", Max: 180}, Y: figure.Axis{Label: "Share of choices on the target", Max: 1}}
		panel.Add(figure.Shade{To: classic.BoumaSpacing(alone.Eccentricity), Label: "Bouma’s zone"}, figure.Rule{At: 0.5, Label: "chance"},
			figure.Rule{At: alone.Choice.Mean, Label: "no flankers", Color: figure.Vermilion},
			figure.Points{Label: "between flankers", Color: figure.Blue, Joined: true, Data: figure.Estimates(
				figure.Map(flanked, func(c classic.Crowding) float64 { return float64(*c.Spacing) }),
				figure.Map(flanked, func(c classic.Crowding) estimate.Estimate { return c.Choice }))})
		plot.Panels, rest = append(plot.Panels, panel), rest[last+1:]
	}
	design := fmt.Sprintf("A 2 lay on one side of the start and a 5 on the other, each between two 8s, in %d displays at each eccentricity and spacing. "+
		"Choice is the probability that the first saccade lands on the 2, given that it lands on the 2 or the 5.", c.Experiment.Count)
	section := report.Section{Title: "Crowding", Methods: design, Citations: []report.Citation{bouma}}
	section.Add(report.Text(design), report.Figure{Name: "crowding", Plot: plot,
		Caption: "Detection from afar. Flankers hinder people within about half the eccentricity, which is shaded (Bouma, 1970)."},
		report.Table{Table: table.Of("crowding", c.Crowding), Caption: crowdingCaption})
	return section
}
