package effects

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/heed-models/heed/internal/matrix"
)

// A hierarchy is the model of a cohort. The estimates of a cluster's subjects are
//
//	y = X·β + Z·b + e,   b ~ Normal(0, D),   e ~ Normal(0, V),
//
// where β holds the cohort's coefficients, b the departures from them of each subject and group, and e the error that the
// trials leave.
type hierarchy struct {
	*cohort
	members    []*member
	beta       *mat.Dense // in the fixed basis
	covariance *mat.Dense // of beta, if the model is right
	// variances are those of D: one for each vector of the random basis, and then one for the intercept of each kind of group.
	variances []float64
}

// A member is a cluster within a hierarchy.
type member struct {
	*cluster
	x, z, y, v           *mat.Dense
	independent, longRun *mat.Dense // the subjects' own two estimates of V
	kinds                []int      // the variance of each column of Z, as an index
	columns              [][]int    // those of Z that apply to each subject, one for each variance

	weight    *mat.Dense // the inverse of V + Z·D·Z'
	residual  *mat.Dense // y − X·β
	departure *mat.Dense // the expected b
	// The cluster's part in the sandwich: whitened X and residuals, and the first corrected for the cluster's leverage.
	whiteX, whiteResidual, corrected *mat.Dense
}

func newHierarchy(c *cohort) *hierarchy {
	h, dispersion := &hierarchy{cohort: c}, 0.0
	for _, k := range c.clusters {
		m := &member{cluster: k, x: k.in(c.fixed)}
		h.layOutZ(m)
		var pieces []Evidence
		for _, s := range k.subjects {
			pieces = append(pieces, s.pieces...)
		}
		var y []float64
		for _, e := range pieces {
			y = append(y, e.Estimates...)
		}
		join := func(of func(Evidence) []float64) *mat.Dense { return blockDiagonal(pieces, len(y), of) }
		information := join(func(e Evidence) []float64 { return e.Information })
		m.y, m.v = mat.NewDense(len(y), 1, y), matrix.Inverse(information)
		m.independent, m.longRun = join(func(e Evidence) []float64 { return e.Covariance }), join(func(e Evidence) []float64 { return e.LongRun })
		dispersion += max(matrix.Product(information, m.independent).Trace(), matrix.Product(information, m.longRun).Trace()) / float64(c.frame.Rows)
		h.members = append(h.members, m)
	}
	for _, m := range h.members {
		m.v.Scale(max(dispersion, 1e-12), m.v)
	}
	h.estimateBetween()
	for _, m := range h.members {
		m.prepareSandwich(h.covariance)
	}
	return h
}

// blockDiagonal sets a matrix of each piece of evidence along a diagonal.
func blockDiagonal(pieces []Evidence, size int, of func(Evidence) []float64) *mat.Dense {
	joined, from := mat.NewDense(size, size, nil), 0
	for _, e := range pieces {
		k := len(e.Points)
		for row := range k {
			copy(joined.RawRowView(from + row)[from:], of(e)[row*k:][:k])
		}
		from += k
	}
	return joined
}

// layOutZ gives each of a member's subjects columns of its own, and one that it shares with each of its groups.
func (h *hierarchy) layOutZ(m *member) {
	q, shared := len(h.random.vectors), map[string]int{}
	for _, s := range m.subjects {
		var columns []int
		for kind := range q {
			columns, m.kinds = append(columns, len(m.kinds)), append(m.kinds, kind)
		}
		for i, group := range h.groups {
			name := s.group(group)
			if _, known := shared[name]; !known {
				shared[name], m.kinds = len(m.kinds), append(m.kinds, q+i)
			}
			columns = append(columns, shared[name])
		}
		m.columns = append(m.columns, columns)
	}
	own, row := m.in(h.random), 0
	m.z = mat.NewDense(own.RawMatrix().Rows, len(m.kinds), nil)
	for i, s := range m.subjects {
		for range s.points {
			for kind, x := range h.byKind(own.RawRowView(row)) {
				m.z.Set(row, m.columns[i][kind], x)
			}
			row++
		}
	}
}

