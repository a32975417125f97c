package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/heed-models/heed/estimate"
)

// A Difference is by how much one model's held-out log-likelihood exceeds another's. Held-out data are those that a
// model was not fitted to. Every part is NaN where a model has no held-out score.
type Difference struct {
	Gain, StandardError float64           // the difference, summed over the data, and its standard error
	Interval            estimate.Estimate // 95%, from Student's t distribution, since there may be few groups or subjects
}

// Clear reports whether the 95% interval excludes 0. This is the one test by which a model is said to beat another.
func (d Difference) Clear() bool { return d.Interval.Low > 0 || d.Interval.High < 0 }

// outcome returns how a model fared against the one rival that it has this advantage over.
func (d Difference) outcome() Outcome {
	switch {
	case math.IsNaN(d.Gain):
		return Untested
	case !d.Clear():
		return Undecided
	case d.Gain < 0:
		return Beaten
	}
	return Favoured
}

// Advantage returns how much better a predicts held-out data than b. The two must have been fitted to the same
// groups of trials ([Model.Groups]), since the uncertainty comes from the differences group by group.
func Advantage(a, b Result) Difference {
	n := len(a.HeldOut)
	if n == 0 || n != len(b.HeldOut) {
		return Difference{math.NaN(), math.NaN(), estimate.None()}
	}
	gains := floats.SubTo(make([]float64, n), a.HeldOut, b.HeldOut)
	var sample estimate.Sample
	for _, gain := range gains {
		sample.Add(gain)
	}
	return Difference{floats.Sum(gains), stat.StdDev(gains, nil) * math.Sqrt(float64(n)), sample.Estimate().Scale(float64(n))}
}

// An Outcome is how a model fared against its rivals.
type Outcome int

// The outcomes.
const (
	Untested  Outcome = iota // there was no rival, or nothing was held out
	Favoured                 // it is clearly ahead of every rival
	Undecided                // it is neither favoured nor beaten
	Beaten                   // it is clearly behind some rival
)

// A Verdict says whether the data favour a model over its rivals.
type Verdict struct {
	Outcome Outcome
	Rival   string     // the one that settles the outcome
	Lead    Difference // the model's advantage over that rival
}

// A Comparison sets a model against its rivals by held-out log-likelihood.
type Comparison struct {
	Best      int          // the index of the best of all, or -1 without held-out scores
	BestRival int          // the same among the rivals alone
	Lead      []Difference // the first model's advantage over each, itself included
	Verdict   Verdict
}

// Compare sets the first result against the rest, its rivals. It is favoured if it is clearly ahead of every rival, beaten
// if it is clearly behind any, and otherwise undecided. See [Difference.Clear].
func Compare(results []Result) Comparison {
	c := Comparison{Best: best(results, 0), BestRival: best(results, 1)}
	for _, r := range results {
		c.Lead = append(c.Lead, Advantage(results[0], r))
	}
	if c.Best < 0 || c.BestRival < 0 {
		return c
	}
	behind := func(d Difference) bool { return d.outcome() == Beaten }
	unclear := slices.IndexFunc(c.Lead[1:], func(d Difference) bool { return !d.Clear() })
	outcome, rival := Undecided, c.BestRival
	switch {
	case behind(c.Lead[rival]):
		outcome = Beaten
	case slices.ContainsFunc(c.Lead, behind): // a rival that is a little behind the best may be ahead more surely
		outcome, rival = Beaten, slices.IndexFunc(c.Lead, behind)
	case !c.Lead[rival].Clear():
	case unclear >= 0: // and one that is further behind may be so less surely
		rival = 1 + unclear
	default:
		outcome = Favoured
	}
	c.Verdict = Verdict{outcome, results[rival].Model, c.Lead[rival]}
	return c
}

// best returns the index of the best held-out score from a given index on, or -1 if there is none.
func best(results []Result, from int) int {
	index, score := -1, math.Inf(-1)
	for i := from; i < len(results); i++ {
		if s := results[i].HeldOutLogLikelihood(); s > score {
			index, score = i, s
		}
	}
	return index
}
