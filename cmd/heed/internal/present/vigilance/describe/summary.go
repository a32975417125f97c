package describe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/vigilance/lab"
)

// Summary returns the counts for a terminal or, if they would not fit on a screen, the typical subject.
func (d *Description) Summary() string {
	shown := d.counts().String()
	if len(d.Groups) > 24 {
		shown = "A typical subject:\n" + d.means("", d.view).String()
	}
	return sentences(d.lead(), d.withoutDPrime()) + "\n\n" + strings.TrimRight(shown, "\n") + d.pooled.Summary()
}

func sentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == "" }), " ")
}

// lead says what was read, and what a reader needs before the table.
func (d *Description) lead() string {
	return sentences(Account(d.cohort), d.goAndNoGo(), d.speeds())
}

// goAndNoGo gives the two shares by which a go/no-go task is reported, over all subjects' trials.
func (d *Description) goAndNoGo() string {
	if !d.cohort.NoGo {
		return ""
	}
	const mostConditions = 4
	shares := func(groups []lab.Description) string {
		var answered, signals, noGoAnswered, noGo int
		for _, g := range groups {
			answered, signals = answered+g.Hits+g.Incorrect, signals+g.Hits+g.Incorrect+g.Misses
			noGoAnswered, noGo = noGoAnswered+g.NoGoResponses, noGo+g.NoGoTrials
		}
		return percent(answered, signals, "go trial") + " and " + percent(noGoAnswered, noGo, "no-go trial")
	}
	var parts []string
	var all []lab.Description
	for _, condition := range d.conditions {
		parts, all = append(parts, shares(d.in(condition))+" in "+condition), append(all, d.in(condition)...)
	}
	if len(parts) == 1 || len(parts) > mostConditions {
		parts = []string{shares(all)}
	}
	return "In all, a response came on " + strings.Join(parts, "; ") + "."
}

func percent(k, n int, thing string) string {
	if n == 0 {
		return "none of " + report.Count(n, thing)
	}
	return fmt.Sprintf("%.0f%% of %s", 100*float64(k)/float64(n), report.Count(n, thing))
}

// speeds defines a lapse, and points out the hits that are too quick to be reactions, since one can outweigh a session's speeds.
func (d *Description) speeds() string {
	if !d.view.has(lapseRate) {
		return ""
	}
	text := fmt.Sprintf("A lapse is a signal that was not answered before %v.", d.cohort.LapseLimit())
	if n := d.cohort.Anticipations(); n > 0 {
		text += fmt.Sprintf(" The speed is inflated by %s within %v of the signal; --window %v,%v counts those as false alarms, as is usual.",
			report.Count(n, "hit"), lab.QuickestReaction, lab.QuickestReaction, d.cohort.Window.Close)
	}
	return text
}

// counts has a row for each group, and the columns that mean something in this task.
func (d *Description) counts() *table.Table {
	c := d.cohort
	columns := []struct {
		name  string
		shown bool
		of    func(Group) any
	}{
		{"subject", true, func(g Group) any { return report.Optional(g.Subject) }},
		{"condition", true, func(g Group) any { return g.Condition }},
		{"trials", true, func(g Group) any { return g.Trials }},
		{"hits", true, func(g Group) any { return g.Hits }},
		{"incorrect", c.Choices, func(g Group) any { return g.Incorrect }},
		{"misses", true, func(g Group) any { return g.Misses }},
		{"false alarms", true, func(g Group) any { return g.FalseAlarms }},
		{"correct rejections", c.NoGo || c.Cut == 0 && d.view.has(sensitivity) || slices.ContainsFunc(d.Groups, func(g Group) bool { return g.CorrectRejections > 0 }),
			func(g Group) any { return g.CorrectRejections }},
		{"cut", c.Cut > 0, func(g Group) any { return g.Cut }},
		{"accuracy", c.Choices, func(g Group) any { return g.Accuracy }},
		{"reaction time (s)", !d.view.has(medianTime), func(g Group) any { return g.ReactionTime }},
		{"median time (s)", d.view.has(medianTime), func(g Group) any { return g.MedianReactionTime }},
		{"speed (per s)", d.view.has(speed), func(g Group) any { return g.ResponseSpeed }},
		{"lapse rate", d.view.has(lapseRate), func(g Group) any { return g.LapseRate }},
		{"d′", d.hasDPrime(), func(g Group) any { return g.DPrime }},
	}
	t, rows := table.New(""), make([][]any, len(d.Groups))
	for _, column := range columns {
		if !column.shown {
			continue
		}
		t.Columns = append(t.Columns, column.name)
		for i, g := range d.Groups {
			rows[i] = append(rows[i], column.of(g))
		}
	}
	for _, row := range rows {
		t.Add(row...)
	}
	return t
}

// hasDPrime reports whether the task has any noise, or no-go stimuli, with which to compare its signals.
func (d *Description) hasDPrime() bool { return !d.cohort.NoWait || d.cohort.NoGo }

func (d *Description) means(name string, v view) *table.Table {
	t := table.New(name, "condition", "subjects")
	for _, s := range v {
		t.Columns = append(t.Columns, s.name)
	}
	for c, condition := range d.conditions {
		row := []any{report.Optional(condition), len(d.in(condition))}
		for _, s := range v {
			row = append(row, d.typical[c][s])
		}
		t.Add(row...)
	}
	return t
}
