package dataset

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/eyelink"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search/fixations"
	"github.com/heed-models/heed/search/scene/setsize"
)

// headers lists those under which each column that describes a scene is found, first choice first.
var headers = map[string][]string{
	"display": {"picture", "image", "display"},
	"cue":     {"cue", "template"},
	"target":  {"target"},
	"present": {"present", "target_present"}, "set_size": {"set_size"},
	"target_x": {"target_x"}, "target_y": {"target_y"}, "target_width": {"target_width"}, "target_height": {"target_height"},
	"limit": {"limit", "max_fixations"}, "correct": {"correct"},
	// Where the picture was on the screen, if the fixations are in the screen's pixels.
	"picture_left": {"picture_left"}, "picture_top": {"picture_top"},
	"picture_centre_x": {"picture_centre_x"}, "picture_centre_y": {"picture_centre_y"},
	"picture_width": {"picture_width"}, "picture_height": {"picture_height"},
}

var boxColumns = []string{"target_x", "target_y", "target_width", "target_height"}

// A listing is what a row of a table says of its scene.
type listing struct {
	picture, cue, class string
	target              Box // zero if none is given
	present             bool
	condition           string // only in a table of displays
	setSize             int
}

// A heading is all that a trial's first row says, besides what package fixations reads.
type heading struct {
	listing
	file       string
	frame      frame
	limit      int
	incorrect  bool
	excludedBy *input.Match
}

// readTables reads tables of fixations, or of displays.
func (d *Dataset) readTables(ctx context.Context, path string, r Reader) ([]record, error) {
	reader := fixations.Reader{Columns: r.Columns, Terms: r.Terms, Display: "picture", Variables: headers}
	data, err := fixations.Read(ctx, reader, r.describe, path)
	if err != nil {
		return nil, err
	}
	d.Files, d.Warnings = append(d.Files, data.Files...), append(d.Warnings, data.Warnings...)
	trials := slices.DeleteFunc(data.Trials, func(t fixations.Shown[heading]) bool { return d.exclude(t.Display.excludedBy) })
	index, err := d.addListings(trials, r)
	if err != nil {
		return nil, err
	}
	d.distinguishNames()
	var records []record
	var repeated fixations.Share
	for i, t := range trials {
		h := t.Display
		if !t.Measured {
			repeated.Add(i > 0 && h == trials[i-1].Display)
			continue
		}
		if size := d.Scenes[index[h.listing]].Size; t.Fractions {
			t.Scale(float64(size.X), float64(size.Y))
			h.frame = frame{}
		}
		records = append(records, record{Trial: t.Trial, scene: index[h.listing], frame: h.frame, limit: h.limit, incorrect: h.incorrect})
	}
	if repeated.Value() >= 0.5 {
		return nil, input.Errorf("%s repeats each picture from row to row, as fixations do, but has no x and y; name yours with %v", path, fixations.Name("x=NAME,y=NAME"))
	}
	return records, nil
}

func (r Reader) describe(row fixations.Row) (h heading, err error) {
	if err := r.checkColumns(row); err != nil {
		return h, err
	}
	h.excludedBy, err = r.exclusion(row.File(), func(column string) (string, bool) { return row.Label(column), row.Has(column) })
	if h.excludedBy != nil || err != nil {
		return h, err
	}
	h.file, h.picture, h.cue, h.class, h.incorrect = row.File(), row.Name("display"), row.Label("cue"), row.Label("target"), isIncorrect(row.Label("correct"))
	if !row.Has("cue") && !row.Has("target") {
		h.cue = row.Label(eyelink.Cue)
	}
	number := func(column string) float64 { // 0 if it is missing
		value, fault := row.Float(column)
		err = cmp.Or(err, fault)
		if math.IsNaN(value) {
			return 0
		}
		return value
	}
	h.limit, h.frame = int(number("limit")), frame{number("picture_left"), number("picture_top"), number("picture_width"), number("picture_height"), false}
	if row.Label("picture_centre_x") != "" {
		h.frame.x, h.frame.y, h.frame.centred = number("picture_centre_x"), number("picture_centre_y"), true
	}
	if !row.Measured() {
		h.condition, h.setSize = row.Name("condition"), int(number("set_size"))
	}
	h.target = Box{X: number("target_x"), Y: number("target_y"), Width: number("target_width"), Height: number("target_height")}
	return h, cmp.Or(err, h.settleTarget(row))
}

