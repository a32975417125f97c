// Package dataset reads scenes, and people's searches of them, from tables and from the files of ViSioNS and
// COCO-Search18. It knows no searcher. Positions are in pixels from the top left corner of the picture.
package dataset

import (
	"cmp"
	"context"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heed-models/heed/images"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/search"
)

// A Dataset is some scenes, and people's searches of them.
type Dataset struct {
	Name     string
	Scenes   []Scene
	Trials   []Trial
	Files    []string // all that it is made of, pictures included
	Warnings []input.Message
	BitDepth int // of its pictures, as in [images.Options]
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

	Present   bool   // there is a target, with or without a box
	Condition string // of a display; a person's is in [Trial]
	SetSize   int    // the number of items; 0 if it is not given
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
	Limit              int               // the most fixations that were allowed, the start included; 0 if there was no limit
	Columns            map[string]string // its value of each of [Reader.Terms], if it is from a table
}

// A Reader opens data sets. The zero Reader serves for most.
type Reader struct {
	// Pictures is the folder that holds the pictures of a JSON file or a table. If empty, they are sought beside it.
	Pictures string
	// Columns maps heed's names for the columns of a table to the lab's: picture, cue, target, target_x, target_y,
	// target_width, target_height, limit, the picture's place on the screen, and those of [scanpath.Reader].
	Columns map[string]string
	// Terms names the columns that formulas use. A JSON file has only condition.
	Terms []string
}

// Open reads a folder in the layout of ViSioNS, a JSON file in that of COCO-Search18, or a table of fixations or a folder
// of such tables, which may be an EyeLink's .asc files. A table without x and y lists displays, and gives no trials.
// It checks that the pictures are there and that the fixations lie on them, but decodes none.
func (r Reader) Open(ctx context.Context, path string) (*Dataset, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, input.Errorf("cannot read the data set: %w", err)
	}
	if filepath.Base(path) == visionsScenes {
		return r.Open(ctx, filepath.Dir(path))
	}
	whole, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	d := &Dataset{Name: filepath.Base(whole)}
	switch {
	case info.IsDir() && exists(filepath.Join(path, visionsScenes)):
		err = cmp.Or(r.checkTerms(path), d.readViSioNS(path))
	case strings.EqualFold(filepath.Ext(path), ".json"):
		err = cmp.Or(r.checkTerms(path, "condition"), d.readCOCO(path, r))
	default:
		err = d.readTables(ctx, path, r)
	}
	if err == nil && len(d.Scenes) == 0 {
		err = input.Errorf("%s lists no scene", path)
	}
	if err != nil {
		return nil, err
	}
	d.Trials, err = d.settle(path, d.Trials)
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

// endAtTarget cuts a trial at its first fixation on the target.
func (t *Trial) endAtTarget(target *Box) {
	if i := slices.IndexFunc(t.Fixations, target.Reached); i >= 0 {
		t.remove(i+1, len(t.Fixations))
		t.Found = true
	}
}

// remove leaves out the fixations from i up to j.
func (t *Trial) remove(i, j int) {
	t.Fixations = slices.Delete(t.Fixations, i, j)
	if t.Durations != nil {
		t.Durations = slices.Delete(t.Durations, i, j)
	}
}

// settle leaves out the fixations that are missing or off their picture, and the trials that then have none.
func (d *Dataset) settle(source string, trials []Trial) ([]Trial, error) {
	if err := d.checkCoordinates(source, trials); err != nil {
		return nil, err
	}
	all, kept, before := 0, 0, len(trials)
	for i := range trials {
		t, size := &trials[i], d.Scenes[trials[i].Scene].Size
		all += len(t.Fixations)
		for n, p := range slices.Backward(t.Fixations) {
			if !onPicture(p, size) {
				t.remove(n, n+1)
			}
		}
		kept += len(t.Fixations)
	}
	trials = slices.DeleteFunc(trials, func(t Trial) bool { return len(t.Fixations) == 0 })
	if kept < all || len(trials) < before {
		d.Warnings = append(d.Warnings, input.Messagef("%s: left out %d of %d fixations that were missing or off their picture, and %d trials that had no other",
			source, all-kept, all, before-len(trials)))
	}
	return trials, nil
}

// checkCoordinates refuses fixations that were measured on a larger picture, and so often fall off this one, or on a much
// smaller one, and so leave most of the targets beyond them.
func (d *Dataset) checkCoordinates(source string, trials []Trial) error {
	const enough, mostOff = 50, 0.1
	var reach search.Point // the largest coordinates, as shares of the picture
	var example Scene
	count, off := 0, 0
	for _, t := range trials {
		s := d.Scenes[t.Scene]
		for _, p := range t.Fixations {
			if math.IsNaN(p.X + p.Y) {
				continue
			}
			count++
			reach = search.Point{X: max(reach.X, p.X/float64(s.Size.X)), Y: max(reach.Y, p.Y/float64(s.Size.Y))}
			if !onPicture(p, s.Size) {
				off, example = off+1, s
			}
		}
	}
	const remedy = "give them in that picture's pixels from its top left corner, or supply the pictures at the size at which they were shown; " +
		"a table may instead give each picture's place on the screen, as picture_left, picture_top, picture_width and picture_height"
	if float64(off) > mostOff*float64(count)+2 || off > 0 && off == count {
		return input.Errorf("%s: %d of %d fixations are off their picture, such as %s of %dx%d; %s", source, off, count, example.Name, example.Size.X, example.Size.Y, remedy)
	}
	beyond := 0
	for _, t := range trials {
		if s := d.Scenes[t.Scene]; s.Target != nil && (s.Target.X-Cell > reach.X*float64(s.Size.X) || s.Target.Y-Cell > reach.Y*float64(s.Size.Y)) {
			beyond++
		}
	}
	extent := max(reach.X, reach.Y)
	if count > 0 && extent < 0.05 || count >= enough && (extent < 0.5 || extent < 0.85 && 4*beyond > len(trials)) {
		s := d.Scenes[trials[0].Scene]
		return input.Errorf("%s: no fixation is more than %.2g%% of the way across or down its picture, such as %s of %dx%d; %s",
			source, 100*extent, s.Name, s.Size.X, s.Size.Y, remedy)
	}
	return nil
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
