package scene

import (
	"cmp"
	"context"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene/dataset"
)

// A View is all that a searcher can make of one picture under one cue, wherever its eye is. It never changes, and so is safe
// for concurrent use.
type View struct {
	Grid
	scale  float64     // pixels per degree
	maps   field       // on the cells, in the order of [mapID]
	scores []float32   // the best match to the cue in each cell
	places []place     // in degrees
	shares [][]float32 // see [crowding]
}

// A percept is the network's response to a picture.
type percept struct {
	size    search.Point // in degrees
	cells   lattice
	ground  color.RGBA
	drawn   bool        // most of the picture is plain ground
	numbers []int       // of the network's layers that are in use
	layers  []field     // their maps
	resting [][]float32 // and their response to the ground
}

// nodes returns points that cover the picture at some spacing.
func (p *percept) nodes(spacing float64) lattice {
	return lattice{axis{int(p.size.X/spacing) + 1, 0, spacing}, axis{int(p.size.Y/spacing) + 1, 0, spacing}}
}

// check refuses a picture and a cue that cannot be searched.
func (r Retina) check(size image.Point, cue Cue) error {
	err := cmp.Or(dataset.CheckSize("the picture", size), r.Validate(size))
	for _, template := range cue.Templates {
		err = cmp.Or(err, dataset.CheckTemplate("the template", template.Bounds().Size(), size))
	}
	if err == nil && len(cue.Templates) == 0 {
		_, err = outputsOf(r.Network, cue.Class)
	}
	return err
}

// see runs the network on a picture. It returns a view that still lacks a searcher's read-out, and the maps to read that from.
func (r Retina) see(ctx context.Context, picture image.Image, cue Cue) (v *View, deep field, err error) {
	if err := r.check(picture.Bounds().Size(), cue); err != nil {
		return nil, deep, err
	}
	v, flat := &View{Grid: NewGrid(picture.Bounds().Size()), scale: r.scale()}, opaque(picture)
	p := &percept{cells: v.centres(v.scale), ground: groundOf(flat)}
	_, inked := ink(flat, p.ground)
	p.drawn = inked < 0.5
	p.numbers, err = layersOf(r.Network)
	if err != nil {
		return nil, deep, err
	}
	projected := r.project(flat, p.ground)
	m, err := p.perceive(ctx, r, projected, cue)
	if err != nil {
		return nil, deep, err
	}
	v.places = p.measure(m)
	v.shares, v.scores = crowding(v.places, math.Hypot(p.size.X, p.size.Y)), make([]float32, v.Cells())
	for node, score := range m.scores.values {
		cell := v.Cell(v.toPixels(m.scores.point(node)))
		v.scores[cell] = max(v.scores[cell], score)
	}
	v.maps = stack(positions(p.cells), m.resemblance, m.resemblance.blur(1).standardise(), m.resemblance.blur(4).standardise())

	coarse, err := projected.halved().features(ctx, r.Network, p.numbers[deepLayer])
	if err != nil {
		return nil, deep, err
	}
	deep = stack(p.layers[deepLayer].resample(p.cells), coarse[0].resample(p.cells))
	for i, value := range deep.values {
		deep.values[i] = sqrt(value) // rectified responses have long tails
	}
	return v, deep.less(deep.means()), nil
}

// perceive fills in the network's response, and matches the cue to it.
func (p *percept) perceive(ctx context.Context, r Retina, picture projection, cue Cue) (m match, err error) {
	p.size = picture.size
	p.resting, err = restingResponse(ctx, r.Network, p.ground, p.numbers[:deepLayer])
	if err != nil {
		return m, err
	}
	numbers := p.numbers
	if len(cue.Templates) == 0 {
		numbers = append(slices.Clip(numbers), r.Network.Layers())
	}
	p.layers, err = picture.features(ctx, r.Network, numbers...)
	switch {
	case err != nil:
		return m, err
	case len(cue.Templates) == 0:
		return p.matchClass(ctx, r.Network, p.layers[usedLayers], cue.Class)
	}
	return p.matchTemplates(ctx, r, cue.Templates)
}

// positions returns the maps from mapRight to mapLowSquared.
func positions(cells lattice) field {
	f := newField(cells, 4)
	for cell := range cells.points() {
		x, y := float32(2*(cell%cells.x.count)+1)/float32(cells.x.count)-1, float32(2*(cell/cells.x.count)+1)/float32(cells.y.count)-1
		copy(f.at(cell), []float32{x, y, x * x, y * y})
	}
	return f
}

// read completes a view with the components of a basis.
func (v *View) read(deep field, b basis) *View {
	salience := b.project(deep)
	v.maps = stack(v.maps, salience, salience.blur(2))
	return v
}

func (v *View) toDegrees(p search.Point) search.Point {
	return search.Point{X: p.X / v.scale, Y: p.Y / v.scale}
}

// toPixels rounds to a whole pixel.
func (v *View) toPixels(p search.Point) search.Point {
	return search.Point{X: min(math.Round(p.X*v.scale), float64(v.Size.X)), Y: min(math.Round(p.Y*v.scale), float64(v.Size.Y))}
}

// A Place is a spot that the searcher takes for an object, and so for a possible target.
type Place struct {
	search.Point
	Match  float64 // of its arrangement to the cue's, up to 1
	Target bool    // it is close enough to the cue to be taken for the target, once it is seen well
}

// Places returns them all. A [Belief] has a probability for each.
func (v *View) Places() []Place {
	places := make([]Place, len(v.places))
	for i, p := range v.places {
		places[i] = Place{v.toPixels(p.at), p.match, p.target > 0.5}
	}
	return places
}

// BestMatch returns the place that is most like the cue, which the searcher may never have seen well. A blank picture has none.
func (v *View) BestMatch() (best Place, found bool) {
	if len(v.places) == 0 {
		return best, false
	}
	return slices.MaxFunc(v.Places(), func(a, b Place) int { return cmp.Compare(a.Match, b.Match) }), true
}

// Matches returns the best match to the cue in each [Cell], by row and column, from 0 to 1.
func (v *View) Matches() [][]float64 { return v.table(v.scores) }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
