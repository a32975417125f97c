package scene

import (
	"fmt"
	"image"
	"math"
	"slices"

	"golang.org/x/image/draw"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/present/search/performance"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/search/scene"
)

// BeliefCaption explains [Find.BeliefPanel].
const BeliefCaption = "Each ring is a place that could hold the target, and its area is the belief that it does."

func (f Find) figures(design string) (blocks []report.Block) {
	last := len(f.Beliefs) - 1
	beliefs := figure.Figure{Columns: 2}
	for _, fixation := range slices.Compact([]int{0, last / 2, last}) {
		beliefs.Panels = append(beliefs.Panels, f.BeliefPanel(fixation))
	}
	beliefs.Panels = append(beliefs.Panels, f.GrowthPanel())
	blocks = []report.Block{
		report.Figure{Name: "search", Plot: figure.Figure{Panels: []figure.Panel{f.PathPanel()}, Width: 640, Height: 480},
			Caption: design + " The numbers give the order of the fixations. Searches vary, as people's do, so another `--seed` gives another."},
		report.Figure{Name: "belief", Plot: beliefs, Caption: "How the belief grew. " + BeliefCaption},
		report.Figure{Name: "maps", Plot: figure.New(f.MatchPanel(), f.NextPanel()),
			Caption: "(a) How well the cue fits, in full detail; a copy of it scores about 1. (b) Where a person would look first, from the diamond. Both scales are the same for every picture."},
	}
	if len(f.Cue.Templates) > 0 {
		blocks = slices.Insert(blocks, 0, report.Block(report.Figure{Name: "cue", Plot: figure.Figure{Panels: f.CuePanels(), Width: 130, Height: 100}, Caption: "What was sought."}))
	}
	return blocks
}

// CuePanels draws each template.
func (f Find) CuePanels() (panels []figure.Panel) {
	for _, template := range f.Cue.Templates {
		panels = append(panels, figure.Panel{Title: "The cue", Marks: []figure.Mark{figure.Picture{Image: template}}})
	}
	return panels
}

// PathPanel draws the scanpath on the picture.
func (f Find) PathPanel() figure.Panel {
	panel, path := figure.Panel{Marks: []figure.Mark{figure.Picture{Image: f.Picture}}}, f.fixations()
	if f.Target != nil {
		panel.Add(figure.Boxes{Boxes: []figure.Box{figureBox(f.Target)}, Label: "target", Color: figure.Orange, Dashed: true})
	}
	if at := f.Search.Place; f.Search.Present {
		panel.Add(figure.Points{Data: figure.XY([]float64{at.X}, []float64{at.Y}), Label: "answer", Color: figure.Sky, Shape: figure.Square, Hollow: true, Radius: 16})
	}
	x, y := figure.Map(path, func(p Fixation) float64 { return p.X }), figure.Map(path, func(p Fixation) float64 { return p.Y })
	if len(path) > 1 {
		panel.Add(figure.Line{Data: figure.XY(x[:2], y[:2]).Named("first saccade"), Color: figure.Vermilion, Dashed: true},
			figure.Scanpath{Data: figure.XY(x[1:], y[1:]), Color: figure.Vermilion})
	}
	panel.Add(f.eye(0, "start")...)
	return panel
}

// eye marks a fixation, with an edge that shows on any ground.
func (f Find) eye(fixation int, label string) []figure.Mark {
	at := figure.XY([]float64{f.Search.Fixations[fixation].X}, []float64{f.Search.Fixations[fixation].Y})
	return []figure.Mark{
		figure.Points{Data: at.Named("edge"), Color: figure.White, Shape: figure.Diamond, Radius: 6.5},
		figure.Points{Data: at.Named("eye"), Label: label, Color: figure.Green, Shape: figure.Diamond, Radius: 5},
	}
}

// BeliefPanel draws the belief after a fixation, counted from 0, on the picture.
func (f Find) BeliefPanel(fixation int) figure.Panel {
	const certain, faintest = 26, 0.001 // the radius of a belief of 1, and the least that is drawn
	rings := figure.Points{Color: figure.Orange, Hollow: true}
	for i, place := range f.View.Places() {
		if belief := f.Beliefs[fixation][i]; belief > faintest {
			rings.X, rings.Y, rings.Radii = append(rings.X, place.X), append(rings.Y, place.Y), append(rings.Radii, certain*math.Sqrt(belief))
			rings.Names = append(rings.Names, fmt.Sprintf("place %d, belief %.3f", i+1, belief))
		}
	}
	title := fmt.Sprint("Belief after fixation ", fixation)
	if fixation == 0 {
		title = "Belief at the start"
	}
	return figure.Panel{Title: title, Marks: append([]figure.Mark{f.small, rings}, f.eye(fixation, "")...)}
}

// thumbnail returns a picture with no more pixels than a small panel shows, since a page holds several copies.
func thumbnail(picture image.Image) figure.Picture {
	const widest = 400
	size := picture.Bounds().Size()
	small := image.NewRGBA(image.Rectangle{Max: size.Mul(min(widest, size.X)).Div(size.X)})
	draw.BiLinear.Scale(small, small.Rect, picture, picture.Bounds(), draw.Src, nil)
	return figure.Picture{Image: small, Box: figure.Box{Width: float64(size.X), Height: float64(size.Y)}}
}

// GrowthPanel draws the belief against the fixations.
func (f Find) GrowthPanel() figure.Panel {
	rows := f.fixations()
	return figure.Panel{X: figure.Axis{Label: "Fixation", Whole: true, Min: -0.5, Max: max(1, float64(len(rows))-0.5)}, Y: figure.Axis{Label: "Belief", Max: 1}, Marks: []figure.Mark{
		figure.Points{Data: figure.XY(nil, figure.Map(rows, func(r Fixation) float64 { return r.Present })), Label: "there is a target", Color: figure.Blue, Joined: true},
		figure.Points{Data: figure.XY(nil, figure.Map(rows, func(r Fixation) float64 { return r.Confidence })), Label: "at the likeliest place", Color: figure.Orange,
			Shape: figure.Square, Hollow: true, Joined: true},
	}}
}

// MatchPanel draws the match to the cue, which is the same wherever the eye is.
func (f Find) MatchPanel() figure.Panel {
	return mapPanel("Match to the cue", "Match", f.View.Matches(), 1)
}

// NextPanel draws the probability of a person's first fixation.
func (f Find) NextPanel() figure.Panel {
	const highest = 0.03
	panel := mapPanel("Where the eye goes first", "Probability per cell", f.Model.Searcher.Predictor(f.View).Next(f.Search.Fixations[0].Point), highest)
	panel.Add(f.eye(0, "")...)
	return panel
}

func mapPanel(title, quantity string, cells [][]float64, highest float64) figure.Panel {
	centres := func(n int) []float64 {
		return figure.Map(performance.Counting(0, n), func(i float64) float64 { return (i + 0.5) * scene.Cell })
	}
	heat := figure.Heat{X: centres(len(cells[0])), Y: centres(len(cells)), Z: cells, Label: quantity, Max: highest}
	return figure.Panel{Title: title, Marks: []figure.Mark{figure.Picture{}, heat}}
}
