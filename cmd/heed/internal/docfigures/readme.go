package main

import (
	"context"
	"slices"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/present/search/network"
	"github.com/heed-models/heed/cmd/heed/internal/present/vigilance/simulation"
	"github.com/heed-models/heed/images"
	"github.com/heed-models/heed/search/vision"
	"github.com/heed-models/heed/vigilance"
)

// searchAtWork draws the search of "heed search find --target ring --beta 0.1".
func searchAtWork(ctx context.Context) (plot figure.Figure, err error) {
	set, err := images.Open(ctx, string(images.Shapes), images.Options{})
	if err != nil {
		return plot, err
	}
	net, _, err := vision.Training{Seed: 1}.Run(ctx, set)
	if err == nil {
		net, err = net.Tune(ctx, set, 0, nil)
	}
	if err != nil {
		return plot, err
	}
	stimulus, err := vision.RandomStimulus(set, slices.Index(set.Classes, "ring"), 9, 0, 1)
	if err != nil {
		return plot, err
	}
	scorer, err := vision.NewScorer(net, stimulus.Split, net.PaperReading())
	if err != nil {
		return plot, err
	}
	result, err := stimulus.Find(ctx, scorer, 0.1)
	if err != nil {
		return plot, err
	}
	found := network.Search{Search: result}
	panel := found.ScanpathPanel()
	return figure.Figure{Panels: []figure.Panel{panel}, Width: 240, Height: 220}, nil
}

// vigilanceAtWork draws one trial of "heed vigilance simulate --reward 200".
func vigilanceAtWork(ctx context.Context) (figure.Figure, error) {
	task := vigilance.DefaultTask()
	task.Reward = 200
	run, err := simulate(ctx, task)
	if err != nil {
		return figure.Figure{}, err
	}
	_, panel := simulation.TracePanels(run.Model, simulation.ExampleTrial(run))
	panel.Title = "Waiting for a signal"
	return figure.Figure{Panels: []figure.Panel{panel}, Width: 480, Height: 220}, nil
}
