package scene

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/heed-models/heed/internal/kernel"
	"github.com/heed-models/heed/search"
)

// What the eye remembers of earlier fixations: Gaussians of these widths, in degrees, of which a share is kept at each saccade.
const (
	visitedWidth, coveredWidth = 1, 4
	retention                  = 0.8
)

// The widths of the Gaussians, in degrees, over which the likeliest place draws the eye.
const placeWidth, nearWidth, regionWidth = 1, 2.25, 6

// A gaze follows one path at a time through a view, and gives the probability of each site being fixated next. To search,
// the sites are the view's places. To predict a person, who may look anywhere, they are its cells.
type gaze struct {
	view    *View
	weights []float64
	wanted  [allMaps]bool // the maps of the sets of terms that are in use
	belief  *Belief
	x, y    []float32 // of the sites, in degrees
	// searching says that the sites are the places, and that the belief is the searcher's own. Each site's chance is then also in
	// proportion to its belief. Weights that are fitted to people understate that pull, since their beliefs can only be guessed.
	searching bool

	stride    int       // between maps
	maps      []float32 // [row][site]; see [rowOf]
	direction []float32 // [component][site]: the components of each site, scaled to length 1
	likeliest int       // the place that the maps of the likeliest are for

	eye, heading search.Point // in degrees; the heading is the unit vector of the last saccade, or zero
	saccade      int          // the number of the next one, from 1
	covariates   [covariates]float64

	p                     []float32 // the probability of each site
	squares, near, scaled []float32 // working memory, as is the rest
	means                 []float32
}

// The read-out's weights never change within a search, so one row holds the sum of its maps.
const (
	readoutRow = int(plainMaps)
	rows       = readoutRow + 1 + int(allMaps-fixedMaps)
)

func rowOf(m mapID) int {
	if m >= fixedMaps {
		return readoutRow + 1 + int(m-fixedMaps)
	}
	return int(m)
}

func (g *gaze) row(m mapID) []float32 { return g.maps[rowOf(m)*g.stride:][:g.stride] }

func (g *gaze) matrix(values []float32) kernel.Matrix {
	return kernel.Matrix{Values: values, Row: g.stride}
}

func newGaze(v *View, weights []float64, sight Sight, sites []search.Point, without ...string) *gaze {
	n := kernel.Pad(len(sites))
	g := &gaze{
		view: v, weights: weights, belief: newBelief(v, sight), x: make([]float32, len(sites)), y: make([]float32, len(sites)),
		stride: n, maps: kernel.Floats(rows * n), direction: kernel.Floats(components * n),
		p: kernel.Floats(n)[:len(sites)], squares: kernel.Floats(n), near: kernel.Floats(n), scaled: kernel.Floats(n),
		likeliest: -1, means: kernel.Floats(int(allMaps) + kernel.Width),
	}
	var readout [2 * components]float32
	for i, t := range terms {
		g.wanted[t.of] = g.wanted[t.of] || !slices.Contains(without, t.set)
		if t.inReadout() {
			readout[t.of-mapSalience] = float32(weights[i])
		}
	}
	for i, site := range sites {
		g.x[i], g.y[i], g.scaled[i] = float32(site.X), float32(site.Y), 1
		values := g.fixedAt(site)
		for m, value := range values[:plainMaps] {
			g.maps[m*n+i] = value
		}
		g.maps[readoutRow*n+i] = dot(readout[:], values[mapSalience:])
		for k, value := range unit(values) {
			g.direction[k*n+i] = value
		}
	}
	return g
}

// fixedAt returns the view's maps at a point in degrees.
func (g *gaze) fixedAt(p search.Point) []float32 {
	return g.view.maps.at(g.view.Cell(search.Point{X: p.X * g.view.scale, Y: p.Y * g.view.scale}))
}

// unit returns the components among a point's maps, scaled to length 1.
func unit(maps []float32) (direction [components]float32) {
	own := maps[mapSalience:][:components]
	scale := 1 / sqrt(dot(own, own)+1e-12)
	for k, value := range own {
		direction[k] = value * scale
	}
	return direction
}