// byKind takes a value for each vector of the random basis, and returns one for each variance. A group's is the intercept's.
func (h *hierarchy) byKind(values []float64) []float64 {
	return slices.Concat(values, slices.Repeat(values[:1], len(h.groups)))
}

// d returns a member's D.
func (h *hierarchy) d(m *member) *mat.DiagDense {
	d := mat.NewDiagDense(len(m.kinds), nil)
	for column, kind := range m.kinds {
		d.SetDiag(column, h.variances[kind])
	}
	return d
}

// predict returns the expected value of a member's i'th subject at a point.
func (h *hierarchy) predict(m *member, i int, point Point) float64 {
	value := floats.Dot(h.fixed.at(point), h.beta.RawMatrix().Data)
	for kind, x := range h.byKind(h.random.at(point)) {
		value += x * m.departure.At(m.columns[i][kind], 0)
	}
	return value
}

// estimateBetween finds D by restricted maximum likelihood, with the EM algorithm (Laird & Ware, 1982). One imaginary subject,
// who departs from the group by a typical standard error, keeps D from 0, where a small cohort often puts it and where every
// subject would be given the same value.
//
// D is diagonal, in a basis where slopes are centred. A dozen subjects say little about correlations, and to use estimates of
// them would add an error to β that its interval does not count.
func (h *hierarchy) estimateBetween() {
	const maxSteps, tolerance = 500, 1e-4
	q := len(h.random.vectors)
	information, counts := mat.NewDense(q, q, nil), slices.Repeat([]float64{1}, q+len(h.groups))
	for _, m := range h.members {
		own := m.in(h.random)
		information.Add(information, matrix.Product(own.T(), matrix.Inverse(m.v), own))
		for _, kind := range m.kinds {
			counts[kind]++
		}
	}
	imaginary, covariance := make([]float64, q), matrix.Inverse(information)
	for k := range imaginary {
		imaginary[k] = float64(len(h.subjects)) * covariance.At(k, k)
	}
	imaginary = h.byKind(imaginary)
	h.variances = imaginary
	for step, change := 0, math.Inf(1); ; step++ {
		h.estimateBeta()
		if change < tolerance || step == maxSteps {
			return
		}
		next := slices.Clone(imaginary)
		for _, m := range h.members {
			weighted := matrix.Product(m.z.T(), m.weight)
			seen, lost := matrix.Product(weighted, m.z), matrix.Product(weighted, m.x)
			for k, kind := range m.kinds {
				d, b, shared := h.variances[kind], m.departure.At(k, 0), lost.RowView(k)
				next[kind] += b*b + d - d*d*(seen.At(k, k)-mat.Inner(shared, h.covariance, shared))
			}
		}
		floats.Div(next, counts)
		change = 0
		for k, d := range h.variances {
			change = max(change, math.Abs(next[k]/d-1))
		}
		h.variances = next
	}
}

// estimateBeta finds β by generalised least squares, and the expected departures.
func (h *hierarchy) estimateBeta() {
	p := len(h.fixed.vectors)
	information, sum := mat.NewDense(p, p, nil), mat.NewDense(p, 1, nil)
	for _, m := range h.members {
		total := matrix.Product(m.z, h.d(m), m.z.T())
		total.Add(total, m.v)
		m.weight = matrix.Inverse(total)
		weighted := matrix.Product(m.x.T(), m.weight)
		information.Add(information, matrix.Product(weighted, m.x))
		sum.Add(sum, matrix.Product(weighted, m.y))
	}
	h.covariance = matrix.Inverse(information)
	h.beta = matrix.Product(h.covariance, sum)
	for _, m := range h.members {
		m.residual = matrix.Product(m.x, h.beta)
		m.residual.Sub(m.y, m.residual)
		m.departure = matrix.Product(h.d(m), m.z.T(), m.weight, m.residual)
	}
}

