package scene

import (
	"cmp"
	"context"
	"image"
	"math"
	"slices"

	"github.com/heed-models/heed/internal/kernel"
	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/vision"
)

// A match is what a picture has to offer to one cue.
type match struct {
	span        search.Point // the cue's width and height
	cue         [][]float32  // its pooled features, by layer
	scores      field        // how well its arrangement fits at each node, up to 1
	resemblance field        // on cells, in z-scores: how far each has its features, in any arrangement
	places      []place      // which lack their distances from the cue
}

func (m match) best() (score float64) {
	for _, p := range m.places {
		score = max(score, p.match)
	}
	return score
}

// matchTemplates returns the match of the template that fits best, with the resemblance to all of them.
func (p *percept) matchTemplates(ctx context.Context, r Retina, templates []image.Image) (match, error) {
	matches, resemblances := make([]match, len(templates)), make([]field, len(templates))
	for i, template := range templates {
		var err error
		matches[i], err = p.matchTemplate(ctx, r.Network, r.project(p.framed(template, r.scale()), p.ground))
		if err != nil {
			return match{}, err
		}
		resemblances[i] = matches[i].resemblance
	}
	m := slices.MaxFunc(matches, func(a, b match) int { return cmp.Compare(a.best(), b.best()) })
	m.resemblance = consensus(resemblances...)
	return m, nil
}

func (p *percept) matchTemplate(ctx context.Context, network *vision.Network, projected projection) (match, error) {
	const (
		mostNodes = 32  // across a template, which bounds the work
		faint     = 0.1 // the share of the cue's energy below which nothing is there
		ample     = 0.9 // the share from which more is no better
	)
	template, err := projected.features(ctx, network, p.numbers...)
	if err != nil {
		return match{}, err
	}
	span := projected.size
	centre := search.Point{X: span.X / 2, Y: span.Y / 2}
	m := match{span: span, cue: p.pooled(template, centre, span)}
	m.resemblance = consensus(p.resemblance(middleLayer, m), p.resemblance(deepLayer, m))

	stride := 4.0 / Resolution
	nodes := p.nodes(stride * math.Ceil(max(span.X, span.Y)/stride/mostNodes))
	spacing := nodes.x.spacing
	reachX, reachY := int(centre.X/spacing), int(centre.Y/spacing)
	around := func(at search.Point) lattice {
		return lattice{axis{1, at.X, spacing}.widened(reachX), axis{1, at.Y, spacing}.widened(reachY)}
	}
	scene := p.contours(p.layers[fineLayer], lattice{nodes.x.widened(reachX), nodes.y.widened(reachY)}, p.size)
	own := p.contours(template[fineLayer], around(centre), span)
	products, energies, err := correlate(ctx, scene, own, welch(centre.X), welch(centre.Y))
	if err != nil {
		return match{}, err
	}
	// The score is the [agreement] at every node. Places are its peaks, but a poor
	// match to the middle of an item is preferred to a better one to its edge.
	m.scores = newField(nodes, 1)
	priority := newField(nodes, 1)
	for i, energy := range energies {
		m.scores.values[i] = 2 * products[i] / (energy + 1)
		priority.values[i] = m.scores.values[i] + 2*min(1, energy/ample)
	}
	for _, node := range peaks(priority, span, func(i int) bool { return energies[i] > faint }) {
		m.places = append(m.places, m.scores.refine(node))
	}
	err = p.rematch(ctx, network, projected, template[fineLayer].lattice, m.places, around)
	identify(m.places)
	return m, err
}

// rematch scores the best few matches again. A network's response to a shape turns on where that falls between its strides, enough
// to make a copy of the cue score like a distractor. So the cue is moved, by whole pixels, to fall as each place does.
func (p *percept) rematch(ctx context.Context, network *vision.Network, cue projection, cells lattice, places []place, around func(search.Point) lattice) error {
	const most = 3
	centre, fine := search.Point{X: cue.size.X / 2, Y: cue.size.Y / 2}, p.layers[fineLayer]
	shifts := func(scene, own axis, at, middle float64) []int {
		lag := (middle-own.first)/own.spacing - (at-scene.first)/scene.spacing
		below := int((lag - math.Floor(lag)) * own.spacing * Resolution)
		return []int{below, below + 1}
	}
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Compare(b.match, a.match) })
	for i := 0; i < min(most, len(places)) && places[i].match > closeMatch; i++ {
		own := &places[i]
		under := p.contours(fine, around(own.at), p.size)
		for _, x := range shifts(fine.x, cells.x, own.at.X, centre.X) {
			for _, y := range shifts(fine.y, cells.y, own.at.Y, centre.Y) {
				moved, err := cue.trimmed(image.Pt(x, y)).features(ctx, network, p.numbers[fineLayer])
				if err != nil {
					return err
				}
				own.match = max(own.match, agreement(under, p.contours(moved[0], around(centre), cue.size), welch(centre.X), welch(centre.Y)))
			}
		}
	}
	return nil
}

