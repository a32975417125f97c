package cli

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/heed-models/heed/cmd/heed/internal/figure/figuretest"
	"github.com/heed-models/heed/internal/testassert"
)

func TestTheFigureOfAnEffectSavesTheNumbersOfItsTables(t *testing.T) {
	dir := exampleRig(t, "--mice", "3", "--sessions", "2", "--drug")
	execute(t, dir, "heed", "vigilance", "describe", "my rig", "--config", "rig.toml", "--effects", "hit_rate ~ drug * factor(condition)", "--out", "res")
	var want, got []string
	for _, row := range testassert.Must(figuretest.Rows(dir, "res/tables/effects.csv")) {
		want = append(want, fmt.Sprintln(row["term"], row["estimate"], row["low"], row["high"]))
	}
	for _, row := range testassert.Must(figuretest.Rows(dir, "res/tables/levels.csv")) {
		want = append(want, fmt.Sprintln("typical subject", row["level"], row["value"]))
	}
	for _, row := range testassert.Must(figuretest.Rows(dir, "res/tables/subject_levels.csv")) {
		want = append(want, fmt.Sprintln(row["subject"], row["level"], row["value"]))
	}
	for _, row := range testassert.Must(figuretest.Rows(dir, "res/figures/effects_hit_rate.csv")) {
		if row["panel"] == "1" {
			got = append(got, fmt.Sprintln(row["y_name"], row["x"], row["x_low"], row["x_high"]))
		} else {
			got = append(got, fmt.Sprintln(row["name"], "drug="+row["x_name"]+", condition="+row["series"], row["y"]))
		}
	}
	slices.Sort(want)
	slices.Sort(got)
	figuretest.Check(t, dir)
	if len(want) != 3+4+3*4 || !slices.Equal(got, want) {
		t.Errorf("the figure has\n%v\nand the tables\n%v", got, want)
	}
}

func TestTheHazardFollowsWaitsOfAnyLength(t *testing.T) {
	dir, trials := t.TempDir(), "onset,response\n"
	onsets, rng := make([]float64, 100), rand.New(rand.NewPCG(1, 1))
	for i := range onsets {
		onsets[i] = 300 + 700*rng.ExpFloat64()
		trials += fmt.Sprintf("%.3f,%.3f\n", onsets[i], onsets[i]+0.3+rng.Float64())
	}
	slices.Sort(onsets)
	if err := os.WriteFile(filepath.Join(dir, "trials.csv"), []byte(trials), 0o600); err != nil {
		t.Fatal(err)
	}
	execute(t, dir, "heed", "vigilance", "describe", "trials.csv", "--signal", "2s", "--out", "res")
	var middles []float64
	for _, row := range testassert.Must(figuretest.Rows(dir, "res/figures/hazards.csv")) {
		if row["title"] == "In noise" {
			middles = append(middles, testassert.Must(strconv.ParseFloat(row["x"], 64)))
		}
	}
	testassert.Near(t, "the end of the last bin, which ten trials outlast", middles[0]+middles[len(middles)-1], onsets[89], 1)
}
