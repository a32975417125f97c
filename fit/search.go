package fit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/internal/random"
)

// search is multistart for a model with a [Surrogate], whose best optimum may be one of many, and narrow. It explores on the
// coarse surrogate, and refines the peaks that could be the best.
func (s space) search(ctx context.Context, settings Settings) ([]point, error) {
	coarse := s
	coarse.Surrogate = cmp.Or(s.Surrogate.Coarse, s.Surrogate)
	found, err := coarse.explore(ctx, settings)
	if err != nil {
		return nil, err
	}
	err = s.refine(ctx, found, intervalFall+3*coarse.noise())
	return found.optima(), err
}

// A move is a way to choose where a climb begins.
type move int

const (
	givenStart move = iota
	tiedStart
	freeStart
	axisHop    // from a peak whose kind has been tried little, as are the next two
	blurredHop // an axis hop with [Surrogate.Blur]
	ridgeHop
	polish // a ridge hop from one of the highest peaks
	walk   // along the ridges of the highest, in place of its first polishes
)

// The batches of a search. Only a long one has time for the narrowest peaks.
var (
	openings  = []move{freeStart, tiedStart}
	mixture   = []move{tiedStart, freeStart, tiedStart, axisHop, axisHop, ridgeHop, polish, polish}
	late      = []move{tiedStart, freeStart, tiedStart, blurredHop, blurredHop, axisHop, ridgeHop, polish}
	finishing = slices.Repeat([]move{polish}, len(mixture))
)

// explore climbs from the starts, and then in batches from further starts and from hops off the peaks so far (population basin
// hopping: Grosso, Locatelli & Schoen, 2007). It gives up early if it has long met no new peak of any height to speak of.
func (s space) explore(ctx context.Context, settings Settings) (peaks, error) {
	const (
		notable  = 20 // a peak further below the best says nothing of how rugged the top is
		lateFrom = 80
	)
	var batch []move
	for i := range cmp.Or(len(s.Starts), max(1, settings.Starts)) {
		batch = append(batch, openings[i%len(openings)])
		if i < max(1, len(s.Starts)) {
			batch[i] = givenStart
		}
	}
	further := 0
	if s.Starts == nil && len(batch) > 1 && len(s.axes) > 0 {
		further = int(float64(len(batch)) * s.Surrogate.Climbs)
	}
	var found peaks
	most, patience := len(batch)+further, max(2*len(mixture), further/8)
	for done, lastNew := 0, len(batch); done+len(batch) <= most && done < lastNew+patience; {
		climbed, err := s.climbBatch(ctx, found, batch, done, settings.Seed)
		if err != nil {
			return nil, err
		}
		done, batch = done+len(batch), mixture
		if found != nil && slices.ContainsFunc(climbed, func(p *peak) bool { return p.logLikelihood > found[0].logLikelihood+2*s.noise() }) {
			most = max(most, done+len(batch)) // a new best is always followed up
		}
		for _, p := range climbed {
			if found.add(p, s.noise()) && p.logLikelihood > found[0].logLikelihood-notable {
				lastNew = done
			}
		}
		if most-done < further/16 {
			batch = finishing
		} else if done >= lateFrom {
			batch = late
		}
	}
	return found, nil
}

// climbBatch returns where a climb from each move ends. The first has the given number.
func (s space) climbBatch(ctx context.Context, found peaks, batch []move, first int, seed uint64) (peaks, error) {
	const mostWalks = 4
	known, end := s.place(s.Start()), finish{leastGain: s.noise() / 5, rival: math.Inf(-1)}
	if found != nil {
		known, end.rival = found[0].x, found[0].logLikelihood
	}
	parents, climbed := make(peaks, len(batch)), make(peaks, len(batch))
	batch, walks := slices.Clone(batch), make([]int, len(batch))
	for i, m := range batch {
		switch {
		case m == polish && found[0].walks < mostWalks:
			batch[i], parents[i], walks[i] = walk, found[0], found[0].walks
			found[0].walks++
		case m == polish:
			parents[i] = found.nextHigh()
		case m == axisHop || m == blurredHop || m == ridgeHop:
			parents[i] = found.nextNeglected()
		}
	}
	return climbed, parallel.For(ctx, len(batch), func(i int) error {
		f, rng := s.objective(s.all()), random.New(seed, "starts", first+i)
		var from point
		switch batch[i] {
		case givenStart:
			from = f.begin(ctx, s.given(i))
		case tiedStart, freeStart:
			from = f.freshStart(ctx, known, batch[i] == tiedStart, end, rng)
		case walk:
			from = f.walk(ctx, parents[i], walks[i])
		case axisHop, blurredHop:
			from = f.hopAlongAxis(ctx, parents[i], batch[i] == blurredHop, rng)
		case ridgeHop, polish:
			from = f.hopAlongRidges(ctx, parents[i], rng)
		}
		top := f.climb(ctx, from, quadraticPenalty{}, end)
		climbed[i] = &peak{point: top, terms: f.termsAt(top)}
		if parents[i] == nil {
			climbed[i].ends = []point{top}
		}
		return nil
	})
}

// refine climbs on from the few peaks that lie within a margin of the best, and ranks them by the model's own likelihood. The
// rest keep their distance from the best, and take no further part.
func (s space) refine(ctx context.Context, found peaks, margin float64) error {
	const mostRefined = 4
	before, leaders := found[0].logLikelihood, 1
	for leaders < min(len(found), mostRefined) && found[leaders].logLikelihood >= before-margin {
		leaders++
	}
	tops, exact := make([]point, len(found)), make([]float64, leaders)
	err := parallel.For(ctx, leaders, func(i int) error {
		tops[i] = s.summit(ctx, found[i])
		exact[i] = s.exact(tops[i].x)
		return nil
	})
	best := floats.MaxIdx(exact)
	height := tops[best].logLikelihood
	if err != nil || math.IsInf(height+exact[best], -1) {
		return err
	}
	for i, p := range found {
		if i < leaders {
			tops[i].logLikelihood = height + exact[i] - exact[best]
		} else {
			tops[i] = p.point
			tops[i].logLikelihood += height - before - s.distinctGain()
		}
		p.replace(tops[i])
	}
	return nil
}

// summit climbs on from a peak of the coarse surrogate. A surrogate states the noise of its worst places, and a climb that allows
// for so much wanders off a top where there is little. So it allows for no more than the terms of the two surrogates differ by.
func (s space) summit(ctx context.Context, coarse *peak) point {
	const leastShare = 0.05
	f := s.objective(s.all())
	from, local := f.begin(ctx, coarse.x), *s.Surrogate
	if local.Coarse != nil {
		local.Noise = min(s.noise(), max(leastShare*s.noise(), floats.Distance(f.termsAt(from), coarse.terms, 2)))
	}
	f.Surrogate = &local
	top := f.climb(ctx, from, quadraticPenalty{}, finish{leastGain: local.Noise / 8, rival: math.Inf(-1)})
	top.converged = top.converged || top.logLikelihood < from.logLikelihood+s.noise()
	return top
}
