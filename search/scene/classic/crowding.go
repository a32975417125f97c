package classic

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/search/scene"
)

// dPrime returns how well one fixation at the centre shows the target of a display. It is 0 if the searcher would not know
// the target even when looking at it.
func (d Display) dPrime(sight scene.Sight, v *scene.View) float64 {
	visibility := v.Visibility(sight, point(centre))
	for i, p := range v.Places() {
		if p.Target && d.items[0].box().Reached(p.Point) {
			return float64(visibility[i])
		}
	}
	return 0
}

// Crowding is the detection of a target from the centre, at one eccentricity and spacing in pixels. Intervals are over displays.
type Crowding struct {
	Eccentricity int               `json:"eccentricity"`
	Spacing      *int              `json:"spacing"` // nil with no flankers
	DPrime       estimate.Estimate `json:"d_prime"`
	// Choice is the chance of telling which side has the target and which the foil.
	Choice estimate.Estimate `json:"choice"`
}

func newCrowding(d Display, dPrimes []float64) Crowding {
	var sensitivity, choice estimate.Sample
	for _, dPrime := range dPrimes {
		sensitivity.Add(dPrime)
		choice.Add(distuv.UnitNormal.CDF(dPrime / math.Sqrt2))
	}
	c := Crowding{d.Eccentricity, nil, sensitivity.Estimate(), choice.Estimate().AsShare()}
	if d.Spacing > 0 {
		c.Spacing = &d.Spacing
	}
	return c
}

// A Curve is detection at one eccentricity.
type Curve struct {
	Flanked []Crowding // by rising spacing
	Alone   Crowding
}

// Curves parts the crowding of a [Result] by eccentricity.
func Curves(all []Crowding) (curves []Curve) {
	first := 0
	for i, c := range all {
		if c.Spacing == nil {
			curves, first = append(curves, Curve{all[first:i], c}), i+1
		}
	}
	return curves
}

// Recovered is the share of the way from d′ at the narrowest spacing to that at the widest, at which they are said to stop mattering.
const Recovered = 0.8

// Critical is the spacing at which flankers stop mattering. For people it is about half the eccentricity (Bouma 1970).
type Critical struct {
	Eccentricity int             `json:"eccentricity"`
	Spacing      estimate.Number `json:"critical_spacing"` // NaN if spacing makes no difference
	Share        estimate.Number `json:"share_of_eccentricity"`
}

func (c Curve) critical() Critical {
	spacing, lowest := math.NaN(), c.Flanked[0].DPrime.Mean
	level := lowest + Recovered*(c.Flanked[len(c.Flanked)-1].DPrime.Mean-lowest)
	for i, after := range c.Flanked[1:] {
		if before := c.Flanked[i]; before.DPrime.Mean < level && level <= after.DPrime.Mean {
			along := (level - before.DPrime.Mean) / (after.DPrime.Mean - before.DPrime.Mean)
			spacing = float64(*before.Spacing) + along*float64(*after.Spacing-*before.Spacing)
		}
	}
	return Critical{c.Alone.Eccentricity, estimate.Number(spacing), estimate.Number(spacing / float64(c.Alone.Eccentricity))}
}
