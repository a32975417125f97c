package guard

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// A Trial is what a trial and a copy of it have in common, under whatever labels. Its numbers are as the table has
// them, since a copy may have rounded them. NaN stands for none.
type Trial struct {
	// Design is what the experiment chose, such as the onset or the number of the display. It is no evidence of a copy,
	// since labs use a schedule again.
	Design float64
	// Response is what the subject did, such as the time of a press or where a fixation fell, and Detail is a hash of
	// whatever else must agree exactly, such as the items that were fixated.
	Response float64
	Detail   uint64
	// Measures give the response in each way in which a subject could be regular, such as the time from the start of the
	// trial and from the onset. Two trials agree by chance as often as the commoner measure occurs in the session. A
	// trial with neither measure, such as a miss or a look straight at the target, is no evidence.
	Measures [2]float64
}

// An Index is a trial's place among the sessions that [Repeats] was given.
type Index struct{ Session, Trial int }

// A Repeat is a trial that is a copy of another.
type Repeat struct{ Copy, Original Index }

// Repeats finds the trials that are there more than once, in the order of the sessions and of their trials. A session
// is one subject's trials in one sitting, as one table has them. Of two that overlap, the longer is the original.
//
// There is one rule: trials are copies if over three quarters of them agree with others, and luck would do as well less
// than once in a million cohorts. It is put to trials paired in their order and to trials paired by their content,
// at each number of decimals to which some session was rounded.
//
// No copy should count. A reader drops one that has its original's subject and condition, with a warning, and refuses
// any other, since nothing shows which label is right.
func Repeats(trials [][]Trial) []Repeat {
	c, decimals := new(cohort), map[int]bool{}
	for i, t := range trials {
		s := newSession(i, t)
		c.sessions, c.trials = append(c.sessions, s), c.trials+len(t)
		for _, d := range s.decimals {
			decimals[d] = true
		}
	}
	slices.SortStableFunc(c.sessions, func(a, b *session) int {
		return cmp.Or(cmp.Compare(len(b.trials), len(a.trials)), slices.Compare(b.decimals, a.decimals))
	})
	const lookups = 50_000
	for c.trials > lookups*int(c.skipped+1) {
		c.skipped = 2*c.skipped + 1
	}
	for i, d := range slices.Backward(slices.Sorted(maps.Keys(decimals))) {
		c.round(d, i < len(decimals)-1)
		c.findSaves()
		c.findShuffled()
		c.findStretches(3)
		c.findStretches(12) // on a coarse clock, three responses recur by chance too often to lead to their original
		c.findMultiples(2)
		c.findMultiples(3)
	}
	slices.SortFunc(c.repeats, func(a, b Repeat) int {
		return cmp.Or(cmp.Compare(a.Copy.Session, b.Copy.Session), cmp.Compare(a.Copy.Trial, b.Copy.Trial))
	})
	return c.repeats
}

type cohort struct {
	sessions []*session // the longest first
	trials   int
	skipped  uint64 // a large cohort looks up only the hashes that have none of these bits
	repeats  []Repeat
}

// evidence weighs how well some pairs of trials agree.
type evidence struct {
	agree, differ int
	logOdds       float64 // of copies, nine in ten of which agree, against honest trials
}

// add counts a pair that had some chance of agreeing by luck.
func (e *evidence) add(agree bool, chance float64) {
	const faithful = 0.9
	switch {
	case !agree:
		e.differ++
		e.logOdds += math.Log((1 - faithful) / (1 - min(chance, 0.5)))
	case chance < faithful:
		e.agree++
		e.logOdds += math.Log(faithful / chance)
	}
}

// proves is the rule, where luck had a number of tries.
func (e *evidence) proves(tries float64) bool {
	return e.agree > agreePerDiffer*e.differ && e.logOdds > math.Log(tries/Unlikely)
}

const agreePerDiffer = 3

func pairs(n int) float64 { return float64(n) * float64(n) / 2 }

// drop records that row i of a session is a copy of row j of another, or of the same.
func (c *cohort) drop(s *session, i int, original *session, j int) {
	if r := &s.rows[i]; !r.copied {
		r.copied = true
		c.repeats = append(c.repeats, Repeat{Index{s.index, int(r.trial)}, Index{original.index, int(original.rows[j].trial)}})
		s.stale = true
	}
}

// aligned weighs n rows of a session, from row i, against those from row j of the original.
func aligned(s *session, i int, original *session, j, n int) (e evidence) {
	for k := range n {
		e.add(s.rows[i+k].key == original.rows[j+k].key, original.chance(j+k, s, true))
	}
	return e
}

// findSaves finds the sessions that start again and give all their trials so far, as when each save is appended to a
// file. The last save vouches for the first ones, which may be of a single trial. Since this is the commonest kind
// of copy and can be very short, it needs a hundred times less evidence.
func (c *cohort) findSaves() {
	for _, s := range c.sessions {
		var saves [][2]int // where each begins, and its length
		for i, last, n := 1, 0, 1; i+n <= len(s.rows); {
			if slices.EqualFunc(s.rows[last:i], s.rows[i:i+n], func(a, b row) bool { return a.key == b.key }) {
				saves, last, i = append(saves, [2]int{i, n}), i, i+n
			} else {
				i, n = i+1, n+1
			}
		}
		if len(saves) == 0 {
			continue
		}
		i, n := saves[len(saves)-1][0], saves[len(saves)-1][1]
		if e := aligned(s, i, s, i-n, n); e.proves(float64(len(c.sessions)) / 100) {
			for _, save := range saves {
				for i := range save[1] {
					c.drop(s, save[0]+i, s, save[0]+i-save[1])
				}
			}
		}
		s.compact()
	}
}

