package vision

import (
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"sync"

	"github.com/heed-models/heed/images"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/nn"
	"github.com/heed-models/heed/internal/parallel"
)

// A Layer describes one of a network's rectified convolutions.
type Layer struct {
	Name   string
	Maps   int
	Stride int     // the distance between its cells, in pixels
	Centre float64 // of its first cell, in pixels from the picture's top edge and from its left

	// Resumable says that the later layers need nothing but this one's output, so [Network.Resume] can start from it. The
	// layers inside a residual block are not.
	Resumable bool
}

// Layer describes a layer. They count from 1 to [Network.Layers].
func (n *Network) Layer(layer int) Layer {
	place := n.convolutions[layer-1]
	stride, centre := n.stack.Grid(place)
	return Layer{n.stack.Layers()[place].Name, n.shape(layer).Maps, stride, centre, n.stack.Joint(place)}
}

// FeatureMaps are one layer's response to a picture, after its rectifier.
type FeatureMaps struct {
	Layer               int // from 1
	Rows, Columns, Maps int
	Values              []float32 // laid out [row][column][map]
}

// Cell returns the value of each map at one place.
func (f *FeatureMaps) Cell(row, column int) []float32 {
	return f.Values[(row*f.Columns+column)*f.Maps:][:f.Maps]
}

func featureMapsOf(layer int, a nn.Activation) *FeatureMaps {
	f := &FeatureMaps{Layer: layer, Rows: a.Rows, Columns: a.Columns, Maps: a.Maps}
	if a.Width == a.Maps {
		f.Values = slices.Clone(a.Values)
		return f
	}
	for cell := range slices.Chunk(a.Values, a.Width) {
		f.Values = append(f.Values, cell[:a.Maps]...)
	}
	return f
}

// Attention multiplies each feature map by 1 + Beta * f, where f is the map's tuning to the cue (Griffith et al., Eq. 4).
// The zero Attention changes nothing.
type Attention struct {
	Beta   float64
	Tuning map[int][]float32 // f for each map, by layer; a layer that is left out has no gain
}

// Features returns the maps of some layers for a picture of any size, pixel for pixel. It uses all CPUs, and runs the
// network only as far as it must. The result is the same on any number of threads.
func (n *Network) Features(ctx context.Context, picture image.Image, layers ...int) ([]*FeatureMaps, error) {
	size := picture.Bounds().Size()
	return n.run(ctx, course{rows: size.Y, columns: size.X}, nn.Item{}, layers, func(_ int, values []float32) { n.loadPicture(ctx, values, picture) })
}

// Resume runs the network on from the maps of a resumable layer, or from a crop of them, and returns the maps of some later
// layers. Attention applies to the layer that it starts from, too.
func (n *Network) Resume(ctx context.Context, from *FeatureMaps, attention Attention, layers ...int) ([]*FeatureMaps, error) {
	return n.resume(ctx, from, attention, layers, false)
}

// Logits is [Network.Resume] to the network's outputs, one for each class. Only a network that averages over places
// before its dense layers, as ResNets do, takes maps of any size.
func (n *Network) Logits(ctx context.Context, from *FeatureMaps, attention Attention) ([]float32, error) {
	if n.stack.Output(n.depth()-1).Cells() > 1 {
		return nil, input.Errorf("the network has no classes")
	}
	outputs, err := n.resume(ctx, from, attention, nil, true)
	if err != nil {
		return nil, err
	}
	return outputs[0].Values, nil
}

