package scene

import (
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search/scene/dataset"
)

// One person's fixations are too few for all the weights. For effects, each person has the group's weights with a factor on
// each set, and their own value of any weight that a formula names.

var sets = []string{setHabits, setMemory, setTarget, setSalience}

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
		if slices.ContainsFunc(s.Effects.Formulas, func(f effects.Formula) bool { return f.Name == t.name }) {
			p.named = append(p.named, i)
		}
	}
	return p
}

// parameters also returns, for each weight, the parameter that it is proportional to (or -1) and the ratio.
func (p personal) parameters() (list []fit.Parameter, owners []int, ratios []float64) {
	for _, set := range sets {
		factor := fit.Parameter{Name: set, Value: 1, Fixed: true, Bounds: fit.Range{Low: -largestWeight, High: largestWeight}, Typical: fit.Range{Low: -2, High: 4}}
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
	m := fit.Model{Name: "heed", Parameters: list, Conditions: data.conditions(), Tolerance: tolerance}
	for i, t := range data.Trials {
		m.Groups = append(m.Groups, slices.Repeat([]int{i}, len(t.Fixations)-1)...)
	}
	m.Observations = len(m.Groups)
	evaluate := func(values fit.Values, use []bool, visit func(term, condition int, logLikelihood float64, derivatives []float64)) {
		g, own, derivatives := new(gaze), make([]bool, len(use)), make([]float64, len(list))
		for condition, name := range m.Conditions {
			for term, trial := range m.Groups {
				own[term] = use[term] && data.Trials[trial].Condition == name
			}
			data.evaluate(g, weightsOf(values[condition], owners, ratios), own, func(term int, logLikelihood float64, byWeight []float64) {
				clear(derivatives)
				for i, owner := range owners {
					if owner >= 0 {
						derivatives[owner] += ratios[i] * byWeight[i]
					}
				}
				visit(term, condition, logLikelihood, derivatives)
			})
		}
	}
	m.Scores = func(values fit.Values, use []bool, each func(term, condition int, derivatives []float64)) {
		evaluate(values, use, func(term, condition int, _ float64, derivatives []float64) { each(term, condition, derivatives) })
	}
	m.New = func() (fit.Likelihood, fit.Gradient) {
		likelihood := func(values fit.Values, use []bool, terms []float64) {
			evaluate(values, use, func(term, _ int, logLikelihood float64, _ []float64) { terms[term] = logLikelihood })
		}
		return likelihood, func(values fit.Values, use []bool, gradient fit.Values) {
			m.Scores(values, use, func(_, condition int, derivatives []float64) { floats.Add(gradient[condition], derivatives) })
		}
	}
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

func (personal) Cells(data observations, column string) []string {
	if column == effects.TimeOnTask {
		return effects.TimesOnTask(len(data.Trials), func(i int) string { return data.Trials[i].Columns["session"] })
	}
	cells := make([]string, len(data.Trials))
	for i, t := range data.Trials {
		cells[i] = t.Columns[column]
		if column == "condition" {
			cells[i] = t.Condition
		}
	}
	return cells
}

func (personal) Relabel(data observations, conditions []string) observations {
	var trials []dataset.Trial
	for i, t := range data.Trials {
		t.Condition = conditions[i]
		if t.Condition != "" {
			trials = append(trials, t)
		}
	}
	return data.with(trials)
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
	if len(s.Effects.Formulas) == 0 {
		return nil, nil
	}
	cohort, err := s.effectsStudy(group).Fit(ctx, data.bySubject()...)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(cohort.Evidence(), func(e effects.Evidence) bool { return !e.Asked }), nil
}
