package eyelink_test

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/heed-models/heed/internal/eyelink"
	"github.com/heed-models/heed/internal/testassert"
)

const preamble = "** CONVERTED FROM s01.edf using edfapi 4.2\n**\n\nMSG\t10 DISPLAY_COORDS 0 0 1919 1079\n"

func efix(eye string, start, end int, x string) string {
	return fmt.Sprintf("SFIX %s   %d\n%d\t  500.0\t  400.0\t 1012.0\t...\nEFIX %s   %d\t%d\t%d\t  %s\t  400.0\t   1012\n", eye, start, start, eye, start, end, end-start+2, x)
}

// columns returns some columns of a recording's report, for the fixations during each display, with a space between cells
// and a bar between rows.
func columns(text string, marks eyelink.Marks, names ...string) string {
	report := testassert.Must(eyelink.Parse("s01.asc", preamble+text)).Report(marks)
	var rows []string
	for _, row := range report.Rows() {
		cell := func(name string) string { return row[slices.Index(report.Header, name)] }
		before := func(a, b string) bool { // all the times have three digits, or none
			return len(cell(a)) == 3 && len(cell(b)) == 3 && cell(a) <= cell(b)
		}
		if before(eyelink.End, eyelink.Onset) || before(eyelink.Offset, eyelink.Start) {
			continue
		}
		var cells []string
		for _, name := range names {
			cells = append(cells, cell(name))
		}
		rows = append(rows, strings.Join(cells, " "))
	}
	return strings.Join(rows, "|")
}

func TestATrialHasTheFixationsDuringItsDisplay(t *testing.T) {
	early, start, later, last := efix("R", 110, 190, "1"), efix("R", 210, 390, "2"), efix("R", 410, 590, "3"), efix("R", 610, 790, "4")
	const open, blink = "MSG\t100 TRIALID 7\n", "SSACC R 392\nSBLINK R 394\n396\t .\t .\t 0.0\t...\nEBLINK R 394\t404\t12\nESACC R 392\t408\t18\t1\t1\t1\t1\t0.1\t30\n"
	for name, c := range map[string][2]string{
		"no picture":         {open + early + start + blink + later, "1|2|3"},
		"a picture":          {open + early + "MSG\t300 !V IMGLOAD FILL a.png\n" + start + later, "2|3"},
		"a late message":     {open + early + start + later + "MSG\t600 300 !V IMGLOAD FILL a.png\n", "2|3"},
		"SYNCTIME":           {open + "MSG\t105 !V IMGLOAD FILL a.png\n" + early + "MSG\t300 SYNCTIME\n" + start + later, "2|3"},
		"a cleared screen":   {open + "MSG\t300 !V IMGLOAD FILL a.png\n" + start + "MSG\t500 !V CLEAR 0 0 0\n" + later + last, "2|3"},
		"TRIAL_RESULT":       {open + start + "MSG\t500 TRIAL_RESULT 0\n" + later + last, "2|3"},
		"named afterwards":   {open + early + start + "END\t400 \tSAMPLES\tEVENTS\nMSG\t405 !V IMGLOAD FILL a.png\n", "1|2"},
		"unbroken recording": {open + start + "MSG\t450 TRIAL_RESULT 0\nMSG\t500 TRIALID 8\n" + later + last, "2|3|3|4"},
		"no TRIALID":         {"START\t100 \tRIGHT\tEVENTS\n" + early + "START\t400 \tRIGHT\tEVENTS\n" + later, "1|3"},
		"both eyes":          {open + efix("R", 110, 190, "1") + efix("L", 110, 192, ".") + efix("L", 210, 390, "2"), ".|2|1"},
		"TRIALID:7":          {"MSG\t200 TRIALID:7\n" + early + start, "2"},
		"cleared to draw":    {open + start + "MSG\t300 !V CLEAR 9 9 9\nMSG\t300 !V FIXPOINT 0 0 0 0 0 0 5 5 8 0\n" + later, "2|3"},
		"Experiment Builder": {open + early + "MSG\t292 -8 DISPLAY_SEARCH\nMSG\t292 -8 !V DRAW_LIST a.vcl\n" + start + later + "MSG\t592 -8 DISPLAY_FEEDBACK\n" + last, "2|3"},
		"after the result":   {open + start + later + "MSG\t600 TRIAL_RESULT 0\nMSG\t605 200 SYNCTIME\n", "2|3"},
		"no fixation":        {open + "MSG\t105 TRIALID 8\n" + early, ".|1"},
		"a cue and a mask": {open + "MSG\t105 !V IMGLOAD FILL cue.png\n" + early + "MSG\t300 !V IMGLOAD FILL a.png\n" + start + "MSG\t500 !V IMGLOAD FILL mask.png\n" +
			later + last + "MSG\t800 !V TRIAL_VAR cue cue.png\nMSG\t800 !V TRIAL_VAR array a\n", "2|3"},
	} {
		for _, ending := range []string{"\n", "\r\n"} {
			if got := columns(strings.ReplaceAll(c[0], "\n", ending), eyelink.Marks{}, eyelink.X); got != c[1] {
				t.Errorf("%s: fixations %s, want %s", name, got, c[1])
			}
		}
	}
}

