package lab

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/vigilance"
)

// A Format says how a lab's tables are written. Only Signal is required.
type Format struct {
	Signal time.Duration // how long the signal lasts
	Step   time.Duration // how far past the signal's end a hit may come; 0 means the paper's step
	// Window is when a response counts; the zero Window means the signal's length. A response after it is none. One
	// between the onset and its opening is a false alarm or, in a list of licks, is passed over.
	Window Window

	// Columns maps heed's names (onset, response, outcome, duration, subject, session, block, condition, trial, start,
	// strength) to the lab's. An empty name says that no column plays the part. A table with no onset has no wait: each
	// row had a signal, from which its response is timed. "rt|RT_ms" is whichever of those columns a table has, and a
	// label may join several, as "genotype+mouse" does for groups that each number their subjects from 1. So may the response,
	// where each kind has a column of its own.
	Columns map[string]string
	// Outcomes maps heed's outcomes to the lab's codes. Several codes for one outcome are separated by "|".
	Outcomes map[string]string
	// Missing lists numbers and words that stand for "no time". Once it holds a number, no other is suspected of being a
	// code. The word "none" says that every number is a time, and not a deadline either.
	Missing []string

	Unit  time.Duration            // of the table's times; 0 means seconds
	Units map[string]time.Duration // where onset, response, duration or start has its own; start follows onset
	// FromOnset says that responses are timed from the onset. Otherwise they are on the onset's clock, and FromStart
	// says that this is certain, however much they look like reaction times.
	FromOnset, FromStart bool
	// FalseStartsFrom says what a negative response is counted from, where the others are timed from the onset. The
	// zero value is [FromSignal], but is refused for a table in the layout of a program that does otherwise.
	FalseStartsFrom Origin
	CatchLength     time.Duration // of a trial with no signal, where the table does not say

	// NoGo picks the rows whose onset is that of a no-go stimulus or a sham signal.
	NoGo []Match
	// Premature and Incorrect pick the rows whose times do not show their outcome: those that a false start ended, and those
	// whose response, if it came in the window, was the wrong one. A code for a false start may stand in place of the response.
	Premature, Incorrect []Match
	// RowPerStimulus says that a trial has a row for each of its stimuli, of which NoGo picks those that are noise.
	RowPerStimulus bool

	// NamePattern takes the subject, session or condition from the end of each file's path, less its extension: either
	// a template such as "{subject}_{session}", in which * stands for anything, or a regular expression with such groups.
	NamePattern string
	// Carry keeps the cells of all other columns, and of trial, start and strength, for [Trial.Extra].
	Carry bool
	// Terms names the columns that formulas use, whose cells are carried as labels and plain numbers. It implies Carry.
	Terms []string
}

// An Origin is what a negative reaction time is counted from.
type Origin string

// The origins of a false start.
const (
	FromSignal     Origin = "onset" // it came so long before the signal was due
	FromTrialStart Origin = "trial" // it came so long after the wait began, as PEBL logs it
)

// The settings that messages name most often.
var (
	signalSetting      = input.Field("Format.Signal")
	windowSetting      = input.Field("Format.Window")
	columnsSetting     = input.Field("Format.Columns")
	outcomesSetting    = input.Field("Format.Outcomes")
	missingSetting     = input.Field("Format.Missing")
	fromOnsetSetting   = input.Field("Format.FromOnset")
	falseStartsSetting = input.Field("Format.FalseStartsFrom")
	noGoSetting        = input.Field("Format.NoGo")
	prematureSetting   = input.Field("Format.Premature")
	incorrectSetting   = input.Field("Format.Incorrect")
	patternSetting     = input.Field("Format.NamePattern")
	excludeSetting     = input.Field("Filter.Matches")
)

var (
	timeRoles  = []string{"onset", "response", "duration", "start"}
	labelRoles = []string{"subject", "session", "block", "condition"}
	roles      = slices.Concat(timeRoles, []string{"outcome", "trial", "strength"}, labelRoles)
	outcomes   = []vigilance.Outcome{vigilance.Hit, vigilance.Miss, vigilance.FalseAlarm, vigilance.CorrectRejection, vigilance.Incorrect, vigilance.Cut}
)

