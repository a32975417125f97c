package scene_test

import (
	"context"
	"fmt"
	"image"
	"log"
	"math/rand/v2"

	"github.com/heed-models/heed/search/scene"
	"github.com/heed-models/heed/search/scene/dataset"
	"github.com/heed-models/heed/search/vision"
)

// The default searcher looks for a mug with no attention and with some, along one scanpath.
func ExampleSearcher_Observe() {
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
	observer, err := searcher.Observe(ctx, network, picture, scene.Cue{Templates: []image.Image{mug}})
	if err != nil {
		log.Fatal(err)
	}
	task, target := scene.Task{Betas: []float64{0, 0.05}, GiveUpAfter: 30}, &dataset.Box{X: 130, Y: 155, Width: 72, Height: 72}
	found, err := observer.Search(ctx, task, observer.Centre(), target, rand.New(rand.NewPCG(1, 2)))
	if err != nil {
		log.Fatal(err)
	}
	for i, result := range found.Results {
		fmt.Println(task.Betas[i], result.Outcome, result.Fixations)
	}
}
