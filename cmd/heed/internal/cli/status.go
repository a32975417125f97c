package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const (
	quietStart   = 300 * time.Millisecond // a stage shorter than this shows no bar
	firstLine    = 2 * time.Second        // in a log, the wait before a stage's first line; it doubles after each
	longestPause = 5 * time.Minute
)

// status is standard error: progress as a bar on a terminal and as sparse lines elsewhere, and warnings between them.
type status struct {
	mu       sync.Mutex
	out      io.Writer
	terminal bool
	events   *json.Encoder // if set, it takes everything in place of out
	stages   map[string]*stage
	seconds  map[string]float64 // for run.json
	bar      *progressbar.ProgressBar
	shown    *stage // the one that the bar shows
	latest   *stage // the last to report, unless it is over
}

type stage struct {
	name        string
	done, total int
	advanced    time.Time // when done last changed
	start       time.Time
	nextLine    time.Duration
	lastSent    time.Duration // when its last event went out
}

func newStatus(out io.Writer) *status {
	file, ok := out.(*os.File)
	return &status{out: out, terminal: ok && term.IsTerminal(int(file.Fd())), stages: map[string]*stage{}, seconds: map[string]float64{}}
}

func (s *status) progress(name string, done, total int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	st := s.stages[name]
	if st == nil {
		st = &stage{name: name, start: now, advanced: now, nextLine: firstLine}
		s.stages[name] = st
	}
	if done != st.done {
		st.advanced = now
	}
	st.done, st.total, s.latest = done, total, st
	s.seconds[strings.ToLower(name)] = now.Sub(st.start).Seconds()
	switch elapsed := now.Sub(st.start); {
	case total <= 0 || done <= 0:
	case s.events != nil:
		s.sendProgress(name, done, total, elapsed)
	case done >= total:
		s.dropBar()
	case s.terminal && elapsed > quietStart:
		if s.shown != st || s.bar.GetMax() != total {
			s.dropBar()
			s.shown, s.bar = st, progressbar.NewOptions(total, progressbar.OptionSetWriter(s.out), progressbar.OptionSetDescription(name),
				progressbar.OptionSetWidth(24), progressbar.OptionThrottle(100*time.Millisecond))
		}
		_ = s.bar.Set(done) // a bar that cannot be drawn must not end the run
	case !s.terminal && elapsed > st.nextLine:
		st.nextLine = elapsed + min(elapsed, longestPause)
		left := time.Duration(float64(elapsed) * float64(total-done) / float64(done))
		fmt.Fprintf(s.out, "%s: %.0f%%, about %s left\n", name, 100*float64(done)/float64(total), left.Round(time.Second))
	}
}

func (s *status) dropBar() {
	if s.bar != nil {
		_ = s.bar.Clear()
		s.bar, s.shown = nil, nil
	}
}

func (s *status) clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dropBar()
	s.latest = nil
}

// activity says how far the work in hand has come, and if it has stalled, for a reader who does not see the terminal.
func (s *status) activity() string {
	const stalled = 5 * time.Second
	s.mu.Lock()
	defer s.mu.Unlock()
	st := s.latest
	if st == nil || st.done >= st.total {
		return ""
	}
	text := fmt.Sprintf("%s: %.0f%%.", st.name, 100*float64(st.done)/float64(st.total))
	if wait := time.Since(st.advanced); wait >= stalled {
		text += fmt.Sprintf(" There has been no progress for %s. heed is still trying.", wait.Round(time.Second))
	}
	return text
}

func (s *status) println(line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.events != nil {
		s.sendNote(line)
		return
	}
	s.dropBar()
	fmt.Fprintln(s.out, line)
}

// spend adds the time since start to a timing.
func (s *status) spend(name string, start time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seconds[name] += time.Since(start).Seconds()
}

func (s *status) timings() map[string]float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.seconds)
}
