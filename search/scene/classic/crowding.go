package classic

import (
	"context"
	"slices"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene"
	"github.com/heed-models/heed/search/scene/dataset"
)

// A glance is how the target and the foil of one display were told apart.
type glance struct {
	choice          float64
	hit, falseAlarm bool
}

func (e Experiment) glance(ctx context.Context, o *scene.Observer, d Display) (glance, error) {
	target, foil, next := d.items[0], d.items[1], o.Next(o.Centre())
	onTarget, onFoil := chanceOfReaching(target.box(), next), chanceOfReaching(foil.box(), next)
	atTarget, err := o.Evidence(ctx, point(target.at), e.Beta)
	if err != nil {
		return glance{}, err
	}
	atFoil, err := o.Evidence(ctx, point(foil.at), e.Beta)
	if err != nil {
		return glance{}, err
	}
	return glance{onTarget / (onTarget + onFoil), search.Detected(atTarget[0]), search.Detected(atFoil[0])}, nil
}

// chanceOfReaching sums the probabilities of the cells whose centres reach a box.
func chanceOfReaching(box *dataset.Box, cells [][]float64) (chance float64) {
	for row := range cells {
		for column, p := range cells[row] {
			if box.Reached(search.Point{X: (float64(column) + 0.5) * scene.Cell, Y: (float64(row) + 0.5) * scene.Cell}) {
				chance += p
			}
		}
	}
	return chance
}

// Crowding is the detection of a target at one eccentricity and spacing, both in pixels.
type Crowding struct {
	Eccentricity int  `json:"eccentricity"`
	Spacing      *int `json:"spacing"` // nil with no flankers
	// Choice is detection from afar: of the first saccades that land on the target or the foil, the share on the target.
	// Chance is a half.
	Choice estimate.Estimate `json:"choice"`
	// Hits and FalseAlarms are the shares of targets and foils that the detector accepts with the eye on them.
	Hits        estimate.Estimate `json:"hits"`
	FalseAlarms estimate.Estimate `json:"false_alarms"`
}

// newCrowding averages each pair of twins, which cancels any habit of looking to one side.
func newCrowding(d Display, glances []glance) Crowding {
	var choice estimate.Sample
	for twins := range slices.Chunk(glances, 2) {
		choice.Add((twins[0].choice + twins[1].choice) / 2)
	}
	hits, falseAlarms := 0, 0
	for _, g := range glances {
		if g.hit {
			hits++
		}
		if g.falseAlarm {
			falseAlarms++
		}
	}
	c := Crowding{d.Eccentricity, nil, choice.Estimate().AsShare(), estimate.Share(hits, len(glances)), estimate.Share(falseAlarms, len(glances))}
	if d.Spacing > 0 {
		c.Spacing = &d.Spacing
	}
	return c
}

// BoumaSpacing returns the spacing within which flankers hinder people: about half the eccentricity (Bouma 1970).
func BoumaSpacing(eccentricity int) float64 { return float64(eccentricity) / 2 }
