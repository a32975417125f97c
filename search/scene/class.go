package scene

import (
	"cmp"
	"context"
	"image"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/parallel"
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

// classMap returns, at each place of the network's last layer, the logit of a class less the mean of all logits.
func classMap(ctx context.Context, network *vision.Network, last field, class string) (field, error) {
	outputs, err := outputsOf(network, class)
	if err != nil {
		return field{}, err
	}
	out := newField(last.lattice, 1)
	return out, parallel.For(ctx, last.places(), func(place int) error {
		logits, err := logitsAt(ctx, network, last.at(place))
		if err != nil {
			return err
		}
		out.values[place] = best(logits, outputs)
		for _, logit := range logits {
			out.values[place] -= logit / float32(len(logits))
		}
		return nil
	})
}

// classDetector returns the paper's detector, which says "target" when the class has the largest logit. Among hundreds of
// classes that would seldom be so, and it is enough to be in the first hundredth.
//
// A network from elsewhere comes without the images that Eq. 3 needs. So gain is on the last layer alone, where a map's tuning
// is its weight for the class, in standard deviations of its weights for all classes.
func classDetector(ctx context.Context, network *vision.Network, class string) (*detector, error) {
	outputs, err := outputsOf(network, class)
	if err != nil {
		return nil, err
	}
	last := network.Layers()
	tuning := make([]float32, network.Layer(last).Maps)
	biases, err := logitsAt(ctx, network, tuning)
	if err != nil {
		return nil, err
	}
	err = parallel.For(ctx, len(tuning), func(m int) error {
		unit, weights := make([]float32, len(tuning)), make([]float64, len(biases))
		unit[m] = 1
		logits, err := logitsAt(ctx, network, unit)
		for i, logit := range logits {
			weights[i] = float64(logit - biases[i])
		}
		mean, spread := stat.PopMeanStdDev(weights, nil)
		for _, output := range outputs {
			tuning[m] += float32((weights[output] - mean) / max(spread, 1e-12) / float64(len(outputs)))
		}
		return err
	})
	judge := func(ctx context.Context, maps *vision.FeatureMaps, attention vision.Attention) (float64, error) {
		logits, err := network.Logits(ctx, maps, attention)
		if err != nil {
			return 0, err
		}
		own := best(logits, outputs)
		for _, output := range outputs {
			logits[output] = -math.MaxFloat32
		}
		slices.Sort(logits)
		return float64(own) - float64(logits[len(logits)-max(1, len(logits)/100)]), nil
	}
	return &detector{network, image.Pt(4*Cell, 4*Cell), last, map[int][]float32{last: tuning}, judge}, err
}
