package kernel

import "math"

// Blend sets out to a + weight*b, rectified, and multiplies each of its cells by scale.
func Blend(out, a, b []float32, weight float32, scale []float32) {
	n := len(out)
	if run, vectors := active.blend.pick(len(scale)); run != nil && n > 0 && n%len(scale) == 0 {
		run(blendArgs{out: &out[0], a: first(a, n), b: first(b, n), scale: &scale[0], cells: n / len(scale), vectors: vectors, weight: weight})
		return
	}
	for i := range out {
		out[i] = max(a[i]+weight*b[i], 0) * scale[i%len(scale)]
	}
}

// Exp sets out to exp(factor * (x - shift)). The exponent must not pass 80, and is taken to be at least -40, so that neither a
// result nor the product of two is subnormal.
func Exp(out, x []float32, shift, factor float32) {
	const floor = -40
	if run, vectors := active.exp.pick(len(out)); run != nil {
		run(expArgs{out: &out[0], x: first(x, len(out)), vectors: vectors, shift: shift, factor: factor * math.Log2E, floor: floor * math.Log2E})
		return
	}
	for i := range out {
		out[i] = float32(math.Exp(float64(max(factor*(x[i]-shift), floor))))
	}
}

// ReLUGradient turns d, the gradient at a rectifier's output y, into the gradient at its input.
func ReLUGradient(d, y []float32) {
	if run, vectors := active.reluGradient.pick(len(d)); run != nil {
		run(reluGradientArgs{d: &d[0], y: first(y, len(d)), vectors: vectors})
		return
	}
	for i := range d {
		if !(y[i] > 0) {
			d[i] = 0
		}
	}
}

// Tanh replaces each value by its hyperbolic tangent.
func Tanh(x []float32) {
	if run, vectors := active.tanh.pick(len(x)); run != nil {
		run(tanhArgs{x: &x[0], vectors: vectors})
		return
	}
	for i, v := range x {
		x[i] = float32(math.Tanh(float64(v)))
	}
}

// TanhGradient turns d, the gradient at y = tanh x, into the gradient at x.
func TanhGradient(d, y []float32) {
	if run, vectors := active.tanhGradient.pick(len(d)); run != nil {
		run(tanhGradientArgs{d: &d[0], y: first(y, len(d)), vectors: vectors})
		return
	}
	for i := range d {
		d[i] *= 1 - y[i]*y[i]
	}
}
