package trialfit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/vigilance/lab"
	"github.com/heed-models/heed/vigilance/likelihood"
)

// states returns the number of hidden states that get a column.
func (f *Fit) states() int {
	if f.fits.Model() != (likelihood.GLMHMM{}).Name() {
		return 0
	}
	return len(f.Fitted[0].Explanations[0].States)
}

// carried lists the user's other columns over all files.
func (f *Fit) carried() (keys []string) {
	var last *lab.Run
	for _, s := range f.Cohort.Subjects {
		for _, t := range s.Trials {
			if last != nil && t.File == last.File {
				continue
			}
			last = t.Run
			for _, key := range columnKeys(t.Columns()) {
				if !slices.Contains(keys, key) {
					keys = append(keys, key)
				}
			}
		}
	}
	return keys
}

// columnKeys tells apart the columns of one file that have the same name.
func columnKeys(names []string) (keys []string) {
	for _, key := range names {
		for slices.Contains(keys, key) {
			key += "\x00"
		}
		keys = append(keys, key)
	}
	return keys
}

// trialTable is itself a trial table, in heed's own names and units.
func (f *Fit) trialTable() *table.Table {
	return table.Stream("trials", func(w *table.Writer) error {
		rest := carrier{keys: f.carried()}
		for _, fitted := range f.Fitted {
			groups, result := fitted.Model.TrialGroups(), fitted.Results[0]
			for i, e := range fitted.Explanations {
				t := fitted.Trial(i)
				w.Text("subject", fitted.Subject)
				w.Int("trial", fitted.Number(i)+1)
				w.Text("file", t.File)
				w.Int("row", t.Row)
				writeTrial(w, t, t.Onset())
				f.writeExplanation(w, e)
				if result.HeldOut == nil {
					w.Empty("held_out_group")
					w.Empty("fold")
				} else {
					w.Int("held_out_group", groups[i]+1)
					w.Int("fold", result.FoldOf(groups[i])+1)
				}
				rest.end(w, t)
			}
		}
		return nil
	})
}

// simulatedTable is a trial table too. Its other columns are those of the real trial in the same place.
func (f *Fit) simulatedTable() *table.Table {
	return table.Stream("simulated", func(w *table.Writer) error {
		rest := carrier{keys: f.carried()}
		for _, fitted := range f.Fitted {
			for set, trials := range fitted.Simulate(f.Simulations, f.Settings.Seed) {
				for i, t := range trials {
					w.Text("subject", fitted.Subject)
					w.Int("set", set+1)
					w.Int("trial", fitted.Number(i)+1)
					f.writeSimulated(w, t)
					rest.end(w, t)
				}
			}
		}
		return nil
	})
}

func (f *Fit) writeSimulated(w *table.Writer, t lab.Trial) {
	onset := t.Onset()
	if t.NoGo {
		onset = t.NoGoOnset
	}
	writeTrial(w, t, onset)
	if f.Cohort.NoGo {
		w.Cell("no_go", t.NoGo)
	}
	switch {
	case !slices.ContainsFunc(f.Cohort.Parts, func(p lab.Part) bool { return p.Role == "strength" }):
	case t.Signalled():
		w.Float("strength", t.Strength)
	default:
		w.Empty("strength")
	}
}

// A carrier ends each row of a table with the user's other columns.
type carrier struct {
	keys, names []string
	file        string
	own         []string // the keys of that file
}

func (c *carrier) end(w *table.Writer, t lab.Trial) {
	if t.File != c.file {
		c.file, c.own = t.File, columnKeys(t.Columns())
	}
	if c.names == nil {
		c.names = carriedNames(w.Header(), c.keys)
	}
	for k, key := range c.keys {
		if at := slices.Index(c.own, key); at >= 0 {
			w.Text(c.names[k], t.Extra()[at])
		} else {
			w.Empty(c.names[k])
		}
	}
	w.End()
}

// carriedNames gives a prefix to each of the user's columns whose name is taken.
func carriedNames(own, keys []string) []string {
	header := slices.Clone(own)
	for _, key := range keys {
		name, _, _ := strings.Cut(key, "\x00")
		for slices.ContainsFunc(header, func(taken string) bool { return strings.EqualFold(taken, name) }) {
			name = "input_" + name
		}
		header = append(header, name)
	}
	return header[len(own):]
}

func writeTrial(w *table.Writer, t lab.Trial, onset float64) {
	w.Cell("session", t.Session)
	w.Cell("block", t.Block)
	w.Text("condition", t.Condition)
	w.Text("outcome", string(t.Outcome))
	w.Float("onset", onset)
	w.Float("response", t.Response)
	if t.Signalled() || t.Responded() {
		w.Empty("duration")
	} else {
		w.Float("duration", t.Noise)
	}
}

func (f *Fit) writeExplanation(w *table.Writer, e likelihood.Explanation) {
	w.Float("log_likelihood", e.LogLikelihood)
	w.Float32("engaged", float32(e.Engaged))
	f.writeLooks(w, "expected_looks", e.Looks())
	w.Float32("predicted_engaged", float32(e.PredictedEngaged))
	f.writeLooks(w, "predicted_looks", e.PredictedLooks())
	for k, chance := range e.States[:f.states()] {
		w.Float32(fmt.Sprint("state_", k+1), float32(chance))
	}
}

func (f *Fit) writeLooks(w *table.Writer, column string, looks float64) {
	if f.ofAgent() {
		w.Float32(column, float32(looks))
	} else {
		w.Empty(column)
	}
}

func (f *Fit) attentionTable() *table.Table {
	return table.Stream("attention", func(w *table.Writer) error {
		for _, fitted := range f.Fitted {
			for i, e := range fitted.Explanations {
				for step := 1; step <= e.Steps(); step++ {
					w.Text("subject", fitted.Subject)
					w.Int("trial", fitted.Number(i)+1)
					w.Int("step", step)
					w.Float32("time", float32(float64(step)*fitted.Model.Step()))
					w.Float32("attention", float32(e.Attention(step)))
					w.End()
				}
			}
		}
		return nil
	})
}
