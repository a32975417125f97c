// Package trialfit presents the fit of the vigilance model to trial tables.
package trialfit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	presentfit "github.com/heed-models/heed/cmd/heed/internal/present/fit"
	"github.com/heed-models/heed/cmd/heed/internal/present/vigilance/describe"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/lab"
	"github.com/heed-models/heed/vigilance/likelihood"
)

// A Fit is a model and its rivals fitted to a cohort.
type Fit struct {
	Cohort      *lab.Cohort
	Fitted      []likelihood.Fitted // by subject
	Predictions []likelihood.Prediction
	Settings    fit.Settings
	Attribution *likelihood.Attribution // nil if causes were not compared
	Choices     []likelihood.Choice     // the terms that were tried
	Changes     []likelihood.Change     // in behaviour, between conditions
	// Simulations is the number of data sets that the report saves from each subject's fit.
	Simulations int
	// AttentionTable is whether the report saves the attention of every step of every trial.
	AttentionTable bool

	fits  presentfit.Fits
	worst []Surprise
}

// A Surprise is one of the trials that the model finds least likely.
type Surprise struct {
	Subject       string          `json:"subject"`
	File          string          `json:"file"`
	Row           int             `json:"row"`
	Outcome       string          `json:"outcome"`
	Onset         estimate.Number `json:"onset"`
	Response      estimate.Number `json:"response"`
	LogLikelihood float64         `json:"log_likelihood"`
}

// New gathers each subject's results, and the trials that the model finds least likely.
func New(c *lab.Cohort, fitted []likelihood.Fitted, pooled []effects.Result, settings fit.Settings) *Fit {
	const listed = 10
	f := &Fit{Cohort: c, Fitted: fitted, Settings: settings}
	f.fits = presentfit.Fits{Cohort: likelihood.Cohort(fitted), Pooled: pooled, Observation: "trial", Group: fitted[0].Model.HeldOutBy}
	if slices.ContainsFunc(fitted, func(s likelihood.Fitted) bool { return s.Model.HeldOutBy != f.fits.Group }) {
		f.fits.Group = "trial run"
	}
	for _, s := range likelihood.LeastLikely(fitted, listed) {
		t := s.Trial
		f.worst = append(f.worst, Surprise{s.Subject, t.File, t.Row, string(t.Outcome), estimate.Number(t.Onset()), estimate.Number(t.Response), s.LogLikelihood})
	}
	return f
}

// JSON returns the result for --json.
func (f *Fit) JSON() map[string]any {
	keys, read := f.fits.JSON(), describe.Read(f.Cohort)
	maps.Copy(keys, map[string]any{
		"files": read.Files, "trials": read.Trials, "excluded": read.Excluded, "late_responses": read.LateResponses, "worst_trials": f.worst,
		"terms": f.termRows(), "answer": f.answer(), "checks": checksJSON(f.adequacy()),
	})
	if f.Attribution != nil {
		keys["causes"] = f.causes().json()
	}
	return keys
}

// Summary returns the result for a terminal.
func (f *Fit) Summary() string {
	parts := []string{strings.ReplaceAll(strings.Join(f.answer(), "\n"), "`", "")}
	if f.fits.Cohort.Derived() != nil {
		parts = append(parts, strings.TrimRight(f.fits.Derived().String(), "\n"))
	}
	parts = append(parts, f.lead())
	if f.Attribution != nil {
		parts = append(parts, f.causes().summary())
	}
	return strings.Join(append(parts, f.fits.Details()), "\n\n")
}

func checksJSON(a fit.Adequacy) map[string]any {
	return map[string]any{"describes": a.Describes, "count": len(a.Checks), "outside": len(a.Outside)}
}

func (f *Fit) causes() causes { return causes{f.Attribution, f.fits.Group} }

func (f *Fit) lead() string {
	agree, starts := f.fits.Cohort.Agreement()
	search := fmt.Sprintf("The optimiser found the best fit from %d of %s.", agree, report.Count(starts, "starting point"))
	if starts == len(f.Fitted) {
		search = "Each fit had one starting point, so a better one may exist."
	}
	return fmt.Sprintf("%s%s The estimates are of %s.%s %s", describe.Account(f.Cohort), f.specialTrials(), presentfit.Title(f.fits.Model()), f.termsTaken(), search)
}

// specialTrials says what the models make of outcomes that they do not have themselves.
func (f *Fit) specialTrials() (text string) {
	if f.Cohort.Choices {
		text += " The models say when a response comes and not which, so they are fitted to hits and incorrect responses alike."
	}
	if f.Cohort.Cut > 0 {
		text += " A cut trial counts as noise with no response, and simulated trials are cut at the same times; " +
			"if rows were removed because of their responses, the estimates are biased."
	}
	return text
}

func (f *Fit) worstTable() *table.Table { return table.Of("worst_trials", f.worst) }

