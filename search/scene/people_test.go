package scene_test

import (
	"flag"
	"math"
	"slices"
	"testing"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/internal/testenv"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene"
	"github.com/heed-models/heed/search/scene/classic"
	"github.com/heed-models/heed/search/scene/dataset"
	"github.com/heed-models/heed/search/scene/setsize"
	"github.com/heed-models/heed/search/vision"
)

var people = flag.Bool("people", false, "set the default searcher against people's published results, which takes a minute or two")

// searched returns the default searcher's searches of a data set, after change has had its way with the scenes.
func searched(t *testing.T, path string, pixelsPerDegree float64, repeats int, change func(scenes []dataset.Scene)) *scene.Run {
	t.Helper()
	if !*people {
		t.Skip("this is long; give -people")
	}
	d := testassert.Must(dataset.Reader{}.Open(t.Context(), testenv.Shared(t, "data/human-search/"+path)))
	change(d.Scenes)
	network := testassert.Must(vision.OpenNetwork(t.Context(), testenv.Network(t, "timm/resnet18.a1_in1k"), vision.Download{}))
	e := scene.Experiment{Task: scene.DefaultTask(), Betas: []float64{0}, Repeats: repeats, Seed: 7}
	return testassert.Must(testassert.Must(scene.DefaultSearcher()).Run(t.Context(), scene.Retina{Network: network, PixelsPerDegree: pixelsPerDegree}, d, e))
}

// logError returns the root mean square of the log ratio of the searcher's times to people's.
func logError(own map[setsize.Cell]setsize.Mean, theirs []setsize.Mean) float64 {
	var squares estimate.Sample
	for _, m := range theirs {
		squares.Add(math.Pow(math.Log(own[m.Cell].ReactionTime.Mean/m.ReactionTime.Mean), 2))
	}
	return math.Sqrt(squares.Estimate().Mean)
}

func TestPeopleOnDisplays(t *testing.T) {
	names := map[string]classic.Task{"wolfe_feature": classic.Feature, "wolfe_conjunction": classic.Conjunction, "wolfe_2_among_5": classic.TwoAmongFive}
	means := searched(t, "classic/displays.csv", 30, 200, func(scenes []dataset.Scene) {
		for i, s := range scenes {
			if task, known := names[s.Condition]; known {
				scenes[i].Condition = string(task)
			}
		}
	}).Means(0)
	own, slopes, wolfe := map[setsize.Cell]setsize.Mean{}, setsize.Slopes(means), classic.People(classic.Tasks()...)
	for _, m := range means {
		own[m.Cell] = m
	}
	slope := func(condition string, present bool) float64 {
		return slopes[slices.IndexFunc(slopes, func(s setsize.Slope) bool { return s.Condition == condition && s.Present == present })].PerItem.Mean
	}
	worst := 0.0
	for _, m := range wolfe {
		worst = max(worst, math.Abs(own[m.Cell].ErrorRate.Mean-m.ErrorRate.Mean))
	}
	testassert.Near(t, "the worst difference of error rates", worst, 0, 0.03)
	testassert.Near(t, "the error of log times", logError(own, wolfe), 0, 0.08)
	for _, s := range setsize.Slopes(wolfe) {
		testassert.Near(t, s.Condition, slope(s.Condition, s.Present), s.PerItem.Mean, max(s.PerItem.Mean/4, 4))
	}

	sheet, asymmetries := testassert.Must(table.Read(testenv.Shared(t, "data/human-search/classic/people.csv"))), []setsize.Mean{}
	for i := range sheet.Len() {
		cell := setsize.Cell{Condition: sheet.Column("condition").Label(i), SetSize: testassert.Must(sheet.Column("set_size").Int(i)), Present: true}
		asymmetries = append(asymmetries, setsize.Mean{Cell: cell, ReactionTime: estimate.Normal(testassert.Must(sheet.Column("reaction_time_ms").Float(i))/1000, 0)})
	}
	for easy, hard := range map[string]string{"tilted_among_vertical": "vertical_among_tilted", "curve_among_lines": "line_among_curves", "offset_among_crosses": "cross_among_offsets"} {
		if slope(easy, true) >= slope(hard, true) {
			t.Errorf("%s is no easier than %s", easy, hard)
		}
	}
	t.Logf("log times are off by %.3f for Wolfe's tasks and %.3f for the asymmetries; error rates by at most %.3f\n%v",
		logError(own, wolfe), logError(own, asymmetries), worst, table.Of("", slopes))
}

func TestPeopleOnPhotographs(t *testing.T) {
	share := func(r *scene.Run, outcome search.Outcome) float64 {
		var hits estimate.Sample
		for i, s := range r.Scenes {
			for _, one := range r.Searches[i][0] {
				hits.Add(map[bool]float64{true: 1}[one.Result(s.Present, s.Target).Outcome == outcome])
			}
		}
		return hits.Estimate().Mean
	}
	own := searched(t, "interiors", 0, 20, func([]dataset.Scene) {})
	other := searched(t, "interiors", 0, 20, func(scenes []dataset.Scene) {
		for i, s := range slices.Clone(scenes) {
			next := &scenes[(i+len(scenes)/2)%len(scenes)]
			next.Template, next.Present, next.Target = s.Template, false, nil
		}
	})
	on, off, absent := share(own, search.TruePositive), share(own, search.FalsePositive), share(other, search.TrueNegative)
	t.Logf("%.3f of searches stop on the target and %.3f elsewhere; with another scene's cue, %.3f answer absent", on, off, absent)
	if on < 0.8 || off > 0.05 || absent < 0.9 {
		t.Fail()
	}
}
