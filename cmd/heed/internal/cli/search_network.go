package cli

import (
	"cmp"
	"context"
	"io"
	"os"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/cache"
	"github.com/heed-models/heed/cmd/heed/internal/present/search/network"
	"github.com/heed-models/heed/images"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/pretrained"
	"github.com/heed-models/heed/search"
	"github.com/heed-models/heed/search/vision"
)

// imageFlags choose a set of images.
type imageFlags struct {
	Images   string `default:"shapes" placeholder:"SRC" help:"Images: shapes (generated; the default), cifar10 (downloaded once), or the path of a folder with a subfolder for each class, of IDX files, or of CIFAR-10."`
	Size     int    `placeholder:"N" help:"Side in pixels to which the images are scaled (default: the network's, or 64 if it is pretrained and they are small; with no network, 32)."`
	BitDepth int    `placeholder:"N" help:"Bits that the values in 16-bit image files use, such as 12 for a camera whose white is 4095 (default: 16)."`
}

// networkFlags choose images and the network that looks at them.
type networkFlags struct {
	imageFlags
	Network string `placeholder:"NET" help:"A network: resnet18 or resnet50 (downloaded once), a folder that holds one of timm's ResNets, or an .onnx or .safetensors file (default: train one on the images, once, and keep it in the cache)."`
}

// similarityFlags settle what Griffith et al. leave open about SSIM.
type similarityFlags struct {
	Similarity string  `default:"ssim" enum:"ssim,whole,mean-map,cosine" help:"How an item is compared with a template: ssim (map by map), whole (one SSIM for the layer), mean-map (SSIM of the averaged maps) or cosine."`
	SSIMRange  float64 `name:"ssim-range" placeholder:"L" help:"Range of values in SSIM's constants (default: the layer's largest over the templates)."`
}

// priorityFlags say how priority is read from the network.
type priorityFlags struct {
	Layer *int `placeholder:"N" help:"Convolution whose maps give priority; 0 is the pixels (default: the last)."`
	similarityFlags
	Blur float64 `placeholder:"PIXELS" help:"SD of a Gaussian that blurs items for priority, as peripheral vision would."`
}

// scorerFlags are all that a command needs to turn images into scores.
type scorerFlags struct {
	networkFlags
	priorityFlags
}

// A modelSource is what the flags name, opened and checked but with nothing slow yet done. A command can test its other
// flags against the classes before it asks for the model.
type modelSource struct {
	set     *images.Set     // nil if it is not needed
	network *vision.Network // nil if one is to be trained
	weights string
	options vision.PriorityOptions
}

// open reads --network and opens --images, unless neither the caller nor the network needs them.
func (f *networkFlags) open(ctx context.Context, out *Output, flags *priorityFlags, needImages bool) (*modelSource, error) {
	s, layers := &modelSource{weights: f.Network}, vision.PaperLayers
	var err error
	if f.Network != "" {
		s.network, err = openNetwork(ctx, out, f.Network)
		if err != nil {
			return nil, err
		}
		anySize := s.network.Pretrained() && (needImages || out.Given("images"))
		if f.Size != 0 && f.Size != s.network.Size() && !anySize {
			return nil, input.Errorf("--size is %d, but %s takes images of %d pixels; leave out --size", f.Size, f.Network, s.network.Size())
		}
		layers = s.network.Layers()
	}
	s.options = vision.PriorityOptions{Layer: *cmp.Or(flags.Layer, &layers), Measure: vision.Measure(flags.Similarity), Blur: flags.Blur, Range: flags.SSIMRange}
	if err := s.options.Validate(layers); err != nil {
		return nil, err
	}
	switch {
	case s.network == nil:
		s.set, err = f.openSet(ctx, out, images.Options{})
		return s, err
	case !needImages && (s.network.Tuned() || s.network.Pretrained() && !out.Given("images")):
		return s, nil
	case s.network.Pretrained():
		s.set, err = f.openSetFor(ctx, out, s.network)
	case s.network.Classes() == nil && !out.Given("images"):
		err = input.Errorf("%s holds bare weights; name the images that it was trained on with --images", f.Network)
	default:
		s.set, err = f.openSet(ctx, out, images.Options{Size: s.network.Size(), Classes: s.network.Classes()})
	}
	if err != nil {
		return nil, err
	}
	if err := s.network.Fits(s.set); err != nil {
		return nil, input.Errorf("%s: %w", f.Network, err)
	}
	return s, nil
}

// openNetwork opens what --network names, downloading it to the cache if need be, and records its files as inputs.
func openNetwork(ctx context.Context, out *Output, source string) (*vision.Network, error) {
	var download vision.Download
	if name := vision.HubName(source); name != "" {
		folder, err := hubFolder()
		if err != nil {
			return nil, err
		}
		download = vision.Download{Cache: folder, Progress: out.Progress("Downloading " + name)}
	}
	net, err := vision.OpenNetwork(ctx, source, download)
	if err != nil {
		return nil, err
	}
	out.Input(net.Files()...)
	return net, nil
}