// A dialect is a Format that has been checked and made ready for use.
type dialect struct {
	Format
	windowStated bool
	noWait       bool                     // whether the tables have no onsets, which are then all 0
	columns      map[string]string        // by role, for those that were mapped
	units        map[string]time.Duration // by role, for every time
	codes        map[string]vigilance.Outcome
	codeStated   bool // whether Missing holds a number, or none
	allTimes     bool // whether it holds none
	pattern      *regexp.Regexp
	excluded     []Match
}

func newDialect(f Format, excluded []Match) (*dialect, error) {
	if f.Signal <= 0 {
		return nil, input.Errorf("%v is required: give the length of the signal in this experiment, such as %v", signalSetting, signalSetting.To("3s"))
	}
	d := &dialect{Format: f, windowStated: f.Window != Window{}, excluded: excluded}
	if d.Step <= 0 {
		d.Step = vigilance.DefaultTask().Step
	}
	if !d.windowStated {
		d.Window.Close = f.Signal
	}
	if d.Window.Open < 0 || d.Window.Close <= d.Window.Open || d.windowStated && d.Window.Close > MaxSeconds*time.Second {
		return nil, input.Errorf("%v is %v; it must open at or after the onset and close later, within %d s, as in %v",
			windowSetting, d.Window, MaxSeconds, windowSetting.To("150ms,750ms"))
	}
	if from := f.FalseStartsFrom; from != "" && from != FromSignal && from != FromTrialStart {
		return nil, input.Errorf("%v is %q; give %s or %s", falseStartsSetting, from, FromSignal, FromTrialStart)
	}
	if f.FalseStartsFrom != "" && !f.FromOnset {
		return nil, input.Errorf("%v is about responses that are timed from the signal; add %v, or leave it out", falseStartsSetting, fromOnsetSetting.To(true))
	}
	for _, code := range f.Missing {
		d.allTimes = d.allTimes || strings.EqualFold(code, "none")
		d.codeStated = d.codeStated || d.allTimes || isNumber(code)
	}
	for _, compile := range []func() error{d.compileColumns, d.compileUnits, d.compileCodes, d.compilePattern} {
		if err := compile(); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// isNumber reports whether a code is a finite number.
func isNumber(text string) bool {
	x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return err == nil && x-x == 0
}

func (d *dialect) compileColumns() error {
	d.columns = map[string]string{}
	for _, role := range slices.Sorted(maps.Keys(d.Columns)) {
		if !slices.Contains(roles, table.Key(role)) {
			return input.Errorf("%v has %q before an equals sign; heed's name goes there, one of %s, as in onset=%s",
				columnsSetting, role, strings.Join(roles, ", "), role)
		}
		d.columns[table.Key(role)] = d.Columns[role]
	}
	if name, mapped := d.columns["onset"]; !mapped || name != "" {
		return nil
	}
	if d.FromStart || d.RowPerStimulus || d.columns["start"] != "" {
		return input.Errorf("%v says that the tables have no wait, so each row is a trial whose response is timed from its signal; "+
			"name the column of onsets, or leave out any start column, %v and %v", columnsSetting.To("onset="), fromOnsetSetting, input.Field("Format.RowPerStimulus"))
	}
	d.noWait, d.FromOnset = true, true
	return nil
}

func (d *dialect) compileUnits() error {
	d.units = map[string]time.Duration{}
	for _, name := range slices.Sorted(maps.Keys(d.Units)) {
		// The lab's name for a column serves as well as heed's.
		i := slices.IndexFunc(timeRoles, func(role string) bool { return role == table.Key(name) })
		if i < 0 {
			i = slices.IndexFunc(timeRoles, func(role string) bool { return d.columns[role] == name })
		}
		if i < 0 || d.Units[name] <= 0 {
			return input.Errorf("%v has %q; give a unit to %s, as in %v",
				input.Field("Format.Units"), name, strings.Join(timeRoles, ", "), input.Field("Format.Units").To("onset=ms,response=s"))
		}
		d.units[timeRoles[i]] = d.Units[name]
	}
	d.units["start"] = cmp.Or(d.units["start"], d.units["onset"])
	for _, role := range timeRoles {
		d.units[role] = cmp.Or(d.units[role], max(d.Unit, 0), time.Second)
	}
	return nil
}

// perSecond returns how many of a time column's units make a second.
func (d *dialect) perSecond(role string) float64 {
	return float64(time.Second) / float64(d.units[role])
}

// unitName returns "s" or "ms".
func unitName(unit time.Duration) string { return strings.TrimPrefix(unit.String(), "1") }

// latestHit returns the longest reaction time of a hit. A window that was not stated allows a step for the response.
func (d *dialect) latestHit() float64 {
	if d.windowStated {
		return d.Window.Close.Seconds() + rounding
	}
	return (d.Signal + d.Step).Seconds() + rounding
}

// alsoMissing returns the setting that adds codes to those already declared.
func (d *dialect) alsoMissing(codes ...string) input.Setting {
	return missingSetting.To(strings.Join(slices.Concat(d.Missing, codes), ","))
}

// alsoColumn returns the setting that gives a part to a column, and keeps the others.
func (d *dialect) alsoColumn(role, name string) input.Setting {
	var pairs []string
	for _, other := range roles {
		if mapped, ok := d.columns[other]; ok && other != role {
			pairs = append(pairs, other+"="+mapped)
		}
	}
	return columnsSetting.To(strings.Join(append(pairs, role+"="+name), ","))
}

// explainLack words the error for a column that only some of the files have.
func (d *dialect) explainLack(err error) error {
	lack, lacks := errors.AsType[*table.NoColumnError](err)
	if !lacks || lack.Files == nil {
		return err
	}
	role := slices.IndexFunc(roles, func(role string) bool { return cmp.Or(d.columns[role], role) == lack.Column })
	if role < 0 || lack.Names == nil {
		return input.Errorf("the column %q is in other files, but not in %s; rename it there, or leave those files out", lack.Column, table.Some(lack.Files))
	}
	return input.Errorf("the column %q is in other files, but not in %s; if only its heading differs there, use %v",
		lack.Column, table.Some(lack.Files), d.alsoColumn(roles[role], lack.Either()))
}

// alsoExcluding returns the setting that leaves out more rows, and keeps the other exclusions.
func (d *dialect) alsoExcluding(column, value string) input.Setting {
	var rules []string
	for _, match := range append(slices.Clip(d.excluded), Match{Column: column, Value: value}) {
		rules = append(rules, strings.ReplaceAll(match.String(), ",", `\,`))
	}
	return excludeSetting.To(strings.Join(rules, ","))
}

const exampleCodes = "hit=0,miss=1,false_alarm=2,correct_rejection=3,incorrect=4"

func (d *dialect) compileCodes() error {
	d.codes = map[string]vigilance.Outcome{}
	for _, name := range slices.Sorted(maps.Keys(d.Outcomes)) {
		outcome, known := outcomeNamed(name)
		if !known {
			return input.Errorf("%v has %q before an equals sign; write it as %s", outcomesSetting, name, exampleCodes)
		}
		for code := range strings.SplitSeq(d.Outcomes[name], "|") {
			if _, twice := d.codes[table.Label(code)]; twice {
				return input.Errorf("%v gives the code %q twice; give each outcome a code of its own", outcomesSetting, code)
			}
			d.codes[table.Label(code)] = outcome
		}
	}
	return nil
}

// outcomeWords holds the [table.Key] of heed's own words for outcomes, and of those of the five-choice task.
var outcomeWords = map[string]vigilance.Outcome{
	"hit": vigilance.Hit, "correct": vigilance.Hit,
	"miss": vigilance.Miss, "omission": vigilance.Miss,
	"falsealarm": vigilance.FalseAlarm, "fa": vigilance.FalseAlarm, "premature": vigilance.FalseAlarm,
	"correctrejection": vigilance.CorrectRejection, "cr": vigilance.CorrectRejection,
	"incorrect": vigilance.Incorrect, "cut": vigilance.Cut,
}

// outcomeNamed reads a word for an outcome, in any letter case and spacing.
func outcomeNamed(name string) (vigilance.Outcome, bool) {
	outcome, known := outcomeWords[table.Key(name)]
	return outcome, known
}

// decode returns the outcome that a label stands for. A lab's code may be in another case, if no other code is alike.
func (d *dialect) decode(label string) (vigilance.Outcome, bool) {
	if outcome, known := d.codes[label]; known {
		return outcome, true
	}
	alike := map[vigilance.Outcome]bool{}
	for code, outcome := range d.codes {
		if table.Alike(code, label) {
			alike[outcome] = true
		}
	}
	if len(alike) == 1 {
		return slices.Collect(maps.Keys(alike))[0], true
	}
	return outcomeNamed(label)
}
