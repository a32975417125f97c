package scene

import (
	"fmt"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search/scene/benchmark"
	"github.com/heed-models/heed/search/scene/dataset"
)

// Scores are a model's against the people of a data set.
type Scores struct {
	benchmark.Comparison
	Dataset *dataset.Dataset
	Name    string // of the model
	Model   *Model // nil if only its paths are known
	Caveat  string // says whether the scenes were held out; may be empty
}

var metrics = []struct {
	name, meaning string
	of            benchmark.Metric
}{
	{"ll", "bits per fixation over a uniform map", benchmark.LL},
	{"auc", "share of cells ranked below the fixated one", benchmark.AUC},
	{"nss", "z-score of the fixated cell", benchmark.NSS},
	{"multimatch", "likeness of whole paths to people's", benchmark.MultiMatch},
	{"multimatch_typical", "the same for the most typical path of each length", benchmark.TypicalMultiMatch},
}

// A Found is the share of targets reached within a number of fixations.
type Found struct {
	Limit  int             `json:"limit"`
	Model  estimate.Number `json:"model"`
	People estimate.Number `json:"people"`
	Trials int             `json:"people_trials"`
}

func mean(m *benchmark.Metrics, metric benchmark.Metric) estimate.Estimate {
	e, _ := m.Mean(metric)
	return e
}

func keysOf(m *benchmark.Metrics) map[string]any {
	_, matched := m.Mean(benchmark.MultiMatch)
	keys := map[string]any{
		"found": figure.Map(m.Found, func(f benchmark.Found) Found {
			return Found{f.Limit, estimate.Number(f.Model.Mean), estimate.Number(f.People.Mean), f.Trials}
		}),
		"found_error": estimate.Number(m.FoundError()), "multimatch_scenes": matched,
		"multimatch_people": estimate.Number(mean(m, benchmark.PeopleMultiMatch).Mean),
	}
	for _, metric := range metrics {
		keys[metric.name] = estimate.Number(mean(m, metric.of).Mean)
	}
	return keys
}

// JSON returns the keys that fit and compare share.
func (s Scores) JSON() map[string]any {
	keys := map[string]any{"metrics": keysOf(s.Searcher), "blind": nil, "gain": nil,
		"scenes": len(s.Dataset.Scenes), "subjects": s.Dataset.Subjects(), "trials": len(s.Dataset.Trials), "error_trials": s.Dataset.Errors()}
	if s.Blind != nil {
		gains := map[string]estimate.Estimate{}
		for _, metric := range metrics {
			gains[metric.name] = s.Searcher.Gain(s.Blind, metric.of)
		}
		keys["blind"], keys["gain"] = keysOf(s.Blind), gains
	}
	return keys
}

// precise shows three decimals, since models often differ only in the last.
func precise(e estimate.Estimate) any {
	switch {
	case !e.Exists():
		return nil
	case !(e.Low <= e.High):
		return fmt.Sprintf("%.3f", e.Mean)
	}
	return fmt.Sprintf("%.3f [%.3f, %.3f]", e.Mean, e.Low, e.High)
}

func (s Scores) overview() *table.Table {
	t := table.New("")
	for _, metric := range metrics {
		own := mean(s.Searcher, metric.of)
		if !own.Exists() || s.Model == nil && metric.name == "multimatch_typical" { // a file has one path for each scene
			continue
		}
		row := t.Row().Cell("score", metric.name).Cell(s.Name, precise(own))
		if s.Blind != nil {
			row.Cell("blind to the picture", precise(mean(s.Blind, metric.of))).Cell("gain", precise(s.Searcher.Gain(s.Blind, metric.of)))
		}
		row.Cell("meaning", metric.meaning)
	}
	return t
}

func (s Scores) found(name string, show func(estimate.Estimate) any) *table.Table {
	t := table.New(name)
	for i, f := range s.Searcher.Found {
		row := t.Row().Cell("limit", f.Limit).Cell("people", show(f.People)).Cell("people_trials", f.Trials).Cell("model", show(f.Model))
		if s.Blind != nil {
			row.Cell("blind", show(s.Blind.Found[i].Model))
		}
	}
	return t
}

func margin(bits float64) string {
	if bits < 0 {
		return fmt.Sprintf("%.2f bits worse", -bits)
	}
	return fmt.Sprintf("%.2f bits better", bits)
}

// lead gives the main scores in a few sentences.
func (s Scores) lead() string {
	var parts []string
	if ll := mean(s.Searcher, benchmark.LL); ll.Exists() && s.Blind != nil {
		parts = append(parts, fmt.Sprintf("The searcher predicts people's next fixation %s than a uniform map, and %s than a model that is blind to the picture.",
			margin(ll.Mean), margin(s.Searcher.Gain(s.Blind, benchmark.LL).Mean)))
	} else if ll.Exists() {
		parts = append(parts, fmt.Sprintf("The searcher predicts people's next fixation %s than a uniform map.", margin(ll.Mean)))
	}
	if own, scenes := s.Searcher.Mean(benchmark.MultiMatch); scenes > 0 {
		parts = append(parts, fmt.Sprintf("On %s the likeness of the model's own paths to people's (MultiMatch, from 0 to 1) is %.3f; people's to one another is %s.",
			report.Count(scenes, "scene"), own.Mean, table.Format(mean(s.Searcher, benchmark.PeopleMultiMatch).Mean)))
	}
	if difference := s.Searcher.FoundError(); difference >= 0 {
		parts = append(parts, fmt.Sprintf("Its share of targets found differs from people's by %.3f (root mean square).", difference))
	}
	return strings.Join(parts, " ")
}

