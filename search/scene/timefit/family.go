package timefit

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/numeric"
)

// A density returns that of pressing a key at a time, and sets its derivative with respect to each of a model's own parameters.
type density func(key int, time float64, derivatives []float64) float64

// A family is a model of reaction times, as a [fit.Family]. Every one is given the same allowance for outliers, so that no
// trial need be trimmed.
type family struct {
	name, about string
	own         []fit.Parameter // its parameters but the last, which is [outliers]
	constraints fit.Constraints
	condition   func(Trial) string // by which parameters vary
	density     func(own []float64, s Stimulus) density
	// player returns a subject who answers trials afresh. It is nil for a rival.
	player func(own []float64) func(s Stimulus, rng *rand.Rand) (time float64, correct bool)
}

var outliers = fit.Parameter{Name: "outliers", Value: 0.005, Scale: fit.Logit, Bounds: fit.Range{Low: 1e-5, High: 0.5}, Typical: fit.Range{Low: 1e-4, High: 0.2}}.
	Described("outliers", "share of trials", "How often a key is pressed at random, at any time.")

// An outlier's time is log-logistic about the subject's median, with a shape of 2. That reaches from anticipations to daydreams.
type outlier struct{ median float64 }

func outlierOf(trials []Trial) outlier {
	times := make([]float64, len(trials))
	for i, t := range trials {
		times[i] = t.Time
	}
	return outlier{numeric.Median(times)}
}

// density is that of one of the two keys.
func (o outlier) density(time float64) float64 {
	u := time / o.median
	return u / (o.median * (1 + u*u) * (1 + u*u))
}

func (o outlier) draw(rng *rand.Rand) (time float64, correct bool) {
	p := rng.Float64()
	return o.median * math.Sqrt(p/(1-p)), rng.IntN(2) == 0
}

func (f family) parameters() []fit.Parameter {
	list := append(slices.Clone(f.own), outliers)
	for i, p := range list {
		list[i] = f.constraints.Apply(p)
	}
	return list
}

// conditions returns their names, and the index of each trial's.
func (f family) conditions(trials []Trial) (names []string, indexes []int) {
	for _, t := range trials {
		names = append(names, f.condition(t))
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	for _, t := range trials {
		i, _ := slices.BinarySearch(names, f.condition(t))
		indexes = append(indexes, i)
	}
	return names, indexes
}

// groups deals trials into short runs, which are held out whole.
func groups(trials int) []int {
	run, list := max(1, min(25, trials/20)), make([]int, trials)
	for i := range list {
		list[i] = i / run
	}
	return list
}

// A setting is a stimulus under a condition. Its trials share a density.
type setting struct {
	condition int
	Stimulus
}

// Bind returns a model with a term for each trial.
func (f family) Bind(trials []Trial) (fit.Model, error) {
	names, conditions := f.conditions(trials)
	m := fit.Model{Name: f.name, About: f.about, Parameters: f.parameters(), Conditions: names, Groups: groups(len(trials)), Observations: len(trials)}
	m.Saturated = f.player == nil
	numbers, settings, stray := map[setting]int{}, make([]int, len(trials)), outlierOf(trials)
	for i, t := range trials {
		s := setting{conditions[i], t.Stimulus}
		numbers[s] = cmp.Or(numbers[s], len(numbers)+1)
		settings[i] = numbers[s]
	}
	last := len(f.own)
	m.SetScoredTerms(func(values fit.Values, use []bool, each func(term, condition int, logLikelihood float64, derivatives []float64)) {
		densities, derivatives := make([]density, len(numbers)+1), make([]float64, last+1)
		for i, t := range trials {
			if !use[i] {
				continue
			}
			row := values[conditions[i]]
			if densities[settings[i]] == nil {
				densities[settings[i]] = f.density(row[:last], t.Stimulus)
			}
			clear(derivatives)
			own, other := densities[settings[i]](t.key(), t.Time, derivatives[:last]), stray.density(t.Time)
			likelihood := (1-row[last])*own + row[last]*other
			floats.Scale((1-row[last])/likelihood, derivatives)
			derivatives[last] = (other - own) / likelihood
			each(i, conditions[i], math.Log(likelihood), derivatives)
		}
	})
	return m, nil
}

// Simulator returns a source of the same trials, answered afresh.
func (f family) Simulator(trials []Trial, values fit.Values) (fit.Simulator[[]Trial], error) {
	if f.player == nil {
		return nil, input.Errorf("the model %s is only a rival, and makes no data", f.name)
	}
	return f.replay(trials, []fit.Fold{{Values: values}}), nil
}

// replay has each trial answered with the values of its fold.
func (f family) replay(trials []Trial, folds []fit.Fold) fit.Simulator[[]Trial] {
	_, conditions := f.conditions(trials)
	stray, groups, last := outlierOf(trials), groups(len(trials)), len(f.own)
	return func(rng *rand.Rand) []Trial {
		fresh, players := slices.Clone(trials), map[[2]int]func(Stimulus, *rand.Rand) (float64, bool){}
		for i := range fresh {
			t, fold := &fresh[i], groups[i]%len(folds)
			row, who := folds[fold].Values[conditions[i]], [2]int{fold, conditions[i]}
			if players[who] == nil {
				players[who] = f.player(row[:last])
			}
			if rng.Float64() < row[last] {
				t.Time, t.Correct = stray.draw(rng)
			} else {
				t.Time, t.Correct = players[who](t.Stimulus, rng)
			}
		}
		return fresh
	}
}

// nudged returns some values with one of them raised by a step that suits a finite difference.
func nudged(values []float64, i int) (raised []float64, step float64) {
	raised, step = slices.Clone(values), 1e-7*max(math.Abs(values[i]), 0.01)
	raised[i] += step
	return raised, step
}
