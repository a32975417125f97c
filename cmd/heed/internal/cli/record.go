package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"slices"

	"github.com/heed-models/heed/cmd/heed/internal/cache"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/internal/parallel"
)

// record returns what run.json says of this run.
func (o *Output) record(ctx context.Context) (report.Run, error) {
	inputs, err := digests(ctx, o.read(), o.stamps)
	return report.Run{
		Version: version(), Command: commandName(o.parsed), Seed: o.Seed, Threads: cmp.Or(o.common.Threads, runtime.GOMAXPROCS(0)), Settings: o.settings(),
		Variant: o.variant, Warnings: o.warnings, Inputs: inputs, Timings: o.status.timings(), Start: o.start, Line: o.commandLine(),
	}, err
}

// read returns the inputs that are files or folders.
func (o *Output) read() []string {
	return slices.DeleteFunc(append([]string{string(o.common.Config)}, o.inputs...), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.IsDir() && !info.Mode().IsRegular()
	})
}

// digests returns the hash of each path.
func digests(ctx context.Context, paths []string, stamps map[string]string) (map[string]string, error) {
	hashes := make([]string, len(paths))
	err := parallel.For(ctx, len(paths), func(i int) (err error) {
		hashes[i], err = cache.DigestOnce(ctx, paths[i], stamps[paths[i]])
		return err
	})
	byPath := map[string]string{}
	for i, hash := range hashes {
		byPath[paths[i]] = hash
	}
	return byPath, err
}

// settings returns the value of each argument and flag of the command itself, defaults included.
func (o *Output) settings() map[string]any {
	values := map[string]any{}
	for _, v := range o.parsed.Selected().Values() {
		target := reflect.Indirect(v.Target)
		if !target.IsValid() {
			values[v.Name] = nil
		} else if named, ok := reflect.TypeAssert[fmt.Stringer](target); ok {
			values[v.Name] = named.String()
		} else if _, err := json.Marshal(target.Interface()); err != nil {
			values[v.Name] = fmt.Sprint(target.Interface()) // JSON has no infinity
		} else {
			values[v.Name] = target.Interface()
		}
	}
	return values
}
