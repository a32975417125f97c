package table

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/heed-models/heed/input"
)

// Expand returns the paths that a pattern matches, for shells that leave that to the program. As in a shell, a wildcard
// does not match a leading full stop, and a pattern that matches nothing stands for itself. So does the name of a file
// that exists.
func Expand(pattern string) []string {
	if _, err := os.Lstat(pattern); err == nil {
		return []string{pattern}
	}
	matches, _ := filepath.Glob(filepath.Clean(pattern)) // a malformed pattern matches nothing
	matches = slices.DeleteFunc(matches, func(match string) bool {
		wanted := strings.Split(filepath.Clean(pattern), string(filepath.Separator))
		for i, name := range strings.Split(match, string(filepath.Separator)) {
			if strings.HasPrefix(name, ".") && i < len(wanted) && !strings.HasPrefix(wanted[i], ".") {
				return true
			}
		}
		return false
	})
	if len(matches) == 0 {
		return []string{pattern}
	}
	return matches
}

// A file is one that may hold tables.
type file struct {
	path, shortName string
	doubtful        bool // whether only its contents can tell, since no one named it
}

// extensions are those of the files that are read in a folder, and say whether such a file may well be something else.
// Data Viewer ends its tab-separated text in .txt or .xls.
var extensions = map[string]bool{".csv": false, ".tsv": false, ".xlsx": false, ".xlsm": false, ".txt": true, ".xls": true, ".dat": true, ".tab": true, ".asc": true}

// A listing is what a set of paths holds.
type listing struct {
	files   []file
	skipped []string
	visited map[string]bool // folders, with links resolved
	links   []string        // to folders, which wait so that a folder goes by its own name where it has two
}

// list expands patterns and folders, and sorts the files so that the order in which they were given changes nothing.
func list(paths []string) (*listing, error) {
	l := &listing{}
	for _, pattern := range paths {
		for _, path := range Expand(pattern) {
			if err := l.add(path); err != nil {
				return nil, err
			}
		}
	}
	if l.files == nil {
		return nil, input.Errorf("no table is given; name a CSV, TSV or .xlsx file, or a folder of them")
	}
	byPlace, uses := map[string]file{}, map[string]int{}
	here, _ := os.Getwd() // without it, paths are compared as they were given
	for _, f := range l.files {
		place := filepath.Clean(f.path)
		if !filepath.IsAbs(place) {
			place = filepath.Join(here, place)
		}
		if _, twice := byPlace[place]; twice {
			return nil, input.Errorf("%s is given twice, which would count its trials twice; give it once", f.path)
		}
		f.shortName = strings.TrimSuffix(filepath.Base(f.path), filepath.Ext(f.path))
		byPlace[place] = f
		uses[f.shortName]++
	}
	// Unlike in a label, a point or a dash in a file's name only parts whole numbers, as in a date.
	places := slices.Sorted(maps.Keys(byPlace))
	slices.SortStableFunc(places, collate.New(language.Und, collate.Numeric).CompareString)
	for i, place := range places {
		l.files[i] = byPlace[place]
		if uses[l.files[i].shortName] > 1 {
			l.files[i].shortName = filepath.ToSlash(l.files[i].path)
		}
	}
	return l, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// isLock reports whether a name is that of the file that Excel keeps beside an open workbook.
func isLock(name string) bool { return strings.HasPrefix(name, "~$") }

// add adds a file, or the tables in a folder and its subfolders.
func (l *listing) add(path string) error {
	if !isFolder(path) {
		if !isLock(filepath.Base(path)) {
			l.files = append(l.files, file{path: path}) // if it is no file, reading it will say so
		}
		return nil
	}
	before := len(l.files)
	l.visited, l.links = map[string]bool{}, []string{path}
	for len(l.links) > 0 {
		folder := l.links[0]
		l.links = l.links[1:]
		if err := l.walk(folder, path); err != nil {
			return input.Errorf("%w; make it readable, or name the tables themselves", err)
		}
	}
	if len(l.files) == before {
		return input.Errorf("%s holds no .csv, .tsv, .txt or .xlsx file; name the tables themselves", path)
	}
	return nil
}

func (l *listing) walk(folder, root string) error {
	place, err := realPath(folder)
	if err != nil {
		return err
	}
	top, err := realPath(root)
	if err != nil {
		return err
	}
	// A link to a folder above the root would bring in all of the root's neighbours.
	up, _ := filepath.Rel(top, place)
	if l.visited[place] || filepath.Base(up) == ".." {
		return nil
	}
	l.visited[place] = true
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(folder, entry.Name())
		doubtful, known := extensions[strings.ToLower(filepath.Ext(name))]
		isLink := entry.Type()&os.ModeSymlink != 0
		switch {
		case strings.HasPrefix(name, ".") || isLock(name) || name == "__MACOSX":
		case (entry.IsDir() || isLink) && holdsResults(path):
		case entry.IsDir():
			if err := l.walk(path, root); err != nil {
				return err
			}
		case isLink && isFolder(path):
			l.links = append(l.links, path)
		case known && (isLink || entry.Type().IsRegular()):
			l.files = append(l.files, file{path: path, doubtful: doubtful})
		default:
			l.skipped = append(l.skipped, path)
		}
	}
	return nil
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// holdsResults reports whether heed wrote a folder.
func holdsResults(folder string) bool {
	var record struct{ Format string }
	data, err := os.ReadFile(filepath.Join(folder, "run.json"))
	return err == nil && json.Unmarshal(data, &record) == nil && strings.HasPrefix(record.Format, "heed-")
}
