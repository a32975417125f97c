package dataset

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/eyelink"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scanpath"
)

// headers lists those under which each column that describes a scene is found, first choice first.
var headers = map[string][]string{
	"picture":       {"picture", "image", "display", "Presented Stimulus name", "MEDIA_NAME", eyelink.Picture},
	"cue":           {"cue", "template"},
	"target":        {"target"},
	"target_x":      {"target_x"},
	"target_y":      {"target_y"},
	"target_width":  {"target_width"},
	"target_height": {"target_height"},
	"limit":         {"limit", "max_fixations"},
	"set_size":      {"set_size"},
	"present":       {"present", "target_present"},
	// Where the picture was on the screen, if the fixations are in the screen's pixels.
	"picture_left": {"picture_left"}, "picture_top": {"picture_top"},
	"picture_centre_x": {"picture_centre_x"}, "picture_centre_y": {"picture_centre_y"},
	"picture_width": {"picture_width"}, "picture_height": {"picture_height"},
}

// A heading is what a row of a table says of its scene and its trial.
type heading struct {
	picture, cue, class string
	target              Box // zero if absent
	present             bool
	condition           string // only in a table of displays
	setSize, limit      int
	frame               frame
}

// A frame is where a picture was on the screen. The zero frame has it in the top left corner, at its own size.
type frame struct {
	Box
	centred bool // X and Y are its centre
}

// toPicture converts a point on the screen to the pixels of the picture's file.
func (f frame) toPicture(p search.Point, size image.Point) search.Point {
	width, height := cmp.Or(f.Width, float64(size.X)), cmp.Or(f.Height, float64(size.Y))
	if f.centred {
		f.X, f.Y = f.X-width/2, f.Y-height/2
	}
	return search.Point{X: (p.X - f.X) * (float64(size.X) / width), Y: (p.Y - f.Y) * (float64(size.Y) / height)}
}

// The headings of a table are listed by the row at which each run of equal ones begins.
type headings struct {
	name, file, pictureColumn string
	lines                     []int
	runs                      []heading
	displays                  bool // it has no fixations
}

// readTables reads what tables say of their scenes, and leaves their fixations to package scanpath.
func (d *Dataset) readTables(ctx context.Context, path string, r Reader) error {
	own, others := map[string][]string{}, map[string]string{}
	maps.Copy(own, headers)
	hoped := []string{"x", "y", "CURRENT_FIX_X", "CURRENT_FIX_Y"}
	for typed, column := range r.Columns {
		role := strings.Replace(strings.ToLower(typed), "display", "picture", 1)
		if headers[role] == nil {
			others[typed] = column
		} else {
			own[role] = []string{column}
		}
	}
	for _, role := range slices.Sorted(maps.Keys(own)) {
		hoped = append(hoped, own[role]...)
	}
	sheets, sources, err := table.Each(ctx, []string{path}, hoped, func(s *table.Sheet) (headings, error) { return readHeadings(s, own, others) })
	if err != nil {
		return err
	}
	d.Files = append(d.Files, sources.Files...)
	index, err := d.addHeadings(sheets, r)
	if err != nil || len(d.Scenes) == 0 {
		return err
	}
	if !slices.ContainsFunc(sheets, func(s headings) bool { return !s.displays }) {
		d.distinguishNames()
		return r.checkTerms(path)
	}
	var names []string
	var size scanpath.Size
	for _, s := range d.Scenes {
		names, size = append(names, s.Name), scanpath.Size{Width: max(size.Width, float64(s.Size.X)), Height: max(size.Height, float64(s.Size.Y))}
	}
	others["display"] = sheets[0].pictureColumn
	data, err := scanpath.ReadPoints(ctx, slices.Compact(names), size, others, r.Terms, path)
	if err != nil {
		return err
	}
	if !data.Coordinates {
		return input.Errorf("%s lists positions, but fixations on a picture need x and y", path)
	}
	d.Warnings = append(d.Warnings, data.Warnings...)
	for _, recording := range data.Recordings {
		h := headingAt(sheets, recording.Place())
		t := Trial{Subject: recording.Subject, Condition: recording.Condition, Scene: index[h.scene()], Limit: h.limit, Columns: recording.Columns()}
		for _, f := range recording.Fixations {
			t.Fixations = append(t.Fixations, h.frame.toPicture(f.Point, d.Scenes[t.Scene].Size))
		}
		t.endAtTarget(d.Scenes[t.Scene].Target)
		d.Trials = append(d.Trials, t)
	}
	d.distinguishNames()
	return nil
}

