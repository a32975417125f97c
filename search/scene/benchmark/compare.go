// Package benchmark scores a searcher, or any model's paths, against people's eye movements, as ViSioNS does (Travi, Ruarte,
// Bujia and Kamienkowski 2022).
package benchmark

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene"
	"github.com/heed-models/heed/search/scene/dataset"
)

// FreeSearches is the number of times that a searcher runs freely in each scene.
const FreeSearches = 100

// A Comparison is a searcher's scores against people, beside those of the model that is blind to the picture.
type Comparison struct {
	Searcher *Metrics
	Blind    *Metrics // nil if no blind model was fitted
}

// Score compares a searcher with the people of a data set, given its view of each scene.
func Score(ctx context.Context, s *scene.Searcher, d *dataset.Dataset, views []*scene.View, seed uint64) (Comparison, error) {
	return ScoreEach(ctx, func(int) *scene.Searcher { return s }, d, views, seed)
}

// ScoreEach is [Score] with a searcher for each scene, such as the one that was fitted without it.
func ScoreEach(ctx context.Context, searcher func(scene int) *scene.Searcher, d *dataset.Dataset, views []*scene.View, seed uint64) (c Comparison, err error) {
	c.Searcher, err = score(ctx, d, seed, func(i int) (scene.Predictor, runner) {
		s := searcher(i)
		return s.Predictor(views[i]), s.Observer(views[i])
	})
	if err != nil || searcher(0).Blind == nil {
		return c, err
	}
	c.Blind, err = score(ctx, d, seed, func(i int) (scene.Predictor, runner) {
		s := searcher(i)
		p := s.With(s.Blind).Predictor(views[i], scene.Target, scene.Salience)
		return p, p // it sees no places, and so may look anywhere
	})
	return c, err
}

// A runner searches freely, and is told when its eye is on the target, as people were.
type runner interface {
	Scanpath(start search.Point, target *dataset.Box, limit int, rng *rand.Rand) dataset.Trial
}

func score(ctx context.Context, d *dataset.Dataset, seed uint64, model func(scene int) (scene.Predictor, runner)) (*Metrics, error) {
	people, searches, led := d.ByScene(d.Trials), make([][]dataset.Trial, len(d.Scenes)), make([]Scores, len(d.Scenes))
	err := parallel.For(ctx, len(d.Scenes), func(i int) error {
		s, rng := &d.Scenes[i], random.New(seed, "free searches", i)
		predictor, free := model(i)
		led[i] = lead(predictor, people[i])
		for n := 0; n < FreeSearches && s.Target != nil; n++ {
			t := free.Scanpath(scene.Start(s, people[i], n), s.Target, scene.BenchmarkLimit, rng)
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
func lead(p scene.Predictor, trials []dataset.Trial) (s Scores) {
	paths := 0.0
	for _, t := range trials {
		choices := float64(len(t.Fixations) - 1)
		paths += min(choices, 1)
		for cell, probabilities := range p.Follow(t.Fixations) {
			ll, auc, nss := scoreFixation(probabilities, cell)
			s.LL, s.AUC, s.NSS = s.LL+ll/choices, s.AUC+auc/choices, s.NSS+nss/choices
		}
	}
	return Scores{LL: s.LL / paths, AUC: s.AUC / paths, NSS: s.NSS / paths}
}
