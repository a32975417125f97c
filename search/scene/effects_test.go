package scene

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene/dataset"
)

func TestEffectsOnASetAndOnAWeightComeBack(t *testing.T) {
	rng, data := rand.New(rand.NewPCG(8, 8)), observations{Dataset: &dataset.Dataset{}}
	for range 6 {
		data.views, data.Scenes = append(data.views, randomView(rng)), append(data.Scenes, dataset.Scene{})
	}
	for i := range 8 * 36 {
		data.Trials = append(data.Trials, dataset.Trial{
			Subject: fmt.Sprint(i / 36), Scene: i % 36 / 6, Condition: []string{"easy", "hard"}[i%2], Limit: 9,
			Columns: map[string]string{"group": []string{"control", "patient"}[i/36%2]}, Fixations: []search.Point{{X: 100, Y: 100}},
		})
	}
	weights := func(t dataset.Trial) []float64 {
		target, momentum := map[string]float64{"easy": 1.4, "hard": 0.6}[t.Condition], map[string]float64{"control": 0, "patient": 1}[t.Columns["group"]]
		return weighted(map[string]float64{"match": 3 * target, "fine": target, "momentum": momentum, "return_to_visited": -1, "horizontal": 0.5})
	}
	var s Settings
	for _, text := range []string{"target ~ condition", "momentum ~ group"} {
		s.Effects.Formulas = append(s.Effects.Formulas, testassert.Must(effects.Parse(text)))
	}
	group := weighted(map[string]float64{"match": 3, "fine": 1, "momentum": 0.5, "return_to_visited": -1, "horizontal": 0.5})
	results := testassert.Must(effects.Pool(testassert.Must(s.evidence(t.Context(), data.repeat(weights, rng), group))))
	if len(results) != 2 {
		t.Fatalf("%d results", len(results))
	}
	for _, r := range results {
		e := r.Effects[0]
		testassert.Near(t, e.Term, e.Estimate, map[string]float64{"condition[hard]": -0.8, "group[patient]": 1}[e.Term], min(3*e.StandardError, 0.3))
	}

	s.Effects.Formulas[0].Name = "speed"
	testassert.Refusal(t, s.Validate(), "speed", "target")
}

func TestEachConditionScalesItsOwnTrials(t *testing.T) {
	path := []search.Point{{X: 100, Y: 100}, {X: 250, Y: 40}}
	data := observations{Dataset: &dataset.Dataset{Trials: []dataset.Trial{{Condition: "b", Fixations: path}, {Condition: "a", Fixations: path}}}}
	data.views = []*view{randomView(rand.New(rand.NewPCG(9, 9)))}
	m := testassert.Must(personal{group: weighted(map[string]float64{"match": 3})}.Bind(data))
	likelihood, _ := m.New()
	got := make([]float64, 2)
	likelihood(testassert.Must(m.Values(map[string][]float64{setTarget: {0, 2}})), []bool{true, true}, got)
	testassert.Near(t, "with a factor of 0", got[1], -math.Log(float64(data.views[0].cells())), 1e-5)
	data.evaluate(new(gaze), weighted(map[string]float64{"match": 6}), []bool{true, false}, func(_ int, want float64, _ []float64) {
		testassert.Near(t, "with a factor of 2", got[0], want, 1e-12)
	})
}
