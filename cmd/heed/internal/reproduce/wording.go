package reproduce

import (
	"fmt"
	"math"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
)

// Show formats numbers and estimates as the report's tables do, and fills them into a sentence.
func Show(format string, values ...any) string {
	texts := make([]any, len(values))
	for i, value := range values {
		texts[i] = table.Format(value)
	}
	return fmt.Sprintf(format, texts...)
}

// List formats numbers as a sentence lists them.
func List(values []float64) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = table.Format(value)
	}
	return report.And(texts)
}

// Percent words a share to two digits, or to three where two would make it all.
func Percent(share float64) string {
	switch {
	case math.IsNaN(share):
		return table.Format(share)
	case share >= 0.995:
		return fmt.Sprintf("%.3g%%", 100*share)
	}
	return fmt.Sprintf("%.2g%%", 100*share)
}

// Either chooses the words that fit what was measured.
func Either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

// Notes joins the sentences that are not empty.
func Notes(sentences ...string) string {
	return strings.Join(strings.Fields(strings.Join(sentences, " ")), " ")
}

// CloseCall returns a caution if an interval spans the threshold that decides a claim.
func CloseCall(e estimate.Estimate, threshold float64) string {
	return Either(e.Low <= threshold && threshold <= e.High, "The interval spans the threshold, so another sample could give the other verdict.", "")
}

// Monotone reports whether each value stands in the given relation to the next.
func Monotone(values []float64, related func(before, after float64) bool) bool {
	for i := 1; i < len(values); i++ {
		if !related(values[i-1], values[i]) {
			return false
		}
	}
	return true
}

// Falling reports whether each value is below the one before.
func Falling(values []float64) bool {
	return Monotone(values, func(a, b float64) bool { return a > b })
}

// StepsDown is [Falling] for values that lie on a grid, such as bins or whole steps, where a tie is no evidence against a
// fall: none is above the one before, and the last is below the first.
func StepsDown(values []float64) bool {
	return Monotone(values, func(a, b float64) bool { return a >= b }) && values[0] > values[len(values)-1]
}

// StepsUp is [StepsDown] the other way.
func StepsUp(values []float64) bool {
	return Monotone(values, func(a, b float64) bool { return a <= b }) && values[0] < values[len(values)-1]
}

// Rising reports whether each value is above the one before.
func Rising(values []float64) bool { return Monotone(values, func(a, b float64) bool { return a < b }) }
