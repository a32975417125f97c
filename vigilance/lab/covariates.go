package lab

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/table"
)

// Covariates give formulas the columns of a cohort's trials. The zero value knows the columns that play a part by heed's
// names alone.
type Covariates struct {
	parts    []Part
	subjects map[*Run]string
}

// Covariates returns those of the cohort, or an error if a formula names a column that no table has, or one that holds a code
// for missing values which was not declared. The cohort must have been read with [Format.Terms].
func (c *Cohort) Covariates(formulas []effects.Formula) (Covariates, error) {
	covariates := Covariates{c.Parts, map[*Run]string{}}
	offered := []string{effects.TimeOnTask, effects.PreviousOutcome, effects.PreviousOnset, "session", "block", "onset"}
	if !slices.Equal(c.Conditions(), []string{""}) {
		offered = append(offered, "condition")
	}
	if slices.ContainsFunc(c.Parts, func(p Part) bool { return p.Role == "strength" }) {
		offered = append(offered, "strength")
	}
	var last *Run
	for _, s := range c.Subjects {
		for _, t := range s.Trials {
			if last == nil || t.File != last.File {
				offered = append(offered, slices.DeleteFunc(slices.Clone(t.Columns()), func(name string) bool { return slices.Contains(offered, name) })...)
			}
			if t.Run != last {
				last, covariates.subjects[t.Run] = t.Run, s.Name
			}
		}
	}
	for _, f := range formulas {
		for _, name := range effects.Names(f) {
			switch role := covariates.role(name); {
			case role == "subject" && slices.Contains(effects.Names(effects.Formula{Terms: f.Terms}), name):
				return covariates, input.Errorf("in '%v', leave out %s: each subject gets its own intercept and slopes anyway", f, name)
			case role == "response" || role == "outcome" || role == "duration":
				return covariates, input.Errorf("in '%v', %s is what the subject did, so it cannot explain that; leave it out", f, name)
			case columnNamed(offered, role) < 0 && columnNamed(offered, name) < 0 && role != "trial" && role != "subject":
				return covariates, input.Errorf("in '%v', no table has a column %q; choose from %.300s", f, name, strings.Join(offered, ", "))
			}
		}
	}
	return covariates, c.checkUndeclaredCodes(effects.Variables(formulas...))
}

// columnNamed returns the position of a name among some, whatever its letter case and spacing if none is just so, or -1.
func columnNamed(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 || table.Key(name) == "" {
		return i
	}
	return slices.IndexFunc(names, func(other string) bool { return table.Key(other) == table.Key(name) })
}

// role returns the part that a column plays, given heed's name for it or the lab's, or "".
func (c Covariates) role(name string) string {
	key := table.Key(name)
	if slices.Contains(labelRoles, key) || key == "onset" || slices.ContainsFunc(c.parts, func(p Part) bool { return p.Role == key }) {
		return key
	}
	if i := slices.IndexFunc(c.parts, func(p Part) bool { return table.Key(p.Column) == key && slices.Contains(roles, p.Role) }); i >= 0 {
		return c.parts[i].Role
	}
	if key == "strength" && c.parts == nil {
		return key
	}
	return ""
}

// OfSignal reports whether a column is the signal's strength or onset, which a trial has only if it lasted until then.
func (c Covariates) OfSignal(name string) bool {
	return c.role(name) == "strength" || c.role(name) == "onset"
}

// Cells returns a column's value in each of a subject's trials, or "" where it has none. A trial of several stimuli has the
// value of its first.
func (c Covariates) Cells(trials []Trial, name string) []string {
	return c.cells(wholeTrials(trials), name)
}

// cells returns a column's value in each part of some trials.
func (c Covariates) cells(d division, name string) []string {
	cells, role := make([]string, len(d.parts)), c.role(name)
	var timesOnTask []string
	if name == effects.TimeOnTask {
		timesOnTask = effects.TimesOnTask(len(d.trials), func(i int) string { return d.trials[i].Session })
	}
	var last *Run
	carried, key := -1, table.Key(name)
	for i, trial := range d.trialOf {
		t := &d.trials[trial]
		if t.Run != last {
			last, carried = t.Run, columnNamed(t.Columns(), name)
		}
		switch {
		case timesOnTask != nil:
			cells[i] = timesOnTask[trial]
		case role == "subject":
			cells[i] = cmp.Or(c.subjects[t.Run], role)
		case role == "condition" && t.Condition != "":
			cells[i] = t.Condition
		case role == "session":
			cells[i] = t.Session
		case role == "block":
			cells[i] = t.Block
		case role == "trial":
			cells[i] = strconv.Itoa(int(t.Number))
		case (role == "strength" || role == "onset") && !t.Signalled():
		case role == "strength":
			cells[i] = text(t.Strength)
		case role == "onset":
			cells[i] = waitCell(t)
		case carried >= 0:
			cells[i] = d.extras[i][carried]
		case trial == 0 || !t.follows(&d.trials[trial-1]):
		case key == previousOutcomeKey:
			cells[i] = string(d.trials[trial-1].Outcome)
		case key == previousOnsetKey:
			cells[i] = waitCell(&d.trials[trial-1])
		}
	}
	return cells
}

var previousOutcomeKey, previousOnsetKey = table.Key(effects.PreviousOutcome), table.Key(effects.PreviousOnset)

// waitCell returns the time until a trial's signal or no-go stimulus, or "" if neither came.
func waitCell(t *Trial) string {
	wait := t.Onset()
	if t.NoGo && t.waited() {
		wait = t.NoGoOnset
	}
	if math.IsNaN(wait) {
		return ""
	}
	return strconv.FormatFloat(wait, 'g', 9, 64) // less the error of subtracting a start
}

// follows reports whether a trial was run straight after another, with none between them that was excluded or is not in the table.
func (t *Trial) follows(before *Trial) bool {
	return t.Session == before.Session && !t.afterExcluded && t.Number <= before.Number+1
}

// Relabel returns the trials with other conditions, less those whose new condition is "".
func (Covariates) Relabel(trials []Trial, conditions []string) []Trial {
	type key struct {
		*Run
		condition string
	}
	relabelled, runs := make([]Trial, 0, len(trials)), map[key]*Run{}
	for i, t := range trials {
		k := key{t.Run, conditions[i]}
		if k.condition == "" {
			continue
		}
		if runs[k] == nil {
			runs[k] = new(*t.Run)
			runs[k].Condition = k.condition
		}
		t.Run = runs[k]
		relabelled = append(relabelled, t)
	}
	return relabelled
}
