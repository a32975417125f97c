package simulation

import (
	"context"
	"iter"

	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/vigilance"
)

// A TrialLog writes down trials as they are played, as the rows of a trial table. It must be closed.
type TrialLog struct {
	*table.Spool
	model  *vigilance.Model
	trials int
	catch  int  // steps in a catch trial
	varied bool // whether the signal has several strengths
}

// NewTrialLog returns an empty log for trials of the model.
func NewTrialLog(m *vigilance.Model) (*TrialLog, error) {
	spool, err := table.NewSpool()
	task := m.Task()
	return &TrialLog{Spool: spool, model: m, catch: task.Steps(task.Schedule.CatchLength), varied: len(task.Strengths) > 1}, err
}

// Add implements [vigilance.Gatherer].
func (l *TrialLog) Add(t vigilance.Trial) {
	l.trials++
	l.Int("trial", l.trials)
	cellIf(l.Writer, "onset", t.Onset > 0, l.model.Seconds(t.Onset))
	cellIf(l.Writer, "response", t.Responded(), l.model.Seconds(len(t.Steps)))
	l.Text("outcome", string(t.Outcome))
	cellIf(l.Writer, "duration", t.Onset == 0, l.model.Seconds(l.catch))
	l.Int("attention_steps", t.Looks())
	l.Float("return", t.Return)
	if l.varied {
		cellIf(l.Writer, "strength", t.Onset > 0, t.Strength)
	}
	l.End()
}

// StepTable returns every step of the trials, a row each. The observation of a row is the one that its action bought.
func StepTable(ctx context.Context, name string, m *vigilance.Model, trials iter.Seq[vigilance.Trial]) *table.Table {
	return table.Stream(name, func(w *table.Writer) error {
		number := 0
		for t := range trials {
			if err := ctx.Err(); err != nil {
				return err
			}
			number++
			for i := range t.Steps {
				WriteStep(w, m, t, number, i+1)
				w.End()
			}
		}
		return nil
	})
}

// WriteStep starts a row with one step of a trial. Both count from 1.
func WriteStep(w *table.Writer, m *vigilance.Model, t vigilance.Trial, trial, step int) {
	s := t.Steps[step-1]
	w.Int("trial", trial)
	w.Int("step", step)
	w.Float("time", m.Seconds(step))
	w.Bool("signal", m.SignalOn(t.Age(step)))
	w.Float("signal_belief", s.SignalBelief)
	cellIf(w, "believed_age", s.BelievedAge > 0, s.BelievedAge*m.Seconds(1))
	cellIf(w, "level", s.Action != vigilance.Respond, float64(s.Action))
	w.Bool("respond", s.Action == vigilance.Respond)
	cellIf(w, "observation", s.Observation >= 0, float64(s.Observation))
}

func cellIf(w *table.Writer, column string, exists bool, x float64) {
	if exists {
		w.Float(column, x)
	} else {
		w.Empty(column)
	}
}
