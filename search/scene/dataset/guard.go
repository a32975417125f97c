package dataset

import (
	"slices"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/fixations"
)

var placingAdvice = input.Messagef("give them in the picture's pixels from its top left corner, or give its place on the screen " +
	"in a table's columns picture_left, picture_top, picture_width and picture_height")

// boxMistakes are the ways in which boxes are miswritten and yet lie on their pictures.
var boxMistakes = []struct {
	cause, remedy string
	meant         func(Box) (x, y float64)
}{
	{"x and y seem to be swapped in the targets' boxes, or else in the fixations", "in both, give x across the picture and y down it",
		func(b Box) (x, y float64) { return b.Y, b.X }},
	{"x and y of the targets seem to be the centre of each box", "subtract half of the width from x, and half of the height from y",
		func(b Box) (x, y float64) { return b.X - b.Width/2, b.Y - b.Height/2 }},
}

// check sets each record on its scene, and refuses those that do not suit their pictures and targets.
func (d *Dataset) check(source string, records []record) ([]fixations.Search, error) {
	searches, frames := make([]fixations.Search, len(records)), map[*fixations.Trial]frame{}
	var cornered fixations.Share
	for i := range records {
		r, s := &records[i], &d.Scenes[records[i].scene]
		picture := r.frame.toScreen(whole(s.Size), s.Size)
		searches[i], frames[&r.Trial] = fixations.Search{Trial: &r.Trial, Display: r.scene, Centre: picture.Centre, OnDisplay: picture.Holds}, r.frame
		if s.Target != nil {
			searches[i].Target = r.frame.toScreen(s.Target.reach(), s.Size)
		}
		if len(r.Fixations) > 1 && !slices.ContainsFunc(r.Fixations, searches[i].Target.Holds) {
			cornered.Add(!slices.ContainsFunc(r.Fixations, func(p search.Point) bool { return p.X > picture.Centre.X || p.Y > picture.Centre.Y }))
		}
	}
	var readings []fixations.Reading
	for _, mistake := range boxMistakes {
		readings = append(readings, fixations.Reading{Cause: mistake.cause, Remedy: input.Message{Text: mistake.remedy}, Reread: func(s fixations.Search) fixations.Search {
			if scene := &d.Scenes[s.Display]; scene.Target != nil {
				box := *scene.Target
				box.X, box.Y = mistake.meant(box)
				s.Target = frames[s.Trial].toScreen(box.reach(), scene.Size)
			}
			return s
		}})
	}
	err := fixations.Guard{Readings: func([]fixations.Search) []fixations.Reading { return readings },
		OnDisplay: 0.9, Where: "on their picture", Advice: placingAdvice}.Check(searches)
	if err == nil && cornered.Mostly() { // as do fractions, degrees, and the pixels of a small copy
		err = input.Errorf("%s: %d of the %d searches that find no target keep to the top left quarter of the picture; %v", source, cornered.Count, cornered.Of, placingAdvice)
	}
	return searches, err
}

// checkBoxes refuses boxes that have their far corner for their size. Each is then wider than its x and higher than its y, as few true ones are.
func (d *Dataset) checkBoxes(source string) error {
	const few = 0.03
	var cornered fixations.Share
	seen := map[Box]bool{}
	for _, s := range d.Scenes {
		if b := s.Target; b != nil && !seen[*b] {
			seen[*b] = true
			cornered.Add(b.Width > b.X && b.Height > b.Y)
		}
	}
	if cornered.Value() > 0.75 && cornered.Exceeds(few) {
		return input.Errorf("%s: the width and height of %d of %d targets seem to be the far corner of the box, not its size; subtract x from the width, and y from the height",
			source, cornered.Count, cornered.Of)
	}
	return nil
}
