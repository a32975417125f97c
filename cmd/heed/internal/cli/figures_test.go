package cli

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/heed-models/heed/internal/testassert"
)

// readRows returns the rows of a CSV file, each by column.
func readRows(path ...string) (rows []map[string]string, err error) {
	file, err := os.Open(filepath.Join(path...))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	records, err := csv.NewReader(file).ReadAll()
	for i := 1; i < len(records); i++ {
		row := map[string]string{}
		for j, column := range records[0] {
			row[column] = records[i][j]
		}
		rows = append(rows, row)
	}
	return rows, err
}

// checkFigures checks the saved values of every figure under a folder. Each script, and each page of the manual, ends with it.
func checkFigures(dir string) (faults error) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error { // a script may leave a folder that cannot be read
		if name, drawn := strings.CutSuffix(path, ".svg"); drawn && filepath.Base(filepath.Dir(path)) == "figures" {
			rows, err := readRows(name + ".csv")
			if fault := cmp.Or(err, checkPlotted(rows)); fault != nil {
				faults = errors.Join(faults, fmt.Errorf("%s: %w", path, fault))
			}
		}
		return nil
	})
	return faults
}

// identifier matches the name of one of heed's results, which is no label for an axis.
var identifier = regexp.MustCompile(`(?i)\b[a-z]+_(rate|time|hazard|chance|prime|cost|high|low)\b|\bp[ -](high|low)\b`)

// checkPlotted returns an error unless a reader can tell what each row is without seeing the figure.
func checkPlotted(rows []map[string]string) error {
	marks := map[[4]string]map[string]string{}
	for _, row := range rows {
		key := [4]string{row["panel"], row["series"], row["name"], cmp.Or(row["y_name"], row["x"], row["x_low"])}
		switch first, seen := marks[key]; {
		case seen && first["mark"] != row["mark"] && (first["x"] != row["x"] || first["y"] != row["y"]): // a point may be drawn twice, as over its halo
			return fmt.Errorf("marks %s and %s of panel %s are both %q; give them a Label, or use Data.Named", first["mark"], row["mark"], row["panel"], row["series"])
		case identifier.MatchString(row["x_axis"] + " " + row["y_axis"]):
			return fmt.Errorf("panel %s has the axes %q and %q; see package quantity", row["panel"], row["x_axis"], row["y_axis"])
		}
		marks[key] = row
	}
	return nil
}

func TestTheFigureOfAnEffectSavesTheNumbersOfItsTables(t *testing.T) {
	dir := exampleRig(t, "--mice", "3", "--sessions", "2", "--drug")
	execute(t, dir, "heed", "vigilance", "describe", "my rig", "--config", "rig.toml", "--effects", "hit_rate ~ drug * factor(condition)", "--out", "res")
	var want, got []string
	for _, row := range testassert.Must(readRows(dir, "res/tables/effects.csv")) {
		want = append(want, fmt.Sprintln(row["term"], row["estimate"], row["low"], row["high"]))
	}
	for _, row := range testassert.Must(readRows(dir, "res/tables/levels.csv")) {
		want = append(want, fmt.Sprintln("typical subject", row["level"], row["value"]))
	}
	for _, row := range testassert.Must(readRows(dir, "res/tables/subject_levels.csv")) {
		want = append(want, fmt.Sprintln(row["subject"], row["level"], row["value"]))
	}
	for _, row := range testassert.Must(readRows(dir, "res/figures/effects_hit_rate.csv")) {
		if row["panel"] == "1" {
			got = append(got, fmt.Sprintln(row["y_name"], row["x"], row["x_low"], row["x_high"]))
		} else {
			got = append(got, fmt.Sprintln(row["name"], "drug="+row["x_name"]+", condition="+row["series"], row["y"]))
		}
	}
	slices.Sort(want)
	slices.Sort(got)
	if err := checkFigures(dir); err != nil || len(want) != 3+4+3*4 || !slices.Equal(got, want) {
		t.Errorf("the figure has\n%v\nand the tables\n%v\n%v", got, want, err)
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
	for _, row := range testassert.Must(readRows(dir, "res/figures/hazards.csv")) {
		if row["title"] == "In noise" {
			middles = append(middles, testassert.Must(strconv.ParseFloat(row["x"], 64)))
		}
	}
	testassert.Near(t, "the end of the last bin, which ten trials outlast", middles[0]+middles[len(middles)-1], onsets[89], 1)
}
