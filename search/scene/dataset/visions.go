package dataset

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/jsonfile"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/fixations"
)

const visionsScenes = "trials_properties.json"

// A visionsScene is an entry of trials_properties.json.
type visionsScene struct {
	Image       string   `json:"image"`
	Template    string   `json:"target"`
	Class       string   `json:"target_object"`
	Row         float64  `json:"target_matched_row"`
	Column      float64  `json:"target_matched_column"`
	Height      float64  `json:"target_height"`
	Width       float64  `json:"target_width"`
	ImageHeight int      `json:"image_height"`
	ImageWidth  int      `json:"image_width"`
	StartRow    *float64 `json:"initial_fixation_row"`
	StartColumn *float64 `json:"initial_fixation_column"`
}

// A visionsPath is an entry of a file of scanpaths, which is keyed by picture.
type visionsPath struct {
	Subject         any       `json:"subject"`
	Dataset         string    `json:"dataset"`
	ImageHeight     float64   `json:"image_height"`
	ImageWidth      float64   `json:"image_width"`
	ReceptiveHeight float64   `json:"receptive_height"`
	ReceptiveWidth  float64   `json:"receptive_width"`
	Found           *bool     `json:"target_found"`
	Box             []float64 `json:"target_bbox"` // top, left, bottom, right
	X               []float64 `json:"X"`
	Y               []float64 `json:"Y"`
	T               []float64 `json:"T,omitempty"` // in milliseconds
	Class           string    `json:"target_object"`
	Limit           int       `json:"max_fixations"`
}

func (d *Dataset) readViSioNS(folder string, r Reader) ([]record, error) {
	about := struct {
		Images    string     `json:"images_dir"`
		Templates string     `json:"targets_dir"`
		Scanpaths string     `json:"scanpaths_dir"`
		Fovea     [2]float64 `json:"receptive_size"` // height and width
	}{Images: "images", Templates: "templates", Scanpaths: "human_scanpaths"}
	if info := filepath.Join(folder, "dataset_info.json"); exists(info) {
		if err := jsonfile.Read(info, "a description of a ViSioNS data set", &about); err != nil {
			return nil, err
		}
	}
	var scenes []visionsScene
	list := filepath.Join(folder, visionsScenes)
	if err := jsonfile.Read(list, "a list of ViSioNS scenes", &scenes); err != nil {
		return nil, err
	}
	d.Files, d.benchmark = append(d.Files, list), true
	slices.SortStableFunc(scenes, func(a, b visionsScene) int { return strings.Compare(a.Image, b.Image) })
	for i, v := range scenes {
		if v.Image == "" || i > 0 && v.Image == scenes[i-1].Image {
			return nil, input.Errorf("%s: every scene needs an image of its own, but %q is missing or listed twice", list, v.Image)
		}
		if err := d.addViSioNS(v, filepath.Join(folder, about.Images), filepath.Join(folder, about.Templates), image.Pt(int(about.Fovea[1]), int(about.Fovea[0]))); err != nil {
			return nil, fmt.Errorf("%s: %w", list, err)
		}
	}
	return d.readPeople(filepath.Join(folder, about.Scanpaths), r)
}

func (d *Dataset) addViSioNS(v visionsScene, pictures, templates string, fovea image.Point) error {
	s := Scene{Name: v.Image, Picture: filepath.Join(pictures, v.Image), Class: v.Class}
	if v.Template != "" {
		s.Template = filepath.Join(templates, v.Template)
	}
	if v.Width != 0 || v.Height != 0 {
		s.Target = &Box{v.Column, v.Row, v.Width, v.Height, fovea}
	}
	if v.StartRow != nil && v.StartColumn != nil {
		s.Start = &search.Point{X: *v.StartColumn, Y: *v.StartRow}
	}
	if err := d.add(s); err != nil {
		return err
	}
	if size := d.Scenes[len(d.Scenes)-1].Size; v.ImageWidth != 0 && (v.ImageWidth != size.X || v.ImageHeight != size.Y) {
		return input.Errorf("%s is %dx%d, but its coordinates are for a picture of %dx%d; supply it at that size", s.Picture, size.X, size.Y, v.ImageWidth, v.ImageHeight)
	}
	return nil
}

// readPeople reads a folder that has a file for each person. Without one there are scenes to search, but no people.
func (d *Dataset) readPeople(folder string, r Reader) (kept []record, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, input.Errorf("cannot read people's scanpaths: %w", err)
	}
	unlisted := 0
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") || !isJSON(entry.Name()) {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		records, skipped, err := d.readPaths(path)
		if err != nil {
			return nil, err
		}
		d.Files, unlisted = append(d.Files, path), unlisted+skipped
		for _, t := range records {
			match, err := r.exclusion(path, func(column string) (string, bool) { return t.Subject, column == "subject" })
			if err != nil {
				return nil, err
			}
			if !d.exclude(match) {
				kept = append(kept, t)
			}
		}
	}
	d.warnOfUnlisted(folder, unlisted)
	return kept, nil
}

func (d *Dataset) warnOfUnlisted(source string, count int) {
	if count > 0 {
		d.warn("%s: left out %d scanpaths on pictures that are not among the scenes", source, count)
	}
}

