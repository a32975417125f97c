package fit

import (
	"context"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/internal/random"
)

// EffectScale returns the scale on which a formula's effects on the parameter with some index are measured.
func (m Model) EffectScale(parameter int) Scale {
	return m.forEffects(m.Parameters[parameter]).Scale
}

// PowerCohorts is the number of cohorts that [Power] draws.
const PowerCohorts = 400

// Power estimates the chance that [effects.Pool] finds a formula's first effect significant, at 5% on both sides, in a cohort
// of so many subjects. The pool has the evidence about that formula from each of many independent subjects.
//
// Cohorts are drawn from the pool without replacement, so each is a true random cohort and the estimate is unbiased. They
// overlap, so the 95% interval allows for the luck of the pool as well as that of the draws.
func Power(ctx context.Context, pool []effects.Evidence, subjects int, seed uint64) (estimate.Estimate, error) {
	if subjects < 2 || subjects > len(pool) {
		return estimate.None(), input.Errorf("a cohort of %d cannot be drawn from a pool of %d subjects; expected 2 to %[2]d", subjects, len(pool))
	}
	significant := make([]bool, PowerCohorts)
	err := parallel.For(ctx, PowerCohorts, func(i int) error {
		cohort := make([]effects.Evidence, subjects)
		for k, drawn := range random.New(seed, "cohorts", i).Perm(len(pool))[:subjects] {
			cohort[k] = pool[drawn]
		}
		results, err := effects.Pool(cohort)
		if err != nil {
			return err
		}
		if len(results[0].Effects) == 0 {
			return input.Errorf("'%v' has no effect to test; add a term", results[0].Formula)
		}
		significant[i] = results[0].Effects[0].Clear()
		return nil
	})
	found := 0.0
	for _, yes := range significant {
		if yes {
			found++
		}
	}
	return powerInterval(found/PowerCohorts, subjects, len(pool)), err
}

// powerInterval works on the probit scale, where the power of n subjects is about d·√n − 1.96 for a standardised effect d.
// A pool of N subjects gives d with a variance of (1 + d²/2)/N (Hedges & Olkin, 1985).
func powerInterval(power float64, subjects, pool int) estimate.Estimate {
	normal, p := distuv.UnitNormal, min(max(power, 0.5/PowerCohorts), 1-0.5/PowerCohorts)
	probit := normal.Quantile(p)
	effect, density := probit+estimate.Z, normal.Prob(probit)
	ofPool := (float64(subjects) + effect*effect/2) / float64(pool)
	ofDraws := p * (1 - p) / PowerCohorts / (density * density)
	ends := estimate.Normal(probit, math.Sqrt(ofPool+ofDraws))
	return estimate.Estimate{Mean: power, Low: min(power, normal.CDF(ends.Low)), High: max(power, normal.CDF(ends.High))}
}
