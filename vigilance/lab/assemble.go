package lab

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/heed-models/heed/internal/table"
)

// A session is the records of one subject's session, excluded ones too.
type session []*record

// sessionsOf gathers the records that are not repeats by subject and session, in the order in which sessions first occur.
func sessionsOf(sources []*source) map[string][]*session {
	bySubject, byName := map[string][]*session{}, map[[2]string]*session{}
	of, sizes := map[*labels]*session{}, map[*session]int{}
	for _, s := range sources {
		for _, l := range s.labels {
			name := [2]string{l.subject, l.session}
			if byName[name] == nil {
				byName[name] = new(session)
				bySubject[l.subject] = append(bySubject[l.subject], byName[name])
			}
			of[l] = byName[name]
			sizes[of[l]] += l.size
		}
	}
	for s, size := range sizes {
		*s = make(session, 0, size)
	}
	var last *labels
	var current *session
	for _, s := range sources {
		for i := range s.records {
			r := &s.records[i]
			if r.labels != last {
				last, current = r.labels, of[r.labels]
			}
			if !r.is(repeated) {
				*current = append(*current, r)
			}
		}
	}
	return bySubject
}

// assemble makes each subject's trials, in the slice where they stay, and filters each session.
func (c *Cohort) assemble(sources []*source, filter Filter) (err error) {
	for _, match := range filter.Matches {
		c.Excluded = append(c.Excluded, newExclusion(excludeSetting.To(match)))
	}
	rules, bySubject := filter.rules(), sessionsOf(sources)
	var reordered *record
	for _, name := range table.NaturalKeys(bySubject) {
		size := 0
		for _, s := range bySubject[name] {
			size += len(*s)
		}
		trials := make([]Trial, 0, size)
		for _, s := range bySubject[name] {
			if s.sort() {
				reordered = cmp.Or(reordered, (*s)[0])
			}
			first := len(trials)
			trials, err = c.appendTrials(trials, *s)
			if err != nil {
				return err
			}
			for i := range rules {
				end := first + len(rules[i].keep(trials[first:]))
				rules[i].Trials += len(trials) - end
				trials = trials[:end]
			}
		}
		if len(trials) > 0 {
			c.Subjects = append(c.Subjects, Subject{name, slices.Clip(trials)})
		}
	}
	for _, r := range rules {
		c.Excluded = append(c.Excluded, r.Exclusion)
	}
	if reordered != nil {
		c.warn("%s: the rows are not in the order of their column %q, and were put in that order; if it does not number the trials as they were run, use %v",
			reordered.name, reordered.column("trial"), reordered.alsoColumn("trial", ""))
	}
	return nil
}

// sort puts a session in the order of its trial numbers, and reports whether that moved anything. Where the numbers
// start again it sorts each file, or else each block; where even those reuse numbers, the table's order is all there is.
func (s session) sort() bool {
	byNumber := func(a, b *record) int { return cmp.Compare(a.number, b.number) }
	if slices.IsSortedFunc(s, byNumber) {
		return false
	}
	for _, partOf := range []func(*record) labels{
		func(*record) labels { return labels{} },
		func(r *record) labels { return labels{source: r.source} },
		func(r *record) labels { return labels{source: r.source, block: cmp.Or(r.block, r.condition)} },
	} {
		if rank, ok := s.rankParts(partOf); ok {
			// Parts that take turns, each in order, are conditions with a counter of their own.
			if s.eachInOrder(rank) {
				return false
			}
			slices.SortStableFunc(s, func(a, b *record) int { return cmp.Or(cmp.Compare(rank[a.labels], rank[b.labels]), byNumber(a, b)) })
			return true
		}
	}
	return false
}

// rankParts numbers the parts of a session as they first occur, and reports whether each part uses each trial number
// for one stretch of rows only.
func (s session) rankParts(partOf func(*record) labels) (rank map[*labels]int32, ok bool) {
	rank = map[*labels]int32{}
	parts, used := map[labels]int32{}, map[[2]int32]bool{}
	var last [2]int32
	for _, r := range s {
		if rank[r.labels] == 0 {
			part := partOf(r)
			parts[part] = cmp.Or(parts[part], int32(len(parts)+1))
			rank[r.labels] = parts[part]
		}
		trial := [2]int32{rank[r.labels], r.number}
		if trial != last && used[trial] {
			return nil, false
		}
		used[trial], last = true, trial
	}
	return rank, true
}