// agreement returns the score of a template at one place: the term of Eq. 2 that compares means, applied to all the maps at once.
func agreement(under, template field, across, down window) float64 {
	middle, product, energies := template.point(template.points()/2), 0.0, 1e-4
	for i := range template.points() {
		at, x, y := template.point(i), under.at(i), template.at(i)
		weight := across.weight(at.X-middle.X) * down.weight(at.Y-middle.Y)
		product, energies = product+weight*float64(dot(x, y)), energies+weight*float64(dot(x, x)+dot(y, y))
	}
	return 2 * product / energies
}

// contours returns the fine layer on some nodes, less its response to the ground, and silent outside a picture of some size.
func (p *percept) contours(fine field, nodes lattice, size search.Point) field {
	const spill = 0.25 // how far past a picture's edge its own contours reach, in degrees
	smooth := triangle(1.5 * nodes.x.spacing)
	f := fine.pool(nodes, smooth, smooth).less(p.resting[fineLayer])
	for i := range f.points() {
		if at := f.point(i); min(at.X, at.Y, size.X-at.X, size.Y-at.Y) < -spill {
			clear(f.at(i))
		}
	}
	return f
}

// correlate slides a template over a scene, wherever it fits whole, and weighs its nodes by two windows. It returns their
// inner product and the scene's own, both as shares of the template's.
func correlate(ctx context.Context, scene, template field, across, down window) (products, energies []float32, err error) {
	width, height := template.x.count, template.y.count
	columns, rows := scene.x.count-width+1, scene.y.count-height+1
	weights := func(w window, a axis) []float32 {
		list := make([]float32, a.count)
		for i := range list {
			list[i] = float32(w.weight(a.position(i) - a.position(a.count/2)))
		}
		return list
	}
	byColumn, byRow := weights(across, template.x), weights(down, template.y)
	// Each row of the template is a column of taps, so one product matches a row of the scene with them all.
	taps, own := kernel.Matrix{Row: kernel.Pad(height)}, float32(1e-4) // so that a cue of plain ground matches nothing
	taps.Values = kernel.Floats(width * template.depth * taps.Row)
	for i := range template.points() {
		weight := byRow[i/width] * byColumn[i%width]
		own += weight * dot(template.at(i), template.at(i))
		for m, value := range template.at(i) {
			taps.Values[(i%width*template.depth+m)*taps.Row+i/width] = weight * value
		}
	}
	partial, rowEnergies := kernel.Floats(scene.y.count*columns*taps.Row), make([]float32, scene.y.count*columns)
	err = parallel.For(ctx, scene.y.count, func(row int) error {
		kernel.Multiply(kernel.Matrix{Values: partial[row*columns*taps.Row:], Row: taps.Row},
			kernel.Matrix{Values: scene.values[row*scene.x.count*scene.depth:], Row: scene.depth}, taps, columns, width*scene.depth, taps.Row)
		squares := make([]float32, scene.x.count)
		for x := range squares {
			squares[x] = dot(scene.at(row*scene.x.count+x), scene.at(row*scene.x.count+x))
		}
		for x := range columns {
			rowEnergies[row*columns+x] = dot(byColumn, squares[x:])
		}
		return nil
	})
	products, energies = make([]float32, rows*columns), make([]float32, rows*columns)
	for node := range products {
		for i, weight := range byRow {
			products[node] += partial[(node+i*columns)*taps.Row+i]
			energies[node] += weight * rowEnergies[node+i*columns]
		}
		products[node], energies[node] = products[node]/own, energies[node]/own
	}
	return products, energies, err
}

// resemblance returns, for each cell, the mean over a layer's maps of Eq. 2 once pooling has left only their means.
func (p *percept) resemblance(layer int, m match) field {
	pooled, out := p.layers[layer].pool(p.cells, welch(m.span.X/2), welch(m.span.Y/2)), newField(p.cells, 1)
	dataRange := max(1e-6, float64(slices.Max(m.cue[layer])))
	for cell := range out.values {
		sum := 0.0
		for k, value := range pooled.at(cell) {
			sum += vision.SSIM(vision.Moments{Mean: float64(value)}, vision.Moments{Mean: float64(m.cue[layer][k])}, 0, dataRange)
		}
		out.values[cell] = float32(sum) / float32(pooled.depth)
	}
	return out
}
