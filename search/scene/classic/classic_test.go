package classic

import (
	"image"
	"slices"
	"testing"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/internal/testenv"
	"github.com/heed-models/heed/search/scene"
	"github.com/heed-models/heed/search/scene/setsize"
	"github.com/heed-models/heed/search/vision"
)

func TestEachDisplayShowsItsTemplateOnceAndInItsBox(t *testing.T) {
	for _, task := range Tasks() {
		for _, d := range (Experiment{Count: 2, Seed: 5}).Displays(task) {
			picture, template, box := d.Picture().(*image.Paletted), d.Template().(*image.Paletted), d.Scene().Target
			for i, it := range d.items {
				corner := it.at.Sub(template.Rect.Max.Div(2))
				same := true
				for k, index := range template.Pix {
					same = same && index == picture.ColorIndexAt(corner.X+k%template.Stride, corner.Y+k/template.Stride)
				}
				if same != (i == 0 && d.Present) || same && corner != image.Pt(int(box.X), int(box.Y)) {
					t.Errorf("%s %s: item %d matches the template: %t", task, d.Name, i, same)
				}
				if !it.bounds().In(picture.Rect) || centre.In(it.bounds()) {
					t.Errorf("%s %s: item %d is at %v", task, d.Name, i, it.bounds())
				}
				if slices.ContainsFunc(d.items[:i], func(other item) bool { return it.bounds().Overlaps(other.bounds()) }) {
					t.Errorf("%s %s: items overlap", task, d.Name)
				}
			}
		}
	}
}

func TestNoSingleFeatureFindsAConjunction(t *testing.T) {
	for _, d := range (Experiment{Count: 2}).Displays(Conjunction) {
		if !d.Present {
			continue
		}
		sameColour, sameShape := 0, 0
		for _, it := range d.items[1:] {
			if it.colour == d.items[0].colour {
				sameColour++
			}
			if it.size == d.items[0].size {
				sameShape++
			}
		}
		if sameColour+sameShape != len(d.items)-1 || min(sameColour, sameShape) < (len(d.items)-1)/2 {
			t.Errorf("%s: %d distractors have the target's colour, and %d its shape", d.Name, sameColour, sameShape)
		}
	}
}

func TestTheCriticalSpacingOfARamp(t *testing.T) {
	var c Curve
	for i, dPrime := range []float64{1, 1, 2, 3, 3} {
		c.Flanked = append(c.Flanked, Crowding{Spacing: new(10 * (i + 1)), DPrime: estimate.Normal(dPrime, 0)})
	}
	c.Alone.Eccentricity = 100
	testassert.Near(t, "the share of the eccentricity", float64(c.critical().Share), 0.36, 1e-12)
}

// The default searcher was fitted to other displays of these tasks, and to no flankers.
func TestTheDefaultSearcherHasPeoplesOrderOfTasksAndBoumasLaw(t *testing.T) {
	network := testassert.Must(vision.OpenNetwork(t.Context(), testenv.Network(t, "timm/resnet18.a1_in1k"), vision.Download{}))
	r := testassert.Must(Experiment{Tasks: Tasks(), Count: 2, Seed: 1}.Run(t.Context(), testassert.Must(scene.DefaultSearcher()), scene.Retina{Network: network}))
	absent := map[Task]float64{}
	for _, s := range setsize.Slopes(r.Means) {
		if !s.Present {
			absent[Task(s.Condition)] = s.PerItem.Mean
		}
	}
	if !(absent[Feature] < 5 && absent[Conjunction] > 10 && absent[TwoAmongFive] > absent[Conjunction]) {
		t.Errorf("with no target, the slopes are %v", absent)
	}
	for _, m := range r.Means {
		if !m.Present && m.ErrorRate.Mean > 0.1 {
			t.Errorf("%s has false alarms in %g of searches", m.Describe(), m.ErrorRate.Mean)
		}
	}
	for _, c := range r.Critical {
		testassert.Near(t, "the critical spacing, as a share of the eccentricity", float64(c.Share), 0.5, 0.2)
	}
}
