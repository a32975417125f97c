package scene

import (
	"context"
	"slices"

	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/search/scene/dataset"
	"github.com/heed-models/heed/search/vision"
)

const (
	benchmarkLimit = 16  // the most fixations that the benchmark allows a model
	freeSearches   = 100 // of each scene, for the scores of a searcher that runs freely
)

// A Comparison is a searcher's scores against people, beside those of the model that is blind to the picture.
type Comparison struct {
	Searcher *Metrics
	Blind    *Metrics // nil if no blind model was fitted
}

// Compare scores the searcher against the people of a data set. Progress may be nil.
func (s *Searcher) Compare(ctx context.Context, network *vision.Network, d *dataset.Dataset, seed uint64, progress func(done, total int)) (Comparison, error) {
	if err := needPeople(d); err != nil {
		return Comparison{}, err
	}
	views, err := s.viewAll(ctx, network, d, progress)
	if err != nil {
		return Comparison{}, err
	}
	var c Comparison
	c.Searcher, err = score(ctx, d, views, func(int) []float64 { return s.weights }, seed)
	if err == nil && s.blind != nil {
		c.Blind, err = score(ctx, d, views, func(int) []float64 { return s.blind }, seed)
	}
	return c, err
}

// score returns the metrics of a searcher that has the given weights in each scene. Running freely, it is told when it is on
// the target, as people were.
func score(ctx context.Context, d *dataset.Dataset, views []*view, weights func(scene int) []float64, seed uint64) (*Metrics, error) {
	people, searches, led := d.ByScene(d.Trials), make([][]dataset.Trial, len(d.Scenes)), make([]Scores, len(d.Scenes))
	err := parallel.With(ctx, len(d.Scenes), func() *gaze { return new(gaze) }, func(g *gaze, i int) error {
		s, rng := &d.Scenes[i], random.New(seed, "free searches", i)
		led[i] = g.enter(views[i]).lead(people[i], weights(i))
		for n := 0; n < freeSearches && s.Target != nil; n++ {
			t := g.wander(weights(i), startOf(s, people[i], n), s.Target, benchmarkLimit, rng)
			t.Scene = i
			searches[i] = append(searches[i], t)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	m, err := Compare(ctx, d, slices.Concat(searches...))
	if err != nil {
		return nil, err
	}
	for i, s := range led {
		m.Scenes[i].LL, m.Scenes[i].AUC, m.Scenes[i].NSS = s.LL, s.AUC, s.NSS
	}
	return m, nil
}

// lead returns the scores of the next fixation, along the paths of one scene.
func (g *gaze) lead(trials []dataset.Trial, weights []float64) (s Scores) {
	paths := 0.0
	for _, t := range trials {
		choices := float64(len(t.Fixations) - 1)
		paths += min(choices, 1)
		g.follow(t.Fixations, weights, func(cell int) {
			ll, auc, nss := scoreFixation(g.p, cell)
			s.LL, s.AUC, s.NSS = s.LL+ll/choices, s.AUC+auc/choices, s.NSS+nss/choices
		})
	}
	return Scores{LL: s.LL / paths, AUC: s.AUC / paths, NSS: s.NSS / paths}
}
