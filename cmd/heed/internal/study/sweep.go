package study

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/heed-models/heed/cmd/heed/internal/advice"
	"github.com/heed-models/heed/cmd/heed/internal/cache"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/parallel"
)

const recordFormat = "heed-study-run/1"

// An Outcome is what one run of a command gave.
type Outcome struct {
	JSON     []byte   // the object that --json prints
	Inputs   []string // the files and folders that it read
	Options  []string // its flags, with those of any config file spelled out
	Warnings []string
	Evidence []effects.Evidence // about its subjects, to be pooled with that of other runs
}

// A Sweep is a study at work in an output folder, where runs/ keeps a file for each finished run.
type Sweep struct {
	*Study
	Dir     string
	Program string // identifies the build; another build's results are not used
	Run     func(ctx context.Context, args []string) (Outcome, error)

	digests sync.Map // of a func() string for each input
}

// A record is a run as it is kept.
type record struct {
	Format   string
	Args     []string
	Inputs   map[string]string  `json:",omitempty"` // each one's hash
	Options  []string           `json:",omitempty"`
	Warnings []string           `json:",omitempty"`
	Rows     []row              `json:",omitempty"`
	Evidence []effects.Evidence `json:",omitempty"`
	Error    string             `json:",omitempty"`
	Invalid  bool               `json:",omitempty"` // the settings or the data are to blame for the error
}

// VariantAt returns what tells the study in a file from another: its command, and the way from the folder to that file. A study
// that is extended, or moved along with its results, is still the same.
func (s *Sweep) VariantAt(file string) string {
	dir, errDir := filepath.Abs(s.Dir)
	path, errPath := filepath.Abs(file)
	if way, err := filepath.Rel(dir, path); cmp.Or(errDir, errPath, err) == nil {
		file = way
	}
	return fmt.Sprintf("%s (%s)", filepath.ToSlash(file), s.Command)
}

func (s *Sweep) path(args []string) string {
	key, _ := cache.Key(s.Program, args) // text always has a key
	return filepath.Join(s.Dir, "runs", key+".json")
}

// digest hashes an input once, however many runs read it. What cannot be read has the digest "".
func (s *Sweep) digest(path string) string {
	stored, _ := s.digests.LoadOrStore(path, sync.OnceValue(func() string {
		digest, _ := cache.Digest(path)
		return digest
	}))
	digest, _ := stored.(func() string)
	return digest()
}

// load returns a run's record, which is an error if the run has not finished or its inputs have changed since.
func (s *Sweep) load(run int) record {
	var r record
	data, err := os.ReadFile(s.path(s.Args(run)))
	if err != nil || json.Unmarshal(data, &r) != nil || r.Format != recordFormat {
		return record{Error: "not run"}
	}
	for path, digest := range r.Inputs {
		if s.digest(path) != digest {
			return record{Error: "not run since " + path + " changed"}
		}
	}
	return r
}

// Missing returns the runs that have no result, failed ones included.
func (s *Sweep) Missing(ctx context.Context) ([]int, error) {
	var missing []int
	for run := 0; run < s.Len() && ctx.Err() == nil; run++ {
		if s.load(run).Error != "" {
			missing = append(missing, run)
		}
	}
	return missing, ctx.Err()
}

// Do makes the given runs on all CPUs, keeping each result as it comes. A run that fails is kept as a failure.
func (s *Sweep) Do(ctx context.Context, runs []int, progress func(done, total int)) error {
	var done atomic.Int64
	progress(0, len(runs))
	return parallel.For(ctx, len(runs), func(i int) error {
		r := s.attempt(ctx, runs[i])
		if r.Error != "" && ctx.Err() != nil {
			return ctx.Err()
		}
		data, err := json.Marshal(r)
		if err != nil {
			return err
		}
		defer func() { progress(int(done.Add(1)), len(runs)) }()
		// A record that a crash cuts short is not JSON and counts as not run, so it needs no draft and no wait for the disk.
		path := s.path(r.Args)
		return cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666))
	})
}

func (s *Sweep) attempt(ctx context.Context, run int) (r record) {
	r = record{Format: recordFormat, Args: s.Args(run), Inputs: map[string]string{}}
	defer func() {
		if cause := recover(); cause != nil {
			r.Error = fmt.Sprint("internal error: ", cause)
		}
	}()
	outcome, err := s.Run(ctx, r.Args)
	if err == nil {
		r.Rows, err = flatten(outcome.JSON)
	}
	if err != nil {
		r.Error, r.Invalid = advice.Error(err), input.IsError(err)
		return r
	}
	r.Options, r.Warnings, r.Evidence = outcome.Options, outcome.Warnings, outcome.Evidence
	if i := slices.Index(r.Args, "--"); i >= 0 { // a folder among the arguments may gain a file that this run never read
		outcome.Inputs = append(outcome.Inputs, r.Args[i+1:]...)
	}
	for _, path := range outcome.Inputs {
		r.Inputs[path] = s.digest(path)
	}
	return r
}
