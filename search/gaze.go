package search

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/numeric"
)

// A Gaze chooses the next fixation. Each item has a logit (its pull on the eye), a weighted sum of the terms below, and is chosen
// with probability proportional to exp(logit). Weights are therefore in log odds, and the zero Gaze is uniform.
//
// Simulation and the likelihood of people's fixations both go through [Gaze.Probabilities].
type Gaze struct {
	// Guidance weighs priority. +Inf is winner-take-all, with ties going to the lower position.
	Guidance float64
	// Spread weighs the mean priority of an item's neighbours: a coarse map draws the eye to the target's side of the
	// display. Neighbours are the items within 1.5 of [Layout.Spacing]; an item that has none stands in for them.
	Spread float64
	// Inhibition is taken from the logit of the item under the eye, and Fading is the share of it, from 0 to 1, that an
	// item sheds with each fixation elsewhere. +Inf forbids a return for as long as any item is unseen.
	Inhibition, Fading float64
	// Stay is added to the logit of the item under the eye: a second look before leaving.
	Stay float64
	// Passed is taken from the logit of an unseen item for each neighbour that the eye has visited and left: the item
	// was in view from there, and was passed over.
	Passed float64
	// Distance is taken from the logit for each [Layout.Spacing] that the eye must travel.
	Distance float64
	// Position adds to the logit of each position, and First does so on the first fixation alone. Either may be nil.
	Position, First []float64
	// Tilt and FirstTilt do the same by where an item is, and so suit any layout.
	Tilt, FirstTilt Tilt
	// Rightward, Downward and Horizontal weigh cos a, sin a and cos 2a, where a is the direction of the saccade.
	Rightward, Downward, Horizontal float64
	// Momentum weighs the cosine of the angle between the saccade and the one before it.
	Momentum float64
	// Clockwise weighs the sine of the angle that the saccade sweeps around the start.
	Clockwise float64
	// Lapse is the probability, from 0 to 1, of ignoring all this and fixating any item at random.
	Lapse float64
}

// A Tilt weighs how far an item lies to the right of its layout's start, below it and away from it, as shares of the items'
// mean distance from there.
type Tilt struct{ Right, Down, Out float64 }

func (t *Tilt) add(times float64, other Tilt) {
	*t = Tilt{t.Right + times*other.Right, t.Down + times*other.Down, t.Out + times*other.Out}
}

// PaperGaze returns the fixation policy of Griffith et al.: winner-take-all, with permanent inhibition of return.
func PaperGaze() Gaze { return Gaze{Guidance: math.Inf(1), Inhibition: math.Inf(1)} }

// Validate reports why the gaze cannot be used on a layout, if it cannot.
func (g *Gaze) Validate(layout *Layout) error {
	const largest = 1e9 // keeps every sum of terms finite
	weights := append([]float64{g.Spread, g.Stay, g.Passed, g.Distance, g.Rightward, g.Downward, g.Horizontal, g.Momentum, g.Clockwise,
		g.Tilt.Right, g.Tilt.Down, g.Tilt.Out, g.FirstTilt.Right, g.FirstTilt.Down, g.FirstTilt.Out}, g.Position...)
	finite, habitual := true, false
	for _, w := range append(weights, g.First...) {
		finite, habitual = finite && math.Abs(w) <= largest, habitual || w != 0
	}
	usable := func(w float64) bool { return math.Abs(w) <= largest || math.IsInf(w, 1) }
	guidance, inhibition, fading := input.Field("Gaze.Guidance"), input.Field("Gaze.Inhibition"), input.Field("Gaze.Fading")
	switch {
	case !usable(g.Guidance) || !usable(g.Inhibition):
		return input.Errorf("%v is %g and %v is %g; expected numbers within ±%g, or inf", guidance, g.Guidance, inhibition, g.Inhibition, largest)
	case !finite:
		return input.Errorf("spread, stay, passed, distance and the habits of position and direction must be numbers within ±%g", largest)
	case !(g.Fading >= 0 && g.Fading <= 1):
		return input.Errorf("%v is %g; expected a share from 0 to 1", fading, g.Fading)
	case !(g.Lapse >= 0 && g.Lapse <= 1):
		return input.Errorf("%v is %g; expected a probability from 0 to 1", input.Field("Gaze.Lapse"), g.Lapse)
	case g.Position != nil && len(g.Position) != layout.Len(), g.First != nil && len(g.First) != layout.Len():
		return input.Errorf("%v and %v need one number for each of the display's %d positions", input.Field("Gaze.Position"), input.Field("Gaze.First"), layout.Len())
	case g.Fading > 0 && !g.returns():
		return input.Errorf("infinite inhibition never fades; with %v, give a finite %v", fading, inhibition)
	case g.greedy() && (habitual || g.returns()):
		return input.Errorf("winner-take-all outweighs every finite inhibition, distance and habit; with these, give a finite %v", guidance)
	}
	return nil
}

