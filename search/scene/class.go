package scene

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/vision"
)

// everyday gives the ImageNet classes that make up each of the targets of COCO-Search18. ImageNet has no fork.
var everyday = map[string][]int{
	"bottle": {440, 737, 898, 907}, "bowl": {659, 809}, "car": {436, 468, 511, 609, 627, 656, 751, 817}, "chair": {423, 559, 765},
	"clock": {409, 530, 892}, "cup": {504, 968}, "keyboard": {508}, "knife": {499, 623}, "laptop": {620, 681}, "microwave": {651},
	"mouse": {673}, "oven": {766, 827}, "potted plant": {738}, "sink": {896}, "stop sign": {919}, "toilet": {861}, "tv": {664, 782, 851},
}

// outputsOf returns the outputs of a network that stand for a class.
func outputsOf(network *vision.Network, class string) ([]int, error) {
	const imageNet = 1000
	known := len(network.Classes()) == imageNet
	for name, outputs := range everyday {
		if known && vision.PlainName(name) == vision.PlainName(class) {
			return outputs, nil
		}
	}
	outputs, err := network.Outputs(class)
	if err != nil && known {
		err = input.Errorf("%w; these names also serve: %s", err, strings.Join(slices.Sorted(maps.Keys(everyday)), ", "))
	}
	return outputs, err
}

// best returns the largest of some logits.
func best(logits []float32, outputs []int) float32 {
	return logits[slices.MaxFunc(outputs, func(a, b int) int { return cmp.Compare(logits[a], logits[b]) })]
}

// logitsAt returns the network's outputs for one place of its last layer.
func logitsAt(ctx context.Context, network *vision.Network, values []float32) ([]float32, error) {
	logits, err := network.Logits(ctx, &vision.FeatureMaps{Layer: network.Layers(), Rows: 1, Columns: 1, Maps: len(values), Values: values}, vision.Attention{})
	if input.IsError(err) {
		return nil, input.Errorf("only a network that averages over places, as ResNets do, can look for a class in a scene; with this one, give %v",
			input.Field("Cue.Templates"))
	}
	return logits, err
}

// classSpan is the width, in degrees, of the region that stands for an object of a class.
const classSpan = 3

// matchClass looks for a class by the network's outputs at each point of its last layer. The paper's detector says "target"
// when the class has the largest logit. Among hundreds of classes that would seldom be so, and it is enough to be in the first
// hundredth. So lax a test is passed by chance too, and only the best place may pass it. A class has no picture, so the features to attend to are those of its best match.
func (p *percept) matchClass(ctx context.Context, network *vision.Network, last field, class string) (match, error) {
	outputs, err := outputsOf(network, class)
	if err != nil {
		return match{}, err
	}
	leads, excess := newField(last.lattice, 1), newField(last.lattice, 1)
	err = parallel.For(ctx, last.points(), func(i int) error {
		logits, err := logitsAt(ctx, network, last.at(i))
		if err != nil {
			return err
		}
		own := best(logits, outputs)
		for _, logit := range logits {
			excess.values[i] += (own - logit) / float32(len(logits))
		}
		for _, output := range outputs {
			logits[output] = -math.MaxFloat32
		}
		slices.Sort(logits)
		leads.values[i] = own - logits[len(logits)-max(1, len(logits)/100)]
		return nil
	})
	if err != nil {
		return match{}, err
	}
	m := match{span: search.Point{X: classSpan, Y: classSpan}, scores: leads.resample(p.nodes(0.5)), resemblance: excess.resample(p.cells).standardise()}
	for _, node := range peaks(m.scores, m.span, func(int) bool { return true }) {
		lead := float64(m.scores.values[node])
		m.places = append(m.places, place{at: m.scores.point(node), match: logistic(lead)})
	}
	m.places[0].target = clamp(float64(slices.Max(m.scores.values)) + 0.5)
	for i, lead := range m.scores.values {
		m.scores.values[i] = float32(logistic(float64(lead)))
	}
	m.cue = p.pooled(p.layers, m.places[0].at, m.span)
	return m, nil
}
