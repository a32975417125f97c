package lab_test

import (
	"math"
	"testing"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/vigilance/lab"
)

func TestTheIntervalOfAShareOverFewSubjectsStaysBetweenZeroAndOne(t *testing.T) {
	got := lab.Typical([]lab.Description{{Trials: 4, HitRate: estimate.Share(1, 4)}, {Trials: 4, HitRate: estimate.Share(3, 4)}},
		"hit_rate", func(d lab.Description) estimate.Estimate { return d.HitRate })
	if !(0 < got.Low && got.Low < 0.01 && math.Abs(got.Mean-0.5) < 1e-9 && 0.99 < got.High && got.High < 1) {
		t.Errorf("hit rate = %+v, want a half with an interval nearly from 0 to 1", got)
	}
}
