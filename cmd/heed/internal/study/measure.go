package study

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/present/quantity"
	"github.com/heed-models/heed/estimate"
)

// A measure is a number of a run that is worth a panel.
type measure struct {
	series
	value   estimate.Estimate
	subject string
	source  source
	count   bool // a whole number with no interval, such as of trials
}

// A series is a result, such as hit_rate, in one of the data's conditions, at one β, or neither.
type series struct{ name, condition string }

// inGrid reports whether the series is at a point of one of [gridColumns], and not in one of the data's conditions.
func (s series) inGrid() bool {
	return strings.Contains(s.condition, "β = ") || strings.HasSuffix(s.condition, " items")
}

// effectOf joins a result and a term in the name of an effect.
const effectOf = " ~ "

// quantityOf returns what the result of some name measures.
func quantityOf(name string) quantity.Quantity {
	q := quantity.Named(name)
	if result, term, isEffect := strings.Cut(name, effectOf); isEffect {
		q.Words = fmt.Sprintf("effect of %s on %s", term, quantity.Named(result).Words)
	}
	return q
}

// limit keeps the interval of a mean to the values that the result can take.
func (s series) limit(e estimate.Estimate, count bool) estimate.Estimate {
	q := quantityOf(s.name)
	if count && e.Mean >= 0 {
		q.Min = 0
	}
	return q.Limit(e)
}

// A source is where a measure comes from. Of two for one series, the earlier here is plotted.
type source int

const (
	own      source = iota // the run gave just this number
	typical                // of the run's hierarchical model
	averaged               // over the run's subjects
)

// measures returns a number for each series of a run. One that the run has several times over, as for each model or
// block, has no one place in a plot.
func measures(rows []row) []measure {
	var all []measure
	start := 0
	for i, r := range rows {
		if i+1 == len(rows) || rows[i+1].List != r.List {
			all, start = append(all, combine(listMeasures(rows[start:i+1]), overSubjects)...), i+1
		}
	}
	return combine(all, func(same []measure) (measure, bool) {
		slices.SortStableFunc(same, func(a, b measure) int { return int(a.source - b.source) })
		return same[0], len(same) == 1 || same[0].source != same[1].source
	})
}

// combine makes one measure, or none, of each series.
func combine(all []measure, one func(same []measure) (measure, bool)) (combined []measure) {
	bySeries := map[series][]measure{}
	for _, m := range all {
		bySeries[m.series] = append(bySeries[m.series], m)
	}
	for _, m := range all {
		if same := bySeries[m.series]; same != nil {
			delete(bySeries, m.series)
			if single, ok := one(same); ok {
				combined = append(combined, single)
			}
		}
	}
	return combined
}

func overSubjects(same []measure) (measure, bool) {
	if len(same) == 1 {
		return same[0], true
	}
	var sample estimate.Sample
	seen, count := map[string]bool{}, true
	for _, m := range same {
		if seen[m.subject] {
			return m, false
		}
		seen[m.subject], count = true, count && m.count
		if m.value.Exists() {
			sample.Add(m.value.Mean)
		}
	}
	return measure{series: same[0].series, value: same[0].limit(sample.Estimate(), count), source: averaged, count: count}, true
}

// gridColumns are those that a command runs through by itself, with the words for one of their values and how many of
// those, from the first to the last, get a line.
var gridColumns = []struct {
	name, format string
	lines        int
}{{"beta", "β = %s", 3}, {"items", "%s items", 2}}

// listMeasures returns the measures of one list's rows. Where those run through a grid, a few of its points stand for all,
// as the row for all cues does for the single ones.
func listMeasures(rows []row) (all []measure) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return cmp.Or(r.get("cue"), "all") != "all" })
	labels, skipped := make([][]string, len(rows)), make([]bool, len(rows))
	for _, column := range gridColumns {
		var values []string
		for _, r := range rows {
			if value := r.get(column.name); !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
		if len(values) < 2 {
			continue
		}
		var shown []string
		for i := range column.lines {
			shown = append(shown, values[i*(len(values)-1)/(column.lines-1)])
		}
		for i, r := range rows {
			labels[i] = append(labels[i], fmt.Sprintf(column.format, r.get(column.name)))
			skipped[i] = skipped[i] || !slices.Contains(shown, r.get(column.name))
		}
	}
	for i, r := range rows {
		if !skipped[i] {
			all = append(all, r.measures(cmp.Or(strings.Join(labels[i], ", "), r.get("condition")))...)
		}
	}
	return all
}

// measures returns the row's fitted parameter, or else each of its numbers.
func (r row) measures(condition string) (all []measure) {
	number := func(column string) float64 {
		x, _ := magnitude(r.get(column))
		return x
	}
	add := func(name, mean, low, high string, from source) {
		value := estimate.Estimate{Mean: number(mean), Low: number(low), High: number(high)}
		all = append(all, measure{series{name, condition}, value, r.get("subject"), from, r.get(low) == "" && value.Mean == math.Trunc(value.Mean)})
	}
	if r.get("term") != "" && r.get("estimate") != "" {
		add(r.get("name")+effectOf+r.get("term"), "estimate", "low", "high", own)
		return all
	}
	if r.get("name") != "" && r.get("estimate") != "" {
		add(r.get("name"), "estimate", "low", "high", own)
		return all
	}
	if r.List == "across_subjects" {
		add(r.get("name"), "mean", "mean_low", "mean_high", typical)
		return all
	}
	if r.get("name") != "" && r.get("condition") != "" {
		return nil // a summary of a parameter, whose columns mean nothing without its name
	}
	for _, c := range r.Cells {
		name := c[0]
		if (r.List == "" || !slices.Contains([]string{"subject", "condition", "beta", "items"}, name)) && !strings.HasSuffix(name, "_low") && !strings.HasSuffix(name, "_high") {
			add(name, name, name+"_low", name+"_high", own)
		}
	}
	return all
}
