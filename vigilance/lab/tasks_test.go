package lab

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/vigilance"
)

func described(c *Cohort) Description { return c.Select(c.Subjects[0].Trials).Describe() }

func warnsOnce(t *testing.T, c *Cohort, part string) {
	t.Helper()
	if got := fmt.Sprint(c.Warnings); part == "" && len(c.Warnings) > 0 || part != "" && (len(c.Warnings) != 1 || !strings.Contains(got, part)) {
		t.Errorf("the warnings are %s, want %q", got, part)
	}
}

// fiveChoice has three hits, two incorrect responses, a miss and two false alarms, under the given heading and words.
func fiveChoice(heading string, hit, incorrect, miss, early string) string {
	return fmt.Sprintf("onset,response,%s\n5,5.4,%[2]s\n7,8.9,%[3]s\n5,,%[4]s\n9,9.6,%[2]s\n7,3.1,%[5]s\n5,5.2,%[3]s\n7,7.8,%[2]s\n9,6.3,%[5]s\n", heading, hit, incorrect, miss, early)
}

func TestAnIncorrectResponseIsNoHit(t *testing.T) {
	coded := Format{Columns: map[string]string{"outcome": "result"}, Outcomes: map[string]string{"hit": "1", "incorrect": "2", "miss": "3", "false_alarm": "4"}}
	for _, example := range []struct {
		text    string
		format  Format
		warning string
	}{
		{fiveChoice("outcome", "hit", "incorrect", "miss", "false_alarm"), Format{}, ""},
		{fiveChoice("result", "1", "2", "3", "4"), coded, ""},
		{fiveChoice("poke", "Correct", "Incorrect", "Omission", "Premature"), Format{}, `"poke" is taken for the outcomes`},
	} {
		c := testassert.Must(read(t, example.text, example.format, Filter{}))
		warnsOnce(t, c, example.warning)
		d := described(c)
		if got := [...]int{d.Hits, d.Incorrect, d.Misses, d.FalseAlarms, d.CorrectRejections}; got != [...]int{3, 2, 1, 2, 0} {
			t.Errorf("%q has the counts %v", example.text, got)
		}
		testassert.Near(t, "hit rate", d.HitRate.Mean, 3.0/8, 1e-12)
		testassert.Near(t, "accuracy", d.Accuracy.Mean, 3.0/5, 1e-12)
		testassert.Near(t, "reaction time of hits", d.ReactionTime.Mean, 0.6, 1e-12)
		testassert.Near(t, "signals answered", d.DetectionChance.Mean, 5.0/6, 1e-12)
		testassert.Near(t, "hazard in signal", d.SignalHazard.Mean, 5/(0.4+1.9+3+0.6+0.2+0.8), 1e-12)
	}
}

func TestAColumnOfOutcomesThatWasNotUsedIsPointedOut(t *testing.T) {
	for text, warning := range map[string]string{
		fiveChoice("result", "1", "2", "3", "4"):                            `the column "result" tells some of them apart`,
		fiveChoice("poke", "correct", "incorrect", "incorrect", "too soon"): `the column "poke" tells some of them apart`,
		fiveChoice("result", "1", "1", "3", "4"):                            "", // it says no more than the times
		fiveChoice("hole", "1", "2", "3", "4"):                              "",
	} {
		warnsOnce(t, testassert.Must(read(t, text, Format{}, Filter{})), warning)
	}
}

func TestOneUnknownWordDoesNotHideTheOutcomes(t *testing.T) {
	refused(t, fiveChoice("poke", "correct", "incorrect", "omission", "premature")+"5,5.9,perseverative\n", Format{}, `"perseverative" is not an outcome`)
}

func TestATableWithNoWaitGivesOnlyWhatNeedsNone(t *testing.T) {
	format := Format{Columns: map[string]string{"onset": ""}, Unit: time.Millisecond, Window: Window{Open: QuickestReaction, Close: 3 * time.Second}}
	c := testassert.Must(read(t, "trial,response\n1,250\n2,400\n3,60\n4,500\n5,\n6,200\n7,-730\n8,1250\n", format, Filter{}))
	d := described(c)
	if d.Hits != 5 || d.Misses != 1 || d.FalseAlarms != 2 || d.DPrime.Exists() || d.NoiseHazard.Exists() || d.FalseAlarmChance.Exists() || d.Accuracy.Exists() {
		t.Errorf("the description is %+v", d)
	}
	testassert.Near(t, "median", d.MedianReactionTime.Mean, 0.4, 1e-12)
	testassert.Near(t, "speed", d.ResponseSpeed.Mean, (4+2.5+2+5+0.8)/5, 1e-12)
	testassert.Near(t, "lapses, from 500 ms up", d.LapseRate.Mean, 3.0/6, 1e-12)
	c.Lapse = 355 * time.Millisecond
	testassert.Near(t, "lapses at a stated limit", described(c).LapseRate.Mean, 4.0/6, 1e-12)
}

