package vision

import (
	"context"
	"math"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/heed-models/heed/images"
	"github.com/heed-models/heed/internal/kernel"
	"github.com/heed-models/heed/internal/nn"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/search"
)

// This file restates the model in float64, loop by loop, with none of the algebra that makes the package fast.

const (
	smallSize  = 14
	smallLimit = 40 // training images: four templates a class
)

// small is a random network of odd widths, tuned to a few shapes. Map 0 of its first layer is constant, and map 0 of
// its last never fires.
var small = sync.OnceValues(func() (*Network, *images.Set) {
	set := testassert.Must(images.Open(context.Background(), "shapes", images.Options{Size: smallSize}))
	n := testassert.Must(newNetwork(smallSize, scaling{Mean: []float64{0.4, 0.5, 0.6}, Deviation: []float64{0.1, 0.2, 0.3}}, []nn.Layer{
		{Kind: nn.Convolution, Name: "a", Outputs: 5},
		{Kind: nn.Convolution, Name: "b", Outputs: 7, Padding: 1},
		{Kind: nn.MaxPool},
		{Kind: nn.Convolution, Name: "c", Outputs: 18},
		{Kind: nn.ReLU, Name: "d", Outputs: 12},
		{Kind: nn.Linear, Name: "e", Outputs: 10},
	}, nil))
	n.stack.Initialize(random.New(1, "small", 0))
	weights := n.stack.Tensors()
	clear(weights["a.weight"].Values[:27])
	weights["a.bias"].Values[0], weights["c.bias"].Values[0] = 0.3, -1000
	testassert.Must(0, n.stack.SetTensors(weights))
	return testassert.Must(n.Tune(context.Background(), set, smallLimit, nil)), set
})

// planes are square maps, laid out [map][row*side+column].
type planes [][]float64

func (p planes) side() int { return int(math.Sqrt(float64(len(p[0])))) }

func fill(maps, side int, value func(m, row, column int) float64) planes {
	p := make(planes, maps)
	for m := range p {
		for i := range side * side {
			p[m] = append(p[m], value(m, i/side, i%side))
		}
	}
	return p
}

func literalPixels(picture images.Image, sigma float64) planes {
	return fill(3, picture.Size, func(channel, row, column int) float64 {
		if sigma == 0 {
			return float64(picture.Pix[3*(row*picture.Size+column)+channel]) / 255
		}
		var sum, total float64
		for i := range picture.Size * picture.Size {
			distance := math.Hypot(float64(i/picture.Size-row), float64(i%picture.Size-column))
			weight := math.Exp(-distance * distance / (2 * sigma * sigma))
			sum, total = sum+weight*float64(picture.Pix[3*i+channel])/255, total+weight
		}
		return sum / total
	})
}

// literalPass returns layers 0, 1, ... and the logits. The gain of each map of all layers in turn may be nil.
func literalPass(n *Network, pixels planes, gains []float64) (layers []planes, logits []float64) {
	layers, weights := []planes{pixels}, n.stack.Tensors()
	x := fill(3, pixels.side(), func(c, row, column int) float64 {
		return (pixels[c][row*pixels.side()+column] - n.scaling.Mean[c]) / n.scaling.Deviation[c]
	})
	for _, l := range n.stack.Layers() {
		w, b, in, side := weights[l.Name+".weight"].Values, weights[l.Name+".bias"].Values, x, x.side()
		switch l.Kind {
		case nn.Convolution:
			x = fill(l.Outputs, side-2+2*l.Padding, func(m, row, column int) float64 {
				sum := float64(b[m])
				for k := range 9 * len(in) {
					if r, c := row+k%9/3-l.Padding, column+k%3-l.Padding; min(r, c) >= 0 && max(r, c) < side {
						sum += float64(w[m*9*len(in)+k]) * in[k/9][r*side+c]
					}
				}
				return max(0, sum)
			})
			for m := 0; m < len(x) && gains != nil; m, gains = m+1, gains[1:] {
				floats.Scale(gains[0], x[m])
			}
			layers = append(layers, x)
		case nn.MaxPool:
			x = fill(len(in), side/2, func(m, row, column int) float64 {
				at := 2*row*side + 2*column
				return max(in[m][at], in[m][at+1], in[m][at+side], in[m][at+side+1])
			})
		default:
			flat := slices.Concat(in...)
			x = fill(l.Outputs, 1, func(unit, _, _ int) float64 {
				sum := float64(b[unit])
				for k, value := range flat {
					sum += float64(w[unit*len(flat)+k]) * value
				}
				if l.Kind == nn.ReLU {
					return max(0, sum)
				}
				return sum
			})
		}
	}
	return layers, slices.Concat(x...)
}

func literalLayers(n *Network, picture images.Image, sigma float64) []planes {
	layers, _ := literalPass(n, literalPixels(picture, sigma), nil)
	return layers
}

// literalSSIM is the product of the three terms of Eq. 1, with c3 = c2 / 2.
func literalSSIM(x, y []float64, dataRange float64) float64 {
	c1, c2 := 1e-4*dataRange*dataRange, 9e-4*dataRange*dataRange
	mx, sx := stat.PopMeanStdDev(x, nil)
	my, sy := stat.PopMeanStdDev(y, nil)
	covariance := stat.Covariance(x, y, nil) * float64(len(x)-1) / float64(len(x))
	luminance, contrast := (2*mx*my+c1)/(mx*mx+my*my+c1), (2*sx*sy+c2)/(sx*sx+sy*sy+c2)
	return luminance * contrast * (covariance + c2/2) / (sx*sy + c2/2)
}

