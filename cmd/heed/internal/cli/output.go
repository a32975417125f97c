package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/alecthomas/kong"

	"github.com/heed-models/heed/cmd/heed/internal/config"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/atomicfile"
)

// Output is a command's way to the user: the common flags in, and progress, warnings and results out.
type Output struct {
	Seed uint64

	common   commonFlags
	parsed   *kong.Context
	stdout   io.Writer
	status   *status
	start    time.Time
	inputs   []string
	stamps   map[string]string // of the inputs that are slow to hash; see cache.DigestOnce
	warnings []string
	variant  string // see report.Run
	release  func() // of the output folder's lock, while that is held
	// capture, if set, takes the result in place of the terminal and the disk.
	capture func(Result)
	// partOfCohort says that other runs of a study have other subjects, with whose evidence this run's is to be pooled.
	partOfCohort bool
	evidence     []effects.Evidence
}

// A Result is what a command prints.
type Result struct {
	JSON    any    // a struct or map, for --json; it is also a run's row in a study
	Summary string // for a reader

	reported bool // a report was saved
}

func newOutput(parsed *kong.Context, common commonFlags, stdout, stderr io.Writer) *Output {
	common.Out = config.ExpandHome(common.Out)
	status := newStatus(stderr)
	if common.Events {
		status.events = json.NewEncoder(stdout)
	}
	return &Output{Seed: common.Seed, common: common, parsed: parsed, stdout: stdout, status: status, start: time.Now(), stamps: map[string]string{}}
}

// run runs the selected command, once it is clear that its results have somewhere to go.
func (o *Output) run(ctx context.Context) error {
	if o.common.Events {
		var clearUp func()
		ctx, clearUp = followParent(ctx, os.Stdin)
		defer clearUp()
	}
	defer o.status.clear()
	defer o.unlock()
	if err := o.checkOut(ctx); err != nil {
		return err
	}
	o.parsed.BindTo(ctx, (*context.Context)(nil))
	return o.parsed.Run(o)
}

// Given reports whether the user set a flag, such as "mean-onset", on the command line or in --config.
func (o *Output) Given(flag string) bool {
	return slices.ContainsFunc(o.parsed.Path, func(p *kong.Path) bool { return p.Flag != nil && p.Flag.Name == flag })
}

// Out returns --out as it was given, or "".
func (o *Output) Out() string { return o.common.Out }

// Input notes files or folders that the run reads, for run.json to give their hashes. What is neither, such as "" or
// "shapes", is ignored.
func (o *Output) Input(paths ...string) { o.inputs = append(o.inputs, paths...) }

// Progress returns a function that shows how far a stage, such as "Training", has come. It is safe for concurrent
// use, and the stage's time goes into run.json.
func (o *Output) Progress(stage string) func(done, total int) {
	return func(done, total int) { o.status.progress(stage, done, total) }
}

// Warn prints a warning on standard error, and keeps it for the report.
func (o *Output) Warn(format string, args ...any) {
	o.warnings = append(o.warnings, fmt.Sprintf(format, args...))
	o.Note("warning: "+format, args...)
}

// Note prints a line on standard error.
func (o *Output) Note(format string, args ...any) { o.status.println(fmt.Sprintf(format, args...)) }

// folder returns where the results go.
func (o *Output) folder() string {
	return cmp.Or(o.common.Out, filepath.Join("heed-results", strings.ReplaceAll(commandName(o.parsed), " ", "-")))
}

// Write saves the report in the output folder and prints the result. A study wants only the result, and never builds the report.
func (o *Output) Write(ctx context.Context, result Result, build func() report.Report) (err error) {
	if o.capture != nil {
		return o.Print(result)
	}
	var run report.Run
	var recording sync.WaitGroup // which reads every input again
	recording.Go(func() { run, err = o.record(ctx) })
	built := build()
	recording.Wait()
	if err != nil {
		return err
	}
	if err := o.lock(ctx, o.folder(), atomicfile.LockFolder); err != nil {
		return err
	}
	if err := built.Write(ctx, o.folder(), run); err != nil {
		return err
	}
	o.unlock()
	result.reported = true
	return o.Print(result.with("Report: " + filepath.Join(o.folder(), "report.html")))
}

// WriteFile saves the one file that a command makes, of the kind that its tag "out" names, and prints the result.
func (o *Output) WriteFile(result Result, write func(io.Writer) error) error {
	if o.capture != nil {
		return o.Print(result)
	}
	path, err := o.file()
	if err != nil {
		return err
	}
	if target, err := os.Stat(path); err == nil {
		for _, source := range o.read() {
			if info, err := os.Stat(source); err == nil && os.SameFile(info, target) {
				return input.Errorf("the result would replace the input %s; name another file with --out", source)
			}
		}
	}
	if err := atomicfile.Write(path, write); err != nil {
		return err
	}
	return o.Print(result.with("Saved: " + path))
}

func (r Result) with(line string) Result {
	r.Summary = strings.TrimRight(r.Summary, "\n") + "\n\n" + line
	return r
}

// Print prints a result and saves nothing.
func (o *Output) Print(result Result) error {
	o.status.clear()
	switch {
	case o.capture != nil:
		o.capture(result)
		return nil
	case o.common.Events:
		return o.status.sendResult(result)
	case o.common.JSON:
		encoder := json.NewEncoder(o.stdout)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(result.JSON)
	default:
		_, err := fmt.Fprintln(o.stdout, strings.Trim(result.Summary, "\n"))
		return err
	}
}