func TestNamedMarksOverrideTheDrawing(t *testing.T) {
	trial := func(picture string) string {
		return "MSG\t100 TRIALID 1\n" + efix("R", 110, 190, "1") + "MSG\t200 search on early\nMSG\t300 SEARCH_ON 12\n" + efix("R", 210, 390, "2") + efix("R", 410, 590, "3") +
			"MSG\t600 !V IMGLOAD FILL " + picture + "\n" + efix("R", 610, 790, "4") + "MSG\t800 KEY\n" + efix("R", 810, 890, "5") + "MSG\t900 !V TRIAL_VAR array a\nMSG\t900 !V TRIAL_VAR shown 400\n"
	}
	for _, c := range []struct{ picture, onset, offset, want string }{
		{"a.png", "SEARCH_ON", "", "2|3|4|5"}, {"feedback.png", "SEARCH_ON", "", "2|3"}, {"a.png", "SEARCH_ON", "key", "2|3|4"},
		{"a.png", "shown", "never", "3|4|5"}, {"a.png", "IMGLOAD", "", "4|5"},
	} {
		if got := columns(trial(c.picture), eyelink.Marks{Display: "array", Onset: c.onset, Offset: c.offset}, eyelink.X); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestVariablesBetweenTrialsFindTheirOwn(t *testing.T) {
	for layout, want := range map[string]string{
		"(a)(b)(c)": "a|b|c", "a()b()c()": "a|b|c", "()a()b()c": "a|b|c", "a(b(c(": "a|b|c", "(a(b(c": "a|b|c", "z(a)y(b)(c)x": "a|b|c", "a()b()c(": "a|b|c",
	} {
		var text strings.Builder
		for i, step := range layout {
			message := cmp.Or(map[rune]string{'(': "TRIALID", ')': "TRIAL_RESULT 0"}[step], "!V TRIAL_VAR array "+string(step))
			fmt.Fprintf(&text, "MSG\t%d %s\n", 100+i, message)
		}
		if got := columns(efix("R", 20, 900, "1")+text.String(), eyelink.Marks{}, "array"); got != want {
			t.Errorf("%s gives %s, want %s", layout, got, want)
		}
	}
}

func TestFeedbackIsNotTakenForTheDisplay(t *testing.T) {
	text := bytes.NewBufferString(efix("R", 20, 900, "1"))
	for i, feedback := range []string{"right", "right", "wrong", "right"} {
		fmt.Fprintf(text, "MSG\t%d TRIALID\nMSG\t%[1]d !V IMGLOAD FILL %d.png\nMSG\t%d !V IMGLOAD FILL %s.png\n", 100*(i+1), i, 100*(i+1)+80, feedback)
	}
	if got := columns(text.String(), eyelink.Marks{}, eyelink.Picture, eyelink.Offset); got != "0.png 180|1.png 280|2.png 380|3.png 480" {
		t.Errorf("got %s", got)
	}
}

func TestMessagesBecomeColumns(t *testing.T) {
	text := "MSG\t20 TRIAL_VAR_LABELS load\n" +
		"MSG\t100 TRIALID a 1\nMSG\t120 -5 array on\nMSG\t120 !V IMGLOAD CENTER my pictures\\a.png 960 500\n" + efix("L", 110, 190, "1") + "MSG\t200 !V IMGLOAD FILL blank.png\n" +
		"MSG\t210 !V TRIAL_VAR cue red mug\nMSG\t211 TRIAL_RESULT 0\n" +
		"MSG\t300 TRIALID aborted\n" +
		"MSG\t400 TRIALID b\nMSG\t400 !V IMGLOAD TOP_LEFT b.png 10 20 800 600\nMSG\t500 !V IMGLOAD FILL blank.png\nMSG\t500 !V TRIAL_VAR_DATA high\n" +
		"MSG\t600 TRIALID c\nMSG\t600 !V IMGLOAD FILL c.png\nMSG\t700 !V IMGLOAD FILL blank.png\nMSG\t700 !V TRIAL_VAR cue\n"
	for want, names := range map[string][]string{
		"1 a 1 my pictures/a.png|2 b b.png|3 c c.png": {"TRIAL_INDEX", "TRIALID", eyelink.Picture},
		"red mug  120| high 400|  600":                {"cue", "load", eyelink.Onset},
		" 500  |10  800 600| 540 1920 1080":           {"picture_left", "picture_centre_y", "picture_width", "picture_height"},
	} {
		if got := columns(text, eyelink.Marks{}, names...); got != want {
			t.Errorf("%v are %q, want %q", names, got, want)
		}
	}
}

func TestFaultyRecordingsAreRefused(t *testing.T) {
	const open = "MSG\t100 TRIALID 1\n"
	for want, text := range map[string]string{
		"no fixations":         open + "110\t 1.0\t 2.0\t 900.0\t...\n",
		"HREF":                 open + "EVENTS\tHREF\tRIGHT\tRATE\t500.00\n",
		"row 6: expected EFIX": open + "EFIX R   110\t190\t82\t  5",
		"clock goes back":      open + efix("R", 110, 190, "1") + "MSG\t50 TRIALID 1\n",
	} {
		_, err := eyelink.Parse("s01.asc", preamble+text)
		testassert.Refusal(t, err, "s01.asc", want)
	}
}

func TestPyGazeVariablesAreColumns(t *testing.T) {
	trial := func(start int, array string) string {
		return fmt.Sprintf("START\t%d \tRIGHT\tEVENTS\nMSG\t%[1]d start_trial\n%sMSG\t%d var array %s\nMSG\t%[3]d stop_trial\n", start, efix("R", start+10, start+90, "1"), start+100, array)
	}
	if got := columns(trial(100, "a")+trial(400, "b"), eyelink.Marks{}, "array"); got != "a|b" {
		t.Errorf("the arrays are %q, want a|b", got)
	}
}
