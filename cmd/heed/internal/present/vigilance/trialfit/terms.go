package trialfit

import (
	"fmt"

	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/vigilance/likelihood"
)

// A termRow is a row of terms.csv.
type termRow struct {
	Name      string          `json:"name"`
	Parameter string          `json:"parameter"`
	Gain      estimate.Number `json:"held_out_gain"`
	Taken     bool            `json:"taken"`
}

func (f *Fit) termRows() []termRow {
	rows := []termRow{}
	for _, c := range f.Choices {
		rows = append(rows, termRow{c.Name, c.Parameter, estimate.Number(c.Gain), c.Taken})
	}
	return rows
}

// termsTaken returns a sentence, after a space, on the terms that the data called for, if any were tried.
func (f *Fit) termsTaken() string {
	var taken []string
	for _, c := range f.Choices {
		if c.Taken {
			taken = append(taken, c.About)
		}
	}
	if len(f.Choices) == 0 {
		return ""
	}
	if taken == nil {
		return " Held-out trials support no further term, such as history or drift."
	}
	return fmt.Sprintf(" Held-out trials support %s, which every model was given.", report.And(taken))
}

func (f *Fit) termBlocks() []report.Block {
	if len(f.Choices) == 0 {
		return nil
	}
	return []report.Block{report.Table{
		Table: table.Of("terms", f.termRows()),
		Caption: fmt.Sprintf("The terms of the subject that were tried; `engagement` and `delay` let those vary by condition. One is taken if it adds more than %d to the held-out log-likelihood. "+
			"`--free` and `--fix` overrule that, as does `--by-condition`.", likelihood.LeastGain),
	}}
}

// subjectMethods says what was added to the model's decisions.
func (f *Fit) subjectMethods() string {
	text := "The subject had a motor delay with a shifted gamma distribution, guesses, and hidden states that followed a Markov chain over trials."
	if len(f.Choices) == 0 {
		return text
	}
	return fmt.Sprintf("%s Further terms were tried in turn. One was kept if it raised the five-fold cross-validated log-likelihood and "+
		"Akaike's estimate of it by more than %d, both for a simple reference model (one response rate in noise and a fading one in the signal) "+
		"and, except for no-go stimuli, for the reported model with its decisions held.%s", text, likelihood.LeastGain, f.termsTaken())
}