// Report returns the page of fit.
func (f *Fit) Report() report.Report {
	title := "The vigilance model, fitted"
	if !f.ofAgent() {
		title = "The " + f.fits.Model() + " model, fitted"
	}
	comparison := f.fits.Comparison()
	comparison.Methods, comparison.Citations = describe.Methods(f.Cohort)+" "+f.methods(), []report.Citation{report.Boominathan}
	sections := append([]report.Section{f.answerSection(), f.checkSection(), comparison}, f.fits.Effects()...)
	if f.Attribution != nil {
		sections = append(sections, f.causes().section())
	}
	return report.New(title, f.lead(), append(sections, f.parameterSection(), f.trialSection())...)
}

// ofAgent reports whether the model is heed's, which alone has attention.
func (f *Fit) ofAgent() bool { return f.fits.Model() == likelihood.Heed.Name() }

func (f *Fit) account() likelihood.Account { return likelihood.AccountOf(f.Fitted[0].Model.Rule()) }

func (f *Fit) parameterSection() report.Section {
	section := f.fits.Estimation(f.account().Drawn...)
	section.Add(f.termBlocks()...)
	if !f.ofAgent() {
		return section
	}
	section.Add(report.Text("Payments are in the units of whichever one is fixed, so read the two ratios first. The data usually say " +
		"more about reward against the false-alarm cost than about the cost of attention against either. If the data do not favour " +
		"the model over every rival, they are no evidence that attention has a cost, and its parameters describe the best imitation that it can give."))
	return section
}

func (f *Fit) trialSection() report.Section {
	section := report.Section{Title: "Trial by trial"}
	caption := "What the model infers of " + f.firstSubject() + ": engagement at the start of the first session, where ticks mark responses"
	if f.ofAgent() {
		caption += " (a), and mean attention in the engaged trials that are still running (b)"
	}
	section.Add(
		report.Figure{Name: "hidden_states", Plot: f.hiddenStates(), Caption: caption + "."},
		report.Data{Table: f.trialTable(), Caption: "Each trial's fold, log-likelihood and hidden state, beside your other columns. " +
			"The `predicted_` columns rest on earlier trials alone, so they are the ones to regress on pupil."},
	)
	if f.Simulations > 0 {
		section.Add(report.Data{Table: f.simulatedTable(), Caption: "The same trials as the fitted model runs them, in a table that `describe` and `fit` can read."})
	}
	switch {
	case !f.ofAgent():
	case f.AttentionTable:
		section.Add(report.Data{Table: f.attentionTable(), Caption: "The chance of attending at each step of each trial. Join it to `trials.csv` on `subject` and `trial`."})
	default:
		section.Add(report.Text("Attention step by step was not saved; `--attention-table yes` saves it."))
	}
	return section
}

func (f *Fit) firstSubject() string {
	if len(f.Fitted) == 1 {
		return "the subject"
	}
	return "the first subject, " + f.Fitted[0].Subject
}

func (f *Fit) methods() string {
	model := f.Fitted[0].Model
	text := fmt.Sprintf("%s was fitted to each subject by maximum likelihood, with basin hopping from %s. Decisions fell in steps of %g s, and responses were timed to %.3g ms. %s",
		f.account().Method, report.Count(f.Settings.Starts, "start"), model.Step(), 1000*model.Tick(), f.subjectMethods())
	if f.ofAgent() {
		text += " Observations and attention were summed out by propagating the agent's exact beliefs through the trial."
	}
	if f.ofAgent() || f.fits.Model() == likelihood.AlwaysAttending.Name() {
		text += " " + f.believed()
	}
	text += f.specialTrials()
	if f.Settings.Intervals {
		text += " Intervals are from the profile likelihood."
	}
	return text + " " + f.fits.Methods()
}

// believed says which schedule of onsets the agent believed in.
func (f *Fit) believed() string {
	schedule := describeSchedule(f.Fitted[0].Model.Task().Schedule)
	switch {
	case f.Fitted[0].Model.ScheduleStated:
		return "The agent knew the schedule of onsets: " + schedule + "."
	case len(f.Fitted) == 1:
		return "The agent believed in the schedule of onsets that the trials show: " + schedule + "."
	}
	return "Each subject's agent believed in the schedule of onsets that its own trials show (for the first, " + schedule + ")."
}

func describeSchedule(s vigilance.Schedule) string {
	text := map[vigilance.ScheduleKind]string{
		vigilance.Exponential: fmt.Sprintf("exponential with a mean of %.3g s from %.3g s on", s.Mean.Seconds(), s.Earliest.Seconds()),
		vigilance.Truncated:   fmt.Sprintf("exponential with a mean of %.3g s, cut to between %.3g and %.3g s", s.Mean.Seconds(), s.Earliest.Seconds(), s.Latest.Seconds()),
		vigilance.Uniform:     fmt.Sprintf("uniform from %.3g to %.3g s", s.Earliest.Seconds(), s.Latest.Seconds()),
	}[s.Kind]
	if s.Kind == vigilance.Listed {
		text = fmt.Sprintf("%s from %.3g to %.3g s", report.Count(len(s.Onsets), "possible onset"), slices.Min(s.Onsets).Seconds(), slices.Max(s.Onsets).Seconds())
	}
	if s.CatchShare > 0 {
		text += fmt.Sprintf(", with no signal in %.0f%% of trials, which last %.3g s", 100*s.CatchShare, s.CatchLength.Seconds())
	}
	return text
}
