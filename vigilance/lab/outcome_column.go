package lab

import (
	"regexp"
	"slices"
	"strings"

	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/vigilance"
)

// sampledRows is enough to tell what a column holds.
const sampledRows = 2000

// findOutcomes looks, in a table that was given no outcomes, for a column that knows more than the times do: that some responses
// in the window were wrong. If it says so in heed's own words, it is used. If it may say so in others, it is noted.
func (s *sheet) findOutcomes() error {
	if _, mapped := s.columns["outcome"]; mapped || s.outcome != nil {
		return nil
	}
	for i, name := range s.file.Header {
		switch column := s.file.At(i); {
		case slices.ContainsFunc(s.parts, func(p Part) bool { return p.Column == name }):
		case s.tellsIncorrect(column):
			return s.useOutcomes(column)
		case s.dividesHits(column):
			s.unusedOutcomes = strings.Clone(name)
		}
	}
	return nil
}

func (s *sheet) useOutcomes(column *table.Column) error {
	s.outcome, s.unusedOutcomes, s.foundOutcomes = column, "", true
	s.parts = append(s.parts, Part{Role: "outcome", Column: strings.Clone(column.Name)})
	in := reader{sheet: s, verdicts: map[string]verdict{}}
	for r := range rowsOf(s.source) {
		if err := in.readOutcome(r, int(r.row)); err != nil {
			return err
		}
	}
	return nil
}

// outcomeNames matches the [table.Key] of the other usual names for a trial's outcome.
var outcomeNames = regexp.MustCompile(`^(trial|keyresp|resp|response)?(outcome|result|score|corr|correct|acc|accuracy)(code|type)?$`)

// dividesHits reports whether a column is named or worded like outcomes, and sets over 1% of the responses in the window apart
// from the rest with a few labels.
func (s *sheet) dividesHits(column *table.Column) bool {
	const mostLabels = 6
	counts, hits, commonest := map[string]int{}, 0, 0
	for r := range rowsOf(s.source) {
		if after := r.reactionTime(); !r.is(noGo) && after > s.Window.Open.Seconds() && after <= s.latestHit() {
			label := table.Key(column.Label(int(r.row)))
			counts[label]++
			hits, commonest = hits+1, max(commonest, counts[label])
		}
		if len(counts) > mostLabels || hits == sampledRows {
			break
		}
	}
	likeOutcomes := outcomeNames.MatchString(table.Key(column.Name)) || counts["incorrect"] > 0 && counts["correct"] > 0 && !strings.HasPrefix(table.Key(column.Name), "prev")
	return likeOutcomes && len(counts) <= mostLabels && hits-commonest > hits/100
}

// tellsIncorrect reports whether a column mostly holds words for outcomes, and keeps "incorrect" for responses to a signal. Where
// that word also stands for misses and false alarms, it only says that the trial was an error.
func (s *sheet) tellsIncorrect(column *table.Column) bool {
	var n, named, wrong, answered int
	for r := range rowsOf(s.source) {
		outcome, known := outcomeNamed(column.Raw(int(r.row)))
		if known {
			named++
		}
		if outcome == vigilance.Incorrect {
			wrong++
			if !r.is(noGo) && r.reactionTime() > -jitter {
				answered++
			}
		}
		n++
		if n == sampledRows {
			break
		}
	}
	return 2*named > n && 20*answered > 19*wrong
}

// warnOfOutcomes names the first column of outcomes that was used unasked, and the first that was not used.
func (c *Cohort) warnOfOutcomes(sources []*source) {
	if i := slices.IndexFunc(sources, func(s *source) bool { return s.foundOutcomes }); i >= 0 {
		s := sources[i]
		c.warn("%s: the column %q is taken for the outcomes, since it tells right responses from wrong; say so with %v", s.name, s.column("outcome"), s.alsoColumn("outcome", s.column("outcome")))
	}
	if i := slices.IndexFunc(sources, func(s *source) bool { return s.unusedOutcomes != "" }); i >= 0 {
		s := sources[i]
		c.warn("%s: every response in the window counts as a hit, though the column %q tells some of them apart; if it holds the outcomes, use %v and give its codes, as in %v, and if not, %v",
			s.name, s.unusedOutcomes, s.alsoColumn("outcome", s.unusedOutcomes), outcomesSetting.To(exampleCodes), s.alsoColumn("outcome", ""))
	}
}
