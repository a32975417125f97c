package dataset

import (
	"cmp"
	"image"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/search"
)

// Cell is the side, in pixels, of the squares into which the ViSioNS benchmark cuts a picture.
const Cell = 32

// A picture is searched pixel for pixel, as a screen would show it, so these are the limits of screens.
const (
	MinSide   = 2 * Cell
	MaxSide   = 8192
	MaxPixels = 8_300_000 // enough for 3840 x 2160
)

// CheckSize refuses a picture that is too small or too large to be a scene.
func CheckSize(name string, size image.Point) error {
	if min(size.X, size.Y) < MinSide || max(size.X, size.Y) > MaxSide || size.X*size.Y > MaxPixels {
		return input.Errorf("%s is %dx%d pixels, but a scene has %d to %d a side and at most %g million in all; "+
			"scale it to the size at which a screen would show it, such as 1024 pixels wide", name, size.X, size.Y, MinSide, MaxSide, MaxPixels/1e6)
	}
	return nil
}

// CheckTemplate refuses a template that is not smaller than its scene.
func CheckTemplate(name string, size, scene image.Point) error {
	if size.X > scene.X || size.Y > scene.Y || size == scene || min(size.X, size.Y) < 1 {
		return input.Errorf("%s, of %dx%d pixels, does not fit within its scene of %dx%d; crop or scale it to the size that the target has in the scene",
			name, size.X, size.Y, scene.X, scene.Y)
	}
	return nil
}

func onPicture(p search.Point, size image.Point) bool {
	return p.X >= 0 && p.Y >= 0 && p.X <= float64(size.X) && p.Y <= float64(size.Y)
}

// A Box is the rectangle around a target.
type Box struct {
	X      float64 `json:"x"` // of the left edge
	Y      float64 `json:"y"` // of the top edge
	Width  float64 `json:"width"`
	Height float64 `json:"height"`

	fovea image.Point // the area that a fixation covers, if the data set gives it
}

// Check refuses a box that is smaller than a pixel, or whose centre is off the named picture. A nil box passes.
func (b *Box) Check(picture string, size image.Point) error {
	if b != nil && b.Width > 0 && b.Height > 0 && max(b.Width, b.Height) < 1 {
		return input.Errorf("the target of %s, %gx%g, is smaller than a pixel; give the box in the picture's pixels, and not as fractions of it", picture, b.Width, b.Height)
	}
	if b != nil && !(b.Width > 0 && b.Height > 0 && onPicture(b.Centre(), size)) {
		return input.Errorf("the target of %s, %gx%g at (%g, %g), is not on its picture of %dx%d; "+
			"give the box in that picture's pixels, as its left edge (x), top edge (y), width and height, and not its far corner",
			picture, b.Width, b.Height, b.X, b.Y, size.X, size.Y)
	}
	return nil
}

// Reached reports whether a fixation finds the target: whether a [Cell] around it, or the area that the data set gives for
// the fovea, touches the box. A nil box, the target of a scene that has none, is never reached.
func (b *Box) Reached(p search.Point) bool {
	if b == nil {
		return false
	}
	r := b.reach()
	return p.X >= r.X && p.X <= r.X+r.Width && p.Y >= r.Y && p.Y <= r.Y+r.Height
}

func (b *Box) foveaSize() image.Point { return cmp.Or(b.fovea, image.Pt(Cell, Cell)) }

// reach returns the region in which a fixation finds the target.
func (b *Box) reach() Box {
	x, y := float64(b.foveaSize().X/2), float64(b.foveaSize().Y/2)
	return Box{X: b.X - x, Y: b.Y - y, Width: b.Width + 2*x, Height: b.Height + 2*y}
}

func whole(picture image.Point) Box {
	return Box{Width: float64(picture.X), Height: float64(picture.Y)}
}

// Corners returns the two that define the box.
func (b *Box) Corners() (topLeft, bottomRight search.Point) {
	return search.Point{X: b.X, Y: b.Y}, search.Point{X: b.X + b.Width, Y: b.Y + b.Height}
}

// Centre returns the middle of the box.
func (b *Box) Centre() search.Point { return search.Point{X: b.X + b.Width/2, Y: b.Y + b.Height/2} }
