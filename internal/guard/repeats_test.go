package guard

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/heed-models/heed/internal/random"
)

func timed(onset, response float64) Trial {
	return Trial{Design: onset, Response: response, Measures: [2]float64{response, response - onset}}
}

func oneOf[T any](rng *rand.Rand, values ...T) T { return values[rng.IntN(len(values))] }

func onClock(x, tick float64) float64 { return math.Round(math.Round(x/tick)*tick*1e6) / 1e6 }

// listen returns the session of a subject who answers four signals in five.
func listen(rng *rand.Rand, n int, tick float64) (trials []Trial) {
	for range n {
		onset, response := 1+4*rng.Float64(), math.NaN()
		if rng.IntN(5) > 0 {
			response = onset + 0.2 + 1.5*rng.Float64()
		}
		trials = append(trials, timed(onClock(onset, tick), onClock(response, tick)))
	}
	return trials
}

func sorted(trials []Trial) []Trial {
	return slices.SortedStableFunc(slices.Values(trials), func(a, b Trial) int { return cmp.Compare(a.Response, b.Response) })
}

func shuffled(rng *rand.Rand, trials []Trial) []Trial {
	trials = slices.Clone(trials)
	rng.Shuffle(len(trials), func(i, j int) { trials[i], trials[j] = trials[j], trials[i] })
	return trials
}

func rounded(trials []Trial) (copies []Trial) {
	for _, t := range trials {
		copies = append(copies, timed(math.RoundToEven(t.Design*100)/100, math.RoundToEven(t.Response*100)/100))
	}
	return copies
}

func TestCopiesAreFoundHoweverTheyWereSaved(t *testing.T) {
	const n = 100
	for seed := range 40 {
		rng := random.New(1, "copies", seed)
		tick := oneOf(rng, 0.001, 0.001, 1.0/60, 0.1)
		a, other := listen(rng, n, tick), listen(rng, 2*n, tick)
		edited := slices.Clone(a)
		for _, i := range rng.Perm(n)[:n/20] {
			edited[i] = timed(a[i].Design, onClock(9*rng.Float64(), tick))
		}
		var growing []Trial
		for i := range a {
			growing = append(growing, a[:i+1]...)
		}
		for name, test := range map[string]struct {
			sessions [][]Trial
			spare    int // how many more trials may stay, since edited ones are no longer copies
		}{
			"a second file":         {[][]Trial{a, a}, 0},
			"an autosave":           {[][]Trial{a[:30], a}, 0},
			"appended":              {[][]Trial{slices.Concat(a[:40], a)}, 0},
			"appended every trial":  {[][]Trial{growing}, 0},
			"pasted twice":          {[][]Trial{slices.Concat(a[:70], a[30:])}, 0},
			"rounded":               {[][]Trial{rounded(a), a}, 0},
			"appended, rounded":     {[][]Trial{slices.Concat(a, rounded(a[:80]))}, 0},
			"sorted":                {[][]Trial{a, sorted(a)}, 0},
			"rounded and shuffled":  {[][]Trial{a, shuffled(rng, rounded(a))}, 0},
			"sorted with its copy":  {[][]Trial{sorted(slices.Concat(a, a))}, 0},
			"shuffled with two":     {[][]Trial{shuffled(rng, slices.Concat(a, a, a))}, 0},
			"edited":                {[][]Trial{a, edited}, n / 20},
			"edited and shuffled":   {[][]Trial{a, shuffled(rng, edited)}, 0},
			"edited, in one, mixed": {[][]Trial{shuffled(rng, slices.Concat(a, edited))}, n / 10},
		} {
			left := len(slices.Concat(test.sessions...))
			for _, r := range Repeats(append(test.sessions, other)) {
				left--
				if max(r.Copy.Session, r.Original.Session) == len(test.sessions) {
					t.Fatalf("seed %d, %s: %v involves an honest session", seed, name, r)
				}
			}
			if left < n || left > n+test.spare {
				t.Errorf("seed %d, %s, on a clock of %g s: %d trials are left of %d", seed, name, tick, left, n)
			}
		}
	}
}

func TestASortedCopyOfBareReactionTimesIsFoundInACohort(t *testing.T) {
	rng := random.New(1, "bare", 0)
	sessions := make([][]Trial, 600) // enough that only some trials are looked up
	for i := range sessions {
		for range 120 {
			sessions[i] = append(sessions[i], timed(0, onClock(0.2+0.1*rng.ExpFloat64(), 0.001)))
		}
	}
	repeats := Repeats(append(sessions, sorted(sessions[7])))
	if len(repeats) != 120 || repeats[0].Copy.Session != 600 || repeats[0].Original.Session != 7 {
		t.Errorf("%d repeats, want the 120 of session 7", len(repeats))
	}
}

