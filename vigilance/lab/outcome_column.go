package lab

import (
	"regexp"
	"slices"
	"strings"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/vigilance"
)

// sampledRows is enough to tell what a column holds.
const sampledRows = 2000

// findOutcomes looks, in a table that was given no outcomes, for a column that knows more than the times do: that some responses
// in the window were wrong, or that false starts ended some trials. If it says so in heed's own words, it is used. If it may say so
// in others, it is noted.
func (s *sheet) findOutcomes() error {
	if _, mapped := s.columns["outcome"]; mapped || s.outcome != nil {
		return nil
	}
	for i, name := range s.file.Header {
		if slices.ContainsFunc(s.parts, func(p Part) bool { return table.Key(p.Column) == table.Key(name) }) {
			continue
		}
		column, name := s.file.At(i), strings.Clone(name)
		if s.tellsIncorrect(column) {
			return s.useOutcomes(column)
		}
		if label := s.hiddenFalseStarts(column); label != "" {
			s.unused = input.Messagef("%s: the column %q seems to mark false starts that the times do not show, so they count as misses or hits; if it does, use %v, and if not, %v",
				s.name, name, prematureSetting.To(Match{Column: name, Value: label}), s.alsoColumn("outcome", ""))
		} else if label := s.oddHits(column); label != "" && s.unused.Text == "" {
			s.unused = input.Messagef("%s: every response in the window counts as a hit, though the column %q tells some of them apart; if it marks wrong ones, say by which value, as in %v, and if not, use %v",
				s.name, name, incorrectSetting.To(Match{Column: name, Value: label}), s.alsoColumn("outcome", ""))
		}
	}
	return nil
}

// falseStartNames matches the [table.Key] of the usual words for a response before the signal.
var falseStartNames = regexp.MustCompile(`^(is)?(premature|falsestart|anticipation|anticipatory|tooearly|toosoon|toofast)(response)?s?$`)

// hiddenFalseStarts returns the label by which a column marks false starts, be it a word or a tick under such a heading, if most
// of the rows that it marks would be scored otherwise.
func (s *sheet) hiddenFalseStarts(column *table.Column) (label string) {
	headed, balance, n := falseStartNames.MatchString(table.Key(column.Name)), 0, 0
	marks := map[string]bool{} // by cell
	for r := range rowsOf(s.source) {
		cell := column.Raw(int(r.row))
		if _, known := marks[cell]; !known && headed {
			marks[cell], _ = column.Bool(int(r.row))
		} else if !known {
			marks[cell] = falseStartNames.MatchString(table.Key(cell))
		}
		switch shown := r.outcome == falseAlarm || r.hasResponse() && !(r.reactionTime() > s.Window.Open.Seconds()); {
		case !marks[cell]:
		case shown:
			balance--
		default:
			balance, label = balance+1, cell
		}
		n++
		if n == sampledRows {
			break
		}
	}
	if balance <= 0 || tellsOfLastTrial(column) {
		return ""
	}
	return strings.Clone(label)
}

func tellsOfLastTrial(column *table.Column) bool {
	return strings.HasPrefix(table.Key(column.Name), "prev")
}

func (s *sheet) useOutcomes(column *table.Column) error {
	s.outcome, s.unused, s.foundOutcomes = column, input.Message{}, true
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
var outcomeNames = regexp.MustCompile(`^(trial|keyresp|resp|response)?(outcome|result|score|corr|correct|incorrect|acc|accuracy)(code|type)?$`)

// oddHits returns the second commonest label of the responses in the window, if a column is named or worded like outcomes, and
// sets over 1% of them apart from the rest with a few labels.
func (s *sheet) oddHits(column *table.Column) string {
	const mostLabels = 6
	counts, hits := map[string]int{}, 0
	for r := range rowsOf(s.source) {
		if after := r.reactionTime(); !r.is(noGo|wrong) && r.outcome == unscored && after > s.Window.Open.Seconds() && after <= s.latestHit() {
			counts[column.Label(int(r.row))]++
			hits++
		}
		if len(counts) > mostLabels || hits == sampledRows {
			break
		}
	}
	labels := table.NaturalKeys(counts)
	slices.SortStableFunc(labels, func(a, b string) int { return counts[b] - counts[a] })
	worded := columnNamed(labels, "incorrect") >= 0 && columnNamed(labels, "correct") >= 0 && !tellsOfLastTrial(column)
	if !worded && !outcomeNames.MatchString(table.Key(column.Name)) || len(labels) < 2 || len(labels) > mostLabels || hits-counts[labels[0]] <= hits/100 {
		return ""
	}
	return strings.Clone(labels[1])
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
	if i := slices.IndexFunc(sources, func(s *source) bool { return s.unused.Text != "" }); i >= 0 {
		c.Warnings = append(c.Warnings, sources[i].unused)
	}
}
