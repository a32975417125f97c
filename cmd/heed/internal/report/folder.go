package report

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/atomicfile"
	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/internal/table"
)

const (
	recordName = "run.json"
	pageName   = "report.html"
)

// A Folder holds the files of one run, a record that lists them, and whatever the user keeps there. Those who share it
// with other processes hold [atomicfile.LockFolder] while they use it.
type Folder struct {
	Dir    string
	Record string // the name of the record
}

func (f Folder) path(name string) string { return filepath.Join(f.Dir, name) }

// Check returns the error that [Report.Write] would probably give after a run, so that a long run can fail before it starts.
func Check(dir string, run Run) error {
	f := Folder{dir, recordName}
	last, err := f.replaceable(run)
	if err != nil {
		return err
	}
	return f.checkConflicts(last, append(last.Files, pageName)...)
}

// replaceable returns the last run in the folder, unless that was of another command or variant and some of its results remain.
func (f Folder) replaceable(run Run) (Run, error) {
	last, err := f.lastRun()
	remains := func(name string) bool {
		_, err := os.Lstat(f.path(name))
		return err == nil
	}
	if err == nil && !run.replaces(last) && slices.ContainsFunc(last.Files, remains) {
		return last, input.Errorf("%s holds the results of heed %s; move them, or name another folder with --out", f.Dir,
			strings.TrimSpace(last.Command+" "+last.Variant))
	}
	return last, err
}

// Foreign returns the names at the top of the folder that are not heed's own, hidden ones aside.
func (f Folder) Foreign() (names []string, err error) {
	last, err := f.lastRun()
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(f.Dir)
	for _, entry := range entries {
		if name := entry.Name(); name[0] != '.' && name != f.Record && last.Hashes[name] == "" {
			names = append(names, name)
		}
	}
	return names, err
}

// checkConflicts returns an error if something of the user's stands where a wanted file, or its folder, must go.
func (f Folder) checkConflicts(last Run, wanted ...string) error {
	for _, name := range wanted {
		path := f.path(name)
		_, err := os.Lstat(path)
		if err == nil && last.Hashes[name] == "" && slices.Contains(last.Files, name) {
			return input.Errorf("%s has been changed since heed wrote it; move it, or name another folder with --out", path)
		} else if err == nil && last.Hashes[name] == "" {
			return input.Errorf("%s exists and heed did not write it; move it, or name another folder with --out", path)
		}
		for sub := filepath.Dir(name); sub != filepath.Dir(sub); sub = filepath.Dir(sub) {
			_, err := os.Lstat(f.path(sub))
			if info, _ := os.Stat(f.path(sub)); err == nil && (info == nil || !info.IsDir()) {
				return input.Errorf("%s is not a folder; move it, or name another folder with --out", f.path(sub))
			}
		}
	}
	return nil
}

// An Add function writes one of a run's files, under its path in the folder. It is safe for concurrent use.
type Add func(name string, write func(io.Writer) error) error

// Save puts the files that fill adds in place of the last run's, all together. It replaces or removes only what the record
// shows to be as the same command wrote it, and never a file that this run read.
func (f Folder) Save(ctx context.Context, run Run, fill func(Add) error) error {
	commit := &atomicfile.Commit{Dir: f.Dir}
	defer commit.Discard()
	var mutex sync.Mutex
	run.Hashes = map[string]string{}
	if err := fill(func(name string, write func(io.Writer) error) error {
		hash := sha256.New()
		err := commit.Add(name, func(w io.Writer) error { return write(contextWriter{ctx.Err, io.MultiWriter(w, hash)}) })
		mutex.Lock()
		defer mutex.Unlock()
		run.Hashes[name] = hex.EncodeToString(hash.Sum(nil))
		return err
	}); err != nil {
		return err
	}
	last, err := f.replaceable(run)
	if err != nil {
		return err
	}
	if err := f.checkConflicts(last, slices.Sorted(maps.Keys(run.Hashes))...); err != nil {
		return err
	}
	var old []string
	if last.Format != "" {
		old = []string{f.Record} // first to go, so that it never lists what is not there
	}
	for _, name := range slices.Sorted(maps.Keys(last.Hashes)) {
		switch {
		case !run.read(f.path(name)):
			old = append(old, name)
		case run.Hashes[name] != "":
			return input.Errorf("the results would replace the input %s; name another folder with --out", f.path(name))
		default:
			run.Hashes[name] = last.Hashes[name]
		}
	}
	if err := commit.Add(f.Record, run.write); err != nil {
		return err
	}
	return commit.Apply(old)
}

// Write saves the report in a folder, as [Folder.Save] does.
func (r Report) Write(ctx context.Context, dir string, run Run) error {
	files, err := r.files(ctx, run)
	if err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(files))
	return Folder{dir, recordName}.Save(ctx, run, func(add Add) error {
		return parallel.For(ctx, len(names), func(i int) error { return add(names[i], files[names[i]]) })
	})
}

// files returns how to write each file of the report, by its path in the folder.
func (r Report) files(ctx context.Context, run Run) (map[string]func(io.Writer) error, error) {
	p := page{Report: r, Run: run, drawings: map[string]*drawing{}}
	files := map[string]func(io.Writer) error{pageName: p.write}
	var tables []*table.Table
	var drawings []*drawing
	for _, section := range r.Sections {
		for _, block := range section.Blocks {
			switch b := block.(type) {
			case Figure:
				if p.drawings[b.Name] != nil {
					return nil, fmt.Errorf("two figures are called %q", b.Name)
				}
				d := &drawing{plot: b.Plot}
				p.drawings[b.Name], drawings, tables = d, append(drawings, d), append(tables, b.Tables...)
				files["figures/"+b.Name+".svg"] = d.write
				files["figures/"+b.Name+".csv"] = b.Plot.Table().WriteCSV
			case Table:
				tables = append(tables, b.Table)
			case Files:
				maps.Copy(files, b.Write)
			case Data:
				tables = append(tables, b.Table)
			}
		}
	}
	for i, t := range tables {
		if t.Name == "" || t.Blank() {
			continue
		}
		if slices.ContainsFunc(tables[:i], func(u *table.Table) bool { return u.Name == t.Name && u != t }) {
			return nil, fmt.Errorf("two tables are called %q", t.Name)
		}
		files["tables/"+t.Name+".csv"] = t.WriteCSV
	}
	return files, parallel.For(ctx, len(drawings), func(i int) error {
		drawings[i].draw()
		return nil
	})
}

// contextWriter lets Ctrl-C end the writing of a long table.
type contextWriter struct {
	stopped func() error
	out     io.Writer
}

func (s contextWriter) Write(p []byte) (int, error) {
	if err := s.stopped(); err != nil {
		return 0, err
	}
	return s.out.Write(p)
}
