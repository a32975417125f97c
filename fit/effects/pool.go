package effects

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/estimate"
)

// A Result is the hierarchical model of one formula.
type Result struct {
	Formula Formula
	Quantity
	Asked bool

	// Terms are the formula's, and those that the subjects' means of its numbers add. Omitted are those of the latter that the
	// subjects are too few or too alike to show.
	Terms, Omitted []Term

	Effects []Effect // each coefficient but the intercept
	Levels  []Level
	// Unidentified says that the data leave the quantity open at every level. Its effects then have no numbers.
	Unidentified bool

	Subjects        int // that have evidence
	Without         int // that have none
	Clusters        int // the sets of subjects that are independent of each other
	Trials, Missing int

	model *hierarchy
}

// An Effect is one coefficient, on the quantity's scale, with its 95% interval. From a [Profile], it may have only limits.
type Effect struct {
	Term                string // such as pupil, pupil[between], drug[muscimol] or drug[muscimol]:genotype[wt]
	Estimate, Low, High float64
	P                   float64 // two-sided, for no effect
	StandardError       float64
	Degrees             float64 // of freedom; infinite for a normal interval, and NaN for a profile
	ChiSquare           float64 // of the likelihood-ratio test, if [Result.Profiled]
	Comparison          Comparison
	// Meaning says what was compared with what, as in "d_prime with drug = b minus that with drug = a, within subjects".
	Meaning string
}

// Clear reports whether the effect is significant at 5%.
func (e Effect) Clear() bool { return e.P < 0.05 }

// A Level is the quantity at one combination of the factors' levels, with numbers at their means, in its own units.
type Level struct {
	Label string // the level or, with several factors, as in "drug=saline, genotype=ko"; empty with none
	// Group is the value of a typical subject. Unidentified says that the data leave it open.
	Group        estimate.Estimate
	Unidentified bool
	Subjects     []Individual // those who were tested there
}

// An Individual is a subject's value, partly pooled: the less its own trials say, the nearer it lies to the group's.
type Individual struct {
	Subject string
	Value   float64
}

// Pool fits a hierarchical model for each formula in the evidence, in order of first appearance. Evidence that has the same
// subject and formula is taken to be from different trials.
func Pool(evidence []Evidence) ([]Result, error) {
	var results []Result
	for _, same := range byFormula(evidence) {
		c, err := newCohort(same)
		if err != nil {
			return nil, err
		}
		first := c.subjects[0].pieces[0]
		r := Result{
			Formula: c.formula, Quantity: first.Quantity, Asked: first.Asked, Terms: c.terms, Omitted: c.omitted,
			Subjects: len(c.subjects), Clusters: len(c.clusters), model: newHierarchy(c),
		}
		r.Without = len(groupBy(same, func(e Evidence) string { return e.Subject })) - r.Subjects
		for _, e := range same {
			r.Trials, r.Missing = r.Trials+e.Trials, r.Missing+e.Missing
		}
		r.Levels = r.levels()
		r.Unidentified = r.Asked && r.unidentified()
		r.Effects = r.effects(varianceOfStimuli(same))
		results = append(results, r)
	}
	return results, nil
}

// PoolWhatCan is [Pool] for part of a cohort. It passes over the formulas that this part cannot answer.
func PoolWhatCan(evidence []Evidence) (results []Result) {
	for _, same := range byFormula(evidence) {
		if result, err := Pool(same); err == nil {
			results = append(results, result...)
		}
	}
	return results
}

// unidentified reports whether the data leave the quantity open at every level. For one subject, its profile settles that.
func (r Result) unidentified() bool {
	if p := r.model.profile(); p != nil {
		return !p.identifies()
	}
	return r.Levels != nil && !slices.ContainsFunc(r.Levels, func(l Level) bool { return !l.Unidentified })
}

// tooFewIdentify reports whether fewer than two subjects' own fits identify the quantity, or the only subject's does not.
func (r Result) tooFewIdentify() bool {
	return r.model.count(func(s *subject) bool {
		return slices.ContainsFunc(s.pieces, func(e Evidence) bool { return !e.Unidentified })
	}) < min(2, r.Subjects)
}

func (r Result) effects(stimuli stimulusVariance) (effects []Effect) {
	for k := 1; k < len(r.model.coefficients); k++ {
		var e Effect
		switch p := r.model.profile(); {
		case r.Unidentified:
			e = Test{estimate.None(), math.NaN()}.effect()
		case p != nil:
			e = p.Effects[k-1].effect()
		default:
			e = stimuli.widen(r.model.coefficients[k].String(), r.model.contrast(r.model.coefficient(k))).effect()
		}
		e.Term = r.model.coefficients[k].String()
		e.Comparison, e.Meaning = r.explain(r.model.coefficients[k])
		effects = append(effects, e)
	}
	return effects
}

// coefficient returns the weights on the fixed basis that give one of the coefficients.
func (c *cohort) coefficient(k int) []float64 {
	unit := make([]float64, len(c.fixed.regressors))
	unit[k] = 1
	return c.fixed.coordinates(unit)
}

func (c contrast) effect() Effect {
	e := Effect{
		Estimate: c.value, Low: c.value - c.margin(), High: c.value + c.margin(),
		P: c.p(), StandardError: c.standardError, Degrees: c.degrees,
	}
	if c.degrees == normalDegrees {
		e.Degrees = math.Inf(1)
	}
	return e
}

