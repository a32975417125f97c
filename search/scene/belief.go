package scene

import (
	"math"
	"math/rand/v2"

	"github.com/heed-models/heed/internal/kernel"
	"github.com/heed-models/heed/search"
)

// A State is what a searcher brings to one search.
type State struct {
	Beta        float64 // the strength of attention to the cue's features
	Prior       float64 // the probability that there is a target
	Sensitivity float64 // a factor on every d′
}

// A Belief is where a searcher takes the target to be, and whether it takes there to be one.
type Belief struct {
	// Where has the probability that the target is at each of the view's places, given that there is one. Best is the likeliest,
	// or -1 if the picture is blank.
	Where []float32
	Best  int
	// Present is the probability that there is a target.
	Present float64

	view      *View
	sight     Sight
	state     State
	logOdds   []float32 // of each place: the evidence so far that it is the target
	dPrimes   []float32
	usualGain float64 // the mean of the places'
}

func newBelief(v *View, sight Sight) *Belief {
	n := len(v.places)
	vector := func() []float32 { return kernel.Floats(kernel.Pad(n))[:n:kernel.Pad(n)] }
	b := &Belief{Where: vector(), view: v, sight: sight, logOdds: vector(), dPrimes: vector()}
	for _, p := range v.places {
		b.usualGain += p.gain / float64(n)
	}
	return b
}

func (b *Belief) reset(state State) {
	b.state = state
	clear(b.logOdds)
}

// Confidence returns the probability that the target is at the best place.
func (b *Belief) Confidence() float64 {
	if b.Best < 0 {
		return 0
	}
	return b.Present * float64(b.Where[b.Best])
}

// update applies Bayes' rule to one fixation, at a point in degrees. Each place gives a sample with a standard deviation of 1,
// whose mean is d′ for the target and 0 for a distractor. With no source of noise, each gives its mean.
//
// Attention multiplies a place's maps (Eq. 4), and so its evidence, signal and noise alike. The searcher is then sure sooner, and
// with less right. A place that gains more than the rest also looks more like the target.
func (b *Belief) update(eye search.Point, rng *rand.Rand) {
	if len(b.logOdds) == 0 {
		b.Best, b.Present = -1, 0
		return
	}
	b.view.visibility(b.sight, eye, b.dPrimes)
	b.Best = 0
	for i := range b.logOdds {
		p, d := &b.view.places[i], b.state.Sensitivity*float64(b.dPrimes[i])
		sample := d * (p.target + b.state.Beta*(p.gain-b.usualGain))
		if rng != nil {
			sample += rng.NormFloat64()
		}
		b.logOdds[i] += float32(max(0, 1+b.state.Beta*p.gain) * d * (sample - d/2))
		if b.logOdds[i] > b.logOdds[b.Best] {
			b.Best = i
		}
	}
	highest, sum := b.logOdds[b.Best], float32(0)
	for i := len(b.logOdds); i < cap(b.logOdds); i++ {
		b.logOdds[:i+1][i] = highest
	}
	kernel.Exp(b.Where[:cap(b.Where)], b.logOdds[:cap(b.logOdds)], highest, 1)
	for _, odds := range b.Where {
		sum += odds
	}
	for i := range b.Where {
		b.Where[i] /= sum
	}
	// The odds on there being a target are the prior odds times the mean odds of the places.
	against := (1 - b.state.Prior) * float64(len(b.Where)) * math.Exp(min(-float64(highest), 300)) / float64(sum)
	b.Present = b.state.Prior / (b.state.Prior + against)
}
