// Package scene takes the search model of Griffith, Townend, Baker and Lepora (2023) from arrays of items to photographs,
// gives it a fovea, and fits it to people.
//
// A network looks once at a picture, and at a copy of half the resolution. The similarity of their feature maps to a
// [Cue] (Eq. 2) is pooled over several widths, and a [Searcher] weighs those maps by their distance from the eye to
// choose each fixation. There a detector, whose maps are scaled towards the cue (Eq. 4), says whether to stop.
//
// [Searcher.Observe] readies one picture for searching, and [Searcher.Run] searches all those of a [dataset.Dataset]. [Fit] estimates a searcher from
// people's fixations. [Searcher.Compare] and [Compare] give the [Metrics] of the ViSioNS benchmark (Travi,
// Ruarte, Bujia and Kamienkowski 2022).
//
//	priority (Eq. 2)         retina.go, match.go
//	pooling                  view.go
//	choice of fixations      terms.go, gaze.go
//	detection (Eqs 3, 4)     detector.go, class.go
//
// Positions are in pixels from the top left corner of the picture.
package scene
