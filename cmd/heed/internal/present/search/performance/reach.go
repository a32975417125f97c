package performance

import (
	"image/color"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search/analysis"
)

// A Reach is a cumulative curve with its label in a legend.
type Reach struct {
	Label string
	analysis.Reach
}

// Counting returns n whole numbers from the given one up, to place points along an axis.
func Counting(from, n int) []float64 {
	numbers := make([]float64, n)
	for i := range numbers {
		numbers[i] = float64(from + i)
	}
	return numbers
}

// Mark draws the curve.
func (r Reach) Mark(colour color.Color) figure.Points {
	return figure.Points{Data: figure.Estimates(Counting(1, r.Items), r.Curve()), Label: r.Label, Color: colour, Joined: true}
}

// ReachPanel returns a panel for cumulative curves, which already shows a searcher with no guidance that never returns.
func ReachPanel(items int, marks ...figure.Mark) figure.Panel {
	unguided := analysis.Reach{Items: items}
	chance := figure.Line{Data: figure.XY([]float64{1, float64(items)}, []float64{unguided.ChanceBy(1), unguided.ChanceBy(items)}), Label: "Chance", Color: figure.Grey, Dashed: true}
	return figure.Panel{X: figure.Axis{Label: "Fixation", Whole: true}, Y: figure.Axis{Label: "Share of targets reached", Zero: true},
		Marks: append([]figure.Mark{chance}, marks...)}
}

// ReachTable lists the points of cumulative curves.
func ReachTable(name string, reaches ...Reach) *table.Table {
	t := table.New(name)
	for _, r := range reaches {
		for i, share := range r.Curve() {
			t.Row().Cell("guidance", r.Label).Cell("items", r.Items).Cell("fixation", i+1).Cell("cumulative", share)
		}
	}
	return t
}
