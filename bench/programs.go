package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// A bench runs heed and its peers, each as the program that a user would start.
type bench struct {
	options
	folder string // for the heed binary and whatever the runs write
}

func (b *bench) path(name string) string { return filepath.Join(b.folder, name) }

// setUp builds heed and, unless there is a Python already, installs the peers in the user's cache folder.
func (b *bench) setUp(ctx context.Context) error {
	if _, err := execute(exec.CommandContext(ctx, "go", "build", "-o", b.path("heed"), "./cmd/heed"), nil); err != nil || b.Python != "" {
		return err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	prefix := filepath.Join(cache, "heed-bench-peers")
	b.Python = filepath.Join(prefix, "bin", "python")
	if _, err := execute(exec.CommandContext(ctx, b.Python, "-c", "import onnxruntime"), nil); err == nil { // the last to be installed
		return nil
	}
	fmt.Fprintln(os.Stderr, "Installing the peers in", prefix)
	_, err = execute(exec.CommandContext(ctx, "micromamba", "create", "--yes", "--prefix", prefix, "--channel", "conda-forge",
		"python=3.12", "pytorch-cpu", "stable-baselines3", "gymnasium", "safetensors", "timm", "pandas", "pip"), nil)
	if err == nil { // conda-forge's ONNX packages would hold PyTorch back
		_, err = execute(exec.CommandContext(ctx, b.Python, "-m", "pip", "install", "onnx", "onnxruntime", "pyddm"), nil)
	}
	return err
}

// heed runs a command with an empty cache.
func (b *bench) heed(ctx context.Context, result any, args ...any) (seconds float64, err error) {
	cache, err := os.MkdirTemp(b.folder, "cache")
	if err != nil {
		return 0, err
	}
	command := exec.CommandContext(ctx, b.path("heed"), words(append(args, "--json"))...)
	command.Env = append(os.Environ(), "HEED_CACHE="+cache)
	return execute(command, result)
}

func (b *bench) peer(ctx context.Context, result any, script string, args ...any) (seconds float64, err error) {
	return execute(exec.CommandContext(ctx, b.Python, words(append([]any{filepath.Join("bench", "peers", script)}, args...))...), result)
}

// execute times a program from start to exit. If result is not nil, it takes the JSON on the last line of output.
func execute(command *exec.Cmd, result any) (seconds float64, err error) {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	start := time.Now()
	output, err := command.Output()
	seconds = time.Since(start).Seconds()
	if err != nil {
		return 0, fmt.Errorf("%s: %w\n%s", command, err, &stderr)
	}
	if result != nil {
		output = bytes.TrimSpace(output)
		err = json.Unmarshal(output[bytes.LastIndexByte(output, '\n')+1:], result)
	}
	return seconds, err
}

func words(args []any) []string {
	text := make([]string, len(args))
	for i, arg := range args {
		text[i] = fmt.Sprint(arg)
	}
	return text
}