// Summary is for a terminal.
func (s Scores) Summary() string {
	return fmt.Sprintf("%s\nShare of targets found within a limit of fixations:\n%s\n%s\n%s", s.overview(), s.found("", precise), s.lead(), s.Caveat)
}

func (s Scores) section() report.Section {
	section := report.Section{Title: "Against people", Citations: []report.Citation{travi},
		Methods: describe(s.Dataset) + " Scores are those of the ViSioNS benchmark (Travi et al., 2022), on cells of 32 pixels, averaged over fixations, people and scenes in turn."}
	section.Add(report.Text(describe(s.Dataset)))
	if s.Caveat != "" {
		section.Add(report.Note(s.Caveat))
	}
	caption := "The mean over scenes, with its 95% interval. Paths alone do not say where a model would look next on a person's path, so they have no `ll`, `auc` or `nss`."
	if s.Model != nil {
		caption = "Means over scenes, with 95% intervals. The first three lead the searcher along each person's path; for the rest it runs freely, 100 times in each scene. " +
			"Much of any score comes from the habits of the eye, which the blind model has too, so the gain is what seeing the picture adds."
	}
	panels, legend := []figure.Panel{s.foundPanel()}, "The share of searches that reached the target within so many fixations, the start included, with 95% intervals."
	if s.Blind != nil {
		panels, legend = append(panels, s.gainPanel()), "(a) "+legend+" (b) Each scene's `ll`; above the line, seeing the picture helped."
	}
	section.Add(report.Table{Table: s.overview(), Caption: caption},
		report.Figure{Name: "scores", Plot: figure.New(panels...), Caption: legend, Tables: []*table.Table{s.found("found", func(e estimate.Estimate) any { return e })}},
		report.Data{Table: s.byScene(), Caption: "The scores of each scene."})
	return section
}

func (s Scores) foundPanel() figure.Panel {
	limits := figure.Map(s.Searcher.Found, func(f benchmark.Found) float64 { return float64(f.Limit) })
	panel := figure.Panel{X: figure.Axis{Label: "Fixations allowed", Ticks: limits}, Y: figure.Axis{Label: "Share of targets found", Min: 0, Max: 1}}
	model := func(f benchmark.Found) estimate.Estimate { return f.Model }
	panel.Add(
		figure.Points{Data: figure.Estimates(limits, figure.Map(s.Searcher.Found, func(f benchmark.Found) estimate.Estimate { return f.People })),
			Label: "people", Color: figure.Black, Joined: true},
		figure.Points{Data: figure.Estimates(limits, figure.Map(s.Searcher.Found, model)), Label: s.Name, Color: figure.Blue, Shape: figure.Square, Joined: true})
	if s.Blind != nil {
		panel.Add(figure.Points{Data: figure.Estimates(limits, figure.Map(s.Blind.Found, model)), Label: "blind", Color: figure.Grey, Shape: figure.Triangle, Joined: true, Dashed: true})
	}
	return panel
}

func (s Scores) gainPanel() figure.Panel {
	return figure.Panel{X: figure.Axis{Label: "Blind model (bits per fixation)"}, Y: figure.Axis{Label: "Searcher (bits per fixation)"}, Marks: []figure.Mark{
		figure.Rule{Diagonal: true},
		figure.Points{Data: figure.XY(figure.Map(s.Blind.Scenes, benchmark.LL), figure.Map(s.Searcher.Scenes, benchmark.LL)).
			Named(figure.Map(s.Dataset.Scenes, func(s dataset.Scene) string { return s.Name })...), Color: figure.Blue, Radius: 2},
	}}
}

func (s Scores) byScene() *table.Table {
	t := table.New("scenes")
	for i, own := range s.Searcher.Scenes {
		var blind any
		if s.Blind != nil {
			blind = s.Blind.Scenes[i].LL
		}
		m := own.MultiMatch
		t.Row().Cell("scene", s.Dataset.Scenes[i].Name).Cell("ll", own.LL).Cell("auc", own.AUC).Cell("nss", own.NSS).Cell("multimatch", m.Mean()).
			Cell("vector", m.Vector).Cell("direction", m.Direction).Cell("length", m.Length).Cell("position", m.Position).
			Cell("multimatch_people", own.People.Mean()).Cell("blind_ll", blind)
	}
	return t
}

// Report is the page of a comparison.
func (s Scores) Report() report.Report {
	sections := []report.Section{s.section()}
	if s.Model != nil {
		sections = append(sections, s.Model.section(""))
	}
	return report.New("Search in scenes: "+s.Name+" against people", s.lead(), sections...)
}

// Familiarity says whether a searcher was fitted to the scenes that it is scored on, or is empty if it was not.
func Familiarity(seen, scenes int) string {
	if seen == 0 {
		return ""
	}
	return fmt.Sprintf("The searcher was fitted to pictures with the names of %d of these %d scenes, so these scores flatter it. heed scene fit gives held-out ones.", seen, scenes)
}
