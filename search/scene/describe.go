package scene

import (
	"fmt"

	"github.com/heed-models/heed/fit"
)

var mapLabels = map[mapID]string{
	mapRight: "right of centre", mapLow: "below centre", mapRightSquared: "towards the sides", mapLowSquared: "towards the top or bottom",
	mapLikeliest: "the likeliest place", mapLikeliestFar: "the likeliest place × distance",
	mapLikeliestNear: "near the likeliest place", mapLikeliestRegion: "the likeliest region", mapLikeliestRegionFar: "the likeliest region × distance",
	mapLikeliestRegionFarSquared: "the likeliest region × distance squared",
	mapResemblance:               "resemblance to the cue", mapResemblancePooled: "resemblance nearby", mapSurround: "resemblance of the surround",
	mapDistance: "distance", mapDistanceSquared: "distance squared",
	mapRightward: "rightward saccade", mapDownward: "downward saccade", mapDownwardFar: "downward saccade × distance",
	mapHorizontal: "horizontal saccade", mapHorizontalFar: "horizontal saccade × distance", mapCardinalFar: "saccade along an axis × distance",
	mapOnward: "onward saccade", mapOnwardFar: "onward saccade × distance", mapInLine: "in line with the last saccade",
	mapPrevious: "the previous fixation", mapVisited: "places already fixated", mapCovered: "regions already covered",
	mapAlike: "likeness to the fixated place", mapAlikeFar: "likeness to the fixated place × distance",
}

var covariateLabels = [covariates]string{
	firstSaccade: ", on the first saccade", secondSaccade: ", on the second saccade", lateness: ", later in the search",
	lastDistance: ", after a long saccade", resemblanceHere: ", when the eye is on a lookalike",
}

var setMeanings = map[string]string{
	Habits:   "Habits of the eye: the lengths, directions and places that it prefers, whatever the picture shows.",
	Memory:   "Memory: how far the eye seeks or avoids places where it has been.",
	Target:   "Guidance: how strongly the belief about the target, and resemblance to it, draw the eye.",
	Salience: "Salience: what in the picture draws the eye, whatever the target.",
}

// about describes a term's weight. Its terms overlap, so it is the set that has a meaning.
func (t term) about() fit.Description {
	label := mapLabels[t.of]
	switch piece := int(t.of - mapLength); {
	case t.inReadout():
		label = fmt.Sprint("image feature ", int(t.of-mapSalience)+1)
	case piece >= 0 && piece < lengthPieces:
		label = fmt.Sprint("saccade length, band ", piece+1)
	}
	return fit.Description{Label: label + covariateLabels[t.times], Unit: "log odds", Meaning: setMeanings[t.set]}
}

// LargestWeight bounds the size of any weight.
const LargestWeight = 100

// A Term is one of the things that draw the eye. Its [Searcher.Weights] are in log odds.
type Term struct {
	Name, Set string
	About     fit.Description
	Readout   bool // it weighs a component of the network's maps, and so means nothing in another searcher
}

// Terms returns them all, in the order of a searcher's weights.
func Terms() []Term {
	list := make([]Term, len(terms))
	for i, t := range terms {
		list[i] = Term{t.name, t.set, t.about(), t.inReadout()}
	}
	return list
}
