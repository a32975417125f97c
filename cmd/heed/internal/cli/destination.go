package cli

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/atomicfile"
	"github.com/heed-models/heed/search/vision"
)

// A command writes a report's folder, unless its tag "out" names one of fileKinds or is outNone.
const outNone = "none" // it writes nothing, or sees to --out itself

// A fileKind is a kind of file that a command writes, and so may replace.
type fileKind struct {
	name string // within the default folder
	noun string
	is   func(path string) bool
}

var fileKinds = map[string]fileKind{
	"network": {"network.safetensors", "a network that heed trained", func(path string) bool {
		network, err := vision.ReadNetwork(path)
		return err == nil && network.Tuned() // a network from PyTorch is not
	}},
	"policy": {"policy.json", "a policy that heed saved", func(path string) bool {
		return json.Valid(readIfBegins(path, `{"format":"heed vigilance policy",`))
	}},
	"pomdp": {"task.pomdp", "a task as heed exported it", func(path string) bool {
		content := readIfBegins(path, "# A vigilance task, from heed.")
		task, hash, hashed := bytes.Cut(content, []byte(hashComment)) // the first release wrote no hash
		return content != nil && (!hashed || string(hash) == fmt.Sprintf("%x\n", sha256.Sum256(task)))
	}},
}

// FileName returns the default name of the one file that a command makes, or "" if it makes a folder or nothing.
func FileName(command *kong.Node) string { return fileKinds[command.Tag.Get("out")].name }

const hashComment = "# SHA-256 of the lines above: "

// withHash ends a text file with a comment by which heed can tell whether it has been edited.
func withHash(write func(io.Writer) error) func(io.Writer) error {
	return func(w io.Writer) error {
		hash := sha256.New()
		if err := write(io.MultiWriter(w, hash)); err != nil {
			return err
		}
		_, err := fmt.Fprintf(w, "%s%x\n", hashComment, hash.Sum(nil))
		return err
	}
}

// readIfBegins returns a file's content if it begins with a prefix, and else nil, having read no further.
func readIfBegins(path, prefix string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	var content bytes.Buffer
	if _, err := io.CopyN(&content, file, int64(len(prefix))); err != nil || content.String() != prefix {
		return nil
	}
	if _, err := content.ReadFrom(file); err != nil {
		return nil
	}
	return content.Bytes()
}

// checkOut refuses a run whose results would have nowhere to go.
func (o *Output) checkOut(ctx context.Context) error {
	switch kind := o.parsed.Selected().Tag.Get("out"); {
	case o.capture != nil || kind == outNone:
		return nil
	case kind == "":
		if o.parsed.Selected().Tag.Has("variants") { // other settings make another work, and not a correction of the last
			o.variant = strings.Join(o.commandLine()[1:], " ")
		}
		defer o.unlock() // runs into one folder work side by side, and take turns only to save
		return o.claim(ctx, atomicfile.LockFolder)
	default:
		_, err := o.file()
		return err
	}
}

// file returns the path of the command's one file, if that is free or holds an earlier file of the same kind.
func (o *Output) file() (string, error) {
	kind := fileKinds[o.parsed.Selected().Tag.Get("out")]
	path := cmp.Or(o.common.Out, filepath.Join(o.folder(), kind.name))
	switch info, err := os.Lstat(path); {
	case os.IsPathSeparator(path[len(path)-1]) || err == nil && info.IsDir():
		return "", input.Errorf("--out: %s is a folder; name the file to write", path)
	case err != nil:
	case info.Mode()&fs.ModeSymlink != 0:
		return "", input.Errorf("--out: %s is a link, which heed leaves alone; name the file itself, or another", path)
	case !info.Mode().IsRegular() || info.Size() > 0 && !kind.is(path):
		return "", input.Errorf("--out: %s exists, and is not %s; move it, or name another file", path, kind.noun)
	}
	if err := atomicfile.Check(filepath.Dir(path)); err != nil {
		return "", input.Errorf("--out: %w; name another file", err)
	}
	return path, nil
}

// A locker is [atomicfile.LockFolder] or [atomicfile.ShareFolder].
type locker func(ctx context.Context, dir string, waiting func()) (release func(), err error)

// claim locks the output folder, and checks that a report can go there.
func (o *Output) claim(ctx context.Context, lock locker) error {
	if err := o.lock(ctx, o.folder(), lock); err != nil || atomicfile.Unsettled(o.folder()) {
		return err // a sharer cannot settle a folder, and so cannot yet tell what is heed's
	}
	return report.Check(o.folder(), report.Run{Command: commandName(o.parsed), Variant: o.variant})
}

// lock holds a folder until unlock, or the end of the command.
func (o *Output) lock(ctx context.Context, dir string, lock locker) (err error) {
	if o.release != nil {
		return nil
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return input.Errorf("--out: %s is a file; name a folder for the results", dir)
	} else if target, _ := os.Readlink(filepath.Clean(dir)); err != nil && target != "" {
		return input.Errorf("--out: %s is a link to %s, which does not exist; make that folder, or name another", dir, target)
	}
	o.release, err = lock(ctx, dir, func() { o.Note("Waiting for another run of heed to finish with %s.", dir) })
	if err != nil {
		return input.Errorf("--out: cannot write in %s (%w); name another folder", dir, err)
	}
	return nil
}

func (o *Output) unlock() {
	if o.release != nil {
		o.release()
		o.release = nil
	}
}
