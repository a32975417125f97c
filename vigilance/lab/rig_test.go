package lab

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/vigilance"
)

// A truth is a trial as it happened, in seconds from its start, with a signal of 2 s. NaN stands for none.
type truth struct{ onset, response float64 }

func (t truth) outcome() vigilance.Outcome {
	switch {
	case math.IsNaN(t.response) && math.IsNaN(t.onset):
		return vigilance.CorrectRejection
	case math.IsNaN(t.response):
		return vigilance.Miss
	case t.response > t.onset:
		return vigilance.Hit
	}
	return vigilance.FalseAlarm
}

func between(rng *rand.Rand, low, high float64) float64 { return low + (high-low)*rng.Float64() }

func toMillisecond(x float64) float64 { return math.Round(x*1000) / 1000 }

// listener returns the trials of a subject who hears about two signals in three.
func listener(seed, n int) (trials []truth) {
	rng := random.New(1, "listener", seed)
	for range n {
		t := truth{toMillisecond(between(rng, 1, 5)), math.NaN()}
		switch draw := rng.Float64(); {
		case draw < 0.2:
			t.response = toMillisecond(between(rng, 0.1, t.onset-0.1))
		case draw < 0.75:
			t.response = toMillisecond(t.onset + between(rng, 0.2, 1.7))
		}
		trials = append(trials, t)
	}
	return trials
}

// tabulate writes a table with a row for each trial. NaN is an empty cell.
func tabulate(header string, trials []truth, row func(i int, t truth) []any) string {
	lines := []string{header}
	for i, t := range trials {
		var cells []string
		for _, cell := range row(i, t) {
			if x, ok := cell.(float64); ok {
				cell = strings.TrimSuffix(text(math.Round(x*1e6)/1e6), "NaN")
			}
			cells = append(cells, fmt.Sprint(cell))
		}
		lines = append(lines, strings.Join(cells, ","))
	}
	return strings.Join(lines, "\n") + "\n"
}

func plainly(trials []truth) string {
	return tabulate("onset,response", trials, func(_ int, t truth) []any { return []any{t.onset, t.response} })
}

// or returns x, or a code in place of NaN.
func or(x float64, code any) any {
	if math.IsNaN(x) {
		return code
	}
	return x
}

// A user has some files and settings, and does as errors say.
type user struct {
	files  map[string]string
	format Format
	filter Filter
}

func (u *user) read(t *testing.T) (*Cohort, error) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range u.files {
		write(t, dir, name, text)
	}
	u.format.Signal = cmp.Or(u.format.Signal, 2*time.Second)
	return Read(t.Context(), []string{dir}, u.format, u.filter)
}

// follow takes the first advice of each refusal until the files are read, and returns the advice that it took.
func (u *user) follow(t *testing.T) (c *Cohort, taken string) {
	t.Helper()
	var steps []string
	for range 4 {
		c, err := u.read(t)
		if err == nil {
			return c, strings.Join(steps, "; ")
		}
		fault, ok := errors.AsType[*input.Error](err)
		if !ok {
			t.Fatal(err)
		}
		i := slices.IndexFunc(fault.Settings, func(s input.Setting) bool { return s.Value != "" })
		if i < 0 {
			t.Fatalf("no advice to follow in: %v", err)
		}
		u.set(t, fault.Settings[i])
		steps = append(steps, fault.Settings[i].String())
	}
	t.Fatalf("still refused after %q", steps)
	return nil, ""
}

// set replaces a setting, as a flag that is typed anew does.
func (u *user) set(t *testing.T, s input.Setting) {
	t.Helper()
	items, pairs := strings.Split(s.Value, ","), map[string]string{}
	for _, item := range items {
		name, value, _ := strings.Cut(item, "=")
		pairs[name] = value
	}
	unit := func(name string) time.Duration { return testassert.Must(time.ParseDuration("1" + name)) }
	switch s.Field {
	case "Format.Columns":
		u.format.Columns = pairs
	case "Format.Missing":
		u.format.Missing = items
	case "Format.FromOnset":
		u.format.FromOnset = s.Value == "true"
	case "Format.Window":
		u.format.Window = Window{Open: testassert.Must(time.ParseDuration(items[0])), Close: testassert.Must(time.ParseDuration(items[1]))}
	case "Format.Unit":
		u.format.Unit, u.format.Units = unit(s.Value), nil
	case "Format.Units":
		u.format.Unit, u.format.Units = 0, map[string]time.Duration{}
		for role, name := range pairs {
			u.format.Units[role] = unit(name)
		}
	case "Filter.Matches":
		u.filter.Matches = matches(items...)
	default:
		t.Fatalf("cannot follow %v", s)
	}
}

func matches(rules ...string) (all []Match) {
	for _, rule := range rules {
		m, _ := input.ParseMatch(rule)
		all = append(all, m)
	}
	return all
}

// holdsTruth checks that a cohort is one subject with these trials, in this order.
func holdsTruth(t *testing.T, c *Cohort, want []truth) {
	t.Helper()
	if len(c.Subjects) != 1 || c.Trials() != len(want) {
		t.Fatalf("%d trials of %d subjects, want %d of one", c.Trials(), len(c.Subjects), len(want))
	}
	differ := func(a, b float64) bool { return math.IsNaN(a) != math.IsNaN(b) || math.Abs(a-b) > 1e-9 }
	for i, got := range c.Subjects[0].Trials {
		if w := want[i]; got.Outcome != w.outcome() || differ(got.Response, w.response) || got.Signalled() && differ(got.Noise, w.onset) {
			t.Fatalf("trial %d is %+v, want %+v", i+1, got, w)
		}
	}
}

// warns checks that there is one warning for each of some phrases, and no other.
func warns(t *testing.T, c *Cohort, phrases ...string) {
	t.Helper()
	if !slices.EqualFunc(c.Warnings, phrases, func(m input.Message, phrase string) bool { return strings.Contains(m.Text, phrase) }) {
		t.Errorf("warnings are %q, want %q", c.Warnings, phrases)
	}
}
