package effects

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/table"
)

// A cohort is the design of a formula over all subjects' points.
type cohort struct {
	formula  Formula
	terms    []Term // the formula's, and those between subjects that its numbers add
	omitted  []Term // of the latter, those that these subjects cannot show
	subjects []*subject
	groups   []Term // those of the formula that join some subjects and part others
	clusters []*cluster

	frame         Frame           // a row for each point, subject by subject
	spans         map[string]Span // of each number, averaged over subjects
	within        Term            // the variables that vary within subjects
	paired        Term            // the factors among those whose effects owe nothing to differences between subjects
	fixed, random basis
	coefficients  []regressor // those of the terms, with which the fixed basis begins
}

// A subject is the evidence of one animal or person, which may have come in several independent pieces.
type subject struct {
	name   string
	pieces []Evidence
	points []Point
	first  int   // the row of its first point in the cohort's frame
	means  Point // its value of each variable that is between subjects
}

// varies reports whether the subject had more than one value of a variable.
func (s *subject) varies(v Variable) bool {
	name := v.String()
	return slices.ContainsFunc(s.points, func(p Point) bool { return p[name] != s.points[0][name] })
}

// had reports whether the subject had trials at a level of a factor, which is named as a formula writes it.
func (s *subject) had(factor, level string) bool {
	return slices.ContainsFunc(s.points, func(p Point) bool { return p[factor] == level })
}

// Check returns the error that [Pool] would for the points of some evidence, which need have no estimates yet.
func Check(evidence []Evidence) error {
	for _, same := range byFormula(evidence) {
		if _, err := newCohort(same); err != nil {
			return err
		}
	}
	return nil
}

func byFormula(evidence []Evidence) [][]Evidence {
	return groupBy(evidence, func(e Evidence) string { return e.Formula.Name })
}

// groupBy gathers evidence by a key, in order of first appearance.
func groupBy(evidence []Evidence, key func(Evidence) string) (groups [][]Evidence) {
	index := map[string]int{}
	for _, e := range evidence {
		i, known := index[key(e)]
		if !known {
			i, index[key(e)] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], e)
	}
	return groups
}

func newCohort(evidence []Evidence) (*cohort, error) {
	c := &cohort{formula: evidence[0].Formula}
	var points []Point
	usable := slices.DeleteFunc(slices.Clone(evidence), func(e Evidence) bool { return len(e.Points) == 0 })
	for _, pieces := range groupBy(usable, func(e Evidence) string { return e.Subject }) {
		s := &subject{name: pieces[0].Subject, pieces: pieces, first: len(points), means: Point{}}
		for _, e := range pieces {
			s.points = append(s.points, e.Points...)
		}
		c.subjects, points = append(c.subjects, s), append(points, s.points...)
	}
	if len(points) == 0 {
		if slices.ContainsFunc(evidence, func(e Evidence) bool { return e.Missing > 0 }) {
			return nil, c.errorf("no subject has enough trials with a value of every term; leave out the term whose cells are empty")
		}
		return nil, c.errorf("%s cannot be measured in any subject; leave out the formula to see what the trials do show", c.formula.Name)
	}
	var err error
	c.frame, err = frameOf(points, c.formula)
	if err != nil {
		return nil, err
	}
	if !evidence[0].Asked {
		c.dropRedundantTerms()
	}
	for _, step := range []func() error{c.checkSpellings, c.sortVariables, c.findClusters, c.codeFixed, c.codeRandom} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *cohort) errorf(format string, args ...any) error {
	return input.Errorf("in '%v', "+format, append([]any{c.formula}, args...)...)
}

// dropRedundantTerms leaves out of the formula the terms that say no more than the rest. A ratio has the terms of both its
// parts, which may be one column under two names.
func (c *cohort) dropRedundantTerms() {
	full, err := span(c.formula, c.frame)
	for i := len(c.formula.Terms) - 1; err == nil && i >= 0 && len(c.formula.Terms) > 1; i-- {
		fewer := c.formula
		fewer.Terms = slices.Delete(slices.Clone(fewer.Terms), i, i+1)
		if rest, err := span(fewer, c.frame); err == nil && len(rest.vectors) == len(full.vectors) {
			c.formula = fewer
		}
	}
}

