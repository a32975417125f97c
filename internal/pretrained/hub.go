package pretrained

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/atomicfile"
	"github.com/heed-models/heed/internal/download"
)

// A Repository is a network on the Hugging Face hub. Its weights are known byte for byte, so that a name gives the same
// results wherever and whenever it is used.
type Repository struct {
	Name    string // on the hub
	config  timmConfig
	weights download.File
}

// Repositories are the networks that are known by a short name.
var Repositories = map[string]Repository{
	"resnet18": {
		"timm/resnet18.a1_in1k", imageNetConfig("resnet18"),
		download.File{SHA256: "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612", Length: 46_807_446},
	},
	"resnet50": {
		"timm/resnet50.a1_in1k", imageNetConfig("resnet50"),
		download.File{SHA256: "773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb", Length: 102_469_840},
	},
}

func imageNetConfig(architecture string) timmConfig {
	config := timmConfig{Architecture: architecture}
	config.Input.Size = [3]int{3, imageNetSize, imageNetSize}
	config.Input.Mean, config.Input.Deviation = imageNetScaling()
	return config
}

// Fetch returns the folder in the cache that holds the network. Files that are missing there, or damaged, come from the
// cache of the hub's own client, or else from the hub. Progress may be nil.
func (r Repository) Fetch(ctx context.Context, cache string, progress func(done, total int)) (folder string, err error) {
	if cache == "" {
		return "", errors.New("downloading a network needs a cache folder")
	}
	folder = filepath.Join(cache, filepath.FromSlash(r.Name))
	weights, config := filepath.Join(folder, weightsFile), filepath.Join(folder, configFile)
	description := download.File{Check: r.verifyConfig, Length: 1 << 20, Pause: r.weights.Pause}
	verify := func() error { return cmp.Or(r.weights.Verify(weights), description.Verify(config)) }
	err = download.Once(ctx, folder, verify, func() error {
		if copied, err := r.copyFromClient(weights, config); copied {
			return err
		}
		if offline() {
			return input.Errorf("the cache has no sound copy of %s, and HF_HUB_OFFLINE forbids a download; unset that, or put its %s and %s in %s",
				r.Name, weightsFile, configFile, folder)
		}
		// The weights come first, since their checksum also shows that the server is the hub and not, say, a login page.
		if err := r.install(ctx, r.weights, weights, progress); err != nil {
			return err
		}
		return r.install(ctx, description, config, nil)
	})
	return folder, cmp.Or(ctx.Err(), err)
}

// verifyConfig reports whether a file describes the network. It has no checksum, since its publisher may add to it.
func (r Repository) verifyConfig(path string) error {
	var config timmConfig
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if json.Unmarshal(text, &config) != nil || config.validate() != nil ||
		config.Architecture != r.config.Architecture || !reflect.DeepEqual(config.Input, r.config.Input) {
		return fmt.Errorf("its %s does not describe it", configFile)
	}
	return nil
}

// copyFromClient takes the weights from the cache of the hub's own client, if they are there. timm fetches no description
// along with them, so it writes one.
func (r Repository) copyFromClient(weights, config string) (found bool, err error) {
	snapshots := filepath.Join(clientCache(), "models--"+strings.ReplaceAll(r.Name, "/", "--"), "snapshots")
	revisions, _ := os.ReadDir(snapshots)
	for _, revision := range revisions {
		if path := filepath.Join(snapshots, revision.Name(), weightsFile); r.weights.Verify(path) == nil {
			data, errRead := os.ReadFile(path)
			text, errText := json.Marshal(r.config)
			if err := cmp.Or(errRead, errText); err != nil {
				return true, err
			}
			return true, cmp.Or(atomicfile.WriteBytes(weights, data), atomicfile.WriteBytes(config, text))
		}
	}
	return false, nil
}

// install downloads one of the repository's files, unless a sound one is at path.
func (r Repository) install(ctx context.Context, file download.File, path string, progress func(done, total int)) error {
	if file.Verify(path) == nil {
		return nil
	}
	address, partial := endpoint()+"/"+r.Name+"/resolve/main/", path+".part"
	file.URL, file.Token = address+filepath.Base(path), token()
	if file.SHA256 == "" { // nothing would show that an earlier run's part was of another version
		_ = os.Remove(partial)
	}
	if err := file.Save(ctx, partial, progress); err != nil {
		return fmt.Errorf("downloading %s failed (%w); try again, check HF_TOKEN or name a mirror in HF_ENDPOINT, or fetch %s and %s some other way and put them in %s",
			r.Name, err, address+weightsFile, configFile, filepath.Dir(path))
	}
	return os.Rename(partial, path)
}
