package scene

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/heed-models/heed/internal/testassert"
)

func TestCorrelationIsTheWeightedSumInEveryWindow(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	scene, template := randomField(lattice{axis{9, 0, 1}, axis{8, 0, 1}}, 16, rng), randomField(lattice{axis{5, 0, 1}, axis{3, 0, 1}}, 16, rng)
	products, energies, err := correlate(t.Context(), scene, template, welch(3), welch(2))
	testassert.Must(0, err)
	for node := range 5 * 6 {
		var product, energy, own float64
		for i := range template.points() {
			dx, dy := float64(i%5-2), float64(i/5-1)
			weight, under := (1-dx*dx/9)*(1-dy*dy/4), scene.at((node/5+i/5)*9+node%5+i%5)
			product, energy = product+weight*float64(dot(under, template.at(i))), energy+weight*float64(dot(under, under))
			own += weight * float64(dot(template.at(i), template.at(i)))
		}
		testassert.Near(t, "product", float64(products[node]), product/own, 1e-5)
		testassert.Near(t, "energy", float64(energies[node]), energy/own, 1e-5)
	}
}

// A cue that has a feature which the distractors lack stands out. One that only lacks a feature of theirs does not.
func TestTheDiscriminantSeeksWhatTheCueHasMoreOf(t *testing.T) {
	places := make([]place, 2)
	_, more := discriminate([]float64{1, 0.5}, [][]float64{{1, 0}, {1, 0}}, places)
	_, less := discriminate([]float64{1, 0}, [][]float64{{1, 0.5}, {1, 0.5}}, places)
	testassert.Near(t, "the distance of a cue with more", more, 0.5, 1e-3)
	testassert.Near(t, "the distance of a cue with less", less, 0, 1e-3)
	// In a conjunction, only the direction in which the two kinds of distractor agree is left.
	_, conjunction := discriminate([]float64{1, 1, 0}, [][]float64{{1, 0, 0}, {0, 1, 0}}, places)
	testassert.Near(t, "the distance of a conjunction", conjunction, math.Sqrt(0.5), 1e-2)
}

// Away from the edges, a symmetric window leaves a plane as it is.
func TestPoolingKeepsMapsInPlace(t *testing.T) {
	plane := func(l lattice, place int) float64 { return l.point(place).X + 3*l.point(place).Y }
	from := newField(lattice{axis{50, 0.5, 8}, axis{40, 0.5, 8}}, 1)
	for place := range from.points() {
		from.values[place] = float32(plane(from.lattice, place))
	}
	for _, to := range []lattice{{axis{3, 144, 32}, axis{2, 144, 32}}, {axis{4, 101, 4}, axis{4, 101, 4}}} {
		for _, got := range []field{from.resample(to), from.pool(to, gaussian(16), gaussian(16))} {
			for place, value := range got.values {
				testassert.Near(t, "plane", float64(value), plane(to, place), 0.05)
			}
		}
	}
}

func TestFirstComponentIsTheDirectionThatVariesMost(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	maps := randomField(lattice{axis{30, 0.5, 1}, axis{30, 0.5, 1}}, 16, rng)
	for place := range maps.points() {
		shared := 10 * rng.Float32()
		maps.at(place)[2], maps.at(place)[7] = shared, -shared
	}
	b := testassert.Must(principalComponents([]field{maps.less(maps.means())}))
	testassert.Near(t, "opposite loadings", float64(b[2][0]/b[7][0]), -1, 1e-3)
	first := b.project(maps)
	var x, y []float64
	for place := range maps.points() {
		x, y = append(x, float64(first.at(place)[0])), append(y, float64(maps.at(place)[2]))
	}
	if r := math.Abs(stat.Correlation(x, y, nil)); r < 0.85 {
		t.Errorf("the first component correlates %.2f with what two maps share", r)
	}
}
