package optimise

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

const maxSteps = 200

// newton moves from a location until the predicted gain is less than the tolerance, or it gains by a step once it has
// tried so many. It is a trust-region method in a box.
//
// While gains are big the Hessian is the information at each location; near the maximum it is updated by BFGS (the hybrid of
// Fletcher & Xu, 1987), and reset to the information once more before convergence is accepted.
func (p Problem) newton(ctx context.Context, at Location, steps int) Location {
	const firstRadius, minRadius = 0.25, 1e-6
	f := p.Objective(p.Axes)
	at.Converged = true
	radius, checkedAt := firstRadius, math.Inf(-1)
	if at.gradient == nil {
		at, checkedAt = differentiated(f, at), p.value(at)
	}
	for step := range maxSteps {
		x, predicted := p.propose(at, radius)
		if predicted < p.Tolerance || radius < minRadius || ctx.Err() != nil {
			if p.value(at) < checkedAt+10*p.Tolerance || p.Quadratic && predicted < p.Tolerance {
				return at
			}
			fresh := differentiated(f, at)
			checkedAt, radius = p.value(at), firstRadius
			if _, predicted := p.propose(fresh, radius); predicted < 10*p.Tolerance {
				return at
			}
			at = fresh
			continue
		}
		next := Location{X: x, LogLikelihood: f.LogLikelihood(x), Converged: true, approximation: at.approximation}
		gain, length := p.value(next)-p.value(at), floats.Distance(x, at.X, math.Inf(1))
		if gain < predicted/4 {
			radius = length / 3
		} else if gain > predicted*2/3 {
			radius = min(1, max(radius, 2*length))
		}
		if gain > 0 && step+1 >= steps {
			next.Converged = false
			return next // without derivatives, which would be most of the work
		}
		if gain > 0 {
			at = reached(f, at, next)
		}
	}
	at.Converged = false
	return at
}

// Differentiate returns the location with the information there as its Hessian.
func (p Problem) Differentiate(at Location) Location { return differentiated(p.objectiveAt(at), at) }

func differentiated(f Objective, at Location) Location {
	if len(at.X) > 0 {
		at.Hessian, at.gradient = f.Information(at.X), f.Gradient(at.X)
	}
	return at
}

// reached returns the location at the end of a step, with its derivatives.
func reached(f Objective, from, to Location) Location {
	const bigGain = 2 // above which a step says little about the Hessian ahead
	if to.LogLikelihood-from.LogLikelihood > bigGain {
		return differentiated(f, to)
	}
	to.gradient = f.Gradient(to.X)
	to.Hessian = updateBFGS(from.Hessian, difference(to.X, from.X), difference(from.gradient, to.gradient))
	return to
}

func difference(a, b []float64) *mat.VecDense {
	return mat.NewVecDense(len(a), floats.SubTo(make([]float64, len(a)), a, b))
}

// updateBFGS returns the Hessian corrected by the change in the gradient over a step, with Powell's damping to keep
// it positive (Nocedal & Wright, 2006, Procedure 18.2).
func updateBFGS(hessian *mat.SymDense, step, change *mat.VecDense) *mat.SymDense {
	var expected mat.VecDense
	expected.MulVec(hessian, step)
	before, after := mat.Dot(step, &expected), mat.Dot(step, change)
	if !(before > 1e-14) {
		return hessian
	}
	if after < before/5 {
		trust := 0.8 * before / (before - after)
		change.ScaleVec(trust, change)
		change.AddScaledVec(change, 1-trust, &expected)
		after = before / 5
	}
	updated := mat.NewSymDense(step.Len(), nil)
	updated.SymRankOne(hessian, -1/before, &expected)
	updated.SymRankOne(updated, 1/after, change)
	return updated
}

