// Package classic draws the displays on which visual search and crowding are usually studied, and measures a
// [scene.Searcher] on them.
//
// There are the three searches of Wolfe, Palmer and Horowitz (2010), and a target between flankers (Bouma 1970). An
// [Experiment] lists the displays, runs the searcher, and gives reaction times by set size and detection by flanker spacing.
package classic

import (
	"image"
	"image/color"
	"math/rand/v2"
	"strings"

	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene/dataset"
	"github.com/heed-models/heed/search/scene/setsize"
)

// The screen, in pixels, has the sizes of Wolfe et al. at [scene.Resolution]. The eye starts at its centre.
const width, height = 1024, 768

var centre = image.Pt(width/2, height/2)

const (
	black = iota
	red
	green
	white
)

var palette = color.Palette{black: color.Black, red: color.RGBA{R: 255, A: 255}, green: color.RGBA{G: 255, A: 255}, white: color.White}

// A shape is some rectangles of one colour, within a box at the origin.
type shape struct {
	size    image.Point
	colour  uint8
	strokes []image.Rectangle
}

func bar(width, height int, colour uint8) shape {
	return shape{image.Pt(width, height), colour, []image.Rectangle{image.Rect(0, 0, width, height)}}
}

// digit returns a white figure of a seven-segment display, whose segments are lettered clockwise from a at the top, with g
// in the middle.
func digit(segments string, width, height int) shape {
	stroke := width / 6
	top, bottom := (height-stroke)/2, (height+stroke)/2 // of the middle segment
	s := shape{size: image.Pt(width, height), colour: white}
	for i, r := range []image.Rectangle{
		image.Rect(0, 0, width, stroke), image.Rect(width-stroke, 0, width, bottom), image.Rect(width-stroke, top, width, height),
		image.Rect(0, height-stroke, width, height), image.Rect(0, top, stroke, height), image.Rect(0, 0, stroke, bottom), image.Rect(0, top, width, bottom),
	} {
		if strings.ContainsRune(segments, 'a'+rune(i)) {
			s.strokes = append(s.strokes, r)
		}
	}
	return s
}

const two, five, eight = "abged", "afgcd", "abcdefg"

// An item is a shape with its centre at a point.
type item struct {
	shape
	at image.Point
}

// margin is the background around the target that its template shows. Without any, a bar would have no edges.
const margin = 4

func (it item) bounds() image.Rectangle {
	return image.Rectangle{Max: it.size}.Add(it.at.Sub(it.size.Div(2)))
}

func (it item) box() *dataset.Box {
	r := it.bounds().Inset(-margin)
	return &dataset.Box{X: float64(r.Min.X), Y: float64(r.Min.Y), Width: float64(r.Dx()), Height: float64(r.Dy())}
}

func paint(size image.Point, items ...item) image.Image {
	picture := image.NewPaletted(image.Rectangle{Max: size}, palette)
	for _, it := range items {
		for _, stroke := range it.strokes {
			r := stroke.Add(it.bounds().Min)
			for y := r.Min.Y; y < r.Max.Y; y++ {
				for x := r.Min.X; x < r.Max.X; x++ {
					picture.SetColorIndex(x, y, it.colour)
				}
			}
		}
	}
	return picture
}

func point(p image.Point) search.Point { return search.Point{X: float64(p.X), Y: float64(p.Y)} }

// A Display is a picture to be searched.
type Display struct {
	Task    Task
	Name    string // which no other display of an experiment's task has
	Present bool   // it has the target
	// Eccentricity and Spacing are for [Flankers], in pixels from centre to centre. A Spacing of 0 means no flankers.
	Eccentricity, Spacing int

	items []item // any target first, and for Flankers the foil next
}

// Picture draws the display.
func (d Display) Picture() image.Image { return paint(image.Pt(width, height), d.items...) }

// Template draws the target alone. It is the same for all the displays of a task.
func (d Display) Template() image.Image {
	target, _ := d.Task.shapes()
	size := target.size.Add(image.Pt(2*margin, 2*margin))
	return paint(size, item{target, size.Div(2)})
}

// Scene describes the display, and gives its picture and template the names of PNG files.
func (d Display) Scene() dataset.Scene {
	start := point(centre)
	s := dataset.Scene{Name: d.Name, Picture: d.Name + ".png", Template: "target.png", Size: image.Pt(width, height), Start: &start,
		Cell: setsize.Cell{Condition: string(d.Task), SetSize: len(d.items), Present: d.Present}}
	if d.Present {
		s.Target = d.items[0].box()
	}
	return s
}

// A Task is a kind of display.
type Task string

// The tasks.
const (
	Feature      Task = "feature"     // a red vertical bar among green ones
	Conjunction  Task = "conjunction" // the same among green vertical and red horizontal bars
	TwoAmongFive Task = "2-among-5"
	// Flankers has a 2 on one side of the start and a 5, the foil, on the other. Each lies between two 8s, one nearer to
	// the start and one further.
	Flankers Task = "flankers"
)

// Tasks returns them all.
func Tasks() []Task { return []Task{Feature, Conjunction, TwoAmongFive, Flankers} }

// shapes returns the target of a search, and its kinds of distractor.
func (t Task) shapes() (target shape, distractors []shape) {
	const short, long = 32, 112
	switch t {
	case Feature:
		return bar(short, long, red), []shape{bar(short, long, green)}
	case Conjunction:
		return bar(short, long, red), []shape{bar(short, long, green), bar(long, short, red)}
	case Flankers:
		return digit(two, 24, 40), []shape{digit(five, 24, 40), digit(eight, 24, 40)}
	}
	return digit(two, 48, 88), []shape{digit(five, 48, 88)}
}

// scatter puts a search's items in random cells of a grid, each at a random place within its cell. The middle cell, where
// the eye starts, stays empty.
func (t Task) scatter(count int, present bool, rng *rand.Rand) []item {
	const side, cell = 5, 144
	target, distractors := t.shapes()
	items, first := make([]item, count), rng.IntN(len(distractors))
	for i, k := range rng.Perm(side*side - 1)[:count] {
		if k >= side*side/2 {
			k++
		}
		s := target
		if i > 0 || !present {
			s = distractors[(first+i)%len(distractors)]
		}
		room := image.Pt(cell, cell).Sub(s.size).Div(2).Sub(image.Pt(margin, margin))
		jitter := image.Pt(rng.IntN(2*room.X+1), rng.IntN(2*room.Y+1)).Sub(room)
		items[i] = item{s, centre.Add(image.Pt(k%side-side/2, k/side-side/2).Mul(cell)).Add(jitter)}
	}
	return items
}

// flanked puts the target at an offset from the start, and the foil at its mirror image.
func flanked(offset image.Point, spacing int) []item {
	target, others := Flankers.shapes()
	items := []item{{target, centre.Add(offset)}, {others[0], centre.Add(image.Pt(-offset.X, offset.Y))}}
	if spacing == 0 {
		return items
	}
	for _, middle := range items[:2] {
		for _, shift := range []int{-spacing, spacing} {
			items = append(items, item{others[1], middle.at.Add(image.Pt(shift, 0))})
		}
	}
	return items
}
