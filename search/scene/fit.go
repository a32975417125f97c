package scene

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/search/scene/dataset"
	"github.com/heed-models/heed/search/vision"
)

// Settings say how a searcher is fitted.
type Settings struct {
	fit.Settings
	// Constraints may name a weight, or one of the sets habits, memory, target and salience.
	Constraints fit.Constraints
	// Start, if not nil, gives the optimiser its first weights. That saves time, and since there is only one optimum it
	// changes nothing else.
	Start *Searcher
	// Rivals adds the models blind, no_target and no_salience.
	Rivals bool
	// Effects may name a weight, or a set, which stands for a factor on all its weights. The data set needs their
	// [Reader.Terms].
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
		if !slices.ContainsFunc(terms, func(t term) bool { return f.Name == t.name || f.Name == t.set }) {
			return input.Errorf("the formula '%v' is for %q; expected one of the sets %s, or a weight such as match", f, f.Name, strings.Join(sets, ", "))
		}
	}
	return cmp.Or(s.Settings.Validate(), s.Constraints.Validate(parameters()))
}

// A Fitted is a searcher fitted to all the people of a data set together.
type Fitted struct {
	Searcher *Searcher
	Cohort   fit.Cohort // of one subject: everyone
	// Scores judge each scene with the weights that were fitted without its picture if HeldOut is true, and otherwise
	// with the searcher's own.
	Scores  Comparison
	HeldOut bool
	// Evidence is what each subject's trials say about the effects, for [effects.Pool].
	Evidence []effects.Evidence
}

// Fit estimates a searcher's weights by maximum likelihood.
func Fit(ctx context.Context, network *vision.Network, d *dataset.Dataset, settings Settings) (*Fitted, error) {
	if err := cmp.Or(settings.Validate(), needPeople(d)); err != nil {
		return nil, err
	}
	if err := settings.checkEffects(ctx, d); err != nil {
		return nil, err
	}
	s, views, err := newSearcher(ctx, network, d, settings.Looking)
	if err != nil {
		return nil, err
	}
	data := observe(d, views)
	study := fit.Study[observations]{Settings: settings.Settings, Progress: settings.Fitting}
	study.Families = settings.families()
	f := &Fitted{Searcher: s}
	f.Cohort, err = study.Fit(ctx, fit.Subject[observations]{Name: "all", Data: data})
	if err != nil {
		return nil, err
	}
	results := f.Cohort[0].Models
	s.weights, f.HeldOut = results[0].Values[0], results[0].HeldOut != nil
	f.Evidence, err = settings.evidence(ctx, observations{d, views, data.groups}, s.weights)
	if err != nil {
		return nil, err
	}
	f.Scores.Searcher, err = score(ctx, d, views, data.unseen(results[0]), settings.Seed)
	if err == nil && settings.Rivals {
		s.blind = results[1].Values[0]
		f.Scores.Blind, err = score(ctx, d, views, data.unseen(results[1]), settings.Seed)
	}
	return f, err
}

// families returns heed's model, and then the blind one and the other rivals.
func (s Settings) families() []fit.Family[observations] {
	var start []float64
	if s.Start != nil {
		start = s.Start.weights
	}
	without := func(name string, sets ...string) family { return family{name, sets, s.Constraints, start} }
	families := []fit.Family[observations]{without("heed")}
	if s.Rivals {
		families = append(families, without("blind", setTarget, setSalience), without("no_target", setTarget), without("no_salience", setSalience))
	}
	return families
}

// observe groups a data set's trials by scene, and numbers the pictures on which someone made a saccade.
func observe(d *dataset.Dataset, views []*view) observations {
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
	return observations{&sorted, views, groups}
}

// unseen returns, for each scene, the weights of the fold that holds it.
func (o observations) unseen(r fit.Result) func(scene int) []float64 {
	folds := r.Folds()
	return func(scene int) []float64 {
		return folds[slices.IndexFunc(folds, func(f fit.Fold) bool { return f.Contains(o.groups[scene]) })].Values[0]
	}
}
