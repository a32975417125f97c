package scene

import (
	"math"

	"github.com/heed-models/heed/internal/kernel"
	"github.com/heed-models/heed/search"
)

// Sight says how well one fixation tells the target from a distractor, as d′. There are two kinds of evidence. Features, such
// as colour and orientation, count in whatever arrangement and carry far. Shape is their arrangement, which needs the fovea
// and has a fixed capacity: its samples are shared among all the places (Palmer, Fencsik, Flusberg, Horowitz and Wolfe 2011).
type Sight struct {
	Features     float64 `json:"features"`      // d′ under the eye, for each unit of distance between features
	FeatureRange float64 `json:"feature_range"` // the eccentricity that halves it, in degrees
	Shape        float64 `json:"shape"`         // d′ under the eye, for a lone shape that is wholly unlike the cue
	ShapeRange   float64 `json:"shape_range"`   // the eccentricity that halves it
}

// dPrime returns that of a place at an eccentricity, where it makes up a share of what is pooled with it.
func (s Sight) dPrime(p *place, eccentricity, share float64) float64 {
	features := s.Features * p.features / (1 + eccentricity/s.FeatureRange)
	shape := s.Shape * p.shape / (1 + eccentricity*eccentricity/(s.ShapeRange*s.ShapeRange))
	return share * math.Sqrt(features*features+shape*shape)
}

// Vision pools over a Gaussian that widens with eccentricity. With this slope, two flankers cost a tenth of d′ at 0.6 times the
// eccentricity and two fifths at 0.4 times, in line with Bouma (1970).
const (
	poolingSlope  = 0.25
	fovealPooling = 0.3 // degrees
	crowdingStep  = 0.5 // between the eccentricities that are tabulated
)

// crowding returns, for eccentricities up to a limit, each place's share of the activity that is pooled with it.
func crowding(places []place, limit float64) [][]float32 {
	n := kernel.Pad(len(places))
	apart, weights, activity := kernel.Floats(len(places)*n), kernel.Floats(len(places)*n), make([]float32, len(places))
	for i, p := range places {
		activity[i] = float32(p.activity)
		for j, other := range places {
			apart[i*n+j] = float32(squaredDistance(p.at, other.at))
		}
	}
	shares := make([][]float32, int(limit/crowdingStep)+2)
	for step := range shares {
		width := max(fovealPooling, poolingSlope*crowdingStep*float64(step))
		kernel.Exp(weights, apart, 0, float32(-0.5/(width*width)))
		shares[step] = kernel.Floats(n)
		kernel.Multiply(kernel.Matrix{Values: shares[step], Row: n}, kernel.Matrix{Values: activity, Row: len(places)},
			kernel.Matrix{Values: weights, Row: n}, 1, len(places), n)
		for i, own := range activity {
			shares[step][i] = own / shares[step][i]
		}
	}
	return shares
}

func squaredDistance(a, b search.Point) float64 { return (a.X-b.X)*(a.X-b.X) + (a.Y-b.Y)*(a.Y-b.Y) }

// visibility sets d′ for each place, with the eye at a point in degrees.
func (v *View) visibility(s Sight, eye search.Point, dPrimes []float32) {
	s.Shape /= math.Sqrt(float64(len(v.places)))
	for i := range v.places {
		eccentricity := math.Sqrt(squaredDistance(v.places[i].at, eye))
		steps := eccentricity / crowdingStep
		step := min(int(steps), len(v.shares)-2)
		near, far := v.shares[step][i], v.shares[step+1][i]
		dPrimes[i] = float32(s.dPrime(&v.places[i], eccentricity, float64(near+(far-near)*float32(steps-float64(step)))))
	}
}

// Visibility returns how well one fixation shows each of the view's [View.Places], as d′.
func (v *View) Visibility(s Sight, eye search.Point) []float32 {
	dPrimes := make([]float32, len(v.places))
	v.visibility(s, v.toDegrees(eye), dPrimes)
	return dPrimes
}
