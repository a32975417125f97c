package nn

import (
	"image"

	"github.com/heed-models/heed/internal/kernel"
)

// partTiles is the most tiles of one picture that are transformed at a time: few enough for their points to stay in the
// cache, and enough to repay fetching the filters.
const partTiles = 96

// winograd is a 3x3 convolution done on the transformed tiles of package kernel. At each of the 36 points it is one
// matrix product, with a row for each tile of each item.
type winograd struct {
	*layer
	winogradGradient
	parts []part
}

// A part is some of a picture's tiles, which are transformed together.
type part struct {
	in  []kernel.Tiles // for each phase
	out kernel.Tiles
}

func newWinograd(l *layer) *winograd {
	c := &winograd{layer: l}
	tiles := c.tileCount()
	parts := (tiles*l.step + partTiles - 1) / partTiles
	if parts > 1 {
		parts += parts % 2 // which keeps two threads equally busy
	}
	for i := range parts {
		first, end := i*tiles/parts, (i+1)*tiles/parts
		p := part{out: c.outputTiles(first, end, write)}
		for phase := range l.step * l.step {
			p.in = append(p.in, c.inputTiles(first, end, phase, read))
		}
		c.parts = append(c.parts, p)
	}
	return c
}

func tilesAlong(cells int) int { return (cells + kernel.TileSide - 1) / kernel.TileSide }

func (c *winograd) tileCount() int { return tilesAlong(c.out.Rows) * tilesAlong(c.out.Columns) }

// Tiles that overhang a picture read the first of its spare cells, and write to the second.
const (
	read = iota
	write
)

func (c *winograd) inputTiles(first, end, phase, spare int) kernel.Tiles {
	return c.tiles(c.in, first, end, kernel.TileSide+2, c.step, image.Pt(c.across.before+phase%2, c.down.before+phase/2), spare)
}

func (c *winograd) outputTiles(first, end, spare int) kernel.Tiles {
	return c.tiles(c.out, first, end, kernel.TileSide, 1, image.Point{}, spare)
}

// tiles returns squares of v, one for each of some tiles of the output. Their cells are a step apart, and they are shifted up
// and to the left.
func (c *winograd) tiles(v volume, first, end, side, step int, shift image.Point, spare int) kernel.Tiles {
	cells, across := make([]int, 0, (end-first)*side*side), tilesAlong(c.out.Columns)
	for tile := first; tile < end; tile++ {
		corner := image.Pt(tile%across, tile/across).Mul(kernel.TileSide * step).Sub(shift)
		for row := corner.Y; row < corner.Y+side*step; row += step {
			for column := corner.X; column < corner.X+side*step; column += step {
				cell := row*v.Columns + column
				if row < 0 || row >= v.Rows || column < 0 || column >= v.Columns {
					cell = v.Cells() + spare
				}
				cells = append(cells, cell*v.width)
			}
		}
	}
	return kernel.NewTiles(side, v.width, cells)
}

// group returns how many items to take at once: enough for each product to repay fetching its filters.
func (c *winograd) group() int {
	const wantedRows = 45
	return (wantedRows + c.tileCount() - 1) / c.tileCount()
}

// pack takes the weights to the points, where they lie panel by panel.
func (c *winograd) pack() {
	if c.step == 2 {
		c.packPhases()
		return
	}
	panel, size := c.panel(), c.in.width*c.out.width
	if c.packed.Values == nil {
		c.packed = new(buffer).series(kernel.Points, size, panel)
	}
	cells := make([]int, 0, 9*c.in.width)
	for row := range c.in.width {
		for tap := range 9 {
			cells = append(cells, tap*size+row*c.out.width)
		}
	}
	rows := kernel.NewTiles(3, panel, cells)
	for column := 0; column < c.out.width; column += panel {
		rows.Spread(from(c.packed, column*c.in.width), c.parameters[column:])
	}
}

func (c *winograd) forward(w *workspace, out []float32, inputs [][]float32, n int, gains kernel.Matrix) {
	e := kernel.Epilogue{Bias: c.bias(), Rectify: !c.Unrectified}
	if len(inputs) > 1 {
		e.Residual = inputs[1]
	}
	c.convolve(w, out, inputs[0], n, e, gains)
}

// convolve takes the epilogue's scale from each item's row of gains.
func (c *winograd) convolve(w *workspace, out, in []float32, n int, e kernel.Epilogue, gains kernel.Matrix) {
	c.packing.Do(c.pack)
	for i := range n {
		clear(c.in.item(in, i)[c.in.size():][:c.in.width]) // the memory may have held another layer
	}
	// Where there are too few parts to go round the threads, they share out the panels as well.
	panels := c.out.width / c.panel()
	shares := min(panels, (w.threads()+len(c.parts)-1)/len(c.parts))
	w.each(len(c.parts)*shares, func(w *workspace, job int) {
		p, share := &c.parts[job/shares], job%shares
		column, end := share*panels/shares*c.panel(), (share+1)*panels/shares*c.panel()
		tiles, writing := p.out.Count(), p.out.Narrowed(end-column)

		// The product at each point overwrites the input at the point before, which halves the memory in use.
		y := w.points.series(kernel.Points+1, n*tiles*max(len(p.in)*c.in.width, end-column), end-column)
		x := kernel.Matrix{Values: y.Values[y.Next:], Row: c.in.width, Next: y.Next}
		for i := range n {
			for phase := range p.in {
				p.in[phase].Spread(from(x, (phase*n+i)*tiles*x.Row), c.in.item(in, i))
			}
		}
		c.multiply(y, x, n*tiles, column)
		for i := range n {
			own := kernel.Epilogue{Bias: e.Bias[column:], Rectify: e.Rectify, Scale: gains.Values[i*gains.Row+column:]}
			if e.Residual != nil {
				own.Residual = c.out.item(e.Residual, i)[column:]
			}
			writing.CollectOutput(c.out.item(out, i)[column:], from(y, i*tiles*y.Row), own)
		}
	})
}

// multiply sets y, at each point, to x times the filters' panels from the given column on.
func (c *winograd) multiply(y, x kernel.Matrix, rows, column int) {
	filters, panel := c.packed.Values, c.packed.Row
	p := kernel.Product{Count: kernel.Points, Rows: rows, Depth: x.Row, Columns: panel, A: x, Step: 1, B: c.packed, C: y}
	if panel == c.out.width && c.step == 1 {
		p.Run()
		return
	}
	p.Count = y.Row / panel
	for point := range kernel.Points {
		phases, apart := c.phasesAt(point)
		if phases == 0 {
			clear(y.Values[point*y.Next:][:rows*y.Row])
			continue
		}
		p.Segments, p.Segment = phases, apart*rows*x.Row
		p.A = kernel.Matrix{Values: x.Values[point*x.Next:], Row: x.Row}
		p.B = kernel.Matrix{Values: filters[column*phases*x.Row:], Row: panel, Next: phases * x.Row * panel}
		p.C = kernel.Matrix{Values: y.Values[point*y.Next:], Row: y.Row, Next: panel}
		p.Run()
		filters = filters[phases*c.packed.Next:]
	}
}
