package main

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/heed-models/heed/fit"
)

// A counter holds the work of some fits. A plan solves the agent in every condition, and costs as much as some ten evaluations of
// the likelihood under it.
type counter struct{ plans, evaluations atomic.Int64 }

// counting returns a model that adds its work to the counter.
func (c *counter) counting(m fit.Model) fit.Model {
	uncounted := m.New
	m.Surrogate, m.New = c.surrogate(m.Surrogate), func() (fit.Likelihood, fit.Gradient) {
		likelihood, gradient := uncounted()
		return c.likelihood(likelihood), gradient
	}
	return m
}

func (c *counter) likelihood(uncounted fit.Likelihood) fit.Likelihood {
	return func(values fit.Values, use []bool, terms []float64) {
		c.evaluations.Add(1)
		uncounted(values, use, terms)
	}
}

func (c *counter) surrogate(s *fit.Surrogate) *fit.Surrogate {
	if s == nil {
		return nil
	}
	at := func(ctx context.Context, values fit.Values) func() fit.Likelihood {
		c.plans.Add(1)
		approximation := s.At(ctx, values)
		return func() fit.Likelihood { return c.likelihood(approximation()) }
	}
	return &fit.Surrogate{At: at, Noise: s.Noise, Coarse: c.surrogate(s.Coarse)}
}

// A tally sums up the fits of all subjects.
type tally struct {
	subjects, agreeing, fits, reaching int
	shortfall, worst                   float64
	plans, evaluations                 int64
}

func (t *tally) add(shortfalls []float64, work *counter) {
	t.subjects++
	if slices.Max(shortfalls)-slices.Min(shortfalls) <= agreement {
		t.agreeing++
	}
	for _, shortfall := range shortfalls {
		t.fits, t.shortfall, t.worst = t.fits+1, t.shortfall+shortfall, max(t.worst, shortfall)
		if shortfall <= agreement {
			t.reaching++
		}
	}
	t.plans, t.evaluations = t.plans+work.plans.Load(), t.evaluations+work.evaluations.Load()
}

func (t tally) String() string {
	fits := int64(max(1, t.fits))
	return fmt.Sprintf("The seeds agree within %g for %d of %d subjects, and %d of %d fits are as near the best known.\n"+
		"The mean shortfall is %.2f and the worst %.2f. A fit takes %d plans and %d evaluations.",
		agreement, t.agreeing, t.subjects, t.reaching, t.fits, t.shortfall/float64(fits), t.worst, t.plans/fits, t.evaluations/fits)
}
