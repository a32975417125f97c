package quantity

import (
	"testing"

	"github.com/heed-models/heed/vigilance/lab"
)

func TestEveryStatisticAndParameterHasWords(t *testing.T) {
	for _, name := range lab.Statistics() {
		if _, known := statistics[name]; !known {
			t.Errorf("%s has no entry", name)
		}
	}
	if got := Named("p_high"); got.Label() != "Accuracy when attending (probability)" || got.Min != 0 || got.Max != 1 {
		t.Errorf("p_high is %+v", got)
	}
}
