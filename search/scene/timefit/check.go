package timefit

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/internal/guard"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/search/scene/setsize"
)

// The statistics that are checked. Times are those of right answers.
const (
	MeanTime  = "reaction_time"
	Fastest   = "percentile_10"
	Median    = "percentile_50"
	Slowest   = "percentile_90"
	ErrorRate = "error_rate"
	Slope     = "ms_per_item" // whose cell has no set size
)

// A Measure is a statistic of the trials of a cell.
type Measure struct {
	setsize.Cell
	Statistic string
}

// A Check sets what a subject did beside what the fit predicts for trials that it has not seen.
type Check struct {
	Measure
	fit.Check
}

var statistics = []fit.Derived{
	{Name: MeanTime, About: fit.Description{Label: "mean reaction time", Unit: "s"}},
	{Name: Fastest, About: fit.Description{Label: "10th percentile", Unit: "s"}},
	{Name: Median, About: fit.Description{Label: "median", Unit: "s"}},
	{Name: Slowest, About: fit.Description{Label: "90th percentile", Unit: "s"}},
	{Name: ErrorRate, About: fit.Description{Label: "error rate"}},
	{Name: Slope, About: fit.Description{Label: "slope", Unit: "ms per item"}},
}

func (m Measure) rank() int {
	return slices.IndexFunc(statistics, func(s fit.Derived) bool { return s.Name == m.Statistic })
}

// measure returns every statistic that some trials have. One daydream would spoil a mean, so means leave out times beyond a
// factor of five from their cell's median.
func measure(trials []Trial) map[Measure]float64 {
	const stray = 5
	right, tally, values := map[setsize.Cell][]float64{}, setsize.Tally{}, map[Measure]float64{}
	for _, t := range trials {
		if t.Correct {
			right[t.Cell] = append(right[t.Cell], t.Time)
		}
	}
	for cell, list := range right {
		times := guard.NewSample(list)
		for statistic, share := range map[string]float64{Fastest: 0.1, Median: 0.5, Slowest: 0.9} {
			values[Measure{cell, statistic}] = times.Quantile(share)
		}
	}
	for _, t := range trials {
		if median := values[Measure{t.Cell, Median}]; !t.Correct || t.Time > median/stray && t.Time < median*stray {
			tally.Add(t.Cell, 0, t.Time, t.Correct)
		}
	}
	means := tally.Means()
	for _, m := range means {
		values[Measure{m.Cell, MeanTime}], values[Measure{m.Cell, ErrorRate}] = m.ReactionTime.Mean, m.ErrorRate.Mean
	}
	for _, s := range setsize.Slopes(means) {
		values[Measure{setsize.Cell{Condition: s.Condition, Present: s.Present}, Slope}] = s.PerItem.Mean
	}
	return values
}

func inOrder[V any](byMeasure map[Measure]V) []Measure {
	return slices.SortedFunc(maps.Keys(byMeasure), func(a, b Measure) int { return cmp.Or(a.rank()-b.rank(), setsize.Compare(a.Cell, b.Cell)) })
}

func (f family) check(ctx context.Context, s Subject, r fit.Result, seed uint64) ([]Check, error) {
	sets := min(max(400_000/len(s.Data), 80), 400)
	observed, replay := measure(s.Data), f.replay(s.Data, r.Folds())
	measures := inOrder(observed)
	bands, err := fit.Predict(ctx, sets, func(set int) []float64 {
		simulated, values := measure(replay(random.New(seed, "predictions of "+s.Name, set))), make([]float64, len(measures))
		for i, m := range measures {
			var has bool
			values[i], has = simulated[m]
			if !has {
				values[i] = math.NaN()
			}
		}
		return values
	})
	checks := make([]Check, len(bands))
	for i, band := range bands {
		m := measures[i]
		checks[i] = Check{m, fit.Check{Name: m.Statistic, About: statistics[m.rank()].About, Subject: s.Name, Condition: m.Describe(), Observed: observed[m], Predicted: band}}
	}
	return checks, err
}

// An Average is a check over subjects. For several, its intervals are over them; for one, it is that subject's [Check].
type Average struct {
	Measure
	Observed, Predicted estimate.Estimate
}

// Averages returns that of each measure that any subject has.
func (f *Fitted) Averages() (averages []Average) {
	byMeasure := map[Measure][]Check{}
	for _, c := range slices.Concat(f.Checks...) {
		byMeasure[c.Measure] = append(byMeasure[c.Measure], c)
	}
	for _, m := range inOrder(byMeasure) {
		var observed, predicted estimate.Sample
		for _, c := range byMeasure[m] {
			if !math.IsNaN(c.Observed + c.Predicted.Mean) {
				observed.Add(c.Observed)
				predicted.Add(c.Predicted.Mean)
			}
		}
		a := Average{m, observed.Estimate(), predicted.Estimate()}
		if len(byMeasure[m]) == 1 {
			a.Predicted = byMeasure[m][0].Predicted
		}
		if m.Statistic == ErrorRate {
			a.Observed, a.Predicted = a.Observed.AsShare(), a.Predicted.AsShare()
		}
		averages = append(averages, a)
	}
	return averages
}

// Adequacy sums up the checks of all subjects.
func (f *Fitted) Adequacy() fit.Adequacy {
	var checks []fit.Check
	for _, c := range slices.Concat(f.Checks...) {
		checks = append(checks, c.Check)
	}
	return fit.Assess(checks)
}

// PercentileError returns the root mean square, over subjects, cells and the three percentiles, of predicted over observed less 1.
func (f *Fitted) PercentileError() float64 {
	var squares estimate.Sample
	for _, c := range slices.Concat(f.Checks...) {
		if excess := c.Predicted.Mean/c.Observed - 1; slices.Contains([]string{Fastest, Median, Slowest}, c.Statistic) && !math.IsNaN(excess) {
			squares.Add(excess * excess)
		}
	}
	return math.Sqrt(squares.Estimate().Mean)
}