// ReadScanpaths reads a model's searches of the scenes from a file in the format of ViSioNS, and adds to the data set's
// warnings. The file may be in the units of any grid, which its image_width and image_height give.
func (d *Dataset) ReadScanpaths(path string) ([]Trial, error) {
	trials, skipped, err := d.readPaths(path)
	if err != nil {
		return nil, err
	}
	if len(trials) == 0 {
		return nil, input.Errorf("%s has no scanpath on any of these scenes; its keys must be their names, such as %q", path, d.Scenes[0].Name)
	}
	d.warnOfUnlisted(path, skipped)
	if len(trials) < len(d.Scenes) {
		d.warn("%s has scanpaths for %d of the %d scenes, and only those are scored", path, len(trials), len(d.Scenes))
	}
	return d.settle(path, trials)
}

func (d *Dataset) readPaths(file string) (trials []record, skipped int, err error) {
	var paths map[string]visionsPath
	if err := jsonfile.Read(file, "a file of ViSioNS scanpaths", &paths); err != nil {
		return nil, 0, err
	}
	index := map[string]int{}
	for i, s := range d.Scenes {
		index[s.Name] = i
	}
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		i, listed := index[name]
		if !listed {
			skipped++
			continue
		}
		t, err := paths[name].record(&d.Scenes[i])
		if err != nil {
			return nil, 0, input.Errorf("%s, %s: %w", file, name, err)
		}
		t.scene, t.Place.File, t.Subject = i, file, cmp.Or(t.Subject, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
		trials = append(trials, t)
	}
	return trials, skipped, nil
}

// record converts a path to the pixels of its scene.
func (v visionsPath) record(s *Scene) (record, error) {
	points, err := zip(v.X, v.Y)
	if err != nil {
		return record{}, err
	}
	width, height := float64(s.Size.X), float64(s.Size.Y)
	scale := search.Point{X: width / cmp.Or(v.ImageWidth, width), Y: height / cmp.Or(v.ImageHeight, height)}
	if !(scale.X > 0 && scale.Y > 0) {
		return record{}, input.Errorf("image_width and image_height are %g and %g; expected the size of the picture or its grid", v.ImageWidth, v.ImageHeight)
	}
	if t := s.Target; t != nil && len(v.Box) == 4 &&
		(math.Abs(v.Box[1]*scale.X-t.X) > scale.X+Cell || math.Abs(v.Box[0]*scale.Y-t.Y) > scale.Y+Cell) {
		return record{}, input.Errorf("target_bbox puts the target at (%g, %g), but the scene has it at (%g, %g); "+
			"set image_width and image_height to those of the picture or grid that the coordinates are on", v.Box[1]*scale.X, v.Box[0]*scale.Y, t.X, t.Y)
	}
	toCentre := 0.0
	if scale.X > 1 && !slices.ContainsFunc(points, func(p search.Point) bool { return p.X != math.Floor(p.X) || p.Y != math.Floor(p.Y) }) {
		toCentre = 0.5 // the coordinates number the cells of a grid
	}
	for i, p := range points {
		points[i] = search.Point{X: (p.X + toCentre) * scale.X, Y: (p.Y + toCentre) * scale.Y}
	}
	t := fixations.Trial{Subject: label(v.Subject), Fixations: points, Durations: seconds(v.T, len(points)), Measured: true}
	return record{Trial: t, limit: v.Limit, found: v.Found}, nil
}

func zip(x, y []float64) ([]search.Point, error) {
	if len(x) != len(y) || len(x) > search.MaxFixations {
		return nil, input.Errorf("X has %d values and Y has %d; expected one of each for every fixation, and at most %d", len(x), len(y), search.MaxFixations)
	}
	points := make([]search.Point, len(x))
	for i := range points {
		points[i] = search.Point{X: x[i], Y: y[i]}
	}
	return points, nil
}

// seconds returns the durations of n fixations, from a list in milliseconds that may go on past them.
func seconds(milliseconds []float64, n int) []float64 {
	if len(milliseconds) == 0 {
		return nil
	}
	durations := slices.Repeat([]float64{math.NaN()}, n)
	for i := range min(n, len(milliseconds)) {
		durations[i] = milliseconds[i] / 1000
	}
	return durations
}

// label returns what JSON gives as text, a number or a truth value.
func label(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

// WriteScanpaths writes trials in the format of ViSioNS, which holds one for each scene: the first.
func (d *Dataset) WriteScanpaths(w io.Writer, trials []Trial) error {
	paths := map[string]visionsPath{}
	for _, t := range slices.Backward(trials) {
		s := d.Scenes[t.Scene]
		v := visionsPath{
			Subject: t.Subject, Dataset: d.Name, ImageHeight: float64(s.Size.Y), ImageWidth: float64(s.Size.X),
			ReceptiveHeight: Cell, ReceptiveWidth: Cell, Found: &t.Found, Class: s.Class, Limit: t.Limit,
		}
		if b := s.Target; b != nil {
			v.ReceptiveWidth, v.ReceptiveHeight = float64(b.foveaSize().X), float64(b.foveaSize().Y)
			v.Box = []float64{b.Y, b.X, b.Y + b.Height, b.X + b.Width}
		}
		for _, p := range t.Fixations {
			v.X, v.Y = append(v.X, p.X), append(v.Y, p.Y)
		}
		paths[s.Name] = v
	}
	return json.NewEncoder(w).Encode(paths)
}
