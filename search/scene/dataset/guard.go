package dataset

import (
	"slices"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/fixations"
)

var placingAdvice = input.Messagef("give them in the picture's pixels from its top left corner, or give its place on the screen " +
	"in a table's columns picture_left, picture_top, picture_width and picture_height")

// check sets each record on its scene, and refuses those that do not suit their pictures and targets.
func (d *Dataset) check(source string, records []record) ([]fixations.Search, error) {
	searches, swapped := make([]fixations.Search, len(records)), map[*fixations.Trial]*fixations.Box{}
	var cornered fixations.Share
	for i := range records {
		r, s := &records[i], &d.Scenes[records[i].scene]
		picture := r.frame.toScreen(whole(s.Size), s.Size)
		searches[i] = fixations.Search{Trial: &r.Trial, Display: r.scene, Centre: picture.Centre, OnDisplay: picture.Holds}
		if s.Target != nil {
			other := *s.Target
			other.X, other.Y = other.Y, other.X
			searches[i].Target, swapped[&r.Trial] = r.frame.toScreen(s.Target.reach(), s.Size), r.frame.toScreen(other.reach(), s.Size)
		}
		if !slices.ContainsFunc(r.Fixations, searches[i].Target.Holds) {
			cornered.Add(!slices.ContainsFunc(r.Fixations, func(p search.Point) bool { return p.X > picture.Centre.X || p.Y > picture.Centre.Y }))
		}
	}
	swap := fixations.Reading{
		Cause:  "x and y seem to be swapped in the targets' boxes, or else in the fixations",
		Remedy: input.Messagef("in both, give x across the picture and y down it"),
		Reread: func(s fixations.Search) fixations.Search {
			s.Target = swapped[s.Trial]
			return s
		},
	}
	err := fixations.Guard{Readings: func([]fixations.Search) []fixations.Reading { return []fixations.Reading{swap} },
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
