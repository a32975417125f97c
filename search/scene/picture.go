package scene

import (
	"context"
	"image"
	"image/color"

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
	out := image.NewRGBA(image.Rectangle{Max: picture.Bounds().Size()})
	draw.Draw(out, out.Rect, image.NewUniform(color.Gray{Y: images.Background}), image.Point{}, draw.Src)
	draw.Draw(out, out.Rect, picture, picture.Bounds().Min, draw.Over)
	return out
}

// halve returns a picture with the mean of every four pixels.
func halve(picture *image.RGBA) *image.RGBA {
	half := image.NewRGBA(image.Rectangle{Max: picture.Rect.Max.Div(2)})
	draw.ApproxBiLinear.Scale(half, half.Rect, picture, image.Rectangle{Max: half.Rect.Max.Mul(2)}, draw.Src, nil)
	return half
}

// patch returns the pixels around a point. Past the picture's edge its last ones repeat, which adds no contour.
func patch(picture *image.RGBA, centre, size image.Point) *image.RGBA {
	out, corner, last := image.NewRGBA(image.Rectangle{Max: size}), centre.Sub(size.Div(2)), picture.Rect.Max.Sub(image.Pt(1, 1))
	for y := range size.Y {
		for x := range size.X {
			out.SetRGBA(x, y, picture.RGBAAt(min(max(corner.X+x, 0), last.X), min(max(corner.Y+y, 0), last.Y)))
		}
	}
	return out
}

// framed returns a template in the middle of a patch.
func framed(template image.Image, size image.Point) *image.RGBA {
	return patch(opaque(template), template.Bounds().Size().Div(2), size)
}
