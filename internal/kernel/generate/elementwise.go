package main

// elementwise declares arrays of one length and runs body on the address of each vector in each of them.
func (p *program) elementwise(names []string, body func(at ...address)) {
	arrays := make([]register, len(names))
	for i, name := range names {
		arrays[i] = p.get(p.floats(name))
	}
	p.across(p.integer("vectors"), func(x register) {
		at := make([]address, len(arrays))
		for i, array := range arrays {
			at[i] = address{array, x}
		}
		body(at...)
	})
}

func blend(p *program, _ int) {
	out, a, b, scale := p.get(p.floats("out")), p.get(p.floats("a")), p.get(p.floats("b")), p.get(p.floats("scale"))
	cells, vectors := p.integer("cells"), p.integer("vectors")
	weight, zero := p.scalar("weight"), p.zero()
	p.repeat(cells, func() {
		p.across(vectors, func(x register) {
			sum := p.plus(p.load(p.at(a, 0)), weight, p.load(p.at(b, 0)))
			p.store(p.at(out, 0), p.mul(p.max(sum, zero), p.load(address{scale, x})))
			for _, r := range []register{out, a, b} {
				p.advance(r, number(p.vectorBytes()))
			}
		})
	})
}

func exp(p *program, _ int) {
	shift, factor, floor, power := p.scalar("shift"), p.scalar("factor"), p.scalar("floor"), p.powersOfTwo()
	p.elementwise([]string{"out", "x"}, func(at ...address) {
		p.store(at[0], power(p.max(p.mul(p.sub(p.load(at[1]), shift), factor), floor)))
	})
}

func reluGradient(p *program, _ int) {
	zero := p.zero()
	p.elementwise([]string{"d", "y"}, func(at ...address) {
		p.store(at[0], p.ifLess(zero, p.load(at[1]), p.load(at[0])))
	})
}

// tanh takes tanh(x/2) = n/d from the seventh convergent of Lambert's continued fraction, and doubles the angle:
// tanh x = 2nd / (n² + d²). Doubling shrinks the error just where the fraction is weakest, so the result is as close
// as rounding allows up to |x| = 9, beyond which it is ±1.
func tanh(p *program, _ int) {
	limit, minusLimit, half, one := p.constant(4.5), p.constant(-4.5), p.constant(0.5), p.constant(1)
	polynomial := func(coefficients ...float32) func(*vector) *vector {
		c := make([]*vector, len(coefficients))
		for i, x := range coefficients {
			c[i] = p.constant(x / 135135)
		}
		return func(x *vector) *vector { return p.plus(one, x, p.plus(c[0], x, p.plus(c[1], x, c[2]))) }
	}
	numerator, denominator := polynomial(17325, 378, 1), polynomial(62370, 3150, 28)
	p.elementwise([]string{"x"}, func(at ...address) {
		x := p.max(p.min(p.mul(half, p.load(at[0])), limit), minusLimit)
		square := p.mul(x, x)
		n, d := p.mul(x, numerator(square)), denominator(square)
		p.store(at[0], p.div(p.mul(p.add(n, n), d), p.plus(p.mul(n, n), d, d)))
	})
}

func tanhGradient(p *program, _ int) {
	one := p.constant(1)
	p.elementwise([]string{"d", "y"}, func(at ...address) {
		y := p.load(at[1])
		p.store(at[0], p.mul(p.load(at[0]), p.minus(one, y, y)))
	})
}

func adam(p *program, _ int) {
	rate, epsilon, scale := p.scalar("rate"), p.scalar("epsilon"), p.scalar("scale")
	meanShare, squareShare, tiny := p.scalar("meanShare"), p.scalar("squareShare"), p.scalar("tiny")
	p.elementwise([]string{"weights", "gradient", "mean", "square"}, func(at ...address) {
		g, mean, square := p.mul(scale, p.load(at[1])), p.load(at[2]), p.load(at[3])
		mean = p.sub(p.add(p.plus(mean, meanShare, p.sub(g, mean)), tiny), tiny)
		square = p.max(p.plus(square, squareShare, p.sub(p.mul(g, g), square)), tiny)
		p.store(at[2], mean)
		p.store(at[3], square)
		p.store(at[0], p.minus(p.load(at[0]), rate, p.div(mean, p.add(p.sqrt(square), epsilon))))
	})
}
