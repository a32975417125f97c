package optimise

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/internal/random"
)

// BasinHopping makes local searches from locations that it derives from the maxima found so far (population basin hopping:
// Grosso, Locatelli & Schoen, 2007). The more maxima it finds near the top, the longer it goes on.
type BasinHopping struct {
	// Starts is the number of independent local searches with which it begins, the first from the problem's own start. Later
	// work grows with it. With 0 there is just that first search.
	Starts int
	// Effort, times Starts, is the number of further searches for each maximum near the top. Less than 1 counts as 1.
	Effort float64
	// Moves are taken in turn. Nil means two recombinations to each hop.
	Moves []Move
}

// A job is one local search.
type job struct {
	move   Move
	parent *maximum // nil unless the move is a hop
}

// Search returns the end of every local search, except those that came back to the maximum that they hopped from.
func (b BasinHopping) Search(ctx context.Context, p Problem, seed uint64) ([]Location, error) {
	coarse := p.Coarse()
	var found population
	for done := 0; done == 0 || done < b.needed(p, found); {
		jobs := b.nextJobs(found, done)
		ends := make([]*maximum, len(jobs))
		err := parallel.For(ctx, len(jobs), func(i int) error {
			x := p.Start
			if done+i > 0 {
				x = jobs[i].begin(p, found, random.New(seed, "starts", done+i))
			}
			ends[i] = coarse.explore(ctx, x, jobs[i].move, found)
			return nil
		})
		if err != nil {
			return nil, err
		}
		for i, end := range ends {
			found.add(end, jobs[i].parent, coarse.Noise())
		}
		done += len(jobs)
	}
	return p.refine(ctx, found)
}

// needed returns the number of searches that the maxima call for. If n searches have found w of them, the basins of any others
// are expected to cover a share of about (w/n)² (Boender & Rinnooy Kan, 1987). So n is kept in proportion to w, in which a
// maximum counts by its weight. An exact search that finds just one, and finds it twice, needs no more than its starts.
func (b BasinHopping) needed(p Problem, found population) int {
	const (
		maxOthers  = 8  // so that the search ends even if every maximum is new
		leastRough = 16 // searches; with fewer, all may end far below the best
	)
	others := min(floats.Sum(found.weights())-1, maxOthers)
	further := func(maxima float64) int { return int(math.Round(float64(b.Starts) * max(1, b.Effort) * maxima)) }
	switch {
	case b.Starts == 0:
		return 0
	case p.Surrogate != nil: // even a lone maximum may hide a narrow one, and each axis adds places to hide
		return max(leastRough, b.Starts*len(p.Axes)/2, b.Starts+further(others+1))
	case len(found[0].ends) == 1: // a best that was found only once may be one of several as hard to find
		others = max(others, 1)
	}
	return b.Starts + further(others)
}

// nextJobs returns a batch of searches to run side by side. Its size does not depend on the number of threads.
func (b BasinHopping) nextJobs(found population, done int) []job {
	const maxBatch = 4
	if done == 0 {
		return make([]job, max(1, b.Starts))
	}
	jobs, moves := make([]job, min(b.Starts, maxBatch)), b.Moves
	if moves == nil {
		moves = []Move{Recombine, Hop, Recombine}
	}
	for i := range jobs {
		jobs[i].move = moves[(done-b.Starts+i)%len(moves)]
		if jobs[i].move == Hop {
			jobs[i].parent = found.nextParent()
		}
	}
	return jobs
}

// explore returns the maximum that is reached from x. With a surrogate it is found only roughly, since most are of no use.
func (p Problem) explore(ctx context.Context, x []float64, move Move, found population) *maximum {
	const roughSteps = 2 // on each approximation; later ones gain less than a new approximation does
	p = p.With(p.Objective(p.Axes))
	at, best := p.Evaluate(ctx, x), math.Inf(-1)
	if found != nil {
		best = found[0].LogLikelihood
	}
	if p.Surrogate == nil {
		at = p.Maximise(ctx, at)
	} else if at.movable() {
		p.Tolerance = p.Noise() / 5
		if move == Hop {
			at = p.maximiseCheap(ctx, at, p.Tolerance/2)
		}
		at = p.maximiseSurrogate(ctx, at, best, roughSteps)
	}
	return &maximum{Location: at, terms: p.Terms(at), ends: []Location{at}}
}
