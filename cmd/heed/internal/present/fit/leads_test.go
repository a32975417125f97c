package fit

import (
	"slices"
	"testing"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/estimate"
)

func TestAPoorRivalGetsTheCloseOnesAPanel(t *testing.T) {
	rivals := func(leads ...float64) []rival {
		return figure.Map(leads, func(lead float64) rival { return rival{lead: estimate.Normal(lead, 0.002), named: lead <= 0.01} })
	}
	means := func(rivals []rival) []float64 {
		return figure.Map(rivals, func(r rival) float64 { return r.lead.Mean })
	}
	if got := means(closest(rivals(0.01, 2, -0.005, 0.3))); !slices.Equal(got, []float64{0.01, -0.005}) {
		t.Errorf("the closest are %v", got)
	}
	if got := means(closest(rivals(0.01, 0.02))); len(got) > 0 {
		t.Errorf("an even contest has the close-up %v", got)
	}
}
