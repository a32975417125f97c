package dataset

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/jsonfile"
	"github.com/heed-models/heed/search/fixations"
)

// A cocoTrial is an entry of a file of COCO-Search18 (Chen et al. 2021).
type cocoTrial struct {
	Name      string    `json:"name"`
	Subject   any       `json:"subject"`
	Task      string    `json:"task"`
	Condition string    `json:"condition"`
	Box       []float64 `json:"bbox"` // x, y, width, height
	X         []float64 `json:"X"`
	Y         []float64 `json:"Y"`
	T         []float64 `json:"T"` // in milliseconds
	Correct   any       `json:"correct"`
	Split     string    `json:"split"`

	file string
}

func (c cocoTrial) cell(column string) (value string, known bool) {
	value, known = map[string]string{"name": c.Name, "picture": c.Name, "subject": label(c.Subject), "task": c.Task, "target": c.Task,
		"condition": c.Condition, "correct": label(c.Correct), "split": c.Split}[column]
	return value, known
}

func compareScenes(a, b cocoTrial) int {
	return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Task, b.Task))
}

func isJSON(path string) bool { return strings.EqualFold(filepath.Ext(path), ".json") }

// cocoFiles returns a JSON file, or the JSON lists of a folder that has no table beside them.
func cocoFiles(path string) (files []string) {
	if isJSON(path) {
		return []string{path}
	}
	entries, _ := os.ReadDir(path) // what is no folder is read as a table
	for _, entry := range entries {
		switch name := entry.Name(); {
		case strings.HasPrefix(name, "."):
		case isJSON(name) && holdsList(filepath.Join(path, name)):
			files = append(files, filepath.Join(path, name))
		case slices.Contains([]string{".csv", ".tsv", ".xlsx", ".xls", ".asc"}, strings.ToLower(filepath.Ext(name))):
			return nil
		}
	}
	return files
}

func holdsList(path string) bool {
	data, _ := os.ReadFile(path) // what cannot be read is not known to be one
	return bytes.HasPrefix(bytes.TrimLeft(data, "\ufeff \t\r\n"), []byte("["))
}

func (d *Dataset) readCOCO(files []string, r Reader) (records []record, err error) {
	trials, err := d.listCOCO(files, r)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(trials, compareScenes)
	for i, c := range trials {
		if i == 0 || compareScenes(trials[i-1], c) != 0 {
			if err := d.addCOCO(c, r); err != nil {
				return nil, fmt.Errorf("%s: %w", c.file, err)
			}
		}
		points, err := zip(c.X, c.Y)
		if err != nil {
			return nil, fmt.Errorf("%s, %s: %w", c.file, c.Name, err)
		}
		records = append(records, record{scene: len(d.Scenes) - 1, incorrect: isIncorrect(label(c.Correct)), Trial: fixations.Trial{
			Subject: label(c.Subject), Condition: c.Condition, Fixations: points, Durations: seconds(c.T, len(points)), Measured: true, Place: input.Place{File: c.file},
		}})
	}
	d.distinguishNames()
	return records, nil
}

// listCOCO returns the trials that are not excluded. The published files deal the same trials into two splits, so each is
// taken from the first file that has it.
func (d *Dataset) listCOCO(files []string, r Reader) (kept []cocoTrial, err error) {
	origins := map[string]string{}
	for _, file := range files {
		var trials []cocoTrial
		if err := jsonfile.Read(file, "a list of trials in the format of COCO-Search18", &trials); err != nil {
			return nil, err
		}
		d.Files = append(d.Files, file)
		repeats := 0
		for _, c := range trials {
			c.file = file
			key := fmt.Sprint(c.Name, c.Task, label(c.Subject), c.X, c.Y)
			origins[key] = cmp.Or(origins[key], file)
			match, err := r.exclusion(file, c.cell)
			switch {
			case err != nil:
				return nil, err
			case origins[key] != file:
				repeats++
			case !d.exclude(match):
				kept = append(kept, c)
			}
		}
		if repeats > 0 {
			d.warn("%s: left out %d trials that an earlier file has", file, repeats)
		}
	}
	return kept, nil
}

func (d *Dataset) addCOCO(c cocoTrial, r Reader) (err error) {
	if c.Name == "" || c.Task == "" {
		return input.Errorf("a trial lacks its name or task, which every trial of COCO-Search18 has")
	}
	s := Scene{Name: c.Name, Class: c.Task}
	if !strings.EqualFold(c.Condition, "absent") {
		if len(c.Box) != 4 {
			return input.Errorf("the bbox of %s has %d numbers; expected x, y, width and height, or the condition absent", c.Name, len(c.Box))
		}
		s.Target = &Box{X: c.Box[0], Y: c.Box[1], Width: c.Box[2], Height: c.Box[3]}
	}
	s.Picture, err = r.findPicture(c.file, c.Name, c.Task)
	if err != nil {
		return err
	}
	return d.add(s)
}
