package scene

import (
	"cmp"
	"iter"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene/dataset"
)

// No two searches find a person in quite the same state. These are the standard deviations, from one to the next, of the
// logarithms of sensitivity and of each error's cost.
const (
	SensitivityVariation = 0.15
	CostVariation        = 0.5
)

// A Task says how a search is run.
type Task struct {
	Beta        float64 // the strength of attention to the cue's features
	Prior       float64 // the probability of a target that the searcher expects, above 0 and up to 1
	GiveUpAfter int     // the most fixations, the start included
}

// DefaultTask has no attention, and a target in half of the pictures.
func DefaultTask() Task { return Task{Prior: 0.5, GiveUpAfter: 100} }

// Validate reports why the task cannot be run, if it cannot.
func (t Task) Validate() error {
	const most = 1000
	switch {
	case t.GiveUpAfter < 1 || t.GiveUpAfter > most:
		return input.Errorf("%v is %d; expected 1 to %d fixations", input.Field("Task.GiveUpAfter"), t.GiveUpAfter, most)
	case !(t.Prior > 0 && t.Prior <= 1):
		return input.Errorf("%v is %g; expected a probability above 0 and up to 1, such as 0.5", input.Field("Task.Prior"), t.Prior)
	}
	return search.ValidateBetas(t.Beta)
}

// An Observer is a searcher in front of one view. It is for one goroutine.
type Observer struct {
	searcher *Searcher
	gaze     *gaze
}

// Observer returns the searcher's for a view.
func (s *Searcher) Observer(v *View) Observer {
	places := make([]search.Point, len(v.places))
	for i, p := range v.places {
		places[i] = p.at
	}
	g := newGaze(v, s.Weights, s.Sight, places)
	g.searching = true
	return Observer{s, g}
}

// Look moves the eye from a start, from place to place, and yields each fixation with the belief that follows it. It never
// decides, and ends only on a blank picture. The belief is overwritten at each step.
func (o Observer) Look(state State, start search.Point, rng *rand.Rand) iter.Seq2[search.Point, *Belief] {
	return func(yield func(search.Point, *Belief) bool) {
		g := o.gaze
		g.begin(g.view.toDegrees(start), state, rng)
		for eye := start; yield(eye, g.belief) && g.belief.Best >= 0; eye = g.view.toPixels(g.eye) {
			g.fixate(g.view.places[g.choose(rng)].at, rng)
		}
	}
}

// Scanpath searches as the benchmark has people do: until the eye is on the target or has made so many fixations, the start
// included.
func (o Observer) Scanpath(start search.Point, target *dataset.Box, limit int, rng *rand.Rand) dataset.Trial {
	return scanpath(target, limit, func(yield func(search.Point) bool) {
		for eye := range o.Look(State{Prior: 1, Sensitivity: logNormal(SensitivityVariation, rng)}, start, rng) {
			if !yield(eye) {
				return
			}
		}
	})
}

func logNormal(deviation float64, rng *rand.Rand) float64 {
	return math.Exp(deviation * rng.NormFloat64())
}

// A Doubt is the chance that each answer would be wrong. "Present" names the likeliest place.
type Doubt struct{ Present, Absent float64 }

// Doubt returns that of the belief.
func (b *Belief) Doubt() Doubt { return Doubt{1 - b.Confidence(), b.Present} }

// Decide applies Eq. 6 of Griffith et al. after so many fixations. The searcher would give the answer that risks less, and stops
// once that risk is no more than the price of one more fixation.
func (d Doubt) Decide(costs search.Costs, fixations int) (present, stop bool) {
	ofPresent, ofAbsent := costs.FalsePositive*d.Present, costs.FalseNegative*d.Absent
	return ofPresent < ofAbsent, min(ofPresent, ofAbsent) <= costs.Time*float64(fixations+1)
}

// Timing turns a search into a key press. Times are in seconds.
type Timing struct {
	NonDecision float64 `json:"non_decision_time"`
	AbsentDelay float64 `json:"absent_delay"`    // how much later the key for "absent" is pressed
	Fixation    float64 `json:"fixation_time"`   // the mean of a gamma distribution, for a fixation and its saccade
	Spread      float64 `json:"fixation_spread"` // its standard deviation, as a share of the mean
	Pace        float64 `json:"pace_variation"`  // the same for a factor on all the fixations of one search, which is inverse gamma
	Slips       float64 `json:"slips"`           // the probability of pressing the other key than was meant
}

