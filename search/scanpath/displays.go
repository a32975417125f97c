package scanpath

import (
	"path"
	"strings"
	"unicode"

	"github.com/heed-models/heed/internal/table"
)

// A displayIndex finds an experiment's displays by name.
type displayIndex struct {
	displays    []Display
	byName      map[string]int
	byRoughName map[string][]int
}

func indexDisplays(e *Experiment) displayIndex {
	index := displayIndex{e.Displays, map[string]int{}, map[string][]int{}}
	for i, d := range e.Displays {
		rough := nameKey(d.Name)
		index.byName[d.Name], index.byRoughName[rough] = i, append(index.byRoughName[rough], i)
	}
	return index
}

// nameKey narrows the search for a name: those that are alike have the same one.
func nameKey(name string) string { return strings.ReplaceAll(table.Key(name), "0", "") }

// findFile is find for what may be the path of a picture, whose display may be listed without its folder or extension.
func (x displayIndex) findFile(name string) (display int, known bool) {
	base := path.Base(strings.ReplaceAll(name, `\`, "/"))
	names := []string{name}
	if extension := path.Ext(base); strings.ContainsFunc(extension, unicode.IsLetter) {
		names = append(names, base, strings.TrimSuffix(base, extension))
	}
	for _, name := range names {
		if display, known := x.find(name); known {
			return display, true
		}
	}
	return 0, false
}

// find returns the display of this name or else the only one of nearly this name, since a spreadsheet turns 007 into 7.
func (x displayIndex) find(name string) (display int, known bool) {
	if i, exact := x.byName[name]; exact {
		return i, true
	}
	alike := 0
	for _, i := range x.byRoughName[nameKey(name)] {
		if table.Alike(name, x.displays[i].Name) {
			display, alike = i, alike+1
		}
	}
	return display, alike == 1
}
