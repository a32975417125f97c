package nn

import "github.com/heed-models/heed/internal/kernel"

// direct is a convolution done by its definition. It serves where Winograd's does not: other windows than 3x3, long
// strides, and a first layer whose few maps would not fill a vector. Each row of a window is one run of floats, so no window is
// ever copied.
type direct struct{ *layer }

func (d direct) prepare() { d.changed() }

// pack lays the weights out panel by panel.
func (d direct) pack() {
	panel := d.panel()
	d.packed = kernel.Matrix{Values: d.parameters, Row: panel, Next: d.rows * panel}
	if panel == d.out.width {
		return
	}
	d.packed.Values = kernel.Floats(d.rows * d.out.width)
	for row := range d.rows {
		for column := 0; column < d.out.width; column += panel {
			copy(d.packed.Values[column*d.rows+row*panel:][:panel], d.parameters[row*d.out.width+column:])
		}
	}
}

// padded returns the part of an item that some rows of the output read, within its border of zeros, and the length of
// a row there.
func (d direct) padded(w *workspace, in []float32, top, rows int) (picture []float32, row int) {
	if d.unpadded() {
		return in[top*d.step*d.in.row():], d.in.row()
	}
	left, right, height := d.across.before*d.in.width, d.across.after*d.in.width, (rows-1)*d.step+d.side
	row = left + d.in.row() + right
	picture = w.padded.get(height * row)
	for r := range height {
		line, y := picture[r*row:][:row], top*d.step+r-d.down.before
		if y < 0 || y >= d.in.Rows {
			clear(line)
			continue
		}
		clear(line[:left])
		copy(line[left:], in[y*d.in.row():][:d.in.row()])
		clear(line[row-right:])
	}
	return picture, row
}

// band returns how many rows of the output to make at a time: so few that their input stays in the cache, but enough
// to repay fetching the weights.
func (d direct) band() int {
	const cached, fewestCells = 48 << 10, 96
	return max(cached/max(d.step*d.in.row(), d.out.row()/4), (fewestCells+d.out.Columns-1)/d.out.Columns)
}

func (d direct) forward(w *workspace, out []float32, inputs [][]float32, n int, gains kernel.Matrix) {
	d.packing.Do(d.pack)
	w.inBands(n, d.out.Rows, d.band(), func(w *workspace, i, top, rows int) {
		band := func(values []float32) []float32 { return d.out.item(values, i)[top*d.out.row():][:rows*d.out.row()] }
		scale := gains.Values[i*gains.Row:][:d.out.width]
		if len(inputs) == 1 && !d.Unrectified {
			d.convolve(w, band(out), d.in.item(inputs[0], i), top, rows, scale)
			return
		}
		d.convolve(w, band(out), d.in.item(inputs[0], i), top, rows, nil)
		if !d.Unrectified {
			kernel.Blend(band(out), band(out), band(inputs[1]), 1, scale)
		} else if len(inputs) > 1 {
			kernel.SumRows(band(out), kernel.Matrix{Values: band(inputs[1])}, 1)
		}
	})
}

// convolve sets out to some rows of one item's sums. With a scale, they are rectified and multiplied by it.
func (d direct) convolve(w *workspace, out, in []float32, top, rows int, scale []float32) {
	picture, row := d.padded(w, in, top, rows)
	p := kernel.Product{
		Count: rows, Rows: d.out.Columns, Columns: d.packed.Row, Depth: d.side * d.in.width, Segments: d.side, Segment: row,
		A: kernel.Matrix{Values: picture, Row: d.step * d.in.width, Next: d.step * row}, Step: 1,
	}
	if d.side == 1 && d.step == 1 { // one row of windows runs on into the next
		p.Count, p.Rows = 1, rows*d.out.Columns
	}
	for column := 0; column < d.out.width; column += p.Columns {
		p.B = kernel.Matrix{Values: d.packed.Values[column*d.rows:], Row: p.Columns}
		p.C = kernel.Matrix{Values: out[column:], Row: d.out.width, Next: d.out.row()}
		p.Bias = d.bias()[column:]
		if scale != nil {
			p.Scale = scale[column:]
		}
		p.Run()
	}
}

// No layer before a direct convolution has weights, so none needs a gradient.
func (d direct) backward(w *workspace, _, dOut, in, out []float32, n int, sums *gradientSums) {
	gradient := sums.get(len(d.parameters))
	if sums.fresh {
		clear(gradient)
	}
	for i := range n {
		dy := d.beforeRectifier(dOut, out, i, gradient[d.rows*d.out.width:])
		picture, row := d.padded(w, d.in.item(in, i), 0, d.out.Rows)
		(&kernel.Product{
			Count: 3, Rows: 3 * d.in.width, Columns: d.out.width, Depth: d.out.Columns, Segments: d.out.Rows, Segment: row,
			A: kernel.Matrix{Values: picture, Row: 1, Next: row}, Step: d.in.width, B: dy,
			C:          kernel.Matrix{Values: gradient, Row: d.out.width, Next: 3 * d.in.width * d.out.width},
			Accumulate: true,
		}).Run()
	}
}

func (d direct) collect(gradient []float32, sums *gradientSums) { copy(gradient, sums.buffer) }

// beforeRectifier takes one item's gradient back through a convolution's rectifier, in place, and adds its share to
// the gradient of the bias. It returns it with a row for each cell.
func (l *layer) beforeRectifier(dOut, out []float32, i int, dBias []float32) kernel.Matrix {
	dy := kernel.Matrix{Values: l.out.item(dOut, i)[:l.out.size()], Row: l.out.width}
	kernel.ReLUGradient(dy.Values, l.out.item(out, i))
	kernel.SumRows(dBias, dy, l.out.Cells())
	return dy
}
