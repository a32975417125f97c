package nn

import "github.com/heed-models/heed/internal/kernel"

// halvingPool is the max-pool of 2x2 windows, the commonest kind and the one that can be trained.
type halvingPool struct{ *layer }

func (halvingPool) prepare() {}

func (p halvingPool) forward(w *workspace, out []float32, inputs [][]float32, n int, _ kernel.Matrix) {
	w.inBands(n, p.out.Rows, p.out.Rows, func(_ *workspace, i, top, rows int) {
		large, small := p.in.item(inputs[0], i)[2*top*p.in.row():], p.out.item(out, i)[top*p.out.row():]
		kernel.Pool(small, large, 2*rows, p.in.Columns, p.in.width)
	})
}

func (p halvingPool) backward(_ *workspace, dIn, dOut, in, _ []float32, n int, _ *gradientSums) {
	if dIn == nil {
		return
	}
	for i := range n {
		kernel.Unpool(p.in.item(dIn, i), p.in.item(in, i), p.out.item(dOut, i), p.in.Rows, p.in.Columns, p.in.width)
	}
}

// span returns where the ith window along a side of the input starts, and how many of its cells lie within the input.
func (l *layer) span(i, length int, p padding) (start, cells int) {
	start = i*l.step - p.before
	return max(start, 0), min(start+l.side, length) - max(start, 0)
}

type maxPool struct{ *layer }

func (p maxPool) forward(w *workspace, out []float32, inputs [][]float32, n int, _ kernel.Matrix) {
	w.inBands(n, p.out.Rows, p.out.Rows, func(_ *workspace, i, top, rows int) {
		for row := top; row < top+rows; row++ {
			y, height := p.span(row, p.in.Rows, p.down)
			p.poolRow(p.out.item(out, i)[row*p.out.row():], p.in.item(inputs[0], i)[y*p.in.row():], height)
		}
	})
}

// poolRow makes one row of the output from so many rows of the input.
func (p maxPool) poolRow(out, in []float32, height int) {
	for column := 0; column < p.out.Columns; {
		x, width := p.span(column, p.in.Columns, p.across)
		windows := kernel.Windows{Count: 1, Rows: height, Columns: width, Width: p.in.width, Row: p.in.row(), Step: p.step * p.in.width}
		if width == p.side {
			windows.Count += (p.in.Columns - x - width) / p.step // all the whole windows go together
		}
		windows.Max(out[column*p.out.width:], in[x*p.in.width:])
		column += windows.Count
	}
}

type averagePool struct{ *layer }

func (p averagePool) forward(_ *workspace, out []float32, inputs [][]float32, n int, _ kernel.Matrix) {
	for i := range n {
		for cell := range p.out.Cells() {
			row, column := cell/p.out.Columns, cell%p.out.Columns
			y, height := p.span(row, p.in.Rows, p.down)
			x, width := p.span(column, p.in.Columns, p.across)
			count := height * width
			if p.CountPadding {
				count = min(p.side, p.down.before+p.in.Rows+p.down.after-row*p.step) * min(p.side, p.across.before+p.in.Columns+p.across.after-column*p.step)
			}
			p.average(p.out.item(out, i)[cell*p.out.width:][:p.out.width], p.in.item(inputs[0], i)[y*p.in.row()+x*p.in.width:], height, width, count)
		}
	}
}

// average sets mean to the sum of the input's cells in a window, over count.
func (l *layer) average(mean, corner []float32, rows, columns, count int) {
	clear(mean)
	for row := range rows {
		kernel.SumRows(mean, kernel.Matrix{Values: corner[row*l.in.row():], Row: l.in.width}, columns)
	}
	for m := range mean {
		mean[m] /= float32(count)
	}
}

type globalAverage struct{ *layer }

func (g globalAverage) forward(_ *workspace, out []float32, inputs [][]float32, n int, _ kernel.Matrix) {
	for i := range n {
		g.average(g.out.item(out, i)[:g.out.width], g.in.item(inputs[0], i), g.in.Rows, g.in.Columns, g.in.Cells())
	}
}
