package timefit

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search/scene/dataset"
	"github.com/heed-models/heed/search/scene/setsize"
)

// A catalogue finds the displays that trials name.
type catalogue struct {
	*dataset.Dataset
	renamed    map[string]string // the displays' name for each of the trials' conditions
	conditions []string
	pictures   map[string][]int // by [stem]
	cells      map[setsize.Cell][]int
}

// stem is what trials and displays must agree on, since a lab's program may log a picture with or without its folder and extension.
func stem(picture string) string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(picture, `\`, "/")))
	if extension := path.Ext(name); strings.ContainsAny(extension, "abcdefghijklmnopqrstuvwxyz") && len(extension) <= len(".jpeg") {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

func newCatalogue(d *dataset.Dataset, renamed map[string]string) catalogue {
	c, conditions := catalogue{d, map[string]string{}, nil, map[string][]int{}, map[setsize.Cell][]int{}}, map[string]bool{}
	for from, to := range renamed {
		c.renamed[table.Label(from)] = table.Label(to)
	}
	for i, s := range d.Scenes {
		c.pictures[stem(s.Picture)], c.cells[s.Cell], conditions[s.Condition] = append(c.pictures[stem(s.Picture)], i), append(c.cells[s.Cell], i), true
	}
	c.conditions = slices.Sorted(maps.Keys(conditions))
	return c
}

// byPicture lets the condition choose among displays that share a picture's name.
func (c catalogue) byPicture(picture, condition string) (Stimulus, error) {
	scenes := c.pictures[stem(picture)]
	if len(scenes) == 0 {
		return Stimulus{}, input.Errorf("%s does not list the picture %.80q; add it there, or let any display of its kind stand for it with %v", c.Name, picture, naming("picture="))
	}
	if len(scenes) > 1 {
		scenes = slices.DeleteFunc(slices.Clone(scenes), func(i int) bool { return c.Scenes[i].Condition != cmp.Or(c.renamed[condition], condition) })
	}
	if len(scenes) != 1 {
		return Stimulus{}, input.Errorf("%s lists %.80q more than once; give each of those a condition, and the trial the same", c.Name, picture)
	}
	return Stimulus{c.Scenes[scenes[0]].Cell, scenes[0]}, nil
}

// byCell needs no condition to match where the displays have only one. The trial's may then be a drug, or a group.
func (c catalogue) byCell(cell setsize.Cell) (Stimulus, error) {
	cell.Condition = cmp.Or(c.renamed[cell.Condition], cell.Condition)
	if len(c.conditions) == 1 && (c.conditions[0] == "" || cell.Condition == "") {
		cell.Condition = c.conditions[0]
	}
	switch {
	case !slices.Contains(c.conditions, cell.Condition):
		return Stimulus{}, input.Errorf("%s has no displays of the condition %.80q, only of %s; name the trials' column with %v, or match the names with %v",
			c.Name, cell.Condition, strings.Join(c.conditions, ", "), naming("condition=NAME"),
			input.Field("Reader.Conditions").To(fmt.Sprintf("%s=%s", cmp.Or(cell.Condition, "OURS"), c.conditions[0])))
	case c.cells[cell] == nil:
		return Stimulus{}, input.Errorf("%s has no display of %q with a set_size of %d and the target %s; add some, name the trials' column with %v, or leave such trials out with %v",
			c.Name, cell.Condition, cell.SetSize, [...]string{"absent", "present"}[keyOf(cell.Present)], naming("set_size=NAME"), input.Field("Reader.Exclude"))
	}
	return Stimulus{cell, AnyScene}, nil
}

// scenes returns those that may stand for a stimulus.
func (c catalogue) scenes(s Stimulus) []int {
	if s.Scene == AnyScene {
		return c.cells[s.Cell]
	}
	return []int{s.Scene}
}
