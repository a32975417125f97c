package effects

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/matrix"
)

// A Design is a formula as it applies to one subject. The quantity is free at a few of the subject's rows, its points, and
// in any other row it is a weighted sum of those values. With one factor, the points are its levels; with one slope, they
// are the ends of its range.
type Design struct {
	Formula Formula
	Frame   Frame
	Points  []int      // rows of the frame
	Weights *mat.Dense // a row for each of the frame's, and a column for each point
}

// NewDesign lays a formula over a frame, which must have a row and no missing value.
func NewDesign(f Formula, frame Frame) (Design, error) {
	b, err := span(f, frame)
	if err != nil {
		return Design{}, err
	}
	k := len(b.vectors)
	rows := b.rows(0, frame.Rows)

	// Each point is the row that those before it explain least, so no weight is large.
	d, left, atPoints := Design{Formula: f, Frame: frame}, mat.DenseCopyOf(rows), mat.NewDense(k, k, nil)
	for point := range k {
		farthest, most := 0, 0.0
		for row := range frame.Rows {
			if length := floats.Norm(left.RawRowView(row), 2); length > most*(1+negligible) {
				farthest, most = row, length
			}
		}
		direction := floats.ScaleTo(make([]float64, k), 1/most, left.RawRowView(farthest))
		for row := range frame.Rows {
			floats.AddScaled(left.RawRowView(row), -floats.Dot(left.RawRowView(row), direction), direction)
		}
		d.Points = append(d.Points, farthest)
		atPoints.SetRow(point, rows.RawRowView(farthest))
	}
	d.Weights = matrix.Product(rows, matrix.Inverse(atPoints))
	// Exact zeros let a likelihood see which rows a step leaves alone.
	d.Weights.Apply(func(_, _ int, w float64) float64 {
		if math.Abs(w-math.Round(w)) < negligible {
			return math.Round(w)
		}
		return w
	}, d.Weights)
	return d, nil
}

// rows returns the coordinates of some consecutive rows of the frame.
func (b *basis) rows(from, to int) *mat.Dense {
	rows := mat.NewDense(to-from, len(b.vectors), nil)
	for k, vector := range b.vectors {
		rows.SetCol(k, vector[from:to])
	}
	return rows
}

// A Quantity describes what a formula is for.
type Quantity struct {
	Scale Scale
	// Least and Most are what it can be. They are both 0 if only the scale limits it.
	Least, Most float64
	// Typical, if given, is the range on the scale that would surprise nobody. Data that leave it open do not identify the quantity.
	Typical [2]float64
	// Anchored says that the value at the first level is given, and not estimated.
	Anchored bool
}

// Evidence is what one subject's trials say about a formula. It can be stored as JSON.
type Evidence struct {
	Subject string
	Formula Formula
	Quantity
	// Groups names the subject's group in each column of [Formula.Groups].
	Groups map[string]string `json:",omitempty"`
	// Asked tells a formula whose effects are wanted from one that only serves to sum up a parameter over subjects.
	Asked bool

	Points    []Point         // none if the subject has no trial to go by
	Spans     map[string]Span // of each variable that was taken as a number
	Estimates []float64       // of the quantity at each point, on its scale

	// Covariance is that of the estimates if trials are independent, row by row. LongRun allows for runs of like trials,
	// and has so many Degrees of freedom.
	Covariance, LongRun []float64
	Degrees             int
	// Information weighs the subject against others, up to a factor common to all. As far as it can, it depends on the
	// trials that were run and not on their outcomes, since weights that follow the estimates would bias their mean.
	Information []float64

	// Replicates, if the cohort saw the same stimuli, has this evidence without each of some sets of them. See stimuli.go.
	Replicates []Evidence `json:",omitempty"`

	// Unidentified says that the subject's own fit identifies the quantity at no level.
	Unidentified bool `json:",omitempty"`
	// Profile, if not nil, gives the effects for as long as the subject is pooled with no other. It is not stored.
	Profile *Profile `json:"-"`

	Trials, Missing int // those used, and those left out for lack of a variable's value
}

// A Span is where the values of a variable lie: their mean, and their 5th and 95th percentiles.
type Span struct{ Low, Mean, High float64 }

// Evidence returns evidence that has the design's points, and as yet no estimates. Trials has a row for each trial used.
func (d Design) Evidence(q Quantity, trials Frame) Evidence {
	e := Evidence{Subject: d.Frame.Subject, Formula: d.Formula, Quantity: q, Groups: trials.groups, Trials: trials.Rows, Spans: map[string]Span{}}
	variables := Variables(d.Formula)
	for _, row := range d.Points {
		e.Points = append(e.Points, d.Frame.Point(row, variables))
	}
	for _, v := range variables {
		if c := trials.columns[v]; c.levels == nil {
			sorted := slices.Sorted(slices.Values(c.numbers))
			tail := len(sorted) / 20
			e.Spans[v.String()] = Span{sorted[tail], stat.Mean(sorted, nil), sorted[len(sorted)-1-tail]}
		}
	}
	return e
}

// SetErrors sets the covariances from what each trial, in the order run, adds to the error of each estimate. Contributions
// has a row for each trial.
func (e *Evidence) SetErrors(contributions *mat.Dense) {
	trials, points := contributions.Dims()
	series := make([]*estimate.Series, points)
	for k := range series {
		series[k] = estimate.NewSeries(trials)
		for i := range trials {
			series[k].Add(i, contributions.At(i, k))
		}
	}
	e.Covariance = matrix.Product(contributions.T(), contributions).RawMatrix().Data
	e.LongRun, e.Degrees = estimate.LongRunCovariance(series)
}
