package cli

import (
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/heed-models/heed/internal/testenv"
)

var (
	markup     = regexp.MustCompile(`(?s)<style>.*?</style>|<[^>]*>`)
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

func TestAFitsPageSaysWhatRanAndHowToRepeatIt(t *testing.T) {
	dir, eyes := t.TempDir(), testenv.Root("examples/eye-movements")
	execute(t, dir, "heed", "vigilance", "example", "--out", "my rig", "--mice", "2", "--sessions", "1", "--trials", "100")
	rig := `signal = "3s"
		name-pattern = "{subject}_{session}"
		time-unit = "ms"
		missing = -1
		columns = "onset=Noise_ms,response=Lick_ms,outcome=Result,condition=Reward_uL"
		outcomes = "hit=0,miss=1,false_alarm=2,correct_rejection=3"`
	if err := os.WriteFile(filepath.Join(dir, "rig.toml"), []byte(rig), 0o600); err != nil {
		t.Fatal(err)
	}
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