func (r Result) numeric(v Variable) bool {
	_, numeric := r.model.spans[v.String()]
	return numeric
}

// References returns each factor of the formula, with the level that its others are compared with.
func (r Result) References() (factors []Variable) {
	for _, v := range Variables(r.Formula) {
		if levels := r.model.frame.columns[v].levels; levels != nil {
			factors = append(factors, Variable{Name: v.Name, Factor: true, Reference: levels[0]})
		}
	}
	return factors
}

// Values returns a factor's levels, or so many even steps over the usual range of a number.
func (r Result) Values(v Variable, steps int) (values []string, numeric bool) {
	span, numeric := r.model.spans[v.String()]
	if !numeric {
		return r.model.frame.columns[v].levels, false
	}
	for _, x := range floats.Span(make([]float64, steps), span.Low, span.High) {
		values = append(values, formatNumber(x))
	}
	return values, true
}

// Combinations crosses the values of some variables. A number has two, the ends of its usual range.
func (r Result) Combinations(variables []Variable) []Point {
	const most = 256
	points := []Point{{}}
	for _, v := range variables {
		values, _ := r.Values(v, 2)
		shorter := points
		points = nil
		for _, p := range shorter {
			for _, value := range values {
				longer := maps.Clone(p)
				longer[v.String()] = value
				points = append(points, longer)
			}
		}
		points = points[:min(len(points), most)]
	}
	return points
}

func (r Result) levels() (levels []Level) {
	factors := slices.DeleteFunc(Variables(r.Formula), r.numeric)
	for i, point := range r.Combinations(factors) {
		level := r.At(point)
		if level.Subjects == nil || r.Anchored && i == 0 {
			continue
		}
		level.Label = point.label(factors)
		levels = append(levels, level)
	}
	return levels
}

// At returns the quantity at a point. A number that the point lacks is at its mean, and a factor at its first level.
// A subject keeps its own value of a variable that is [Variable.Between].
func (r Result) At(given Point) Level {
	h, point := r.model, Point{}
	for _, v := range Variables(Formula{Terms: r.Terms}) {
		if span, numeric := h.spans[v.String()]; numeric {
			point[v.String()] = formatNumber(span.Mean)
		} else {
			point[v.String()] = h.frame.columns[v].levels[0]
		}
	}
	maps.Copy(point, given)
	c := h.contrast(h.fixed.at(point))
	level := Level{
		Group:        estimate.Estimate{Mean: r.value(c.value), Low: r.value(c.value - c.margin()), High: r.value(c.value + c.margin())},
		Unidentified: r.leavesOpen(c) || r.tooFewIdentify(),
	}
	if profiled, found := r.profiledLevel(point); found {
		profiled.Subjects = []Individual{{h.subjects[0].name, profiled.Group.Mean}}
		return profiled
	}
	for _, m := range h.members {
		for i, s := range m.subjects {
			if r.tested(s, point) {
				own := maps.Clone(point)
				maps.Copy(own, s.means)
				level.Subjects = append(level.Subjects, Individual{s.name, r.value(h.predict(m, i, own))})
			}
		}
	}
	return level
}

// leavesOpen reports whether a value's interval spans most of the typical range, or a single subject's standard error does.
// Many subjects who each say nothing would otherwise agree closely on where their fits began.
func (r Result) leavesOpen(c contrast) bool {
	reach := max(estimate.Z*c.standardError, math.Sqrt(float64(r.Subjects))*c.ofTrials)
	low, high := r.Typical[0], r.Typical[1]
	return low < high && !(min(c.value+reach, high)-max(c.value-reach, low) < 0.75*(high-low))
}

// tested reports whether a subject had trials at each of a point's levels.
func (r Result) tested(s *subject, point Point) bool {
	for name, value := range point {
		_, numeric := r.model.spans[name]
		if !numeric && !s.had(name, value) {
			return false
		}
	}
	return true
}

// value takes a number from the quantity's scale to its own units.
func (q Quantity) value(x float64) float64 {
	if q.Least == q.Most {
		return q.Scale.Inverse(x)
	}
	return min(max(q.Scale.Inverse(x), q.Least), q.Most)
}

// Mean pools one estimate from each of some subjects, and returns the value of a typical subject. Trials says how many
// lie behind each. Estimates without an interval are passed over.
func Mean(q Quantity, estimates []estimate.Estimate, trials []int) estimate.Estimate {
	var evidence []Evidence
	last := estimate.None()
	for i, e := range estimates {
		if e.Exists() {
			last = e
		}
		centre, half := e.Mean, (e.High-e.Low)/2
		if math.IsInf(q.Scale.Forward(centre), 0) { // a share of 0 or 1, whose interval reaches about four events from it
			centre += ((e.Low+e.High)/2 - centre) / 4
		}
		standardError := half / estimate.Z / q.Scale.Derivative(centre)
		if variance := []float64{standardError * standardError}; variance[0] > 0 {
			evidence = append(evidence, Evidence{
				Subject: formatNumber(float64(i)), Quantity: q, Points: []Point{{}}, Estimates: []float64{q.Scale.Forward(centre)},
				Covariance: variance, LongRun: variance, Information: []float64{float64(trials[i])}, Degrees: normalDegrees,
			})
		}
	}
	results, err := Pool(evidence)
	if err != nil || len(evidence) < 2 {
		return last
	}
	return results[0].Levels[0].Group
}
