package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/numeric"
	"github.com/heed-models/heed/internal/random"
)

// A Truth is a simulated subject: known values, and data that show the experiment to run with them.
type Truth[D any] struct {
	Subject Subject[D]
	Values  Values
	// Simulate, if not nil, makes each data set in place of the family's own simulator.
	Simulate func(set int) (D, error)
}

// A Recovery says how well fits to simulated data found the values and the model that made them.
type Recovery struct {
	Subject    string
	Sets       [][]Result // by data set, then model
	Maker      int        // the model that made the data
	Parameters []Recovered
	Confusion  Confusion
}

// Recover has the family with index maker simulate so many data sets from each truth, and fits every family to them. No
// fit starts from the truth. Intervals are sought only if the maker is the first family.
func (s Study[D]) Recover(ctx context.Context, maker, sets int, truths ...Truth[D]) ([]Recovery, error) {
	if err := s.validate(); err != nil {
		return nil, err
	}
	if sets < 1 || maker < 0 || maker >= len(s.Families) {
		return nil, input.Errorf("a recovery needs at least one data set, made by one of the %d models", len(s.Families))
	}
	s.Settings.Intervals = s.Settings.Intervals && maker == 0
	simulated := func(i int) ([]Model, error) {
		truth := truths[i/sets]
		data, err := s.simulate(maker, truth, i%sets)
		if err != nil {
			return nil, err
		}
		return s.Bind(Subject[D]{truth.Subject.Name, data})
	}
	results, err := fitAll(ctx, len(truths)*sets, len(s.Families), simulated, nil, s.Settings, s.Progress)
	if err != nil {
		return nil, err
	}
	recoveries := make([]Recovery, len(truths))
	for i, truth := range truths {
		models, err := s.Bind(truth.Subject)
		if err != nil {
			return nil, err
		}
		own := results[i*sets : (i+1)*sets]
		refits := make([]Result, sets)
		for set := range own {
			refits[set] = own[set][maker]
		}
		recoveries[i] = Recovery{truth.Subject.Name, own, maker, scoreParameters(models[maker], truth.Values, refits), confusion(own, maker)}
	}
	return recoveries, nil
}

// simulate returns one data set, with the conditions that the truth's own data have.
func (s Study[D]) simulate(maker int, t Truth[D], set int) (data D, err error) {
	if t.Simulate != nil {
		return t.Simulate(set)
	}
	divided, err := s.Divide(t.Subject)
	if err != nil {
		return data, err
	}
	simulator, err := s.Families[maker].Simulator(divided.Data, t.Values)
	if err != nil {
		return data, err
	}
	data = simulator(random.New(s.Settings.Seed, "recovery of "+t.Subject.Name, set))
	if divided.Trials != nil {
		data = s.Covariates.Relabel(data, named(divided.conditions))
	}
	return data, nil
}

// Coverage counts the intervals that hold the truth, of those that were sought. An open end excludes nothing.
type Coverage struct{ Covered, Intervals int }

// Share returns the share of intervals that hold the truth.
func (c Coverage) Share() estimate.Estimate { return estimate.Share(c.Covered, c.Intervals) }

func (c *Coverage) add(other Coverage) {
	c.Covered += other.Covered
	c.Intervals += other.Intervals
}

// Recovered says how well fits to simulated data found one parameter or ratio.
type Recovered struct {
	Name, Condition string
	Scale           Scale
	Truth           float64
	Estimates       []Estimate // one for each data set

	Bias          float64 // the median of estimate less truth
	MedianError   float64 // the median of its absolute value
	RelativeError float64 // that as a share of the truth
	Unidentified  int     // the data sets that did not identify it
	Coverage      Coverage
}

