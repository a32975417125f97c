// Docfigures draws the figures of the README and of the manual's page on vigilance. Run it in the root of the repository:
//
//	go run ./cmd/heed/internal/docfigures [PATH...]
//
// With paths, it draws only those figures.
package main

import (
	"context"
	"log"
	"os"
	"slices"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/internal/atomicfile"
)

func main() {
	figures := map[string]func(context.Context) (figure.Figure, error){
		"docs/search.svg":    searchAtWork,
		"docs/vigilance.svg": vigilanceAtWork,
	}
	for _, e := range extensions {
		figures["docs/methods/rhythm/"+e.name+".svg"] = e.draw
	}
	for path, draw := range figures {
		if chosen := os.Args[1:]; len(chosen) > 0 && !slices.Contains(chosen, path) {
			continue
		}
		plot, err := draw(context.Background())
		if err == nil {
			err = atomicfile.WriteBytes(path, plot.SVG())
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}
