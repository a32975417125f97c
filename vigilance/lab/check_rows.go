package lab

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/guard"
	"github.com/heed-models/heed/internal/table"
)

// checkEveryRowIsATrial catches the rows that programs such as PsychoPy write for instructions and breaks, which would
// pass for catch trials. They lie outside the loop of trials, so its counter is empty there, and seldom elsewhere.
func (s *sheet) checkEveryRowIsATrial() error {
	for i, name := range s.file.Header {
		counter, key := s.file.At(i), table.Key(name)
		if !strings.HasSuffix(key, "thisn") && !strings.HasSuffix(key, "thistrialn") && (s.trial == nil || i != s.trial.Index) {
			continue
		}
		first, outside, signals := 0, 0, 0
		for row := s.file.Len() - 1; row >= 0; row-- {
			switch {
			case !counter.Missing(row) || s.isExcluded(row):
			case s.onset.Missing(row):
				first, outside = row, outside+1
			default:
				signals++
			}
		}
		if outside > 0 && signals <= s.file.Len()/10 && s.holds(counter, isTrialNumber) {
			return counter.Errorf(first, "this row has no signal and no trial number (%d in all), as on a screen of instructions; leave such rows out with %v",
				outside, s.alsoExcluding(name, ""))
		}
	}
	return nil
}

// firstRows returns enough of a table's rows, in their order, to show how it is laid out.
func (s *source) firstRows() (rows []*record) {
	const enough = 2000
	for r := range rowsOf(s) {
		if len(rows) == enough {
			break
		}
		if !r.is(repeated) {
			rows = append(rows, r)
		}
	}
	return rows
}

// checkRowsAreTrials catches a row for each stimulus. A trial's number then stays after a row with no response, and in
// any order of the rows a response is to its last stimulus. A rig that repeats a trial under its old number does so after a
// false alarm, and numbers that start again in each block are shared by rows that have nothing to do with each other.
func (s *source) checkRowsAreTrials() error {
	if s.RowPerStimulus || s.column("trial") == "" {
		return nil
	}
	rows := s.firstRows()
	var steps [3]int // how often the number falls, stays and rises
	var stays [2]int // how often the earlier, and the later, of two different rows of one number has no response
	for i := 1; i < len(rows); i++ {
		if last, r := rows[i-1], rows[i]; r.sameSession(last) && r.block == last.block {
			steps[1+cmp.Compare(r.number, last.number)]++
			if r.number == last.number && r.labels == last.labels && !r.sameTimes(last) {
				stays[0], stays[1] = stays[0]+count(!last.hasResponse()), stays[1]+count(!r.hasResponse())
			}
		}
	}
	onward, back := max(steps[0], steps[2]), min(steps[0], steps[2])
	if ordered := back <= onward/5; ordered && (onward < 2 || stays[count(steps[0] > steps[2])] <= onward/10) || !ordered && !endAtResponses(rows) {
		return nil
	}
	first := rows[slices.IndexFunc(rows, func(r *record) bool { return rows[slices.IndexFunc(rows, r.sameTrial)] != r })]
	return first.place("trial").Errorf("trial %d has several rows, as have others; if each row is one stimulus, add %v, give each one's time as the onset "+
		"(with a start column if it is on the session's clock), and pick those that are not signals with %v; if each row is a trial, use %v",
		first.number, input.Field("Format.RowPerStimulus").To(true), noGoSetting.To("COLUMN=VALUE"), s.alsoColumn("trial", ""))
}

// endAtResponses reports whether, of the rows that share a number, the one with a response is mostly the latest.
func endAtResponses(rows []*record) bool {
	type trial struct {
		*labels
		number int32
	}
	trials := map[trial][]*record{}
	for _, r := range rows {
		trials[trial{r.labels, r.number}] = append(trials[trial{r.labels, r.number}], r)
	}
	responses, last, expected := 0, 0, 0.0
	for _, rows := range trials {
		if onsets := sampleOf(rows, onsetOf); len(onsets) > 1 {
			for _, r := range where(rows, (*record).hasResponse) {
				responses, last, expected = responses+1, last+count(r.onset > onsets[len(onsets)-2]), expected+1/float64(len(onsets))
			}
		}
	}
	return 3*last > 2*responses && guard.AtLeast(last, responses, expected/float64(responses)) < guard.Unlikely
}

