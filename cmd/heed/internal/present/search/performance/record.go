package performance

import (
	"context"
	"fmt"
	"image"
	"image/png"
	"io"
	"strconv"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/images"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/vision"
)

// pictureSide is the side, in pixels, of an item in a saved display.
const pictureSide = 128

// A record is an experiment, and the images to draw its displays from if they are to be saved as pictures.
type record struct {
	Experiment
	split *images.Split
}

// Record saves the displays in the forms that heed reads, with every search if scanpaths is set and with a picture of
// each display if split is not nil. The tables repeat the experiment while they are written, and so take no memory.
func (e Experiment) Record(ctx context.Context, scanpaths bool, split *images.Split) report.Section {
	r, section, screen := record{e, split}, report.Section{Title: "Trial by trial"}, vision.NewScreen(e.Searcher.Layout, pictureSide)
	section.Add(report.Data{Table: r.displays(), Caption: "What each display held, for `--displays`:"},
		report.Data{Table: r.positions(screen), Caption: "Where the items were, for `--positions`:"})
	if scanpaths {
		section.Add(report.Data{Table: r.scanpaths(ctx), Caption: "Every search, for `heed search fit`; each beta counts as a subject:"})
	}
	if split != nil {
		section.Add(r.pictures(screen))
	}
	return section
}

func pictureName(array int) string { return fmt.Sprintf("displays/%d.png", array) }
func cueName(array int) string     { return fmt.Sprintf("displays/%d-cue.png", array) }

func writePosition(w *table.Writer, column string, position int) {
	if position == search.Absent {
		w.Empty(column)
	} else {
		w.Int(column, position+1)
	}
}

// when returns text if a condition holds, and otherwise an empty cell.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func (r record) displays() *table.Table {
	var categories, pictures []string // the columns of each position
	for position := range r.Searcher.Layout.Len() {
		categories, pictures = append(categories, fmt.Sprint("category_", position+1)), append(pictures, fmt.Sprint("image_", position+1))
	}
	c := r.Searcher.Scorer.Catalogue()
	return table.Stream("displays", func(w *table.Writer) error {
		array := 0
		for d := range r.Displays {
			array++
			w.Int("array", array)
			w.Int("items", d.Size())
			w.Text("target_category", c.Classes[d.Cue.Class])
			writePosition(w, "target_position", d.Target)
			w.Text("cue_image", when(d.Cue.Picture, c.ImageName(d.Cue.Image)))
			if r.split != nil {
				w.Text("display_file", pictureName(array))
				w.Text("cue_file", when(d.Cue.Picture, cueName(array)))
			}
			for position, image := range d.Items {
				class, name := "", ""
				if image != search.Absent {
					class, name = c.Classes[c.Labels[image]], c.ImageName(image)
				}
				w.Text(categories[position], class)
				w.Text(pictures[position], name)
			}
			w.End()
		}
		return nil
	})
}

func (r record) positions(screen vision.Screen) *table.Table {
	layout, centre := r.Searcher.Layout, screen.Bounds.Max.Div(2)
	t, drawn := table.New("positions"), r.split != nil
	add := func(position int, at search.Point, box image.Rectangle) {
		offset := box.Min.Add(box.Size().Div(2)).Sub(centre)
		t.Row().Cell("position", position).Cell("x", at.X).Cell("y", at.Y).
			CellIf(drawn, "pixels_right", offset.X).CellIf(drawn, "pixels_up", -offset.Y).CellIf(drawn, "pixels_wide", box.Dx())
	}
	add(0, layout.Start(), image.Rectangle{centre, centre})
	for position, box := range screen.Items {
		add(position+1, layout.Point(position), box)
	}
	return t
}

func (r record) scanpaths(ctx context.Context) *table.Table {
	subjects := figure.Map(r.Betas, func(beta float64) string { return fmt.Sprintf("beta %g", beta) })
	return table.Stream("scanpaths", func(w *table.Writer) error {
		array := 0
		return r.Searcher.Run(ctx, r.Displays, r.Strategies(), func(t *search.Trial) {
			array++
			positions := figure.Map(t.Scanpath, func(position int) string { return strconv.Itoa(position + 1) })
			for i, result := range t.Results {
				w.Text("subject", subjects[i])
				w.Float("beta", r.Betas[i])
				w.Int("array", array)
				writePosition(w, "target_position", t.Target)
				writePosition(w, "answer", result.Answer)
				w.Text("outcome", result.Outcome.String())
				w.Int("n_fixations", result.Fixations)
				w.Text("sequence", strings.Join(positions[:result.Fixations], " "))
				w.Bool("cut", result.Cut)
				w.End()
			}
		})
	})
}

func (r record) pictures(screen vision.Screen) report.Files {
	files, array := map[string]func(io.Writer) error{}, 0
	add := func(name string, draw func() (image.Image, error)) {
		files[name] = func(w io.Writer) error {
			picture, err := draw()
			if err != nil {
				return err
			}
			return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, picture)
		}
	}
	for d := range r.Displays {
		array++
		add(pictureName(array), func() (image.Image, error) { return screen.DrawItems(r.split, d.Items) })
		if d.Cue.Picture {
			add(cueName(array), func() (image.Image, error) { return r.split.Picture(d.Cue.Image, screen.Side) })
		}
	}
	return report.Files{Write: files, Caption: fmt.Sprintf("The folder `displays` holds each display as a picture of %d by %d pixels, whose centre is where "+
		"the eye starts. `displays.csv` names the files, and serves as a PsychoPy conditions file.", screen.Bounds.Dx(), screen.Bounds.Dy())}
}