func (g *Gaze) greedy() bool  { return math.IsInf(g.Guidance, 1) }
func (g *Gaze) returns() bool { return !math.IsInf(g.Inhibition, 1) }

// Probabilities sets p[i] to the probability that the next fixation falls on position i, given the priority of each
// item and the fixations so far. It allocates nothing.
func (g *Gaze) Probabilities(path *Path, priority, p []float64) {
	g.withoutLapse(path, priority, p)
	if g.Lapse > 0 {
		uniform := 1 / float64(path.Items())
		for i := range p {
			p[i] = g.withLapse(p[i], uniform)
		}
		for _, i := range path.vacancies {
			p[i] = 0
		}
	}
}

// withLapse mixes the probabilities of an item with and without attention.
func (g *Gaze) withLapse(withoutLapse, uniform float64) float64 {
	return (1-g.Lapse)*withoutLapse + g.Lapse*uniform
}

// withoutLapse is Probabilities for a fixation that is not a lapse.
func (g *Gaze) withoutLapse(path *Path, priority, p []float64) {
	if g.greedy() {
		clear(p)
		p[winner(path, priority)] = 1
		return
	}
	g.logits(path, priority, p)
	numeric.Softmax(p, 1, math.Inf(1), 0)
}

// winner returns the position of highest priority among those that permanent inhibition leaves open.
func winner(path *Path, priority []float64) int {
	best := -1
	for i, value := range priority {
		if !path.excluded(i) && (best < 0 || value > priority[best]) {
			best = i
		}
	}
	return best
}

// logits gives each position its logit, which is -Inf where the eye cannot go.
func (g *Gaze) logits(path *Path, priority, logit []float64) {
	for i := range logit {
		move := &path.saccades[i]
		logit[i] = g.Guidance*priority[i] - g.Distance*move.length +
			g.Rightward*move.right + g.Downward*move.down + g.Horizontal*move.horizontal() +
			g.Momentum*move.along(&path.heading) + g.Clockwise*move.clockwise
	}
	if g.Spread != 0 || g.Passed != 0 {
		for i := range logit {
			around := path.surroundings(i, priority)
			logit[i] += g.Spread*around.priority - g.Passed*around.passes
		}
	}
	tilt := g.Tilt
	if path.length == 0 {
		tilt.add(1, g.FirstTilt)
	}
	if tilt != (Tilt{}) {
		for i, place := range path.layout.places {
			logit[i] += tilt.Right*place.Right + tilt.Down*place.Down + tilt.Out*place.Out
		}
	}
	if g.Position != nil {
		floats.Add(logit, g.Position)
	}
	if g.First != nil && path.length == 0 {
		floats.Add(logit, g.First)
	}
	for _, i := range path.seen {
		age := path.age(i)
		if age == 0 {
			logit[i] += g.Stay
		}
		if g.returns() {
			logit[i] -= g.Inhibition * g.remaining(age)
		} else if path.excluded(i) {
			logit[i] = math.Inf(-1)
		}
	}
	for _, i := range path.vacancies {
		logit[i] = math.Inf(-1)
	}
}

