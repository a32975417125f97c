package effects_test

import (
	"strings"
	"testing"

	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/input"
)

// The expansions are those of terms() in R.
func TestFormulasExpandAsInR(t *testing.T) {
	for text, want := range map[string]string{
		"y~1":                      "y ~ 1",
		"y ~ a*b":                  "y ~ a + b + a:b",
		"y ~ a:b + c + b:a + 1":    "y ~ c + a:b",
		"y ~ (a + b) * c":          "y ~ a + b + c + a:c + b:c",
		"y ~ a * b:c":              "y ~ a + b:c + a:b:c",
		"y ~ factor(dose,0)":       "y ~ factor(dose, 0)",
		"y ~ factor(a, `no drug`)": "y ~ factor(a, `no drug`)",
		"y ~ factor(x,-5) + factor(z, '0.3 mg/kg')": "y ~ factor(x, `-5`) + factor(z, `0.3 mg/kg`)",
		"y ~ (1|cage) + a + (1 + a || subject)":     "y ~ a + (1|cage)",
		"y ~ (1 | litter/cage/subject)":             "y ~ 1 + (1|litter) + (1|litter:cage)",
		"y ~ a*a":                                   "y ~ a",
		"y ~ factor(dose) * größe":                  "y ~ factor(dose) + größe + factor(dose):größe",
		"y ~ `pupil (mm)` + run.1":                  "y ~ `pupil (mm)` + run.1",
	} {
		f, err := effects.Parse(text)
		if err != nil || f.String() != want {
			t.Errorf("%s gave %v (%v), want %s", text, f, err, want)
		}
	}
}

func TestBadFormulasAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"drug":                  "needs a name",
		"~ drug":                "needs a name",
		"y ~":                   "ends where",
		"y ~ a +":               "ends where",
		"y ~ a - 1":             `has "-"`,
		"y ~ 0 + a":             `has "0"`,
		"y ~ pupil size":        "backticks",
		"y ~ a ~ b":             `has "~"`,
		"y ~ (a + b":            "not closed",
		"y ~ pupil (mm)":        "backticks",
		"y ~ factor(a,":         "where a level",
		"y ~ log(a)":            "log()",
		"y ~ a + 1|cage":        "outside brackets",
		"y ~ a + (b|cage)":      "not among its terms",
		"y ~ a*b*c*d*e*f*g*h*i": "more than eight",
	} {
		_, err := effects.Parse(text)
		if !input.IsError(err) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), text) {
			t.Errorf("%s gave %v, want it named with %q", text, err, want)
		}
	}
}
