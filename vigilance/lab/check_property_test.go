package lab

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/internal/testassert"
)

var moreTables = flag.Int("more-tables", 1, "how many times as many random tables to put to the guards")

// readTexts reads tables without the disk.
func readTexts(t *testing.T, format Format, texts ...string) (*Cohort, error) {
	t.Helper()
	d, c := testassert.Must(newDialect(format, nil)), new(Cohort)
	var sources []*source
	for i, text := range texts {
		s, err := d.read(t.Context(), testassert.Must(table.Parse(fmt.Sprintf("day%d.csv", i), []byte(text), d.hoped()...)))
		if err != nil {
			return c, err
		}
		sources = append(sources, s)
	}
	return c, c.gather(t.Context(), sources, Filter{})
}

// A mishap is what else may have befallen a table that has a mistake.
type mishap struct {
	odd   float64 // the share of rows that are unlike the rest
	tick  float64 // of the clock, in seconds
	order func(rng *rand.Rand, rows []string)
}

func shuffle(rng *rand.Rand, rows []string) {
	rng.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
}

var mishaps = map[string]mishap{
	"as it is":       {0, 0.001, nil},
	"odd rows":       {0.05, 0.001, nil},
	"shuffled":       {0, 0.001, shuffle},
	"newest first":   {0, 0.001, func(_ *rand.Rand, rows []string) { slices.Reverse(rows) }},
	"sorted":         {0, 0.001, func(_ *rand.Rand, rows []string) { slices.Sort(rows) }},
	"rounded":        {0, 0.01, nil},
	"in frames":      {0, 1.0 / 60, nil},
	"a coarse clock": {0, 0.1, nil},
	"all at once":    {0.05, 0.05, shuffle},
}

// befall writes the trials of a subject who misses one signal in four, as row lays them out. An odd row is written
// with a response that is far too early or late, or with none.
func (m mishap) befall(rng *rand.Rand, header string, row func(i int, t truth) []any) string {
	const n = 200
	clock := func(x float64) float64 { return toMillisecond(math.Round(x/m.tick) * m.tick) }
	trials := make([]truth, n)
	for i := range trials {
		trials[i] = truth{clock(between(rng, 1, 5)), math.NaN()}
		if rng.IntN(4) > 0 {
			trials[i].response = clock(trials[i].onset + min(0.2+0.3*rng.ExpFloat64(), between(rng, 1, 1.9)))
		}
	}
	odd := rng.Perm(n)[:int(m.odd*n)]
	lines := strings.SplitAfter(tabulate(header, trials, func(i int, t truth) []any {
		if !slices.Contains(odd, i) {
			return row(i, t)
		}
		t.response = t.onset + []float64{between(rng, 0, 0.08), between(rng, 2.02, 2.1), between(rng, 3, 9)}[i%3]
		cells := row(rng.IntN(n), t)
		if i%4 == 0 {
			cells[len(cells)-1] = ""
		}
		return cells
	}), "\n")
	if m.order != nil {
		m.order(rng, lines[1:n+1])
	}
	return strings.Join(lines, "")
}

