package main

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/search/scene"
	"github.com/heed-models/heed/search/scene/dataset"
	"github.com/heed-models/heed/search/vision"
)

// scenes sets the searcher against the network's bare passes over the same displays, and a person's fit against PyDDM's.
func (b *bench) scenes(ctx context.Context) error {
	if b.Searches == "" {
		return nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	network, err := vision.OpenNetwork(ctx, "resnet18", vision.Download{Cache: filepath.Join(cache, "heed", "hub")})
	if err != nil {
		return err
	}
	displays, trials := filepath.Join(b.Searches, "classic", "displays.csv"), filepath.Join(b.Searches, "wolfe2010", "trials.csv")
	passes, err := timePasses(ctx, network, displays)
	if err != nil {
		return err
	}
	seen := []any{"--network", filepath.Dir(network.Files()[0]), "--pixels-per-degree", 30}
	run, err := b.heed(ctx, nil, append([]any{"scene", "run", displays, "--beta", 0, "--repeats", 20, "--out", b.path("searched")}, seen...)...)
	if err != nil {
		return err
	}
	printTimes("20 searches of each classic display, against the network's passes alone", runtime.GOMAXPROCS(0), run, passes)

	fit := []any{"scene", "fit", trials, "--displays", displays, "--conditions", "2_vs_5=wolfe_2_among_5", "--threads", 1, "--out", b.path("fitted"),
		"--exclude", "task=RVvGV,task=RVvRHGV,subj=2,subj=3,subj=5,subj=6,subj=7,subj=9"}
	own, err := b.heed(ctx, nil, append(fit, seen...)...)
	if err != nil {
		return err
	}
	peer, err := b.peer(ctx, nil, "cells_pyddm.py", trials, "2_vs_5", 1)
	if err == nil {
		printTimes("one person's 4,000 searches, fitted", 1, own, peer)
	}
	return err
}

func timePasses(ctx context.Context, network *vision.Network, displays string) (float64, error) {
	d, err := dataset.Reader{}.Open(ctx, displays)
	if err != nil {
		return 0, err
	}
	began := time.Now()
	err = parallel.Batches(ctx, len(d.Scenes), scene.AtOnce, nil, func(i int) error {
		picture, err := scene.ReadPicture(ctx, d.Scenes[i].Picture, 0)
		if err == nil {
			_, err = network.Features(ctx, picture, network.Layers())
		}
		return err
	})
	return time.Since(began).Seconds(), err
}
