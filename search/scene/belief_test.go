package scene

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/search"
)

func TestTheBeliefIsBayesRuleOverEveryPlaceAndNone(t *testing.T) {
	const prior = 0.3
	v, sight := randomView(rand.New(rand.NewPCG(1, 2))), dimSearcher(nil).Sight
	b, noise, again := newBelief(v, sight), rand.New(rand.NewPCG(3, 4)), rand.New(rand.NewPCG(3, 4))
	b.reset(State{Prior: prior, Sensitivity: 1})
	joint := []float64{prior / 5, prior / 5, prior / 5, prior / 5, prior / 5, 1 - prior}
	for _, eye := range somePath[:3] {
		b.update(v.toDegrees(eye), noise)
		for i, d := range v.Visibility(sight, eye) {
			sample := float64(d)*v.places[i].target + again.NormFloat64()
			for hypothesis := range joint {
				mean := 0.0
				if hypothesis == i {
					mean = float64(d)
				}
				joint[hypothesis] *= distuv.UnitNormal.Prob(sample - mean)
			}
		}
	}
	total := 0.0
	for _, p := range joint {
		total += p
	}
	testassert.Near(t, "the belief in a target", b.Present, 1-joint[5]/total, 1e-5)
	for i, where := range b.Where {
		testassert.Near(t, "the belief in a place", b.Present*float64(where), joint[i]/total, 1e-5)
	}
}

func TestFlankersTakeTheirShareOfAGaussianThatWidensWithEccentricity(t *testing.T) {
	for _, eccentricity := range []float64{2, 4, 8} {
		v := &View{scale: 1}
		for _, x := range []float64{1, 0.6, 1.4} {
			v.places = append(v.places, place{at: search.Point{X: x * eccentricity}, features: 1, activity: 1})
		}
		v.shares = crowding(v.places, 20)
		got := v.Visibility(Sight{Features: 1, FeatureRange: 2, ShapeRange: 1}, search.Point{})[0]
		testassert.Near(t, "d′", float64(got), 1/(1+eccentricity/2)/(1+2*math.Exp(-1.6*1.6/2)), 1e-5)
	}
}

func TestTheSearcherStopsWhenAnErrorIsCheaperThanALook(t *testing.T) {
	costs := search.Costs{FalsePositive: 100, FalseNegative: 10, Time: 2}
	for _, c := range []struct {
		doubt         Doubt
		fixations     int
		present, stop bool
	}{
		{Doubt{0.05, 0.99}, 1, true, false}, {Doubt{0.05, 0.99}, 2, true, true}, {Doubt{0.9, 0.7}, 2, false, false}, {Doubt{0.9, 0.7}, 3, false, true},
	} {
		if present, stop := c.doubt.Decide(costs, c.fixations); present != c.present || stop != c.stop {
			t.Errorf("%+v gave %t, %t", c, present, stop)
		}
	}
}

func TestAttentionTradesSpeedForAccuracyAndRareTargetsAreMissed(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	v := randomView(rng)
	o := dimSearcher(nil).Observer(v)
	run := func(beta, prior float64) (time, errors estimate.Estimate) {
		var times, wrong estimate.Sample
		for range 3000 {
			s := o.Search(Task{beta, prior, 100}, v.Centre(), rng)
			times.Add(s.Time)
			wrong.Add(map[bool]float64{false: 1}[s.Present && s.Place == v.Places()[0].Point])
		}
		return times.Estimate(), wrong.Estimate()
	}
	time, errors := run(0, 0.5)
	if quicker, more := run(1, 0.5); quicker.High >= time.Low || more.Low <= errors.High {
		t.Errorf("attention takes the time from %v to %v, and errors from %v to %v", time, quicker, errors, more)
	}
	if _, more := run(0, 0.05); more.Low <= errors.High {
		t.Errorf("a rare target takes errors from %v to %v", errors, more)
	}
}
