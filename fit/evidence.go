package fit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/fit/optimise"
	"github.com/heed-models/heed/internal/matrix"
)

// blankEvidence returns the evidence about a free parameter of a model with a regression, with its points and as yet no estimates.
func (m Model) blankEvidence(parameter int) effects.Evidence {
	p, r := m.Parameters[parameter], m.regression
	typical := cmp.Or(p.Typical, p.Bounds)
	e := r.designs[parameter].Evidence(effects.Quantity{
		Scale: p.Scale, Least: p.Bounds.Low, Most: p.Bounds.High, Anchored: p.Anchored,
		Typical: [2]float64{p.Scale.Forward(typical.Low), p.Scale.Forward(typical.High)},
	}, r.trials)
	e.Asked, e.Missing = r.asks(p.Name), r.missing
	return e
}

// A laplace is the normal approximation to a model's posterior, under a prior on each axis that is as wide as its typical range.
// That keeps the optimum finite, and the curvature there meaningful, where the data say little. It is then taken out again.
type laplace struct {
	space
	centres, variances []float64 // of the prior on each axis
	mode               []float64
	covariance         *mat.Dense
	scores             *mat.Dense // of each term of the log-likelihood, by axis
}

// evidence returns what the data say about each free parameter and ratio of a model with a regression, whatever the others may be.
func (m Model) evidence(ctx context.Context, fitted Result) (evidence []effects.Evidence, err error) {
	l := newLaplace(m)
	if len(l.axes) == 0 {
		return nil, nil
	}
	if err := l.approximate(ctx, fitted.Values); err != nil {
		return nil, err
	}
	for _, free := range l.free {
		evidence = append(evidence, l.marginal(m.blankEvidence(free.index), l.atPoints(m.regression.designs[free.index], free.index), 0))
	}
	for _, ratio := range m.Ratios {
		e, err := l.ratio(ratio)
		if err != nil {
			return nil, err
		}
		evidence = append(evidence, e...)
	}
	for i, e := range evidence {
		evidence[i].Unidentified = !fitted.Identifies(e.Formula.Name)
	}
	return evidence, nil
}

func newLaplace(m Model) *laplace {
	const anchoring = 1e-3 // the deviation of the prior that stands in for an anchor, since evidence has a value at every point
	unanchored := m
	unanchored.Parameters, unanchored.Limits = slices.Clone(m.Parameters), nil // a limit would pass for information in the data
	for i := range unanchored.Parameters {
		unanchored.Parameters[i].Anchored = false
	}
	l := &laplace{space: newSpace(unanchored)}
	l.variances = slices.Repeat([]float64{1}, len(l.axes))
	for i, a := range l.axes {
		centre, precision := l.box[i].Typical+0.5, 1.0
		if m.hasPrior(a.Name) {
			centre = 0
		} else if m.Parameters[a.index].Anchored {
			centre = a.place(a.Value)
			if i == 0 || l.axes[i-1].index != a.index {
				precision = 1 / anchoring
			}
		}
		for _, own := range l.priors {
			if floats.Norm(own.weights, 1) == math.Abs(own.weights[i]) { // it is on this axis alone
				l.variances[i] = 1 / (1/l.variances[i] + own.weights[i]*own.weights[i])
			}
		}
		prior := linearPrior{weights: make([]float64, len(l.axes)), mean: centre * precision}
		prior.weights[i] = precision
		l.centres, l.priors = append(l.centres, centre), append(l.priors, prior)
	}
	return l
}

// approximate finds the mode nearest to some values, and the curvature there.
func (l *laplace) approximate(ctx context.Context, start Values) error {
	x := l.problem(l.all()).MaximiseFrom(ctx, l.place(start)).X
	if err := ctx.Err(); err != nil {
		return err
	}
	f := l.approximated(ctx, l.Surrogate, x).objective(l.all())
	information := f.Information(x)

	// The search stops a little short, on the side of its start. One more step makes that up.
	onBound := make([]bool, len(x))
	for i, a := range l.box {
		onBound[i] = x[i] <= a.Min || x[i] >= a.Max
	}
	step := optimise.NewtonStep(f.Gradient(x), information, onBound)
	l.covariance, l.scores = matrix.Inverse(information), mat.NewDense(len(l.Groups), len(x), nil)
	for i, a := range l.box {
		l.mode = append(l.mode, a.Clamp(x[i]+step[i]))
		l.scores.SetCol(i, f.scores[i])
	}
	return nil
}

