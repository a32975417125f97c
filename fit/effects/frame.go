package effects

import (
	"maps"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/guard"
	"github.com/heed-models/heed/internal/table"
)

// A Frame holds the values of some variables in one subject's trials, a row for each.
type Frame struct {
	Subject string
	Rows    int
	columns map[Variable]column
	groups  map[string]string // as in [Evidence]
}

// A column has a number in each row, which is NaN where the value is missing. If it has levels, the number indexes them.
type column struct {
	numbers []float64
	levels  []string
	mean    float64 // of a cohort's numbers, at which the effects of other terms are taken
}

const maxLevels = 40

// NewFrame returns a frame of so many rows. It asks cells for the text in each row of a column, which is "" where the
// value is missing.
func NewFrame(subject string, rows int, variables []Variable, cells func(name string) []string) (Frame, error) {
	f := Frame{Subject: subject, Rows: rows, columns: map[Variable]column{}}
	for _, v := range variables {
		c, err := newColumn(v, cells(v.Name), nil)
		if err != nil {
			return f, err
		}
		f.columns[v] = c
	}
	return f, nil
}

// newColumn reads a variable's cells. Its levels begin with the reference, and then those of an order.
func newColumn(v Variable, texts, order []string) (column, error) {
	c, word, numbers := column{numbers: make([]float64, len(texts))}, "", 0
	for i, text := range texts {
		c.numbers[i] = number(text)
		if !math.IsNaN(c.numbers[i]) {
			numbers++
		} else if word == "" || standsForNothing(word) && text != "" {
			word = text
		}
	}
	if word == "" && !v.Factor {
		return c, nil
	}
	index := map[string]int{}
	for _, text := range texts {
		index[text] = 0
	}
	delete(index, "")
	switch {
	case len(index) > maxLevels && !v.Factor && standsForNothing(word):
		return c, nil
	case len(index) > maxLevels && !v.Factor && numbers > len(texts)/2:
		return c, input.Errorf("the column %q holds numbers, and also %.40q; empty the cells that have no number", v.Name, word)
	case len(index) > maxLevels:
		return c, input.Errorf("the term %v has %d levels, and the limit is %d; use a coarser column, or one of numbers for a slope", v, len(index), maxLevels)
	}
	c.levels = table.NaturalKeys(index)
	for _, level := range slices.Backward(slices.Concat([]string{v.Reference}, order, control(c.levels))) {
		if i := slices.Index(c.levels, level); i > 0 {
			c.levels = slices.Insert(slices.Delete(c.levels, i, i+1), 0, level)
		}
	}
	for i, level := range c.levels {
		index[level] = i
	}
	for i, text := range texts {
		c.numbers[i] = math.NaN()
		if text != "" {
			c.numbers[i] = float64(index[text])
		}
	}
	return c, nil
}

// control returns the one word among amounts, as vehicle is among 1mg and 3mg, if the levels are of that kind.
func control(levels []string) []string {
	words := slices.DeleteFunc(slices.Clone(levels), func(level string) bool { return strings.IndexAny(strings.TrimLeft(level, "+-."), "0123456789") == 0 })
	if len(words) != 1 {
		return nil
	}
	return words
}

// MissingCode looks among all the cohort's cells of a variable for a number, such as -999, that stands for a missing value
// and would ruin a slope. It returns the first such cell, and how many there are.
func MissingCode(v Variable, cells []string) (cell string, count int) {
	c, err := newColumn(v, cells, nil)
	if err != nil || c.levels != nil {
		return "", 0
	}
	code, count := guard.MissingCode(c.numbers)
	if count == 0 {
		return "", 0
	}
	return cells[slices.Index(c.numbers, code)], count
}

// standsForNothing reports whether a word is one that programs write for a missing number. Among a few doses it is a level.
func standsForNothing(word string) bool {
	return slices.Contains([]string{"none", "null", "inf", "-inf"}, strings.ToLower(word))
}

// number returns the finite number that a text is, or NaN.
func number(text string) float64 {
	if x, err := strconv.ParseFloat(text, 64); err == nil && !math.IsInf(x, 0) {
		return x
	}
	return math.NaN()
}

