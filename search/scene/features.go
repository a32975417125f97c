package scene

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/heed-models/heed/search"
)

// pooled returns the mean of each map of each layer over an object. The window is square, since a long one would itself tell
// orientations apart, and a search would then turn on how closely its cue was cropped.
func (p *percept) pooled(layers []field, centre, span search.Point) [][]float32 {
	means, square := make([][]float32, usedLayers), welch(math.Sqrt(span.X*span.Y)/2)
	for i := range means {
		means[i] = layers[i].pool(pointLattice(centre), square, square).values
	}
	return means
}

// measure completes the places of a match, by setting each against the cue and the rest.
func (p *percept) measure(m match) []place {
	places := m.places
	if len(places) == 0 {
		return nil
	}
	pooled, nearest := [][][]float32{m.cue}, 0.0
	for _, own := range places {
		pooled = append(pooled, p.pooled(p.layers, own.at, m.span))
		if own.target < 0.5 {
			nearest = max(nearest, own.match)
		}
	}
	vectors, tuning := p.featureVectors(pooled), p.tuning(m)
	scores, distance := discriminate(vectors[0], vectors[1:], places)
	for i := range places {
		own := &places[i]
		// The target is told from the average distractor, and a distractor from the target.
		own.features = distance * (own.target + (1-own.target)*(1-clamp(scores[i])))
		own.shape = math.Sqrt(1 - nearest)
		own.activity = floats.Norm(vectors[i+1], 2) + 1e-9
		own.gain = gain(pooled[i+1][middleLayer], m.cue[middleLayer], p.resting[middleLayer], tuning)
	}
	return places
}

// featureVectors returns the features by which each object, the cue first, can be told from afar. Each layer is in units of
// the places' activity in it, so a difference counts for less among livelier distractors (Weber's law).
func (p *percept) featureVectors(pooled [][][]float32) [][]float64 {
	vectors := make([][]float64, len(pooled))
	for layer, weight := range [...]float64{firstLayer: 1, middleLayer: 0.4} {
		if weight == 0 {
			continue
		}
		first, squares := len(vectors[0]), 1e-12
		for i, object := range pooled {
			for m, value := range object[layer] {
				vectors[i] = append(vectors[i], float64(value-p.resting[layer][m]))
			}
			if i > 0 {
				squares += floats.Dot(vectors[i][first:], vectors[i][first:]) / float64(len(pooled)-1)
			}
		}
		for _, v := range vectors {
			floats.Scale(weight/math.Sqrt(squares), v[first:])
		}
	}
	return vectors
}

// discriminate finds the weighting of the features that best parts the cue from the distractors (Fisher's discriminant). It
// looks for what the cue has more of, and not for what it lacks (Treisman and Gormican 1988), so search is asymmetric. It returns
// each place's score, on which the cue has 1 and the average distractor 0, and the distance between those two.
func discriminate(cue []float64, vectors [][]float64, places []place) (scores []float64, distance float64) {
	const ridge = 0.03 // the spread among distractors that is too small to matter
	mean, distractors := make([]float64, len(cue)), 1e-3
	for i, p := range places {
		floats.AddScaled(mean, 1-p.target, vectors[i])
		distractors += 1 - p.target
	}
	floats.Scale(1/distractors, mean)
	gap, weights := floats.SubTo(make([]float64, len(cue)), cue, mean), make([]float64, len(cue))
	for m := range weights {
		weights[m] = max(0, gap[m])
	}
	spread := mat.NewDense(len(places), len(cue), nil)
	for i, p := range places {
		floats.Scale(math.Sqrt((1-p.target)/distractors), floats.SubTo(spread.RawRowView(i), vectors[i], mean))
	}
	// By Woodbury's identity, the inverse of the covariance removes the directions in which the distractors differ.
	var products mat.SymDense
	products.SymOuterK(1, spread)
	for i := range places {
		products.SetSym(i, i, products.At(i, i)+ridge*ridge)
	}
	var factors mat.Cholesky
	var along, shares, shared mat.VecDense
	along.MulVec(spread, mat.NewVecDense(len(weights), weights))
	if factors.Factorize(&products) && factors.SolveVecTo(&shares, &along) == nil {
		shared.MulVec(spread.T(), &shares)
		floats.Sub(weights, shared.RawVector().Data)
	}
	scores = make([]float64, len(places))
	separation := floats.Dot(weights, gap)
	if !(separation > 0) {
		return scores, 0
	}
	for i, v := range vectors {
		scores[i] = (floats.Dot(weights, v) - floats.Dot(weights, mean)) / separation
	}
	return scores, separation / floats.Norm(weights, 2)
}

// tuning returns how many standard deviations each map of the middle layer responds above its mean to the cue (Griffith et al.,
// Eq. 3). The set of images is the cells of the picture and the cue, which weighs a tenth, as one of the paper's classes does.
func (p *percept) tuning(m match) []float64 {
	const share = 0.1
	cells := p.layers[middleLayer].pool(p.cells, welch(m.span.X/2), welch(m.span.Y/2))
	means, tuning := cells.means(), make([]float64, cells.depth)
	cells.less(means)
	for k := range tuning {
		lead, variance := float64(m.cue[middleLayer][k]-means[k]), 0.0
		for cell := range cells.points() {
			variance += float64(cells.at(cell)[k]*cells.at(cell)[k]) / float64(cells.points())
		}
		tuning[k] = (1 - share) * lead / math.Sqrt((1-share)*(variance+share*lead*lead)+1e-12)
	}
	return tuning
}

// gain returns how far a place's maps move towards the cue's, as a share of those, when each is multiplied by 1 + β f for its
// tuning f (Eq. 4), for each unit of β.
func gain(own, cue, resting []float32, tuning []float64) float64 {
	moved, length := 0.0, 1e-12
	for m, f := range tuning {
		towards := float64(cue[m] - resting[m])
		moved, length = moved+f*float64(own[m]-resting[m])*towards, length+towards*towards
	}
	return moved / length
}