// begin starts a path, at a point in degrees. The noise may be nil, as for [Belief.update].
func (g *gaze) begin(start search.Point, state State, noise *rand.Rand) {
	clear(g.maps[rowOf(mapPrevious)*g.stride : rowOf(mapCovered+1)*g.stride])
	g.eye, g.heading, g.saccade = start, search.Point{}, 1
	g.covariates[lastDistance] = 0
	g.belief.reset(state)
	g.belief.update(start, noise)
}

// fixate moves the eye, after a call of predict.
func (g *gaze) fixate(p search.Point, noise *rand.Rand) {
	kernel.Exp(g.row(mapPrevious), g.squares, 0, -0.5/(visitedWidth*visitedWidth))
	kernel.Blend(g.row(mapVisited), g.row(mapPrevious), g.row(mapVisited), retention, g.scaled)
	kernel.Exp(g.near, g.squares, 0, -0.5/(coveredWidth*coveredWidth))
	kernel.Blend(g.row(mapCovered), g.near, g.row(mapCovered), retention, g.scaled)
	length := math.Sqrt(squaredDistance(p, g.eye)) + 1e-9
	g.eye, g.heading, g.saccade = p, search.Point{X: (p.X - g.eye.X) / length, Y: (p.Y - g.eye.Y) / length}, g.saccade+1
	g.covariates[lastDistance] = float64(distance(float32(length)))
	if g.wanted[mapLikeliest] {
		g.belief.update(p, noise)
	}
}

// predict sets g.p.
func (g *gaze) predict() {
	g.mapSaccades()
	g.mapLikeliest()
	here := g.fixedAt(g.eye)
	if g.wanted[mapAlike] {
		direction := unit(here)
		kernel.Multiply(g.matrix(g.row(mapAlike)), kernel.Matrix{Values: direction[:], Row: components}, g.matrix(g.direction), 1, components, g.stride)
	}
	for _, m := range timesDistance {
		if g.wanted[m[0]] {
			kernel.ScaleRows(g.row(m[0]), g.row(m[1]), 0, g.row(mapDistance))
		}
	}
	c := &g.covariates
	c[always], c[firstSaccade], c[secondSaccade], c[lateness], c[resemblanceHere] = 1, 0, 0, latenessOf(g.saccade), float64(here[mapResemblancePooled])
	if g.saccade <= 2 {
		c[firstSaccade+covariate(g.saccade-1)] = 1
	}

	byRow := [rows]float32{readoutRow: 1}
	for i, t := range terms[:len(terms)-2*components] {
		byRow[rowOf(t.of)] += float32(g.weights[i] * c[t.times])
	}
	all := g.p[:g.stride]
	kernel.Multiply(g.matrix(all), kernel.Matrix{Values: byRow[:], Row: rows}, g.matrix(g.maps), 1, rows, g.stride)
	if g.searching {
		for i, logOdds := range g.belief.logOdds {
			g.p[i] += logOdds - g.belief.logOdds[g.belief.Best]
		}
	}
	clear(all[len(g.p):])
	strongest, total := g.p[0], float32(0)
	for _, pull := range g.p {
		if pull > strongest {
			strongest = pull
		}
	}
	kernel.Exp(all, all, strongest, 1)
	clear(all[len(g.p):])
	for _, odds := range g.p {
		total += odds
	}
	share := 1 / total
	for i := range g.p {
		g.p[i] *= share
	}
}

var timesDistance = [...][2]mapID{
	{mapDistanceSquared, mapDistance}, {mapDownwardFar, mapDownward}, {mapHorizontalFar, mapHorizontal}, {mapOnwardFar, mapOnward},
	{mapLikeliestFar, mapLikeliest}, {mapLikeliestRegionFar, mapLikeliestRegion}, {mapLikeliestRegionFarSquared, mapLikeliestRegionFar},
	{mapAlikeFar, mapAlike},
}

