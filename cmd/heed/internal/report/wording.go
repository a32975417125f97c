package report

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// And joins words as a sentence lists them: "a, b and c".
func And(words []string) string { return list(words, " and ") }

// Or joins alternatives likewise: "a, b or c".
func Or(words []string) string { return list(words, " or ") }

func list(words []string, conjunction string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + conjunction + words[last]
}

// Count returns a number of things, as in "1 trial" or "3 trials".
func Count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

// Words returns a name such as no_guidance as it reads in a sentence or on an axis.
func Words(name string) string { return strings.ReplaceAll(name, "_", " ") }

// Optional returns a label for a row, or nil if there is none.
func Optional(label string) *string {
	if label == "" {
		return nil
	}
	return &label
}

// Capitalised returns words as they start a sentence.
func Capitalised(words string) string {
	first, size := utf8.DecodeRuneInString(words)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + words[size:]
}
