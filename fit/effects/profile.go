package effects

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/matrix"
)

// A Profile is what one subject's likelihood says of a formula, with no normal approximation. An end of an interval is NaN where
// the data set no limit, and a mean is NaN where they give only limits.
type Profile struct {
	Effects []Test                       // in the order of [Contrasts]
	Levels  map[string]estimate.Estimate // in the quantity's own units, by [Frame.Level]
}

// A Test is an effect's profile interval, and twice the log-likelihood that is lost without it.
type Test struct {
	Interval  estimate.Estimate
	ChiSquare float64
}

// Contrasts returns each effect in one subject as weights on the points of its evidence, which need have no estimates yet. It
// returns nil if the subject cannot show them alone.
func Contrasts(e Evidence) (contrasts [][]float64) {
	c, err := newCohort([]Evidence{e})
	if err != nil {
		return nil
	}
	x := c.clusters[0].in(c.fixed)
	for k := 1; k < len(c.coefficients); k++ {
		weights := c.coefficient(k)
		// The basis is orthonormal, so its transpose takes the points to their coordinates.
		contrasts = append(contrasts, matrix.Product(x, mat.NewVecDense(len(weights), weights)).RawMatrix().Data)
	}
	return contrasts
}

// profile returns that of a cohort of one, or nil.
func (c *cohort) profile() *Profile {
	if len(c.subjects) > 1 || len(c.subjects[0].pieces) > 1 {
		return nil
	}
	return c.subjects[0].pieces[0].Profile
}

// Profiled reports whether the effects are from one subject's [Profile].
func (r Result) Profiled() bool { return r.model.profile() != nil }

func (p *Profile) identifies() bool {
	for _, level := range p.Levels {
		if level.Exists() {
			return true
		}
	}
	return false
}

func (t Test) effect() Effect {
	i := t.Interval
	return Effect{
		Estimate: i.Mean, Low: i.Low, High: i.High, P: math.Erfc(math.Sqrt(t.ChiSquare / 2)), ChiSquare: t.ChiSquare,
		StandardError: (i.High - i.Low) / (2 * estimate.Z), Degrees: math.NaN(),
	}
}

// profiledLevel returns the value at a point, if the subject's profile has it.
func (r Result) profiledLevel(point Point) (level Level, found bool) {
	p := r.model.profile()
	if p == nil || slices.ContainsFunc(Variables(r.Formula), r.numeric) {
		return level, false
	}
	e, found := p.Levels[point.label(Variables(r.Formula))]
	return Level{Group: e, Unidentified: !e.Exists()}, found
}
