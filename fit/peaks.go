package fit

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A peak is the best of some optima that explain the data alike, however far apart along a ridge they lie.
type peak struct {
	point
	terms []float64 // of the log-likelihood, by which peaks are told apart
	ends  []point   // of the starts that led to it
	walks int       // that have set out from it

	// These count from when it last rose.
	polishes, hops int     // that have set out from it
	crowding       float64 // the hops from every peak, weighted by its likeness to this one
}

// explainsAs reports whether some terms are the peak's own, but for the noise in their sum.
func (p *peak) explainsAs(terms []float64, noise float64) bool {
	return floats.Distance(p.terms, terms, 2) < max(1, 2*noise)
}

// likeness is 1 for peaks that explain every term alike, and near 0 for those that explain the data in another way.
func (p *peak) likeness(other *peak) float64 {
	const reach = 4
	d := floats.Distance(p.terms, other.terms, 2) / reach
	return math.Exp(-d * d)
}

func (p *peak) absorb(other *peak, noise float64) {
	p.ends = append(p.ends, other.ends...)
	if other.logLikelihood > p.logLikelihood+noise/2 {
		p.polishes, p.hops, p.crowding = 0, 0, 0
	}
	if other.logLikelihood > p.logLikelihood {
		p.point, p.terms = other.point, other.terms
	}
}

// peaks holds what a search has found, the best first.
type peaks []*peak

// add records an optimum whose log-likelihood has some noise, and reports whether it is a new peak.
func (all *peaks) add(found *peak, noise float64) bool {
	i := slices.IndexFunc(*all, func(p *peak) bool { return p.explainsAs(found.terms, noise) })
	if i >= 0 {
		(*all)[i].absorb(found, noise)
	} else {
		for _, p := range *all {
			found.crowding += float64(p.hops) * found.likeness(p)
		}
		*all = append(*all, found)
	}
	slices.SortStableFunc(*all, func(a, b *peak) int { return bestFirst(a.point, b.point) })
	return i < 0
}

// nextHigh returns a peak to polish. Nearly all turns go to the highest few.
func (all peaks) nextHigh() *peak {
	next := all.due(1, func(p *peak) float64 { return float64(p.polishes) })
	next.polishes++
	return next
}

// nextNeglected returns a peak to hop from. Peaks that are alike share their turns, so a low one of a kind of its own gets some:
// the best optimum often has only such for neighbours.
func (all peaks) nextNeglected() *peak {
	next := all.due(10, func(p *peak) float64 { return p.crowding })
	next.hops++
	for _, p := range all {
		p.crowding += p.likeness(next)
	}
	return next
}

// due returns the peak that is most behind with its turns, if its share halves with each such fall in log-likelihood.
func (all peaks) due(halving float64, turns func(*peak) float64) *peak {
	claim := func(p *peak) float64 { return p.logLikelihood/halving - math.Log2(1+turns(p)) }
	return slices.MaxFunc(all, func(a, b *peak) int { return cmp.Compare(claim(a), claim(b)) })
}

// replace gives a peak another top, whose log-likelihood may be reckoned in another way. Its starts keep their distance from it,
// and those that ended close by end there.
func (p *peak) replace(top point) {
	const closeBy = 0.1 // in typical ranges
	for i, end := range p.ends {
		p.ends[i].logLikelihood += top.logLikelihood - p.logLikelihood
		if floats.Distance(end.x, p.x, math.Inf(1)) < closeBy {
			p.ends[i] = top
		}
	}
	p.point = top
}

// optima returns the top of each peak, which stands for the best start that led to it, and where the other starts ended.
func (all peaks) optima() (optima []point) {
	for _, p := range all {
		slices.SortStableFunc(p.ends, bestFirst)
		optima = append(append(optima, p.point), p.ends[min(1, len(p.ends)):]...)
	}
	return optima
}
