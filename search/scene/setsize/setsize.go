// Package setsize sums up searches as the field does: mean reaction times and error rates by set size, and the slopes through them.
// It serves people and models alike.
package setsize

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/search/analysis"
)

// A Cell is a kind of display.
type Cell struct {
	Condition string `json:"condition"`
	SetSize   int    `json:"set_size"` // 0 if it is not known
	Present   bool   `json:"present"`
}

// Describe says what the cell is, as in "conjunction, set size 6, target absent".
func (c Cell) Describe() string {
	var parts []string
	if c.Condition != "" {
		parts = append(parts, c.Condition)
	}
	if c.SetSize > 0 {
		parts = append(parts, fmt.Sprint("set size ", c.SetSize))
	}
	return strings.Join(append(parts, map[bool]string{true: "target present", false: "target absent"}[c.Present]), ", ")
}

// Compare orders cells by condition, with the target present before absent, and then by set size.
func Compare(a, b Cell) int {
	absent := map[bool]int{false: 1}
	return cmp.Or(cmp.Compare(a.Condition, b.Condition), absent[a.Present]-absent[b.Present], a.SetSize-b.SetSize)
}

// A Tally counts searches by cell. Make one with Tally{}.
type Tally map[Cell]*count

type count struct {
	right     estimate.Sample          // the times of right answers
	byDisplay map[int]*estimate.Sample // the same
	errors    int
}

// Add counts one search of a numbered display. Its time is in seconds.
func (t Tally) Add(cell Cell, display int, time float64, correct bool) {
	if t[cell] == nil {
		t[cell] = &count{byDisplay: map[int]*estimate.Sample{}}
	}
	c := t[cell]
	if !correct {
		c.errors++
		return
	}
	c.byDisplay[display] = cmp.Or(c.byDisplay[display], new(estimate.Sample))
	c.byDisplay[display].Add(time)
	c.right.Add(time)
}

// time returns the mean. Displays differ, above all in how near the eye their targets lie, so its interval is over those unless
// the one over searches is wider.
func (c *count) time() estimate.Estimate {
	var displays estimate.Sample
	for _, display := range slices.Sorted(maps.Keys(c.byDisplay)) {
		displays.Add(c.byDisplay[display].Estimate().Mean)
	}
	e, over := c.right.Estimate(), displays.Estimate()
	if margin := over.High - over.Mean; margin > e.High-e.Mean {
		e.Low, e.High = max(0, e.Mean-margin), e.Mean+margin
	}
	return e
}

// A Mean is the performance in one cell.
type Mean struct {
	Cell
	ReactionTime estimate.Estimate `json:"reaction_time"` // in seconds, over right answers
	ErrorRate    estimate.Estimate `json:"error_rate"`
	Searches     int               `json:"searches"`
}

// Means returns that of each cell, in the order of [Compare].
func (t Tally) Means() []Mean {
	means := []Mean{}
	for _, cell := range slices.SortedFunc(maps.Keys(t), Compare) {
		c := t[cell]
		searches := c.right.Count() + c.errors
		means = append(means, Mean{cell, c.time(), estimate.Share(c.errors, searches), searches})
	}
	return means
}

// A Slope is the time, in milliseconds, that each further item adds to a right answer.
type Slope struct {
	Condition string            `json:"condition"`
	Present   bool              `json:"present"`
	PerItem   estimate.Estimate `json:"ms_per_item"`
}

// Slopes returns the least-squares slope of each [Line] that has a time at two set sizes.
func Slopes(means []Mean) []Slope {
	slopes := []Slope{}
	for _, line := range Lines(means) {
		var sizes []float64
		var times []estimate.Estimate
		for _, m := range line {
			if m.SetSize > 0 && m.ReactionTime.Exists() {
				sizes, times = append(sizes, float64(m.SetSize)), append(times, m.ReactionTime)
			}
		}
		if len(sizes) > 1 {
			slopes = append(slopes, Slope{line[0].Condition, line[0].Present, analysis.Slope(sizes, times).Scale(1000)})
		}
	}
	return slopes
}

// A Line is means that differ only in set size.
type Line []Mean

// Lines parts means that are in the order of [Compare].
func Lines(means []Mean) (lines []Line) {
	for i, m := range means {
		if i == 0 || m.Condition != means[i-1].Condition || m.Present != means[i-1].Present {
			lines = append(lines, nil)
		}
		lines[len(lines)-1] = append(lines[len(lines)-1], m)
	}
	return lines
}
