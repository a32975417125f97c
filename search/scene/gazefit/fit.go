// Package gazefit fits what draws a [scene.Searcher]'s eye to people's fixations.
package gazefit

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/search/scene"
	"github.com/heed-models/heed/search/scene/benchmark"
	"github.com/heed-models/heed/search/scene/dataset"
)

// Settings say how a searcher is fitted.
type Settings struct {
	fit.Settings
	// Constraints may name a weight, or one of the sets habits, memory, target and salience.
	Constraints fit.Constraints
	// Rivals adds the models blind, no_target and no_salience.
	Rivals bool
	// Effects may name a weight, or a set, which stands for a factor on all its weights. The data set needs their
	// [dataset.Reader.Terms].
	Effects fit.Effects
	// Looking and Fitting, if not nil, are told of each scene that has been seen and each model that has been fitted.
	Looking, Fitting func(done, total int)
}

// Validate reports why the settings cannot be used, if they cannot.
func (s Settings) Validate() error {
	if len(s.Constraints.ByCondition) > 0 {
		return input.Errorf("a searcher has one weight for all conditions; leave out %v, and fit each condition's trials by themselves",
			input.Field("Constraints.ByCondition"))
	}
	for _, f := range s.Effects.Formulas {
		if !slices.ContainsFunc(terms, func(t scene.Term) bool { return f.Name == t.Name || f.Name == t.Set }) {
			return input.Errorf("the formula '%v' is for %q; expected one of the sets %s, or a weight such as likeliest", f, f.Name, strings.Join(sets, ", "))
		}
	}
	return cmp.Or(s.Settings.Validate(), s.Constraints.Validate(parameters()))
}

// A Fitted is a searcher fitted to all the people of a data set together.
type Fitted struct {
	Searcher *scene.Searcher
	Cohort   fit.Cohort // of one subject: everyone
	// Scores judge each scene with the weights that were fitted without its picture if HeldOut is true, and otherwise
	// with the searcher's own.
	Scores  benchmark.Comparison
	HeldOut bool
	// Evidence is what each subject's trials say about the effects, for [effects.Pool].
	Evidence []effects.Evidence
}

// Fit estimates a searcher's weights by maximum likelihood. Its sight, costs and timing stay as they are, and its weights are
// the first guess, which saves time and, since there is only one optimum, changes nothing else.
func Fit(ctx context.Context, start *scene.Searcher, retina scene.Retina, d *dataset.Dataset, settings Settings) (*Fitted, error) {
	if err := cmp.Or(settings.Validate(), benchmark.NeedPeople(d)); err != nil {
		return nil, err
	}
	if err := settings.checkEffects(ctx, d); err != nil {
		return nil, err
	}
	s, views, err := start.Adapt(ctx, retina, d, settings.Looking)
	if err != nil {
		return nil, err
	}
	data := observe(d, s, views)
	study := fit.Study[observations]{Families: settings.families(s.Weights, start.Blind), Settings: settings.Settings, Progress: settings.Fitting}
	f := &Fitted{Searcher: s}
	f.Cohort, err = study.Fit(ctx, fit.Subject[observations]{Name: "all", Data: data})
	if err != nil {
		return nil, err
	}
	results := f.Cohort[0].Models
	blind := slices.IndexFunc(results, func(r fit.Result) bool { return r.Model == "blind" })
	s.Weights, f.HeldOut = results[0].Values[0], results[0].HeldOut != nil
	if blind >= 0 {
		s.Blind = results[blind].Values[0]
	}
	f.Scores, err = benchmark.ScoreEach(ctx, func(i int) *scene.Searcher {
		unseen := s.With(data.unseen(results[0], i))
		if blind >= 0 {
			unseen.Blind = data.unseen(results[blind], i)
		}
		return unseen
	}, d, views, settings.Seed)
	if err != nil || len(settings.Effects.Formulas) == 0 {
		return f, err
	}
	data.Dataset = d // with each person's trials in their order
	f.Evidence, err = settings.evidence(ctx, data, s.Weights)
	if err == nil {
		err = settings.replicate(ctx, data, s.Weights, f.Evidence)
	}
	return f, err
}

// families returns heed's model, and then the rivals that differ from it and from each other under the constraints.
func (s Settings) families(start, blindStart []float64) []fit.Family[observations] {
	if blindStart == nil {
		blindStart = start
	}
	candidates := []family{
		{"heed", nil, s.Constraints, start}, {"blind", []string{scene.Target, scene.Salience}, s.Constraints, blindStart},
		{"no_target", []string{scene.Target}, s.Constraints, blindStart}, {"no_salience", []string{scene.Salience}, s.Constraints, start},
	}
	var families []fit.Family[observations]
	var kept [][]bool
	for i, f := range candidates {
		var silent []bool
		for _, p := range parameters() {
			p = s.Constraints.Apply(p)
			silent = append(silent, slices.Contains(f.without, p.Set) || p.Fixed && p.Value == 0)
		}
		if (i == 0 || s.Rivals) && !slices.ContainsFunc(kept, func(other []bool) bool { return slices.Equal(silent, other) }) {
			families, kept = append(families, f), append(kept, silent)
		}
	}
	return families
}

// observe groups a data set's trials by scene, and numbers the pictures on which someone made a saccade.
func observe(d *dataset.Dataset, s *scene.Searcher, views []*scene.View) observations {
	sorted, byScene := *d, d.ByScene(d.Trials)
	sorted.Trials = slices.Concat(byScene...)
	numbers, groups := map[string]int{}, make([]int, len(d.Scenes))
	for i, s := range d.Scenes {
		_, known := numbers[s.File()]
		if !known && slices.ContainsFunc(byScene[i], func(t dataset.Trial) bool { return len(t.Fixations) > 1 }) {
			numbers[s.File()] = len(numbers)
		}
	}
	for i, s := range d.Scenes {
		groups[i] = numbers[s.File()] // no fold has seen any other picture, so the first will do
	}
	return observations{Dataset: &sorted, searcher: s, views: views, groups: groups}
}

// unseen returns the weights of the fold that holds a scene.
func (o observations) unseen(r fit.Result, scene int) []float64 {
	folds := r.Folds()
	return folds[slices.IndexFunc(folds, func(f fit.Fold) bool { return f.Contains(o.groups[scene]) })].Values[0]
}
