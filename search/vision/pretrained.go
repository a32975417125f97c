package vision

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/pretrained"
)

// Download says where networks from the Hugging Face hub are kept.
type Download struct {
	Cache    string                // a folder
	Progress func(done, total int) // if not nil, is told how many bytes have arrived
}

// HubName returns the name on the Hugging Face hub of the network that a source stands for, or "" if the source is a path.
func HubName(source string) string { return pretrained.Repositories[source].Name }

// OpenNetwork opens a network. The source is one of these:
//
//   - "resnet18" or "resnet50", timm's ImageNet networks, which are downloaded from the Hugging Face hub unless a sound
//     copy is cached. HF_ENDPOINT, HF_HUB_OFFLINE, HF_TOKEN and HF_HOME apply, as they do to the hub's own client;
//   - a folder that holds the config.json and model.safetensors of one of timm's ResNets;
//   - a file whose name ends in .onnx;
//   - a file for [ReadNetwork].
func OpenNetwork(ctx context.Context, source string, download Download) (*Network, error) {
	if repository, named := pretrained.Repositories[source]; named {
		var err error
		source, err = repository.Fetch(ctx, download.Cache, download.Progress)
		if err != nil {
			return nil, err
		}
	}
	read := pretrained.ReadONNX
	switch info, err := os.Stat(source); {
	case err != nil:
		return nil, input.Errorf("cannot read the network (%w); give resnet18, resnet50, a folder, or a .safetensors or .onnx file", err)
	case info.IsDir():
		read = pretrained.ReadFolder
	case !strings.EqualFold(filepath.Ext(source), ".onnx"):
		return ReadNetwork(source)
	}
	model, err := read(source)
	if err != nil {
		return nil, err
	}
	n := networkOf(model.Network, scaling{model.Mean, model.Deviation, model.BGR}, model.Classes)
	n.files, n.pretrained = model.Files, true
	return n, nil
}

// Files returns the paths of all the files that the network was read from.
func (n *Network) Files() []string { return slices.Clone(n.files) }

// Pretrained reports whether the network came from the hub, a folder or an ONNX file, and has its own outputs still. Such a
// network takes any set, since [Network.Tune] replaces its classes by the set's.
func (n *Network) Pretrained() bool { return n.pretrained }
