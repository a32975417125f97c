package report

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/heed-models/heed/cmd/heed/internal/browsertest"
	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
)

// crowded returns a report with a table of 16 columns, five panels in a row, and 24 in a grid, for conditions with long names.
func crowded() Report {
	names := []string{"muscimol_large_reward", strings.Repeat("m", 35), "saline, small reward, second cohort"}
	wide := table.New("wide")
	panel := figure.Panel{Legend: "Condition", X: figure.Axis{Label: "Condition", Names: names}, Y: figure.Axis{Label: "Hits (share of trials)"}}
	for i, name := range names {
		row := wide.Row().Cell("subject", "mouse_12").Cell("condition", name)
		for j := range 14 {
			row.Cell(fmt.Sprint("false_alarm_rate_", j), estimate.Normal(-0.01234, 0.001))
		}
		panel.Add(figure.Points{Data: figure.XY([]float64{float64(i)}, []float64{0.5}), Label: name})
	}
	plot := figure.Figure{Panels: slices.Repeat([]figure.Panel{panel}, 5), Columns: 5, Width: 152, Height: 180}
	tall := figure.Figure{Panels: slices.Repeat([]figure.Panel{panel}, 24)} // as of a sweep over two settings
	return New("Crowded", "", Section{Blocks: []Block{Table{Table: wide}, Figure{Name: "row", Plot: plot}, Figure{Name: "tall", Plot: tall}}})
}

// measure finds what a reader would lose.
const measure = `(() => {
	const shown = [...document.querySelectorAll("svg")].filter((e) => e.checkVisibility()), svg = shown[0], frame = svg.getBoundingClientRect();
	const boxes = [...svg.querySelectorAll("text")].map((e) => e.getBoundingClientRect());
	const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
	return {
		Page: document.documentElement.scrollWidth,
		Estimates: [...document.querySelectorAll("td.estimate")].filter((e) => e.getBoundingClientRect().right <= innerWidth).length,
		Panels: shown.flatMap((e) => [...e.querySelectorAll("[font-weight=bold]")]).map((e) => e.textContent).join(""),
		Text: 9 * Math.min(...shown.map((e) => e.getScreenCTM().a)),
		Outside: boxes.filter((b) => b.left < frame.left - 1 || b.right > frame.right + 1 || b.bottom > frame.bottom + 1).length,
		Overlaps: boxes.filter((a, i) => boxes.slice(0, i).some((b) => overlap(a, b))).length,
	};
})()`

func TestNothingIsLostOnPaperOrOnAPhone(t *testing.T) {
	tab, dir := browsertest.NewTab(t), t.TempDir()
	if err := crowded().Write(t.Context(), dir, Run{}); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()
	type found struct {
		Page, Estimates, Outside, Overlaps int
		Panels                             string  // their letters
		Text                               float64 // its size in pixels
	}
	for _, c := range []struct {
		media string
		width int
		text  float64
	}{
		{"print", 680, 8}, // A4, less margins of 15 mm
		{"screen", 390, 11},
	} {
		if err := chromedp.Do(tab, chromedp.EmulateViewport(int64(c.width), 900), chromedp.Navigate(server.URL+"/report.html")); err != nil {
			t.Fatal(err)
		}
		if _, err := chromedp.Call(tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: c.media}); err != nil {
			t.Fatal(err)
		}
		got, err := chromedp.Run(tab, chromedp.Evaluate[found](measure))
		if err != nil || got.Page > c.width || got.Estimates != 3*14 || got.Text < c.text || got.Outside+got.Overlaps > 0 ||
			got.Panels != "abcde"+"abcdefghijklmnopqrstuvwx" {
			t.Errorf("on %s %d wide: %+v, %v", c.media, c.width, got, err)
		}
	}
}
