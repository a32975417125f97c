package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/fit/optimise"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/matrix"
)

// designs returns the evidence about each formula that was asked for, with its points and as yet no estimates.
func (r *Regression) designs() (evidence []effects.Evidence) {
	for _, p := range r.regressed {
		if p.asked {
			evidence = append(evidence, r.blankEvidence(p))
		}
	}
	return evidence
}

func (r *Regression) blankEvidence(p regressed) effects.Evidence {
	e := p.design.Evidence(p.Quantity, r.trials)
	e.Asked, e.Missing = p.asked, r.missing
	return e
}

// A laplace is the normal approximation to a regression's posterior.
type laplace struct {
	mode       []float64
	covariance *mat.Dense
	scatter    *mat.Dense // of the other optima about the mode, each weighted by its likelihood
	scores     *mat.Dense // of each term of the log-likelihood, by parameter
}

// Evidence maximises the regression from some of its values, and returns what the data say about each free parameter and
// ratio, whatever the others may be. Values fitted without the effects can lie at another optimum, which has made up for their
// absence, so where any were asked for it tries the settings' starts too.
func (r *Regression) Evidence(ctx context.Context, start Values, settings Settings) ([]effects.Evidence, error) {
	if len(r.regressed) == 0 {
		return nil, nil
	}
	posterior, err := r.approximate(ctx, start, settings)
	if err != nil {
		return nil, err
	}
	var evidence []effects.Evidence
	for _, p := range r.regressed {
		weights := mat.NewDense(len(p.design.Points), len(r.Parameters), nil)
		p.addWeights(weights, p.design.Points, 1)
		evidence = append(evidence, r.marginal(posterior, p, weights))
	}
	for _, ratio := range r.rows.Ratios {
		p, weights, err := r.ratio(ratio)
		if err != nil {
			return nil, err
		}
		if weights != nil {
			evidence = append(evidence, r.marginal(posterior, p, weights))
		}
	}
	return evidence, nil
}

func (r *Regression) approximate(ctx context.Context, start Values, settings Settings) (laplace, error) {
	s := newSpace(r.Model)
	optima := []point{s.problem(s.all()).MaximiseFrom(ctx, s.place(start))}
	if slices.ContainsFunc(r.regressed, func(p regressed) bool { return p.asked }) {
		others, err := s.objective(s.all()).search(ctx, settings.method(r.Model), settings.Seed)
		if err != nil {
			return laplace{}, err
		}
		optima = append(optima, others...)
	}
	optimum := optimise.Best(optima...)
	if ctx.Err() != nil {
		return laplace{}, ctx.Err()
	}
	if math.IsInf(optimum.LogLikelihood, -1) {
		return laplace{}, input.Errorf("model %q gives these data no chance; free a parameter that allows for lapses", r.Name)
	}
	f, x, n := s.approximated(ctx, s.Surrogate, optimum.X).objective(s.all()), optimum.X, len(s.axes)
	information := f.Information(x)

	// The search stops a little short, on the side of its start, where there are no effects. One more step makes that up.
	onBound := make([]bool, n)
	for i, a := range s.box {
		onBound[i] = x[i] <= a.Min || x[i] >= a.Max
	}
	step := optimise.NewtonStep(f.Gradient(x), information, onBound)
	l := laplace{make([]float64, n), matrix.Inverse(information), s.scatter(optima, optimum), mat.NewDense(len(r.Groups), n, nil)}
	for i, a := range s.axes {
		l.mode[i] = s.box[i].Clamp(x[i]+step[i]) * a.width
		l.scores.SetCol(i, floats.ScaleTo(make([]float64, len(r.Groups)), 1/a.width, f.scores[i]))
	}
	l.covariance.Apply(func(i, j int, x float64) float64 { return x * s.axes[i].width * s.axes[j].width }, l.covariance)
	return l, nil
}

// scatter returns the mean square distance of some optima from the best, on the parameters' scales. The curvature at one of
// several optima that fit about equally well says too little of what the data leave open.
func (s space) scatter(optima []point, best point) *mat.Dense {
	n, total := len(s.axes), 0.0
	scatter, away := mat.NewDense(n, n, nil), mat.NewVecDense(n, nil)
	for _, p := range optima {
		for i, a := range s.axes {
			away.SetVec(i, (p.X[i]-best.X[i])*a.width)
		}
		weight := math.Exp(p.LogLikelihood - best.LogLikelihood)
		scatter.RankOne(scatter, weight, away, away)
		total += weight
	}
	scatter.Scale(1/total, scatter)
	return scatter
}

