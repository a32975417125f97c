package reproduce

import (
	"fmt"
	"slices"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/report"
)

// A Claim is a statement of a paper. It has a verdict under the reading that the figures draw, and a standing across all
// the readings of what the paper leaves open.
type Claim struct {
	ID       string `json:"id"`
	Panel    string `json:"panel"`    // of the paper's figures, such as "3a"
	Claim    string `json:"claim"`    // in a sentence
	Measured string `json:"measured"` // the numbers that decide the verdict
	Holds    *bool  `json:"holds"`    // the verdict: nil if it cannot be decided; new(condition) gives the others
	Note     string `json:"note"`     // what else a reader needs to judge the verdict

	// [Across] sets these.
	Standing report.Standing `json:"standing"`
	Held     int             `json:"readings_held"`
	Decided  int             `json:"readings_decided"`
	Where    string          `json:"where"` // those two counts, and which readings they are, in words
	Outcomes []Outcome       `json:"-"`

	figure string // the name of the one that shows it
}

// An Outcome is the verdict on a claim under one reading.
type Outcome struct {
	ID       string  `json:"id"`
	Reading  Options `json:"reading"`
	Holds    *bool   `json:"holds"`
	Measured string  `json:"measured"`
	Note     string  `json:"note"`
}

// Options name a reading: how it settles each open choice. The readings of one claim list the same choices in the same order.
type Options []string

// String joins the options.
func (o Options) String() string { return strings.Join(o, ", ") }

// A Verdict is whether a claim holds under one reading, as a word.
type Verdict string

// The verdicts.
const (
	Holds     Verdict = "holds"
	Fails     Verdict = "fails"
	Undecided Verdict = "undecided"
)

func verdictOf(holds *bool) Verdict {
	switch {
	case holds == nil:
		return Undecided
	case *holds:
		return Holds
	}
	return Fails
}

// Verdict returns the verdict under the reading that the figures draw.
func (c Claim) Verdict() Verdict { return verdictOf(c.Holds) }

// Verdict returns the verdict under the outcome's reading.
func (o Outcome) Verdict() Verdict { return verdictOf(o.Holds) }

// A Reading settles the choices that a paper leaves open.
type Reading interface{ Options() Options }

// Across tests some claims under the reading that is drawn, which gives their verdicts, and under each of the readings,
// which gives their standings. The test must return the same claims in the same order every time.
func Across[R Reading](drawn R, readings []R, test func(R) []Claim) []Claim {
	claims := test(drawn)
	for _, r := range readings {
		for i, c := range test(r) {
			claims[i].Outcomes = append(claims[i].Outcomes, Outcome{c.ID, r.Options(), c.Holds, c.Measured, c.Note})
		}
	}
	for i := range claims {
		claims[i].judge()
	}
	return claims
}

// judge sets the standing. A reading that cannot decide the claim counts neither for it nor against it.
func (c *Claim) judge() {
	decided := slices.DeleteFunc(slices.Clone(c.Outcomes), func(o Outcome) bool { return o.Holds == nil })
	c.Decided, c.Held = len(decided), count(decided, Holds)
	c.Where = fmt.Sprintf("%d of %d readings.", c.Held, c.Decided)
	switch {
	case c.Decided == 0:
		c.Standing, c.Where = report.Undecided, "No reading can decide it."
		return
	case c.Held == c.Decided:
		c.Standing = report.All
	case c.Held == 0:
		c.Standing = report.None
	default:
		c.Standing = report.Some
		only, except := describe(decided, Holds, 0), describe(decided, Fails, 0)
		c.Where += Either(len(only) <= len(except), " Holds only with "+only+".", " Fails only with "+except+".")
	}
	if c.Decided < len(c.Outcomes) {
		c.Where += " Undecided with " + describe(c.Outcomes, Undecided, 0) + "."
	}
}

func count(outcomes []Outcome, v Verdict) (n int) {
	for _, o := range outcomes {
		if o.Verdict() == v {
			n++
		}
	}
	return n
}

// describe names just the readings that have some verdict, from one choice on, or returns "" if all have it. Options that
// need the same proviso are named together, and a choice that makes no difference goes unmentioned.
func describe(outcomes []Outcome, v Verdict, choice int) string {
	if count(outcomes, v) == len(outcomes) {
		return ""
	}
	all, parts := groupBy(outcomes, func(o Outcome) string { return o.Reading[choice] })
	options := slices.DeleteFunc(slices.Clone(all), func(option string) bool { return count(parts[option], v) == 0 })
	provisos, alike := groupBy(options, func(option string) string { return describe(parts[option], v, choice+1) })
	if len(alike[provisos[0]]) == len(all) {
		return provisos[0]
	}
	phrases := make([]string, len(provisos))
	for i, proviso := range provisos {
		phrases[i] = anyOf(alike[proviso])
		if proviso != "" {
			phrases[i] += Either(strings.Contains(proviso, ";"), " ("+proviso+")", ", "+proviso)
		}
	}
	return strings.Join(phrases, "; ")
}

// groupBy returns the keys of the items in the order in which they first appear, and the items of each.
func groupBy[T any](items []T, keyOf func(T) string) (keys []string, groups map[string][]T) {
	groups = map[string][]T{}
	for _, item := range items {
		key := keyOf(item)
		if groups[key] == nil {
			keys = append(keys, key)
		}
		groups[key] = append(groups[key], item)
	}
	return keys, groups
}

// anyOf joins options with "or", and says once what they all start with: "reward 160 or 180".
func anyOf(options []string) string {
	start := options[0][:strings.LastIndex(options[0], " ")+1]
	if slices.ContainsFunc(options, func(o string) bool { return !strings.HasPrefix(o, start) }) {
		start = ""
	}
	return strings.ReplaceAll(strings.Join(options, " or "), " or "+start, " or ")
}
