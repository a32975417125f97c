package scene

import (
	"fmt"
	"math"
	"slices"

	"github.com/heed-models/heed/internal/kernel"
)

// The pull of a cell is a weighted sum of terms, and a cell is fixated with probability proportional to exp(pull). Each term
// is a map over the cells times a covariate, which is one number for the fixation as a whole.

// A mapID names a map over the cells.
type mapID int

// These maps are fixed for a scene and a cue. See view.go.
const (
	mapRight mapID = iota // from -1 at the left edge to 1 at the right
	mapLow                // likewise from top to bottom
	mapRightSquared
	mapLowSquared
	mapResemblance // to the cue's features, in any arrangement
	mapResemblancePooled
	mapSurround // the same, pooled widely
	plainMaps

	mapSalience = mapID(kernel.Width) // the components of the read-out, and then the same pooled
	fixedMaps   = mapSalience + 2*components
)

// These maps move with the eye. See gaze.go. Distance is e/(e+6) for a site whose eccentricity is e degrees.
const (
	mapLength mapID = fixedMaps + iota // the first of the pieces of a curve over distance
	_
	_
	_
	_
	_
	mapDistance
	mapDistanceSquared
	mapRightward // cos a, where a is the direction of the saccade
	mapDownward  // sin a
	mapDownwardFar
	mapHorizontal // cos 2a
	mapHorizontalFar
	mapCardinalFar // cos 4a
	mapOnward      // cos b, where b is the turn from the last saccade
	mapOnwardFar
	mapInLine // cos 2b
	mapPrevious
	mapVisited
	mapCovered
	mapLikeliest // nearness to the likeliest place, over three widths
	mapLikeliestNear
	mapLikeliestRegion
	mapLikeliestFar
	mapLikeliestRegionFar
	mapLikeliestRegionFarSquared
	mapAlike // how like the cell under the eye it looks
	mapAlikeFar
	allMaps

	lengthPieces = int(mapDistance - mapLength)
)

// A covariate is a number that describes the moment of a choice.
type covariate int

const (
	always          covariate = iota
	firstSaccade              // 1 for the first, and otherwise 0
	secondSaccade             // likewise
	lateness                  // the logarithm of the saccade's number
	lastDistance              // of the saccade before
	resemblanceHere           // mapResemblancePooled under the eye
	covariates
)

// The sets of terms. Only the last two see the picture.
const (
	Habits   = "habits"
	Memory   = "memory"
	Target   = "target"
	Salience = "salience"
)

type term struct {
	name, set string
	of        mapID
	times     covariate
}

// terms are in the order of a searcher's weights. To change what one means is to raise [fileVersion].
var terms = slices.Concat(numbered("length", Habits, mapLength, lengthPieces), []term{
	{"distance_first", Habits, mapDistance, firstSaccade},
	{"distance_squared_first", Habits, mapDistanceSquared, firstSaccade},
	{"distance_second", Habits, mapDistance, secondSaccade},
	{"distance_late", Habits, mapDistance, lateness},
	{"distance_squared_late", Habits, mapDistanceSquared, lateness},
	{"rightward", Habits, mapRightward, always},
	{"downward", Habits, mapDownward, always},
	{"downward_far", Habits, mapDownwardFar, always},
	{"horizontal", Habits, mapHorizontal, always},
	{"horizontal_far", Habits, mapHorizontalFar, always},
	{"cardinal_far", Habits, mapCardinalFar, always},
	{"momentum", Habits, mapOnward, always},
	{"momentum_far", Habits, mapOnwardFar, always},
	{"momentum_after_long", Habits, mapOnward, lastDistance},
	{"in_line", Habits, mapInLine, always},
	{"x", Habits, mapRight, always},
	{"y", Habits, mapLow, always},
	{"x_squared", Habits, mapRightSquared, always},
	{"y_squared", Habits, mapLowSquared, always},
	{"x_first", Habits, mapRight, firstSaccade},
	{"y_first", Habits, mapLow, firstSaccade},
	{"x_squared_first", Habits, mapRightSquared, firstSaccade},
	{"y_squared_first", Habits, mapLowSquared, firstSaccade},
	{"x_squared_second", Habits, mapRightSquared, secondSaccade},
	{"y_squared_second", Habits, mapLowSquared, secondSaccade},

	{"return_to_previous", Memory, mapPrevious, always},
	{"return_to_visited", Memory, mapVisited, always},
	{"return_to_region", Memory, mapCovered, always},

	{"likeliest", Target, mapLikeliest, always},
	{"likeliest_far", Target, mapLikeliestFar, always},
	{"near_likeliest", Target, mapLikeliestNear, always},
	{"near_likeliest_first", Target, mapLikeliestNear, firstSaccade},
	{"near_likeliest_second", Target, mapLikeliestNear, secondSaccade},
	{"likeliest_region", Target, mapLikeliestRegion, always},
	{"likeliest_region_far", Target, mapLikeliestRegionFar, always},
	{"likeliest_region_far_squared", Target, mapLikeliestRegionFarSquared, always},
	{"resemblance", Target, mapResemblance, always},
	{"near_resemblance", Target, mapResemblancePooled, always},
	{"surround", Target, mapSurround, always},
	{"resemblance_first", Target, mapResemblancePooled, firstSaccade},
	{"resemblance_late", Target, mapResemblancePooled, lateness},
	{"resemblance_from_resemblance", Target, mapResemblancePooled, resemblanceHere},
	{"distance_from_resemblance", Target, mapDistance, resemblanceHere},
	{"return_from_resemblance", Target, mapVisited, resemblanceHere},

	{"alike", Salience, mapAlike, always},
	{"alike_far", Salience, mapAlikeFar, always},
}, numbered("readout", Salience, mapSalience, 2*components))

func numbered(name, set string, first mapID, count int) (list []term) {
	for i := range count {
		list = append(list, term{fmt.Sprintf("%s_%d", name, i+1), set, first + mapID(i), always})
	}
	return list
}

func (t term) inReadout() bool { return t.of >= mapSalience && t.of < fixedMaps }

// distance compresses an eccentricity, in degrees, into [0, 1), much as the cortex does.
func distance(eccentricity float32) float32 { return eccentricity / (eccentricity + 6) }

// latenessOf stops at the twelfth saccade, since few data go further and a longer search should not extrapolate.
func latenessOf(saccade int) float64 { return math.Log(float64(min(saccade, 12))) }