// hubFolder returns where networks from the hub are kept: in heed's cache if the user has named that or it has some already,
// and otherwise in the hub's home if the user has named that.
func hubFolder() (string, error) {
	folder, err := cache.Path("hub")
	_, absent := os.Stat(folder)
	if assets := pretrained.AssetsFolder("heed"); assets != "" && absent != nil && os.Getenv("HEED_CACHE") == "" {
		return assets, nil
	}
	return folder, err
}

func (f *imageFlags) openSet(ctx context.Context, out *Output, options images.Options) (set *images.Set, err error) {
	kind := images.Kind(f.Images)
	if kind == images.CIFAR10 {
		options.Cache, err = cache.Path("images")
		if err != nil {
			return nil, err
		}
	}
	options.BitDepth = f.BitDepth
	options.Size, options.Progress = cmp.Or(options.Size, f.Size), out.Progress("Downloading CIFAR-10")
	set, err = images.Open(ctx, f.Images, options)
	if err == nil && kind != images.Shapes && kind != images.CIFAR10 {
		out.Input(f.Images)
		out.stamps[f.Images] = set.Stamp
	}
	return set, err
}

// openSetFor opens the set at --size, or else at the size that suits a pretrained network, which depends on the kind of set.
func (f *imageFlags) openSetFor(ctx context.Context, out *Output, net *vision.Network) (*images.Set, error) {
	set, err := f.openSet(ctx, out, images.Options{})
	if err != nil || f.Size != 0 {
		return set, err
	}
	return f.openSet(ctx, out, images.Options{Size: net.SizeFor(set.Kind)})
}

// ownClasses reports whether a pretrained network is to keep its classes, there being no set to take others from.
func (s *modelSource) ownClasses() bool { return s.set == nil && s.network.Pretrained() }

func (s *modelSource) classes() []string {
	if s.set == nil {
		return s.network.Classes()
	}
	return s.set.Classes
}

func (s *modelSource) betas() []float64 {
	if s.network == nil {
		return search.PaperBetas()
	}
	return s.network.Betas()
}

func (s *modelSource) size() int {
	if s.set == nil {
		return s.network.Size()
	}
	return s.set.Size
}

// model returns the model that scores some images, first training or tuning the network if the cache lacks it.
func (s *modelSource) model(ctx context.Context, out *Output, split *images.Split) (network.Model, error) {
	net, err := s.tuned(ctx, out)
	if err != nil {
		return network.Model{}, err
	}
	scorer, err := vision.NewScorer(net, split, s.options)
	return network.Model{Scorer: scorer, Set: s.set, Weights: s.weights}, err
}

// trainingRecipe is part of each cached network's key. It must change whenever training or tuning would give another result.
const trainingRecipe = "network 2"

// readingRecipe does the same for a network from a file, whenever that would be read otherwise.
const readingRecipe = "reading 2"

// defaultTraining ignores --seed, so that other displays and other noise meet the same network, at no cost.
var defaultTraining = vision.Training{Seed: 1}

func (s *modelSource) tuned(ctx context.Context, out *Output) (*vision.Network, error) {
	if s.network != nil && s.network.Tuned() {
		return s.network, nil
	}
	key, err := s.key()
	if err != nil {
		return nil, err
	}
	return cache.Load(ctx, "networks/"+key+".safetensors", func(w io.Writer) error {
		net, err := s.make(ctx, out)
		if err != nil {
			return err
		}
		_, err = net.WriteTo(w)
		return err
	}, vision.ReadNetwork)
}

func (s *modelSource) key() (string, error) {
	var weights any = defaultTraining
	if s.network != nil {
		digests := []string{readingRecipe}
		for _, path := range s.network.Files() {
			digest, err := cache.Digest(path)
			if err != nil {
				return "", err
			}
			digests = append(digests, digest)
		}
		weights = strings.Join(digests, " ")
	}
	return cache.Key(trainingRecipe, weights, s.set.Kind, s.set.Stamp, s.set.Size, s.set.Classes)
}

func (s *modelSource) make(ctx context.Context, out *Output) (net *vision.Network, err error) {
	net = s.network
	if net == nil {
		out.Note("Training a network on %s. This is done once; later runs find it in the cache.", s.set.Name)
		training := defaultTraining
		training.Progress = out.Progress("Training")
		net, _, err = training.Run(ctx, s.set)
		if err != nil {
			return nil, err
		}
	}
	if net.Pretrained() {
		out.Note("Tuning %s to the classes of %s. This is done once; later runs find it in the cache.", s.weights, s.set.Name)
	}
	return net.Tune(ctx, s.set, 0, out.Progress("Tuning"))
}
