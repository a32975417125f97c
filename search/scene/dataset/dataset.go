// Package dataset reads scenes, and people's searches of them, from tables and from the files of ViSioNS and
// COCO-Search18. It knows no searcher. Positions are in pixels from the top left corner of the picture.
package dataset

import (
	"cmp"
	"context"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heed-models/heed/images"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene/setsize"
)

// A Dataset is some scenes, and people's searches of them.
type Dataset struct {
	Name     string
	Scenes   []Scene
	Trials   []Trial
	Files    []string // all that it is made of, pictures included
	Warnings []input.Message
	Excluded []Exclusion // one for each rule
	BitDepth int         // of its pictures, as in [images.Options]

	benchmark bool // its published scores count every subject, even where two share scanpaths, as two in Interiors do
}

// A Scene is a picture, and what is to be found in it.
type Scene struct {
	Name     string
	Picture  string // a path
	Size     image.Point
	Template string        // the path of a picture of the target, if one was the cue
	Class    string        // the kind of target, which is the cue if there is no template
	Target   *Box          // nil if it is absent, or if its place is not given
	Start    *search.Point // where a model's eye starts; if nil, where people's did

	// Cell says whether there is a target, with or without a box. Its condition is that of a display; a person's is in [Trial].
	setsize.Cell
}

// File names a picture wherever it lies, since COCO-Search18 keeps a copy in the folder of each class.
func (s *Scene) File() string { return filepath.Base(s.Picture) }

// A Trial is one search of a scene, by a person or a model.
type Trial struct {
	Subject, Condition string
	Scene              int               // an index into [Dataset.Scenes]
	Fixations          []search.Point    // the start first, and none after the target is found
	Durations          []float64         // of each fixation in seconds, NaN if unknown; nil if the file has none
	Found              bool              // the last fixation is on the target
	Incorrect          bool              // the file says that the answer was wrong
	Limit              int               // the most fixations that were allowed, the start included; 0 if there was no limit
	Columns            map[string]string // its value of each of [Reader.Terms], if it is from a table
}

// A Reader opens data sets. The zero Reader serves for most.
type Reader struct {
	// Pictures is the folder that holds the pictures of a JSON file or a table. If empty, they are sought beside it.
	Pictures string
	// Columns maps heed's names for the columns of a table to the lab's: picture, cue, target, target_x, target_y,
	// target_width, target_height, present, set_size, limit, correct, the picture's place on the screen, and those of
	// [fixations.Reader].
	Columns map[string]string
	// Terms names the columns that formulas use. A JSON file has only condition.
	Terms []string
	// Exclude picks trials to leave out, by the first row of each or the keys of a JSON file.
	Exclude []input.Match
}

// Open reads a folder in the layout of ViSioNS, a JSON file in that of COCO-Search18, a table of fixations, or a folder
// of such files or tables, which may be an EyeLink's .asc files. A table without x and y lists displays, and gives no trials.
// It checks that the pictures are there and that the fixations lie on them, but decodes none.
func (r Reader) Open(ctx context.Context, path string) (*Dataset, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, input.Errorf("cannot read the data set: %w", err)
	}
	if filepath.Base(path) == visionsScenes {
		return r.Open(ctx, filepath.Dir(path))
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	d := &Dataset{Name: filepath.Base(absolute)}
	for i := range r.Exclude {
		d.Excluded = append(d.Excluded, Exclusion{Match: &r.Exclude[i]})
	}
	var records []record
	switch coco := cocoFiles(path); {
	case info.IsDir() && exists(filepath.Join(path, visionsScenes)):
		records, err = d.readViSioNS(path, r)
		err = cmp.Or(r.checkTerms(path), err)
	case coco != nil:
		records, err = d.readCOCO(coco, r)
		err = cmp.Or(r.checkTerms(path, "condition"), err)
	default:
		records, err = d.readTables(ctx, path, r)
	}
	if err == nil && len(d.Scenes) == 0 {
		err = input.Errorf("%s lists no scene that is not excluded", path)
	}
	if err := cmp.Or(err, d.checkBoxes(path)); err != nil {
		return nil, err
	}
	for _, e := range d.Excluded {
		if e.Trials == 0 {
			d.warn("%v matches no trial", input.Field("Reader.Exclude").To(*e.Match))
		}
	}
	d.Trials, err = d.settle(path, records)
	return d, err
}

// checkTerms refuses the terms that a format without columns does not have.
func (r Reader) checkTerms(path string, has ...string) error {
	for _, term := range r.Terms {
		if !slices.Contains(has, term) {
			return input.Errorf("%s has no %s for a formula to use; give the fixations as a table, with that column", path, term)
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// findPicture returns the path of a picture that a file names. It may also lie in a subfolder for its class.
func (r Reader) findPicture(file, name, class string) (string, error) {
	name = filepath.FromSlash(strings.ReplaceAll(name, `\`, "/"))
	if filepath.IsAbs(name) && exists(name) {
		return name, nil
	}
	folder := cmp.Or(r.Pictures, filepath.Dir(file))
	for _, within := range []string{folder, filepath.Join(folder, "images"), filepath.Dir(file)} {
		for _, path := range []string{filepath.Join(within, name), filepath.Join(within, class, name), filepath.Join(within, filepath.Base(name))} {
			if exists(path) {
				return path, nil
			}
		}
	}
	return "", input.Errorf("the picture %.80q is not in %s; put it there, or name its folder with %v", name, folder, input.Field("Reader.Pictures"))
}

// add measures a scene's picture, checks that its parts fit together, and appends it.
func (d *Dataset) add(s Scene) (err error) {
	s.Size, err = images.ReadSize(s.Picture)
	if err != nil {
		return err
	}
	if err := CheckSize(s.Picture, s.Size); err != nil {
		return err
	}
	d.Files = append(d.Files, s.Picture)
	if s.Template != "" {
		size, err := images.ReadSize(s.Template)
		if err != nil {
			return err
		}
		if err := CheckTemplate(s.Template, size, s.Size); err != nil {
			return err
		}
		d.Files = append(d.Files, s.Template)
	}
	if s.Template == "" && s.Class == "" {
		return input.Errorf("%s has no cue; give it a template or the class of its target", s.Name)
	}
	if err := s.Target.Check(s.Name, s.Size); err != nil {
		return err
	}
	if s.Start != nil && !onPicture(*s.Start, s.Size) {
		return input.Errorf("the start of %s, (%g, %g), is not on its picture of %dx%d; give it in that picture's pixels",
			s.Name, s.Start.X, s.Start.Y, s.Size.X, s.Size.Y)
	}
	s.Present = s.Present || s.Target != nil
	d.Scenes = append(d.Scenes, s)
	return nil
}

func (d *Dataset) warn(format string, args ...any) {
	d.Warnings = append(d.Warnings, input.Messagef(format, args...))
}

// ByScene returns the trials of each scene.
func (d *Dataset) ByScene(trials []Trial) [][]Trial {
	grouped := make([][]Trial, len(d.Scenes))
	for _, t := range trials {
		grouped[t.Scene] = append(grouped[t.Scene], t)
	}
	return grouped
}

// Subjects returns the number of people.
func (d *Dataset) Subjects() int {
	names := map[string]bool{}
	for _, t := range d.Trials {
		names[t.Subject] = true
	}
	return len(names)
}
