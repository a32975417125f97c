package optimise

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/internal/parallel"
)

// A maximum is the best of some locations that explain the data alike, however far apart along a ridge they lie.
type maximum struct {
	Location
	terms []float64  // of the log-likelihood, by which maxima are told apart
	ends  []Location // of the searches that found it
	hops  int        // that have set out from it
}

// A population holds the maxima that have been found, the best first.
type population []*maximum

// add records where a search ended, given the noise in its log-likelihood.
func (all *population) add(found, parent *maximum, noise float64) {
	const alike = 3 // the distance between terms, which is about that between the locations in standard errors
	i := slices.IndexFunc(*all, func(m *maximum) bool { return floats.Distance(m.terms, found.terms, 2) < max(alike, 2*noise) })
	if i < 0 {
		*all = append(*all, found)
	} else {
		known := (*all)[i]
		if known != parent {
			known.ends = append(known.ends, found.Location)
		}
		if found.LogLikelihood > known.LogLikelihood {
			if found.LogLikelihood > known.LogLikelihood+noise/2 {
				known.hops = 0
			}
			known.Location, known.terms = found.Location, found.terms
		}
	}
	slices.SortStableFunc(*all, func(a, b *maximum) int { return BestFirst(a.Location, b.Location) })
}

// weights returns how much each maximum matters: 1 for the best, and half as much for each fall of a few units below it.
func (all population) weights() []float64 {
	const halving = 5
	weights := make([]float64, len(all))
	for i, m := range all {
		if i == 0 {
			weights[i] = 1
		} else if m.movable() {
			weights[i] = math.Exp2((m.LogLikelihood - all[0].LogLikelihood) / halving)
		}
	}
	return weights
}

// nextParent returns the maximum that is most behind with its hops, which are shared out by weight.
func (all population) nextParent() *maximum {
	claims := all.weights()
	for i, m := range all {
		claims[i] /= float64(1 + m.hops)
	}
	next := all[floats.MaxIdx(claims)]
	next.hops++
	return next
}

// refine returns the ends of all searches, the best first. With a surrogate, it first takes the few maxima that could be the
// best to its full precision, and ranks them by the objective itself. The rest keep their distance from the best.
func (p Problem) refine(ctx context.Context, found population) ([]Location, error) {
	const maxRefined = 4
	refined := make([]Location, len(found))
	for i, m := range found {
		refined[i] = m.Location
	}
	if before := found[0].LogLikelihood; p.Surrogate != nil && !math.IsInf(before, -1) {
		leaders := 1
		for leaders < min(len(found), maxRefined) && found[leaders].LogLikelihood >= before-2-3*p.Coarse().Noise() {
			leaders++
		}
		exact := make([]float64, leaders)
		err := parallel.For(ctx, leaders, func(i int) error {
			refined[i] = p.refineOne(ctx, found[i])
			exact[i] = p.Objective(p.Axes).LogLikelihood(refined[i].X)
			return nil
		})
		if err != nil {
			return nil, err
		}
		best := floats.MaxIdx(exact)
		after := refined[best].LogLikelihood
		for i := range refined {
			if i >= leaders {
				refined[i].LogLikelihood += after - before - 3*p.Noise()
			} else if i != best {
				refined[i].LogLikelihood = after + exact[i] - exact[best]
			}
		}
	}
	var ends []Location
	for i, m := range found {
		ends = append(ends, m.movedTo(refined[i])...)
	}
	slices.SortStableFunc(ends, BestFirst)
	return ends, nil
}

// refineOne goes on from a maximum of the coarse surrogate. A surrogate states the noise of its worst places, and a search that
// allows for so much wanders off a maximum where there is little. So it allows for no more than the two differ by.
func (p Problem) refineOne(ctx context.Context, coarse *maximum) Location {
	const leastShare = 0.05
	from, local, stated := p.Evaluate(ctx, coarse.X), *p.Surrogate, p.Noise()
	if local.Coarse != nil {
		local.Noise = min(stated, max(leastShare*stated, floats.Distance(p.Terms(from), coarse.terms, 2)))
	}
	p.Surrogate, p.Tolerance = &local, local.Noise/8
	end := p.Maximise(ctx, from)
	end.Converged = end.Converged || end.LogLikelihood < from.LogLikelihood+stated
	return end
}

// movedTo returns the ends of a maximum's searches once it has been refined. The best and those close by end at the new location,
// and the others keep their distance below it.
func (m *maximum) movedTo(refined Location) []Location {
	const closeBy = 0.1
	ends := slices.SortedStableFunc(slices.Values(m.ends), BestFirst)
	for i, end := range ends {
		if i == 0 || floats.Distance(end.X, m.X, math.Inf(1)) < closeBy {
			ends[i] = refined
		} else {
			ends[i].LogLikelihood += refined.LogLikelihood - m.LogLikelihood
		}
	}
	return ends
}
