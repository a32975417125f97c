package effects

import (
	"fmt"
	"math"

	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/internal/table"
)

func interval(e effects.Effect) estimate.Estimate {
	return estimate.Estimate{Mean: e.Estimate, Low: e.Low, High: e.High}
}

// Cell returns an estimate as a table's cell or, if it has only limits, the words for those.
func Cell(e estimate.Estimate) any {
	if e.Exists() {
		return e
	}
	return Limits(e, plain)
}

func plain(x float64) string { return table.Format(x) }

// Limits words the ends of an interval, either of which may be open.
func Limits(e estimate.Estimate, format func(float64) string) string {
	switch {
	case math.IsNaN(e.Low) && math.IsNaN(e.High):
		return "not identified"
	case math.IsNaN(e.Low):
		return "at most " + format(e.High)
	case math.IsNaN(e.High):
		return "at least " + format(e.Low)
	}
	return "between " + format(e.Low) + " and " + format(e.High)
}

// Sentences says, for each formula that was asked for, which of its effects are clear.
func (all Results) Sentences() (sentences []string) {
	for _, r := range all.Asked() {
		var shown, unclear []string
		for _, e := range r.Effects {
			switch {
			case !e.Clear():
				unclear = append(unclear, "`"+e.Term+"`")
			case e.Estimate > 0 || e.Low > 0:
				shown = append(shown, fmt.Sprintf("rises with `%s` (p %s)", e.Term, pValue(e.P)))
			default:
				shown = append(shown, fmt.Sprintf("falls with `%s` (p %s)", e.Term, pValue(e.P)))
			}
		}
		switch name := "`" + r.Formula.Name + "`"; {
		case r.Effects == nil:
		case r.Unidentified:
			sentences = append(sentences, "These data do not identify "+name+", so no effect on it is given.")
		case shown == nil:
			sentences = append(sentences, fmt.Sprintf("These data show no clear effect of %s on %s.", report.Or(unclear), name))
		default:
			sentences = append(sentences, fmt.Sprintf("The parameter %s %s.", name, report.And(shown)))
		}
	}
	return sentences
}

// finding gives an effect's size, with its interval and its test.
func finding(r effects.Result, e effects.Effect) string {
	test := fmt.Sprintf("t(%.3g) = %.2f", e.Degrees, e.Estimate/e.StandardError)
	if r.Profiled() {
		test = fmt.Sprintf("χ²(1) = %.2f", e.ChiSquare)
	} else if math.IsInf(e.Degrees, 1) {
		test = fmt.Sprintf("z = %.2f", e.Estimate/e.StandardError)
	}
	if math.IsNaN(e.Estimate) {
		return fmt.Sprintf("%s (95%% interval; %s, p %s)", Limits(interval(e), plain), test, pValue(e.P))
	}
	return fmt.Sprintf("%s (95%% interval %s to %s; %s, p %s)", table.Format(e.Estimate), table.Format(e.Low), table.Format(e.High), test, pValue(e.P))
}
