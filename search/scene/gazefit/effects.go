package gazefit

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search/scene"
	"github.com/heed-models/heed/search/scene/dataset"
)

// One person's fixations are too few for all the weights. For effects, each person has the group's weights with a factor on
// each set, and their own value of any weight that a formula names.

var sets = []string{scene.Habits, scene.Memory, scene.Target, scene.Salience}

// A personal is the [fit.Family] of such people, and their [fit.Covariates]. Its parameters are the factors and then the
// named weights.
type personal struct {
	group       []float64
	named       []int // indexes into terms
	constraints fit.Constraints
}

func (s Settings) personal(group []float64) personal {
	p := personal{group: group, constraints: s.Constraints}
	for i, t := range terms {
		if slices.ContainsFunc(s.Effects.Formulas, func(f effects.Formula) bool { return f.Name == t.Name }) {
			p.named = append(p.named, i)
		}
	}
	return p
}

// parameters also returns, for each weight, the parameter that it is proportional to (or -1) and the ratio.
func (p personal) parameters() (list []fit.Parameter, owners []int, ratios []float64) {
	for _, set := range sets {
		factor := fit.Parameter{Name: set, Value: 1, Fixed: true, Bounds: weightBounds, Typical: fit.Range{Low: -2, High: 4}}
		list = append(list, factor.Described("factor on "+set, "times the group’s", "What all the group’s weights of this set are multiplied by."))
	}
	owners, ratios = slices.Repeat([]int{-1}, len(terms)), slices.Clone(p.group)
	for i, weight := range parameters() {
		weight = p.constraints.Apply(weight)
		switch {
		case slices.Contains(p.named, i):
			weight.Value, weight.Set = p.group[i], ""
			owners[i], ratios[i], list = len(list), 1, append(list, weight)
		case !weight.Fixed:
			owners[i] = slices.Index(sets, weight.Set)
			list[owners[i]].Fixed = false
		}
	}
	return list, owners, ratios
}

func weightsOf(values []float64, owners []int, ratios []float64) []float64 {
	weights := slices.Clone(ratios)
	for i, owner := range owners {
		if owner >= 0 {
			weights[i] *= values[owner]
		}
	}
	return weights
}

func (o observations) conditions() []string {
	names := make([]string, len(o.Trials))
	for i, t := range o.Trials {
		names[i] = t.Condition
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// with returns the observations of other trials on the same scenes.
func (o observations) with(trials []dataset.Trial) observations {
	d := *o.Dataset
	d.Trials, o.Dataset = trials, &d
	return o
}

// Bind returns a model with a term for each fixation but the first of its trial, and a group for each trial.
func (p personal) Bind(data observations) (fit.Model, error) {
	list, owners, ratios := p.parameters()
	m := fit.Model{Name: "heed", Parameters: list, Conditions: data.conditions(), Sandwich: true, Tolerance: tolerance}
	for i, t := range data.Trials {
		m.Groups = append(m.Groups, slices.Repeat([]int{i}, len(t.Fixations)-1)...)
	}
	m.Observations = len(m.Groups)
	m.SetScoredTerms(func(values fit.Values, use []bool, visit func(term, condition int, logLikelihood float64, derivatives []float64)) {
		own, derivatives := make([]bool, len(use)), make([]float64, len(list))
		for condition, name := range m.Conditions {
			for term, trial := range m.Groups {
				own[term] = use[term] && data.Trials[trial].Condition == name
			}
			data.evaluate(weightsOf(values[condition], owners, ratios), own, func(term int, logLikelihood float64, byWeight []float64) {
				clear(derivatives)
				for i, owner := range owners {
					if owner >= 0 {
						derivatives[owner] += ratios[i] * byWeight[i]
					}
				}
				visit(term, condition, logLikelihood, derivatives)
			})
		}
	})
	return m, nil
}

// Simulator returns a source of the data's trials, each searched afresh with the values of its condition.
func (p personal) Simulator(data observations, values fit.Values) (fit.Simulator[observations], error) {
	_, owners, ratios := p.parameters()
	conditions := data.conditions()
	return func(rng *rand.Rand) observations {
		return data.repeat(func(t dataset.Trial) []float64 {
			return weightsOf(values[slices.Index(conditions, t.Condition)], owners, ratios)
		}, rng)
	}, nil
}

var labels fit.Labels[dataset.Trial] = func(t *dataset.Trial) (*string, map[string]string) { return &t.Condition, t.Columns }

func (personal) Cells(data observations, column string) []string {
	return labels.Cells(data.Trials, column)
}

func (personal) Relabel(data observations, conditions []string) observations {
	return data.with(labels.Relabel(data.Trials, conditions))
}

// bySubject returns each person's trials that have a saccade, in their order.
func (o observations) bySubject() (subjects []fit.Subject[observations]) {
	trials := map[string][]dataset.Trial{}
	for _, t := range o.Trials {
		if len(t.Fixations) > 1 {
			trials[t.Subject] = append(trials[t.Subject], t)
		}
	}
	for _, name := range table.NaturalKeys(trials) {
		subjects = append(subjects, fit.Subject[observations]{Name: name, Data: o.with(trials[name])})
	}
	return subjects
}

func (s Settings) effectsStudy(group []float64) fit.Study[observations] {
	p := s.personal(group)
	return fit.Study[observations]{Families: []fit.Family[observations]{p}, Settings: fit.Settings{Seed: s.Seed}, Effects: s.Effects, Covariates: p}
}

// checkEffects refuses formulas that the trials cannot answer, before any picture is looked at.
func (s Settings) checkEffects(ctx context.Context, d *dataset.Dataset) error {
	if len(s.Effects.Formulas) == 0 {
		return nil
	}
	return s.effectsStudy(make([]float64, len(terms))).Check(ctx, observations{Dataset: d}.bySubject()...)
}

// evidence returns what each person's trials say about the formulas, given the group's weights.
func (s Settings) evidence(ctx context.Context, data observations, group []float64) ([]effects.Evidence, error) {
	cohort, err := s.effectsStudy(group).Fit(ctx, data.bySubject()...)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(cohort.Evidence(), func(e effects.Evidence) bool { return !e.Asked }), nil
}

// replicate adds to each piece of evidence the same without each of a few sets of pictures, so that effects allow for the luck
// of the pictures too.
func (s Settings) replicate(ctx context.Context, data observations, group []float64, evidence []effects.Evidence) error {
	const mostSets = 8
	order := random.New(s.Seed, "sets of pictures", 0).Perm(slices.Max(data.groups) + 1) // in case conditions take pictures in turn
	sets := min(mostSets, len(order))
	s.Effects.PartOfCohort = true
	for k := 0; k < sets && sets > 1; k++ {
		rest := slices.DeleteFunc(slices.Clone(data.Trials), func(t dataset.Trial) bool { return order[data.groups[t.Scene]]%sets == k })
		without, err := s.evidence(ctx, data.with(rest), group)
		if err != nil {
			return err
		}
		for i, e := range evidence {
			own := e // which stands for a subject who saw nothing else
			if j := slices.IndexFunc(without, func(w effects.Evidence) bool { return w.Subject == e.Subject && w.Formula.Name == e.Formula.Name }); j >= 0 {
				own = without[j]
			}
			own.Replicates = nil
			evidence[i].Replicates = append(evidence[i].Replicates, own)
		}
	}
	return nil
}
