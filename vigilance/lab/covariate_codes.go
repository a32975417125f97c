package lab

import (
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/input"
)

// carried yields the cell that each row of the cohort's trials has in one of [Run.Columns].
func (c *Cohort) carried(name string) iter.Seq2[input.Place, *string] {
	return func(yield func(input.Place, *string) bool) {
		var last *Run
		column := -1
		for _, s := range c.Subjects {
			for _, t := range s.Trials {
				if t.Run != last {
					last, column = t.Run, columnNamed(t.Columns(), name)
				}
				if column < 0 {
					continue
				}
				rows := t.Stimuli()
				if rows == nil {
					rows = []Stimulus{{Row: t.Row, Extra: t.Extra()}}
				}
				for _, row := range rows {
					if !yield(input.Place{File: t.File, Row: row.Row, Column: t.Columns()[column]}, &row.Extra[column]) {
						return
					}
				}
			}
		}
	}
}

// emptyDeclaredCodes applies the numbers among [Format.Missing] to the columns of [Format.Terms].
func (c *Cohort) emptyDeclaredCodes(d *dialect) {
	c.missing = d.Missing
	for _, name := range d.Terms {
		for _, text := range d.Missing {
			code, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
			if err != nil {
				continue
			}
			var coded []*string
			others := map[float64]bool{}
			for _, cell := range c.carried(name) {
				if x, err := strconv.ParseFloat(*cell, 64); err == nil && x == code {
					coded = append(coded, cell)
				} else if err == nil && len(others) < manyLevels {
					others[x] = true
				}
			}
			if coded != nil && isLevel(code, slices.Sorted(maps.Keys(others))) {
				c.warn("%s stands for a missing time, but in the column %q it fits in with the other values, and was kept; if it is missing there too, empty those cells", text, name)
				continue
			}
			for _, cell := range coded {
				*cell = ""
			}
		}
	}
}

// manyLevels is the number of values from which a column is taken for a measurement, and not for the levels of a design.
const manyLevels = 12

// isLevel reports whether a code carries on the series of a design's other levels, as 0 does among doses, or -1 beside 1.
func isLevel(code float64, others []float64) bool {
	if len(others) == 0 || len(others) >= manyLevels {
		return false
	}
	widest := 2 * math.Abs(others[0]) // which takes in its mirror image
	if len(others) > 1 {
		widest = 0
	}
	for i := 1; i < len(others); i++ {
		widest = max(widest, others[i]-others[i-1])
	}
	return others[0]-widest <= code && code <= others[len(others)-1]+widest
}

// checkUndeclaredCodes refuses a number that stands for a missing value in the column of a slope.
func (c *Cohort) checkUndeclaredCodes(variables []effects.Variable) error {
	for _, v := range variables {
		var cells []string
		for _, cell := range c.carried(v.Name) {
			cells = append(cells, *cell)
		}
		code, count := effects.MissingCode(v, cells)
		if count == 0 {
			continue
		}
		for place, cell := range c.carried(v.Name) {
			if *cell == code {
				return place.Errorf("%s, here and in %d other cells, is unlike the column's other values; if it stands for a missing one, use %v",
					code, count-1, missingSetting.To(strings.Join(append(slices.Clip(c.missing), code), ",")))
			}
		}
	}
	return nil
}
