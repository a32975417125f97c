package testscene

import (
	"errors"
	"fmt"
	"image"
	"image/draw"
	"math/rand/v2"
	"path/filepath"
)

// letter draws a white T, or an L, in a square of 40 pixels.
func letter(on *image.Gray, corner image.Point, isT bool) {
	stem := map[bool]int{true: 17, false: 6}[isT]
	for _, stroke := range []image.Rectangle{image.Rect(6, 6, 34, 12), image.Rect(stem, 6, stem+6, 34)} {
		draw.Draw(on, stroke.Add(corner), image.White, image.Point{}, draw.Src)
	}
}

// WriteDisplays saves small pictures of a T among Ls, and displays.csv, which lists them under the condition "letters". There are
// two with the target and two without, at set sizes of 4 and 8.
func WriteDisplays(folder string) error {
	cue, rng := image.NewGray(image.Rect(0, 0, 40, 40)), rand.New(rand.NewPCG(4, 5))
	letter(cue, image.Point{}, true)
	rows, err := []byte("picture,cue,condition,set_size,present\n"), WritePNG(filepath.Join(folder, "t.png"), cue)
	for i := range 8 {
		picture, size, present, name := image.NewGray(image.Rect(0, 0, 360, 270)), 4+4*(i/4), i%2 == 0, fmt.Sprintf("display%d.png", i+1)
		for item, slot := range rng.Perm(12)[:size] {
			letter(picture, image.Pt(15+90*(slot%4)+rng.IntN(20), 15+90*(slot/4)+rng.IntN(20)), present && item == 0)
		}
		rows, err = fmt.Appendf(rows, "%s,t.png,letters,%d,%t\n", name, size, present), errors.Join(err, WritePNG(filepath.Join(folder, name), picture))
	}
	return errors.Join(err, write(filepath.Join(folder, "displays.csv"), rows))
}
