package simulation

import (
	"context"
	"fmt"
	"slices"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/analysis"
)

// A Simulation is the result of "heed vigilance simulate".
type Simulation struct {
	analysis.Behaviour
	Run    *analysis.Run `json:"-"`
	Log    *TrialLog     `json:"-"` // of the run
	Agent  string        `json:"-"` // a sentence on where the policy came from
	Traces int           `json:"-"` // the number of trials whose steps are saved
}

// Noisy returns the sentence for the planner's agent at a temperature.
func Noisy(temperature float64) string {
	return fmt.Sprintf("The agent chose by a softmax of the planner's action values, at a temperature of %g.", temperature)
}

// Lapses returns the sentences, each after a space, on how a subject departs from its policy.
func Lapses(s vigilance.Subject) (text string) {
	if s.MotorDelay > 0 {
		text += fmt.Sprintf(" Responses came %v after their decisions, on average.", s.MotorDelay)
	}
	if s.GuessRate > 0 {
		text += fmt.Sprintf(" It also guessed, %g times per second.", s.GuessRate)
	}
	if s.Engagement < 1 {
		text += fmt.Sprintf(" It was engaged in %g%% of trials, with a persistence of %g.", 100*s.Engagement, s.Persistence)
	}
	return text
}

// Summary returns the result for a terminal.
func (s Simulation) Summary() string {
	return fmt.Sprintf("%s%s\n\nTrials simulated: %d\n%v", s.Agent, s.idleNote(), s.Trials, BehaviourTable(s.Behaviour))
}

func (s Simulation) idleNote() string {
	if !s.Idle() {
		return ""
	}
	return " The agent gives up: at these costs and rewards it never looks or responds."
}

// Report returns the whole report. The traced trials are played again while it is written, until ctx ends.
func (s Simulation) Report(ctx context.Context) report.Report {
	r := s.Run
	traces := min(s.Traces, s.Trials)
	behaviour := report.Section{
		Title: "Behaviour", Citations: []report.Citation{report.Boominathan},
		Methods: fmt.Sprintf("%s %s Statistics are from %d simulated trials.", Methods(r.Model), s.Agent, s.Trials),
	}
	behaviour.Add(
		report.Text("A simulated subject, the agent, waits in noise for a brief signal. At each step it can rest, pay for a look (a step of "+
			"attention) that tells it more, or respond. Its policy is its rule for choosing among these, and its return is its rewards less its costs."),
		report.Text(Describe(r.Model)),
		report.Table{Table: BehaviourTable(s.Behaviour), Caption: "Outcomes are shares of all trials. A look is a step at any level above rest."},
		report.Data{Table: table.Of("summary", []analysis.Behaviour{s.Behaviour}), Caption: "The same statistics, as one row."},
		report.Data{Table: s.Log.Table("trials"), Caption: "Every trial, in the form that `describe` and `fit` read."})
	if traces > 0 {
		behaviour.Add(report.Data{Table: StepTable(ctx, "steps", r.Model, r.Replay(traces)), Caption: fmt.Sprintf("Belief and attention at every step of "+
			"the first %d trials (`--traces` sets the number), to regress against pupil size or spikes.", traces)})
	}
	sections := []report.Section{behaviour, traceSection(ctx, r)}
	if s.AttentionSteps.Mean > 0 {
		sections = append(sections, s.rhythmSection(), beliefSection(r))
	}
	if s.HitRate.Mean > 0 {
		sections = append(sections, approachSection(r))
	}
	return report.New("A simulated vigilance task", s.Agent+s.idleNote(), sections...)
}

func traceSection(ctx context.Context, r *analysis.Run) report.Section {
	example := ExampleTrial(r)
	ages, signal := TracePanels(r.Model, example)
	return report.Section{Title: "One trial", Blocks: []report.Block{report.Figure{
		Name: "trace", Plot: figure.Figure{Panels: []figure.Panel{signal, ages}, Columns: 1, Width: 560, Height: 150},
		Caption: "(a) The belief that the signal is on, and the action taken at each step. A look moves the belief at the next step. " +
			"(b) How that belief is spread over the signal's age.",
		Tables: []*table.Table{StepTable(ctx, "trace", r.Model, slices.Values([]vigilance.Trial{example}))},
	}}}
}

func rhythmVerdict(b analysis.Behaviour) report.Text {
	strength := table.Format(b.RhythmStrength)
	switch {
	case b.RhythmPeriod.Exists():
		return report.Textf("Attention is rhythmic: looks recur every %s s, with a strength of %s.", table.Format(b.RhythmPeriod.Mean), strength)
	case !b.RhythmStrength.Exists():
		return "There were too few looks to measure a rhythm."
	case b.RhythmStrength.Mean >= vigilance.RhythmicRise:
		strength += ", but that is a climb which hardly falls again"
	}
	return report.Textf("No clear peak of the autocorrelation rises by %g, so by that criterion attention has no rhythm. The largest rise is %s.",
		vigilance.RhythmicRise, strength)
}

