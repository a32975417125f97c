package cli

import (
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/heed-models/heed/cmd/heed/internal/figure/figuretest"
	"github.com/heed-models/heed/internal/testenv"
)

var (
	markup     = regexp.MustCompile(`(?s)<style>.*?</style>|<[^>]*>`)
	paragraph  = regexp.MustCompile(`(?s)<p class="paste">.*?</p>`)
	options    = regexp.MustCompile(`(heed [a-z ]*) with the options (.*) and otherwise`)
	repeatLine = regexp.MustCompile(`(?s)To repeat this run:\s*(heed [^\n]*)`)
)

func fileText(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// exampleRig returns a folder with simulated sessions in "my rig", and the flags that read them in rig.toml.
func exampleRig(t *testing.T, flags ...string) string {
	t.Helper()
	dir := t.TempDir()
	execute(t, dir, "heed", append([]string{"vigilance", "example", "--out", "my rig", "--trials", "100"}, flags...)...)
	rig := `signal = "3s"
		name-pattern = "{subject}_{session}"
		time-unit = "ms"
		missing = -1
		columns = "onset=Noise_ms,response=Lick_ms,outcome=Result,condition=Reward_uL"
		outcomes = "hit=0,miss=1,false_alarm=2,correct_rejection=3"`
	if err := os.WriteFile(filepath.Join(dir, "rig.toml"), []byte(rig), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestAFitsPageSaysWhatRanAndHowToRepeatIt(t *testing.T) {
	dir, eyes := exampleRig(t, "--mice", "2", "--sessions", "1"), testenv.Root("examples/eye-movements")
	trials := "vigilance fit 'my rig' --config rig.toml --model constant_rates --no-rivals --folds 0 "
	fixations := strings.ReplaceAll("search fit '@/fixations.txt' --displays '@/displays.csv' --positions '@/positions.csv' --screen 1280x1024 "+
		"--columns display=stimulus --fix position=0,first=0 --recover 0 --no-intervals --starts 1 ", "@", eyes)
	for command, c := range map[string]struct{ want, not []string }{
		trials + "--starts 2 --seed 5 --fix noise_rate=0.04,motor_delay=0.1": {
			[]string{"from 2 starts", "profile likelihood", "noise_rate at 0.04", "its own signal_rate", "seed 5", "Response rate in signal (signal_rate)", "m02"},
			[]string{"No intervals", "cross-validation"},
		},
		trials + "--starts 1 --no-intervals --by-condition none": {[]string{"from 1 start.", "No intervals"}, []string{"profile", "Each condition had"}},
		fixations + "--folds 2 --scores '" + eyes + "/scores.csv'": {
			[]string{"table of scores", "2-fold", "winner take all", "Spread of guidance (spread)", "pull to position 1” (first_1)", "first_1 to first_6 at 0"},
			[]string{"profile", "model of vision"},
		},
	} {
		first, again := t.TempDir(), t.TempDir()
		execute(t, dir, "heed", append(commandLines("heed " + command)[0], "--out", first)...)
		page := html.UnescapeString(markup.ReplaceAllString(fileText(t, first, "report.html"), ""))
		for _, text := range c.want {
			if !strings.Contains(page, text) {
				t.Errorf("%s: the page lacks %q", command, text)
			}
		}
		for _, text := range c.not {
			if strings.Contains(page, text) {
				t.Errorf("%s: the page has %q", command, text)
			}
		}
		line := repeatLine.FindStringSubmatch(page)[1]
		execute(t, dir, "heed", append(commandLines(line)[0], "--out", again)...)
		if strings.Contains(line, "rig.toml") || fileText(t, first, "report.html") != fileText(t, again, "report.html") {
			t.Errorf("%s does not stand for %s", line, command)
		}
	}
}

func methodsOf(t *testing.T, dir ...string) string {
	t.Helper()
	return html.UnescapeString(markup.ReplaceAllString(paragraph.FindString(fileText(t, append(dir, "report.html")...)), ""))
}

func TestTheMethodsAloneRepeatARun(t *testing.T) {
	dir := exampleRig(t, "--mice", "2", "--sessions", "1")
	for _, c := range []struct {
		command, files, flags, table string
		want                         []string
	}{
		{"vigilance describe", "'my rig'", "--config rig.toml --max-trials 150 --skip-blocks 1", "summary",
			[]string{"by --skip-blocks", "by --max-trials", "hierarchical model"}},
		{"vigilance simulate", "", "--trials 20 --signal 600ms --catch-length 2s --seed 3", "trials",
			[]string{"heed warned: --catch-length has no effect"}},
	} {
		first, again := t.TempDir(), t.TempDir()
		execute(t, dir, "heed", append(commandLines("heed " + c.command + " " + c.files + " " + c.flags)[0], "--out", first)...)
		methods := methodsOf(t, first)
		for _, text := range c.want {
			if !strings.Contains(methods, text) {
				t.Errorf("the methods lack %q: %s", text, methods)
			}
		}
		stated := options.FindStringSubmatch(methods)
		execute(t, dir, "heed", append(commandLines(stated[1] + " " + c.files + " " + stated[2])[0], "--out", again)...)
		if name := "tables/" + c.table + ".csv"; fileText(t, first, name) != fileText(t, again, name) {
			t.Errorf("%s does not repeat %s %s", stated[0], c.command, c.flags)
		}
	}
}

func TestAStudyOfFitsNamesItsConditionsAndItsSettings(t *testing.T) {
	dir := exampleRig(t, "--mice", "2", "--sessions", "1")
	study := `command = "vigilance fit"
		fixed = {config = "rig.toml", model = "constant_rates", by-condition = "signal_rate", rivals = false, intervals = false, starts = 1, folds = 0}
		vary.args = "my rig/*.csv"`
	if err := os.WriteFile(filepath.Join(dir, "study.toml"), []byte(study), 0o600); err != nil {
		t.Fatal(err)
	}
	execute(t, dir, "heed", "sweep", "study.toml", "--out", "res")
	if levels := fileText(t, dir, "res/tables/levels.csv"); !strings.Contains(levels, "\nsignal_rate,2,") || !strings.Contains(levels, "\nsignal_rate,12,") {
		t.Errorf("levels.csv lacks a condition:\n%s", levels)
	}
	if methods := methodsOf(t, dir, "res"); !strings.Contains(methods, "--time-unit ms") || !strings.Contains(methods, "linear mixed model") {
		t.Errorf("the methods lack the settings in rig.toml, or the cohort's model: %s", methods)
	}
	figuretest.Check(t, dir)
}
