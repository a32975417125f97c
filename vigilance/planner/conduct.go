package planner

import "github.com/heed-models/heed/vigilance"

// Conduct sums up how an [Agent] behaves in its own task.
type Conduct struct {
	// Attending is the share of its steps that it spends above rest.
	Attending float64
	// ResponseBelief is its mean belief, as it decides to respond, that the signal has begun. Its beliefs are exact, so that
	// is also the share of those decisions that come after an onset.
	ResponseBelief float64
}

// Conduct follows the agent through the first steps of a trial, as [Agent.ResponseTimes] does.
func (a *Agent) Conduct(steps int, tolerance float64) Conduct {
	const negligibleTrials = 1e-4
	p := newPropagator(a)
	defer propagators.Put(p)
	var lived, looks, responses, inNoise float64
	for p.step <= steps && p.survival*totalWeight > negligibleTrials {
		p.choose()
		for j, weight := range p.row(p.products, weightRow) {
			chance := func(action int) float64 { return p.survival * float64(p.row(p.chances, action)[j]) }
			lived += p.survival * float64(weight)
			for level := int(vigilance.Rest) + 1; level < len(a.evidence); level++ {
				looks += chance(level) * float64(weight)
			}
			responses += chance(len(a.evidence)) * float64(weight)
			inNoise += chance(len(a.evidence)) * float64(p.beliefs.Values[j*p.beliefs.Row])
		}
		p.next(tolerance)
	}
	return Conduct{looks / lived, 1 - inNoise/responses}
}