// scoreParameters scores the results of fitting a model to data sets that were all simulated from the values in truth.
func scoreParameters(m Model, truth Values, results []Result) []Recovered {
	var scores []Recovered
	quantities := newSpace(m).quantities()
	for _, estimates := range collect(results) {
		first := estimates[0]
		i := slices.IndexFunc(quantities, func(q quantity) bool { return q.name == first.Name && q.condition == first.Condition })
		if i < 0 {
			continue
		}
		r := Recovered{Name: first.Name, Condition: first.Condition, Scale: first.Scale, Truth: quantities[i].of(truth), Estimates: estimates}
		for _, e := range estimates {
			if e.Unidentified {
				r.Unidentified++
			}
			if e.Profiled {
				r.Coverage.Intervals++
				if excluded := r.Truth < e.Low || r.Truth > e.High; !excluded {
					r.Coverage.Covered++
				}
			}
		}
		r.Bias, r.MedianError = numeric.Median(r.errors()), numeric.Median(absolute(r.errors()))
		r.RelativeError = r.MedianError / math.Abs(r.Truth)
		scores = append(scores, r)
	}
	return scores
}

// errors returns estimate less truth for each data set.
func (r Recovered) errors() []float64 {
	errors := make([]float64, len(r.Estimates))
	for i, e := range r.Estimates {
		errors[i] = e.Value - r.Truth
	}
	return errors
}

func absolute(x []float64) []float64 {
	sizes := make([]float64, len(x))
	for i := range x {
		sizes[i] = math.Abs(x[i])
	}
	return sizes
}

// A Confusion says how several models fared on data sets that one of them made: a row of the confusion matrix.
type Confusion struct {
	Sets  int   // those that had held-out scores
	Wins  []int // for each model, the sets on which it had the best held-out score
	Close int   // the sets on which the maker was best, or not clearly behind the best
}

func confusion(sets [][]Result, maker int) Confusion {
	var c Confusion
	for _, results := range sets {
		if c.Wins == nil {
			c.Wins = make([]int, len(results))
		}
		if winner := best(results, 0); winner >= 0 {
			c.Sets++
			c.Wins[winner]++
			if !Advantage(results[winner], results[maker]).Clear() {
				c.Close++
			}
		}
	}
	return c
}

// A RecoverySummary is recoveries taken together, over their subjects, conditions and data sets.
type RecoverySummary struct {
	Sets       int
	Parameters []ErrorSummary
	Coverage   Coverage // over all parameters
	Confusion  Confusion
}

// An ErrorSummary is the errors of one parameter in a [RecoverySummary]. A fit that does not identify it gives no estimate, and
// so has no error: its Value is wherever the search stopped on a plateau. Its interval counts all the same.
type ErrorSummary struct {
	Name         string
	Bias         estimate.Estimate // the mean of estimate less truth
	MeanError    float64           // the mean of its absolute value
	Unidentified int               // the fits that gave no estimate
	Coverage     Coverage
}

// SummarizeRecovery takes together recoveries that share their maker.
func SummarizeRecovery(recoveries ...Recovery) RecoverySummary {
	var (
		summary RecoverySummary
		sets    [][]Result
		maker   int
		errors  = map[string][]float64{}
	)
	for _, r := range recoveries {
		sets, maker = append(sets, r.Sets...), r.Maker
		for _, p := range r.Parameters {
			i := slices.IndexFunc(summary.Parameters, func(e ErrorSummary) bool { return e.Name == p.Name })
			if i < 0 {
				i, summary.Parameters = len(summary.Parameters), append(summary.Parameters, ErrorSummary{Name: p.Name})
			}
			for _, e := range p.Estimates {
				if !e.Unidentified {
					errors[p.Name] = append(errors[p.Name], e.Value-p.Truth)
				}
			}
			summary.Parameters[i].Unidentified += p.Unidentified
			summary.Parameters[i].Coverage.add(p.Coverage)
			summary.Coverage.add(p.Coverage)
		}
	}
	summary.Sets, summary.Confusion = len(sets), confusion(sets, maker)
	for i := range summary.Parameters {
		p := &summary.Parameters[i]
		var bias estimate.Sample
		for _, e := range errors[p.Name] {
			bias.Add(e)
		}
		p.Bias, p.MeanError = bias.Estimate(), stat.Mean(absolute(errors[p.Name]), nil)
	}
	return summary
}
