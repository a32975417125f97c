package griffith

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/heed-models/heed/cmd/heed/internal/figure/figuretest"
	"github.com/heed-models/heed/cmd/heed/internal/present/search/network"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/cmd/heed/internal/reproduce"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/images"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/internal/testenv"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/analysis"
	"github.com/heed-models/heed/search/vision"
)

func settings(net *vision.Network, set *images.Set, test *images.Split) Settings {
	return Settings{
		Model: network.Model{Scorer: testassert.Must(vision.NewScorer(net, test, net.PaperReading())), Set: set},
		Seed:  1, Progress: func(string) func(int, int) { return func(int, int) {} },
	}
}

// verdicts lists the ids of the claims that have the given word for a verdict.
func verdicts(claims []reproduce.Claim, word reproduce.Verdict) string {
	var ids []string
	for _, claim := range claims {
		if claim.Verdict() == word {
			ids = append(ids, claim.ID)
		}
	}
	return strings.Join(ids, " ")
}

// The expected values are exact means over all arrays and test images, computed with PyTorch for these weights.
func TestKnownWeightsGiveTheKnownResults(t *testing.T) {
	if testing.Short() {
		t.Skip("takes some 200,000 passes of the network")
	}
	set := testassert.Must(images.Open(t.Context(), testenv.Shared(t, "data/cifar-10-batches-bin"), images.Options{}))
	net := testassert.Must(testassert.Must(vision.ReadNetwork(testenv.Shared(t, "reference/search/cifar-cnn.safetensors"))).Tune(t.Context(), set, 0, nil))
	s := testassert.Must(newStudy(t.Context(), settings(net, set, set.Test)))

	check := func(what string, got estimate.Estimate, want float64) {
		t.Helper()
		if math.Abs(got.Mean-want) > got.High-got.Low {
			t.Errorf("%s = %v, want %g within four standard errors", what, got, want)
		}
	}
	for layer, want := range []float64{3.82, 3.89, 4.11, 3.53, 2.50, 2.39} {
		check("fixations to reach the target", s.guidance[s.drawn.at(layer)].fixations(), want)
	}
	for i, want := range []float64{0.551, 0.759, 0.882, 0.953, 0.986, 1} {
		check("six-item curve", s.guidance[s.drawn.priority].six.Cumulative(i+1), want)
	}
	for name, want := range map[string]float64{
		"map by map, range 1": 2.48, "map by map, range 255": 2.68, "whole layer, measured range": 2.01, "whole layer, range 1": 1.87,
		"whole layer, range 255": 3.41, "mean map, measured range": 3.69,
	} {
		readings := s.ssimReadings()
		check(name, s.guidance[readings[slices.IndexFunc(readings, func(r reading) bool { return r.options.String() == name })].priority].fixations(), want)
	}
	const beta = 6 // 0.3
	roc, searches := s.roc(s.drawn), s.tradeOff(s.drawn)
	check("true positive rate", roc.Rates[beta].TruePositive, 0.885)
	check("false positive rate", roc.Rates[beta].FalsePositive, 0.236)
	check("true positive rate of the matched threshold", s.control.rates[beta].TruePositive, 0.971)
	check("false positives in search", searches.Tallies[beta].Share(search.FalsePositive), 0.365)
	check("fixations in search", searches.Tallies[beta].Fixations(), 1.87)

	fig3 := s.test(s.claims3, measures, ranges)
	if every, match := fig3[3], fig3[4]; !strings.Contains(every.Where, "only with whole layer") || !strings.Contains(match.Where, "mean map") || match.Standing != report.Some {
		t.Errorf("%s: %s %s: %s", every.ID, every.Where, match.ID, match.Where)
	}
	claims := slices.DeleteFunc(slices.Concat(fig3, s.claims4(s.drawn), s.claims4Costs(s.drawn), s.claims5(s.drawn), s.claims5Costs(s.drawn)), func(c reproduce.Claim) bool {
		return c.ID == "S5a3" && strings.Contains(c.Note, "spans the threshold")
	})
	if failed, undecided := verdicts(claims, "fails"), verdicts(claims, "undecided"); failed != "S3b2 S3c S3c2 S4b2" || undecided != "" {
		t.Errorf("%q fail and %q are undecided", failed, undecided)
	}
}

