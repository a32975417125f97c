package gazefit

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/search/scene"
	"github.com/heed-models/heed/search/scene/dataset"
)

// observations are trials, with a view of each scene. The trials of a scene lie together.
type observations struct {
	*dataset.Dataset
	searcher *scene.Searcher // whose sight and read-out they are seen with
	views    []*scene.View
	without  []string // the sets of terms that the model in hand lacks
	groups   []int    // of each scene: those that share a picture are held out together
}

// A family is the searchers that have some sets of terms. It is a [fit.Family].
type family struct {
	name        string
	without     []string // the sets whose weights are 0
	constraints fit.Constraints
	start       []float64 // the first weights
}

// The standard deviations of the priors. The read-out has many weights and few scenes to learn them from.
const (
	weightDeviation  = 5
	readoutDeviation = 0.04
)

var terms = scene.Terms()

var weightBounds = fit.Range{Low: -scene.LargestWeight, High: scene.LargestWeight}

var modelMeanings = map[string]string{
	"heed":        "The whole searcher: habits, memory, guidance by its belief about the target, and salience.",
	"blind":       "Only the habits of the eye and its memory. It does not see the picture.",
	"no_target":   "Sees what is salient, but does not know the target.",
	"no_salience": "Is guided by the target, and by nothing else in the picture.",
}

// tolerance is the gain in log-likelihood at which the optimiser stops. The maps are in single precision.
const tolerance = 0.05

func parameters() []fit.Parameter {
	list := make([]fit.Parameter, len(terms))
	for i, t := range terms {
		list[i] = fit.Parameter{Name: t.Name, Set: t.Set, About: t.About, Bounds: weightBounds, Typical: fit.Range{Low: -10, High: 10}}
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
		if slices.Contains(f.without, t.Set) {
			m.Parameters[i].Fixed = true
			continue
		}
		prior := fit.Prior{Names: []string{t.Name}, Deviation: weightDeviation}
		if t.Readout {
			prior.Deviation = readoutDeviation
		}
		m.Parameters[i].Value = f.start[i]
		m.Parameters[i] = f.constraints.Apply(m.Parameters[i])
		m.Priors = append(m.Priors, prior)
	}
	for _, t := range data.Trials {
		m.Groups = append(m.Groups, slices.Repeat([]int{data.groups[t.Scene]}, len(t.Fixations)-1)...)
	}
	m.Observations, data.without = len(m.Groups), f.without
	m.SetScoredTerms(func(values fit.Values, use []bool, each func(term, condition int, logLikelihood float64, derivatives []float64)) {
		data.evaluate(values[0], use, func(term int, logLikelihood float64, derivatives []float64) {
			each(term, 0, logLikelihood, derivatives)
		})
	})
	return m, nil
}

// evaluate tells visit of each used fixation.
func (o observations) evaluate(weights []float64, use []bool, visit func(term int, logLikelihood float64, derivatives []float64)) {
	term, derivatives, predictor := 0, make([]float64, len(terms)), o.predictors(weights)
	for _, t := range o.Trials {
		if choices := len(t.Fixations) - 1; !slices.Contains(use[term:term+choices], true) {
			term += choices
			continue
		}
		p := predictor(t.Scene)
		for cell, probabilities := range p.Follow(t.Fixations) {
			if use[term] {
				p.Differentiate(cell, derivatives)
				visit(term, math.Log(float64(probabilities[cell])), derivatives)
			}
			term++
		}
	}
}

// predictors returns a function that gives the predictor of a scene, and keeps the last.
func (o observations) predictors(weights []float64) func(scene int) scene.Predictor {
	var p scene.Predictor
	last := -1
	return func(i int) scene.Predictor {
		if i != last {
			p, last = o.searcher.With(weights).Predictor(o.views[i], o.without...), i
		}
		return p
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
	trials := slices.Clone(o.Trials)
	for i, t := range trials {
		p := o.searcher.With(weights(t)).Predictor(o.views[t.Scene])
		path := p.Scanpath(t.Fixations[0], o.Scenes[t.Scene].Target, cmp.Or(t.Limit, scene.BenchmarkLimit), rng)
		trials[i].Fixations, trials[i].Found = path.Fixations, path.Found
	}
	return o.with(trials)
}
