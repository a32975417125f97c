package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"os"
	"slices"
	"strings"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/eyelink"
	"github.com/heed-models/heed/internal/parallel"
)

// Sources says what [Each] found.
type Sources struct {
	Files    []string        // those that were read, in order
	Skipped  []string        // those that were found in a folder, and not taken for tables
	Warnings []input.Message // about the files, folders, sheets and trials that were skipped
}

// Each reads every table in a set of files, folders and patterns, and returns what use makes of each, in an order that
// does not depend on that of the paths. The same file twice, by a link or as a copy, is refused, though not a copy whose
// result has a method Blank that returns true.
//
// A workbook gives a table for each visible sheet that has the hoped-for columns (see [Read]). Where use fails in
// [Sheet.Require] on one of several sheets, or on a .txt file that a folder holds, that is taken for notes and skipped.
//
// An EyeLink's .asc file gives a table of its fixations; see package eyelink.
//
// Files are read in parallel and then let go, so use must be safe for concurrent use, and should clone any [Column.Raw]
// or [Column.Text] that it keeps. It should do no more than return a result, since it may see a sheet twice.
func Each[T any](ctx context.Context, paths, hoped []string, use func(*Sheet) (T, error)) ([]T, Sources, error) {
	found, err := list(paths)
	if err != nil {
		return nil, Sources{}, err
	}
	readings, seed := make([]reading[T], len(found.files)), maphash.MakeSeed()
	err = parallel.For(ctx, len(readings), func(i int) error {
		data, err := load(found.files[i].path)
		if err != nil {
			return err
		}
		readings[i] = reading[T]{file: found.files[i], digest: maphash.String(seed, data)}
		return readings[i].read(data, hoped, use)
	})
	if err := cmp.Or(err, lackOf(readings)); err != nil {
		return nil, Sources{}, err
	}
	var (
		results []T
		sources Sources
		seen    = map[uint64]string{}
	)
	for _, r := range readings {
		if r.results == nil {
			found.skipped = append(found.skipped, r.path)
			continue
		}
		if other, twice := seen[r.digest]; twice && (!isBlank(r.results[0]) || sameFile(r.path, other)) {
			return nil, Sources{}, input.Errorf("%s is a copy of %s, or a link to it, so its rows would count twice; leave one of them out", r.path, other)
		}
		seen[r.digest], results, sources.Files = r.path, append(results, r.results...), append(sources.Files, r.path)
		sources.Warnings = append(sources.Warnings, r.warnings...)
		if r.skipped != nil {
			sources.Warnings = append(sources.Warnings, input.Messagef("%s: skipped the sheet %s", r.path, strings.Join(r.skipped, "; and ")))
		}
	}
	if results == nil {
		return nil, Sources{}, input.Errorf("there is no table with the expected columns among %s; name a CSV, TSV or .xlsx file", Some(found.skipped))
	}
	if found.skipped != nil {
		sources.Skipped = slices.Sorted(slices.Values(found.skipped))
		sources.Warnings = append(sources.Warnings, input.Messagef("skipped %s; to read such a file as a table, give its name", Some(found.skipped)))
	}
	return results, sources, nil
}

// isBlank reports whether a result says that its table records no behaviour, so that another may honestly be the same.
func isBlank(result any) bool {
	table, ok := result.(interface{ Blank() bool })
	return ok && table.Blank()
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

// Some lists the first few of some paths.
func Some(paths []string) string {
	const most = 10
	slices.Sort(paths)
	if len(paths) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:most], ", "), len(paths)-most)
	}
	return strings.Join(paths, ", ")
}

// A reading is what [Each] makes of one file.
type reading[T any] struct {
	file
	digest   uint64
	results  []T      // none if it proves not to be a table
	skipped  []string // sheets, each with the reason
	warnings []input.Message
	keys     []string // of the headings of its tables
	lack     error    // if it should be a table, and lacks a column
}

func (r *reading[T]) read(data string, hoped []string, use func(*Sheet) (T, error)) error {
	if r.doubtful && eyelink.Is(data) {
		if !wantsFixations(hoped) {
			return nil
		}
		r.doubtful = false
	}
	sheets, skipped, err := parse(r.path, data, hoped)
	if r.doubtful && (errors.Is(err, errNotText) || sheets != nil && sheets[0] != nil && bestOf(sheets).matches < 2) {
		return nil
	} else if err != nil {
		return err
	}
	var lack error
	var kept []*Sheet
	for _, s := range sheets {
		result, err := r.try(s, len(sheets) > 1, hoped, use)
		if lacksColumn(err) {
			skipped = append(skipped, fmt.Sprintf("%q, which lacks a column that is needed (it has %.100s)", s.Tab, s.names()))
			if s == bestOf(sheets) {
				lack = err
			}
			continue
		} else if err != nil {
			return err
		}
		r.results, kept, r.warnings = append(r.results, result), append(kept, s), append(r.warnings, s.warnings...)
		r.keys = append(r.keys, s.keys...)
	}
	r.skipped = skipped
	if kept == nil && !r.doubtful {
		r.lack = lack
	}
	if len(kept) == 1 && len(sheets) > 1 { // it is the file's only table after all, and so goes by the file's name
		r.results[0], err = r.try(kept[0], false, hoped, use)
	}
	return err
}

// try names a sheet and gives it to use. That a column is lacking comes before any other fault, since a sheet of summaries
// has many.
func (r *reading[T]) try(s *Sheet, several bool, hoped []string, use func(*Sheet) (T, error)) (result T, err error) {
	if several {
		s.Name, s.ShortName = tabName(s.File, s.Tab), r.shortName+"/"+s.Tab
	} else {
		s.Name, s.ShortName, s.Tab = s.File, r.shortName, ""
	}
	flaw := s.check(hoped)
	if flaw == nil || several {
		result, err = use(s)
	}
	if lacksColumn(err) {
		return result, err
	}
	return result, cmp.Or(flaw, err)
}
