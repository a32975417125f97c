package griffith

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/present/search/performance"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/cmd/heed/internal/reproduce"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/analysis"
	"github.com/heed-models/heed/search/vision"
)

// people is the mean probability that 15 subjects had fixated the target, among six objects, by each of their first six
// fixations (Zhang et al., 2018).
var people = [itemsForPeople]float64{0.2684, 0.5340, 0.6942, 0.8116, 0.8860, 0.9324}

// paperError is the mean squared error from people that the paper reports.
const paperError = 0.0014

var zhang = report.Citation{
	Text: "Zhang, Feng, Ma, Lim, Zhao & Kreiman (2018). Finding any Waldo with zero-shot invariant and efficient visual search. Nature Communications, 9, 3730.",
}

// guidance is how soon one reading of priority reaches the target, among nine items and among six.
type guidance struct{ nine, six performance.Reach }

func (g guidance) fixations() estimate.Estimate { return g.nine.Fixations() }

// errorFromPeople is the mean squared difference between the six-item curve and people's.
func (g guidance) errorFromPeople() float64 {
	return estimate.MeanSquaredError(g.six.Curve(), people[:])
}

// measureGuidance asks for all kinds of priority together, so that an item passes through the network once.
func (s *study) measureGuidance(ctx context.Context) error {
	options := s.allOptions()
	scorers, err := s.WithOptions(options...)
	if err != nil {
		return err
	}
	s.scorers, s.guidance = map[vision.PriorityOptions]*vision.Scorer{}, map[vision.PriorityOptions]guidance{}
	searcher, progress := s.searcher, s.Progress("Guidance")
	for i, option := range options {
		progress(i, len(options))
		searcher.Scorer = scorers[i]
		g := guidance{performance.Reach{Label: option.String(), Reach: analysis.Reach{Items: items}}, performance.Reach{Label: option.String(), Reach: analysis.Reach{Items: itemsForPeople}}}
		g.nine.Tally, err = searcher.Reach(ctx, s.arrays)
		if err != nil {
			return err
		}
		g.six.Tally, err = searcher.Reach(ctx, thinned(s.arrays, itemsForPeople))
		if err != nil {
			return err
		}
		s.scorers[option], s.guidance[option] = scorers[i], g
	}
	progress(len(options), len(options))
	return nil
}

// thinned takes distractors out of each display until the given number of items is left. Distractors stand in random
// order, so this is as good as a fresh draw, and its priorities are already known.
func thinned(displays iter.Seq[search.Display], size int) iter.Seq[search.Display] {
	return func(yield func(search.Display) bool) {
		for display := range displays {
			display.Items = slices.Clone(display.Items)
			for position := 0; display.Size() > size; position++ {
				if position != display.Target {
					display.Items[position] = search.Absent
				}
			}
			if !yield(display) {
				return
			}
		}
	}
}

func (s *study) layers() int { return s.Network().Layers() }

// at returns the reading's priority at a layer; 0 is the pixels.
func (r reading) at(layer int) vision.PriorityOptions {
	r.priority.Layer = layer
	return r.priority
}

func labelled(reach performance.Reach, label string) performance.Reach {
	reach.Label = label
	return reach
}

func (s *study) figure3() report.Section {
	top, pixels, name := s.guidance[s.drawn.priority], s.guidance[s.drawn.at(0)], fmt.Sprint("Layer ", s.layers())
	reaches := []performance.Reach{labelled(pixels.nine, "Pixels")}
	byLayer := performance.ReachPanel(items)
	for layer := 1; layer <= s.layers(); layer++ {
		reach := labelled(s.guidance[s.drawn.at(layer)].nine, fmt.Sprint("Layer ", layer))
		byLayer.Add(reach.Mark(figure.Ordered(s.layers()-layer, s.layers())))
		reaches = append(reaches, reach)
	}
	human := table.New("griffith-3-people")
	for i, share := range people {
		human.Row().Cell("fixation", i+1).Cell("cumulative", share)
	}
	six, colour := labelled(top.six, name), figure.Ordered(0, s.layers())
	section := report.Section{Title: "Fig. 3: where the eye goes", Citations: []report.Citation{zhang}}
	section.Add(
		report.Text(reproduce.Show("The detector plays no part here: a search ends when the eye lands on the target. Guided by the last layer, that takes %s "+
			"fixations among nine items; guided by raw pixels, %s; with no guidance, 5. Among six items the model has found %s of targets by its "+
			"third fixation, and people %s. ", top.fixations(), pixels.fixations(), reproduce.Percent(top.six.Cumulative(3).Mean), reproduce.Percent(people[2]))+
			reproduce.Either(s.onCIFAR(), "The people searched for grey objects, not for CIFAR-10 images, so even a close match would be weak evidence.",
				"The people saw quite other pictures, so their curve is only a landmark.")),
		report.Figure{
			Name: "griffith-3",
			Plot: figure.New(
				performance.ReachPanel(items, labelled(top.nine, name).Mark(colour), reaches[0].Mark(figure.Vermilion)),
				byLayer,
				performance.ReachPanel(itemsForPeople, six.Mark(colour),
					figure.Points{Data: figure.XY(performance.Counting(1, len(people)), people[:]), Label: "People", Color: figure.Orange, Shape: figure.Square, Joined: true})),
			Caption: fmt.Sprintf("The probability of having fixated the target, over %d arrays, with 95%% intervals. (a) Feature maps against pixels. "+
				"(b) Each layer. (c) Six items, beside the means of 15 people measured by Zhang et al. (2018).", arrays),
			Tables: []*table.Table{performance.ReachTable("griffith-3", append(reaches, six)...), human},
		})
	return section
}