func (s Simulation) rhythmSection() report.Section {
	r := s.Run
	correlation, gaps := Series{Curve: r.Autocorrelation(), Color: LookColor}, r.InSeconds(r.Gaps.Lengths())
	correlationPanel := AutocorrelationPanel(correlation)
	if s.RhythmPeriod.Exists() {
		correlationPanel.Add(figure.Rule{At: s.RhythmPeriod.Mean, Vertical: true, Label: "Period"})
	}
	gapPanel := figure.Panel{X: figure.Axis{Label: "Rest between two looks (s)", Zero: true}, Y: figure.Axis{Label: "Share of rests", Zero: true}}
	gapPanel.Add(figure.Bars{Data: CurveData(gaps), Color: LookColor, Width: r.Model.Seconds(1)})
	raster := ExampleRaster(r)
	raster.Span = 2
	return report.Section{Title: "The rhythm of attention", Blocks: []report.Block{rhythmVerdict(s.Behaviour), report.Figure{
		Name: "rhythm", Plot: figure.Figure{Panels: []figure.Panel{raster, correlationPanel, gapPanel}, Columns: 2},
		Caption: fmt.Sprintf("(a) The first trials. (b) The autocorrelation of attention. Its rise at a lag is its height over the lowest "+
			"point before; the strength is the largest rise, and if a peak rises by %g the period is the lag of the first prominent peak. "+
			"(c) The lengths of rests. Bands and bars are 95%% intervals.", vigilance.RhythmicRise),
		Tables: []*table.Table{singleCurveTable("autocorrelation", "lag", "probability", correlation.Curve),
			singleCurveTable("gaps", "gap", "share", gaps)},
	}}}
}

func beliefSection(r *analysis.Run) report.Section {
	// Bands in which the agent always or never looks say nothing about age, and would hide the others.
	var bands, telling []Series
	for band := range analysis.AgeBands {
		s := Series{Label: fmt.Sprintf("%.1f–%.1f", float64(band)/analysis.AgeBands, float64(band+1)/analysis.AgeBands),
			Curve: r.InSeconds(r.ByAge.AttendWithin(band))}
		bands = append(bands, s)
		if slices.ContainsFunc(s.Curve, func(p estimate.Point) bool { return 0.02 < p.Y.Mean && p.Y.Mean < 0.98 }) {
			telling = append(telling, s)
		}
	}
	for i := range telling {
		telling[i].Color = figure.Ordered(i, len(telling))
	}
	age := figure.Axis{Label: "Believed age of the signal (s)", Zero: true}
	overall := Series{"all", r.InSeconds(r.ByAge.Attend()), LookColor}
	within := CurvePanel(age, LookAxis, telling...)
	within.Legend = "Signal belief"
	return report.Section{Title: "When the agent looks", Blocks: []report.Block{report.Figure{
		Name: "policy",
		Plot: figure.New(PolicyPanel(r),
			CurvePanel(age, LookAxis, Series{Curve: overall.Curve, Color: LookColor}), within),
		Caption: "(a) Actions against the signal belief, in bins of 0.05. (b) Looks against the mean age that the agent gives the signal, " +
			"if it is on. (c) The same at a roughly equal signal belief: a rising line means that the agent looks harder when it thinks " +
			"that time is running out, and a falling one that it lets an old signal go. Steps with a response are left out of the " +
			"probability of a look, and bins with under 30 steps are not shown.",
		Tables: []*table.Table{CurveTable("actions-by-belief", "action", "signal_belief", "probability", actions(r)...),
			CurveTable("looks-by-age", "signal_belief", "believed_age", "probability", append(bands, overall)...)},
	}}}
}

func approachSection(r *analysis.Run) report.Section {
	both := func(curve func(vigilance.Outcome) estimate.Curve) []Series {
		return []Series{{"Hits", r.InSeconds(curve(vigilance.Hit)), figure.Green},
			{"False alarms", r.InSeconds(curve(vigilance.FalseAlarm)), figure.Vermilion}}
	}
	beliefs, looks := both(r.Approach.Belief), both(r.Approach.Attend)
	return report.Section{Title: "The approach to a response", Blocks: []report.Block{report.Figure{
		Name: "approach",
		Plot: figure.New(approachPanel(r, beliefs[0]), CurvePanel(responseTime, SignalAxis, beliefs...),
			CurvePanel(responseTime, LookAxis, looks...)),
		Caption: "(a) The signal belief before single hits, and its mean. Jumps and bursts at different times can average to a smooth " +
			"ramp that no trial shows. (b) The mean before hits and before false alarms. (c) Attention over the same steps.",
		Tables: []*table.Table{CurveTable("belief-before-response", "outcome", "time", "signal_belief", beliefs...),
			CurveTable("looks-before-response", "outcome", "time", "probability", looks...)},
	}}}
}
