package scene

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/search/scene/dataset"
)

// observations are trials, with a view of each scene. The trials of a scene lie together.
type observations struct {
	*dataset.Dataset
	views  []*view
	groups []int // of each scene: those that share a picture are held out together
}

// A family is the searchers that have some sets of terms. It is a [fit.Family].
type family struct {
	name        string
	without     []string // the sets whose weights are 0
	constraints fit.Constraints
	start       []float64 // may be nil
}

// The standard deviations of the priors. The read-out has many weights and few scenes to learn them from.
const (
	weightDeviation  = 5
	readoutDeviation = 0.03
)

const largestWeight = 100

// tolerance is the gain in log-likelihood at which the optimiser stops. The maps are in single precision.
const tolerance = 0.05

func parameters() []fit.Parameter {
	list := make([]fit.Parameter, len(terms))
	for i, t := range terms {
		list[i] = fit.Parameter{Name: t.name, Set: t.set, About: t.about(), Bounds: fit.Range{Low: -largestWeight, High: largestWeight}, Typical: fit.Range{Low: -10, High: 10}}
	}
	return list
}

// Bind returns a model with a term for each fixation but the first of its trial. Its log-likelihood is concave.
func (f family) Bind(data observations) (fit.Model, error) {
	m := fit.Model{Name: f.name, About: modelMeanings[f.name], Parameters: parameters(), Sandwich: true, Tolerance: tolerance}
	if err := f.constraints.Validate(m.Parameters); err != nil {
		return m, err
	}
	for i, t := range terms {
		if slices.Contains(f.without, t.set) {
			m.Parameters[i].Fixed = true
			continue
		}
		prior := fit.Prior{Names: []string{t.name}, Deviation: weightDeviation}
		if t.inReadout() {
			prior.Deviation = readoutDeviation
		} else if f.start != nil { // another searcher's read-out has other components
			m.Parameters[i].Value = f.start[i]
		}
		m.Parameters[i] = f.constraints.Apply(m.Parameters[i])
		m.Priors = append(m.Priors, prior)
	}
	for _, t := range data.Trials {
		m.Groups = append(m.Groups, slices.Repeat([]int{data.groups[t.Scene]}, len(t.Fixations)-1)...)
	}
	m.Observations = len(m.Groups)
	m.Scores = func(values fit.Values, use []bool, each func(term, condition int, derivatives []float64)) {
		data.evaluate(new(gaze), values[0], use, func(term int, _ float64, derivatives []float64) { each(term, 0, derivatives) })
	}
	m.New = data.likelihood
	return m, nil
}

// likelihood finds the gradient along with the terms, since that adds little and is nearly always wanted next.
func (o observations) likelihood() (fit.Likelihood, fit.Gradient) {
	g, total := new(gaze), make([]float64, len(terms))
	var at []float64
	var used []bool
	likelihood := func(values fit.Values, use []bool, logLikelihoods []float64) {
		at, used = append(at[:0], values[0]...), append(used[:0], use...)
		clear(total)
		o.evaluate(g, at, use, func(term int, logLikelihood float64, derivatives []float64) {
			logLikelihoods[term] = logLikelihood
			floats.Add(total, derivatives)
		})
	}
	return likelihood, func(values fit.Values, use []bool, gradient fit.Values) {
		if !slices.Equal(values[0], at) || !slices.Equal(use, used) {
			likelihood(values, use, make([]float64, len(use)))
		}
		floats.Add(gradient[0], total)
	}
}

// evaluate tells visit of each used fixation.
func (o observations) evaluate(g *gaze, weights []float64, use []bool, visit func(term int, logLikelihood float64, derivatives []float64)) {
	term, derivatives := 0, make([]float64, len(terms))
	for _, t := range o.Trials {
		if choices := len(t.Fixations) - 1; !slices.Contains(use[term:term+choices], true) {
			term += choices
			continue
		}
		if g.view != o.views[t.Scene] {
			g.enter(o.views[t.Scene])
		}
		g.follow(t.Fixations, weights, func(cell int) {
			if use[term] {
				g.differentiate(cell, derivatives)
				visit(term, math.Log(float64(g.p[cell])), derivatives)
			}
			term++
		})
	}
}

// Simulator returns a source of searches with the data's scenes and starts.
func (family) Simulator(data observations, values fit.Values) (fit.Simulator[observations], error) {
	return func(rng *rand.Rand) observations {
		return data.repeat(func(dataset.Trial) []float64 { return values[0] }, rng)
	}, nil
}

// repeat searches afresh from the start of each trial, until the target, or else its limit or, if it had none, the benchmark's.
func (o observations) repeat(weights func(dataset.Trial) []float64, rng *rand.Rand) observations {
	g, trials := new(gaze), slices.Clone(o.Trials)
	for i, t := range trials {
		if g.view != o.views[t.Scene] {
			g.enter(o.views[t.Scene])
		}
		path := g.wander(weights(t), t.Fixations[0], o.Scenes[t.Scene].Target, cmp.Or(t.Limit, benchmarkLimit), rng)
		trials[i].Fixations, trials[i].Found = path.Fixations, path.Found
	}
	return o.with(trials)
}
