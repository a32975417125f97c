package scene

import (
	"image"

	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene/dataset"
)

// Cell is the side, in pixels, of the squares among which a fixation is chosen. It is the benchmark's.
const Cell = dataset.Cell

// A grid covers a picture with cells, numbered row by row. The last row and column may overhang it.
type grid struct {
	size          image.Point
	rows, columns int
}

func newGrid(size image.Point) grid {
	return grid{size, (size.Y + Cell - 1) / Cell, (size.X + Cell - 1) / Cell}
}

func (g grid) cells() int { return g.rows * g.columns }

func (g grid) diagonal() float64 { return norm(image.Pt(g.columns, g.rows)) }

func (g grid) contains(p search.Point) bool {
	return p.X >= 0 && p.Y >= 0 && p.X <= float64(g.size.X) && p.Y <= float64(g.size.Y)
}

// locate returns the column and row of the cell that is nearest to a point.
func (g grid) locate(p search.Point) image.Point {
	return image.Pt(min(max(int(p.X/Cell), 0), g.columns-1), min(max(int(p.Y/Cell), 0), g.rows-1))
}

func (g grid) cell(p search.Point) int {
	at := g.locate(p)
	return at.Y*g.columns + at.X
}

// bounds returns the part of the picture that a cell covers.
func (g grid) bounds(cell int) image.Rectangle {
	corner := image.Pt(cell%g.columns, cell/g.columns).Mul(Cell)
	return image.Rectangle{corner, corner.Add(image.Pt(Cell, Cell))}.Intersect(image.Rectangle{Max: g.size})
}

func pixel(p search.Point) image.Point { return image.Pt(int(p.X), int(p.Y)) }
