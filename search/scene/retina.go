package scene

import (
	"cmp"
	"context"
	"image"
	"image/color"
	"math"

	"golang.org/x/image/draw"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/scene/dataset"
	"github.com/heed-models/heed/search/vision"
)

// Resolution is the pixels per degree of visual angle at which the network sees every picture. It is about that of a lab's
// screen, and is taken to be a picture's own unless [Retina.PixelsPerDegree] says otherwise.
const Resolution = 32

// A Retina turns pictures into feature maps.
type Retina struct {
	Network *vision.Network
	// PixelsPerDegree is the number of a picture's pixels that spanned a degree of visual angle. Zero means [Resolution].
	PixelsPerDegree float64
}

// Validate reports why pictures of a size cannot be seen, if they cannot.
func (r Retina) Validate(size image.Point) error {
	const least, most = 4, 1000
	scale := r.scale()
	if !(scale >= least && scale <= most) {
		return input.Errorf("%v is %g; expected %d to %d, such as 30 for 1024 pixels that span 34 degrees", input.Field("Retina.PixelsPerDegree"), scale, least, most)
	}
	width, height := float64(size.X)/scale, float64(size.Y)/scale
	if min(width, height) < 1 || width*height*Resolution*Resolution > dataset.MaxPixels {
		return input.Errorf("at %g pixels per degree, a picture of %dx%d spans %.3g x %.3g degrees, which no screen does; check %v",
			scale, size.X, size.Y, width, height, input.Field("Retina.PixelsPerDegree"))
	}
	return nil
}

func (r Retina) scale() float64 { return cmp.Or(r.PixelsPerDegree, Resolution) }

// The layers of the network that the searcher uses.
const (
	firstLayer  = iota // colour and contrast
	fineLayer          // the last whose cells are 4 pixels apart: edges, and their arrangement
	middleLayer        // 8 pixels: orientation and curvature
	deepLayer          // 16 pixels: parts of things
	usedLayers
)

func layersOf(network *vision.Network) ([]int, error) {
	layers := make([]int, usedLayers)
	layers[firstLayer] = 1
	for layer := 1; layer <= network.Layers(); layer++ {
		for i := fineLayer; i < usedLayers; i++ {
			if l := network.Layer(layer); l.Resumable && l.Stride <= 2<<i {
				layers[i] = layer
			}
		}
	}
	if layers[fineLayer] == 0 {
		return nil, input.Errorf("the network has no layer whose cells are 4 pixels apart or less; choose a convolutional one, such as resnet18")
	}
	return layers, nil
}

// A projection is a picture as it falls on the retina: at [Resolution], in a margin of plain ground.
type projection struct {
	pixels *image.RGBA
	margin search.Point // in degrees, as is the picture's size
	size   search.Point
}

// optics blurs by one pixel as it resamples. Without that, a network's strides make its response to a sharp edge depend on
// just where the edge falls (Zhang 2019).
var optics = &draw.Kernel{Support: 2.5, At: func(t float64) float64 { return math.Exp(-t * t / 2) }}

// project lays a picture on its ground. The margin, of a degree, keeps the network's response to its own border off the picture.
func (r Retina) project(picture image.Image, ground color.RGBA) projection {
	bounds, margin := picture.Bounds(), int(math.Round(r.scale()))
	inner := image.Rectangle{Max: bounds.Size()}.Add(image.Pt(margin, margin))
	mounted := plain(inner.Max.Add(inner.Min), ground)
	draw.Draw(mounted, inner, picture, bounds.Min, draw.Over)
	side := func(pixels int) int { return int(math.Round(float64(pixels) * Resolution / r.scale())) }
	out := image.NewRGBA(image.Rect(0, 0, side(mounted.Rect.Dx()), side(mounted.Rect.Dy())))
	optics.Scale(out, out.Rect, mounted, mounted.Rect, draw.Src, nil)
	degrees := func(p image.Point) search.Point {
		return search.Point{X: float64(p.X) / r.scale(), Y: float64(p.Y) / r.scale()}
	}
	return projection{out, degrees(inner.Min), degrees(inner.Size())}
}

// features returns the maps of some layers, placed from the picture's top left corner. The pixels may be at any resolution.
func (p projection) features(ctx context.Context, network *vision.Network, layers ...int) ([]field, error) {
	found, err := network.Features(ctx, p.pixels, layers...)
	fields := make([]field, len(found))
	for i, f := range found {
		l := network.Layer(f.Layer)
		along := func(cells, pixels int, size, margin float64) axis {
			pixel := (size + 2*margin) / float64(pixels)
			return axis{cells, l.Centre*pixel - margin, float64(l.Stride) * pixel}
		}
		x, y := along(f.Columns, p.pixels.Rect.Dx(), p.size.X, p.margin.X), along(f.Rows, p.pixels.Rect.Dy(), p.size.Y, p.margin.Y)
		fields[i] = field{lattice{x, y}, f.Maps, f.Values}
	}
	return fields, err
}

// trimmed returns the projection with so many pixels less of margin on each side.
func (p projection) trimmed(by image.Point) projection {
	size := p.pixels.Rect.Size()
	p.margin.X -= float64(by.X) * (p.size.X + 2*p.margin.X) / float64(size.X)
	p.margin.Y -= float64(by.Y) * (p.size.Y + 2*p.margin.Y) / float64(size.Y)
	p.pixels = opaque(p.pixels.SubImage(image.Rectangle{by, size.Sub(by)}))
	return p
}

// halved returns the projection with the mean of every four pixels.
func (p projection) halved() projection {
	half := image.NewRGBA(image.Rectangle{Max: p.pixels.Rect.Max.Div(2)})
	draw.ApproxBiLinear.Scale(half, half.Rect, p.pixels, p.pixels.Rect, draw.Src, nil)
	p.pixels = half
	return p
}

// restingResponse returns the response of each map of some layers to plain ground.
func restingResponse(ctx context.Context, network *vision.Network, ground color.RGBA, layers []int) ([][]float32, error) {
	found, err := network.Features(ctx, plain(image.Pt(3*Resolution, 3*Resolution), ground), layers...)
	responses := make([][]float32, len(found))
	for i, f := range found {
		responses[i] = f.Cell(f.Rows/2, f.Columns/2)
	}
	return responses, err
}
