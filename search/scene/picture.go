package scene

import (
	"context"
	"image"
	"image/color"
	"slices"

	"golang.org/x/image/draw"

	"github.com/heed-models/heed/images"
	"github.com/heed-models/heed/search/scene/dataset"
)

// ReadPicture reads a picture to search. One that is too large is refused before it is decoded. The bit depth is as in
// [images.Options].
func ReadPicture(ctx context.Context, path string, bitDepth int) (image.Image, error) {
	size, err := images.ReadSize(path)
	if err != nil {
		return nil, err
	}
	if err := dataset.CheckSize(path, size); err != nil {
		return nil, err
	}
	return images.Read(ctx, path, bitDepth)
}

// ReadTemplate reads a picture of a target that is to be found in a scene.
func ReadTemplate(ctx context.Context, path string, bitDepth int, scene image.Image) (image.Image, error) {
	size, err := images.ReadSize(path)
	if err != nil {
		return nil, err
	}
	if err := dataset.CheckTemplate(path, size, scene.Bounds().Size()); err != nil {
		return nil, err
	}
	return images.Read(ctx, path, bitDepth)
}

// opaque returns a copy of a picture, at the origin, with [images.Background] behind whatever is transparent.
func opaque(picture image.Image) *image.RGBA {
	out := plain(picture.Bounds().Size(), color.Gray{Y: images.Background})
	draw.Draw(out, out.Rect, picture, picture.Bounds().Min, draw.Over)
	return out
}

func plain(size image.Point, colour color.Color) *image.RGBA {
	out := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(out, out.Rect, image.NewUniform(colour), image.Point{}, draw.Src)
	return out
}

// groundOf returns the median of each channel, which for a drawn display is the colour of its background.
func groundOf(picture *image.RGBA) color.RGBA {
	var counts [3][256]int
	for pixel := range slices.Chunk(picture.Pix, 4) {
		counts[0][pixel[0]]++
		counts[1][pixel[1]]++
		counts[2][pixel[2]]++
	}
	median := func(channel int) (level uint8) {
		for below := counts[channel][0]; 2*below < len(picture.Pix)/4; below += counts[channel][level] {
			level++
		}
		return level
	}
	return color.RGBA{median(0), median(1), median(2), 255}
}

// ink returns the bounds of what differs from the ground by more than JPEG's noise, and the share of the picture that does.
func ink(picture *image.RGBA, ground color.RGBA) (bounds image.Rectangle, share float64) {
	const noise = 4
	differs := func(a, b uint8) bool { return max(a, b)-min(a, b) > noise }
	for i := 0; i < len(picture.Pix); i += 4 {
		if pixel := picture.Pix[i:]; differs(pixel[0], ground.R) || differs(pixel[1], ground.G) || differs(pixel[2], ground.B) {
			x, y := i%picture.Stride/4, i/picture.Stride
			bounds, share = bounds.Union(image.Rect(x, y, x+1, y+1)), share+4/float64(len(picture.Pix))
		}
	}
	return bounds, share
}

// framed returns a template with enough ground around it to show its outline. Cropped more tightly, a small disc would match
// the inside of any large one. In a photograph there is no knowing what lies around the target, so nothing is added.
func (p *percept) framed(template image.Image, pixelsPerDegree float64) image.Image {
	const margin = 0.2 // degrees
	if !p.drawn {
		return template
	}
	own := plain(template.Bounds().Size(), p.ground)
	draw.Draw(own, own.Rect, template, template.Bounds().Min, draw.Over)
	bounds, _ := ink(own, p.ground)
	frame := own.Rect.Union(bounds.Inset(-int(margin * pixelsPerDegree)))
	out := plain(frame.Size(), p.ground)
	draw.Draw(out, own.Rect.Sub(frame.Min), own, image.Point{}, draw.Src)
	return out
}