func (n *Network) resume(ctx context.Context, from *FeatureMaps, attention Attention, layers []int, toEnd bool) ([]*FeatureMaps, error) {
	if from.Layer < 1 || from.Layer > n.Layers() || !n.stack.Joint(n.convolutions[from.Layer-1]) ||
		from.Maps != n.shape(from.Layer).Maps || len(from.Values) != from.Rows*from.Columns*from.Maps {
		return nil, errors.New("vision: the maps are not those of a resumable layer of this network")
	}
	item := nn.Item{Strength: float32(attention.Beta), Slopes: make([]float32, n.stack.Maps())}
	for layer, tuning := range attention.Tuning {
		if layer < 1 || layer > n.Layers() || len(tuning) != n.shape(layer).Maps {
			return nil, errors.New("vision: the tuning needs one value for each map of a layer of this network")
		}
		copy(item.Slopes[n.firstMap(layer):], tuning)
	}
	slopes := item.Slopes[n.firstMap(from.Layer):][:from.Maps]
	return n.run(ctx, course{after: from.Layer, rows: from.Rows, columns: from.Columns, toEnd: toEnd}, item, layers, func(_ int, values []float32) {
		width := len(values) / (from.Rows * from.Columns)
		for cell := range from.Rows * from.Columns {
			to, maps := values[cell*width:][:len(slopes)], from.Values[cell*from.Maps:][:len(slopes)]
			for m, slope := range slopes {
				to[m] = maps[m] * (1 + item.Strength*slope)
			}
		}
	})
}

// A course is the part of a network that follows one layer, or 0 for the pixels, at one size.
type course struct {
	after, last   int
	toEnd         bool // it goes on to the outputs, whatever its last layer
	rows, columns int
}

// passes keeps the memory of recent courses, until the garbage collector finds it idle.
type passes struct{ pools sync.Map }

func (p *passes) pool(c course) *sync.Pool {
	pool, _ := p.pools.LoadOrStore(c, new(sync.Pool))
	return pool.(*sync.Pool) //nolint:forcetypeassert // the map holds nothing else
}

// run returns the maps of each of the layers, and then the outputs if the course goes to the end.
func (n *Network) run(ctx context.Context, c course, item nn.Item, layers []int, load nn.Loader) ([]*FeatureMaps, error) {
	first, last := 0, n.depth()-1
	for _, layer := range layers {
		if layer <= c.after || layer > n.Layers() {
			return nil, input.Errorf("the network has no layer %d to compute; choose from %d to %d", layer, c.after+1, n.Layers())
		}
		c.last = max(c.last, layer)
	}
	if c.after > 0 {
		first = n.convolutions[c.after-1] + 1
	}
	if !c.toEnd {
		if len(layers) == 0 {
			return nil, nil
		}
		last = n.convolutions[c.last-1]
	}
	pool := n.passes.pool(c)
	pass, kept := pool.Get().(*nn.ParallelPass)
	if !kept {
		slice, err := n.stack.Slice(first, last, c.rows, c.columns)
		if err != nil {
			return nil, input.Errorf("the network cannot take an input of %dx%d: %w", c.columns, c.rows, err)
		}
		pass = slice.NewParallelPass()
	}
	defer pool.Put(pass)
	found := make([]*FeatureMaps, len(layers))
	err := pass.Run(ctx, item, load, func(place int, a nn.Activation) {
		for i, layer := range layers {
			if n.convolutions[layer-1] == first+place {
				found[i] = featureMapsOf(layer, a)
			}
		}
		if c.toEnd && first+place == last {
			found = append(found, featureMapsOf(0, a))
		}
	})
	if err != nil {
		return nil, err
	}
	return found, nil
}

// loadPicture turns a picture into the network's input, with [images.Background] behind whatever is transparent.
func (n *Network) loadPicture(ctx context.Context, values []float32, picture image.Image) {
	bounds := picture.Bounds()
	rgba, ready := picture.(*image.RGBA)
	if !ready || !rgba.Opaque() {
		rgba = image.NewRGBA(bounds)
		draw.Draw(rgba, bounds, image.NewUniform(color.Gray{Y: images.Background}), image.Point{}, draw.Src)
		draw.Draw(rgba, bounds, picture, bounds.Min, draw.Over)
	}
	length := len(values) / bounds.Dy()
	_ = parallel.For(ctx, bounds.Dy(), func(y int) error { // the pass reports it if ctx has ended
		scaleSpaced(values[y*length:][:length], rgba.Pix[y*rgba.Stride:], 4, n.scaling)
		return nil
	})
}
