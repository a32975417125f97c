package trialfit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/vigilance/likelihood"
)

// causes presents which parameter changed between conditions.
type causes struct {
	*likelihood.Attribution
	group string // what is held out whole
}

// A causeRow is a row of causes.csv.
type causeRow struct {
	Name       string            `json:"name"`
	Parameters string            `json:"parameters"`
	HeldOut    estimate.Number   `json:"held_out_log_likelihood"`
	Behind     estimate.Estimate `json:"behind_best"`
	Remains    bool              `json:"remains"`
	BestFor    int               `json:"best_for_subjects"`
}

func (c causes) rows() []causeRow {
	return figure.Map(c.Ranking, func(r fit.Candidate) causeRow {
		return causeRow{r.Model, strings.Join(c.Cause(r.Model).Parameters, " "), estimate.Number(r.HeldOut), r.Behind, r.Remains, r.BestFor}
	})
}

func (c causes) json() map[string]any {
	return map[string]any{"verdict": c.verdict(), "remaining": c.Remaining(), "reported": report.Optional(c.Reported), "ranking": c.rows()}
}

func causeLabel(name string) string {
	if name == "attention_cost" {
		return "the cost of attention"
	}
	return report.Words(name)
}

// finding says what changed.
func (c causes) finding() string {
	least := c.Causes[0]
	changes := figure.Map(slices.DeleteFunc(c.Remaining(), func(name string) bool { return name == least.Name }), causeLabel)
	open, either := slices.Contains(c.Remaining(), least.Name), report.Or(changes)
	if len(least.Parameters) > 0 {
		known := "In the model, the conditions differ in " + report.And(figure.Map(least.Parameters, report.Words))
		switch {
		case len(changes) == 0:
			return known + ", and these data show no other change."
		case open:
			return fmt.Sprintf("%s. These data cannot tell whether they also differ in %s.", known, either)
		}
		return fmt.Sprintf("%s, and also in %s.", known, either)
	}
	switch {
	case len(changes) == 0:
		return "No parameter of the model differs between conditions: held-out trials are predicted best with every parameter shared."
	case open:
		return fmt.Sprintf("These data cannot tell which of the model's parameters changed, if any: it may be %s.", either)
	case len(changes) > 1:
		return fmt.Sprintf("The conditions differ, but these data cannot tell which parameter changed: %s remain.", report.And(changes))
	}
	return fmt.Sprintf("These data point to a change in %s between conditions, which predicts held-out trials clearly better than any other single cause.", changes[0])
}

// verdict says what changed, and how to read the estimates in that light.
func (c causes) verdict() string {
	remaining, best, finding := c.Remaining(), c.Cause(c.Ranking[0].Model), c.finding()
	switch {
	case c.Reported == "":
		return finding
	case slices.Equal(remaining, []string{c.Reported}):
		return fmt.Sprintf("%s The estimates let %s vary.", finding, c.varied(c.Reported))
	case slices.Contains(remaining, c.Reported) || best.Name == c.Causes[0].Name:
		return fmt.Sprintf("%s The estimates let only %s vary, so a difference there does not show that this is what changed.", finding, c.varied(c.Reported))
	}
	return fmt.Sprintf("%s The estimates let only %s vary, which the data rule out, so do not quote their differences; fit again with `--by-condition %s`.",
		finding, c.varied(c.Reported), strings.Join(best.Parameters, ","))
}

func (c causes) varied(name string) string {
	return report.And(figure.Map(c.Cause(name).Parameters, func(p string) string { return "`" + p + "`" }))
}

func (c causes) table() *table.Table {
	t := table.New("")
	for i, r := range c.Ranking {
		var behind, verdict any = r.BehindInBits, "ruled out"
		if i == 0 {
			behind, verdict = nil, "best"
		} else if r.Remains {
			verdict = "remains"
		}
		t.Row().Cell("what changed", causeLabel(r.Model)).Cell("behind the best in bits per trial", behind).Cell("verdict", verdict).
			Cell("best for", fmt.Sprintf("%d of %d", r.BestFor, len(c.Cohort)))
	}
	return t
}

func (c causes) summary() string {
	advice := strings.TrimPrefix(c.verdict(), c.finding()) // the summary has opened with the finding
	return strings.TrimSpace(c.table().String() + strings.TrimSpace(strings.ReplaceAll(advice, "`", "")))
}

func (c causes) figure() figure.Figure {
	panel := figure.Panel{
		X: figure.Axis{Label: "Behind the best (held-out bits per trial)"},
		Y: figure.Axis{Names: figure.Map(c.Ranking, func(r fit.Candidate) string { return causeLabel(r.Model) }), Reverse: true},
	}
	behind := figure.Map(c.Ranking, func(r fit.Candidate) estimate.Estimate { return r.BehindInBits })
	panel.Add(figure.Rule{Vertical: true}, figure.Points{Data: figure.Estimates(nil, behind).Transposed(), Color: figure.Blue})
	return figure.Figure{Panels: []figure.Panel{panel}, Width: 460, Height: 70 + 24*float64(len(behind))}
}

func (c causes) section() report.Section {
	over := "subjects"
	if len(c.Cohort) == 1 {
		over = c.group + "s"
	}
	var accounts []string
	for _, cause := range c.Causes[1:] {
		accounts = append(accounts, fmt.Sprintf("%s (%s)", causeLabel(cause.Name), c.varied(cause.Name)))
	}
	return report.Section{
		Title: "Which parameter changed?",
		Blocks: []report.Block{
			report.Text(c.verdict()),
			report.Figure{
				Name: "causes", Plot: c.figure(), Tables: []*table.Table{table.Of("causes", c.rows())},
				Caption: "How far each account trails the best one, with 95% intervals over " + over + ". One is ruled out if its interval lies to the right of zero.",
			},
			report.Table{Table: c.table(), Caption: "Each account lets one thing differ between conditions, beside any term that follows them. Several may have changed at once; to measure each, use `--effects`."},
		},
		Methods: fmt.Sprintf("To ask what changed between conditions, models in which only one of %s varied were compared with each other and with one in which "+
			"none of them did. Each started from the best fit with a reward for each condition and from default values, and was cross-validated over whole %ss with the agent's log odds "+
			"of responding linearised at its optimum. A model was ruled out if the 95%% interval, over %s, of its gap to the best excluded zero. %s",
			report.And(accounts), c.group, over, c.verdict()),
	}
}