// prepareSandwich enlarges the cluster's residuals by as much as fitting β to them has shrunk them (Bell & McCaffrey, 2002).
func (m *member) prepareSandwich(covariance *mat.Dense) {
	root := applyToEigenvalues(m.weight, func(x float64) float64 { return math.Sqrt(max(x, 0)) })
	m.whiteX, m.whiteResidual = matrix.Product(root, m.x), matrix.Product(root, m.residual)
	correction := applyToEigenvalues(matrix.Product(m.whiteX, covariance, m.whiteX.T()), func(leverage float64) float64 {
		if leverage > 1-negligible {
			return 0
		}
		return 1 / math.Sqrt(1-leverage)
	})
	m.corrected = matrix.Product(correction, m.whiteX)
}

// applyToEigenvalues returns a function of a symmetric matrix.
func applyToEigenvalues(m *mat.Dense, f func(float64) float64) *mat.Dense {
	n, _ := m.Dims()
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(n, m.RawMatrix().Data), true) {
		return mat.NewDense(n, n, nil)
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	values := eigen.Values(nil)
	for i, x := range values {
		values[i] = f(x)
	}
	return matrix.Product(&vectors, mat.NewDiagDense(n, values), vectors.T())
}

// A contrast is a linear function of β, with its uncertainty.
type contrast struct {
	value, standardError, degrees float64
	ofTrials                      float64 // the standard error if subjects were all alike, and trials independent
}

func (c contrast) student() distuv.StudentsT { return distuv.StudentsT{Sigma: 1, Nu: c.degrees} }

func (c contrast) margin() float64 { return c.student().Quantile(0.975) * c.standardError }

func (c contrast) p() float64 { return 2 * c.student().CDF(-math.Abs(c.value)/c.standardError) }

// normalDegrees stands for a variance that is known.
const normalDegrees = 1e6

// contrast estimates weights·β.
//
// In a cohort its variance comes from how far the clusters disagree, by the sandwich estimate with Satterthwaite's degrees of
// freedom (Bell & McCaffrey, 2002), so it holds even if V is wrong. With equal subjects this is Student's test. Subjects who
// agree far better than their trials allow do so by chance, so the standard error is never less than half of what the trials leave.
// A higher floor would often bind where subjects are truly alike, and make the test stricter than it says.
//
// For one subject it is the wider of those for independent trials and for runs of like trials.
func (h *hierarchy) contrast(weights []float64) contrast {
	p := len(weights)
	direction := matrix.Product(h.covariance, mat.NewVecDense(p, weights))
	value := floats.Dot(weights, h.beta.RawMatrix().Data)
	var independent, longRun, sandwich, expected, squares float64
	pulls := mat.NewDense(p, p, nil)
	for _, m := range h.members {
		share := matrix.Product(m.weight, m.x, direction).ColView(0)
		independent += mat.Inner(share, m.independent, share)
		longRun += mat.Inner(share, m.longRun, share)

		g := matrix.Product(m.corrected, direction).ColView(0)
		pull := matrix.Product(m.whiteX.T(), g).ColView(0)
		seen, own, taken := mat.Dot(g, m.whiteResidual.ColView(0)), mat.Dot(g, g), mat.Inner(pull, h.covariance, pull)
		sandwich += seen * seen
		expected += own - taken
		squares += own*own - 2*own*taken
		pulls.RankOne(pulls, 1, pull, pull)
	}
	if expected > negligible*floats.Dot(weights, direction.RawMatrix().Data) {
		squares += matrix.Product(h.covariance, pulls, h.covariance, pulls).Trace()
		return contrast{value, math.Sqrt(max(sandwich, independent/4)), max(expected*expected/squares, 1), math.Sqrt(independent)}
	}
	c := contrast{value, math.Sqrt(independent), normalDegrees, math.Sqrt(independent)}
	withRuns := contrast{value, math.Sqrt(longRun), float64(max(h.subjects[0].pieces[0].Degrees, 1)), c.ofTrials}
	if withRuns.margin() > c.margin() {
		return withRuns
	}
	return c
}
