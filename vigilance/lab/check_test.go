package lab

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/internal/testassert"
)

func TestFollowingTheAdviceGivesTheTrialsAsTheyHappened(t *testing.T) {
	const ms, plain = time.Millisecond, "onset,response"
	fromOnset := Format{FromOnset: true}
	for _, test := range []struct {
		name, header string
		row          func(i int, t truth) []any
		format       Format
		advice       string
	}{
		{"milliseconds", plain, func(_ int, t truth) []any { return []any{1000 * t.onset, 1000 * t.response} }, Format{}, "Format.Unit = ms"},
		{"seconds taken for milliseconds", plain, func(_ int, t truth) []any { return []any{t.onset, t.response} }, Format{Unit: ms}, "Format.Unit = s"},
		{"onsets in milliseconds", plain, func(_ int, t truth) []any { return []any{1000 * t.onset, t.response - t.onset} }, fromOnset, "onset=ms,response=s"},
		{"one unit for both", plain, func(_ int, t truth) []any { return []any{1000 * t.onset, t.response} }, Format{Unit: ms}, "onset=ms,response=s"},
		{"responses in milliseconds", plain, func(_ int, t truth) []any { return []any{t.onset, 1000 * t.response} }, Format{}, "onset=s,response=ms"},
		{"a session's clock", "onset,response,pupil,began", func(i int, t truth) []any {
			start := 7.25 * float64(i)
			return []any{start + t.onset, start + t.response, 0.5, start}
		}, Format{}, "start=began"},
		{"a session's clock in milliseconds", "onset,response,noise_on,trial_start", func(i int, t truth) []any {
			start := 9e5 + 8000*float64(i)
			return []any{start + 1000*t.onset, 1000 * (t.response - t.onset), start + 100, start}
		}, fromOnset, "start=trial_start; Format.Unit = ms"},
		{"a deadline", plain, func(i int, t truth) []any { return []any{t.onset, or(t.response-t.onset, 2+0.004*float64(i%5))} }, fromOnset, "Format.Window = 0s,1.999s"},
		{"a deadline a frame short", plain, func(_ int, t truth) []any { return []any{t.onset, or(t.response, t.onset+1.983)} }, Format{}, "Format.Window = 0s,1.982s"},
		{"a deadline before the signal ends", plain, func(_ int, t truth) []any { return []any{t.onset, or(t.response-t.onset, 1.8)} }, fromOnset, "Format.Window = 0s,1.799s"},
		{"a deadline after it", plain, func(_ int, t truth) []any { return []any{t.onset, or(t.response-t.onset, 5.0)} }, fromOnset, "Format.Window = 0s,2s"},
		{"the trial's end", plain, func(i int, t truth) []any { return []any{t.onset, or(t.response, 7+0.001*float64(i%2))} }, Format{}, "Format.Missing = 7"},
		{"zero, and empty cells too", plain, func(i int, t truth) []any { return []any{t.onset, or(t.response, []any{0, 0, 0, ""}[i%4])} }, Format{}, "Format.Missing = 0"},
		{"999 ms, and empty cells too", plain, func(i int, t truth) []any {
			return []any{1000 * t.onset, or(1000*(t.response-t.onset), []any{999, 999, 999, ""}[i%4])}
		}, Format{Unit: ms, FromOnset: true}, "Format.Missing = 999"},
		{"-1 from the onset", plain, func(_ int, t truth) []any { return []any{t.onset, or(t.response-t.onset, -1)} }, fromOnset, "Format.Missing = -1"},
		{"words", plain, func(i int, t truth) []any {
			return []any{t.onset, or(t.response, []any{"inf", "--", "undefined"}[i%3])}
		}, Format{}, "undefined"},
		{"reaction times beside a session's clock", "start,onset,response", func(i int, t truth) []any {
			start := 900 + 8*float64(i)
			return []any{start, start + t.onset, t.response - t.onset}
		}, Format{}, "Format.FromOnset = true"},
		{"times of day", "start,onset,response", func(i int, t truth) []any {
			at := func(x float64) string {
				return time.Unix(8*int64(i), 0).Add(time.Duration(math.Round(x*1000)) * ms).UTC().Format("2006-01-02 15:04:05.000")
			}
			if math.IsNaN(t.response) {
				return []any{at(0), at(t.onset), ""}
			}
			return []any{at(0), at(t.onset), at(t.response)}
		}, Format{}, ""},
		{"times from the start taken for reaction times", plain, func(_ int, t truth) []any { return []any{t.onset, t.response} },
			Format{FromOnset: true, Window: Window{Close: 1750 * ms}}, "Format.FromOnset = false"},
		{"a deadline with a thin edge", plain, func(i int, t truth) []any {
			return []any{t.onset, or(t.response-t.onset, 1.99-0.002*float64(max(0, i/8-6)))}
		}, fromOnset, "Format.Window"},
		{"thousands separators", plain, func(_ int, t truth) []any {
			group := func(x float64) string {
				return strings.NewReplacer(`"0.`, `"`, ".", ",", "NaN", "").Replace(fmt.Sprintf(`"%.3f"`, x))
			}
			return []any{group(t.onset), group(t.response)}
		}, Format{}, "Format.Unit = ms"},
		{"negative reaction times", plain, func(_ int, t truth) []any { return []any{t.onset, t.response - t.onset} }, Format{}, "Format.FromOnset = true"},
	} {
		t.Run(test.name, func(t *testing.T) {
			want := listener(1, 80)
			u := user{files: map[string]string{"day.csv": tabulate(test.header, want, test.row)}, format: test.format}
			c, advice := u.follow(t)
			if !strings.Contains(advice, test.advice) {
				t.Errorf("the advice was %q, want %q", advice, test.advice)
			}
			holdsTruth(t, c, want)
			warns(t, c)
		})
	}
}

