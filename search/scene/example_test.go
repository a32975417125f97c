package scene_test

import (
	"context"
	"fmt"
	"image"
	"log"
	"math/rand/v2"

	"github.com/heed-models/heed/search/scene"
	"github.com/heed-models/heed/search/vision"
)

// The default searcher looks for a mug in a picture that was shown at 30 pixels per degree.
func ExampleSearcher_View() {
	ctx := context.Background()
	network, err := vision.OpenNetwork(ctx, "resnet18", vision.Download{Cache: "networks"})
	if err != nil {
		log.Fatal(err)
	}
	searcher, err := scene.DefaultSearcher()
	if err != nil {
		log.Fatal(err)
	}
	picture, err := scene.ReadPicture(ctx, "kitchen.jpg", 0)
	if err != nil {
		log.Fatal(err)
	}
	mug, err := scene.ReadTemplate(ctx, "mug.png", 0, picture)
	if err != nil {
		log.Fatal(err)
	}
	view, err := searcher.View(ctx, scene.Retina{Network: network, PixelsPerDegree: 30}, picture, scene.Cue{Templates: []image.Image{mug}})
	if err != nil {
		log.Fatal(err)
	}
	found := searcher.Observer(view).Search(scene.DefaultTask(), view.Centre(), rand.New(rand.NewPCG(1, 2)))
	fmt.Println(found.Present, found.Place, found.Sure(), found.Time)
}
