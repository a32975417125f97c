package table

import (
	"slices"
	"strings"
	"testing"
)

func TestLabelsComeInTheirNaturalOrder(t *testing.T) {
	for _, list := range []string{
		"0mg|0.3mg|1mg|10mg", "0.1|0.25|0.3|1", "-10|-5|0|+5|10", "−12 dB|−6 dB|0 dB", "snr_-10|snr_-5|snr_0", ".05|0,1|0.5",
		"0|500 µg/kg|1 mg/kg|0.01 g/kg", "30nM|1uM|0.1mM", "250ms|1s|1.5s", "1e-05|0.001|1", "CNO 0.3|CNO 1|CNO 10|saline",
		"m|m1|M2|m10|ma", "sub-1|sub-02|sub-10", "2024-01-15|2024-02-03|2024-10-01", "2024.2.28|2024.10.1", "No.2|No.10", "|a|B|é|f",
	} {
		want, set := strings.Split(list, "|"), map[string]bool{}
		for _, label := range want {
			set[label] = true
		}
		if got := NaturalKeys(set); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
