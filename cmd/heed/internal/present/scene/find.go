package scene

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene"
	"github.com/heed-models/heed/search/scene/dataset"
)

// A Find is one search of one picture.
type Find struct {
	Model   Model
	Picture image.Image
	View    *scene.View
	Cue     scene.Cue
	CueName string
	Task    scene.Task
	Target  *dataset.Box // nil if it is not known

	Search  scene.Search
	Beliefs [][]float64 // as [scene.Observer.Watch] gives them
	small   figure.Picture
}

// From returns the find with a search from a start.
func (f Find) From(start search.Point, rng *rand.Rand) (Find, error) {
	if err := f.View.Check(f.Task, start); err != nil {
		return f, err
	}
	f.Search, f.Beliefs = f.Model.Searcher.Observer(f.View).Watch(f.Task, start, rng)
	f.small = thumbnail(f.Picture)
	return f, nil
}

// A Fixation is a row of fixations.csv.
type Fixation struct {
	Number     int     `json:"fixation"` // 0 is the start
	X          float64 `json:"x"`
	Y          float64 `json:"y"`
	Duration   float64 `json:"duration"`
	Present    float64 `json:"belief_present"`
	Confidence float64 `json:"belief_in_likeliest"`
}

func (f Find) fixations() (rows []Fixation) {
	for i, one := range f.Search.Fixations {
		rows = append(rows, Fixation{i, one.X, one.Y, one.Duration, one.Present, one.Confidence})
	}
	return rows
}

// elsewhere reports whether the picture has a place more like the cue than any that the searcher named.
func (f Find) elsewhere() bool {
	best, found := f.View.BestMatch()
	return found && (!f.Search.Present || best.Point != f.Search.Place)
}

// JSON returns the keys of the command.
func (f Find) JSON() map[string]any {
	s, point := f.Search, func(p search.Point) map[string]float64 { return map[string]float64{"x": p.X, "y": p.Y} }
	keys := map[string]any{"found": nil, "outcome": nil, "best_match": nil, "best_match_elsewhere": f.elsewhere(), "confidence": s.Sure(), "reaction_time": s.Time,
		"start": point(s.Fixations[0].Point), "fixations": f.fixations(), "priority_map": f.View.Matches()}
	if s.Present {
		keys["found"] = point(s.Place)
	}
	if best, found := f.View.BestMatch(); found {
		keys["best_match"] = map[string]float64{"x": best.X, "y": best.Y, "match": best.Match}
	}
	if f.Target != nil {
		keys["outcome"] = s.Result(true, f.Target).Outcome.String()
	}
	return keys
}

// Verdict says how the search ended.
func (f Find) Verdict() string {
	s := f.Search
	text := fmt.Sprintf("Answered that there is no “%s”", f.CueName)
	if s.Present {
		text = fmt.Sprintf("Stopped at (%g, %g)", s.Place.X, s.Place.Y)
	}
	text += fmt.Sprintf(", %.0f%% sure, after %s and %.2f s.", min(99, math.Round(100*s.Sure())), report.Count(len(s.Fixations), "fixation"), s.Time)
	if s.Cut {
		text += " It was allowed no more fixations."
	}
	switch best, _ := f.View.BestMatch(); {
	case !f.elsewhere() && s.Present:
		text += " That is the best match in the picture."
	case s.Present:
		text += fmt.Sprintf(" The best match in the picture is elsewhere, at (%g, %g).", best.X, best.Y)
	case best.Target:
		text += fmt.Sprintf(" It overlooked a close match at (%g, %g).", best.X, best.Y)
	default:
		text += " Nothing in the picture is a close match."
	}
	if f.Target != nil {
		text += map[search.Outcome]string{search.TruePositive: " It is the target.", search.FalsePositive: " It is not the target.", search.FalseNegative: " That is a miss."}[s.Result(true, f.Target).Outcome]
	}
	return text
}

// Summary is for a terminal.
func (f Find) Summary() string { return table.Of("", f.fixations()).String() + "\n" + f.Verdict() }

// Report is the page of the search.
func (f Find) Report() report.Report {
	design := fmt.Sprintf("The searcher looked for “%s” with attention of strength β = %g, and expected a target with a probability of %g.", f.CueName, f.Task.Beta, f.Task.Prior)
	section := report.Section{Title: "The search", Methods: design}
	section.Add(f.figures(design)...)
	section.Add(report.Table{Table: table.Of("fixations", f.fixations()), Caption: "Number 0 is the start. Positions are pixels from the top left, and durations are " +
		"seconds. The beliefs are those after each fixation: that there is a target, and that it is at the likeliest place."})
	return report.New("A search for “"+f.CueName+"”", f.Verdict(), section, f.Model.section(""))
}
