package fit

import (
	"math"
	"slices"

	"github.com/heed-models/heed/estimate"
)

// Fitted is the fit of a model and its rivals to one subject.
type Fitted struct {
	Subject string
	Models  []Result // the model of interest first
}

// LeadInBits returns how much better the first model predicts the average held-out observation than a rival does.
func (f Fitted) LeadInBits(rival int) float64 { return f.Models[rival].Bits() - f.Models[0].Bits() }

// A Cohort is the same models fitted to each of one or more subjects.
type Cohort []Fitted

// Model returns the results of one model, subject by subject.
func (c Cohort) Model(m int) []Result {
	results := make([]Result, len(c))
	for i, f := range c {
		results[i] = f.Models[m]
	}
	return results
}

// Pooled returns each model's scores over all subjects or, if only some had data to hold out, over those. Several
// subjects become one group each, and their pooled results have no estimates; for those see [Cohort.Across].
func (c Cohort) Pooled() []Result {
	if tested := slices.DeleteFunc(slices.Clone(c), func(f Fitted) bool { return f.Models[0].HeldOut == nil }); len(tested) > 0 {
		c = tested
	}
	pooled := make([]Result, len(c[0].Models))
	for m := range pooled {
		pooled[m] = pool(c.Model(m))
	}
	return pooled
}

func pool(results []Result) Result {
	if len(results) == 1 {
		return results[0]
	}
	pooled := Result{Converged: true}
	for _, r := range results {
		pooled.Model = r.Model
		pooled.LogLikelihood += r.LogLikelihood
		pooled.Observations += r.Observations
		pooled.Free += r.Free
		pooled.Starts += r.Starts
		pooled.Agree += r.Agree
		pooled.Converged = pooled.Converged && r.Converged
		if r.HeldOut != nil {
			pooled.HeldOut = append(pooled.HeldOut, r.HeldOutLogLikelihood())
		}
	}
	return pooled
}

// Agreement returns how many of the first model's starts found their subject's best fit, and how many there were.
func (c Cohort) Agreement() (agree, starts int) {
	all := pool(c.Model(0))
	return all.Agree, all.Starts
}

// Verdict says whether the cohort's data favour the first model.
func (c Cohort) Verdict() Verdict { return Compare(c.Pooled()).Verdict }

// A Standing is one model's score over a cohort.
type Standing struct {
	Model         string
	HeldOut, Bits float64 // the held-out log-likelihood, and the same as [Result.Bits]
	// Lead is by how much the first model is ahead in held-out log-likelihood, and LeadInBits the same per observation. The
	// intervals are over subjects or, for one subject, over groups.
	Lead, LeadInBits estimate.Estimate
	AIC, BIC         float64 // summed over subjects
	BestFor          int     // the subjects for whom it has the best held-out score
	Best             bool    // it has the best held-out score over all of them
	Outcome          Outcome // of the first model against this one alone
}

// inBits takes a difference in log-likelihood over all the data to bits per observation.
func (r Result) inBits(e estimate.Estimate) estimate.Estimate {
	return e.Scale(1 / math.Ln2 / float64(r.Observations))
}

// Standings returns the score of each model.
func (c Cohort) Standings() []Standing {
	pooled := c.Pooled()
	standings := make([]Standing, len(pooled))
	for m, r := range pooled {
		s := Standing{Model: r.Model, HeldOut: r.HeldOutLogLikelihood(), Bits: r.Bits(), Lead: estimate.None(), Best: m == best(pooled, 0)}
		if m > 0 {
			lead := Advantage(pooled[0], r)
			s.Lead, s.Outcome = lead.Interval, lead.outcome()
		}
		s.LeadInBits = r.inBits(s.Lead)
		for _, own := range c.Model(m) {
			s.AIC += own.AIC()
			s.BIC += own.BIC()
		}
		standings[m] = s
	}
	for _, f := range c {
		if winner := best(f.Models, 0); winner >= 0 {
			standings[winner].BestFor++
		}
	}
	return standings
}
