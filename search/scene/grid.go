package scene

import (
	"image"

	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene/dataset"
)

// Cell is the side, in pixels, of the squares over which a fixation is predicted. It is the benchmark's.
const Cell = dataset.Cell

// A Grid covers a picture with cells, numbered row by row. The last row and column may overhang it.
type Grid struct {
	Size          image.Point // of the picture
	Rows, Columns int
}

// NewGrid returns the grid of a picture.
func NewGrid(size image.Point) Grid {
	return Grid{size, (size.Y + Cell - 1) / Cell, (size.X + Cell - 1) / Cell}
}

// Cells returns their number.
func (g Grid) Cells() int { return g.Rows * g.Columns }

// Centre returns the middle of the picture.
func (g Grid) Centre() search.Point {
	return search.Point{X: float64(g.Size.X) / 2, Y: float64(g.Size.Y) / 2}
}

// Locate returns the column and row of the cell that is nearest to a point.
func (g Grid) Locate(p search.Point) image.Point {
	return image.Pt(min(max(int(p.X/Cell), 0), g.Columns-1), min(max(int(p.Y/Cell), 0), g.Rows-1))
}

// Cell returns the number of that cell.
func (g Grid) Cell(p search.Point) int {
	at := g.Locate(p)
	return at.Y*g.Columns + at.X
}

func (g Grid) contains(p search.Point) bool {
	return p.X >= 0 && p.Y >= 0 && p.X <= float64(g.Size.X) && p.Y <= float64(g.Size.Y)
}

// bounds returns the part of the picture that a cell covers.
func (g Grid) bounds(cell int) image.Rectangle {
	corner := image.Pt(cell%g.Columns, cell/g.Columns).Mul(Cell)
	return image.Rectangle{corner, corner.Add(image.Pt(Cell, Cell))}.Intersect(image.Rectangle{Max: g.Size})
}

// centres returns those of the cells, in degrees.
func (g Grid) centres(pixelsPerDegree float64) lattice {
	side := Cell / pixelsPerDegree
	return lattice{axis{g.Columns, side / 2, side}, axis{g.Rows, side / 2, side}}
}

// table arranges a value for each cell by row and column.
func (g Grid) table(values []float32) [][]float64 {
	rows := make([][]float64, g.Rows)
	for cell, value := range values {
		rows[cell/g.Columns] = append(rows[cell/g.Columns], float64(value))
	}
	return rows
}
