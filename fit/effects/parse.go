package effects

import (
	"regexp"
	"slices"
	"strings"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/table"
)

const (
	namePattern  = `[\pL\pN\pM_.]+`
	maxVariables = 8
	maxTokens    = 200
)

var (
	plainName = regexp.MustCompile(`^` + namePattern + `$`)
	// A comma and the level after it are one token, so that a level may have any signs.
	token = regexp.MustCompile(namePattern + "|`[^`]+`|,\\s*(?:`[^`]+`|\"[^\"]+\"|'[^']+'|[^(),]*)|\\S")
)

// Parse reads "NAME ~ TERMS". As in R, a + b lists terms, a:b is an interaction, a * b is a + b + a:b, brackets group,
// factor(a) takes numbers as levels, (1|a) puts subjects in groups, and backticks enclose a name with spaces or signs in it.
// Unlike in R, factor(a, level) names the level with which the others are compared.
func Parse(text string) (Formula, error) {
	name, right, found := strings.Cut(text, "~")
	p := parser{tokens: token.FindAllString(right, -1)}
	name = strings.TrimSpace(name)
	var terms []Term
	switch {
	case !found || name == "":
		p.fail("needs a name, a tilde and terms")
	case len(p.tokens) > maxTokens:
		p.fail("is too long")
	default:
		terms = p.sum()
	}
	if p.accept("|") {
		p.fail("has a bar outside brackets; a group is written as (1|cage)")
	}
	f := Formula{Name: name, Terms: tidy(terms), Groups: tidy(p.groups)}
	if !p.slopes.Within(Variables(f)) {
		p.fail("has a column before a bar that is not among its terms")
	}
	if len(p.tokens) > 0 {
		p.fail(`has "` + p.tokens[0] + `" where +, : or * should be; a column's name with spaces or signs goes between backticks`)
	}
	if p.fault != "" {
		return Formula{}, input.Errorf("the formula %.200q %s; write it like 'NAME ~ drug * genotype + pupil'", text, p.fault)
	}
	return f, nil
}

// A parser reads terms by recursive descent. An empty term is the intercept.
type parser struct {
	tokens []string
	seen   Term
	groups []Term
	slopes Term   // the variables that stood before a bar
	fault  string // the first
}

func (p *parser) fail(fault string) {
	if p.fault == "" {
		p.fault = fault
	}
	p.tokens = nil
}

func (p *parser) accept(sign string) bool {
	if len(p.tokens) == 0 || p.tokens[0] != sign {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *parser) sum() []Term {
	terms := p.product()
	for p.accept("+") {
		terms = append(terms, p.product()...)
	}
	return terms
}

func (p *parser) product() []Term {
	terms := p.interaction()
	for p.accept("*") {
		next := p.interaction()
		terms = tidy(slices.Concat(terms, next, cross(terms, next)))
	}
	return terms
}

func (p *parser) interaction() []Term {
	terms := p.operand()
	for p.accept(":") {
		terms = cross(terms, p.operand())
	}
	return terms
}

func cross(left, right []Term) (products []Term) {
	for _, a := range left {
		for _, b := range right {
			products = append(products, a.times(b))
		}
	}
	return tidy(products)
}

func (p *parser) operand() []Term {
	if p.accept("1") {
		return []Term{{}}
	}
	if p.accept("(") {
		terms := p.sum()
		if p.accept("|") {
			p.grouping(terms)
			terms = []Term{{}}
		}
		p.closeBracket()
		return terms
	}
	v := Variable{Name: p.column()}
	if p.accept("(") {
		if v.Name != "factor" {
			p.fail("calls " + v.Name + "(), and the only function is factor(); add the result to the table as a column or, " +
				"if the bracket is part of a column's name, put the name between backticks")
		}
		v = Variable{Name: p.column(), Factor: true}
		v.Reference = p.level()
		p.closeBracket()
	}
	p.seen = p.seen.times(Term{v})
	if len(p.seen) > maxVariables {
		p.fail("has more than eight columns")
	}
	return []Term{{v}}
}

// grouping reads what follows a bar, where a/b is a + a:b. Subjects are groups in any case. The slopes before the bar change
// nothing, since intervals allow for any dependence within a group.
func (p *parser) grouping(slopes []Term) {
	p.accept("|") // two bars are lme4's for uncorrelated slopes
	p.slopes = p.slopes.times(slices.Concat(slopes...))
	var group Term
	for more := true; more; more = p.accept("/") {
		group = group.times(Term{{Name: p.column()}})
		for p.accept(":") {
			group = group.times(Term{{Name: p.column()}})
		}
		if !slices.ContainsFunc(group, func(v Variable) bool { return table.Key(v.Name) == "subject" }) {
			p.groups = append(p.groups, group)
		}
	}
}

// level reads a comma and the level after it, if they come next.
func (p *parser) level() string {
	if len(p.tokens) == 0 || p.tokens[0][0] != ',' {
		return ""
	}
	level := strings.TrimSpace(p.tokens[0][1:])
	p.tokens = p.tokens[1:]
	if last := len(level) - 1; last > 0 && level[0] == level[last] && strings.ContainsAny(level[:1], "`\"'") {
		level = level[1:last]
	}
	if level == "" {
		p.fail("has nothing where a level should be")
	}
	return table.Label(level)
}

func (p *parser) closeBracket() {
	if !p.accept(")") {
		p.fail("has a bracket that is not closed")
	}
}

// column reads a column's name. In R a 0 would drop the intercept.
func (p *parser) column() string {
	if len(p.tokens) == 0 {
		p.fail("ends where a column's name should be")
		return ""
	}
	name := p.tokens[0]
	p.tokens = p.tokens[1:]
	switch {
	case len(name) > 2 && name[0] == '`':
		return name[1 : len(name)-1]
	case name == "0" || !plainName.MatchString(name):
		p.fail(`has "` + name + `" where a column's name should be`)
	}
	return name
}
