package cli

import (
	"context"
	"path/filepath"

	"github.com/heed-models/heed/cmd/heed/internal/explore"
	present "github.com/heed-models/heed/cmd/heed/internal/present/scene"
	"github.com/heed-models/heed/cmd/heed/internal/present/search/network"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/search/scene"
)

type exploreCmd struct {
	Port uint16 `placeholder:"N" help:"Port on 127.0.0.1 (default: 24333 or, if that is taken, any free one)."`
	networkFlags
	sceneTabFlags `group:"Scene tab:"`
}

// sceneTabFlags add the user's pictures to the explorer, and choose who looks at them.
type sceneTabFlags struct {
	Picture []string `sep:"none" placeholder:"FILE" help:"A picture of your own to search, with --cue or --target. Repeat it to give several."`
	cueFlags
	PixelsPerDegree float64 `default:"32" help:"Pixels of a picture that span one degree of visual angle."`
	SceneNetwork    string  `default:"resnet18" placeholder:"NAME" help:"The network: resnet18 (the default) or resnet50, which are downloaded when the tab is first opened, a timm folder, or an ONNX file."`
	Searcher        string  `placeholder:"FILE" help:"A searcher.json that heed scene fit saved (default: heed's own, which was fitted to people)."`
}

func (*exploreCmd) Help() string {
	return examples("heed explore", "heed explore --port 8080 --images cifar10", "heed explore --picture kitchen.jpg --cue mug.png")
}

func (c *exploreCmd) Run(ctx context.Context, out *Output) error {
	pictures, err := c.pictures(ctx)
	if err != nil {
		return err
	}
	source, err := c.open(ctx, out, new(priorityFlags), true)
	if err != nil {
		return err
	}
	searchFlags := givenAs(out, map[string]string{"images": "images", "size": "size", "bit-depth": "bit-depth", "network": "network"})
	searchTab := explore.Search(ctx, out.Seed, searchFlags, func() (network.Model, error) {
		defer out.status.clear()
		return source.model(ctx, out, source.set.Test)
	})

	searcher := retinaFlags{searcherFlags{Network: c.SceneNetwork, Searcher: c.Searcher}, c.PixelsPerDegree}
	sceneFlags := givenAs(out, map[string]string{"scene-network": "network", "searcher": "searcher", "pixels-per-degree": "pixels-per-degree", "bit-depth": "bit-depth"})
	sceneTab := explore.Scene(ctx, out.Seed, pictures, sceneFlags, func() (present.Model, error) {
		defer out.status.clear()
		return searcher.model(ctx, out)
	})
	searchTab.Activity, sceneTab.Activity = out.status.activity, out.status.activity

	return explore.Serve(ctx, c.Port, func(address string) error {
		return out.Print(Result{JSON: map[string]string{"url": address}, Summary: "Open " + address + " in a browser. Ctrl-C stops heed."})
	}, explore.Vigilance(out.Seed), searchTab, sceneTab)
}

func (c *exploreCmd) pictures(ctx context.Context) (pictures []explore.Picture, err error) {
	if c.Picture == nil && (c.Cue != nil || c.Target != "") {
		return nil, input.Errorf("--cue and --target say what to look for in a picture of your own; name that with --picture FILE")
	}
	for _, path := range c.Picture {
		p := explore.Picture{Name: filepath.Base(path), File: path, Templates: c.Cue}
		p.Image, err = scene.ReadPicture(ctx, path, c.BitDepth)
		if err != nil {
			return nil, err
		}
		p.Cue, p.CueName, err = c.readCue(ctx, p.Image, c.BitDepth)
		if err != nil {
			return nil, err
		}
		pictures = append(pictures, p)
	}
	return pictures, nil
}

// givenAs returns the values of those of some flags that the user gave, under the names that another command has for them.
func givenAs(out *Output, names map[string]string) map[string]any {
	given := map[string]any{}
	for name, value := range out.settings() {
		if names[name] != "" && out.Given(name) {
			given[names[name]] = value
		}
	}
	return given
}