func literalSimilarity(x, y planes, measure Measure, dataRange float64) (similarity float64) {
	average := func(p planes) []float64 {
		mean := make([]float64, len(p[0]))
		for _, plane := range p {
			floats.AddScaled(mean, 1/float64(len(p)), plane)
		}
		return mean
	}
	switch flatX, flatY := slices.Concat(x...), slices.Concat(y...); measure {
	case Whole:
		return literalSSIM(flatX, flatY, dataRange)
	case MeanMap:
		return literalSSIM(average(x), average(y), dataRange)
	case Cosine:
		return floats.Dot(flatX, flatY) / floats.Norm(flatX, 2) / floats.Norm(flatY, 2)
	default:
		for m := range x {
			similarity += literalSSIM(x[m], y[m], dataRange) / float64(len(x))
		}
		return similarity
	}
}

// literalTraining returns the layers of each of the small network's training images, whose classes take turns.
var literalTraining = sync.OnceValue(func() (all [][]planes) {
	n, set := small()
	for _, picture := range testassert.Must(testassert.Must(set.Train()).First(smallLimit).Images(context.Background())) {
		all = append(all, literalLayers(n, picture, 0))
	}
	return all
})

func literalRange(layer int) (largest float64) {
	for _, layers := range literalTraining() {
		largest = max(largest, slices.Max(slices.Concat(layers[layer]...)))
	}
	if layer == 0 {
		return 1
	}
	return largest
}

func TestTuningIsEquation3(t *testing.T) {
	n, _ := small()
	for layer := 1; layer <= n.Layers(); layer++ {
		for m := range n.shape(layer).Maps {
			var all []float64
			byClass := make([][]float64, 10)
			for i, layers := range literalTraining() {
				r := stat.Mean(layers[layer][m], nil)
				all, byClass[i%10] = append(all, r), append(byClass[i%10], r)
			}
			mean, deviation := stat.PopMeanStdDev(all, nil)
			for class, responses := range byClass {
				want := (stat.Mean(responses, nil) - mean) / deviation
				if slices.Min(all) == slices.Max(all) {
					want = 0
				}
				if got := float64(n.tuning[class][n.firstMap(layer)+m]); !(math.Abs(got-want) < 1e-4) {
					t.Errorf("layer %d, map %d, class %d: f = %g, want %g", layer, m, class, got, want)
				}
			}
		}
	}
}

func TestEveryMeasureIsItsDefinition(t *testing.T) {
	n, set := small()
	var variants []PriorityOptions
	for layer := range n.Layers() + 1 {
		for _, measure := range []Measure{PerMap, Whole, MeanMap, Cosine} {
			variants = append(variants, PriorityOptions{Layer: layer, Measure: measure}, PriorityOptions{layer, measure, 1.5, 3, 2})
		}
	}
	const item, class, shown = 3, 7, 12
	pairs := []search.Pair{{Image: item, Cue: search.Cue{Class: class}}, {Image: item, Cue: search.Cue{Picture: true, Image: shown}}}
	items := map[float64][]planes{0: literalLayers(n, testassert.Must(set.Test.Image(item)), 0), 1.5: literalLayers(n, testassert.Must(set.Test.Image(item)), 1.5)}
	picture := literalLayers(n, testassert.Must(set.Test.Image(shown)), 0)
	kernel.EachPath(func(path string) {
		for _, scorer := range testassert.Must(testassert.Must(NewScorer(n, set.Test, n.PaperReading())).WithOptions(variants...)) {
			r, got := scorer.Reading(), make([]float64, 2)
			testassert.Must(0, scorer.Priority(t.Context(), pairs, got))
			dataRange, count := r.Range, r.Templates
			if dataRange == 0 {
				dataRange, count = literalRange(r.Layer), smallLimit/10
			}
			x := items[r.Blur][r.Layer]
			want := []float64{0, literalSimilarity(x, picture[r.Layer], r.Measure, dataRange)}
			for i := range count {
				want[0] += literalSimilarity(x, literalTraining()[class+10*i][r.Layer], r.Measure, dataRange) / float64(count)
			}
			if !floats.EqualApprox(got, want, 1e-5) {
				t.Errorf("%s, %v: priorities = %v, want %v", path, r, got, want)
			}
		}
	})
}

func TestEvidenceIsTheMarginUnderEquation4(t *testing.T) {
	n, set := small()
	var looks []search.Look
	var want []float64
	for image := range 2 {
		for _, class := range []int{0, 9} {
			for _, beta := range []float64{0, 0.3, 4} { // the last makes gains negative
				var gains []float64
				for _, f := range n.tuning[class] {
					gains = append(gains, 1+beta*float64(f))
				}
				_, logits := literalPass(n, literalPixels(testassert.Must(set.Test.Image(image)), 0), gains)
				looks = append(looks, search.Look{Pair: search.Pair{Image: image, Cue: search.Cue{Class: class}}, Beta: beta})
				want = append(want, logits[class]-slices.Max(slices.Concat(logits[:class], logits[class+1:])))
			}
		}
	}
	kernel.EachPath(func(path string) {
		got := make([]float64, len(looks))
		testassert.Must(0, testassert.Must(NewScorer(n, set.Test, n.PaperReading())).Evidence(t.Context(), looks, got))
		if !floats.EqualApprox(got, want, 1e-4) {
			t.Errorf("%s: evidence = %v, want %v", path, got, want)
		}
	})
}