// findStretches finds stretches that repeat earlier ones in their order. As BLAST does with genes, it looks up each run
// of a few responses among those before it, and extends a match both ways.
func (c *cohort) findStretches(run int) {
	type place struct {
		*session
		row int
	}
	latest := map[uint64]place{}
	shift := (63 + run) / run // so that a response has left the hash when a run has passed
	for _, s := range c.sessions {
		var hash uint64
		done := 0
		for i, r := range s.rows {
			if !r.telling {
				continue
			}
			hash = hash<<shift + r.key
			if mix(hash, 0)&c.skipped != 0 {
				continue
			}
			o, seen := latest[hash]
			latest[hash] = place{s, i}
			if !seen || i < done {
				continue
			}
			back, on := reach(s.rows, i-1, o.rows, o.row-1, -1), reach(s.rows, i, o.rows, o.row, 1)
			from, origin, n := i-back, o.row-back, back+on
			done = i + on
			tries := pairs(c.trials)
			if from == 0 && origin == 0 {
				tries = pairs(len(c.sessions))
			}
			if e := aligned(s, from, o.session, origin, n); e.proves(tries) {
				for k := range n {
					c.drop(s, from+k, o.session, origin+k)
				}
			}
		}
	}
	for _, s := range c.sessions {
		s.compact()
	}
}

// reach returns for how many rows a and b go on agreeing, but for a few, from rows i and j in one direction.
func reach(a []row, i int, b []row, j, direction int) (n int) {
	const patience = 4 * agreePerDiffer
	for k, score, best := 1, 0, 0; min(i, j) >= 0 && i < len(a) && j < len(b) && !a[i].copied && score > best-patience; k++ {
		if a[i].key != b[j].key {
			score -= agreePerDiffer
		} else if a[i].telling {
			score++
		}
		if score >= best {
			n, best = k, score
		}
		i, j = i+direction, j+direction
	}
	return n
}

// findShuffled finds the sessions that have another's trials in another order: each as often as the other has it. The
// likeliest original is the one that shares most entries of its tally, alone and in runs.
func (c *cohort) findShuffled() {
	latest := map[uint64]int{}
	for i, s := range c.sessions {
		tally, votes := s.tally(c.skipped), map[int]int{}
		var short, long uint64
		best := 0
		for _, key := range slices.Sorted(maps.Keys(tally)) {
			entry := mix(key, uint64(len(tally[key])))
			short, long = short<<22+entry, long<<8+entry // of the last 3 and 8
			for _, hash := range []uint64{entry, short, long} {
				if j, seen := latest[hash]; seen && j != i {
					votes[j]++
					if votes[j] > votes[best] {
						best = j
					}
				}
				latest[hash] = i
			}
		}
		if 2*votes[best] <= len(tally) {
			continue
		}
		original := c.sessions[best]
		theirs := original.tally(0)
		if e := s.tallied(original, func(key uint64, n int) bool { return len(theirs[key]) == n }); e.proves(pairs(len(c.sessions))) {
			c.dropShuffled(s, original)
		}
	}
}

// dropShuffled pairs a session's rows with the original's: the equal ones, and then those that were edited.
func (c *cohort) dropShuffled(s, original *session) {
	taken := make([]bool, len(original.rows))
	keys := []func(row) uint64{func(r row) uint64 { return r.key }, func(r row) uint64 { return uint64(r.design) }}
	if len(s.rows) == len(original.rows) {
		keys = append(keys, func(row) uint64 { return 0 })
	}
	for _, key := range keys {
		free := map[uint64][]int{}
		for j, r := range original.rows {
			if !taken[j] {
				free[key(r)] = append(free[key(r)], j)
			}
		}
		for i, r := range s.rows {
			if twins := free[key(r)]; len(twins) > 0 && !r.copied {
				c.drop(s, i, original, twins[0])
				taken[twins[0]], free[key(r)] = true, twins[1:]
			}
		}
	}
	s.compact()
}

// findMultiples finds the sessions that have each trial a number of times, as when a file is sorted with its copy.
func (c *cohort) findMultiples(times int) {
	for _, s := range c.sessions {
		balance := 0
		for _, rows := range s.tally(c.skipped) {
			balance += 1 - 2*min(len(rows)%times, 1)
		}
		if balance <= 0 {
			continue
		}
		if e := s.tallied(s, func(_ uint64, n int) bool { return n%times == 0 }); !e.proves(float64(len(c.sessions))) {
			continue
		}
		twins := map[uint64][]int{}
		for i, r := range s.rows {
			twins[r.key] = append(twins[r.key], i)
		}
		for _, rows := range twins {
			kept := (len(rows) + times - 1) / times
			for k := kept; k < len(rows); k++ {
				c.drop(s, rows[k], s, rows[k%kept])
			}
		}
		s.compact()
	}
}
