// Calibrate fits the default searcher's sight, costs and timing to the mean reaction times, slopes and error rates of Wolfe, Palmer
// and Horowitz (2010), and prints the searcher. It takes a table of their displays, at 30 pixels per degree, and that table's
// names for the three tasks:
//
//	go run ./search/scene/calibrate displays.csv FEATURE CONJUNCTION TWO-AMONG-FIVE > searcher.json
package main

import (
	"context"
	"errors"
	"log"
	"math"
	"os"
	"slices"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/heed-models/heed/search/scene"
	"github.com/heed-models/heed/search/scene/classic"
	"github.com/heed-models/heed/search/scene/dataset"
	"github.com/heed-models/heed/search/scene/setsize"
	"github.com/heed-models/heed/search/vision"
)

var tasks = []classic.Task{classic.Feature, classic.Conjunction, classic.TwoAmongFive}

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) != 1+len(tasks) {
		return errors.New("give a table of displays, and its names for the feature, conjunction and 2-among-5 tasks")
	}
	d, err := dataset.Reader{}.Open(ctx, args[0])
	if err != nil {
		return err
	}
	d.Scenes = slices.DeleteFunc(d.Scenes, func(s dataset.Scene) bool { return !slices.Contains(args[1:], s.Condition) })
	for i, s := range d.Scenes {
		d.Scenes[i].Condition = string(tasks[slices.Index(args[1:], s.Condition)])
	}
	searcher, err := scene.DefaultSearcher()
	if err != nil {
		return err
	}
	network, err := vision.OpenNetwork(ctx, "resnet18", vision.Download{})
	if err != nil {
		return err
	}
	views, err := searcher.Views(ctx, scene.Retina{Network: network, PixelsPerDegree: 30}, d, nil)
	if err != nil {
		return err
	}
	fitted, err := displays{d.Scenes, views}.calibrate(ctx, *searcher)
	if err != nil {
		return err
	}
	return fitted.Write(os.Stdout)
}

type displays struct {
	scenes []dataset.Scene
	views  []*scene.View
}

func (d displays) means(ctx context.Context, s *scene.Searcher, repeats int, seed uint64) []setsize.Mean {
	e := scene.Experiment{Task: scene.DefaultTask(), Betas: []float64{0}, Repeats: repeats, Seed: seed}
	r := scene.NewRun(d.scenes, e.Betas)
	for i, v := range d.views {
		r.Search(ctx, i, s.Observer(v), nil, e)
	}
	return r.Means(0)
}

// misfits sets how far each time, error rate and slope is from people's, in units of what would matter. Each kind weighs alike.
func misfits(residuals []float64, model []setsize.Mean) {
	const logTime, errorRate, shareOfSlope, leastSlope = 0.08, 0.01, 0.25, 4
	people, slopes := classic.People(tasks...), setsize.Slopes(model)
	perCell, perSlope := 1/math.Sqrt(float64(len(people))), 1/math.Sqrt(float64(len(slopes)))
	residuals = residuals[:0]
	for i, p := range people {
		residuals = append(residuals, perCell*math.Log(model[i].ReactionTime.Mean/p.ReactionTime.Mean)/logTime,
			perCell*(model[i].ErrorRate.Mean-p.ErrorRate.Mean)/errorRate)
	}
	for i, p := range setsize.Slopes(people) {
		residuals = append(residuals, perSlope*(slopes[i].PerItem.Mean-p.PerItem.Mean)/max(shareOfSlope*p.PerItem.Mean, leastSlope))
	}
}

// free lists what is fitted. The two ranges of sight are not, since they trade against its heights: they are the 2.5 degrees at
// which acuity halves. Nor is the length of a fixation, which is that of the people who searched the Interiors photographs.
func free(s *scene.Searcher) []*float64 {
	return []*float64{&s.Sight.Features, &s.Sight.Shape, &s.Costs.FalsePositive, &s.Costs.FalseNegative, &s.Timing.NonDecision, &s.Timing.Slips}
}

// calibrate takes damped Gauss-Newton steps in the logarithms. Its differences are wide, so that they stand above the
// simulation's noise.
func (d displays) calibrate(ctx context.Context, start scene.Searcher) (*scene.Searcher, error) {
	const steps, repeats, width, damping = 8, 150, 0.2, 0.05
	at := func(logFactors []float64) *scene.Searcher {
		s := start
		for i, value := range free(&s) {
			*value *= math.Exp(logFactors[i])
		}
		return &s
	}
	people, n := classic.People(tasks...), len(free(&start))
	x, residuals := make([]float64, n), make([]float64, 2*len(people)+len(setsize.Slopes(people)))
	for step := range uint64(steps) {
		evaluate := func(residuals, x []float64) { misfits(residuals, d.means(ctx, at(x), repeats, step)) }
		evaluate(residuals, x)
		jacobian := mat.NewDense(len(residuals)+n, n, nil)
		fd.Jacobian(jacobian.Slice(0, len(residuals), 0, n).(*mat.Dense), evaluate, x, &fd.JacobianSettings{Formula: fd.Central, Step: width, Concurrent: true})
		for i := range n {
			jacobian.Set(len(residuals)+i, i, math.Sqrt(damping))
		}
		var move mat.VecDense
		if err := move.SolveVec(jacobian, mat.NewVecDense(len(residuals)+n, slices.Concat(residuals, make([]float64, n)))); err != nil {
			return nil, err
		}
		floats.Sub(x, move.RawVector().Data)
		log.Printf("sum of squares %.3f", floats.Dot(residuals, residuals))
	}
	return at(x), nil
}
