package eyelink

import (
	"math"
	"path"
	"slices"
	"strings"
)

// A picture is one that was put on the screen.
type picture struct {
	time      float64
	file      string
	anchor    string    // FILL, CENTER or TOP_LEFT
	placement []float64 // x and y of the anchor, and perhaps the width and height
}

// newPicture reads a file's name, which may hold spaces, and the numbers that follow it.
func newPicture(time float64, anchor string, words []string) picture {
	p := picture{time: time, anchor: anchor}
	for len(words) > 1 && len(p.placement) < 4 && !math.IsNaN(number(words[len(words)-1])) {
		p.placement, words = slices.Insert(p.placement, 0, number(words[len(words)-1])), words[:len(words)-1]
	}
	p.file = strings.ReplaceAll(strings.Trim(strings.Join(words, " "), `"`), `\`, "/")
	return p
}

func stem(file string) string {
	name := path.Base(strings.ReplaceAll(file, `\`, "/"))
	return strings.TrimSuffix(name, path.Ext(name))
}

// A gallery tells the picture that was searched from a cross, a cue, a mask or feedback, which may be loaded too.
type gallery struct {
	Marks
	trials   int
	showings map[string]int    // how many trials show each file
	places   []map[string]bool // the files that any trial loads first, second, and so on
	variety  int               // of the place that has most
}

// fewPictures is the most that a place in the trial holds if it is for feedback or the like.
const fewPictures = 3

func newGallery(trials []*trial, marks Marks) *gallery {
	g := &gallery{Marks: marks, trials: len(trials), showings: map[string]int{}}
	for _, t := range trials {
		for i, p := range t.pictures {
			if i == len(g.places) {
				g.places = append(g.places, map[string]bool{})
			}
			if !slices.ContainsFunc(t.pictures[:i], func(earlier picture) bool { return earlier.file == p.file }) {
				g.showings[p.file]++
			}
			g.places[i][p.file] = true
			g.variety = max(g.variety, len(g.places[i]))
		}
	}
	return g
}

// A showing is the pictures of a trial that matter. Either may be the zero picture.
type showing struct {
	display, cue picture
	doubtful     bool // a variable names the display, and this is one of a few pictures by other names
}

// choose returns, for the display, the last of the pictures with the best claim; and for the cue, the last before it that not
// every trial shows.
func (g *gallery) choose(t *trial) (s showing) {
	var best []int
	var latest picture
	for i, p := range t.pictures {
		var display, cue, other bool
		for variable, value := range t.variables {
			if stem(value) == stem(p.file) {
				display, cue, other = display || variable == g.Display, cue || slices.Contains(g.Cues, variable), true
			}
		}
		variety, everywhere := len(g.places[i]), g.showings[p.file] == g.trials
		claim := ranks(display, !cue, other, variety > fewPictures || variety == g.variety, !everywhere)
		if slices.Compare(claim, best) >= 0 {
			best, s = claim, showing{p, latest, !other && has(t.variables, g.Display) && variety <= fewPictures}
		}
		if !everywhere {
			latest = p
		}
	}
	return s
}

func ranks(conditions ...bool) []int {
	ranks := make([]int, len(conditions))
	for i, holds := range conditions {
		if holds {
			ranks[i] = 1
		}
	}
	return ranks
}

// placement returns the cells under [placementColumns]. A picture that the recording does not place is in the middle.
func (t *trial) placement(p picture) []string {
	cells, s := make([]string, len(placementColumns)), t.screen
	put := func(at int, x, y float64) { cells[at], cells[at+1] = format(x), format(y) }
	const corner, centre, size = 0, 2, 4
	switch {
	case p.anchor == "TOP_LEFT" && len(p.placement) >= 2:
		put(corner, p.placement[0], p.placement[1])
	case p.anchor == "CENTER" && len(p.placement) >= 2:
		put(centre, p.placement[0], p.placement[1])
	case s.width > 0:
		put(centre, s.left+s.width/2, s.top+s.height/2)
	}
	if p.anchor == "FILL" && s.width > 0 {
		put(size, s.width, s.height)
	} else if len(p.placement) == 4 {
		put(size, p.placement[2], p.placement[3])
	}
	return cells
}