// remaining returns the share of inhibition that is left after the given number of fixations elsewhere.
func (g *Gaze) remaining(age int) float64 {
	share := 1.0
	for kept := 1 - g.Fading; age > 0; age, kept = age/2, kept*kept { // by squaring: several times quicker than math.Pow
		if age%2 == 1 {
			share *= kept
		}
	}
	return share
}

func (s *saccade) horizontal() float64          { return s.right*s.right - s.down*s.down }
func (s *saccade) along(other *saccade) float64 { return s.right*other.right + s.down*other.down }

// AddGradient adds to each field of gradient the derivative, with respect to that field of g, of the log-likelihood
// that the next fixation fell chosen[i] times on each position i. The gradient's Position and First must be as long as
// g's; p is working space, a number for each position. With infinite Guidance only Lapse has a derivative.
func (g *Gaze) AddGradient(gradient *Gaze, path *Path, priority, chosen, p []float64) {
	g.withoutLapse(path, priority, p)
	uniform, attended := 1/float64(path.Items()), 0.0
	// unlapsed returns how many of the choices of a position were not lapses.
	unlapsed := func(i int) float64 { return chosen[i] * (1 - g.Lapse) * p[i] / g.withLapse(p[i], uniform) }
	for i, times := range chosen {
		if times > 0 {
			gradient.Lapse += times * (uniform - p[i]) / g.withLapse(p[i], uniform)
			attended += unlapsed(i)
		}
	}
	for i := range p {
		surplus := -attended * p[i]
		if chosen[i] > 0 {
			surplus += unlapsed(i)
		}
		p[i] = surplus
	}
	g.addLogitGradient(gradient, path, priority, p)
}

// addLogitGradient adds the derivatives of each position's logit, times its surplus of choices over those expected.
func (g *Gaze) addLogitGradient(gradient *Gaze, path *Path, priority, surplus []float64) {
	for i, s := range surplus {
		if s == 0 { // as at a vacant position, which has no priority
			continue
		}
		move, around := &path.saccades[i], path.surroundings(i, priority)
		gradient.Guidance += s * priority[i]
		gradient.Spread += s * around.priority
		gradient.Passed -= s * around.passes
		gradient.Distance -= s * move.length
		gradient.Rightward += s * move.right
		gradient.Downward += s * move.down
		gradient.Horizontal += s * move.horizontal()
		gradient.Momentum += s * move.along(&path.heading)
		gradient.Clockwise += s * move.clockwise
		gradient.Tilt.add(s, path.layout.places[i])
		if path.length == 0 {
			gradient.FirstTilt.add(s, path.layout.places[i])
		}
	}
	if g.Position != nil {
		floats.Add(gradient.Position, surplus)
	}
	if g.First != nil && path.length == 0 {
		floats.Add(gradient.First, surplus)
	}
	for _, i := range path.seen {
		age := path.age(i)
		if age == 0 {
			gradient.Stay += surplus[i]
		}
		if g.returns() {
			gradient.Inhibition -= surplus[i] * g.remaining(age)
			gradient.Fading += surplus[i] * g.Inhibition * float64(age) * g.remaining(age-1)
		}
	}
}

// Choose draws the next fixation from [Gaze.Probabilities]; p is working space, a number for each position.
func (g *Gaze) Choose(path *Path, priority, p []float64, rng *rand.Rand) int {
	if g.greedy() && g.Lapse == 0 {
		return winner(path, priority)
	}
	g.Probabilities(path, priority, p)
	u, last := rng.Float64(), 0
	for i, probability := range p {
		if probability > 0 {
			last = i
		}
		u -= probability
		if u < 0 {
			break
		}
	}
	return last
}
