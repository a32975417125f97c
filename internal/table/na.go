package table

import (
	"regexp"
	"slices"
)

// WithNames returns the column as one that should name something in every row, so that NA is less likely to mean missing.
func (c *Column) WithNames() *Column {
	if c != nil {
		c.names = true
	}
	return c
}

// abbreviation matches a label such as DA, ACh, 5-HT or someone's initials.
var abbreviation = regexp.MustCompile(`^[\d-]*[A-Z]{2}[A-Za-z]?$`)

// findNamedNA reports whether NA is a label in the column, as for noradrenaline, and not R's mark for a missing value. R's
// write.csv quotes labels and not its mark. Where labels are not quoted, NA must be at least half as common as the average label
// and, unless every row should have a name, stand among other abbreviations.
func (c *Column) findNamedNA() bool {
	counts, othersQuoted, bare := map[string]int{}, true, false
	for row := range c.sheet.Len() {
		cell, quoted := c.Raw(row), c.sheet.isQuoted(row, c.Index)
		if isNumber(cell) {
			return false
		}
		counts[cell]++
		othersQuoted, bare = othersQuoted && (quoted || cell == "NA"), bare || cell == "NA" && !quoted
	}
	switch {
	case slices.Contains(c.missingWords, "NA"):
		return false
	case othersQuoted && len(counts) > 1:
		return !bare
	}
	abbreviations := 0
	for label := range counts {
		if label != "NA" && abbreviation.MatchString(label) {
			abbreviations++
		}
	}
	return 2*counts["NA"]*len(counts) >= c.sheet.Len() && (c.names || 2*abbreviations >= len(counts))
}