func TestEachGuardFiresWhateverElseBefellTheTable(t *testing.T) {
	const plain = "onset,response"
	fromOnset, inMilliseconds := Format{FromOnset: true}, Format{Unit: time.Millisecond, FromOnset: true}
	for name, test := range map[string]struct {
		header string
		row    func(i int, t truth) []any
		format Format
		cause  string
	}{
		"milliseconds":           {plain, func(_ int, t truth) []any { return []any{1000 * t.onset, 1000 * t.response} }, Format{}, "most waits"},
		"responses in ms":        {plain, func(_ int, t truth) []any { return []any{t.onset, 1000 * (t.response - t.onset)} }, fromOnset, "long after the signal"},
		"seconds":                {plain, func(_ int, t truth) []any { return []any{t.onset, t.response - t.onset} }, inMilliseconds, "too short"},
		"reaction times":         {plain, func(_ int, t truth) []any { return []any{t.onset, t.response - t.onset} }, Format{}, "like reaction times"},
		"a column rt, no misses": {"onset,rt", func(_ int, t truth) []any { return []any{t.onset, or(t.response-t.onset, 0.3)} }, Format{Columns: map[string]string{"response": "rt"}}, "like reaction times"},
		"the wait included":      {plain, func(_ int, t truth) []any { return []any{t.onset, t.response} }, Format{FromOnset: true, Window: Window{Close: 2 * time.Second}}, "included the wait"},
		"zero for no response":   {plain, func(_ int, t truth) []any { return []any{t.onset, or(t.response, 0)} }, Format{}, "0 looks like a code"},
		"zero from the onset":    {plain, func(_ int, t truth) []any { return []any{t.onset, or(t.response-t.onset, 0)} }, fromOnset, "0 looks like a code"},
		"-1 from the onset":      {plain, func(_ int, t truth) []any { return []any{t.onset, or(t.response-t.onset, -1)} }, fromOnset, "-1 looks like a code"},
		"999 ms":                 {plain, func(_ int, t truth) []any { return []any{1000 * t.onset, or(1000*(t.response-t.onset), 999)} }, inMilliseconds, "999 looks like a code"},
		"99 for no signal":       {plain, func(_ int, t truth) []any { return []any{or(t.onset+0*t.response, 99), t.response} }, Format{}, "code for no onset"},
		"a deadline":             {plain, func(_ int, t truth) []any { return []any{t.onset, or(t.response, t.onset+2)} }, Format{}, "a deadline"},
		"a deadline, no wait":    {"wait,response", func(_ int, t truth) []any { return []any{"", or(t.response-t.onset, 2)} }, Format{Columns: map[string]string{"onset": ""}}, "a deadline"},
		"the trial's end":        {plain, func(_ int, t truth) []any { return []any{t.onset, or(t.response, 7)} }, Format{}, "as if its end"},
		"the session's clock":    {plain, func(i int, t truth) []any { return []any{9*float64(i) + t.onset, 9*float64(i) + t.response} }, Format{}, "session's clock; name"},
		"a row for each stimulus": {"trial,onset,response", func(i int, t truth) []any {
			if i%4 < 3 {
				t.response = math.NaN()
			}
			return []any{i / 4, 1 + i%4, t.response - t.onset}
		}, fromOnset, "has several rows"},
		"instructions": {"trial,onset,response", func(i int, t truth) []any {
			if i%25 == 0 {
				return []any{"", "", 3.5}
			}
			return []any{i, t.onset, t.response}
		}, Format{}, "instructions"},
	} {
		test.format.Signal = 2 * time.Second
		for what, m := range mishaps {
			for seed := range 2 * *moreTables {
				_, err := readTexts(t, test.format, m.befall(random.New(1, name+what, seed), test.header, test.row))
				if err == nil || !strings.Contains(err.Error(), test.cause) {
					t.Errorf("%s, %s, seed %d: %v", name, what, seed, err)
				}
			}
		}
	}
}

