// Package scene takes the search model of Griffith, Townend, Baker and Lepora (2023) from arrays of items to photographs and drawn
// displays. It gives the searcher a fovea, and has it gather evidence from one fixation to the next.
//
// A network looks once at a picture and a [Cue], and that gives a [View]: the places that could hold the target, and how far each
// can be told from it. A [Searcher]'s [Observer] then searches the view, and its [Predictor] says where a person will look next.
//
//	feature maps                      retina.go
//	places (Eq. 2)                    match.go, places.go, class.go
//	their features (Eqs 3, 4)         features.go
//	eccentricity and crowding         sight.go
//	evidence and belief               belief.go
//	the next fixation                 terms.go, gaze.go, readout.go
//	stopping (Eq. 6) and the key      search.go
//
// The packages below this one read data sets (dataset), fit a searcher to fixations (gazefit) or to reaction times (timefit), and
// score it (benchmark, classic, setsize). Positions are in pixels from the top left corner of the picture, unless said to be in degrees.
package scene