func TestNoGoTrialsNeedNoWaitForADPrime(t *testing.T) {
	var text strings.Builder
	for i := range 100 {
		kind, responds := "go", i%10 != 1
		if i%5 == 0 {
			kind, responds = "stop", i%20 == 0
		}
		fmt.Fprintf(&text, "%d,%s,%s\n", i, kind, map[bool]string{true: fmt.Sprint(0.3 + float64(i*37%101)/400)}[responds])
	}
	format := Format{Columns: map[string]string{"onset": ""}, NoGo: []Match{{Column: "kind", Value: "stop"}}}
	d := described(testassert.Must(read(t, "trial,kind,response\n"+text.String(), format, Filter{})))
	if d.NoGoTrials != 20 || d.NoGoResponses != 5 {
		t.Errorf("%d of %d no-go trials were answered, want 5 of 20", d.NoGoResponses, d.NoGoTrials)
	}
	testassert.Near(t, "probit(7/8) - probit(1/4)", d.DPrime.Mean, 1.150349+0.674490, 1e-5)
}

func TestAFalseStartMayBeTimedFromTheStartOfTheWait(t *testing.T) {
	const text = "sub,ISI,response,type\n1,4,0.25,2\n1,8,-3,1\n1,6,0.5,2\n"
	format := Format{Columns: map[string]string{"onset": "ISI"}, FromOnset: true}
	refused(t, text, format, "PEBL", "Format.FalseStartsFrom = trial")
	for origin, at := range map[Origin]int{FromTrialStart: 3, FromSignal: 5} {
		format.FalseStartsFrom = origin
		readsAs(t, fmt.Sprintf("hit 4 4.25  1; false_alarm %d %[1]d  1; hit 6 6.5  1; ", at), text, format)
	}
	format.FalseStartsFrom = FromTrialStart
	refused(t, text+"1,2,-2.5,1\n", format, "row 5", "after its signal")
}

const sounds = `trial,tone,onset,response,pupil
1,0,1,,10
1,0,4,,11
1,1,7,7.5,12
2,0,1,,20
3,0,1,,30
3,0,4,,31
3,0,7,,32
4,0,1,,40
4,0,4,4.4,41
`

func TestTrialsOfSeveralRowsKeepEachStimulusAndMayBeCut(t *testing.T) {
	format := Format{RowPerStimulus: true, NoGo: []Match{{Column: "tone", Value: "0"}}, Terms: []string{"pupil"}}
	c := testassert.Must(read(t, sounds, format, Filter{}))
	var got []string
	for _, trial := range c.Subjects[0].Trials {
		got = append(got, string(trial.Outcome))
		for _, s := range trial.Stimuli() {
			got = append(got, fmt.Sprint(s.Onset, "=", s.Extra[slices.Index(trial.Columns(), "pupil")]))
		}
	}
	// The third trial got as far as signals ever come, so it was a catch trial.
	if want := "hit 1=10 4=11 7=12 cut 1=20 correct_rejection 1=30 4=31 7=32 false_alarm 1=40 4=41"; strings.Join(got, " ") != want {
		t.Errorf("the trials are %v, want %s", got, want)
	}
	if d := described(c); d.Cut != 1 || d.CorrectRejections != 1 || c.Cut != 1 {
		t.Errorf("the description is %+v", d)
	}
	format.CatchLength = 4 * time.Second
	if c := testassert.Must(read(t, sounds, format, Filter{})); c.Cut != 0 {
		t.Errorf("%d trials of a catch trial's length are cut", c.Cut)
	}
	// A fit's own table of trials can be read again.
	trial := testassert.Must(read(t, "onset,response,outcome,duration\n2,2.5,hit,\n,,cut,4\n", Format{}, Filter{})).Subjects[0].Trials[1]
	if trial.Outcome != vigilance.Cut || trial.Noise != 4 || !math.IsNaN(trial.Response) {
		t.Errorf("a cut trial reads as %+v", trial)
	}
}

func TestNAIsAConditionUnlessItLooksMissing(t *testing.T) {
	table := func(conditions string) string {
		text := []string{"onset,response,condition"}
		for i, name := range strings.Fields(conditions) {
			text = append(text, fmt.Sprintf("%d,%g,%s", 2+i*7%5, float64(2+i*7%5)+0.3+float64(i*i%17)/20, name))
		}
		return strings.Join(text, "\n")
	}
	for _, conditions := range []string{"DA NA ACh NA DA ACh", "saline NA NA saline", `"a" "a" "a" "a" "a" "a" "a" "NA"`, `NA "a,b" DA NA`, "NA NA"} {
		if c := testassert.Must(read(t, table(conditions), Format{}, Filter{})); !slices.Contains(c.Conditions(), "NA") {
			t.Errorf("%s has the conditions %v", conditions, c.Conditions())
		}
	}
	for _, conditions := range []string{"a a a a NA b b b b", `"DA" NA "DA" NA`, "1 NA 2 NA"} {
		refused(t, table(conditions), Format{}, "the condition is missing")
	}
}