func TestShortTablesShowTogetherWhatNoneShowsAlone(t *testing.T) {
	u, want := user{files: map[string]string{}, format: Format{FromOnset: true}}, listener(2, 80)
	for day := range 20 {
		u.files[fmt.Sprintf("day%d.csv", day+1)] = tabulate("subject,onset,response", want[4*day:][:4], func(_ int, t truth) []any {
			return []any{"m1", t.onset, or(t.response-t.onset, 2.001)}
		})
	}
	c, _ := u.follow(t)
	holdsTruth(t, c, want)
}

func TestReactionTimesAreNotTakenForFalseAlarms(t *testing.T) {
	want := slices.DeleteFunc(listener(3, 80), func(t truth) bool { return t.response < t.onset })
	u := user{files: map[string]string{"day.csv": tabulate("onset,response", want, func(_ int, t truth) []any { return []any{t.onset, t.response - t.onset} })}}
	certain := user{files: u.files, format: Format{FromStart: true}}
	c, _ := u.follow(t)
	holdsTruth(t, c, want)
	warns(t, testassert.Must(certain.read(t)))

	// With no miss, this is just what an impulsive subject does.
	u = user{files: map[string]string{"day.csv": "onset,response\n3,0.4\n2,0.31\n4.5,0.52\n2.5,0.47\n"}}
	warns(t, testassert.Must(u.read(t)), "Format.FromOnset = true")
}

func TestTimesTooShortForAnyUnitAreRefused(t *testing.T) {
	refused(t, "onset,response\n0.00005,0.00006\n0.00002,\n", Format{}, "too short", "convert")
}

func TestMillisecondsThatCouldBeSecondsAreSaid(t *testing.T) {
	u := user{files: map[string]string{"day.csv": "onset,response\n300,0.41\n500,0.38\n"}, format: Format{FromOnset: true}}
	_, err := u.read(t)
	testassert.Refusal(t, err, "onset=ms,response=s", "onset=s,response=s")
	u.format.Units = map[string]time.Duration{"onset": time.Second}
	holdsTruth(t, testassert.Must(u.read(t)), []truth{{300, 300.41}, {500, 500.38}})

	// Only the times under a second show that the full stops group thousands.
	u = user{files: map[string]string{"day.csv": "onset;response\n2.500;3.100\n800;1.250\n4.000;\n"}}
	c, _ := u.follow(t)
	holdsTruth(t, c, []truth{{2.5, 3.1}, {0.8, 1.25}, {4, math.NaN()}})
}