func TestOtherImagesMakeADemonstrationWhoseStandingsDoNotDependOnWhatIsDrawn(t *testing.T) {
	set := testassert.Must(images.Open(t.Context(), "shapes", images.Options{Size: vision.MinSize}))
	net, _, err := vision.Training{Epochs: 1, Limit: 50}.Run(t.Context(), set)
	if err != nil {
		t.Fatal(err)
	}
	usual := settings(testassert.Must(net.Tune(t.Context(), set, 50, nil)), set, set.Test.First(20))
	reproduction := testassert.Must(Reproduce(t.Context(), usual))
	if undecided := verdicts(reproduction.Claims, "undecided"); len(reproduction.Claims) != 18 || !strings.HasPrefix(undecided, "S3c S3c3") || reproduction.Caveat == "" {
		t.Errorf("of %d claims, %q are undecided; the caveat is %q", len(reproduction.Claims), undecided, reproduction.Caveat)
	}
	dir := t.TempDir()
	if err := reproduce.Report([]reproduce.Reproduction{reproduction}).Write(t.Context(), dir, report.Run{}); err != nil {
		t.Error(err)
	}
	figuretest.Check(t, dir)

	other := usual
	other.Scorer = testassert.Must(usual.WithOptions(vision.PriorityOptions{Layer: vision.PaperLayers, Measure: vision.MeanMap, Range: 255}))[0]
	for i, c := range testassert.Must(Reproduce(t.Context(), other)).Claims {
		before := reproduction.Claims[i]
		listed := slices.IndexFunc(before.Outcomes, func(o reproduce.Outcome) bool { return strings.HasPrefix(o.Reading.String(), "mean map, range 255") })
		if want := before.Outcomes[max(0, listed)].Measured; c.Where != before.Where || c.Measured != want {
			t.Errorf("%s has %q and %q, want %q and %q", c.ID, c.Where, c.Measured, before.Where, want)
		}
	}
}

// Results that go the other way must turn the verdicts.
func TestVerdictsFollowTheNumbers(t *testing.T) {
	r := reading{betas: search.PaperBetas(), prior: 0.5, missCost: 1}
	results := map[float64][]search.Result{}
	s := &study{classes: []string{"cat"}, detectors: map[float64]analysis.Detector{}, results: map[vision.PriorityOptions]map[float64][]search.Result{r.priority: results}}
	for i, beta := range r.betas {
		// Attention makes this searcher slower and less accurate, and its detector more cautious and less sensitive.
		cue := analysis.CueEvidence{}
		for trial := range 40 {
			outcome := search.TruePositive
			if trial < i {
				outcome = search.FalseNegative
			}
			results[beta] = append(results[beta], search.Result{Outcome: outcome, Fixations: 1 + i})
			cue.Targets, cue.Distractors = append(cue.Targets, float64(trial-2*i)), append(cue.Distractors, float64(trial-i-20))
		}
		s.detectors[beta] = analysis.Detector{Beta: beta, Cues: []analysis.CueEvidence{cue}}
	}
	if held := verdicts(slices.Concat(s.claims4(r), s.claims4Costs(r), s.claims5(r), s.claims5Costs(r)), "holds"); held != "S4b2 S4b3 S5a2" {
		t.Errorf("%q hold", held)
	}
}

func TestAConstantSeriesDecidesNoClaim(t *testing.T) {
	if claim := fallsAsRises(reproduce.Claim{}, "", []float64{1, 2, 3}, []float64{4, 4, 4}); claim.Holds != nil {
		t.Error("a series that never changes decided a claim")
	}
}