func TestHonestSessionsLoseNothing(t *testing.T) {
	for seed := range 1000 {
		rng := random.New(1, "honest", seed)
		tick, spread := oneOf(rng, 0.001, 0.01, 1.0/60, 0.1, 0.25), oneOf(rng, 0.005, 0.03, 0.3)
		schedule := make([]float64, oneOf(rng, 5, 20, 80)) // which every session uses, once or twice
		levels, onsetTick := oneOf(rng, 1, 3, 1000), oneOf(rng, tick, 0.001)
		for i := range schedule {
			schedule[i] = onClock(1+4*float64(rng.IntN(levels))/float64(levels), onsetTick)
		}
		sticks, misses, timer, inOrder := oneOf(rng, 0, 0.9), oneOf(rng, 0, 0.3, 0.95), rng.IntN(4) == 0, rng.IntN(4) > 0
		sessions := make([][]Trial, 3)
		for i := range sessions {
			delay := 0.3
			for _, onset := range slices.Repeat(schedule, 1+rng.IntN(2)) {
				if rng.Float64() >= sticks {
					delay = 0.3 + spread*rng.ExpFloat64()
				}
				response := onset + delay
				if timer {
					response = 3 + delay
				}
				if rng.Float64() < misses {
					response = math.NaN()
				}
				sessions[i] = append(sessions[i], timed(onset, onClock(response, tick)))
			}
			if !inOrder {
				sessions[i] = sorted(sessions[i])
			}
		}
		if repeats := Repeats(sessions); len(repeats) > 0 {
			t.Errorf("seed %d (clock %g s, spread %g s, sticks %g, in order %t, levels %d): %d repeats, from %v", seed, tick, spread, sticks, inOrder, levels, len(repeats), repeats[0])
		}
	}
}

func TestADozenQuickResponsesSavedTwiceAreFound(t *testing.T) {
	for seed := range 50 {
		rng := random.New(1, "dozen", seed)
		var a []Trial
		for range 12 {
			onset := onClock(2+8*rng.Float64(), 0.001)
			a = append(a, timed(onset, onClock(onset+0.22+0.08*rng.ExpFloat64(), 0.001)))
		}
		if repeats := Repeats([][]Trial{slices.Concat(a, a)}); len(repeats) != len(a) {
			t.Errorf("seed %d: %d repeats, want %d", seed, len(repeats), len(a))
		}
	}
}

func TestARunOfTimeOutsIsNoRepeat(t *testing.T) {
	rng := random.New(1, "asleep", 0)
	a := listen(rng, 200, 0.001)
	b := slices.Concat(listen(rng, 140, 0.001), a[140:])
	for i := 140; i < len(a); i++ {
		a[i] = timed(a[i].Design, a[i].Design+2)
		b[i] = a[i]
	}
	if repeats := Repeats([][]Trial{a, b, slices.Concat(listen(rng, 200, 0.001), slices.Repeat([]Trial{timed(0, 2)}, 60))}); len(repeats) > 0 {
		t.Errorf("%d repeats, from %v", len(repeats), repeats[0])
	}
}

// search returns a session of looks at six items, in a fixed order of displays. A creature of habit takes the items in
// one order. The measure is the first item, unless that is the target.
func search(rng *rand.Rand, n, displays int, guidance, habit float64) (trials []Trial) {
	for i := range n {
		display, order := i%displays, []int{0, 1, 2, 3, 4, 5}
		if rng.Float64() >= habit {
			order = rng.Perm(6)
		}
		path := order[:slices.Index(order, display%6)]
		trial := Trial{Design: float64(display), Measures: [2]float64{math.NaN(), math.NaN()}}
		if len(path) > 0 && rng.Float64() >= guidance {
			trial.Measures[0] = float64(path[0])
			for _, item := range path {
				trial.Detail = 7*trial.Detail + uint64(item+1)
			}
		}
		trials = append(trials, trial)
	}
	return trials
}

func TestSearchesAreCopiesOnlyIfHabitCannotExplainThem(t *testing.T) {
	for seed := range 200 {
		rng := random.New(1, "searches", seed)
		n, displays, guidance, habit := oneOf(rng, 10, 40, 120), oneOf(rng, 1, 6, 40), oneOf(rng, 0, 0.4, 1), oneOf(rng, 0, 0.8, 1)
		if repeats := Repeats([][]Trial{search(rng, n, displays, guidance, habit), search(rng, n, displays, guidance, habit)}); len(repeats) > 0 {
			t.Errorf("seed %d: %d honest searches are taken for repeats", seed, len(repeats))
		}
		a := search(rng, 80, 30, 0.2, 0)
		for name, sessions := range map[string][][]Trial{"twice": {slices.Concat(a, a)}, "shuffled": {a, shuffled(rng, a)}} {
			if repeats := Repeats(sessions); len(repeats) != len(a) {
				t.Errorf("seed %d, %s: %d repeats, want %d", seed, name, len(repeats), len(a))
			}
		}
	}
}
