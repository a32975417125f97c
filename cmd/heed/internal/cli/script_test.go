package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/heed-models/heed/cmd/heed/internal/figure/figuretest"
	"github.com/heed-models/heed/internal/testenv"
	"github.com/heed-models/heed/internal/testnetwork"
	"github.com/heed-models/heed/internal/testscene"
)

// TestMain puts this test binary on the PATH as heed.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"heed": func() { os.Exit(Main()) }})
}

func TestScripts(t *testing.T) {
	shared, cache := testenv.Root("../shared"), t.TempDir()
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("SHARED", shared)
			env.Setenv("EXAMPLES", testenv.Root("examples"))
			env.Setenv("HEED_CACHE", filepath.Join(cache, filepath.Base(env.WorkDir)))
			env.Defer(func() { figuretest.Check(t, env.WorkDir) })
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "shared" {
				return false, errors.New("unknown condition " + name)
			}
			_, err := os.Stat(shared)
			return err == nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"refused": refused, "between": between, "resnet": resnet, "scenes": scenes},
	})
}

// scenes saves a small data set of scenes, in every form, in a folder.
func scenes(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(testscene.WriteDataset(ts.MkAbs(args[0]), 4, 12))
}

// refused runs heed and expects it to turn the input down in one line.
func refused(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) > 0 && args[0] == "heed" {
		args = args[1:]
	}
	err := ts.Exec("heed", args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 2 {
		ts.Fatalf("got %v, want exit status 2", err)
	}
	if ts.ReadFile("stdout") != "" || strings.Count(ts.ReadFile("stderr"), "\n") != 1 {
		ts.Fatalf("want one line on stderr and nothing on stdout")
	}
}

// between checks that a number in the JSON on stdout lies in a range.
func between(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) != 3 {
		ts.Fatalf("usage: between PATH LOW HIGH")
	}
	var value any
	ts.Check(json.NewDecoder(bytes.NewBufferString(ts.ReadFile("stdout"))).Decode(&value))
	for step := range strings.SplitSeq(args[0], ".") {
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		value = object[step]
		if i, err := strconv.Atoi(step); err == nil && i < len(list) {
			value = list[i]
		}
	}
	low, err := strconv.ParseFloat(args[1], 64)
	ts.Check(err)
	high, err := strconv.ParseFloat(args[2], 64)
	ts.Check(err)
	if x, ok := value.(float64); !ok || x < low || x > high {
		ts.Fatalf("%s = %v, want %g to %g", args[0], value, low, high)
	}
}

// resnet saves a small ResNet with random weights in a folder, as timm would.
func resnet(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(testnetwork.WriteResNet(ts.MkAbs(args[0])))
}
