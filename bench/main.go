// Bench times heed beside PyTorch, ONNX Runtime and Stable-Baselines3 and prints both, with their ratio, as a Markdown table. Run it
// from the root of a clone, on a machine that is doing nothing else:
//
//	go run ./bench --data cifar-10-batches-bin
//
// It needs micromamba, with which it installs the peers on its first run, or else --python.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/heed-models/heed/internal/kernel"
)

type options struct {
	Data     string   `required:"" type:"existingdir" help:"CIFAR-10's folder of .bin files."`
	Searches string   `type:"existingdir" help:"A folder with classic/displays.csv and wolfe2010/trials.csv, for the part named scenes."`
	Python   string   `env:"HEED_PYTHON" help:"A Python that has the peers' packages."`
	Network  string   `type:"existingfile" help:"Weights to use in place of those that the part named accuracy trains."`
	Threads  []int    `default:"1,2" help:"Thread counts to compare at."`
	Parts    []string `default:"accuracy,rates,networks,figures,ppo,diffusion,scenes,commands" enum:"accuracy,rates,networks,figures,ppo,diffusion,scenes,commands" help:"What to time."`
}

func main() {
	var o options
	parsed := kong.Parse(&o, kong.Description("Time heed beside its peers."))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	parsed.FatalIfErrorf(run(ctx, o))
}

func run(ctx context.Context, o options) error {
	folder, err := os.MkdirTemp("", "heed-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	b := &bench{options: o, folder: folder}
	if err := b.setUp(ctx); err != nil {
		return err
	}
	fmt.Printf("%s on %s/%s, with %s kernels.\n\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, kernel.Path())
	fmt.Println("| work | threads | heed | peer | ratio |\n| --- | --- | --- | --- | --- |")
	for _, part := range []struct {
		name string
		run  func(context.Context) error
	}{{"accuracy", b.accuracy}, {"rates", b.rates}, {"networks", b.networks}, {"figures", b.figures}, {"ppo", b.ppo}, {"diffusion", b.diffusion}, {"scenes", b.scenes}, {"commands", b.commands}} {
		if !slices.Contains(o.Parts, part.name) {
			continue
		}
		if err := part.run(ctx); err != nil {
			return fmt.Errorf("%s: %w", part.name, err)
		}
	}
	return nil
}

func printRates(work string, threads int, heed, peer float64) {
	fmt.Printf("| %s | %d | %.0f | %.0f | %.2f |\n", work, threads, heed, peer, heed/peer)
}

func printTimes(work string, threads int, heed, peer float64) {
	fmt.Printf("| %s, s | %d | %.1f | %.1f | %.2f |\n", work, threads, heed, peer, peer/heed)
}

// printResults is for what the two sides achieved, which has no ratio.
func printResults(result string, threads int, heed, peer float64) {
	fmt.Printf("| %s | %d | %.2f | %.2f | |\n", result, threads, heed, peer)
}