func formatNumber(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

func (c column) text(row int) string {
	if c.levels != nil {
		return c.levels[int(c.numbers[row])]
	}
	return formatNumber(c.numbers[row])
}

// Complete reports whether a row has a value of each of some variables.
func (f Frame) Complete(row int, variables []Variable) bool {
	return !slices.ContainsFunc(variables, func(v Variable) bool { return math.IsNaN(f.columns[v].numbers[row]) })
}

// Pick returns a frame of some of the rows.
func (f Frame) Pick(rows []int) Frame {
	picked := Frame{f.Subject, len(rows), map[Variable]column{}, f.groups}
	for v, c := range f.columns {
		numbers := make([]float64, len(rows))
		for i, row := range rows {
			numbers[i] = c.numbers[row]
		}
		picked.columns[v] = column{numbers, c.levels, c.mean}
	}
	return picked
}

// Cells divides the rows by the values of some variables, which none may lack. Numbers are cut at their quantiles, into as
// many bins as give about the wanted number of cells, but at least 2 and at most 6. Cells are in order of their values.
func (f Frame) Cells(variables []Variable, wanted int) (cells [][]int) {
	const fewestBins, mostBins = 2, 6
	var continuous []Variable
	perBins := float64(wanted)
	for _, v := range variables {
		if c := f.columns[v]; c.levels == nil && len(c.cuts(mostBins)) > 1 {
			continuous = append(continuous, v)
		} else {
			perBins /= float64(len(c.cuts(maxLevels)) + 1)
		}
	}
	bins := int(min(max(math.Pow(perBins, 1/float64(len(continuous)))+1e-9, fewestBins), mostBins))
	cuts := make([][]float64, len(variables))
	for i, v := range variables {
		cuts[i] = f.columns[v].cuts(maxLevels)
		if slices.Contains(continuous, v) {
			cuts[i] = f.columns[v].cuts(bins)
		}
	}
	byKey, key := map[string][]int{}, make([]byte, len(variables))
	for row := range f.Rows {
		for i, v := range variables {
			key[i] = byte(sort.SearchFloat64s(cuts[i], f.columns[v].numbers[row]))
		}
		byKey[string(key)] = append(byKey[string(key)], row)
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		cells = append(cells, byKey[key])
	}
	return cells
}

// cuts returns the largest value in each bin but the last. A column with no more values than bins has a bin for each.
func (c column) cuts(bins int) []float64 {
	distinct := map[float64]bool{}
	for i := 0; i < len(c.numbers) && len(distinct) <= bins; i++ {
		distinct[c.numbers[i]] = true
	}
	if len(distinct) <= bins {
		return slices.Sorted(maps.Keys(distinct))[:max(len(distinct)-1, 0)]
	}
	sorted := slices.Sorted(slices.Values(c.numbers))
	belowLargest, _ := slices.BinarySearch(sorted, sorted[len(sorted)-1])
	var cuts []float64
	for bin := 1; bin < bins; bin++ {
		cuts = append(cuts, sorted[min(bin*len(sorted)/bins, belowLargest)-1])
	}
	return slices.Compact(cuts)
}

// Means returns a frame with a row for each cell, which has the cell's levels and the means of its numbers.
func (f Frame) Means(cells [][]int) Frame {
	firsts := make([]int, len(cells))
	for i, rows := range cells {
		firsts[i] = rows[0]
	}
	means := f.Pick(firsts)
	for v, c := range f.columns {
		for i := 0; i < len(cells) && c.levels == nil; i++ {
			excess := 0.0 // over the first, so that the mean of equal numbers is exact
			for _, row := range cells[i] {
				excess += c.numbers[row] - c.numbers[firsts[i]]
			}
			means.columns[v].numbers[i] += excess / float64(len(cells[i]))
		}
	}
	return means
}

// A Point is a value for each variable, by the variable as a formula writes it.
type Point map[string]string

// Point returns the values of some variables in a row.
func (f Frame) Point(row int, variables []Variable) Point {
	p := Point{}
	for _, v := range variables {
		p[v.String()] = f.columns[v].text(row)
	}
	return p
}

// Level names a row's levels of those among some variables that are factors, as [Level.Label] does.
func (f Frame) Level(row int, variables []Variable) string {
	factors := slices.DeleteFunc(slices.Clone(variables), func(v Variable) bool { return f.columns[v].levels == nil })
	return f.Point(row, factors).label(factors)
}

// label names the point's levels of some factors, less any that are blank. A condition alone goes by its own name.
func (p Point) label(factors []Variable) string {
	var labels []string
	for _, v := range factors {
		if label := v.Name + "=" + p[v.String()]; strings.TrimSpace(p[v.String()]) != "" && !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	if len(labels) == 1 {
		return strings.TrimPrefix(labels[0], "condition=")
	}
	return strings.Join(labels, ", ")
}

// frameOf returns a frame with a row for each point.
func frameOf(points []Point, formula Formula) (Frame, error) {
	f := Frame{Rows: len(points), columns: map[Variable]column{}}
	for _, v := range Variables(formula) {
		texts := make([]string, len(points))
		for i, p := range points {
			texts[i] = p[v.String()]
		}
		c, err := newColumn(v, texts, formula.order(v))
		if err != nil {
			return f, err
		}
		f.columns[v] = c
	}
	return f, nil
}

// TimesOnTask returns the cells of [TimeOnTask] for trials in the order they were run, given the session of each.
func TimesOnTask(trials int, session func(trial int) string) []string {
	cells, before := make([]string, trials), map[string]float64{}
	for i := range cells {
		cells[i] = formatNumber(before[session(i)] / 100)
		before[session(i)]++
	}
	return cells
}