func readHeadings(s *table.Sheet, names map[string][]string, others map[string]string) (headings, error) {
	columns := map[string]*table.Column{}
	for _, role := range slices.Sorted(maps.Keys(names)) {
		for _, name := range names[role] {
			columns[role] = cmp.Or(columns[role], s.Column(name))
		}
		boxed := strings.HasPrefix(role, "target_") && s.Column(names["target_x"][0]) != nil
		if columns[role] == nil && (role == "picture" || boxed || !slices.Equal(names[role], headers[role])) {
			_, err := s.Require(names[role][0], "name yours with %v", input.Field("Reader.Columns").To(role+"=NAME"))
			return headings{}, err
		}
	}
	if columns["cue"] == nil && columns["target"] == nil {
		_, err := s.Require("cue", "a search needs a picture of its target in that column, or else its class in a column target; name yours with %v",
			input.Field("Reader.Columns").To("cue=NAME"))
		return headings{}, err
	}
	list := headings{name: s.Name, file: s.File, pictureColumn: columns["picture"].Name}
	list.displays = !slices.ContainsFunc([]string{others["x"], "x", "y", "CURRENT_FIX_X", "FPOGX", "Fixation point X", "Fixation point X [DACS px]", "fixation", "sequence"}, func(name string) bool { return name != "" && s.Column(name) != nil })
	if list.displays {
		columns["condition"] = s.Column(cmp.Or(others["condition"], "condition"))
	}
	for row := range s.Len() {
		h, err := readHeading(columns, row)
		if err != nil {
			return list, err
		}
		if h.picture != "" && (list.runs == nil || h != list.runs[len(list.runs)-1]) {
			list.lines, list.runs = append(list.lines, s.Line(row)), append(list.runs, h)
		}
	}
	return list, nil
}

func readHeading(columns map[string]*table.Column, row int) (heading, error) {
	h := heading{picture: columns["picture"].Label(row), cue: columns["cue"].Label(row), class: columns["target"].Label(row)}
	h.condition = columns["condition"].Label(row)
	var limit, setSize float64
	var centre search.Point
	for _, number := range []struct {
		role string
		into *float64
	}{
		{"target_x", &h.target.X}, {"target_y", &h.target.Y}, {"target_width", &h.target.Width}, {"target_height", &h.target.Height}, {"limit", &limit}, {"set_size", &setSize},
		{"picture_left", &h.frame.X}, {"picture_top", &h.frame.Y}, {"picture_width", &h.frame.Width}, {"picture_height", &h.frame.Height},
		{"picture_centre_x", &centre.X}, {"picture_centre_y", &centre.Y},
	} {
		value, err := columns[number.role].Float(row)
		if err != nil {
			return h, err
		}
		if !math.IsNaN(value) {
			*number.into = value
		}
	}
	h.limit, h.setSize = int(limit), int(setSize)
	if !columns["picture_centre_x"].Missing(row) {
		h.frame.X, h.frame.Y, h.frame.centred = centre.X, centre.Y, true
	}
	var err error
	if !columns["present"].Missing(row) {
		h.present, err = columns["present"].Bool(row)
	}
	return h, err
}

// scene returns the part of a heading that tells scenes apart.
func (h heading) scene() heading {
	h.limit, h.frame = 0, frame{}
	return h
}

func headingAt(sheets []headings, place input.Place) heading {
	s := sheets[slices.IndexFunc(sheets, func(s headings) bool { return s.name == place.File })]
	next, _ := slices.BinarySearch(s.lines, place.Row+1)
	return s.runs[next-1]
}

// addHeadings adds each scene that the tables name, in an order that does not depend on that of their rows.
func (d *Dataset) addHeadings(sheets []headings, r Reader) (index map[heading]int, err error) {
	type origin struct {
		file  string
		place input.Place
	}
	origins := map[heading]origin{}
	for _, s := range slices.Backward(sheets) {
		for i, h := range slices.Backward(s.runs) {
			origins[h.scene()] = origin{s.file, input.Place{File: s.name, Row: s.lines[i]}}
		}
	}
	inOrder := func(a, b heading) int {
		return cmp.Or(strings.Compare(a.picture, b.picture), strings.Compare(fmt.Sprint(a), fmt.Sprint(b)))
	}
	index = map[heading]int{}
	for _, h := range slices.SortedFunc(maps.Keys(origins), inOrder) {
		index[h] = len(d.Scenes)
		if err := d.addHeading(h, origins[h].file, r); err != nil {
			return nil, origins[h].place.Errorf("%w", err)
		}
	}
	return index, nil
}

func (d *Dataset) addHeading(h heading, file string, r Reader) (err error) {
	s := Scene{Name: h.picture, Class: h.class, Present: h.present, Condition: h.condition, SetSize: h.setSize}
	if h.target != (Box{}) {
		s.Target = &h.target
	}
	s.Picture, err = r.findPicture(file, h.picture, h.class)
	if err == nil && h.cue != "" {
		s.Template, err = r.findPicture(file, h.cue, "templates")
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