func TestGroupsMayEachNumberTheirSubjects(t *testing.T) {
	const text = "genotype,mouse,onset,response\nko,1,2,2.5\nko,2,3,3.4\nwt,1,4,4.7\nwt,2,1,1.6\n"
	format := Format{Columns: map[string]string{"subject": "genotype+mouse"}, Terms: []string{"genotype"}}
	var got []string
	for _, s := range testassert.Must(read(t, text, format, Filter{Matches: []Match{{Column: "subject", Value: "ko_2"}}})).Subjects {
		got = append(got, s.Name, s.Trials[0].Extra()[0])
	}
	if want := "ko_1 ko wt_1 wt wt_2 wt"; strings.Join(got, " ") != want {
		t.Errorf("the subjects and their genotypes are %v, want %s", got, want)
	}
	refused(t, text+",3,2,2.2\n", format, "row 6", "the subject is missing")
}

func wantCounts(t *testing.T, c *Cohort, hits, incorrect, misses, falseAlarms int) {
	t.Helper()
	d := described(c)
	if got, want := [...]int{d.Hits, d.Incorrect, d.Misses, d.FalseAlarms}, [...]int{hits, incorrect, misses, falseAlarms}; got != want {
		t.Errorf("the counts are %v, want %v", got, want)
	}
}

func TestAFalseStartWithNoTimeIsNoLapse(t *testing.T) {
	for _, example := range []struct {
		time, mark, unmarked string
		match                Match
	}{
		{"-1", "a", "a", Match{Column: "response", Value: "-1"}},
		{"0", "a", "a", Match{Column: "response", Value: "0"}},
		{"FS", "a", "a", Match{Column: "response", Value: "FS"}},
		{"", "1", "0", Match{Column: "false_start", Value: "1"}},
		{"1.%d3", "True", "False", Match{Column: "false_start", Value: "True"}},
		{"", "too early", "valid", Match{Column: "type", Value: "too early"}},
	} {
		rows := []string{"onset,response," + strings.Replace(example.match.Column, "response", "form", 1)}
		for i := range 60 {
			time, mark := fmt.Sprintf("%.3f", 0.2+float64(i*37%61)/300), example.unmarked
			if i%10 == 3 {
				time, mark = strings.Replace(example.time, "%d", fmt.Sprint(i/10), 1), example.mark
			}
			rows = append(rows, fmt.Sprintf("%.3f,%s,%s", 2+float64(i*23%61)/8, time, mark))
		}
		text, format := strings.Join(rows, "\n"), Format{FromOnset: true}
		c, err := read(t, text, format, Filter{})
		if err != nil {
			testassert.Refusal(t, err, "Format.Premature", example.match.String())
		} else {
			warnsOnce(t, c, example.match.String())
		}
		format.Premature = []Match{example.match}
		if example.time != "1.%d3" {
			refused(t, text, format, "does not time false starts", "onset=")
		}
		format.Columns = map[string]string{"onset": ""}
		c = testassert.Must(read(t, text, format, Filter{}))
		warnsOnce(t, c, "")
		wantCounts(t, c, 54, 0, 0, 6)
		testassert.Near(t, "lapses", described(c).LapseRate.Mean, 0, 0)
	}
}

func TestAMarkTellsWrongResponsesFromRight(t *testing.T) {
	text := fiveChoice("correct", "1", "0", "0", "0")
	warnsOnce(t, testassert.Must(read(t, text, Format{}, Filter{})), "correct=0")
	c := testassert.Must(read(t, text, Format{Incorrect: []Match{{Column: "correct", Value: "0"}}}, Filter{}))
	warnsOnce(t, c, "")
	wantCounts(t, c, 3, 2, 1, 2)
}

func TestEachKindOfResponseMayHaveItsOwnColumn(t *testing.T) {
	const text = "right,wrong,outcome\n0.41,,correct\n,0.93,incorrect\n,,omission\n,,premature\n0.62,,correct\n"
	joined := Format{Columns: map[string]string{"onset": "", "response": "right+wrong"}}
	c := testassert.Must(read(t, text, joined, Filter{}))
	warnsOnce(t, c, "")
	wantCounts(t, c, 2, 1, 1, 1)
	testassert.Near(t, "the wrong response's time", c.Subjects[0].Trials[1].ReactionTime(), 0.93, 1e-12)
	refused(t, text+"0,0.55,incorrect\n", joined, "row 7", `in "right" too`)

	alone := Format{Columns: map[string]string{"onset": "", "response": "right"}, Incorrect: []Match{{Column: "error", Value: "1"}}}
	warnsOnce(t, testassert.Must(read(t, "right,wrong,error\n0.41,,0\n,0.93,1\n", alone, Filter{})), "response=right+NAME")

	either := Format{Columns: map[string]string{"onset": "", "response": "right|wrong"}}
	warnsOnce(t, testassert.Must(read(t, "right,wrong\n0.41,\n,0.93\n", either, Filter{})), "response=right+wrong")
}