func (s session) eachInOrder(rank map[*labels]int32) bool {
	latest := map[int32]int32{}
	for _, r := range s {
		if before, seen := latest[rank[r.labels]]; seen && r.number < before {
			return false
		}
		latest[rank[r.labels]] = r.number
	}
	return true
}

// appendTrials appends a session's trials. A block ends where its name changes or, without names, its condition.
func (c *Cohort) appendTrials(trials []Trial, s session) ([]Trial, error) {
	var (
		run     = new(Run)
		in      *labels
		waiting *record // the last stimulus, if it was noise and had no response
	)
	for i, r := range s {
		if r.labels != in {
			position := run.Position
			if in == nil || cmp.Or(r.block, r.condition) != cmp.Or(in.block, in.condition) {
				position++
			}
			in, run = r.labels, &Run{File: r.name, Session: r.session, Block: r.block, Position: position, Condition: r.condition, NoWait: r.noWait, extra: r.extra}
			if run.Block == "" {
				run.Block = strconv.Itoa(position)
			}
		}
		if r.excludedBy > 0 {
			c.Excluded[r.excludedBy-1].Trials++
			continue
		}
		if r.is(late) {
			c.LateResponses++
		}
		t := r.trial(run)
		t.afterExcluded = i > 0 && s[i-1].excludedBy > 0 && !r.RowPerStimulus
		if r.RowPerStimulus {
			var err error
			trials, err = r.joinStimulus(&t, trials, waiting)
			if err != nil {
				return nil, err
			}
			waiting = nil
			if r.outcome == correctRejection {
				waiting = r
			}
		}
		c.NoGo, c.Choices = c.NoGo || t.NoGo, c.Choices || r.outcome == incorrect
		trials = append(trials, t)
	}
	return trials, nil
}

// joinStimulus makes t the whole of its trial so far. If the stimulus that was waiting belongs to it, the trial that stood for
// that is removed from the end of the trials.
func (r *record) joinStimulus(t *Trial, trials []Trial, waiting *record) ([]Trial, error) {
	t.NoGo, t.NoGoOnset = false, 0
	if r.hasOnset() {
		t.From = min(r.onset, t.Noise)
	}
	if waiting == nil || !r.sameTrial(waiting) {
		return trials, nil
	}
	if !(r.onset > waiting.onset) {
		return nil, r.place("onset").Errorf("this stimulus is no later than the one before it in trial %d; name the column with each stimulus's time, as in %v",
			r.number, r.alsoColumn("onset", "NAME"))
	}
	if r.condition != waiting.condition {
		return nil, r.place("condition").Errorf("the condition changes within trial %d, so the trial's would depend on how it ended; use %v, and ask about this column in a formula",
			r.number, r.alsoColumn("condition", ""))
	}
	if r.extra != nil && r.source == waiting.source {
		r.extra.earlier[r.row] = waiting.row
	}
	t.From = min(trials[len(trials)-1].From, t.From)
	return trials[:len(trials)-1], nil
}

// trial returns the trial of a record that has been scored.
func (r *record) trial(run *Run) Trial {
	t := Trial{Run: run, Row: int(r.line), Number: r.number, Outcome: r.outcome.outcome(), Noise: max(r.onset, 0), Response: math.NaN()}
	if r.is(noGo) {
		t.NoGo, t.NoGoOnset = true, t.Noise
	}
	if t.Responded() {
		t.Response = r.response
	}
	switch {
	case r.outcome == falseAlarm && r.hasResponse():
		t.Noise = max(r.response, 0)
	case r.outcome == falseAlarm: // in a table with no wait
	case t.NoGo:
		t.Noise += r.Window.Close.Seconds()
	case r.outcome == correctRejection, r.outcome == cut:
		t.Noise = r.duration
	case !math.IsNaN(r.strength):
		t.Strength = r.strength
	}
	return t
}
