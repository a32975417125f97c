package pretrained

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/heed-models/heed/input"
)

// ONNX's keys for a picture's format (docs/MetadataProps.md in its repository). Neither they nor their values depend on case.
const (
	pixelFormatKey = "Image.BitmapPixelFormat"
	pixelRangeKey  = "Image.NominalPixelRange"
	gammaKey       = "Image.ColorSpaceGamma"
)

// pixelRanges gives the values of black and white.
var pixelRanges = map[string][2]float64{
	"nominalrange_0_255": {0, 255}, "nominalrange_16_235": {16, 235}, "normalized_0_1": {0, 1}, "normalized_1_1": {-1, 1},
}

// readMetadata sets how the network takes pixels: as ONNX's own keys say, and then as heed's "mean" and "std" do, which are lists in JSON.
func (m *Model) readMetadata(metadata map[string]string, grey bool) error {
	stated := map[string]string{}
	for key, text := range metadata {
		stated[strings.ToLower(key)] = strings.ToLower(strings.TrimSpace(text))
	}
	get := func(key string) string { return stated[strings.ToLower(key)] }
	refuse := func(key, takes string) error {
		return input.Errorf("its metadata give %s as %q, where heed takes %s", key, get(key), takes)
	}

	if !slices.Contains([]string{"", "gray8", "rgb8", "bgr8"}, get(pixelFormatKey)) {
		return refuse(pixelFormatKey, "Gray8, Rgb8 or Bgr8")
	}
	if cmp.Or(get(gammaKey), "srgb") != "srgb" {
		return refuse(gammaKey, "SRGB, since it passes pixels on as they are stored; for pictures that are linear too, remove that key")
	}
	m.BGR = get(pixelFormatKey) == "bgr8"

	m.Mean, m.Deviation = imageNetScaling()
	if ends, known := pixelRanges[get(pixelRangeKey)]; known {
		black, span, channels := ends[0], ends[1]-ends[0], 3
		if grey {
			channels = 1
		}
		m.Mean, m.Deviation = slices.Repeat([]float64{-black / span}, channels), slices.Repeat([]float64{1 / span}, channels)
	} else if get(pixelRangeKey) != "" {
		return refuse(pixelRangeKey, "NominalRange_0_255, NominalRange_16_235, Normalized_0_1 or Normalized_1_1")
	} else if m.BGR {
		slices.Reverse(m.Mean)
		slices.Reverse(m.Deviation)
	}
	for key, list := range map[string]*[]float64{"mean": &m.Mean, "std": &m.Deviation} {
		if get(key) != "" && json.Unmarshal([]byte(get(key)), list) != nil {
			return refuse(key, "a list such as [0.5, 0.5, 0.5]")
		}
	}
	if slices.ContainsFunc(m.Mean, func(mean float64) bool { return mean > 1 }) {
		return refuse("mean", "shares of white; divide the mean and the std by 255")
	}
	return nil
}
