package setsize

import (
	"math"
	"testing"

	"github.com/heed-models/heed/internal/testassert"
)

func TestASerialSearchIsTwiceAsSteepWithNoTarget(t *testing.T) {
	tally := Tally{}
	for _, size := range []int{12, 3, 6} {
		for place := range size {
			tally.Add(Cell{"serial", size, true}, 0, 0.4+0.05*float64(place+1), true)
			tally.Add(Cell{"serial", size, false}, 0, 0.4+0.05*float64(size), true)
		}
		tally.Add(Cell{"serial", size, true}, 0, 99, false)
	}
	tally.Add(Cell{"lone", 3, true}, 0, 1, true)
	means := tally.Means()
	slopes := Slopes(means)
	if len(slopes) != 2 || !slopes[0].Present || means[1].Cell != (Cell{"serial", 3, true}) {
		t.Fatalf("got %+v and %+v", means, slopes)
	}
	testassert.Near(t, "the error rate", means[1].ErrorRate.Mean, 0.25, 0)
	testassert.Near(t, "the slope with a target", slopes[0].PerItem.Mean, 25, 1e-9)
	testassert.Near(t, "the slope without", slopes[1].PerItem.Mean, 50, 1e-9)
}

func TestAnIntervalAllowsForTheChoiceOfDisplays(t *testing.T) {
	tally := Tally{}
	for i := range 3000 {
		tally.Add(Cell{}, i%3, 10+float64(i%3), true)
	}
	testassert.Near(t, "the upper limit", tally.Means()[0].ReactionTime.High, 11+4.3027/math.Sqrt(3), 1e-3)
}
