package lab

import (
	"slices"

	"github.com/heed-models/heed/input"
)

// A Filter says which trials to leave out. Its rules apply in the order of its fields, and the zero Filter keeps all.
type Filter struct {
	Matches    []Match
	SkipBlocks int // at the start of each session
	MaxTrials  int // of each session; 0 means no limit
	// TrimSilence removes the trials after a session's last response, if there are at least this many; 0 keeps them.
	TrimSilence int
}

// A Match picks the rows that hold a value in a column.
type Match = input.Match

// An Exclusion counts the trials that one rule of a Filter removed.
type Exclusion struct {
	Filter  string        `json:"filter"` // the setting, in words
	Trials  int           `json:"trials"`
	Setting input.Setting `json:"-"`
}

func newExclusion(setting input.Setting) Exclusion {
	return Exclusion{Filter: setting.String(), Setting: setting}
}

func (f Filter) validate() error {
	if min(f.SkipBlocks, f.MaxTrials, f.TrimSilence) < 0 {
		return input.Errorf("%v, %v and %v are counts; none can be negative",
			input.Field("Filter.SkipBlocks"), input.Field("Filter.MaxTrials"), input.Field("Filter.TrimSilence"))
	}
	return nil
}

// A rule keeps part of a session.
type rule struct {
	Exclusion
	keep func(session []Trial) []Trial
}

func (f Filter) rules() (rules []rule) {
	add := func(setting input.Setting, n int, keep func([]Trial) []Trial) {
		if n > 0 {
			rules = append(rules, rule{newExclusion(setting.To(n)), keep})
		}
	}
	add(input.Field("Filter.SkipBlocks"), f.SkipBlocks, func(session []Trial) []Trial {
		return slices.DeleteFunc(session, func(t Trial) bool { return t.Position <= f.SkipBlocks })
	})
	add(input.Field("Filter.MaxTrials"), f.MaxTrials, func(session []Trial) []Trial { return session[:min(len(session), f.MaxTrials)] })
	add(input.Field("Filter.TrimSilence"), f.TrimSilence, func(session []Trial) []Trial {
		end := len(session)
		for end > 0 && !session[end-1].Responded() {
			end--
		}
		if len(session)-end < f.TrimSilence {
			return session
		}
		return session[:end]
	})
	return rules
}
