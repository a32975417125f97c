package effects

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// leastBetween is the share of a number's usual range within a subject that the subjects' means must span, for it to vary
// between them too. The means of a balanced or randomised column differ by less, and a slope on those would only cost power.
const leastBetween = 0.1

// splitNumbers parts each number that varies within subjects into the subject's mean and the departures from it, so that a
// slope within subjects owes nothing to their differences. It returns the terms that the means add.
//
// In the frame, the departures are added to the cohort's mean, and so keep the column's own scale.
func (c *cohort) splitNumbers() (between []Term) {
	c.spans = map[string]Span{}
	terms := c.formula.Terms
	for _, v := range Variables(c.formula) {
		numbers := c.frame.columns[v].numbers
		if c.frame.columns[v].levels != nil {
			continue
		}
		usual, means := c.spanOf(v)
		c.frame.columns[v] = column{numbers: numbers, mean: usual.Mean}
		c.spans[v.String()] = usual
		if usual.Low == usual.High {
			c.spans[v.String()] = Span{slices.Min(numbers), usual.Mean, slices.Max(numbers)}
		}
		if c.count(func(s *subject) bool { return s.varies(v) }) < min(2, len(c.subjects)) {
			c.within = slices.DeleteFunc(c.within, func(u Variable) bool { return u == v })
			continue
		}
		mean, byRow := Variable{Name: v.Name, Between: true}, make([]float64, 0, len(numbers))
		for i, s := range c.subjects {
			floats.AddConst(usual.Mean-means[i], numbers[s.first:][:len(s.points)])
			byRow = append(byRow, slices.Repeat(means[i:i+1], len(s.points))...)
			s.means[mean.String()] = formatNumber(means[i])
		}
		if least, most := slices.Min(means), slices.Max(means); most-least > leastBetween*(usual.High-usual.Low) {
			c.frame.columns[mean], c.spans[mean.String()] = column{numbers: byRow, mean: usual.Mean}, Span{least, usual.Mean, most}
			terms = slices.Concat(terms, replaced(terms, v, mean))
		}
	}
	return tidy(terms[len(c.formula.Terms):])
}

// setUnpairedApart keeps the effects of a factor within subjects, if most subjects had several of its levels. Those who had only
// one, as by missing a session, get an intercept for that level, which is not reported.
func (c *cohort) setUnpairedApart(v Variable) {
	levels := c.frame.columns[v].levels
	if levels == nil || 2*c.count(func(s *subject) bool { return s.varies(v) }) <= len(c.subjects) {
		return
	}
	only, byRow := Variable{Name: v.Name, Factor: true, Between: true}, slices.Clone(c.frame.columns[v].numbers)
	for _, s := range c.subjects {
		if s.varies(v) {
			floats.AddConst(float64(len(levels)), byRow[s.first:][:len(s.points)]) // to no level
		} else {
			s.means[only.String()] = s.points[0][v.String()]
		}
	}
	c.frame.columns[only] = column{numbers: byRow, levels: levels}
	fixed := c.fixed // which is only appended to
	for _, level := range levels {
		fixed.add(regressor{{Variable: only, level: level}}, c.frame)
	}
	if !slices.ContainsFunc(c.clusters, func(k *cluster) bool {
		return slices.ContainsFunc(k.subjects, func(s *subject) bool { return s.varies(v) }) && c.isLone(k, fixed)
	}) {
		c.fixed, c.paired = fixed, append(c.paired, v)
	}
}

// spanOf returns the average of the subjects' spans of a number, and each subject's mean.
func (c *cohort) spanOf(v Variable) (usual Span, means []float64) {
	var lows, highs []float64
	for _, s := range c.subjects {
		own, trials := Span{Low: math.Inf(1), High: math.Inf(-1)}, 0
		for _, e := range s.pieces {
			piece := e.Spans[v.String()]
			trials += e.Trials
			own = Span{min(own.Low, piece.Low), own.Mean + (piece.Mean-own.Mean)*(float64(e.Trials)/float64(trials)), max(own.High, piece.High)}
		}
		lows, means, highs = append(lows, own.Low), append(means, own.Mean), append(highs, own.High)
	}
	return Span{stat.Mean(lows, nil), stat.Mean(means, nil), stat.Mean(highs, nil)}, means
}

// replaced returns the terms that have one variable, with another in its place.
func replaced(terms []Term, old, replacement Variable) (copies []Term) {
	for _, term := range terms {
		if i := slices.Index(term, old); i >= 0 {
			copies = append(copies, slices.Insert(term.without(i), i, replacement))
		}
	}
	return copies
}

func (c *cohort) count(holds func(*subject) bool) (n int) {
	for _, s := range c.subjects {
		if holds(s) {
			n++
		}
	}
	return n
}