func (s *study) claims3(r reading) []reproduce.Claim {
	top, pixels := s.guidance[r.priority], s.guidance[r.at(0)].fixations()
	byThird := top.nine.Cumulative(3)
	return slices.Concat([]reproduce.Claim{
		{ID: "S3a", Panel: "3a", Claim: "The last layer guides better than pixels, and pixels better than chance.",
			Measured: reproduce.Show("mean fixations %s and %s, against 5", top.fixations(), pixels),
			Holds:    new(reproduce.Rising([]float64{top.fixations().Mean, pixels.Mean, (items + 1) / 2})),
			Note:     cmp.Or(reproduce.CloseCall(estimate.Difference(top.fixations(), pixels), 0), reproduce.CloseCall(pixels, (items+1)/2))},
		{ID: "S3a2", Panel: "3a", Claim: "Most searches of nine items reach the target within three fixations.",
			Measured: percentRange(byThird) + " of them do", Holds: new(byThird.Mean > 0.5), Note: reproduce.CloseCall(byThird, 0.5)},
	}, s.layerClaims(r), s.peopleClaims(top))
}

// byLayer returns the mean fixations at each convolution.
func (s *study) byLayer(r reading) []estimate.Estimate {
	means := make([]estimate.Estimate, s.layers())
	for i := range means {
		means[i] = s.guidance[r.at(i+1)].fixations()
	}
	return means
}

func (s *study) layerClaims(r reading) []reproduce.Claim {
	means := figure.Map(s.byLayer(r), mean)
	late := reproduce.Claim{ID: "S3b", Panel: "3b", Claim: "Late layers guide better than early ones.",
		Measured: "mean fixations by layer " + reproduce.List(means), Note: "The network needs three convolutions to have early and late ones."}
	if early := len(means) - 2; early > 0 {
		late.Holds, late.Note = new(slices.Max(means[early:]) < slices.Min(means[:early])), "The last two layers are taken as the late ones."
	}
	every := reproduce.Claim{ID: "S3b2", Panel: "3b", Claim: "Every layer guides better than the one before it.", Measured: late.Measured}
	if len(means) > 1 {
		every.Holds = new(reproduce.Falling(means))
	}
	return []reproduce.Claim{late, every}
}

func (s *study) peopleClaims(top guidance) []reproduce.Claim {
	const tolerance = 0.003 // about twice the paper's own error
	byThird, bySixth := top.six.Cumulative(3), top.six.Cumulative(6).Mean
	match := reproduce.Claim{ID: "S3c", Panel: "3c", Claim: "Among six items the model's curve matches people's.",
		Measured: reproduce.Show("mean squared error %s, against the paper's %s; up to %s counts as a match", top.errorFromPeople(), paperError, tolerance),
		Holds:    new(top.errorFromPeople() <= tolerance)}
	slow := reproduce.Claim{ID: "S3c2", Panel: "3c", Claim: "Most searches of six items need more than three fixations.",
		Measured: percentRange(byThird) + " need three or fewer", Holds: new(byThird.Mean < 0.5),
		Note: reproduce.Notes(reproduce.Show("Blind chance finds half within three, and the people that the paper compares with found %s.", reproduce.Percent(people[2])), reproduce.CloseCall(byThird, 0.5))}
	certain := reproduce.Claim{ID: "S3c3", Panel: "3c", Claim: "By the sixth fixation the model has always found the target, and people have not.",
		Measured: reproduce.Show("%s against %s", reproduce.Percent(bySixth), reproduce.Percent(people[5])), Holds: new(bySixth == 1 && bySixth > people[5]),
		Note: "True by construction: the model never returns to an item."}
	if !s.onCIFAR() {
		const why = "The paper compares people with a model of CIFAR-10; other images cannot decide this."
		match.Holds, match.Note, certain.Holds, certain.Note = nil, why, nil, why
	}
	return []reproduce.Claim{match, slow, certain}
}