// propose returns the maximum of the quadratic model around a location, within the box and the radius, and its predicted gain.
func (p Problem) propose(at Location, radius float64) (x []float64, predicted float64) {
	n := len(at.X)
	gradient, hessian := slices.Clone(at.gradient), Ridged(at.Hessian, 1e-4) // so that an axis without effect stays put
	if t := p.Penalty; t.Weights != nil {
		floats.AddScaled(gradient, -t.Strength*t.residual(at.X), t.Weights)
		hessian.SymRankOne(hessian, t.Strength, mat.NewVecDense(n, t.Weights))
	}
	low, high := make([]float64, n), make([]float64, n)
	for i, a := range p.Axes {
		low[i], high[i] = max(-radius, a.Min-at.X[i]), min(radius, a.Max-at.X[i])
	}
	step := mat.NewVecDense(n, maximiseQuadratic(gradient, hessian, low, high))
	predicted = mat.Dot(mat.NewVecDense(n, gradient), step) - mat.Inner(step, hessian, step)/2
	if math.IsNaN(predicted) {
		return at.X, 0
	}
	x = make([]float64, n)
	for i, a := range p.Axes {
		x[i] = a.Clamp(at.X[i] + step.AtVec(i))
	}
	return x, predicted
}

// Ridged returns a positive definite copy of a semidefinite matrix, with a ridge added to its diagonal.
func Ridged(hessian *mat.SymDense, ridge float64) *mat.SymDense {
	ridged := mat.NewSymDense(hessian.SymmetricDim(), nil)
	for i := range ridged.CopySym(hessian) {
		ridged.SetSym(i, i, ridged.At(i, i)*(1+1e-10)+ridge)
	}
	return ridged
}

// maximiseQuadratic maximises gradient·d - d'·hessian·d/2 over low <= d <= high, a box around 0, by the active-set method
// (Nocedal & Wright, 2006, Algorithm 16.3).
func maximiseQuadratic(gradient []float64, hessian *mat.SymDense, low, high []float64) []float64 {
	n := len(gradient)
	d, held := make([]float64, n), make([]bool, n)
	for i, g := range gradient {
		held[i] = g <= 0 && low[i] >= 0 || g >= 0 && high[i] <= 0
	}
	residual := func() []float64 {
		r := mat.NewVecDense(n, nil)
		r.MulVec(hessian, mat.NewVecDense(n, d))
		return floats.SubTo(r.RawVector().Data, gradient, r.RawVector().Data)
	}
	for range 5 * n {
		direction := NewtonStep(residual(), hessian, held)
		share, blocked := 1.0, -1
		for i, towards := range direction {
			if room := max((low[i]-d[i])/towards, (high[i]-d[i])/towards); towards != 0 && room < share {
				share, blocked = room, i
			}
		}
		floats.AddScaled(d, share, direction)
		if blocked >= 0 {
			held[blocked] = true
			continue
		}
		freed, pull := -1, 0.0
		for i, r := range residual() {
			if inward := r * math.Copysign(1, low[i]+high[i]-2*d[i]); held[i] && low[i] < high[i] && inward > pull {
				freed, pull = i, inward
			}
		}
		if freed < 0 {
			break
		}
		held[freed] = false
	}
	return d
}

// NewtonStep solves hessian·d = gradient for the coordinates that are not held, and leaves the others 0.
func NewtonStep(gradient []float64, hessian *mat.SymDense, held []bool) []float64 {
	n := len(gradient)
	reduced, right := mat.NewSymDense(n, nil), mat.NewVecDense(n, slices.Clone(gradient))
	reduced.CopySym(hessian)
	for i := range held {
		if held[i] {
			for j := range n {
				reduced.SetSym(i, j, 0)
			}
			reduced.SetSym(i, i, 1)
			right.SetVec(i, 0)
		}
	}
	// mat.Cholesky would also estimate the condition number, which takes longer than the factors do.
	factors, ok := lapack64.Potrf(reduced.RawSymmetric())
	if !ok {
		return make([]float64, n)
	}
	d := right.RawVector().Data
	lapack64.Potrs(factors, blas64.General{Rows: n, Cols: 1, Stride: 1, Data: d})
	return d
}
