package classic

import (
	"math"
	"slices"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/search/scene/setsize"
)

// wolfe has the mean times, in milliseconds, and the error rates, in percent, of 22 of the people of Wolfe, Palmer and Horowitz
// (2010), at each of the [setSizes]. They are means of each person's, over trials of 0.2 to 4 s, or to 8 s for [TwoAmongFive].
var wolfe = []struct {
	task          Task
	present       bool
	times, errors [len(setSizes)]float64
}{
	{TwoAmongFive, true, [...]float64{675, 821, 1109, 1321}, [...]float64{1.6, 1.9, 4.7, 8.1}},
	{TwoAmongFive, false, [...]float64{801, 1169, 1826, 2288}, [...]float64{1.5, 1.0, 1.0, 1.0}},
	{Conjunction, true, [...]float64{525, 548, 609, 671}, [...]float64{1.6, 1.7, 2.1, 3.7}},
	{Conjunction, false, [...]float64{568, 637, 814, 999}, [...]float64{1.7, 1.2, 0.7, 0.7}},
	{Feature, true, [...]float64{379, 384, 389, 393}, [...]float64{2.8, 2.7, 2.5, 3.7}},
	{Feature, false, [...]float64{412, 408, 403, 404}, [...]float64{2.0, 1.9, 1.6, 0.9}},
}

// People returns how people do at some tasks, in the order of [setsize.Compare]. The estimates have no intervals.
func People(tasks ...Task) []setsize.Mean {
	means := []setsize.Mean{}
	for _, line := range wolfe {
		for i := 0; i < len(setSizes) && slices.Contains(tasks, line.task); i++ {
			means = append(means, setsize.Mean{
				Cell:         setsize.Cell{Condition: string(line.task), SetSize: setSizes[i], Present: line.present},
				ReactionTime: estimate.Normal(line.times[i]/1000, math.NaN()), ErrorRate: estimate.Normal(line.errors[i]/100, math.NaN()),
			})
		}
	}
	return means
}
