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

// Sentences gives each clear effect that was asked for, and names those that are not clear.
func (all Results) Sentences() (sentences []string) {
	for _, r := range all.Asked() {
		name := "`" + r.Formula.Name + "`"
		if r.Unidentified && r.Effects != nil {
			sentences = append(sentences, "These data do not identify "+name+", so no effect on it is given.")
			continue
		}
		var unclear []string
		for _, e := range r.Effects {
			if e.Clear() {
				sentences = append(sentences, statement(r, e))
			} else {
				unclear = append(unclear, "`"+e.Term+"`")
			}
		}
		if unclear != nil {
			sentences = append(sentences, fmt.Sprintf("These data show no clear effect of %s on %s.", report.Or(unclear), name))
		}
	}
	return sentences
}

// statement gives an effect's size, and what was compared with what.
func statement(r effects.Result, e effects.Effect) string {
	return fmt.Sprintf("The effect of `%s` was %s: this is %s.", e.Term, finding(r, e), e.Meaning)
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