func (c *cohort) asked() bool { return c.subjects[0].pieces[0].Asked }

// checkSpellings refuses two levels, or two groups, that are probably one.
func (c *cohort) checkSpellings() (err error) {
	var spellings table.Spellings
	for _, s := range c.subjects {
		place := input.Place{File: "subject " + cmp.Or(s.name, "with no name")}
		for _, v := range Variables(c.formula) {
			for i := 0; i < len(s.points) && c.frame.columns[v].levels != nil; i++ {
				err = cmp.Or(err, spellings.Add(v.Name, s.points[i][v.String()], place))
			}
		}
		for _, v := range slices.Concat(c.formula.Groups...) {
			err = cmp.Or(err, spellings.Add(v.Name, s.pieces[0].Groups[v.Name], place))
		}
	}
	return err
}

// sortVariables finds the variables that vary within subjects.
func (c *cohort) sortVariables() error {
	for _, v := range Variables(c.formula) {
		column, name := c.frame.columns[v], v.String()
		if c.asked() && slices.Min(column.numbers) == slices.Max(column.numbers) {
			return c.errorf("%s is always %s, so it can have no effect; leave it out, or add trials with another value", v.Name, column.text(0))
		}
		if v.Reference != "" && column.levels[0] != v.Reference {
			return c.errorf("%s has no level %q; choose from %s", v.Name, v.Reference, strings.Join(column.levels, ", "))
		}
		for _, s := range c.subjects {
			if !s.varies(v) {
				continue
			}
			if _, numeric := s.pieces[0].Spans[name]; numeric && column.levels != nil {
				word := slices.IndexFunc(column.levels, func(level string) bool { return math.IsNaN(number(level)) })
				return c.errorf("%s holds numbers for subject %s, and %.40q for another; empty such cells for a slope, or write factor(%v) for levels",
					v.Name, s.name, column.levels[word], v)
			}
			c.within = c.within.times(Term{v})
		}
	}
	return nil
}

// codeFixed codes the formula's own terms, and then each term between subjects that the cohort can show.
func (c *cohort) codeFixed() (err error) {
	between := c.splitNumbers()
	c.terms = c.formula.Terms
	c.fixed, err = c.code(c.terms)
	if err != nil {
		return err
	}
	if lone := c.loneCluster(c.fixed); lone != nil && c.asked() {
		return c.groupOfOne(lone)
	}
	for _, term := range between {
		terms := tidy(append(slices.Clip(c.terms), term))
		fixed, err := c.code(terms)
		if err != nil || c.loneCluster(fixed) != nil || slices.ContainsFunc(c.omitted, func(t Term) bool { return t.Within(term) }) {
			c.omitted = append(c.omitted, term)
		} else {
			c.terms, c.fixed = terms, fixed
		}
	}
	c.coefficients = c.fixed.regressors
	for _, v := range c.within {
		if c.asked() {
			c.setUnpairedApart(v)
		}
	}
	return nil
}

// code returns a basis for some terms, or an error if their effects cannot be told apart.
func (c *cohort) code(terms []Term) (b basis, err error) {
	all, err := regressors(Formula{Name: c.formula.Name, Terms: terms}, c.frame)
	for _, r := range all {
		madeOf, added := b.add(r, c.frame)
		if added {
			continue
		}
		var others []string
		for _, other := range madeOf {
			if len(other) > 0 || len(madeOf) == 1 {
				others = append(others, other.String())
			}
		}
		if others == nil {
			return b, c.errorf("no trial has %v; leave that interaction out", r)
		}
		return b, c.errorf("%v is confounded with %s, so their effects cannot be told apart; leave one out", r, strings.Join(others, " and "))
	}
	return b, err
}

// codeRandom gives each subject its own intercept, and its own slope for the part of each term that varies within subjects.
func (c *cohort) codeRandom() (err error) {
	own := Formula{Name: c.formula.Name}
	for _, term := range c.formula.Terms {
		own = own.With(slices.DeleteFunc(slices.Clone(term), func(v Variable) bool { return !slices.Contains(c.within, v) }))
	}
	c.random, err = span(own, c.frame)
	return err
}
