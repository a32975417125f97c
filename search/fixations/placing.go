package fixations

import (
	"fmt"
	"slices"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/search"
)

// A Search is a trial, and what was on the screen, in the coordinates of its fixations. If the trial was not
// [Trial.Measured], its fixations are the start and then the centres of the items that the file lists.
type Search struct {
	*Trial
	Display   int // a number that the trials of one display share
	Centre    search.Point
	Target    *Box                    // in which a fixation reaches it; nil if there is none
	OnDisplay func(search.Point) bool // whether a point is on an item, or on the picture
}

// A Reading is another way in which the files may have been meant.
type Reading struct {
	Cause  string
	Remedy input.Message
	// Reread returns a search as it would then be.
	Reread func(Search) Search

	anchors []search.Point // the targets that it was made to suit, if it was fitted
}

// A Guard checks searches against what was shown.
type Guard struct {
	// Readings returns the mistakes that the caller's own files allow, the likeliest first. Mistakes in the coordinates need not be listed.
	Readings func([]Search) []Reading
	// OnDisplay is the least share of fixations that honest searches have there, and Where names the place, as in "on an item".
	OnDisplay float64
	Where     string
	// Advice says how to make coordinates and displays agree.
	Advice input.Message
}

// Check refuses fixations that suit the displays far better when read in another way, or that the displays plainly do not
// describe. A fit to them would look like any other. It takes each file and each subject in it, lest the rest hide one, and then
// all together, which may show what none does alone.
func (g Guard) Check(searches []Search) error {
	files := groupBy(searches, func(s Search) string { return s.Place.File })
	for _, own := range files {
		if err := g.check(input.Place{File: own[0].Place.File}, own); err != nil {
			return err
		}
		subjects := groupBy(own, subjectOf)
		for i := 0; i < len(subjects) && len(subjects) > 1; i++ {
			if err := g.check(input.Place{File: fmt.Sprintf("%s, subject %q", own[0].Place.File, subjects[i][0].Subject)}, subjects[i]); err != nil {
				return err
			}
		}
	}
	for _, alike := range groupBy(searches, func(s Search) bool { return s.Measured }) {
		if first := alike[0].Place.File; first != alike[len(alike)-1].Place.File {
			if err := g.check(input.Place{File: first + " and the other tables"}, alike); err != nil {
				return err
			}
		}
	}
	return nil
}

func subjectOf(s Search) string { return s.Subject }

// groupBy returns the values that share each key, in order of appearance.
func groupBy[V any, K comparable](values []V, key func(V) K) (groups [][]V) {
	index := map[K]int{}
	for _, v := range values {
		i, known := index[key(v)]
		if !known {
			i, index[key(v)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], v)
	}
	return groups
}

// A score is how well some searches suit their displays.
type score struct {
	reached Share // of those with a target
	centred Share // of those too: the ones that reach its middle
	placed  Share // those with most of their fixations on the display
}

func (s Search) reaches(target *Box) bool { return slices.ContainsFunc(s.Fixations, target.Holds) }

// onDisplay counts the fixations after the first, up to the target.
func (s Search) onDisplay() (on Share) {
	for _, p := range s.Fixations[min(1, len(s.Fixations)):] {
		if !lost(p) {
			on.Add(s.OnDisplay(p))
		}
		if s.Target.Holds(p) {
			break
		}
	}
	return on
}

func scoreOf(searches []Search) (c score) {
	for _, s := range searches {
		if s.Target != nil {
			c.reached.Add(s.reaches(s.Target))
			c.centred.Add(s.reaches(s.Target.middle(0.5)))
		}
		if on := s.onDisplay(); on.Of > 0 {
			c.placed.Add(on.Value() > 0.5)
		}
	}
	return c
}

// luck returns the share of searches that would reach the target if the targets were dealt at random among searches of the
// same length. A habit, such as always looking left when most targets are there, can do no better.
func luck(searches []Search) float64 {
	const deals = 8
	var lucky Share
	rng := random.New(0, "targets", 0)
	for _, alike := range groupBy(searches, func(s Search) int { return len(s.Fixations) }) {
		for _, s := range alike {
			for range deals {
				lucky.Add(s.reaches(alike[rng.IntN(len(alike))].Target))
			}
		}
	}
	return lucky.Value()
}

func withTargets(searches []Search) []Search {
	return slices.DeleteFunc(slices.Clone(searches), func(s Search) bool { return s.Target == nil })
}

