package benchmark

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/search/scene"
	"github.com/heed-models/heed/search/scene/dataset"
)

// foundLimits are the numbers of fixations, the start included, at which the benchmark counts the targets found.
var foundLimits = [...]int{3, 5, 9, 13}

// Metrics set a model against people, as the ViSioNS benchmark does. A score that does not exist is NaN.
type Metrics struct {
	Scenes []Scores // for each of the data set's
	Found  []Found
}

// Scores are a model's on one scene. The first three are means over a path's fixations and then over people.
type Scores struct {
	LL  float64 // log2 of the probability of the next fixation's cell, over the uniform one
	AUC float64 // the share of cells with a lower probability, and half of those with the same
	NSS float64 // that probability less the map's mean, in standard deviations, and at least 0

	MultiMatch Similarity // of the model's own searches to people's
	People     Similarity // of people's to one another
	// Typical is MultiMatch after each of the model's searches has been replaced by the one, of those with its length, that
	// is most like the rest. That leaves out the model's own variability, as a model that gives one fixed path does, and
	// changes no share found.
	Typical Similarity
}

// Found is the share of targets that were reached within so many fixations, the start included.
type Found struct {
	Limit  int
	Model  estimate.Estimate // over scenes
	People estimate.Estimate // over people
	Trials int               // of theirs that count
}

// A Metric is one number of a scene's [Scores].
type Metric func(Scores) float64

// LL is the [Metric] of [Scores.LL].
func LL(s Scores) float64 { return s.LL }

// AUC is the [Metric] of [Scores.AUC].
func AUC(s Scores) float64 { return s.AUC }

// NSS is the [Metric] of [Scores.NSS].
func NSS(s Scores) float64 { return s.NSS }

// MultiMatch is the [Metric] of the mean of [Scores.MultiMatch].
func MultiMatch(s Scores) float64 { return s.MultiMatch.Mean() }

// TypicalMultiMatch is the [Metric] of the mean of [Scores.Typical].
func TypicalMultiMatch(s Scores) float64 { return s.Typical.Mean() }

// PeopleMultiMatch is the [Metric] of the mean of [Scores.People].
func PeopleMultiMatch(s Scores) float64 { return s.People.Mean() }

// Mean returns a metric's mean over the scenes that have it, and their number.
func (m *Metrics) Mean(metric Metric) (mean estimate.Estimate, scenes int) {
	return meanOf(len(m.Scenes), func(i int) float64 { return metric(m.Scenes[i]) })
}

// Gain returns by how much a metric exceeds another model's, scene by scene.
func (m *Metrics) Gain(over *Metrics, metric Metric) estimate.Estimate {
	gain, _ := meanOf(len(m.Scenes), func(i int) float64 { return metric(m.Scenes[i]) - metric(over.Scenes[i]) })
	return gain
}

// FoundError returns the root mean square of the difference between the model's shares found and people's.
func (m *Metrics) FoundError() float64 {
	square, _ := meanOf(len(m.Found), func(i int) float64 {
		difference := m.Found[i].Model.Mean - m.Found[i].People.Mean
		return difference * difference
	})
	return math.Sqrt(square.Mean)
}

// meanOf returns the mean of those of n values that are not NaN, and their number.
func meanOf(n int, value func(i int) float64) (estimate.Estimate, int) {
	var sample estimate.Sample
	for i := range n {
		if v := value(i); !math.IsNaN(v) {
			sample.Add(v)
		}
	}
	if sample.Count() == 0 {
		return estimate.None(), 0
	}
	return sample.Estimate(), sample.Count()
}

// Compare scores a model's searches against people's, on the scenes that it searched. Paths alone say nothing of where
// the model would look next on a person's path, so LL, AUC and NSS do not exist.
func Compare(ctx context.Context, d *dataset.Dataset, searches []dataset.Trial) (*Metrics, error) {
	if err := NeedPeople(d); err != nil {
		return nil, err
	}
	m := &Metrics{Scenes: make([]Scores, len(d.Scenes))}
	model, people, bySubject := d.ByScene(searches), d.ByScene(d.Trials), map[string][]dataset.Trial{}
	for i, s := range d.Scenes {
		if s.Target == nil || model[i] == nil {
			model[i], people[i] = nil, nil
		}
		for _, t := range people[i] {
			bySubject[t.Subject] = append(bySubject[t.Subject], t)
		}
	}
	var subjects [][]dataset.Trial
	for _, name := range slices.Sorted(maps.Keys(bySubject)) {
		subjects = append(subjects, bySubject[name])
	}
	for _, limit := range foundLimits {
		allowed := func(t dataset.Trial) bool { return t.Limit == 0 || t.Limit >= limit }
		counts := func(t dataset.Trial) bool { return t.Limit == limit } // of people, as in the benchmark, if any had just this limit
		if !slices.ContainsFunc(d.Trials, counts) {
			counts = allowed
		}
		f := Found{Limit: limit}
		f.Model, _ = shareFound(model, limit, allowed)
		f.People, f.Trials = shareFound(subjects, limit, counts)
		m.Found = append(m.Found, f)
	}
	return m, parallel.For(ctx, len(d.Scenes), func(i int) error {
		s, none := &d.Scenes[i], math.NaN()
		own, theirs, diagonal := pathsOf(s, model[i]), pathsOf(s, people[i]), diagonalOf(scene.NewGrid(s.Size))
		m.Scenes[i] = Scores{LL: none, AUC: none, NSS: none, MultiMatch: between(own, theirs, diagonal),
			People: among(theirs, diagonal), Typical: between(typical(own, diagonal), theirs, diagonal)}
		return nil
	})
}

// NeedPeople refuses a data set that has no saccade.
func NeedPeople(d *dataset.Dataset) error {
	if !slices.ContainsFunc(d.Trials, func(t dataset.Trial) bool { return len(t.Fixations) > 1 }) {
		return input.Errorf("%s holds no person's scanpath of two or more fixations, so there is nothing to fit or compare with; to fit reaction times, list the displays with %v", d.Name, input.Field("Reader.Displays"))
	}
	return nil
}

// shareFound returns the mean, over groups, of the share of their trials that found the target within a limit, and the number of
// trials that count. Groups that happen to agree do not make the interval narrower than those trials allow.
func shareFound(groups [][]dataset.Trial, limit int, counts func(dataset.Trial) bool) (share estimate.Estimate, trials int) {
	share, _ = meanOf(len(groups), func(i int) float64 {
		var found, all float64
		for _, t := range groups[i] {
			if counts(t) {
				all, trials = all+1, trials+1
				if t.Found && len(t.Fixations) <= limit {
					found++
				}
			}
		}
		return found / all
	})
	if least := estimate.Proportion(share.Mean, float64(trials)); share.Exists() && !(share.High-share.Low > least.High-least.Low) {
		share = least
	}
	return share.AsShare(), trials
}

// scoreFixation reads a map of probabilities at the cell that was fixated.
func scoreFixation(p []float32, cell int) (ll, auc, nss float64) {
	n, own := float64(len(p)), float64(p[cell])
	var mean, variance, below float64
	for _, value := range p {
		mean += float64(value) / n
	}
	for _, value := range p {
		variance += (float64(value) - mean) * (float64(value) - mean) / n
		if value < p[cell] {
			below++
		} else if value == p[cell] {
			below += 0.5
		}
	}
	if slices.Min(p) < p[cell] {
		nss = max(0, (own-mean)/math.Sqrt(variance))
	}
	return math.Log2(own * n), below / n, nss
}
