package effects

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/matrix"
	"github.com/heed-models/heed/internal/numeric"
)

// An Observation is an amount in so much exposure: a reaction time in one trial, a hit or none in one trial, or a response or
// none in so many seconds.
type Observation struct{ Amount, Exposure float64 }

// Regress estimates a quantity at the design's points from an observation in each row, by a generalised linear model: least
// squares on the identity scale, Poisson on the log scale and binomial on the logit scale. On those two, each point gets half
// an event more, so that a subject who never makes a false alarm has a finite estimate.
func (d Design) Regress(q Quantity, observations []Observation) Evidence {
	const maxSteps, longestStep = 100, 2
	e, k := d.Evidence(q, d.Frame), len(d.Points)
	leverages := d.leverages()
	observed := make([]Observation, len(observations))
	var total Observation
	for i, o := range observations {
		if q.Scale != Identity {
			o.Amount += leverages[i] / 2
		}
		if q.Scale == Logit {
			o.Exposure += leverages[i]
		}
		observed[i], total = o, Observation{total.Amount + o.Amount, total.Exposure + o.Exposure}
	}
	e.Estimates = make([]float64, k)
	floats.AddConst(q.Scale.Forward(total.Amount/total.Exposure), e.Estimates)

	scores, weighted := mat.NewDense(len(observed), k, nil), mat.NewDense(len(observed), k, nil)
	var information *mat.Dense
	for range maxSteps {
		gradient := mat.NewVecDense(k, nil)
		for i, o := range observed {
			weights := d.Weights.RawRowView(i)
			mean := q.Scale.Inverse(floats.Dot(weights, e.Estimates))
			floats.ScaleTo(scores.RawRowView(i), o.Amount-o.Exposure*mean, weights)
			floats.ScaleTo(weighted.RawRowView(i), o.Exposure*q.Scale.Derivative(mean), weights)
			floats.Add(gradient.RawVector().Data, scores.RawRowView(i))
		}
		information = matrix.Product(d.Weights.T(), weighted)
		step := matrix.Product(matrix.Inverse(information), gradient).RawMatrix().Data
		length := floats.Norm(step, math.Inf(1))
		if length < 1e-9 {
			break
		}
		if q.Scale != Identity && length > longestStep {
			floats.Scale(longestStep/length, step)
		}
		floats.Add(e.Estimates, step)
	}

	// A residual is smaller than its error, by the share that the fit took from it.
	for i, leverage := range leverages {
		floats.Scale(1/math.Sqrt(max(1-leverage, negligible)), scores.RawRowView(i))
	}
	covariance := matrix.Inverse(information)
	e.SetErrors(matrix.Product(scores, covariance))
	// Subjects are weighed as if the terms did nothing. Otherwise one whose slope is by chance steep would count for more.
	for i, o := range observed {
		floats.ScaleTo(weighted.RawRowView(i), o.Exposure*q.Scale.Derivative(total.Amount/total.Exposure), d.Weights.RawRowView(i))
	}
	e.Information = matrix.Product(d.Weights.T(), weighted).RawMatrix().Data
	if q.Scale != Identity {
		e.Covariance = covariance.RawMatrix().Data // which a count of 0 has too, though its residuals show nothing
	} else if q.Most == 1 { // a share, whose error is at least that of half an event
		floats.AddScaled(e.Covariance, 0.5, matrix.Product(covariance, covariance).RawMatrix().Data)
	}
	return e
}

// leverages returns each row's share in its own least-squares fit. They sum to the number of points.
func (d Design) leverages() []float64 {
	solved := matrix.Product(d.Weights, matrix.Inverse(matrix.Product(d.Weights.T(), d.Weights)))
	leverages := make([]float64, d.Frame.Rows)
	for i := range leverages {
		leverages[i] = floats.Dot(solved.RawRowView(i), d.Weights.RawRowView(i))
	}
	return leverages
}

// A Cell is a statistic of some trials that no single trial has, such as d′.
type Cell struct {
	Value float64 // on the quantity's scale
	Size  float64 // in proportion to which the cell counts
	// Trials gives the place of each among the subject's, and Contributions what each adds to the value's error.
	Trials        []int
	Contributions []float64
	// Unseen is the standard error of a part that the trials cannot show, as when none was a false alarm.
	Unseen float64
}

// MedianCell returns the cell of the median of some trials' values. What each adds to its error depends on how closely the
// values lie about it, which the ends of its 95% interval show.
func MedianCell(trials []int, values []float64) Cell {
	n, sorted := float64(len(values)), slices.Sorted(slices.Values(values))
	cell := Cell{Value: numeric.Median(slices.Clone(values)), Size: n, Trials: trials}
	reach := min(estimate.Z/2/math.Sqrt(n), 0.5)
	sparsity := (stat.Quantile(0.5+reach, stat.LinInterp, sorted, nil) - stat.Quantile(0.5-reach, stat.LinInterp, sorted, nil)) / (2 * reach)
	for _, x := range values {
		cell.Contributions = append(cell.Contributions, float64(cmp.Compare(x, cell.Value))*sparsity/(2*n))
	}
	return cell
}

// RegressCells estimates a quantity at the design's points from a cell for each row, by weighted least squares. Cells may
// share trials. Used has a row for each trial behind them, and trials is the number that the cells' places run to.
func (d Design) RegressCells(q Quantity, cells []Cell, used Frame, trials int) Evidence {
	e, k := d.Evidence(q, used), len(d.Points)
	weighted := mat.DenseCopyOf(d.Weights)
	for i, c := range cells {
		floats.Scale(c.Size, weighted.RawRowView(i))
	}
	information := matrix.Product(d.Weights.T(), weighted)
	shares := matrix.Product(weighted, matrix.Inverse(information)) // of each cell in each estimate
	e.Estimates, e.Information = make([]float64, k), information.RawMatrix().Data
	contributions, unseen := mat.NewDense(trials, k, nil), mat.NewDense(k, k, nil)
	for i, c := range cells {
		floats.AddScaled(e.Estimates, c.Value, shares.RawRowView(i))
		for j, trial := range c.Trials {
			floats.AddScaled(contributions.RawRowView(trial), c.Contributions[j], shares.RawRowView(i))
		}
		unseen.RankOne(unseen, c.Unseen*c.Unseen, shares.RowView(i), shares.RowView(i))
	}
	e.SetErrors(contributions)
	floats.Add(e.Covariance, unseen.RawMatrix().Data)
	floats.Add(e.LongRun, unseen.RawMatrix().Data)
	return e
}