// honestTable returns a correct table of an unusual experiment or subject, its format, and how many trials it has.
func honestTable(seed int) (csv string, format Format, n int) {
	rng := random.New(1, "honest", seed)
	pick := func(values ...float64) float64 { return values[rng.IntN(len(values))] }
	signal, tick, scale := pick(0.05, 0.5, 1, 2, 3), pick(0.001, 0.001, 0.01, 1.0/60, 0.05, 0.1, 0.12, 0.25), pick(1, 1000)
	closes := max(signal, pick(0.5, 1)) // a flash is answered after it has ended
	round := []func(float64) float64{math.Round, math.Floor, math.Ceil}[rng.IntN(3)]
	clock := func(x float64) float64 { return round(x/tick) * tick }
	fixed, rate, lapses := pick(0.5, 1, 2, 4), pick(0.05, 0.3, 1, 5), pick(0, 0, 0.3)
	schedule := []func() float64{
		func() float64 { return fixed },
		func() float64 { return pick(0.6, 1.2, 1.8) },
		func() float64 { return between(rng, 1, 6) },
		func() float64 { return 4 * rng.ExpFloat64() },
		func() float64 { return between(rng, 40, 900) },
	}[rng.IntN(5)]
	noWait := rng.IntN(8) == 0
	if noWait {
		schedule = func() float64 { return 0 }
	}
	subject := []func(onset float64) float64{
		func(float64) float64 { return rng.ExpFloat64() / rate },                               // at chance
		func(float64) float64 { return math.NaN() },                                            // silent
		func(float64) float64 { return max(0, 3.5+0.4*rng.NormFloat64()) + pick(0, 0, 0, 99) }, // deaf, and counting
		func(onset float64) float64 { return onset + 0.08 + 0.02*rng.ExpFloat64() },            // very fast
		func(float64) float64 { return between(rng, 0.02, 0.3) },                               // impulsive
		func(onset float64) float64 { return onset + 0.3 + 0.02*rng.NormFloat64() },            // very regular
		func(onset float64) float64 {
			return onset + 0.2 + 0.4*rng.ExpFloat64() + 99*math.Floor(lapses+rng.Float64())
		},
	}[rng.IntN(7)]

	// Blocks reuse one list of onsets and of trial numbers.
	onsets := make([]float64, int(pick(10, 10, 25, 60)))
	for i := range onsets {
		onsets[i] = clock(schedule())
	}
	var trials []truth
	for range int(pick(1, 1, 4)) {
		for _, onset := range onsets {
			t := truth{onset, subject(onset)}
			if t.response > onset+closes || clock(t.response) > onset+closes+0.1 {
				t.response = math.NaN()
			}
			trials = append(trials, truth{onset, clock(t.response)})
		}
	}
	format = Format{Signal: time.Duration(signal * 1e9), Unit: time.Duration(1e9 / scale), FromOnset: rng.IntN(2) == 0 || noWait}
	if closes > signal {
		format.Window = Window{Open: 100 * time.Millisecond, Close: time.Duration(closes * 1e9)}
	}
	if slices.Max(onsets) > 100 && (format.FromOnset || !slices.ContainsFunc(trials, func(t truth) bool { return t.response > t.onset })) { // nothing else tells them from milliseconds
		format.Units = map[string]time.Duration{"onset": format.Unit}
	}
	if format.FromOnset && !slices.ContainsFunc(trials, func(t truth) bool { return !(math.Abs(t.response-t.onset) < 1e-9) }) {
		format.Missing = []string{"none"} // nothing else tells a column of zeros from a code
	}
	header := []string{"trial", "n"}[rng.IntN(2)] + ",onset,response"
	if noWait {
		header, format.Columns = "trial,wait,response", map[string]string{"onset": ""}
	}
	fromPEBL, fiveChoice := format.FromOnset && !noWait && rng.IntN(4) == 0, rng.IntN(8) == 0
	if fromPEBL {
		format.FalseStartsFrom = FromTrialStart
	}
	if fiveChoice {
		header += ",outcome"
	}
	digits := pick(1e3, 1e4, 1e6) / scale
	return tabulate(header, trials, func(i int, t truth) []any {
		outcome := string(t.outcome())
		if t.response > t.onset && i%3 == 0 {
			outcome = "incorrect"
		}
		if fromPEBL && t.response < t.onset {
			t.response = -max(t.response, tick) // 0 would be a reaction time
		} else if format.FromOnset {
			t.response -= t.onset
		}
		cells := []any{i % len(onsets), math.Round(t.onset*scale*digits) / digits, math.Round(t.response*scale*digits) / digits, outcome}
		return cells[:3+count(fiveChoice)]
	}), format, len(trials)
}

func TestHonestTablesTripNoGuardAndLoseNoTrial(t *testing.T) {
	for seed := range 1000 * *moreTables {
		csv, format, n := honestTable(seed)
		if c, err := readTexts(t, format, csv); err != nil || c.Trials() != n || len(c.Warnings) > 0 {
			t.Errorf("table %d (%v, in %v, from onset: %t) has %d of %d trials: %v %v\n%.200q", seed, format.Signal, format.Unit, format.FromOnset, c.Trials(), n, err, c.Warnings, csv)
		}
	}
}
