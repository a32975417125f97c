package table

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// NaturalKeys returns a map's keys in the order people expect of labels: m2 before m12, 0.3mg before 1mg, 500ug before 1mg,
// and -10 before -5.
func NaturalKeys[V any](m map[string]V) []string {
	keys, pieces := slices.Sorted(maps.Keys(m)), make(map[string][]piece, len(m))
	for _, key := range keys {
		pieces[key] = piecesOf(key)
	}
	words := collate.New(language.Und, collate.IgnoreCase)
	slices.SortStableFunc(keys, func(a, b string) int {
		return slices.CompareFunc(pieces[a], pieces[b], func(p, q piece) int {
			return cmp.Or(words.CompareString(p.text, q.text), cmp.Compare(p.number, q.number))
		})
	})
	return keys
}

// A piece of a label is some text and the number after it, or NaN at the label's end.
type piece struct {
	text   string
	number float64
}

var (
	// quantity matches a date or the like, which has only whole numbers; or else a number, and any unit with a metric prefix.
	quantity = regexp.MustCompile(`\d+(?:[.,]\d+){2,}|([-−+]?)(\d*[.,]?\d+(?:[eE][-+]\d+)?)(?: ?([pnuµμmk]?)(g|l|L|M|mol|s|Hz|A|V|W|m)(?:\b|_))?`)
	// endsInWord matches the text after which a dash is a hyphen, and a point a full stop.
	endsInWord = regexp.MustCompile(`[\pL\pN]$`)
	prefixes   = map[string]int{"p": -12, "n": -9, "u": -6, "µ": -6, "μ": -6, "m": -3, "k": 3}
)

func piecesOf(label string) (pieces []piece) {
	from, unit := 0, ""
	for _, at := range quantity.FindAllStringSubmatchIndex(label, -1) {
		group := func(i int) string { return label[max(at[2*i], 0):max(at[2*i+1], 0)] }
		text, sign, digits := unit+label[from:at[0]], group(1), strings.Replace(group(2), ",", ".", 1)
		from, unit = at[1], group(4)
		if digits == "" {
			for _, whole := range strings.FieldsFunc(group(0), func(r rune) bool { return r == '.' || r == ',' }) {
				x, _ := strconv.ParseFloat(whole, 64)
				pieces, text = append(pieces, piece{text, x}), "."
			}
			continue
		}
		if endsInWord.MatchString(label[:at[0]]) {
			text, sign, digits = text+sign, "", strings.TrimPrefix(digits, ".")
		}
		x, _ := strconv.ParseFloat(digits, 64)
		if sign != "" && sign != "+" {
			x = -x
		}
		pieces = append(pieces, piece{text, x * math.Pow10(prefixes[group(3)])})
	}
	return append(pieces, piece{unit + label[from:], math.NaN()})
}
