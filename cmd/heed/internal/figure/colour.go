package figure

import (
	"image/color"
	"slices"
	"sync"
)

// Colours from the palette of Okabe and Ito (2008), which stays distinct under colour blindness, and three neutrals.
var (
	Blue      = color.NRGBA{0x00, 0x72, 0xb2, 0xff}
	Vermilion = color.NRGBA{0xd5, 0x5e, 0x00, 0xff}
	Green     = color.NRGBA{0x00, 0x9e, 0x73, 0xff}
	Orange    = color.NRGBA{0xe6, 0x9f, 0x00, 0xff}
	Purple    = color.NRGBA{0xcc, 0x79, 0xa7, 0xff}
	Sky       = color.NRGBA{0x56, 0xb4, 0xe9, 0xff}
	Black     = color.NRGBA{0x22, 0x22, 0x22, 0xff}
	Grey      = color.NRGBA{0x88, 0x88, 0x88, 0xff}
	White     = color.NRGBA{0xff, 0xff, 0xff, 0xff}
)

// categories starts with that palette. Each further colour is the one farthest from all before it (Glasbey et al., 2007),
// of those in a coarse grid that show well on white.
var categories = sync.OnceValue(func() []color.NRGBA {
	var grid []color.NRGBA
	for i := range 5 * 5 * 5 {
		level := func(digit int) uint8 { return uint8(0x10 + 0x34*(digit%5)) }
		if c := (color.NRGBA{level(i / 25), level(i / 5), level(i), 0xff}); 3*int(c.R)+6*int(c.G)+int(c.B) < 1700 {
			grid = append(grid, c)
		}
	}
	chosen := []color.NRGBA{Blue, Vermilion, Green, Orange, Purple, Sky, Black, Grey}
	for len(chosen) < 48 {
		gaps := Map(grid, func(c color.NRGBA) int {
			return slices.Min(Map(chosen, func(d color.NRGBA) int { return difference(c, d) }))
		})
		chosen = append(chosen, grid[slices.Index(gaps, slices.Max(gaps))])
	}
	return chosen
})

// difference is the squared distance between two colours, with their channels weighted roughly as the eye does.
func difference(c, d color.NRGBA) int {
	r, g, b := int(c.R)-int(d.R), int(c.G)-int(d.G), int(c.B)-int(d.B)
	return 3*r*r + 4*g*g + 2*b*b
}

// Category returns the colour of the i-th of some unordered series.
func Category(i int) color.Color { return categories()[i%len(categories())] }

// Ordered returns the colour of the i-th of n ordered series, from dark to light. It stops short of the ramp's
// yellow, which is faint on white.
func Ordered(i, n int) color.Color { return Ramp(0.8 * float64(i) / float64(max(1, n-1))) }

// Ramp returns the colour at t, from 0 to 1, of the viridis scale (van der Walt and Smith, 2015).
func Ramp(t float64) color.Color {
	stops := [...]uint32{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725}
	if !(t > 0) {
		t = 0
	}
	t = min(t, 1) * float64(len(stops)-1)
	i := min(int(t), len(stops)-2)
	channel := func(shift int) uint8 {
		from, to := float64(stops[i]>>shift&0xff), float64(stops[i+1]>>shift&0xff)
		return uint8(from + (t-float64(i))*(to-from) + 0.5)
	}
	return color.NRGBA{channel(16), channel(8), channel(0), 0xff}
}

// Fade returns a colour with its opacity multiplied by a factor from 0 to 1.
func Fade(c color.Color, opacity float64) color.Color {
	faded := straight(c)
	faded.A = uint8(float64(faded.A) * opacity)
	return faded
}

func straight(c color.Color) color.NRGBA {
	n, _ := color.NRGBAModel.Convert(c).(color.NRGBA)
	return n
}

// or returns c, or the fallback if c is nil.
func or(c, fallback color.Color) color.Color {
	if c == nil {
		return fallback
	}
	return c
}
