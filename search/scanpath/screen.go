package scanpath

import (
	"cmp"
	"math"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/search"
)

// A Screen says which item, if any, a point of gaze belongs to.
type Screen struct {
	Layout *search.Layout
	// Boxes, if not nil, has the size of the box around each position's centre.
	Boxes []Size
	// Radius is how far an item without a box reaches, and the start too. If 0 it is half of the layout's spacing.
	Radius float64
	// Size, if not zero, is that of the whole screen, whose top left corner is (0, 0).
	Size Size

	// Centred is what [ReadScreen] was told of the table's x and y.
	Centred bool

	displays     map[string]*Screen // each one's layout and boxes, if they differ; Layout and Boxes are then those of the fullest
	items        int                // of such a display; its further positions are vacant
	alternatives []alternative
}

// An alternative is the screen as it would be if the table's boxes were meant in another way.
type alternative struct {
	*Screen
	cause  string
	remedy input.Message
}

// A Size is a width and a height, in the layout's unit.
type Size struct{ Width, Height float64 }

// Reach returns the radius in force.
func (s *Screen) Reach() float64 { return cmp.Or(s.Radius, s.Layout.Spacing()/2) }

func (s *Screen) validate() error {
	if !(s.Radius >= 0) || math.IsInf(s.Radius, 1) {
		return input.Errorf("%v is %g; expected a distance above 0, in the unit of the positions", input.Field("Screen.Radius"), s.Radius)
	}
	for _, own := range s.Variants() {
		for position := range own.Layout.Len() {
			if p := own.Layout.Point(position); s.off(p) {
				return input.Errorf("position %d, at (%g, %g), is off a %v of %gx%g; give both in one unit, with (0, 0) at the top left",
					position+1, p.X, p.Y, input.Field("Screen.Size"), s.Size.Width, s.Size.Height)
			}
		}
	}
	return nil
}

func (s *Screen) off(p search.Point) bool {
	return s.Size != Size{} && !(p.X >= 0 && p.X <= s.Size.Width && p.Y >= 0 && p.Y <= s.Size.Height)
}

// depth returns how far a point is inside the region of a position: 0 on its edge, and less outside.
func (s *Screen) depth(position int, p search.Point) float64 {
	centre := s.Layout.Point(position)
	depth := s.Reach() - apart(p, centre)
	if s.Boxes != nil {
		depth = min(s.Boxes[position].Width/2-math.Abs(p.X-centre.X), s.Boxes[position].Height/2-math.Abs(p.Y-centre.Y))
	}
	if math.Abs(depth) < 1e-9*s.Layout.Spacing() { // rounding must not decide who owns an edge
		return 0
	}
	return depth
}

func apart(a, b search.Point) float64 { return math.Hypot(a.X-b.X, a.Y-b.Y) }

// locate places a fixation on a display. A region includes its edge; of several, the one with the nearest centre wins,
// and then the lowest position. The first fixation of a trial began before the display appeared, so it belongs to the
// start if it is within reach of that and no item is nearer.
func (s *Screen) locate(p search.Point, d Display, first bool) Fixation {
	f := Fixation{Point: p, Position: search.Absent, Status: OnNoItem}
	switch {
	case lost(p):
		f.Status = Missing
		return f
	case s.off(p):
		f.Status = OffScreen
		return f
	}
	nearest := math.Inf(1)
	for position := range s.Layout.Len() {
		if depth, gap := s.depth(position, p), apart(p, s.Layout.Point(position)); depth >= 0 && gap < nearest && !d.vacant(position) {
			f.Position, f.Status, f.OnEdge, nearest = position, Counted, depth == 0, gap
		}
	}
	if first && apart(p, s.Layout.Start()) <= min(s.Reach(), nearest+1e-9*s.Layout.Spacing()) {
		return Fixation{Point: p, Position: search.Absent, Status: AtStart}
	}
	return f
}

func (s *Screen) nearStart(p search.Point) bool { return apart(p, s.Layout.Start()) <= s.Reach() }

// startOffCentre reports whether the start lies well away from the middle of the items, as one of them would.
func (s *Screen) startOffCentre() bool {
	var middle search.Point
	for position := range s.Layout.Len() {
		middle.X += s.Layout.Point(position).X / float64(s.Layout.Len())
		middle.Y += s.Layout.Point(position).Y / float64(s.Layout.Len())
	}
	return apart(middle, s.Layout.Start()) > s.Layout.Spacing()/2
}
