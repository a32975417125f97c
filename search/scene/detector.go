package scene

import (
	"context"
	"image"
	"math"
	"slices"

	"golang.org/x/image/draw"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene/dataset"
	"github.com/heed-models/heed/search/vision"
)

// A detector says whether the patch under the eye holds the target.
type detector struct {
	network *vision.Network
	fovea   image.Point // the size of a patch
	first   int         // the layer from which gain applies
	tuning  map[int][]float32
	// judge returns the evidence in the first layer's maps, which is positive for "target".
	judge func(ctx context.Context, maps *vision.FeatureMaps, attention vision.Attention) (float64, error)
}

func newDetector(ctx context.Context, network *vision.Network, picture *image.RGBA, cue Cue) (*detector, error) {
	if len(cue.Templates) == 0 {
		return classDetector(ctx, network, cue.Class)
	}
	return templateDetector(ctx, network, picture, cue.Templates)
}

// evidence returns the detector's output at a fixation for each beta.
func (d *detector) evidence(ctx context.Context, picture *image.RGBA, at search.Point, betas []float64) ([]float64, error) {
	maps, err := d.network.Features(ctx, patch(picture, pixel(at), d.fovea), d.first)
	if err != nil {
		return nil, err
	}
	out := make([]float64, len(betas))
	return out, parallel.For(ctx, len(betas), func(i int) (err error) {
		out[i], err = d.judge(ctx, maps[0], vision.Attention{Beta: betas[i], Tuning: d.tuning})
		if math.IsNaN(out[i]) { // so strong a gain has overflowed, and nothing can be seen
			out[i] = -1
		}
		return err
	})
}

// Eq. 3 needs a set of images, of which some show the target. Here they are patches from all over the scene, and the same with
// a template laid on them. Those weigh a tenth of the whole, as one of the paper's ten classes does.
const (
	patchColumns, patchRows = 6, 5
	targetShare             = 0.1
)

// A response is the mean of each map of each layer, for one patch.
type response map[int][]float32

// templateDetector returns a detector with gain on the three layers that priority uses. A template has no logit, so the
// classes are the target and the scene, and a patch goes to the one whose mean response its own is nearer to.
func templateDetector(ctx context.Context, network *vision.Network, picture *image.RGBA, templates []image.Image) (*detector, error) {
	layers, err := layersOf(network)
	if err != nil {
		return nil, err
	}
	d, last := &detector{network: network, first: layers[0], fovea: image.Pt(dataset.MinSide, dataset.MinSide), tuning: map[int][]float32{}}, layers[2]
	if d.first == last {
		return nil, input.Errorf("the network has too few strides to detect a template; choose one that pools further, such as resnet18")
	}
	for _, template := range templates {
		size := template.Bounds().Size().Add(image.Pt(Cell, Cell)).Div(Cell / 2).Mul(Cell / 2)
		d.fovea = image.Pt(max(d.fovea.X, size.X), max(d.fovea.Y, size.Y))
	}
	without, with := trainingPatches(picture, templates, d.fovea)
	responses, err := respond(ctx, network, slices.Concat(without, with), layers)
	if err != nil {
		return nil, err
	}
	scene, target := responses[:len(without)], responses[len(without):]
	for _, layer := range slices.Compact(layers) {
		for _, c := range contrasts(scene, target, layer) {
			d.tuning[layer] = append(d.tuning[layer], float32(c.tuning()))
		}
	}
	for _, r := range responses {
		normalise(r[last])
	}
	axis := contrasts(scene, target, last)
	d.judge = func(ctx context.Context, maps *vision.FeatureMaps, attention vision.Attention) (float64, error) {
		deep, err := network.Resume(ctx, maps, attention, last)
		if err != nil {
			return 0, err
		}
		return nearerMean(normalise(meanResponse(deep[0])), axis), nil
	}
	return d, nil
}

