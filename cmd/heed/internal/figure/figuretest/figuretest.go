// Package figuretest checks the values that are saved beside figures.
package figuretest

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Rows returns the rows of a CSV file, each by column.
func Rows(path ...string) (rows []map[string]string, err error) {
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

// Check checks the saved values of every figure under a folder. Each script, each page of the manual and each reproduction ends with it.
func Check(t testing.TB, dir string) {
	t.Helper()
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error { // a script may leave a folder that cannot be read
		if name, drawn := strings.CutSuffix(path, ".svg"); drawn && filepath.Base(filepath.Dir(path)) == "figures" {
			rows, err := Rows(name + ".csv")
			if fault := cmp.Or(err, checkPlotted(rows)); fault != nil {
				t.Errorf("%s: %v", path, fault)
			}
		}
		return nil
	})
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
