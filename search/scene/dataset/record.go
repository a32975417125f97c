package dataset

import (
	"cmp"
	"image"

	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/fixations"
)

// A record is a trial as its file holds it.
type record struct {
	fixations.Trial
	scene, limit int
	frame        frame
	incorrect    bool
	found        *bool // if the file says
}

// A frame is where a picture was on the screen. The zero frame has it in the top left corner, at its own size.
type frame struct {
	x, y, width, height float64
	centred             bool // x and y are its centre
}

// toScreen returns where a box on a picture was shown.
func (f frame) toScreen(b Box, size image.Point) *fixations.Box {
	width, height := cmp.Or(f.width, float64(size.X)), cmp.Or(f.height, float64(size.Y))
	if f.centred {
		f.x, f.y = f.x-width/2, f.y-height/2
	}
	across, down := width/float64(size.X), height/float64(size.Y)
	return &fixations.Box{Centre: search.Point{X: f.x + across*b.Centre().X, Y: f.y + down*b.Centre().Y}, Width: across * b.Width, Height: down * b.Height}
}

// toPicture converts a point on the screen to the pixels of the picture's file.
func (f frame) toPicture(p search.Point, size image.Point) search.Point {
	shown := f.toScreen(whole(size), size)
	left, top := shown.Centre.X-shown.Width/2, shown.Centre.Y-shown.Height/2
	return search.Point{X: (p.X - left) * (float64(size.X) / shown.Width), Y: (p.Y - top) * (float64(size.Y) / shown.Height)}
}

// settle checks records against their scenes, and returns their trials, less any copies and any that have no fixation on the picture.
func (d *Dataset) settle(source string, records []record) (trials []Trial, err error) {
	searches, err := d.check(source, records)
	if err != nil {
		return nil, err
	}
	repeats := fixations.FindRepeats(searches)
	if repeats.Relabelled != nil && !d.benchmark {
		return nil, repeats.Relabelled
	}
	d.Warnings = append(d.Warnings, repeats.Warnings...)
	var off fixations.Share
	empty := 0
	for i := range records {
		if repeats.Copies[&records[i].Trial] {
			continue
		}
		if t := d.trial(records[i], &off); t.Fixations != nil {
			trials = append(trials, t)
		} else {
			empty++
		}
	}
	if off.Count+empty > 0 {
		d.warn("%s: left out %d of %d fixations that were missing or off their picture, and %d trials that had no other", source, off.Count, off.Of, empty)
	}
	return trials, nil
}

// trial keeps a record's fixations that are on its picture, up to the first on the target, and counts those that are off it.
func (d *Dataset) trial(r record, off *fixations.Share) Trial {
	s := &d.Scenes[r.scene]
	t := Trial{Subject: r.Subject, Condition: r.Condition, Scene: r.scene, Limit: r.limit, Incorrect: r.incorrect, Columns: r.Columns}
	for n := 0; n < len(r.Fixations) && !t.Found; n++ {
		p := r.frame.toPicture(r.Fixations[n], s.Size)
		off.Add(!onPicture(p, s.Size))
		if onPicture(p, s.Size) {
			t.Fixations = append(t.Fixations, p)
			if r.Durations != nil {
				t.Durations = append(t.Durations, r.Durations[n])
			}
		}
		t.Found = r.found == nil && s.Target.Reached(p)
	}
	if r.found != nil {
		t.Found = *r.found && s.Target != nil // a model judges by its own grid
	}
	return t
}