// addWeights adds, for each of some rows of the frame, the weights that give the parameter's value there.
func (p *regressed) addWeights(weights *mat.Dense, rows []int, sign float64) {
	for i, row := range rows {
		floats.AddScaled(p.points(weights.RawRowView(i)), sign, p.design.Weights.RawRowView(row))
	}
}

// ratio describes a ratio as if it were a parameter, whose formula has the terms of both its parts. It has no weights if
// both are fixed, or one is 0.
func (r *Regression) ratio(ratio Ratio) (q regressed, weights *mat.Dense, err error) {
	formula, width := effects.Formula{Name: ratio.Name}, 0.0
	var parts []regressed
	var signs []float64
	for k, name := range []string{ratio.Numerator, ratio.Denominator} {
		sign := float64(1 - 2*k)
		i := slices.IndexFunc(r.regressed, func(p regressed) bool { return p.design.Formula.Name == name })
		if i < 0 {
			q.centre += sign * math.Log(r.rows.Parameters[r.rows.Index(name)].Value)
			continue
		}
		p := r.regressed[i]
		q.centre, width = q.centre+sign*p.centre, max(width, p.Typical[1]-p.Typical[0])
		formula, parts, signs = formula.With(p.design.Formula.Terms...), append(parts, p), append(signs, sign)
	}
	if parts == nil || math.IsInf(q.centre, 0) {
		return q, nil, nil
	}
	q.Quantity = effects.Quantity{Scale: Log, Typical: [2]float64{q.centre - width/2, q.centre + width/2}}
	q.design, err = effects.NewDesign(formula, r.frame)
	if err != nil {
		return q, nil, err
	}
	weights = mat.NewDense(len(q.design.Points), len(r.Parameters), nil)
	for i, p := range parts {
		p.addWeights(weights, q.design.Points, signs[i])
	}
	return q, weights, nil
}

// marginal returns the evidence about some linear functions of the parameters: their posterior, divided by their prior.
//
// At the mode, the log-likelihood's gradient balances the prior's. Where a parameter runs towards the end of its range, the
// log-likelihood levels off and the spread of the terms understates its curvature. That is then taken to be enough for the
// gradient to die away within a quarter of the typical range. Only as much gradient as the regression's own weak prior gives is
// counted, or a narrow prior of the model's would pass for information in the data.
func (r *Regression) marginal(l laplace, p regressed, weights *mat.Dense) effects.Evidence {
	const least = 1e-6 // the information that is left where the data give none, as a share of the prior's
	precision := matrix.Inverse(matrix.Product(weights, l.covariance, weights.T()))
	prior := matrix.Inverse(matrix.Product(weights, mat.NewDiagDense(len(r.variances), r.variances), weights.T()))
	mode := matrix.Product(weights, mat.NewVecDense(len(l.mode), l.mode))
	gradient := matrix.Product(prior, mode)

	information, width := mat.DenseCopyOf(prior), p.Typical[1]-p.Typical[0]
	information.Scale(least-1, information)
	information.Add(information, precision)
	for i := range p.design.Points {
		pull := min(math.Abs(gradient.At(i, 0)), math.Abs(mode.At(i, 0))/(width*width))
		information.Set(i, i, information.At(i, i)+pull*4/width)
	}
	covariance := matrix.Inverse(information)

	e := r.blankEvidence(p)
	e.Estimates = matrix.Product(covariance, gradient).RawMatrix().Data
	floats.Add(e.Estimates, mode.RawMatrix().Data)
	floats.AddConst(p.centre, e.Estimates)
	e.SetErrors(matrix.Product(l.scores, matrix.Product(l.covariance, weights.T(), precision, covariance)))
	covariance.Add(covariance, matrix.Product(weights, l.scatter, weights.T()))
	e.Covariance, e.Information = covariance.RawMatrix().Data, matrix.Inverse(covariance).RawMatrix().Data
	return e
}