// trainingPatches returns patches of a scene without the target, and with it at places where a fixation might find it.
func trainingPatches(picture *image.RGBA, templates []image.Image, fovea image.Point) (without, with []*image.RGBA) {
	const offsets = 3 // along each axis
	size := picture.Rect.Max
	background := func(i int) *image.RGBA {
		return patch(picture, image.Pt((2*(i%patchColumns)+1)*size.X/(2*patchColumns), (2*(i/patchColumns%patchRows)+1)*size.Y/(2*patchRows)), fovea)
	}
	for i := range patchRows * patchColumns {
		without = append(without, background(i))
	}
	for i := range max(offsets*offsets, len(templates)) {
		template, p := templates[i%len(templates)], background(7*i)
		own := template.Bounds().Size()
		corner := fovea.Sub(own).Div(2).Add(image.Pt((i%offsets-1)*own.X/4, (i/offsets%offsets-1)*own.Y/4))
		draw.Draw(p, image.Rectangle{corner, corner.Add(own)}, template, template.Bounds().Min, draw.Over)
		with = append(with, p)
	}
	return without, with
}

// respond returns the response to each patch, without gain.
func respond(ctx context.Context, network *vision.Network, patches []*image.RGBA, layers []int) ([]response, error) {
	responses := make([]response, len(patches))
	return responses, parallel.For(ctx, len(patches), func(i int) error {
		maps, err := network.Features(ctx, patches[i], layers...)
		responses[i] = response{}
		for _, f := range maps {
			responses[i][f.Layer] = meanResponse(f)
		}
		return err
	})
}

func meanResponse(f *vision.FeatureMaps) []float32 {
	means := make([]float32, f.Maps)
	for cell := range slices.Chunk(f.Values, f.Maps) {
		for m, value := range cell {
			means[m] += value / float32(f.Rows*f.Columns)
		}
	}
	return means
}

// normalise scales a response to length 1, in place. Gain then counts by the pattern that it makes, and not by raising every
// map at once, which the paper's comparison of logits all but ignores too.
func normalise(means []float32) []float32 {
	squares := 1e-30
	for _, value := range means {
		squares += float64(value) * float64(value)
	}
	for m := range means {
		means[m] /= float32(math.Sqrt(squares))
	}
	return means
}

// A contrast is one map's mean for the scene and for the target, and its standard deviation over both.
type contrast struct{ scene, target, spread float64 }

func contrasts(scene, target []response, layer int) []contrast {
	moments := func(responses []response, m int) (mean, square float64) {
		for _, r := range responses {
			value := float64(r[layer][m])
			mean, square = mean+value/float64(len(responses)), square+value*value/float64(len(responses))
		}
		return mean, square
	}
	list := make([]contrast, len(scene[0][layer]))
	for m := range list {
		sceneMean, sceneSquare := moments(scene, m)
		targetMean, targetSquare := moments(target, m)
		mean := (1-targetShare)*sceneMean + targetShare*targetMean
		list[m] = contrast{sceneMean, targetMean, math.Sqrt((1-targetShare)*sceneSquare + targetShare*targetSquare - mean*mean)}
		if !(list[m].spread > 1e-5*mean) {
			list[m].spread = math.Inf(1) // a map that does not vary has no tuning
		}
	}
	return list
}

// tuning returns how many standard deviations the map responds above its overall mean to the target (Griffith et al., Eq. 3).
func (c contrast) tuning() float64 { return (1 - targetShare) * (c.target - c.scene) / c.spread }

// nearerMean returns where a response lies on the line from the scene's mean, at -0.5, to the target's, at 0.5.
func nearerMean(means []float32, axis []contrast) float64 {
	along, length := 0.0, 1e-12
	for m, c := range axis {
		towards := (c.target - c.scene) / c.spread
		along, length = along+towards*(float64(means[m])-c.scene)/c.spread, length+towards*towards
	}
	return along/length - 0.5
}
