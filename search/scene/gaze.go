package scene

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/heed-models/heed/internal/kernel"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene/dataset"
)

// What the eye remembers of earlier fixations: Gaussians of these widths, in cells, of which a share is kept at each saccade.
const (
	visitedWidth, coveredWidth = 1, 4
	retention                  = 0.8
)

// A gaze follows one path at a time through a view, and gives the probability of each cell being fixated next. Simulation
// and the likelihood both go through it. It is for one goroutine.
type gaze struct {
	view      *view
	stride    int       // between maps
	maps      []float32 // [mapID][cell]
	direction []float32 // [component][cell]: the components of each cell, scaled to length 1

	eye, heading search.Point // in cells; the heading is the unit vector of the last saccade, or zero
	saccade      int          // the number of the next one, from 1
	covariates   [covariates]float64

	p    []float32 // the probability of each cell, after predict
	sums []float32 // working memory
}

func (g *gaze) row(m mapID) []float32 { return g.maps[int(m)*g.stride:][:g.view.cells()] }

// enter turns the gaze to a view.
func (g *gaze) enter(v *view) *gaze {
	if g.view == nil || g.view.cells() != v.cells() {
		g.stride = kernel.Pad(v.cells())
		g.maps, g.direction = kernel.Floats(int(allMaps)*g.stride), kernel.Floats(components*g.stride)
		g.p, g.sums = kernel.Floats(g.stride + kernel.Width)[:v.cells()], kernel.Floats(int(allMaps)*kernel.Width)
	}
	g.view = v
	for cell := range v.cells() {
		values := v.maps.at(cell)
		for m, value := range values {
			g.maps[m*g.stride+cell] = value
		}
		squares := float32(1e-12)
		for _, value := range values[mapSalience:][:components] {
			squares += value * value
		}
		for k, value := range values[mapSalience:][:components] {
			g.direction[k*g.stride+cell] = value / sqrt(squares)
		}
	}
	return g
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// begin starts a path.
func (g *gaze) begin(start search.Point) {
	clear(g.maps[int(mapPrevious)*g.stride : int(mapCovered+1)*g.stride])
	g.heading, g.saccade = search.Point{}, 1
	g.settle(start, 0)
}

// fixate moves the eye.
func (g *gaze) fixate(p search.Point) {
	g.remember(mapPrevious, visitedWidth, 0)
	g.remember(mapVisited, visitedWidth, retention)
	g.remember(mapCovered, coveredWidth, retention)
	dx, dy := p.X/Cell-g.eye.X, p.Y/Cell-g.eye.Y
	length := math.Hypot(dx, dy) + 1e-9
	g.heading, g.saccade = search.Point{X: dx / length, Y: dy / length}, g.saccade+1
	g.settle(p, length)
}

// remember lets a map fade, and adds a Gaussian around the eye.
func (g *gaze) remember(m mapID, width float64, kept float32) {
	profile := func(count int, centre float64) []float32 {
		values := make([]float32, count)
		for i := range values {
			if z := (float64(i) + 0.5 - centre) / width; math.Abs(z) < 5 { // the tails would be subnormal, and slow
				values[i] = float32(math.Exp(-z * z / 2))
			}
		}
		return values
	}
	across, trace := profile(g.view.columns, g.eye.X), g.row(m)
	for i, down := range profile(g.view.rows, g.eye.Y) {
		line := trace[i*len(across):][:len(across)]
		for j, value := range across {
			line[j] = kept*line[j] + down*value
		}
	}
}

// settle puts the eye at a point, after a saccade of so many cells, and works out all that depends on where it is.
func (g *gaze) settle(p search.Point, length float64) {
	g.eye = search.Point{X: p.X / Cell, Y: p.Y / Cell}
	cell := g.view.cell(p)
	here, peak := g.view.maps.at(cell), g.view.maps.at(g.view.peak)
	g.covariates = [covariates]float64{
		always: 1, lateness: latenessOf(g.saccade), lastDistance: float64(distance(float32(length))),
		matchHere: float64(here[mapNearMatch]), resemblanceHere: float64(here[mapResemblance]),
		peakResemblance: float64(peak[mapResemblance]), peakSurround: float64(peak[mapSurround]),
	}
	if g.saccade <= 2 {
		g.covariates[firstSaccade+covariate(g.saccade-1)] = 1
	}
	g.mapSaccades()
	(&kernel.Product{
		Rows: 1, Depth: components, Columns: g.stride, Step: g.stride,
		A: kernel.Matrix{Values: g.direction[cell:]}, B: g.matrix(g.direction), C: g.matrix(g.maps[int(mapAlike)*g.stride:]),
	}).Run()
	far := g.row(mapDistance)
	for _, m := range [...][2]mapID{
		{mapDistanceSquared, mapDistance}, {mapDownwardFar, mapDownward}, {mapHorizontalFar, mapHorizontal}, {mapOnwardFar, mapOnward},
		{mapMatchFar, mapMatch}, {mapMatchFarSquared, mapMatchFar}, {mapNearMatchFar, mapNearMatch}, {mapNearMatchFarSquared, mapNearMatchFar},
		{mapResemblanceFar, mapResemblance}, {mapAlikeFar, mapAlike},
	} {
		product, factor := g.row(m[0])[:len(far)], g.row(m[1])[:len(far)]
		for i, u := range far {
			product[i] = u * factor[i]
		}
	}
}

// mapSaccades fills in the maps of the length and direction of a saccade to each cell.
func (g *gaze) mapSaccades() {
	clear(g.maps[int(mapLength)*g.stride : int(mapDistance)*g.stride])
	far, right, down, horizontal := g.row(mapDistance), g.row(mapRightward), g.row(mapDownward), g.row(mapHorizontal)
	cardinal, onward, inLine, pieces := g.row(mapCardinalFar), g.row(mapOnward), g.row(mapInLine), g.maps[int(mapLength)*g.stride:]
	headingX, headingY := float32(g.heading.X), float32(g.heading.Y)
	moved, i := headingX*headingX+headingY*headingY, 0
	for row := range g.view.rows {
		dy := float32(float64(row) + 0.5 - g.eye.Y)
		for column := range g.view.columns {
			dx := float32(float64(column) + 0.5 - g.eye.X)
			eccentricity := sqrt(dx*dx+dy*dy) + 1e-6
			u, cos, sin := distance(eccentricity), dx/eccentricity, dy/eccentricity
			cos2, turn := 2*cos*cos-1, cos*headingX+sin*headingY
			far[i], right[i], down[i], horizontal[i], cardinal[i] = u, cos, sin, cos2, u*(2*cos2*cos2-1)
			onward[i], inLine[i] = turn, 2*turn*turn-moved

			// The curve is straight between evenly spaced knots, is 0 at the first, and runs on past the last.
			along := u * float32(lengthPieces+1)
			knot := min(int(along), lengthPieces-1)
			pieces[knot*g.stride+i] = along - float32(knot)
			if knot > 0 {
				pieces[(knot-1)*g.stride+i] = float32(knot+1) - along
			}
			i++
		}
	}
}

func (g *gaze) matrix(values []float32) kernel.Matrix {
	return kernel.Matrix{Values: values, Row: g.stride}
}

// predict sets g.p for a searcher that has a weight for each of the terms.
func (g *gaze) predict(weights []float64) {
	var byMap [allMaps]float32
	for i, t := range terms {
		byMap[t.of] += float32(weights[i] * g.covariates[t.times])
	}
	kernel.Multiply(g.matrix(g.p[:g.stride]), kernel.Matrix{Values: byMap[:], Row: len(byMap)}, g.matrix(g.maps), 1, len(byMap), g.stride)
	clear(g.p[len(g.p):cap(g.p)])
	const least = -50 // no cell is impossible, or subnormal
	strongest, total := g.p[0], 0.0
	for _, pull := range g.p {
		if pull > strongest {
			strongest = pull
		}
	}
	for i, pull := range g.p {
		odds := math.Exp(float64(max(pull-strongest, least)))
		g.p[i], total = float32(odds), total+odds
	}
	share := float32(1 / total)
	for i := range g.p {
		g.p[i] *= share
	}
}

// differentiate sets the derivative of the log-probability of a cell with respect to each weight: the term's value at that
// cell, less its mean under g.p.
func (g *gaze) differentiate(cell int, derivatives []float64) {
	fixed, moving := g.sums[:fixedMaps], g.sums[fixedMaps:]
	kernel.Multiply(kernel.Matrix{Values: fixed, Row: len(fixed)}, g.matrix(g.p),
		kernel.Matrix{Values: g.view.maps.values, Row: len(fixed)}, 1, len(g.p), len(fixed))
	// Only the first column of this product is wanted, but a whole vector of them is quicker than one.
	kernel.Multiply(kernel.Matrix{Values: moving, Row: kernel.Width}, g.matrix(g.maps[int(fixedMaps)*g.stride:]),
		kernel.Matrix{Values: g.p[:cap(g.p)], Row: 1}, int(allMaps-fixedMaps), len(g.p), kernel.Width)
	for i, t := range terms {
		mean := g.sums[t.of]
		if t.of >= fixedMaps {
			mean = moving[(t.of-fixedMaps)*kernel.Width]
		}
		derivatives[i] = float64(g.row(t.of)[cell]-mean) * g.covariates[t.times]
	}
}

// follow leads the gaze along a path, and calls visit with the cell of each fixation but the first, once g.p is ready for it.
func (g *gaze) follow(path []search.Point, weights []float64, visit func(cell int)) {
	g.begin(path[0])
	for i, p := range path[1:] {
		g.predict(weights)
		visit(g.view.cell(p))
		if i+2 < len(path) {
			g.fixate(p)
		}
	}
}

// choose draws the next fixation: a cell, and then any point of it.
func (g *gaze) choose(weights []float64, rng *rand.Rand) search.Point {
	g.predict(weights)
	rest := rng.Float64()
	cell := slices.IndexFunc(g.p[:len(g.p)-1], func(p float32) bool {
		rest -= float64(p)
		return rest < 0
	})
	if cell < 0 {
		cell = len(g.p) - 1
	}
	b := g.view.bounds(cell)
	return search.Point{X: float64(b.Min.X + rng.IntN(b.Dx())), Y: float64(b.Min.Y + rng.IntN(b.Dy()))}
}

// wander searches freely, until the eye is on the target or has made so many fixations, the start included.
func (g *gaze) wander(weights []float64, start search.Point, target *dataset.Box, limit int, rng *rand.Rand) dataset.Trial {
	t := dataset.Trial{Fixations: []search.Point{start}, Found: target.Reached(start), Limit: limit}
	g.begin(start)
	for !t.Found && len(t.Fixations) < limit {
		p := g.choose(weights, rng)
		t.Fixations, t.Found = append(t.Fixations, p), target.Reached(p)
		g.fixate(p)
	}
	return t
}