// heldOut returns the searches that can speak for a reading that was made to suit some targets: those for other targets, and
// only a few of each display, since whatever else draws the eye there draws everyone's.
func heldOut(searches []Search, anchors []search.Point) (held []Search) {
	const few = 6
	for _, own := range groupBy(searches, func(s Search) int { return s.Display }) {
		if !slices.Contains(anchors, own[0].Target.Centre) {
			held = append(held, own[:min(len(own), few)]...)
		}
	}
	return held
}

// farAbove is the rule by which another reading wins. The margin keeps a slight advantage in a large table from counting.
func (s Share) farAbove(baseline float64) bool {
	return s.Value() >= baseline+0.2 && s.Exceeds(baseline)
}

func (r Reading) reread(searches []Search) []Search {
	other := make([]Search, len(searches))
	for i, s := range searches {
		other[i] = r.Reread(s)
	}
	return other
}

// findsTargets reports whether far more searches reach the target under a reading than do as they are, or would by luck.
func (r Reading) findsTargets(searches []Search) bool {
	searches = withTargets(searches)
	if r.anchors != nil {
		searches = heldOut(searches, r.anchors)
	}
	other := r.reread(searches)
	reached := scoreOf(other).reached
	return reached.farAbove(scoreOf(searches).reached.Value()) && reached.farAbove(luck(other))
}

func (g Guard) check(place input.Place, searches []Search) (err error) {
	asRead, best := scoreOf(searches), 0.0
	improvable := func(s Share) bool { return Share{s.Of, s.Of}.farAbove(s.Value()) }
	if !improvable(asRead.reached) && !improvable(asRead.placed) {
		return g.checkOnDisplay(place, searches)
	}
	for _, r := range g.readings(searches) {
		var evidence input.Message
		other := scoreOf(r.reread(searches))
		total := other.reached.Value() + other.centred.Value()/2 + other.placed.Value()
		switch {
		case total < best+0.1: // a later reading is less usual, so it must do clearly better
			continue
		case other.reached.farAbove(asRead.reached.Value()) && r.findsTargets(searches):
			evidence = input.Messagef("%d of %d searches reach the target, but %d would", asRead.reached.Count, asRead.reached.Of, other.reached.Count)
		case r.anchors == nil && other.placed.farAbove(max(asRead.placed.Value(), 0.5)):
			evidence = input.Messagef("%d of %d searches are mostly %s, but %d would be", asRead.placed.Count, asRead.placed.Of, g.Where, other.placed.Count)
		default:
			continue
		}
		best, err = total, place.Errorf("%v: %v; %v", r.Cause, evidence, r.Remedy)
	}
	if err != nil {
		return err
	}
	return g.checkOnDisplay(place, searches)
}

func (g Guard) readings(searches []Search) (readings []Reading) {
	if searches[0].Measured {
		readings = usualMoves(searches[0].Centre)
	}
	if g.Readings != nil {
		readings = append(readings, g.Readings(searches)...)
	}
	readings = append(readings, outOfStep(searches, 1, "next"), outOfStep(searches, -1, "previous"))
	if searches[0].Measured {
		readings = append(readings, fittedMoves(searches, g.Advice)...)
	}
	return readings
}

// outOfStep returns the reading in which each search was of the display that is given for a neighbouring trial.
func outOfStep(searches []Search, step int, neighbour string) Reading {
	targets := map[*Trial]*Box{}
	for _, own := range groupBy(searches, subjectOf) {
		for i, s := range own {
			if j := i + step; j >= 0 && j < len(own) {
				targets[s.Trial] = own[j].Target
			}
		}
	}
	return Reading{
		Cause:  "the displays seem to be one trial out of step, as if each search were of the one given for the " + neighbour + " trial",
		Remedy: input.Messagef("give each trial its own display, and check when the experiment logs it and whether trials are counted from 0 or 1"),
		Reread: func(s Search) Search {
			s.Target = targets[s.Trial]
			return s
		},
	}
}

// checkOnDisplay refuses coordinates of which too few are on the display, for no cause that is known.
func (g Guard) checkOnDisplay(place input.Place, searches []Search) error {
	var off Share
	var points []search.Point
	for _, s := range searches {
		on := s.onDisplay()
		off, points = Share{off.Count + on.Of - on.Count, off.Of + on.Of}, append(points, s.Fixations...)
	}
	if !searches[0].Measured || !off.Exceeds(1-g.OnDisplay) {
		return nil
	}
	middle, centre := medianPoint(points), searches[0].Centre
	return place.Errorf("only %d of %d fixations are %s: they lie around (%.4g, %.4g), and the display around (%.4g, %.4g); %v",
		off.Of-off.Count, off.Of, g.Where, middle.X, middle.Y, centre.X, centre.Y, g.Advice)
}
