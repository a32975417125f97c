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
	c, t := d.cohort, table.New("")
	rejections := c.NoGo || c.Cut == 0 && d.view.has(sensitivity) || slices.ContainsFunc(d.Groups, func(g Group) bool { return g.CorrectRejections > 0 })
	for _, g := range d.Groups {
		row := t.Row().Cell("subject", report.Optional(g.Subject)).Cell("condition", g.Condition).Cell("trials", g.Trials).Cell("hits", g.Hits)
		row.CellIf(c.Choices, "incorrect", g.Incorrect).Cell("misses", g.Misses).Cell("false alarms", g.FalseAlarms)
		row.CellIf(rejections, "correct rejections", g.CorrectRejections).CellIf(c.Cut > 0, "cut", g.Cut).CellIf(c.Choices, "accuracy", g.Accuracy)
		row.CellIf(!d.view.has(medianTime), "reaction time (s)", g.ReactionTime).CellIf(d.view.has(medianTime), "median time (s)", g.MedianReactionTime)
		row.CellIf(d.view.has(speed), "speed (per s)", g.ResponseSpeed).CellIf(d.view.has(lapseRate), "lapse rate", g.LapseRate).CellIf(d.hasDPrime(), "d′", g.DPrime)
	}
	return t
}

// hasDPrime reports whether the task has any noise, or no-go stimuli, with which to compare its signals.
func (d *Description) hasDPrime() bool { return !d.cohort.NoWait || d.cohort.NoGo }

func (d *Description) means(name string, v view) *table.Table {
	t := table.New(name)
	for c, condition := range d.conditions {
		row := t.Row().Cell("condition", report.Optional(condition)).Cell("subjects", len(d.in(condition)))
		for _, s := range v {
			row.Cell(s.name, d.typical[c][s])
		}
	}
	return t
}