// atPoints returns, for each point of a design, the weights on the axes that give a parameter there.
func (s space) atPoints(d effects.Design, parameter int) *mat.Dense {
	weights := mat.NewDense(len(d.Points), len(s.axes), nil)
	for i, row := range d.Points {
		weights.SetRow(i, s.weights(parameter, s.only(row)))
	}
	return weights
}

// ratio returns the evidence about a ratio, whose formula has the terms of both its parts. There is none if both are fixed, or one is 0.
func (l *laplace) ratio(ratio Ratio) ([]effects.Evidence, error) {
	r, parts := l.regression, [2]int{l.Index(ratio.Numerator), l.Index(ratio.Denominator)}
	formula := effects.Formula{Name: ratio.Name}.With(slices.Concat(r.designs[parts[0]].Formula.Terms, r.designs[parts[1]].Formula.Terms)...)
	design, err := effects.NewDesign(formula, r.frame)
	if err != nil {
		return nil, err
	}
	weights, held := l.atPoints(design, parts[0]), 0.0
	weights.Sub(weights, l.atPoints(design, parts[1]))
	for k, i := range parts {
		if p := l.Parameters[i]; p.Fixed {
			held += float64(1-2*k) * math.Log(p.Value)
		}
	}
	centre, width := held+floats.Dot(weights.RawRowView(0), l.centres), l.typicalWidth(quantity{weights: weights.RawRowView(0)})
	if width == 0 || math.IsInf(held, 0) {
		return nil, nil
	}
	e := design.Evidence(effects.Quantity{Scale: Log, Typical: [2]float64{centre - width/2, centre + width/2}}, r.trials)
	e.Missing = r.missing
	return []effects.Evidence{l.marginal(e, weights, held)}, nil
}

// marginal completes the evidence about some linear functions of the axes, plus a constant: their posterior, divided by their prior.
//
// At the mode, the log-likelihood's gradient balances the prior's. Where a parameter runs towards the end of its range, the
// log-likelihood levels off and the spread of the terms understates its curvature. That is then taken to be enough for the
// gradient to die away within a quarter of the typical range. Only as much gradient as the weak prior gives is
// counted, or a narrow prior of the model's would pass for information in the data.
func (l *laplace) marginal(e effects.Evidence, weights *mat.Dense, constant float64) effects.Evidence {
	const least = 1e-6 // the information that is left where the data give none, as a share of the prior's
	axes := len(l.axes)
	precision := matrix.Inverse(matrix.Product(weights, l.covariance, weights.T()))
	prior := matrix.Inverse(matrix.Product(weights, mat.NewDiagDense(axes, l.variances), weights.T()))
	departure := matrix.Product(weights, mat.NewVecDense(axes, floats.SubTo(make([]float64, axes), l.mode, l.centres)))
	gradient := matrix.Product(prior, departure)

	information, width := mat.DenseCopyOf(prior), e.Typical[1]-e.Typical[0]
	information.Scale(least-1, information)
	information.Add(information, precision)
	for i := range e.Points {
		pull := min(math.Abs(gradient.At(i, 0)), math.Abs(departure.At(i, 0))/(width*width))
		information.Set(i, i, information.At(i, i)+pull*4/width)
	}
	covariance := matrix.Inverse(information)

	e.Estimates = matrix.Product(covariance, gradient).RawMatrix().Data
	floats.Add(e.Estimates, matrix.Product(weights, mat.NewVecDense(axes, l.mode)).RawMatrix().Data)
	floats.AddConst(constant, e.Estimates)
	e.SetErrors(matrix.Product(l.scores, matrix.Product(l.covariance, weights.T(), precision, covariance)))
	e.Covariance, e.Information = covariance.RawMatrix().Data, information.RawMatrix().Data
	return e
}