// mapSaccades fills in the maps of the length and direction of a saccade to each site.
func (g *gaze) mapSaccades() {
	pieces, n := g.maps[rowOf(mapLength)*g.stride:rowOf(mapDistance)*g.stride], len(g.x)
	clear(pieces)
	far, right, down, horizontal := g.row(mapDistance)[:n], g.row(mapRightward)[:n], g.row(mapDownward)[:n], g.row(mapHorizontal)[:n]
	cardinal, onward, inLine, squares, y := g.row(mapCardinalFar)[:n], g.row(mapOnward)[:n], g.row(mapInLine)[:n], g.squares[:n], g.y[:n]
	eyeX, eyeY, headingX, headingY := float32(g.eye.X), float32(g.eye.Y), float32(g.heading.X), float32(g.heading.Y)
	moved := headingX*headingX + headingY*headingY
	for i, x := range g.x {
		dx, dy := x-eyeX, y[i]-eyeY
		squares[i] = dx*dx + dy*dy
		eccentricity := sqrt(squares[i]) + 1e-6
		u, cos, sin := distance(eccentricity), dx/eccentricity, dy/eccentricity
		cos2, turn := cos*cos-sin*sin, cos*headingX+sin*headingY
		far[i], right[i], down[i], horizontal[i], cardinal[i] = u, cos, sin, cos2, u*(2*cos2*cos2-1)
		onward[i], inLine[i] = turn, 2*turn*turn-moved

		// The curve is straight between evenly spaced knots, is 0 at the first, and runs on past the last.
		along := u * float32(lengthPieces+1)
		knot := min(int(along), lengthPieces-1)
		pieces[knot*g.stride+i] = along - float32(knot)
		if knot > 0 {
			pieces[(knot-1)*g.stride+i] = float32(knot+1) - along
		}
	}
}

// mapLikeliest fills in the maps of nearness to the likeliest place, if that has changed.
func (g *gaze) mapLikeliest() {
	if g.belief.Best == g.likeliest {
		return
	}
	g.likeliest = g.belief.Best
	x, y := float32(g.view.places[g.likeliest].at.X), float32(g.view.places[g.likeliest].at.Y)
	for i := range g.x {
		g.near[i] = (g.x[i]-x)*(g.x[i]-x) + (g.y[i]-y)*(g.y[i]-y)
	}
	for k, width := range [...]float32{placeWidth, nearWidth, regionWidth} {
		kernel.Exp(g.row(mapLikeliest+mapID(k)), g.near, 0, -0.5/(width*width))
	}
}

// differentiate sets the derivative of the log-probability of a cell with respect to each weight: the term's value at that
// cell, less its mean under g.p.
func (g *gaze) differentiate(cell int, derivatives []float64) {
	fixed := mapSalience
	if g.wanted[mapSalience] {
		fixed = fixedMaps
	}
	clear(g.means)
	kernel.Multiply(kernel.Matrix{Values: g.means, Row: int(fixedMaps)}, g.matrix(g.p),
		kernel.Matrix{Values: g.view.maps.values, Row: int(fixedMaps)}, 1, len(g.p), int(fixed))
	for m, value := range g.view.maps.at(cell)[:fixed] {
		g.means[m] -= value
	}
	for m := fixedMaps; m < allMaps; m++ {
		if g.wanted[m] {
			g.means[m] = g.expectation(g.row(m)) - g.row(m)[cell]
		}
	}
	for i, t := range terms {
		derivatives[i] = -float64(g.means[t.of]) * g.covariates[t.times]
	}
}

// expectation returns the mean of a map under g.p.
func (g *gaze) expectation(values []float32) (sum float32) {
	lanes := g.means[allMaps:]
	clear(lanes)
	kernel.ScaleRows(g.near, values, 0, g.p[:g.stride])
	kernel.SumRows(lanes, kernel.Matrix{Values: g.near, Row: kernel.Width}, g.stride/kernel.Width)
	for _, lane := range lanes {
		sum += lane
	}
	return sum
}

// choose draws the next site.
func (g *gaze) choose(rng *rand.Rand) int {
	g.predict()
	rest := rng.Float32()
	for site, p := range g.p {
		rest -= p
		if rest < 0 {
			return site
		}
	}
	return len(g.p) - 1
}