// checkClock catches onsets on the session's clock. They come in order, rising or falling, and however the rows are
// ordered they keep a trial's length apart, whereas waits that are drawn at random often fall close together.
func (s *sheet) checkClock() error {
	if _, stated := s.columns["start"]; stated || s.start != nil {
		return nil
	}
	rows := slices.CompactFunc(where(s.firstRows(), (*record).hasOnset), (*record).sameTimes)
	rises := 0
	for i := 1; i < len(rows); i++ {
		rises += count(rows[i].onset > rows[i-1].onset)
	}
	// At most (turns+1)^n of the n! orders of n waits turn back so seldom.
	n, turns := float64(len(rows)), float64(min(rises, len(rows)-1-rises))
	orders, _ := math.Lgamma(n + 1)
	soOrdered := math.Exp(n*math.Log(turns+1) - orders)
	if !(soOrdered < 0.05) || turns > n/8 {
		soOrdered = 1
		slices.SortFunc(rows, func(a, b *record) int {
			return cmp.Or(strings.Compare(a.subject, b.subject), strings.Compare(a.session, b.session), cmp.Compare(a.onset, b.onset))
		})
	}
	var gaps guard.Sample
	for i := 1; i < len(rows); i++ {
		if rows[i].sameSession(rows[i-1]) {
			gaps = append(gaps, math.Abs(rows[i].onset-rows[i-1].onset))
		}
	}
	gaps = guard.NewSample(gaps)
	usual := gaps.Quantile(0.5)
	if !(usual > s.Window.Close.Seconds()/4) || !s.FromOnset && usual < sampleOf(rows, (*record).reactionTime).Quantile(0.5) {
		return nil
	}
	// Of the shorter half of the gaps between random waits, at least half are under half the median.
	shorter := gaps[:len(gaps)/2]
	soApart := guard.AtLeast(len(shorter.Between(usual/2+rounding, math.Inf(1))), len(shorter), 0.5)

	const longWait = 25 // seconds
	onsets, name := sampleOf(rows, onsetOf), ""
	long := onsets.Quantile(0.9) > longWait && min(soOrdered, soApart) < doubtful
	if long || soOrdered < 0.05 {
		name = s.findStarts(rows, onsets.Quantile(0.9)-onsets.Quantile(0.1))
	}
	if !long && name == "" {
		return nil
	}
	latest := slices.MaxFunc(rows, func(a, b *record) int { return cmp.Compare(a.onset, b.onset) })
	return latest.place("onset").Errorf("onsets follow one another a trial apart, up to %s here, as on the session's clock; "+
		"name the column that says when each trial began with %v, or if they are waits, use %v",
		text(latest.written("onset")), s.alsoColumn("start", cmp.Or(name, "NAME")), s.alsoColumn("start", ""))
}

// findStarts returns a column whose times come shortly before the onsets, which span some seconds, or "". Several events
// of a trial may, so it must also be called a start or be the only one.
func (s *sheet) findStarts(rows []*record, span float64) string {
	var fitting []string
	for i, name := range s.file.Header {
		starts := s.file.At(i).WithUnit(s.units["onset"])
		waits := sampleOf(rows, func(r *record) float64 {
			x, _ := starts.Float(int(r.row))
			return r.onset - x/s.perSecond("onset")
		})
		if name == "" || i == s.responses[0].Index || 10*len(waits.Between(rounding, span/2)) < 9*len(rows) {
			continue
		}
		if key := table.Key(name); strings.Contains(key, "trial") && strings.Contains(key, "start") {
			return name
		}
		fitting = append(fitting, name)
	}
	if len(fitting) == 1 {
		return fitting[0]
	}
	return ""
}
