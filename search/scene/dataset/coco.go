package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/jsonfile"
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
}

func compareScenes(a, b cocoTrial) int {
	return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Task, b.Task))
}

func (d *Dataset) readCOCO(path string, r Reader) error {
	var trials []cocoTrial
	if err := jsonfile.Read(path, "a list of trials in the format of COCO-Search18", &trials); err != nil {
		return err
	}
	d.Files = append(d.Files, path)
	slices.SortStableFunc(trials, compareScenes)
	for i, c := range trials {
		if i == 0 || compareScenes(trials[i-1], c) != 0 {
			if err := d.addCOCO(c, path, r); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
		}
		points, err := zip(c.X, c.Y)
		if err != nil {
			return fmt.Errorf("%s, %s: %w", path, c.Name, err)
		}
		t := Trial{Subject: subjectName(c.Subject), Condition: c.Condition, Scene: len(d.Scenes) - 1, Fixations: points, Durations: seconds(c.T, len(points))}
		t.endAtTarget(d.Scenes[t.Scene].Target)
		d.Trials = append(d.Trials, t)
	}
	d.distinguishNames()
	return nil
}

func (d *Dataset) addCOCO(c cocoTrial, path string, r Reader) (err error) {
	if c.Name == "" || c.Task == "" {
		return input.Errorf("a trial lacks its name or task, which every trial of COCO-Search18 has")
	}
	s := Scene{Name: c.Name, Class: c.Task}
	if !strings.EqualFold(c.Condition, "absent") {
		if len(c.Box) != 4 {
			return input.Errorf("the bbox of %s has %d numbers; expected x, y, width and height, or the condition absent", c.Name, len(c.Box))
		}
		s.Target = &Box{c.Box[0], c.Box[1], c.Box[2], c.Box[3]}
	}
	s.Picture, err = r.findPicture(path, c.Name, c.Task)
	if err != nil {
		return err
	}
	return d.add(s)
}
