package fit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// A point is a location x with the objective and its derivatives there.
type point struct {
	x             []float64
	logLikelihood float64 // less the priors' penalty
	gradient      []float64
	hessian       *mat.SymDense // approximate, of the negative log-likelihood; positive semidefinite
	converged     bool
	approximation *approximation // that gave the above, if the model has a surrogate
}

func (f *objective) point(x []float64) point {
	p := point{x: x, logLikelihood: f.logLikelihood(x), converged: true}
	if len(x) > 0 {
		p.gradient, p.hessian = f.gradient(x), f.information(x)
	}
	return p
}

// A quadraticPenalty keeps weights·x near a target. The penalised optimum is the exact maximum among the points that
// share its value of weights·x, which is all that a profile needs. The zero value is no penalty.
type quadraticPenalty struct {
	weights          []float64
	target, strength float64
}

func (t quadraticPenalty) residual(x []float64) float64 {
	if t.weights == nil {
		return 0
	}
	return floats.Dot(t.weights, x) - t.target
}

func (t quadraticPenalty) at(x []float64) float64 {
	return t.strength * t.residual(x) * t.residual(x) / 2
}

const (
	maxSteps    = 200
	firstRadius = 0.25 // in typical ranges
	minRadius   = 1e-6
	// bigGain is the gain in log-likelihood above which the last step says little about the Hessian ahead.
	bigGain = 2
)

// maximise returns the local optimum that p leads to.
func (f *objective) maximise(ctx context.Context, p point) point {
	return f.maximisePenalised(ctx, p, quadraticPenalty{}, cmp.Or(f.Tolerance, 5e-4))
}

// maximisePenalised takes steps from p until the predicted gain is less than tolerance. It is a trust-region method in a
// box. While gains are big the Hessian is the information at each point; near the optimum it is updated by BFGS (the
// hybrid of Fletcher & Xu, 1987), and reset to the information once more before convergence is accepted.
func (f *objective) maximisePenalised(ctx context.Context, p point, penalty quadraticPenalty, tolerance float64) point {
	if len(p.x) == 0 || math.IsInf(p.logLikelihood, -1) {
		return p
	}
	if f.Surrogate != nil {
		end := finish{leastGain: f.noise() / 2, rival: math.Inf(-1)}
		if penalty.weights != nil { // a profile needs only the height
			end.unchecked = trusted
		}
		return f.climb(ctx, p, penalty, end)
	}
	radius, checkedAt := firstRadius, math.Inf(-1)
	for range maxSteps {
		x, predicted := f.propose(p, penalty, radius)
		current := p.logLikelihood - penalty.at(p.x)
		if predicted < tolerance || radius < minRadius || ctx.Err() != nil {
			// A profile sets out from an optimum with a good Hessian. Where gradients are exact and cheap, checking it again
			// would be most of the work.
			if current < checkedAt+10*tolerance || penalty.weights != nil && f.analytic != nil && predicted < tolerance {
				p.converged = true
				return p
			}
			fresh := p
			fresh.hessian = f.information(p.x)
			checkedAt, radius = current, firstRadius
			_, predicted = f.propose(fresh, penalty, radius)
			if predicted < 10*tolerance {
				p.converged = true
				return p
			}
			p = fresh
			continue
		}
		logLikelihood := f.logLikelihood(x)
		gain, length := logLikelihood-penalty.at(x)-current, floats.Distance(x, p.x, math.Inf(1))
		if gain < predicted/4 {
			radius = length / 3
		} else if gain > predicted*2/3 {
			radius = min(1, max(radius, 2*length))
		}
		if gain > 0 {
			p = f.move(p, x, logLikelihood)
		}
	}
	p.converged = false
	return p
}

// move returns the point at x, reached from p.
func (f *objective) move(p point, x []float64, logLikelihood float64) point {
	next := point{x: x, logLikelihood: logLikelihood, gradient: f.gradient(x)}
	if logLikelihood-p.logLikelihood > bigGain {
		next.hessian = f.information(x)
		return next
	}
	n := len(x)
	step, change := mat.NewVecDense(n, nil), mat.NewVecDense(n, nil)
	floats.SubTo(step.RawVector().Data, x, p.x)
	floats.SubTo(change.RawVector().Data, p.gradient, next.gradient)
	next.hessian = updateBFGS(p.hessian, step, change)
	return next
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

// propose returns the maximum of the quadratic model around p, within the box and the radius, and its predicted gain.
func (f *objective) propose(p point, penalty quadraticPenalty, radius float64) (x []float64, predicted float64) {
	n := len(p.x)
	gradient, hessian := slices.Clone(p.gradient), mat.NewSymDense(n, nil)
	hessian.CopySym(p.hessian)
	if penalty.weights != nil {
		floats.AddScaled(gradient, -penalty.strength*penalty.residual(p.x), penalty.weights)
		hessian.SymRankOne(hessian, penalty.strength, mat.NewVecDense(n, penalty.weights))
	}
	low, high := make([]float64, n), make([]float64, n)
	for i, a := range f.axes {
		low[i], high[i] = max(-radius, a.low-p.x[i]), min(radius, a.high-p.x[i])
		hessian.SetSym(i, i, hessian.At(i, i)*(1+1e-10)+1e-4) // so that an axis without effect stays put
	}
	step := maximiseQuadratic(gradient, hessian, low, high)
	x = make([]float64, n)
	for i, a := range f.axes {
		x[i] = a.clamp(p.x[i] + step[i])
	}
	along := mat.NewVecDense(n, step)
	predicted = floats.Dot(gradient, step) - mat.Inner(along, hessian, along)/2
	if math.IsNaN(predicted) {
		return p.x, 0
	}
	return x, predicted
}

// maximiseQuadratic maximises gradient·d - d'·hessian·d/2 over low <= d <= high, a box around 0, by the active-set method
// (Nocedal & Wright, 2006, Algorithm 16.3).
func maximiseQuadratic(gradient []float64, hessian *mat.SymDense, low, high []float64) []float64 {
	n := len(gradient)
	d, held := make([]float64, n), make([]bool, n)
	residual := func() []float64 {
		r := mat.NewVecDense(n, nil)
		r.MulVec(hessian, mat.NewVecDense(n, d))
		return floats.SubTo(r.RawVector().Data, gradient, r.RawVector().Data)
	}
	for range 5 * n {
		direction := newtonStep(residual(), hessian, held)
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
			if inward := r * math.Copysign(1, low[i]+high[i]-2*d[i]); held[i] && inward > pull {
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

// newtonStep solves hessian·d = gradient for the coordinates that are not held, and leaves the others 0.
func newtonStep(gradient []float64, hessian *mat.SymDense, held []bool) []float64 {
	n := len(gradient)
	reduced, right := mat.NewSymDense(n, nil), mat.NewVecDense(n, slices.Clone(gradient))
	reduced.CopySym(hessian)
	for i := range n {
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