// checkColumns refuses a table that has no cue, or part of a box, or no box but columns that may be one by other names.
func (r Reader) checkColumns(row fixations.Row) error {
	if !row.Has("cue") && !row.Has("target") && !row.Has(eyelink.Cue) {
		return row.Lacks("cue", "a search needs a picture of its target in that column, or else its class in a column target; name yours with %v", fixations.Name("cue=NAME"))
	}
	lacking := slices.DeleteFunc(slices.Clone(boxColumns), row.Has)
	if len(lacking) == 0 {
		return nil
	}
	if len(lacking) < len(boxColumns) {
		return row.Lacks(lacking[0], "a box needs all of %s; name yours with %v", strings.Join(boxColumns, ", "), fixations.Name(lacking[0]+"=NAME"))
	}
	_, declared := r.Columns["target_x"]
	if unread := row.Unread(); declared || row.Has("present") || len(unread) < len(boxColumns) && !strings.Contains(strings.ToLower(fmt.Sprint(unread)), "box") {
		return nil
	}
	return row.Lacks("target_x", "name the columns of the target's box with %v or, if there is none, say so with %v",
		fixations.Name(strings.Join(boxColumns, "=NAME,")+"=NAME"), fixations.Name("target_x="))
}

// settleTarget reads whether there is a target, and refuses a box that lacks a number.
func (l *listing) settleTarget(row fixations.Row) (err error) {
	word := strings.ToLower(row.Label("present"))
	l.present = word == "present" || word != "absent" && l.target != Box{}
	if word != "" && word != "present" && word != "absent" {
		if present, fault := row.Bool("present"); fault == nil || !row.Has("target_x") { // beside boxes, the lab's own codes may stand
			l.present, err = present, fault
		}
	}
	if !l.present {
		l.target = Box{}
	}
	if i := slices.IndexFunc(boxColumns, func(column string) bool { return row.Label(column) == "" }); i >= 0 && l.target != (Box{}) {
		return row.Errorf(boxColumns[i], "the cell is empty, though the rest of the target's box is given; fill it in, or empty all four if there is no target")
	}
	return err
}

// addListings adds each scene that the tables name, in an order that does not depend on that of their rows.
func (d *Dataset) addListings(trials []fixations.Shown[heading], r Reader) (map[listing]int, error) {
	first, index := map[listing]*fixations.Shown[heading]{}, map[listing]int{}
	for i := range slices.Backward(trials) {
		first[trials[i].Display.listing] = &trials[i]
	}
	inOrder := func(a, b listing) int {
		if a.picture != b.picture {
			return strings.Compare(a.picture, b.picture)
		}
		return strings.Compare(fmt.Sprint(a), fmt.Sprint(b))
	}
	for _, l := range slices.SortedFunc(maps.Keys(first), inOrder) {
		index[l] = len(d.Scenes)
		if err := d.addListing(l, first[l].Display.file, r); err != nil {
			return nil, first[l].Place.Errorf("%w", err)
		}
	}
	return index, nil
}

func (d *Dataset) addListing(l listing, file string, r Reader) (err error) {
	if l.picture == "" {
		return input.Errorf("the picture is missing; fill it in, or remove the row")
	}
	s := Scene{Name: l.picture, Class: l.class, Cell: setsize.Cell{Condition: l.condition, SetSize: l.setSize, Present: l.present}}
	if l.target != (Box{}) {
		s.Target = &l.target
	}
	s.Picture, err = r.findPicture(file, l.picture, l.class)
	if err == nil && l.cue != "" {
		s.Template, err = r.findPicture(file, l.cue, "templates")
	}
	if err != nil {
		return err
	}
	return d.add(s)
}

// distinguishNames adds the cue to the names of scenes that share a picture, and a number if they share that too.
func (d *Dataset) distinguishNames() {
	sharing, taken := map[string]int{}, map[string]int{}
	for _, s := range d.Scenes {
		sharing[s.Name]++
	}
	for i := range d.Scenes {
		s := &d.Scenes[i]
		if sharing[s.Name] > 1 {
			s.Name = filepath.Base(cmp.Or(s.Template, s.Class)) + "/" + s.Name
		}
		taken[s.Name]++
		if n := taken[s.Name]; n > 1 {
			s.Name = fmt.Sprintf("%s (%d)", s.Name, n)
		}
	}
}

// WriteDisplays lists scenes that have templates, as a table that [Reader.Open] reads.
func WriteDisplays(out io.Writer, scenes []Scene) error {
	t := table.New("displays")
	for _, s := range scenes {
		row, box := t.Row().Cell("picture", s.Picture).Cell("cue", s.Template).Cell("condition", s.Condition).Cell("set_size", s.SetSize), make([]any, len(boxColumns))
		if b := s.Target; b != nil {
			box = []any{b.X, b.Y, b.Width, b.Height}
		}
		for i, column := range boxColumns {
			row.Cell(column, box[i])
		}
	}
	return t.WriteCSV(out)
}