// durations returns a source of the lengths of one search's fixations.
func (t Timing) durations(rng *rand.Rand) distuv.Gamma {
	shape, steadiness := 1/(t.Spread*t.Spread), 2+1/(t.Pace*t.Pace)
	pace := distuv.Gamma{Alpha: steadiness, Beta: steadiness - 1, Src: rng}.Rand()
	return distuv.Gamma{Alpha: shape, Beta: shape * pace / t.Fixation, Src: rng}
}

// A Fixation is one step of a search.
type Fixation struct {
	search.Point
	Duration   float64 // in seconds
	Present    float64 // the belief after it that there is a target
	Confidence float64 // and that it is at the likeliest place
}

// A Search is one trial.
type Search struct {
	Fixations []Fixation   // the start first
	Present   bool         // what the searcher decided
	Place     search.Point // where it took the target to be, if present; its eye need not have gone there
	Cut       bool         // it reached [Task.GiveUpAfter] before it was sure enough
	Slipped   bool         // it pressed the other key
	Time      float64      // until the key press, in seconds
}

// Correct reports whether the key was the right one.
func (s Search) Correct(present bool) bool { return (s.Present != s.Slipped) == present }

// Sure returns the probability, by the searcher's last belief, that its decision is right.
func (s Search) Sure() float64 {
	last := s.Fixations[len(s.Fixations)-1]
	if s.Present {
		return last.Confidence
	}
	return 1 - last.Present
}

// Result judges the decision. "Present" is right only at the target's box, if that is known. The searcher is told neither.
func (s Search) Result(present bool, target *dataset.Box) search.Result {
	r := search.Result{Answer: search.Absent, Outcome: search.TrueNegative, Fixations: len(s.Fixations), Cut: s.Cut}
	switch {
	case s.Present && present && (target == nil || target.Reached(s.Place)):
		r.Answer, r.Outcome = 0, search.TruePositive
	case s.Present:
		r.Answer, r.Outcome = 0, search.FalsePositive
	case present:
		r.Outcome = search.FalseNegative
	}
	return r
}

// Check refuses a task or a start that a view cannot be searched with.
func (v *View) Check(task Task, start search.Point) error {
	var err error
	if !v.contains(start) {
		err = input.Errorf("the start, (%g, %g), is off the picture of %dx%d; give it in pixels from the top left", start.X, start.Y, v.Size.X, v.Size.Y)
	}
	return cmp.Or(task.Validate(), err)
}

// Watch is [Observer.Search] that also returns, after each fixation, the probability that the target is at each of the view's places.
func (o Observer) Watch(task Task, start search.Point, rng *rand.Rand) (s Search, beliefs [][]float64) {
	s = o.search(task, start, rng, func(b *Belief) {
		own := make([]float64, len(b.Where))
		for i, where := range b.Where {
			own[i] = b.Present * float64(where)
		}
		beliefs = append(beliefs, own)
	})
	return s, beliefs
}

// Search gathers evidence from a start until it decides. The task and the start must pass [View.Check].
func (o Observer) Search(task Task, start search.Point, rng *rand.Rand) Search {
	return o.search(task, start, rng, func(*Belief) {})
}

func (o Observer) search(task Task, start search.Point, rng *rand.Rand, watch func(*Belief)) Search {
	costs, timing := o.searcher.Costs, o.searcher.Timing
	costs.FalsePositive, costs.FalseNegative = costs.FalsePositive*logNormal(CostVariation, rng), costs.FalseNegative*logNormal(CostVariation, rng)
	s, durations := Search{Slipped: rng.Float64() < timing.Slips, Time: timing.NonDecision}, timing.durations(rng)
	for eye, b := range o.Look(State{task.Beta, task.Prior, logNormal(SensitivityVariation, rng)}, start, rng) {
		f := Fixation{eye, durations.Rand(), b.Present, b.Confidence()}
		s.Fixations, s.Time = append(s.Fixations, f), s.Time+f.Duration
		watch(b)
		present, stop := b.Doubt().Decide(costs, len(s.Fixations))
		if stop || len(s.Fixations) == task.GiveUpAfter {
			s.Present, s.Cut = present, !stop
			if present {
				s.Place = o.gaze.view.toPixels(o.gaze.view.places[b.Best].at)
			}
			break
		}
	}
	if s.Present == s.Slipped {
		s.Time += timing.AbsentDelay
	}
	return s
}