func TestScreensOfInstructionsAreNotCatchTrials(t *testing.T) {
	want := append(listener(4, 20), truth{math.NaN(), math.NaN()})
	text := tabulate("onset,response,loop.thisN,text.started", want, func(i int, t truth) []any { return []any{t.onset, t.response, i, ""} })
	u := user{files: map[string]string{"p1.csv": strings.Replace(text, "\n", "\n,,,0.02\n", 1) + ",1.5,,140\n"}, format: Format{CatchLength: 6 * time.Second}}
	c, advice := u.follow(t)
	holdsTruth(t, c, want)
	if advice != "Filter.Matches = loop.thisN=" || c.Excluded[0].Trials != 2 {
		t.Errorf("the advice was %q, and left out %v", advice, c.Excluded)
	}
}

func TestRowsSavedTwiceCountOnce(t *testing.T) {
	want := listener(5, 60)
	named := func(subject string, trials ...[]truth) string {
		return tabulate("subject,onset,response", slices.Concat(trials...), func(_ int, t truth) []any { return []any{subject, t.onset, t.response} })
	}
	var growing [][]truth
	for n := range want {
		growing = append(growing, want[:n+1])
	}
	for name, files := range map[string]map[string]string{
		"appended":             {"a.csv": named("m", want[:20], want[:45], want)},
		"appended every trial": {"a.csv": named("m", growing...)},
		"an autosave":          {"a_autosave.csv": named("m", want[:12]), "b.csv": named("m", want)},
		"another format":       {"a.csv": named("m", want), "a.tsv": strings.ReplaceAll(named("m", want), ",", "\t")},
		"as another session": {"a.csv": tabulate("session,onset,response", slices.Concat(want, want), func(i int, t truth) []any {
			return []any{i / len(want), t.onset, t.response}
		})},
		"pasted twice": {"a.csv": named("m", want[:40], want[25:])},
		"one row twice": {"a.csv": tabulate("trial,onset,response", slices.Insert(slices.Clone(want), 7, want[7]), func(i int, t truth) []any {
			return []any{i - min(i/8, 1), t.onset, t.response}
		})},
	} {
		t.Run(name, func(t *testing.T) {
			c := testassert.Must((&user{files: files}).read(t))
			holdsTruth(t, c, want)
			warns(t, c, "counted once")
			if trials := c.Subjects[0].Trials; trials[0].Session != trials[59].Session {
				t.Errorf("the session is split into %q and %q", trials[0].Session, trials[59].Session)
			}
		})
	}
	_, err := (&user{files: map[string]string{"a.csv": named("m1", want), "b.csv": named("m2", want)}}).read(t)
	testassert.Refusal(t, err, "b.csv, row 2", "another subject")
}

func TestSilentSessionsOnOneScheduleAreNotCopies(t *testing.T) {
	silent := tabulate("subject,onset,response", listener(9, 30), func(_ int, t truth) []any { return []any{"m", t.onset, ""} })
	c := testassert.Must((&user{files: map[string]string{"day1.csv": silent, "day2.csv": silent}}).read(t))
	warns(t, c)
	if c.Trials() != 60 {
		t.Errorf("%d trials, want both days' 30", c.Trials())
	}
}

func TestReactionTimesWithNoMissesOrShortWaitsAreDoubted(t *testing.T) {
	rng := random.New(1, "doubted", 0)
	for column, longestWait := range map[string]float64{"response": 5, "rt": 0.7} {
		text := tabulate("onset,"+column, make([]truth, 100), func(int, truth) []any {
			return []any{toMillisecond(between(rng, longestWait/5, longestWait)), toMillisecond(between(rng, 0.25, 0.7))}
		})
		u := user{files: map[string]string{"day.csv": text}, format: Format{Columns: map[string]string{"response": column}}}
		warns(t, testassert.Must(u.read(t)), "like reaction times")
	}
}

func TestTheAdvisedWindowPartsTheSlowestHitFromTheEarliestDeadline(t *testing.T) {
	want := append(listener(1, 200), truth{3, 4.966}, truth{2, math.NaN()}, truth{4, math.NaN()})
	text := tabulate("onset,response", want, func(i int, t truth) []any {
		return []any{t.onset, or(t.response-t.onset, 2-0.004*float64(max(0, i-199)))}
	})
	c, _ := (&user{files: map[string]string{"day.csv": text}, format: Format{FromOnset: true}}).follow(t)
	holdsTruth(t, c, want)
}
