package scene

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/search/scene/setsize"
)

// A point is a value in one cell.
type point struct {
	setsize.Cell
	value estimate.Estimate
}

// A series is one party's points, such as people's reaction times.
type series struct {
	who    string
	points []point
	model  bool // it is drawn as a line, and not as markers
}

func times(means []setsize.Mean) []point {
	return figure.Map(means, func(m setsize.Mean) point { return point{m.Cell, m.ReactionTime} })
}

func errorRates(means []setsize.Mean) []point {
	return figure.Map(means, func(m setsize.Mean) point { return point{m.Cell, m.ErrorRate} })
}

var (
	timeAxis  = figure.Axis{Label: "Reaction time (s)", Zero: true}
	errorAxis = figure.Axis{Label: "Error rate", Zero: true}
)

// mostConditions is how many get a panel. The tables have the rest.
const mostConditions = 12

// bySetSize returns a panel for each condition of the first series.
func bySetSize(y figure.Axis, all ...series) (panels []figure.Panel) {
	conditions := slices.Compact(figure.Map(all[0].points, func(p point) string { return p.Condition }))
	for _, s := range all { // one scale lets conditions be compared
		for _, p := range s.points {
			if p.value.Exists() {
				y.Max = max(y.Max, 1.15*p.value.Mean)
			}
		}
	}
	y.Clamp = true
	for _, condition := range conditions[:min(len(conditions), mostConditions)] {
		panel := figure.Panel{Title: condition, X: figure.Axis{Label: "Set size", Whole: true, Zero: true}, Y: y}
		for _, s := range all {
			panel.Add(s.marks(condition, true, "present", figure.Blue)...)
			panel.Add(s.marks(condition, false, "absent", figure.Vermilion)...)
		}
		panels = append(panels, panel)
	}
	return panels
}

func (s series) marks(condition string, present bool, name string, colour color.Color) []figure.Mark {
	own := slices.DeleteFunc(slices.Clone(s.points), func(p point) bool { return p.Condition != condition || p.Present != present })
	data := figure.Estimates(figure.Map(own, func(p point) float64 { return float64(p.SetSize) }), figure.Map(own, func(p point) estimate.Estimate { return p.value }))
	label := strings.TrimPrefix(s.who+", "+name, ", ")
	switch {
	case len(own) == 0:
		return nil
	case s.model && len(own) > 1:
		return []figure.Mark{figure.Line{Data: data, Label: label, Color: colour}}
	}
	return []figure.Mark{figure.Points{Data: data, Label: label, Color: colour, Hollow: s.model}}
}

// slopesInWords gives each condition's, with the target present and absent, as in "10 / 29 ms in conjunction".
func slopesInWords(slopes []setsize.Slope) string {
	var parts []string
	for _, condition := range slices.Compact(figure.Map(slopes, func(s setsize.Slope) string { return s.Condition })) {
		both := map[bool]string{true: "–", false: "–"}
		for _, s := range slopes {
			if s.Condition == condition {
				both[s.Present] = fmt.Sprint(int(math.Round(s.PerItem.Mean)))
			}
		}
		parts = append(parts, strings.TrimSuffix(fmt.Sprintf("%s / %s ms in %s", both[true], both[false], condition), " in "))
	}
	return report.And(parts)
}
