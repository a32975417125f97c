package report

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/heed-models/heed/cmd/heed/internal/cache"
	"github.com/heed-models/heed/input"
)

const (
	recordFormat = "heed-run/2"
	// A record of the first format has no hashes, so a file counts as edited if it is newer than the record by more
	// than the copying of a folder would make it.
	firstFormat = "heed-run/1"
	copyingTime = 2 * time.Second
)

// Run is the record of a run that run.json keeps.
type Run struct {
	Format   string             `json:"format"`
	Version  string             `json:"version"`
	Command  string             `json:"command"`
	Variant  string             `json:"variant,omitempty"` // of a command whose runs may be different works, such as two studies
	Seed     uint64             `json:"seed"`
	Threads  int                `json:"threads"`
	Settings map[string]any     `json:"settings"`
	Inputs   map[string]string  `json:"inputs"` // each path's SHA-256
	Warnings []string           `json:"warnings,omitempty"`
	Timings  map[string]float64 `json:"timings"` // in seconds
	Files    []string           `json:"files"`   // those in the folder that heed wrote
	Hashes   map[string]string  `json:"sha256"`  // of each of Files, as heed wrote it
	Line     []string           `json:"-"`       // the words of a command that repeats the run, each flag with its value
	Start    time.Time          `json:"-"`       // gives the timing "total"
}

// Options returns the flags of Line, each with its value.
func (run Run) Options() []string {
	return slices.DeleteFunc(slices.Clone(run.Line), func(word string) bool { return !strings.HasPrefix(word, "--") })
}

// replaces reports whether the run is another go at the same work as an earlier one. Early records name no variant.
func (run Run) replaces(last Run) bool {
	return run.Command == last.Command && (last.Variant == "" || run.Variant == last.Variant)
}

func (run Run) write(w io.Writer) error {
	run.Format, run.Files = recordFormat, slices.Sorted(maps.Keys(run.Hashes))
	timings := map[string]float64{"total": time.Since(run.Start).Seconds()}
	maps.Copy(timings, run.Timings)
	run.Timings = timings
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(run)
}

// read reports whether the file at path is one of the run's inputs.
func (run Run) read(path string) bool {
	file, err := os.Stat(path)
	if err != nil {
		return false
	}
	for input := range run.Inputs {
		if other, err := os.Stat(input); err == nil && os.SameFile(file, other) {
			return true
		}
	}
	return false
}

// lastRun returns the record in a folder, which is zero if there is none. Its Hashes hold only the files that are still
// as that run wrote them, and so are heed's own.
func (f Folder) lastRun() (Run, error) {
	var last Run
	path := f.path(f.Record)
	record, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return last, nil
	}
	var data []byte
	if err == nil && record.Mode().IsRegular() {
		data, err = os.ReadFile(path)
	}
	if err != nil {
		return last, input.Errorf("--out: %w; name another folder", err)
	}
	if json.Unmarshal(data, &last) != nil || last.Format != recordFormat && last.Format != firstFormat {
		return last, f.checkConflicts(Run{}, f.Record)
	}
	own := map[string]string{}
	for _, name := range last.Files {
		info, err := os.Lstat(f.path(name))
		if err != nil || !info.Mode().IsRegular() || !filepath.IsLocal(name) {
			continue
		}
		hash, err := cache.Digest(f.path(name))
		if err == nil && (hash == last.Hashes[name] || last.Format == firstFormat && info.ModTime().Sub(record.ModTime()) <= copyingTime) {
			own[name] = hash
		}
	}
	last.Hashes = own
	return last, nil
}
