package fit

import (
	"testing"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/fit/effects"
)

func TestThereIsNoTypicalSubjectIfMostAreOnlyBounded(t *testing.T) {
	pooled := []effects.Result{{Levels: []effects.Level{{Group: estimate.Estimate{Mean: 2, Low: 1, High: 3}}}}}
	pooled[0].Formula.Name = "reward"
	for _, c := range []struct {
		identified, bounded, flat int
		exists                    bool
	}{{2, 2, 0, true}, {2, 3, 0, false}, {2, 0, 3, true}, {1, 0, 3, false}} {
		var cohort Cohort
		for i := range c.identified + c.bounded + c.flat {
			own := Estimate{Name: "reward", Value: 2, Unidentified: i >= c.identified}
			cohort = append(cohort, Fitted{Models: []Result{{Estimates: []Estimate{own}, Bounded: i >= c.identified+c.flat}}})
		}
		if mean := cohort.Across(pooled)[0].Mean; mean.Exists() != c.exists {
			t.Errorf("%+v: the typical subject has %v", c, mean)
		}
	}
}
