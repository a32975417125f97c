package cli

import (
	"context"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
)

// followParent ends the context if the Python that started heed is killed, and clearUp then removes the temporary files that
// Python cannot. Python writes the path of their folder to a pipe, and holds that open for as long as heed runs.
func followParent(ctx context.Context, pipe io.Reader) (_ context.Context, clearUp func()) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // or a line of progress with no reader would end heed on the spot
	ctx, cancel := context.WithCancel(ctx)
	abandoned := make(chan string, 1)
	go func() {
		path, err := io.ReadAll(pipe)
		if folder := string(path); err == nil && strings.HasPrefix(filepath.Base(filepath.Dir(folder)), "heed-") {
			abandoned <- folder
			cancel()
		}
	}()
	return ctx, func() {
		cancel()
		select {
		case folder := <-abandoned:
			_ = os.RemoveAll(folder)
			_ = os.Remove(filepath.Dir(folder)) // unless Python's other processes have folders there
		default:
		}
	}
}
